/* Runs the automaton of a formula of one variable, marked at every position at once. */
#ifndef STREAM_MACHINE_H
#define STREAM_MACHINE_H

#include "rule/stream/marked.h"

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

/* Sets in `sure` the first `count` positions that match whatever follows them, and in `possible`
 * those that may. The next run still starts where the last one ended. */
MUST_USE educe_status machine_preview(educe_job *job, machine_runner *runner,
                                      const plane_view *inputs, size_t count, uint64_t *sure,
                                      uint64_t *possible);

/* The verdicts on a stretch, which hold if the run reaches it in the supposed state. */
typedef struct {
    size_t first;     /* in words */
    vec_u64 verdicts; /* empty if there is no guess */
    uint32_t state_before, state_after;
    vec_u64 set_before; /* the members, which are certain */
    uint64_t hits;      /* how many guesses made here were right */
} machine_guess;

/* Tries to guess for most of these words, which may lie anywhere. It moves the `inputs`, and the
 * runner serves only for guessing. */
MUST_USE educe_status machine_make_guess(educe_job *job, machine_runner *runner, plane_view *inputs,
                                         size_t words, machine_guess *guess);

/* machine_run for the `words` up to a guess, which need no settling. It then uses up the guess, and
 * if that was right adds its verdicts to `out` and `words`. */
MUST_USE educe_status machine_meet_guess(educe_job *job, machine_runner *runner,
                                         const plane_view *inputs, machine_guess *guess,
                                         size_t *words, uint64_t *out);

#endif
