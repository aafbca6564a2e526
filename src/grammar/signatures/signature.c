/* A signature's sorts, values and contexts, and the step from a placement to a decomposition. */
#include "grammar/signatures/terms.h"

educe_status signature_new(educe_job *job, const signature_options *options,
                           const alphabet *letters, signature **out) {
    AUTO(signature_release) signature *sig = NULL;
    TRY(ALLOCATE(job, sig, 1));
    sig->letters = letters;
    sig->max_value = options->max_value ? options->max_value : SIZE_MAX;
    sig->max_context = options->max_context ? options->max_context : SIZE_MAX;
    sig->without_shortcuts = options->without_shortcuts;
    sig->with_binders = letters->unit == EDUCE_GRAMMAR_LAMBDA;
    TRY(formalism_read(job, options->formalism, letters->unit, sig));
    *out = TAKE(sig);
    return EDUCE_OK;
}

void signature_release(signature **slot) {
    signature *sig = TAKE(*slot);
    if (!sig)
        return;
    interner_release(&sig->sort_keys);
    interner_release(&sig->values);
    interner_release(&sig->contexts);
    interner_release(&sig->template_keys);
    map_release(&sig->last_function);
    free(sig->sorts.items);
    free(sig->functions.items);
    free(sig->dormant.items);
    free(sig->placed_value.items);
    free(sig->placed_context.items);
    free(sig->composed.items);
    free(sig->inner.items);
    free(sig->sort_key.items);
    free(sig->binders.items);
    free(sig);
}

signature_traits signature_traits_of(const signature *sig) {
    const signature_part *only = sig->part_count == 1 ? sig->parts : NULL;
    signature_traits traits = {.regular = true,
                               .free_letters = only && !only->kind->suffixes &&
                                               !only->kind->trees && only->rank > 1 &&
                                               !only->first && !only->last};
    traits.unambiguous = only && !only->first && !only->last &&
                         (only->kind->suffixes || (only->kind->trees && only->dimension == 1));
    for (const signature_part *part = sig->parts; part < sig->parts + sig->part_count; part++) {
        traits.partial |= part->intersection;
        traits.restricted_contexts |= part->copies > 1 && !part->kind->trees;
        traits.restricted_values |= part->copies > 1 && part->kind->trees;
        traits.tuples |= part->dimension > 1;
        traits.regular &= part->kind->suffixes;
    }
    return traits;
}

size_t signature_bytes(const signature *sig) {
    return interner_bytes(&sig->sort_keys) + interner_bytes(&sig->values) +
           interner_bytes(&sig->contexts) + interner_bytes(&sig->template_keys);
}

educe_status signature_import(educe_job *job, const signature *sig, token_string input,
                              vec_u32 *to) {
    to->count = 0;
    return sig->with_binders ? term_import(job, input, to)
                             : VEC_APPEND(job, *to, input.tokens, input.count);
}

educe_status signature_export(educe_job *job, const signature *sig, token_string object,
                              vec_u32 *to) {
    to->count = 0;
    return sig->with_binders ? term_export(job, object, to)
                             : VEC_APPEND(job, *to, object.tokens, object.count);
}

void signature_allow_empty(signature *sig) {
    sig->with_empty = true;
}

void signature_end_in_empty(signature *sig) {
    sig->ends_in_empty = signature_traits_of(sig).regular;
    sig->with_empty |= sig->ends_in_empty;
}

static double choose(size_t total, size_t chosen) {
    double ways = 1;
    for (size_t i = 0; i < MIN(chosen, total / 2); i++)
        ways *= (double)(total - i) / (double)(i + 1);
    return ways;
}

/* A split of a tuple is fixed by the borders of its arguments' components. In a tree, one cut edge
 * makes two borders. */
double signature_split_cost(const signature *sig, size_t length) {
    double cost = 0;
    for (const signature_part *part = sig->parts; part < sig->parts + sig->part_count; part++) {
        size_t borders = (size_t)(MAX(part->rank, 2) + 1) * part->dimension;
        cost += part->kind->suffixes ? (double)length
                                     : choose(length + 1, borders / (part->kind->trees ? 2 : 1));
    }
    return cost;
}

static educe_status add_sort(educe_job *job, signature *sig, const void *key, size_t size,
                             sort_entry entry, uint32_t *sort) {
    TRY(VEC_RESERVE(job, sig->sorts, sig->sorts.count + 1));
    TRY(intern(job, &sig->sort_keys, key, size, sort));
    if (*sort == sig->sorts.count)
        sig->sorts.items[sig->sorts.count++] = entry;
    return EDUCE_OK;
}

educe_status signature_shape(educe_job *job, signature *sig, value_shape form, uint32_t *shape) {
    if (memcmp(&form, &sig->recent_form, sizeof form) != 0) {
        sort_entry entry = {(uint32_t)sig->sorts.count, form};
        TRY(add_sort(job, sig, &form, sizeof form, entry, &sig->recent_shape));
        sig->recent_form = form;
    }
    *shape = sig->recent_shape;
    return EDUCE_OK;
}

educe_status signature_plain_shape(educe_job *job, signature *sig, const signature_part *part,
                                   size_t dimension, uint32_t *shape) {
    value_shape form = {.part = part->index, .dimension = (uint8_t)dimension};
    return signature_shape(job, sig, form, shape);
}

/* Example 4: a string shorter than the two ends together is a sort of its own. */
static educe_status add_ends(educe_job *job, const signature_part *part, const uint32_t *component,
                             size_t length, vec_u32 *key) {
    size_t first = MIN(part->first, length), last = MIN(part->last, length - first);
    TRY(VEC_APPEND(job, *key, component, first));
    TRY(VEC_APPEND(job, *key, component + length - last, last));
    return VEC_PUSH(job, *key, SYMBOL_COMMA);
}

educe_status signature_refine(educe_job *job, signature *sig, vec_u32 *string) {
    sort_entry entry = sig->sorts.items[string->items[0]];
    const signature_part *part = &sig->parts[entry.form.part];
    if (!part->first && !part->last)
        return EDUCE_OK;
    vec_u32 *key = &sig->sort_key;
    key->count = 0;
    TRY(VEC_PUSH(job, *key, entry.shape));
    for (size_t from = 1, to = 1; to <= string->count; to++) {
        if (to == string->count || string->items[to] == SYMBOL_COMMA) {
            TRY(add_ends(job, part, string->items + from, to - from, key));
            from = to + 1;
        }
    }
    _Static_assert(sizeof(value_shape) % sizeof(uint32_t), "no shape has the key of a sort");
    return add_sort(job, sig, key->items, key->count * sizeof(uint32_t), entry, &string->items[0]);
}

bool signature_within_bounds(const signature *sig, size_t value_size, size_t context_size) {
    return value_size <= sig->max_value && context_size <= sig->max_context;
}

static void copy_tokens(vec_u32 *to, token_string from, size_t begin, size_t end) {
    if (begin < end)
        memcpy(to->items + to->count, from.tokens + begin, (end - begin) * sizeof(uint32_t));
    to->count += end - begin;
}

/* Writes both strings but for their first words. */
static educe_status cut_out(educe_job *job, const placement *at, decomposition *found) {
    vec_u32 *value = &at->sig->placed_value, *context = &at->sig->placed_context;
    TRY(VEC_RESERVE(job, *value, at->object.count + at->count + 1));
    TRY(VEC_RESERVE(job, *context, at->object.count + at->count + 1));
    value->count = context->count = 1;
    size_t done = 0, components = 0;
    for (const placement_piece *piece = at->pieces; piece < at->pieces + at->count; piece++) {
        copy_tokens(context, at->object, done, piece->from);
        context->items[context->count++] = symbol_variable(0, piece->component);
        done = piece->to;
        if (piece->component < components)
            continue;
        if (components++)
            value->items[value->count++] = SYMBOL_COMMA;
        copy_tokens(value, at->object, piece->from, piece->to);
    }
    copy_tokens(context, at->object, done, at->object.count);
    *found = (decomposition){tokens_of(value), tokens_of(context), value->count - components,
                             context->count - at->count - 1};
    return EDUCE_OK;
}

static bool is_whole(const placement *at) {
    return at->count == 1 && at->pieces[0].to - at->pieces[0].from == at->object.count;
}

static educe_status emit(educe_job *job, const placement *at, value_shape form) {
    signature *sig = at->sig;
    decomposition found;
    TRY(signature_count_work(job, sig, at->object.count));
    TRY(cut_out(job, at, &found));
    if (!is_whole(at) && !signature_within_bounds(sig, found.value_size, found.context_size))
        return EDUCE_OK;
    if (sig->with_binders) {
        bool closed;
        TRY(term_renumber(job, sig, &sig->placed_value, &closed));
        if (!closed)
            return EDUCE_OK;
        TRY(term_renumber(job, sig, &sig->placed_context, &closed));
    }
    form.part = at->part->index;
    TRY(signature_shape(job, sig, form, &sig->placed_value.items[0]));
    TRY(signature_refine(job, sig, &sig->placed_value));
    sig->placed_context.items[0] = sig->placed_value.items[0];
    return at->visit(job, at->user, &found);
}

educe_status signature_place(educe_job *job, const placement *at, value_shape form) {
    return is_whole(at) ? EDUCE_OK : emit(job, at, form);
}

static educe_status place_whole(educe_job *job, placement at) {
    at.pieces[0] = (placement_piece){0, (uint32_t)at.object.count, 0};
    at.count = 1;
    bool lone_empty = !at.object.count && at.part->kind->lone_empty;
    return emit(job, &at, (value_shape){.dimension = 1, .lone_empty = lone_empty});
}

educe_status signature_decompose(educe_job *job, signature *sig, token_string object,
                                 decomposition_visit visit, void *user) {
    for (const signature_part *part = sig->parts; part < sig->parts + sig->part_count; part++) {
        placement at = {.sig = sig, .part = part, .object = object, .visit = visit, .user = user};
        TRY(part->kind->place(job, &at));
        TRY(place_whole(job, at));
    }
    return EDUCE_OK;
}

educe_status signature_add_value(educe_job *job, signature *sig, token_string string,
                                 uint32_t *value) {
    return intern_tokens(job, &sig->values, string, value);
}

educe_status signature_add_context(educe_job *job, signature *sig, token_string string,
                                   uint32_t *context) {
    return intern_tokens(job, &sig->contexts, string, context);
}

educe_status signature_close_up(educe_job *job, const signature *sig, const decomposition *found,
                                vec_u32 *rest, bool *well_formed) {
    rest->count = 0;
    for (size_t i = 1; i < found->context.count; i++)
        if (symbol_is_token(found->context.tokens[i]))
            TRY(VEC_PUSH(job, *rest, found->context.tokens[i]));
    /* A tree stays one if each fragment that goes has one hole, whose filler takes its place. */
    const value_shape *form = &sig->sorts.items[found->context.tokens[0]].form;
    *well_formed = form->dimension % 2 == 0;
    for (uint8_t atom = 0; atom < form->dimension; atom++)
        *well_formed &= form->depths[atom] == atom;
    *well_formed |= !sig->parts[form->part].kind->trees;
    return EDUCE_OK;
}

typedef struct {
    signature *sig;
    vec_u32 *values;
} value_collector;

static educe_status collect_value(educe_job *job, void *user, const decomposition *found) {
    value_collector *collector = user;
    uint32_t value;
    TRY(signature_add_value(job, collector->sig, found->value, &value));
    return VEC_PUSH(job, *collector->values, value);
}

educe_status signature_whole_values(educe_job *job, signature *sig, token_string object,
                                    vec_u32 *values) {
    value_collector collector = {sig, values};
    placement at = {.sig = sig, .object = object, .visit = collect_value, .user = &collector};
    values->count = 0;
    for (at.part = sig->parts; at.part < sig->parts + sig->part_count; at.part++)
        TRY(place_whole(job, at));
    return EDUCE_OK;
}

educe_status signature_identity(educe_job *job, signature *sig, uint32_t sort, uint32_t *context) {
    uint32_t string[] = {sort, symbol_variable(0, 0)};
    return signature_add_context(job, sig, (token_string){string, COUNT_OF(string)}, context);
}

token_string signature_value_string(const signature *sig, uint32_t value) {
    return interned_tokens(&sig->values, value);
}

uint32_t signature_value_sort(const signature *sig, uint32_t value) {
    return symbols_of(&sig->values, value).tokens[-1];
}

size_t signature_value_size(const signature *sig, uint32_t value) {
    token_string symbols = symbols_of(&sig->values, value);
    return symbols.count + 1 - sig->sorts.items[symbols.tokens[-1]].form.dimension;
}

uint32_t signature_context_sort(const signature *sig, uint32_t context) {
    return symbols_of(&sig->contexts, context).tokens[-1];
}

bool signature_is_identity(const signature *sig, uint32_t context) {
    return symbols_of(&sig->contexts, context).count == 1;
}

uint32_t signature_shape_of(const signature *sig, uint32_t sort) {
    return sig->sorts.items[sort].shape;
}

size_t signature_dimension(const signature *sig, uint32_t sort) {
    return sig->sorts.items[sort].form.dimension;
}

uint32_t signature_letter(const signature *sig, uint32_t token) {
    return sig->with_binders && term_is_numbered(token) ? token & TERM_KIND_BITS : token;
}

bool signature_may_replace(const signature *sig, uint32_t token, uint32_t other) {
    if (sig->with_binders && (term_is_numbered(token) || term_is_numbered(other)))
        return false;
    return !sig->parts[0].kind->trees || tree_token_rank(sig, token) == tree_token_rank(sig, other);
}
