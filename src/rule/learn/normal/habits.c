/* One pass over the cases notes, for each step, what has always or ever been so around it. */
#include "rule/learn/normal/normal.h"

enum {
    STEPS = NORMAL_RELATED_STEPS,
    HIGHEST_BOUND = 3, /* what happens more often is a loop, and has no bound */
    LARGEST_CHOICE = 6
};

#define EVERY_STEP (~(step_set)0)

typedef struct {
    uint64_t cases, count, repeats, most;
    uint64_t together[STEPS];              /* cases */
    uint64_t preceded[STEPS];              /* cases with the other before this one's first */
    step_set always_after, always_between; /* after its last; between each two */
    step_set ever_before, right_before, right_after;
    bool was_first, was_last;
} step_record;

typedef struct {
    educe_job *job;
    step_record *records;
    step_set steps; /* that are related, and occur */
    uint64_t cases;
    normal_habits *habits;
} observer;

static void observe(observer *all, normal_case seen) {
    step_set earlier = 0;
    size_t last_at[STEPS], times[STEPS];
    for (size_t at = 0; at < seen.count; at++) {
        uint16_t step = seen.steps[at];
        if (step >= STEPS)
            continue;
        step_record *record = &all->records[step];
        bool repeats = earlier & step_bit(step);
        step_set since = 0;
        for (step_set rest = repeats ? earlier & record->always_between : earlier; rest;) {
            uint32_t other = step_take(&rest);
            since |= repeats && last_at[other] > last_at[step] ? step_bit(other) : 0;
            record->preceded[other] += !repeats;
        }
        record->always_between &= repeats ? since : EVERY_STEP;
        record->count++;
        record->repeats += repeats;
        record->ever_before |= earlier;
        /* A step that is not related stands for itself as the opposite of all. */
        record->right_before |= !at ? 0 : step_bit(seen.steps[at - 1]) ?: EVERY_STEP;
        record->right_after |= at + 1 == seen.count ? 0 : step_bit(seen.steps[at + 1]) ?: EVERY_STEP;
        record->was_first |= at == 0;
        record->was_last |= at + 1 == seen.count;
        times[step] = repeats ? times[step] + 1 : 1;
        last_at[step] = at;
        earlier |= step_bit(step);
    }
    for (step_set steps = earlier; steps;) {
        uint32_t step = step_take(&steps);
        step_record *record = &all->records[step];
        step_set later = 0;
        for (step_set rest = earlier; rest;) {
            uint32_t other = step_take(&rest);
            record->together[other]++;
            later |= last_at[other] > last_at[step] ? step_bit(other) : 0;
        }
        record->always_after &= later;
        record->most = MAX(record->most, times[step]);
        record->cases++;
    }
    all->steps |= earlier;
}

static educe_status add(observer *all, bool holds, habit_family family, uint32_t step,
                        step_set others, uint64_t support) {
    normal_habit habit = {family, step, .others = others, .support = support};
    habit.bound = family == HABIT_AT_MOST ? (uint32_t)all->records[step].most : 0;
    return holds ? VEC_PUSH(all->job, *all->habits, habit) : EDUCE_OK;
}

/* The habits that hold in any stretch of a log. There, one step is all too easily between each two
 * of a rarer one, so they must take turns. */
static educe_status add_local(observer *all, uint32_t step, uint32_t other, bool are_whole) {
    const step_record *own = &all->records[step], *theirs = &all->records[other];
    step_set bit = step_bit(other);
    TRY(add(all, own->right_before == bit, HABIT_RIGHT_AFTER, step, bit, own->count));
    TRY(add(all, own->right_after == bit, HABIT_RIGHT_BEFORE, step, bit, own->count));
    bool take_turns = theirs->repeats && theirs->always_between & step_bit(step);
    return add(all, own->repeats && own->always_between & bit && (are_whole || take_turns),
               HABIT_SEPARATED, step, bit, own->repeats);
}

static educe_status add_pair(observer *all, uint32_t step, uint32_t other) {
    const step_record *own = &all->records[step];
    step_set bit = step_bit(other);
    uint64_t together = own->together[other];
    uint64_t expected_together = own->cases * all->records[other].cases / all->cases;
    TRY(add(all, own->preceded[other] == own->cases, HABIT_PRECEDED, step, bit, own->cases));
    TRY(add(all, own->always_after & bit, HABIT_FOLLOWED, step, bit, own->cases));
    TRY(add(all, !together && step < other, HABIT_NEVER_WITH, step, bit, expected_together));
    return add(all, together && !(own->ever_before & bit), HABIT_NEVER_AFTER, step, bit, together);
}

/* Grows a choice from one of its branches, by the commonest step that excludes all of them so far.
 * Their cases do not overlap, so the counts say when every case has one. */
static step_set complete_choice(const observer *all, uint32_t step, uint32_t branch) {
    const step_record *own = &all->records[step];
    step_set choice = 0, candidates = all->steps & ~step_bit(step);
    uint64_t covered = 0;
    for (size_t size = 0; size < LARGEST_CHOICE && own->preceded[branch]; size++) {
        choice |= step_bit(branch);
        covered += own->preceded[branch];
        if (covered == own->cases)
            return size ? choice : 0;
        uint32_t next = step;
        for (step_set rest = candidates; rest;) {
            uint32_t other = step_take(&rest);
            if (all->records[branch].together[other])
                candidates &= ~step_bit(other);
            else if (own->preceded[other] > own->preceded[next])
                next = other;
        }
        branch = next;
    }
    return 0;
}

static educe_status add_choices(observer *all, uint32_t step) {
    step_set used = 0;
    for (step_set branches = all->steps; branches;) {
        uint32_t branch = step_take(&branches);
        step_set choice = used & step_bit(branch) ? 0 : complete_choice(all, step, branch);
        TRY(add(all, choice, HABIT_PRECEDED_BY_ANY, step, choice, all->records[step].cases));
        used |= choice;
    }
    return EDUCE_OK;
}

static educe_status add_own(observer *all, uint32_t step) {
    const step_record *own = &all->records[step];
    TRY(add(all, own->cases == all->cases, HABIT_OCCURS, step, 0, own->cases));
    TRY(add(all, own->most <= HIGHEST_BOUND, HABIT_AT_MOST, step, 0,
            own->most == 1 ? own->cases : own->repeats / MAX(own->most - 1, 1)));
    TRY(add(all, !own->was_first, HABIT_NEVER_FIRST, step, 0, own->cases));
    TRY(add(all, !own->was_last, HABIT_NEVER_LAST, step, 0, own->cases));
    TRY(add(all, own->repeats && !(own->right_before & step_bit(step)), HABIT_NEVER_TWICE_RUNNING,
            step, 0, own->repeats));
    return add_choices(all, step);
}

educe_status normal_find_habits(educe_job *job, const normal_log *log, const normal_cases *cases,
                                bool are_whole, normal_habits *habits) {
    AUTO_FREE step_record *records = NULL;
    size_t count = MIN(log->steps.count, STEPS);
    TRY(ALLOCATE(job, records, count));
    for (size_t step = 0; step < count; step++)
        records[step].always_after = records[step].always_between = EVERY_STEP;
    observer all = {job, records, .cases = cases->count, .habits = habits};
    for (size_t i = 0; i < cases->count; i++) {
        observe(&all, cases->items[i]);
        if (i % 1024 == 0)
            TRY(job_progress(job, "finding habits", i, cases->count));
    }
    all.steps &= log->related;
    for (step_set steps = all.steps; steps;) {
        uint32_t step = step_take(&steps);
        if (are_whole)
            TRY(add_own(&all, step));
        for (step_set others = all.steps & ~step_bit(step); others;) {
            uint32_t other = step_take(&others);
            TRY(add_local(&all, step, other, are_whole));
            if (are_whole)
                TRY(add_pair(&all, step, other));
        }
    }
    return EDUCE_OK;
}

tallied_case normal_tally(normal_case all) {
    step_set some = 0, more = 0;
    for (size_t at = 0; at < all.count; at++) {
        more |= some & step_bit(all.steps[at]);
        some |= step_bit(all.steps[at]);
    }
    return (tallied_case){all, {~some, some & ~more, more}};
}

/* Whether the habit's step breaks it at `at`. `since` are the steps since its last occurrence, and
 * `earlier` and `times` are about all that came before. */
static bool breaks_at(normal_case all, size_t at, const normal_habit *habit, step_set earlier,
                      step_set since, size_t times) {
    switch (habit->family) {
    case HABIT_PRECEDED:
    case HABIT_PRECEDED_BY_ANY:
        return !(earlier & habit->others);
    case HABIT_AT_MOST:
        return times >= habit->bound;
    case HABIT_NEVER_AFTER:
        return earlier & habit->others;
    case HABIT_NEVER_FIRST:
        return at == 0;
    case HABIT_NEVER_LAST:
        return at + 1 == all.count;
    case HABIT_NEVER_TWICE_RUNNING:
        return at && all.steps[at - 1] == habit->step;
    case HABIT_RIGHT_AFTER:
        return at && !(step_bit(all.steps[at - 1]) & habit->others);
    case HABIT_RIGHT_BEFORE:
        return at + 1 < all.count && !(step_bit(all.steps[at + 1]) & habit->others);
    case HABIT_SEPARATED:
        return times && !(since & habit->others);
    default:
        return false;
    }
}

bool normal_breaks(const tallied_case *checked, const normal_habit *habit) {
    const step_set *times = checked->times;
    if (habit->family == HABIT_MIX)
        return !(times[0] & ~habit->times[0]) && !(times[1] & ~habit->times[1]) &&
               !(times[2] & ~habit->times[2]);
    if (times[0] & step_bit(habit->step))
        return habit->family == HABIT_OCCURS;
    if (habit->family == HABIT_NEVER_WITH)
        return habit->others & ~times[0];
    step_set earlier = 0, since = 0;
    for (size_t at = 0, count = 0; at < checked->all.count; at++) {
        uint16_t step = checked->all.steps[at];
        if (step == habit->step && breaks_at(checked->all, at, habit, earlier, since, count++))
            return true;
        since = step == habit->step ? 0 : since | step_bit(step);
        earlier |= step_bit(step);
    }
    return habit->family == HABIT_FOLLOWED && !(since & habit->others);
}
