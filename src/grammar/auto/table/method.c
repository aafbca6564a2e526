/* The table parses all its samples again and again, so it takes only a few as lessons: first a
 * spread of them, and then those that it misses. */
#include "grammar/auto/table/method.h"

#include "grammar/auto/table/publish.h"
#include "grammar/auto/table/resume.h"
#include "grammar/auto/table/search.h"

enum {
    MAX_LESSON_SIZE = 128 << 10, /* the chart is too slow beyond */
    LESSON_BYTES = 16 << 10,     /* added at once */
    MAX_INSTALMENTS = 8
};

static educe_status start(inquiry *asking, void **state) {
    learner *l = NULL;
    TRY(ALLOCATE(asking->job, l, 1));
    *state = l;
    return auto_learner_start(l, asking);
}

/* Every so many of the samples from the shortest on, so that they come to about LESSON_BYTES. */
static educe_status spread_of(educe_job *job, const string_list *samples, string_list *spread) {
    size_t fitting = 0, bytes = 0;
    while (fitting < samples->count && samples->items[fitting].size <= MAX_LESSON_SIZE)
        bytes += samples->items[fitting++].size;
    for (size_t i = 0; i < fitting; i += 1 + bytes / LESSON_BYTES)
        TRY(VEC_PUSH(job, *spread, samples->items[i]));
    return EDUCE_OK;
}

static educe_status add_missed_lessons(learner *l, const string_list *samples, bool *added) {
    AUTO(map_release) map64 known = {0};
    AUTO_FREE text_buffer letters = {0};
    size_t bytes = 0, before = l->samples.count;
    for (size_t i = 0; i < before; i++)
        auto_is_new(l, &known, word_hash(l->samples.items[i]));
    for (size_t i = 0; i < samples->count && samples->items[i].size <= MAX_LESSON_SIZE &&
                       bytes < LESSON_BYTES && auto_may_test(l);
         i++) {
        letters.size = 0;
        auto_letters_encode(&l->letters, samples->items[i], &letters);
        word sample = auto_buffer_word(l, &letters);
        if (auto_count(&known, word_hash(sample)) || auto_parses(l, sample))
            continue;
        TRY(VEC_PUSH(l->job, l->samples, auto_keep(l, sample)));
        bytes += sample.size;
    }
    VEC_SORT(l->samples, auto_compare_words);
    *added = l->samples.count > before;
    return l->status;
}

static educe_status begin(learner *l, const string_list *samples) {
    AUTO_FREE string_list surveyed = {0}, lessons = {0};
    TRY(spread_of(l->job, samples, &lessons));
    TRY(spread_of(l->job, &l->inquiry->corpus, &surveyed));
    if (!lessons.count) {
        l->inquiry->gave_up = true;
        return EDUCE_OK;
    }
    if (l->inquiry->start) {
        TRY(auto_set_samples(l, &lessons));
        TRY(auto_resume(l, l->inquiry->start));
        if (!l->inquiry->gave_up)
            auto_carry_on(l);
        return l->status;
    }
    TRY(auto_set_samples(l, &surveyed));
    auto_study_samples(l);
    TRY(auto_set_samples(l, &lessons));
    auto_search(l);
    return l->status;
}

static educe_status learn(void *state, const string_list *samples) {
    learner *l = state;
    inquiry *asking = l->inquiry;
    bool was_cut_short = l->was_cut_short;
    if (!l->samples.count)
        TRY(begin(l, samples));
    for (size_t i = 0; i < MAX_INSTALMENTS && !asking->gave_up && inquiry_may_grow(asking); i++) {
        bool added = false;
        TRY(add_missed_lessons(l, samples, &added));
        if (!added && (i || !was_cut_short))
            break;
        auto_carry_on(l);
    }
    l->was_cut_short = asking->end != EDUCE_LEARNING_FINISHED;
    return l->status;
}

static educe_status reject(void *state, const string_list *invalid, bool insists) {
    learner *l = state;
    for (size_t i = 0; i < invalid->count && auto_may_test(l); i++)
        auto_reject(l, auto_encode(l, invalid->items[i]));
    if (!insists)
        auto_stabilise(l);
    return l->status;
}

static educe_status publish(educe_job *job, void *state, educe_grammar **out) {
    learner *l = state;
    if (l->inquiry->start && !l->has_resumed)
        return EDUCE_OK;
    auto_checkpoint(l);
    auto_restore(l, COPY_CHECKPOINT);
    return auto_publish(job, l, out);
}

static void release(void *state) {
    auto_learner_release(state);
    free(state);
}

const auto_method table_method = {"table", true, start, learn, reject, publish, release};
