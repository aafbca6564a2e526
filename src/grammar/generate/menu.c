#include "grammar/generate/menu.h"

#include "grammar/lower/lower.h"

typedef struct {
    educe_job *job;
    educe_grammar *grammar;
    uint32_t gap;
    grammar_index index;
    digraph_components cycles;
    uint32_t *lengths, *heights;
    uint8_t *growths; /* by component */
} menu_maker;

static void maker_release(menu_maker *maker) {
    grammar_index_release(&maker->index);
    digraph_components_release(&maker->cycles);
    free(maker->lengths);
    free(maker->heights);
    free(maker->growths);
}

static growth growth_of(const menu_maker *maker, uint32_t nonterminal) {
    bool counts = nonterminal != GRAMMAR_NONE && nonterminal != maker->gap;
    return counts ? maker->growths[maker->cycles.of[nonterminal]] : GROWTH_NONE;
}

static bool recurs(const menu_maker *maker, const grammar_rule *rule, grammar_item item) {
    uint32_t callee = item_callee(rule, item);
    return callee != GRAMMAR_NONE && maker->cycles.of[callee] == maker->cycles.of[rule->head];
}

static growth item_growth(const menu_maker *maker, const grammar_rule *rule, grammar_item item) {
    if (!(item.repeat & REPEAT_PLUS) && !recurs(maker, rule, item))
        return growth_of(maker, item_callee(rule, item));
    bool is_letters =
        item.kind <= ITEM_CLASS || maker->grammar->nonterminals.items[rule->head].lexical;
    return is_letters ? GROWTH_LETTERS : GROWTH_STRUCTURE;
}

/* Components come after those that they call. */
static void find_growths(menu_maker *maker) {
    for (uint32_t component = 0; component < maker->cycles.members.count; component++) {
        uint8_t *most = &maker->growths[component];
        DIGRAPH_EACH (&maker->cycles.members, component, member) {
            for (size_t i = maker->index.first[member]; i < maker->index.first[member + 1]; i++) {
                const grammar_rule *rule = &maker->grammar->rules.items[maker->index.rules[i]];
                for (size_t k = 0; k < rule->item_count; k++)
                    *most = MAX(*most, item_growth(maker, rule, rule->items[k]));
            }
        }
    }
}

static menu_item describe_item(const menu_maker *maker, const grammar_rule *rule,
                               grammar_item item) {
    uint32_t callee = item_callee(rule, item);
    menu_item described = {item.kind,
                           item.repeat,
                           item.component,
                           .recurs = recurs(maker, rule, item),
                           .can_grow = growth_of(maker, callee) != GROWTH_NONE,
                           .value = item.value};
    growth own = item_growth(maker, rule, item);
    if (item.kind == ITEM_CALL && callee == maker->gap)
        described.slack = SLACK_GAP;
    else if (own && !item.component)
        described.slack =
            own == maker->growths[maker->cycles.of[rule->head]] ? SLACK_SHARE : SLACK_SMALL;
    item.repeat = REPEAT_ONCE;
    if (item.kind <= ITEM_CALL)
        described.least_length =
            grammar_rule_cost(maker->grammar, &(grammar_rule){rule->head, 1, .items = &item},
                              COST_LENGTH, maker->lengths);
    return described;
}

static educe_status describe_rule(menu_maker *maker, const grammar_rule *rule,
                                  menu_rule *described) {
    menu_item *items = NULL;
    TRY(ARENA_ALLOCATE(maker->job, &maker->grammar->pool, items, rule->item_count));
    uint32_t length = grammar_rule_cost(maker->grammar, rule, COST_LENGTH, maker->lengths);
    *described =
        (menu_rule){items, rule->item_count, 0, length - maker->lengths[rule->head], true, true};
    for (size_t i = 0; i < rule->item_count; i++) {
        items[i] = describe_item(maker, rule, rule->items[i]);
        described->is_text &= items[i].kind <= ITEM_CLASS && !items[i].repeat;
        described->sharers += items[i].slack == SLACK_SHARE;
        described->is_plain &= items[i].kind <= ITEM_CALL || items[i].kind == ITEM_BOUNDARY;
    }
    return EDUCE_OK;
}

/* A rule is sure to end if each recursive call that it cannot omit is to something lower. */
static bool is_ending(const menu_maker *maker, const grammar_rule *rule) {
    for (size_t i = 0; i < rule->item_count; i++) {
        grammar_item item = rule->items[i];
        if (recurs(maker, rule, item) && !(item.repeat & REPEAT_OPTIONAL) &&
            maker->heights[item_callee(rule, item)] >= maker->heights[rule->head])
            return false;
    }
    return true;
}

static educe_status list_rules(menu_maker *maker, sampler_menu *menu, uint32_t nonterminal) {
    uint32_t first = maker->index.first[nonterminal], end = maker->index.first[nonterminal + 1];
    for (rule_list list = 0; list < RULE_LISTS; list++) {
        uint32_t *numbers = NULL, count = 0;
        TRY(ARENA_ALLOCATE(maker->job, &maker->grammar->pool, numbers, end - first));
        for (uint32_t i = first; i < end; i++) {
            uint32_t rule = maker->index.rules[i];
            if (list == RULES_ALL || (list == RULES_GROWING && menu->rules[rule].sharers) ||
                (list == RULES_SHORTEST && !menu->rules[rule].extra_length) ||
                (list == RULES_ENDING && is_ending(maker, &maker->grammar->rules.items[rule])))
                numbers[count++] = rule;
        }
        menu->choices[nonterminal][list] = count || list == RULES_ALL
                                               ? (menu_choice){numbers, count}
                                               : menu->choices[nonterminal][RULES_ALL];
    }
    return EDUCE_OK;
}

static educe_status list_usual(educe_job *job, sampler_menu *menu, uint32_t class) {
    uint32_t *members = NULL, count = 0;
    TRY(ARENA_ALLOCATE(job, &menu->grammar->pool, members, '~'));
    for (uint32_t letter = '\t'; letter <= '~'; letter++)
        if ((letter >= ' ' || letter == '\t' || letter == '\n' || letter == '\r') &&
            grammar_class_has(grammar_class_of(menu->grammar, class), letter))
            members[count++] = letter;
    menu->usual[class] = (menu_choice){members, count};
    return EDUCE_OK;
}

educe_status sampler_menu_make(educe_job *job, const educe_grammar *source, sampler_menu *menu) {
    AUTO(maker_release) menu_maker maker = {.job = job};
    TRY(grammar_lower(job, source, &menu->grammar, &maker.gap));
    educe_grammar *grammar = maker.grammar = menu->grammar;
    TRY(grammar_index_rules(job, grammar, &maker.index));
    TRY(grammar_find_cycles(job, grammar, &maker.cycles));
    TRY(grammar_least_costs(job, grammar, COST_LENGTH, &maker.lengths));
    TRY(grammar_least_costs(job, grammar, COST_HEIGHT, &maker.heights));
    TRY(ALLOCATE(job, maker.growths, grammar->nonterminals.count));
    find_growths(&maker);
    menu->least_length = maker.lengths[grammar->start];
    TRY(ARENA_ALLOCATE(job, &grammar->pool, menu->rules, grammar->rules.count));
    TRY(ARENA_ALLOCATE(job, &grammar->pool, menu->choices, grammar->nonterminals.count));
    TRY(ARENA_ALLOCATE(job, &grammar->pool, menu->usual, grammar->classes.keys.count));
    for (size_t i = 0; i < grammar->rules.count; i++)
        TRY(describe_rule(&maker, &grammar->rules.items[i], &menu->rules[i]));
    for (uint32_t i = 0; i < grammar->nonterminals.count; i++)
        TRY(list_rules(&maker, menu, i));
    for (uint32_t i = 0; i < grammar->classes.keys.count; i++)
        TRY(list_usual(job, menu, i));
    return EDUCE_OK;
}
