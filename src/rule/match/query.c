/* Looks up the parameters in the data and puts their values into the formula. */
#include "rule/match/query.h"

#include "rule/logic/bind.h"
#include "rule/logic/rule_data.h"
#include "rule/logic/vacuous.h"
#include "rule/sequence/reader.h"
#include "rule/stream/stored.h"
#include "rule/stream/ungroup.h"
#include "rule/stream/unquantify.h"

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

/* A pass of its own, since only a stream reads values. */
static educe_status compares(educe_job *job, void *context, const formula *atom, bool *holds) {
    const parameter_places *places = context;
    AUTO(formula_store_release) formula_store store = {.job = job};
    AUTO(stream_program_release) stream_program program = {0};
    AUTO(stored_release) stored_planes planes = {0};
    stream_program_init(&program, &store, places->data, 0);
    const formula *anywhere = formula_at_terms(&store, atom, term_at(0, atom->left.offset),
                                               term_at(0, atom->right.offset));
    TRY(formula_check(&store));
    TRY(stream_add(&program, anywhere));
    TRY(stored_evaluate(job, &program, (stream_request){0}, &planes));
    *holds =
        bits_get(stored_plane(&planes, 0), places->ordinals[atom->left.base - FORMULA_PARAMETER]);
    return EDUCE_OK;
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

/* How far past a parameter the formulas of the store look. */
static int32_t farthest_past_parameter(const formula_store *store) {
    int32_t farthest = 0;
    for (size_t i = 0; i < store->nodes.count; i++) {
        const formula *node = store->nodes.items[i];
        farthest = MAX(farthest, term_is_parameter(node->left) ? node->left.offset : 0);
        farthest = MAX(farthest, term_is_parameter(node->right) ? node->right.offset : 0);
    }
    return farthest;
}

/* Live input may never end, so its parameters are looked up in its first lines. `head` stays NULL
 * if those might not do. */
static educe_status open_head(educe_job *job, const educe_rule *rule, const match_query *query,
                              educe_data **head) {
    bool followed = sequence_is_followed(query->data);
    uint64_t lines = 0, beyond = (uint64_t)farthest_past_parameter(&query->store);
    for (size_t i = 0; i < rule->parameter_count; i++) {
        const char *value = educe_rule_parameter_value(rule, i), *colon = strrchr(value, ':');
        uint64_t line = strtoull(colon ? colon + 1 : value, NULL, 10);
        lines = MAX(lines, MIN(line, UINT64_MAX - beyond) + beyond);
    }
    /* A row may take any number of lines. */
    bool unknown = beyond && educe_data_get_unit(query->data) != EDUCE_UNIT_LINE;
    TRY(sequence_open_head(job, query->data, unknown ? UINT64_MAX : lines, head));
    if (followed && !*head)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "--follow can place a parameter only among single lines or rows that are "
                        "not grouped; a rule can say `with same` instead");
    return EDUCE_OK;
}

static educe_status check_followed(educe_job *job, const educe_rule *rule, const educe_data *data) {
    educe_unit unit = educe_data_get_unit(data);
    const char *fault = NULL;
    if (unit != EDUCE_UNIT_LINE && unit != EDUCE_UNIT_ROW && unit != EDUCE_UNIT_WORD)
        fault = "reads lines, rows or words";
    else if (rule->instance_count > 1)
        fault = "needs a rule with one instance variable";
    return fault ? job_fail(job, EDUCE_BAD_INPUT, "--follow %s", fault) : EDUCE_OK;
}

/* The rule's formula, or a part of it, for this data. */
static educe_status make_ready(const educe_rule *rule, parameter_places *places,
                               formula_store *store, const formula **prepared) {
    parameter_values values = {places->ranks, neighbour, passes, places, compares};
    if (rule->parameter_count)
        TRY(formula_bind(store, *prepared, &values, prepared));
    if (!rule->instance_count) {
        const formula *is_first = formula_not(store, formula_defined(store, term_at(0, -1)));
        *prepared = formula_and(store, is_first, *prepared);
    }
    return formula_check(store);
}

static educe_status prepare_cases(educe_job *job, const educe_rule *rule, parameter_places *places,
                                  match_query *query) {
    formula_store *store = &query->store;
    for (size_t i = 0; i < rule->cases.count && !query->has_hits; i++) {
        rule_case each = rule->cases.items[i];
        TRY(formula_prepare(store, each.body, educe_data_get_unit(query->data), &each.body));
        TRY(make_ready(rule, places, store, &each.body));
        TRY(formula_unquantify(store, each.body, &each.body));
        TRY(VEC_PUSH(job, query->cases, each));
    }
    return EDUCE_OK;
}

educe_status match_query_open(educe_job *job, const educe_rule *rule, educe_data *data,
                              const educe_match_options *options, const educe_match_style *style,
                              match_query *query) {
    static const sequence_setting BY_CHARACTER = {"unit", "char"};
    formula_store *store = &query->store;
    educe_match_options chosen = options ? *options : (educe_match_options){0};
    *query = (match_query){.data = data,
                           .store.job = job,
                           .arity = (uint32_t)MAX(rule->instance_count, 1),
                           .has_parameters = rule->parameter_count,
                           .has_hits = chosen.both_strands || chosen.each_hit};
    bool extracts = style && style->form == EDUCE_MATCH_EXTRACT;
    TRY(rule_reopen_data(job, rule, extracts ? &BY_CHARACTER : NULL, &query->data,
                         &query->reopened));
    stream_program_init(&query->program, store, query->data, chosen.max_states);
    TRY(rule_prepare(rule, educe_data_get_unit(query->data), store, &query->body));
    TRY(formula_check_tests(store, query->body, query->data));
    if (sequence_is_followed(query->data))
        TRY(check_followed(job, rule, query->data));
    AUTO(rule_data_release) educe_data *head = NULL;
    parameter_places places = {0};
    if (rule->parameter_count) {
        TRY(check_values(job, rule));
        if (sequence_is_live(query->data))
            TRY(open_head(job, rule, query, &head));
        places.data = head ? head : query->data;
        TRY(find_parameters(job, rule, &places));
        TRY(rule_notice_other_data(job, rule, places.data));
    }
    TRY(make_ready(rule, &places, store, &query->body));
    TRY(match_find_tracks(store, rule, query->body, query->data, &chosen, &query->tracks));
    for (size_t i = 0; i < query->tracks.count; i++)
        TRY(formula_unquantify(store, query->tracks.items[i].body, &query->tracks.items[i].body));
    query->body = query->tracks.items[0].body;
    return style && style->explain ? prepare_cases(job, rule, &places, query) : EDUCE_OK;
}

/* NULL if the formula has to be read on groups. */
static const formula *without_groups(match_query *query, const formula *grouped) {
    formula_store *store = &query->store;
    const formula *simplified = grouped;
    formula_note(store,
                 formula_prepare(store, grouped, educe_data_get_unit(query->data), &simplified));
    return formula_ungroup(store, simplified);
}

educe_status match_query_go_live(educe_job *job, match_query *query, bool explains) {
    educe_data *data = query->data;
    educe_unit unit = educe_data_get_unit(data);
    /* The witnesses of the other rule are not quite the same, so a pipe is explained at its end. */
    if (!sequence_is_live(data) || !sequence_is_grouped(data) || query->arity > 1 ||
        query->has_parameters || (explains && !sequence_is_followed(data)) ||
        (unit != EDUCE_UNIT_LINE && unit != EDUCE_UNIT_ROW))
        return EDUCE_OK;
    const formula *body = without_groups(query, query->body);
    TRY(formula_check(&query->store));
    if (body)
        TRY(sequence_ungroup(job, data, &query->ungrouped));
    if (!query->ungrouped)
        return EDUCE_OK;
    query->data = query->program.data = query->ungrouped;
    query->program.lower.data = query->ungrouped;
    query->body = query->tracks.items[0].body = body;
    for (size_t i = 0; i < query->cases.count; i++) {
        const formula *part = without_groups(query, query->cases.items[i].body);
        query->cases.items[i].body = part ? part : formula_constant(false);
    }
    return formula_check(&query->store);
}

void match_query_release(match_query *query) {
    stream_program_release(&query->program);
    formula_store_release(&query->store);
    free(query->tracks.items);
    free(query->cases.items);
    rule_data_release(&query->ungrouped);
    rule_data_release(&query->reopened);
}
