/* A long sample has too many substructures, and most say nothing that a short one would not. So
 * before its nonterminals are taken, the oracle is asked about the sample with each substructure
 * cut out, shortest first, for a member that the hypothesis misses too. */
#include "grammar/learners/growth.h"

enum {
    MAX_CANDIDATES = 20000,
    MAX_ASKED = 2048,
    BATCH = 32
};

typedef struct {
    observations *table;
    size_t length;
    interner candidates;
    vec_u32 rest;
    oracle_batch batch;
} shrinking;

static void shrinking_release(shrinking *work) {
    interner_release(&work->candidates);
    free(work->rest.items);
    oracle_batch_release(&work->batch);
}

static educe_status cut_out(educe_job *job, void *user, const decomposition *found) {
    shrinking *work = user;
    const signature *sig = work->table->run->sig;
    if (!found->context_size || found->context_size == work->length ||
        work->candidates.keys.count == MAX_CANDIDATES)
        return EDUCE_OK;
    bool well_formed;
    TRY(signature_close_up(job, sig, found, &work->rest, &well_formed));
    if (!well_formed || !neighbours_allow_object(&work->table->known, sig, tokens_of(&work->rest)))
        return EDUCE_OK;
    return intern_tokens(job, &work->candidates, tokens_of(&work->rest), &(uint32_t){0});
}

static educe_status try_batch(educe_job *job, shrinking *work, const uint64_t *order, size_t count,
                              bool *found) {
    learning *run = work->table->run;
    oracle_batch_release(&work->batch);
    for (size_t i = 0; i < count; i++) {
        educe_string text;
        TRY(learning_write(job, run, interned_tokens(&work->candidates, (uint32_t)order[i]),
                           &text));
        TRY(oracle_batch_add(job, &work->batch, text.bytes, text.size));
    }
    TRY(oracle_batch_ask(job, run->oracle, &work->batch));
    for (size_t i = 0; i < count && !*found; i++) {
        token_string object = interned_tokens(&work->candidates, (uint32_t)order[i]);
        size_t known = learning_object_count(run);
        bool covered = true;
        if (work->batch.accepted.items[i])
            TRY(hypothesis_covers(job, run->guess, object, &covered));
        if (!covered)
            TRY(learning_add_object(job, run, object, 0));
        *found = learning_object_count(run) > known;
    }
    return job_progress(job, "queries", learning_queries(run), 0);
}

educe_status growth_shrink(educe_job *job, observations *table, token_string object, bool *found) {
    AUTO(shrinking_release) shrinking work = {.table = table, .length = object.count};
    AUTO_FREE vec_u64 order = {0};
    TRY(signature_decompose(job, table->run->sig, object, cut_out, &work));
    TRY(hypothesis_order_by_length(job, &work.candidates, 0, work.candidates.keys.count, &order));
    *found = false;
    for (size_t done = 0; done < MIN(order.count, MAX_ASKED) && !*found; done += BATCH)
        TRY(try_batch(job, &work, order.items + done, MIN(BATCH, order.count - done), found));
    return EDUCE_OK;
}
