/* The one rule form, to which every formalism is lowered.
 *
 * A nonterminal derives tuples of token strings; its dimension is their length. A rule is a head
 * and a flat list of items. A group such as (a | b c) is a call to a nonterminal without a name,
 * which the text form prints in place when it is called once.
 *
 * Context-free   TOKEN, CLASS and CALL items, each perhaps with a repeat. A call stands for any
 *                string of a nonterminal of dimension 1.
 * Tuples         The rule also has children. A VARIABLE is one component of one child, and COMMA
 *                separates the head's components. Every component of every child must occur; one
 *                that occurs again is copied. Variables take no repeat.
 * Conjunction    AND separates conjuncts, in a rule of dimension 1 without children.
 * Trees          A tree with r holes is the r + 1 stretches of Polish notation around them.
 * Lambda terms   A rule is a closed linear term of TOKEN items, in which a CALL stands for a term
 *                of that nonterminal. Dimensions are 1, and a derivation yields its normal form.
 * Layout         See grammar_layout.
 * Lenses         Some TOKEN items are marks; see marks.h.
 *
 * To build one: grammar_new, then nonterminals and rules in any order, then grammar_validate.
 * Fields may be read and set directly. */
#ifndef GRAMMAR_FORM_GRAMMAR_H
#define GRAMMAR_FORM_GRAMMAR_H

#include "grammar/form/lambda.h"

#define GRAMMAR_NONE UINT32_MAX

enum {
    GRAMMAR_MAX_DIMENSION = 32
};

typedef enum {
    ITEM_TOKEN,    /* value: the token */
    ITEM_CLASS,    /* value: the number of a class */
    ITEM_CALL,     /* value: a nonterminal */
    ITEM_VARIABLE, /* value: the index of a child of the rule, and `component` */
    ITEM_COMMA,
    ITEM_AND,
    ITEM_BOUNDARY /* made by grammar_lower alone: nothing, where no `apart` pair touches */
} grammar_item_kind;

/* As bits, so that stacked repeats combine by or. */
typedef enum {
    REPEAT_ONCE = 0,
    REPEAT_OPTIONAL = 1,
    REPEAT_PLUS = 2,
    REPEAT_STAR = 3
} grammar_repeat;

/* It has no padding, so lists of items may be hashed and compared as bytes. */
typedef struct {
    uint8_t kind;
    uint8_t repeat;
    uint8_t component;
    bool glued; /* no gap stands before it */
    uint32_t value;
} grammar_item;

typedef struct {
    uint32_t head;
    uint32_t item_count, child_count;
    const grammar_item *items;
    const uint32_t *children;
} grammar_rule;

typedef struct {
    const char *name; /* [A-Za-z_][A-Za-z0-9_]*, or NULL; the writer makes names distinct */
    const char *type; /* of a lambda term, such as "(e -> t) -> t", or NULL */
    uint32_t dimension;
    bool lexical; /* a token rule, or a group in one: it has no gaps, and calls only its like */
    /* A lexical nonterminal whose strings are taken away from this lexical one's, or GRAMMAR_NONE.
     * Neither may embed itself. */
    uint32_t except;
    const char *comment; /* lines that are written above its definition, or NULL */
} grammar_nonterminal;

typedef struct {
    uint32_t first, last;
} grammar_range;

/* Ascending ranges that do not touch. */
typedef struct {
    const grammar_range *ranges;
    size_t count;
} grammar_class;

typedef struct {
    uint32_t left, right; /* classes */
} grammar_apart;

/* White space and comments, for context-free grammars of characters or bytes. A gap stands between
 * any two items of a rule that is not lexical, unless the second is glued (as are all letters of a
 * literal but the first); between the repetitions of an item there; and at both ends of the input.
 * A gap is any number of strings of `skip`. At its ends and between its strings, a letter of an
 * apart pair's left class must not touch a letter of its right class. */
typedef struct {
    uint32_t skip; /* a lexical nonterminal, or GRAMMAR_NONE */
    VEC(grammar_apart) apart;
    bool glued_start, glued_end; /* no gap at that end of the input */
    const uint64_t *touching; /* NULL, or bit 128 * left + right for ASCII; set by grammar_lower */
} grammar_layout;

struct educe_grammar {
    alphabet letters;
    VEC(grammar_nonterminal) nonterminals;
    VEC(grammar_rule) rules;
    uint32_t start; /* of dimension 1; 0 unless set */
    grammar_layout layout;
    const char *comment; /* lines that are written at the top, or NULL */
    interner classes;
    arena pool; /* names, items and children */
};

typedef VEC(grammar_item) grammar_items;

static inline grammar_item item_token(uint32_t token) {
    return (grammar_item){.kind = ITEM_TOKEN, .value = token};
}

static inline grammar_item item_class(uint32_t number) {
    return (grammar_item){.kind = ITEM_CLASS, .value = number};
}

static inline grammar_item item_call(uint32_t nonterminal, grammar_repeat repeat) {
    return (grammar_item){.kind = ITEM_CALL, .repeat = repeat, .value = nonterminal};
}

static inline grammar_item item_variable(uint32_t child, uint32_t component) {
    return (grammar_item){.kind = ITEM_VARIABLE, .component = component, .value = child};
}

static inline grammar_item item_mark(grammar_item_kind kind) {
    return (grammar_item){.kind = kind};
}

static inline bool grammar_has_layout(const educe_grammar *grammar) {
    return grammar->layout.skip != GRAMMAR_NONE || grammar->layout.apart.count;
}

static inline bool grammar_has_lenses(const educe_grammar *grammar) {
    return grammar->letters.lenses.indent.is_on || marks_have_spans(&grammar->letters.lenses);
}

static inline bool item_is_mark(grammar_item item) {
    return item.kind == ITEM_TOKEN && token_is_mark(item.value);
}

static inline bool grammar_has_gaps(const educe_grammar *grammar, uint32_t nonterminal) {
    return grammar_has_layout(grammar) && !grammar->nonterminals.items[nonterminal].lexical;
}

/* For AUTO. */
void grammar_release(educe_grammar **grammar);

/* An empty grammar with a copy of the alphabet. */
MUST_USE educe_status grammar_new(educe_job *job, const alphabet *letters, educe_grammar **out);
MUST_USE educe_status grammar_copy(educe_job *job, const educe_grammar *grammar,
                                   educe_grammar **out);

/* The same nonterminals, start and layout. */
MUST_USE educe_status grammar_copy_without_rules(educe_job *job, const educe_grammar *grammar,
                                                 educe_grammar **out);
/* The same alphabet, classes, comment and layout, but no nonterminals, and so no skip. */
MUST_USE educe_status grammar_new_like(educe_job *job, const educe_grammar *model,
                                       educe_grammar **out);

/* These copy what they are given. `name` may be NULL. */
MUST_USE educe_status grammar_add_nonterminal(educe_job *job, educe_grammar *grammar,
                                              const char *name, uint32_t dimension,
                                              uint32_t *number);
MUST_USE educe_status grammar_add_like(educe_job *job, educe_grammar *grammar,
                                       grammar_nonterminal model, uint32_t *number);
/* One of dimension 1 without a name. */
MUST_USE educe_status grammar_add_group(educe_job *job, educe_grammar *grammar, bool lexical,
                                        uint32_t *number);
MUST_USE educe_status grammar_add_rule(educe_job *job, educe_grammar *grammar, grammar_rule rule);
/* A rule without children. */
MUST_USE educe_status grammar_add_sequence(educe_job *job, educe_grammar *grammar, uint32_t head,
                                           const grammar_item *items, size_t count);
/* Gives a rule of the grammar a copy of its items, which the caller may then change. */
MUST_USE educe_status grammar_edit_items(educe_job *job, educe_grammar *grammar, grammar_rule *rule,
                                         grammar_item **items);
/* Wherever nonterminal n is mentioned, writes numbers[n]. The list of nonterminals stays. */
MUST_USE educe_status grammar_renumber(educe_job *job, educe_grammar *grammar,
                                       const uint32_t *numbers);
/* For a name, a type or the comment: grammar_set_text(job, grammar, &grammar->comment, "..."). */
MUST_USE educe_status grammar_set_text(educe_job *job, educe_grammar *grammar, const char **field,
                                       const char *text);

/* Ranges may overlap and come in any order. Equal classes get equal numbers. Surrogates are left
 * out for characters. Only for characters and bytes. */
MUST_USE educe_status grammar_add_class(educe_job *job, educe_grammar *grammar,
                                        const grammar_range *ranges, size_t count, bool negated,
                                        uint32_t *number);
/* A TOKEN item if there is just one letter, and otherwise a CLASS. */
MUST_USE educe_status grammar_add_letters(educe_job *job, educe_grammar *grammar,
                                          const grammar_range *ranges, size_t count,
                                          grammar_item *item);
/* The class of both cases of an ASCII letter, or any other letter as a TOKEN item. */
MUST_USE educe_status grammar_add_either_case(educe_job *job, educe_grammar *grammar,
                                              uint32_t letter, grammar_item *item);
/* The small letter, if the item is such a class, and otherwise 0. */
uint32_t grammar_caseless_letter(const educe_grammar *grammar, grammar_item item);
grammar_class grammar_class_of(const educe_grammar *grammar, uint32_t number);
bool grammar_class_has(grammar_class set, uint32_t token);
/* The letters of a TOKEN or CLASS item. `room` holds those of a token. */
grammar_class grammar_item_letters(const educe_grammar *grammar, grammar_item item,
                                   grammar_range *room);
/* Whether a span begins just before the second item, or ends with it. No gap stands there. */
bool grammar_at_span_edge(const educe_grammar *grammar, grammar_item first, grammar_item second);
/* A member that is easy to read, if there is one. */
uint32_t grammar_range_example(grammar_range range);
/* Whether an apart pair forbids these two letters side by side. A span's mark may hide any. */
bool grammar_letters_touch(const educe_grammar *grammar, uint32_t left, uint32_t right);

/* Checks all that this file demands, as EDUCE_BAD_INPUT. Everything else relies on it. */
MUST_USE educe_status grammar_validate(educe_job *job, const educe_grammar *grammar);

/* The same for one rule, given that the nonterminals are right. */
MUST_USE educe_status grammar_validate_rule(educe_job *job, const educe_grammar *grammar,
                                            const grammar_rule *rule);

/* The linked term of a lambda rule, for the caller to free also after a failure. */
MUST_USE educe_status grammar_rule_term(educe_job *job, const grammar_rule *rule,
                                        lambda_node **nodes);

typedef struct {
    uint32_t dimension;
    bool copying, conjunctive;
    bool context_free; /* as a grammar of token strings */
} grammar_features;

grammar_features grammar_features_of(const educe_grammar *grammar);
bool grammar_has_exceptions(const educe_grammar *grammar);
bool grammar_rule_has(const grammar_rule *rule, grammar_item_kind kind);
bool grammar_rule_copies(const educe_grammar *grammar, const grammar_rule *rule);

/* The rules of nonterminal n are rules[first[n]] to rules[first[n + 1] - 1], in their order. */
typedef struct {
    uint32_t *first, *rules;
} grammar_index;

MUST_USE educe_status grammar_index_rules(educe_job *job, const educe_grammar *grammar,
                                          grammar_index *index);
void grammar_index_release(grammar_index *index);

#endif
