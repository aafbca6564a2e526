/* Theorem 6 for any arity, with least error.
 *
 * Without quantifiers, a formula knows only a tuple's letters, its inner order and how it compares
 * with the parameters. Tuples that agree in all of these form a class and share a verdict. A
 * parameter on a labelled position parts the classes at least as finely as one beside it, so it is
 * enough to try every set of labelled positions. Each parameter refines the classes of the others.
 */
#include "rule/automata/tables.h"
#include "rule/exact/describe.h"

#include <math.h>

typedef struct {
    double yes, no;
} tally;

typedef struct {
    automaton_budget budget;
    const exact_sample *sample;
    vec_u64 points;
    uint32_t *classes; /* for each number of parameters so far, the class of each example */
    node_table table;
    tally *tallies;
    exact_hypothesis trial, *best;
} placing;

static void placing_release(placing *work) {
    free(work->points.items);
    free(work->classes);
    node_table_release(&work->table);
    free(work->tallies);
}

/* Two bits for each of the tuple's positions. */
static uint32_t compare_with(const exact_sample *sample, size_t example, uint64_t position) {
    uint32_t outcomes = 0;
    for (size_t i = 0; i < sample->arity; i++)
        outcomes = 4 * outcomes + 1 +
                   COMPARE(sample->positions.items[example * sample->arity + i], position);
    return outcomes;
}

static educe_status classify_without_parameters(placing *work) {
    const exact_sample *sample = work->sample;
    for (size_t i = 0; i < sample->arity; i++) {
        node_table_clear(&work->table);
        for (size_t example = 0; example < sample->count; example++) {
            size_t at = example * sample->arity + i;
            automaton_node key = {work->classes[example], sample->letters.items[at],
                                  compare_with(sample, example, sample->positions.items[at])};
            TRY(node_table_intern(&work->budget, &work->table, key, &work->classes[example]));
        }
    }
    return EDUCE_OK;
}

static educe_status refine(placing *work, unsigned placed, uint64_t position) {
    const exact_sample *sample = work->sample;
    uint32_t *coarse = work->classes + placed * sample->count, *fine = coarse + sample->count;
    node_table_clear(&work->table);
    for (size_t example = 0; example < sample->count; example++) {
        automaton_node key = {0, coarse[example], compare_with(sample, example, position)};
        TRY(node_table_intern(&work->budget, &work->table, key, &fine[example]));
    }
    return EDUCE_OK;
}

static void weigh(placing *work) {
    const exact_sample *sample = work->sample;
    const uint32_t *classes = work->classes + work->trial.parameter_count * sample->count;
    memset(work->tallies, 0, sample->count * sizeof *work->tallies);
    for (size_t example = 0; example < sample->count; example++) {
        tally *counted = &work->tallies[classes[example]];
        double weight = sample->weights.items[example];
        *(weight > 0 ? &counted->yes : &counted->no) += fabs(weight);
    }
    work->trial.error_weight = 0;
    for (size_t i = 0; i < sample->count; i++)
        work->trial.error_weight += MIN(work->tallies[i].yes, work->tallies[i].no);
    if (work->trial.error_weight < work->best->error_weight * (1 - 1e-12))
        *work->best = work->trial;
}

static educe_status place(placing *work, unsigned placed, size_t first_point) {
    if (placed == work->trial.parameter_count) {
        weigh(work);
        return EDUCE_OK;
    }
    for (size_t i = first_point; i < work->points.count && work->best->error_weight > 0; i++) {
        work->trial.parameters[placed] = work->points.items[i];
        TRY(refine(work, placed, work->points.items[i]));
        TRY(place(work, placed + 1, i + 1));
    }
    return EDUCE_OK;
}

static educe_status search(placing *work, unsigned most) {
    const exact_sample *sample = work->sample;
    TRY(exact_sample_points(work->budget.job, sample, &work->points));
    TRY(BUDGET_ALLOCATE(&work->budget, work->classes, (most + 1) * sample->count + 1));
    TRY(BUDGET_ALLOCATE(&work->budget, work->tallies, sample->count + 1));
    TRY(classify_without_parameters(work));
    work->best->error_weight = INFINITY;
    for (; work->trial.parameter_count <= most && work->best->error_weight > 0;
         work->trial.parameter_count++)
        TRY(place(work, 0, 0));
    return EDUCE_OK;
}

educe_status exact_learn_tuples(formula_store *store, const exact_sample *sample,
                                unsigned parameters, exact_hypothesis *out) {
    AUTO(placing_release)
    placing work = {
        .budget = budget_for(store->job, EDUCE_DEFAULT_MAX_STATES), .sample = sample, .best = out};
    educe_status status = search(&work, parameters);
    if (status == EDUCE_OK)
        status = exact_describe(&work.budget, store, sample, NULL, out);
    if (work.budget.exceeded)
        return job_fail(store->job, EDUCE_LIMIT,
                        "placing %u parameters among %zu labelled positions takes too much %s; use "
                        "fewer labels or parameters",
                        MIN(work.trial.parameter_count, parameters), work.points.count,
                        work.budget.exceeded);
    return status;
}
