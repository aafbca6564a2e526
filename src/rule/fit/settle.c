#include "rule/fit/settle.h"

#include "rule/fit/boxes/boxes.h"
#include "rule/fit/by_thresholds.h"
#include "rule/index/locate.h"

typedef struct {
    fit_problem *problem;
    trellis *t;
    fit_layout *layout;
    variable_set parameter;
} best_paths;

static educe_status solve(educe_job *job, const best_paths *paths) {
    TRY(trellis_build(job, paths->t, paths->problem, paths->layout));
    return trellis_solve(job, paths->t);
}

/* The nearest feasible position from `bound` on, or before it. The forest is descended only in the
 * steps where a best path places the parameter, and a run is unrolled only there. */
static educe_status search(educe_job *job, const best_paths *paths, bool forward, uint64_t bound,
                           uint64_t *position) {
    *position = LOCATE_NOWHERE;
    for (size_t step = fit_step_at(paths->layout, bound);
         step < fit_step_count(paths->layout) && *position == LOCATE_NOWHERE;
         forward ? step++ : step--) {
        if (!(paths->t->steps.items[step].feasible & paths->parameter))
            continue;
        const fit_step *at = &paths->layout->steps.items[step];
        if (at->run && at[1].from - at->from > 1) {
            TRY(fit_layout_unroll(job, paths->problem, paths->layout, step));
            TRY(solve(job, paths));
            return search(job, paths, forward, bound, position);
        }
        AUTO(location_query_release)
        location_query query = {.from = at->from, .to = at[1].from, .variable = paths->parameter};
        TRY(trellis_best_choices(job, paths->t, step, &query.wanted));
        TRY((forward ? locate_first : locate_last)(job, &paths->problem->cursor, &query, bound,
                                                   position));
    }
    return EDUCE_OK;
}

static educe_status feasible_range(educe_job *job, const best_paths *paths, position_range *range) {
    TRY(search(job, paths, true, 0, &range->first));
    TRY(search(job, paths, false, index_positions(paths->problem->index), &range->last));
    if (range->first == LOCATE_NOWHERE || range->last == LOCATE_NOWHERE)
        return index_fail_disagreement(job);
    return EDUCE_OK;
}

static educe_status nearest_feasible(educe_job *job, const best_paths *paths, position_range range,
                                     uint64_t target, uint64_t *position) {
    uint64_t before = range.first, after = target;
    if (target != range.first && target != range.last)
        TRY(search(job, paths, true, target, &after));
    if (after != target)
        TRY(search(job, paths, false, target, &before));
    *position = after == target ? target : locate_nearer(target, before, after);
    return *position == LOCATE_NOWHERE ? index_fail_disagreement(job) : EDUCE_OK;
}

static educe_status fit_by_trellis(educe_job *job, fit_problem *problem, trellis *t,
                                   const double *fractions, fit_outcome *outcome) {
    const index_machine *machine = &problem->index->machine;
    AUTO(fit_layout_release) fit_layout layout = {0};
    TRY(fit_layout_copy(job, &problem->layout, &layout));
    best_paths paths = {problem, t, &layout, 0};
    TRY(solve(job, &paths));
    outcome->cost = t->least_cost;
    for (size_t i = 0; i < machine->shape.parameter_count; i++) {
        paths.parameter = machine_parameter(machine, i);
        TRY(feasible_range(job, &paths, &outcome->ranges[i]));
    }
    for (size_t i = 0; i < machine->shape.parameter_count; i++) {
        paths.parameter = machine_parameter(machine, i);
        position_range left = outcome->ranges[i];
        if (i && left.first != left.last)
            TRY(feasible_range(job, &paths, &left));
        TRY(nearest_feasible(job, &paths, left, position_range_aim(left, fractions[i]),
                             &outcome->positions[i]));
        TRY(fit_layout_fix(job, problem, &layout, outcome->positions[i], paths.parameter));
        TRY(solve(job, &paths));
        if (t->least_cost != outcome->cost)
            return index_fail_disagreement(job);
    }
    return VEC_APPEND(job, outcome->overruled, t->overruled.items, t->overruled.count);
}

educe_status fit_settle(educe_job *job, fit_problem *problem, trellis *t, const double *fractions,
                        fit_outcome *outcome) {
    outcome->overruled.count = 0;
    t->future.m = &problem->cursor.m;
    if (!machine_traits(&problem->index->machine)->has_monoid)
        return fit_by_thresholds(job, problem, fractions, outcome);
    return problem->by_boxes ? fit_by_boxes(job, problem, &t->future, fractions, outcome)
                             : fit_by_trellis(job, problem, t, fractions, outcome);
}
