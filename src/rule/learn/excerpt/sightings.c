/* Finds in the index the lines between the windows that condense.c would find by a pass. */
#include "rule/learn/excerpt/excerpt.h"

#include "base/map.h"
#include "rule/learn/index/index.h"

enum {
    /* Terms that occur fewer times are mostly names and identifiers, of which there is no end. */
    FEW_OCCURRENCES = 16,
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
