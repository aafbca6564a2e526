/* Each candidate learns from three quarters of the samples. It gains for each of the others that it
 * accepts, and for each near miss that it rejects: a sample with one small edit, which stands in
 * for an invalid input.
 *
 * The first trials are on few samples, which is all that some candidates can bear. Their winner
 * then meets the local learners on many, since those are quick and need many to show what they can
 * do. */
#include "grammar/auto/choose.h"

#include "base/grace.h"
#include "base/random.h"
#include "base/text.h"
#include "grammar/auto/contest/entry.h"
#include "grammar/form/grammar.h"

enum {
    HELD_BACK_EVERY = 4,
    FIRST_TRIAL_SAMPLES = 200,
    FIRST_TRIAL_BYTES = 6000,
    FINAL_TRIAL_BYTES = 200000,
    MAX_LOCAL_SAMPLE = 2000, /* bytes; the local learner takes the square of that */
    TRIAL_MEMORY = 48 << 20,
    TRIAL_SECONDS = 10,
    MAX_AUTOMATON_CLASS = 16 /* letters; a larger class is a token, which the contest finds */
};

#define TRIAL_SHARE 0.04 /* of a budget of time, for each candidate */

/* The first wins a tie: it copes with the largest samples, and generalises little. */
static const struct {
    const char *learner, *formalism;
} candidates[] = {{"substitutable-merged", "kl:1,1"},
                  {"substitutable-merged", "kl:2,2"},
                  {"substitutable-merged", "cfg"},
                  {"substitutable-merged", "regular"},
                  {"substitutable", "kl:1,1"},
                  {"substitutable", "cfg"},
                  {"nesting", NULL},
                  {"local", "regular/2,0"},
                  {"local", "regular/1,0"}};

typedef struct {
    educe_samples *taught, *held_back, *near_misses;
    size_t used, longest; /* the latter of all the samples */
} split;

static void split_release(split *parts) {
    educe_samples_free(parts->taught);
    educe_samples_free(parts->held_back);
    educe_samples_free(parts->near_misses);
}

static void result_release(educe_grammar_result **result) {
    educe_grammar_result_free(*result);
}

static bool is_small_class(const educe_grammar *grammar, uint32_t number) {
    grammar_class set = grammar_class_of(grammar, number);
    size_t letters = 0;
    for (size_t i = 0; i < set.count; i++)
        letters += set.ranges[i].last - set.ranges[i].first + 1;
    return letters <= MAX_AUTOMATON_CLASS;
}

/* Its rules are single steps from state to state, all in one direction. */
static bool is_automaton(const educe_grammar *grammar) {
    bool forwards = true, backwards = true;
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        size_t letters = 0;
        for (size_t k = 0; k < rule->item_count; k++) {
            grammar_item item = rule->items[k];
            letters += item.kind != ITEM_CALL;
            if (item.kind > ITEM_CALL || item.repeat & REPEAT_PLUS || letters > 1 ||
                (item.kind == ITEM_CLASS && !is_small_class(grammar, item.value)))
                return false;
            forwards &= item.kind != ITEM_CALL || k + 1 == rule->item_count;
            backwards &= item.kind != ITEM_CALL || k == 0;
        }
    }
    return (forwards || backwards) && grammar->letters.unit <= EDUCE_GRAMMAR_WORD &&
           !grammar_has_layout(grammar) && !grammar_has_lenses(grammar) &&
           !grammar_has_exceptions(grammar);
}

bool auto_must_choose(const educe_grammar_learn_options *options) {
    if ((options->learner && strcmp(options->learner, "auto") != 0) || options->oracle ||
        options->start || options->negatives)
        return false;
    if (!options->teacher && !options->teacher_rule)
        return true;
    return (!options->teacher || is_automaton(options->teacher)) &&
           (!options->formalism || strcmp(options->formalism, "regular") == 0);
}

/* Where the sample's letters or words begin, and its end. */
static educe_status find_tokens(educe_job *job, educe_string sample, educe_grammar_unit unit,
                                vec_u64 *starts) {
    for (size_t at = 0; at < sample.size; at++) {
        bool begins = unit == EDUCE_GRAMMAR_WORD
                          ? sample.bytes[at - !!at] == ' '
                          : unit == EDUCE_GRAMMAR_BYTE || (sample.bytes[at] & 0xc0) != 0x80;
        if (begins || !at)
            TRY(VEC_PUSH(job, *starts, at));
    }
    return VEC_PUSH(job, *starts, sample.size);
}

/* Drops a token, moves it elsewhere, or puts a copy of it there. */
static educe_status add_near_miss(educe_job *job, educe_string sample, educe_grammar_unit unit,
                                  rng *random, educe_samples *near_misses) {
    AUTO_FREE vec_u64 starts = {0};
    AUTO_FREE text_buffer text = {0};
    TRY(find_tokens(job, sample, unit, &starts));
    size_t count = starts.count - 1, edit = rng_below(random, 3);
    size_t taken = rng_below(random, count), place = rng_below(random, count + 1);
    for (size_t i = 0; count && i <= count; i++) {
        size_t tokens[] = {i == place && edit > 0 ? taken : count,
                           i == taken && edit < 2 ? count : i};
        for (const size_t *token = tokens; token < tokens + COUNT_OF(tokens); token++) {
            if (*token == count)
                continue;
            text_add(&text, sample.bytes + starts.items[*token],
                     starts.items[*token + 1] - starts.items[*token]);
            text_add_string(&text, unit == EDUCE_GRAMMAR_WORD && *token + 1 == count ? " " : "");
        }
    }
    TRY(text_finish(job, &text));
    text.size -= unit == EDUCE_GRAMMAR_WORD && text.size;
    bool same = text.size == sample.size && memcmp(text.bytes, sample.bytes, text.size) == 0;
    return same ? EDUCE_OK : educe_samples_add(job, near_misses, text.bytes, text.size);
}

static educe_status split_samples(educe_job *job, const educe_samples *samples,
                                  educe_grammar_unit unit, bool final, split *parts) {
    educe_encoding encoding = educe_samples_encoding(samples);
    TRY(educe_samples_new(job, encoding, &parts->taught));
    TRY(educe_samples_new(job, encoding, &parts->held_back));
    TRY(educe_samples_new(job, encoding, &parts->near_misses));
    rng random = {0};
    size_t room = final ? FINAL_TRIAL_BYTES : FIRST_TRIAL_BYTES;
    for (size_t i = 0; i < educe_samples_count(samples); i++) {
        educe_string sample = educe_samples_get(samples, i);
        parts->longest = MAX(parts->longest, sample.size);
        if (sample.size > MIN(room, FIRST_TRIAL_BYTES) ||
            (!final && parts->used == FIRST_TRIAL_SAMPLES))
            continue;
        room -= sample.size;
        bool held_back = ++parts->used % HELD_BACK_EVERY == 0;
        TRY(educe_samples_add(job, held_back ? parts->held_back : parts->taught, sample.bytes,
                              sample.size));
        if (held_back || !final)
            TRY(add_near_miss(job, sample, unit, &random, parts->near_misses));
    }
    return EDUCE_OK;
}

static educe_status count_accepted(educe_job *job, const educe_grammar *grammar,
                                   const educe_samples *inputs, tally *counted) {
    AUTO_FREE string_list strings = {0};
    TRY(strings_add_samples(job, &strings, inputs));
    return tally_accepted(job, grammar, &strings, counted, NULL);
}

typedef struct {
    double score; /* negative if the candidate does not suit the options or does not finish */
    tally recall;
    size_t used; /* samples */
} outcome;

/* The time is that for learning and as much again for parsing. */
static educe_status try_candidate(educe_job *job, const split *parts,
                                  educe_grammar_learn_options options, outcome *found) {
    AUTO(result_release) educe_grammar_result *result = NULL;
    options.max_bytes = TRIAL_MEMORY;
    options.max_seconds =
        options.max_seconds > 0 ? options.max_seconds * TRIAL_SHARE : TRIAL_SECONDS;
    *found = (outcome){.score = -1};
    educe_status status = educe_grammar_learn(job, parts->taught, &options, &result);
    if (status != EDUCE_OK || result->end != EDUCE_LEARNING_FINISHED)
        return status == EDUCE_BAD_INPUT ? EDUCE_OK : status;
    grace_period watch;
    grace_limit(&watch, job, clock_seconds() + options.max_seconds);
    tally recall, laxity;
    status = count_accepted(&watch.job, result->grammar, parts->held_back, &recall);
    if (status == EDUCE_OK)
        status = count_accepted(&watch.job, result->grammar, parts->near_misses, &laxity);
    if (status == EDUCE_OK)
        *found =
            (outcome){1 + tally_share(recall, 0) - tally_share(laxity, 0), recall, parts->used};
    return grace_outcome(job, status);
}

static educe_grammar_learn_options options_for(educe_grammar_learn_options given,
                                               size_t candidate) {
    given.learner = candidates[candidate].learner;
    if (!given.formalism && given.unit <= EDUCE_GRAMMAR_WORD)
        given.formalism = candidates[candidate].formalism;
    return given;
}

static bool is_local(size_t candidate) {
    return strcmp(candidates[candidate].learner, "local") == 0;
}

static bool may_nest(const educe_grammar_learn_options *options) {
    return (options->unit == EDUCE_GRAMMAR_CHAR || options->unit == EDUCE_GRAMMAR_BYTE) &&
           (!options->formalism || strcmp(options->formalism, "cfg") == 0) &&
           !options->max_substructure && !options->max_context;
}

/* Text of several lines, or much text with brackets, is beyond the learners that split it all. */
static bool look_like_files(const educe_samples *samples) {
    size_t bytes = 0;
    bool structured = false;
    for (size_t i = 0; i < educe_samples_count(samples); i++) {
        educe_string sample = educe_samples_get(samples, i);
        bytes += sample.size;
        for (size_t at = 0; at < sample.size; at++) {
            if (sample.bytes[at] == '\n' && at + 1 < sample.size)
                return true;
            structured |= sample.bytes[at] && strchr("([{\"=", sample.bytes[at]);
        }
    }
    return structured && bytes > FIRST_TRIAL_BYTES;
}

/* With the user's formalism, one candidate of each learner is enough. */
static bool competes(const educe_grammar_learn_options *given, const split *parts,
                     size_t candidate) {
    bool fixed = given->formalism || given->unit > EDUCE_GRAMMAR_WORD;
    if (!candidates[candidate].formalism)
        return may_nest(given);
    if (is_local(candidate))
        return !fixed && parts->longest <= MAX_LOCAL_SAMPLE;
    return !fixed || !candidate ||
           strcmp(candidates[candidate].learner, candidates[candidate - 1].learner) != 0;
}

/* In the final, the winner so far keeps its outcome if it does not finish. */
static educe_status hold_trials(educe_job *job, const educe_samples *samples,
                                const educe_grammar_learn_options *given, bool final,
                                size_t *winner, outcome *best) {
    AUTO(split_release) split parts = {0};
    TRY(split_samples(job, samples, given->unit, final, &parts));
    size_t holder = *winner;
    for (size_t i = 0; parts.used >= HELD_BACK_EVERY && i < COUNT_OF(candidates); i++) {
        bool defends = final && i == holder && best->score >= 0 && parts.used > best->used;
        if (!defends && (is_local(i) != final || !competes(given, &parts, i)))
            continue;
        outcome found = {.score = -1};
        if (job_check(job) == EDUCE_OK)
            TRY(try_candidate(job, &parts, options_for(*given, i), &found));
        if (found.score > (defends ? -1 : best->score)) {
            *best = found;
            *winner = i;
        }
    }
    return EDUCE_OK;
}

educe_status auto_choose(educe_job *job, const educe_samples *samples,
                         educe_grammar_learn_options *options, auto_choice *choice) {
    if (options->teacher || options->teacher_rule) {
        options->learner = "context-deterministic";
        options->formalism = "regular";
        return EDUCE_OK;
    }
    if (samples && may_nest(options) && look_like_files(samples)) {
        options->learner = "nesting";
        job_notice(job, "without an oracle, auto chose the nesting learner, which is for files");
        return EDUCE_OK;
    }
    double start = clock_seconds();
    outcome best = {.score = -1};
    size_t winner = 0;
    for (int final = false; samples && final <= true; final++)
        TRY(hold_trials(job, samples, options, final, &winner, &best));
    *options = options_for(*options, winner);
    *choice = (auto_choice){best.recall.accepted, best.recall.trials, clock_seconds() - start};
    job_notice(job, "without an oracle, auto chose the %s learner%s%s, %s", options->learner,
               options->formalism ? " as " : "", options->formalism ? options->formalism : "",
               best.score < 0 ? "as the samples are too few or too long to compare learners"
                              : "which did best on samples that were held back");
    return EDUCE_OK;
}
