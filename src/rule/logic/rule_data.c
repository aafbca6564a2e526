/* A rule carries the options that its data was read with, and a mark of the data that its
 * parameters were fitted on.
 *
 * The mark is a hash of the first positions and of those up to each parameter. So it costs
 * microseconds, and survives copying, compressing and appending. */
#include "rule/logic/rule_data.h"

#include "base/hash.h"
#include "rule/logic/print.h"
#include "rule/logic/saved.h"
#include "rule/logic/vacuous.h"
#include "rule/sequence/reader.h"

#include <inttypes.h>

enum {
    MARKED_POSITIONS = 32, /* as bases, too many to agree by chance */
    HASH_DIGITS = 8
};

void rule_data_release(educe_data **reopened) {
    educe_data_free(*reopened);
}

static bool has_setting(const sequence_setting *settings, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(settings[i].name, name) == 0)
            return true;
    return false;
}

educe_status rule_reopen_data(educe_job *job, const educe_rule *rule,
                              const sequence_setting *fallback, educe_data **data,
                              educe_data **reopened) {
    AUTO_FREE VEC(sequence_setting) all = {0};
    TRY(VEC_APPEND(job, all, rule->settings.items, rule->settings.count));
    if (fallback && !has_setting(all.items, all.count, fallback->name))
        TRY(VEC_PUSH(job, all, *fallback));
    if (all.count)
        TRY(sequence_reopen(job, *data, all.items, all.count, reopened));
    *data = *reopened ? *reopened : *data;
    return EDUCE_OK;
}

educe_status educe_rule_open_data(educe_job *job, const educe_rule *rule, educe_data **data) {
    return sequence_adopt(job, data, rule->settings.items, rule->settings.count);
}

educe_status rule_fail_unread_options(educe_job *job, const educe_rule *rule) {
    return job_fail_at(job, EDUCE_BAD_INPUT, rule->source, 0, 0,
                       "the data was opened without the options on the rule's `data` line; give "
                       "it those (in C, educe_rule_open_data does)");
}

educe_status rule_check_data(educe_job *job, const educe_rule *rule, educe_data *data) {
    AUTO(rule_data_release) educe_data *reopened = NULL;
    TRY(rule_reopen_data(job, rule, NULL, &data, &reopened));
    if (reopened)
        return rule_fail_unread_options(job, rule);
    AUTO(formula_store_release) formula_store store = {.job = job};
    const formula *prepared;
    TRY(rule_prepare(rule, educe_data_get_unit(data), &store, &prepared));
    return formula_check_tests(&store, prepared, data);
}

static educe_status hash_up_to(educe_job *job, sequence_reader *reader, uint64_t end,
                               uint64_t *hash) {
    for (uint64_t place = end - MIN(end, (uint64_t)MARKED_POSITIONS); place < end; place++) {
        sequence_item item;
        TRY(sequence_read(job, reader, place, &item));
        *hash = hash_u64(*hash ^ hash_bytes(item.text.bytes, item.text.size));
    }
    return EDUCE_OK;
}

/* The first half stands for the values, so that a mark lapses when someone changes those. */
static educe_status add_mark(educe_job *job, const educe_rule *rule, educe_data *data,
                             text_buffer *text) {
    TRY(sequence_prepare(job, data));
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    TRY(sequence_reader_new(job, data, NULL, &reader));
    uint64_t of_values = 0, of_data = 0;
    for (size_t i = 0; i < rule->parameter_count; i++) {
        const char *value = educe_rule_parameter_value(rule, i);
        uint64_t ordinal;
        TRY(sequence_parse_position(job, reader, (sequence_text){value, strlen(value)}, &ordinal));
        uint64_t end = sequence_place_of(data, ordinal) + 1;
        TRY(hash_up_to(job, reader, MIN(end, (uint64_t)MARKED_POSITIONS), &of_data));
        TRY(hash_up_to(job, reader, end, &of_data));
        of_values = hash_u64(of_values ^ hash_bytes(value, strlen(value)));
    }
    text_format(text, "%s%08" PRIx32 "%08" PRIx32, RULE_MARK, (uint32_t)of_values,
                (uint32_t)of_data);
    return text_finish(job, text);
}

static bool is_fitted(const educe_rule *rule) {
    for (size_t i = 0; i < rule->parameter_count; i++)
        if (!educe_rule_parameter_value(rule, i))
            return false;
    return rule->parameter_count;
}

educe_status educe_rule_remember(educe_job *job, educe_rule *rule, educe_data *data) {
    AUTO_FREE text_buffer origin = {0};
    if (is_fitted(rule)) {
        const char *name = educe_data_file_name(data, 0);
        print_quoted(&origin, name, strlen(name), '"');
        TRY(add_mark(job, rule, data, &origin));
    }
    size_t count;
    const sequence_setting *settings = sequence_settings(data, &count);
    AUTO_FREE setting_list kept = {0};
    for (size_t i = 0; i < count; i++)
        if (*settings[i].value)
            TRY(rule_add_setting(job, rule, &kept, settings[i]));
    free(rule->settings.items);
    rule->settings = kept;
    kept.items = NULL;
    free(rule->origin);
    rule->origin = TAKE(origin.bytes);
    rule->restated = true;
    return EDUCE_OK;
}

educe_status rule_notice_other_data(educe_job *job, const educe_rule *rule, educe_data *data) {
    size_t mark_size = strlen(RULE_MARK) + 2 * HASH_DIGITS;
    if (!rule->origin || strlen(rule->origin) < mark_size)
        return EDUCE_OK;
    AUTO_FREE text_buffer own = {0};
    TRY(add_mark(job, rule, data, &own));
    size_t name_size = strlen(rule->origin) - mark_size;
    const char *saved = rule->origin + name_size;
    if (strncmp(saved, own.bytes, mark_size - HASH_DIGITS) == 0 && strcmp(saved, own.bytes) != 0)
        job_notice(job,
                   "%s: %s = %s is a position of %.*s, and this is other data; `educe rule fit` "
                   "finds the positions for it",
                   rule->source, educe_rule_parameter_name(rule, 0),
                   educe_rule_parameter_value(rule, 0), (int)MIN(name_size, 400), rule->origin);
    return EDUCE_OK;
}
