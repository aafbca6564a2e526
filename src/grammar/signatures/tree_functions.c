/* The functions of tree grammars and of abstract categorial grammars. There are three kinds: a
 * symbol over holes and arguments, the composition of two values, and, with copying, one subtree
 * put into several holes of a value. */
#include "grammar/signatures/terms.h"

/* Symbols */

/* One child of a node: some binders, and a body that holds their variables. */
typedef struct {
    size_t from, body, end;
} child_slot;

typedef struct {
    signature *sig;
    const signature_part *part;
    token_string object;
    size_t node, rank;
    child_slot slots[SIGNATURE_MAX_ARITY];
    bool holes[SIGNATURE_MAX_ARITY];
    vec_u32 body;
} symbol_site;

static size_t binder_count(child_slot slot) {
    return slot.body - slot.from;
}

/* As in \x. x, which leaves nothing for a hole or an argument. */
static bool is_own_variable(child_slot slot) {
    return binder_count(slot) && slot.end == slot.body + 1;
}

static bool hole_fits(const symbol_site *site, child_slot slot, size_t atoms) {
    return !is_own_variable(slot) && atoms + 1 + binder_count(slot) <= site->part->dimension &&
           (!binder_count(slot) || site->part->depth >= 2);
}

static bool binds(const symbol_site *site, child_slot slot, uint32_t token) {
    if (!binder_count(slot) || !term_is_numbered(token) || term_is_binder(token))
        return false;
    return term_number(token) - term_number(site->object.tokens[slot.from]) < binder_count(slot);
}

/* Adds the slot's variables in their order, between the commas of a hole, or else between the
 * components of an argument. */
static educe_status add_slot_body(educe_job *job, symbol_site *site, child_slot slot, bool hole,
                                  size_t argument) {
    size_t component = 0;
    TRY(VEC_PUSH(job, site->body, hole ? SYMBOL_COMMA : symbol_variable(argument, component++)));
    for (size_t i = slot.body; binder_count(slot) && i < slot.end; i++) {
        if (!binds(site, slot, site->object.tokens[i]))
            continue;
        TRY(VEC_PUSH(job, site->body, site->object.tokens[i]));
        TRY(VEC_PUSH(job, site->body,
                     hole ? SYMBOL_COMMA : symbol_variable(argument, component++)));
    }
    return EDUCE_OK;
}

static void add_atoms(value_shape *form, size_t count, uint8_t depth) {
    while (count--)
        form->depths[form->dimension++] = depth;
}

static educe_status offer_symbol(educe_job *job, symbol_site *site) {
    signature *sig = site->sig;
    const value_shape atom = {.part = site->part->index, .dimension = 1};
    value_shape form = atom;
    uint32_t shapes[SIGNATURE_MAX_ARITY];
    signature_function type = {.argument_shapes = shapes};
    site->body.count = 0;
    TRY(VEC_PUSH(job, site->body, 0)); /* term_renumber skips a word */
    TRY(VEC_APPEND(job, site->body, site->object.tokens + site->node,
                   site->rank ? site->slots[0].from - site->node : 1));
    for (size_t i = 0; i < site->rank; i++) {
        child_slot slot = site->slots[i];
        bool literal = is_own_variable(slot);
        TRY(VEC_APPEND(job, site->body, site->object.tokens + slot.from,
                       binder_count(slot) + literal));
        if (literal)
            continue;
        if (binder_count(slot) >= site->part->dimension)
            return EDUCE_OK;
        TRY(add_slot_body(job, site, slot, site->holes[i], type.arity));
        if (site->holes[i]) {
            add_atoms(&form, 1, 1);
            add_atoms(&form, binder_count(slot), 2);
        } else {
            value_shape argument = atom;
            add_atoms(&argument, binder_count(slot), 1);
            TRY(signature_shape(job, sig, argument, &shapes[type.arity++]));
        }
    }
    bool closed = true;
    if (sig->with_binders)
        TRY(term_renumber(job, sig, &site->body, &closed));
    TRY(signature_shape(job, sig, form, &type.shape));
    token_string body = {site->body.items + 1, site->body.count - 1};
    return closed ? signature_offer(job, sig, type, body, OFFER_ALWAYS) : EDUCE_OK;
}

/* A symbol takes as many holes as the bounds allow, since composing can fill them. It recurses once
 * for each hole. */
static educe_status choose_holes(educe_job *job, symbol_site *site, size_t from, size_t atoms) {
    bool full = true;
    for (size_t i = 0; i < site->rank; i++) {
        if (site->holes[i] || !hole_fits(site, site->slots[i], atoms))
            continue;
        full = false;
        if (i < from)
            continue;
        site->holes[i] = true;
        TRY(choose_holes(job, site, i + 1, atoms + 1 + binder_count(site->slots[i])));
        site->holes[i] = false;
    }
    return full ? offer_symbol(job, site) : EDUCE_OK;
}

static educe_status list_node(educe_job *job, symbol_site *site) {
    const signature *sig = site->sig;
    const uint32_t *tokens = site->object.tokens;
    /* The binders at the top of a term act as a symbol with one child. */
    bool numbered = sig->with_binders && term_is_numbered(tokens[site->node]);
    if (numbered && site->node)
        return EDUCE_OK;
    site->rank = tree_token_rank(sig, tokens[site->node]);
    if (site->rank > SIGNATURE_MAX_ARITY)
        return job_fail(job, EDUCE_LIMIT, "a node has %zu children, and the limit is %d",
                        site->rank, SIGNATURE_MAX_ARITY);
    for (size_t i = 0, from = site->node + !numbered; i < site->rank; from = site->slots[i++].end) {
        size_t body = from;
        while (sig->with_binders && term_is_binder(tokens[body]))
            body++;
        site->slots[i] = (child_slot){from, body, tree_end(sig, site->object, from)};
    }
    return choose_holes(job, site, 0, 1);
}

static educe_status list_symbols(educe_job *job, signature *sig, const signature_part *part,
                                 token_string object) {
    symbol_site site = {.sig = sig, .part = part, .object = object};
    educe_status status = EDUCE_OK;
    for (; site.node < object.count && status == EDUCE_OK; site.node++)
        status = list_node(job, &site);
    free(site.body.items);
    return status;
}

/* Compositions
 *
 * A composition is a tree of regions, each of which belongs to the first argument, to the second or
 * to the context, and differs in that from its neighbours. Walking round it writes the template. An
 * edge between regions is an atom in the shape of every value that has just one of its ends. */

typedef enum {
    FIRST,
    SECOND,
    CONTEXT,
    RESULT = CONTEXT, /* as the index of a shape: what is not context */
    OWNERS
} owner;

enum {
    MAX_REGIONS = 2 * SIGNATURE_MAX_DIMENSION
};

typedef struct {
    value_shape forms[OWNERS];
    uint8_t open_atoms[OWNERS], components[OWNERS];
    owner path[MAX_REGIONS]; /* from the root to the present region */
    uint32_t symbols[2 * MAX_REGIONS];
    size_t depth, count;
} region_walk;

static bool is_border(owner shape, owner outer, owner inner) {
    return shape == RESULT ? (outer == CONTEXT) != (inner == CONTEXT)
                           : (outer == shape) != (inner == shape);
}

static void stay_in(region_walk *walk, owner region) {
    walk->symbols[walk->count++] =
        region == CONTEXT ? SYMBOL_COMMA : symbol_variable(region, walk->components[region]++);
}

/* False if a shape would pass the bounds, or get a second fragment at its top. */
static bool enter_region(region_walk *walk, const signature_part *part, owner region) {
    owner outer = walk->depth ? walk->path[walk->depth - 1] : CONTEXT;
    if (outer == region)
        return false;
    for (owner shape = FIRST; shape < OWNERS; shape++) {
        if (!is_border(shape, outer, region))
            continue;
        value_shape *form = &walk->forms[shape];
        uint8_t depth = walk->open_atoms[shape]++;
        if (form->dimension == part->dimension || depth > part->depth ||
            (!depth && form->dimension))
            return false;
        form->part = part->index;
        add_atoms(form, 1, depth);
    }
    walk->path[walk->depth++] = region;
    stay_in(walk, region);
    return true;
}

static void leave_region(region_walk *walk) {
    owner inner = walk->path[--walk->depth], outer = walk->path[walk->depth - 1];
    for (owner shape = FIRST; shape < OWNERS; shape++)
        walk->open_atoms[shape] -= is_border(shape, outer, inner);
    stay_in(walk, outer);
}

static educe_status offer_binary(educe_job *job, signature *sig, const value_shape *forms,
                                 token_string body) {
    uint32_t shapes[OWNERS];
    for (owner shape = FIRST; shape < OWNERS; shape++)
        TRY(signature_shape(job, sig, forms[shape], &shapes[shape]));
    signature_function type = {shapes[RESULT], 2, shapes, 0};
    return signature_offer(job, sig, type, body, OFFER_IF_SEEN);
}

/* It recurses twice for each region. */
static educe_status list_compositions(educe_job *job, signature *sig, const signature_part *part,
                                      region_walk walk) {
    for (owner region = FIRST; region < OWNERS; region++) {
        region_walk deeper = walk;
        if (enter_region(&deeper, part, region))
            TRY(list_compositions(job, sig, part, deeper));
    }
    if (walk.depth > 1) {
        leave_region(&walk);
        return list_compositions(job, sig, part, walk);
    }
    if (!walk.forms[SECOND].dimension)
        return job_check(job);
    return offer_binary(job, sig, walk.forms, (token_string){walk.symbols, walk.count});
}

/* Copying */

static educe_status list_copying(educe_job *job, signature *sig, const signature_part *part) {
    for (unsigned holes = 2; holes < part->dimension; holes++) {
        for (unsigned filled = 0; filled < 1U << holes; filled++) {
            unsigned copies = (unsigned)__builtin_popcount(filled);
            if (copies < 2 || copies > part->copies)
                continue;
            value_shape atom = {.part = part->index, .dimension = 1};
            value_shape forms[OWNERS] = {atom, atom, atom};
            add_atoms(&forms[FIRST], holes, 1);
            add_atoms(&forms[RESULT], holes - copies, 1);
            uint32_t symbols[2 * SIGNATURE_MAX_DIMENSION];
            for (unsigned hole = 0; hole <= holes; hole++) {
                symbols[2 * hole] = symbol_variable(FIRST, hole);
                symbols[2 * hole + 1] =
                    filled >> hole & 1 ? symbol_variable(SECOND, 0) : SYMBOL_COMMA;
            }
            TRY(offer_binary(job, sig, forms, (token_string){symbols, 2 * holes + 1}));
        }
    }
    return EDUCE_OK;
}

educe_status tree_list_functions(educe_job *job, signature *sig, signature_part *part,
                                 token_string object) {
    TRY(list_symbols(job, sig, part, object));
    if (part->listed_length)
        return EDUCE_OK;
    region_walk walk = {0};
    enter_region(&walk, part, FIRST);
    TRY(list_compositions(job, sig, part, walk));
    return list_copying(job, sig, part);
}
