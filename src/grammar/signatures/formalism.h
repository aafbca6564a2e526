/* The inside of a signature, for the formalisms. A formalism says where its values lie in an
 * object and which functions it has. Everything else is written once, on templates. */
#ifndef GRAMMAR_SIGNATURES_FORMALISM_H
#define GRAMMAR_SIGNATURES_FORMALISM_H

#include "base/map.h"
#include "grammar/signatures/signature.h"

enum {
    SIGNATURE_MAX_COPIES = 4,
    SIGNATURE_MAX_PARTS = 8,
    SIGNATURE_TOKENS_PER_REPORT = 1 << 16,
    SIGNATURE_MAX_TEMPLATES = 200000
};

/* A value of a tree or term is a fragment with holes, inside which further fragments may lie.
 * `depths` gives the nesting of those in preorder, so fragments have even depths and holes odd.
 * Read as a type, {0} is o, {0, 1} is o -> o, and {0, 1, 2} is (o -> o) -> o. */
typedef struct {
    uint8_t part; /* of a direct union */
    uint8_t dimension;
    bool lone_empty; /* the empty string, in a formalism whose components are never empty */
    uint8_t depths[SIGNATURE_MAX_DIMENSION];
} value_shape;

/* One member of a direct union. */
typedef struct {
    const struct formalism *kind;
    uint8_t index;
    unsigned dimension; /* at most so many components */
    unsigned rank;      /* at most so many arguments */
    unsigned copies;    /* at most so many uses of a component */
    unsigned depth;     /* of shapes, at most */
    bool wrapping, intersection;
    unsigned first, last; /* the letters that refine the sorts */
    size_t listed_length; /* the longest object whose templates have been listed */
} signature_part;

/* Where a value lies in an object: its components and their copies, from left to right. */
typedef struct {
    uint32_t from, to, component;
} placement_piece;

typedef struct {
    signature *sig;
    const signature_part *part;
    token_string object;
    decomposition_visit visit;
    void *user;
    placement_piece pieces[SIGNATURE_MAX_DIMENSION * SIGNATURE_MAX_COPIES];
    size_t count;
} placement;

typedef struct formalism {
    /* Calls signature_place for every placement. */
    educe_status (*place)(educe_job *job, placement *at);
    /* Calls signature_offer for a superset of the functions that occur in the object. */
    educe_status (*list_functions)(educe_job *job, signature *sig, signature_part *part,
                                   token_string object);
    bool trees;
    bool suffixes; /* its values are suffixes */
    bool lone_empty;
} formalism;

extern const formalism formalism_regular, formalism_context_free, formalism_tuples, formalism_trees;

typedef struct {
    signature_function type;
    token_string body;
    bool intersection; /* defined only on two equal arguments; the body is the first */
    bool copying;
    uint32_t next; /* the function before it with the same shape and first token */
} function_template;

typedef struct {
    uint32_t shape;
    value_shape form;
} sort_entry;

struct signature {
    const alphabet *letters;
    signature_part parts[SIGNATURE_MAX_PARTS];
    size_t part_count;
    size_t max_value, max_context;
    bool without_shortcuts, with_empty, ends_in_empty, with_binders;

    interner sort_keys, values, contexts, template_keys;
    VEC(sort_entry) sorts;
    VEC(function_template) functions;
    VEC(function_template) dormant; /* offered, but not yet seen in an object */
    map64 last_function;            /* by shape and first token */
    value_shape recent_form;        /* saves most look-ups of shapes */
    uint32_t recent_shape;
    size_t unreported; /* tokens handled since progress was last reported */
    vec_u32 placed_value, placed_context, composed, inner, sort_key, binders; /* scratch */
};

/* Whether the empty string is a value that functions take. */
static inline bool signature_has_empty(const signature *sig, const signature_part *part) {
    return part->intersection || (sig->with_empty && !part->kind->lone_empty);
}

/* Every long loop of a learner handles values, so counting their tokens bounds the time between two
 * looks at the clock, however long the values are. */
static inline MUST_USE educe_status signature_count_work(educe_job *job, signature *sig,
                                                         size_t tokens) {
    sig->unreported += tokens + 1;
    if (sig->unreported < SIGNATURE_TOKENS_PER_REPORT)
        return EDUCE_OK;
    sig->unreported = 0;
    return job_progress(job, "learning", sig->values.keys.count, 0);
}

/* formalism.c */
MUST_USE educe_status formalism_read(educe_job *job, const char *name, educe_grammar_unit unit,
                                     signature *sig);

/* signature.c */
MUST_USE educe_status signature_shape(educe_job *job, signature *sig, value_shape form,
                                      uint32_t *shape);
/* A shape whose depths are all 0. */
MUST_USE educe_status signature_plain_shape(educe_job *job, signature *sig,
                                            const signature_part *part, size_t dimension,
                                            uint32_t *shape);

/* Puts the sort into the first word of a value's string, where its shape stands. */
MUST_USE educe_status signature_refine(educe_job *job, signature *sig, vec_u32 *string);

/* Whether the bounds of section 7 allow a value and a context of these sizes. */
bool signature_within_bounds(const signature *sig, size_t value_size, size_t context_size);
MUST_USE educe_status signature_place(educe_job *job, const placement *at, value_shape form);

/* functions.c */
typedef enum {
    OFFER_ALWAYS,
    OFFER_IF_SEEN, /* it waits until it gives some value of an object */
    OFFER_INTERSECTION
} offer_kind;

/* `type.constants` is worked out here. */
MUST_USE educe_status signature_offer(educe_job *job, signature *sig, signature_function type,
                                      token_string body, offer_kind kind);

/* template.c */
MUST_USE educe_status template_match(educe_job *job, signature *sig,
                                     const function_template *pattern, uint32_t number,
                                     uint32_t value, split_visit visit, void *user);

/* trees.c */
uint32_t tree_token_rank(const signature *sig, uint32_t token);
/* Where the subtree that begins at `from` ends, or SIZE_MAX if a comma or the end comes first. */
size_t tree_end(const signature *sig, token_string symbols, size_t from);
bool tree_fits_shape(const signature *sig, token_string symbols, const value_shape *form);

/* The borders of a shape's fragments and holes from left to right, each the opening or closing of
 * one of them. Component j runs from border 2j to border 2j + 1. */
typedef struct {
    uint8_t atom; /* an index into `depths` */
    bool opens;
} shape_border;

void tree_shape_borders(const value_shape *form, shape_border *borders);

/* tree_functions.c */
MUST_USE educe_status tree_list_functions(educe_job *job, signature *sig, signature_part *part,
                                          token_string object);

/* strings.c. Offers the object's letters as constants, and the empty string if that is due.
 * `letters` must be empty, and gets each letter once. */
MUST_USE educe_status strings_offer_letters(educe_job *job, signature *sig,
                                            const signature_part *part, token_string object,
                                            vec_u32 *letters);

/* tuple_functions.c */
MUST_USE educe_status tuple_list_functions(educe_job *job, signature *sig, signature_part *part,
                                           token_string object);

/* A value's or a context's string without its sort. */
static inline token_string symbols_of(const interner *table, uint32_t number) {
    token_string string = interned_tokens(table, number);
    return (token_string){string.tokens + 1, string.count - 1};
}

#endif
