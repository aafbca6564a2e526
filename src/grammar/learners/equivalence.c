#include "grammar/learners/equivalence.h"

#include "grammar/generate/compare.h"

enum {
    GLANCE_STRINGS = 64, /* checked before the hypothesis is pruned, which takes longer */
    GLANCE_STORED = 5000,
    TAUGHT_STRINGS = 100000, /* at most, up to the length of the check */
    VERIFIED_STRINGS = 2000, /* at least, unless the user sets that length */
    STORED_PER_STRING = 200,
    MAX_VERIFIED_LENGTH = 500, /* a sparse language does not have so many shorter strings */
    COMPARED_STRINGS = 3000,
    RANDOM_STRINGS = 200,
    MIN_TEACHER_LENGTH = 24,
    FIRST_BATCH = 8,
    MAX_BATCH = 4096,
    MAX_COUNTEREXAMPLES = 8
};

/* Strings of a grammar on their way to the oracle. */
typedef struct {
    learning *run;
    oracle_batch batch;
    size_t batch_size;
    uint64_t accepted, asked;
    counterexamples *found; /* or NULL */
} trial;

static void trial_release(trial *strings) {
    oracle_batch_release(&strings->batch);
}

static bool is_refuted(const trial *strings) {
    return strings->found && strings->found->objects.keys.count;
}

static educe_status keep_counterexample(educe_job *job, learning *run, educe_string text,
                                        bool member, counterexamples *found) {
    AUTO_FREE vec_u32 object = {0};
    uint32_t number;
    TRY(learning_read(job, run, text, &object));
    TRY(intern_tokens(job, &found->objects, tokens_of(&object), &number));
    return number < found->members.count ? EDUCE_OK : VEC_PUSH(job, found->members, member);
}

static educe_status ask_batch(educe_job *job, trial *strings) {
    learning *run = strings->run;
    oracle_batch *batch = &strings->batch;
    uint64_t before = educe_oracle_get_stats(run->oracle).queries;
    educe_status status = oracle_batch_ask(job, run->oracle, batch);
    run->report.check_queries += educe_oracle_get_stats(run->oracle).queries - before;
    TRY(status);
    for (size_t i = 0; i < batch->queries.count; i++) {
        strings->accepted += batch->accepted.items[i];
        if (!batch->accepted.items[i] && strings->found &&
            strings->found->objects.keys.count < MAX_COUNTEREXAMPLES)
            TRY(keep_counterexample(job, run, batch->queries.items[i], false, strings->found));
    }
    strings->asked += batch->queries.count;
    strings->batch_size = MIN(2 * strings->batch_size, MAX_BATCH);
    oracle_batch_release(batch);
    return job_progress(job, "checking the hypothesis", strings->asked, 0);
}

static educe_status judge_by_oracle(educe_job *job, void *user, token_string object, bool *member) {
    learning *run = user;
    educe_string text;
    TRY(learning_write(job, run, object, &text));
    uint64_t before = educe_oracle_get_stats(run->oracle).queries;
    educe_status status = oracle_ask_one(job, run->oracle, text.bytes, text.size, member);
    run->report.check_queries += educe_oracle_get_stats(run->oracle).queries - before;
    return status;
}

static educe_status try_string(educe_job *job, trial *strings, token_string input) {
    text_buffer *text = &strings->run->text;
    text->size = 0;
    alphabet_decode(&strings->run->letters, input.tokens, input.count, text);
    TRY(text_finish(job, text));
    TRY(oracle_batch_add(job, &strings->batch, text->bytes, text->size));
    return strings->batch.queries.count < strings->batch_size ? EDUCE_OK : ask_batch(job, strings);
}

/* Which of a grammar's shortest strings are tried. */
typedef struct {
    size_t length, most; /* all up to this length, but no more than so many */
    size_t least;        /* if those are fewer, then longer ones too */
    size_t max_stored;
} listing;

/* `checked_below` tells how far it got. */
static educe_status try_shortest(educe_job *job, trial *strings, const educe_grammar *grammar,
                                 listing wanted, size_t *checked_below) {
    size_t max_length = MAX(wanted.length, wanted.least ? MAX_VERIFIED_LENGTH : 0);
    AUTO(grammar_enumerator_release) grammar_enumerator *shortest = NULL;
    TRY(grammar_enumerator_new(job, grammar, max_length, wanted.max_stored, &shortest));
    bool found = true;
    for (size_t count = 0; found && count < wanted.most && !is_refuted(strings); count++) {
        token_string string;
        educe_status status = grammar_enumerator_next(job, shortest, &string, &found);
        if (status == EDUCE_LIMIT)
            break;
        TRY(status);
        if (found && count >= wanted.least && token_string_length(string) > wanted.length)
            break;
        if (found)
            TRY(try_string(job, strings, string));
    }
    *checked_below = found ? grammar_enumerator_done_below(shortest) : max_length + 1;
    return ask_batch(job, strings);
}

static educe_status try_random(educe_job *job, trial *strings, const educe_grammar *grammar,
                               size_t max_length, size_t count) {
    AUTO(grammar_sampler_release) grammar_sampler *sampler = NULL;
    educe_status status =
        grammar_sampler_new(job, grammar, strings->run->options.seed, max_length, &sampler);
    for (; status == EDUCE_OK && count && !is_refuted(strings); count--) {
        token_string string;
        status = grammar_sampler_next(job, sampler, &string);
        if (status == EDUCE_OK)
            TRY(try_string(job, strings, string));
    }
    /* An empty language has nothing to try, and a conjunctive one may be too hard to hit. */
    return status == EDUCE_OK || status == EDUCE_BAD_INPUT || status == EDUCE_LIMIT
               ? ask_batch(job, strings)
               : status;
}

/* No further than a counterexample could be parsed. */
static size_t check_length(const learning *run, bool by_teacher) {
    size_t longest = 0;
    for (size_t i = 0; i < learning_object_count(run); i++)
        longest = MAX(longest, learning_object(run, i).count);
    size_t length = run->options.check_length;
    if (!length)
        length = MAX(longest * 5 / 2, by_teacher ? MIN_TEACHER_LENGTH : 1);
    length = run->options.check_length ? length : MIN(length, HYPOTHESIS_MAX_LENGTH);
    while (!run->options.check_length && !hypothesis_can_derive(run->guess, length))
        length--;
    return length;
}

static void report_bound(learning *run, educe_equivalence kind, uint64_t checked_below) {
    run->report.equivalence = checked_below ? kind : EDUCE_EQUIVALENCE_UNCHECKED;
    run->report.checked_length = checked_below ? checked_below - 1 : 0;
}

/* Random strings tend to be as long as they may, and a short counterexample is worth more. So past
 * the length to which all strings were tried, their bound rises by steps. */
static size_t next_bound(size_t bound, size_t length) {
    return MIN(bound + bound / 4 + 2, length);
}

static educe_status compare(educe_job *job, learning *run, const educe_grammar *grammar,
                            educe_compare_options options, compare_stage stage,
                            educe_comparison *comparison, counterexamples *found) {
    const educe_grammar *target;
    TRY(teacher_grammar(job, run->tutor, &target));
    TRY(grammar_compare(job, target, grammar, options, stage, comparison));
    AUTO_FREE char *difference = comparison->difference;
    educe_string text = {difference, comparison->difference_size};
    return difference ? keep_counterexample(job, run, text, comparison->in_first, found) : EDUCE_OK;
}

/* `listed` says how far the shortest strings went. */
static educe_status ask_teacher(educe_job *job, learning *run, const educe_grammar *grammar,
                                educe_comparison *listed, counterexamples *found) {
    size_t length = check_length(run, true);
    educe_compare_options options = {.max_length = length,
                                     .max_strings =
                                         run->options.check_length ? 0 : COMPARED_STRINGS,
                                     .random_strings = RANDOM_STRINGS};
    educe_comparison sampled;
    TRY(compare(job, run, grammar, options, COMPARE_SHORTEST, listed, found));
    if (listed->exact)
        return EDUCE_OK;
    for (size_t bound = listed->checked_below; bound <= length && !found->objects.keys.count;
         bound++) {
        options.random_length = bound = next_bound(bound, length);
        TRY(compare(job, run, grammar, options, COMPARE_RANDOM, &sampled, found));
    }
    return found->objects.keys.count
               ? EDUCE_OK
               : compare(job, run, grammar, options, COMPARE_EACH_RULE, &sampled, found);
}

educe_status equivalence_confirm(educe_job *job, learning *run, bool *equal) {
    AUTO(grammar_release) educe_grammar *chosen = NULL;
    AUTO(counterexamples_release) counterexamples found = {0};
    TRY(draft_lower(job, &run->guess->grammar, &run->letters, true, &chosen));
    TRY(ask_teacher(job, run, chosen, &(educe_comparison){0}, &found));
    *equal = !found.objects.keys.count;
    return EDUCE_OK;
}

static educe_status check_by_teacher(educe_job *job, learning *run, const educe_grammar *grammar,
                                     counterexamples *found) {
    educe_comparison listed;
    TRY(ask_teacher(job, run, grammar, &listed, found));
    if (found->objects.keys.count)
        return EDUCE_OK;
    report_bound(run, EDUCE_EQUIVALENCE_BOUNDED, listed.checked_below);
    if (listed.exact)
        run->report.equivalence = EDUCE_EQUIVALENCE_EXACT;
    return EDUCE_OK;
}

/* A length means little, since a language may have three strings below it or millions. So the
 * checks are spent by number, and random strings go half as far again as all the shortest did. */
static educe_status check_by_oracle(educe_job *job, trial *strings, const educe_grammar *grammar) {
    learning *run = strings->run;
    size_t length = check_length(run, false), checked_below;
    listing wanted = {length, run->kind->taught ? TAUGHT_STRINGS : VERIFIED_STRINGS,
                      run->options.check_length ? 0 : VERIFIED_STRINGS, 0};
    wanted.max_stored = run->options.check_length ? 0 : wanted.most * STORED_PER_STRING;
    TRY(try_shortest(job, strings, grammar, wanted, &checked_below));
    size_t further = checked_below + checked_below / 2;
    if (wanted.least && hypothesis_can_derive(run->guess, further))
        length = MAX(length, further);
    for (size_t bound = checked_below; bound <= length && !is_refuted(strings); bound++) {
        bound = next_bound(bound, length);
        TRY(try_random(job, strings, grammar, bound, RANDOM_STRINGS));
    }
    if (!is_refuted(strings))
        report_bound(run, EDUCE_EQUIVALENCE_SOUND, checked_below);
    return EDUCE_OK;
}

educe_status equivalence_check(educe_job *job, learning *run, bool whole_draft,
                               counterexamples *found) {
    AUTO(trial_release) trial strings = {.run = run, .batch_size = FIRST_BATCH, .found = found};
    AUTO(grammar_release) educe_grammar *whole = NULL, *pruned = NULL;
    bool by_teacher = run->tutor && run->kind->taught;
    run->report.equivalence_queries++;
    if (whole_draft) {
        listing glance = {check_length(run, by_teacher), GLANCE_STRINGS, 0, GLANCE_STORED};
        TRY(draft_lower(job, &run->guess->grammar, &run->letters, false, &whole));
        TRY(try_shortest(job, &strings, whole, glance, &(size_t){0}));
    }
    if (is_refuted(&strings))
        return EDUCE_OK;
    TRY(learning_lower(job, run, &(hypothesis_judge){.accepts = judge_by_oracle, .user = run},
                       &pruned));
    found->from_chosen = true;
    return by_teacher ? check_by_teacher(job, run, pruned, found)
                      : check_by_oracle(job, &strings, pruned);
}

static educe_status keep_difference(educe_job *job, void *user, educe_string text, bool in_first) {
    trial *strings = user;
    return keep_counterexample(job, strings->run, text, in_first, strings->found);
}

educe_status equivalence_check_automaton(educe_job *job, learning *run, bool backwards, size_t most,
                                         counterexamples *found) {
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    const educe_grammar *target;
    bool decided = false;
    run->report.equivalence_queries++;
    TRY(draft_lower(job, &run->guess->grammar, &run->letters, false, &grammar));
    TRY(teacher_grammar(job, run->tutor, &target));
    difference_search search = {.backwards = backwards,
                                .most = most,
                                .visit = keep_difference,
                                .user = &(trial){.run = run, .found = found}};
    if (signature_traits_of(run->sig).regular)
        TRY(grammar_find_differences(job, target, grammar, &search, &decided));
    if (decided && !found->objects.keys.count)
        run->report.equivalence = EDUCE_EQUIVALENCE_EXACT;
    return decided ? EDUCE_OK : check_by_teacher(job, run, grammar, found);
}

educe_status equivalence_measure_precision(educe_job *job, learning *run,
                                           const educe_grammar *grammar) {
    AUTO(trial_release) trial strings = {.run = run, .batch_size = MAX_BATCH};
    TRY(try_random(job, &strings, grammar, 4 * run->longest_sample + 16,
                   run->options.precision_trials));
    run->report.precision_accepted = strings.accepted;
    run->report.precision_trials = strings.asked;
    if (strings.asked && run->history.count)
        run->history.items[run->history.count - 1].precision =
            (double)strings.accepted / (double)strings.asked;
    return EDUCE_OK;
}
