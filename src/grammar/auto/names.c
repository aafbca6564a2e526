#include "grammar/auto/names.h"

#include "grammar/auto/core/word.h"
#include "grammar/tidy/tidy.h"

#include <stdio.h>

enum {
    MAX_NAME_SIZE = 24,
    TINY_GROUP = 3, /* items */
    LONG_GROUP = 4  /* alternatives; so many read better as a definition than in place */
};

typedef struct {
    educe_grammar *grammar;
    grammar_index index;
    uint32_t *uses;
} namer;

static void namer_release(namer *state) {
    grammar_index_release(&state->index);
    free(state->uses);
}

static size_t rule_count(const namer *state, uint32_t head) {
    return state->index.first[head + 1] - state->index.first[head];
}

static const grammar_rule *rule_of(const namer *state, uint32_t head, size_t i) {
    return &state->grammar->rules.items[state->index.rules[state->index.first[head] + i]];
}

static bool is_letter_at(const grammar_rule *rule, size_t k, const char *among) {
    return k < rule->item_count && rule->items[k].kind == ITEM_TOKEN && rule->items[k].value &&
           rule->items[k].value < 128 && strchr(among, (int)rule->items[k].value);
}

/* The first letter or class of the first rule, a few calls deep at most. */
static bool may_begin_with(const namer *state, grammar_item item, const char *among) {
    for (size_t depth = 0; depth < 4 && item.kind == ITEM_CALL; depth++) {
        if (!rule_count(state, item.value) || !rule_of(state, item.value, 0)->item_count)
            return false;
        item = rule_of(state, item.value, 0)->items[0];
    }
    for (const char *letter = among; *letter && item.kind != ITEM_CALL; letter++)
        if (item.kind == ITEM_CLASS
                ? grammar_class_has(grammar_class_of(state->grammar, item.value), *letter)
                : item.value == (uint32_t)*letter)
            return true;
    return false;
}

static size_t leading_keyword(const grammar_rule *rule, char keyword[MAX_NAME_SIZE + 1]) {
    size_t size = 0;
    for (; size < MIN(rule->item_count, MAX_NAME_SIZE) && rule->items[size].kind == ITEM_TOKEN &&
           is_alpha(rule->items[size].value) && !rule->items[size].repeat;
         size++)
        keyword[size] = (char)(rule->items[size].value | 0x20);
    keyword[size] = '\0';
    return size;
}

static const char *name_of_sequence(const namer *state, const grammar_rule *rule) {
    if (!rule->item_count)
        return "part";
    grammar_item last = rule->items[rule->item_count - 1];
    if (is_letter_at(rule, 0, "\"'`"))
        return "string";
    if (is_letter_at(rule, 0, "([{<"))
        return is_letter_at(rule, 0, "{") ? "block" : is_letter_at(rule, 0, "<") ? "tag" : "group";
    if (last.repeat & REPEAT_PLUS)
        return rule->item_count > 1 && may_begin_with(state, last, "+-*/=<>&|^") ? "expression"
                                                                                 : "list";
    for (size_t k = 1; k + 1 < rule->item_count; k++)
        if (is_letter_at(rule, k, ":="))
            return "pair";
    return may_begin_with(state, rule->items[0], "1-") ? "number" : "part";
}

static const char *name_of_choice(const namer *state, uint32_t head) {
    size_t count = rule_count(state, head), keywords = 0, marks = 0, numbers = 0;
    for (size_t i = 0; i < count; i++) {
        const grammar_rule *rule = rule_of(state, head, i);
        char keyword[MAX_NAME_SIZE + 1];
        size_t size = leading_keyword(rule, keyword);
        keywords += size > 1 && size < rule->item_count;
        marks += rule->item_count && rule->item_count <= 3 &&
                 rule->items[rule->item_count - 1].kind != ITEM_CALL &&
                 may_begin_with(state, rule->items[0], "+-*/%=<>&|^~!.");
        numbers += rule->item_count && may_begin_with(state, rule->items[0], "01");
    }
    return numbers == count        ? "number"
           : 2 * marks > count     ? "operator"
           : 2 * keywords >= count ? "statement"
           : numbers               ? "value"
                                   : "item";
}

static educe_status name_definition(educe_job *job, namer *state, uint32_t head) {
    grammar_nonterminal *named = &state->grammar->nonterminals.items[head];
    char keyword[MAX_NAME_SIZE + 1], name[2 * MAX_NAME_SIZE];
    if (rule_count(state, head) > 1)
        snprintf(name, sizeof name, "%s", name_of_choice(state, head));
    else if (leading_keyword(rule_of(state, head, 0), keyword) > 1)
        snprintf(name, sizeof name, "%s_part", keyword);
    else
        snprintf(name, sizeof name, "%s", name_of_sequence(state, rule_of(state, head, 0)));
    for (char *letter = name; *letter && named->lexical; letter++)
        *letter = (char)(is_lower(*letter) ? other_case(*letter) : *letter);
    return grammar_set_text(job, state->grammar, &named->name, name);
}

static educe_status start_namer(educe_job *job, namer *state) {
    const educe_grammar *grammar = state->grammar;
    TRY(grammar_index_rules(job, grammar, &state->index));
    TRY(ALLOCATE(job, state->uses, grammar->nonterminals.count));
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        for (size_t k = 0; k < rule->item_count; k++) {
            uint32_t callee = rule->items[k].value;
            if (rule->items[k].kind == ITEM_CALL) /* a token in a rule always has a definition */
                state->uses[callee] += 1 + (grammar->nonterminals.items[callee].lexical &&
                                            !grammar->nonterminals.items[rule->head].lexical);
        }
    }
    state->uses[grammar->start] += 2;
    return EDUCE_OK;
}

static bool is_long_group(const namer *state, uint32_t head) {
    size_t items = 0;
    for (size_t i = 0; i < rule_count(state, head); i++)
        items += rule_of(state, head, i)->item_count;
    return rule_count(state, head) >= LONG_GROUP && items > 6 * LONG_GROUP && state->uses[head];
}

/* A literal counts as one. */
static bool is_tiny(const namer *state, uint32_t head) {
    size_t size = 0;
    for (size_t i = 0; i < rule_count(state, head); i++)
        for (size_t k = 0; k < rule_of(state, head, i)->item_count; k++) {
            grammar_item part = rule_of(state, head, i)->items[k];
            if (part.kind == ITEM_CALL && !state->grammar->nonterminals.items[part.value].name)
                return false;
            size += !part.glued;
        }
    return size <= TINY_GROUP;
}

static bool is_shared_tiny_group(const namer *state, grammar_item call) {
    const grammar_nonterminal *all = state->grammar->nonterminals.items;
    return call.kind == ITEM_CALL && state->uses[call.value] > 1 &&
           call.value != state->grammar->start && !all[call.value].name &&
           !all[call.value].lexical && is_tiny(state, call.value);
}

static educe_status copy_rules(educe_job *job, const namer *state, uint32_t from, uint32_t to) {
    for (size_t r = 0; r < rule_count(state, from); r++) {
        grammar_rule copied = *rule_of(state, from, r);
        TRY(grammar_add_sequence(job, state->grammar, to, copied.items, copied.item_count));
    }
    return EDUCE_OK;
}

/* A group is written in place only if it is called once, so each call of a tiny one gets a copy. */
static educe_status copy_tiny_groups(educe_job *job, educe_grammar *grammar) {
    AUTO(namer_release) namer state = {.grammar = grammar};
    TRY(start_namer(job, &state));
    for (size_t i = 0, count = grammar->rules.count; i < count; i++)
        for (size_t k = 0; k < grammar->rules.items[i].item_count; k++) {
            grammar_item call = grammar->rules.items[i].items[k], *items = NULL;
            if (!is_shared_tiny_group(&state, call))
                continue;
            TRY(grammar_edit_items(job, grammar, &grammar->rules.items[i], &items));
            TRY(grammar_add_group(job, grammar, false, &items[k].value));
            TRY(copy_rules(job, &state, call.value, items[k].value));
        }
    return EDUCE_OK;
}

educe_status auto_unshare_groups(educe_job *job, educe_grammar *grammar, educe_grammar **out) {
    TRY(copy_tiny_groups(job, grammar));
    return grammar_splice_groups(job, grammar, out);
}

educe_status auto_name_rules(educe_job *job, educe_grammar *grammar) {
    AUTO(namer_release) namer state = {.grammar = grammar};
    TRY(start_namer(job, &state));
    grammar_nonterminal *start = &grammar->nonterminals.items[grammar->start];
    if (!start->name && state.uses[grammar->start] == 2)
        TRY(grammar_set_text(job, grammar, &start->name, "start"));
    for (uint32_t head = 0; head < grammar->nonterminals.count; head++)
        if (!grammar->nonterminals.items[head].name && rule_count(&state, head) &&
            (state.uses[head] > 1 || is_long_group(&state, head)))
            TRY(name_definition(job, &state, head));
    return EDUCE_OK;
}
