/* Joins enumerated formulas into a decision list: each step takes a formula, or its negation, that
 * holds on records of only one class among those still open, and settles them. Greed for records
 * and thrift with size are mixed in several proportions, and the shortest list wins. */
#include "rule/learn/temporal/temporal.h"

#include "base/bits.h"

#include <math.h>

enum {
    MOST_STEPS = 10
};

typedef struct {
    uint32_t formula;
    bool negated, yes;
} decision;

typedef struct {
    decision steps[MOST_STEPS];
    size_t count, size;
    bool otherwise;
} decision_list;

static uint64_t holding(const temporal_library *library, decision step, bool yes, size_t word) {
    return library->formulas.items[step.formula].verdicts.words[yes][word] ^
           -(uint64_t)step.negated;
}

/* How many open records the step settles, or 0 if it gets one wrong. */
static size_t settled_by(const temporal_library *library, decision step,
                         const temporal_verdicts *open) {
    uint64_t right[TEMPORAL_CLASS_WORDS];
    for (size_t word = 0; word < TEMPORAL_CLASS_WORDS; word++) {
        if (holding(library, step, !step.yes, word) & open->words[!step.yes][word])
            return 0;
        right[word] = holding(library, step, step.yes, word) & open->words[step.yes][word];
    }
    return bits_count(right, bits_words(library->counts[step.yes]));
}

/* A step is worth the share of its class that it settles, over a power of its size. */
static bool choose_step(const temporal_library *library, const temporal_verdicts *open,
                        const float *size_factors, decision *best) {
    float left[2], greatest = 0;
    for (int yes = 0; yes < 2; yes++)
        left[yes] = (float)bits_count(open->words[yes], TEMPORAL_CLASS_WORDS);
    for (uint32_t formula = 0; formula < library->formulas.count; formula++)
        for (int way = 0; way < 4; way++) {
            decision step = {formula, way & 1, way & 2};
            size_t settled = settled_by(library, step, open);
            if (!settled)
                continue;
            float share = (float)settled / left[step.yes];
            float worth =
                (share == 1 ? 2 : share) * size_factors[library->formulas.items[formula].size];
            if (worth > greatest) {
                greatest = worth;
                *best = step;
            }
        }
    library->space->work += 8 * library->formulas.count;
    return greatest > 0;
}

static bool build_list(const temporal_library *library, float thrift, decision_list *list) {
    float size_factors[UINT8_MAX + 1];
    for (int size = 0; size <= UINT8_MAX; size++)
        size_factors[size] = powf((float)size + 1, -thrift);
    temporal_verdicts open = {0};
    for (int yes = 0; yes < 2; yes++)
        for (size_t i = 0; i < library->counts[yes]; i++)
            bits_set(open.words[yes], i);
    while (list->count < MOST_STEPS) {
        decision *step = &list->steps[list->count++];
        if (!choose_step(library, &open, size_factors, step))
            return false;
        list->size += library->formulas.items[step->formula].size + 1U;
        for (size_t word = 0; word < TEMPORAL_CLASS_WORDS; word++)
            open.words[step->yes][word] &= ~holding(library, *step, step->yes, word);
        list->otherwise = !step->yes;
        if (!bits_count(open.words[step->yes], TEMPORAL_CLASS_WORDS))
            return true;
    }
    return false;
}

educe_status temporal_cover(temporal_library *library, learn_id *out) {
    static const float thrifts[] = {0.1F, 0.6F, 1.5F};
    decision_list best = {.size = SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(thrifts); i++) {
        decision_list list = {0};
        if (build_list(library, thrifts[i], &list) && list.size < best.size)
            best = list;
    }
    *out = !best.count ? LEARN_HOLE : best.otherwise ? LEARN_TRUE : LEARN_FALSE;
    while (best.count--) {
        decision step = best.steps[best.count];
        learn_id test;
        TRY(temporal_express(library, step.formula, &test));
        if (step.negated == step.yes)
            TRY(learn_negate(library->space, test, &test));
        TRY(learn_join(library->space, step.yes ? EXPRESSION_OR : EXPRESSION_AND, test, *out, out));
    }
    return EDUCE_OK;
}
