/* Builds expressions and prices them. The prices are a prior: what people write often is cheap, and
 * so are small and round numbers. */
#include "rule/learn/expression.h"
#include "rule/learn/tune.h"

#include <math.h>

#define NEGATION_COST 1.5F /* of a letter */
#define CONNECTIVE_COST TUNE("CONN", 3.5)
#define REPEATED_EVENT_COST 1.5F

static float number_cost(int32_t number) {
    float size = (float)abs(number);
    if (size <= 20)
        return 1 + 1.2F * log2f(1 + size);
    return 6.3F + TUNE("BIG", 0.7) * log2f(size / 20) +
           (number % 100 == 0  ? -1.0F
            : number % 10 == 0 ? 0
                               : 2.0F);
}

static float look_cost(const learn_node *atom) {
    return (atom->look & LOOK_AHEAD ? TUNE("AHEAD", 2) : 0) + (atom->look & LOOK_HERE ? 0.25F : 0);
}

float learn_measure_cost(const learn_space *space, const learn_node *atom) {
    float events = learn_cost(space, atom->left) + learn_cost(space, atom->right);
    if (learn_node_of(space, atom->left).kind == NODE_NOT &&
        atom->size + atom->measure != MEASURE_OFFSET && atom->measure != MEASURE_RUN)
        events += learn_unit_is_letter(space->excerpt->unit) ? 1 : 3.5F;
    switch ((learn_measure)atom->measure) {
    case MEASURE_OFFSET:
        return events + (atom->size ? 3 + 1.5F * log2f((float)abs(atom->size)) : 0);
    case MEASURE_SINCE: {
        bool mixed = !(atom->look & LOOK_HERE) != !(atom->look & LOOK_RIGHT_HERE);
        return events + TUNE("SINCE", 4) + look_cost(atom) + (mixed ? 0.5F : 0);
    }
    case MEASURE_DISTANCE:
        return events + 2.5F + look_cost(atom);
    case MEASURE_COUNT:
        return events + 4 + look_cost(atom) + (atom->right ? 1.0F : 0) +
               (atom->look & LOOK_NEEDS_STOP ? 0.5F : 0) +
               (atom->size ? number_cost(atom->size) : 0);
    case MEASURE_AROUND:
        return events + 3.5F + number_cost(atom->size);
    case MEASURE_RUN:
        return events + (atom->size == 3 && space->excerpt->unit == EDUCE_UNIT_BASE
                             ? TUNE("FRAME", 2)
                         : atom->size == 1 ? 4.5F
                                           : 6.0F);
    case MEASURE_GRADE:
        break;
    }
    return space->vocabulary->scales.items[atom->size].cost;
}

float learn_test_cost(const learn_space *space, const learn_node *atom) {
    if (learn_is_yes_or_no(atom))
        return 0;
    if (atom->measure == MEASURE_GRADE) {
        const learn_scale *scale = &space->vocabulary->scales.items[atom->size];
        return scale->cuts.items[atom->bound - (atom->test == TEST_AT_LEAST)].cost;
    }
    switch ((learn_test)atom->test) {
    case TEST_AT_LEAST:
        return number_cost(atom->bound - (atom->bound > 20 && atom->bound % 5 == 1)) +
               (atom->measure == MEASURE_DISTANCE ? LEARN_FAR_COST : 0);
    case TEST_AT_MOST:
        return atom->bound == LEARN_FAR - 1 ? 0 : number_cost(atom->bound);
    case TEST_EQUAL:
        return TUNE("EQ", 2.5) + number_cost(atom->bound);
    case TEST_REMAINDER:
        break;
    }
    return TUNE("MOD", 3) + (atom->measure == MEASURE_DISTANCE ? 1.0F : 0) +
           2.2F * log2f((float)atom->modulus);
}

static uint16_t operands_in(const learn_space *space, learn_id id, learn_node_kind chain) {
    const learn_expression *operand = &space->expressions.items[id];
    return operand->node.kind == chain ? operand->operands : 1;
}

static float log2_factorial(unsigned number) {
    float sum = 0;
    for (; number > 1; number--)
        sum += log2f((float)number);
    return sum;
}

/* In "a, and no a before" the second a is no news. */
static float repetition_saving(const learn_space *space, const learn_node *node) {
    learn_node second = learn_node_of(space, node->right);
    if (second.kind == NODE_NOT)
        second = learn_node_of(space, second.left);
    if (second.kind != NODE_ATOM || (second.left != node->left && second.right != node->left))
        return 0;
    return MAX(0, learn_cost(space, node->left) - REPEATED_EVENT_COST);
}

static bool differ_in_one_letter(const learn_space *space, learn_id first, learn_id second) {
    const learn_letter *a = learn_letter_of(space, first), *b = learn_letter_of(space, second);
    if (!a || !b || a->form != LEARN_STARTS || b->form != LEARN_STARTS || a->shift != b->shift ||
        a->test.size != b->test.size)
        return false;
    size_t differences = 0;
    for (size_t i = 0; i < a->test.size; i++)
        differences += a->test.text[i] != b->test.text[i];
    return differences == 1;
}

/* A variant of a string that the chain of ors already has is named by its one change. */
static float variant_saving(const learn_space *space, learn_id chain, learn_id added) {
    learn_node node = learn_node_of(space, chain);
    if (node.kind == NODE_OR)
        return MAX(variant_saving(space, node.left, added),
                   variant_saving(space, node.right, added));
    return differ_in_one_letter(space, chain, added)
               ? MAX(0, learn_cost(space, added) - TUNE("VARIANT", 3))
               : 0;
}

static learn_expression describe(const learn_space *space, learn_node node) {
    learn_expression made = {.node = node, .operands = 1};
    const learn_expression *left = &space->expressions.items[node.left];
    const learn_expression *right = &space->expressions.items[node.right];
    made.has_hole = left->has_hole || right->has_hole;
    made.depth = (uint16_t)(MAX(left->depth, right->depth) + 1);
    if (node.kind == NODE_NOT) {
        made.cost = left->cost + (left->node.kind == NODE_ATOM ? 1
                                  : left->operands > 1         ? 3.5F
                                                               : NEGATION_COST);
    } else if (node.kind == NODE_ATOM) {
        made.cost = learn_atom_cost(space, &node);
    } else {
        /* The order of a chain's operands says nothing, so its bits are given back. */
        unsigned first = operands_in(space, node.left, node.kind);
        unsigned second = operands_in(space, node.right, node.kind);
        made.operands = (uint16_t)(first + second);
        float orders =
            log2_factorial(made.operands) - log2_factorial(first) - log2_factorial(second);
        made.cost = left->cost + right->cost + MAX(CONNECTIVE_COST - orders, 0.5F) -
                    (node.kind == NODE_AND ? repetition_saving(space, &node)
                                           : variant_saving(space, node.left, node.right));
    }
    return made;
}

learn_id learn_opposite_of(const learn_space *space, learn_id id) {
    const learn_letter *letter = learn_letter_of(space, id);
    if (!letter || letter->opposite == MAP_NONE)
        return LEARN_FALSE;
    learn_id opposite = LEARN_FIRST_LETTER + letter->opposite;
    return learn_cost(space, opposite) <= letter->cost + NEGATION_COST ? opposite : LEARN_FALSE;
}

/* Whether the node is just a simpler expression. */
static bool folds(const learn_space *space, learn_node node, learn_id *out) {
    if (node.kind == NODE_NOT) {
        *out = learn_opposite_of(space, node.left);
        if (*out)
            return true;
        learn_node inner = learn_node_of(space, node.left);
        *out = node.left <= LEARN_TRUE ? !node.left : inner.left;
        return node.left <= LEARN_TRUE || inner.kind == NODE_NOT;
    }
    if (node.kind == NODE_ATOM) {
        *out = node.left;
        return node.measure == MEASURE_OFFSET && node.size == 0;
    }
    learn_id neutral = node.kind == NODE_AND ? LEARN_TRUE : LEARN_FALSE;
    if (node.left == neutral || node.right == neutral || node.left == node.right) {
        *out = node.left == neutral ? node.right : node.left;
        return true;
    }
    *out = !neutral;
    return node.left == *out || node.right == *out;
}

static bool is_offset(const learn_node *node) {
    return node->kind == NODE_ATOM && node->measure == MEASURE_OFFSET;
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
    return learn_make(space, (learn_node){.kind = NODE_NOT, .left = id}, out);
}

educe_status learn_join(learn_space *space, learn_node_kind kind, learn_id left, learn_id right,
                        learn_id *out) {
    return learn_make(space, (learn_node){.kind = kind, .left = left, .right = right}, out);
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
    if (!deep && node.kind != NODE_AND && node.kind != NODE_OR)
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
    return list_sites(space, (learn_site){LEARN_HOLE, whole, NODE_FIXED}, deep, sites);
}

educe_status learn_space_init(educe_job *job, const learn_excerpt *excerpt,
                              const learn_vocabulary *vocabulary, learn_space *space) {
    *space = (learn_space){.job = job, .excerpt = excerpt, .vocabulary = vocabulary};
    TRY(VEC_RESIZE(job, space->expressions, LEARN_FIRST_LETTER + vocabulary->letters.count));
    space->expressions.items[LEARN_HOLE].has_hole = true;
    for (size_t i = 0; i < vocabulary->letters.count; i++) {
        const learn_letter *letter = &vocabulary->letters.items[i];
        space->expressions.items[LEARN_FIRST_LETTER + i] = (learn_expression){
            {.kind = NODE_LETTER}, letter->cost, .operands = 1, .places = letter->places};
    }
    size_t room = (size_t)excerpt->size + 8;
    for (size_t i = 0; i < LEARN_SCRATCH_ARRAYS; i++)
        TRY(ALLOCATE(job, space->scratch[i], room));
    TRY(ALLOCATE(job, space->values, room));
    TRY(ALLOCATE(job, space->everywhere.at, room));
    for (; space->everywhere.count < excerpt->size; space->everywhere.count++)
        space->everywhere.at[space->everywhere.count] = space->everywhere.count;
    return EDUCE_OK;
}

void learn_space_release(learn_space *space) {
    for (size_t i = 0; i < space->expressions.count; i++) {
        const learn_expression *each = &space->expressions.items[i];
        if (each->node.kind != NODE_LETTER && each->places.at)
            free(each->places.at - 1);
    }
    for (size_t i = 0; i < LEARN_SCRATCH_ARRAYS; i++)
        free(space->scratch[i]);
    free(space->values);
    free(space->everywhere.at);
    free(space->expressions.items);
    interner_release(&space->nodes);
}
