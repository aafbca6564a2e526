/* Answers to good questions lie on the border, where every short rule is as often wrong as right.
 * They pin a scorecard down, but a search on them alone finds coincidences. So the scorecard labels
 * ordinary positions, and a second search learns from those. */
#include "rule/learn/scorecard/scorecard.h"

#include "base/bits.h"

#include <math.h>

enum {
    GUESSED_YESES = 100, /* more gave no better rules */
    GUESSED_NOES = 200,
    PUPIL_SAMPLE = 4000, /* the guesses only find rules, and the whole universe then judges them */
    CONTESTANTS = 200,   /* of each search */
    CUT_ROUNDS = 4
};

/* A rule's price is only roughly its true prior, and it is the best of very many. */
#define CLEAR_LEAD 4.0F
/* The price of a rule's cost: a typical clause must add a hundredth. */
#define F1_PER_BIT 0.001F
/* An answer is certain, and stands for a kind that may be commoner tomorrow. */
#define F1_PER_ERROR 0.008F

educe_status learn_scorecard_is_beaten(const learn_scorecard *card, learn_id rule, bool *beaten) {
    const uint64_t *picks;
    float totals[2] = {0}, wrong[2] = {0}, bits = learn_price_of(card->search, rule);
    TRY(learn_picks_of(card->search, rule, &picks));
    for (size_t i = 0; i < card->heeded.count; i++) {
        learn_label label = card->heeded.items[i];
        bool picked = bits_get(picks, label.slot);
        totals[picked]++;
        wrong[picked] += picked != label.yes;
    }
    for (int picked = 0; picked < 2; picked++)
        bits += learn_error_bits(wrong[picked], totals[picked]) - learn_error_bits(0, 0);
    *beaten = bits < card->bits - CLEAR_LEAD;
    return EDUCE_OK;
}

/* The probability of a yes at each slot. */
typedef struct {
    float *chances;
    size_t slots;
    float yeses; /* their sum */
} forecast;

static void release_forecast(forecast *known) {
    free(known->chances);
}

static educe_status make_forecast(const learn_scorecard *card, forecast *made) {
    const learn_labels *labels = &card->search->evidence.labels;
    made->slots = card->facts.slots;
    TRY(ALLOCATE(card->search->space.job, made->chances, made->slots));
    for (size_t slot = 0; slot < made->slots; slot++)
        made->chances[slot] = learn_scorecard_chance(card, slot);
    for (size_t i = 0; i < labels->count; i++)
        made->chances[labels->items[i].slot] = labels->items[i].yes;
    for (size_t slot = 0; slot < made->slots; slot++)
        made->yeses += made->chances[slot];
    return EDUCE_OK;
}

static float expected_f1(const forecast *known, const uint64_t *picks) {
    float found = 0, picked = 0;
    for (size_t slot = 0; (slot = bits_next(picks, slot, known->slots)) < known->slots; slot++) {
        found += known->chances[slot];
        picked++;
    }
    return 2 * found / (picked + known->yeses);
}

/* The best picks are those whose chance exceeds half of their own F1. */
static void find_best_picks(const forecast *known, uint64_t *picks) {
    float cut = 0.5F;
    for (int round = 0; round < CUT_ROUNDS; round++) {
        memset(picks, 0, bits_words(known->slots) * sizeof *picks);
        for (size_t slot = 0; slot < known->slots; slot++)
            if (known->chances[slot] > cut)
                bits_set(picks, slot);
        cut = expected_f1(known, picks) / 2;
    }
}

/* Takes positions of either class at even steps. */
static educe_status guess_labels(const learn_search *search, const forecast *known,
                                 learn_labels *labels) {
    AUTO_FREE uint64_t *picks = NULL;
    TRY(ALLOCATE(search->space.job, picks, search->evidence.words));
    find_best_picks(known, picks);
    size_t yeses = bits_count(picks, search->evidence.words), credit[2] = {0};
    size_t counts[] = {known->slots - yeses, yeses}, wanted[] = {GUESSED_NOES, GUESSED_YESES};
    for (size_t slot = 0; slot < known->slots; slot++) {
        bool yes = bits_get(picks, slot);
        if ((credit[yes] += wanted[yes]) < counts[yes])
            continue;
        credit[yes] -= counts[yes];
        TRY(VEC_PUSH(search->space.job, *labels,
                     (learn_label){search->evidence.universe.at[slot], yes, 1, .focus = 1}));
    }
    return EDUCE_OK;
}

/* Appends the best rules of a search, as expressions of `space`. */
static educe_status enter_rules(const learn_search *from, learn_space *space, vec_u32 *rules) {
    AUTO_FREE vec_u32 order = {0};
    TRY(learn_rank_pool(from, &order));
    float cheapest = INFINITY;
    for (size_t i = 0; i < order.count; i++) {
        learn_id rule = from->pool.items[order.items[i]].rule;
        float cost = learn_cost(&from->space, rule);
        /* So many guesses pay for longer rules than the labels can, so the short ones go too. */
        if (i >= CONTESTANTS && (cost >= cheapest || rule <= LEARN_TRUE))
            continue;
        cheapest = rule > LEARN_TRUE ? MIN(cheapest, cost) : cheapest;
        TRY(learn_copy(&from->space, rule, space, &rule));
        TRY(VEC_PUSH(space->job, *rules, rule));
    }
    return EDUCE_OK;
}

educe_status learn_scorecard_imitate(const learn_scorecard *card, learn_effort effort,
                                     learn_scored *chosen, learn_belief *belief) {
    learn_search *search = card->search;
    learn_space *space = &search->space;
    AUTO(release_forecast) forecast known = {0};
    AUTO(learn_search_release)
    learn_search pupil = {.evidence = {.whole_records = search->evidence.whole_records,
                                       .sampling = LABELS_GUESSED,
                                       .sample_size = PUPIL_SAMPLE}};
    TRY(make_forecast(card, &known));
    TRY(guess_labels(search, &known, &pupil.evidence.labels));
    TRY(learn_search_init(space->job, space->excerpt, space->vocabulary, &pupil));
    TRY(learn_search_run(&pupil, effort));

    AUTO_FREE vec_u32 rules = {0};
    TRY(VEC_PUSH(space->job, rules, chosen->rule));
    TRY(enter_rules(search, space, &rules));
    TRY(enter_rules(&pupil, space, &rules));
    learn_id best = chosen->rule;
    float most = -INFINITY;
    for (size_t i = 0; i < rules.count; i++) {
        const uint64_t *picks;
        TRY(learn_picks_of(search, rules.items[i], &picks));
        float f1 = expected_f1(&known, picks);
        float worth = f1 - F1_PER_BIT * learn_cost(space, rules.items[i]) -
                      F1_PER_ERROR * (float)learn_tally_of(&search->evidence, picks).errors;
        if (worth > most) {
            most = worth;
            best = rules.items[i];
            *belief = (learn_belief){.agreement = f1, .is_imitation = true};
        }
    }
    return learn_offer(search, best, chosen);
}
