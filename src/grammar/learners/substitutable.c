/* Algorithm 1 with SUBSTP or SUBSTD (section 6.1): whenever the hypothesis misses a sample, it is
 * made anew from all the samples so far.
 *
 * Listing the paper's rules would multiply contexts by splits. Both grammars factor through the
 * same graph, which is only as large as the decompositions and which only ever grows:
 *
 *   <s> <- [c]            where c ⊙ s is a sample; <s> is SUBSTP's nonterminal for s
 *   [c] <- (t)            where c ⊙ t is a sample; [c] is SUBSTD's nonterminal for c
 *   (t) <- f(<s1>...<sn>) where f(s1...sn) = t
 *
 * They differ in where they start: SUBSTP at <d> for each sample d, and SUBSTD at the identity
 * context, and so at (d). A context that holds just one value is left out, for <s> <- (s). */
#include "grammar/learners/learning.h"

typedef struct {
    uint32_t any;   /* <s> */
    uint32_t split; /* (s), or DRAFT_NONE until s is found in a decomposition */
} value_nonterminals;

typedef struct {
    uint32_t first_value;
    uint32_t nonterminal; /* DRAFT_NONE until a second value is found */
} context_entry;

typedef struct {
    learning *run;
    size_t presented, absorbed; /* objects */
    map64 value_places;
    VEC(value_nonterminals) values;
    map64 context_places;
    VEC(context_entry) contexts;
    vec_u32 unsplit;
    uint32_t splitting;
} substitutions;

static educe_status nonterminals_of(educe_job *job, substitutions *state, uint32_t value,
                                    value_nonterminals **found) {
    uint32_t place = map_get(&state->value_places, value);
    if (place == MAP_NONE) {
        value_nonterminals added = {.split = DRAFT_NONE};
        place = (uint32_t)state->values.count;
        TRY(draft_add_nonterminal(job, &state->run->guess->grammar,
                                  signature_value_sort(state->run->sig, value), &added.any));
        TRY(VEC_PUSH(job, state->values, added));
        TRY(map_put(job, &state->value_places, value, place));
    }
    *found = &state->values.items[place];
    return EDUCE_OK;
}

static educe_status link_context(educe_job *job, substitutions *state, uint32_t context,
                                 uint32_t value) {
    draft *grammar = &state->run->guess->grammar;
    value_nonterminals *own;
    TRY(nonterminals_of(job, state, value, &own));
    TRY(draft_add_unit(job, grammar, own->any, context));
    return draft_add_unit(job, grammar, context, own->split);
}

static educe_status share_context(educe_job *job, substitutions *state, uint32_t context,
                                  uint32_t value) {
    uint32_t place = map_get(&state->context_places, context);
    if (place == MAP_NONE) {
        TRY(map_put(job, &state->context_places, context, (uint32_t)state->contexts.count));
        return VEC_PUSH(job, state->contexts, (context_entry){value, DRAFT_NONE});
    }
    context_entry *shared = &state->contexts.items[place];
    if (shared->nonterminal == DRAFT_NONE) {
        TRY(draft_add_nonterminal(job, &state->run->guess->grammar,
                                  signature_context_sort(state->run->sig, context),
                                  &shared->nonterminal));
        TRY(link_context(job, state, shared->nonterminal, shared->first_value));
    }
    return link_context(job, state, shared->nonterminal, value);
}

static educe_status absorb_decomposition(educe_job *job, void *user, const decomposition *found) {
    substitutions *state = user;
    signature *sig = state->run->sig;
    draft *grammar = &state->run->guess->grammar;
    uint32_t value, context;
    value_nonterminals *own;
    TRY(signature_add_value(job, sig, found->value, &value));
    TRY(signature_add_context(job, sig, found->context, &context));
    TRY(nonterminals_of(job, state, value, &own));
    if (own->split == DRAFT_NONE) {
        TRY(draft_add_nonterminal(job, grammar, signature_value_sort(sig, value), &own->split));
        TRY(draft_add_unit(job, grammar, own->any, own->split));
        TRY(VEC_PUSH(job, state->unsplit, value));
    }
    if (signature_is_identity(sig, context))
        TRY(draft_add_unit(job, grammar, DRAFT_START,
                           state->run->kind->sides == BY_KERNELS ? own->any : own->split));
    return share_context(job, state, context, value);
}

static educe_status add_split(educe_job *job, void *user, uint32_t function,
                              const uint32_t *arguments) {
    substitutions *state = user;
    uint32_t children[SIGNATURE_MAX_ARITY];
    for (size_t i = 0; i < signature_function_of(state->run->sig, function).arity; i++) {
        value_nonterminals *child;
        TRY(nonterminals_of(job, state, arguments[i], &child));
        children[i] = child->any;
    }
    return draft_add_rule(job, &state->run->guess->grammar, state->splitting, function, children);
}

static educe_status absorb(educe_job *job, substitutions *state, token_string object) {
    signature *sig = state->run->sig;
    TRY(learning_check_splits(job, state->run, object));
    TRY(signature_add_all_functions(job, sig, object));
    TRY(signature_decompose(job, sig, object, absorb_decomposition, state));
    for (size_t i = 0; i < state->unsplit.count; i++) {
        value_nonterminals *own;
        TRY(nonterminals_of(job, state, state->unsplit.items[i], &own));
        state->splitting = own->split;
        TRY(signature_split(job, sig, state->unsplit.items[i], NULL, add_split, state));
        if (i % 64 == 0)
            TRY(job_progress(job, "learning", state->absorbed, learning_object_count(state->run)));
    }
    state->unsplit.count = 0;
    return EDUCE_OK;
}

static educe_status present(educe_job *job, substitutions *state) {
    learning *run = state->run;
    token_string object = learning_object(run, state->presented);
    bool covered;
    TRY(hypothesis_covers(job, run->guess, object, &covered));
    if (!covered) {
        for (; state->absorbed <= state->presented; state->absorbed++)
            TRY(absorb(job, state, learning_object(run, state->absorbed)));
        TRY(hypothesis_covers(job, run->guess, object, &covered));
    }
    run->covered += covered ? run->weights.items[state->presented] : 0;
    state->presented++;
    TRY(job_progress(job, "learning", state->presented, learning_object_count(run)));
    return learning_note_step(job, run);
}

static educe_status advance(educe_job *job, learning *run) {
    if (!run->state) {
        TRY(memory_allocate(job, &run->state, 1, sizeof(substitutions)));
        TRY(hypothesis_new(job, run->sig, &run->letters, &run->guess));
    }
    substitutions *state = run->state;
    state->run = run;
    size_t count = learning_object_count(run), missed;
    while (state->presented < count)
        TRY(present(job, state));
    TRY(learning_find_missed(job, run, count, &missed));
    return missed < count
               ? learning_give_up(job, run, "it cannot derive", learning_object(run, missed))
               : EDUCE_OK;
}

static size_t bytes(const void *opaque) {
    const substitutions *state = opaque;
    return (state->value_places.capacity + state->context_places.capacity) * sizeof(map_slot) +
           state->values.capacity * sizeof(value_nonterminals) +
           state->contexts.capacity * sizeof(context_entry);
}

static void release(void *opaque) {
    substitutions *state = opaque;
    map_release(&state->value_places);
    map_release(&state->context_places);
    free(state->values.items);
    free(state->contexts.items);
    free(state->unsplit.items);
    free(state);
}

const learner_method method_substitutable = {advance, bytes, release, .asks = false};
