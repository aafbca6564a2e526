/* Learns what normal data always does.
 *
 * The data becomes a sequence of steps, cut into cases (steps.c). Every habit of a few families
 * that no case breaks is collected (habits.c, mixes.c). Many of those hold by chance, so each
 * family keeps only the habits with enough support to raise few false alarms on cases that were
 * held back (normal.c). What remains is written as a rule of named parts (parts.c). */
#ifndef RULE_LEARN_NORMAL_H
#define RULE_LEARN_NORMAL_H

#include "rule/learn/result/learned.h"

enum {
    NORMAL_RELATED_STEPS = 128 /* the commonest; the others are only known */
};

typedef unsigned __int128 step_set;

static inline step_set step_bit(size_t step) {
    return step < NORMAL_RELATED_STEPS ? (step_set)1 << step : 0;
}

/* Takes the lowest step out of a set that is not empty. */
static inline uint32_t step_take(step_set *set) {
    uint64_t low = (uint64_t)*set;
    uint32_t step = low ? (uint32_t)__builtin_ctzll(low)
                        : 64 + (uint32_t)__builtin_ctzll((uint64_t)(*set >> 64));
    *set &= *set - 1;
    return step;
}

/* A value of a column, or a kind of line. */
typedef struct {
    letter_test test;
    const char *name; /* unique, and fit to be part of a name in a rule */
    uint64_t count;
} normal_step;

typedef VEC(normal_step) normal_steps;

typedef struct {
    const uint16_t *steps;
    size_t count;
} normal_case;

typedef VEC(normal_case) normal_cases;

/* {0} is empty. */
typedef struct {
    normal_steps steps;  /* commonest first */
    step_set related;    /* those whose tests pick no other step */
    normal_steps values; /* of the other columns that have few, column by column */
    uint16_t *sequence;  /* by ordinal */
    normal_cases cases;  /* the records */
    arena pool;
} normal_log;

MUST_USE educe_status normal_log_read(educe_job *job, educe_data *data, const char *ignore,
                                      normal_log *log);
void normal_log_release(normal_log *log);

typedef enum {
    HABIT_KNOWN,           /* only known steps occur */
    HABIT_PRECEDED,        /* `step` has one of `others` before it */
    HABIT_FOLLOWED,        /* or after it */
    HABIT_PRECEDED_BY_ANY, /* the same for several others, which exclude each other */
    HABIT_OCCURS,          /* in every case */
    HABIT_AT_MOST,         /* `bound` times */
    HABIT_NEVER_WITH,
    HABIT_NEVER_AFTER,
    HABIT_NEVER_FIRST,
    HABIT_NEVER_LAST,
    HABIT_NEVER_TWICE_RUNNING,
    HABIT_RIGHT_AFTER,
    HABIT_RIGHT_BEFORE,
    HABIT_SEPARATED, /* one of `others` lies between each two */
    HABIT_MIX,       /* no case has the steps as often as `times` allows */
    HABIT_FAMILIES
} habit_family;

enum {
    MIX_LEVELS = 3 /* never, once, and more often */
};

typedef struct {
    habit_family family;
    uint32_t step, bound;
    step_set others, times[MIX_LEVELS];
    uint64_t support; /* the chances that the cases had to break it */
} normal_habit;

typedef VEC(normal_habit) normal_habits;

/* habits.c. Without `are_whole` the cases are stretches of one log, which may start and end in the
 * middle of anything. */
MUST_USE educe_status normal_find_habits(educe_job *job, const normal_log *log,
                                         const normal_cases *cases, bool are_whole,
                                         normal_habits *habits);

/* A case, with the steps that it has never, once and more often. */
typedef struct {
    normal_case all;
    step_set times[MIX_LEVELS];
} tallied_case;

tallied_case normal_tally(normal_case all);
bool normal_breaks(const tallied_case *checked, const normal_habit *habit);

/* mixes.c. Adds nothing, and says so, if the cases have too many mixes of steps to list. */
MUST_USE educe_status normal_find_mixes(educe_job *job, const normal_log *log,
                                        const normal_cases *cases, normal_habits *habits,
                                        bool *listed);

/* parts.c. Leaves out the habits that others imply. */
MUST_USE educe_status normal_write_rule(educe_job *job, const normal_log *log,
                                        const normal_habits *habits, text_buffer *text);

#endif
