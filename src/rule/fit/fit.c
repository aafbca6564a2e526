/* The public calls that fit a rule, or choose among several. */
#include "rule/fit/describe.h"
#include "rule/fit/overruled.h"
#include "rule/fit/settle.h"

typedef struct {
    educe_fit_result shown;
    arena pool;
    educe_rule *fitted; /* which remembers the data, since the result may outlive that */
} owned_result;

void educe_fit_result_free(educe_fit_result *result) {
    if (!result)
        return;
    arena_release(&((owned_result *)result)->pool);
    educe_rule_free(((owned_result *)result)->fitted);
    free(result);
}

static void result_release(owned_result **result) {
    educe_fit_result_free((educe_fit_result *)*result);
}

static educe_status describe_parameters(educe_job *job, fit_problem *problem,
                                        const fit_outcome *outcome, owned_result *result) {
    const educe_index *index = problem->index;
    arena *pool = &result->pool;
    educe_fitted_parameter *parameters;
    result->shown.parameter_count = index->machine.shape.parameter_count;
    TRY(ARENA_ALLOCATE(job, pool, parameters, result->shown.parameter_count));
    result->shown.parameters = parameters;
    for (size_t i = 0; i < result->shown.parameter_count; i++) {
        educe_fitted_parameter *shown = &parameters[i];
        const char *name = educe_rule_parameter_name(index->machine.rule, i);
        position_range range = outcome->ranges[i];
        TRY(ARENA_DUPLICATE(job, pool, shown->name, name, strlen(name)));
        TRY(describe_name(job, problem, fit_ordinal(index, outcome->positions[i]), pool,
                          &shown->value));
        TRY(describe_name(job, problem, fit_ordinal(index, range.first), pool, &shown->first));
        TRY(describe_name(job, problem, fit_ordinal(index, range.last), pool, &shown->last));
    }
    return EDUCE_OK;
}

static educe_status set_values(educe_job *job, const educe_fit_result *result, educe_rule *rule) {
    for (size_t i = 0; i < result->parameter_count; i++)
        TRY(educe_rule_set_parameter(job, rule, i, result->parameters[i].value));
    return EDUCE_OK;
}

static educe_status remember_data(educe_job *job, const educe_index *index, owned_result *result) {
    const text_buffer *text = &index->machine.rule_text;
    TRY(educe_rule_parse(job, text->bytes, text->size, NULL, &result->fitted));
    TRY(set_values(job, &result->shown, result->fitted));
    return educe_rule_remember(job, result->fitted, index->data);
}

educe_status educe_fit(educe_job *job, educe_index *index, const educe_labels *labels,
                       const educe_fit_options *options, educe_fit_result **out) {
    educe_fit_options chosen = options ? *options : (educe_fit_options){0};
    educe_tie_break ties = chosen.ties;
    double fractions[MONOID_MAX_VARIABLES];
    for (size_t i = 0; i < COUNT_OF(fractions); i++)
        fractions[i] = ties == EDUCE_TIES_START ? 0 : ties == EDUCE_TIES_END ? 1 : 0.5;
    if (!labels)
        return job_fail(job, EDUCE_BAD_INPUT, "there are no labels");

    AUTO(fit_problem_release) fit_problem problem = {0};
    AUTO(trellis_release) trellis t = {0};
    AUTO(fit_outcome_release) fit_outcome outcome = {0};
    TRY(fit_problem_init(job, index, labels, &problem));
    if (!problem.labels.count)
        return job_fail_at(job, EDUCE_BAD_INPUT, labels_source_name(labels, 0), 0, 0,
                           "there are no labels");
    TRY(fit_settle(job, &problem, &t, fractions, &outcome));

    AUTO(result_release) owned_result *result = NULL;
    TRY(ALLOCATE(job, result, 1));
    result->shown.label_count = problem.labels.total;
    result->shown.arity = problem.labels.arity;
    result->shown.weighted_errors = (double)outcome.cost / problem.weight_scale;
    TRY(describe_parameters(job, &problem, &outcome, result));
    overruled_request listing = {&problem, &t.future, labels, &chosen, &result->pool};
    TRY(overruled_list(job, listing, &outcome.overruled, &result->shown));
    TRY(remember_data(job, index, result));
    *out = &TAKE(result)->shown;
    return EDUCE_OK;
}

educe_status educe_fit_apply(educe_job *job, const educe_fit_result *result, educe_rule *rule) {
    if (educe_rule_parameter_count(rule) != result->parameter_count)
        return job_fail(job, EDUCE_BAD_INPUT, "the fit belongs to another rule");
    TRY(set_values(job, result, rule));
    const educe_rule *fitted = ((const owned_result *)result)->fitted;
    rule->settings.count = 0;
    for (size_t i = 0; i < fitted->settings.count; i++)
        TRY(rule_add_setting(job, rule, &rule->settings, fitted->settings.items[i]));
    free(TAKE(rule->origin));
    rule->restated = true;
    return fitted->origin ? DUPLICATE(job, rule->origin, fitted->origin, strlen(fitted->origin))
                          : EDUCE_OK;
}

static bool is_better(educe_index *const *indexes, educe_fit_result *const *results, size_t a,
                      size_t b) {
    if (results[a]->weighted_errors != results[b]->weighted_errors)
        return results[a]->weighted_errors < results[b]->weighted_errors;
    if (results[a]->parameter_count != results[b]->parameter_count)
        return results[a]->parameter_count < results[b]->parameter_count;
    return indexes[a]->machine.rule_text.size < indexes[b]->machine.rule_text.size;
}

educe_status educe_choose(educe_job *job, educe_index *const *indexes, size_t count,
                          const educe_labels *labels, const educe_fit_options *options,
                          educe_fit_result **results, size_t *order) {
    for (size_t i = 0; i < count; i++)
        results[i] = NULL;
    for (size_t i = 0; i < count; i++) {
        TRY(educe_fit(job, indexes[i], labels, options, &results[i]));
        size_t place = i;
        for (; place && is_better(indexes, results, i, order[place - 1]); place--)
            order[place] = order[place - 1];
        order[place] = i;
    }
    return EDUCE_OK;
}
