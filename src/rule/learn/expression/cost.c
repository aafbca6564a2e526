/* The cost of an expression, in bits. The costs are a prior: what people write often is cheap, and
 * so are small and round numbers. The letters bring their own costs from the vocabulary. */
#include "rule/learn/expression/expression.h"

#include <math.h>

#define CONNECTIVE_COST 3.5F
#define LIST_COST 2.0F
#define NEGATED_LETTER_COST 1.5F
#define REMAINDER_OF_LINES_COST 3.0F
#define NEGATED_ATOM_COST 1.0F
#define NEGATED_CHAIN_COST 3.5F
#define AHEAD_COST 2.0F /* rules look back far more often */
#define HERE_COST 0.25F
#define UNUSUAL_END_COST 0.5F
#define STOP_COST 1.0F
#define EQUAL_COST 2.5F
#define REMAINDER_COST 3.0F
#define FAR_COST 2.0F /* of saying that a distance is large */
#define REPEATED_EVENT_COST 1.5F
#define VARIANT_COST 3.0F
#define SAME_COST 3.0F
#define ANY_EVENT_COST 5.0F
/* Lines come in bursts, so their neighbours seem to explain them. People mostly mean the line. */
#define CONTEXT_COST 8.0F
/* A count from the start of a log changes with wherever the log happens to start. */
#define DRIFTING_COST 16.0F

enum {
    SMALL_NUMBER = 20
};

static const float MEASURE_COSTS[] = {
    [MEASURE_OFFSET] = 3,     [MEASURE_SINCE] = 4,     [MEASURE_DISTANCE] = 2.5F,
    [MEASURE_COUNT] = 4,      [MEASURE_AROUND] = 3.5F, [MEASURE_RUN] = 4.5F,
    [MEASURE_ELAPSED] = 2.5F, [MEASURE_KEYED] = 3,     [MEASURE_VOTES] = 2};

static float number_cost(int32_t number) {
    if (number <= SMALL_NUMBER)
        return 1 + 1.2F * log2f(1 + (float)number);
    float size_cost = number_cost(SMALL_NUMBER) + 0.7F * log2f((float)number / SMALL_NUMBER);
    if (number % 100 == 0)
        return size_cost - 1;
    return number % 10 == 0 ? size_cost : size_cost + 2;
}

static float look_cost(const learn_node *atom) {
    return (atom->look & LOOK_AHEAD ? AHEAD_COST : 0) + (atom->look & LOOK_HERE ? HERE_COST : 0);
}

/* Of what an atom has besides its measure and its events. */
static float detail_cost(const learn_space *space, const learn_node *atom) {
    switch (atom->measure) {
    case MEASURE_OFFSET:
        return 1.5F * log2f((float)abs(atom->size));
    case MEASURE_SINCE: {
        bool is_uneven = !(atom->look & LOOK_HERE) != !(atom->look & LOOK_RIGHT_HERE);
        return look_cost(atom) + (is_uneven ? UNUSUAL_END_COST : 0);
    }
    case MEASURE_COUNT:
        return look_cost(atom) + (atom->size ? number_cost(atom->size) : 0) +
               (atom->right ? STOP_COST : 0) +
               (atom->look & LOOK_NEEDS_STOP ? UNUSUAL_END_COST : 0);
    case MEASURE_AROUND:
        return number_cost(atom->size);
    case MEASURE_RUN:
        return atom->size > 1 ? 1.5F : 0;
    case MEASURE_KEYED:
        return look_cost(atom) + (atom->left == LEARN_TRUE ? ANY_EVENT_COST : 0) +
               (atom->size ? space->vocabulary->durations[atom->size - 1].cost : 0) +
               (atom->view ? SAME_COST + log2f((float)space->vocabulary->view_count - 1) : 0);
    default:
        return look_cost(atom);
    }
}

static float setting_cost(const learn_space *space, const learn_node *atom) {
    const learn_excerpt *excerpt = space->excerpt;
    bool is_log = (excerpt->unit == EDUCE_UNIT_LINE || excerpt->unit == EDUCE_UNIT_ROW) &&
                  excerpt->record_last[0] == excerpt->size - 1;
    if (!is_log || atom->measure == MEASURE_VOTES)
        return 0;
    bool drifts = atom->measure == MEASURE_COUNT && !atom->size && !atom->right;
    return drifts ? DRIFTING_COST : CONTEXT_COST;
}

/* In "next a, and next after that b" the letters that are passed over are named once. */
static bool continues_on_tier(const learn_space *space, const learn_node *atom) {
    learn_node event = learn_node_of(space, atom->left), next = learn_node_of(space, event.right);
    return event.kind == EXPRESSION_AND && next.measure == MEASURE_SINCE &&
           next.right == atom->right;
}

float learn_measure_cost(const learn_space *space, const learn_node *atom) {
    if (atom->measure == MEASURE_GRADE)
        return space->vocabulary->scales.items[atom->size].cost;
    float events = learn_cost(space, atom->left) + learn_cost(space, atom->right);
    if (atom->measure == MEASURE_SINCE && continues_on_tier(space, atom))
        events -= MAX(0, learn_cost(space, atom->right) - REPEATED_EVENT_COST);
    if (learn_is_plain(atom))
        return events;
    /* People look for what happens, not for what does not, unless they describe a run of it. */
    if (learn_node_of(space, atom->left).kind == EXPRESSION_NOT && atom->measure != MEASURE_RUN)
        events += learn_unit_is_letter(space->excerpt->unit) ? 1 : 3.5F;
    return events + MEASURE_COSTS[atom->measure] + detail_cost(space, atom) +
           setting_cost(space, atom);
}

float learn_test_cost(const learn_space *space, const learn_node *atom) {
    if (learn_is_yes_or_no(atom))
        return 0;
    if (atom->measure == MEASURE_GRADE) {
        const learn_scale *scale = &space->vocabulary->scales.items[atom->size];
        return scale->cuts.items[atom->bound - (atom->test == TEST_AT_LEAST)].cost;
    }
    if (atom->measure == MEASURE_ELAPSED)
        return space->vocabulary->durations[atom->bound - (atom->test == TEST_AT_LEAST)].cost;
    bool is_distance = atom->measure == MEASURE_DISTANCE;
    switch (atom->test) {
    case TEST_AT_LEAST: {
        bool exceeds_round_number = atom->bound > SMALL_NUMBER && atom->bound % 5 == 1;
        return number_cost(atom->bound - exceeds_round_number) + (is_distance ? FAR_COST : 0);
    }
    case TEST_AT_MOST:
        return atom->bound == LEARN_ANYWHERE ? 0 : number_cost(atom->bound);
    case TEST_EQUAL:
        return EQUAL_COST + number_cost(atom->bound);
    default:
        return REMAINDER_COST + (is_distance ? 1.0F : 0) + 2.2F * log2f((float)atom->modulus);
    }
}

static float log2_factorial(unsigned number) {
    float sum = 0;
    for (; number > 1; number--)
        sum += log2f((float)number);
    return sum;
}

/* In "a, and no a before" the second a is no news, and nor is the scale of a second cut. */
static float repetition_saving(const learn_space *space, learn_id event, learn_id qualifier) {
    learn_node atom = learn_node_of(space, qualifier);
    learn_node first = learn_node_of(space, event);
    if (first.measure == MEASURE_GRADE && atom.measure == MEASURE_GRADE && first.size == atom.size)
        return MAX(0, learn_measure_cost(space, &atom) - REPEATED_EVENT_COST);
    if (atom.kind == EXPRESSION_NOT)
        atom = learn_node_of(space, atom.left);
    if (atom.kind != EXPRESSION_ATOM || (atom.left != event && atom.right != event))
        return 0;
    return MAX(0, learn_cost(space, event) - REPEATED_EVENT_COST);
}

static bool differ_in_one_letter(const learn_letter *a, const learn_letter *b) {
    if (!a || !b || a->form != LEARN_STARTS || b->form != LEARN_STARTS || a->shift != b->shift ||
        a->test.size != b->test.size)
        return false;
    size_t differences = 0;
    for (size_t i = 0; i < a->test.size; i++)
        differences += a->test.text[i] != b->test.text[i];
    return differences == 1;
}

bool learn_is_variant(const learn_space *space, learn_id chain, learn_id added) {
    learn_node node = learn_node_of(space, chain);
    if (node.kind == EXPRESSION_OR)
        return learn_is_variant(space, node.left, added) ||
               learn_is_variant(space, node.right, added);
    return differ_in_one_letter(learn_letter_of(space, chain), learn_letter_of(space, added));
}

/* A variant is named by its one change. */
static float variant_saving(const learn_space *space, learn_id chain, learn_id added) {
    return learn_is_variant(space, chain, added) ? MAX(0, learn_cost(space, added) - VARIANT_COST)
                                                 : 0;
}

/* An `or` of tests of the line, which is the commonest rule of all. */
static bool is_list(const learn_space *space, const learn_node *node) {
    if (node->kind != EXPRESSION_OR)
        return node->kind == EXPRESSION_LETTER && space->excerpt->unit == EDUCE_UNIT_LINE;
    learn_node left = learn_node_of(space, node->left), right = learn_node_of(space, node->right);
    return is_list(space, &left) && is_list(space, &right);
}

/* The order of a chain's operands says nothing, so its bits are given back. */
static float chain_cost(const learn_space *space, const learn_node *node) {
    unsigned first = learn_operands(space, node->left, node->kind);
    unsigned second = learn_operands(space, node->right, node->kind);
    float orders = log2_factorial(first + second) - log2_factorial(first) - log2_factorial(second);
    float saving = (node->kind == EXPRESSION_AND ? repetition_saving
                                                 : variant_saving)(space, node->left, node->right);
    float joint = is_list(space, node) ? LIST_COST - orders : MAX(CONNECTIVE_COST - orders, 0.5F);
    return learn_cost(space, node->left) + learn_cost(space, node->right) + joint - saving;
}

/* "Not the usual line" would be a cheap name for the few others, and would also pick every kind of
 * line that turns up later. So it costs more than a letter with as few lines does. */
static float remainder_cost(const learn_space *space, learn_id negated) {
    const learn_letter *letter = learn_letter_of(space, negated);
    if (!letter || space->excerpt->unit != EDUCE_UNIT_LINE)
        return 0;
    float size = (float)space->excerpt->size + 1;
    return REMAINDER_OF_LINES_COST - log2f(1 - (float)letter->places.count / size);
}

float learn_node_cost(const learn_space *space, const learn_node *node) {
    if (node->kind == EXPRESSION_ATOM)
        return learn_measure_cost(space, node) + learn_test_cost(space, node);
    if (node->kind != EXPRESSION_NOT)
        return chain_cost(space, node);
    float negated = learn_cost(space, node->left);
    switch (learn_node_of(space, node->left).kind) {
    case EXPRESSION_ATOM:
        return negated + NEGATED_ATOM_COST;
    case EXPRESSION_AND:
    case EXPRESSION_OR:
        return negated + NEGATED_CHAIN_COST;
    default:
        return MAX(negated + NEGATED_LETTER_COST, remainder_cost(space, node->left));
    }
}
