#include "rule/learn/expression/far_counts.h"

#include "rule/learn/index/index.h"

/* On the search's clock, whose unit is about a nanosecond. */
enum {
    RANK_WORK = 150,
    PROBE_WORK = 5
};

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
