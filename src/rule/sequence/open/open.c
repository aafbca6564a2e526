/* Opens data, opens it again with other options, and frees it. */
#include "rule/sequence/open/open.h"

#include "rule/sequence/access/arranged.h"
#include "rule/sequence/data/survey.h"
#include "rule/sequence/reader.h"
#include "rule/sequence/values/clock.h"
#include "rule/sequence/values/lookup.h"

enum {
    CHUNK_BYTES = 256 << 10,
    MARK_BYTES = 8 << 10
};

static educe_status read_keys(educe_job *job, educe_data *data, const educe_data_options *options) {
    if (options->sort_by && !options->group_by && sequence_has_records(data))
        return job_fail(job, EDUCE_BAD_INPUT, "--sort-by would mix up the records; add --group-by");
    TRY(seq_key_add(job, data, options->group_by, &data->group));
    for (const char *const *each = options->group_also_by; *each; each++)
        TRY(seq_key_add(job, data, *each, &data->group));
    TRY(seq_key_add(job, data, options->sort_by, &data->sort));
    return seq_key_add(job, data, options->time, &data->time);
}

/* By way of the settings, which copies the strings and drops the empty ones. */
static educe_status configure(educe_job *job, educe_data *data, const educe_data_options *given) {
    educe_data_options options;
    TRY(seq_settings_of(job, &data->pool, given, &data->given));
    TRY(seq_options_of(job, &data->pool, &data->given, &options));
    TRY(seq_settings_of(job, &data->pool, &options, &data->settings));
    options.follow = given->follow;
    int decimal;
    TRY(seq_choice_of(job, "decimal", options.decimal, &decimal));
    TRY(seq_choice_of(job, "date-order", options.date_order, &data->date_order));
    data->decimal = (seq_decimal)decimal;
    TRY(seq_find_formats(job, data, &options));
    TRY(seq_find_columns(job, data, options.fields));
    return read_keys(job, data, &options);
}

static void data_release(educe_data **data) {
    educe_data_free(*data);
}

static educe_status data_new(educe_job *job, size_t files, educe_data **out) {
    TRY(ALLOCATE(job, *out, 1));
    educe_data *data = *out;
    data->chunk_bytes = CHUNK_BYTES;
    data->mark_bytes = MARK_BYTES;
    TRY(ALLOCATE(job, data->files, files));
    for (; data->file_count < files; data->file_count++) {
        seq_file *file = &data->files[data->file_count];
        seq_source_from_memory(NULL, 0, "the data", &file->source);
        file->first = data->file_count ? UINT64_MAX : 0;
    }
    return EDUCE_OK;
}

static const educe_data_options DEFAULTS = {0};

educe_status educe_data_open(educe_job *job, const char *const *paths, size_t count,
                             const educe_data_options *options, educe_data **out) {
    if (!count)
        return job_fail(job, EDUCE_BAD_INPUT, "no data file was given");
    AUTO(data_release) educe_data *data = NULL;
    TRY(data_new(job, count, &data));
    bool took_standard_input = false;
    for (size_t i = 0; i < count; i++) {
        const char *name = "standard input";
        if (strcmp(paths[i], "-") != 0)
            TRY(ARENA_DUPLICATE(job, &data->pool, name, paths[i], strlen(paths[i])));
        else if (took_standard_input)
            return job_fail(job, EDUCE_BAD_INPUT, "only one input can be standard input");
        else
            took_standard_input = true;
        TRY(seq_source_open(job, paths[i], name, &data->files[i].source));
    }
    TRY(configure(job, data, options ? options : &DEFAULTS));
    *out = TAKE(data);
    return EDUCE_OK;
}

educe_status educe_data_from_bytes(educe_job *job, const void *bytes, size_t size,
                                   const educe_data_options *options, educe_data **out) {
    AUTO(data_release) educe_data *data = NULL;
    TRY(data_new(job, 1, &data));
    seq_source_from_memory(bytes, size, "the data", &data->files->source);
    TRY(configure(job, data, options ? options : &DEFAULTS));
    *out = TAKE(data);
    return EDUCE_OK;
}

educe_status educe_data_from_tokens(educe_job *job, const char *const *tokens, size_t count,
                                    const educe_data_options *options, educe_data **out) {
    educe_data_options words = options ? *options : DEFAULTS;
    if (words.unit != EDUCE_UNIT_AUTO && words.unit != EDUCE_UNIT_WORD)
        return job_fail(job, EDUCE_BAD_INPUT, "the unit of tokens is word");
    words.unit = EDUCE_UNIT_WORD;
    AUTO(data_release) educe_data *data = NULL;
    TRY(data_new(job, 1, &data));
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(tokens[i]) + 1;
    char *joined;
    TRY(ARENA_ALLOCATE(job, &data->pool, joined, size));
    seq_source_from_memory(joined, size, "the tokens", &data->files->source);
    for (size_t i = 0; i < count; i++)
        joined = stpcpy(joined, tokens[i]) + 1;
    data->has_tokens = true;
    TRY(configure(job, data, &words));
    *out = TAKE(data);
    return EDUCE_OK;
}

static void exchange_sources(seq_file *a, seq_file *b) {
    seq_source held = a->source;
    a->source = b->source;
    b->source = held;
}

static educe_status reopen(educe_job *job, educe_data *data, const seq_settings *settings,
                           educe_data **other) {
    AUTO(data_release) educe_data *made = NULL;
    TRY(data_new(job, data->file_count, &made));
    made->lender = data;
    made->has_tokens = data->has_tokens;
    for (size_t i = 0; i < data->file_count; i++)
        if (data->files[i].source.kind == SEQ_SOURCE_PIPE)
            exchange_sources(&data->files[i], &made->files[i]);
        else
            seq_source_share(&data->files[i].source, &made->files[i].source);
    educe_data_options options;
    TRY(seq_options_of(job, &made->pool, settings, &options));
    options.follow = made->files->source.follower;
    TRY(configure(job, made, &options));
    *other = TAKE(made);
    return EDUCE_OK;
}

educe_status sequence_reopen(educe_job *job, educe_data *data, const sequence_setting *settings,
                             size_t count, educe_data **other) {
    AUTO_FREE seq_settings merged = {0};
    *other = NULL;
    TRY(seq_merge_settings(job, data, settings, count, &merged));
    return merged.count == data->given.count ? EDUCE_OK : reopen(job, data, &merged, other);
}

educe_status sequence_ungroup(educe_job *job, educe_data *data, educe_data **other) {
    *other = NULL;
    if (!data->group.text || data->sort.text || seq_has_own_records(data))
        return EDUCE_OK;
    AUTO(data_release) educe_data *made = NULL;
    TRY(reopen(job, data, &data->given, &made));
    TRY(seq_key_ungroup(job, made));
    *other = TAKE(made);
    return EDUCE_OK;
}

educe_status sequence_open_head(educe_job *job, educe_data *data, uint64_t lines,
                                educe_data **other) {
    *other = NULL;
    seq_file *file = data->files;
    if (data->file_count > 1 || !sequence_is_live(data) || sequence_is_rearranged(data) ||
        sequence_has_records(data) ||
        (!seq_has_plain_lines(&file->layout) && file->layout.shape != SEQ_TABLE))
        return EDUCE_OK;
    uint64_t size;
    TRY(seq_source_restart(job, &file->source));
    TRY(seq_await_line(job, file, lines, &size));
    AUTO(data_release) educe_data *made = NULL;
    TRY(data_new(job, 1, &made));
    made->files->source.name = file->source.name;
    made->files->source.standard_input = file->source.standard_input;
    made->files->source.whole = &file->source;
    made->files->source.stamp.size = size;
    educe_data_options options;
    TRY(seq_options_of(job, &made->pool, &data->given, &options));
    options.unit = data->unit;
    TRY(configure(job, made, &options));
    *other = TAKE(made);
    return EDUCE_OK;
}

educe_status sequence_adopt(educe_job *job, educe_data **data, const sequence_setting *settings,
                            size_t count) {
    educe_data *other;
    TRY(sequence_reopen(job, *data, settings, count, &other));
    if (other) {
        other->owns_lender = true;
        *data = other;
    }
    return EDUCE_OK;
}

static void key_release(seq_key *key) {
    for (size_t i = 0; i < key->parts.count; i++)
        seq_regex_release(&key->parts.items[i].regex);
    free(key->parts.items);
}

void educe_data_free(educe_data *data) {
    if (!data)
        return;
    sequence_reader_release(&data->reader);
    for (size_t i = 0; i < data->file_count; i++) {
        seq_file *file = &data->files[i];
        if (data->lender && file->source.kind == SEQ_SOURCE_PIPE)
            exchange_sources(file, &data->lender->files[i]);
        seq_source_release(&file->source);
        seq_marks_release(&file->marks);
        seq_names_release(&file->names);
        free(file->columns.items);
    }
    free(data->files);
    if (data->live_group)
        seq_key_plan_release(data->live_group);
    free(data->live_group);
    key_release(&data->ungrouped);
    key_release(&data->group);
    key_release(&data->sort);
    key_release(&data->time);
    seq_clock_free(data->clock);
    seq_columns_release(&data->columns);
    free(data->given.items);
    free(data->settings.items);
    free(data->pending.items);
    seq_regex_release(&data->join);
    seq_arrangement_release(&data->arrangement);
    interner_release(&data->record_names);
    arena_release(&data->pool);
    if (data->owns_lender)
        educe_data_free(data->lender);
    free(data);
}
