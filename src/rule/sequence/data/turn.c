#include "rule/sequence/data/turn.h"

#include <time.h>

/* A turn usually comes within microseconds, which is sooner than a sleeper wakes. */
enum {
    SPINS = 2000,
    SECOND = 1000000000
};

static bool may_go(seq_turns *turns, int gate, uint64_t ticket) {
    return atomic_load(&turns->gates[gate].ticket) == ticket || atomic_load(&turns->stopped);
}

static void sleep_until_turn(educe_job *job, seq_turns *turns, int gate, uint64_t ticket) {
    while (!may_go(turns, gate, ticket)) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        long nanoseconds = until.tv_nsec + SECOND / 4;
        until = (struct timespec){until.tv_sec + nanoseconds / SECOND, nanoseconds % SECOND};
        if (pthread_cond_timedwait(&turns->moved, &turns->lock, &until) == 0 || !job->progress)
            continue;
        /* The worker whose turn it is notices a cancellation. This one may hold a failure. */
        educe_error error = job->error;
        if (job_progress(job, "waiting for input", 0, 0) != EDUCE_OK)
            job->error = error;
    }
}

bool seq_turn_wait(educe_job *job, seq_turns *turns, int gate, uint64_t ticket) {
    for (int spin = 0; spin < SPINS && !may_go(turns, gate, ticket); spin++) {
#if CPU_X86
        __builtin_ia32_pause();
#endif
    }
    if (!may_go(turns, gate, ticket)) {
        pthread_mutex_lock(&turns->lock);
        atomic_fetch_add(&turns->sleepers, 1);
        sleep_until_turn(job, turns, gate, ticket);
        atomic_fetch_sub(&turns->sleepers, 1);
        pthread_mutex_unlock(&turns->lock);
    }
    return !atomic_load(&turns->stopped);
}

static void wake(seq_turns *turns) {
    if (!atomic_load(&turns->sleepers))
        return;
    pthread_mutex_lock(&turns->lock);
    pthread_cond_broadcast(&turns->moved);
    pthread_mutex_unlock(&turns->lock);
}

void seq_turn_pass(seq_turns *turns, int gate) {
    atomic_fetch_add(&turns->gates[gate].ticket, 1);
    wake(turns);
}

void seq_turns_stop(seq_turns *turns) {
    atomic_store(&turns->stopped, true);
    wake(turns);
}
