/* Wherever a diagram begins to read a coded number, a copy of the code's tree takes its place, with
 * the outcome for each number at the leaves. */
#include "rule/automata/draft.h"
#include "rule/automata/operations.h"

typedef struct {
    automaton_budget *budget;
    const automaton *source;
    const track_code *codes;
    size_t code_count;
    uint32_t *copies; /* for each node, its new link + 1, or 0 */
    automaton_draft draft;
} decoder;

static void decoder_release(decoder *work) {
    free(work->copies);
    draft_release(&work->draft);
}

static educe_status copy(decoder *work, uint32_t link, uint32_t *result);

static educe_status copy_tree(decoder *work, const track_code *code, uint32_t branch, uint32_t link,
                              uint32_t *result) {
    if (link_is_leaf(branch)) {
        for (uint32_t digit = 0; digit < code->digits; digit++)
            link = link_follow(work->source->nodes, link, code->first_track + digit,
                               link_state(branch) >> (code->digits - 1 - digit) & 1);
        TRY(budget_spend(work->budget, 2 + code->digits));
        return copy(work, link, result);
    }
    automaton_node node = code->nodes[branch];
    TRY(copy_tree(work, code, node.low, link, &node.low));
    TRY(copy_tree(work, code, node.high, link, &node.high));
    return draft_add_node(work->budget, &work->draft, node, result);
}

static educe_status copy_node(decoder *work, uint32_t link, uint32_t *result) {
    automaton_node node = work->source->nodes[link];
    for (const track_code *code = work->codes; code < work->codes + work->code_count; code++)
        if (code->first_track <= node.track && node.track < code->first_track + code->digits)
            return copy_tree(work, code, code->root, link, result);
    TRY(copy(work, node.low, &node.low));
    TRY(copy(work, node.high, &node.high));
    return draft_add_node(work->budget, &work->draft, node, result);
}

static educe_status copy(decoder *work, uint32_t link, uint32_t *result) {
    *result = link_is_leaf(link) ? link : work->copies[link] - 1;
    if (*result == AUTOMATON_NONE) {
        TRY(copy_node(work, link, result));
        work->copies[link] = *result + 1;
    }
    return EDUCE_OK;
}

educe_status automaton_decode(automaton_budget *budget, const automaton *source,
                              const track_code *codes, size_t code_count, automaton *out) {
    AUTO(decoder_release)
    decoder work = {.budget = budget, .source = source, .codes = codes, .code_count = code_count};
    TRY(BUDGET_ALLOCATE(budget, work.copies, (size_t)source->node_count + 1));
    for (uint32_t state = 0; state < source->state_count; state++) {
        uint32_t leaf, root;
        TRY(draft_add_state(budget, &work.draft, source->accepting[state], &leaf));
        TRY(copy(&work, source->roots[state], &root));
        TRY(BUDGET_PUSH(budget, work.draft.roots, root));
    }
    *out = draft_finish(&work.draft);
    return EDUCE_OK;
}
