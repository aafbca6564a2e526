/* Builds a factorization forest of height at most 3|M|, by induction on Green's relations.
 *
 * A word whose product lies in the J-class J is cut into the shortest factors that fall into J.
 * Without its last letter each lies strictly above J, and is built first. Colour each cut between
 * factors by the product before it and the R-class of the factor after it: there are at most |J|
 * colours, and between two cuts of one colour the product is always the same idempotent. Removing
 * a colour takes three levels: one idempotent node, and a binary node for each side. The first
 * colour is chosen so that it needs no left side, which pays for the factors' last letters.
 *
 * Where the monoid is too large for that to be the lower forest, a balanced one is built. */
#include "rule/index/forest.h"

#include "rule/index/semigroup.h"

/* A finished subtree whose root has no place in the array yet, since its siblings are unknown. */
typedef struct {
    uint32_t element, first, children;
    uint16_t colour; /* of the cut before it */
    uint8_t member;  /* its element's number in the semigroup */
    uint8_t height;
} subtree;

typedef struct {
    forest_node *nodes;
    uint32_t *leaves;
    uint32_t node_count;
    semigroup s;
    uint8_t r_class[SEMIGROUP_MAX], j_class[SEMIGROUP_MAX]; /* each named by a member */
} builder;

static void place(builder *b, const subtree *tree) {
    uint32_t number = b->node_count++;
    b->nodes[number] = (forest_node){tree->element, number, tree->first, tree->children};
    if (!tree->children)
        b->leaves[tree->first] = number;
    for (uint32_t i = 0; i < tree->children; i++)
        b->nodes[tree->first + i].parent = number;
}

/* The parent of the subtrees, with the first one's element. */
static subtree gather(builder *b, const subtree *trees, size_t count) {
    subtree parent = trees[0];
    if (count == 1)
        return parent;
    parent.first = b->node_count;
    parent.children = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        place(b, &trees[i]);
        parent.height = MAX(parent.height, trees[i].height + 1);
    }
    return parent;
}

static subtree pair(builder *b, subtree left, subtree right) {
    subtree parent = gather(b, (subtree[]){left, right}, 2);
    parent.member = b->s.times[left.member][right.member];
    parent.element = b->s.elements[parent.member];
    return parent;
}

static subtree join_factors(builder *b, subtree *factors, size_t count);

/* Cuts wherever `colour` stands, and joins all but the last piece, whose products are one
 * idempotent. `last_piece` receives where that piece starts. */
static subtree join_idempotents(builder *b, subtree *factors, size_t count, uint16_t colour,
                                size_t *last_piece) {
    size_t pieces = 0, start = 0;
    for (size_t cut = 1; cut < count; cut++)
        if (factors[cut].colour == colour) {
            factors[pieces++] = join_factors(b, factors + start, cut - start);
            start = cut;
        }
    *last_piece = start;
    return gather(b, factors, pieces);
}

/* Joins factors of one J-class, in three levels for each colour on the cuts between them. */
static subtree join_factors(builder *b, subtree *factors, size_t count) {
    if (count == 1)
        return factors[0];
    size_t last_piece;
    subtree *rest = factors + 1;
    subtree run = join_idempotents(b, rest, count - 1, rest->colour, &last_piece);
    subtree left = last_piece ? pair(b, factors[0], run) : factors[0];
    return pair(b, left, join_factors(b, rest + last_piece, count - 1 - last_piece));
}

enum {
    NO_COLOUR = UINT16_MAX
};

/* Returns a colour whose cuts also have an idempotent before the first of them, if there is one. */
static uint16_t colour_cuts(const builder *b, subtree *factors, size_t count) {
    uint16_t opening = NO_COLOUR;
    uint8_t before = factors[0].member;
    for (size_t cut = 1; cut < count; cut++) {
        uint8_t after = factors[cut].member;
        factors[cut].colour = (uint16_t)(before * SEMIGROUP_MAX + b->r_class[after]);
        if (opening == NO_COLOUR && b->s.times[before][before] == before &&
            b->r_class[after] == b->r_class[before])
            opening = factors[cut].colour;
        before = b->s.times[before][after];
    }
    return opening;
}

/* `product` is that of all the trees. Their array is used as scratch space. */
static subtree join_word(builder *b, subtree *trees, size_t count, uint8_t product) {
    if (count == 1)
        return trees[0];
    size_t factors = 0, start = 0;
    uint8_t so_far = 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t above = so_far;
        so_far = i == start ? trees[i].member : b->s.times[so_far][trees[i].member];
        if (b->j_class[so_far] != b->j_class[product])
            continue;
        subtree last = trees[i];
        trees[factors++] =
            i == start ? last : pair(b, join_word(b, trees + start, i - start, above), last);
        start = i + 1;
    }
    size_t last_piece;
    uint16_t opening = colour_cuts(b, trees, factors);
    subtree run = join_idempotents(b, trees, factors, opening, &last_piece);
    subtree tail = join_factors(b, trees + last_piece, factors - last_piece);
    if (start < count)
        tail = pair(b, tail, join_word(b, trees + start, count - start, so_far));
    return last_piece ? pair(b, run, tail) : tail;
}

static void name_classes(const uint64_t *ideals, size_t size, uint8_t *classes) {
    for (size_t member = 0; member < size; member++) {
        uint8_t first = 0;
        while (ideals[first] != ideals[member])
            first++;
        classes[member] = first;
    }
}

static void find_greens_classes(builder *b) {
    const semigroup *s = &b->s;
    uint64_t right[SEMIGROUP_MAX], two_sided[SEMIGROUP_MAX];
    for (size_t a = 0; a < s->size; a++) {
        right[a] = UINT64_C(1) << a;
        for (size_t other = 0; other < s->size; other++)
            right[a] |= UINT64_C(1) << s->times[a][other];
    }
    for (size_t a = 0; a < s->size; a++) {
        two_sided[a] = right[a];
        for (size_t other = 0; other < s->size; other++)
            two_sided[a] |= right[s->times[other][a]];
    }
    name_classes(right, s->size, b->r_class);
    name_classes(two_sided, s->size, b->j_class);
}

/* Gives up, with the semigroup marked too large, if the leaves generate a large one. */
static educe_status build_simon(educe_job *job, builder *b, monoid *m, const uint32_t *leaves,
                                size_t count, subtree *trees) {
    uint8_t member = 0, product = 0;
    for (size_t i = 0; i < count; i++) {
        if (!i || leaves[i] != leaves[i - 1]) {
            TRY(semigroup_add(job, &b->s, m, leaves[i], SEMIGROUP_MAX));
            if (b->s.too_large)
                return EDUCE_OK;
            member = (uint8_t)semigroup_find(&b->s, leaves[i]);
        }
        trees[i] = (subtree){.element = leaves[i], .first = (uint32_t)i, .member = member};
        product = i ? b->s.times[product][member] : member;
    }
    find_greens_classes(b);
    trees[0] = join_word(b, trees, count, product);
    return EDUCE_OK;
}

static educe_status join_halves(educe_job *job, builder *b, monoid *m, subtree *trees,
                                size_t count) {
    if (count == 1)
        return EDUCE_OK;
    size_t half = count / 2;
    TRY(join_halves(job, b, m, trees, half));
    TRY(join_halves(job, b, m, trees + half, count - half));
    subtree halves[2] = {trees[0], trees[half]};
    trees[0] = gather(b, halves, 2);
    return monoid_multiply(job, m, halves[0].element, halves[1].element, &trees[0].element);
}

/* Runs of one idempotent become one node each, under a balanced binary tree. */
static educe_status build_balanced(educe_job *job, builder *b, monoid *m, const uint32_t *leaves,
                                   size_t count, subtree *trees) {
    b->node_count = 0;
    for (size_t i = 0; i < count; i++)
        trees[i] = (subtree){.element = leaves[i], .first = (uint32_t)i};
    size_t runs = 0;
    for (size_t start = 0, end = 1; start < count; start = end++) {
        uint32_t square = MAP_NONE;
        if (end < count && leaves[end] == leaves[start])
            TRY(monoid_multiply(job, m, leaves[start], leaves[start], &square));
        while (end < count && leaves[end] == leaves[start] && square == leaves[start])
            end++;
        trees[runs++] = gather(b, trees + start, end - start);
    }
    return join_halves(job, b, m, trees, runs);
}

educe_status forest_build(educe_job *job, monoid *m, const uint32_t *leaves, size_t count,
                          built_forest *built) {
    *built = (built_forest){0};
    if (!count)
        return EDUCE_OK;
    if (count > FOREST_MAX_LEAVES)
        return job_fail(job, EDUCE_LIMIT, "one index holds at most %d blocks", FOREST_MAX_LEAVES);
    AUTO(spool_release) spool scratch = {0};
    void *room[3];
    TRY(spool_zeroed(job, &scratch, count * sizeof(subtree), &room[0]));
    TRY(spool_zeroed(job, &built->nodes, 2 * count * sizeof(forest_node), &room[1]));
    TRY(spool_zeroed(job, &built->leaves, count * sizeof(uint32_t), &room[2]));
    subtree *trees = room[0];
    builder b = {.nodes = room[1], .leaves = room[2]};

    unsigned balanced_height = count > 1 ? 64 - (unsigned)__builtin_clzll(count - 1) : 0;
    TRY(build_simon(job, &b, m, leaves, count, trees));
    if (b.s.too_large || trees[0].height > balanced_height + 1)
        TRY(build_balanced(job, &b, m, leaves, count, trees));
    place(&b, &trees[0]);
    built->height = trees[0].height;
    built->view.nodes = region_of(b.nodes, b.node_count * sizeof *b.nodes);
    built->view.leaves = region_of(b.leaves, count * sizeof *b.leaves);
    return EDUCE_OK;
}

void built_forest_release(built_forest *built) {
    spool_release(&built->nodes);
    spool_release(&built->leaves);
    *built = (built_forest){0};
}
