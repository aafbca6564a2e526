/* Without an oracle precision cannot be measured, so the learner takes the narrowest grammar whose
 * recall on held-back samples is nearly the best. It looks no further than a good one. */
#include "grammar/nesting/nesting.h"

#include "grammar/auto/core/reserve.h"
#include "grammar/form/grammar.h"
#include "grammar/nesting/automaton.h"

#include <math.h>

/* From the narrowest grammar to the widest. */
static const caution CAUTIONS[] = {{true, 1, 1, INFINITY},    {true, 3, 0.1, INFINITY},
                                   {true, 8, 0.02, INFINITY}, {true, 20, 0, 0.02},
                                   {false, 3, 0.1, INFINITY}, {false, 8, 0.02, INFINITY},
                                   {false, 20, 0, INFINITY},  {false, UINT32_MAX, 0, INFINITY}};

static const double GOOD_RECALL = 0.9, NEARLY = 0.11;

static educe_status choose_caution(educe_job *job, const contest_task *task,
                                   const string_list *samples, size_t *chosen, tally *recall) {
    AUTO_FREE string_list reserve = {0}, taught = {0};
    AUTO(piece_corpus_release) piece_corpus corpus = {0};
    tally recalls[COUNT_OF(CAUTIONS)];
    double best = 0;
    TRY(reserve_pick(job, samples, task->seed, &reserve));
    TRY(reserve_leave_out(job, samples, &reserve, &taught));
    if (!reserve.count)
        return EDUCE_OK;
    TRY(piece_corpus_read(job, &taught, &corpus));
    for (size_t i = 0; i < COUNT_OF(CAUTIONS) && best < GOOD_RECALL; i++) {
        AUTO(grammar_release) educe_grammar *grammar = NULL;
        educe_status status = nesting_grammar(job, &corpus, task->encoding, CAUTIONS[i], &grammar);
        recalls[i] = (tally){0};
        if (status == EDUCE_LIMIT)
            continue;
        TRY(status);
        TRY(tally_accepted(job, grammar, &reserve, &recalls[i], NULL));
        best = MAX(best, tally_share(recalls[i], 0));
        for (*chosen = 0; tally_share(recalls[*chosen], -1) < best - NEARLY;)
            ++*chosen;
        *recall = recalls[*chosen];
        /* The other half of the time is for learning from all samples. */
        if (task->seconds > 0 && clock_seconds() > task->started + task->seconds / 2)
            break;
    }
    return EDUCE_OK;
}

educe_status nesting_learn(educe_job *job, const contest_task *task, contest_outcome *outcome) {
    AUTO_FREE string_list samples = {0};
    AUTO(piece_corpus_release) piece_corpus corpus = {0};
    contest_entry *best = &outcome->best;
    size_t chosen = 0;
    TRY(VEC_APPEND(job, samples, task->samples.items, task->samples.count));
    strings_sort_distinct(&samples);
    TRY(choose_caution(job, task, &samples, &chosen, &best->recall));
    TRY(piece_corpus_read(job, &samples, &corpus));
    /* With the reserve it may pass the limit of size. The widest grammar is also the smallest. */
    educe_status status =
        nesting_grammar(job, &corpus, task->encoding, CAUTIONS[chosen], &best->grammar);
    if (status == EDUCE_LIMIT)
        status = nesting_grammar(job, &corpus, task->encoding, CAUTIONS[COUNT_OF(CAUTIONS) - 1],
                                 &best->grammar);
    TRY(status);
    return entry_check_samples(job, best, &samples);
}
