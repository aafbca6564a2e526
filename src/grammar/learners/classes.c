#include "grammar/learners/classes.h"

enum {
    BUCKETS = 1 << CLASS_BUCKET_BITS,
    BLOCK_PAIRS = 255,
    ROUND_DECOMPOSITIONS = 1500000,
    MAX_ROUNDS = 6
};

typedef struct {
    uint64_t context, value;
} fingerprints;

typedef struct pair_block {
    struct pair_block *next;
    size_t count;
    fingerprints pairs[BLOCK_PAIRS];
} pair_block;

void classes_release(value_classes *state) {
    arena_release(&state->blocks);
    map_release(&state->members);
    free(state->parents.items);
}

size_t classes_bytes(const value_classes *state) {
    return state->blocks.bytes + state->parents.capacity * sizeof(uint32_t) +
           state->members.capacity * sizeof(map_slot);
}

static uint64_t fingerprint_of(token_string string) {
    return hash_bytes(string.tokens, string.count * sizeof *string.tokens);
}

static educe_status deal(educe_job *job, void *user, const decomposition *found) {
    value_classes *state = user;
    fingerprints pair = {fingerprint_of(found->context), fingerprint_of(found->value)};
    pair_block **bucket = &state->buckets[pair.context >> (64 - CLASS_BUCKET_BITS)];
    if (!*bucket || (*bucket)->count == BLOCK_PAIRS) {
        pair_block *block;
        TRY(ARENA_ALLOCATE(job, &state->blocks, block, 1));
        block->next = *bucket;
        *bucket = block;
    }
    (*bucket)->pairs[(*bucket)->count++] = pair;
    return EDUCE_OK;
}

static uint32_t root_of(value_classes *state, uint32_t member) {
    uint32_t *parents = state->parents.items;
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

static educe_status find_class(educe_job *job, value_classes *state, uint64_t value,
                               uint32_t *root) {
    uint32_t member = map_get(&state->members, value);
    if (member == MAP_NONE) {
        member = (uint32_t)state->parents.count;
        TRY(VEC_PUSH(job, state->parents, member));
        TRY(map_put(job, &state->members, value, member));
    }
    *root = root_of(state, member);
    return EDUCE_OK;
}

static educe_status unite(educe_job *job, value_classes *state, uint64_t value, uint64_t other) {
    uint32_t first, second;
    TRY(find_class(job, state, value, &first));
    TRY(find_class(job, state, other, &second));
    state->parents.items[MAX(first, second)] = MIN(first, second);
    return EDUCE_OK;
}

static educe_status merge_dealt(educe_job *job, value_classes *state) {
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

educe_status classes_merge(educe_job *job, value_classes *state, const learning *run,
                           const interner *objects, size_t max_decompositions) {
    AUTO_FREE vec_u64 order = {0};
    TRY(hypothesis_order_by_length(job, objects, 0, objects->keys.count, &order));
    for (size_t i = 0; i < order.count; i++) {
        if (i % 1024 == 1023 && state->blocks.bytes / sizeof(fingerprints) > max_decompositions)
            break;
        token_string object = interned_tokens(objects, (uint32_t)order.items[i]);
        TRY(signature_decompose(job, run->sig, object, deal, state));
        TRY(job_progress(job, "decomposing", i, order.count));
    }
    return merge_dealt(job, state);
}

uint64_t classes_key(value_classes *state, const signature *sig, uint32_t value) {
    uint64_t fingerprint = fingerprint_of(signature_value_string(sig, value));
    uint32_t member = map_get(&state->members, fingerprint);
    return member == MAP_NONE ? fingerprint : root_of(state, member);
}

/* The first letter that was met of each class. */
typedef struct {
    map64 by_letter, by_class;
    vec_u32 values, pattern;
} representatives;

static void representatives_release(representatives *chosen) {
    map_release(&chosen->by_letter);
    map_release(&chosen->by_class);
    free(chosen->values.items);
    free(chosen->pattern.items);
}

static educe_status represent(educe_job *job, value_classes *state, signature *sig,
                              representatives *chosen, uint32_t *letter) {
    if (map_get(&chosen->by_letter, *letter) == MAP_NONE) {
        TRY(signature_whole_values(job, sig, (token_string){letter, 1}, &chosen->values));
        uint64_t key = classes_key(state, sig, chosen->values.items[0]);
        if (map_get(&chosen->by_class, key) == MAP_NONE)
            TRY(map_put(job, &chosen->by_class, key, *letter));
        TRY(map_put(job, &chosen->by_letter, *letter, map_get(&chosen->by_class, key)));
    }
    *letter = map_get(&chosen->by_letter, *letter);
    return EDUCE_OK;
}

static educe_status make_patterns(educe_job *job, value_classes *state, const learning *run,
                                  interner *patterns, size_t *letter_classes) {
    AUTO(representatives_release) representatives chosen = {0};
    interner_release(patterns);
    for (size_t i = 0; i < learning_object_count(run); i++) {
        token_string object = learning_object(run, i);
        chosen.pattern.count = 0;
        TRY(VEC_APPEND(job, chosen.pattern, object.tokens, object.count));
        for (size_t j = 0; j < object.count; j++)
            TRY(represent(job, state, run->sig, &chosen, &chosen.pattern.items[j]));
        TRY(intern_tokens(job, patterns, tokens_of(&chosen.pattern), &(uint32_t){0}));
    }
    *letter_classes = chosen.by_class.count;
    return EDUCE_OK;
}

/* Short objects are the likeliest to be alike, so only the last round takes all. */
educe_status classes_merge_patterns(educe_job *job, value_classes *state, const learning *run,
                                    interner *patterns) {
    size_t before = SIZE_MAX, letter_classes;
    TRY(make_patterns(job, state, run, patterns, &letter_classes));
    for (size_t round = 0; round < MAX_ROUNDS && letter_classes < before; round++) {
        before = letter_classes;
        TRY(classes_merge(job, state, run, patterns, ROUND_DECOMPOSITIONS));
        TRY(make_patterns(job, state, run, patterns, &letter_classes));
    }
    return classes_merge(job, state, run, patterns, SIZE_MAX);
}
