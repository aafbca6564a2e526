/* What stretches of stored data do to the runs of an automaton that has one variable still to
 * place.
 *
 * Long stretches are aligned pieces of 2^k positions, and what is found out about them is
 * remembered. Runs merge, so each piece is read only a few times in all. */
#ifndef RULE_MATCH_PIECES_H
#define RULE_MATCH_PIECES_H

#include "rule/stream/marked.h"
#include "rule/stream/stored.h"

enum {
    PIECES_CACHED_WORDS = 4
};

/* A part of one word, or an aligned power of two of whole words. */
typedef struct {
    uint64_t start, size;
    bool begins;    /* no mark comes before it */
    uint32_t state; /* before it */
    uint32_t set;   /* after it */
} piece;

typedef struct {
    uint64_t number;  /* plus one */
    uint64_t changes; /* as from marked_changes */
    uint32_t letters[64];
    /* The state before and the set after each position, where nothing is marked. */
    bool has_states, has_sets;
    uint32_t states[64], sets[64];
} piece_word;

/* {0} may be released. It must not move. */
typedef struct {
    automaton machine;
    marked_automaton marked;
    uint32_t mark; /* of the last variable */
    uint64_t end;  /* of the data's last word */

    size_t first_output;
    VEC(plane_view) views;
    tape checkpoints; /* for each word, the state before it and the set after it */
    piece_word words[PIECES_CACHED_WORDS];
    struct recent_fact *recent; /* a cache of facts about pieces of any size */
    interner facts;             /* all those about large pieces */
    vec_u32 values;
} piece_index;

/* For a formula of the variables below `arity`. Adds outputs to the program. */
MUST_USE educe_status pieces_plan(educe_job *job, stream_program *program, const formula *searched,
                                  uint32_t arity, piece_index *index);
/* Borrows the program's outputs, and makes a pass over them in each direction. */
MUST_USE educe_status pieces_attach(educe_job *job, piece_index *index,
                                    const stored_planes *planes);
void pieces_release(piece_index *index);

/* The word that holds a position. It lasts until the next call on the index. */
MUST_USE educe_status pieces_word(educe_job *job, piece_index *index, uint64_t ordinal,
                                  piece_word **word);
/* The same with its `states`, or with its `sets`. */
MUST_USE educe_status pieces_word_states(educe_job *job, piece_index *index, uint64_t ordinal,
                                         piece_word **word);
MUST_USE educe_status pieces_word_sets(educe_job *job, piece_index *index, uint64_t ordinal,
                                       piece_word **word);

/* Where nothing is marked: the state before and the set after the word that holds a position. */
static inline uint32_t pieces_state_before(const piece_index *index, uint64_t ordinal) {
    return (uint32_t)index->checkpoints.words[ordinal / 64];
}

static inline uint32_t pieces_set_after(const piece_index *index, uint64_t ordinal) {
    return (uint32_t)(index->checkpoints.words[ordinal / 64] >> 32);
}

/* An answer is a position where the last variable leads from the piece's state into its set. */
typedef enum {
    PIECE_STATE_AFTER,
    PIECE_SET_BEFORE,
    PIECE_HAS_ANSWER
} piece_question;

MUST_USE educe_status pieces_ask(educe_job *job, piece_index *index, piece_question question,
                                 piece part, uint32_t *value);
/* For a piece of several words. */
MUST_USE educe_status pieces_halve(educe_job *job, piece_index *index, piece whole,
                                   piece halves[2]);
/* For a piece of at most one word. Bit 0 is its start. */
MUST_USE educe_status pieces_answers(educe_job *job, piece_index *index, piece part,
                                     uint64_t *answers);

#endif
