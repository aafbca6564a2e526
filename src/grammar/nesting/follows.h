/* What follows what within brackets.
 *
 * The contents of a pair of brackets are a string of steps, in which a pair further in is one step.
 * A place has contexts of several depths, from the bracket or the last step alone to the last two
 * together with the bracket and the step before that. A step may follow if each trusted context has
 * shown it. */
#ifndef GRAMMAR_NESTING_FOLLOWS_H
#define GRAMMAR_NESTING_FOLLOWS_H

#include "grammar/form/graph.h"
#include "grammar/nesting/pieces.h"

/* A kind of piece, shifted, with these bits. */
typedef uint32_t step;

enum {
    STEP_NEW_LINE = 1, /* only if lines are heeded */
    STEP_BRACKETS = 2, /* the whole pair */
    STEP_OPENING = 4,  /* the last step, before there is one */
    STEP_CLOSING = 8,
    STEP_SHIFT = 4
};

/* 0 stands for a part that is not known. It has no padding. */
typedef struct {
    step outside, opening, earlier, last;
} place;

/* A context is trusted if so many samples have it, and few of them have a step in it that no other
 * has. After Good and Turing, that is how often an unseen file would have a new one. */
typedef struct {
    bool heeds_lines;
    uint32_t least_files;
    double most_novelty;
    double free_text; /* above this novelty even the last step alone is not trusted */
} caution;

typedef struct {
    uint32_t files, last_file;
} spread;

typedef struct {
    caution limits;
    interner contexts; /* places */
    VEC(spread) context_spreads;
    interner moves; /* a context and a step */
    VEC(spread) move_spreads;
    vec_u32 novelties; /* by context: its moves of one file */
    digraph steps;     /* by context */
    map64 breaks;      /* by two steps: the bits of the breaks between them */
    size_t break_counts[BREAK_LINE + 1];
} follows;

MUST_USE educe_status follows_count(educe_job *job, const piece_corpus *corpus, caution limits,
                                    follows *out);
void follows_release(follows *counted);

/* The place without the parts that make no difference. */
place follows_reduce(const follows *counted, place full);
/* Replaces the list by the steps that may follow. */
MUST_USE educe_status follows_list(educe_job *job, const follows *counted, place from,
                                   vec_u32 *steps);

static inline step step_opening(uint32_t kind) {
    return kind << STEP_SHIFT | STEP_OPENING;
}

static inline uint64_t step_pair(step first, step second) {
    return map_pair(first & ~STEP_NEW_LINE, second);
}

#endif
