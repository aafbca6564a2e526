#include "grammar/export/lexemes.h"

#include "grammar/form/analysis.h"

enum {
    LARGEST_PHRASE = 300,
    DEEPEST_PHRASE = 12,
    LONGEST_RIVAL = 64
};

typedef struct {
    size_t size, depth; /* of the text that a use of it comes to */
    bool recurs, calls_names, loops;
    bool is_parsed; /* its items are lexemes, and it is not part of one */
} rule_measure;

static void measure_rules(const grammar_plan *plan, uint32_t head, rule_measure *measures) {
    rule_measure *own = &measures[head];
    for (size_t i = 0; i < plan_rule_count(plan, head); i++) {
        const grammar_rule *rule = plan_rule(plan, head, i);
        own->size += rule->item_count + 1;
        for (size_t k = 0; k < rule->item_count; k++) {
            own->loops |= rule->items[k].repeat & REPEAT_PLUS;
            if (rule->items[k].kind != ITEM_CALL)
                continue;
            const rule_measure *callee = &measures[rule->items[k].value];
            bool is_named = plan->names[rule->items[k].value];
            own->recurs |= callee->recurs;
            own->loops |= callee->loops;
            own->calls_names |= is_named || callee->calls_names;
            own->size += is_named ? 0 : callee->size;
            own->depth = MAX(own->depth, is_named ? 0 : callee->depth + 1);
        }
    }
}

static void dissolve_phrases(grammar_plan *plan, const digraph_components *cycles,
                             rule_measure *measures) {
    const educe_grammar *grammar = plan->grammar;
    for (uint32_t component = 0; component < cycles->members.count; component++) {
        DIGRAPH_EACH (&cycles->members, component, head) {
            rule_measure *own = &measures[head];
            own->recurs = cycles->cyclic[component];
            measure_rules(plan, head, measures);
            own->is_parsed = own->recurs || head == grammar->start;
            bool is_token =
                grammar->nonterminals.items[head].lexical || (own->loops && !own->calls_names);
            if (!own->is_parsed && !is_token && own->size <= LARGEST_PHRASE &&
                own->depth < DEEPEST_PHRASE)
                plan->names[head] = NULL;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < plan->order.count; i++)
        if (plan->names[plan->order.items[i]])
            plan->order.items[kept++] = plan->order.items[i];
    plan->order.count = kept;
}

/* The lexemes that a literal could run past. */
typedef struct {
    interner literals;
    VEC(grammar_range) ranges; /* of the classes */
    grammar_class letters;
} rival_set;

static void rivals_release(rival_set *rivals) {
    interner_release(&rivals->literals);
    free(rivals->ranges.items);
}

/* Callers come first, so that a group knows by then whether it is parsed. */
static educe_status find_rivals(educe_job *job, const grammar_plan *plan, uint32_t head,
                                rule_measure *measures, rival_set *rivals) {
    for (size_t i = 0; measures[head].is_parsed && i < plan_rule_count(plan, head); i++) {
        const grammar_rule *rule = plan_rule(plan, head, i);
        for (size_t at = 0, size; at < rule->item_count; at += MAX(size, 1)) {
            grammar_item item = rule->items[at];
            size = plan_literal_size(plan->grammar, rule, at);
            if (item.kind == ITEM_CALL) {
                measures[item.value].is_parsed |= !plan->names[item.value];
            } else if (size > 1) {
                TRY(intern(job, &rivals->literals, rule->items + at, size * sizeof item,
                           &(uint32_t){0}));
            } else {
                grammar_range token;
                grammar_class set = grammar_item_letters(plan->grammar, item, &token);
                TRY(VEC_APPEND(job, rivals->ranges, set.ranges, set.count));
            }
        }
    }
    return EDUCE_OK;
}

static educe_status cut_literals(educe_job *job, educe_grammar *grammar, grammar_rule *rule,
                                 const rival_set *rivals) {
    const grammar_item *uncut = rule->items;
    grammar_item *items = NULL;
    TRY(grammar_edit_items(job, grammar, rule, &items));
    for (size_t at = 1, piece = 0; at < rule->item_count; at++) {
        size_t size = at - piece;
        bool continues = items[at].kind == ITEM_TOKEN && items[at - 1].kind == ITEM_TOKEN &&
                         !items[at - 1].repeat;
        items[at].glued =
            continues &&
            (size == 1 ? grammar_class_has(rivals->letters, items[piece].value)
                       : size <= LONGEST_RIVAL && intern_find(&rivals->literals, uncut + piece,
                                                              size * sizeof *items) != INTERN_NONE);
        piece = continues && !items[at].glued ? piece : at;
    }
    return EDUCE_OK;
}

educe_status lexemes_arrange(educe_job *job, educe_grammar *grammar, grammar_plan *plan) {
    AUTO(digraph_components_release) digraph_components cycles = {0};
    AUTO(rivals_release) rival_set rivals = {0};
    AUTO_FREE rule_measure *measures = NULL;
    TRY(grammar_find_cycles(job, grammar, &cycles));
    TRY(ALLOCATE(job, measures, grammar->nonterminals.count));
    dissolve_phrases(plan, &cycles, measures);
    for (size_t i = grammar->nonterminals.count; i--;)
        TRY(find_rivals(job, plan, cycles.members.target[i], measures, &rivals));
    uint32_t letters = 0;
    TRY(grammar_add_class(job, grammar, rivals.ranges.items, rivals.ranges.count, false, &letters));
    rivals.letters = grammar_class_of(grammar, letters);
    for (size_t i = 0; i < grammar->rules.count; i++)
        if (measures[grammar->rules.items[i].head].is_parsed)
            TRY(cut_literals(job, grammar, &grammar->rules.items[i], &rivals));
    return EDUCE_OK;
}
