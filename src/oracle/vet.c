/* Checks an oracle before learning from it: it must accept the samples, and reject something. */
#include "base/random.h"
#include "base/text.h"
#include "oracle/state.h"

#include <stdio.h>

enum {
    MAX_BATCH = 1024,
    DOUBTFUL_STRINGS = 200,
    MAX_PIECE = 200,
    MAX_SHOWN = 60
};

static bool continues_character(const educe_oracle *oracle, educe_string text, size_t at) {
    return oracle->options.encoding == EDUCE_ENCODING_TEXT && at < text.size &&
           (text.bytes[at] & 0xc0) == 0x80;
}

static size_t character_start(const educe_oracle *oracle, educe_string text, size_t at) {
    while (at && continues_character(oracle, text, at))
        at--;
    return at;
}

static educe_status fail_sample(educe_job *job, const educe_oracle *oracle,
                                const educe_samples *samples, size_t index) {
    educe_string sample = educe_samples_get(samples, index);
    size_t shown = character_start(oracle, sample, MIN(sample.size, MAX_SHOWN));
    AUTO_FREE text_buffer text = {0};
    bool explained =
        oracle->refusal.number == intern_find(&oracle->queries, sample.bytes, sample.size);
    oracle_reply reply = explained ? oracle->refusal.reply : REPLY_REJECTED;
    text_format(&text, "the oracle %s the sample ",
                reply == REPLY_CRASHED     ? "crashes on"
                : reply == REPLY_TIMED_OUT ? "times out on"
                                           : "rejects");
    educe_write_json_string(text_writer(&text), oracle->options.encoding, sample.bytes, shown);
    text_add_string(&text, shown < sample.size ? "..." : "");
    text_add_string(&text, ", but it must accept every sample");
    if (reply == REPLY_TIMED_OUT)
        text_format(&text, " within the time-out of %g s", oracle->options.timeout);
    else if (explained)
        text_format(&text, ": %s", oracle->refusal.detail);
    TRY(text_finish(job, &text));
    educe_sample_origin origin = educe_samples_origin(samples, index);
    return job_fail_at(job, EDUCE_BAD_ORACLE, origin.file, origin.line, 0, "%s", text.bytes);
}

/* The first sample goes alone and the batches grow, so that a broken oracle shows at once. */
static educe_status check_samples(educe_job *job, educe_oracle *oracle,
                                  const educe_samples *samples) {
    educe_string queries[MAX_BATCH];
    bool accepted[MAX_BATCH];
    size_t total = educe_samples_count(samples);
    for (size_t from = 0, count; from < total; from += count) {
        count = MIN(total - from, from ? MIN(from * 4 * job->threads, MAX_BATCH) : 1);
        for (size_t i = 0; i < count; i++)
            queries[i] = educe_samples_get(samples, from + i);
        TRY(educe_oracle_ask(job, oracle, queries, count, accepted));
        for (size_t i = 0; i < count; i++)
            if (!accepted[i])
                return fail_sample(job, oracle, samples, from + i);
    }
    return EDUCE_OK;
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
    uint64_t queries_before = oracle->stats.queries;
    oracle->on_trial = true;
    oracle->refusal.number = INTERN_NONE;
    educe_status status = check_samples(job, oracle, samples);
    if (status == EDUCE_OK && count)
        status = check_rejects_something(job, oracle, doubtful, count);
    oracle->on_trial = false;
    oracle->stats.probes += oracle->stats.queries - queries_before;
    /* Cached, the answers of a broken oracle would outlast its repair. */
    if (status != EDUCE_OK)
        oracle->cache.unsaved.count = 0;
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
