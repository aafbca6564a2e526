#include "rule/learn/index/far.h"

#include "base/map.h"

enum {
    /* Terms that occur fewer times are mostly names and identifiers, of which there is no end. */
    FEW_OCCURRENCES = 16,
    /* On the search's clock, whose unit is about a nanosecond. */
    RANK_WORK = 150,
    PROBE_WORK = 5,
    LOOKS_PER_LINE = 8 /* at the index, for each line of room: terms share their lines */
};

typedef struct {
    const educe_learn_index *index;
    const learn_stretch *windows;
    size_t window_count;
    map64 kept;
    vec_u64 *ordinals;
    uint64_t looks;
} sighter;

static void sighter_release(sighter *s) {
    map_release(&s->kept);
}

static educe_status keep(educe_job *job, sighter *s, uint64_t ordinal) {
    if (map_get(&s->kept, ordinal) != MAP_NONE)
        return EDUCE_OK;
    TRY(map_put(job, &s->kept, ordinal, 0));
    return VEC_PUSH(job, *s->ordinals, ordinal);
}

static educe_status sight_term(educe_job *job, sighter *s, const posting_list *list) {
    postings all = learn_index_postings(s->index);
    uint64_t total = sequence_count(s->index->data), from = 0, ends[2];
    for (size_t next = 0; from < total; s->looks++) {
        TRY(postings_ends(job, &all, list, from, total, ends));
        if (ends[0] == POSTINGS_NONE)
            break;
        while (next < s->window_count && s->windows[next].end <= ends[0])
            next++;
        learn_stretch window =
            next < s->window_count ? s->windows[next] : (learn_stretch){total, total};
        if (ends[0] < window.begin) {
            TRY(postings_ends(job, &all, list, ends[0], window.begin, ends));
            TRY(keep(job, s, ends[0]));
            TRY(keep(job, s, ends[1]));
        }
        from = window.end;
    }
    return job_check(job);
}

/* The terms stand in this order: few occurrences, many, one. */
static unsigned tier_of(const index_term *term) {
    return term->list.count == 1 ? 2 : term->list.count >= FEW_OCCURRENCES;
}

static educe_status find_tier(educe_job *job, const educe_learn_index *index, unsigned tier,
                              uint64_t *first) {
    *first = 0;
    for (uint64_t high = learn_index_term_count(index); *first < high;) {
        uint64_t middle = *first + (high - *first) / 2;
        const index_term *term;
        TRY(learn_index_term(job, index, middle, &term));
        if (tier_of(term) < tier)
            *first = middle + 1;
        else
            high = middle;
    }
    return EDUCE_OK;
}

educe_status learn_index_sightings(educe_job *job, const educe_learn_index *index,
                                   const learn_stretch *windows, size_t window_count, uint64_t room,
                                   vec_u64 *ordinals) {
    static const unsigned EIGHTHS_FILLED[] = {2, 7, 8}; /* at the end of each tier */
    AUTO(sighter_release) sighter s = {index, windows, window_count, .ordinals = ordinals};
    for (unsigned tier = 0; tier < COUNT_OF(EIGHTHS_FILLED); tier++) {
        uint64_t next, end, lines = room * EIGHTHS_FILLED[tier] / 8;
        TRY(find_tier(job, index, tier, &next));
        TRY(find_tier(job, index, tier + 1, &end));
        for (; next < end && s.kept.count < lines && s.looks < lines * LOOKS_PER_LINE; next++) {
            const index_term *term;
            TRY(learn_index_term(job, index, next, &term));
            TRY(sight_term(job, &s, &term->list));
        }
    }
    return EDUCE_OK;
}

/* The term that a letter tests for, or NULL. */
static educe_status find_term(const educe_learn_index *index, const learn_space *space, learn_id id,
                              const index_term **term) {
    const learn_letter *letter = learn_letter_of(space, id);
    *term = NULL;
    if (!letter || letter->form != LEARN_PASSES)
        return EDUCE_OK;
    const letter_test *test = &letter->test;
    sequence_text text = {test->text, test->size};
    bool is_word = test->kind == LETTER_REGEX && text.size > 4 &&
                   memcmp(text.bytes, "\\b", 2) == 0 &&
                   memcmp(text.bytes + text.size - 2, "\\b", 2) == 0;
    /* A test of a value also holds for an array with that element, which is another term. */
    if (!is_word && (test->kind != LETTER_TEXT || letter->column->has_arrays))
        return EDUCE_OK;
    text = is_word ? (sequence_text){text.bytes + 2, text.size - 4} : text;
    return learn_index_find(space->job, index,
                            term_key(term_column_key(test->column), is_word, text), term);
}

/* A cut of the data, and that of the excerpt which has the same positions before it. */
typedef struct {
    uint64_t ordinal;
    int32_t position;
} excerpt_cut;

/* The events that are left out before a cut. That is the same throughout a run of the excerpt. */
typedef struct {
    uint64_t positions, events;
} omitted;

static educe_status count_omitted(const educe_learn_index *index, learn_space *space,
                                  const index_term *term, learn_places events, excerpt_cut cut,
                                  omitted *last) {
    uint64_t positions = cut.ordinal - (uint64_t)cut.position, rank;
    if (positions == last->positions || !term) {
        last->positions = positions;
        return EDUCE_OK;
    }
    postings all = learn_index_postings(index);
    space->work += RANK_WORK;
    TRY(postings_rank(space->job, &all, &term->list, cut.ordinal, &rank));
    int32_t held = 0;
    for (int32_t high = events.count; held < high;) {
        int32_t middle = held + (high - held) / 2;
        if (events.at[middle] < cut.position)
            held = middle + 1;
        else
            high = middle;
    }
    *last = (omitted){positions, rank - (uint64_t)held};
    return EDUCE_OK;
}

educe_status learn_index_complete_counts(const educe_learn_index *index, learn_space *space,
                                         excerpt_counts counts) {
    const learn_excerpt *excerpt = space->excerpt;
    const uint64_t *ordinals = excerpt->ordinals.items;
    bool ahead = counts.atom->look & LOOK_AHEAD;
    const index_term *term;
    TRY(find_term(index, space, counts.atom->left, &term));
    space->work += PROBE_WORK * (uint64_t)counts.probes.count;
    omitted near = {0}, far = {0};
    uint64_t first = 0, end = 0;
    for (int32_t i = 0; i < counts.probes.count; i++) {
        int32_t at = counts.probes.at[i];
        if (counts.values[i] == LEARN_FAR)
            continue;
        if (ordinals[at] < first || ordinals[at] >= end)
            TRY(learn_index_record(space->job, index, ordinals[at], &first, &end));
        excerpt_cut edge = ahead ? (excerpt_cut){end, excerpt->record_last[at] + 1}
                                 : (excerpt_cut){first, excerpt->record_first[at]};
        if (counts.to_stop && counts.to_stop[i] < LEARN_FAR) {
            edge.position = ahead ? at + counts.to_stop[i] : at - counts.to_stop[i];
            edge.ordinal = ordinals[edge.position];
        }
        TRY(count_omitted(index, space, term, counts.events, (excerpt_cut){ordinals[at], at},
                          &near));
        TRY(count_omitted(index, space, term, counts.events, edge, &far));
        uint64_t count = (uint64_t)counts.values[i] +
                         (ahead ? far.events - near.events : near.events - far.events);
        bool is_known = (term || near.positions == far.positions) && count < LEARN_ANYWHERE;
        counts.values[i] = is_known ? (int32_t)count : LEARN_FAR;
    }
    return EDUCE_OK;
}
