/* Turns data into steps. One column, or the line, says what happened: a column of few values by
 * those, and one of messages by their kinds. Of the other columns only the values are noted. */
#include "base/bits.h"
#include "rule/learn/excerpt/columns.h"
#include "rule/learn/normal/normal.h"
#include "rule/learn/vocabulary/kinds.h"
#include "rule/learn/vocabulary/miner.h"
#include "rule/logic/rule.h"
#include "rule/match/hits.h"
#include "rule/sequence/letters/characters.h"
#include "rule/sequence/letters/checker.h"

#include <math.h>

enum {
    SAMPLED_POSITIONS = 4000,
    MOST_COLUMNS = 200,
    MOST_STEPS = 5000,
    FEW_VALUES = 12,      /* such as levels and states, and unlike names */
    FEWEST_SIGHTINGS = 3, /* of each of them, or a new one would be no surprise */
    LONGEST_NAME = 32
};

/* A column as the start of the data shows it. */
typedef struct {
    uint64_t number;
    interner values;
    vec_u64 counts;
    map64 changes;        /* counts, by the value before and after, and by the one before alone */
    uint32_t last;        /* value */
    double foreseen_bits; /* that knowing the value before saves in naming the next */
    size_t empty, numbers, messages;
} column_survey;

typedef struct {
    educe_job *job;
    educe_data *data;
    normal_log *log;
    sequence_reader *reader;
    stored_planes firsts;
    VEC(column_survey) columns;
    column_survey *main; /* that of the steps */
    bool by_kinds;
    learn_kinds kinds;
    uint32_t *raw;                /* by ordinal: a value, or a skeleton */
    vec_u64 raw_counts, examples; /* by those; an example is a place */
    interner names;
    vec_u8 mended;
} step_reader;

static void release_reader(step_reader *in) {
    for (size_t i = 0; i < in->columns.count; i++) {
        interner_release(&in->columns.items[i].values);
        free(in->columns.items[i].counts.items);
        map_release(&in->columns.items[i].changes);
    }
    free(in->columns.items);
    sequence_reader_release(&in->reader);
    stored_release(&in->firsts);
    learn_kinds_release(&in->kinds);
    free(in->raw);
    free(in->raw_counts.items);
    free(in->examples.items);
    interner_release(&in->names);
    free(in->mended.items);
}

void normal_log_release(normal_log *log) {
    free(log->steps.items);
    free(log->values.items);
    free(log->sequence);
    free(log->cases.items);
    arena_release(&log->pool);
}

static educe_status read_text(step_reader *in, const column_survey *column, sequence_text *text) {
    TRY(learn_read_column(in->job, in->reader, column->number, text));
    return educe_data_get_unit(in->data) == EDUCE_UNIT_BYTE ? EDUCE_OK
                                                            : seq_mend(in->job, text, &in->mended);
}

static educe_status count_value(educe_job *job, column_survey *column, sequence_text text,
                                uint32_t *value) {
    TRY(intern(job, &column->values, text.bytes, text.size, value));
    TRY(VEC_RESIZE(job, column->counts, column->values.keys.count));
    column->counts.items[*value]++;
    return EDUCE_OK;
}

/* Predicts each new value from the changes so far, and from the values' frequencies alone. */
static educe_status note_change(educe_job *job, column_survey *column, uint32_t value,
                                size_t seen) {
    uint64_t pair = map_pair(column->last, value), from = map_pair(column->last, MAP_NONE);
    uint32_t pairs = map_get(&column->changes, pair) + 1,
             froms = map_get(&column->changes, from) + 1;
    double alone = (double)column->counts.items[value] /
                   (double)(seen + 1 - column->counts.items[column->last]);
    column->foreseen_bits += log2((pairs + alone) / (froms + 1) / alone);
    TRY(map_put(job, &column->changes, pair, pairs));
    return map_put(job, &column->changes, from, froms);
}

static educe_status survey_columns(step_reader *in, size_t sampled) {
    for (size_t at = 0; at < sampled; at++) {
        sequence_item item;
        TRY(sequence_read(in->job, in->reader, sequence_place_of(in->data, at), &item));
        TRY(job_check(in->job));
        for (column_survey *column = in->columns.items;
             column < in->columns.items + in->columns.count; column++) {
            sequence_text text;
            uint32_t value;
            double number;
            TRY(read_text(in, column, &text));
            TRY(count_value(in->job, column, text, &value));
            column->empty += !text.size;
            if (column->counts.items[value] == 1) {
                column->numbers += letter_parse_number(text.bytes, text.size, false, &number);
                column->messages += text.size && memchr(text.bytes, ' ', text.size);
            }
            if (!bits_get(stored_plane(&in->firsts, 0), at) && value != column->last)
                TRY(note_change(in->job, column, value, at));
            column->last = value;
        }
    }
    return EDUCE_OK;
}

/* A line is taken for a message even if it never varies, since its time or its counter may. */
static bool holds_messages(const step_reader *in, const column_survey *column, size_t sampled) {
    if (column->number == LEARN_WHOLE)
        return educe_data_get_unit(in->data) == EDUCE_UNIT_LINE && column->messages;
    size_t values = column->values.keys.count, singles = 0;
    for (size_t i = 0; i < values; i++)
        singles += column->counts.items[i] == 1;
    return 2 * column->messages > values && 20 * singles > sampled;
}

/* Steps are what follows a course, so their column is the one that its own past foretells best. */
static void choose_main(step_reader *in, size_t sampled) {
    double most = -INFINITY;
    in->main = in->columns.items;
    for (column_survey *column = in->columns.items; column < in->columns.items + in->columns.count;
         column++) {
        size_t values = column->values.keys.count;
        bool is_data = values > MAX(sampled / 4, FEW_VALUES) ||
                       (2 * column->numbers > values && values > 4 * FEW_VALUES);
        double merit =
            holds_messages(in, column, sampled) ? (sequence_has_records(in->data) ? 1 : INFINITY)
            : is_data || values < 2 || 2 * column->empty > sampled ? -INFINITY
                                                                   : column->foreseen_bits;
        in->main = merit > most ? column : in->main;
        most = fmax(most, merit);
    }
    in->by_kinds = holds_messages(in, in->main, sampled);
}

static educe_status too_many_steps(const step_reader *in) {
    return job_fail(in->job, EDUCE_LIMIT,
                    "the data has more than %d kinds of step, so nothing in it is normal; name the "
                    "field that says what happened with --fields, or hide others with --ignore",
                    MOST_STEPS);
}

static educe_status read_position(step_reader *in, uint64_t place) {
    sequence_item item;
    TRY(sequence_read(in->job, in->reader, place, &item));
    for (column_survey *column = in->columns.items; column < in->columns.items + in->columns.count;
         column++) {
        sequence_text text;
        uint32_t raw;
        if (column != in->main && column->values.keys.count > FEW_VALUES)
            continue;
        TRY(read_text(in, column, &text));
        TRY(column == in->main && in->by_kinds ? learn_kinds_add(in->job, &in->kinds, text, &raw)
                                               : count_value(in->job, column, text, &raw));
        if (column != in->main)
            continue;
        if (raw >= LEARN_MOST_SKELETONS)
            return too_many_steps(in);
        TRY(VEC_RESIZE(in->job, in->raw_counts, MAX(in->raw_counts.count, raw + 1)));
        TRY(VEC_RESIZE(in->job, in->examples, in->raw_counts.count));
        in->raw_counts.items[raw]++;
        in->examples.items[raw] = place;
        in->raw[sequence_ordinal_at_place(in->data, place)] = raw;
    }
    return EDUCE_OK;
}

static educe_status read_all(step_reader *in, uint64_t total) {
    for (size_t i = 0; i < in->columns.count; i++)
        memset(in->columns.items[i].counts.items, 0,
               in->columns.items[i].counts.count * sizeof(uint64_t));
    TRY(ALLOCATE(in->job, in->raw, total));
    for (uint64_t place = 0; place < total; place++) {
        TRY(read_position(in, place));
        if (place % 4096 == 0)
            TRY(job_progress(in->job, "reading", place, total));
    }
    if (!in->by_kinds)
        return EDUCE_OK;
    TRY(learn_kinds_settle(in->job, &in->kinds));
    size_t added = in->raw_counts.count;
    TRY(VEC_RESIZE(in->job, in->raw_counts, in->kinds.kind_of.count));
    TRY(VEC_RESIZE(in->job, in->examples, in->kinds.kind_of.count));
    for (size_t raw = 0; raw < added; raw++) {
        uint32_t kind = in->kinds.kind_of.items[raw];
        uint64_t count = in->raw_counts.items[raw];
        in->raw_counts.items[raw] = 0;
        in->raw_counts.items[kind] += count;
        in->examples.items[kind] = in->examples.items[raw];
    }
    return EDUCE_OK;
}

/* The text's first words, joined by underscores. */
static educe_status make_name(step_reader *in, const interned *text, const char **name) {
    AUTO_FREE text_buffer made = {0};
    const char *bytes = text->bytes;
    for (size_t begin = 0, end; begin < text->size && made.size < LONGEST_NAME; begin = end + 1) {
        for (end = begin; end < text->size &&
                          (learn_is_ascii_letter((uint8_t)bytes[end]) || seq_is_digit(bytes[end]));)
            end++;
        if (end > begin)
            text_format(&made, "%s%.*s", made.size ? "_" : "", (int)MIN(end - begin, LONGEST_NAME),
                        bytes + begin);
    }
    text_add_string(&made, made.size ? "" : "step");
    TRY(text_finish(in->job, &made));
    for (size_t stem = made.size, count = 2;
         intern_find(&in->names, made.bytes, made.size) != INTERN_NONE; count++) {
        made.size = stem;
        text_format(&made, "_%zu", count);
        TRY(text_finish(in->job, &made));
    }
    uint32_t number;
    TRY(intern(in->job, &in->names, made.bytes, made.size, &number));
    return ARENA_DUPLICATE(in->job, &in->log->pool, *name, made.bytes, made.size);
}

static educe_status make_test(step_reader *in, const column_survey *column, uint32_t raw,
                              letter_test *test) {
    AUTO_FREE text_buffer text = {0};
    bool is_kind = column == in->main && in->by_kinds;
    if (is_kind)
        learn_kind_write_regex(&in->kinds, raw, &text);
    else
        text_add(&text, column->values.keys.items[raw].bytes, column->values.keys.items[raw].size);
    TRY(text_finish(in->job, &text));
    *test = (letter_test){is_kind ? LETTER_REGEX : LETTER_TEXT,
                          learn_column_name(in->data, column->number), .size = text.size};
    return ARENA_DUPLICATE(in->job, &in->log->pool, test->text, text.bytes, text.size);
}

static int commonest_first(const void *a, const void *b, void *counts) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    int order = COMPARE(((const uint64_t *)counts)[second], ((const uint64_t *)counts)[first]);
    return order ? order : COMPARE(first, second);
}

typedef struct {
    seq_checker checker;
    seq_matcher matcher;
} kind_judge;

static void release_judge(kind_judge *judge) {
    seq_checker_release(&judge->checker);
    seq_matcher_release(&judge->matcher);
}

/* A kind's regex may also match the lines of another, and then says nothing sure about order. */
static educe_status find_related(step_reader *in, const vec_u32 *order) {
    normal_log *log = in->log;
    AUTO_FREE VEC(sequence_text) lines = {0};
    TRY(VEC_RESIZE(in->job, lines, in->by_kinds ? order->count : 0));
    for (size_t i = 0; i < lines.count; i++) {
        sequence_item item;
        sequence_text text;
        TRY(sequence_read(in->job, in->reader, in->examples.items[order->items[i]], &item));
        TRY(read_text(in, in->main, &text));
        TRY(ARENA_DUPLICATE(in->job, &log->pool, lines.items[i].bytes, text.bytes, text.size));
        lines.items[i].size = text.size;
    }
    for (size_t step = 0; step < MIN(log->steps.count, NORMAL_RELATED_STEPS); step++) {
        AUTO(release_judge) kind_judge judge = {0};
        bool overlaps = false;
        if (lines.count)
            TRY(seq_checker_init(in->job, &log->pool, &log->steps.items[step].test, EDUCE_UNIT_LINE,
                                 &judge.checker));
        for (size_t other = 0; other < lines.count && !overlaps; other++)
            if (other != step)
                TRY(seq_check(in->job, &judge.checker, &judge.matcher, lines.items[other], false,
                              &overlaps));
        log->related |= overlaps ? 0 : step_bit(step);
    }
    return EDUCE_OK;
}

static educe_status number_steps(step_reader *in, uint64_t total) {
    normal_log *log = in->log;
    AUTO_FREE vec_u32 order = {0};
    AUTO_FREE uint16_t *step_of = NULL;
    for (uint32_t raw = 0; raw < in->raw_counts.count; raw++)
        if (in->raw_counts.items[raw])
            TRY(VEC_PUSH(in->job, order, raw));
    if (order.count > MOST_STEPS)
        return too_many_steps(in);
    qsort_r(order.items, order.count, sizeof *order.items, commonest_first, in->raw_counts.items);
    TRY(ALLOCATE(in->job, step_of, in->raw_counts.count));
    const interner *texts = in->by_kinds ? &in->kinds.skeletons : &in->main->values;
    for (size_t i = 0; i < order.count; i++) {
        normal_step step = {.count = in->raw_counts.items[order.items[i]]};
        TRY(make_test(in, in->main, order.items[i], &step.test));
        TRY(make_name(in, &texts->keys.items[order.items[i]], &step.name));
        TRY(VEC_PUSH(in->job, log->steps, step));
        step_of[order.items[i]] = (uint16_t)i;
    }
    TRY(ALLOCATE(in->job, log->sequence, total));
    for (uint64_t at = 0; at < total; at++)
        log->sequence[at] =
            step_of[in->by_kinds ? in->kinds.kind_of.items[in->raw[at]] : in->raw[at]];
    return find_related(in, &order);
}

static educe_status list_values(step_reader *in, const column_survey *column) {
    size_t count = column->values.keys.count;
    bool is_closed = column != in->main && column->number != LEARN_WHOLE && count <= FEW_VALUES;
    for (size_t i = 0; i < count; i++)
        is_closed &= column->counts.items[i] >= FEWEST_SIGHTINGS;
    if (!is_closed)
        return EDUCE_OK;
    const char *written = educe_data_column_name(in->data, column->number);
    normal_step value = {0};
    TRY(make_name(in, &(interned){written, .size = (uint32_t)strlen(written)}, &value.name));
    for (uint32_t i = 0; i < count; i++) {
        TRY(make_test(in, column, i, &value.test));
        TRY(VEC_PUSH(in->job, in->log->values, value));
    }
    return EDUCE_OK;
}

static educe_status find_cases(step_reader *in, uint64_t total) {
    for (uint64_t begin = 0, end; begin < total; begin = end) {
        end = bits_next(stored_plane(&in->firsts, 0), begin + 1, total);
        TRY(VEC_PUSH(in->job, in->log->cases,
                     (normal_case){in->log->sequence + begin, (size_t)(end - begin)}));
    }
    return EDUCE_OK;
}

educe_status normal_log_read(educe_job *job, educe_data *data, const char *ignore,
                             normal_log *log) {
    AUTO(release_reader) step_reader in = {job, data, .log = log};
    AUTO(learn_column_list_release) learn_column_list columns = {0};
    AUTO(rule_release) educe_rule *firsts = NULL;
    TRY(sequence_prepare(job, data));
    uint64_t total = sequence_count(data);
    if (!total)
        return job_fail(job, EDUCE_BAD_INPUT, "the data is empty");
    TRY(learn_list_columns(job, data, NULL, ignore, &columns));
    vec_u64 numbers = columns.usable;
    if (!numbers.count)
        return job_fail(job, EDUCE_BAD_INPUT, "no field is left that says what happened");
    for (size_t i = 0; i < MIN(numbers.count, MOST_COLUMNS); i++)
        TRY(VEC_PUSH(job, in.columns, (column_survey){.number = numbers.items[i]}));
    TRY(educe_rule_parse(job, LEARN_FIRSTS, strlen(LEARN_FIRSTS), NULL, &firsts));
    TRY(match_plane(job, firsts, data, &in.firsts));
    TRY(sequence_reader_new(job, data, NULL, &in.reader));
    TRY(survey_columns(&in, (size_t)MIN(total, SAMPLED_POSITIONS)));
    choose_main(&in, (size_t)MIN(total, SAMPLED_POSITIONS));
    TRY(read_all(&in, total));
    TRY(number_steps(&in, total));
    for (size_t i = 0; i < in.columns.count; i++)
        TRY(list_values(&in, &in.columns.items[i]));
    return find_cases(&in, total);
}
