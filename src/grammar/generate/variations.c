#include "grammar/generate/variations.h"

static educe_status add_kinds(educe_job *job, educe_grammar *grammar, const letter_kinds *kinds,
                              uint32_t group, uint32_t class) {
    for (size_t kind = 0; kind < kinds->examples.count; kind++) {
        grammar_item example = item_token(kinds->examples.items[kind]);
        if (grammar_class_has(grammar_class_of(grammar, class), example.value))
            TRY(grammar_add_sequence(job, grammar, group, &example, 1));
    }
    return EDUCE_OK;
}

static educe_status vary_item(educe_job *job, educe_grammar *grammar, const letter_kinds *kinds,
                              bool lexical, grammar_item *item) {
    grammar_item once = {.kind = item->kind, .value = item->value};
    uint32_t group;
    if (item->kind == ITEM_CLASS) {
        TRY(grammar_add_group(job, grammar, true, &group));
        TRY(add_kinds(job, grammar, kinds, group, item->value));
        once = item_call(group, REPEAT_ONCE);
    }
    if (item->repeat) {
        TRY(grammar_add_group(job, grammar, lexical, &group));
        size_t least = !(item->repeat & REPEAT_OPTIONAL), most = item->repeat & REPEAT_PLUS ? 2 : 1;
        for (size_t count = least; count <= most; count++)
            TRY(grammar_add_sequence(job, grammar, group, (grammar_item[]){once, once}, count));
        once = item_call(group, REPEAT_ONCE);
    }
    once.glued = item->glued;
    *item = once;
    return EDUCE_OK;
}

educe_status grammar_spell_out_variations(educe_job *job, const educe_grammar *grammar,
                                          const letter_kinds *kinds, bool with_exceptions,
                                          size_t max_rules, educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *varied = NULL;
    TRY(grammar_copy(job, grammar, &varied));
    for (size_t i = 0; i < grammar->rules.count && varied->rules.count < max_rules; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        grammar_item *items = NULL;
        TRY(grammar_edit_items(job, varied, &varied->rules.items[i], &items));
        for (size_t k = 0; k < rule->item_count && varied->rules.count < max_rules; k++)
            if (items[k].kind == ITEM_CLASS || items[k].repeat)
                TRY(vary_item(job, varied, kinds, grammar->nonterminals.items[rule->head].lexical,
                              &items[k]));
    }
    for (uint32_t token = 0; with_exceptions && token < grammar->nonterminals.count; token++) {
        grammar_item excepted = item_call(grammar->nonterminals.items[token].except, REPEAT_ONCE);
        varied->nonterminals.items[token].except = GRAMMAR_NONE;
        if (excepted.value != GRAMMAR_NONE)
            TRY(grammar_add_sequence(job, varied, token, &excepted, 1));
    }
    *out = TAKE(varied);
    return EDUCE_OK;
}
