/* Sets the learner up, runs the search, and measures the grammar that comes out. */
#include "grammar/auto/auto.h"

#include "grammar/auto/finish.h"
#include "grammar/auto/resume.h"
#include "grammar/auto/search.h"
#include "grammar/generate/generate.h"
#include "oracle/oracle.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MAX_SAMPLE_SIZE = 65536,
    USUAL_QUERIES = 100000, /* the search winds down here if there is no budget */
    MEASURED_STRINGS = 100,
    MAX_MEASUREMENTS = 6,
    GRACE_SECONDS = 5
};

/* Shares of a budget, after which only repairs are made, and after which only precision is
 * measured. */
#define GROWTH_SHARE 0.75
#define TESTING_SHARE 0.93

static educe_status read_samples(learner *l, const educe_samples *samples) {
    for (size_t i = 0; i < educe_samples_count(samples); i++) {
        educe_string sample = educe_samples_get(samples, i);
        educe_sample_origin origin = educe_samples_origin(samples, i);
        if (sample.size > MAX_SAMPLE_SIZE)
            return job_fail_at(l->job, EDUCE_BAD_INPUT, origin.file, origin.line, 0,
                               "this sample has %zu bytes, and the auto learner takes up to %d; "
                               "small samples teach as much for fewer queries",
                               sample.size, MAX_SAMPLE_SIZE);
        auto_letters_admit_text(&l->letters, sample);
        size_t known = l->kept.keys.count;
        word letters = auto_encode(l, sample);
        TRY(l->status);
        if (l->kept.keys.count > known)
            TRY(VEC_PUSH(l->job, l->samples, letters));
    }
    VEC_SORT(l->samples, auto_compare_words);
    return EDUCE_OK;
}

static educe_status read_negatives(learner *l, const educe_samples *negatives, word_list *words) {
    for (size_t i = 0; negatives && i < educe_samples_count(negatives); i++) {
        educe_string text = educe_samples_get(negatives, i);
        educe_sample_origin origin = educe_samples_origin(negatives, i);
        bool accepted = false;
        TRY(oracle_ask_one(l->job, l->oracle, text.bytes, text.size, &accepted));
        if (accepted)
            return job_fail_at(l->job, EDUCE_BAD_INPUT, origin.file, origin.line, 0,
                               "this is given as a negative example, but the oracle accepts it");
        TRY(VEC_PUSH(l->job, *words, auto_encode(l, text)));
    }
    return EDUCE_OK;
}

/* The start-up check has spent one query for each sample, and about one more. */
static void set_budgets(learner *l, const educe_grammar_learn_options *options) {
    uint64_t budget = options->max_queries ? options->max_queries : USUAL_QUERIES;
    double queries = (double)(budget - MIN(budget, l->samples.count + 2));
    l->growth.queries = (uint64_t)(GROWTH_SHARE * queries);
    l->testing.queries = (uint64_t)(TESTING_SHARE * queries);
    if (options->max_seconds > 0) {
        l->growth.time = l->started + GROWTH_SHARE * options->max_seconds;
        l->testing.time = l->started + TESTING_SHARE * options->max_seconds;
    }
}

/* Asks about distinct strings of the grammar as `generate` would give them, and lists the invalid
 * ones. */
static educe_status measure(learner *l, size_t wanted, educe_grammar_result *result,
                            word_list *invalid) {
    AUTO(grammar_sampler_release) grammar_sampler *sampler = NULL;
    AUTO(oracle_batch_release) oracle_batch batch = {0};
    AUTO(interner_release) interner distinct = {0};
    AUTO_FREE text_buffer text = {0};
    TRY(grammar_sampler_new(l->job, result->grammar, rng_next(&l->random), SIZE_MAX, &sampler));
    for (size_t i = 0; i < 4 * wanted && batch.queries.count < wanted; i++) {
        token_string string;
        uint32_t number;
        TRY(grammar_sampler_next(l->job, sampler, &string));
        text.size = 0;
        alphabet_decode(&result->grammar->letters, string.tokens, string.count, &text);
        TRY(text_finish(l->job, &text));
        TRY(intern(l->job, &distinct, text.bytes, text.size, &number));
        if (number == batch.queries.count)
            TRY(oracle_batch_add(l->job, &batch, text.bytes, text.size));
    }
    uint64_t before = educe_oracle_get_stats(l->oracle).queries;
    TRY(oracle_batch_ask(l->job, l->oracle, &batch));
    result->check_queries = educe_oracle_get_stats(l->oracle).queries - before;
    l->queries += batch.queries.count;
    invalid->count = 0;
    for (size_t i = 0; i < batch.queries.count; i++) {
        if (!batch.accepted.items[i])
            TRY(VEC_PUSH(l->job, *invalid, auto_encode(l, batch.queries.items[i])));
    }
    VEC_SORT(*invalid, auto_compare_words);
    result->precision_trials = batch.queries.count;
    result->precision_accepted = batch.queries.count - invalid->count;
    return EDUCE_OK;
}

static educe_status set_grammar(educe_job *job, const learner *l, const educe_samples *samples,
                                educe_grammar_result *result) {
    educe_grammar *grammar = NULL;
    TRY(auto_finish(job, l, samples, &grammar, &result->samples_covered));
    educe_grammar_free(result->grammar);
    result->grammar = grammar;
    result->precision_accepted = result->precision_trials = 0;
    return EDUCE_OK;
}

static void reject_all(learner *l, const word_list *invalid) {
    for (size_t i = 0; i < invalid->count && auto_may_test(l); i++)
        auto_reject(l, invalid->items[i]);
}

/* The precision that is reported comes from strings that no repair has seen. */
static educe_status measure_and_repair(learner *l, const educe_samples *samples,
                                       const word_list *negatives, uint64_t budget,
                                       educe_grammar_result *result) {
    AUTO_FREE word_list invalid = {0};
    for (size_t round = 1;; round++) {
        reject_all(l, negatives);
        TRY(l->status);
        auto_checkpoint(l);
        TRY(set_grammar(l->job, l, samples, result));
        uint64_t spent = l->queries + l->samples.count + 2;
        size_t wanted = MEASURED_STRINGS * MIN(1 + l->repairs / 20, 3);
        TRY(measure(l, budget ? MIN(wanted, budget - MIN(budget - 1, spent)) : wanted, result,
                    &invalid));
        if (!invalid.count || round == MAX_MEASUREMENTS || !auto_may_test(l))
            return EDUCE_OK;
        reject_all(l, &invalid);
        auto_stabilise(l);
    }
}

static bool is_before(void *deadline, const char *stage, uint64_t done, uint64_t total) {
    (void)stage, (void)done, (void)total;
    return clock_seconds() < *(const double *)deadline;
}

/* The job may be cancelled, so the last grammar is made under another, with a little time. */
static educe_status salvage(learner *l, const educe_samples *samples, const educe_grammar *start,
                            educe_grammar_result *result) {
    educe_job grace;
    double deadline = clock_seconds() + GRACE_SECONDS;
    job_init_worker(&grace, l->job);
    grace.parent = NULL;
    educe_job_set_progress(&grace, is_before, &deadline);
    auto_restore(l, COPY_CHECKPOINT);
    educe_status status =
        start && !l->has_resumed
            ? auto_finish_saved(&grace, start, samples, &result->grammar, &result->samples_covered)
            : set_grammar(&grace, l, samples, result);
    return status == EDUCE_NO_MEMORY ? job_no_memory(l->job) : EDUCE_OK;
}

static educe_status describe(learner *l, const educe_samples *samples,
                             educe_grammar_result *result) {
    AUTO_FREE text_buffer header = {0};
    size_t count = educe_samples_count(samples);
    text_format(&header, "Learned by the auto learner from %zu sample%s.", count,
                count == 1 ? "" : "s");
    if (result->precision_trials)
        text_format(&header, "\nThe oracle accepted %" PRIu64 " of %" PRIu64 " generated strings.",
                    result->precision_accepted, result->precision_trials);
    if (result->samples_covered < count)
        text_format(&header,
                    "\nThe rules miss %" PRIu64 " of the samples, which are listed as they are.",
                    count - result->samples_covered);
    if (result->samples_covered < count)
        job_notice(l->job,
                   "the rules miss %" PRIu64
                   " of the samples, so the grammar lists those as they are",
                   count - result->samples_covered);
    TRY(text_finish(l->job, &header));
    TRY(grammar_set_text(l->job, result->grammar, &result->grammar->comment, header.bytes));

    educe_grammar_summary summary;
    educe_job plain;
    job_init_worker(&plain, l->job);
    plain.parent = NULL;
    if (educe_grammar_summarise(&plain, result->grammar, &summary) != EDUCE_OK)
        return job_no_memory(l->job);
    double precision = result->precision_trials
                           ? (double)result->precision_accepted / (double)result->precision_trials
                           : -1;
    TRY(VEC_PUSH(l->job, l->history,
                 (educe_learning_step){l->queries, clock_seconds() - l->started,
                                       result->samples_covered, summary.rules, precision}));
    result->samples_covered = count;
    result->history_count = l->history.count;
    result->history = TAKE(l->history.items);
    return EDUCE_OK;
}

static void explain_end(const learner *l, const educe_grammar_learn_options *options,
                        educe_grammar_result *result) {
    result->end = l->end;
    if (l->end == EDUCE_LEARNING_OUT_OF_QUERIES)
        snprintf(result->reason, sizeof result->reason,
                 "the search was cut short to stay within %" PRIu64 " queries",
                 options->max_queries ? options->max_queries : USUAL_QUERIES);
    else if (l->end == EDUCE_LEARNING_OUT_OF_TIME)
        snprintf(result->reason, sizeof result->reason,
                 "the search was cut short to stay within %g seconds", options->max_seconds);
    else if (l->end == EDUCE_LEARNING_OUT_OF_MEMORY)
        snprintf(result->reason, sizeof result->reason,
                 "the grammar has reached the limit of %d rules", MAX_RULES);
}

static educe_status learn(learner *l, const educe_samples *samples,
                          const educe_grammar_learn_options *options,
                          educe_grammar_result *result) {
    AUTO_FREE word_list negatives = {0};
    TRY(read_negatives(l, options->negatives, &negatives));
    set_budgets(l, options);
    if (options->start) {
        TRY(auto_resume(l, options->start));
        reject_all(l, &negatives);
        auto_carry_on(l);
    } else {
        auto_search(l);
    }
    TRY(measure_and_repair(l, samples, &negatives, options->max_queries, result));
    explain_end(l, options, result);
    return EDUCE_OK;
}

educe_status auto_learn(educe_job *job, const educe_samples *samples, educe_oracle *oracle,
                        const educe_grammar_learn_options *options, educe_grammar_result *result) {
    AUTO(auto_learner_release)
    learner l = {.job = job,
                 .oracle = oracle,
                 .started = clock_seconds(),
                 .seed = options->seed,
                 .random = {options->seed},
                 .letters.bytes = educe_samples_encoding(samples) == EDUCE_ENCODING_BYTES};
    TRY(read_samples(&l, samples));
    TRY(auto_learner_start(&l));
    educe_status status = learn(&l, samples, options, result);
    if (status != EDUCE_OK && status != EDUCE_LIMIT && status != EDUCE_CANCELLED)
        return status;
    if (!result->precision_trials)
        TRY(salvage(&l, samples, options->start, result));
    if (result->grammar)
        TRY(describe(&l, samples, result));
    return status;
}
