/* A list of kinds of line may gain nothing until it is nearly complete, which defeats a search by
 * single steps. So the yeses are also covered greedily by letters, and every stage is offered. */
#include "rule/learn/search/search.h"

#include "base/bits.h"

#include <math.h>

enum {
    LONGEST_LIST = 12
};

/* What a false alarm counts for, in yeses. */
#define FALSE_ALARM_WEIGHT 2.0F

/* The labels that each letter picks, as bit sets. */
typedef struct {
    learn_search *search;
    size_t words;
    vec_u32 letters;
    vec_u64 picks;
    uint64_t *yeses, *covered;
} list_maker;

static void release_maker(list_maker *maker) {
    free(maker->letters.items);
    free(maker->picks.items);
    free(maker->yeses);
    free(maker->covered);
}

static educe_status tabulate(list_maker *maker) {
    learn_space *space = &maker->search->space;
    const learn_evidence *evidence = &maker->search->evidence;
    for (size_t i = 0; i < evidence->labels.count; i++)
        if (evidence->labels.items[i].yes)
            bits_set(maker->yeses, i);
    for (learn_id id = LEARN_FIRST_LETTER;
         id < LEARN_FIRST_LETTER + space->vocabulary->letters.count; id++) {
        size_t begin = maker->picks.count, yeses = 0;
        TRY(job_check(space->job));
        TRY(learn_truth_at(space, id, evidence->labelled));
        TRY(VEC_RESIZE(space->job, maker->picks, begin + maker->words));
        for (size_t i = 0; i < evidence->labels.count; i++)
            if (space->values[i]) {
                bits_set(maker->picks.items + begin, i);
                yeses += bits_get(maker->yeses, i);
            }
        if (yeses)
            TRY(VEC_PUSH(space->job, maker->letters, id));
        else
            maker->picks.count = begin;
    }
    return EDUCE_OK;
}

/* A letter is worth `per_yes` bits for each new yes, less its price. */
static educe_status cover(list_maker *maker, float per_yes) {
    learn_space *space = &maker->search->space;
    learn_id list = LEARN_FALSE;
    memset(maker->covered, 0, maker->words * sizeof *maker->covered);
    for (size_t length = 0; length < LONGEST_LIST; length++) {
        size_t best = SIZE_MAX;
        float most = -INFINITY;
        for (size_t i = 0; i < maker->letters.count; i++) {
            float net = 0;
            for (size_t word = 0; word < maker->words; word++) {
                uint64_t added =
                    maker->picks.items[i * maker->words + word] & ~maker->covered[word];
                net += added ? (float)__builtin_popcountll(added & maker->yeses[word]) -
                                   FALSE_ALARM_WEIGHT *
                                       (float)__builtin_popcountll(added & ~maker->yeses[word])
                             : 0;
            }
            float worth = per_yes * net - learn_cost(space, maker->letters.items[i]);
            best = net > 0 && worth > most ? i : best;
            most = best == i ? worth : most;
        }
        if (best == SIZE_MAX)
            break;
        for (size_t word = 0; word < maker->words; word++)
            maker->covered[word] |= maker->picks.items[best * maker->words + word];
        TRY(learn_join(space, EXPRESSION_OR, list, maker->letters.items[best], &list));
        TRY(learn_offer(maker->search, list, NULL));
    }
    return EDUCE_OK;
}

educe_status learn_offer_lists(learn_search *search) {
    educe_job *job = search->space.job;
    if (learn_unit_is_letter(search->space.excerpt->unit) || search->evidence.whole_records)
        return EDUCE_OK;
    AUTO(release_maker)
    list_maker maker = {search, .words = bits_words(search->evidence.labels.count)};
    uint64_t work = search->space.work;
    TRY(ALLOCATE(job, maker.yeses, maker.words));
    TRY(ALLOCATE(job, maker.covered, maker.words));
    TRY(tabulate(&maker));
    TRY(cover(&maker, 1));
    TRY(cover(&maker, 8));
    search->space.work = work; /* it grows with the labels, and must not use up the search's */
    return EDUCE_OK;
}
