/* How a sifter that is not eager learns from a member. Nobody knows which derivation is the true
 * one, so all its values are admitted, and classes are split until each way of making a value
 * agrees with the rule for the classes of its parts. Then every derivation is one of the
 * hypothesis. If the true one was not before, a nonterminal of the target has got a class, or a
 * purer one (Lemma 8). */
#include "grammar/learners/sifter.h"

enum {
    MAX_VALUES = 600, /* of one member */
    /* Candidates times classes. In a sparse language most candidates are tested against most
     * classes, and past this the large table's presumption saves more than sifting does. */
    MAX_EFFORT = 300000
};

typedef struct {
    sifter *sieve;
    signature *sig;
    map64 partners; /* for each value of the object, a context that it has there */
    vec_u64 order;  /* their sizes, and the values */
    vec_u32 splits; /* of one value: functions, each followed by its arguments */
} admission;

static void admission_release(admission *work) {
    map_release(&work->partners);
    free(work->order.items);
    free(work->splits.items);
}

static educe_status note_value(educe_job *job, void *user, const decomposition *found) {
    admission *work = user;
    uint32_t value, context;
    if (work->order.count > MAX_VALUES)
        return EDUCE_OK;
    TRY(signature_add_value(job, work->sig, found->value, &value));
    if (map_get(&work->partners, value) != MAP_NONE)
        return EDUCE_OK;
    TRY(signature_add_context(job, work->sig, found->context, &context));
    TRY(map_put(job, &work->partners, value, context));
    return VEC_PUSH(job, work->order, map_pair((uint32_t)found->value_size, value));
}

/* Afterwards its class passes the test that it is known to pass. */
static educe_status admit_value(educe_job *job, sifter *sieve, uint32_t value, uint32_t partner) {
    if (map_get(&sieve->admissions, value) == MAP_NONE)
        TRY(VEC_PUSH(job, sieve->admitted, value));
    TRY(map_put(job, &sieve->admissions, value, 0));
    uint32_t class;
    bool accepted = false;
    TRY(sifter_class_of(job, sieve, value, &class));
    if (class != SIFT_NONE)
        TRY(sifter_ask(job, sieve, sieve->names.items[class], partner, &accepted));
    return accepted ? EDUCE_OK : sifter_split(job, sieve, value, partner);
}

educe_status sifter_seat_admitted(educe_job *job, sifter *sieve) {
    AUTO_FREE vec_u32 waiting = {0};
    TRY(VEC_APPEND(job, waiting, sieve->admitted.items, sieve->admitted.count));
    TRY(sifter_sift_all(job, sieve, &waiting));
    for (size_t i = 0; i < sieve->admitted.count; i++)
        TRY(sifter_class_of(job, sieve, sieve->admitted.items[i], &(uint32_t){0}));
    return EDUCE_OK;
}

static educe_status note_split(educe_job *job, void *user, uint32_t function,
                               const uint32_t *arguments) {
    admission *work = user;
    size_t arity = signature_function_of(work->sig, function).arity;
    for (size_t i = 0; i < arity; i++)
        if (map_get(&work->sieve->admissions, arguments[i]) == MAP_NONE)
            return EDUCE_OK;
    TRY(VEC_PUSH(job, work->splits, function));
    return VEC_APPEND(job, work->splits, arguments, arity);
}

/* If a test tells the value from the function of its arguments' names, then as those names come in
 * one by one, the answer flips at an argument that does not belong with its class. */
static educe_status check_split(educe_job *job, admission *work, uint32_t value,
                                const uint32_t *split) {
    sifter *sieve = work->sieve;
    size_t arity = signature_function_of(work->sig, split[0]).arity;
    uint32_t names[SIGNATURE_MAX_ARITY], mixed[SIGNATURE_MAX_ARITY], product, leaves[2], test;
    for (size_t i = 0; i < arity; i++) {
        uint32_t class;
        TRY(sifter_class_of(job, sieve, split[1 + i], &class));
        names[i] = sieve->names.items[class];
        mixed[i] = split[1 + i];
    }
    TRY(signature_apply(job, work->sig, split[0], names, &product));
    TRY(sifter_leaf_of(job, sieve, value, &leaves[0]));
    TRY(sifter_leaf_of(job, sieve, product, &leaves[1]));
    if (leaves[0] == leaves[1])
        return EDUCE_OK;
    bool before, after;
    TRY(sifter_find_test(job, sieve, value, product, &test));
    TRY(sifter_ask(job, sieve, value, test, &before));
    for (size_t i = 0; i < arity; i++) {
        mixed[i] = names[i];
        TRY(signature_apply(job, work->sig, split[0], mixed, &product));
        TRY(sifter_ask(job, sieve, product, test, &after));
        if (before == after)
            continue;
        TRY(signature_extend(job, work->sig, test, split[0], mixed, i, &test));
        return sifter_split(job, sieve, split[1 + i], test);
    }
    return EDUCE_OK;
}

static educe_status check_splits(educe_job *job, admission *work, uint32_t value) {
    work->splits.count = 0;
    TRY(signature_split(job, work->sig, value, NULL, note_split, work));
    for (size_t at = 0; at < work->splits.count;
         at += 1 + signature_function_of(work->sig, work->splits.items[at]).arity)
        TRY(check_split(job, work, value, work->splits.items + at));
    return job_progress(job, "queries", learning_queries(work->sieve->run), 0);
}

static educe_status check_effort(educe_job *job, sifter *sieve, bool *fitted) {
    double candidates;
    TRY(sifter_count_candidates(job, sieve, &candidates));
    *fitted = candidates * (double)sieve->names.count <= MAX_EFFORT;
    return EDUCE_OK;
}

educe_status sifter_admit(educe_job *job, sifter *sieve, token_string object, bool *fitted) {
    AUTO(admission_release) admission work = {.sieve = sieve, .sig = sieve->run->sig};
    TRY(signature_decompose(job, work.sig, object, note_value, &work));
    *fitted = work.order.count <= MAX_VALUES;
    if (!*fitted)
        return EDUCE_OK;
    TRY(signature_add_functions(job, work.sig, object));
    VEC_SORT(work.order, compare_u64);
    for (size_t i = 0; *fitted && i < work.order.count; i++) {
        uint32_t value = (uint32_t)work.order.items[i];
        TRY(admit_value(job, sieve, value, map_get(&work.partners, value)));
        TRY(check_effort(job, sieve, fitted));
    }
    for (size_t before = 0; *fitted && before < sifter_size(sieve);) {
        before = sifter_size(sieve);
        for (size_t i = 0; *fitted && i < work.order.count; i++) {
            TRY(check_splits(job, &work, (uint32_t)work.order.items[i]));
            TRY(check_effort(job, sieve, fitted));
        }
    }
    return EDUCE_OK;
}
