/* Lays a grammar's rules out as lines of steps. */
#include "grammar/parse/tables.h"

#include "grammar/lower/lower.h"

typedef struct {
    educe_job *job;
    parse_tables *tables;
    uint32_t *first_slot;         /* by nonterminal */
    const grammar_rule *gap_rule; /* if gaps are written in place */
    size_t line_start;
} compiler;

void parse_tables_release(parse_tables *tables) {
    educe_grammar_free(tables->grammar);
    free(tables->steps.items);
    free(tables->lines.items);
    free(tables->slots.items);
    digraph_release(&tables->lines_of);
    interner_release(&tables->action_keys);
    free(tables->action_rows.items);
}

static educe_status add_step(compiler *work, parse_step step) {
    parse_tables *tables = work->tables;
    step.merges = step.loops;
    if (tables->steps.count > work->line_start) {
        const parse_step *before = &tables->steps.items[tables->steps.count - 1];
        step.merges |= before->kind == STEP_CALL || before->kind == STEP_VARIABLE ||
                       before->kind == STEP_MARK || (before->optional && !before->loops);
        step.joined &= before->kind == STEP_TOKEN && !before->optional && !step.optional;
    }
    return VEC_PUSH(work->job, tables->steps, step);
}

static bool is_copied(const educe_grammar *grammar, const grammar_rule *rule, uint32_t child) {
    size_t uses = 0;
    for (size_t i = 0; i < rule->item_count; i++)
        uses += rule->items[i].kind == ITEM_VARIABLE && rule->items[i].value == child;
    return uses > grammar->nonterminals.items[rule->children[child]].dimension;
}

static educe_status add_item(compiler *work, const grammar_rule *rule, grammar_item item) {
    parse_tables *tables = work->tables;
    parse_step step = {.kind = STEP_BOUNDARY, .in_gap = rule->head == tables->gap};
    if (item.kind == ITEM_CALL && item.value == tables->gap && work->gap_rule) {
        for (size_t i = 0; i < work->gap_rule->item_count; i++)
            TRY(add_item(work, work->gap_rule, work->gap_rule->items[i]));
        return EDUCE_OK;
    }
    if (item.kind == ITEM_TOKEN && token_is_span_mark(item.value) && tables->has_spans) {
        step.kind = STEP_MARK;
        step.value = item.value;
    } else if (item.kind == ITEM_TOKEN || item.kind == ITEM_CLASS) {
        step.kind = item.kind == ITEM_TOKEN ? STEP_TOKEN : STEP_CLASS;
        step.value = item.value;
        step.joined = item.kind == ITEM_TOKEN;
    } else if (item.kind != ITEM_BOUNDARY) {
        step.kind = item.kind == ITEM_CALL ? STEP_CALL : STEP_VARIABLE;
        step.value = work->first_slot[item_callee(rule, item)] + item.component;
    }
    if (item.kind == ITEM_VARIABLE) {
        step.child = item.value;
        step.arity = rule->child_count;
        step.copied = is_copied(tables->grammar, rule, item.value);
        tables->slots.items[step.value].has_result = tables->has_results = true;
    }
    if (item.repeat == REPEAT_PLUS)
        TRY(add_step(work, step));
    step.optional = item.repeat != REPEAT_ONCE;
    step.loops = item.repeat & REPEAT_PLUS;
    return add_step(work, step);
}

static educe_status end_line(compiler *work, uint32_t slot, parse_step end, uint32_t rule_lines) {
    parse_tables *tables = work->tables;
    if (tables->steps.count > work->line_start && end.kind == STEP_END && !tables->for_trees) {
        parse_step *last = &tables->steps.items[tables->steps.count - 1];
        last->is_tail = last->kind == STEP_CALL && !last->loops && rule_lines == 1;
    }
    parse_line line = {work->line_start, tables->steps.count, slot, rule_lines};
    TRY(add_step(work, end));
    work->line_start = tables->steps.count;
    TRY(digraph_add(work->job, &tables->lines_of, slot, tables->lines.count));
    return VEC_PUSH(work->job, tables->lines, line);
}

static educe_status add_rule(compiler *work, const grammar_rule *rule, uint32_t slot) {
    uint32_t lines = 1;
    for (size_t i = 0; i < rule->item_count; i++)
        lines += rule->items[i].kind == ITEM_COMMA || rule->items[i].kind == ITEM_AND;
    parse_step end = {.kind = grammar_rule_has(rule, ITEM_AND) ? STEP_END_CONJUNCT : STEP_END,
                      .value = work->tables->lines.count};
    for (size_t i = 0; i < rule->item_count; i++) {
        grammar_item item = rule->items[i];
        bool ends_line = item.kind == ITEM_COMMA || item.kind == ITEM_AND;
        TRY(ends_line ? end_line(work, slot, end, lines) : add_item(work, rule, item));
        slot += item.kind == ITEM_COMMA;
    }
    return end_line(work, slot, end, lines);
}

static educe_status add_slots(compiler *work) {
    const educe_grammar *grammar = work->tables->grammar;
    TRY(VEC_PUSH(work->job, work->tables->slots, (parse_slot){GRAMMAR_NONE, .dimension = 1}));
    for (uint32_t i = 0; i < grammar->nonterminals.count; i++) {
        work->first_slot[i] = work->tables->slots.count;
        uint32_t dimension = grammar->nonterminals.items[i].dimension;
        for (uint32_t k = 0; k < dimension; k++)
            TRY(VEC_PUSH(work->job, work->tables->slots, (parse_slot){i, k, dimension, false}));
    }
    return EDUCE_OK;
}

educe_status parse_tables_compile(educe_job *job, const educe_grammar *grammar, bool for_trees,
                                  parse_tables *tables) {
    tables->for_trees = for_trees;
    TRY(grammar_lower(job, grammar, &tables->grammar, &tables->gap));
    if (grammar->letters.unit == EDUCE_GRAMMAR_LAMBDA) {
        AUTO(grammar_release) educe_grammar *terms = TAKE(tables->grammar);
        TRY(grammar_lower_lambda(job, terms, &tables->grammar));
    }
    grammar = tables->grammar;
    tables->has_spans =
        unit_is_text(grammar->letters.unit) && marks_have_spans(&grammar->letters.lenses);
    AUTO_FREE uint32_t *first_slot = NULL;
    TRY(ALLOCATE(job, first_slot, grammar->nonterminals.count));
    compiler work = {job, tables, .first_slot = first_slot};
    for (size_t i = 0; i < grammar->rules.count && !for_trees; i++)
        if (grammar->rules.items[i].head == tables->gap)
            work.gap_rule = &grammar->rules.items[i];
    TRY(add_slots(&work));
    grammar_item start = item_call(grammar->start, REPEAT_ONCE);
    TRY(add_rule(&work, &(grammar_rule){grammar->start, 1, .items = &start}, 0));
    for (size_t i = 0; i < grammar->rules.count; i++)
        TRY(add_rule(&work, &grammar->rules.items[i], first_slot[grammar->rules.items[i].head]));
    TRY(digraph_finish(job, &tables->lines_of, tables->slots.count));
    return parse_tables_look_ahead(job, tables);
}
