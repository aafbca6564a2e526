#include "rule/learn/expression/expression.h"

static learn_expression describe(const learn_space *space, learn_node node) {
    const learn_expression *left = &space->expressions.items[node.left];
    const learn_expression *right = &space->expressions.items[node.right];
    unsigned operands =
        learn_operands(space, node.left, node.kind) + learn_operands(space, node.right, node.kind);
    return (learn_expression){node, learn_node_cost(space, &node), (uint16_t)operands,
                              (uint16_t)(MAX(left->depth, right->depth) + 1),
                              .has_hole = left->has_hole || right->has_hole};
}

learn_id learn_opposite_of(const learn_space *space, learn_id id) {
    const learn_letter *letter = learn_letter_of(space, id);
    if (!letter || letter->opposite == MAP_NONE)
        return LEARN_FALSE;
    learn_id opposite = LEARN_FIRST_LETTER + letter->opposite;
    learn_node negation = {.kind = EXPRESSION_NOT, .left = id};
    return learn_cost(space, opposite) <= learn_node_cost(space, &negation) ? opposite
                                                                            : LEARN_FALSE;
}

/* Whether the node is just a simpler expression. */
static bool folds(const learn_space *space, learn_node node, learn_id *out) {
    if (node.kind == EXPRESSION_NOT) {
        *out = learn_opposite_of(space, node.left);
        if (*out)
            return true;
        learn_node inner = learn_node_of(space, node.left);
        *out = node.left <= LEARN_TRUE ? !node.left : inner.left;
        return node.left <= LEARN_TRUE || inner.kind == EXPRESSION_NOT;
    }
    if (node.kind == EXPRESSION_ATOM) {
        *out = node.left;
        return learn_is_plain(&node) || (node.measure == MEASURE_VOTES && node.bound == 1);
    }
    learn_id neutral = learn_neutral(node.kind);
    if (node.left == neutral || node.right == neutral || node.left == node.right) {
        *out = node.left == neutral ? node.right : node.left;
        return true;
    }
    *out = !neutral;
    return node.left == *out || node.right == *out;
}

static bool is_offset(const learn_node *node) {
    return node->kind == EXPRESSION_ATOM && node->measure == MEASURE_OFFSET;
}

educe_status learn_make(learn_space *space, learn_node node, learn_id *out) {
    if (folds(space, node, out))
        return EDUCE_OK;
    learn_node inner = learn_node_of(space, node.left);
    if (is_offset(&node) && is_offset(&inner) && (node.size > 0) == (inner.size > 0)) {
        node.size += inner.size;
        node.left = inner.left;
    }
    size_t unlisted = LEARN_FIRST_LETTER + space->vocabulary->letters.count;
    uint32_t number;
    TRY(intern(space->job, &space->nodes, &node, sizeof node, &number));
    *out = (learn_id)(unlisted + number);
    if (*out < space->expressions.count)
        return EDUCE_OK;
    return VEC_PUSH(space->job, space->expressions, describe(space, node));
}

educe_status learn_negate(learn_space *space, learn_id id, learn_id *out) {
    return learn_make(space, (learn_node){.kind = EXPRESSION_NOT, .left = id}, out);
}

educe_status learn_join(learn_space *space, learn_node_kind kind, learn_id left, learn_id right,
                        learn_id *out) {
    return learn_make(space, (learn_node){.kind = kind, .left = left, .right = right}, out);
}

size_t learn_list_voters(const learn_space *space, learn_id chain, learn_id *voters, size_t count) {
    learn_node node = learn_node_of(space, chain);
    if (node.kind == EXPRESSION_OR)
        return learn_list_voters(space, node.right, voters,
                                 learn_list_voters(space, node.left, voters, count));
    if (count < LEARN_MOST_VOTERS)
        voters[count++] = chain;
    return count;
}

educe_status learn_fill(learn_space *space, learn_id context, learn_id filling, learn_id *out) {
    if (context == LEARN_HOLE || !space->expressions.items[context].has_hole) {
        *out = context == LEARN_HOLE ? filling : context;
        return EDUCE_OK;
    }
    learn_node node = learn_node_of(space, context);
    TRY(learn_fill(space, node.left, filling, &node.left));
    TRY(learn_fill(space, node.right, filling, &node.right));
    return learn_make(space, node, out);
}

static educe_status list_sites(learn_space *space, learn_site site, bool deep, learn_sites *sites) {
    TRY(VEC_PUSH(space->job, *sites, site));
    learn_node node = learn_node_of(space, site.part);
    if (!deep && node.kind != EXPRESSION_AND && node.kind != EXPRESSION_OR)
        return EDUCE_OK;
    for (int side = 0; side < 2; side++) {
        learn_node holed = node;
        learn_id *operand = side ? &holed.right : &holed.left;
        learn_site inner = {.part = *operand, .parent = node.kind};
        if (inner.part == LEARN_FALSE)
            continue;
        *operand = LEARN_HOLE;
        TRY(learn_make(space, holed, &inner.context));
        TRY(learn_fill(space, site.context, inner.context, &inner.context));
        TRY(list_sites(space, inner, deep, sites));
    }
    return EDUCE_OK;
}

educe_status learn_list_sites(learn_space *space, learn_id whole, bool deep, learn_sites *sites) {
    return list_sites(space, (learn_site){LEARN_HOLE, whole, EXPRESSION_FIXED}, deep, sites);
}

educe_status learn_space_init(educe_job *job, const learn_excerpt *excerpt,
                              const learn_vocabulary *vocabulary, learn_space *space) {
    *space = (learn_space){.job = job, .excerpt = excerpt, .vocabulary = vocabulary};
    TRY(VEC_RESIZE(job, space->expressions, LEARN_FIRST_LETTER + vocabulary->letters.count));
    space->expressions.items[LEARN_HOLE].has_hole = true;
    for (size_t i = 0; i < vocabulary->letters.count; i++) {
        const learn_letter *letter = &vocabulary->letters.items[i];
        space->expressions.items[LEARN_FIRST_LETTER + i] =
            (learn_expression){{.kind = EXPRESSION_LETTER}, letter->cost, .places = letter->places};
    }
    size_t room = (size_t)excerpt->size + 8;
    for (size_t i = 0; i < LEARN_SCRATCH_ARRAYS; i++)
        TRY(ALLOCATE(job, space->scratch[i], room));
    TRY(ALLOCATE(job, space->values, room));
    TRY(ALLOCATE(job, space->keyed.bits, room / 32 + 1));
    TRY(ALLOCATE(job, space->keyed.before, room / 32 + 1));
    TRY(ALLOCATE(job, space->everywhere.at, room));
    for (; space->everywhere.count < excerpt->size; space->everywhere.count++)
        space->everywhere.at[space->everywhere.count] = space->everywhere.count;
    return EDUCE_OK;
}

void learn_space_release(learn_space *space) {
    for (size_t i = 0; i < space->expressions.count; i++) {
        const learn_expression *each = &space->expressions.items[i];
        if (each->node.kind != EXPRESSION_LETTER && each->places.at)
            free(each->places.at - 1);
    }
    for (size_t i = 0; i < LEARN_SCRATCH_ARRAYS; i++)
        free(space->scratch[i]);
    free(space->values);
    free(space->keyed.bits);
    free(space->keyed.before);
    free(space->everywhere.at);
    free(space->expressions.items);
    interner_release(&space->nodes);
}

educe_status learn_copy(const learn_space *from, learn_id id, learn_space *to, learn_id *out) {
    learn_node node = learn_node_of(from, id);
    *out = id;
    if (node.kind == EXPRESSION_FIXED || node.kind == EXPRESSION_LETTER)
        return EDUCE_OK;
    TRY(learn_copy(from, node.left, to, &node.left));
    TRY(learn_copy(from, node.right, to, &node.right));
    return learn_make(to, node, out);
}
