#include "grammar/learners/equivalence.h"

enum {
    GLANCE_STRINGS = 64, /* checked before the hypothesis is pruned, which takes longer */
    GLANCE_STORED = 5000,
    TAUGHT_STRINGS = 100000,
    VERIFIED_STRINGS = 2000,
    COMPARED_STRINGS = 3000,
    RANDOM_STRINGS = 200,
    MIN_TEACHER_LENGTH = 24,
    FIRST_BATCH = 8,
    MAX_BATCH = 4096,
    MAX_COUNTEREXAMPLES = 8
};

/* Strings of a grammar on their way to the oracle. */
typedef struct {
    learning *run;
    oracle_batch batch;
    size_t batch_size;
    uint64_t accepted, asked;
    counterexamples *found; /* or NULL */
    vec_u32 object;
} trial;

static void trial_release(trial *strings) {
    oracle_batch_release(&strings->batch);
    free(strings->object.items);
}

static bool is_refuted(const trial *strings) {
    return strings->found && strings->found->objects.keys.count;
}

static educe_status keep_counterexample(educe_job *job, learning *run, educe_string text,
                                        vec_u32 *object, counterexamples *found) {
    TRY(learning_read(job, run, text, object));
    return intern_tokens(job, &found->objects, tokens_of(object), &(uint32_t){0});
}

static educe_status ask_batch(educe_job *job, trial *strings) {
    learning *run = strings->run;
    oracle_batch *batch = &strings->batch;
    uint64_t before = educe_oracle_get_stats(run->oracle).queries;
    educe_status status = oracle_batch_ask(job, run->oracle, batch);
    run->report.check_queries += educe_oracle_get_stats(run->oracle).queries - before;
    TRY(status);
    for (size_t i = 0; i < batch->queries.count; i++) {
        strings->accepted += batch->accepted.items[i];
        if (!batch->accepted.items[i] && strings->found &&
            strings->found->objects.keys.count < MAX_COUNTEREXAMPLES)
            TRY(keep_counterexample(job, run, batch->queries.items[i], &strings->object,
                                    strings->found));
    }
    strings->asked += batch->queries.count;
    strings->batch_size = MIN(2 * strings->batch_size, MAX_BATCH);
    oracle_batch_release(batch);
    return job_progress(job, "checking the hypothesis", strings->asked, 0);
}

static educe_status judge_by_oracle(educe_job *job, void *user, token_string object, bool *member) {
    learning *run = user;
    educe_string text;
    TRY(learning_write(job, run, object, &text));
    uint64_t before = educe_oracle_get_stats(run->oracle).queries;
    educe_status status = oracle_ask_one(job, run->oracle, text.bytes, text.size, member);
    run->report.check_queries += educe_oracle_get_stats(run->oracle).queries - before;
    return status;
}

static educe_status try_string(educe_job *job, trial *strings, token_string input) {
    text_buffer *text = &strings->run->text;
    text->size = 0;
    alphabet_decode(&strings->run->letters, input.tokens, input.count, text);
    TRY(text_finish(job, text));
    TRY(oracle_batch_add(job, &strings->batch, text->bytes, text->size));
    return strings->batch.queries.count < strings->batch_size ? EDUCE_OK : ask_batch(job, strings);
}

/* `checked_below` tells how far it got. */
static educe_status try_shortest(educe_job *job, trial *strings, const educe_grammar *grammar,
                                 size_t max_length, size_t count, size_t max_stored,
                                 size_t *checked_below) {
    AUTO(grammar_enumerator_release) grammar_enumerator *shortest = NULL;
    TRY(grammar_enumerator_new(job, grammar, max_length, max_stored, &shortest));
    bool found = true;
    for (; found && count && !is_refuted(strings); count--) {
        token_string string;
        educe_status status = grammar_enumerator_next(job, shortest, &string, &found);
        if (status == EDUCE_LIMIT)
            break;
        TRY(status);
        if (found)
            TRY(try_string(job, strings, string));
    }
    *checked_below = found ? grammar_enumerator_done_below(shortest) : max_length + 1;
    return ask_batch(job, strings);
}

static educe_status try_random(educe_job *job, trial *strings, const educe_grammar *grammar,
                               size_t max_length, size_t count) {
    AUTO(grammar_sampler_release) grammar_sampler *sampler = NULL;
    educe_status status =
        grammar_sampler_new(job, grammar, strings->run->options.seed, max_length, &sampler);
    for (; status == EDUCE_OK && count && !is_refuted(strings); count--) {
        token_string string;
        status = grammar_sampler_next(job, sampler, &string);
        if (status == EDUCE_OK)
            TRY(try_string(job, strings, string));
    }
    /* An empty language has nothing to try, and a conjunctive one may be too hard to hit. */
    return status == EDUCE_OK || status == EDUCE_BAD_INPUT || status == EDUCE_LIMIT
               ? ask_batch(job, strings)
               : status;
}

/* No further than a counterexample could be parsed. */
static size_t check_length(const learning *run) {
    size_t longest = 0;
    for (size_t i = 0; i < learning_object_count(run); i++)
        longest = MAX(longest, learning_object(run, i).count);
    size_t length = run->options.check_length;
    if (!length)
        length = MAX(longest * 5 / 2, run->tutor && run->kind->taught ? MIN_TEACHER_LENGTH : 1);
    while (!run->options.check_length && !hypothesis_can_derive(run->guess, length))
        length--;
    return length;
}

static void report_bound(learning *run, educe_equivalence kind, uint64_t checked_below) {
    run->report.equivalence = checked_below ? kind : EDUCE_EQUIVALENCE_UNCHECKED;
    run->report.checked_length = checked_below ? checked_below - 1 : 0;
}

/* Random strings tend to be as long as they may, and a short counterexample is worth more. So past
 * the length to which all strings were tried, their bound rises by steps. */
static size_t next_bound(size_t bound, size_t length) {
    return MIN(bound + bound / 4 + 2, length);
}

static educe_status compare(educe_job *job, learning *run, const educe_grammar *grammar,
                            educe_compare_options options, educe_comparison *comparison,
                            counterexamples *found) {
    const educe_grammar *target;
    TRY(teacher_grammar(job, run->tutor, &target));
    TRY(educe_grammar_compare(job, target, grammar, &options, comparison));
    AUTO_FREE char *difference = comparison->difference;
    AUTO_FREE vec_u32 object = {0};
    found->positive = comparison->in_first;
    found->both_regular = teacher_is_regular(run->tutor);
    educe_string text = {difference, comparison->difference_size};
    return difference ? keep_counterexample(job, run, text, &object, found) : EDUCE_OK;
}

static educe_status ask_teacher(educe_job *job, learning *run, const educe_grammar *grammar,
                                counterexamples *found) {
    size_t length = check_length(run);
    educe_compare_options all = {length, run->options.check_length ? 0 : COMPARED_STRINGS, 1, 1};
    educe_comparison listed, sampled;
    TRY(compare(job, run, grammar, all, &listed, found));
    for (size_t bound = listed.checked_below;
         !listed.exact && bound <= length && !found->objects.keys.count; bound++) {
        bound = next_bound(bound, length);
        educe_compare_options some = {1, 1, RANDOM_STRINGS, bound};
        TRY(compare(job, run, grammar, some, &sampled, found));
    }
    if (found->objects.keys.count)
        return EDUCE_OK;
    report_bound(run, EDUCE_EQUIVALENCE_BOUNDED, listed.checked_below);
    if (listed.exact)
        run->report.equivalence = EDUCE_EQUIVALENCE_EXACT;
    return EDUCE_OK;
}

educe_status equivalence_check(educe_job *job, learning *run, bool whole_draft,
                               counterexamples *found) {
    AUTO(trial_release) trial strings = {.run = run, .batch_size = FIRST_BATCH, .found = found};
    AUTO(grammar_release) educe_grammar *whole = NULL, *pruned = NULL;
    size_t length = check_length(run), checked_below;
    run->report.equivalence_queries++;
    if (whole_draft) {
        TRY(draft_lower(job, &run->guess->grammar, &run->letters, false, &whole));
        TRY(try_shortest(job, &strings, whole, length, GLANCE_STRINGS, GLANCE_STORED,
                         &checked_below));
    }
    if (is_refuted(&strings))
        return EDUCE_OK;
    TRY(learning_lower(job, run, &(hypothesis_judge){judge_by_oracle, run}, &pruned));
    found->from_chosen = true;
    if (run->tutor && run->kind->taught)
        return ask_teacher(job, run, pruned, found);
    TRY(try_shortest(job, &strings, pruned, length,
                     run->kind->taught ? TAUGHT_STRINGS : VERIFIED_STRINGS, 0, &checked_below));
    for (size_t bound = checked_below; bound <= length && !is_refuted(&strings); bound++) {
        bound = next_bound(bound, length);
        TRY(try_random(job, &strings, pruned, bound, RANDOM_STRINGS));
    }
    if (!is_refuted(&strings))
        report_bound(run, EDUCE_EQUIVALENCE_SOUND, checked_below);
    return EDUCE_OK;
}

educe_status equivalence_measure_precision(educe_job *job, learning *run,
                                           const educe_grammar *grammar) {
    AUTO(trial_release) trial strings = {.run = run, .batch_size = MAX_BATCH};
    TRY(try_random(job, &strings, grammar, 4 * run->longest_sample + 16,
                   run->options.precision_trials));
    run->report.precision_accepted = strings.accepted;
    run->report.precision_trials = strings.asked;
    if (strings.asked && run->history.count)
        run->history.items[run->history.count - 1].precision =
            (double)strings.accepted / (double)strings.asked;
    return EDUCE_OK;
}
