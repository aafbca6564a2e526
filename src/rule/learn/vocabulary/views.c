/* What `with same` and durations can be about: the fields that name something which comes back,
 * such as a user or an address, and the round lengths of time. */
#include "rule/learn/vocabulary/miner.h"

#include <math.h>

enum {
    FEWEST_KEYS = 4, /* fewer are categories, and are tested by name */
    LONGEST_KEY = 64,
    SAMPLED_GAPS = 255
};

#define MILLISECOND INT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* The multiples of each unit that people name, and those that they name most. */
static const struct {
    int64_t unit;
    int16_t counts[32], favourites[8];
} UNITS[] = {{MILLISECOND, {1, 2, 5, 10, 20, 50, 100, 200, 250, 300, 500, 750}, {100, 500}},
             {SECOND,
              {1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 45, 50, 60, 75, 90, 100},
              {1, 5, 10, 30, 60}},
             {MINUTE,
              {2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 45, 50, 60, 75, 90},
              {2, 5, 10, 15, 30, 60}},
             {HOUR, {2, 3, 4, 5, 6, 8, 10, 12, 16, 18, 20, 24, 30, 36}, {2, 4, 12, 24}},
             {DAY,
              {2,  3,  4,  5,  6,  7,  8,  10, 12,  14,  15,  18,  20,  21,  25, 28,
               30, 35, 40, 45, 50, 60, 75, 90, 100, 120, 150, 180, 270, 365, 730},
              {2, 3, 7, 14, 30, 90, 365}}};

/* In bits. Only the durations within a few orders of the data's own compete. */
#define FAVOURITE_COST 3.5F
#define DURATION_COST 6.0F

static void list_durations(learn_vocabulary *vocabulary) {
    for (size_t unit = 0; unit < COUNT_OF(UNITS); unit++) {
        const int16_t *favourite = UNITS[unit].favourites;
        for (const int16_t *count = UNITS[unit].counts; *count; favourite += *favourite == *count++)
            vocabulary->durations[vocabulary->duration_count++] = (learn_duration){
                *count * UNITS[unit].unit, *favourite == *count ? FAVOURITE_COST : DURATION_COST};
    }
}

/* The windows that hold about 4, 40 and 400 positions, at the median pace. */
static void choose_usual_windows(const learn_excerpt *excerpt, learn_vocabulary *vocabulary) {
    for (int32_t window = 0, span = 4; window < LEARN_USUAL_WINDOWS && span < excerpt->size;
         span *= 10) {
        uint64_t gaps[SAMPLED_GAPS];
        for (int64_t i = 0; i < SAMPLED_GAPS; i++) {
            int32_t at = (int32_t)(i * (excerpt->size - span) / SAMPLED_GAPS);
            int64_t first = excerpt->times[at],
                    last = excerpt->times[MIN(at + span, excerpt->record_last[at])];
            gaps[i] = last > first ? (uint64_t)last - (uint64_t)first : 0;
        }
        qsort(gaps, SAMPLED_GAPS, sizeof *gaps, compare_u64);
        int32_t size = window ? vocabulary->usual_windows[window - 1] + 1 : 1;
        while (size <= vocabulary->duration_count &&
               (vocabulary->durations[size - 1].cost > FAVOURITE_COST ||
                (uint64_t)vocabulary->durations[size - 1].nanoseconds < gaps[SAMPLED_GAPS / 2]))
            size++;
        if (size <= vocabulary->duration_count)
            vocabulary->usual_windows[window++] = size;
    }
}

/* How many keys the column has, or 0 if its values are sentences, measurements or seldom repeated.
 */
static size_t count_keys(const learn_excerpt *excerpt, const learn_column *column) {
    size_t count = column->values.keys.count, unfit = 0, filled = 0;
    for (size_t i = 0; i < count; i++) {
        sequence_text text = learn_value(column, i);
        double number;
        unfit += text.size > LONGEST_KEY ||
                 (letter_parse_number(text.bytes, text.size, column->decimal_comma, &number) &&
                  number != floor(number));
    }
    for (int32_t at = 0; at < excerpt->size; at++)
        filled += learn_value(column, column->value_at[at]).size > 0;
    bool is_key = column->name && !column->has_arrays && count >= FEWEST_KEYS &&
                  10 * unfit < count && 3 * count <= 2 * filled;
    return is_key ? count : 0;
}

static uint32_t key_at(const learn_column *column, int32_t at) {
    return column ? column->value_at[at] : 0;
}

static int by_key(const void *a, const void *b, void *column) {
    int32_t first = *(const int32_t *)a, second = *(const int32_t *)b;
    int order = COMPARE(key_at(column, first), key_at(column, second));
    return order ? order : COMPARE(first, second);
}

static educe_status add_view(educe_job *job, const learn_excerpt *excerpt,
                             const learn_column *column, learn_vocabulary *vocabulary) {
    learn_view *view = &vocabulary->views[vocabulary->view_count++];
    int32_t **arrays[] = {&view->position_at, &view->place_of, &view->group_first,
                          &view->group_last};
    view->column = column;
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        TRY(ARENA_ALLOCATE(job, &vocabulary->scale_pool, *arrays[i], (size_t)excerpt->size));
    int32_t *order = view->position_at;
    for (int32_t at = 0; at < excerpt->size; at++)
        order[at] = at;
    for (int32_t first = 0; first < excerpt->size && column;
         first = excerpt->record_last[first] + 1)
        qsort_r(order + first, (size_t)(excerpt->record_last[first] - first) + 1, sizeof *order,
                by_key, (void *)column);
    for (int32_t first = 0, end = 1; first < excerpt->size; first = end++) {
        while (end <= excerpt->record_last[first] &&
               key_at(column, order[end]) == key_at(column, order[first]))
            end++;
        for (int32_t place = first; place < end; place++) {
            view->place_of[order[place]] = place;
            view->group_first[order[place]] = first;
            view->group_last[order[place]] = end - 1;
        }
    }
    return job_check(job);
}

/* The fields with the most keys are taken, since those are the least likely to be categories. */
educe_status learn_mine_views(educe_job *job, const learn_excerpt *excerpt,
                              learn_vocabulary *vocabulary) {
    AUTO_FREE vec_u64 ranked = {0};
    for (size_t i = 0; i < excerpt->columns.count; i++) {
        size_t keys = count_keys(excerpt, &excerpt->columns.items[i]);
        if (keys)
            TRY(VEC_PUSH(job, ranked, map_pair(UINT32_MAX - (uint32_t)keys, (uint32_t)i)));
    }
    if (excerpt->times) {
        list_durations(vocabulary);
        choose_usual_windows(excerpt, vocabulary);
    }
    if (!excerpt->times && !ranked.count)
        return EDUCE_OK;
    VEC_SORT(ranked, compare_u64);
    TRY(add_view(job, excerpt, NULL, vocabulary));
    for (size_t i = 0; i < MIN(ranked.count, LEARN_MOST_VIEWS - 1); i++)
        TRY(add_view(job, excerpt, &excerpt->columns.items[(uint32_t)ranked.items[i]], vocabulary));
    return EDUCE_OK;
}
