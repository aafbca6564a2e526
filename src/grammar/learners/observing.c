/* The learners that ask membership queries, all over the one construction.
 *
 * Algorithms 2 and 4 and their combination take tests from every sample, and nonterminals from all
 * the samples whenever the hypothesis misses one. Algorithms 3 and 5 and their combination take
 * nonterminals from positive counterexamples, and tests from the witnesses of negative ones.
 *
 * The first way costs a high power of the samples' size. So once the table has outgrown a bound,
 * every learner goes the second way, with the samples as positive counterexamples and its own
 * strings as negative ones, and takes nonterminals in instalments, smallest first. That reaches the
 * same limit: a sample that stays missed brings in everything in the end. */
#include "grammar/learners/construction.h"
#include "grammar/learners/equivalence.h"
#include "grammar/learners/growth.h"

enum {
    LITERAL_NAMING = 250,
    LITERAL_TESTS = 800,
    FIRST_INSTALMENT = 32,
    SPARE_COUNTEREXAMPLES = 10,
    SURPRISES_TO_WARN = 6
};

typedef struct {
    observations table;
    construction built;
    size_t built_from; /* the count of tests, naming items and functions at that time */
    size_t presented;  /* objects */
    size_t named;      /* objects that have given all their nonterminals */
    size_t surprises;  /* objects in a row that needed new nonterminals, but no new function */
    bool frugal;
} observer;

static size_t table_size(const learning *run, const observer *state) {
    return state->table.test_count + state->table.naming_count + signature_function_count(run->sig);
}

/* An unchanged draft keeps its choice of rules and its parser. */
static educe_status rebuild(educe_job *job, learning *run, observer *state) {
    if (run->guess && state->built_from == table_size(run, state))
        return EDUCE_OK;
    AUTO(hypothesis_release) hypothesis *guess = NULL;
    TRY(hypothesis_new(job, run->sig, &run->letters, &guess));
    construction_release(&state->built);
    state->built.table = &state->table;
    unsigned k = run->options.k, l = run->options.l;
    TRY(construction_find_nonterminals(job, &state->built, k,
                                       run->kind->sides == BY_CONTEXTS ? MAX(k, l) : l));
    TRY(construction_find_rules(job, &state->built, &guess->grammar));
    state->built_from = table_size(run, state);
    if (!run->guess || run->guess->grammar.fingerprint != guess->grammar.fingerprint) {
        hypothesis_release(&run->guess);
        run->guess = TAKE(guess);
        run->covered = 0;
    }
    return EDUCE_OK;
}

static size_t room(const learning *run, size_t bound, size_t used) {
    return run->options.exhaustive ? SIZE_MAX : bound - MIN(bound, used);
}

/* The step of Algorithms 2 and 4 for a missed sample. */
static educe_status grow_from_all(educe_job *job, learning *run, observer *state) {
    growth_request request = {state->named, state->presented, .naming = true,
                              .allowance = room(run, LITERAL_NAMING, state->table.naming_count)};
    bool fitted;
    TRY(growth_add(job, &state->table, request, &fitted));
    state->frugal = !fitted;
    for (; fitted && state->named < state->presented; state->named++)
        TRY(signature_add_functions(job, run->sig, learning_object(run, state->named)));
    return EDUCE_OK;
}

/* Tries the cheapest remedy that is left: new functions, then the object's own nonterminals, and
 * then, unless the paper's teacher learners are meant, those of the other samples. */
static educe_status grow_from_one(educe_job *job, learning *run, observer *state, size_t missed) {
    size_t before = table_size(run, state), naming = state->table.naming_count;
    TRY(signature_add_functions(job, run->sig, learning_object(run, missed)));
    bool fitted = false;
    growth_request request = {missed, missed + 1, .naming = true,
                              .allowance = room(run, LITERAL_NAMING, naming)};
    if (!state->frugal)
        TRY(growth_add(job, &state->table, request, &fitted));
    state->frugal = !fitted;
    if (fitted || (naming && table_size(run, state) > before))
        return EDUCE_OK;
    request.partly = true;
    request.allowance = MAX(FIRST_INSTALMENT, naming / 2);
    TRY(growth_add(job, &state->table, request, &fitted));
    if (state->table.naming_count > naming || run->kind->taught)
        return EDUCE_OK;
    request.from = 0;
    request.to = state->presented;
    return growth_add(job, &state->table, request, &fitted);
}

static educe_status present(educe_job *job, learning *run, observer *state) {
    size_t missed, index = state->presented++, functions = signature_function_count(run->sig);
    TRY(learning_find_missed(job, run, state->presented, &missed));
    TRY(learning_note_step(job, run));
    growth_request tests = {index, index + 1,
                            .allowance = room(run, LITERAL_TESTS, state->table.test_count)};
    bool fitted;
    TRY(growth_add(job, &state->table, tests, &fitted));
    state->frugal = !fitted;
    if (fitted && missed <= index)
        TRY(grow_from_all(job, run, state));
    bool surprising = missed <= index && functions == signature_function_count(run->sig);
    state->surprises = surprising ? state->surprises + 1 : 0;
    return state->frugal ? EDUCE_OK : rebuild(job, run, state);
}

static educe_status learn_missed(educe_job *job, learning *run, observer *state, size_t missed) {
    size_t before = table_size(run, state);
    if (!run->kind->taught && !state->frugal)
        TRY(grow_from_all(job, run, state));
    if (table_size(run, state) == before)
        TRY(grow_from_one(job, run, state, missed));
    if (table_size(run, state) > before)
        return EDUCE_OK;
    return learning_give_up(job, run, "nothing more can be taken from the samples, yet it misses",
                            learning_object(run, missed));
}

/* Within the class, each positive counterexample reveals a nonterminal or a function of the target
 * (Lemmas 8 and 13). A finite automaton has finitely many of those, whatever its size. */
static educe_status learn_positive(educe_job *job, learning *run, observer *state,
                                   const counterexamples *found) {
    token_string object = interned_tokens(&found->objects, 0);
    size_t known = learning_object_count(run), functions = signature_function_count(run->sig);
    TRY(learning_add_object(job, run, object, 0));
    if (learning_must_restart(run))
        return EDUCE_OK;
    state->presented = learning_object_count(run);
    TRY(signature_add_functions(job, run->sig, object));
    state->surprises += functions == signature_function_count(run->sig);
    bool bounded = signature_traits_of(run->sig).regular && found->both_regular;
    if (learning_object_count(run) == known ||
        (!bounded && state->surprises > SPARE_COUNTEREXAMPLES + teacher_size(run->tutor)))
        return learning_give_up(job, run, "the teacher keeps finding strings that it misses, now",
                                object);
    bool covered;
    TRY(hypothesis_covers(job, run->guess, object, &covered));
    return covered ? EDUCE_OK : learn_missed(job, run, state, known);
}

static educe_status learn_negative(educe_job *job, learning *run, observer *state,
                                   const interner *objects) {
    size_t before = table_size(run, state);
    hypothesis *guess = run->guess;
    for (size_t i = 0; i < objects->keys.count; i++) {
        token_string object = interned_tokens(objects, i);
        derivation_item root;
        bool found = false;
        if (hypothesis_can_derive(guess, object.count))
            TRY(deriver_find(job, guess->derivations, &guess->grammar, object, &root, &found));
        if (found)
            TRY(construction_refute(job, &state->built, guess, root));
    }
    if (table_size(run, state) > before)
        return EDUCE_OK;
    return learning_give_up(job, run, "no test keeps it from deriving the non-member",
                            interned_tokens(objects, 0));
}

/* With some contexts missing from the tests, incorrect primal rules could stay for ever. */
static bool checks_itself(const learning *run, const observer *state) {
    bool tests_lack = signature_traits_of(run->sig).restricted_values ||
                      (run->kind->sides & BY_KERNELS && run->options.max_context) ||
                      (run->kind->sides & BY_CONTEXTS && run->options.max_substructure);
    return run->kind->taught || run->options.verify || state->frugal || tests_lack;
}

static educe_status improve(educe_job *job, learning *run, observer *state, bool *done) {
    size_t missed;
    TRY(rebuild(job, run, state));
    TRY(learning_find_missed(job, run, state->presented, &missed));
    TRY(learning_note_step(job, run));
    if (missed < state->presented)
        return learn_missed(job, run, state, missed);
    AUTO(counterexamples_release) counterexamples found = {0};
    if (checks_itself(run, state))
        TRY(equivalence_check(job, run, &found));
    *done = !found.objects.keys.count;
    if (*done)
        return EDUCE_OK;
    return found.positive ? learn_positive(job, run, state, &found)
                          : learn_negative(job, run, state, &found.objects);
}

static educe_status advance(educe_job *job, learning *run) {
    if (!run->state)
        TRY(memory_allocate(job, &run->state, 1, sizeof(observer)));
    observer *state = run->state;
    state->table.run = run;
    while (!run->kind->taught && !state->frugal && state->presented < learning_object_count(run))
        TRY(present(job, run, state));
    state->presented = learning_object_count(run);
    bool done = false;
    while (!done && run->report.end == EDUCE_LEARNING_FINISHED && !learning_must_restart(run))
        TRY(improve(job, run, state, &done));
    if (done && !run->kind->taught && !state->frugal && state->surprises >= SURPRISES_TO_WARN)
        job_notice(job,
                   "each of the last %zu samples needed new nonterminals, so the language may be "
                   "outside this learner's class; try a larger k, another learner or a richer "
                   "formalism",
                   state->surprises);
    return EDUCE_OK;
}

static size_t bytes(const void *opaque) {
    const observer *state = opaque;
    return observations_bytes(&state->table) + construction_bytes(&state->built);
}

static void release(void *opaque) {
    observer *state = opaque;
    observations_release(&state->table);
    construction_release(&state->built);
    free(state);
}

const learner_method method_observing = {advance, bytes, release, .asks = true};
