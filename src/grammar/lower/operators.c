/* E = E t | b is E = b t*. Where b or t ends in E, that E is b t* again, and the outer loop can as
 * well take those t. So there b will do. */
#include "grammar/lower/lower.h"

typedef struct {
    educe_job *job;
    educe_grammar *grammar;
    grammar_index index;
    uint32_t *uses;
} looper;

static void looper_release(looper *work) {
    grammar_index_release(&work->index);
    free(work->uses);
}

static educe_status survey(looper *work) {
    const educe_grammar *grammar = work->grammar;
    looper_release(work);
    *work = (looper){.job = work->job, .grammar = work->grammar};
    TRY(grammar_index_rules(work->job, grammar, &work->index));
    TRY(ALLOCATE(work->job, work->uses, grammar->nonterminals.count));
    work->uses[grammar->start]++;
    for (size_t i = 0; i < grammar->rules.count; i++)
        for (size_t k = 0; k < grammar->rules.items[i].item_count; k++)
            if (grammar->rules.items[i].items[k].kind == ITEM_CALL)
                work->uses[grammar->rules.items[i].items[k].value]++;
    return EDUCE_OK;
}

static grammar_rule *rule_at(const looper *work, size_t i) {
    return &work->grammar->rules.items[work->index.rules[i]];
}

static bool begins_with_head(const grammar_rule *rule) {
    return rule->item_count > 1 && rule->items->kind == ITEM_CALL && !rule->items->repeat &&
           rule->items->value == rule->head;
}

static educe_status fold_left_recursion(looper *work, uint32_t head) {
    size_t first = work->index.first[head], end = work->index.first[head + 1], recursive = 0;
    for (size_t i = first; i < end; i++)
        recursive += begins_with_head(rule_at(work, i));
    if (!recursive)
        return EDUCE_OK;
    grammar_item loop[] = {item_call(0, REPEAT_ONCE), item_call(0, REPEAT_STAR)};
    TRY(grammar_add_group(work->job, work->grammar, false, &loop[0].value));
    TRY(grammar_add_group(work->job, work->grammar, false, &loop[1].value));
    for (size_t i = first; i < end; i++) {
        grammar_rule *rule = rule_at(work, i);
        bool is_tail = begins_with_head(rule);
        *rule = (grammar_rule){loop[is_tail].value, rule->item_count - is_tail,
                               .items = rule->items + is_tail};
    }
    return grammar_add_sequence(work->job, work->grammar, head, loop, COUNT_OF(loop));
}

/* Lists the rules that end in a call of `head`, among those that only this item can lead to. */
static educe_status find_endings(looper *work, uint32_t head, grammar_item item, vec_u32 *found) {
    AUTO_FREE grammar_items pending = {0};
    TRY(VEC_PUSH(work->job, pending, item));
    while (pending.count) {
        item = pending.items[--pending.count];
        if (item.kind != ITEM_CALL || item.repeat & REPEAT_PLUS || work->uses[item.value] > 1)
            continue;
        for (size_t i = work->index.first[item.value]; i < work->index.first[item.value + 1]; i++) {
            const grammar_rule *rule = rule_at(work, i);
            if (!rule->item_count)
                continue;
            grammar_item last = rule->items[rule->item_count - 1];
            if (last.kind == ITEM_CALL && last.value == head && !(last.repeat & REPEAT_PLUS))
                TRY(VEC_PUSH(work->job, *found, work->index.rules[i]));
            else
                TRY(VEC_PUSH(work->job, pending, last));
        }
    }
    return EDUCE_OK;
}

static educe_status shorten_operands(looper *work, uint32_t head, bool *changed) {
    educe_grammar *grammar = work->grammar;
    size_t only = work->index.first[head];
    if (work->index.first[head + 1] != only + 1 || work->uses[head] < 2)
        return EDUCE_OK;
    grammar_rule rule = *rule_at(work, only);
    if (rule.item_count < 2 || rule.items[rule.item_count - 1].repeat != REPEAT_STAR)
        return EDUCE_OK;
    grammar_item loop[] = {item_call(0, REPEAT_ONCE), rule.items[rule.item_count - 1]};
    bool repeats_itself = loop[1].kind == ITEM_CALL && loop[1].value == head;
    AUTO_FREE vec_u32 endings = {0};
    TRY(find_endings(work, head, rule.items[rule.item_count - 2], &endings));
    TRY(find_endings(work, head, (grammar_item){loop[1].kind, .value = loop[1].value}, &endings));
    *changed = endings.count || repeats_itself;
    if (!*changed)
        return EDUCE_OK;
    TRY(grammar_add_nonterminal(work->job, grammar, "operand", 1, &loop[0].value));
    loop[1].value = repeats_itself ? loop[0].value : loop[1].value;
    for (size_t i = 0; i < endings.count; i++) {
        grammar_rule *ending = &grammar->rules.items[endings.items[i]];
        grammar_item *items = NULL;
        TRY(grammar_edit_items(work->job, grammar, ending, &items));
        items[ending->item_count - 1].value = loop[0].value;
    }
    *rule_at(work, only) = (grammar_rule){loop[0].value, rule.item_count - 1, .items = rule.items};
    return grammar_add_sequence(work->job, grammar, head, loop, COUNT_OF(loop));
}

educe_status grammar_loop_operators(educe_job *job, educe_grammar *grammar) {
    AUTO(looper_release) looper work = {.job = job, .grammar = grammar};
    size_t count = grammar->nonterminals.count;
    TRY(survey(&work));
    for (uint32_t head = 0; head < count; head++)
        TRY(fold_left_recursion(&work, head));
    bool changed = true;
    for (uint32_t head = 0; head < count; head++) {
        if (changed)
            TRY(survey(&work));
        changed = false;
        TRY(shorten_operands(&work, head, &changed));
        TRY(job_check(job));
    }
    return EDUCE_OK;
}
