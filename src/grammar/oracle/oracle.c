/* Answers a batch from memory, then from the cache file, and sends only what is left to the
 * backend, each string once. Every answer is kept as it arrives, so an interruption loses none. */
#include "grammar/oracle/state.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The verdict of a query while it is part of a round. */
enum {
    VERDICT_AWAITED = ORACLE_ACCEPTED + 1
};

void educe_oracle_set_budget(educe_oracle *oracle, uint64_t queries, double seconds) {
    oracle->budget = queries;
    oracle->queries_left = queries ? queries : UINT64_MAX;
    oracle->deadline = seconds > 0 ? clock_seconds() + seconds : INFINITY;
}

educe_oracle_stats educe_oracle_get_stats(const educe_oracle *oracle) {
    educe_oracle_stats stats = oracle->stats;
    stats.crashes = oracle->incidents.crashes;
    stats.timeouts = oracle->incidents.timeouts;
    return stats;
}

uint32_t oracle_number_of(const educe_oracle *oracle, educe_string query) {
    query_hash hash = query_hash_of(query);
    return intern_find(&oracle->hashes, &hash, sizeof hash);
}

oracle_verdict oracle_recall(const educe_oracle *oracle, const char *bytes, size_t size) {
    uint32_t number = oracle_number_of(oracle, (educe_string){bytes, size});
    return number == INTERN_NONE ? ORACLE_UNKNOWN : oracle->verdicts.items[number];
}

size_t oracle_bytes(const educe_oracle *oracle) {
    return interner_bytes(&oracle->hashes) + oracle->verdicts.capacity +
           oracle->cache.loaded.capacity * sizeof(oracle_cache_record) +
           oracle->cache.by_key.capacity * sizeof(map_slot);
}

static void take_reply(educe_job *job, const oracle_round *round, size_t index, oracle_reply reply,
                       const char *detail) {
    educe_oracle *oracle = round->owner;
    uint32_t number = oracle->fresh_numbers.items[index];
    bool accepted = reply == REPLY_ACCEPTED;
    const query_hash *hash = oracle->hashes.keys.items[number].bytes;
    pthread_mutex_lock(&oracle->reply_lock);
    oracle->verdicts.items[number] = accepted ? ORACLE_ACCEPTED : ORACLE_REJECTED;
    oracle->stats.queries++;
    oracle->queries_left--;
    if (accepted || reply == REPLY_REJECTED)
        oracle_cache_add(&oracle->cache, *hash, accepted);
    else
        oracle_incidents_add(job, &oracle->incidents, &oracle->options, round->queries[index],
                             reply, detail);
    if (!oracle->on_trial) {
        oracle_cache_save(job, &oracle->cache);
    } else if (!accepted && detail) {
        oracle_refusal *refusal = &oracle->refusals.items[oracle->refusals.count++];
        refusal->number = number;
        refusal->reply = reply;
        snprintf(refusal->detail, sizeof refusal->detail, "%s", detail);
    }
    pthread_mutex_unlock(&oracle->reply_lock);
}

/* Numbers the query, and adds it to the round unless its answer is known. */
static educe_status look_up(educe_job *job, educe_oracle *oracle, educe_string query,
                            uint32_t *number) {
    TRY(VEC_RESIZE(job, oracle->verdicts, oracle->hashes.keys.count + 1));
    query_hash hash = query_hash_of(query);
    TRY(intern(job, &oracle->hashes, &hash, sizeof hash, number));
    uint8_t *verdict = &oracle->verdicts.items[*number];
    if (*verdict != ORACLE_UNKNOWN)
        return EDUCE_OK;
    bool accepted;
    if (oracle_cache_find(&oracle->cache, hash, &accepted)) {
        *verdict = accepted ? ORACLE_ACCEPTED : ORACLE_REJECTED;
        oracle->stats.cached++;
        return EDUCE_OK;
    }
    TRY(VEC_PUSH(job, oracle->fresh, query));
    TRY(VEC_PUSH(job, oracle->fresh_numbers, *number));
    *verdict = VERDICT_AWAITED;
    return EDUCE_OK;
}

static educe_status run_round(educe_job *job, educe_oracle *oracle) {
    oracle_round round = {.queries = oracle->fresh.items,
                          .count = MIN(oracle->fresh.count, oracle->queries_left),
                          .start = clock_seconds(),
                          .deadline = oracle->deadline,
                          .resumed = oracle->cache.loaded.count > 0,
                          .reply = take_reply,
                          .owner = oracle};
    TRY(oracle_cache_reserve(job, &oracle->cache, round.count));
    if (oracle->on_trial)
        TRY(VEC_RESERVE(job, oracle->refusals, oracle->refusals.count + round.count));
    educe_status status =
        round.count ? oracle->backend->answer(job, oracle->backend, &round) : EDUCE_OK;
    oracle->stats.seconds += clock_seconds() - round.start;
    if (status == EDUCE_OK && round.count < oracle->fresh.count)
        return job_fail(job, EDUCE_LIMIT, "the budget of %" PRIu64 " oracle queries is spent",
                        oracle->budget);
    return status;
}

static educe_status settle_verdicts(educe_job *job, educe_oracle *oracle,
                                    const educe_string *queries, size_t count) {
    TRY(job_check(job));
    TRY(VEC_RESERVE(job, oracle->numbers, count));
    for (size_t i = 0; i < count; i++)
        TRY(look_up(job, oracle, queries[i], &oracle->numbers.items[i]));
    return oracle->fresh.count ? run_round(job, oracle) : EDUCE_OK;
}

educe_status educe_oracle_ask(educe_job *job, educe_oracle *oracle, const educe_string *queries,
                              size_t count, bool *accepted) {
    oracle->fresh.count = oracle->fresh_numbers.count = 0;
    educe_status status = settle_verdicts(job, oracle, queries, count);
    uint8_t *verdicts = oracle->verdicts.items;
    for (size_t i = 0; i < oracle->fresh_numbers.count; i++)
        if (verdicts[oracle->fresh_numbers.items[i]] == VERDICT_AWAITED)
            verdicts[oracle->fresh_numbers.items[i]] = ORACLE_UNKNOWN;
    for (size_t i = 0; i < count && status == EDUCE_OK; i++)
        accepted[i] = verdicts[oracle->numbers.items[i]] == ORACLE_ACCEPTED;
    return status;
}

educe_status oracle_ask_one(educe_job *job, educe_oracle *oracle, const char *bytes, size_t size,
                            bool *accepted) {
    return educe_oracle_ask(job, oracle, &(educe_string){bytes, size}, 1, accepted);
}

educe_status oracle_batch_add(educe_job *job, oracle_batch *batch, const char *bytes, size_t size) {
    educe_string query = {.size = size};
    TRY(ARENA_DUPLICATE(job, &batch->pool, query.bytes, bytes, size));
    return VEC_PUSH(job, batch->queries, query);
}

educe_status oracle_batch_ask(educe_job *job, educe_oracle *oracle, oracle_batch *batch) {
    TRY(VEC_RESIZE(job, batch->accepted, batch->queries.count));
    return educe_oracle_ask(job, oracle, batch->queries.items, batch->queries.count,
                            batch->accepted.items);
}

void oracle_batch_release(oracle_batch *batch) {
    free(batch->queries.items);
    free(batch->accepted.items);
    arena_release(&batch->pool);
    *batch = (oracle_batch){0};
}
