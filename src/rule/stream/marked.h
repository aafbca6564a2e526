/* The automaton of a formula, run over many records with its variables marked here or there.
 *
 * A run reads forward to a state; the rest of the data is summed up by the set of states from which
 * it is accepted. Those sets are the states of the reversed automaton. It can be exponentially
 * large, so only the sets that the data leads to are built.
 *
 * A letter is a number for a row of bits: the marks, the automaton's letters, and whether the
 * position continues its record. */
#ifndef STREAM_MARKED_H
#define STREAM_MARKED_H

#include "base/intern.h"
#include "base/map.h"
#include "rule/automata/automaton.h"
#include "rule/stream/program/kernels.h"

enum {
    MARKED_NARROW_TRACKS = 32, /* up to here, a letter is its own row */
    MARKED_TABLE_SIZE = 1 << 18,
    MARKED_CACHE_BYTES = 48 << 20, /* past this, the user should forget the sets when it can */
    MARKED_MAX_BYTES = 512 << 20
};

/* {0} may be released. Not for sharing between threads. */
typedef struct {
    const automaton *machine;
    uint32_t variable_count, input_count;
    uint32_t yes, no;  /* two more states, for runs whose verdict is certain */
    uint32_t *settled; /* of each state: itself, `yes` or `no` */
    uint32_t *placed;  /* of each state but `no`: the variables that were marked on the way to it */
    vec_u32 open;      /* the states after a mark whose verdict is not certain */

    /* Steps that were taken, plus one, by a state or set and then a row of `row_bits`. Only the
     * numbers below `tabled` have entries. */
    uint32_t *steps, *steps_back;
    uint32_t row_bits, tabled;

    interner rows, sets;
    map64 earlier;        /* from a set and a letter to a set */
    map64 marked_letters; /* from a letter and marks to a number that stands for both */
    vec_u64 row, set;
} marked_automaton;

MUST_USE educe_status marked_init(educe_job *job, marked_automaton *marked,
                                  const automaton *machine, uint32_t variable_count,
                                  uint32_t input_count);
void marked_release(marked_automaton *marked);

static inline bool marked_is_narrow(const marked_automaton *marked) {
    return marked->variable_count + marked->input_count <= MARKED_NARROW_TRACKS;
}

/* The unmarked letters of the 64 positions in one word of the inputs. */
MUST_USE educe_status marked_read(educe_job *job, marked_automaton *marked,
                                  const plane_view *inputs, size_t word, uint32_t letters[64]);

/* The positions of that word whose letter differs from the one before, and the first position. */
uint64_t marked_changes(const marked_automaton *marked, const plane_view *inputs, size_t word);

/* marked_step and marked_back without their tables. */
uint32_t marked_find_step(const marked_automaton *marked, bool begins, uint32_t state,
                          uint32_t letter, uint32_t marks);
MUST_USE educe_status marked_find_back(educe_job *job, marked_automaton *marked, uint32_t letter,
                                       uint32_t marks, uint32_t *set);

/* `marks` has a bit for each variable that stands at this position. A run that `begins` has met no
 * mark, and so starts afresh in each record. Any other run is settled by the end of its record. */
static inline uint32_t marked_step(const marked_automaton *marked, bool begins, uint32_t state,
                                   uint32_t letter, uint32_t marks) {
    uint32_t run = 2 * state + begins;
    if (run >= marked->tabled)
        return marked_find_step(marked, begins, state, letter, marks);
    uint32_t *entry = &marked->steps[run << marked->row_bits | letter | marks];
    if (!*entry)
        *entry = marked_find_step(marked, begins, state, letter, marks) + 1;
    return *entry - 1;
}

static inline uint32_t marked_begin(const marked_automaton *marked, uint32_t state, uint32_t letter,
                                    uint32_t marks) {
    return marked_step(marked, true, state, letter, marks);
}

static inline uint32_t marked_go(const marked_automaton *marked, uint32_t state, uint32_t letter,
                                 uint32_t marks) {
    return marked_step(marked, false, state, letter, marks);
}

/* Appends where a step leads with each choice of marks, but for `no`. */
MUST_USE educe_status marked_branch(educe_job *job, const marked_automaton *marked, bool begins,
                                    uint32_t state, uint32_t letter, vec_u32 *targets);

/* What is accepted at the end of the data, or whatever follows, or if the right thing follows. */
typedef enum {
    MARKED_AT_END,
    MARKED_CERTAINLY,
    MARKED_POSSIBLY
} marked_future;

MUST_USE educe_status marked_set(educe_job *job, marked_automaton *marked, marked_future future,
                                 uint32_t *set);

/* The set with these members, which another marked_automaton of the same automaton gave. */
MUST_USE educe_status marked_set_of(educe_job *job, marked_automaton *marked,
                                    const uint64_t *members, uint32_t *set);

/* Replaces `set` by the states that marked_go takes into it. */
static inline MUST_USE educe_status marked_back(educe_job *job, marked_automaton *marked,
                                                uint32_t letter, uint32_t marks, uint32_t *set) {
    if (*set >= marked->tabled)
        return marked_find_back(job, marked, letter, marks, set);
    uint32_t *entry = &marked->steps_back[*set << marked->row_bits | letter | marks];
    if (!*entry) {
        uint32_t earlier = *set;
        TRY(marked_find_back(job, marked, letter, marks, &earlier));
        *entry = earlier + 1;
    }
    *set = *entry - 1;
    return EDUCE_OK;
}

static inline const uint64_t *marked_members(const marked_automaton *marked, uint32_t set) {
    return marked->sets.keys.items[set].bytes;
}

size_t marked_bytes(const marked_automaton *marked);

/* Forgets every set but one, which gets a new number. */
MUST_USE educe_status marked_forget(educe_job *job, marked_automaton *marked, uint32_t *kept);

#endif
