/* Sets a learner up, runs a method, and measures the grammar that comes out. */
#include "grammar/auto/attempt.h"

#include "grammar/auto/finish.h"
#include "grammar/auto/network/grow.h"
#include "grammar/auto/saved.h"
#include "grammar/auto/table/publish.h"
#include "grammar/auto/table/resume.h"
#include "grammar/auto/table/search.h"
#include "grammar/generate/generate.h"
#include "oracle/oracle.h"

enum {
    MAX_SAMPLE_SIZE = 65536,
    MEASURED_STRINGS = 100,
    MAX_MEASUREMENTS = 6,
    GRACE_SECONDS = 5
};

/* Shares of a budget, after which only repairs are made, and after which only precision is
 * measured. */
#define GROWTH_SHARE 0.75
#define TESTING_SHARE 0.93

typedef struct {
    learner learner;
    network_learner *network; /* or NULL for the table */
    const attempt_request *request;
    word_list negatives;
    educe_grammar_result *result;
} trial;

static void trial_release(trial *t) {
    network_learner_free(t->network);
    auto_learner_release(&t->learner);
    free(t->negatives.items);
}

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
static uint64_t budget_of(const trial *t) {
    const attempt_request *request = t->request;
    uint64_t budget = request->options->max_queries ? request->options->max_queries : USUAL_QUERIES;
    budget -= MIN(budget, request->spent + t->learner.samples.count + 2);
    return request->allowed ? MIN(budget, request->allowed) : budget;
}

static void set_budgets(trial *t) {
    learner *l = &t->learner;
    double seconds = t->request->options->max_seconds;
    l->growth.queries = (uint64_t)(GROWTH_SHARE * (double)budget_of(t));
    l->testing.queries = (uint64_t)(TESTING_SHARE * (double)budget_of(t));
    if (seconds > 0) {
        l->growth.time = l->started + GROWTH_SHARE * seconds;
        l->testing.time = l->started + TESTING_SHARE * seconds;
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

static educe_status set_grammar(educe_job *job, trial *t) {
    AUTO(grammar_release) educe_grammar *plain = NULL;
    educe_grammar *grammar = NULL;
    const educe_grammar *source = t->network ? network_learner_grammar(t->network) : NULL;
    if (!t->network)
        TRY(auto_publish(job, &t->learner, &plain));
    if (!plain && !source)
        return EDUCE_OK;
    if (source && t->request->options->start)
        TRY(auto_keep_saved(job, t->request->options->start, source, &plain));
    TRY(auto_finish(job, plain ? plain : source, t->request->samples, &grammar,
                    &t->result->samples_covered));
    educe_grammar_free(t->result->grammar);
    t->result->grammar = grammar;
    t->result->precision_accepted = t->result->precision_trials = 0;
    return EDUCE_OK;
}

static void reject_all(trial *t, const word_list *invalid) {
    if (t->network)
        network_learner_reject(t->network, invalid, invalid == &t->negatives);
    for (size_t i = 0; !t->network && i < invalid->count && auto_may_test(&t->learner); i++)
        auto_reject(&t->learner, invalid->items[i]);
}

static size_t count_to_measure(const trial *t) {
    const learner *l = &t->learner;
    size_t wanted = MEASURED_STRINGS * (t->network || l->gave_up ? 3 : MIN(1 + l->repairs / 20, 3));
    return t->request->options->max_queries
               ? MIN(wanted, MAX(budget_of(t), l->queries + 1) - l->queries)
               : wanted;
}

/* The precision that is reported comes from strings that no repair has seen. */
static educe_status measure_and_repair(trial *t) {
    learner *l = &t->learner;
    AUTO_FREE word_list invalid = {0};
    for (size_t round = 1;; round++) {
        reject_all(t, &t->negatives);
        TRY(l->status);
        if (!t->network)
            auto_checkpoint(l);
        TRY(set_grammar(l->job, t));
        if (!t->result->grammar)
            return EDUCE_OK;
        size_t wanted = count_to_measure(t);
        TRY(measure(l, wanted, t->result, &invalid));
        /* A network tolerates rare faults, so it would not repair them. */
        size_t tolerated = t->network ? wanted / MEASURED_STRINGS : 0;
        if (invalid.count <= tolerated || round == MAX_MEASUREMENTS || !auto_may_test(l))
            return EDUCE_OK;
        reject_all(t, &invalid);
        if (!t->network)
            auto_stabilise(l);
    }
}

static bool is_before(void *deadline, const char *stage, uint64_t done, uint64_t total) {
    (void)stage, (void)done, (void)total;
    return clock_seconds() < *(const double *)deadline;
}

/* The job may be cancelled, so the last grammar is made under another, with a little time. */
static educe_status salvage(trial *t) {
    learner *l = &t->learner;
    const educe_grammar *start = t->request->options->start;
    educe_job grace;
    double deadline = clock_seconds() + GRACE_SECONDS;
    job_init_worker(&grace, l->job);
    grace.parent = NULL;
    educe_job_set_progress(&grace, is_before, &deadline);
    auto_restore(l, COPY_CHECKPOINT);
    educe_status status = start && !t->network && !l->has_resumed
                              ? auto_finish_saved(&grace, start, t->request->samples,
                                                  &t->result->grammar, &t->result->samples_covered)
                              : set_grammar(&grace, t);
    return status == EDUCE_NO_MEMORY ? job_no_memory(l->job) : EDUCE_OK;
}

static educe_status run_table(trial *t) {
    learner *l = &t->learner;
    if (t->request->options->start) {
        TRY(auto_resume(l, t->request->options->start));
        if (!l->gave_up) {
            reject_all(t, &t->negatives);
            auto_carry_on(l);
        }
    } else {
        auto_search(l);
    }
    return l->gave_up ? l->status : measure_and_repair(t);
}

static educe_status run_network(trial *t) {
    learner *l = &t->learner;
    if (t->request->options->start)
        TRY(auto_adopt_strings(l, t->request->options->start));
    TRY(network_learner_new(l, &t->network));
    return network_learner_grow(t->network) ? measure_and_repair(t) : l->status;
}

/* A large saved grammar stays as it is if there is nothing new to explain or to forbid. */
static educe_status settle_for_saved(trial *t) {
    AUTO_FREE word_list invalid = {0};
    if (!t->result->grammar || t->negatives.count ||
        t->result->samples_covered < educe_samples_count(t->request->samples))
        return EDUCE_OK;
    size_t wanted = count_to_measure(t);
    t->learner.gave_up = false;
    return measure(&t->learner, wanted, t->result, &invalid);
}

educe_status auto_attempt(educe_job *job, const attempt_request *request, attempt_kind kind,
                          educe_grammar_result *result, bool *gave_up) {
    AUTO(trial_release)
    trial t = {.learner = {.job = job,
                           .oracle = request->oracle,
                           .started = request->started,
                           .seed = request->options->seed,
                           .random = {request->options->seed},
                           .may_give_up = kind == ATTEMPT_TABLE_BRIEFLY,
                           .letters.bytes =
                               educe_samples_encoding(request->samples) == EDUCE_ENCODING_BYTES},
               .request = request,
               .result = result};
    learner *l = &t.learner;
    TRY(read_samples(l, request->samples));
    TRY(auto_learner_start(l));
    TRY(read_negatives(l, request->options->negatives, &t.negatives));
    set_budgets(&t);
    educe_status status = kind == ATTEMPT_NETWORK ? run_network(&t) : run_table(&t);
    if (status != EDUCE_OK && status != EDUCE_LIMIT && status != EDUCE_CANCELLED)
        return status;
    if (!result->precision_trials && (t.network || kind != ATTEMPT_NETWORK))
        TRY(salvage(&t));
    if (status == EDUCE_OK && l->gave_up && request->options->start && !l->has_resumed)
        status = settle_for_saved(&t);
    *gave_up = l->gave_up;
    result->end = l->end;
    result->queries = l->queries;
    result->history_count = l->history.count;
    result->history = TAKE(l->history.items);
    return status;
}
