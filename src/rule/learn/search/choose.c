/* Picks the answer from the pool. */
#include "rule/learn/search/search.h"

#include <math.h>

/* In bits of score. */
#define SEPARATION_MARGIN 40.0F
#define POLISH_MARGIN 3.0F
#define SLIP_MARGIN 3.0F
/* How much greater a share of the yeses than of the noes a rule must pick. */
#define LEAST_LEAD 0.3F

/* Records are mostly classified by a program, whose verdicts are not slips. So a rule that gets all
 * of them right is preferred to a somewhat better one, unless that is far shorter and nearly right.
 */
static bool find_separating(const learn_search *search, const vec_u32 *order,
                            learn_scored *chosen) {
    learn_outcome all = search->evidence.whole;
    bool is_nearly_right = (float)chosen->tally.errors <=
                           MIN(0.03F * (all.yes + all.no), 0.15F * MIN(all.yes, all.no));
    float most_cost = is_nearly_right ? 3 * learn_cost(&search->space, chosen->rule) : INFINITY;
    for (size_t i = 0; i < order->count; i++) {
        learn_scored rule = search->pool.items[order->items[i]];
        if (!rule.tally.errors && rule.score >= chosen->score - SEPARATION_MARGIN &&
            learn_cost(&search->space, rule.rule) <= most_cost) {
            *chosen = rule;
            return true;
        }
    }
    return false;
}

static float unpatched_score(const learn_search *search, learn_scored rule) {
    return learn_outcome_gain(&search->evidence.whole, rule.tally.whole) -
           learn_price_of(search, rule.rule);
}

/* Patches keep junk out of a rule, but the rule runs without them, so its constants are set as if
 * there were none. */
static educe_status polish(learn_search *search, learn_scored *chosen) {
    AUTO_FREE learn_sites sites = {0};
    AUTO_FREE vec_u32 variants = {0};
    for (size_t i = 0; i == 0 || i < sites.count; i++) {
        sites.count = variants.count = 0;
        TRY(learn_list_sites(&search->space, chosen->rule, false, &sites));
        if (i < sites.count)
            TRY(learn_vary_constant(search->gap, sites.items[i], &variants));
        for (size_t each = 0; each < variants.count; each++) {
            learn_scored variant;
            TRY(learn_offer(search, variants.items[each], &variant));
            if (unpatched_score(search, variant) > unpatched_score(search, *chosen) + POLISH_MARGIN)
                *chosen = variant;
        }
    }
    return EDUCE_OK;
}

/* Drops the parts, at any depth, that neither the score nor a label needs. A part that only just
 * pays by saving one label goes too, since that label is more likely a slip. */
static educe_status prune(learn_search *search, learn_scored *chosen) {
    AUTO_FREE learn_sites sites = {0};
    TRY(learn_list_sites(&search->space, chosen->rule, true, &sites));
    for (size_t i = 0; i < sites.count; i++) {
        learn_site site = sites.items[i];
        if (site.parent != EXPRESSION_AND && site.parent != EXPRESSION_OR)
            continue;
        learn_scored shorter;
        TRY(learn_fill(&search->space, site.context, learn_neutral(site.parent), &shorter.rule));
        TRY(learn_offer(search, shorter.rule, &shorter));
        bool saves_one_label =
            shorter.tally.errors == chosen->tally.errors + 1 && !search->evidence.whole_records;
        if (saves_one_label
                ? shorter.score > chosen->score - SLIP_MARGIN
                : shorter.score > chosen->score && shorter.tally.errors <= chosen->tally.errors) {
            *chosen = shorter;
            return prune(search, chosen);
        }
    }
    return EDUCE_OK;
}

static bool tells_classes_apart(const learn_evidence *evidence, learn_outcome picked) {
    float of_noes = evidence->whole.no > 0 ? picked.no / evidence->whole.no
                                           : picked.mass / evidence->whole.mass;
    return picked.yes / evidence->whole.yes - of_noes >= LEAST_LEAD;
}

educe_status learn_choose(learn_search *search, learn_scored *chosen, bool *pays) {
    AUTO_FREE vec_u32 order = {0};
    TRY(learn_rank_pool(search, &order));
    *pays = false;
    if (search->evidence.whole.yes == 0)
        return learn_offer(search, LEARN_FALSE, chosen);

    /* Patches alone may explain the labels best, but they are no answer. */
    size_t kept = 0;
    uint32_t best = order.items[0];
    for (size_t i = 0; i < order.count; i++)
        if (tells_classes_apart(&search->evidence, search->pool.items[order.items[i]].tally.whole))
            order.items[kept++] = order.items[i];
    *chosen = search->pool.items[order.items[0]];
    order.count = kept;
    if (!kept)
        return EDUCE_OK;
    *pays = order.items[0] == best;
    if (search->evidence.whole_records && find_separating(search, &order, chosen))
        return prune(search, chosen);
    TRY(prune(search, chosen));

    return polish(search, chosen);
}
