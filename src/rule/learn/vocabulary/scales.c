/* Finds the quantities that a rule may cut: numeric columns, numbers inside text such as the one in
 * "took 512 ms", lengths, and the position itself. Cuts are the roundest numbers among the values,
 * and the rounder the cheaper. */
#include "rule/learn/vocabulary/miner.h"

#include "base/utf8.h"
#include "rule/sequence/letters/characters.h"

#include <math.h>

enum {
    BINS = 160,

    MOST_CONTEXTS = 12,
    LONGEST_CONTEXT = 24,
    MOST_DIGITS = 9,
    SCOUTED_VALUES = 5000,
    FEWEST_LENGTHS = 20
};

#define LENGTH_COST 6.0F
#define INSIDE_COST 3.0F
#define RANK_COST 7.0F

typedef VEC(double) number_list;

static int compare_doubles(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* `steps` times a power of ten, as the nearest double to that decimal. */
static double decimal(double steps, int exponent) {
    return exponent >= 0 ? steps * pow(10, exponent) : steps / pow(10, -exponent);
}

/* The number in [low, high] that is a multiple of the largest step out of 1, 5, 10, 50... */
static double roundest(double low, double high, double *step) {
    int exponent = (int)ceil(log10(MAX(MAX(fabs(low), fabs(high)), 1e-30)));
    for (int finest = exponent - 14; exponent > finest; exponent--)
        for (int multiple = 5; multiple > 0; multiple -= 4) {
            *step = decimal(multiple, exponent);
            double found = decimal(ceil(low / *step - 1e-9) * multiple, exponent) + 0.0;
            if (found >= low && found <= high)
                return found;
        }
    return high;
}

static bool passes(double value, learn_cut cut) {
    return cut.strict ? value > cut.number : value >= cut.number;
}

static educe_status add_cut(educe_job *job, learn_scale *scale, learn_cut cut) {
    const learn_cut *last = scale->cuts.count ? &scale->cuts.items[scale->cuts.count - 1] : NULL;
    if (last &&
        (last->number > cut.number || (last->number == cut.number && last->strict >= cut.strict)))
        return EDUCE_OK;
    return VEC_PUSH(job, scale->cuts, cut);
}

/* `values` are distinct and ascend. A regex can only say "at least" a number of two digits and
 * zeros. */
static educe_status choose_cuts(educe_job *job, const number_list *values, learn_scale *scale) {
    double lowest = values->items[0], highest = values->items[values->count - 1];
    size_t bins = MIN(values->count - 1, BINS);
    for (size_t bin = 0; bin < bins; bin++) {
        double low = values->items[bin * (values->count - 1) / bins], step;
        double high = values->items[(bin + 1) * (values->count - 1) / bins];
        double number = roundest(scale->kind == SCALE_NUMBER ? low : low + 1, high, &step);
        double range = MIN(MAX(fabs(number), step), highest - lowest);
        learn_cut cut = {number, false, 2.5F + (float)log2(1 + range / step) * 1.2F};
        if (scale->kind == SCALE_INSIDE && fmod(number, pow(10, floor(log10(number)) - 1)) >= 1)
            continue;
        if (number > low)
            TRY(add_cut(job, scale, cut));
        cut.strict = true;
        cut.cost -= 0.1F;
        if (number < high && scale->kind == SCALE_NUMBER)
            TRY(add_cut(job, scale, cut));
    }
    return EDUCE_OK;
}

static uint16_t grade_of(const learn_scale *scale, double value) {
    if (isnan(value))
        return scale->kind == SCALE_NUMBER ? LEARN_NO_GRADE : 0;
    size_t low = 0, high = scale->cuts.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (passes(value, scale->cuts.items[middle]))
            low = middle + 1;
        else
            high = middle;
    }
    return (uint16_t)low;
}

typedef struct {
    educe_job *job;
    const learn_excerpt *excerpt;
    learn_vocabulary *vocabulary;
    number_list numbers; /* of each value of the column; NaN for none */
} scale_miner;

static educe_status start_scale(scale_miner *miner, learn_scale model, learn_scale **scale) {
    learn_vocabulary *vocabulary = miner->vocabulary;
    arena *pool = model.kind == SCALE_RANK ? &vocabulary->letter_pool : &vocabulary->scale_pool;
    TRY(ARENA_ALLOCATE(miner->job, pool, model.grades, (size_t)miner->excerpt->size));
    TRY(VEC_PUSH(miner->job, vocabulary->scales, model));
    *scale = &vocabulary->scales.items[vocabulary->scales.count - 1];
    return EDUCE_OK;
}

static educe_status add_scale(scale_miner *miner, learn_scale model, size_t fewest_values) {
    AUTO_FREE number_list distinct = {0};
    for (size_t i = 0; i < miner->numbers.count; i++)
        if (isfinite(miner->numbers.items[i]))
            TRY(VEC_PUSH(miner->job, distinct, miner->numbers.items[i]));
    VEC_SORT(distinct, compare_doubles);
    size_t count = 0;
    for (size_t i = 0; i < distinct.count; i++)
        if (!count || distinct.items[i] != distinct.items[count - 1])
            distinct.items[count++] = distinct.items[i];
    distinct.count = count;
    if (count < fewest_values)
        return EDUCE_OK;

    learn_scale *scale;
    model.cost += log2f((float)miner->excerpt->columns.count);
    TRY(start_scale(miner, model, &scale));
    TRY(choose_cuts(miner->job, &distinct, scale));
    AUTO_FREE uint16_t *grades = NULL;
    TRY(ALLOCATE(miner->job, grades, miner->numbers.count));
    for (size_t i = 0; i < miner->numbers.count; i++)
        grades[i] = grade_of(scale, miner->numbers.items[i]);
    for (int32_t at = 0; at < miner->excerpt->size; at++)
        scale->grades[at] = grades[model.column->value_at[at]];
    return EDUCE_OK;
}

/* Returns whether most values are numbers. */
static bool read_numbers(scale_miner *miner, const learn_column *column) {
    size_t found = 0;
    for (size_t i = 0; i < miner->numbers.count; i++) {
        sequence_text text = learn_value(column, i);
        double *number = &miner->numbers.items[i];
        if (!letter_parse_number(text.bytes, text.size, column->decimal_comma, number))
            *number = NAN;
        found += !isnan(*number);
    }
    return 2 * found > miner->numbers.count;
}

/* Up to the first line break, where a regex's dot stops. */
static void read_lengths(scale_miner *miner, const learn_column *column) {
    for (size_t i = 0; i < miner->numbers.count; i++) {
        sequence_text text = learn_value(column, i);
        size_t length = 0;
        for (size_t at = 0; at < text.size && text.bytes[at] != '\n'; at++)
            length += !utf8_continues((uint8_t)text.bytes[at]);
        miner->numbers.items[i] = (double)MIN(length, 10000);
    }
}

/* The text that stands before a number, or the unit after it. */
typedef struct {
    sequence_text text;
    bool follows;
    bool is_code; /* it comes with leading zeros, or is hidden */
    uint32_t count;
    uint64_t residues; /* which values it has, modulo 61 */
} number_context;

typedef struct {
    map64 numbers;
    VEC(number_context) found;
} context_list;

static void release_contexts(context_list *contexts) {
    map_release(&contexts->numbers);
    free(contexts->found.items);
}

static bool is_letter(char c) {
    return learn_is_ascii_letter((uint8_t)c) || c == '_';
}

/* The digits at `at`, or those that end there if `backward`; NaN if there are none. */
static double number_at(sequence_text text, size_t at, bool backward, bool *is_code) {
    size_t begin = at, end = at;
    while (backward && begin && seq_is_digit(text.bytes[begin - 1]))
        begin--;
    while (!backward && end < text.size && seq_is_digit(text.bytes[end]))
        end++;
    *is_code |= end - begin > MOST_DIGITS || (end - begin > 1 && text.bytes[begin] == '0');
    double value = begin < end ? 0 : NAN;
    for (; begin < end; begin++)
        value = value * 10 + (text.bytes[begin] - '0');
    return value;
}

static educe_status note_context(educe_job *job, context_list *contexts, number_context seen) {
    if (!seen.text.size || seen.text.size > LONGEST_CONTEXT)
        return EDUCE_OK;
    uint64_t key = hash_bytes(seen.text.bytes, seen.text.size) + seen.follows;
    uint32_t number = map_get(&contexts->numbers, key);
    if (number == MAP_NONE) {
        TRY(map_put(job, &contexts->numbers, key, (uint32_t)contexts->found.count));
        return VEC_PUSH(job, contexts->found, seen);
    }
    number_context *known = &contexts->found.items[number];
    known->count++;
    known->is_code |= seen.is_code;
    known->residues |= seen.residues;
    return EDUCE_OK;
}

static bool is_sign_or_space(char c) {
    return c >= ' ' && c <= '~' && !is_letter(c) && !seq_is_digit(c);
}

/* A word and up to three signs or spaces, as in "status=", or two or three of those alone. Empty if
 * there is no such thing before `end`. */
static sequence_text name_before(sequence_text text, size_t end) {
    size_t signs = end;
    while (signs && end - signs < 3 && is_sign_or_space(text.bytes[signs - 1]))
        signs--;
    size_t begin = signs;
    while (begin && is_letter(text.bytes[begin - 1]))
        begin--;
    return (sequence_text){text.bytes + begin, signs < end && end - begin > 1 ? end - begin : 0};
}

/* Such as "ms" or "%", perhaps after a space. */
static sequence_text unit_after(sequence_text text, size_t begin, bool may_be_apart) {
    size_t first = begin + (may_be_apart && begin < text.size && text.bytes[begin] == ' '),
           end = first;
    while (end < text.size && (is_letter(text.bytes[end]) || text.bytes[end] == '%'))
        end++;
    return (sequence_text){text.bytes + begin, end > first ? end - begin : 0};
}

static educe_status note_contexts(educe_job *job, context_list *contexts, sequence_text text,
                                  learn_spans hidden) {
    for (size_t begin = 0, end; begin < text.size; begin = end + 1) {
        for (end = begin; end < text.size && seq_is_digit(text.bytes[end]);)
            end++;
        if (begin == end || (begin && is_letter(text.bytes[begin - 1])))
            continue;
        number_context seen = {name_before(text, begin),
                               .is_code = learn_find_overlap(hidden, begin, end), .count = 1};
        double value = number_at(text, begin, false, &seen.is_code);
        seen.residues = seen.is_code ? 0 : UINT64_C(1) << (uint64_t)value % 61;
        TRY(note_context(job, contexts, seen));
        /* In "took 5 ms" the name is enough. */
        bool has_name = seen.text.size && is_letter(*seen.text.bytes);
        seen.text = unit_after(text, end, !has_name);
        seen.follows = true;
        TRY(note_context(job, contexts, seen));
    }
    return EDUCE_OK;
}

/* The largest number next to the context in each value. Returns false if some are codes. */
static bool read_inside(scale_miner *miner, const learn_column *column, number_context context) {
    for (size_t i = 0; i < miner->numbers.count; i++) {
        sequence_text text = learn_value(column, i);
        double largest = NAN;
        const char *found = text.bytes, *end = text.bytes + text.size;
        for (;
             (found = memmem(found, (size_t)(end - found), context.text.bytes, context.text.size));
             found++) {
            size_t at = (size_t)(found - text.bytes) + (context.follows ? 0 : context.text.size);
            largest = fmax(largest, number_at(text, at, context.follows, &context.is_code));
        }
        miner->numbers.items[i] = largest;
    }
    return !context.is_code;
}

static int commonest_first(const void *a, const void *b) {
    const number_context *first = a, *second = b;
    if (first->count != second->count)
        return COMPARE(second->count, first->count);
    int order =
        memcmp(first->text.bytes, second->text.bytes, MIN(first->text.size, second->text.size));
    return order ? order
                 : COMPARE(first->text.size + first->follows, second->text.size + second->follows);
}

static educe_status mine_inside(scale_miner *miner, const learn_column *column) {
    AUTO(release_contexts) context_list contexts = {0};
    size_t count = miner->numbers.count, scouted = 0, taken = 0;
    for (size_t i = 0; i < count; i += count / SCOUTED_VALUES + 1, scouted++)
        TRY(note_contexts(miner->job, &contexts, learn_value(column, i),
                          learn_hidden_in(column, i)));
    VEC_SORT(contexts.found, commonest_first);
    for (size_t i = 0; i < contexts.found.count && taken < MOST_CONTEXTS; i++) {
        number_context context = contexts.found.items[i];
        if (context.is_code || __builtin_popcountll(context.residues) < 4 || context.count < 10)
            continue;
        learn_scale model = {SCALE_INSIDE, column, context.text, context.follows,
                             .cost = INSIDE_COST + log2f((float)++taken) +
                                     0.5F * log2f(1 + (float)scouted / (float)context.count)};
        if (read_inside(miner, column, context))
            TRY(add_scale(miner, model, 4));
    }
    return EDUCE_OK;
}

static educe_status mine_column(scale_miner *miner, const learn_column *column) {
    TRY(VEC_RESIZE(miner->job, miner->numbers, column->values.keys.count));
    if (read_numbers(miner, column))
        return 2 * column->hidden.count > miner->numbers.count || column->has_unclear_numbers
                   ? EDUCE_OK
                   : add_scale(miner, (learn_scale){SCALE_NUMBER, column, .cost = 0}, 3);
    TRY(mine_inside(miner, column));
    read_lengths(miner, column);
    return add_scale(miner, (learn_scale){SCALE_LENGTH, column, .cost = LENGTH_COST},
                     FEWEST_LENGTHS);
}

/* A parameter lies midway between two labels. */
static educe_status mine_ranks(scale_miner *miner, learn_places labelled) {
    const learn_excerpt *excerpt = miner->excerpt;
    AUTO_FREE vec_u64 ranks = {0};
    for (int32_t i = 0; i < labelled.count; i++)
        TRY(VEC_PUSH(miner->job, ranks, learn_rank_at(excerpt, labelled.at[i])));
    VEC_SORT(ranks, compare_u64);
    size_t cuts = MIN(ranks.count - 1, LEARN_MAX_CUTS);
    learn_scale *scale;
    TRY(start_scale(miner, (learn_scale){SCALE_RANK, .cost = RANK_COST}, &scale));
    for (size_t i = 0; i < cuts; i++) {
        const uint64_t *pair = &ranks.items[i * (ranks.count - 1) / cuts];
        uint64_t middle = (pair[0] + pair[1] + 1) / 2;
        TRY(add_cut(miner->job, scale, (learn_cut){(double)middle, false, log2f((float)cuts)}));
    }
    for (int32_t at = 0; at < excerpt->size; at++)
        scale->grades[at] = grade_of(scale, (double)learn_rank_at(excerpt, at));
    return EDUCE_OK;
}

static void release_miner(scale_miner *miner) {
    free(miner->numbers.items);
}

educe_status learn_mine_scales(educe_job *job, const learn_excerpt *excerpt,
                               learn_vocabulary *vocabulary) {
    AUTO(release_miner) scale_miner miner = {job, excerpt, vocabulary, {0}};
    for (size_t i = 0; i < excerpt->columns.count && !learn_unit_is_letter(excerpt->unit); i++) {
        if (!excerpt->columns.items[i].has_arrays)
            TRY(mine_column(&miner, &excerpt->columns.items[i]));
        TRY(job_check(job));
    }
    return EDUCE_OK;
}

educe_status learn_mine_ranks(educe_job *job, const learn_excerpt *excerpt, learn_places labelled,
                              learn_vocabulary *vocabulary) {
    size_t count = vocabulary->scales.count;
    if (count && vocabulary->scales.items[count - 1].kind == SCALE_RANK)
        free(vocabulary->scales.items[--vocabulary->scales.count].cuts.items);
    scale_miner miner = {job, excerpt, vocabulary, {0}};
    return labelled.count > 1 ? mine_ranks(&miner, labelled) : EDUCE_OK;
}
