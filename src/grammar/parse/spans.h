/* One parse of a string, as the stretches that its nonterminals derive. */
#ifndef GRAMMAR_PARSE_SPANS_H
#define GRAMMAR_PARSE_SPANS_H

#include "grammar/form/grammar.h"

typedef struct {
    uint32_t nonterminal; /* of the lowered grammar */
    uint32_t start, end;
    uint32_t inner; /* how many of the spans that follow lie inside it */
} parse_span;

/* In preorder, and the first is the whole string. Gaps and tuples have no spans, nor has the inside
 * of a token that is only part of the string. */
typedef struct {
    vec_u32 tokens; /* the string; under lenses, its core */
    VEC(parse_span) spans;
} parse_outline;

void parse_outline_release(parse_outline *outline);

/* For one thread. It keeps no pointer to the grammar, which must not be of lambda terms. */
typedef struct span_parser span_parser;

MUST_USE educe_status span_parser_new(educe_job *job, const educe_grammar *grammar,
                                      span_parser **out);
/* For AUTO. */
void span_parser_release(span_parser **parser);

/* Replaces the outline. That of a rejected string has no spans. */
MUST_USE educe_status span_parser_run(educe_job *job, span_parser *parser, const uint32_t *tokens,
                                      size_t count, parse_outline *outline);

#endif
