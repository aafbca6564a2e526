/* The position of which the scorecard is least sure is mostly an oddity, and says little about the
 * rest. So a question is worth what its answer would take off the variance of the probabilities at
 * all positions together. */
#include "rule/learn/scorecard/scorecard.h"

#include "base/bits.h"

#include <math.h>

enum {
    CANDIDATES = 64 /* each costs a pass over the universe for every label */
};

/* The part of its worth that a question loses for the highest lot. Among near equals a low lot then
 * wins, by which a file of answers is known later. */
#define LOT_HANDICAP 0.5F

typedef struct {
    uint32_t slot;
    float lot;       /* from 0 to 1 */
    float precision; /* that its answer is expected to add */
    float turn;      /* in the drawing */
    float *covariances;
} candidate;

typedef VEC(candidate) candidate_list;

static int by_turn(const void *a, const void *b) {
    const candidate *first = a, *second = b;
    return first->turn != second->turn ? COMPARE(first->turn, second->turn)
                                       : COMPARE(first->slot, second->slot);
}

/* Sets the square of the slope of each slot's probability against its total, and draws candidates
 * in proportion to the square of what each would tell about itself. */
static educe_status draw_candidates(const learn_scorecard *card, const uint64_t *open,
                                    float *slopes, candidate_list *drawn) {
    const learn_search *search = card->search;
    for (uint32_t slot = 0; slot < card->facts.slots; slot++) {
        float mean = card->means[slot], spread = 1 + card->variances[slot];
        float chance = learn_scorecard_chance(card, slot);
        /* The bound keeps positions that seem certain in an order. */
        slopes[slot] = expf(-MIN(mean * mean / spread, 30)) / (2 * (float)M_PI * spread);
        if (!bits_get(open, slot))
            continue;
        uint64_t lot = learn_lot_at(search->space.excerpt, search->evidence.universe.at[slot]);
        candidate added = {slot, (float)lot / (float)UINT64_MAX,
                           .precision = slopes[slot] / MAX(chance * (1 - chance), 1e-6F)};
        float information = added.precision * spread;
        added.turn = added.lot / (information * information);
        TRY(VEC_PUSH(search->space.job, *drawn, added));
    }
    VEC_SORT(*drawn, by_turn);
    drawn->count = MIN(drawn->count, CANDIDATES);
    return EDUCE_OK;
}

static float worth_of(const candidate *asked, const float *slopes, size_t slots) {
    float sum = 0;
    for (size_t slot = 0; slot < slots; slot++)
        sum += slopes[slot] * asked->covariances[slot] * asked->covariances[slot];
    return sum * asked->precision * (1 - LOT_HANDICAP * asked->lot);
}

/* Whatever the answer, it leaves less to learn from the like of it. */
static void expect_answer(candidate asked, size_t slots, candidate_list *others) {
    float scale = 1 / (1 + MAX(asked.covariances[asked.slot], 0));
    for (candidate *other = others->items; other < others->items + others->count; other++) {
        float shared = scale * asked.covariances[other->slot];
        for (size_t slot = 0; slot < slots; slot++)
            other->covariances[slot] -= shared * asked.covariances[slot];
    }
}

educe_status learn_scorecard_doubts(const learn_scorecard *card, const uint64_t *open, size_t count,
                                    vec_u32 *slots) {
    educe_job *job = card->search->space.job;
    size_t size = card->facts.slots;
    AUTO_FREE candidate_list drawn = {0};
    AUTO_FREE float *slopes = NULL, *rows = NULL;
    TRY(ALLOCATE(job, slopes, size));
    TRY(draw_candidates(card, open, slopes, &drawn));
    TRY(ALLOCATE(job, rows, drawn.count * size));
    for (size_t i = 0; i < drawn.count; i++) {
        drawn.items[i].covariances = rows + i * size;
        learn_scorecard_covary(card, drawn.items[i].slot, drawn.items[i].covariances);
        TRY(job_check(job));
    }
    while (count-- && drawn.count) {
        size_t best = 0;
        float most = 0;
        for (size_t i = 0; i < drawn.count; i++) {
            float worth = worth_of(&drawn.items[i], slopes, size);
            best = worth > most ? i : best;
            most = MAX(most, worth);
        }
        candidate asked = drawn.items[best];
        drawn.items[best] = drawn.items[--drawn.count];
        TRY(VEC_PUSH(job, *slots, asked.slot));
        expect_answer(asked, size, &drawn);
    }
    return EDUCE_OK;
}
