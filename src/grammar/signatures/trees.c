/* Where the values of tree grammars and of abstract categorial grammars lie in a tree.
 *
 * Cut the edge above a node, and then some edges below it. The parts of the tree belong by turns to
 * the value and to its context. In Polish notation each cut edge makes two borders, before and
 * after its subtree, so m cuts leave the value with m stretches of tokens. With the cuts below the
 * first all side by side, the value is a tree with holes. Cuts that nest give the higher types. */
#include "grammar/signatures/terms.h"

uint32_t tree_token_rank(const signature *sig, uint32_t token) {
    return sig->with_binders ? term_rank(token) : alphabet_rank(sig->letters, token);
}

size_t tree_end(const signature *sig, token_string symbols, size_t from) {
    for (size_t missing = 1; missing; from++) {
        if (from == symbols.count || symbols.tokens[from] == SYMBOL_COMMA)
            return SIZE_MAX;
        missing += (size_t)tree_token_rank(sig, symbols.tokens[from]) - 1;
    }
    return from;
}

void tree_shape_borders(const value_shape *form, shape_border *borders) {
    uint8_t open[SIGNATURE_MAX_DIMENSION];
    size_t depth = 0;
    for (uint8_t atom = 0; atom <= form->dimension; atom++) {
        while (depth > (atom < form->dimension ? form->depths[atom] : 0))
            *borders++ = (shape_border){open[--depth], false};
        if (atom < form->dimension) {
            open[depth++] = atom;
            *borders++ = (shape_border){atom, true};
        }
    }
}

bool tree_fits_shape(const signature *sig, token_string symbols, const value_shape *form) {
    shape_border borders[2 * SIGNATURE_MAX_DIMENSION];
    tree_shape_borders(form, borders);
    size_t missing[SIGNATURE_MAX_DIMENSION] = {0}; /* the subtrees that each depth still lacks */
    size_t at = 0;
    for (size_t component = 0; component < form->dimension; component++, at++) {
        shape_border before = borders[2 * component], after = borders[2 * component + 1];
        size_t *lacking = &missing[form->depths[before.atom] - !before.opens], from = at;
        *lacking += before.opens;
        for (; at < symbols.count && symbols.tokens[at] != SYMBOL_COMMA; at++) {
            if (!*lacking)
                return false;
            *lacking += (size_t)tree_token_rank(sig, symbols.tokens[at]) - 1;
        }
        if ((before.opens && at == from) || after.opens != (*lacking > 0))
            return false;
        *lacking -= after.opens;
    }
    return true;
}

typedef struct {
    placement *at;
    uint32_t *ends; /* of each node's subtree */
    uint32_t cuts[SIGNATURE_MAX_DIMENSION];
    value_shape form;
} cutting;

static educe_status place_cuts(educe_job *job, const cutting *cut) {
    shape_border borders[2 * SIGNATURE_MAX_DIMENSION];
    tree_shape_borders(&cut->form, borders);
    placement *at = cut->at;
    at->count = cut->form.dimension;
    for (uint32_t i = 0; i < 2 * at->count; i++) {
        uint32_t node = cut->cuts[borders[i].atom];
        uint32_t position = borders[i].opens ? node : cut->ends[node];
        placement_piece *piece = &at->pieces[i / 2];
        *(i % 2 ? &piece->to : &piece->from) = position;
        piece->component = i / 2;
    }
    return signature_place(job, at, cut->form);
}

/* An abstraction stays with its constant, so that every cut edge has an atomic type. */
static bool may_cut_above(const placement *at, uint32_t node) {
    return !node || !at->sig->with_binders || !term_is_binder(at->object.tokens[node]);
}

/* It recurses once for each cut. */
static educe_status cut_further(educe_job *job, cutting *cut) {
    TRY(place_cuts(job, cut));
    size_t count = cut->form.dimension;
    if (count == cut->at->part->dimension)
        return EDUCE_OK;
    for (uint32_t node = cut->cuts[count - 1] + 1; node < cut->ends[cut->cuts[0]]; node++) {
        uint8_t depth = 0;
        for (size_t i = 0; i < count; i++)
            depth += node < cut->ends[cut->cuts[i]];
        if (depth > cut->at->part->depth || !may_cut_above(cut->at, node))
            continue;
        cut->cuts[count] = node;
        cut->form.depths[cut->form.dimension++] = depth;
        TRY(cut_further(job, cut));
        cut->form.depths[--cut->form.dimension] = 0;
    }
    return job_progress(job, "decomposing", cut->cuts[0], cut->at->object.count);
}

/* The contexts that hold further copies of the subtree in the first piece. */
static educe_status place_copies(educe_job *job, placement *at) {
    const uint32_t *tokens = at->object.tokens;
    uint32_t original = at->pieces[0].from, size = at->pieces[0].to - original;
    if (at->count == at->part->copies)
        return EDUCE_OK;
    for (uint32_t node = at->pieces[at->count - 1].to; node + size <= at->object.count; node++) {
        if (memcmp(tokens + node, tokens + original, size * sizeof *tokens) != 0)
            continue;
        at->pieces[at->count++] = (placement_piece){node, node + size, 0};
        TRY(signature_place(job, at, (value_shape){.dimension = 1}));
        TRY(place_copies(job, at));
        at->count--;
    }
    return job_check(job);
}

static educe_status place_fragments(educe_job *job, placement *at) {
    AUTO_FREE uint32_t *ends = NULL;
    TRY(ALLOCATE(job, ends, at->object.count + 1));
    for (size_t node = at->object.count; node--;) {
        ends[node] = (uint32_t)node + 1;
        for (uint32_t left = tree_token_rank(at->sig, at->object.tokens[node]); left; left--)
            ends[node] = ends[ends[node]];
    }
    for (uint32_t node = 0; node < at->object.count; node++) {
        if (!may_cut_above(at, node))
            continue;
        cutting cut = {.at = at, .ends = ends, .cuts = {node}, .form = {.dimension = 1}};
        TRY(cut_further(job, &cut));
        at->pieces[0] = (placement_piece){node, ends[node], 0};
        at->count = 1;
        TRY(place_copies(job, at));
    }
    return EDUCE_OK;
}

const formalism formalism_trees = {place_fragments, tree_list_functions, .trees = true};
