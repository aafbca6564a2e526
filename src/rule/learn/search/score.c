/* A rule's score: its gain (evidence.h), less a price for its cost. */
#include "rule/learn/search/search.h"

#include <math.h>

#define LOWEST_PRICE 0.3F

/* Among the operands of a rule's ands and ors. */
typedef struct {
    bool has_atom;
    float turning_cost; /* of parameters and landmarks */
} rule_makeup;

static bool is_connective(const learn_node *node) {
    return node->kind == EXPRESSION_AND || node->kind == EXPRESSION_OR ||
           node->kind == EXPRESSION_NOT;
}

/* "Ever a before", where a is a word of the data and not just a string in it. */
static bool is_landmark(const learn_space *space, const learn_node *node) {
    const learn_letter *letter = learn_letter_of(space, node->left);
    return node->measure == MEASURE_DISTANCE && node->bound == LEARN_ANYWHERE &&
           !(node->look & LOOK_AHEAD) && letter && letter->form == LEARN_PASSES;
}

static void survey(const learn_space *space, learn_id id, rule_makeup *makeup) {
    learn_node node = learn_node_of(space, id);
    if (is_connective(&node)) {
        survey(space, node.left, makeup);
        survey(space, node.right, makeup);
    }
    makeup->has_atom |= node.kind == EXPRESSION_ATOM;
    if (learn_is_parameter(space, &node) || is_landmark(space, &node))
        makeup->turning_cost += learn_cost(space, id);
}

/* Labels in long runs are easy to fit by looking far away, so that gets dearer. Tests of the line
 * or row itself get cheaper instead: where like lines come in bursts, patches compete with them. A
 * parameter or a landmark is a patch that is written out, and keeps the usual price. */
float learn_price_of(const learn_search *search, learn_id rule) {
    const learn_space *space = &search->space;
    const learn_outcome *whole = &search->evidence.whole, *focused = &search->evidence.focused;
    float focus = (focused->yes + focused->no) / (whole->yes + whole->no);
    float cost = learn_cost(space, rule);
    rule_makeup makeup = {0};
    survey(space, rule, &makeup);
    if (!makeup.has_atom && !learn_unit_is_letter(space->excerpt->unit))
        return cost * MAX(LEARN_PRICE * focus * focus, LOWEST_PRICE);
    return LEARN_PRICE * (makeup.turning_cost + (cost - makeup.turning_cost) * powf(focus, -0.3F));
}

/* Leaves the differences between successive values of one class, and returns their number. */
static size_t list_steps(const learn_labels *labels, bool yes, const int32_t *values,
                         int32_t *steps) {
    size_t count = 0;
    const int32_t *last = NULL;
    for (size_t i = 0; i < labels->count; i++) {
        if (labels->items[i].yes != yes)
            continue;
        if (last)
            steps[count++] = abs(values[i] - *last);
        last = &values[i];
    }
    return count;
}

/* The number that more than half of them are, or 0 (Boyer and Moore's vote). */
static int32_t majority_of(const int32_t *numbers, size_t count) {
    int32_t leader = 0;
    size_t lead = 0, votes = 0;
    for (size_t i = 0; i < count; i++) {
        leader = lead ? leader : numbers[i];
        lead = numbers[i] == leader ? lead + 1 : lead - 1;
    }
    for (size_t i = 0; i < count; i++)
        votes += numbers[i] == leader;
    return 2 * votes > count ? leader : 0;
}

/* People label every tenth line or every third hit, and a remainder would learn just that. Where
 * the labels keep such a step, it gets no credit for how little it picks. */
static educe_status add_stride_bits(learn_search *search, learn_id id, float *bits) {
    const learn_evidence *evidence = &search->evidence;
    learn_space *space = &search->space;
    learn_node node = learn_node_of(space, id);
    if (is_connective(&node)) {
        TRY(add_stride_bits(search, node.left, bits));
        return add_stride_bits(search, node.right, bits);
    }
    if (node.test != TEST_REMAINDER)
        return EDUCE_OK;
    AUTO_FREE int32_t *steps = NULL;
    TRY(ALLOCATE(space->job, steps, evidence->labels.count));
    TRY(learn_measure_at(space, &node, evidence->labelled, space->values));
    for (int yes = 0; yes < 2; yes++) {
        int32_t step = majority_of(steps, list_steps(&evidence->labels, yes, space->values, steps));
        if (step && step % node.modulus == 0)
            *bits += (yes ? evidence->whole.yes : evidence->whole.no) * log2f((float)node.modulus);
    }
    return EDUCE_OK;
}

educe_status learn_score(learn_search *search, learn_id rule, learn_scored *scored) {
    const learn_evidence *evidence = &search->evidence;
    const uint64_t *picks;
    float stride_bits = 0;
    TRY(learn_picks_of(search, rule, &picks));
    TRY(add_stride_bits(search, rule, &stride_bits));
    learn_tally tally = learn_tally_of(evidence, picks);
    float score = learn_gain(evidence, tally) - stride_bits - learn_price_of(search, rule);
    *scored = (learn_scored){rule, score, tally, .expanded = false};
    search->space.work +=
        8 * evidence->words + (evidence->has_runs ? 50 : 12) * evidence->labels.count;
    return EDUCE_OK;
}
