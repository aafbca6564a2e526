/* The rules found so far, each as a bit set over the universe. */
#include "rule/learn/search/search.h"

educe_status learn_search_init(educe_job *job, const learn_excerpt *excerpt,
                               const learn_vocabulary *vocabulary, learn_search *search) {
    TRY(learn_space_init(job, excerpt, vocabulary, &search->space));
    TRY(learn_evidence_prepare(job, excerpt, &search->evidence));
    TRY(learn_gap_new(&search->space, &search->evidence, &search->gap));
    TRY(learn_list_events(&search->space, &search->events));
    TRY(learn_offer(search, LEARN_FALSE, NULL));
    return learn_offer(search, LEARN_TRUE, NULL);
}

void learn_search_release(learn_search *search) {
    for (size_t i = 0; i < search->proposals.count; i++)
        learn_proposal_release(&search->proposals.items[i]);
    free(search->proposals.items);
    map_release(&search->proposal_places);
    arena_release(&search->pick_room);
    free(search->picks.items);
    map_release(&search->pick_places);
    map_release(&search->pool_places);
    free(search->pool.items);
    free(search->events.all.items);
    learn_gap_release(&search->gap);
    learn_evidence_release(&search->evidence);
    learn_space_release(&search->space);
}

static educe_status compute_picks(learn_search *search, learn_id id, uint64_t *picks) {
    const learn_evidence *evidence = &search->evidence;
    size_t count = (size_t)evidence->universe.count;
    learn_node node = learn_node_of(&search->space, id);
    if (node.kind != EXPRESSION_AND && node.kind != EXPRESSION_OR && node.kind != EXPRESSION_NOT) {
        TRY(learn_truth_at(&search->space, id, evidence->universe));
        for (size_t word = 0; word < evidence->words; word++) {
            const int32_t *truth = search->space.values + 64 * word;
            uint64_t packed = 0;
            for (size_t bit = MIN(count - 64 * word, 64); bit--;)
                packed = packed << 1 | (uint64_t)truth[bit];
            picks[word] = packed;
        }
        return EDUCE_OK;
    }
    const uint64_t *left, *right;
    TRY(learn_picks_of(search, node.left, &left));
    TRY(learn_picks_of(search, node.kind == EXPRESSION_NOT ? LEARN_TRUE : node.right, &right));
    for (size_t i = 0; i < evidence->words; i++)
        picks[i] = node.kind == EXPRESSION_AND  ? left[i] & right[i]
                   : node.kind == EXPRESSION_OR ? left[i] | right[i]
                                                : ~left[i] & right[i];
    return EDUCE_OK;
}

educe_status learn_picks_of(learn_search *search, learn_id id, const uint64_t **picks) {
    educe_job *job = search->space.job;
    uint32_t place = map_get(&search->pick_places, id);
    if (place != MAP_NONE) {
        *picks = search->picks.items[place];
        return EDUCE_OK;
    }
    uint64_t *made;
    TRY(ARENA_ALLOCATE(job, &search->pick_room, made, search->evidence.words));
    TRY(compute_picks(search, id, made));
    TRY(map_put(job, &search->pick_places, id, (uint32_t)search->picks.count));
    *picks = made;
    return VEC_PUSH(job, search->picks, made);
}

educe_status learn_offer(learn_search *search, learn_id rule, learn_scored *scored) {
    const uint64_t *picks;
    learn_scored offered;
    TRY(learn_score(search, rule, &offered));
    TRY(learn_picks_of(search, rule, &picks));
    if (scored)
        *scored = offered;
    uint64_t key = hash_bytes(picks, search->evidence.words * sizeof *picks);
    uint32_t place = map_get(&search->pool_places, key);
    if (place == MAP_NONE) {
        TRY(map_put(search->space.job, &search->pool_places, key, (uint32_t)search->pool.count));
        return VEC_PUSH(search->space.job, search->pool, offered);
    }
    if (offered.score > search->pool.items[place].score + LEARN_ROUNDING)
        search->pool.items[place] = offered;
    return EDUCE_OK;
}

static int best_first(const void *a, const void *b, void *pool) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const learn_scored *rules = pool;
    int order = COMPARE(rules[second].score, rules[first].score);
    return order ? order : COMPARE(first, second);
}

educe_status learn_rank_pool(const learn_search *search, vec_u32 *order) {
    TRY(VEC_RESIZE(search->space.job, *order, search->pool.count));
    for (uint32_t i = 0; i < order->count; i++)
        order->items[i] = i;
    qsort_r(order->items, order->count, sizeof *order->items, best_first, search->pool.items);
    return EDUCE_OK;
}

float learn_overlap_of(const learn_evidence *evidence, const uint64_t *a, const uint64_t *b) {
    int either = 0, both = 0;
    for (size_t i = 0; i < evidence->words; i++) {
        either += __builtin_popcountll(a[i] | b[i]);
        both += __builtin_popcountll(a[i] & b[i]);
    }
    return either ? (float)both / (float)either : 1;
}

educe_status learn_disagreement(learn_search *search, learn_id first, learn_id second,
                                float *share) {
    const uint64_t *a, *b;
    TRY(learn_picks_of(search, first, &a));
    TRY(learn_picks_of(search, second, &b));
    *share = 1 - learn_overlap_of(&search->evidence, a, b);
    return EDUCE_OK;
}

educe_status learn_is_novel(learn_search *search, const learn_scored *rule,
                            const learn_rules *others, float share, bool *novel) {
    *novel = true;
    for (size_t i = 0; i < others->count && *novel; i++) {
        float disagreement = 1;
        if (others->items[i].score >= rule->score)
            TRY(learn_disagreement(search, rule->rule, others->items[i].rule, &disagreement));
        *novel = disagreement >= share;
    }
    return EDUCE_OK;
}
