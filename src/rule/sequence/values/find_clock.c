/* Finds where the times of data stand, from the first piece that has any. */
#include "rule/sequence/data/survey.h"
#include "rule/sequence/values.h"
#include "rule/sequence/values/clock.h"

enum {
    ROWS_TRIED = 32,
    LONGEST_BANNER = 64 << 10,
    VOTES = 64,      /* lines whose first timestamps choose the form that is searched for */
    MOST_COLUMNS = 4 /* of one time: a day, a month, a year and a time of day */
};

/* What a column without whole times is worth as a clock. The first of the best is taken. */
typedef enum {
    NO_TIMES,
    LARGE_COUNTS, /* that might be ids */
    PARTIAL_TIMES
} merit;

/* A date or a time of day alone counts only in a line that has nothing better. */
static bool find_first(sequence_text line, seq_timestamp *stamp, sequence_text *found) {
    return seq_timestamp_find(line, SEQ_DATE_AND_TIME | SEQ_EPOCH, stamp, found) ||
           seq_timestamp_find(line, SEQ_ANY_TIMESTAMP, stamp, found);
}

bool sequence_find_timestamp(sequence_text line, size_t *begin, size_t *end) {
    seq_timestamp stamp;
    sequence_text found;
    if (!find_first(line, &stamp, &found))
        return false;
    *begin = (size_t)(found.bytes - line.bytes);
    *end = *begin + found.size;
    return true;
}

/* One form is searched for in all lines, so that an id or a duration in a line without a timestamp
 * is not taken for one. */
static unsigned vote_on_form(const seq_piece *piece) {
    size_t votes[SEQ_ANY_TIMESTAMP] = {0}, cast = 0;
    unsigned best = SEQ_NO_TIMESTAMP;
    for (size_t item = 0; item < piece->count && cast < VOTES; item++) {
        seq_timestamp stamp;
        sequence_text line = seq_piece_item(piece, item), found;
        if (!find_first(line, &stamp, &found))
            continue;
        /* A line that starts with its time of day may name an id or another time further on. */
        seq_timestamp early;
        if (seq_timestamp_find((sequence_text){line.bytes, (size_t)(found.bytes - line.bytes)},
                               SEQ_TIME_ONLY, &early, &found))
            stamp = early;
        cast++;
        if (++votes[stamp.form] > votes[best])
            best = stamp.form;
    }
    return best;
}

/* The form that most of the first cells of some columns have together, not counting empty ones. */
static educe_status form_of_columns(educe_job *job, seq_piece *piece, size_t first, size_t count,
                                    unsigned *form) {
    AUTO_FREE vec_u8 scratch = {0};
    AUTO_FREE text_buffer joined = {0};
    size_t votes[SEQ_ANY_TIMESTAMP] = {0};
    *form = SEQ_NO_TIMESTAMP;
    for (size_t item = 0; item < MIN(piece->count, (size_t)ROWS_TRIED); item++) {
        sequence_text cell = {0};
        joined.size = 0;
        for (size_t column = first; column < first + count; column++) {
            TRY(seq_cell_value(job, piece, item, column, &scratch, &cell));
            text_add(&joined, " ", column > first);
            text_add(&joined, cell.bytes, cell.size);
        }
        TRY(text_finish(job, &joined));
        seq_timestamp stamp;
        bool is_time =
            seq_timestamp_parse((sequence_text){joined.bytes, joined.size}, false, &stamp) &&
            (stamp.form != SEQ_EPOCH || stamp.seconds / 1000000000 == 1);
        unsigned found = is_time ? stamp.form : SEQ_NO_TIMESTAMP;
        if (cell.size && ++votes[found] > votes[*form])
            *form = found;
    }
    return job_check(job);
}

static bool is_named_like_time(const char *name) {
    size_t size = strlen(name);
    return strcasestr(name, "time") || strcasestr(name, "date") || strcasecmp(name, "t") == 0 ||
           strcasecmp(name, "ts") == 0 ||
           (size > 3 &&
            (strcasecmp(name + size - 3, "_at") == 0 || strcasecmp(name + size - 3, "_ts") == 0));
}

static educe_status take_columns(educe_job *job, seq_clock *clock, size_t first, size_t count) {
    clock->found.parts.count = 0;
    clock->found.text = educe_data_column_name(clock->data, first);
    for (size_t column = first; column < first + count; column++)
        TRY(VEC_PUSH(
            job, clock->found.parts,
            (seq_key_part){educe_data_column_name(clock->data, column), .column = column}));
    return EDUCE_OK;
}

/* A time of day goes with a date in the columns right before it. A date elsewhere may or may not be
 * its own, so then neither is taken. XES, and tables made from it, name the column. */
static educe_status choose_columns(educe_job *job, seq_clock *clock, seq_piece *piece) {
    const educe_data *data = clock->data;
    size_t standard = seq_columns_find(&data->columns, seq_text_of("time:timestamp"));
    if (standard != SEQUENCE_NO_COLUMN)
        return take_columns(job, clock, standard, 1);
    merit best = NO_TIMES;
    unsigned seen = 0;
    for (size_t column = 0; column < data->columns.all.count; column++) {
        unsigned form, joint = SEQ_NO_TIMESTAMP;
        TRY(form_of_columns(job, piece, column, 1, &form));
        for (size_t count = 2; count <= MIN(column + 1, MOST_COLUMNS) && form == SEQ_TIME_ONLY;
             count++) {
            TRY(form_of_columns(job, piece, column + 1 - count, count, &joint));
            if (joint == SEQ_DATE_AND_TIME)
                return take_columns(job, clock, column + 1 - count, count);
        }
        if (form == SEQ_DATE_AND_TIME ||
            (form == SEQ_EPOCH && is_named_like_time(educe_data_column_name(data, column))))
            return take_columns(job, clock, column, 1);
        merit found = form == SEQ_EPOCH ? LARGE_COUNTS : form ? PARTIAL_TIMES : NO_TIMES;
        if (found > best)
            TRY(take_columns(job, clock, column, 1));
        best = MAX(best, found);
        seen |= form;
    }
    if (seen & SEQ_DATE_ONLY && seen & SEQ_TIME_ONLY)
        clock->found.text = NULL;
    return EDUCE_OK;
}

/* A line among JSON that lacks the field may still have a timestamp. */
static educe_status look_for_place(educe_job *job, void *context, seq_piece *piece, bool *done) {
    seq_clock *clock = context;
    const seq_layout *layout = piece->layout;
    bool lines = clock->data->unit != EDUCE_UNIT_ROW;
    TRY(seq_piece_list(job, piece));
    if (!lines || layout->members == SEQ_JSON)
        TRY(choose_columns(job, clock, piece));
    if (lines)
        clock->forms = clock->found.text ? SEQ_DATE_AND_TIME : vote_on_form(piece);
    *done = clock->found.text || clock->forms;
    return EDUCE_OK;
}

static educe_status find_first_stamp(educe_job *job, const seq_clock *clock, seq_piece *piece,
                                     unsigned *form) {
    AUTO(seq_stamps_release) seq_stamps stamps = {0};
    TRY(seq_clock_read_as_written(job, clock, piece, NULL, &stamps));
    for (size_t item = 0; item < piece->count && !*form; item++)
        *form = stamps.all.items[item].form;
    return EDUCE_OK;
}

static educe_status look_for_counts(educe_job *job, void *context, seq_piece *piece, bool *done) {
    seq_clock *clock = context;
    unsigned form = SEQ_NO_TIMESTAMP;
    TRY(find_first_stamp(job, clock, piece, &form));
    clock->counts = form == SEQ_EPOCH;
    *done = form;
    return EDUCE_OK;
}

static educe_status look_for_time(educe_job *job, void *context, seq_piece *piece, bool *found) {
    unsigned form = SEQ_NO_TIMESTAMP;
    TRY(find_first_stamp(job, ((const seq_expectation *)context)->data->clock, piece, &form));
    *found = form;
    return EDUCE_OK;
}

static educe_status fail_no_time(educe_job *job, const seq_expectation *expectation) {
    const educe_data *data = expectation->data;
    if (data->time.text)
        return job_fail(job, EDUCE_BAD_INPUT, "--time %.200s finds no time in the data",
                        data->time.text);
    return job_fail(job, EDUCE_BAD_INPUT,
                    "the rule uses time, but %s has no %s; say where the time stands with --time",
                    data->files->source.name,
                    data->unit == EDUCE_UNIT_ROW ? "clear column of times" : "timestamps");
}

/* A live log may start with a banner. No window means anything before the first time, so that is
 * worth waiting for. */
static educe_status find_place(educe_job *job, seq_clock *clock, seq_survey_end *end) {
    educe_data *data = clock->data;
    AUTO_FREE uint8_t *start = NULL;
    for (size_t seen = 0;;) {
        TRY(seq_survey(job, data, look_for_place, clock, end));
        if (*end != SEQ_SURVEY_SAW_PART || data->file_count > 1 || !sequence_is_live(data) ||
            seen == LONGEST_BANNER)
            return EDUCE_OK;
        if (!start)
            TRY(ALLOCATE(job, start, LONGEST_BANNER));
        TRY(seq_source_peek(job, &data->files->source, seen + 1, start, LONGEST_BANNER, &seen,
                            &(bool){false}));
    }
}

static void clock_release(seq_clock **clock) {
    seq_clock_free(*clock);
}

educe_status seq_clock_find(educe_job *job, educe_data *data, bool *exists) {
    if (exists)
        *exists = true;
    if (data->clock)
        return EDUCE_OK;
    AUTO(clock_release) seq_clock *clock = NULL;
    TRY(ALLOCATE(job, clock, 1));
    clock->data = data;
    clock->order = data->date_order;
    seq_survey_end end = SEQ_SURVEY_SAW_ALL;
    if (!data->time.text && seq_has_items(&data->files->layout))
        TRY(find_place(job, clock, &end));
    if (data->time.text || clock->found.text) {
        TRY(seq_key_plan_init(job, data, data->time.text ? &data->time : &clock->found, ' ',
                              &clock->plan));
        TRY(seq_survey(job, data, look_for_counts, clock, &end));
    } else if (!clock->forms && end == SEQ_SURVEY_SAW_PART) {
        clock->forms = SEQ_DATE_AND_TIME;
    }
    seq_expectation expectation = {look_for_time, fail_no_time, data, SEQUENCE_NO_COLUMN, false};
    if (exists && !data->time.text && end != SEQ_SURVEY_DONE) {
        *exists = false;
        return EDUCE_OK;
    }
    if (end == SEQ_SURVEY_SAW_ALL)
        return fail_no_time(job, &expectation);
    if (end == SEQ_SURVEY_SAW_PART)
        TRY(VEC_APPEND(job, data->pending, &expectation, 1));
    data->clock = TAKE(clock);
    return EDUCE_OK;
}
