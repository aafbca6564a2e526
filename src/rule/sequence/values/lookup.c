/* Columns by their names. A table's are known from its header. The members of lines are known from
 * the first lines, and any other is looked for when it is asked for. */
#include "rule/sequence/values/lookup.h"

#include "rule/sequence/data/survey.h"
#include "rule/sequence/split/cells.h"
#include "rule/sequence/values.h"

enum {
    LISTED_COLUMNS = 12,
    MOST_FOUND_FIELDS = 1000 /* beyond that, keys are ids and not names */
};

static bool has_members(const educe_data *data) {
    return data->files->layout.members;
}

bool sequence_has_columns(const educe_data *data) {
    return data->unit == EDUCE_UNIT_ROW || has_members(data) || data->columns.all.count;
}

const char *sequence_column_path(const educe_data *data, size_t column) {
    return data->columns.all.items[column].path;
}

educe_status seq_add_member(educe_job *job, educe_data *data, sequence_text path) {
    char *copy, *name;
    TRY(ARENA_DUPLICATE(job, &data->pool, copy, path.bytes, path.size));
    TRY(ARENA_DUPLICATE(job, &data->pool, name, path.bytes, path.size));
    for (char *step = name; (step = strchr(step, *SEQUENCE_PATH_STEP));)
        *step = '.';
    return seq_columns_add(job, &data->columns, name, copy, SEQ_COLUMN_MEMBER);
}

typedef struct {
    educe_data *data;
    bool only_first;
} discovery;

static educe_status add_members(educe_job *job, void *context, seq_piece *piece, bool *done) {
    const discovery *search = context;
    educe_data *data = search->data;
    const seq_members *members = &piece->fields.members;
    TRY(seq_discover_members(job, piece));
    for (uint32_t m = 1; m < members->all.count && data->columns.all.count < MOST_FOUND_FIELDS;
         m++) {
        sequence_text path = seq_member_path(members, m);
        if (members->all.items[m].has_value && path.size && !memchr(path.bytes, '\0', path.size) &&
            seq_columns_find(&data->columns, path) == SEQUENCE_NO_COLUMN)
            TRY(seq_add_member(job, data, path));
    }
    *done = search->only_first || data->columns.all.count >= MOST_FOUND_FIELDS;
    return EDUCE_OK;
}

educe_status seq_discover_columns(educe_job *job, educe_data *data, bool only_first) {
    if (!has_members(data) || data->all_fields_found)
        return EDUCE_OK;
    seq_survey_end end;
    TRY(seq_survey(job, data, add_members, &(discovery){data, only_first}, &end));
    data->all_fields_found = !only_first && end != SEQ_SURVEY_SAW_PART;
    return EDUCE_OK;
}

educe_status educe_data_find_fields(educe_job *job, educe_data *data) {
    TRY(seq_refuse_endless(job, data));
    for (size_t i = 0; i < data->file_count && has_members(data); i++)
        if (data->files[i].source.kind == SEQ_SOURCE_PIPE)
            TRY(seq_source_keep_all(job, &data->files[i].source, &(uint64_t){0}));
    return seq_discover_columns(job, data, false);
}

/* `name` may be the last column, which is then left out. */
static educe_status fail_unknown(educe_job *job, const educe_data *data, const char *name) {
    AUTO_FREE seq_column_names names = {0};
    for (size_t i = 0; i < data->columns.all.count; i++)
        if (strcmp(data->columns.all.items[i].name, name) != 0)
            TRY(VEC_PUSH(job, names, data->columns.all.items[i].name));
    const char *noun = data->files->layout.shape > SEQ_LINES ? "column" : "field";
    const char *file = data->files->source.name;
    int nearest = educe_suggest(name, names.items, names.count);
    for (size_t i = 0; i < names.count && nearest < 0; i++) {
        const char *last = strrchr(names.items[i], '.');
        nearest = last && strcmp(last + 1, name) == 0 ? (int)i : -1;
    }
    if (nearest >= 0)
        return job_fail(job, EDUCE_BAD_INPUT, "unknown %s '%s' in %s; did you mean '%s'?", noun,
                        name, file, names.items[nearest]);
    AUTO_FREE text_buffer known = {0};
    for (size_t i = 0; i < MIN(names.count, LISTED_COLUMNS); i++)
        text_format(&known, "%s'%.60s'", i ? ", " : "", names.items[i]);
    text_add_string(&known, names.count > LISTED_COLUMNS ? ", ..." : names.count ? "" : "none");
    if (!names.count && data->files->layout.members == SEQ_JSON)
        text_add_string(&known, "; each line must be one JSON object, as jq -c writes them");
    TRY(text_finish(job, &known));
    return job_fail(job, EDUCE_BAD_INPUT, "unknown %s '%s' in %s, which has %s", noun, name, file,
                    known.bytes);
}

static educe_status look_for_member(educe_job *job, void *context, seq_piece *piece, bool *found) {
    const seq_expectation *expectation = context;
    const seq_column *column = &expectation->data->columns.all.items[expectation->column];
    const seq_members *members = &piece->fields.members;
    TRY(seq_discover_members(job, piece));
    for (uint32_t m = 1; m < members->all.count && !*found; m++)
        *found =
            members->all.items[m].seen && seq_column_has_path(column, seq_member_path(members, m));
    return EDUCE_OK;
}

static educe_status fail_member(educe_job *job, const seq_expectation *expectation) {
    return fail_unknown(job, expectation->data,
                        expectation->data->columns.all.items[expectation->column].name);
}

static educe_status look_for_capture(educe_job *job, void *context, seq_piece *piece, bool *found) {
    return seq_has_capture(job, piece, ((const seq_expectation *)context)->column, found);
}

static educe_status fail_capture(educe_job *job, const seq_expectation *expectation) {
    const seq_columns *columns = &expectation->data->columns;
    const seq_capture *capture = columns->captures.items;
    while (capture->column != expectation->column)
        capture++;
    return job_fail(job, EDUCE_BAD_INPUT, "no line has the field '%s': /%.200s/ finds it nowhere",
                    columns->all.items[capture->column].name,
                    columns->patterns.items[capture->pattern].text);
}

/* Counts the columns whose name the path makes, and gives the last. */
static size_t count_named(const educe_data *data, const char *path, bool any_case, size_t *last) {
    size_t count = 0;
    for (size_t i = 0; i < data->columns.all.count; i++) {
        const seq_column *column = &data->columns.all.items[i];
        if (any_case ? column->kind != SEQ_COLUMN_MEMBER && strcasecmp(path, column->name) == 0
                     : seq_path_makes_name(seq_text_of(path), column->name)) {
            *last = i;
            count++;
        }
    }
    return count;
}

/* Adds a member that is not known yet. `*column` is SEQUENCE_NO_COLUMN if no line has it, or if a
 * pipe has so far shown only another spelling. */
static educe_status seek_member(educe_job *job, educe_data *data, const char *path, bool either,
                                size_t *column) {
    bool has_other = count_named(data, path, false, column);
    TRY(seq_add_member(job, data, seq_text_of(path)));
    *column = data->columns.all.count - 1;
    data->columns.all.items[*column].either = either;
    seq_expectation expectation = {look_for_member, fail_member, data, *column, false};
    seq_survey_end end = SEQ_SURVEY_SAW_ALL;
    educe_status status = seq_survey(job, data, look_for_member, &expectation, &end);
    if (status != EDUCE_OK || end == SEQ_SURVEY_SAW_ALL ||
        (end == SEQ_SURVEY_SAW_PART && has_other)) {
        data->columns.all.count--;
        *column = SEQUENCE_NO_COLUMN;
        return status;
    }
    if (end != SEQ_SURVEY_SAW_PART)
        return EDUCE_OK;
    /* A live pipe may never end, so a likely slip is pointed out now. */
    if (fail_member(job, &expectation) == EDUCE_BAD_INPUT &&
        strstr(job->error.message, "did you mean"))
        job_notice(job, "so far, %s", job->error.message);
    return VEC_APPEND(job, data->pending, &expectation, 1);
}

static educe_status refuse_without_columns(educe_job *job, const educe_data *data,
                                           const char *name) {
    if (data->unit == EDUCE_UNIT_LINE)
        return job_fail(
            job, EDUCE_BAD_INPUT,
            "there is no column '%s': these lines have no fields. Name some with --fields "
            "'/(?<NAME>...)/', or give --data-format jsonl, logfmt, csv or xes",
            name);
    return job_fail(job, EDUCE_BAD_INPUT,
                    "there is no column '%s': the unit is %s, and only rows and lines have columns",
                    name, SEQ_UNIT_NAMES[data->unit]);
}

static educe_status find_column(educe_job *job, educe_data *data, const char *path, bool either,
                                size_t *column) {
    AUTO_FREE char *name = NULL;
    TRY(DUPLICATE(job, name, path, strlen(path)));
    for (char *step = name; (step = strchr(step, *SEQUENCE_PATH_STEP));)
        *step = '.';
    if (!sequence_has_columns(data))
        return refuse_without_columns(job, data, name);
    *column = seq_columns_find(&data->columns, seq_text_of(path));
    if (*column == SEQUENCE_NO_COLUMN && has_members(data))
        TRY(seek_member(job, data, path, either, column));
    if (*column == SEQUENCE_NO_COLUMN || data->columns.all.items[*column].repeated) {
        TRY(seq_discover_columns(job, data, false));
        size_t count = count_named(data, name, false, column);
        count = count ? count : count_named(data, name, true, column);
        if (count > 1)
            return job_fail(job, EDUCE_BAD_INPUT, "%s has %zu columns named '%s'",
                            data->files->source.name, count, name);
        if (!count)
            return fail_unknown(job, data, name);
    }
    seq_column *found = &data->columns.all.items[*column];
    if (found->kind == SEQ_COLUMN_CAPTURE && !found->expected)
        TRY(seq_expect(job,
                       (seq_expectation){look_for_capture, fail_capture, data, *column, false}));
    found->expected = true;
    return EDUCE_OK;
}

educe_status sequence_find_column(educe_job *job, educe_data *data, const char *name,
                                  size_t *column) {
    return find_column(job, data, name, false, column);
}

/* Where the data has both spellings, a third column stands for either. Its path is the name and a
 * step, which no rule can write. */
educe_status sequence_find_option_column(educe_job *job, educe_data *data, const char *name,
                                         size_t *column) {
    if (!has_members(data) || !strchr(name, '.'))
        return find_column(job, data, name, false, column);
    size_t count = count_named(data, name, false, column);
    if (!count)
        return find_column(job, data, name, true, column);
    if (count == 2) {
        AUTO_FREE text_buffer path = {0};
        text_format(&path, "%s" SEQUENCE_PATH_STEP, name);
        TRY(text_finish(job, &path));
        TRY(seq_add_member(job, data, seq_text_of(path.bytes)));
        data->columns.all.items[data->columns.all.count - 1].name =
            data->columns.all.items[*column].name;
        *column = data->columns.all.count - 1;
    }
    data->columns.all.items[*column].either = true;
    return EDUCE_OK;
}

bool sequence_is_key_column(const educe_data *data, size_t column) {
    for (size_t i = 0; i < data->group.parts.count; i++) {
        size_t part = data->group.parts.items[i].column;
        if (part != SEQUENCE_NO_COLUMN &&
            strcmp(educe_data_column_name(data, part), educe_data_column_name(data, column)) == 0)
            return true;
    }
    return false;
}

const char *sequence_key_name(const educe_data *data, size_t index) {
    for (size_t i = 0; i < data->group.parts.count; i++) {
        const seq_key_part *part = &data->group.parts.items[i];
        size_t count = MAX(part->regex.captures, 1);
        if (index < count && !part->regex.code)
            return educe_data_column_name(data, part->column);
        if (index < count) {
            const char *name = seq_regex_name(&part->regex, (uint32_t)index + 1);
            return name ? name : "";
        }
        index -= count;
    }
    return NULL;
}

static bool has_slashes(const char *given) {
    return strlen(given) >= 2 && given[0] == '/' && given[strlen(given) - 1] == '/';
}

sequence_text seq_pattern_of(const char *given) {
    return has_slashes(given) ? (sequence_text){given + 1, strlen(given) - 2} : seq_text_of(given);
}

static educe_status add_key_column(educe_job *job, educe_data *data, sequence_text name,
                                   seq_key *key) {
    seq_key_part part = {0};
    TRY(ARENA_DUPLICATE(job, &data->pool, part.text, name.bytes, name.size));
    if (!sequence_has_columns(data))
        return job_fail(
            job, EDUCE_BAD_INPUT,
            "a %s has no column '%s'; give a /regex/ with a capture, --fields or --data-format",
            SEQ_UNIT_NAMES[data->unit], part.text);
    TRY(sequence_find_option_column(job, data, part.text, &part.column));
    return VEC_PUSH(job, key->parts, part);
}

educe_status seq_key_add(educe_job *job, educe_data *data, const char *given, seq_key *key) {
    if (!given)
        return EDUCE_OK;
    AUTO_FREE text_buffer all = {0};
    text_format(&all, "%s%s%s", key->text ? key->text : "", key->text ? "\n" : "", given);
    TRY(text_finish(job, &all));
    TRY(ARENA_DUPLICATE(job, &data->pool, key->text, all.bytes, all.size));
    if (has_slashes(given)) {
        TRY(VEC_PUSH(job, key->parts, (seq_key_part){given, .column = SEQUENCE_NO_COLUMN}));
        seq_regex *regex = &key->parts.items[key->parts.count - 1].regex;
        TRY(seq_regex_compile(job, seq_pattern_of(given), data->unit, regex, NULL));
        return seq_regex_check_captures(job, regex);
    }
    size_t column;
    if (!strchr(given, ',') || count_named(data, given, false, &column) ||
        count_named(data, given, true, &column))
        return add_key_column(job, data, seq_text_of(given), key);
    for (const char *name = given, *end; name; name = *end ? end + 1 : NULL) {
        end = strchrnul(name, ',');
        TRY(add_key_column(job, data, seq_trim((sequence_text){name, (size_t)(end - name)}), key));
    }
    return EDUCE_OK;
}
