/* A case's mix says whether it has each step never, once or more often. Where a program writes the
 * log, a few mixes make up all of it, whatever the order of the steps, and any other is abnormal.
 *
 * A list of the normal mixes would not say what is wrong with a case. So the rest is cut into
 * boxes, which allow some of the three levels for each step, and each box is widened until it would
 * take in a normal mix. Most then restrict only two or three steps. */
#include "rule/learn/normal/normal.h"

enum {
    MOST_MIXES = 64 /* more make a rule too long to read */
};

typedef struct {
    educe_job *job;
    tallied_case mixes[MOST_MIXES];
    size_t count;
    step_set steps;
    normal_habits *habits;
    size_t first_box; /* in those */
} box_cutter;

static bool holds_a_mix(const box_cutter *cutter, const normal_habit *box) {
    for (size_t i = 0; i < cutter->count; i++)
        if (normal_breaks(&cutter->mixes[i], box))
            return true;
    return false;
}

static bool lies_within(const normal_habit *inner, const normal_habit *outer) {
    for (size_t level = 0; level < MIX_LEVELS; level++)
        if (inner->times[level] & ~outer->times[level])
            return false;
    return true;
}

static void widen_if_empty(const box_cutter *cutter, normal_habit *box, uint32_t step,
                           size_t first_level, size_t end_level) {
    normal_habit wider = *box;
    for (size_t level = first_level; level < end_level; level++)
        wider.times[level] |= step_bit(step);
    *box = holds_a_mix(cutter, &wider) ? *box : wider;
}

static educe_status add_box(box_cutter *cutter, normal_habit box) {
    for (size_t i = cutter->first_box; i < cutter->habits->count; i++)
        if (lies_within(&box, &cutter->habits->items[i]))
            return EDUCE_OK;
    for (step_set steps = cutter->steps; steps;)
        widen_if_empty(cutter, &box, step_take(&steps), 0, MIX_LEVELS);
    for (size_t level = 0; level < MIX_LEVELS; level++)
        for (step_set steps = cutter->steps & ~box.times[level]; steps;)
            widen_if_empty(cutter, &box, step_take(&steps), level, level + 1);
    return VEC_PUSH(cutter->job, *cutter->habits, box);
}

/* Splits a box that holds a mix by each of the `open` steps in turn. */
static educe_status cut(box_cutter *cutter, normal_habit box, step_set open) {
    if (!open)
        return job_check(cutter->job);
    step_set bit = step_bit(step_take(&open));
    for (size_t level = 0; level < MIX_LEVELS; level++) {
        normal_habit part = box;
        for (size_t other = 0; other < MIX_LEVELS; other++)
            part.times[other] &= other == level ? ~(step_set)0 : ~bit;
        TRY(holds_a_mix(cutter, &part) ? cut(cutter, part, open) : add_box(cutter, part));
    }
    return EDUCE_OK;
}

educe_status normal_find_mixes(educe_job *job, const normal_log *log, const normal_cases *cases,
                               normal_habits *habits, bool *listed) {
    box_cutter cutter = {job, .habits = habits, .first_box = habits->count};
    *listed = false;
    for (size_t i = 0; i < cases->count; i++) {
        tallied_case mix = normal_tally(cases->items[i]);
        size_t known = 0;
        while (known < cutter.count &&
               memcmp(cutter.mixes[known].times, mix.times, sizeof mix.times) != 0)
            known++;
        if (known == MOST_MIXES)
            return EDUCE_OK;
        cutter.mixes[known] = mix;
        cutter.count = MAX(cutter.count, known + 1);
        cutter.steps |= ~mix.times[0] & log->related;
    }
    *listed = true;
    normal_habit everything = {HABIT_MIX, .support = cases->count};
    memset(everything.times, 0xff, sizeof everything.times);
    return cut(&cutter, everything, cutter.steps);
}
