/* The functions that a signature has met, indexed so that a value is matched against few. */
#include "grammar/signatures/terms.h"

enum {
    COPYING_AT_ONCE = 32
};

/* What a template or a value begins with: a token, or else a variable for anything. */
static uint32_t first_token(token_string symbols) {
    bool fixed = symbols.count && symbol_is_token(symbols.tokens[0]);
    return fixed ? symbols.tokens[0] : SYMBOL_VARIABLE;
}

static educe_status activate(educe_job *job, signature *sig, function_template pattern) {
    uint64_t key = map_pair(pattern.type.shape, first_token(pattern.body));
    pattern.next = map_get(&sig->last_function, key);
    TRY(VEC_PUSH(job, sig->functions, pattern));
    return map_put(job, &sig->last_function, key, (uint32_t)sig->functions.count - 1);
}

static void measure(function_template *pattern) {
    uint8_t used[SIGNATURE_MAX_ARITY] = {0};
    pattern->type.constants = 0;
    for (size_t i = 0; i < pattern->body.count; i++) {
        uint32_t symbol = pattern->body.tokens[i];
        pattern->type.constants += symbol_is_token(symbol);
        if (!symbol_is_variable(symbol))
            continue;
        uint8_t component = (uint8_t)(1 << symbol_component(symbol));
        pattern->copying |= used[symbol_argument(symbol)] & component;
        used[symbol_argument(symbol)] |= component;
    }
}

educe_status signature_offer(educe_job *job, signature *sig, signature_function type,
                             token_string body, offer_kind kind) {
    vec_u32 *key = &sig->composed;
    key->count = 0;
    uint32_t header[] = {type.shape, (uint32_t)type.arity};
    TRY(VEC_APPEND(job, *key, header, COUNT_OF(header)));
    TRY(VEC_APPEND(job, *key, type.argument_shapes, type.arity));
    TRY(VEC_APPEND(job, *key, body.tokens, body.count));
    size_t known = sig->template_keys.keys.count;
    uint32_t number;
    TRY(intern(job, &sig->template_keys, key->items, key->count * sizeof(uint32_t), &number));
    if (number < known)
        return EDUCE_OK;
    if (number >= SIGNATURE_MAX_TEMPLATES)
        return job_fail(job, EDUCE_LIMIT, "the formalism has over %d functions for these samples",
                        SIGNATURE_MAX_TEMPLATES);
    const uint32_t *stored = sig->template_keys.keys.items[number].bytes;
    type.argument_shapes = stored + COUNT_OF(header);
    function_template pattern = {.type = type,
                                 .body = {type.argument_shapes + type.arity, body.count},
                                 .intersection = kind == OFFER_INTERSECTION,
                                 .next = number};
    measure(&pattern);
    return kind == OFFER_IF_SEEN ? VEC_PUSH(job, sig->dormant, pattern)
                                 : activate(job, sig, pattern);
}

typedef struct {
    signature *sig;
    vec_u8 seen; /* for each dormant function */
    map64 tried; /* values */
} dormant_search;

static void dormant_search_release(dormant_search *search) {
    free(search->seen.items);
    map_release(&search->tried);
}

static educe_status note_seen(educe_job *job, void *user, uint32_t dormant,
                              const uint32_t *arguments) {
    (void)job, (void)arguments;
    ((dormant_search *)user)->seen.items[dormant] = true;
    return EDUCE_OK;
}

static educe_status try_dormant(educe_job *job, void *user, const decomposition *found) {
    dormant_search *search = user;
    signature *sig = search->sig;
    uint32_t value;
    TRY(signature_add_value(job, sig, found->value, &value));
    if (map_get(&search->tried, value) != MAP_NONE)
        return EDUCE_OK;
    TRY(map_put(job, &search->tried, value, 0));
    uint32_t shape = signature_shape_of(sig, found->value.tokens[0]);
    for (uint32_t i = 0; i < sig->dormant.count; i++)
        if (!search->seen.items[i] && sig->dormant.items[i].type.shape == shape)
            TRY(template_match(job, sig, &sig->dormant.items[i], i, value, note_seen, search));
    return job_progress(job, "finding functions", search->tried.count, 0);
}

/* While a function is dormant, `next` is its place in the order of offering. */
static int by_size(const void *a, const void *b) {
    const function_template *first = a, *second = b;
    int sizes = COMPARE(first->body.count, second->body.count);
    return sizes ? sizes : COMPARE(first->next, second->next);
}

static educe_status wake_dormant(educe_job *job, signature *sig, token_string object) {
    AUTO(dormant_search_release) dormant_search search = {.sig = sig};
    VEC_SORT(sig->dormant, by_size);
    TRY(VEC_RESIZE(job, search.seen, sig->dormant.count));
    TRY(signature_decompose(job, sig, object, try_dormant, &search));
    size_t kept = 0, copying_left = MAX(COPYING_AT_ONCE, sig->functions.count);
    for (size_t i = 0; i < sig->dormant.count; i++) {
        function_template pattern = sig->dormant.items[i];
        if (search.seen.items[i] && (!pattern.copying || copying_left)) {
            copying_left -= pattern.copying;
            TRY(activate(job, sig, pattern));
        } else {
            sig->dormant.items[kept++] = pattern;
        }
    }
    sig->dormant.count = kept;
    return EDUCE_OK;
}

educe_status signature_add_functions(educe_job *job, signature *sig, token_string object) {
    for (signature_part *part = sig->parts; part < sig->parts + sig->part_count; part++) {
        TRY(part->kind->list_functions(job, sig, part, object));
        part->listed_length = MAX(part->listed_length, object.count);
    }
    return sig->dormant.count ? wake_dormant(job, sig, object) : EDUCE_OK;
}

educe_status signature_add_all_functions(educe_job *job, signature *sig, token_string object) {
    size_t before;
    do {
        before = sig->functions.count;
        TRY(signature_add_functions(job, sig, object));
    } while (sig->dormant.count && sig->functions.count > before);
    return EDUCE_OK;
}

educe_status signature_split(educe_job *job, signature *sig, uint32_t value, const uint8_t *usable,
                             split_visit visit, void *user) {
    uint32_t shape = signature_shape_of(sig, signature_value_sort(sig, value));
    uint32_t firsts[] = {first_token(symbols_of(&sig->values, value)), SYMBOL_VARIABLE};
    for (size_t i = firsts[0] == firsts[1]; i < COUNT_OF(firsts); i++) {
        uint32_t function = map_get(&sig->last_function, map_pair(shape, firsts[i]));
        for (; function != MAP_NONE; function = sig->functions.items[function].next)
            if (!usable || usable[function])
                TRY(template_match(job, sig, &sig->functions.items[function], function, value,
                                   visit, user));
    }
    return EDUCE_OK;
}

size_t signature_function_count(const signature *sig) {
    return sig->functions.count;
}

signature_function signature_function_of(const signature *sig, uint32_t function) {
    return sig->functions.items[function].type;
}

educe_status signature_pattern(educe_job *job, const signature *sig, uint32_t function,
                               vec_u32 *body, size_t *binders) {
    const function_template *pattern = &sig->functions.items[function];
    body->count = *binders = 0;
    for (size_t i = 0; i < pattern->body.count; i++) {
        uint32_t symbol = pattern->body.tokens[i];
        if (sig->with_binders && term_is_numbered(symbol)) {
            *binders += term_is_binder(symbol);
            TRY(VEC_PUSH(job, *body, symbol & TERM_KIND_BITS));
            symbol =
                symbol_variable(pattern->type.arity + term_number(symbol), !term_is_binder(symbol));
        }
        TRY(VEC_PUSH(job, *body, symbol));
    }
    return EDUCE_OK;
}
