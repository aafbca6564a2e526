/* The slow twin of the grammar parser, and random grammars to compare the two on. */
#ifndef TESTS_GRAMMAR_NAIVE_GRAMMAR_H
#define TESTS_GRAMMAR_NAIVE_GRAMMAR_H

#include "base/random.h"
#include "grammar/form/grammar.h"

/* Parses by decomposition, straight from the definitions in grammar.h: tries every way to cut the
 * input along every rule. For inputs of up to 14 tokens, and not for lambda terms. */
bool naive_grammar_accepts(educe_job *job, const educe_grammar *grammar, const uint32_t *tokens,
                           size_t count);

typedef enum {
    RANDOM_CONTEXT_FREE,
    RANDOM_RIGHT_LINEAR,
    RANDOM_TUPLES,
    RANDOM_COPYING,
    RANDOM_CONJUNCTIVE,
    RANDOM_LAYOUT, /* with skips, apart pairs and exceptions */
    RANDOM_GLUE,   /* and with glue too */
    RANDOM_KINDS
} random_grammar_kind;

/* A small grammar over a and b, and the space if it has layout. Cycles, empty strings and useless
 * rules are all common. */
educe_grammar *random_grammar(educe_job *job, rng *random, random_grammar_kind kind);

/* Reads grammar text that must be right. */
educe_grammar *grammar_from(educe_job *job, const char *text);

#endif
