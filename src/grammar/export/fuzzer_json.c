/* The JSON of AFL++'s Grammar Mutator, which is the Fuzzing Book's canonical form: each "<name>"
 * has a list of alternatives, and each of those is a list of names and texts.
 *
 * The mutator is built from it. It pastes the texts into C strings, so only ASCII comes out as it
 * went in. It writes the names in capitals. And it parses with ANTLR, which allows no left
 * recursion and takes each text for a token, so here a text is one letter. */
#include "grammar/export/export.h"
#include "grammar/lower/lower.h"

enum {
    LAST_ASCII = 0x7f
};

/* Gives each class, and each letter beyond ASCII, a nonterminal with its letters of ASCII. */
static educe_status list_letters(educe_job *job, educe_grammar *grammar, bool *is_thinned) {
    AUTO(interner_release) interner sets = {0};
    uint32_t first_head = grammar->nonterminals.count;
    for (size_t i = 0, count = grammar->rules.count; i < count; i++) {
        grammar_item *items = NULL;
        TRY(grammar_edit_items(job, grammar, &grammar->rules.items[i], &items));
        for (size_t k = 0; k < grammar->rules.items[i].item_count; k++) {
            if (items[k].kind == ITEM_CALL ||
                (items[k].kind == ITEM_TOKEN && items[k].value <= LAST_ASCII))
                continue;
            grammar_range room;
            grammar_class set = grammar_item_letters(grammar, items[k], &room);
            grammar_item ascii[LAST_ASCII + 1];
            uint32_t head = 0, size = 0;
            for (uint32_t letter = 0; letter <= LAST_ASCII; letter++)
                if (grammar_class_has(set, letter))
                    ascii[size++] = item_token(letter);
            *is_thinned |= set.count && set.ranges[set.count - 1].last > LAST_ASCII;
            TRY(intern(job, &sets, ascii, size * sizeof *ascii, &head));
            items[k] = item_call(head += first_head, items[k].repeat);
            if (head < grammar->nonterminals.count)
                continue;
            TRY(grammar_add_nonterminal(job, grammar, "chars", 1, &head));
            for (size_t n = 0; n < size; n++)
                TRY(grammar_add_sequence(job, grammar, head, &ascii[n], 1));
        }
    }
    return EDUCE_OK;
}

/* The mutator takes a rule that ends in its own name for a loop over the rest of it, which few are.
 * So such a rule ends in another name for the same. */
static educe_status hide_tail_recursion(educe_job *job, educe_grammar *grammar) {
    AUTO_FREE uint32_t *aliases = NULL;
    TRY(ALLOCATE(job, aliases, grammar->nonterminals.count));
    for (size_t i = 0, count = grammar->rules.count; i < count; i++) {
        grammar_rule rule = grammar->rules.items[i];
        if (!rule.item_count || item_callee(&rule, rule.items[rule.item_count - 1]) != rule.head)
            continue;
        if (!aliases[rule.head]) {
            TRY(grammar_add_nonterminal(job, grammar, "more", 1, &aliases[rule.head]));
            TRY(grammar_add_sequence(job, grammar, aliases[rule.head],
                                     &rule.items[rule.item_count - 1], 1));
        }
        grammar_item *items = NULL;
        TRY(grammar_edit_items(job, grammar, &grammar->rules.items[i], &items));
        items[rule.item_count - 1].value = aliases[rule.head];
    }
    return EDUCE_OK;
}

static void write_rule(const grammar_plan *plan, const grammar_rule *rule, text_buffer *text) {
    text_add_char(text, '[');
    for (size_t i = 0; i < rule->item_count; i++) {
        grammar_item item = rule->items[i];
        text_add_string(text, i ? ", " : "");
        if (item.kind == ITEM_CALL)
            text_format(text, "\"<%s>\"", plan->names[item.value]);
        else
            text->failed |= !educe_write_json_string(text_writer(text), EDUCE_ENCODING_TEXT,
                                                     &(char){(char)item.value}, 1);
    }
    text_add_char(text, ']');
}

static educe_status make_rules(educe_job *job, const educe_grammar *source,
                               educe_grammar **grammar) {
    bool is_thinned = false;
    TRY(export_make_plain(job, source, grammar));
    TRY(list_letters(job, *grammar, &is_thinned));
    TRY(export_tidy(job, grammar));
    if (!(*grammar)->rules.count)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "the Grammar Mutator can write only ASCII, and no string of this grammar "
                        "is; educe's own mutator for AFL++ takes any grammar");
    if (is_thinned)
        job_notice(job, "the Grammar Mutator can write only ASCII, so this export has just those "
                        "strings of the grammar; educe's own mutator for AFL++ has all");
    TRY(grammar_loop_operators(job, *grammar));
    TRY(grammar_remove_left_recursion(job, *grammar));
    TRY(export_tidy(job, grammar));
    TRY(export_name_start(job, *grammar, "start"));
    TRY(grammar_remove_repeats(job, *grammar));
    return hide_tail_recursion(job, *grammar);
}

educe_status export_fuzzer_json(educe_job *job, const educe_grammar *source, const char *name,
                                text_buffer *text) {
    static const char *const reserved[] = {"term__", NULL}; /* its own name for a text */
    (void)name;
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    TRY(make_rules(job, source, &grammar));
    TRY(grammar_plan_make(job, grammar, (plan_naming){export_lower_case, reserved, true}, &plan));
    for (size_t i = 0; i < plan.order.count; i++) {
        uint32_t head = plan.order.items[i];
        text_format(text, "%s\n  \"<%s>\": [", i ? "," : "{", plan.names[head]);
        for (size_t k = 0; k < plan_rule_count(&plan, head); k++) {
            text_add_string(text, k ? ", " : "");
            write_rule(&plan, plan_rule(&plan, head, k), text);
        }
        text_add_char(text, ']');
    }
    text_add_string(text, "\n}\n");
    return EDUCE_OK;
}
