/* A rule's minimal automaton, for people to look at. */
#include "rule/logic/rule_automaton.h"

#include "rule/sequence/letters/characters.h"

static bool is_one_character(const letter_test *test) {
    return test->size && seq_decode(test->text, test->size, &(uint32_t){0}) == test->size;
}

static educe_unit likely_unit(const educe_rule *rule) {
    for (size_t i = 0; i < rule->settings.count; i++)
        for (educe_unit unit = EDUCE_UNIT_BYTE; unit <= EDUCE_UNIT_BASE; unit++)
            if (strcmp(rule->settings.items[i].name, "unit") == 0 &&
                strcmp(rule->settings.items[i].value, SEQ_UNIT_NAMES[unit]) == 0)
                return unit;
    bool has_starts = false, has_longer_text = false;
    for (size_t i = 0; i < rule->store.nodes.count; i++) {
        const formula *node = rule->store.nodes.items[i];
        has_starts |= node->kind == FORMULA_STARTS;
        if (node->kind == FORMULA_LIKE || node->valued)
            return node->valued ? EDUCE_UNIT_ROW : EDUCE_UNIT_BASE;
        if (node->kind != FORMULA_TEST)
            continue;
        if (node->test->column)
            return EDUCE_UNIT_ROW;
        has_longer_text |= node->test->kind != LETTER_CLASS &&
                           (node->test->kind != LETTER_TEXT || !is_one_character(node->test));
    }
    return has_longer_text && !has_starts ? EDUCE_UNIT_LINE : EDUCE_UNIT_CHAR;
}

void educe_automaton_free(educe_automaton *freed) {
    if (!freed)
        return;
    compiled_formula_release(&freed->compiled);
    formula_store_release(&freed->store);
    free(freed);
}

void rule_automaton_release(educe_automaton **handle) {
    educe_automaton_free(*handle);
}

const letter_test *automaton_plain_test(const formula *letter) {
    return letter->kind == FORMULA_TEST && !letter->left.offset ? letter->test : NULL;
}

educe_status rule_automaton_new(educe_job *job, const educe_rule *rule,
                                const educe_compile_options *options, letter_policy letters,
                                educe_automaton **out) {
    compile_options settings = {
        .letters = letters,
        .unit = options && options->unit ? options->unit : likely_unit(rule),
        .variables = compile_variables(rule->instance_count, rule->parameter_count),
        .max_states = options ? options->max_states : 0};
    AUTO(rule_automaton_release) educe_automaton *result = NULL;
    TRY(ALLOCATE(job, result, 1));
    formula_store *store = &result->store;
    store->job = job;
    TRY(ARENA_ALLOCATE(job, &store->pool, result->variable_names, rule->variables.count));
    for (size_t i = 0; i < rule->variables.count; i++) {
        const char *name = rule->variables.items[i].name;
        TRY(ARENA_DUPLICATE(job, &store->pool, result->variable_names[i], name, strlen(name)));
    }
    const formula *prepared;
    TRY(rule_prepare(rule, settings.unit, store, &prepared));
    TRY(formula_compile(store, prepared, &settings, &result->compiled));
    store->job = NULL;
    *out = TAKE(result);
    return EDUCE_OK;
}

educe_status educe_rule_compile(educe_job *job, const educe_rule *rule,
                                const educe_compile_options *options, educe_automaton **out) {
    return rule_automaton_new(job, rule, options, LETTERS_TESTS, out);
}

educe_automaton_size educe_automaton_measure(const educe_automaton *measured) {
    const compiled_formula *compiled = &measured->compiled;
    educe_automaton_size size = {.states = compiled->machine.state_count,
                                 .letter_tests = compiled->letters.count,
                                 .variables = compiled->variable_count,
                                 .decision_nodes = compiled->machine.node_count};
    for (uint32_t state = 0; state < size.states; state++)
        size.accepting_states += compiled->machine.accepting[state];
    return size;
}
