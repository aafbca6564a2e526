/* Lambda terms as trees (see terms.h), and functions on them as lambda terms again. */
#include "grammar/signatures/terms.h"

enum {
    MAX_CONSTANTS = TERM_BINDER >> TERM_RANK_BITS,
    MAX_RANK = (1 << TERM_RANK_BITS) - 1,
    MAX_BINDERS = 1000
};

educe_status term_renumber(educe_job *job, signature *sig, vec_u32 *string, bool *closed) {
    vec_u32 *binders = &sig->binders;
    size_t variables = 0;
    binders->count = 0;
    *closed = false;
    for (uint32_t *symbol = string->items + 1; symbol < string->items + string->count; symbol++) {
        if (!term_is_numbered(*symbol))
            continue;
        if (term_is_binder(*symbol))
            TRY(VEC_PUSH(job, *binders, term_number(*symbol)));
        size_t found = binders->count;
        while (found && binders->items[found - 1] != term_number(*symbol))
            found--;
        if (!found)
            return EDUCE_OK;
        variables += !term_is_binder(*symbol);
        *symbol = (*symbol & TERM_KIND_BITS) + (uint32_t)found - 1;
    }
    *closed = variables == binders->count;
    return EDUCE_OK;
}

/* The binders in scope while a term is read from left to right. */
typedef struct {
    uint32_t number;
    size_t missing; /* the scope ends when fewer subterms than these are still to come */
} open_binder;

typedef struct {
    open_binder *items;
    size_t count, capacity;
    size_t missing;
} binder_scope;

/* Steps over a node with this many children. */
static void scope_advance(binder_scope *scope, size_t rank) {
    scope->missing += rank - 1;
    while (scope->count && scope->missing < scope->items[scope->count - 1].missing)
        scope->count--;
}

static educe_status scope_bind(educe_job *job, binder_scope *scope, uint32_t number) {
    return VEC_PUSH(job, *scope, (open_binder){number, scope->missing});
}

educe_status term_import(educe_job *job, token_string input, vec_u32 *tree) {
    AUTO_FREE binder_scope scope = {.missing = 1};
    uint32_t binders = 0, rank = 0;
    for (const uint32_t *token = input.tokens; token < input.tokens + input.count; token++) {
        if (*token == TOKEN_APPLY) {
            rank++;
            continue;
        }
        if (rank > MAX_RANK || binders > MAX_BINDERS ||
            (*token >= MAX_CONSTANTS && *token < TOKEN_APPLY))
            return job_fail(
                job, EDUCE_BAD_INPUT,
                "a term may have up to %d arguments to a constant or variable, and %d abstractions",
                MAX_RANK, MAX_BINDERS);
        if (*token == TOKEN_LAMBDA) {
            TRY(VEC_PUSH(job, *tree, TERM_BINDER + binders));
            TRY(scope_bind(job, &scope, binders++));
            continue;
        }
        if (token_is_bound(*token))
            TRY(VEC_PUSH(job, *tree,
                         TERM_BOUND + (rank << TERM_BOUND_RANK_SHIFT) +
                             scope.items[scope.count - 1 - (*token - TOKEN_BOUND)].number));
        else
            TRY(VEC_PUSH(job, *tree, *token << TERM_RANK_BITS | rank));
        scope_advance(&scope, rank);
        rank = 0;
    }
    return EDUCE_OK;
}

/* Writes a term node by node, in the tokens of alphabet.h, turning numbers to de Bruijn indices. */
typedef struct {
    binder_scope scope;
    vec_u32 *tokens;
} term_writer;

static void term_writer_release(term_writer *writer) {
    free(writer->scope.items);
}

static educe_status write_binder(educe_job *job, term_writer *writer, uint32_t number) {
    TRY(scope_bind(job, &writer->scope, number));
    return VEC_PUSH(job, *writer->tokens, TOKEN_LAMBDA);
}

static educe_status write_node(educe_job *job, term_writer *writer, uint32_t head, size_t rank) {
    for (size_t i = 0; i < rank; i++)
        TRY(VEC_PUSH(job, *writer->tokens, TOKEN_APPLY));
    scope_advance(&writer->scope, rank);
    return VEC_PUSH(job, *writer->tokens, head);
}

static educe_status write_variable(educe_job *job, term_writer *writer, uint32_t number,
                                   size_t rank) {
    const binder_scope *scope = &writer->scope;
    uint32_t index = 0;
    while (index < scope->count && scope->items[scope->count - 1 - index].number != number)
        index++;
    return write_node(job, writer, TOKEN_BOUND + index, rank);
}

static educe_status write_token(educe_job *job, term_writer *writer, uint32_t token) {
    if (term_is_binder(token))
        return write_binder(job, writer, term_number(token));
    if (term_is_numbered(token))
        return write_variable(job, writer, term_number(token), term_rank(token));
    return write_node(job, writer, token >> TERM_RANK_BITS, term_rank(token));
}

educe_status term_export(educe_job *job, token_string tree, vec_u32 *input) {
    AUTO(term_writer_release) term_writer writer = {{.missing = 1}, input};
    for (size_t i = 0; i < tree.count; i++)
        TRY(write_token(job, &writer, tree.tokens[i]));
    return EDUCE_OK;
}

/* Lowering. A fragment is a function of its holes, and a hole's filler is a function of the
 * fragments inside it. So wherever a template opens an atom, one side supplies an abstraction over
 * the atom's children, and the other side applies the atom's variable to as many arguments. */

/* The result, or one argument, of the function. */
typedef struct {
    const value_shape *form;
    uint32_t first_number; /* of the variables that stand for its atoms */
    shape_border borders[2 * SIGNATURE_MAX_DIMENSION];
} lowered_value;

static lowered_value lowered_value_of(const signature *sig, uint32_t shape, size_t index) {
    lowered_value value = {.form = &sig->sorts.items[shape].form,
                           .first_number = (uint32_t)(index + 1) << TERM_NUMBER_BITS};
    tree_shape_borders(value.form, value.borders);
    return value;
}

/* The next child of `atom` after the atom `after`, or 0. */
static size_t next_child(const value_shape *form, size_t atom, size_t after) {
    while (++after < form->dimension && form->depths[after] > form->depths[atom])
        if (form->depths[after] == form->depths[atom] + 1)
            return after;
    return 0;
}

static size_t child_count(const value_shape *form, size_t atom) {
    size_t count = 0;
    for (size_t child = atom; (child = next_child(form, atom, child));)
        count++;
    return count;
}

static educe_status abstract_at(educe_job *job, term_writer *writer, const lowered_value *value,
                                size_t border) {
    size_t atom = value->borders[border].atom;
    if (value->borders[border].opens)
        for (size_t child = atom; (child = next_child(value->form, atom, child));)
            TRY(write_binder(job, writer, value->first_number + (uint32_t)child));
    return EDUCE_OK;
}

static educe_status apply_at(educe_job *job, term_writer *writer, const lowered_value *value,
                             size_t border) {
    uint8_t atom = value->borders[border].atom;
    if (!value->borders[border].opens)
        return EDUCE_OK;
    return write_variable(job, writer, value->first_number + atom, child_count(value->form, atom));
}

/* An argument's call is written as its variable symbol. */
static educe_status write_function(educe_job *job, const signature *sig,
                                   const function_template *pattern, term_writer *writer) {
    lowered_value result = lowered_value_of(sig, pattern->type.shape, pattern->type.arity);
    size_t commas = 0;
    TRY(abstract_at(job, writer, &result, 0));
    for (size_t i = 0; i < pattern->body.count; i++) {
        uint32_t symbol = pattern->body.tokens[i];
        if (symbol_is_token(symbol)) {
            TRY(write_token(job, writer, symbol));
        } else if (symbol == SYMBOL_COMMA) {
            TRY(apply_at(job, writer, &result, 2 * commas + 1));
            TRY(abstract_at(job, writer, &result, 2 * ++commas));
        } else {
            size_t index = symbol_argument(symbol), component = symbol_component(symbol);
            lowered_value child =
                lowered_value_of(sig, pattern->type.argument_shapes[index], index);
            TRY(component ? apply_at(job, writer, &child, 2 * component)
                          : write_node(job, writer, symbol, child_count(child.form, 0)));
            TRY(abstract_at(job, writer, &child, 2 * component + 1));
        }
    }
    return EDUCE_OK;
}

educe_status term_lower(educe_job *job, const signature *sig, const function_template *pattern,
                        const uint32_t *children, grammar_items *items) {
    AUTO_FREE vec_u32 term = {0};
    AUTO(term_writer_release) term_writer writer = {{.missing = 1}, &term};
    TRY(write_function(job, sig, pattern, &writer));
    for (const uint32_t *symbol = term.items; symbol < term.items + term.count; symbol++)
        TRY(VEC_PUSH(job, *items,
                     symbol_is_token(*symbol)
                         ? item_token(*symbol)
                         : item_call(children[symbol_argument(*symbol)], REPEAT_ONCE)));
    return EDUCE_OK;
}
