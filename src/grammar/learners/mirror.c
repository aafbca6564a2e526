/* The subset construction. Read forwards, a rule X <- a Y leads from X to Y, from the initial
 * nonterminals to those that derive the empty string. Read backwards, all is the other way round.
 */
#include "grammar/learners/mirror.h"

#include "base/bits.h"

/* Then the subsets take about a second. */
static const double MAX_STEPS = 1e9;

typedef struct {
    const draft *source;
    bool forwards;
    size_t words;
    uint64_t *ends[2]; /* the initial nonterminals, and those of the empty string */
    uint64_t *next;    /* a subset for each function */
    uint32_t empty;    /* the function */
    interner subsets;  /* subset n is nonterminal n + 1 */
    draft made;
} mirroring;

static void mirroring_release(mirroring *work) {
    free(work->ends[0]);
    free(work->ends[1]);
    free(work->next);
    interner_release(&work->subsets);
    draft_release(&work->made);
}

static educe_status add_end(educe_job *job, mirroring *work, uint32_t symbol, bool initial) {
    return initial ? draft_add_unit(job, &work->made, DRAFT_START, symbol)
                   : draft_add_rule(job, &work->made, symbol, work->empty, &symbol);
}

static educe_status symbol_of(educe_job *job, mirroring *work, const uint64_t *subset,
                              uint32_t *symbol) {
    TRY(intern(job, &work->subsets, subset, work->words * sizeof *subset, symbol));
    if (++*symbol < work->made.shapes.count)
        return EDUCE_OK;
    TRY(draft_add_nonterminal(job, &work->made, work->source->shapes.items[1], symbol));
    for (size_t i = 0; i < work->words; i++)
        if (subset[i] & work->ends[work->forwards][i])
            return add_end(job, work, *symbol, !work->forwards);
    return EDUCE_OK;
}

static educe_status expand(educe_job *job, mirroring *work, uint32_t symbol) {
    const draft *source = work->source;
    const uint64_t *subset = work->subsets.keys.items[symbol - 1].bytes;
    size_t functions = signature_function_count(source->sig);
    memset(work->next, 0, functions * work->words * sizeof *subset);
    for (uint32_t i = 0; i < source->rules.count; i++) {
        const draft_rule *rule = &source->rules.items[i];
        if (rule->function == DRAFT_UNIT || !rule->arity)
            continue;
        uint32_t sides[] = {rule->head, draft_children(source, i)[0]};
        if (bits_get(subset, sides[!work->forwards]))
            bits_set(work->next + rule->function * work->words, sides[work->forwards]);
    }
    for (uint32_t function = 0; function < functions; function++) {
        const uint64_t *reached = work->next + function * work->words;
        uint32_t sides[] = {symbol, symbol};
        if (!bits_count(reached, work->words))
            continue;
        TRY(symbol_of(job, work, reached, &sides[work->forwards]));
        TRY(draft_add_rule(job, &work->made, sides[0], function, &sides[1]));
    }
    return job_progress(job, "minimising", symbol, 0);
}

educe_status draft_mirror_if_smaller(educe_job *job, draft *grammar, bool to_forwards) {
    AUTO(mirroring_release)
    mirroring work = {grammar, to_forwards, .words = bits_words(grammar->shapes.count)};
    if (!grammar->rules.count)
        return EDUCE_OK;
    TRY(ALLOCATE(job, work.ends[0], work.words));
    TRY(ALLOCATE(job, work.ends[1], work.words));
    TRY(ALLOCATE(job, work.next, work.words * signature_function_count(grammar->sig)));
    TRY(draft_init(job, grammar->sig, &work.made));
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        const draft_rule *rule = &grammar->rules.items[i];
        if (rule->function == DRAFT_UNIT) {
            bits_set(work.ends[0], draft_children(grammar, i)[0]);
        } else if (!rule->arity) {
            bits_set(work.ends[1], rule->head);
            work.empty = rule->function;
        }
    }
    uint32_t first;
    TRY(symbol_of(job, &work, work.ends[!to_forwards], &first));
    TRY(add_end(job, &work, first, to_forwards));
    for (uint32_t symbol = first; symbol < work.made.shapes.count; symbol++) {
        if (work.made.rules.count >= grammar->rules.count ||
            (double)symbol * (double)grammar->rules.count > MAX_STEPS)
            return EDUCE_OK;
        TRY(expand(job, &work, symbol));
    }
    if (work.made.rules.count < grammar->rules.count) {
        draft larger = *grammar;
        *grammar = work.made;
        work.made = larger;
    }
    return EDUCE_OK;
}
