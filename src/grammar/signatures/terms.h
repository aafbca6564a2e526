/* Lambda terms as trees, so that abstract categorial grammars share the trees' decompositions.
 *
 * A constant with its arguments is a node with children. An abstraction is a node with one child,
 * a binder, and its variable is a node with the same number, whose children are its arguments.
 * Binders are numbered from 0 in the order of appearance, so terms that differ only in names are
 * equal strings. A linear term that is closed holds each of its binders together with its variable.
 */
#ifndef GRAMMAR_SIGNATURES_TERMS_H
#define GRAMMAR_SIGNATURES_TERMS_H

#include "grammar/signatures/formalism.h"

enum {
    TERM_RANK_BITS = 6,         /* a node is its constant, shifted by these, plus its rank */
    TERM_NUMBER_BITS = 16,      /* above them, composing keeps its arguments' binders apart */
    TERM_BOUND_RANK_SHIFT = 23, /* above those, a variable has its rank */
    TERM_BINDER = 1 << 30,      /* plus the number */
    TERM_BOUND = 3 << 29,       /* plus the number and the rank */
    TERM_KIND_BITS = INT32_MAX >> TERM_BOUND_RANK_SHIFT
                                      << TERM_BOUND_RANK_SHIFT /* all but the number */
};

static inline bool term_is_numbered(uint32_t symbol) {
    return symbol_is_token(symbol) && symbol >= TERM_BINDER;
}

static inline bool term_is_binder(uint32_t symbol) {
    return term_is_numbered(symbol) && symbol < TERM_BOUND;
}

static inline uint32_t term_number(uint32_t symbol) {
    return symbol & ~(uint32_t)TERM_KIND_BITS;
}

static inline uint32_t term_rank(uint32_t token) {
    if (term_is_binder(token))
        return 1;
    return (term_is_numbered(token) ? token >> TERM_BOUND_RANK_SHIFT : token) %
           (1 << TERM_RANK_BITS);
}

/* Numbers the binders of a string afresh, leaving its first word alone. `closed` says whether it
 * has each binder's variable, and each variable's binder. */
MUST_USE educe_status term_renumber(educe_job *job, signature *sig, vec_u32 *string, bool *closed);

/* From and to the tokens of alphabet.h. Both append. */
MUST_USE educe_status term_import(educe_job *job, token_string input, vec_u32 *tree);
MUST_USE educe_status term_export(educe_job *job, token_string tree, vec_u32 *input);

/* The function as a lambda term in which its children are calls. */
MUST_USE educe_status term_lower(educe_job *job, const signature *sig,
                                 const function_template *pattern, const uint32_t *children,
                                 grammar_items *items);

#endif
