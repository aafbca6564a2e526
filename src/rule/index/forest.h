/* A Simon factorization forest (Theorem 10 of the MSO paper) whose leaves are blocks of the data.
 *
 * A node's element is the product of its children's. A node with more than two children has the
 * same idempotent element as each of them, so any run of its children has a known product. The
 * children of a node stand side by side in one array, before the node itself; the root is last. */
#ifndef INDEX_FOREST_H
#define INDEX_FOREST_H

#include "base/region.h"
#include "base/spool.h"
#include "rule/index/monoid.h"

enum {
    FOREST_MAX_LEAVES = INT32_MAX,
    FOREST_MAX_HEIGHT = 64
};

typedef struct {
    uint32_t element;
    uint32_t parent;
    uint32_t first; /* the first child; in a leaf, its number among the leaves */
    uint32_t children;
} forest_node;

typedef struct {
    region nodes;  /* of forest_node */
    region leaves; /* of uint32_t: the node of each leaf */
} forest;

/* A forest in memory or temporary files. {0} may be released. */
typedef struct {
    forest view;
    unsigned
        height; /* in edges: at most 3|M|, and at most log2 of the leaves, rounded up, plus 1 */
    spool nodes, leaves;
} built_forest;

MUST_USE educe_status forest_build(educe_job *job, monoid *m, const uint32_t *leaves, size_t count,
                                   built_forest *built);
void built_forest_release(built_forest *built);

/* Siblings side by side: one node, or several with the same idempotent element. */
typedef struct {
    uint32_t first, count;
} forest_run;

typedef struct {
    forest_run items[2 * FOREST_MAX_HEIGHT + 2];
    size_t count;
} forest_cover;

MUST_USE educe_status forest_get(educe_job *job, const forest *f, uint32_t number,
                                 forest_node *node);
MUST_USE educe_status forest_leaf(educe_job *job, const forest *f, uint32_t leaf, uint32_t *number);

/* The runs, from left to right, that cover the leaves from `first` to `last`: two for each level.
 * This is the cut of Lemma 12. */
MUST_USE educe_status forest_cover_leaves(educe_job *job, const forest *f, uint32_t first,
                                          uint32_t last, forest_cover *cover);

#endif
