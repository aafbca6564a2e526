#include "grammar/learners/growth.h"

typedef struct {
    learner_side side;
    uint32_t item, partner;
    uint32_t size;  /* 0 for a whole object or the identity context, which every grammar needs */
    uint32_t order; /* of being found */
} newcomer;

typedef struct {
    observations *table;
    growth_request request;
    unsigned sides;
    VEC(newcomer) found;
    map64 seen;
    uint32_t too_large; /* items of this size cannot be among the smallest any more */
} gathering;

static void gathering_release(gathering *gather) {
    free(gather->found.items);
    map_release(&gather->seen);
}

static int by_size(const void *a, const void *b) {
    const newcomer *first = a, *second = b;
    return first->size != second->size ? COMPARE(first->size, second->size)
                                       : COMPARE(first->order, second->order);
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
    size_t size = side == BY_KERNELS ? found->value_size : found->context_size;
    newcomer next = {.side = side,
                     .size = signature_is_whole(found) ? 0 : (uint32_t)size + 1,
                     .order = (uint32_t)gather->seen.count};
    if (next.size >= gather->too_large)
        return EDUCE_OK;
    TRY(add_string(job, sig, side, found, &next.item));
    if (observations_has(gather->table, side, next.item, gather->request.naming) ||
        map_get(&gather->seen, map_pair(side, next.item)) != MAP_NONE)
        return EDUCE_OK;
    TRY(add_string(job, sig, other_side(side), found, &next.partner));
    TRY(map_put(job, &gather->seen, map_pair(side, next.item), 0));
    TRY(VEC_PUSH(job, gather->found, next));
    if (gather->found.count / 2 > gather->request.allowance) {
        VEC_SORT(gather->found, by_size);
        gather->found.count = gather->request.allowance + 1;
        gather->too_large = gather->found.items[gather->request.allowance].size;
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

static educe_status add_item(educe_job *job, observations *table, learner_side side, uint32_t item,
                             bool naming) {
    return side == BY_KERNELS ? observations_add_value(job, table, item, naming)
                              : observations_add_context(job, table, item, naming);
}

educe_status growth_add(educe_job *job, observations *table, growth_request request, bool *fitted) {
    learning *run = table->run;
    AUTO(gathering_release)
    gathering gather = {
        .table = table, .request = request, .sides = run->kind->sides, .too_large = UINT32_MAX};
    for (size_t i = request.from; i < request.to; i++)
        TRY(signature_decompose(job, run->sig, learning_object(run, i), gather_decomposition,
                                &gather));
    *fitted = gather.found.count <= request.allowance;
    if (!*fitted && !request.partly)
        return EDUCE_OK;
    VEC_SORT(gather.found, by_size);
    size_t count = MIN(gather.found.count, request.allowance);
    for (size_t i = 0; i < count; i++)
        TRY(add_item(job, table, gather.found.items[i].side, gather.found.items[i].item,
                     request.naming));
    for (size_t i = count; request.naming && i--;)
        TRY(add_item(job, table, other_side(gather.found.items[i].side),
                     gather.found.items[i].partner, false));
    return EDUCE_OK;
}
