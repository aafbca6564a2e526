/* Checks an oracle before learning from it: it must accept the samples, and reject something. */
#include "base/random.h"
#include "base/text.h"
#include "base/utf8.h"
#include "grammar/oracle/state.h"

#include <inttypes.h>

enum {
    MAX_BATCH = 1024,
    DOUBTFUL_STRINGS = 200,
    MAX_PIECE = 200,
    MAX_SHOWN = 60,
    MAX_NAMED = 20,      /* samples that are left out */
    HOPELESS_SAMPLES = 8 /* if so many from all over the list fail and none passes, most fail */
};

static bool continues_character(const educe_oracle *oracle, educe_string text, size_t at) {
    return oracle->options.encoding == EDUCE_ENCODING_TEXT && at < text.size &&
           utf8_continues(text.bytes[at]);
}

static size_t character_start(const educe_oracle *oracle, educe_string text, size_t at) {
    while (at && continues_character(oracle, text, at))
        at--;
    return at;
}

static const oracle_refusal *refusal_of(const educe_oracle *oracle, educe_string sample) {
    uint32_t number = oracle_number_of(oracle, sample);
    for (size_t i = 0; i < oracle->refusals.count; i++)
        if (oracle->refusals.items[i].number == number)
            return &oracle->refusals.items[i];
    return NULL;
}

/* `consequence` stands between what the oracle did and how. */
static educe_status explain_refusal(educe_job *job, const educe_oracle *oracle, educe_string sample,
                                    const char *consequence, text_buffer *text) {
    size_t shown = character_start(oracle, sample, MIN(sample.size, MAX_SHOWN));
    const oracle_refusal *refusal = refusal_of(oracle, sample);
    oracle_reply reply = refusal ? refusal->reply : REPLY_REJECTED;
    text_format(text, "the oracle %s the sample ",
                reply == REPLY_CRASHED     ? "crashes on"
                : reply == REPLY_TIMED_OUT ? "times out on"
                                           : "rejects");
    educe_write_json_string(text_writer(text), oracle->options.encoding, sample.bytes, shown);
    text_format(text, "%s, %s", shown < sample.size ? "..." : "", consequence);
    if (reply == REPLY_TIMED_OUT)
        text_format(text, ": no answer within the time-out of %g s", oracle->options.timeout);
    else if (refusal)
        text_format(text, ": %s", refusal->detail);
    return text_finish(job, text);
}

static educe_status fail_sample(educe_job *job, const educe_oracle *oracle,
                                const educe_samples *samples, size_t index, const char *demand) {
    AUTO_FREE text_buffer text = {0};
    TRY(explain_refusal(job, oracle, educe_samples_get(samples, index), demand, &text));
    educe_sample_origin origin = educe_samples_origin(samples, index);
    return job_fail_at(job, EDUCE_BAD_ORACLE, origin.file, origin.line, 0, "%s", text.bytes);
}

/* A step that visits every sample once, and soon reaches all parts of the list. */
static size_t scattering_step(size_t total) {
    for (size_t step = total * 5 / 13 + 1;; step++) {
        size_t a = total, b = step;
        for (size_t rest; b; a = b, b = rest)
            rest = a % b;
        if (a == 1)
            return step;
    }
}

/* Fails once more than `spare` samples are not accepted. The first goes alone and the batches grow,
 * so that a broken oracle shows at once. */
static educe_status ask_samples(educe_job *job, educe_oracle *oracle, const educe_samples *samples,
                                size_t spare, bool *usable) {
    educe_string queries[MAX_BATCH];
    bool accepted[MAX_BATCH];
    size_t total = educe_samples_count(samples), step = spare ? scattering_step(total) : 1;
    size_t failures = 0, first_failure = total;
    for (size_t from = 0, count; from < total; from += count) {
        count = from == failures ? MAX(MIN(from, job->threads), 1) : from * 4 * job->threads;
        count = MIN(MIN(count, total - from), MAX_BATCH);
        for (size_t i = 0; i < count; i++)
            queries[i] = educe_samples_get(samples, (from + i) * step % total);
        TRY(educe_oracle_ask(job, oracle, queries, count, accepted));
        for (size_t i = 0; i < count; i++) {
            size_t index = (from + i) * step % total;
            usable[index] = accepted[i];
            failures += !accepted[i];
            first_failure = accepted[i] ? first_failure : MIN(first_failure, index);
        }
        if (failures > spare || (failures == from + count && failures >= HOPELESS_SAMPLES))
            return fail_sample(job, oracle, samples, first_failure,
                               spare ? "and too many others to leave them out"
                                     : "but it must accept every sample");
    }
    return EDUCE_OK;
}

static educe_status name_unusable(educe_job *job, const educe_oracle *oracle,
                                  const educe_samples *samples, const bool *usable) {
    size_t count = 0;
    for (size_t i = 0; i < educe_samples_count(samples); i++) {
        if (usable[i] || ++count > MAX_NAMED)
            continue;
        AUTO_FREE text_buffer text = {0};
        educe_sample_origin origin = educe_samples_origin(samples, i);
        text_format(&text, origin.line ? "%s:%" PRIu64 ": " : "%s: ", origin.file, origin.line);
        TRY(explain_refusal(job, oracle, educe_samples_get(samples, i), "which is left out",
                            &text));
        job_notice(job, "%s", text.bytes);
    }
    if (count > MAX_NAMED)
        job_notice(job, "%zu more samples that the oracle does not accept are left out",
                   count - MAX_NAMED);
    return EDUCE_OK;
}

static void end_trial(educe_oracle *oracle, uint64_t queries_before, educe_status status) {
    oracle->on_trial = false;
    oracle->stats.probes += oracle->stats.queries - queries_before;
    /* Cached, the answers of a broken oracle would outlast its repair. */
    if (status != EDUCE_OK)
        oracle->cache.unsaved.count = 0;
}

educe_status oracle_screen_samples(educe_job *job, educe_oracle *oracle,
                                   const educe_samples *samples, bool *usable) {
    uint64_t queries_before = oracle->stats.queries;
    oracle->on_trial = true;
    educe_status status =
        ask_samples(job, oracle, samples, educe_samples_count(samples) / 2, usable);
    end_trial(oracle, queries_before, status);
    return status == EDUCE_OK ? name_unusable(job, oracle, samples, usable) : status;
}

/* Junk, the empty string, and then pieces of the samples spliced with more and more junk. */
static void add_doubtful_string(const educe_oracle *oracle, const educe_samples *samples,
                                unsigned number, text_buffer *text) {
    static const char *const fixed[] = {")(]\"~ }{'%", ""};
    if (number < COUNT_OF(fixed)) {
        text_add_string(text, fixed[number]);
        return;
    }
    rng random = {number};
    size_t count = educe_samples_count(samples);
    for (uint64_t pieces = 1 + rng_below(&random, 2 + number / 16); pieces; pieces--) {
        if (!count || rng_below(&random, DOUBTFUL_STRINGS * 2) < number) {
            text_add_char(text, (char)(' ' + rng_below(&random, '~' - ' ' + 1)));
            continue;
        }
        educe_string sample = educe_samples_get(samples, rng_below(&random, count));
        size_t from = character_start(oracle, sample, rng_below(&random, sample.size));
        size_t to =
            from + rng_below(&random, MIN(sample.size - from, MAX_PIECE)) + (sample.size > 0);
        text_add(text, sample.bytes + from, character_start(oracle, sample, to) - from);
    }
}

static educe_status check_rejects_something(educe_job *job, educe_oracle *oracle,
                                            const educe_string *doubtful, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool accepted;
        TRY(educe_oracle_ask(job, oracle, &doubtful[i], 1, &accepted));
        if (!accepted)
            return EDUCE_OK;
    }
    return job_fail(job, EDUCE_BAD_ORACLE,
                    "the oracle accepts everything, even %zu strings that were made to be wrong%s",
                    count,
                    oracle->options.command
                        ? "; it must read the file {} or its standard input, and exit with a "
                          "status other than 0 if that is not valid"
                        : "");
}

educe_status oracle_vet_with(educe_job *job, educe_oracle *oracle, const educe_samples *samples,
                             const educe_string *doubtful, size_t count) {
    AUTO_FREE bool *usable = NULL;
    TRY(ALLOCATE(job, usable, educe_samples_count(samples) + 1));
    uint64_t queries_before = oracle->stats.queries;
    oracle->on_trial = true;
    educe_status status = ask_samples(job, oracle, samples, 0, usable);
    if (status == EDUCE_OK && count)
        status = check_rejects_something(job, oracle, doubtful, count);
    end_trial(oracle, queries_before, status);
    oracle_cache_save(job, &oracle->cache);
    return status;
}

educe_status oracle_vet(educe_job *job, educe_oracle *oracle, const educe_samples *samples) {
    AUTO(oracle_batch_release) oracle_batch doubtful = {0};
    AUTO_FREE text_buffer text = {0};
    for (unsigned number = 0; number < DOUBTFUL_STRINGS; number++) {
        text.size = 0;
        add_doubtful_string(oracle, samples, number, &text);
        TRY(text_finish(job, &text));
        TRY(oracle_batch_add(job, &doubtful, text.bytes, text.size));
    }
    return oracle_vet_with(job, oracle, samples, doubtful.queries.items, doubtful.queries.count);
}
