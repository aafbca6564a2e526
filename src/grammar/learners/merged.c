/* The substitutable learner, closed under shared contexts: values that share a context, directly or
 * through others, form one class, and a class is a nonterminal.
 *
 * A large sample has tens of millions of decompositions, so only their 64-bit fingerprints are
 * kept, dealt into buckets by context so that each bucket is searched within the cache. Its rules
 * would be more still. Past a first instalment they are taken only from the samples that the rules
 * so far miss, shortest first, and only as far as one derivation needs them. If nearly every
 * long sample is missed, they share too little to learn from, and the rest are kept as they are. */
#include "grammar/learners/learning.h"

enum {
    BUCKET_BITS = 10,
    BUCKETS = 1 << BUCKET_BITS,
    BLOCK_PAIRS = 255,
    MIN_WINDOW = 100,
    SPARE_RULES = 4000 /* rules that are kept without being chosen */
};

/* In splits. A sample of this size gets all its rules. */
static const double WHOLE_SAMPLE_COST = 1e6;
/* Each time that missed samples have cost so much, their share among the samples is looked at.
 * Short ones do not count against it, since a large vocabulary takes many. */
static const double WINDOW_COST = 2e5, SHORT_SAMPLE_COST = 100, HOPELESS_SHARE = 0.8;

typedef struct {
    uint64_t context, value;
} fingerprints;

typedef struct pair_block {
    struct pair_block *next;
    size_t count;
    fingerprints pairs[BLOCK_PAIRS];
} pair_block;

typedef struct {
    learning *run;
    pair_block *buckets[BUCKETS];
    arena blocks;
    map64 members;      /* from a value's fingerprint, if it shares a context, into `parents` */
    vec_u32 parents;    /* a union-find forest */
    map64 nonterminals; /* by the root of a class, or by the fingerprint of a lone value */
    map64 split_values; /* those whose rules are in the draft */
    vec_u32 unsplit;
    uint32_t splitting;
    size_t window_samples, window_misses;
    double window_cost;
} merger;

static uint64_t fingerprint_of(token_string string) {
    return hash_bytes(string.tokens, string.count * sizeof *string.tokens);
}

static educe_status deal(educe_job *job, void *user, const decomposition *found) {
    merger *state = user;
    fingerprints pair = {fingerprint_of(found->context), fingerprint_of(found->value)};
    pair_block **bucket = &state->buckets[pair.context >> (64 - BUCKET_BITS)];
    if (!*bucket || (*bucket)->count == BLOCK_PAIRS) {
        pair_block *block;
        TRY(ARENA_ALLOCATE(job, &state->blocks, block, 1));
        block->next = *bucket;
        *bucket = block;
    }
    (*bucket)->pairs[(*bucket)->count++] = pair;
    return EDUCE_OK;
}

static uint32_t root_of(merger *state, uint32_t member) {
    uint32_t *parents = state->parents.items;
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

static educe_status find_class(educe_job *job, merger *state, uint64_t value, uint32_t *root) {
    uint32_t member = map_get(&state->members, value);
    if (member == MAP_NONE) {
        member = (uint32_t)state->parents.count;
        TRY(VEC_PUSH(job, state->parents, member));
        TRY(map_put(job, &state->members, value, member));
    }
    *root = root_of(state, member);
    return EDUCE_OK;
}

static educe_status unite(educe_job *job, merger *state, uint64_t value, uint64_t other) {
    uint32_t first, second;
    TRY(find_class(job, state, value, &first));
    TRY(find_class(job, state, other, &second));
    state->parents.items[MAX(first, second)] = MIN(first, second);
    return EDUCE_OK;
}

static educe_status merge_classes(educe_job *job, merger *state) {
    AUTO(map_release) map64 first_place = {0};
    AUTO_FREE vec_u64 first_values = {0};
    for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
        map_clear(&first_place);
        first_values.count = 0;
        for (const pair_block *block = state->buckets[bucket]; block; block = block->next) {
            for (const fingerprints *pair = block->pairs; pair < block->pairs + block->count;
                 pair++) {
                uint32_t place = map_get(&first_place, pair->context);
                if (place != MAP_NONE) {
                    TRY(unite(job, state, first_values.items[place], pair->value));
                    continue;
                }
                TRY(map_put(job, &first_place, pair->context, (uint32_t)first_values.count));
                TRY(VEC_PUSH(job, first_values, pair->value));
            }
        }
        state->buckets[bucket] = NULL;
        TRY(job_progress(job, "merging classes", bucket, BUCKETS));
    }
    arena_release(&state->blocks);
    return EDUCE_OK;
}

static educe_status nonterminal_of(educe_job *job, merger *state, uint32_t value,
                                   uint32_t *nonterminal) {
    const signature *sig = state->run->sig;
    uint64_t key = fingerprint_of(signature_value_string(sig, value));
    uint32_t member = map_get(&state->members, key);
    key = member == MAP_NONE ? key : root_of(state, member);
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
    double cost = signature_split_cost(state->run->sig, object.count);
    state->window_misses += cost > SHORT_SAMPLE_COST;
    state->window_cost += cost;
    if (guess->grammar.rules.count > 2 * guess->chosen_count + SPARE_RULES) {
        TRY(draft_keep_chosen(job, &guess->grammar));
        map_clear(&state->split_values);
    }
    TRY(add_rules(job, state, object));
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
    return state->blocks.bytes + state->parents.capacity * sizeof(uint32_t) +
           (state->members.capacity + state->nonterminals.capacity + state->split_values.capacity) *
               sizeof(map_slot);
}

static void release(void *opaque) {
    merger *state = opaque;
    arena_release(&state->blocks);
    map_release(&state->members);
    map_release(&state->nonterminals);
    map_release(&state->split_values);
    free(state->parents.items);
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
        TRY(signature_decompose(job, run->sig, learning_object(run, i), deal, state));
        cost += signature_split_cost(run->sig, learning_object(run, i).count);
        TRY(job_progress(job, "decomposing", i, count));
    }
    TRY(merge_classes(job, state));
    TRY(hypothesis_new(job, run->sig, &run->letters, &run->guess));
    run->guess->unasked = true;
    run->pruned = cost > WHOLE_SAMPLE_COST && !run->options.all_rules;
    if (run->pruned) {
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

const learner_method method_merged = {advance, bytes, release, .asks = false};
