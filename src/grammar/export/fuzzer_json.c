/* The JSON of AFL++'s Grammar Mutator, which is the Fuzzing Book's canonical form: each "<name>"
 * has a list of alternatives, and each of those is a list of names and texts. */
#include "grammar/export/export.h"
#include "grammar/lower/lower.h"

/* A class is listed in full up to this size. Of a larger one, ASCII and some others are. */
enum {
    LARGEST_LISTED = 1024,
    SPREAD = 8
};

static size_t class_size(grammar_class set) {
    size_t size = 0;
    for (size_t i = 0; i < set.count; i++)
        size += set.ranges[i].last - set.ranges[i].first + 1;
    return size;
}

static educe_status list_class(educe_job *job, educe_grammar *grammar, uint32_t class,
                               uint32_t *head, bool *is_thinned) {
    grammar_class set = grammar_class_of(grammar, class);
    bool is_large = class_size(set) > LARGEST_LISTED;
    *is_thinned |= is_large;
    TRY(grammar_add_nonterminal(job, grammar, "chars", 1, head));
    for (size_t i = 0; i < set.count; i++) {
        uint32_t stride = is_large ? (set.ranges[i].last - set.ranges[i].first) / SPREAD + 1 : 1;
        for (uint32_t letter = set.ranges[i].first; letter <= set.ranges[i].last;
             letter += letter < 0x80 ? 1 : stride)
            TRY(grammar_add_sequence(job, grammar, *head, (grammar_item[]){item_token(letter)}, 1));
    }
    return EDUCE_OK;
}

static educe_status list_classes(educe_job *job, educe_grammar *grammar) {
    AUTO_FREE uint32_t *heads = NULL;
    bool is_thinned = false;
    TRY(ALLOCATE(job, heads, grammar->classes.keys.count + 1));
    for (size_t i = 0, count = grammar->rules.count; i < count; i++) {
        grammar_item *items = NULL;
        TRY(grammar_edit_items(job, grammar, &grammar->rules.items[i], &items));
        for (size_t k = 0; k < grammar->rules.items[i].item_count; k++) {
            if (items[k].kind != ITEM_CLASS)
                continue;
            if (!heads[items[k].value])
                TRY(list_class(job, grammar, items[k].value, &heads[items[k].value], &is_thinned));
            items[k] = item_call(heads[items[k].value], REPEAT_ONCE);
        }
    }
    if (is_thinned)
        job_notice(job,
                   "this format has no classes: of one with over %d characters it lists the "
                   "ASCII ones and a few others",
                   LARGEST_LISTED);
    return EDUCE_OK;
}

/* A text ends after a "<", so that it is never taken for a name. Returns how many items it took. */
static size_t write_text(const educe_grammar *grammar, const grammar_rule *rule, size_t from,
                         text_buffer *text) {
    AUTO_FREE text_buffer literal = {0};
    size_t end = from;
    do
        alphabet_decode(&grammar->letters, &rule->items[end].value, 1, &literal);
    while (rule->items[end++].value != '<' && end < rule->item_count &&
           rule->items[end].kind == ITEM_TOKEN);
    text->failed |= literal.failed ||
                    !educe_write_json_string(text_writer(text), educe_grammar_encoding(grammar),
                                             literal.bytes, literal.size);
    return end - from;
}

static void write_rule(const grammar_plan *plan, const grammar_rule *rule, text_buffer *text) {
    text_add_char(text, '[');
    for (size_t at = 0; at < rule->item_count;) {
        text_add_string(text, at ? ", " : "");
        if (rule->items[at].kind == ITEM_CALL)
            text_format(text, "\"<%s>\"", plan->names[rule->items[at++].value]);
        else
            at += write_text(plan->grammar, rule, at, text);
    }
    text_add_char(text, ']');
}

educe_status export_fuzzer_json(educe_job *job, educe_grammar *grammar, const char *name,
                                text_buffer *text) {
    (void)name;
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    TRY(export_name_start(job, grammar, "start"));
    TRY(grammar_remove_repeats(job, grammar));
    TRY(list_classes(job, grammar));
    TRY(grammar_plan_make(job, grammar, (plan_naming){.no_groups = true}, &plan));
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
