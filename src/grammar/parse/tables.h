/* A grammar compiled for the chart parser.
 *
 * Each component of a rule, or each conjunct, is a line of steps that closes with an end step. Each
 * component of a nonterminal is a slot. One token of lookahead filters everything: tokens fall into
 * buckets, those below 128 each into its own, and steps carry sets of buckets. For tuples and
 * conjunction the sets are those of a context-free superset. */
#ifndef GRAMMAR_PARSE_TABLES_H
#define GRAMMAR_PARSE_TABLES_H

#include "base/bits.h"
#include "grammar/form/analysis.h"

enum {
    EXACT_BUCKETS = 128,
    BUCKET_ANY = 254, /* passes every filter, to find what could have come next */
    BUCKET_END = 255,
    BUCKET_COUNT = 256
};

typedef struct {
    uint64_t words[BUCKET_COUNT / 64];
} bucket_set;

static inline uint32_t bucket_of(uint32_t token) {
    return token < EXACT_BUCKETS ? token : EXACT_BUCKETS + token % (BUCKET_ANY - EXACT_BUCKETS);
}

typedef enum {
    STEP_TOKEN,
    STEP_CLASS,
    STEP_CALL,
    STEP_VARIABLE,
    STEP_BOUNDARY,
    STEP_MARK, /* of a span or a field */
    STEP_END,
    STEP_END_CONJUNCT
} step_kind;

/* What an item at a step does when it sees a bucket, as bits. */
enum {
    ACTION_SHIFT = 1,   /* the token is surely all that the step reads */
    ACTION_PERFORM = 2, /* the step must be carried out in full */
    ACTION_PASS = 4,    /* the step may read nothing, and the next has an action */
    ACTION_IDLE = 8 /* none, though its line is predicted: a way to switch one off for a while */
};

typedef struct {
    const uint8_t *actions; /* by bucket */
    uint32_t value;         /* a token, a class or a slot; for an end, the rule's first line */
    uint32_t child, arity;  /* of a variable: its child, and how many the rule has */
    uint8_t kind;
    bool optional, loops;
    bool merges;  /* an item can get here in several ways */
    bool is_tail; /* a call after which a nonterminal of dimension 1 just ends */
    bool copied;  /* a variable of a child that the rule copies */
    bool in_gap;
    bool joined; /* a token that continues a literal */
} parse_step;

typedef struct {
    uint32_t first_step, end_step, slot;
    uint32_t rule_lines; /* how many lines the rule has */
} parse_line;

typedef struct {
    uint32_t nonterminal;
    uint8_t component, dimension;
    bool has_result; /* its matches are told apart: it is part of a tuple, or copied */
} parse_slot;

/* Line 0 calls the start and is the only one of slot 0. */
typedef struct {
    educe_grammar *grammar; /* lowered */
    uint32_t gap;
    bool for_trees;   /* no nonterminal is skipped or merged away */
    bool has_results; /* in some slot */
    bool has_spans;
    VEC(parse_step) steps;
    VEC(parse_line) lines;
    VEC(parse_slot) slots;
    digraph lines_of; /* by slot */
    interner action_keys;
    VEC(const uint8_t *) action_rows;
} parse_tables;

MUST_USE educe_status parse_tables_compile(educe_job *job, const educe_grammar *grammar,
                                           bool for_trees, parse_tables *tables);
/* The last stage of compiling: fills in the actions. */
MUST_USE educe_status parse_tables_look_ahead(educe_job *job, parse_tables *tables);
void parse_tables_release(parse_tables *tables);

#endif
