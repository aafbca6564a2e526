/* New strings from old ones: a part of one is replaced by what the same nonterminal derives in
 * another. In a context-free grammar the result is a member, unless letters touch at a seam. */
#ifndef GRAMMAR_GENERATE_SPLICE_H
#define GRAMMAR_GENERATE_SPLICE_H

#include "base/random.h"
#include "grammar/generate/generate.h"
#include "grammar/parse/spans.h"

/* The spans of one nonterminal, each as its length and its number. */
typedef struct {
    vec_u64 spans;
    bool is_sorted;
} donor_list;

/* Parsed strings, one after another. {0} with a grammar is empty. */
typedef struct {
    const educe_grammar *grammar;
    span_parser *parser;
    parse_outline all, last;
    vec_u32 roots;          /* by string: its first span */
    VEC(donor_list) donors; /* by nonterminal */
} splicer;

typedef struct {
    double rate;       /* the chance that a part is replaced */
    bool keeps_looks;  /* a donor has about the size of the part, and neither cuts a word in two */
    size_t max_length; /* aimed at, but not promised */
} splice_style;

/* Keeps the string if it is a member, and then its number is the count of roots before the call. */
MUST_USE educe_status splicer_add(educe_job *job, splicer *work, token_string string);
void splicer_clear(splicer *work);
void splicer_release(splicer *work);

/* How many parts the string has. */
size_t splicer_parts(const splicer *work, size_t string);

/* Replaces `out` by a variant of that string, or under lenses by the core of one. */
MUST_USE educe_status splicer_vary(educe_job *job, splicer *work, rng *random, size_t string,
                                   splice_style style, vec_u32 *out);

#endif
