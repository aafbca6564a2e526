#include "rule/sequence/values/clock.h"

#include "rule/sequence/data/survey.h"
#include "rule/sequence/kernels/bit_ranges.h"
#include "rule/sequence/values.h"

#include <math.h>

enum {
    BILLION = 1000000000,
    LONGEST_ADDITION = 8, /* bytes that tell whether a zone, a year or PM follows a time */
    ALL_ORDERS = (1 << SEQ_DATE_ORDERS) - 1,
    /* A step back by more than half a year or a day is a step into the next one. A straggler from
     * before the turn seems to lie nearly a whole one ahead. */
    HALF_YEAR = 183 * SEQ_DAY,
    NEARLY_A_YEAR = 335 * SEQ_DAY,
    NEARLY_A_DAY = 23 * 3600
};

educe_status seq_clock_init_lenient(educe_job *job, educe_data *data, const seq_key *key,
                                    seq_clock *clock) {
    *clock = (seq_clock){data, .lenient = true, .order = data->date_order};
    return seq_key_plan_init(job, data, key, ' ', &clock->plan);
}

void seq_clock_release(seq_clock *clock) {
    seq_key_plan_release(&clock->plan);
    spool_release(&clock->times);
    free(clock->found.parts.items);
}

void seq_clock_free(seq_clock *clock) {
    if (clock)
        seq_clock_release(clock);
    free(clock);
}

void seq_stamps_release(seq_stamps *stamps) {
    free(stamps->all.items);
    free(stamps->wanted.items);
    seq_keys_release(&stamps->keys);
}

static const char *name_of(const seq_clock *clock) {
    return clock->plan.key ? clock->plan.key->text : "the lines";
}

/* Seconds such as -1.5, 1,5 or 1.7e9. */
static bool parse_seconds(sequence_text text, seq_timestamp *stamp) {
    double seconds;
    if (!letter_parse_number(text.bytes, text.size, false, &seconds) || fabs(seconds) > 1e11)
        return false;
    *stamp =
        (seq_timestamp){(int64_t)floor(seconds),
                        (uint32_t)lround((seconds - floor(seconds)) * BILLION), .form = SEQ_EPOCH};
    return true;
}

/* The start of the last line that had a timestamp, as far as that depends on it. */
typedef struct {
    sequence_text start;
    seq_timestamp stamp;
} last_search;

/* In a busy log, most lines start with the same second as the one before. */
static seq_timestamp search_line(sequence_text line, unsigned forms, last_search *last) {
    if (last->start.size && line.size >= last->start.size &&
        !memcmp(line.bytes, last->start.bytes, last->start.size))
        return last->stamp;
    sequence_text found;
    last->start.size = 0;
    if (!seq_timestamp_find(line, forms, &last->stamp, &found))
        return (seq_timestamp){0};
    size_t size = (size_t)(found.bytes - line.bytes) + found.size + LONGEST_ADDITION;
    if (size <= line.size && last->stamp.form != SEQ_DATE_ONLY)
        last->start = (sequence_text){line.bytes, size};
    return last->stamp;
}

static educe_status read_stamp(educe_job *job, const seq_clock *clock, seq_piece *piece,
                               size_t item, sequence_text text, last_search *last,
                               seq_timestamp *stamp) {
    if (text.size && seq_timestamp_parse(text, clock->counts, stamp))
        return EDUCE_OK;
    *stamp = (seq_timestamp){0};
    if (clock->lenient)
        return EDUCE_OK;
    if (seq_trim(text).size && !parse_seconds(text, stamp) && !clock->forms) {
        job_fail(job, EDUCE_BAD_INPUT, "'%.*s' in %.200s is no time, or no date that exists",
                 SEQ_EXCERPT(text), name_of(clock));
        return seq_piece_blame_item(job, piece, item);
    }
    if (!stamp->form && clock->forms)
        *stamp = search_line(seq_piece_item(piece, item), clock->forms, last);
    return EDUCE_OK;
}

educe_status seq_clock_read_as_written(educe_job *job, const seq_clock *clock, seq_piece *piece,
                                       const uint64_t *wanted, seq_stamps *stamps) {
    stamps->all.count = 0;
    TRY(seq_piece_list(job, piece));
    TRY(VEC_RESIZE(job, stamps->all, piece->count));
    if (clock->plan.key)
        TRY(seq_keys_find(job, &clock->plan, piece, wanted, &stamps->keys));
    const sequence_text *texts = clock->plan.key ? stamps->keys.texts.all.items : NULL;
    last_search last = {0};
    for (size_t w = 0; w < bits_words(piece->count); w++)
        for (uint64_t rest = (wanted ? wanted[w] : UINT64_MAX) & bits_low(piece->count - w * 64);
             rest; rest &= rest - 1) {
            size_t item = w * 64 + (size_t)__builtin_ctzll(rest);
            TRY(read_stamp(job, clock, piece, item, texts ? texts[item] : (sequence_text){0}, &last,
                           &stamps->all.items[item]));
        }
    return EDUCE_OK;
}

static uint64_t date_of(const seq_timestamp *stamp) {
    return (uint64_t)stamp->numbers[0] << 32 | (uint64_t)stamp->numbers[1] << 16 |
           (uint64_t)stamp->numbers[2];
}

typedef struct {
    const seq_clock *clock;
    seq_stamps stamps;
    unsigned possible;
    uint64_t first_date;
    bool differ, orders_matter, dotted;
    int64_t first_day[SEQ_DATE_ORDERS], last_day[SEQ_DATE_ORDERS];
} order_search;

static void search_release(order_search *search) {
    seq_stamps_release(&search->stamps);
}

static void weigh(order_search *search, const seq_stamps *stamps) {
    for (size_t i = 0; i < stamps->all.count; i++) {
        const seq_timestamp *stamp = &stamps->all.items[i];
        if (!(stamp->orders & search->possible)) /* such a date is reported where it stands */
            continue;
        search->possible &= stamp->orders;
        for (seq_date_order order = 0; order < SEQ_DATE_ORDERS; order++) {
            int64_t day = search->possible >> order & 1 ? seq_timestamp_day(stamp, order) : 0;
            search->first_day[order] =
                search->first_date ? MIN(search->first_day[order], day) : day;
            search->last_day[order] = search->first_date ? MAX(search->last_day[order], day) : day;
        }
        search->first_date = search->first_date ? search->first_date : date_of(stamp);
        search->dotted = stamp->dotted;
        search->differ |= search->first_date != date_of(stamp);
        search->orders_matter |= stamp->numbers[0] != stamp->numbers[1];
    }
}

static bool day_and_month_are_open(const order_search *search) {
    return search->possible >> SEQ_MONTH_FIRST & 1 && search->possible >> SEQ_DAY_FIRST & 1;
}

static educe_status look_for_order(educe_job *job, void *context, seq_piece *piece, bool *done) {
    order_search *search = context;
    TRY(seq_clock_read_as_written(job, search->clock, piece, NULL, &search->stamps));
    weigh(search, &search->stamps);
    *done = __builtin_popcount(search->possible) == 1 ||
            (search->differ && !day_and_month_are_open(search));
    return EDUCE_OK;
}

/* Any 31/01/24 is also a date with the year first, as Spark writes it. The wrong one of these two
 * readings turns days into years, so the one that spans less time is taken. */
static bool is_year_first(const order_search *search) {
    bool shortest = search->possible >> SEQ_YEAR_FIRST & 1;
    for (seq_date_order order = 0; order < SEQ_YEAR_FIRST; order++)
        if (search->possible >> order & 1)
            shortest &= search->last_day[SEQ_YEAR_FIRST] - search->first_day[SEQ_YEAR_FIRST] <
                        search->last_day[order] - search->first_day[order];
    return shortest;
}

static educe_status fail_order(educe_job *job, const seq_clock *clock) {
    return job_fail(
        job, EDUCE_BAD_INPUT,
        "the dates of %.200s do not show whether the day or the month comes first; give "
        "--date-order dmy or --date-order mdy",
        name_of(clock));
}

static educe_status settle_order(educe_job *job, seq_clock *clock, const seq_stamps *at_hand) {
    AUTO(search_release) order_search search = {.clock = clock, .possible = ALL_ORDERS};
    seq_survey_end end;
    TRY(seq_survey(job, clock->data, look_for_order, &search, &end));
    if (end == SEQ_SURVEY_SAW_PART)
        weigh(&search, at_hand);
    if (search.dotted && day_and_month_are_open(&search))
        search.possible &= ~(1U << SEQ_MONTH_FIRST);
    bool year_first = is_year_first(&search), open = !year_first && day_and_month_are_open(&search);
    if (open && search.differ && search.orders_matter)
        return fail_order(job, clock);
    if (!search.differ && !search.dotted && end == SEQ_SURVEY_SAW_PART &&
        __builtin_popcount(search.possible) > 1)
        atomic_store(&clock->only_date, search.first_date);
    int order = year_first ? SEQ_YEAR_FIRST : __builtin_ctz(search.possible);
    atomic_compare_exchange_strong(&clock->order, &(int){0}, order + 1);
    return EDUCE_OK;
}

educe_status seq_clock_read(educe_job *job, seq_clock *clock, seq_piece *piece,
                            const uint64_t *wanted, seq_stamps *stamps) {
    static const char *const ORDERS[] = {"month/day/year", "day/month/year", "year/month/day"};
    TRY(seq_clock_read_as_written(job, clock, piece, wanted, stamps));
    for (size_t item = 0; item < piece->count; item++) {
        seq_timestamp *stamp = &stamps->all.items[item];
        if (!stamp->orders)
            continue;
        if (!atomic_load(&clock->order))
            TRY(settle_order(job, clock, stamps));
        seq_date_order order = (seq_date_order)(atomic_load(&clock->order) - 1);
        uint64_t only_date = atomic_load(&clock->only_date);
        if (only_date && only_date != date_of(stamp))
            return fail_order(job, clock);
        if (!(stamp->orders >> order & 1)) {
            job_fail(job, EDUCE_BAD_INPUT,
                     "%d/%d/%d does not exist as %s, which the dates of %.200s are",
                     stamp->numbers[0], stamp->numbers[1], stamp->numbers[2], ORDERS[order],
                     name_of(clock));
            return seq_piece_blame_item(job, piece, item);
        }
        stamp->seconds += seq_timestamp_day(stamp, order) * SEQ_DAY;
        stamp->orders = 0;
    }
    return EDUCE_OK;
}

educe_status seq_clock_read_enough(educe_job *job, seq_clock *clock, seq_piece *piece,
                                   const uint64_t *wanted, seq_stamps *stamps) {
    if (!wanted)
        return seq_clock_read(job, clock, piece, NULL, stamps);
    stamps->wanted.count = 0;
    TRY(VEC_APPEND(job, stamps->wanted, wanted, bits_words(piece->count)));
    bits_set(stamps->wanted.items, piece->count - 1);
    TRY(seq_clock_read(job, clock, piece, stamps->wanted.items, stamps));
    for (EACH_BIT(item, stamps->wanted.items, piece->count)) {
        const seq_timestamp *stamp = &stamps->all.items[item];
        if (!stamp->form || stamp->yearless || stamp->form == SEQ_TIME_ONLY)
            return seq_clock_read(job, clock, piece, NULL, stamps);
    }
    return EDUCE_OK;
}

static void count_turns(seq_clock_hand *hand, int64_t written, int64_t back, int64_t ahead) {
    if (hand->has_written)
        hand->turns += (written < hand->written - back) - (written > hand->written + ahead);
    hand->written = written;
    hand->has_written = true;
}

/* A year has a 29th of February only if that is seen. */
static int64_t place_in_year(seq_clock_hand *hand, int64_t written) {
    const int64_t march = seq_days_to(SEQ_LEAP_YEAR, 3, 1) * SEQ_DAY;
    count_turns(hand, written, HALF_YEAR, NEARLY_A_YEAR);
    bool is_leap = hand->leap_days && hand->last_leap_turn == hand->turns;
    if (!is_leap && written < march && written >= march - SEQ_DAY) {
        hand->leap_days++;
        hand->last_leap_turn = hand->turns;
        is_leap = true;
    }
    int64_t days = hand->turns * 365 + hand->leap_days - (written >= march || is_leap);
    return written + days * SEQ_DAY;
}

void seq_clock_advance(seq_clock_hand *hand, const seq_stamps *stamps, int64_t *times) {
    /* Nanoseconds reach from 1678 to 2262. */
    const int64_t latest = INT64_MAX / BILLION - 1, earliest = -latest;
    int64_t time = hand->started ? hand->time : SEQUENCE_NO_TIME;
    for (size_t i = 0; i < stamps->all.count; times[i++] = time) {
        const seq_timestamp *stamp = &stamps->all.items[i];
        int64_t seconds = stamp->seconds;
        if (!stamp->form)
            continue;
        if (stamp->yearless) {
            seconds = place_in_year(hand, seconds);
        } else if (stamp->form == SEQ_TIME_ONLY) {
            count_turns(hand, seconds, SEQ_DAY / 2, NEARLY_A_DAY);
            seconds += hand->turns * SEQ_DAY;
        }
        time = MAX(MIN(seconds, latest), earliest) * BILLION + stamp->nanoseconds;
    }
    hand->time = time;
    hand->started = true;
}
