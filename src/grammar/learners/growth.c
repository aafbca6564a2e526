#include "grammar/learners/growth.h"

typedef struct {
    learner_side side;
    uint32_t item, partner;
    uint32_t size, partner_size;
    uint32_t
        rank; /* by size, but 0 for a whole object or the identity, which every grammar needs */
    uint32_t order; /* of being found */
} newcomer;

typedef struct {
    observations *table;
    growth_request request;
    unsigned sides;
    VEC(newcomer) found;
    map64 seen;
    uint32_t too_large; /* items of this rank cannot be among the smallest any more */
} gathering;

static void gathering_release(gathering *gather) {
    free(gather->found.items);
    map_release(&gather->seen);
}

static int by_rank(const void *a, const void *b) {
    const newcomer *first = a, *second = b;
    return COMPARE(map_pair(first->rank, first->order), map_pair(second->rank, second->order));
}

static educe_status add_string(educe_job *job, signature *sig, learner_side side,
                               const decomposition *found, uint32_t *item) {
    return side == BY_KERNELS ? signature_add_value(job, sig, found->value, item)
                              : signature_add_context(job, sig, found->context, item);
}

static learner_side other_side(learner_side side) {
    return side == BY_KERNELS ? BY_CONTEXTS : BY_KERNELS;
}

/* A long sample has millions of decompositions, so those that cannot be wanted are not stored. */
static educe_status consider(educe_job *job, gathering *gather, learner_side side,
                             const decomposition *found) {
    signature *sig = gather->table->run->sig;
    bool kernel = side == BY_KERNELS;
    newcomer next = {.side = side,
                     .size = (uint32_t)(kernel ? found->value_size : found->context_size),
                     .partner_size = (uint32_t)(kernel ? found->context_size : found->value_size),
                     .order = (uint32_t)gather->seen.count};
    next.rank = signature_is_whole(found) ? 0 : next.size + 1;
    if (next.rank >= gather->too_large)
        return EDUCE_OK;
    TRY(add_string(job, sig, side, found, &next.item));
    if (observations_has(gather->table, side, next.item, gather->request.naming) ||
        map_get(&gather->seen, map_pair(side, next.item)) != MAP_NONE)
        return EDUCE_OK;
    TRY(add_string(job, sig, other_side(side), found, &next.partner));
    TRY(map_put(job, &gather->seen, map_pair(side, next.item), 0));
    TRY(VEC_PUSH(job, gather->found, next));
    if (gather->found.count / 2 > gather->request.allowance) {
        VEC_SORT(gather->found, by_rank);
        gather->found.count = gather->request.allowance + 1;
        gather->too_large = gather->found.items[gather->request.allowance].rank;
    }
    return EDUCE_OK;
}

static educe_status gather_decomposition(educe_job *job, void *user, const decomposition *found) {
    gathering *gather = user;
    for (learner_side side = BY_KERNELS; side <= BY_CONTEXTS; side++)
        if (gather->sides & (gather->request.naming ? side : other_side(side)))
            TRY(consider(job, gather, side, found));
    return EDUCE_OK;
}

/* Smallest first, so that the shortest queries are the first to be asked. */
static educe_status add_found(educe_job *job, gathering *gather, bool partners) {
    for (size_t i = 0; i < gather->found.count; i++) {
        newcomer *next = &gather->found.items[i];
        next->rank = partners ? next->partner_size : next->size;
    }
    VEC_SORT(gather->found, by_rank);
    for (size_t i = 0; i < gather->found.count; i++) {
        const newcomer *next = &gather->found.items[i];
        uint32_t item = partners ? next->partner : next->item;
        bool naming = gather->request.naming && !partners;
        TRY((next->side == BY_KERNELS) != partners
                ? observations_add_value(job, gather->table, item, naming)
                : observations_add_context(job, gather->table, item, naming));
    }
    return EDUCE_OK;
}

educe_status growth_add(educe_job *job, observations *table, growth_request request, bool *fitted) {
    learning *run = table->run;
    AUTO(gathering_release)
    gathering gather = {
        .table = table, .request = request, .sides = run->kind->sides, .too_large = UINT32_MAX};
    for (size_t i = request.from; i < request.to; i++) {
        TRY(learning_check_length(job, run, learning_object(run, i)));
        TRY(signature_decompose(job, run->sig, learning_object(run, i), gather_decomposition,
                                &gather));
    }
    *fitted = gather.found.count <= request.allowance;
    if (!*fitted && !request.partly)
        return EDUCE_OK;
    VEC_SORT(gather.found, by_rank);
    gather.found.count = MIN(gather.found.count, request.allowance);
    TRY(add_found(job, &gather, false));
    return request.naming ? add_found(job, &gather, true) : EDUCE_OK;
}
