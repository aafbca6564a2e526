#include "grammar/auto/table/learner.h"

#include "grammar/auto/table/prior.h"

/* Every edit is checked against the evidence, so only short words are kept as such. */
enum {
    MAX_POSITIVE_SIZE = 48,
    MAX_NEGATIVE_SIZE = 32,
    MAX_POSITIVES = 2500,
    MAX_NEGATIVES = 8000,
    PROGRESS_EFFORT = 1 << 18,
    /* Few queries may come with much parsing, so that counts against the budget too. */
    EFFORT_PER_QUERY = 50000,
    LEAST_EFFORT_QUERIES = 10000,
    /* A search that parses so much keeps adding special cases. Good ones need a third of it. */
    BLOATED_EFFORT = 150000000,
    /* In repairs. */
    CHURN_ALLOWED = 40,
    CHURN_PER_RULE = 6,
    CHURN_OF_EXPLANATION = 3,
    SIFT_ONE_BY_ONE = 6
};

educe_status auto_learner_start(learner *l, inquiry *asking) {
    l->inquiry = asking;
    l->job = asking->job;
    l->random.state = asking->seed;
    l->letters.bytes = asking->encoding == EDUCE_ENCODING_BYTES;
    for (size_t i = 0; i < asking->corpus.count; i++)
        auto_letters_admit_text(&l->letters, asking->corpus.items[i]);
    TRY(ALLOCATE(l->job, l->model, 1));
    for (size_t i = 0; i < COPY_COUNT; i++)
        TRY(ALLOCATE(l->job, l->copies[i], 1));
    auto_add_slot(l->model, NO_RULE, (site){.example = word_of("")});
    auto_model_copy(l->copies[COPY_CHECKPOINT], l->model);
    TRY(auto_chart_new(l->job, l->model, &l->keywords, &l->chart));
    TRY(auto_chart_new(l->job, l->copies[COPY_EDIT], &l->keywords, &l->chart_before_edit));
    return auto_prior_new(l->job, &l->prior);
}

void auto_learner_release(learner *l) {
    free(l->samples.items);
    free(l->positives.items);
    free(l->negatives.items);
    free(l->faults.items);
    free(l->kernels.items);
    free(l->query.bytes);
    interner_release(&l->kept);
    map_release(&l->verdicts);
    map_release(&l->attempts);
    map_release(&l->failed_samples);
    map_release(&l->futile_edits);
    map_release(&l->uses);
    auto_prior_free(l->prior);
    auto_chart_free(l->chart);
    auto_chart_free(l->chart_before_edit);
    free(l->model);
    for (size_t i = 0; i < COPY_COUNT; i++)
        free(l->copies[i]);
}

educe_status auto_set_samples(learner *l, const string_list *samples) {
    l->samples.count = 0;
    for (size_t i = 0; i < samples->count; i++)
        TRY(VEC_PUSH(l->job, l->samples, auto_encode(l, samples->items[i])));
    VEC_SORT(l->samples, auto_compare_words);
    return l->status;
}

static size_t count_rules(const model *grammar) {
    size_t count = 0;
    for (size_t r = 0; r < grammar->rule_count; r++)
        count += grammar->rules[r].alive;
    return count;
}

bool auto_is_churning(const learner *l) {
    return l->heeds_churn && l->has_churned && !l->in_trial;
}

static bool has_effort_left(learner *l, allowance limit) {
    uint64_t queries = MIN(MAX(limit.queries, (uint64_t)LEAST_EFFORT_QUERIES), UINT32_MAX);
    if (l->effort < EFFORT_PER_QUERY * queries)
        return !auto_stopped(l);
    l->inquiry->end = EDUCE_LEARNING_OUT_OF_QUERIES;
    return false;
}

bool auto_may_test(learner *l) {
    return inquiry_may_test(l->inquiry) && has_effort_left(l, l->inquiry->testing);
}

bool auto_may_grow(learner *l) {
    if (!auto_model_has_room(l->model))
        l->inquiry->end = EDUCE_LEARNING_OUT_OF_MEMORY;
    else
        return !auto_is_churning(l) &&
               (!l->curiosity_ends || l->inquiry->queries < l->curiosity_ends) &&
               inquiry_may_grow(l->inquiry) && has_effort_left(l, l->inquiry->growth);
    return false;
}

void auto_checkpoint(learner *l) {
    if (auto_stopped(l))
        return;
    auto_save(l, COPY_CHECKPOINT);
    size_t rules = count_rules(l->model);
    l->has_churned |= l->repairs + CHURN_OF_EXPLANATION * l->explanations >
                      CHURN_ALLOWED + CHURN_PER_RULE * rules;
    l->has_churned |= l->effort - l->effort_before_search > BLOATED_EFFORT;
    auto_check(l, inquiry_note_step(l->inquiry, l->samples_covered, rules));
}

void auto_forget_evidence(learner *l) {
    l->search_number++;
    l->effort_before_search = l->effort;
    l->positives.count = l->negatives.count = l->faults.count = l->kernels.count = 0;
    l->repairs = l->explanations = l->samples_covered = 0;
    l->has_churned = false;
    map_clear(&l->attempts);
    map_clear(&l->failed_samples);
    map_clear(&l->uses);
}

word auto_keep(learner *l, word w) {
    static const word_room zeros;
    uint32_t number;
    if (!auto_check(l, intern(l->job, &l->kept, w.size ? w.at : zeros.at, w.size, &number)))
        return (word){zeros.at, MIN(w.size, sizeof zeros.at)};
    return (word){l->kept.keys.items[number].bytes, w.size};
}

site auto_keep_site(learner *l, site where) {
    where.example = auto_keep(l, where.example);
    return where;
}

word auto_buffer_word(learner *l, text_buffer *buffer) {
    if (!auto_check(l, text_finish(l->job, buffer)))
        return word_of("");
    return (word){(const uint8_t *)buffer->bytes, buffer->size};
}

word auto_encode(learner *l, educe_string text) {
    AUTO_FREE text_buffer encoded = {0};
    auto_letters_encode(&l->letters, text, &encoded);
    return auto_keep(l, auto_buffer_word(l, &encoded));
}

bool auto_is_new(learner *l, map64 *seen, uint64_t key) {
    bool is_new = !auto_count(seen, key);
    if (is_new)
        auto_count_up(l, seen, key, 1);
    return is_new;
}

uint32_t auto_count(const map64 *counters, uint64_t key) {
    uint32_t count = map_get(counters, key);
    return count == MAP_NONE ? 0 : count;
}

void auto_count_up(learner *l, map64 *counters, uint64_t key, uint32_t added) {
    auto_check(l, map_put(l->job, counters, key, auto_count(counters, key) + added));
}

verdict auto_recall(const learner *l, word w) {
    return auto_count(&l->verdicts, word_hash(w)) % VERDICT_COUNT;
}

void auto_record(learner *l, word w, bool accepted) {
    uint32_t entry =
        l->search_number * VERDICT_COUNT + (accepted ? VERDICT_ACCEPTED : VERDICT_REJECTED);
    if (auto_count(&l->verdicts, word_hash(w)) == entry)
        return;
    auto_check(l, map_put(l->job, &l->verdicts, word_hash(w), entry));
    word_list *evidence = accepted ? &l->positives : &l->negatives;
    if (w.size <= (accepted ? MAX_POSITIVE_SIZE : MAX_NEGATIVE_SIZE) &&
        evidence->count < (accepted ? MAX_POSITIVES : MAX_NEGATIVES))
        auto_check(l, VEC_PUSH(l->job, *evidence, auto_keep(l, w)));
}

static educe_status decode_query(learner *l, word w) {
    l->query.size = 0;
    auto_letters_decode(&l->letters, w, &l->query);
    return text_finish(l->job, &l->query);
}

static educe_status ask_oracle(learner *l, word w, bool *accepted) {
    TRY(decode_query(l, w));
    return inquiry_ask_one(l->inquiry, (educe_string){l->query.bytes, l->query.size}, accepted);
}

bool auto_ask(learner *l, word w) {
    if (auto_stopped(l))
        return false;
    verdict known = auto_recall(l, w);
    bool accepted = known == VERDICT_ACCEPTED;
    if (known == VERDICT_UNKNOWN && !auto_check(l, ask_oracle(l, w, &accepted)))
        return false;
    auto_record(l, w, accepted);
    return accepted;
}

static educe_status ask_oracle_all(learner *l, const word_list *words, oracle_batch *batch) {
    for (size_t i = 0; i < words->count; i++) {
        TRY(decode_query(l, words->items[i]));
        TRY(oracle_batch_add(l->job, batch, l->query.bytes, l->query.size));
    }
    return inquiry_ask_batch(l->inquiry, batch);
}

void auto_ask_ahead(learner *l, const word_list *words) {
    AUTO(oracle_batch_release) oracle_batch batch = {0};
    if (!words->count || auto_stopped(l) || !auto_check(l, ask_oracle_all(l, words, &batch)))
        return;
    for (size_t i = 0; i < words->count; i++)
        auto_record(l, words->items[i], batch.accepted.items[i]);
}

bool auto_ask_at(learner *l, site where, word text) {
    word_room room;
    return auto_ask(l, auto_plug(l->model, &room, where, text));
}

byteset auto_sift(learner *l, byteset candidates, group_test passes, const void *context) {
    size_t count = byteset_count(candidates);
    if (!count || passes(l, context, candidates))
        return candidates;
    byteset chosen = {0};
    if (count <= SIFT_ONE_BY_ONE) {
        BYTESET_EACH (member, &candidates)
            if (passes(l, context, byteset_of(member)))
                byteset_add(&chosen, member);
        return chosen;
    }
    BYTESET_EACH (member, &candidates)
        if (byteset_count(chosen) < count / 2)
            byteset_add(&chosen, member);
    byteset first_half = auto_sift(l, chosen, passes, context);
    return byteset_or(first_half, auto_sift(l, byteset_minus(candidates, chosen), passes, context));
}

void auto_exert(learner *l, uint64_t effort) {
    if ((l->effort + effort) / PROGRESS_EFFORT != l->effort / PROGRESS_EFFORT && !auto_stopped(l))
        auto_check(l, inquiry_progress(l->inquiry));
    l->effort += effort;
}

bool auto_parses(learner *l, word w) {
    bool accepted = false;
    auto_exert(l, w.size * (1 + w.size / 256) * l->model->rule_count);
    auto_check(l, auto_chart_parse(l->job, l->chart,
                                   auto_stopped(l) ? word_part(w, 0, MIN(w.size, SHORT_WORD)) : w,
                                   &accepted));
    return accepted;
}

bool auto_parses_at(learner *l, site where, word text) {
    word_room room;
    return auto_parses(l, auto_plug(l->model, &room, where, text));
}

void auto_changed(learner *l) {
    auto_chart_reset(l->chart, false);
}

void auto_save(learner *l, copy_name name) {
    auto_model_copy(l->copies[name], l->model);
}

void auto_restore(learner *l, copy_name name) {
    auto_model_copy(l->model, l->copies[name]);
    auto_changed(l);
}

void auto_note_samples(learner *l) {
    for (size_t i = 0; i < l->samples.count; i++) {
        l->sample_letters = byteset_or(l->sample_letters, byteset_of_word(l->samples.items[i]));
        auto_record(l, l->samples.items[i], true);
        auto_add_evidence(l, l->samples.items[i]);
    }
}

void auto_add_evidence(learner *l, word w) {
    for (size_t i = 0; i < l->positives.count; i++)
        if (word_equal(l->positives.items[i], w))
            return;
    if (w.size <= SHORT_WORD)
        auto_check(l, VEC_PUSH(l->job, l->positives, auto_keep(l, w)));
}

void auto_begin_edit(learner *l) {
    auto_save(l, COPY_EDIT);
    auto_chart_reset(l->chart_before_edit, false);
}

size_t auto_count_losses(learner *l, size_t rule_number, bool awake, size_t limit) {
    size_t losses = 0;
    auto_chart_reset(l->chart, awake);
    /* What needed the rule last time most likely still does, and ends the count soonest. */
    size_t *witness = &l->witnesses[rule_number % MAX_RULES], first = *witness;
    for (size_t step = 0; step < l->positives.count && losses <= limit; step++) {
        size_t i = (first + step) % l->positives.count;
        word w = l->positives.items[i];
        bool was_parsed = false;
        if ((rule_number == NO_RULE || auto_chart_may_use(l->chart_before_edit, rule_number, w)) &&
            !auto_parses(l, w))
            auto_check(l, auto_chart_parse(l->job, l->chart_before_edit, w, &was_parsed));
        if (was_parsed && !losses++)
            *witness = i;
    }
    auto_changed(l);
    return losses;
}

int auto_compare_words(const void *a, const void *b) {
    const word *first = a, *second = b;
    return first->size != second->size ? COMPARE(first->size, second->size)
                                       : memcmp(first->at, second->at, first->size);
}
