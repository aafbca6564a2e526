/* The substitutable learner, closed under shared contexts: values that share a context, directly or
 * through others, form one class, and a class is a nonterminal.
 *
 * A large sample would have hundreds of millions of rules. There they are taken only from the
 * samples that the rules so far miss, shortest first, and only as far as one derivation needs them.
 * If nearly every long sample is missed, they share too little to learn from, and the rest are kept
 * as they are.
 *
 * The local learner is the coarsest of the kind: each sort is one class. As regular/K,0 it derives
 * the strings whose stretches of K + 1 letters all occur in samples (García and Vidal). That suits
 * samples in which much happens in any order, so that few share a whole context. */
#include "grammar/learners/classes.h"

enum {
    MIN_WINDOW = 100,
    SPARE_RULES = 4000 /* rules that are kept without being chosen */
};

/* In splits. A sample of this size gets all its rules. */
static const double WHOLE_SAMPLE_COST = 1e5;
/* Each time that missed samples have cost so much, their share among the samples is looked at.
 * A short one with a new word does not count against it. */
static const double WINDOW_COST = 2e5, SHORT_SAMPLE_COST = 100, HOPELESS_SHARE = 0.8;

typedef struct {
    learning *run;
    value_classes classes;
    interner patterns;
    map64 nonterminals; /* by class */
    map64 split_values; /* those whose rules are in the draft */
    vec_u32 unsplit;
    uint32_t splitting;
    size_t window_samples, window_misses;
    double window_cost;
} merger;

static educe_status nonterminal_of(educe_job *job, merger *state, uint32_t value,
                                   uint32_t *nonterminal) {
    const signature *sig = state->run->sig;
    uint64_t key = state->run->kind->method == &method_local
                       ? signature_value_sort(sig, value)
                       : classes_key(&state->classes, sig, value);
    *nonterminal = map_get(&state->nonterminals, key);
    if (*nonterminal != MAP_NONE)
        return EDUCE_OK;
    TRY(draft_add_nonterminal(job, &state->run->guess->grammar, signature_value_sort(sig, value),
                              nonterminal));
    return map_put(job, &state->nonterminals, key, *nonterminal);
}

static educe_status note_value(educe_job *job, void *user, const decomposition *found) {
    merger *state = user;
    uint32_t value, nonterminal;
    TRY(signature_add_value(job, state->run->sig, found->value, &value));
    if (signature_is_whole(found)) {
        TRY(nonterminal_of(job, state, value, &nonterminal));
        TRY(draft_add_unit(job, &state->run->guess->grammar, DRAFT_START, nonterminal));
    }
    if (map_get(&state->split_values, value) != MAP_NONE)
        return EDUCE_OK;
    TRY(map_put(job, &state->split_values, value, 0));
    return VEC_PUSH(job, state->unsplit, value);
}

static educe_status add_split(educe_job *job, void *user, uint32_t function,
                              const uint32_t *arguments) {
    merger *state = user;
    uint32_t children[SIGNATURE_MAX_ARITY];
    for (size_t i = 0; i < signature_function_of(state->run->sig, function).arity; i++)
        TRY(nonterminal_of(job, state, arguments[i], &children[i]));
    return draft_add_rule(job, &state->run->guess->grammar, state->splitting, function, children);
}

static educe_status add_rules(educe_job *job, merger *state, token_string object) {
    signature *sig = state->run->sig;
    TRY(signature_add_all_functions(job, sig, object));
    TRY(signature_decompose(job, sig, object, note_value, state));
    for (size_t i = 0; i < state->unsplit.count; i++) {
        TRY(nonterminal_of(job, state, state->unsplit.items[i], &state->splitting));
        TRY(signature_split(job, sig, state->unsplit.items[i], NULL, add_split, state));
        if (i % 256 == 255)
            TRY(job_progress(job, "making rules", state->run->guess->grammar.rules.count, 0));
    }
    state->unsplit.count = 0;
    return EDUCE_OK;
}

static educe_status cover_frugally(educe_job *job, merger *state, token_string object,
                                   bool *covered) {
    hypothesis *guess = state->run->guess;
    TRY(hypothesis_recognises(job, guess, object, covered));
    state->window_samples++;
    if (*covered)
        return EDUCE_OK;
    const signature *sig = state->run->sig;
    size_t functions = signature_function_count(sig);
    if (guess->grammar.rules.count > 2 * guess->chosen_count + SPARE_RULES) {
        TRY(draft_keep_chosen(job, &guess->grammar));
        map_clear(&state->split_values);
    }
    TRY(add_rules(job, state, object));
    double cost = signature_split_cost(sig, object.count);
    state->window_misses += cost > SHORT_SAMPLE_COST || functions == signature_function_count(sig);
    state->window_cost += MAX(cost, SHORT_SAMPLE_COST);
    return hypothesis_derive(job, guess, object, covered);
}

static bool is_hopeless(merger *state) {
    if (state->window_cost < WINDOW_COST || state->window_samples < MIN_WINDOW)
        return false;
    bool hopeless = (double)state->window_misses > HOPELESS_SHARE * (double)state->window_samples;
    state->window_misses = state->window_samples = 0;
    state->window_cost = 0;
    return hopeless;
}

static educe_status keep_as_they_are(educe_job *job, learning *run, const uint64_t *order,
                                     size_t count) {
    for (size_t i = 0; i < count; i++) {
        TRY(VEC_PUSH(job, run->verbatim, (uint32_t)order[i]));
        run->covered += run->weights.items[(uint32_t)order[i]];
    }
    job_notice(job,
               "the samples share too few contexts to generalise from, so the %zu longest are kept "
               "as they are; short samples that differ in one place teach the most",
               count);
    return EDUCE_OK;
}

static educe_status cover_patterns(educe_job *job, merger *state) {
    AUTO_FREE vec_u64 order = {0};
    TRY(hypothesis_order_by_length(job, &state->patterns, 0, state->patterns.keys.count, &order));
    for (size_t i = 0; i < order.count && !is_hopeless(state); i++) {
        token_string pattern = interned_tokens(&state->patterns, (uint32_t)order.items[i]);
        TRY(cover_frugally(job, state, pattern, &(bool){false}));
        TRY(job_progress(job, "making rules", i, order.count));
    }
    return EDUCE_OK;
}

/* `missed` is left alone if every sample is derived. */
static educe_status make_needed_rules(educe_job *job, merger *state, size_t *missed) {
    learning *run = state->run;
    AUTO_FREE vec_u64 order = {0};
    TRY(hypothesis_order_by_length(job, &run->objects, 0, learning_object_count(run), &order));
    for (size_t i = 0; i < order.count; i++) {
        if (is_hopeless(state))
            return keep_as_they_are(job, run, order.items + i, order.count - i);
        uint32_t index = (uint32_t)order.items[i];
        bool covered;
        TRY(cover_frugally(job, state, learning_object(run, index), &covered));
        run->covered += covered ? run->weights.items[index] : 0;
        *missed = covered ? *missed : index;
        if ((i & (i + 1)) == 0)
            TRY(learning_note_step(job, run));
        TRY(job_progress(job, "making rules", i, order.count));
    }
    return EDUCE_OK;
}

static size_t bytes(const void *opaque) {
    const merger *state = opaque;
    return classes_bytes(&state->classes) + interner_bytes(&state->patterns) +
           (state->nonterminals.capacity + state->split_values.capacity) * sizeof(map_slot);
}

static void release(void *opaque) {
    merger *state = opaque;
    classes_release(&state->classes);
    interner_release(&state->patterns);
    map_release(&state->nonterminals);
    map_release(&state->split_values);
    free(state->unsplit.items);
    free(state);
}

/* A new sample may merge any classes, so each call starts afresh. */
static educe_status advance(educe_job *job, learning *run) {
    learning_forget(run);
    TRY(memory_allocate(job, &run->state, 1, sizeof(merger)));
    merger *state = run->state;
    state->run = run;
    size_t count = learning_object_count(run), missed = count;
    double cost = 0;
    for (size_t i = 0; i < count; i++) {
        TRY(learning_check_splits(job, run, learning_object(run, i)));
        cost += signature_split_cost(run->sig, learning_object(run, i).count);
    }
    bool large = cost > WHOLE_SAMPLE_COST && !run->options.all_rules;
    TRY(large && signature_traits_of(run->sig).free_letters
            ? classes_merge_patterns(job, &state->classes, run, &state->patterns)
            : classes_merge(job, &state->classes, run, &run->objects, SIZE_MAX));
    TRY(hypothesis_new(job, run->sig, &run->letters, &run->guess));
    run->pruned = large;
    if (large) {
        TRY(cover_patterns(job, state));
        TRY(make_needed_rules(job, state, &missed));
    } else {
        for (size_t i = 0; i < count; i++)
            TRY(add_rules(job, state, learning_object(run, i)));
        TRY(learning_find_missed(job, run, count, &missed));
    }
    return missed < count
               ? learning_give_up(job, run, "it cannot derive", learning_object(run, missed))
               : EDUCE_OK;
}

/* Its rules are as few as the stretches, and each is needed for its own. */
static educe_status advance_locally(educe_job *job, learning *run) {
    learning_forget(run);
    TRY(memory_allocate(job, &run->state, 1, sizeof(merger)));
    merger *state = run->state;
    state->run = run;
    TRY(hypothesis_new(job, run->sig, &run->letters, &run->guess));
    run->pruned = true;
    for (size_t i = 0; i < learning_object_count(run); i++) {
        uint32_t rule = (uint32_t)run->guess->grammar.rules.count;
        TRY(learning_check_splits(job, run, learning_object(run, i)));
        TRY(add_rules(job, state, learning_object(run, i)));
        while (rule < run->guess->grammar.rules.count)
            hypothesis_choose(run->guess, rule++, true);
        run->covered += run->weights.items[i];
        TRY(job_progress(job, "making rules", i, learning_object_count(run)));
    }
    return EDUCE_OK;
}

const learner_method method_local = {advance_locally, bytes, release, .asks = false};
const learner_method method_merged = {advance, bytes, release, .asks = false};
