/* The rules that the search moves among. An expression is true or false at each position. It is a
 * letter, a Boolean combination, or an atom: a number measured from the position by looking for
 * events, which are expressions again, and compared with a constant. Every atom is a short form of
 * the rule language.
 *
 * A space holds each expression once, with its cost in bits. It belongs to one search. */
#ifndef RULE_LEARN_EXPRESSION_H
#define RULE_LEARN_EXPRESSION_H

#include "rule/learn/vocabulary/vocabulary.h"

typedef uint32_t learn_id;

enum {
    LEARN_FALSE,
    LEARN_TRUE,
    LEARN_HOLE,        /* marks where something is to be filled in */
    LEARN_FIRST_LETTER /* the vocabulary's letters follow in order */
};

typedef enum {
    EXPRESSION_FIXED, /* the three above */
    EXPRESSION_LETTER,
    EXPRESSION_NOT,
    EXPRESSION_AND,
    EXPRESSION_OR,
    EXPRESSION_ATOM
} learn_node_kind;

/* `left` is the event. `right`, if not LEARN_FALSE, is a second one that ends the walk. */
typedef enum {
    MEASURE_OFFSET,   /* 1 if the event holds `size` positions further on, and otherwise 0 */
    MEASURE_SINCE,    /* 1 if there is an event and no `right` is nearer, and otherwise 0 */
    MEASURE_DISTANCE, /* to the nearest event */
    MEASURE_COUNT,    /* of events, up to `right`, and within `size` positions unless that is 0 */
    MEASURE_AROUND,   /* the same on both sides, without `right` */
    MEASURE_RUN,      /* the length of the run without an event, in steps of `size` */
    MEASURE_GRADE,    /* on the scale with the number `size` */
    MEASURE_ELAPSED,  /* how many of the durations the time to the nearest event reaches */
    MEASURE_KEYED,    /* a count within the group of `view`, and the duration `size` - 1 if any */
    MEASURE_VOTES     /* how many operands of the event, which is an `or`, hold here */
} learn_measure;

enum {
    LOOK_AHEAD = 1,
    LOOK_HERE = 2,       /* the position itself may be the event, or end a count */
    LOOK_RIGHT_HERE = 4, /* for "since": it may be `right` */
    LOOK_NEEDS_STOP = 4, /* for a count: there is none without a `right` */
    LOOK_ANY_FRAME = 4   /* for a run: the longest from this position or the `size` - 1 before */
};

/* All fail on LEARN_FAR. */
typedef enum {
    TEST_AT_LEAST,
    TEST_AT_MOST,
    TEST_EQUAL,
    TEST_REMAINDER
} learn_test;

/* Unused fields are zero. */
typedef struct {
    uint8_t kind, measure, look, test;
    int32_t size, bound;
    int16_t modulus, view;
    learn_id left, right;
} learn_node;

typedef struct {
    learn_node node;
    float cost;
    uint16_t operands; /* of a chain of ands or ors */
    uint16_t depth;
    bool has_hole;
    learn_places places; /* where it holds, if that is known */
} learn_expression;

enum {
    LEARN_SCRATCH_ARRAYS = 6
};

/* An event by its places in a view, as a bit set with the count before each of its words. */
typedef struct {
    learn_id event; /* LEARN_FALSE at first, for which all zeros are right */
    int16_t view;
    uint32_t *bits;
    int32_t *before;
} learn_keyed_ranks;

typedef struct {
    educe_job *job;
    const learn_excerpt *excerpt;
    const learn_vocabulary *vocabulary;
    interner nodes;
    VEC(learn_expression) expressions;
    int32_t *scratch[LEARN_SCRATCH_ARRAYS]; /* for measure.c, each as long as the excerpt */
    int32_t *values;                        /* the same, for its callers */
    learn_keyed_ranks keyed; /* of the last keyed count, since the next is often of the same */
    learn_places everywhere;
    uint64_t places_held;
    uint64_t work; /* steps so far: a clock that makes budgets deterministic */
} learn_space;

/* `space` starts as {0}, and is released even after a failure. */
MUST_USE educe_status learn_space_init(educe_job *job, const learn_excerpt *excerpt,
                                       const learn_vocabulary *vocabulary, learn_space *space);
void learn_space_release(learn_space *space);

static inline learn_node learn_node_of(const learn_space *space, learn_id id) {
    return space->expressions.items[id].node;
}

/* NULL if the expression is no letter. */
static inline const learn_letter *learn_letter_of(const learn_space *space, learn_id id) {
    bool is_letter = learn_node_of(space, id).kind == EXPRESSION_LETTER;
    return is_letter ? &space->vocabulary->letters.items[id - LEARN_FIRST_LETTER] : NULL;
}

static inline float learn_cost(const learn_space *space, learn_id id) {
    return space->expressions.items[id].cost;
}

static inline learn_node learn_atom(learn_measure measure, unsigned look, int32_t size,
                                    learn_id left, learn_id right) {
    return (learn_node){EXPRESSION_ATOM, measure, look, TEST_AT_LEAST, size, 1, 0, 0, left, right};
}

/* The event is at most `distance` away, which may be LEARN_ANYWHERE. */
static inline learn_node learn_within(learn_id event, unsigned look, int32_t distance) {
    return (learn_node){
        EXPRESSION_ATOM, MEASURE_DISTANCE, look, TEST_AT_MOST, 0, distance, 0, 0, event, 0};
}

static inline learn_node learn_keyed(learn_id event, unsigned look, size_t view, int32_t window) {
    learn_node atom = learn_atom(MEASURE_KEYED, look, window, event, LEARN_FALSE);
    atom.view = (int16_t)view;
    return atom;
}

enum {
    LEARN_MOST_VOTERS = 8
};

/* Appends the operands of a chain of ors, as far as there is room. Returns the new count. */
size_t learn_list_voters(const learn_space *space, learn_id chain, learn_id *voters, size_t count);

static inline bool learn_is_parameter(const learn_space *space, const learn_node *node) {
    return node->measure == MEASURE_GRADE &&
           space->vocabulary->scales.items[node->size].kind == SCALE_RANK;
}

/* Whether the atom is just its event. */
static inline bool learn_is_plain(const learn_node *atom) {
    return atom->measure == MEASURE_OFFSET && atom->size == 0;
}

static inline bool learn_is_yes_or_no(const learn_node *atom) {
    return atom->measure == MEASURE_OFFSET || atom->measure == MEASURE_SINCE;
}

/* The operand that an and or an or ignores. */
static inline learn_id learn_neutral(learn_node_kind chain) {
    return chain == EXPRESSION_AND ? LEARN_TRUE : LEARN_FALSE;
}

/* 1, unless the expression is a chain of this kind. */
static inline unsigned learn_operands(const learn_space *space, learn_id id,
                                      learn_node_kind chain) {
    return learn_node_of(space, id).kind == chain ? space->expressions.items[id].operands : 1;
}

/* cost.c. For an atom the first is the sum of the other two. */
float learn_node_cost(const learn_space *space, const learn_node *node);
float learn_measure_cost(const learn_space *space, const learn_node *atom);
float learn_test_cost(const learn_space *space, const learn_node *atom);

/* Whether `added` is a string that differs in one letter from one in a chain of ors. */
bool learn_is_variant(const learn_space *space, learn_id chain, learn_id added);

/* A letter that says the same as the negation of this one, and no more dearly; or LEARN_FALSE. */
learn_id learn_opposite_of(const learn_space *space, learn_id id);

/* The builders fold constants and double negations. */
MUST_USE educe_status learn_make(learn_space *space, learn_node node, learn_id *out);
MUST_USE educe_status learn_negate(learn_space *space, learn_id id, learn_id *out);
MUST_USE educe_status learn_join(learn_space *space, learn_node_kind kind, learn_id left,
                                 learn_id right, learn_id *out);
MUST_USE educe_status learn_fill(learn_space *space, learn_id context, learn_id filling,
                                 learn_id *out);

/* The same expression in another space over the same vocabulary. */
MUST_USE educe_status learn_copy(const learn_space *from, learn_id id, learn_space *to,
                                 learn_id *out);

/* A part of an expression, and the expression with a hole in its place. */
typedef struct {
    learn_id context, part;
    learn_node_kind parent; /* EXPRESSION_FIXED for the whole */
} learn_site;

typedef VEC(learn_site) learn_sites;

/* Appends the whole and the operands of its ands and ors; with `deep`, also all that lies inside
 * negations and atoms. */
MUST_USE educe_status learn_list_sites(learn_space *space, learn_id whole, bool deep,
                                       learn_sites *sites);

#endif
