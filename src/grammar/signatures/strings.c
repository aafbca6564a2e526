/* Regular, context-free and conjunctive grammars (Examples 1, 2 and 4, and section 9), and where
 * the tuples of multiple context-free grammars lie in a string (Example 3 and section 7). */
#include "grammar/signatures/formalism.h"

static const value_shape ONE_STRING = {.dimension = 1};

static educe_status place_stretch(educe_job *job, placement *at, size_t from, size_t to) {
    at->pieces[0] = (placement_piece){(uint32_t)from, (uint32_t)to, 0};
    at->count = 1;
    return signature_place(job, at, ONE_STRING);
}

static educe_status place_suffixes(educe_job *job, placement *at) {
    size_t length = at->object.count;
    for (size_t from = 0; from < length + signature_has_empty(at->sig, at->part); from++)
        TRY(place_stretch(job, at, from, length));
    return EDUCE_OK;
}

static educe_status place_substrings(educe_job *job, placement *at) {
    size_t length = at->object.count, shortest = !signature_has_empty(at->sig, at->part);
    size_t longest = MIN(length, at->sig->max_value);
    shortest = MAX(shortest, length - MIN(length, at->sig->max_context));
    for (size_t size = shortest; size <= longest; size++)
        for (size_t from = 0; from + size <= length; from++)
            TRY(place_stretch(job, at, from, from + size));
    return EDUCE_OK;
}

/* What the pieces so far add up to. */
typedef struct {
    size_t components, end, value_size, context_size;
    uint8_t first_piece[SIGNATURE_MAX_DIMENSION], uses[SIGNATURE_MAX_DIMENSION];
} tuple_state;

static educe_status place_more(educe_job *job, placement *at, const tuple_state *state);

static educe_status add_piece(educe_job *job, placement *at, tuple_state state,
                              placement_piece piece) {
    if (piece.component == state.components) {
        state.first_piece[state.components++] = (uint8_t)at->count;
        state.value_size += piece.to - piece.from;
    }
    state.uses[piece.component]++;
    state.context_size += piece.from - state.end;
    state.end = piece.to;
    at->pieces[at->count++] = piece;
    TRY(signature_place(job, at, (value_shape){.dimension = (uint8_t)state.components}));
    TRY(place_more(job, at, &state));
    at->count--;
    return EDUCE_OK;
}

/* Only copies of one component may touch. Else every split of a string would share one context. */
static bool may_begin(const placement *at, const tuple_state *state, size_t from,
                      size_t component) {
    return !at->count || from > state->end || at->pieces[at->count - 1].component == component;
}

static educe_status place_copies(educe_job *job, placement *at, const tuple_state *state,
                                 uint32_t from) {
    const uint32_t *tokens = at->object.tokens;
    for (uint32_t component = 0; component < state->components; component++) {
        placement_piece original = at->pieces[state->first_piece[component]];
        uint32_t size = original.to - original.from;
        if (state->uses[component] < at->part->copies && from + size <= at->object.count &&
            may_begin(at, state, from, component) &&
            memcmp(tokens + from, tokens + original.from, size * sizeof *tokens) == 0)
            TRY(add_piece(job, at, *state, (placement_piece){from, from + size, component}));
    }
    return EDUCE_OK;
}

/* It recurses once for each piece. */
static educe_status place_more(educe_job *job, placement *at, const tuple_state *state) {
    bool room = state->components < at->part->dimension;
    if (!room && at->part->copies == 1)
        return EDUCE_OK;
    uint32_t component = (uint32_t)state->components;
    for (uint32_t from = (uint32_t)state->end; from < at->object.count; from++) {
        size_t context_size = state->context_size + from - state->end;
        TRY(place_copies(job, at, state, from));
        if (!room || !may_begin(at, state, from, component))
            continue;
        for (uint32_t to = from + 1; to <= at->object.count; to++) {
            if (!signature_within_bounds(at->sig, state->value_size + to - from, context_size))
                break;
            TRY(add_piece(job, at, *state, (placement_piece){from, to, component}));
        }
    }
    return job_progress(job, "decomposing", at->pieces[0].from, at->object.count);
}

static educe_status place_tuples(educe_job *job, placement *at) {
    return place_more(job, at, &(tuple_state){0});
}

/* A function on single strings. A symbol that is SIGNATURE_NONE is left out. */
static educe_status offer(educe_job *job, signature *sig, uint32_t shape, size_t arity,
                          uint32_t left, uint32_t middle, uint32_t right) {
    uint32_t given[] = {left, middle, right}, body[COUNT_OF(given)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(given); i++)
        if (given[i] != SIGNATURE_NONE)
            body[count++] = given[i];
    signature_function type = {shape, arity, (uint32_t[]){shape, shape}, 0};
    return signature_offer(job, sig, type, (token_string){body, count}, OFFER_ALWAYS);
}

educe_status strings_offer_letters(educe_job *job, signature *sig, const signature_part *part,
                                   token_string object, vec_u32 *letters) {
    const uint32_t none = SIGNATURE_NONE;
    TRY(VEC_APPEND(job, *letters, object.tokens, object.count));
    VEC_SORT(*letters, compare_u32);
    size_t distinct = 0;
    for (size_t i = 0; i < letters->count; i++)
        if (!distinct || letters->items[i] != letters->items[distinct - 1])
            letters->items[distinct++] = letters->items[i];
    letters->count = distinct;

    uint32_t shape;
    TRY(signature_plain_shape(job, sig, part, 1, &shape));
    for (size_t i = 0; i < distinct && !sig->ends_in_empty; i++)
        TRY(offer(job, sig, shape, 0, none, letters->items[i], none));
    if (object.count && !signature_has_empty(sig, part))
        return EDUCE_OK;
    value_shape form = {.part = part->index, .dimension = 1, .lone_empty = part->kind->lone_empty};
    TRY(signature_shape(job, sig, form, &shape));
    return offer(job, sig, shape, 0, none, none, none);
}

static educe_status list_prefixing(educe_job *job, signature *sig, signature_part *part,
                                   token_string object) {
    AUTO_FREE vec_u32 letters = {0};
    uint32_t shape;
    TRY(strings_offer_letters(job, sig, part, object, &letters));
    TRY(signature_plain_shape(job, sig, part, 1, &shape));
    for (size_t i = 0; i < letters.count; i++)
        TRY(offer(job, sig, shape, 1, letters.items[i], symbol_variable(0, 0), SIGNATURE_NONE));
    return EDUCE_OK;
}

static educe_status list_context_free(educe_job *job, signature *sig, signature_part *part,
                                      token_string object) {
    const uint32_t x = symbol_variable(0, 0), y = symbol_variable(1, 0), none = SIGNATURE_NONE;
    AUTO_FREE vec_u32 letters = {0};
    uint32_t shape;
    TRY(strings_offer_letters(job, sig, part, object, &letters));
    TRY(signature_plain_shape(job, sig, part, 1, &shape));
    TRY(offer(job, sig, shape, 2, x, y, none));
    if (part->intersection) {
        signature_function type = {shape, 2, (uint32_t[]){shape, shape}, 0};
        TRY(signature_offer(job, sig, type, (token_string){&x, 1}, OFFER_INTERSECTION));
    }
    if (!part->wrapping || sig->without_shortcuts)
        return EDUCE_OK;
    TRY(VEC_PUSH(job, letters, none));
    for (const uint32_t *left = letters.items; left < letters.items + letters.count; left++)
        for (const uint32_t *right = letters.items; right < letters.items + letters.count; right++)
            if (*left != none || *right != none)
                TRY(offer(job, sig, shape, 1, *left, x, *right));
    return EDUCE_OK;
}

const formalism formalism_regular = {place_suffixes, list_prefixing, .suffixes = true};
const formalism formalism_context_free = {place_substrings, list_context_free, .trees = false};
const formalism formalism_tuples = {place_tuples, tuple_list_functions, .lone_empty = true};
