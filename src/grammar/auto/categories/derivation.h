/* Random derivations, and smaller ones from those. */
#ifndef GRAMMAR_AUTO_CATEGORIES_DERIVATION_H
#define GRAMMAR_AUTO_CATEGORIES_DERIVATION_H

#include "grammar/auto/categories/rules.h"

enum {
    MOST_NODES = 250
};

/* Its rules in preorder. It is void after the grammar has changed. */
typedef struct {
    uint16_t count; /* 0 if there was no room */
    uint16_t rules[MOST_NODES];
} tree;

typedef struct {
    ruleset *g;
    rng *random;
    map64 uses; /* by the hashes of rules; the least used are preferred */
} deriver;

/* A whole input that uses the rule, with about `size` free choices at each level. The rule may be
 * one that was added for a moment. */
tree derive_through(deriver *d, size_t rule, size_t size);

/* A whole input to test. Every other one goes through a rule that is seldom used. The others grow
 * from the top as those of `generate` do, where a few rules make up most of each string. */
tree derive_for_test(deriver *d);

/* Where the subtree of a node ends. */
size_t tree_node_end(const ruleset *g, const tree *t, size_t node);
/* The node that stands for a place of the node's rule. */
size_t tree_child(const ruleset *g, const tree *t, size_t node, size_t at);

#define YIELD(g, t, node) tree_yield(g, &(phrase){0}, t, node)
span tree_yield(const ruleset *g, phrase *room, const tree *t, size_t node);
context tree_context(const ruleset *g, const tree *t, size_t node);

/* Shrinks the derivation for as long as its string passes a test. */
typedef bool (*string_test)(void *context, span string);
void tree_shrink(ruleset *g, tree *t, string_test passes, void *context);

#endif
