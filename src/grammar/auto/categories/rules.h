/* A context-free grammar over kinds of token, with all that follows from it without the oracle. */
#ifndef GRAMMAR_AUTO_CATEGORIES_RULES_H
#define GRAMMAR_AUTO_CATEGORIES_RULES_H

#include "grammar/auto/corpus/phrase.h"

enum {
    START = FIRST_CATEGORY /* it stands in no rule, so whatever is a rule of it alone is sound */
};

typedef struct {
    symbol head;
    /* The token by which the rule is valid only inside certain phrases, or NO_SYMBOL. Such a rule
     * parses, but gives no fillers, contexts or derivations. See scopes.c. */
    symbol scope;
    bool is_off;     /* for the chart alone, and only for a moment */
    uint64_t tokens; /* one bit for each, by its number */
    phrase body;
} production;

typedef VEC(production) vec_productions;

/* A place in a rule. */
typedef struct {
    uint32_t rule, at;
} slot;

typedef struct {
    symbol name;
    bool is_productive, has_home;
    phrase shortest, fullest; /* its shortest string, and the shortest that is not empty */
    context home;             /* its shortest context */
    uint32_t ending;          /* the rule of `shortest` */
    uint32_t depth;           /* rules from START */
    uint32_t first_rule, rule_count, first_use, use_count;
    double richness; /* or 0 before it is needed */
    /* For trials; see trial.c. */
    bool has_fillers, has_contexts, knows_completeness, is_complete;
    vec_phrases fillers;
    vec_contexts contexts;
} category;

typedef struct {
    prober *p;
    const lexicon *lex;
    vec_productions rules;
    bool has_scopes;  /* rules with scoped tokens are scoped */
    uint64_t version; /* rises with each change */
    /* As of `analysed`: */
    uint64_t indexed, analysed;
    vec_u32 numbers; /* by symbol from START: the index of its category */
    VEC(category) categories;
    vec_u32 by_head;
    VEC(slot) uses;
    category none; /* stands for a symbol without rules, and for all after a failure */
} ruleset;

void rules_release(ruleset *g);

static inline span body_of(const production *rule) {
    return span_of(&rule->body);
}

static inline uint64_t rule_hash(symbol head, span body) {
    return hash_pair(head, span_hash(body));
}

production production_of(symbol head, span body);

/* SIZE_MAX if there is none. */
size_t rules_find(const ruleset *g, symbol head, span body);
/* The speaker of its first scoped token, or NO_SYMBOL. */
symbol rules_scope_of(const ruleset *g, span body);
/* Changes nothing if the rule is there. */
void rules_add(ruleset *g, production rule);
void rules_remove(ruleset *g, size_t index);
/* Must follow any other change of `rules`. */
static inline void rules_changed(ruleset *g) {
    g->version++;
}
void rules_save(const ruleset *g, vec_productions *copy);
void rules_restore(ruleset *g, const vec_productions *copy);
/* Puts the phrase wherever the category stands in a body. */
void rules_substitute(ruleset *g, symbol old, span with);
/* Drops repeated rules, and those that derive nothing or that nothing uses. */
void rules_trim(ruleset *g);
size_t rules_size(const ruleset *g);

/* Numbers the categories, which is all that parsers need. */
void rules_index(ruleset *g);

static inline uint32_t rules_number(const ruleset *g, symbol name) {
    return (size_t)(name - START) < g->numbers.count ? g->numbers.items[name - START] : 0;
}

/* What these give lasts until the next change. */
category *rules_category(ruleset *g, symbol name);
size_t rules_category_count(ruleset *g);

static inline const production *rule_of(const ruleset *g, const category *head, size_t i) {
    return &g->rules.items[g->by_head.items[head->first_rule + i]];
}

static inline slot use_of(const ruleset *g, const category *used, size_t i) {
    return g->uses.items[used->first_use + i];
}

/* The form with each category replaced by its shortest string, or by its fullest. */
#define SHORTEST(g, form) rules_expand(g, &(phrase){0}, form, false)
#define FULLEST(g, form) rules_expand(g, &(phrase){0}, form, true)
span rules_expand(ruleset *g, phrase *room, span form, bool is_full);

/* The context of a part of a rule, given that of its head. */
context rules_context(ruleset *g, const context *around, span before, span after, bool is_full);

/* Appends the category and all that can make up the whole of one of its phrases. */
void rules_below(ruleset *g, symbol name, vec_symbols *found);
bool rules_is_below(ruleset *g, symbol low, symbol high);

/* What a form costs: 1 for a token, less for a category, and the less the more rules that has. */
double rules_price(ruleset *g, span form);

/* The same language with `A = A m A` as a list, so that it parses in linear time. A category with
 * such rules becomes `A = B | A m B`, where B is a new one from `fresh` on. */
void rules_flatten(ruleset *g, symbol fresh, vec_productions *flat);

#endif
