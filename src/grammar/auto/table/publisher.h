/* What the two halves of publishing share: publish.c writes the rules, and publish_tokens.c the
 * tokens, literals and layout. */
#ifndef GRAMMAR_AUTO_PUBLISHER_H
#define GRAMMAR_AUTO_PUBLISHER_H

#include "grammar/auto/table/learner.h"

typedef struct {
    educe_job *job;
    const learner *learner;
    educe_grammar *grammar;
    bool skips;     /* the common gap is implicit, and else is written where it stands */
    uint32_t space; /* derives one piece of a common gap */
    uint32_t comment;
} publisher;

/* Begins a grammar that has just the layout. */
MUST_USE educe_status auto_publisher_start(educe_job *job, const learner *l, bool skips,
                                           publisher *out);
void auto_publisher_release(publisher *out);

MUST_USE educe_status auto_publish_letters(publisher *out, byteset letters, grammar_repeat repeat,
                                           grammar_items *items);
/* Makes a rule of the items, and empties the list. */
MUST_USE educe_status auto_publish_sequence(publisher *out, uint32_t head, grammar_items *items);

MUST_USE educe_status auto_publish_nonterminal(publisher *out, const char *name, bool lexical,
                                               uint32_t *number);

/* Adds a nonterminal whose strings the token does not have. */
MUST_USE educe_status auto_publish_exceptions(publisher *out, uint32_t token, uint32_t *except);

/* Appends the letters, glued together. */
MUST_USE educe_status auto_publish_literal(publisher *out, word text, bool caseless,
                                           grammar_items *items);

MUST_USE educe_status auto_publish_token(publisher *out, const rule *source, uint32_t *number);

/* Appends what stands for a gap, beyond the implicit one. */
MUST_USE educe_status auto_publish_gap(publisher *out, gap kind, grammar_items *items);

/* The letters of the blanks that a gap allows. */
byteset auto_blanks_of(uint8_t allowed);

/* Whether the implicit gap is right for this one. */
bool auto_gap_is_implicit(const publisher *out, gap kind);

/* Lets the input end in a comment of that kind which is not closed. The start must be set. */
MUST_USE educe_status auto_publish_last_comment(publisher *out, const comment *kind);

#endif
