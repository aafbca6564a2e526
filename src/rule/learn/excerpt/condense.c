/* Chooses what to keep of data that is too large to hold.
 *
 * Windows are kept around the labels and around a sample of the data. Between two windows only the
 * first and the last line with each word are kept, the rarest words first. So from inside a window
 * the nearest occurrence of a word is still the true one, even if it is a million lines away. An
 * index knows those lines without a pass, and also how many lie between them. */
#include "rule/learn/excerpt/excerpt.h"

#include "base/bits.h"
#include "base/map.h"
#include "base/random.h"

enum {
    MOST_TEXTS = 500000,
    FEWEST_TEXTS = 4096,
    MOST_LETTERS = 1000000,
    MOST_TEXT_BYTES = 40 << 20,
    MOST_LABELS = 20000,
    SIZE_PROBES = 256,
    SHORTEST_REACH = 32,
    SAMPLE_WINDOWS = 256,
    /* With an index, reading the excerpt is most of the work, and each window costs lines for every
     * word. So the room and the sample are smaller, by these factors. */
    INDEXED_TEXT_SHRINKING = 8,
    INDEXED_LETTER_SHRINKING = 2,
    INDEXED_SAMPLE_SHRINKING = 4,
    MOST_WORDS = 1 << 20,
    MOST_SIGHTINGS = 1 << 23,
    FEWEST_OCCURRENCES = 2
};

/* How many positions may be kept. */
static educe_status find_room(educe_job *job, educe_data *data, uint64_t *room) {
    *room = MOST_LETTERS;
    if (learn_unit_is_letter(educe_data_get_unit(data)))
        return EDUCE_OK;
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    TRY(sequence_reader_new(job, data, NULL, &reader));
    uint64_t bytes = 1;
    for (uint64_t i = 0; i < SIZE_PROBES; i++) {
        sequence_item item;
        TRY(sequence_read(job, reader, i * sequence_count(data) / SIZE_PROBES, &item));
        bytes += item.text.size;
    }
    *room = MAX(MIN((uint64_t)MOST_TEXT_BYTES * SIZE_PROBES / bytes, MOST_TEXTS), FEWEST_TEXTS);
    return EDUCE_OK;
}

educe_status learn_label_room(educe_job *job, educe_data *data, size_t *labels) {
    uint64_t room;
    TRY(find_room(job, data, &room));
    uint64_t reach =
        learn_unit_is_letter(educe_data_get_unit(data)) ? 8 * SHORTEST_REACH : SHORTEST_REACH;
    *labels = sequence_count(data) <= room ? MOST_LABELS : MAX(room / (4 * reach), 100);
    return EDUCE_OK;
}

typedef VEC(learn_stretch) stretch_list;

static int compare_stretches(const void *a, const void *b) {
    return COMPARE(((const learn_stretch *)a)->begin, ((const learn_stretch *)b)->begin);
}

static uint64_t rank_in_region(const learn_region *seen, uint64_t index) {
    const learn_stretch *stretch = seen->stretches.items;
    for (; index >= stretch->end - stretch->begin; stretch++)
        index -= stretch->end - stretch->begin;
    return stretch->begin + index;
}

/* Three quarters of the sample come from the labelled region. */
static educe_status choose_sample(educe_job *job, const learn_excerpt *excerpt, uint64_t windows,
                                  uint64_t length, stretch_list *sample) {
    uint64_t total = sequence_count(excerpt->data);
    rng random = {0};
    for (int whole = 0; whole < 2; whole++) {
        uint64_t count = whole ? windows / 4 : windows * 3 / 4;
        uint64_t size = whole ? total : excerpt->seen.size;
        for (uint64_t i = 0; i < count; i++) {
            uint64_t index = i * size / count + rng_below(&random, size / count);
            uint64_t rank = whole ? index : rank_in_region(&excerpt->seen, index);
            uint64_t begin = sequence_ordinal_at_rank(excerpt->data, rank);
            TRY(VEC_PUSH(job, *sample, (learn_stretch){begin, MIN(begin + length, total)}));
        }
    }
    return EDUCE_OK;
}

static educe_status add_window(educe_job *job, const learn_excerpt *excerpt, learn_stretch centre,
                               stretch_list *windows) {
    uint64_t reach = (uint64_t)excerpt->reach, total = sequence_count(excerpt->data);
    return VEC_PUSH(
        job, *windows,
        (learn_stretch){centre.begin - MIN(centre.begin, reach), MIN(centre.end + reach, total)});
}

static void merge_windows(stretch_list *windows) {
    VEC_SORT(*windows, compare_stretches);
    size_t last = 0;
    for (size_t i = 1; i < windows->count; i++) {
        if (windows->items[i].begin > windows->items[last].end)
            windows->items[++last] = windows->items[i];
        windows->items[last].end = MAX(windows->items[last].end, windows->items[i].end);
    }
    windows->count = last + 1;
}

typedef struct {
    uint64_t count;
    uint32_t gap; /* the last one that it was seen in, from 1 */
    uint32_t sighting;
} word_record;

/* The first and the last ordinal of a word in one gap. */
typedef struct {
    uint64_t first, last;
    uint64_t rarity; /* the word's count, and then its number */
} word_sighting;

typedef struct {
    educe_job *job;
    map64 numbers;
    VEC(word_record) words;
    VEC(word_sighting) sightings;
    map64 sighting_numbers; /* by word and gap */
} word_census;

static void release_census(word_census *census) {
    map_release(&census->numbers);
    map_release(&census->sighting_numbers);
    free(census->words.items);
    free(census->sightings.items);
}

static educe_status see_word(word_census *census, uint64_t hash, uint32_t gap, uint64_t ordinal) {
    uint32_t number = map_get(&census->numbers, hash);
    if (number == MAP_NONE) {
        if (census->words.count == MOST_WORDS)
            return EDUCE_OK;
        number = (uint32_t)census->words.count;
        TRY(map_put(census->job, &census->numbers, hash, number));
        TRY(VEC_PUSH(census->job, census->words, (word_record){0}));
    }
    word_record *word = &census->words.items[number];
    word->count++;
    if (word->gap != gap) {
        /* Grouped data is read in file order, which returns to a gap many times. */
        uint32_t known = map_get(&census->sighting_numbers, map_pair(number, gap));
        if (known == MAP_NONE) {
            if (census->sightings.count == MOST_SIGHTINGS)
                return EDUCE_OK;
            known = (uint32_t)census->sightings.count;
            TRY(map_put(census->job, &census->sighting_numbers, map_pair(number, gap), known));
            TRY(VEC_PUSH(census->job, census->sightings,
                         (word_sighting){ordinal, ordinal, number}));
        }
        word->gap = gap;
        word->sighting = known;
    }
    word_sighting *sighting = &census->sightings.items[word->sighting];
    sighting->first = MIN(sighting->first, ordinal);
    sighting->last = MAX(sighting->last, ordinal);
    return EDUCE_OK;
}

static bool is_letter(uint8_t byte) {
    return learn_is_ascii_letter(byte) || byte >= 0x80;
}

/* A word starts with a letter and has at most two digits, which leaves out most identifiers. */
static educe_status see_words(word_census *census, sequence_text text, uint32_t gap,
                              uint64_t ordinal) {
    const uint8_t *at = (const uint8_t *)text.bytes, *end = at + text.size;
    while (at < end) {
        const uint8_t *start = at;
        uint64_t hash = 0, digits = 0;
        for (; at < end && (is_letter(*at) || (unsigned)(*at - '0') < 10); at++) {
            hash = hash * 0x100000001b3U + *at;
            digits += *at <= '9';
        }
        if (at == start)
            at++;
        else if (is_letter(*start) && digits <= 2)
            TRY(see_word(census, hash, gap, ordinal));
    }
    return EDUCE_OK;
}

/* The number of the gap that holds an ordinal, from 1, or 0 inside a window. */
static uint32_t gap_of(const stretch_list *windows, uint64_t ordinal) {
    size_t low = 0, high = windows->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (windows->items[middle].end <= ordinal)
            low = middle + 1;
        else
            high = middle;
    }
    return low < windows->count && windows->items[low].begin <= ordinal ? 0 : (uint32_t)low + 1;
}

static educe_status take_census(word_census *census, educe_data *data,
                                const stretch_list *windows) {
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    TRY(sequence_reader_new(census->job, data, NULL, &reader));
    uint64_t total = sequence_count(data);
    for (uint64_t place = 0; place < total; place++) {
        if (place % 16384 == 0)
            TRY(job_progress(census->job, "finding rare words", place, total));
        uint64_t ordinal = sequence_ordinal_at_place(data, place);
        uint32_t gap = gap_of(windows, ordinal);
        if (!gap)
            continue;
        sequence_item item;
        TRY(sequence_read(census->job, reader, place, &item));
        TRY(see_words(census, item.text, gap, ordinal));
    }
    return EDUCE_OK;
}

static int compare_rarity(const void *a, const void *b) {
    const word_sighting *first = a, *second = b;
    return first->rarity != second->rarity ? COMPARE(first->rarity, second->rarity)
                                           : COMPARE(first->first, second->first);
}

static educe_status keep_rare_words(educe_job *job, educe_data *data, const stretch_list *windows,
                                    uint64_t room, vec_u64 *ordinals) {
    AUTO(release_census) word_census census = {.job = job};
    TRY(take_census(&census, data, windows));
    for (size_t i = 0; i < census.sightings.count; i++) {
        word_sighting *sighting = &census.sightings.items[i];
        uint64_t count = census.words.items[sighting->rarity].count;
        /* Words that occur once are mostly noise, and come last. */
        sighting->rarity += (count < FEWEST_OCCURRENCES ? UINT32_MAX : count) * MOST_WORDS;
    }
    VEC_SORT(census.sightings, compare_rarity);
    AUTO(map_release) map64 kept = {0};
    for (size_t i = 0; i < 2 * census.sightings.count && kept.count < room; i++) {
        const word_sighting *sighting = &census.sightings.items[i / 2];
        uint64_t ordinal = i % 2 ? sighting->last : sighting->first;
        if (map_get(&kept, ordinal) != MAP_NONE)
            continue;
        TRY(map_put(job, &kept, ordinal, 0));
        TRY(VEC_PUSH(job, *ordinals, ordinal));
    }
    return EDUCE_OK;
}

static educe_status keep_stretch(educe_job *job, learn_stretch stretch, vec_u64 *ordinals) {
    for (uint64_t ordinal = stretch.begin; ordinal < stretch.end; ordinal++)
        TRY(VEC_PUSH(job, *ordinals, ordinal));
    return EDUCE_OK;
}

static educe_status mark_sample(educe_job *job, const stretch_list *sample,
                                learn_excerpt *excerpt) {
    TRY(VEC_RESIZE(job, excerpt->sampled, bits_words(excerpt->ordinals.count)));
    for (size_t i = 0; i < sample->count; i++) {
        size_t first = (size_t)learn_excerpt_find(excerpt, sample->items[i].begin);
        for (size_t offset = 0; offset < sample->items[i].end - sample->items[i].begin; offset++)
            bits_set(excerpt->sampled.items, first + offset);
    }
    return EDUCE_OK;
}

educe_status learn_choose_positions(educe_job *job, educe_data *data, const label_set *labels,
                                    const vec_u32 *examples, learn_excerpt *excerpt) {
    uint64_t room;
    TRY(find_room(job, data, &room));
    bool has_words = !learn_unit_is_letter(excerpt->unit);
    uint64_t sample_windows = SAMPLE_WINDOWS;
    if (excerpt->index) {
        sample_windows /= INDEXED_SAMPLE_SHRINKING;
        room = MIN(room, MAX(room / (has_words ? INDEXED_TEXT_SHRINKING : INDEXED_LETTER_SHRINKING),
                             examples->count * 4 * SHORTEST_REACH));
    }
    if (sequence_count(data) <= room)
        return keep_stretch(job, (learn_stretch){0, sequence_count(data)}, &excerpt->ordinals);

    uint64_t for_windows = has_words ? room * 2 / 3 : room * 3 / 2;
    uint64_t sample_length = MAX(room / 8 / sample_windows, 1);
    excerpt->reach = (int32_t)MAX(for_windows / (examples->count + sample_windows) / 2, 1);
    AUTO_FREE stretch_list sample = {0}, windows = {0};
    TRY(choose_sample(job, excerpt, sample_windows, sample_length, &sample));
    for (size_t i = 0; i < sample.count; i++)
        TRY(add_window(job, excerpt, sample.items[i], &windows));
    for (size_t i = 0; i < examples->count; i++) {
        uint64_t ordinal = labels->ordinals.items[examples->items[i]];
        TRY(add_window(job, excerpt, (learn_stretch){ordinal, ordinal + 1}, &windows));
    }
    merge_windows(&windows);
    for (size_t i = 0; i < windows.count; i++)
        TRY(keep_stretch(job, windows.items[i], &excerpt->ordinals));
    if (excerpt->index)
        TRY(learn_index_sightings(job, excerpt->index, windows.items, windows.count, room / 2,
                                  &excerpt->ordinals));
    else if (has_words)
        TRY(keep_rare_words(job, data, &windows, room / 2, &excerpt->ordinals));
    VEC_SORT(excerpt->ordinals, compare_u64);
    return mark_sample(job, &sample, excerpt);
}
