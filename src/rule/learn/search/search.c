#include "rule/learn/search/search.h"

#include <math.h>

enum {
    MOST_ROUNDS = 16,
    PATIENCE = 2,       /* rounds without a better rule */
    SCORED_EXACTLY = 8, /* of a gap's candidates, besides plain letters */
    SEED_STEPS = 4,
    MOST_ATOMS = 12
};

/* Rules closer than this to a better one that was expanded are passed over. */
#define NOVELTY 0.1F
/* Nor is an atom a seed if it is closer than this to its own event. */
#define DISGUISE 0.3F
/* No atom costs less, so a gap that cannot gain its price is left alone. */
#define CHEAPEST_ATOM 2.0F
#define HOPELESS_GAIN (-5.0F)

typedef struct {
    const uint64_t *without, *with;
} gap_bounds;

static educe_status find_bounds(learn_search *search, learn_id context, gap_bounds *bounds) {
    learn_id without, with;
    TRY(learn_fill(&search->space, context, LEARN_FALSE, &without));
    TRY(learn_fill(&search->space, context, LEARN_TRUE, &with));
    TRY(learn_picks_of(search, without, &bounds->without));
    return learn_picks_of(search, with, &bounds->with);
}

/* The gap is open. The result lasts until the next call. */
static educe_status propose_once(learn_search *search, gap_bounds bounds,
                                 const learn_proposal **proposal) {
    size_t size = search->evidence.words * sizeof(uint64_t);
    uint64_t key = hash_bytes(bounds.without, size) * 31 + hash_bytes(bounds.with, size);
    uint32_t place = map_get(&search->proposal_places, key);
    if (place == MAP_NONE) {
        place = (uint32_t)search->proposals.count;
        TRY(VEC_RESIZE(search->space.job, search->proposals, place + 1));
        TRY(map_put(search->space.job, &search->proposal_places, key, place));
        TRY(learn_propose(search->gap, &search->events, &search->proposals.items[place]));
    }
    *proposal = &search->proposals.items[place];
    return EDUCE_OK;
}

static educe_status offer_filling(learn_search *search, learn_id context,
                                  const learn_candidate *candidate, learn_scored *scored) {
    learn_id rule;
    TRY(learn_candidate_make(&search->space, candidate, &rule));
    TRY(learn_fill(&search->space, context, rule, &rule));
    return learn_offer(search, rule, scored);
}

static educe_status offer_proposal(learn_search *search, learn_id context,
                                   const learn_proposal *proposal) {
    for (size_t i = 0; i < proposal->candidates.count; i++) {
        const learn_candidate *candidate = &proposal->candidates.items[i];
        if (context == LEARN_HOLE || i < SCORED_EXACTLY || learn_is_plain(&candidate->atom) ||
            candidate->atom.measure == MEASURE_GRADE)
            TRY(offer_filling(search, context, candidate, NULL));
    }
    return EDUCE_OK;
}

/* One end of an interval gains little by itself, so the best cuts are at once given another. This
 * opens other gaps. */
static educe_status offer_intervals(learn_search *search, learn_id context,
                                    const learn_proposal *proposal) {
    bool tried[2] = {0}; /* a cut on values, and a parameter */
    for (size_t i = 0; i < proposal->candidates.count; i++) {
        learn_candidate end = proposal->candidates.items[i];
        bool *done = &tried[learn_is_parameter(&search->space, &end.atom)];
        if (end.atom.measure != MEASURE_GRADE || *done)
            continue;
        *done = true;
        learn_id half;
        gap_bounds bounds;
        TRY(learn_candidate_make(&search->space, &end, &half));
        TRY(learn_join(&search->space, EXPRESSION_AND, half, LEARN_HOLE, &half));
        TRY(learn_fill(&search->space, context, half, &half));
        TRY(find_bounds(search, half, &bounds));
        learn_gap_open(search->gap, bounds.without, bounds.with);
        TRY(learn_try(search->gap, end.atom, MODULI_NONE, &end));
        TRY(offer_filling(search, half, &end, NULL));
    }
    return EDUCE_OK;
}

/* Refines a filling for as long as that helps, up to `steps` times. */
static educe_status climb(learn_search *search, learn_id context, learn_candidate filling,
                          const vec_u32 *promising, int steps) {
    AUTO_FREE learn_candidates nearby = {0};
    learn_scored best, next;
    TRY(offer_filling(search, context, &filling, &best));
    for (learn_id before = LEARN_HOLE;
         best.rule != before && steps-- && search->space.work < search->last_work;) {
        before = best.rule;
        nearby.count = 0;
        TRY(learn_refine(search->gap, filling.atom, promising, &nearby));
        for (size_t i = 0; i < nearby.count; i++) {
            TRY(offer_filling(search, context, &nearby.items[i], &next));
            if (next.score > best.score + LEARN_ROUNDING) {
                best = next;
                filling = nearby.items[i];
            }
        }
    }
    return EDUCE_OK;
}

educe_status learn_propose_whole(learn_search *search, const learn_proposal **proposal) {
    gap_bounds bounds;
    TRY(find_bounds(search, LEARN_HOLE, &bounds));
    learn_gap_open(search->gap, bounds.without, bounds.with);
    return propose_once(search, bounds, proposal);
}

/* An atom that picks nearly what its event does is no more than that event. */
static educe_status is_disguised_event(learn_search *search, const learn_candidate *candidate,
                                       bool *disguised) {
    learn_id atom, parts[] = {candidate->atom.left, candidate->atom.right, 0, 0};
    TRY(learn_candidate_make(&search->space, candidate, &atom));
    TRY(learn_negate(&search->space, parts[0], &parts[2]));
    TRY(learn_negate(&search->space, parts[1], &parts[3]));
    *disguised = false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        float share;
        TRY(learn_disagreement(search, atom, parts[i], &share));
        *disguised |= parts[i] > LEARN_TRUE && share < DISGUISE;
    }
    return EDUCE_OK;
}

/* The right kind of atom may look poor until its events are right, so the best of several families
 * get a head start. */
static educe_status plant_seeds(learn_search *search, learn_effort effort) {
    const learn_proposal *proposal;
    TRY(learn_propose_whole(search, &proposal));
    TRY(offer_proposal(search, LEARN_HOLE, proposal));
    bool planted[LEARN_FAMILIES] = {0};
    for (size_t i = 0, seeds = 0; i < proposal->candidates.count && seeds < effort.seeds; i++) {
        learn_candidate seed = proposal->candidates.items[i];
        unsigned family = learn_family_of(&seed.atom);
        if (planted[family] || !seed.atom.left || learn_is_plain(&seed.atom))
            continue;
        if (search->space.work > effort.work / 2)
            break;
        bool disguised;
        TRY(is_disguised_event(search, &seed, &disguised));
        if (disguised)
            continue;
        planted[family] = true;
        seeds++;
        TRY(climb(search, LEARN_HOLE, seed, &proposal->promising, SEED_STEPS));
        TRY(job_progress(search->space.job, "searching", 0, 0));
    }
    return offer_intervals(search, LEARN_HOLE, proposal);
}

/* The gain if a filling picked all of the gap's yeses and nothing else. */
static float greatest_gain(const learn_gap *gap) {
    uint32_t yeses = gap->all_tickets % TICKET_VALUES;
    return learn_gap_gain(gap, yeses);
}

/* `present` is what stands in the hole now, if anything. */
static educe_status fill_hole(learn_search *search, const learn_scored *parent, learn_id context,
                              learn_id present) {
    gap_bounds bounds;
    TRY(find_bounds(search, context, &bounds));
    learn_gap_open(search->gap, bounds.without, bounds.with);
    float needed =
        learn_outcome_gain(&search->evidence, &search->evidence.focused, parent->tally.focused) +
        CHEAPEST_ATOM;
    if (!search->gap->probes.count || (!present && greatest_gain(search->gap) < needed))
        return EDUCE_OK;
    const learn_proposal *proposal;
    TRY(propose_once(search, bounds, &proposal));
    TRY(offer_proposal(search, context, proposal));
    learn_candidate current = learn_candidate_of(&search->space, present);
    if (current.atom.kind == EXPRESSION_ATOM)
        TRY(climb(search, context, current, &proposal->promising, 1));
    TRY(offer_intervals(search, context, proposal));
    return job_progress(search->space.job, "searching", 0, 0);
}

/* An atom may be no more than a roundabout way to say its event. */
static educe_status offer_events(learn_search *search, learn_site site) {
    learn_node atom = learn_candidate_of(&search->space, site.part).atom;
    for (int way = 0; way < 4 && atom.kind == EXPRESSION_ATOM; way++) {
        learn_id event = way & 1 ? atom.right : atom.left;
        learn_candidate plain = {learn_atom(MEASURE_OFFSET, 0, 0, event, LEARN_FALSE), way & 2, 0};
        TRY(offer_filling(search, site.context, &plain, NULL));
    }
    return EDUCE_OK;
}

/* The probes only estimate the score, so constants are also tried out exactly. */
static educe_status sweep_constant(learn_search *search, learn_site site) {
    AUTO_FREE vec_u32 variants = {0};
    TRY(learn_vary_constant(search->gap, site, &variants));
    for (size_t i = 0; i < variants.count; i++)
        TRY(learn_offer(search, variants.items[i], NULL));
    return EDUCE_OK;
}

static educe_status expand_site(learn_search *search, const learn_scored *rule, learn_site site,
                                bool may_grow) {
    learn_space *space = &search->space;
    learn_node_kind kind = learn_node_of(space, site.part).kind;
    learn_id changed;
    if (site.parent != EXPRESSION_FIXED) {
        TRY(learn_fill(space, site.context, learn_neutral(site.parent), &changed));
        TRY(learn_offer(search, changed, NULL));
    }
    if (kind != EXPRESSION_AND && kind != EXPRESSION_OR) {
        TRY(offer_events(search, site));
        TRY(sweep_constant(search, site));
        TRY(fill_hole(search, rule, site.context, site.part));
    }
    for (learn_node_kind joint = EXPRESSION_AND; joint <= EXPRESSION_OR && may_grow; joint++) {
        if (joint == site.parent || space->work >= search->last_work)
            continue;
        TRY(learn_join(space, joint, site.part, LEARN_HOLE, &changed));
        TRY(learn_fill(space, site.context, changed, &changed));
        TRY(fill_hole(search, rule, changed, LEARN_FALSE));
    }
    return EDUCE_OK;
}

static educe_status expand(learn_search *search, learn_scored rule) {
    AUTO_FREE learn_sites sites = {0};
    TRY(learn_list_sites(&search->space, rule.rule, false, &sites));
    for (size_t i = 0; i < sites.count && search->space.work < search->last_work; i++)
        TRY(expand_site(search, &rule, sites.items[i], sites.count < 2 * MOST_ATOMS - 1));
    return EDUCE_OK;
}

/* Appends the next rules to expand. */
static educe_status choose_beam(learn_search *search, const vec_u32 *order, size_t width,
                                learn_rules *expanded) {
    for (size_t i = 0; i < order->count && width; i++) {
        learn_scored *rule = &search->pool.items[order->items[i]];
        bool novel = true;
        if (rule->expanded || rule->rule <= LEARN_TRUE)
            continue;
        if (i)
            TRY(learn_is_novel(search, rule, expanded, NOVELTY, &novel));
        if (!novel)
            continue;
        rule->expanded = true;
        width--;
        TRY(VEC_PUSH(search->space.job, *expanded, *rule));
    }
    return EDUCE_OK;
}

typedef enum {
    NOT_SIMPLE,
    SIMPLE_LETTER,
    SIMPLE_CUT,
    SIMPLE_PARAMETER,
    SIMPLE_SORTS
} simple_sort;

static simple_sort simple_sort_of(const learn_search *search, const learn_scored *rule) {
    learn_node node = learn_node_of(&search->space, rule->rule);
    if (node.kind == EXPRESSION_LETTER)
        return SIMPLE_LETTER;
    if (node.measure != MEASURE_GRADE ||
        learn_outcome_gain(&search->evidence, &search->evidence.whole, rule->tally.whole) <
            HOPELESS_GAIN)
        return NOT_SIMPLE;
    return learn_is_parameter(&search->space, &node) ? SIMPLE_PARAMETER : SIMPLE_CUT;
}

/* A letter or a cut alone may score far below some contrivance, and yet be half of the true rule.
 * So the best letter, the best cut and the best parameter are always expanded. */
static educe_status choose_simplest(learn_search *search, const vec_u32 *order,
                                    learn_rules *expanded) {
    bool taken[SIMPLE_SORTS] = {[NOT_SIMPLE] = true};
    for (size_t i = 0; i < order->count; i++) {
        learn_scored *rule = &search->pool.items[order->items[i]];
        simple_sort sort = simple_sort_of(search, rule);
        if (taken[sort])
            continue;
        taken[sort] = true;
        if (!rule->expanded)
            TRY(VEC_PUSH(search->space.job, *expanded, *rule));
        rule->expanded = true;
    }
    return EDUCE_OK;
}

educe_status learn_search_run(learn_search *search, learn_effort effort) {
    AUTO_FREE vec_u32 order = {0};
    AUTO_FREE learn_rules expanded = {0};
    search->last_work = effort.work += search->space.work;
    TRY(plant_seeds(search, effort));
    TRY(learn_offer_lists(search));
    float best = -INFINITY;
    for (int round = 0, idle = 0; round < MOST_ROUNDS && search->space.work < effort.work;
         round++) {
        TRY(learn_rank_pool(search, &order));
        float score = search->pool.items[order.items[0]].score;
        idle = score > best + LEARN_ROUNDING ? 0 : idle + 1;
        best = score;
        if (idle == PATIENCE)
            break;
        size_t next = expanded.count;
        TRY(choose_beam(search, &order, effort.beam, &expanded));
        if (!round)
            TRY(choose_simplest(search, &order, &expanded));
        for (; next < expanded.count; next++)
            TRY(expand(search, expanded.items[next]));
    }
    return EDUCE_OK;
}
