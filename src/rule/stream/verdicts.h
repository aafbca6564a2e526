/* Joins the two passes of an automaton that looks both ways, several positions at a time.
 *
 * A forward step is summed up by its outcomes: for each of its positions, where a mark there leads
 * by the step's end. Many steps share those, so the verdicts are remembered by outcomes and set. */
#ifndef STREAM_VERDICTS_H
#define STREAM_VERDICTS_H

#include "rule/stream/marked.h"

/* {0} is empty. */
typedef struct {
    interner outcomes;
    VEC(uint16_t) known; /* by the number of the outcomes and then the set: 1 + the verdicts */
    unsigned set_bits;   /* later sets have no entries */
} verdict_table;

void verdicts_release(verdict_table *table);

/* Call it after new outcomes or sets and before verdicts_of. */
MUST_USE educe_status verdicts_fit(educe_job *job, verdict_table *table, size_t set_count);

/* For when the sets get new numbers. */
static inline void verdicts_forget(verdict_table *table) {
    table->known.count = 0;
}

uint64_t verdicts_work_out(const verdict_table *table, const marked_automaton *marked,
                           uint32_t outcomes, uint32_t set);

/* A bit for each position of a step with these outcomes, before this set. */
static inline uint64_t verdicts_of(const verdict_table *table, const marked_automaton *marked,
                                   uint32_t outcomes, uint32_t set) {
    uint16_t known =
        set >> table->set_bits ? 0 : table->known.items[outcomes << table->set_bits | set];
    return __builtin_expect(known, 1) ? known - 1U
                                      : verdicts_work_out(table, marked, outcomes, set);
}

#endif
