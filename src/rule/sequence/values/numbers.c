/* A column's style is a set of bits: the clues of its numbers so far, and what was chosen. Bits are
 * only added, so threads need no lock. Stored maps have them too. A clue against the choice is an
 * error. */
#include "rule/sequence/values/numbers.h"

#include "rule/sequence/data/survey.h"
#include "rule/sequence/letters/number.h"
#include "rule/sequence/values.h"

#include <math.h>

enum {
    SHOWN = SEQ_SHOWS_POINT | SEQ_SHOWS_COMMA,
    UNCLEAR_WITH_ZERO = 64, /* such as 1,250, which ends in one */
    CHOSE_POINT = 128,
    CHOSE_COMMA = 256,
    CHOSE = CHOSE_POINT | CHOSE_COMMA,
    EXPECTED = 512, /* it was made sure that the column has a number */
    SURVEYED = 1024 /* it has all the clues that there are */
};

enum {
    LONGEST_UNIT = 6 /* bytes, as in " Mbps" */
};

static const char CAPTURE_ADVICE[] =
    "--fields can capture the digits of a text such as $12 or 12ms";

seq_number_column seq_numbers_of(educe_data *data, size_t column) {
    return (seq_number_column){
        data, column, NULL,
        column == SEQUENCE_NO_COLUMN ? &data->item_style : &data->columns.all.items[column].style};
}

static educe_status fail_style(educe_job *job, seq_number_column column, const char *fault) {
    const char *name =
        column.key ? column.key->key->text : educe_data_column_name(column.data, column.column);
    return job_fail(job, EDUCE_BAD_INPUT,
                    "the numbers of %s%.200s%s %s; give --decimal point or --decimal comma",
                    name ? "the column '" : "the data", name ? name : "", name ? "'" : "", fault);
}

static educe_status check_choice(educe_job *job, seq_number_column column, unsigned style) {
    if ((style & CHOSE_POINT && style & SEQ_SHOWS_COMMA) ||
        (style & CHOSE_COMMA && style & SEQ_SHOWS_POINT))
        return fail_style(
            job, column,
            (style & SHOWN) == SHOWN
                ? "have both decimal points and decimal commas, so one such as 1,250 or 1.250 is "
                  "unclear"
                : "showed their decimal mark too late, as a pipe cannot be read ahead");
    return EDUCE_OK;
}

static unsigned read_clues(const sequence_text *texts, const uint64_t *wanted, size_t count,
                           bool decimal_comma, letter_number *restrict numbers) {
    unsigned clues = 0;
    for (size_t i = 0; i < count; i++) {
        if (wanted && !bits_get(wanted, i)) {
            numbers[i] = (letter_number){NAN, 0};
            continue;
        }
        size_t size = texts[i].size;
        if (size - 1 < 8 && !(seq_find_non_digits(texts[i].bytes) << (64 - 8 * size))) {
            numbers[i] = (letter_number){seq_value_of_digits(texts[i].bytes, size), 0};
            clues |= size <= 3 ? SEQ_SHORT_INTEGER : SEQ_UNMARKED_NUMBER;
            continue;
        }
        unsigned clue = seq_parse_number(texts[i], decimal_comma, &numbers[i]);
        clues |= clue;
        if (clue & SEQ_UNCLEAR && texts[i].bytes[texts[i].size - 1] == '0')
            clues |= UNCLEAR_WITH_ZERO;
    }
    return clues;
}

typedef struct {
    seq_number_column column;
    seq_keys keys;
    seq_numbers numbers;
} clue_search;

static void search_release(clue_search *search) {
    seq_keys_release(&search->keys);
    free(search->numbers.items);
}

static educe_status look_for_clues(educe_job *job, void *context, seq_piece *piece, bool *done) {
    clue_search *search = context;
    seq_number_column column = search->column;
    TRY(column.key ? seq_keys_find(job, column.key, piece, NULL, &search->keys)
                   : seq_texts_find(job, piece, column.column, NULL, &search->keys.texts));
    TRY(VEC_RESERVE(job, search->numbers, piece->count));
    unsigned clues =
        read_clues(search->keys.texts.all.items, NULL, piece->count, false, search->numbers.items);
    *done = (atomic_fetch_or(column.style, clues) | clues) & (SHOWN | CHOSE);
    return EDUCE_OK;
}

/* For a column in which nothing shows the style. A lone mark is decimal where that is the custom
 * of the file. A program that writes three decimals would write 900 as 900,000, and one that drops
 * zeros would write 1,25: so 900 beside 1,250 shows thousands. */
static unsigned choose_by_custom(const educe_data *data, unsigned clues) {
    unsigned unclear = clues & SEQ_UNCLEAR;
    unsigned custom = data->files->layout.separator == ';' ? SEQ_UNCLEAR_COMMA : SEQ_UNCLEAR_POINT;
    bool thousands =
        clues & SEQ_SHORT_INTEGER && clues & UNCLEAR_WITH_ZERO && !(clues & SEQ_UNMARKED_NUMBER);
    if (unclear == SEQ_UNCLEAR || (unclear != custom && !thousands))
        return 0;
    return custom == SEQ_UNCLEAR_COMMA ? CHOSE_COMMA : CHOSE_POINT;
}

/* Without unclear numbers nothing is chosen. */
static educe_status settle(educe_job *job, seq_number_column column, bool *decimal_comma) {
    unsigned style = atomic_load(column.style);
    if (!(style & (SHOWN | CHOSE | SURVEYED))) {
        AUTO(search_release) clue_search search = {.column = column};
        seq_survey_end end;
        TRY(seq_survey(job, column.data, look_for_clues, &search, &end));
        style = atomic_fetch_or(column.style, end == SEQ_SURVEY_SAW_ALL ? SURVEYED : 0);
    }
    if (style & SEQ_UNCLEAR && !(style & CHOSE)) {
        unsigned choice = style & SEQ_SHOWS_POINT   ? CHOSE_POINT
                          : style & SEQ_SHOWS_COMMA ? CHOSE_COMMA
                                                    : choose_by_custom(column.data, style);
        if (!choice)
            return fail_style(job, column,
                              style & SEQ_UNCLEAR_COMMA
                                  ? "are unclear: one such as 1,250 may be 1250 or 1.25"
                                  : "are unclear: one such as 1.250 may be 1250 or 1.25");
        style = atomic_fetch_or(column.style, choice) | choice;
    }
    *decimal_comma = style & CHOSE ? style & CHOSE_COMMA : (style & SHOWN) == SEQ_SHOWS_COMMA;
    return check_choice(job, column, style);
}

/* JSON and XES have a decimal point by their definitions. */
static seq_decimal fixed_style(seq_number_column column) {
    const educe_data *data = column.data;
    bool defined = data->files->layout.members == SEQ_JSON && column.column != SEQUENCE_NO_COLUMN &&
                   data->columns.all.items[column.column].kind == SEQ_COLUMN_MEMBER;
    return !data->decimal && defined ? SEQ_DECIMAL_POINT : data->decimal;
}

educe_status seq_read_numbers(educe_job *job, seq_number_column column, seq_piece *piece,
                              const sequence_text *texts, const uint64_t *wanted,
                              seq_numbers *numbers) {
    TRY(VEC_RESERVE(job, *numbers, piece->count));
    seq_decimal fixed = fixed_style(column);
    unsigned style = atomic_load(column.style);
    bool assumed = fixed ? fixed == SEQ_DECIMAL_COMMA : style & CHOSE_COMMA, settled = assumed;
    unsigned clues = read_clues(texts, wanted, piece->count, assumed, numbers->items);
    if (fixed)
        return EDUCE_OK;
    if (clues & ~style)
        style = atomic_fetch_or(column.style, clues) | clues;
    TRY(clues & SEQ_UNCLEAR ? settle(job, column, &settled) : check_choice(job, column, style));
    if (settled != assumed)
        read_clues(texts, wanted, piece->count, settled, numbers->items);
    return EDUCE_OK;
}

static bool is_open(seq_number_column column) {
    return !fixed_style(column) && !(atomic_load(column.style) & (SHOWN | CHOSE | SURVEYED));
}

static educe_status look_at_all_columns(educe_job *job, void *context, seq_piece *piece,
                                        bool *done) {
    clue_search *search = context;
    educe_data *data = search->column.data;
    *done = true;
    for (size_t column = 0; column < data->columns.all.count; column++) {
        bool settled = true;
        search->column = seq_numbers_of(data, column);
        if (is_open(search->column))
            TRY(look_for_clues(job, search, piece, &settled));
        *done &= settled;
    }
    return EDUCE_OK;
}

/* Whoever asks for one column's style asks for the others' too, and a pass for each is too much. */
static educe_status survey_all_columns(educe_job *job, educe_data *data) {
    AUTO(search_release) clue_search search = {.column.data = data};
    seq_survey_end end;
    TRY(seq_survey(job, data, look_at_all_columns, &search, &end));
    for (size_t column = 0; column < data->columns.all.count && end != SEQ_SURVEY_SAW_PART;
         column++)
        atomic_fetch_or(seq_numbers_of(data, column).style, SURVEYED);
    return EDUCE_OK;
}

educe_status sequence_parse_number(educe_job *job, educe_data *data, size_t column,
                                   sequence_text text, letter_number *number) {
    seq_number_column numbers = seq_numbers_of(data, column);
    bool decimal_comma = fixed_style(numbers) == SEQ_DECIMAL_COMMA;
    unsigned clue = seq_parse_number(text, decimal_comma, number);
    if (!(clue & SEQ_UNCLEAR) || fixed_style(numbers))
        return EDUCE_OK;
    atomic_fetch_or(numbers.style, clue);
    TRY(settle(job, numbers, &decimal_comma));
    seq_parse_number(text, decimal_comma, number);
    return EDUCE_OK;
}

educe_status sequence_column_has_decimal_comma(educe_job *job, educe_data *data, size_t column,
                                               bool *decimal_comma) {
    seq_number_column numbers = seq_numbers_of(data, column);
    *decimal_comma = fixed_style(numbers) == SEQ_DECIMAL_COMMA;
    if (column != SEQUENCE_NO_COLUMN && is_open(numbers))
        TRY(survey_all_columns(job, data));
    return fixed_style(numbers) ? EDUCE_OK : settle(job, numbers, decimal_comma);
}

static bool is_assumed(unsigned style) {
    return style & CHOSE && !(style & SHOWN);
}

bool seq_some_style_is_assumed(const educe_data *data) {
    bool assumed = is_assumed(atomic_load(&data->item_style));
    for (size_t i = 0; i < data->columns.all.count; i++)
        assumed |= is_assumed(atomic_load(&data->columns.all.items[i].style));
    return assumed;
}

static educe_status look_for_number(educe_job *job, void *context, seq_piece *piece, bool *found) {
    size_t column = ((const seq_expectation *)context)->column;
    AUTO(seq_texts_release) seq_texts texts = {0};
    letter_number number;
    TRY(seq_texts_find(job, piece, column, NULL, &texts));
    for (size_t item = 0; item < piece->count && !*found; item++) {
        *found = seq_parse_number(texts.all.items[item], false, &number);
        if (!bits_get(texts.cells.several.items, item))
            continue;
        const seq_spans *elements;
        TRY(seq_cell_elements(job, piece, item, column, &elements));
        for (size_t i = 0; i < elements->count; i++)
            *found |= seq_parse_number(
                          seq_piece_text(piece, elements->items[i].begin, elements->items[i].end),
                          false, &number) != SEQ_NO_NUMBER;
    }
    return EDUCE_OK;
}

static educe_status fail_no_number(educe_job *job, const seq_expectation *expectation) {
    const educe_data *data = expectation->data;
    if (expectation->column == SEQUENCE_NO_COLUMN)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "a comparison with a number can never hold, as no whole %s is a number; "
                        "compare a column, or a field from --fields",
                        SEQ_UNIT_NAMES[data->unit]);
    return job_fail(
        job, EDUCE_BAD_INPUT,
        "the column '%.200s' has no number, so comparing it with one can never hold; %s",
        educe_data_column_name(data, expectation->column), CAPTURE_ADVICE);
}

/* Such as $1,200, 5% or 1.5 GB. */
static bool is_number_with_unit(sequence_text text) {
    size_t begin = 0, end = text.size;
    while (begin < end && !seq_is_digit(text.bytes[begin]))
        begin++;
    while (begin < end && !seq_is_digit(text.bytes[end - 1]))
        end--;
    bool named = begin && seq_lower((uint8_t)*text.bytes) >= 'a' && (uint8_t)*text.bytes < 0x80;
    return !named && text.size - (end - begin) <= LONGEST_UNIT &&
           seq_parse_number((sequence_text){text.bytes + begin, end - begin}, false,
                            &(letter_number){0});
}

/* A column of amounts often has a bare 0, and so passes for one of numbers. */
static educe_status look_for_units(educe_job *job, void *context, seq_piece *piece, bool *done) {
    const seq_number_column *column = context;
    AUTO(seq_texts_release) seq_texts texts = {0};
    size_t numbers = 0, with_unit = 0;
    sequence_text example = {0};
    TRY(seq_texts_find(job, piece, column->column, NULL, &texts));
    for (size_t item = 0; item < piece->count; item++) {
        sequence_text text = texts.all.items[item];
        if (seq_parse_number(text, false, &(letter_number){0}))
            numbers++;
        else if (!bits_get(texts.cells.several.items, item) && is_number_with_unit(text))
            example = with_unit++ ? example : text;
    }
    if (with_unit > numbers)
        job_notice(job,
                   "'%.*s' in the column '%.200s' is no number, and fails every comparison; %s",
                   SEQ_EXCERPT(example), educe_data_column_name(column->data, column->column),
                   CAPTURE_ADVICE);
    *done = true;
    return EDUCE_OK;
}

educe_status seq_expect_number(educe_job *job, educe_data *data, size_t column) {
    _Atomic unsigned *style = seq_numbers_of(data, column).style;
    if (atomic_load(style) & EXPECTED)
        return EDUCE_OK;
    TRY(seq_expect(job, (seq_expectation){look_for_number, fail_no_number, data, column, false}));
    atomic_fetch_or(style, EXPECTED);
    if (column == SEQUENCE_NO_COLUMN)
        return EDUCE_OK;
    seq_number_column numbers = seq_numbers_of(data, column);
    return seq_survey(job, data, look_for_units, &numbers, &(seq_survey_end){0});
}
