#include "grammar/auto/contest/entry.h"

#include "grammar/generate/generate.h"
#include "grammar/parse/parser.h"

enum {
    VERDICTS_AT_ONCE = 256,
    DRAWS_PER_STRING = 4, /* a small language repeats itself */
    /* A few samples in reserve tell little, since each may show a feature of its own. So they are
     * joined by this many imagined ones: accepted ones when a grammar is judged alone, and valid
     * strings of the rival when two are compared. */
    IMAGINED_SAMPLES = 5,
    TELLING_RESERVE = 10
};

#define FAILING 0.5

void contest_entry_release(contest_entry *entry) {
    educe_grammar_free(entry->grammar);
    free(entry->unexplained.items);
    oracle_batch_release(&entry->generated);
}

educe_status tally_accepted(educe_job *job, const educe_grammar *grammar,
                            const string_list *strings, tally *counted, string_list *missed) {
    AUTO(grammar_checker_release) educe_checker *checker = NULL;
    AUTO_FREE educe_verdict *verdicts = NULL;
    *counted = (tally){0};
    TRY(educe_checker_new(job, grammar, &checker));
    TRY(ALLOCATE(job, verdicts, VERDICTS_AT_ONCE));
    while (counted->trials < strings->count) {
        const educe_string *next = strings->items + counted->trials;
        size_t count = MIN(strings->count - counted->trials, (size_t)VERDICTS_AT_ONCE), done = 0;
        educe_status status =
            educe_checker_check_all(job, checker, next, count, verdicts, NULL, &done);
        for (size_t i = 0; i < done; i++) {
            counted->trials++;
            counted->accepted += verdicts[i].accepted;
            if (missed && !verdicts[i].accepted)
                TRY(VEC_PUSH(job, *missed, next[i]));
        }
        TRY(status);
    }
    return EDUCE_OK;
}

educe_status entry_check_samples(educe_job *job, contest_entry *entry, const string_list *samples) {
    entry->unexplained.count = 0;
    return tally_accepted(job, entry->grammar, samples, &entry->coverage, &entry->unexplained);
}

static educe_status generate_distinct(inquiry *asking, const educe_grammar *grammar, size_t wanted,
                                      oracle_batch *batch) {
    educe_job *job = asking->job;
    AUTO(grammar_sampler_release) grammar_sampler *sampler = NULL;
    AUTO(interner_release) interner distinct = {0};
    AUTO_FREE text_buffer text = {0};
    TRY(grammar_sampler_new(job, grammar, rng_next(&asking->random), SIZE_MAX, &sampler));
    for (size_t i = 0; i < DRAWS_PER_STRING * wanted && batch->queries.count < wanted; i++) {
        token_string string;
        uint32_t number;
        TRY(grammar_sampler_next(job, sampler, &string));
        TRY(grammar_string_text(job, &grammar->letters, string, &text));
        TRY(intern(job, &distinct, text.bytes, text.size, &number));
        if (number == batch->queries.count)
            TRY(oracle_batch_add(job, batch, text.bytes, text.size));
    }
    return EDUCE_OK;
}

educe_status entry_measure(inquiry *asking, contest_entry *entry, size_t wanted) {
    oracle_batch *batch = &entry->generated;
    oracle_batch_release(batch);
    entry->precision = (tally){0};
    /* Its language may be empty. */
    if (!entry->coverage.accepted)
        return EDUCE_OK;
    TRY(generate_distinct(asking, entry->grammar, wanted, batch));
    uint64_t before = educe_oracle_get_stats(asking->oracle).queries;
    TRY(inquiry_ask_batch(asking, batch));
    entry->check_queries = educe_oracle_get_stats(asking->oracle).queries - before;
    entry->precision.trials = batch->queries.count;
    for (size_t i = 0; i < batch->queries.count; i++)
        entry->precision.accepted += batch->accepted.items[i];
    return EDUCE_OK;
}

educe_status entry_list_generated(educe_job *job, const contest_entry *entry, bool valid,
                                  string_list *strings) {
    for (size_t i = 0; i < entry->precision.trials; i++)
        if (entry->generated.accepted.items[i] == valid)
            TRY(VEC_PUSH(job, *strings, entry->generated.queries.items[i]));
    VEC_SORT(*strings, compare_strings);
    return EDUCE_OK;
}

static double recall_with_imagined(const contest_entry *entry, double share_of_those) {
    return ((double)entry->recall.accepted + IMAGINED_SAMPLES * share_of_those) /
           ((double)entry->recall.trials + IMAGINED_SAMPLES);
}

bool entry_reaches(const contest_entry *entry, double quality) {
    bool tells_recall = entry->recall.trials >= TELLING_RESERVE;
    return entry->grammar && !entry_has_failed(entry) &&
           tally_share(entry->precision, 0) * tally_share(entry->coverage, 0) >= quality &&
           (!tells_recall || recall_with_imagined(entry, 1) >= quality);
}

bool entry_has_failed(const contest_entry *entry) {
    return tally_share(entry->precision, 1) < FAILING ||
           tally_share(entry->coverage, 1) < FAILING || recall_with_imagined(entry, 1) <= FAILING;
}

static educe_status estimate_f1(educe_job *job, const contest_entry *entry,
                                const contest_entry *rival, double *f1) {
    AUTO_FREE string_list valid = {0};
    tally shared;
    TRY(entry_list_generated(job, rival, true, &valid));
    TRY(tally_accepted(job, entry->grammar, &valid, &shared, NULL));
    double recall =
        MIN(recall_with_imagined(entry, tally_share(shared, 1)), tally_share(entry->coverage, 0));
    double precision = tally_share(entry->precision, FAILING);
    *f1 = recall > 0 ? 2 * recall * precision / (recall + precision) : 0;
    return EDUCE_OK;
}

educe_status entry_beats(educe_job *job, const contest_entry *first, const contest_entry *second,
                         bool *beats) {
    double ours = 0, theirs = 0;
    *beats = first->grammar && !second->grammar;
    if (!first->grammar || !second->grammar)
        return EDUCE_OK;
    TRY(estimate_f1(job, first, second, &ours));
    TRY(estimate_f1(job, second, first, &theirs));
    *beats = ours > theirs;
    return EDUCE_OK;
}
