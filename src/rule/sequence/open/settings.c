#include "rule/sequence/open/open.h"

#include <inttypes.h>
#include <stdio.h>

const char *const SEQ_UNIT_NAMES[] = {"auto", "byte", "char", "word", "line", "row", "base"};
const char *const SEQ_FORMAT_NAMES[] = {"auto",  "text",  "csv",   "tsv",    "conll", "trace",
                                        "fasta", "fastq", "jsonl", "logfmt", "xes"};

static const struct {
    const char *name;
    size_t offset;
} TEXT_OPTIONS[] = {{"group-by", offsetof(educe_data_options, group_by)},
                    {"sort-by", offsetof(educe_data_options, sort_by)},
                    {"time", offsetof(educe_data_options, time)},
                    {"continuation", offsetof(educe_data_options, continuation)},
                    {"event-start", offsetof(educe_data_options, event_start)},
                    {"columns", offsetof(educe_data_options, columns)},
                    {"decimal", offsetof(educe_data_options, decimal)},
                    {"date-order", offsetof(educe_data_options, date_order)}};

static bool is(const char *name, const char *other) {
    return strcmp(name, other) == 0;
}

static educe_status choose(educe_job *job, sequence_setting setting, const char *const *names,
                           size_t count, int *choice) {
    for (*choice = 0; *choice < (int)count; ++*choice)
        if (is(setting.value, names[*choice]))
            return EDUCE_OK;
    AUTO_FREE text_buffer known = {0};
    for (size_t i = 1; i < count; i++)
        text_format(&known, "%s%s", i == 1 ? "" : i + 1 < count ? ", " : " or ", names[i]);
    TRY(text_finish(job, &known));
    return job_fail(job, EDUCE_BAD_INPUT, "--%s takes %s, not '%.80s'", setting.name, known.bytes,
                    setting.value);
}

educe_status seq_choice_of(educe_job *job, const char *name, const char *value, int *choice) {
    static const char *const DECIMALS[] = {"auto", "point", "comma"};
    static const char *const ORDERS[] = {"auto", "mdy", "dmy", "ymd"};
    sequence_setting setting = {name, value ? value : "auto"};
    return is(name, "decimal") ? choose(job, setting, DECIMALS, COUNT_OF(DECIMALS), choice)
                               : choose(job, setting, ORDERS, COUNT_OF(ORDERS), choice);
}

static educe_status add(educe_job *job, arena *pool, seq_settings *settings, const char *name,
                        const char *value) {
    if (!value)
        return EDUCE_OK;
    TRY(ARENA_DUPLICATE(job, pool, value, value, strlen(value)));
    return VEC_PUSH(job, *settings, (sequence_setting){name, value});
}

educe_status seq_settings_of(educe_job *job, arena *pool, const educe_data_options *options,
                             seq_settings *settings) {
    if (options->unit > EDUCE_UNIT_BASE || options->format > EDUCE_DATA_XES)
        return job_fail(job, EDUCE_BAD_INPUT, "unknown unit or format");
    char separator[2] = {options->separator}, line[24];
    snprintf(line, sizeof line, "%" PRIu64, options->header_line);
    const sequence_setting plain[] = {
        {"unit", options->unit ? SEQ_UNIT_NAMES[options->unit] : NULL},
        {"data-format", options->format ? SEQ_FORMAT_NAMES[options->format] : NULL},
        {"separator", !*separator          ? NULL
                      : *separator == '\t' ? "tab"
                                           : separator},
        {"header-line", options->header_line ? line : NULL},
        {"reverse-strand", options->reverse_strand ? "yes" : NULL}};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        TRY(add(job, pool, settings, plain[i].name, plain[i].value));
    for (const char *const *each = options->fields; each && *each; each++)
        TRY(add(job, pool, settings, "fields", *each));
    for (size_t i = 0; i < COUNT_OF(TEXT_OPTIONS); i++)
        TRY(add(job, pool, settings, TEXT_OPTIONS[i].name,
                *(const char *const *)((const char *)options + TEXT_OPTIONS[i].offset)));
    for (const char *const *each = options->group_also_by; each && *each; each++)
        TRY(add(job, pool, settings, "group-by", *each));
    return EDUCE_OK;
}

/* Sets an option that is not a list. */
static educe_status set_option(educe_job *job, sequence_setting setting,
                               educe_data_options *options) {
    const char *name = setting.name, *value = setting.value;
    int choice = 0;
    if (is(name, "decimal") || is(name, "date-order"))
        TRY(seq_choice_of(job, name, value, &choice));
    for (size_t i = 0; i < COUNT_OF(TEXT_OPTIONS); i++)
        if (is(name, TEXT_OPTIONS[i].name)) {
            *(const char **)((char *)options + TEXT_OPTIONS[i].offset) = value;
            return EDUCE_OK;
        }
    if (is(name, "unit")) {
        TRY(choose(job, setting, SEQ_UNIT_NAMES, COUNT_OF(SEQ_UNIT_NAMES), &choice));
        options->unit = (educe_unit)choice;
    } else if (is(name, "data-format")) {
        TRY(choose(job, setting, SEQ_FORMAT_NAMES, COUNT_OF(SEQ_FORMAT_NAMES), &choice));
        options->format = (educe_data_format)choice;
    } else if (is(name, "reverse-strand")) {
        TRY(choose(job, setting, (const char *[]){"no", "yes"}, 2, &choice));
        options->reverse_strand = choice;
    } else if (is(name, "separator")) {
        if (strlen(value) != 1 && !is(value, "tab"))
            return job_fail(job, EDUCE_BAD_INPUT,
                            "--separator takes one ASCII character, or 'tab'");
        options->separator = value[1] ? '\t' : value[0];
    } else if (is(name, "header-line")) {
        if (value[strspn(value, "0123456789")])
            return job_fail(job, EDUCE_BAD_INPUT, "--header-line takes the number of a line");
        options->header_line = strtoull(value, NULL, 10);
    } else if (!is(name, "fields")) {
        return job_fail(job, EDUCE_BAD_INPUT, "there is no data option --%.80s", name);
    }
    return EDUCE_OK;
}

educe_status sequence_check_setting(educe_job *job, sequence_setting setting) {
    return set_option(job, setting, &(educe_data_options){0});
}

educe_status seq_options_of(educe_job *job, arena *pool, const seq_settings *settings,
                            educe_data_options *options) {
    const char **groups, **fields;
    TRY(ARENA_ALLOCATE(job, pool, groups, settings->count + 1));
    TRY(ARENA_ALLOCATE(job, pool, fields, settings->count + 1));
    *options = (educe_data_options){.group_also_by = groups, .fields = fields};
    for (size_t i = 0; i < settings->count; i++) {
        sequence_setting setting = settings->items[i];
        if (!*setting.value)
            continue;
        if (is(setting.name, "fields"))
            *fields++ = setting.value;
        else if (is(setting.name, "group-by") && options->group_by)
            *groups++ = setting.value;
        else
            TRY(set_option(job, setting, options));
    }
    return EDUCE_OK;
}

const sequence_setting *sequence_settings(const educe_data *data, size_t *count) {
    *count = data->settings.count;
    return data->settings.items;
}

static bool joins_lines(const char *name) {
    return is(name, "continuation") || is(name, "event-start");
}

/* A saved format also yields to a name such as a.tsv, which says more of this file. */
static bool is_overridden(const educe_data *data, const educe_data_options *own, const char *name,
                          const educe_data_options *other) {
    for (size_t i = 0; i < data->given.count; i++) {
        const char *given = data->given.items[i].name;
        if (is(name, given) || (joins_lines(name) && joins_lines(given)))
            return true;
    }
    if (other->format)
        return (own->unit && !seq_format_has_unit(other->format, own->unit)) ||
               (other->format != EDUCE_DATA_TEXT &&
                seq_format_by_name(data->files->source.name) != EDUCE_DATA_TEXT);
    return other->unit && own->format && !seq_format_has_unit(own->format, other->unit);
}

educe_status seq_merge_settings(educe_job *job, const educe_data *data,
                                const sequence_setting *others, size_t count,
                                seq_settings *merged) {
    AUTO(arena_release) arena pool = {0};
    educe_data_options own;
    TRY(seq_options_of(job, &pool, &data->given, &own));
    TRY(VEC_APPEND(job, *merged, data->given.items, data->given.count));
    for (size_t i = 0; i < count; i++) {
        educe_data_options other = {0};
        TRY(set_option(job, others[i], &other));
        if (!is_overridden(data, &own, others[i].name, &other))
            TRY(VEC_PUSH(job, *merged, others[i]));
    }
    return EDUCE_OK;
}
