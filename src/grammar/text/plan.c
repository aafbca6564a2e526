#include "grammar/text/plan.h"

/* Well within what the reader takes, and what a person can follow. */
enum {
    MAX_GROUP_DEPTH = 12,
    LETTERS = 26
};

typedef struct {
    educe_job *job;
    grammar_plan *plan;
    uint32_t *calls; /* by nonterminal; 2 or more if it cannot be a group */
    bool *defined, no_groups;
    vec_u32 found; /* the definitions, in the order in which they are first used */
} planner;

static void planner_release(planner *planning) {
    free(planning->calls);
    free(planning->defined);
    free(planning->found.items);
}

void grammar_plan_release(grammar_plan *plan) {
    grammar_index_release(&plan->index);
    free(plan->order.items);
    free(plan->names);
    interner_release(&plan->taken);
}

size_t plan_literal_size(const educe_grammar *grammar, const grammar_rule *rule, size_t from) {
    const grammar_item *items = rule->items;
    if (items[from].kind != ITEM_TOKEN)
        return 0;
    if (items[from].repeat || item_is_mark(items[from]) || !unit_is_text(grammar->letters.unit))
        return 1;
    bool has_gaps = grammar_has_gaps(grammar, rule->head);
    size_t end = from + 1;
    while (end < rule->item_count && items[end].kind == ITEM_TOKEN && !items[end].repeat &&
           !item_is_mark(items[end]) && (items[end].glued || !has_gaps))
        end++;
    return end - from;
}

static void count_calls(planner *planning) {
    const educe_grammar *grammar = planning->plan->grammar;
    const grammar_nonterminal *all = grammar->nonterminals.items;
    uint32_t *calls = planning->calls;
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        calls[rule->head] += rule->child_count ? 2 : 0;
        for (size_t k = 0; k < rule->child_count; k++)
            calls[rule->children[k]] += 2;
        for (size_t k = 0; k < rule->item_count; k++) {
            uint32_t callee = rule->items[k].value;
            if (rule->items[k].kind == ITEM_CALL)
                calls[callee] +=
                    all[callee].lexical && grammar_has_gaps(grammar, rule->head) ? 2 : 1;
        }
    }
    if (grammar->layout.skip != GRAMMAR_NONE)
        calls[grammar->layout.skip]++;
    calls[grammar->start] += 2;
    for (size_t i = 0; i < grammar->nonterminals.count; i++) {
        if (all[i].except != GRAMMAR_NONE)
            calls[all[i].except]++;
        if (all[i].name || all[i].except != GRAMMAR_NONE || planning->no_groups)
            calls[i] += 2;
    }
}

static bool is_short_group(const grammar_plan *plan, uint32_t nonterminal) {
    const grammar_nonterminal *group = &plan->grammar->nonterminals.items[nonterminal];
    if (group->name || group->except != GRAMMAR_NONE || group->dimension > 1 ||
        !unit_is_text(plan->grammar->letters.unit) || plan_rule_count(plan, nonterminal) != 1)
        return false;
    const grammar_rule *rule = plan_rule(plan, nonterminal, 0);
    return rule->item_count && !rule->items->repeat &&
           plan_literal_size(plan->grammar, rule, 0) == rule->item_count;
}

static educe_status define(planner *planning, uint32_t nonterminal) {
    if (planning->defined[nonterminal])
        return EDUCE_OK;
    planning->defined[nonterminal] = true;
    return VEC_PUSH(planning->job, planning->found, nonterminal);
}

static educe_status visit_rules(planner *planning, uint32_t nonterminal, size_t depth);

static educe_status visit_use(planner *planning, uint32_t nonterminal, size_t depth) {
    if (planning->calls[nonterminal] == 1 && depth < MAX_GROUP_DEPTH)
        return visit_rules(planning, nonterminal, depth + 1);
    return !planning->no_groups && is_short_group(planning->plan, nonterminal)
               ? EDUCE_OK
               : define(planning, nonterminal);
}

static educe_status visit_rules(planner *planning, uint32_t nonterminal, size_t depth) {
    const grammar_plan *plan = planning->plan;
    for (size_t i = 0; i < plan_rule_count(plan, nonterminal); i++) {
        const grammar_rule *rule = plan_rule(plan, nonterminal, i);
        for (size_t k = 0; k < rule->item_count; k++) {
            if (rule->items[k].kind == ITEM_CALL)
                TRY(visit_use(planning, rule->items[k].value, depth));
            else if (rule->items[k].kind == ITEM_VARIABLE)
                TRY(define(planning, rule->children[rule->items[k].value]));
        }
    }
    uint32_t except = plan->grammar->nonterminals.items[nonterminal].except;
    return except == GRAMMAR_NONE ? EDUCE_OK : visit_use(planning, except, depth);
}

/* Named nonterminals keep their order, and are shown even if nothing uses them. */
static educe_status find_definitions(planner *planning) {
    const educe_grammar *grammar = planning->plan->grammar;
    TRY(define(planning, grammar->start));
    for (size_t i = 0; i < grammar->nonterminals.count; i++)
        if (grammar->nonterminals.items[i].name)
            TRY(define(planning, i));
    if (grammar->layout.skip != GRAMMAR_NONE)
        TRY(visit_use(planning, grammar->layout.skip, 0));
    for (size_t i = 0; i < planning->found.count; i++)
        TRY(visit_rules(planning, planning->found.items[i], 0));
    for (int tokens = 0; tokens <= 1; tokens++) {
        for (size_t i = 0; i < planning->found.count; i++) {
            uint32_t found = planning->found.items[i];
            if ((i && grammar->nonterminals.items[found].lexical) == tokens)
                TRY(VEC_PUSH(planning->job, planning->plan->order, found));
        }
    }
    return EDUCE_OK;
}

/* Takes the name, with the given suffix unless that is 0, if it is still free. */
static educe_status try_name(educe_job *job, grammar_plan *plan, plan_naming naming,
                             uint32_t nonterminal, const char *name, size_t suffix) {
    AUTO_FREE text_buffer text = {0};
    if (naming.respell)
        naming.respell(name, &text);
    else
        text_add_string(&text, name);
    if (suffix)
        text_format(&text, "%zu", suffix);
    TRY(text_finish(job, &text));
    uint32_t number = 0, count = plan->taken.keys.count;
    TRY(intern(job, &plan->taken, text.bytes, text.size, &number));
    if (number == count)
        plan->names[nonterminal] = plan->taken.keys.items[number].bytes;
    return EDUCE_OK;
}

/* Given names go first. The rest get a number after theirs, or S, A, B ... Z, A1, B1 and so on. */
static educe_status choose_names(educe_job *job, grammar_plan *plan, plan_naming naming) {
    const grammar_nonterminal *all = plan->grammar->nonterminals.items;
    for (const char *const *word = naming.reserved; word && *word; word++)
        TRY(intern(job, &plan->taken, *word, strlen(*word), &(uint32_t){0}));
    for (size_t i = 0; i < plan->order.count; i++) {
        uint32_t next = plan->order.items[i];
        if (all[next].name)
            TRY(try_name(job, plan, naming, next, all[next].name, 0));
    }
    if (!all[plan->grammar->start].name)
        TRY(try_name(job, plan, naming, plan->grammar->start, "S", 0));
    for (size_t i = 0, made = 0; i < plan->order.count; i++) {
        uint32_t next = plan->order.items[i];
        for (size_t suffix = 2; !plan->names[next] && all[next].name; suffix++)
            TRY(try_name(job, plan, naming, next, all[next].name, suffix));
        for (; !plan->names[next]; made++)
            TRY(try_name(job, plan, naming, next, (char[]){'A' + made % LETTERS, 0},
                         made / LETTERS));
    }
    return EDUCE_OK;
}

educe_status grammar_plan_make(educe_job *job, const educe_grammar *grammar, plan_naming naming,
                               grammar_plan *plan) {
    AUTO(planner_release) planner planning = {.job = job, .plan = plan};
    plan->grammar = grammar;
    TRY(grammar_index_rules(job, grammar, &plan->index));
    TRY(ALLOCATE(job, plan->names, grammar->nonterminals.count));
    TRY(ALLOCATE(job, planning.calls, grammar->nonterminals.count));
    TRY(ALLOCATE(job, planning.defined, grammar->nonterminals.count));
    educe_grammar_unit unit = grammar->letters.unit;
    planning.no_groups = naming.no_groups || unit_is_tree(unit) || unit == EDUCE_GRAMMAR_LAMBDA;
    count_calls(&planning);
    TRY(find_definitions(&planning));
    return choose_names(job, plan, naming);
}
