#include "grammar/export/network/stacks.h"

#include "base/bits.h"

/* Rests and stacks are linked lists, whose numbers count from 1. */
typedef struct {
    grammar_item item;
    uint32_t next;
} rest_cell;

typedef struct {
    uint32_t rest, below;
} stack_cell;

static rest_cell rest_at(const stack_table *table, uint32_t rest) {
    return *(const rest_cell *)table->rests.keys.items[rest - 1].bytes;
}

static stack_cell stack_at(const stack_table *table, uint32_t stack) {
    return *(const stack_cell *)table->stacks.keys.items[stack - 1].bytes;
}

static educe_status add_rest(stack_table *table, grammar_item item, uint32_t *rest) {
    item.glued = false;
    TRY(intern(table->job, &table->rests, &(rest_cell){item, *rest}, sizeof(rest_cell), rest));
    ++*rest;
    return EDUCE_OK;
}

void stack_table_release(stack_table *table) {
    grammar_index_release(&table->index);
    free(table->phrases);
    free(table->firsts);
    free(table->rule_rests);
    interner_release(&table->rests);
    interner_release(&table->stacks);
    free(table->facts.items);
}

/* x* on top of x* adds nothing. */
educe_status stack_push(stack_table *table, uint32_t rest, uint32_t below, uint32_t *out) {
    *out = below;
    if (!rest)
        return EDUCE_OK;
    rest_cell top = rest_at(table, rest);
    if (below && !top.next && top.item.repeat == REPEAT_STAR) {
        grammar_item under = rest_at(table, stack_at(table, below).rest).item;
        if (!memcmp(&under, &top.item, sizeof under))
            return EDUCE_OK;
    }
    TRY(intern(table->job, &table->stacks, &(stack_cell){rest, below}, sizeof(stack_cell), out));
    if (++*out < table->facts.count)
        return EDUCE_OK;
    stack_facts facts = table->facts.items[below];
    facts.depth++;
    for (; below && !facts.repeats; below = stack_at(table, below).below)
        facts.repeats = stack_at(table, below).rest == rest;
    return VEC_PUSH(table->job, table->facts, facts);
}

educe_status stack_pop(stack_table *table, uint32_t stack, grammar_item *item, uint32_t *after,
                       uint32_t *without) {
    stack_cell top = stack_at(table, stack);
    rest_cell rest = rest_at(table, top.rest);
    *item = rest.item;
    TRY(stack_push(table, rest.next, top.below, without));
    *after = *without;
    if (!(item->repeat & REPEAT_PLUS))
        return EDUCE_OK;
    rest.item.repeat = REPEAT_STAR;
    TRY(add_rest(table, rest.item, &rest.next));
    return stack_push(table, rest.next, top.below, after);
}

void stack_add_item_firsts(const stack_table *table, grammar_item item, uint64_t *set) {
    if (item.kind == ITEM_CALL) {
        for (size_t i = 0; i <= table->words; i++)
            set[i] |= table->firsts[item.value * (table->words + 1) + i];
        return;
    }
    DIGRAPH_EACH (table->symbols_of, item.value, symbol)
        bits_set(set, symbol);
    bits_set(set + table->words, table->form->terminals.items[item.value].first_side);
}

bool stack_add_firsts(const stack_table *table, uint32_t stack, uint64_t *set) {
    for (; stack; stack = stack_at(table, stack).below) {
        for (uint32_t rest = stack_at(table, stack).rest; rest; rest = rest_at(table, rest).next) {
            stack_add_item_firsts(table, rest_at(table, rest).item, set);
            if (!(rest_at(table, rest).item.repeat & REPEAT_OPTIONAL))
                return false;
        }
    }
    return true;
}

/* The items that a rule can begin with are those up to the first that it must have. */
static size_t count_corners(const grammar_rule *rule) {
    size_t count = 0;
    while (count < rule->item_count && rule->items[count++].repeat & REPEAT_OPTIONAL)
        continue;
    return count;
}

static educe_status find_firsts(stack_table *table) {
    const educe_grammar *phrases = table->form->phrases;
    AUTO(digraph_release) digraph corners = {0};
    AUTO(digraph_components_release) digraph_components order = {0};
    for (size_t i = 0; i < phrases->rules.count; i++) {
        const grammar_rule *rule = &phrases->rules.items[i];
        for (size_t k = count_corners(rule); k--;)
            if (rule->items[k].kind == ITEM_CALL)
                TRY(digraph_add(table->job, &corners, rule->head, rule->items[k].value));
    }
    TRY(digraph_finish(table->job, &corners, phrases->nonterminals.count));
    TRY(digraph_find_components(table->job, &corners, &order));
    for (uint32_t rank = 0; rank < phrases->nonterminals.count; rank++) {
        uint32_t head = order.members.target[rank];
        table->phrases[head].rank = rank;
        for (size_t i = table->index.first[head]; i < table->index.first[head + 1]; i++) {
            const grammar_rule *rule = &phrases->rules.items[table->index.rules[i]];
            for (size_t k = count_corners(rule); k--;)
                stack_add_item_firsts(table, rule->items[k],
                                      table->firsts + head * (table->words + 1));
        }
    }
    return EDUCE_OK;
}

static educe_status find_last_sides(stack_table *table) {
    const educe_grammar *phrases = table->form->phrases;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < 2 * phrases->rules.count; i++) {
            const grammar_rule *rule =
                &phrases->rules.items[MIN(i, 2 * phrases->rules.count - 1 - i)];
            uint64_t *sides = &table->phrases[rule->head].last_sides, before = *sides;
            for (size_t k = rule->item_count; k--;) {
                grammar_item item = rule->items[k];
                if (item.kind == ITEM_CALL)
                    *sides |= table->phrases[item.value].last_sides;
                else
                    bits_set(sides, table->form->terminals.items[item.value].last_side);
                if (!(item.repeat & REPEAT_OPTIONAL))
                    break;
            }
            changed |= *sides != before;
        }
        TRY(job_check(table->job));
    }
    return EDUCE_OK;
}

/* A group has no name, and is used once or is part of a terminal. */
educe_status stack_table_init(stack_table *table, size_t symbol_count) {
    const educe_grammar *phrases = table->form->phrases;
    size_t count = phrases->nonterminals.count;
    AUTO_FREE uint32_t *uses = NULL;
    table->words = bits_words(symbol_count);
    TRY(grammar_index_rules(table->job, phrases, &table->index));
    TRY(ALLOCATE(table->job, uses, count));
    TRY(ALLOCATE(table->job, table->phrases, count));
    TRY(ALLOCATE(table->job, table->firsts, count * (table->words + 1)));
    TRY(ALLOCATE(table->job, table->rule_rests, phrases->rules.count + 1));
    TRY(VEC_PUSH(table->job, table->facts, (stack_facts){0}));
    for (size_t i = 0; i < phrases->rules.count; i++) {
        const grammar_rule *rule = &phrases->rules.items[i];
        for (size_t k = rule->item_count; k--;) {
            TRY(add_rest(table, rule->items[k], &table->rule_rests[i]));
            if (rule->items[k].kind == ITEM_CALL)
                uses[rule->items[k].value]++;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const grammar_nonterminal *own = &phrases->nonterminals.items[i];
        table->phrases[i].is_group = !own->name && (own->lexical || uses[i] < 2);
    }
    TRY(find_firsts(table));
    return find_last_sides(table);
}
