/* Signatures (section 2 of the paper): all that a learner knows of a grammar formalism.
 *
 * One representation serves every formalism. A value (the paper's substructure) is a sort and a
 * tuple of token strings. A function is a template: tokens, and variables that stand for the
 * components of its arguments. A context is a template over one argument that yields an object, a
 * whole string, tree or term. Copying is a repeated variable, conjunction is one partial function,
 * and a direct union is a tag on the sorts.
 *
 * Functions are typed by shapes. A sort is a shape, or under a refinement a shape together with
 * the first and last letters of a value. So one function stands for all its subfunctions.
 *
 * Values, contexts, sorts and functions are numbered from 0 as they are met. */
#ifndef GRAMMAR_SIGNATURES_SIGNATURE_H
#define GRAMMAR_SIGNATURES_SIGNATURE_H

#include "grammar/generate/generate.h"

#define SIGNATURE_NONE UINT32_MAX

enum {
    SIGNATURE_MAX_ARITY = 64,
    SIGNATURE_MAX_DIMENSION = 8
};

typedef struct signature signature;

static inline token_string tokens_of(const vec_u32 *tokens) {
    return (token_string){tokens->items, tokens->count};
}

static inline token_string interned_tokens(const interner *table, size_t number) {
    const interned *key = &table->keys.items[number];
    return (token_string){key->bytes, key->size / sizeof(uint32_t)};
}

static inline MUST_USE educe_status intern_tokens(educe_job *job, interner *table,
                                                  token_string string, uint32_t *number) {
    return intern(job, table, string.tokens, string.count * sizeof(uint32_t), number);
}

/* A template is a string of symbols: tokens, variables, and commas between components. */
#define SYMBOL_COMMA UINT32_MAX
#define SYMBOL_VARIABLE UINT32_C(0x80000000)

static inline uint32_t symbol_variable(size_t argument, size_t component) {
    return SYMBOL_VARIABLE | (uint32_t)argument << 8 | (uint32_t)component;
}

static inline bool symbol_is_token(uint32_t symbol) {
    return symbol < SYMBOL_VARIABLE;
}

static inline bool symbol_is_variable(uint32_t symbol) {
    return symbol >= SYMBOL_VARIABLE && symbol != SYMBOL_COMMA;
}

static inline uint32_t symbol_argument(uint32_t variable) {
    return (variable - SYMBOL_VARIABLE) >> 8;
}

static inline uint32_t symbol_component(uint32_t variable) {
    return variable & 0xff;
}

token_string symbols_component(token_string tuple, uint32_t component);

/* Formalisms */

typedef struct {
    const char *formalism; /* as users write it */
    /* Section 7: decompositions beyond these numbers of tokens are left out. 0 is no bound. */
    size_t max_value, max_context;
    bool without_shortcuts; /* leave out the functions that other functions compose to */
} signature_options;

/* Why some learners do not apply to a formalism. */
typedef struct {
    bool partial;             /* a function may be undefined (section 9) */
    bool restricted_contexts; /* decomposing gives only some of the contexts (section 7) */
    bool restricted_values;   /* kernels come from a subset, as in Definition 6 */
    bool regular;
    bool tuples;       /* some values have several components */
    bool unambiguous;  /* an object has one derivation, if signature_end_in_empty was called */
    bool free_letters; /* each letter of an object is a value, and all those are of one sort */
} signature_traits;

/* The unit that the formalism needs, given the user's and a sample, which may be empty. */
MUST_USE educe_status signature_choose_unit(educe_job *job, const char *formalism,
                                            educe_string sample, educe_grammar_unit *unit);

/* `letters` must outlive the signature. */
MUST_USE educe_status signature_new(educe_job *job, const signature_options *options,
                                    const alphabet *letters, signature **out);
/* For AUTO. */
void signature_release(signature **sig);

signature_traits signature_traits_of(const signature *sig);
size_t signature_bytes(const signature *sig);

/* Objects */

/* Between an input's tokens and the object that the signature works on. Both replace `to`. */
MUST_USE educe_status signature_import(educe_job *job, const signature *sig, token_string input,
                                       vec_u32 *to);
MUST_USE educe_status signature_export(educe_job *job, const signature *sig, token_string object,
                                       vec_u32 *to);

/* Makes the empty string a value. Call it before anything is decomposed. */
void signature_allow_empty(signature *sig);

/* The same, and no letter is a constant, so that every string of a regular signature ends in the
 * empty one. It does nothing to other signatures. */
void signature_end_in_empty(signature *sig);

/* About how many ways there are to split the values of an object of this many tokens. */
double signature_split_cost(const signature *sig, size_t length);

/* Decomposing */

/* A value and a context that make up an object. Each string begins with their sort, and lasts
 * until the visit returns. Equal values, or contexts, have equal strings. */
typedef struct {
    token_string value, context;
    size_t value_size, context_size; /* in tokens */
} decomposition;

/* Whether the context is the identity. */
static inline bool signature_is_whole(const decomposition *found) {
    return found->context.count == 2;
}

typedef educe_status (*decomposition_visit)(educe_job *job, void *user, const decomposition *found);

/* SUB(d) and CON(d). The whole object, in the identity context, is always among them. */
MUST_USE educe_status signature_decompose(educe_job *job, signature *sig, token_string object,
                                          decomposition_visit visit, void *user);

/* These number the strings of a decomposition. */
MUST_USE educe_status signature_add_value(educe_job *job, signature *sig, token_string string,
                                          uint32_t *value);
MUST_USE educe_status signature_add_context(educe_job *job, signature *sig, token_string string,
                                            uint32_t *context);

/* Replaces `rest` with the tokens of the context alone, which need not make a tree or a term. */
MUST_USE educe_status signature_close_up(educe_job *job, const signature *sig,
                                         const decomposition *found, vec_u32 *rest,
                                         bool *well_formed);

/* The object as a value, once for each member of a direct union. Replaces `values`. */
MUST_USE educe_status signature_whole_values(educe_job *job, signature *sig, token_string object,
                                             vec_u32 *values);

/* Adds FUN(d) to the functions. Those that copy are many, so they come a few at a time, smallest
 * first: call it again for more, until the count of functions stays the same. */
MUST_USE educe_status signature_add_functions(educe_job *job, signature *sig, token_string object);
MUST_USE educe_status signature_add_all_functions(educe_job *job, signature *sig,
                                                  token_string object);

typedef educe_status (*split_visit)(educe_job *job, void *user, uint32_t function,
                                    const uint32_t *arguments);

/* Every way in which one of the functions gives the value. A visit may not split in turn.
 * `usable` has a flag for each function, or is NULL for all. */
MUST_USE educe_status signature_split(educe_job *job, signature *sig, uint32_t value,
                                      const uint8_t *usable, split_visit visit, void *user);

/* Composing */

/* `value` is SIGNATURE_NONE where the function is undefined. */
MUST_USE educe_status signature_apply(educe_job *job, signature *sig, uint32_t function,
                                      const uint32_t *arguments, uint32_t *value);

/* The same, but `value` is also SIGNATURE_NONE unless its components occur in the object in order.
 */
MUST_USE educe_status signature_apply_within(educe_job *job, signature *sig, uint32_t function,
                                             const uint32_t *arguments, token_string object,
                                             uint32_t *value);

/* The object lasts until the signature is next used. */
MUST_USE educe_status signature_plug(educe_job *job, signature *sig, uint32_t context,
                                     uint32_t value, token_string *object);

/* The context of arguments[hole] inside the function inside `context`. */
MUST_USE educe_status signature_extend(educe_job *job, signature *sig, uint32_t context,
                                       uint32_t function, const uint32_t *arguments, size_t hole,
                                       uint32_t *extended);

/* The context in which a whole value is its own object. */
MUST_USE educe_status signature_identity(educe_job *job, signature *sig, uint32_t sort,
                                         uint32_t *context);

/* Looking */

typedef struct {
    uint32_t shape; /* of its results */
    size_t arity;
    const uint32_t *argument_shapes;
    size_t constants; /* the tokens that it adds */
} signature_function;

size_t signature_function_count(const signature *sig);
signature_function signature_function_of(const signature *sig, uint32_t function);

/* Replaces `body` with the function's template. Each of its `binders` is there an argument after
 * the real ones, whose components are its name at the abstraction and at the variable. */
MUST_USE educe_status signature_pattern(educe_job *job, const signature *sig, uint32_t function,
                                        vec_u32 *body, size_t *binders);

token_string signature_value_string(const signature *sig, uint32_t value);
uint32_t signature_value_sort(const signature *sig, uint32_t value);
size_t signature_value_size(const signature *sig, uint32_t value);

uint32_t signature_context_sort(const signature *sig, uint32_t context);
bool signature_is_identity(const signature *sig, uint32_t context);

/* A shape is a sort too. */
uint32_t signature_shape_of(const signature *sig, uint32_t sort);

size_t signature_dimension(const signature *sig, uint32_t sort);

/* A token apart from the name of its variable, or SIGNATURE_NONE for a mark in a value's string. */
uint32_t signature_letter(const signature *sig, uint32_t token);

/* Whether an object stays well formed when one of these tokens replaces the other. */
bool signature_may_replace(const signature *sig, uint32_t token, uint32_t other);

/* For people. */
void signature_describe_value(const signature *sig, uint32_t value, text_buffer *text);
void signature_describe_context(const signature *sig, uint32_t context, text_buffer *text);

/* Lowering to the one rule form */

/* `shape` is SIGNATURE_NONE for the start symbol. */
MUST_USE educe_status signature_lower_nonterminal(educe_job *job, const signature *sig,
                                                  uint32_t shape, educe_grammar *grammar,
                                                  uint32_t *number);

/* `function` is SIGNATURE_NONE for the identity on one child. */
MUST_USE educe_status signature_lower_rule(educe_job *job, const signature *sig, uint32_t function,
                                           uint32_t head, const uint32_t *children,
                                           educe_grammar *grammar);

#endif
