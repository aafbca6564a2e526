/* The functions of tree grammars and of abstract categorial grammars. There are three kinds: a
 * symbol over holes and arguments, the composition of two values, and, with copying, one subtree
 * put into several holes of a value. */
#include "grammar/signatures/terms.h"

/* Symbols
 *
 * In a term a symbol is a constant together with the abstractions at the top of its arguments,
 * their variables, the abstractions at the top of their own arguments, and so on: the least piece
 * that is closed. The rest of the term below it falls into regions. Each is a hole or an argument,
 * and has a hole of its own wherever a variable of the symbol lies below it. */

typedef struct {
    signature *sig;
    const signature_part *part;
    token_string object;
    size_t node;
    uint64_t holes; /* as bits, by region */
    /* What a walk over the symbol finds: */
    vec_u32 body;
    map64 binders; /* their numbers */
    size_t regions;
    bool fits; /* within the bounds */
    value_shape form;
    value_shape arguments[SIGNATURE_MAX_ARITY];
    size_t arity;
} symbol_site;

static void symbol_site_release(symbol_site *site) {
    free(site->body.items);
    map_release(&site->binders);
}

static void add_atoms(value_shape *form, size_t count, uint8_t depth) {
    while (count--)
        form->depths[form->dimension++] = depth;
}

static void add_bounded_atom(symbol_site *site, value_shape *form, size_t depth) {
    site->fits &= form->dimension < site->part->dimension && depth <= site->part->depth;
    if (site->fits)
        add_atoms(form, 1, (uint8_t)depth);
}

static bool is_own_variable(const symbol_site *site, size_t node) {
    uint32_t token = site->object.tokens[node];
    return site->binders.count && term_is_numbered(token) && !term_is_binder(token) &&
           map_get(&site->binders, term_number(token)) != MAP_NONE;
}

/* `depth` is that of the fragment of the result. They recurse once for each variable. */
static educe_status walk_node(educe_job *job, symbol_site *site, size_t *at, size_t depth);

static educe_status walk_region(educe_job *job, symbol_site *site, size_t *at, size_t depth) {
    if (site->regions == SIGNATURE_MAX_ARITY)
        return job_fail(job, EDUCE_LIMIT, "a node has too many children, and the limit is %d",
                        SIGNATURE_MAX_ARITY);
    bool hole = site->holes >> site->regions++ & 1;
    size_t argument = site->arity, component = 0;
    if (hole)
        add_bounded_atom(site, &site->form, ++depth);
    else
        site->arguments[site->arity++] = (value_shape){.part = site->part->index, .dimension = 1};
    TRY(VEC_PUSH(job, site->body, hole ? SYMBOL_COMMA : symbol_variable(argument, component++)));
    depth += hole;
    for (size_t end = tree_end(site->sig, site->object, *at); *at < end;) {
        if (!is_own_variable(site, *at)) {
            ++*at;
            continue;
        }
        add_bounded_atom(site, hole ? &site->form : &site->arguments[argument], hole ? depth : 1);
        TRY(walk_node(job, site, at, depth));
        TRY(VEC_PUSH(job, site->body,
                     hole ? SYMBOL_COMMA : symbol_variable(argument, component++)));
    }
    return EDUCE_OK;
}

static educe_status walk_child(educe_job *job, symbol_site *site, size_t *at, size_t depth) {
    const uint32_t *tokens = site->object.tokens;
    for (; site->sig->with_binders && term_is_binder(tokens[*at]); ++*at) {
        TRY(map_put(job, &site->binders, term_number(tokens[*at]), 0));
        TRY(VEC_PUSH(job, site->body, tokens[*at]));
    }
    return is_own_variable(site, *at) ? walk_node(job, site, at, depth)
                                      : walk_region(job, site, at, depth);
}

static educe_status walk_node(educe_job *job, symbol_site *site, size_t *at, size_t depth) {
    uint32_t token = site->object.tokens[(*at)++];
    TRY(VEC_PUSH(job, site->body, token));
    for (size_t rank = tree_token_rank(site->sig, token); rank; rank--)
        TRY(walk_child(job, site, at, depth));
    return EDUCE_OK;
}

/* The binders at the top of a term act as a symbol with one child. */
static educe_status walk_symbol(educe_job *job, symbol_site *site, uint64_t holes) {
    site->holes = holes;
    site->body.count = site->regions = site->arity = 0;
    site->fits = true;
    site->form = (value_shape){.part = site->part->index, .dimension = 1};
    map_clear(&site->binders);
    TRY(VEC_PUSH(job, site->body, 0)); /* term_renumber skips a word */
    size_t at = site->node;
    bool top = site->sig->with_binders && term_is_binder(site->object.tokens[at]);
    return (top ? walk_child : walk_node)(job, site, &at, 0);
}

static educe_status offer_symbol(educe_job *job, symbol_site *site) {
    signature *sig = site->sig;
    uint32_t shapes[SIGNATURE_MAX_ARITY];
    signature_function type = {.arity = site->arity, .argument_shapes = shapes};
    for (size_t i = 0; i < site->arity; i++)
        TRY(signature_shape(job, sig, site->arguments[i], &shapes[i]));
    if (sig->with_binders)
        TRY(term_renumber(job, sig, &site->body, &(bool){false}));
    TRY(signature_shape(job, sig, site->form, &type.shape));
    return signature_offer(
        job, sig, type, (token_string){site->body.items + 1, site->body.count - 1}, OFFER_ALWAYS);
}

/* A symbol takes as many holes as the bounds allow, since composing can fill them. It recurses once
 * for each hole. */
static educe_status choose_holes(educe_job *job, symbol_site *site, size_t from, uint64_t holes) {
    TRY(walk_symbol(job, site, holes));
    bool full = true, room = site->form.dimension < site->part->dimension;
    for (size_t i = 0, regions = site->regions; room && i < regions; i++) {
        uint64_t more = holes | UINT64_C(1) << i;
        if (more == holes)
            continue;
        TRY(walk_symbol(job, site, more));
        full &= !site->fits;
        if (site->fits && i >= from)
            TRY(choose_holes(job, site, i + 1, more));
    }
    TRY(job_progress(job, "finding functions", site->node, site->object.count));
    if (!full)
        return EDUCE_OK;
    TRY(walk_symbol(job, site, holes));
    return site->fits ? offer_symbol(job, site) : EDUCE_OK;
}

static educe_status list_symbols(educe_job *job, signature *sig, const signature_part *part,
                                 token_string object) {
    AUTO(symbol_site_release) symbol_site site = {.sig = sig, .part = part, .object = object};
    for (; site.node < object.count; site.node++)
        if (!site.node || !sig->with_binders || !term_is_numbered(object.tokens[site.node]))
            TRY(choose_holes(job, &site, 0, 0));
    return EDUCE_OK;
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
        return signature_count_work(job, sig, walk.count);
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
