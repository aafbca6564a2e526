/* Exact scores, from bit sets over the universe. */
#include "rule/learn/search.h"

#include "base/bits.h"
#include "rule/learn/tune.h"
#include <math.h>

#define LOWEST_PRICE TUNE("PFLOOR", 0.3)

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
    if (node.kind != NODE_AND && node.kind != NODE_OR && node.kind != NODE_NOT) {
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
    TRY(learn_picks_of(search, node.kind == NODE_NOT ? LEARN_TRUE : node.right, &right));
    for (size_t i = 0; i < evidence->words; i++)
        picks[i] = node.kind == NODE_AND  ? left[i] & right[i]
                   : node.kind == NODE_OR ? left[i] | right[i]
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

/* Among the parts of a rule's ands and ors. */
typedef struct {
    bool has_atom;
    float parameter_cost;
} rule_makeup;

static void survey(const learn_space *space, learn_id id, rule_makeup *makeup) {
    learn_node node = learn_node_of(space, id);
    if (node.kind == NODE_AND || node.kind == NODE_OR || node.kind == NODE_NOT) {
        survey(space, node.left, makeup);
        survey(space, node.right, makeup);
    }
    makeup->has_atom |= node.kind == NODE_ATOM;
    makeup->parameter_cost += learn_is_parameter(space, &node) ? learn_cost(space, id) : 0;
}

/* Labels in long runs are easy to fit by looking far away, so that gets dearer. But they say no
 * less about what stands at the position itself, although patches then compete with its letters. A
 * parameter is a patch that is written out, and keeps the usual price. */
float learn_price_of(const learn_search *search, learn_id rule) {
    const learn_space *space = &search->space;
    const learn_evidence *evidence = &search->evidence;
    float focus =
        (evidence->focused.yes + evidence->focused.no) / (evidence->whole.yes + evidence->whole.no);
    float cost = learn_cost(space, rule);
    rule_makeup makeup = {0};
    survey(space, rule, &makeup);
    if (!makeup.has_atom && !learn_unit_is_letter(space->excerpt->unit))
        return cost * MAX(LEARN_PRICE * focus * focus, LOWEST_PRICE);
    return LEARN_PRICE *
           (makeup.parameter_cost + (cost - makeup.parameter_cost) * powf(focus, -0.3F));
}

/* Whether most labels of a class lie the same whole number of periods after the one before. */
static bool keeps_step(const learn_labels *labels, const int32_t *values, bool yes,
                       int32_t period) {
    int32_t step = 0, lead = 0, agreeing = 0, steps = 0;
    for (int counting = 0; counting < 2; counting++)
        for (size_t i = 0, last = SIZE_MAX; i < labels->count; i++) {
            if (labels->items[i].yes != yes)
                continue;
            int32_t difference = last == SIZE_MAX ? 0 : abs(values[i] - values[last]);
            last = i;
            /* The first pass is Boyer and Moore's vote for the majority. */
            step = counting || lead ? step : difference;
            lead += difference == step ? 1 : -1;
            agreeing += counting && difference == step;
            steps += counting;
        }
    return step > 0 && step % period == 0 && 2 * agreeing > steps;
}

/* People label every tenth line or every third hit, and a remainder would learn just that. Where
 * the labels keep such a step, it gets no credit for how little it picks. */
static educe_status stride_bits(learn_search *search, learn_id id, float *bits) {
    const learn_evidence *evidence = &search->evidence;
    learn_node node = learn_node_of(&search->space, id);
    if (node.kind == NODE_AND || node.kind == NODE_OR || node.kind == NODE_NOT) {
        TRY(stride_bits(search, node.left, bits));
        return stride_bits(search, node.right, bits);
    }
    if (node.test != TEST_REMAINDER)
        return EDUCE_OK;
    TRY(learn_measure_at(&search->space, &node, evidence->labelled, search->space.values));
    for (int yes = 0; yes < 2; yes++)
        if (keeps_step(&evidence->labels, search->space.values, yes, node.modulus))
            *bits += (yes ? evidence->whole.yes : evidence->whole.no) * log2f((float)node.modulus);
    return EDUCE_OK;
}

educe_status learn_offer(learn_search *search, learn_id rule, learn_scored *scored) {
    const learn_evidence *evidence = &search->evidence;
    const uint64_t *picks;
    float stride = 0;
    TRY(learn_picks_of(search, rule, &picks));
    TRY(stride_bits(search, rule, &stride));
    learn_scored offered = {rule, 0, learn_tally_of(evidence, picks), false};
    offered.score = learn_gain(evidence, offered.tally) - stride - learn_price_of(search, rule);
    search->space.work += 8 * evidence->words + 50 * evidence->labels.count;
    if (scored)
        *scored = offered;
    uint64_t key = hash_bytes(picks, search->evidence.words * sizeof *picks);
    uint32_t place = map_get(&search->pool_places, key);
    if (place == MAP_NONE) {
        TRY(map_put(search->space.job, &search->pool_places, key, (uint32_t)search->pool.count));
        return VEC_PUSH(search->space.job, search->pool, offered);
    }
    if (offered.score > search->pool.items[place].score + 1e-3F)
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

educe_status learn_disagreement(learn_search *search, learn_id first, learn_id second,
                                float *share) {
    const uint64_t *a, *b;
    TRY(learn_picks_of(search, first, &a));
    TRY(learn_picks_of(search, second, &b));
    int either = 0, one = 0;
    for (size_t i = 0; i < search->evidence.words; i++) {
        either += __builtin_popcountll(a[i] | b[i]);
        one += __builtin_popcountll(a[i] ^ b[i]);
    }
    *share = (float)one / (float)MAX(either, 1);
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
