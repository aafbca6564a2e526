/* A pattern is named if it recurs, or is a long choice within something else. Alternatives that
 * recur within larger choices, or within the copies that bans make of one, are set apart first. */
#include "grammar/auto/network/outline.h"

#include "grammar/auto/network/eliminate.h"

enum {
    LEAST_NAMED_SIZE = 4,
    LONG_CHOICE = 5, /* in alternatives */
    LARGE_SIZE = 24,
    ROUNDS = 2
};

void network_outline_release(outline *o) {
    pattern_pool_release(&o->pool);
    free(o->definitions.items);
    free(o->roles.items);
}

static void count_use(outline *o, pattern p) {
    const pattern_node *used = pattern_at(&o->pool, p);
    if (used->kind == PATTERN_CALL)
        count_use(o, o->definitions.items[used->value]);
    else if (!o->roles.items[p].uses++)
        for (size_t i = 0; i < used->count; i++)
            count_use(o, used->parts[i]);
}

static scope_mask sensitivity_of(const outline *o, const pattern_node *whole) {
    scope_mask found = whole->kind == PATTERN_TOKEN ? o->pool.net->scope_bits[whole->value]
                       : whole->kind == PATTERN_CALL
                           ? o->roles.items[o->definitions.items[whole->value]].sensitive
                           : 0;
    for (size_t i = 0; i < whole->count; i++)
        found |= o->roles.items[whole->parts[i]].sensitive;
    return found & ~whole->bans & ~whole->lifts;
}

static educe_status find_roles(outline *o) {
    TRY(o->pool.status);
    o->roles.count = 0;
    TRY(VEC_RESIZE(o->pool.job, o->roles, o->pool.nodes.keys.count));
    count_use(o, o->definitions.items[0]);
    for (bool changed = true; changed;) {
        changed = false;
        for (pattern p = 0; p < o->roles.count; p++) {
            scope_mask found = sensitivity_of(o, pattern_at(&o->pool, p));
            changed |= found != o->roles.items[p].sensitive;
            o->roles.items[p].sensitive = found;
        }
    }
    return EDUCE_OK;
}

static bool has_part(const pattern_node *whole, pattern part) {
    return bsearch(&part, whole->parts, whole->count, sizeof part, compare_u32);
}

static bool is_used_choice(const outline *o, pattern p) {
    return o->roles.items[p].uses && pattern_at(&o->pool, p)->kind == PATTERN_CHOICE;
}

/* The largest choice that has only some of this one's alternatives, or NOTHING. */
static pattern find_inner_choice(const outline *o, const pattern_node *whole) {
    pattern best = NOTHING;
    for (pattern p = 0; p < o->roles.count; p++) {
        const pattern_node *inner = pattern_at(&o->pool, p);
        size_t shared = 0;
        while (is_used_choice(o, p) && shared < inner->count &&
               has_part(whole, inner->parts[shared]))
            shared++;
        if (shared == inner->count && shared < whole->count &&
            inner->size >= MAX(pattern_at(&o->pool, best)->size + 1, LEAST_NAMED_SIZE))
            best = p;
    }
    return best;
}

/* The alternatives that some ban does not affect, if they are large, or NOTHING. */
static pattern find_insensitive_choice(outline *o, pattern p) {
    const pattern_node *whole = pattern_at(&o->pool, p);
    pattern best = NOTHING;
    for (unsigned bit = 1; bit < 1 << MAX_SCOPED; bit <<= 1) {
        pattern found = NOTHING;
        for (size_t i = 0; i < whole->count && o->roles.items[p].sensitive & bit; i++)
            if (!(o->roles.items[whole->parts[i]].sensitive & bit))
                found = pattern_or(&o->pool, found, whole->parts[i]);
        const pattern_node *choice = pattern_at(&o->pool, found);
        if (choice->kind == PATTERN_CHOICE &&
            choice->size > MAX(pattern_at(&o->pool, best)->size, 2 * LEAST_NAMED_SIZE))
            best = found;
    }
    return best;
}

typedef struct {
    pattern inner; /* the alternatives to be set apart */
    bool is_inner;
    pattern rewritten;
} rewriting;

/* Brackets are grouped again when their closer is added. */
static pattern rewrite_sequence(pattern_pool *pool, const rewriting *plan,
                                const pattern_node *old) {
    pattern made = EMPTY;
    for (size_t i = 0; i < old->count; i++)
        made = pattern_group_lists(pool, pattern_then(pool, made, plan[old->parts[i]].rewritten));
    return made;
}

static pattern rewrite(outline *o, const rewriting *plan, pattern p) {
    pattern_pool *pool = &o->pool;
    const pattern_node *old = pattern_at(pool, p), *inner = pattern_at(pool, plan[p].inner);
    if (!old->count)
        return p;
    if (old->kind == PATTERN_REPEAT)
        return pattern_repeat(pool, plan[old->parts[0]].rewritten, old->repeat);
    if (old->kind == PATTERN_NAMED)
        return pattern_named(pool, plan[old->parts[0]].rewritten);
    if (old->kind != PATTERN_CHOICE)
        return rewrite_sequence(pool, plan, old);
    pattern made = NOTHING, apart = NOTHING;
    for (size_t i = 0; i < old->count; i++) {
        pattern part = plan[old->parts[i]].rewritten;
        if (has_part(inner, old->parts[i]))
            apart = pattern_or(pool, apart, part);
        else
            made = pattern_or(pool, made, part);
    }
    if (apart != NOTHING)
        made = pattern_or(pool, made, pattern_named(pool, apart));
    return plan[p].is_inner ? pattern_named(pool, made) : made;
}

static educe_status set_choices_apart(outline *o, bool by_bans) {
    AUTO_FREE rewriting *plan = NULL;
    size_t count = o->roles.count;
    TRY(ALLOCATE(o->pool.job, plan, count));
    for (pattern p = 0; p < count; p++) {
        if (!is_used_choice(o, p))
            continue;
        TRY(job_check(o->pool.job));
        plan[p].inner =
            by_bans ? find_insensitive_choice(o, p) : find_inner_choice(o, pattern_at(&o->pool, p));
        if (!by_bans && plan[p].inner != NOTHING)
            plan[plan[p].inner].is_inner = true;
    }
    for (pattern p = 0; p < count; p++)
        plan[p].rewritten = o->roles.items[p].uses ? rewrite(o, plan, p) : p;
    for (size_t d = 0; d < o->definitions.count; d++)
        o->definitions.items[d] = plan[o->definitions.items[d]].rewritten;
    return find_roles(o);
}

/* Sets how large it is when its named parts count as one. */
static void choose_name(outline *o, pattern p, uint32_t *sizes) {
    const pattern_node *whole = pattern_at(&o->pool, p);
    pattern_role *role = &o->roles.items[p];
    sizes[p] = !whole->count;
    for (size_t i = 0; i < whole->count; i++)
        sizes[p] += o->roles.items[whole->parts[i]].is_named ? 1 : sizes[whole->parts[i]];
    if (whole->kind == PATTERN_NAMED)
        o->roles.items[whole->parts[0]].is_named |= sizes[p] > 2;
    else if (whole->kind != PATTERN_REPEAT)
        role->is_named |=
            (role->uses > 1 && (sizes[p] >= LEAST_NAMED_SIZE || pattern_element(&o->pool, p))) ||
            sizes[p] >= LARGE_SIZE ||
            (whole->kind == PATTERN_CHOICE && whole->count >= LONG_CHOICE);
    sizes[p] =
        whole->kind == PATTERN_NAMED && o->roles.items[whole->parts[0]].is_named ? 1 : sizes[p];
}

educe_status network_outline(educe_job *job, network *net, bool is_thorough, outline *out) {
    AUTO_FREE uint32_t *sizes = NULL;
    pattern_pool_start(&out->pool, job, net);
    TRY(network_eliminate(net, &out->pool, is_thorough, &out->definitions));
    TRY(find_roles(out));
    for (size_t round = 0; round <= ROUNDS; round++)
        TRY(set_choices_apart(out, round == ROUNDS));
    TRY(ALLOCATE(job, sizes, out->roles.count));
    for (size_t d = 0; d < out->definitions.count; d++) {
        pattern body = out->definitions.items[d];
        out->roles.items[body].is_named =
            out->roles.items[body].uses > 1 && pattern_at(&out->pool, body)->size > 1;
    }
    for (pattern p = 0; p < out->roles.count; p++)
        if (out->roles.items[p].uses)
            choose_name(out, p, sizes);
    return EDUCE_OK;
}
