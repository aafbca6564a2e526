/* A draft, together with a choice of its rules that derives whatever it has been shown to derive.
 * The chosen rules are few, so they parse quickly and are fit to be read. */
#ifndef GRAMMAR_LEARNERS_HYPOTHESIS_H
#define GRAMMAR_LEARNERS_HYPOTHESIS_H

#include "grammar/learners/derivation.h"
#include "grammar/parse/parser.h"

enum {
    HYPOTHESIS_MAX_LENGTH = 10000 /* of an object; its suffixes and their contexts take 400 MB */
};

typedef struct {
    draft grammar; /* rules may be added at any time */
    const alphabet *letters;
    deriver *derivations;
    size_t chosen_count;
    grammar_parser *parser; /* of the rules that were chosen when it was made */
    size_t parser_rules;    /* how many those were */
    size_t parser_misses;   /* objects that it rejected since */
    interner tests;         /* objects that the chosen rules must derive */
    uint64_t pruned;        /* the fingerprint of the draft that was last pruned */
    vec_u32 input;
} hypothesis;

MUST_USE educe_status hypothesis_new(educe_job *job, signature *sig, const alphabet *letters,
                                     hypothesis **out);
/* For AUTO. */
void hypothesis_release(hypothesis **guess);
size_t hypothesis_bytes(const hypothesis *guess);

/* Whether the draft derives the object. If so, the chosen rules do from now on. */
MUST_USE educe_status hypothesis_covers(educe_job *job, hypothesis *guess, token_string object,
                                        bool *covered);

/* The two halves of that. The first is quick, but lags behind the choice when many rules are
 * chosen. The second is slow, and chooses the rules of one derivation. */
MUST_USE educe_status hypothesis_recognises(educe_job *job, hypothesis *guess, token_string object,
                                            bool *accepted);
MUST_USE educe_status hypothesis_derive(educe_job *job, hypothesis *guess, token_string object,
                                        bool *derived);

/* Whether hypothesis_derive takes a bearable time on an object of this many tokens. */
bool hypothesis_can_derive(const hypothesis *guess, size_t length);

void hypothesis_choose(hypothesis *guess, uint32_t rule, bool chosen);
void hypothesis_choose_all(hypothesis *guess, bool chosen);

/* Objects are shown to a hypothesis shortest first. Fills the empty `order` with the numbers of a
 * range of them, as the low halves of pairs. */
MUST_USE educe_status hypothesis_order_by_length(educe_job *job, const interner *objects,
                                                 size_t from, size_t to, vec_u64 *order);

/* Knows the target language. Either function may be NULL. */
typedef struct {
    educe_status (*accepts)(educe_job *job, void *user, token_string object, bool *member);
    /* Whether the chosen rules have just that language. */
    educe_status (*confirms)(educe_job *job, void *user, bool *equal);
    void *user;
} hypothesis_judge;

/* prune.c. Chooses afresh a few rules that are proved to derive all that the draft does, or that
 * the judge confirms. If the judge accepts objects, they derive the members that can be found
 * instead, and are the hypothesis to be checked. `judge` may be NULL. It does so once for a draft.
 */
MUST_USE educe_status hypothesis_prune(educe_job *job, hypothesis *guess,
                                       const hypothesis_judge *judge);

/* proof.c. Adds to the choice until it is proved to derive all that the draft does. */
MUST_USE educe_status hypothesis_prove_choice(educe_job *job, hypothesis *guess);

#endif
