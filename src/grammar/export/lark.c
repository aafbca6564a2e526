/* For Lark's Earley parser, its default. The only terminals are literals and one-letter classes,
 * since Lark tries just the longest match of a pattern. */
#include "grammar/export/export.h"

/* Lark multiplies out the groups and options of a rule. */
enum {
    MOST_EXPANSIONS = 32
};

/* Lark undoes \xHH before it compiles a pattern, so what is special there needs a backslash. */
static void add_letter(text_buffer *text, uint32_t letter, const char *special) {
    if (letter && letter < 0x80 && strchr(special, (int)letter))
        text_format(text, "\\%c", letter);
    else if (!printer_add_line_escape(text, letter))
        text_format(text,
                    letter >= ' ' && letter <= '~' && letter != '"' ? "%c"
                    : letter <= UINT8_MAX                           ? "\\x%02x"
                    : letter <= UINT16_MAX                          ? "\\u%04x"
                                                                    : "\\U%08x",
                    letter);
}

static void write_literal(grammar_printer *printer, const grammar_item *items, size_t count) {
    text_add_char(printer->text, '"');
    for (size_t i = 0; i < count; i++)
        add_letter(printer->text, items[i].value, "\\");
    text_add_char(printer->text, '"');
}

static void add_member(text_buffer *text, uint32_t letter) {
    add_letter(text, letter, "\\[]^-/");
}

static void write_class(grammar_printer *printer, uint32_t class) {
    text_add_string(printer->text, "/[");
    printer_foreign_ranges(printer->plan->grammar, class, add_member, printer->text);
    text_add_string(printer->text, "]/");
}

static const printer_dialect lark = {.empty = "",
                                     .wrap_end = "\n",
                                     .wrap_begin = "| ",
                                     .literal = write_literal,
                                     .class = write_class};

static size_t count_expansions(const grammar_plan *plan, uint32_t group);

static size_t count_item_expansions(const grammar_plan *plan, grammar_item item) {
    bool is_group = item.kind == ITEM_CALL && !plan->names[item.value];
    size_t inside =
        is_group && !(item.repeat & REPEAT_PLUS) ? count_expansions(plan, item.value) : 1;
    return inside + (item.repeat & REPEAT_OPTIONAL);
}

/* Up to one more than are allowed. */
static size_t count_expansions(const grammar_plan *plan, uint32_t group) {
    size_t sum = 0;
    for (size_t i = 0; i < plan_rule_count(plan, group) && sum <= MOST_EXPANSIONS; i++) {
        const grammar_rule *rule = plan_rule(plan, group, i);
        size_t product = 1;
        for (size_t k = 0; k < rule->item_count && product <= MOST_EXPANSIONS; k++)
            product *= count_item_expansions(plan, rule->items[k]);
        sum += product;
    }
    return MIN(sum, MOST_EXPANSIONS + 1);
}

/* Moves each item that would take its rule past the bound into a rule of its own. */
static educe_status bound_expansions(educe_job *job, educe_grammar *grammar) {
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    TRY(grammar_plan_make(job, grammar, (plan_naming){0}, &plan));
    AUTO_FREE VEC(grammar_rule) changed = {0};
    TRY(VEC_APPEND(job, changed, grammar->rules.items, grammar->rules.count));
    for (size_t i = 0; i < changed.count; i++) {
        grammar_item *items = NULL;
        size_t product = 1;
        TRY(grammar_edit_items(job, grammar, &changed.items[i], &items));
        for (size_t k = 0; k < changed.items[i].item_count; k++) {
            size_t factor = count_item_expansions(&plan, items[k]);
            if (product * factor <= MOST_EXPANSIONS) {
                product *= factor;
                continue;
            }
            uint32_t part = 0;
            TRY(grammar_add_nonterminal(job, grammar, "part", 1, &part));
            TRY(grammar_add_sequence(job, grammar, part, &items[k], 1));
            items[k] = item_call(part, REPEAT_ONCE);
        }
    }
    memcpy(grammar->rules.items, changed.items, changed.count * sizeof *changed.items);
    return EDUCE_OK;
}

educe_status export_lark(educe_job *job, educe_grammar *grammar, const char *name,
                         text_buffer *text) {
    (void)name;
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    TRY(export_name_start(job, grammar, "start"));
    TRY(bound_expansions(job, grammar));
    TRY(grammar_plan_make(job, grammar, (plan_naming){.respell = export_lower_case}, &plan));
    text_add_string(text, "// Exported by educe. Load it with lark.Lark(text).\n");
    if (grammar->letters.unit == EDUCE_GRAMMAR_BYTE)
        text_add_string(text, "// It is a grammar of bytes: decode the input as Latin-1.\n");
    export_definitions(&(grammar_printer){&lark, &plan, .text = text}, ": ", "\n");
    return EDUCE_OK;
}
