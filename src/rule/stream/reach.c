/* Comparisons bound the differences between variables, and shortest paths combine the bounds. */
#include "rule/stream/reach.h"

#include "base/map.h"
#include "rule/stream/tether.h"

#define UNBOUNDED (INT64_MAX / 4)

enum {
    MOST_VARIABLES = 12
};

typedef struct {
    uint32_t count;
    int64_t most[MOST_VARIABLES][MOST_VARIABLES]; /* of the first variable less the second */
} differences;

static void add_comparison(differences *bounds, const formula *atom) {
    uint32_t left = atom->left.base, right = atom->right.base;
    int64_t level = atom->right.offset - atom->left.offset;
    int64_t strict = !relation_holds(atom->relation, 0, 0);
    if (!relation_holds(atom->relation, 1, 0))
        bounds->most[left][right] = MIN(bounds->most[left][right], level - strict);
    if (!relation_holds(atom->relation, -1, 0))
        bounds->most[right][left] = MIN(bounds->most[right][left], -level - strict);
}

/* The free variables of the body are below bounds->count. */
static void add_required(formula_store *store, differences *bounds, const formula *body) {
    for (size_t i = 0; i < conjunct_count(body); i++) {
        const formula *part = conjunct_at(body, i);
        if (part->kind == FORMULA_ORDER && formula_relates(part))
            add_comparison(bounds, part);
        if (part->kind == FORMULA_EXISTS && part->positions && bounds->count < MOST_VARIABLES)
            add_required(store, bounds,
                         formula_replace(store, part->parts[0], part->variable,
                                         term_at(bounds->count++, 0)));
    }
}

bool reach_of_witness(formula_store *store, const formula *quantifier, offset_range *range) {
    if (!quantifier->positions)
        return false;
    differences bounds = {.count = 1};
    for (size_t i = 0; i < MOST_VARIABLES * MOST_VARIABLES; i++)
        bounds.most[i / MOST_VARIABLES][i % MOST_VARIABLES] = UNBOUNDED;
    add_required(store, &bounds, formula_of_zero(store, quantifier));
    for (uint32_t via = 0; via < bounds.count; via++)
        for (uint32_t from = 0; from < bounds.count; from++)
            for (uint32_t to = 0; to < bounds.count; to++)
                bounds.most[from][to] =
                    MIN(bounds.most[from][to], bounds.most[from][via] + bounds.most[via][to]);
    *range = (offset_range){-bounds.most[0][1], bounds.most[1][0]};
    return range->low > -UNBOUNDED / 2 && range->high < UNBOUNDED / 2;
}

static educe_status widen_by_terms(educe_job *job, map64 *seen, const formula *node,
                                   uint32_t variable, offset_range *range) {
    if (!(node->positions & formula_bit(variable)) || map_get(seen, node->id) != MAP_NONE)
        return EDUCE_OK;
    TRY(map_put(job, seen, node->id, 0));
    for (unsigned i = 0; i < formula_term_count(node); i++) {
        formula_term term = i ? node->right : node->left;
        if (term.base == variable)
            *range = (offset_range){MIN(range->low, term.offset), MAX(range->high, term.offset)};
    }
    bool hidden = formula_walks(node) && node->variable == variable;
    for (uint32_t i = 0; i < node->part_count && !hidden; i++)
        TRY(widen_by_terms(job, seen, node->parts[i], variable, range));
    return EDUCE_OK;
}

educe_status reach_of_terms(educe_job *job, const formula *whole, offset_range *range) {
    AUTO(map_release) map64 seen = {0};
    *range = (offset_range){UNBOUNDED, -UNBOUNDED};
    return widen_by_terms(job, &seen, whole, (uint32_t)__builtin_ctzll(whole->positions), range);
}
