#include "rule/fit/settle.h"

#include "index/locate.h"
#include "rule/fit/linked.h"

typedef struct {
    fit_problem *problem;
    const trellis *t;
    const fit_layout *layout;
    variable_set parameter;
} best_paths;

void fit_outcome_release(fit_outcome *outcome) {
    free(outcome->overruled.items);
}

uint64_t position_range_aim(position_range range, double fraction) {
    return range.first + (uint64_t)((double)(range.last - range.first) * fraction);
}

/* The forest is descended only in the steps where a best path places the parameter. */
static educe_status search_step(educe_job *job, const best_paths *paths, size_t step, bool forward,
                                uint64_t bound, uint64_t *position) {
    if (!(paths->t->steps.items[step].feasible & paths->parameter))
        return EDUCE_OK;
    const fit_step *at = &paths->layout->steps.items[step];
    AUTO(location_query_release)
    location_query query = {.from = at->from, .to = at[1].from, .variable = paths->parameter};
    TRY(trellis_best_choices(job, paths->t, step, &query.wanted));
    return (forward ? locate_first : locate_last)(job, &paths->problem->cursor, &query, bound,
                                                  position);
}

static educe_status first_from(educe_job *job, const best_paths *paths, uint64_t bound,
                               uint64_t *position) {
    *position = LOCATE_NOWHERE;
    for (size_t step = fit_step_at(paths->layout, bound);
         step < fit_step_count(paths->layout) && *position == LOCATE_NOWHERE; step++)
        TRY(search_step(job, paths, step, true, bound, position));
    return EDUCE_OK;
}

static educe_status last_before(educe_job *job, const best_paths *paths, uint64_t bound,
                                uint64_t *position) {
    *position = LOCATE_NOWHERE;
    for (size_t step = fit_step_at(paths->layout, bound) + 1;
         step-- > 0 && *position == LOCATE_NOWHERE;)
        TRY(search_step(job, paths, step, false, bound, position));
    return EDUCE_OK;
}

static educe_status feasible_range(educe_job *job, const best_paths *paths, position_range *range) {
    TRY(first_from(job, paths, 0, &range->first));
    TRY(last_before(job, paths, index_positions(paths->problem->index), &range->last));
    if (range->first == LOCATE_NOWHERE || range->last == LOCATE_NOWHERE)
        return index_fail_disagreement(job);
    return EDUCE_OK;
}

static educe_status nearest_feasible(educe_job *job, const best_paths *paths, position_range range,
                                     uint64_t target, uint64_t *position) {
    uint64_t before = range.first, after = target;
    if (target != range.first && target != range.last)
        TRY(first_from(job, paths, target, &after));
    if (after != target)
        TRY(last_before(job, paths, target, &before));
    *position = after == target ? target : locate_nearer(target, before, after);
    return *position == LOCATE_NOWHERE ? index_fail_disagreement(job) : EDUCE_OK;
}

static educe_status solve(educe_job *job, fit_problem *problem, trellis *t,
                          const fit_layout *layout) {
    TRY(trellis_build(job, t, problem, layout));
    return trellis_solve(job, t);
}

static educe_status fix_parameter(educe_job *job, fit_problem *problem, fit_layout *layout,
                                  size_t parameter, uint64_t position) {
    const index_machine *machine = &problem->index->machine;
    for (size_t i = 0; i < machine->links.count; i++)
        if (machine->links.items[i].parameter == parameter)
            TRY(fit_layout_fix(job, problem, layout,
                               linked_position(problem->index, machine->links.items[i], position),
                               machine_link(machine, i)));
    return fit_layout_fix(job, problem, layout, position, machine_parameter(machine, parameter));
}

educe_status fit_settle(educe_job *job, fit_problem *problem, trellis *t, fit_layout *layout,
                        const double *fractions, fit_outcome *outcome) {
    const index_machine *machine = &problem->index->machine;
    best_paths paths = {problem, t, layout, 0};
    TRY(solve(job, problem, t, layout));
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
        TRY(fix_parameter(job, problem, layout, i, outcome->positions[i]));
        TRY(solve(job, problem, t, layout));
        if (t->least_cost != outcome->cost)
            return index_fail_disagreement(job);
    }
    outcome->overruled.count = 0;
    return VEC_APPEND(job, outcome->overruled, t->overruled.items, t->overruled.count);
}
