/* Looks up the parameters in the data and puts their values into the formula. */
#include "rule/match/query.h"

#include "logic/bind.h"
#include "sequence/reader.h"
#include "stream/unquantify.h"

typedef struct {
    educe_data *data;
    uint64_t ordinals[FORMULA_MAX_PARAMETERS], ranks[FORMULA_MAX_PARAMETERS];
} parameter_places;

/* Looks at the position `offset` away from a parameter. */
static educe_status look_beside(educe_job *job, const parameter_places *places, uint32_t parameter,
                                int32_t offset, const letter_test *test, bool *passed) {
    uint64_t ordinal = places->ordinals[parameter], other = ordinal + (uint64_t)(int64_t)offset;
    *passed = false;
    if (other >= sequence_count(places->data))
        return EDUCE_OK;
    AUTO(sequence_tests_release) sequence_tests *tests = NULL;
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    TRY(sequence_tests_new(job, places->data, test, test != NULL, &tests));
    TRY(sequence_reader_new(job, places->data, tests, &reader));
    sequence_span span;
    uint64_t first = MIN(ordinal, other);
    TRY(sequence_read_planes(job, reader, first, (size_t)abs(offset) + 1, 0, 0, &span));
    *passed = bits_next(span.starts, 1, span.count) == span.count &&
              (!test || bits_get(sequence_plane(&span, 0), other - first));
    return EDUCE_OK;
}

static educe_status neighbour(educe_job *job, void *context, uint32_t parameter, int32_t offset,
                              bool *defined, uint64_t *rank) {
    const parameter_places *places = context;
    TRY(look_beside(job, places, parameter, offset, NULL, defined));
    if (*defined)
        *rank =
            sequence_rank_of(places->data, places->ordinals[parameter] + (uint64_t)(int64_t)offset);
    return EDUCE_OK;
}

static educe_status passes(educe_job *job, void *context, uint32_t parameter, int32_t offset,
                           const letter_test *test, bool *passed) {
    return look_beside(job, context, parameter, offset, test, passed);
}

static educe_status check_values(educe_job *job, const educe_rule *rule) {
    for (size_t i = 0; i < rule->parameter_count; i++)
        if (!educe_rule_parameter_value(rule, i))
            return job_fail_at(job, EDUCE_BAD_INPUT, rule->source, 0, 0,
                               "the parameter '%s' has no value; find one with `educe rule fit`, "
                               "or write it in the rule, as in `%s = 17`",
                               educe_rule_parameter_name(rule, i),
                               educe_rule_parameter_name(rule, i));
    return EDUCE_OK;
}

static educe_status find_parameters(educe_job *job, const educe_rule *rule,
                                    parameter_places *places) {
    TRY(sequence_prepare(job, places->data));
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    TRY(sequence_reader_new(job, places->data, NULL, &reader));
    for (size_t i = 0; i < rule->parameter_count; i++) {
        const char *value = educe_rule_parameter_value(rule, i);
        educe_status status = sequence_parse_position(
            job, reader, (sequence_text){value, strlen(value)}, &places->ordinals[i]);
        if (status == EDUCE_BAD_INPUT)
            return job_fail_at(job, status, rule->source, 0, 0, "the parameter '%s': %s",
                               educe_rule_parameter_name(rule, i), job->error.message);
        TRY(status);
        places->ranks[i] = sequence_rank_of(places->data, places->ordinals[i]);
    }
    return EDUCE_OK;
}

static educe_status bind_parameters(educe_job *job, const educe_rule *rule, match_query *query) {
    parameter_places places = {.data = query->data};
    TRY(check_values(job, rule));
    TRY(find_parameters(job, rule, &places));
    parameter_values values = {places.ranks, neighbour, passes, &places};
    return formula_bind(&query->store, query->body, &values, &query->body);
}

educe_status match_query_open(educe_job *job, const educe_rule *rule, educe_data *data,
                              const educe_match_options *options, match_query *query) {
    formula_store *store = &query->store;
    *query = (match_query){
        .data = data, .store.job = job, .arity = (uint32_t)MAX(rule->instance_count, 1)};
    stream_program_init(&query->program, store, data, options ? options->max_states : 0);
    TRY(rule_prepare(rule, educe_data_get_unit(data), store, &query->body));
    if (rule->parameter_count)
        TRY(bind_parameters(job, rule, query));
    if (!rule->instance_count) {
        const formula *is_first = formula_not(store, formula_defined(store, term_at(0, -1)));
        query->body = formula_and(store, is_first, query->body);
    }
    return formula_unquantify(store, query->body, &query->body);
}

void match_query_release(match_query *query) {
    stream_program_release(&query->program);
    formula_store_release(&query->store);
}
