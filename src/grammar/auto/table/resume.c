/* A saved grammar has no sites, and may have any shape. So it is not translated but learned again,
 * with its own parser as the oracle and its own strings as the samples, which costs no query. Then
 * its refusals are forgotten, since it may have been too narrow. */
#include "grammar/auto/table/resume.h"

#include "grammar/auto/table/search.h"

enum {
    STRINGS_REPLAYED = 200,
    REPLAY_QUERIES = 20000,
    MAX_REPLAYED_SIZE = 2000
};

typedef struct {
    learner *learner;
    educe_checker *checker;
    educe_oracle *teacher;
    word_list samples;
} replay;

static void replay_release(replay *state) {
    educe_oracle_free(state->teacher);
    educe_checker_free(state->checker);
    free(state->samples.items);
}

static educe_status ask_grammar(void *user, const char *bytes, size_t size, bool *accepted) {
    replay *state = user;
    educe_verdict answer;
    TRY(educe_checker_check(state->learner->job, state->checker, bytes, size, &answer, NULL));
    *accepted = answer.accepted;
    return EDUCE_OK;
}

static bool add_string(void *user, const char *bytes, size_t size) {
    replay *state = user;
    learner *l = state->learner;
    if (size <= MAX_REPLAYED_SIZE)
        auto_check(l,
                   VEC_PUSH(l->job, state->samples, auto_encode(l, (educe_string){bytes, size})));
    return !auto_stopped(l);
}

static educe_status check_start(const learner *l, const educe_grammar *start) {
    if (start->letters.unit != (l->letters.bytes ? EDUCE_GRAMMAR_BYTE : EDUCE_GRAMMAR_CHAR))
        return job_fail(l->job, EDUCE_BAD_INPUT,
                        "the grammar to continue from has the unit %s, and the samples have %s",
                        unit_name(start->letters.unit), l->letters.bytes ? "byte" : "char");
    if (!grammar_features_of(start).context_free)
        return job_fail(l->job, EDUCE_BAD_INPUT,
                        "the grammar to continue from is not context-free");
    return EDUCE_OK;
}

static educe_status add_covering_strings(replay *state, const educe_grammar *start) {
    learner *l = state->learner;
    educe_generate_options options = {
        .mode = EDUCE_GENERATE_COVER, .count = STRINGS_REPLAYED, .seed = l->inquiry->seed};
    educe_status status =
        educe_grammar_generate(l->job, start, &options, (educe_writer){add_string, state});
    VEC_SORT(state->samples, auto_compare_words);
    return auto_stopped(l) ? l->status : status;
}

/* The samples that the grammar accepts already, and strings that use all its rules. */
static educe_status gather_strings(replay *state, const educe_grammar *start) {
    learner *l = state->learner;
    for (size_t i = 0; i < l->samples.count; i++)
        if (auto_ask(l, l->samples.items[i]))
            TRY(VEC_PUSH(l->job, state->samples, l->samples.items[i]));
    return add_covering_strings(state, start);
}

static void swap_samples(learner *l, replay *state) {
    word_list kept = l->samples;
    l->samples = state->samples;
    state->samples = kept;
}

static void report_losses(learner *l) {
    size_t lost = 0;
    for (size_t i = 0; i < l->samples.count; i++)
        lost += !auto_parses(l, l->samples.items[i]);
    if (lost && !auto_stopped(l))
        job_notice(l->job,
                   "the grammar to continue from could not be taken over whole: %zu of %zu of its "
                   "strings are lost",
                   lost, l->samples.count);
}

static void forget_teacher(learner *l) {
    map_clear(&l->verdicts);
    map_clear(&l->attempts);
    map_clear(&l->failed_samples);
    map_clear(&l->futile_edits);
    l->negatives.count = l->faults.count = 0;
    l->repairs = l->explanations = l->samples_covered = 0;
}

educe_status auto_resume(learner *l, const educe_grammar *start) {
    AUTO(replay_release) replay state = {.learner = l};
    TRY(check_start(l, start));
    TRY(educe_checker_new(l->job, start, &state.checker));
    educe_oracle_options options = {
        .query = ask_grammar, .user = &state, .encoding = educe_grammar_encoding(start)};
    TRY(educe_oracle_new(l->job, &options, &state.teacher));

    inquiry *asking = l->inquiry;
    AUTO(inquiry_release)
    inquiry replaying = {.job = l->job,
                         .oracle = state.teacher,
                         .seed = asking->seed,
                         .growth = {REPLAY_QUERIES, asking->growth.time},
                         .testing = {REPLAY_QUERIES, asking->testing.time},
                         .has_rival = asking->has_rival};
    l->inquiry = &replaying;
    if (auto_check(l, gather_strings(&state, start))) {
        swap_samples(l, &state);
        auto_study_samples(l);
        auto_search(l);
        if (!replaying.gave_up)
            report_losses(l);
        swap_samples(l, &state);
    }
    l->inquiry = asking;
    asking->gave_up =
        replaying.gave_up || (asking->has_rival && replaying.end != EDUCE_LEARNING_FINISHED);
    forget_teacher(l);
    auto_checkpoint(l);
    l->has_resumed = !auto_stopped(l) && !l->inquiry->gave_up;
    return l->status;
}
