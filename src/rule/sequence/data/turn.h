/* Lets workers that hold numbered tickets pass a few gates in the order of their numbers. */
#ifndef SEQUENCE_DATA_TURN_H
#define SEQUENCE_DATA_TURN_H

#include "base/job.h"

enum {
    SEQ_GATES = 4
};

typedef struct {
    struct {
        _Alignas(64) _Atomic uint64_t ticket;
    } gates[SEQ_GATES];
    atomic_bool stopped;
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t moved;
} seq_turns;

#define SEQ_TURNS_INITIALIZER                                                                      \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .moved = PTHREAD_COND_INITIALIZER }

/* Returns false if the turns were stopped. A long wait is reported as the job's progress, which
 * lets its caller cancel. */
bool seq_turn_wait(educe_job *job, seq_turns *turns, int gate, uint64_t ticket);
void seq_turn_pass(seq_turns *turns, int gate);
void seq_turns_stop(seq_turns *turns);

#endif
