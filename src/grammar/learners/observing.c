/* The learners that ask membership queries, all over the one construction.
 *
 * Algorithms 2 and 4 and their combination take tests from every sample, and nonterminals from all
 * the samples whenever the hypothesis misses one. Algorithms 3 and 5 and their combination take
 * nonterminals from positive counterexamples, and tests from the witnesses of negative ones.
 *
 * The first way costs a high power of the samples' size. So once the table has outgrown a bound,
 * every learner goes the second way, with the samples as positive counterexamples and its own
 * strings as negative ones, and takes nonterminals in instalments, smallest first.
 *
 * The teacher learners sift instead of filling the table where they can (sifter.h), and go on with
 * the large table if there are too many classes for that. */
#include "grammar/form/analysis.h"
#include "grammar/learners/construction.h"
#include "grammar/learners/eager.h"
#include "grammar/learners/equivalence.h"
#include "grammar/learners/growth.h"

enum {
    LITERAL_NAMING = 150,
    LITERAL_TESTS = 800,
    FIRST_INSTALMENT = 32,
    COSTLY_SPLITS = 20000, /* one counterexample with so many is enough for a round */
    MAX_BORROWING =
        400, /* past so many nonterminals, none are taken from samples that are derived */
    SPARE_COUNTEREXAMPLES = 10,
    LENGTHS_TO_WARN = 5
};

typedef struct {
    observations table;
    construction built;
    sifter sieve;      /* in their place, as long as it has a run */
    sifter resting;    /* see eager.h */
    size_t built_from; /* the count of tests, naming items and functions at that time */
    size_t presented;  /* objects */
    size_t tested;     /* objects that have topped up the tests */
    size_t named;      /* objects that have given all their nonterminals */
    size_t surprises;  /* positive counterexamples that brought no new function */
    size_t longest_surprise, surprising_lengths; /* of the objects that were missed */
    bool frugal;
    vec_u32 unfinished;        /* missed objects that have not yet given all their nonterminals */
    counterexamples negatives; /* the last ones, as long as they refute something */
} observer;

static size_t table_size(const learning *run, const observer *state) {
    return learning_object_count(run) + state->table.test_count + state->table.naming_count +
           signature_function_count(run->sig) + neighbours_allowed_count(&state->table.known) +
           sifter_size(&state->sieve);
}

static size_t room(const learning *run, size_t bound, size_t used) {
    return run->options.exhaustive ? SIZE_MAX : bound - MIN(bound, used);
}

/* A test from a sample does the work of many witnesses, so a large table is topped up with them. */
static educe_status update_presumption(educe_job *job, learning *run, observer *state) {
    if (state->sieve.run)
        return EDUCE_OK;
    TRY(observations_presume(job, &state->table, state->frugal));
    if (!state->table.presuming || state->tested == state->presented)
        return EDUCE_OK;
    growth_request tests = {state->tested, state->presented, .partly = true,
                            .allowance = room(run, LITERAL_TESTS, state->table.test_count)};
    state->tested = state->presented;
    return tests.allowance ? growth_add(job, &state->table, tests, &(bool){false}) : EDUCE_OK;
}

static educe_status construct(educe_job *job, const learning *run, observer *state,
                              draft *grammar) {
    if (state->sieve.run)
        return sifter_find_rules(job, &state->sieve, grammar);
    construction_release(&state->built);
    state->built.table = &state->table;
    unsigned k = run->options.k, l = run->options.l;
    TRY(construction_find_nonterminals(job, &state->built, k,
                                       run->kind->sides == BY_CONTEXTS ? MAX(k, l) : l));
    return construction_find_rules(job, &state->built, grammar);
}

/* An unchanged draft keeps its choice of rules and its parser. */
static educe_status rebuild(educe_job *job, learning *run, observer *state) {
    TRY(update_presumption(job, run, state));
    if (run->guess && state->built_from == table_size(run, state))
        return EDUCE_OK;
    AUTO(hypothesis_release) hypothesis *guess = NULL;
    TRY(hypothesis_new(job, run->sig, &run->letters, &guess));
    TRY(construct(job, run, state, &guess->grammar));
    state->built_from = table_size(run, state);
    if (!run->guess || run->guess->grammar.fingerprint != guess->grammar.fingerprint) {
        hypothesis_release(&run->guess);
        run->guess = TAKE(guess);
        run->covered = 0;
    }
    return EDUCE_OK;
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

static size_t shortest_unfinished(const learning *run, const observer *state) {
    const uint32_t *objects = state->unfinished.items;
    size_t shortest = 0;
    for (size_t i = 1; i < state->unfinished.count; i++)
        if (learning_object(run, objects[i]).count < learning_object(run, objects[shortest]).count)
            shortest = i;
    return shortest;
}

/* Missed objects give their nonterminals in turn, shortest first. After them come the other
 * samples, except for the teacher learners, which take only from counterexamples. */
static educe_status take_instalment(educe_job *job, learning *run, observer *state) {
    size_t naming = state->table.naming_count;
    growth_request request = {
        .naming = true, .allowance = MAX(FIRST_INSTALMENT, naming / 2), .partly = true};
    bool fitted;
    while (state->unfinished.count && state->table.naming_count == naming) {
        size_t shortest = shortest_unfinished(run, state);
        request.from = state->unfinished.items[shortest];
        request.to = request.from + 1;
        TRY(growth_add(job, &state->table, request, &fitted));
        if (fitted)
            state->unfinished.items[shortest] = state->unfinished.items[--state->unfinished.count];
    }
    if (state->table.naming_count > naming || run->kind->taught || naming > MAX_BORROWING)
        return EDUCE_OK;
    request.from = 0;
    request.to = state->presented;
    return growth_add(job, &state->table, request, &fitted);
}

/* The step of Algorithms 3 and 5 while the table is small. In a large one it is the cheapest remedy
 * that is left: new functions, a shorter object to learn from, or an instalment. */
static educe_status grow_from_one(educe_job *job, learning *run, observer *state, size_t missed) {
    size_t before = table_size(run, state), naming = state->table.naming_count;
    TRY(signature_add_functions(job, run->sig, learning_object(run, missed)));
    bool fitted = false, shrunk;
    growth_request request = {missed, missed + 1, .naming = true,
                              .allowance = room(run, LITERAL_NAMING, naming)};
    if (!state->frugal && !state->table.presuming)
        TRY(growth_add(job, &state->table, request, &fitted));
    state->frugal = !fitted;
    if (fitted || (naming && table_size(run, state) > before))
        return EDUCE_OK;
    TRY(update_presumption(job, run, state));
    TRY(growth_shrink(job, &state->table, learning_object(run, missed), &shrunk));
    state->presented = learning_object_count(run);
    if (shrunk)
        return EDUCE_OK;
    TRY(VEC_PUSH(job, state->unfinished, (uint32_t)missed));
    return take_instalment(job, run, state);
}

/* A learner within its class soon stops being surprised by longer samples. */
static void note_surprise(const learning *run, observer *state, size_t missed) {
    size_t length = learning_object(run, missed).count;
    state->surprising_lengths += length > state->longest_surprise;
    state->longest_surprise = MAX(state->longest_surprise, length);
}

static educe_status present(educe_job *job, learning *run, observer *state) {
    size_t missed, index = state->presented++;
    TRY(learning_find_missed(job, run, state->presented, &missed));
    TRY(learning_note_step(job, run));
    growth_request tests = {index, index + 1,
                            .allowance = room(run, LITERAL_TESTS, state->table.test_count)};
    bool fitted;
    TRY(growth_add(job, &state->table, tests, &fitted));
    state->frugal = !fitted;
    if (fitted && missed <= index)
        TRY(grow_from_all(job, run, state));
    if (missed <= index)
        note_surprise(run, state, missed);
    return state->frugal ? EDUCE_OK : rebuild(job, run, state);
}

/* Gives way to the large table, which then starts from nothing, if the object is too much. */
static educe_status sift_missed(educe_job *job, learning *run, observer *state, size_t missed) {
    bool fitted;
    TRY(sifter_admit(job, &state->sieve, learning_object(run, missed), &fitted));
    if (fitted)
        return EDUCE_OK;
    sifter_release(&state->sieve);
    state->built_from = state->surprises = 0;
    state->frugal = true;
    return rebuild(job, run, state);
}

static educe_status learn_missed(educe_job *job, learning *run, observer *state, size_t missed) {
    size_t before = table_size(run, state);
    note_surprise(run, state, missed);
    TRY(learning_check_length(job, run, learning_object(run, missed)));
    if (state->sieve.run) {
        TRY(sift_missed(job, run, state, missed));
        if (!state->sieve.run || table_size(run, state) > before)
            return EDUCE_OK;
    }
    TRY(update_presumption(job, run, state));
    if (!run->kind->taught && !state->frugal)
        TRY(grow_from_all(job, run, state));
    if (table_size(run, state) == before && !state->sieve.run)
        TRY(grow_from_one(job, run, state, missed));
    if (table_size(run, state) > before)
        return EDUCE_OK;
    return learning_give_up(job, run, "more nonterminals do not help, and it still misses",
                            learning_object(run, missed));
}

/* Within the class, each positive counterexample reveals a nonterminal or a function of the target
 * (Lemmas 8 and 13), so many more of them than the teacher has rules are a bad sign. An automaton
 * may be far larger than its grammar, but it is finite. */
static educe_status learn_positive(educe_job *job, learning *run, observer *state,
                                   const counterexamples *found) {
    token_string object = interned_tokens(&found->objects, 0);
    size_t known = learning_object_count(run), functions = signature_function_count(run->sig);
    TRY(learning_add_object(job, run, object, 0));
    state->presented = learning_object_count(run);
    bool covered = learning_must_restart(run);
    if (!covered)
        TRY(hypothesis_covers(job, run->guess, object, &covered));
    if (covered && state->presented > known)
        return EDUCE_OK; /* it was only lost in pruning */
    bool finite = signature_traits_of(run->sig).regular && teacher_is_regular(run->tutor);
    if (state->presented == known ||
        (!finite && state->surprises >= SPARE_COUNTEREXAMPLES + teacher_size(run->tutor)))
        return learning_give_up(job, run, "the teacher keeps finding strings that it misses, now",
                                object);
    TRY(learn_missed(job, run, state, known));
    state->surprises += functions == signature_function_count(run->sig);
    return EDUCE_OK;
}

/* Refutes a rule in a derivation of each of the negative counterexamples that has one. */
static educe_status refute(educe_job *job, learning *run, observer *state, bool *progress) {
    size_t before = table_size(run, state);
    hypothesis *guess = run->guess;
    deriver_scope scope = state->negatives.from_chosen ? CHOSEN_FUNCTIONS : ANY_FUNCTION;
    state->negatives.from_chosen = false; /* the next hypothesis has its own choice */
    for (size_t i = 0; i < state->negatives.objects.keys.count; i++) {
        token_string object = interned_tokens(&state->negatives.objects, i);
        derivation_item root;
        bool found = false;
        if (hypothesis_can_derive(guess, object.count))
            TRY(deriver_find(job, guess->derivations, &guess->grammar, scope, object, &root,
                             &found));
        if (found)
            TRY(state->sieve.run ? sifter_refute(job, &state->sieve, guess, root)
                                 : construction_refute(job, &state->built, guess, root));
        if (found && signature_split_cost(run->sig, object.count) > COSTLY_SPLITS)
            break;
    }
    TRY(update_presumption(job, run, state));
    *progress = table_size(run, state) > before;
    return EDUCE_OK;
}

/* With some contexts missing from the tests, incorrect primal rules could stay for ever. */
static bool checks_itself(const learning *run, const observer *state) {
    bool tests_lack = signature_traits_of(run->sig).restricted_values ||
                      (run->kind->sides & BY_KERNELS && run->options.max_context) ||
                      (run->kind->sides & BY_CONTEXTS && run->options.max_substructure);
    return run->kind->taught || run->options.verify || state->table.presuming || tests_lack;
}

static educe_status check(educe_job *job, learning *run, observer *state, bool *done) {
    AUTO(counterexamples_release) counterexamples found = {0};
    TRY(equivalence_check(job, run, !state->table.presuming, &found));
    *done = !found.objects.keys.count;
    if (*done)
        return EDUCE_OK;
    if (found.members.items[0])
        return learn_positive(job, run, state, &found);
    state->negatives = found;
    found = (counterexamples){0};
    bool progress;
    TRY(refute(job, run, state, &progress));
    return progress ? EDUCE_OK
                    : learning_give_up(job, run, "no test keeps it from deriving the non-member",
                                       interned_tokens(&state->negatives.objects, 0));
}

/* A finite language suggests that the instalments stopped as soon as the samples were memorised,
 * where Algorithms 2 and 4 would have taken the rest. */
static educe_status look_for_recursion(educe_job *job, learning *run, observer *state, bool *done) {
    if (run->kind->taught || !state->unfinished.count || state->table.naming_count > MAX_BORROWING)
        return EDUCE_OK;
    AUTO(grammar_release) educe_grammar *chosen = NULL;
    AUTO(digraph_components_release) digraph_components cycles = {0};
    TRY(draft_lower(job, &run->guess->grammar, &run->letters, true, &chosen));
    TRY(grammar_find_cycles(job, chosen, &cycles));
    for (size_t i = 0; i < cycles.members.count; i++)
        if (cycles.cyclic[i])
            return EDUCE_OK;
    size_t before = table_size(run, state);
    TRY(take_instalment(job, run, state));
    *done = table_size(run, state) == before;
    if (!*done)
        run->report.equivalence = EDUCE_EQUIVALENCE_UNCHECKED;
    return EDUCE_OK;
}

static educe_status improve(educe_job *job, learning *run, observer *state, bool *done) {
    TRY(rebuild(job, run, state));
    bool progress = false;
    if (!state->table.presuming)
        TRY(refute(job, run, state, &progress));
    if (progress)
        return EDUCE_OK;
    counterexamples_release(&state->negatives);
    size_t missed;
    TRY(learning_find_missed(job, run, state->presented, &missed));
    TRY(learning_note_step(job, run));
    if (missed < state->presented)
        return learn_missed(job, run, state, missed);
    *done = !checks_itself(run, state);
    if (!*done)
        TRY(check(job, run, state, done));
    return *done ? look_for_recursion(job, run, state, done) : EDUCE_OK;
}

/* Classes of contexts cannot be sifted where a function has several arguments. */
static void start(learning *run, observer *state) {
    state->table.run = run;
    if (!run->kind->taught || run->options.exhaustive ||
        eager_start(run, &state->sieve, &state->resting))
        return;
    if (run->kind->sides == BY_KERNELS)
        state->sieve = (sifter){run, BY_KERNELS, .eager = false};
}

static educe_status advance(educe_job *job, learning *run) {
    if (!run->state) {
        TRY(memory_allocate(job, &run->state, 1, sizeof(observer)));
        start(run, run->state);
    }
    observer *state = run->state;
    if (state->sieve.eager)
        return eager_advance(job, run, &state->sieve, &state->resting);
    while (!run->kind->taught && !state->frugal && state->presented < learning_object_count(run))
        TRY(present(job, run, state));
    state->presented = learning_object_count(run);
    bool done = false;
    while (!done && run->report.end == EDUCE_LEARNING_FINISHED && !learning_must_restart(run))
        TRY(improve(job, run, state, &done));
    if (done && !(run->kind->taught && run->tutor) &&
        state->surprising_lengths >= LENGTHS_TO_WARN &&
        state->longest_surprise >= run->longest_sample)
        job_notice(job, "ever longer samples kept changing the grammar, up to the longest, so the "
                        "language may be outside this learner's class; try a larger k, another "
                        "learner or a richer formalism");
    return EDUCE_OK;
}

static size_t bytes(const void *opaque) {
    const observer *state = opaque;
    return observations_bytes(&state->table) + construction_bytes(&state->built) +
           sifter_bytes(&state->sieve) + sifter_bytes(&state->resting);
}

static void release(void *opaque) {
    observer *state = opaque;
    observations_release(&state->table);
    construction_release(&state->built);
    sifter_release(&state->sieve);
    sifter_release(&state->resting);
    counterexamples_release(&state->negatives);
    free(state->unfinished.items);
    free(state);
}

const learner_method method_observing = {advance, bytes, release, .asks = true};
