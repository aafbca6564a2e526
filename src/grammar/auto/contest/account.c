#include "grammar/auto/contest/account.h"

#include "base/grace.h"
#include "grammar/auto/contest/finish.h"
#include "grammar/auto/contest/missed.h"

#include <inttypes.h>

enum {
    SHRINKING_QUERIES = 500,
    /* Unexplained samples are listed in the grammar up to this size in all. Whole files would bury
     * the rules. */
    LISTED_BYTES = 3000
};

static const double GRACE_SECONDS = 1;

static bool is_unexplained(const contest_entry *best, educe_string sample) {
    return best->unexplained.count &&
           bsearch(&sample, best->unexplained.items, best->unexplained.count, sizeof sample,
                   compare_strings);
}

static educe_status note_unexplained(educe_job *job, const educe_samples *samples,
                                     const contest_entry *best, educe_grammar_result *result) {
    size_t count = educe_samples_count(samples);
    TRY(ALLOCATE(job, result->unexplained_places, count + 1));
    for (size_t i = 0; i < count; i++) {
        if (!is_unexplained(best, educe_samples_get(samples, i)))
            continue;
        AUTO_FREE text_buffer place = {0};
        educe_sample_origin origin = educe_samples_origin(samples, i);
        text_add_string(&place, origin.file);
        if (origin.line)
            text_format(&place, ":%" PRIu64, origin.line);
        TRY(text_finish(job, &place));
        result->unexplained_places[result->unexplained++] = TAKE(place.bytes);
    }
    return EDUCE_OK;
}

/* If time ran out before all were parsed, the others count neither way. */
static uint64_t count_covered(const contest_task *task, const contest_entry *best,
                              const educe_grammar_result *result, uint64_t distinct) {
    return best->coverage.trials < distinct ? best->coverage.accepted
                                            : task->samples.count - result->unexplained;
}

static educe_status find_smallest_missed(educe_job *job, const contest_task *task,
                                         const contest_outcome *outcome,
                                         educe_grammar_result *result) {
    const contest_entry *best = &outcome->best;
    AUTO_FREE text_buffer missed = {0};
    if (!best->unexplained.count)
        return EDUCE_OK;
    text_add(&missed, best->unexplained.items[0].bytes, best->unexplained.items[0].size);
    TRY(text_finish(job, &missed));
    uint64_t left = task->queries - MIN(task->queries, outcome->queries);
    uint64_t before = educe_oracle_get_stats(task->oracle).queries;
    AUTO(inquiry_release)
    inquiry asking = {.job = job,
                      .oracle = task->oracle,
                      .encoding = task->encoding,
                      .testing.queries = MIN(left / 2, (uint64_t)SHRINKING_QUERIES)};
    educe_status status = auto_shrink_missed(&asking, best->grammar, &missed);
    result->check_queries += educe_oracle_get_stats(task->oracle).queries - before;
    result->missed_size = missed.size;
    result->missed = TAKE(missed.bytes);
    return status == EDUCE_LIMIT || status == EDUCE_CANCELLED ? EDUCE_OK : status;
}

static educe_status list_short_samples(educe_job *job, contest_entry *best, size_t *listed) {
    string_list shortest = best->unexplained;
    size_t bytes = 0;
    for (shortest.count = 0; shortest.count < best->unexplained.count; shortest.count++) {
        bytes += shortest.items[shortest.count].size;
        if (bytes > LISTED_BYTES)
            break;
    }
    *listed = shortest.count;
    return auto_list_unexplained(job, best->grammar, &shortest);
}

static educe_status add_header(educe_job *job, const contest_task *task, contest_entry *best) {
    size_t count = task->samples.count;
    AUTO_FREE text_buffer header = {0};
    size_t missed = best->unexplained.count, listed;
    TRY(list_short_samples(job, best, &listed));
    text_format(&header, "Learned by the %s learner from %zu sample%s.",
                task->oracle ? "auto" : "nesting", count, count == 1 ? "" : "s");
    if (best->recall.trials)
        text_format(&header,
                    "\nIt accepted %" PRIu64 " of %" PRIu64 " samples before it learned from them.",
                    best->recall.accepted, best->recall.trials);
    if (best->precision.trials)
        text_format(&header, "\nThe oracle accepted %" PRIu64 " of %" PRIu64 " generated strings.",
                    best->precision.accepted, best->precision.trials);
    if (missed)
        text_format(&header, "\nThe rules miss %zu of the samples", missed);
    if (missed && listed == missed)
        text_add_string(&header, ", which are listed as they are.");
    else if (missed)
        text_format(&header, ". The grammar lists %zu of them, and rejects the others.", listed);
    TRY(text_finish(job, &header));
    return grammar_set_text(job, best->grammar, &best->grammar->comment, header.bytes);
}

static educe_status add_last_step(educe_job *job, const contest_task *task,
                                  contest_outcome *outcome, uint64_t covered) {
    educe_grammar_summary summary = {0};
    grace_period grace;
    grace_begin(&grace, job, GRACE_SECONDS);
    TRY(grace_outcome(job, educe_grammar_summarise(&grace.job, outcome->best.grammar, &summary)));
    return VEC_PUSH(job, outcome->history,
                    (educe_learning_step){outcome->queries, clock_seconds() - task->started,
                                          covered, summary.rules,
                                          tally_share(outcome->best.precision, -1)});
}

educe_status auto_account(educe_job *job, const educe_samples *samples, const contest_task *task,
                          contest_outcome *outcome, educe_grammar_result *result) {
    contest_entry *best = &outcome->best;
    AUTO_FREE string_list distinct = {0};
    TRY(strings_add_samples(job, &distinct, samples));
    strings_sort_distinct(&distinct);
    if (!best->grammar) {
        TRY(auto_empty_grammar(job, task->encoding, &best->grammar));
        TRY(VEC_APPEND(job, best->unexplained, distinct.items, distinct.count));
        best->coverage = (tally){0, distinct.count};
    }
    TRY(note_unexplained(job, samples, best, result));
    result->samples_covered = count_covered(task, best, result, distinct.count);
    result->check_queries = best->check_queries;
    if (task->oracle)
        TRY(find_smallest_missed(job, task, outcome, result));
    TRY(add_header(job, task, best));
    TRY(add_last_step(job, task, outcome, result->samples_covered));
    result->failed = entry_has_failed(best);
    result->grammar = TAKE(best->grammar);
    result->recall_accepted = best->recall.accepted;
    result->recall_trials = best->recall.trials;
    result->precision_accepted = best->precision.accepted;
    result->precision_trials = best->precision.trials;
    result->history_count = outcome->history.count;
    result->history = TAKE(outcome->history.items);
    return EDUCE_OK;
}
