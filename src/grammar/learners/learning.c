#include "grammar/learners/learning.h"

#include "grammar/learners/equivalence.h"

#include <stdio.h>

enum {
    MAX_QUOTED = 80,
    MAX_SPLITS = 20000000
};

void learning_forget(learning *run) {
    if (run->state)
        run->kind->method->release(TAKE(run->state));
    hypothesis_release(&run->guess);
    run->covered = 0;
    run->verbatim.count = 0;
    run->pruned = false;
}

educe_status learning_add_object(educe_job *job, learning *run, token_string object,
                                 uint32_t weight) {
    uint32_t number;
    TRY(VEC_RESIZE(job, run->weights, learning_object_count(run) + 1));
    TRY(intern_tokens(job, &run->objects, object, &number));
    run->weights.items[number] += weight;
    if (weight)
        run->longest_sample = MAX(run->longest_sample, object.count);
    return EDUCE_OK;
}

educe_status learning_read(educe_job *job, learning *run, educe_string text, vec_u32 *object) {
    run->input.count = 0;
    TRY(alphabet_encode(job, &run->letters, text.bytes, text.size, &run->input));
    return signature_import(job, run->sig, tokens_of(&run->input), object);
}

educe_status learning_write(educe_job *job, learning *run, token_string object,
                            educe_string *text) {
    TRY(signature_export(job, run->sig, object, &run->input));
    run->text.size = 0;
    alphabet_decode(&run->letters, run->input.items, run->input.count, &run->text);
    TRY(text_finish(job, &run->text));
    *text = (educe_string){run->text.bytes, run->text.size};
    return EDUCE_OK;
}

educe_status learning_quote(educe_job *job, learning *run, token_string object,
                            text_buffer *quoted) {
    educe_string text;
    TRY(learning_write(job, run, object, &text));
    educe_write_json_string(text_writer(quoted), teacher_encoding(run->letters.unit), text.bytes,
                            MIN(text.size, MAX_QUOTED));
    text_add_string(quoted, text.size > MAX_QUOTED ? "..." : "");
    return text_finish(job, quoted);
}

educe_status learning_find_missed(educe_job *job, learning *run, size_t count, size_t *missed) {
    AUTO_FREE vec_u64 order = {0};
    TRY(hypothesis_order_by_length(job, &run->objects, 0, count, &order));
    run->covered = 0;
    for (size_t i = 0; i < count; i++) {
        *missed = (uint32_t)order.items[i];
        bool covered = false;
        if (run->guess)
            TRY(hypothesis_covers(job, run->guess, learning_object(run, *missed), &covered));
        if (!covered)
            return EDUCE_OK;
        run->covered += run->weights.items[*missed];
        TRY(job_progress(job, "checking the samples", i, count));
    }
    *missed = count;
    return EDUCE_OK;
}

educe_status learning_check_length(educe_job *job, const learning *run, token_string object) {
    if (object.count <= HYPOTHESIS_MAX_LENGTH || run->options.max_substructure ||
        run->options.max_context)
        return EDUCE_OK;
    return job_fail(job, EDUCE_LIMIT,
                    "a sample has %zu letters, and the limit for this learner is %d; try the auto "
                    "learner, words as the unit, or a bound on substructures",
                    object.count, HYPOTHESIS_MAX_LENGTH);
}

educe_status learning_check_splits(educe_job *job, const learning *run, token_string object) {
    TRY(learning_check_length(job, run, object));
    size_t bound = run->options.max_substructure ? run->options.max_substructure : SIZE_MAX;
    if (run->options.max_context ||
        signature_split_cost(run->sig, MIN(object.count, bound)) <= MAX_SPLITS)
        return EDUCE_OK;
    return job_fail(job, EDUCE_LIMIT,
                    "a sample of %zu letters can be split in over %d million ways; try shorter "
                    "samples, words as the unit, or a bound on substructures",
                    object.count, MAX_SPLITS / 1000000);
}

uint64_t learning_all_queries(const learning *run) {
    return run->oracle ? educe_oracle_get_stats(run->oracle).queries - run->oracle_before.queries
                       : 0;
}

uint64_t learning_queries(const learning *run) {
    return learning_all_queries(run) - run->report.probe_queries - run->report.check_queries;
}

educe_status learning_note_step(educe_job *job, learning *run) {
    educe_learning_step step = {.queries = learning_queries(run),
                                .seconds = clock_seconds() - run->seconds_before,
                                .samples_covered = run->covered,
                                .rules = run->guess ? run->guess->chosen_count : 0,
                                .precision = -1};
    const educe_learning_step *last =
        run->history.count ? &run->history.items[run->history.count - 1] : NULL;
    if (last && last->queries == step.queries && last->rules == step.rules)
        run->history.count--;
    return VEC_PUSH(job, run->history, step);
}

static educe_status teacher_confirms(educe_job *job, void *user, bool *equal) {
    return equivalence_confirm(job, user, equal);
}

educe_status learning_lower(educe_job *job, learning *run, const hypothesis_judge *judge,
                            educe_grammar **out) {
    if (!run->guess)
        TRY(hypothesis_new(job, run->sig, &run->letters, &run->guess));
    hypothesis_judge tutor = {.confirms = run->tutor ? teacher_confirms : NULL, .user = run};
    if (run->options.all_rules)
        hypothesis_choose_all(run->guess, true);
    else if (!run->pruned)
        TRY(hypothesis_prune(job, run->guess, judge ? judge : &tutor));
    return draft_lower(job, &run->guess->grammar, &run->letters, true, out);
}

static const char *advice(const learning *run) {
    if (run->options.max_substructure || run->options.max_context)
        return "larger bounds on substructures and contexts, or a shorter sample first";
    if (!run->kind->method->asks)
        return "a formalism with larger bounds";
    if (run->kind->taught)
        return run->kind->sides == (BY_KERNELS | BY_CONTEXTS)
                   ? "the combined learner with a larger k and l, or a richer formalism"
                   : "combined-teacher, the primal or dual learner with a larger k, or a richer "
                     "formalism";
    return "more varied samples, a larger k, another learner or a richer formalism";
}

educe_status learning_give_up(educe_job *job, learning *run, const char *symptom,
                              token_string object) {
    AUTO_FREE text_buffer quoted = {0};
    TRY(learning_quote(job, run, object, &quoted));
    run->report.end = EDUCE_LEARNING_OUTSIDE_CLASS;
    snprintf(run->report.reason, sizeof run->report.reason,
             "the language seems to be outside the class that the %s learner can learn with %s: "
             "%s %s; try %s",
             run->kind->name, run->options.formalism, symptom, quoted.bytes, advice(run));
    return EDUCE_OK;
}
