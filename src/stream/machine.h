/* Runs the automaton of a formula of one variable, marked at every position at once. */
#ifndef STREAM_MACHINE_H
#define STREAM_MACHINE_H

#include "stream/marked.h"

typedef struct machine_runner machine_runner;

/* The automaton is borrowed. Free `out` even after a failure. */
MUST_USE educe_status machine_runner_new(educe_job *job, const automaton *machine,
                                         uint32_t input_count, machine_runner **out);
void machine_runner_free(machine_runner *runner);

bool machine_looks_ahead(const machine_runner *runner);

/* The inputs of both calls start where the last run ended. */

/* Reduces `words` to those whose verdicts the rest already decides. `ended` says that the data ends
 * with them. */
MUST_USE educe_status machine_settle(educe_job *job, machine_runner *runner,
                                     const plane_view *inputs, bool ended, size_t *words);

/* If the automaton looks ahead, `words` is what machine_settle gave last. */
MUST_USE educe_status machine_run(educe_job *job, machine_runner *runner, const plane_view *inputs,
                                  size_t words, uint64_t *out);

#endif
