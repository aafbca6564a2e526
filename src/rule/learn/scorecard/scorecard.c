#include "rule/learn/scorecard/scorecard.h"

#include <math.h>

enum {
    MOST_OF_A_CLASS = 64, /* labels; the time grows with the square of their number */
    SWEEPS = 3
};

/* A label, and the normal factor exp(shift * t - precision * t * t / 2) that stands in for it,
 * where t is the total less its prior mean. */
typedef struct {
    uint32_t slot;
    bool yes;
    double precision, shift;
} site;

typedef VEC(site) site_list;

static double normal_below(double z) {
    return erfc(-z / M_SQRT2) / 2;
}

static int by_lot(const void *a, const void *b, void *excerpt) {
    const learn_label *first = a, *second = b;
    return COMPARE(learn_lot_at(excerpt, first->position), learn_lot_at(excerpt, second->position));
}

/* Of too many labels, those with the lowest lots are heeded, which the answers to questions have.
 */
static educe_status list_sites(learn_scorecard *card, site_list *sites) {
    const learn_space *space = &card->search->space;
    const learn_labels *labels = &card->search->evidence.labels;
    learn_labels *heeded = &card->heeded;
    TRY(VEC_APPEND(space->job, *heeded, labels->items, labels->count));
    if (heeded->count)
        qsort_r(heeded->items, heeded->count, sizeof *heeded->items, by_lot,
                (void *)space->excerpt);
    size_t counts[2] = {0};
    for (size_t i = 0; i < labels->count; i++) {
        learn_label label = heeded->items[i];
        if (counts[label.yes]++ >= MOST_OF_A_CLASS)
            continue;
        heeded->items[sites->count] = label;
        TRY(VEC_PUSH(space->job, *sites, (site){label.slot, .yes = label.yes}));
    }
    heeded->count = sites->count;
    return EDUCE_OK;
}

/* Sets the factor that gives a total the mean and the variance which the label itself would, and
 * returns the probability that the other sites give the label. */
static double match_moments(site *matched, double mean, double variance) {
    double others_variance = 1 / (1 / variance - matched->precision);
    double others_mean = others_variance * (mean / variance - matched->shift);
    double sign = matched->yes ? 1 : -1, spread = sqrt(1 + others_variance);
    /* Further out the quotient below underflows. */
    double z = fmax(sign * (others_mean + LEARN_PRIOR_MEAN) / spread, -30);
    double pull = exp(-z * z / 2) / sqrt(2 * M_PI) / normal_below(z);
    mean = others_mean + sign * others_variance * pull / spread;
    variance = others_variance * (1 - others_variance / (1 + others_variance) * pull * (z + pull));
    matched->precision = fmax(1 / variance - 1 / others_variance, 0);
    matched->shift = mean / variance - others_mean / others_variance;
    return normal_below(z);
}

/* `covariances` are those among the sites, and `means` and `row` have room for one row of them.
 * Returns the bits of the labels, each given those before it. */
static float propagate(site_list *sites, double *covariances, double *means, double *row) {
    size_t count = sites->count;
    double bits = 0;
    for (size_t step = 0; step < SWEEPS * count; step++) {
        size_t at = step % count;
        site before = sites->items[at], *after = &sites->items[at];
        memcpy(row, covariances + at * count, count * sizeof *row);
        double chance = match_moments(after, means[at], row[at]);
        bits -= step < count ? log2(chance) : 0;
        double added = after->precision - before.precision, scale = 1 / (1 + added * row[at]);
        double moved = (after->shift - before.shift - added * means[at]) * scale;
        for (size_t i = 0; i < count; i++) {
            means[i] += moved * row[i];
            for (size_t j = 0; j < count; j++)
                covariances[i * count + j] -= added * scale * row[i] * row[j];
        }
    }
    return (float)bits;
}

static void covary_before_labels(const learn_facts *facts, size_t slot, float *covariances) {
    learn_facts_covary(facts, slot, covariances);
    for (size_t other = 0; other < facts->slots; other++)
        covariances[other] = LEARN_FACTS_VARIANCE * covariances[other] + LEARN_COMMON_VARIANCE;
}

static void subtract_explained(const float *rows, size_t count, size_t slots, size_t slot,
                               float *restrict covariances) {
    for (const float *row = rows; row < rows + count * slots; row += slots) {
        float own = row[slot];
        for (size_t other = 0; other < slots; other++)
            covariances[other] -= own * row[other];
    }
}

/* The site's row holds its prior covariances, and the rows before it are finished. */
static void observe(learn_scorecard *card, size_t number, site seen) {
    size_t slots = card->facts.slots;
    float *row = card->explained.items + number * slots;
    subtract_explained(card->explained.items, number, slots, seen.slot, row);
    double scale = 1 / (1 + seen.precision * fmaxf(row[seen.slot], 0));
    float moved =
        (float)((seen.shift - seen.precision * (card->means[seen.slot] - LEARN_PRIOR_MEAN)) *
                scale);
    float root = (float)sqrt(seen.precision * scale);
    for (size_t slot = 0; slot < slots; slot++) {
        card->means[slot] += moved * row[slot];
        row[slot] *= root;
        card->variances[slot] = MAX(card->variances[slot] - row[slot] * row[slot], 0);
    }
}

educe_status learn_scorecard_fit(learn_search *search, learn_scorecard *card) {
    educe_job *job = search->space.job;
    AUTO_FREE site_list sites = {0};
    AUTO_FREE double *among = NULL, *means = NULL, *scratch = NULL;
    card->search = search;
    TRY(learn_facts_list(search, &card->facts));
    TRY(list_sites(card, &sites));
    size_t slots = card->facts.slots, count = sites.count;
    TRY(ALLOCATE(job, card->means, slots));
    TRY(ALLOCATE(job, card->variances, slots));
    TRY(VEC_RESIZE(job, card->explained, count * slots));
    TRY(ALLOCATE(job, among, count * count));
    TRY(ALLOCATE(job, means, count));
    TRY(ALLOCATE(job, scratch, count));
    for (size_t slot = 0; slot < slots; slot++) {
        card->means[slot] = LEARN_PRIOR_MEAN;
        card->variances[slot] =
            LEARN_FACTS_VARIANCE * learn_facts_variance(&card->facts, slot) + LEARN_COMMON_VARIANCE;
    }
    for (size_t i = 0; i < count; i++) {
        float *row = card->explained.items + i * slots;
        covary_before_labels(&card->facts, sites.items[i].slot, row);
        for (size_t j = 0; j <= i; j++)
            among[i * count + j] = among[j * count + i] = row[sites.items[j].slot];
    }
    card->bits = propagate(&sites, among, means, scratch);
    for (size_t i = 0; i < count; i++)
        observe(card, i, sites.items[i]);
    return EDUCE_OK;
}

void learn_scorecard_release(learn_scorecard *card) {
    learn_facts_release(&card->facts);
    free(card->heeded.items);
    free(card->means);
    free(card->variances);
    free(card->explained.items);
}

float learn_scorecard_chance(const learn_scorecard *card, size_t slot) {
    return (float)normal_below(card->means[slot] / sqrtf(1 + card->variances[slot]));
}

void learn_scorecard_covary(const learn_scorecard *card, size_t slot, float *covariances) {
    size_t slots = card->facts.slots;
    covary_before_labels(&card->facts, slot, covariances);
    subtract_explained(card->explained.items, card->explained.count / slots, slots, slot,
                       covariances);
}
