/* Picks the answer from the pool. */
#include "rule/learn/search/committee.h"

#include <math.h>

/* In bits of score. */
#define SEPARATION_MARGIN 40.0F
#define POLISH_MARGIN 3.0F
#define SLIP_MARGIN 3.0F
/* Of a rule's weight in the committee. It is not 1, since the costs are only roughly the true
 * prior. */
#define HALVING 3.0F
/* In expected F1, for which a likelier rule is passed over. */
#define LEAST_ADVANTAGE 0.01F
/* The part of the best score that a rule may lack, and still be chosen for its F1. */
#define F1_MARGIN 0.2F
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
    return learn_outcome_gain(&search->evidence, &search->evidence.whole, rule.tally.whole) -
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
        /* An alternative may earn its score merely by evening out the share that is picked. */
        bool is_better = shorter.score > chosen->score ||
                         (site.parent == EXPRESSION_OR &&
                          unpatched_score(search, shorter) > unpatched_score(search, *chosen));
        if (saves_one_label ? shorter.score > chosen->score - SLIP_MARGIN
                            : is_better && shorter.tally.errors <= chosen->tally.errors) {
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

/* The likeliest rule may stand alone, while many that are nearly as likely agree with each other.
 */
static void find_most_central(const learn_evidence *evidence, const learn_committee *committee,
                              learn_scored *chosen) {
    float most = 0;
    for (size_t seat = 0; seat < committee->count; seat++) {
        float expected = learn_expected_f1(evidence, committee, committee->members[seat].picks);
        if (expected > most + (seat ? LEAST_ADVANTAGE : 0)) {
            most = expected;
            *chosen = committee->members[seat].scored;
        }
    }
}

/* A census shows each rule's F1, which is what people judge by, and the gain prefers a wider rule
 * than that does. One more yes found adds about 1 / (2 * yeses) to it, and is worth about
 * 1 + log(1 / share of yeses) bits, which puts the price on the same scale. */
static void find_best_f1(const learn_search *search, const vec_u32 *order, learn_scored *chosen) {
    const learn_evidence *evidence = &search->evidence;
    float most = -INFINITY, yeses = evidence->yes_share, top = chosen->score;
    for (size_t i = 0; i < order->count; i++) {
        learn_scored rule = search->pool.items[order->items[i]];
        if (rule.score < top - F1_MARGIN * fabsf(top))
            break;
        float found = yeses * rule.tally.whole.yes / evidence->whole.yes;
        float wrong = (1 - yeses) * rule.tally.whole.no / MAX(evidence->whole.no, 1);
        float worth =
            2 * found / (found + wrong + yeses) -
            learn_price_of(search, rule.rule) / (2 * evidence->focused.yes * (1 - log2f(yeses)));
        *chosen = worth > most ? rule : *chosen;
        most = MAX(most, worth);
    }
}

educe_status learn_choose(learn_search *search, learn_scored *chosen, learn_belief *belief) {
    const learn_evidence *evidence = &search->evidence;
    AUTO_FREE vec_u32 order = {0};
    TRY(learn_rank_pool(search, &order));
    *belief = (learn_belief){0};
    if (evidence->whole.yes == 0)
        return learn_offer(search, LEARN_FALSE, chosen);

    /* Patches alone may explain the labels best, but they are no answer. */
    size_t kept = 0;
    for (size_t i = 0; i < order.count; i++)
        if (tells_classes_apart(evidence, search->pool.items[order.items[i]].tally.whole))
            order.items[kept++] = order.items[i];
    *chosen = search->pool.items[order.items[0]];
    order.count = kept;
    if (!kept)
        return EDUCE_OK;
    learn_committee committee;
    TRY(learn_convene(search, &order, HALVING, &committee));
    bool separates = evidence->whole_records && find_separating(search, &order, chosen);
    bool is_census = evidence->sampling == LABELS_CENSUS;
    if (!separates && is_census)
        find_best_f1(search, &order, chosen);
    else if (!separates)
        find_most_central(evidence, &committee, chosen);
    TRY(prune(search, chosen));
    *chosen = search->settled.rule ? search->settled : *chosen;
    if (!separates && !is_census)
        TRY(polish(search, chosen));
    const uint64_t *picks;
    TRY(learn_picks_of(search, chosen->rule, &picks));
    *belief = (learn_belief){unpatched_score(search, *chosen),
                             .agreement = learn_expected_f1(evidence, &committee, picks)};
    return EDUCE_OK;
}
