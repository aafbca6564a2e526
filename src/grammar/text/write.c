/* Writes the text of docs/grammar-format.md. */
#include "grammar/text/quote.h"
#include "grammar/text/reader.h"
#include "grammar/text/write_terms.h"

enum {
    WIDEST_ALIGNED_NAME = 12
};

static void write_literal(grammar_printer *printer, const grammar_item *items, size_t count) {
    quote_items(&printer->plan->grammar->letters, items, count, printer->text);
}

static void write_class(grammar_printer *printer, uint32_t class) {
    quote_class(printer->plan->grammar, class, printer->text);
}

static const printer_dialect own_dialect = {.empty = "\"\"",
                                            .wrap_end = "\n",
                                            .wrap_begin = "| ",
                                            .has_counts = true,
                                            .literal = write_literal,
                                            .class = write_class};

/* An only child has x, y, z. Otherwise each child has a letter, and its components a number. */
static void write_variable(grammar_printer *printer, const grammar_rule *rule, grammar_item item) {
    static const char letters[] = "xyzuv";
    const size_t letter_count = strlen(letters);
    uint32_t dimension =
        printer->plan->grammar->nonterminals.items[rule->children[item.value]].dimension;
    if (rule->child_count == 1 && dimension <= letter_count)
        text_add_char(printer->text, letters[item.component]);
    else if (rule->child_count > letter_count)
        text_format(printer->text, "x%u_%u", item.value + 1, item.component + 1);
    else if (dimension == 1)
        text_add_char(printer->text, letters[item.value]);
    else
        text_format(printer->text, "%c%u", letters[item.value], item.component + 1);
}

static void write_clause(grammar_printer *printer, const grammar_rule *rule) {
    const grammar_plan *plan = printer->plan;
    text_buffer *text = printer->text;
    const grammar_nonterminal *all = plan->grammar->nonterminals.items;
    text_format(text, "%s%s(", all[rule->head].lexical ? "%token " : "", plan->names[rule->head]);
    bool is_conjunction = grammar_rule_has(rule, ITEM_AND);
    text_add_string(text, is_conjunction ? "(" : "");
    printer_sequence(printer, rule);
    text_add_string(text, is_conjunction ? "))" : ")");
    for (uint32_t i = 0; i < rule->child_count; i++) {
        text_format(text, "%s%s(", i ? ", " : " <- ", plan->names[rule->children[i]]);
        for (uint32_t k = 0; k < all[rule->children[i]].dimension; k++) {
            text_add_string(text, k ? ", " : "");
            write_variable(printer, rule, item_variable(i, k));
        }
        text_add_char(text, ')');
    }
    text_add_char(text, '\n');
}

static bool is_alternative(const grammar_plan *plan, const grammar_rule *rule) {
    if (unit_is_tree(plan->grammar->letters.unit))
        return writer_rule_is_tree(plan, rule);
    return !rule->child_count && plan->grammar->nonterminals.items[rule->head].dimension == 1;
}

static void write_head(grammar_printer *printer, uint32_t head, size_t width) {
    const educe_grammar *grammar = printer->plan->grammar;
    const grammar_nonterminal *defined = &grammar->nonterminals.items[head];
    text_buffer *text = printer->text;
    text_add_string(text, defined->lexical ? "%token " : "");
    if (unit_is_tree(grammar->letters.unit)) {
        text_add_string(text, printer->plan->names[head]);
        for (uint32_t hole = 1; hole < defined->dimension; hole++)
            text_format(text, "%sx%u", hole == 1 ? "(" : ", ", hole);
        text_add_string(text, defined->dimension > 1 ? ") -> " : " -> ");
        return;
    }
    text_format(text, "%-*s", (int)width, printer->plan->names[head]);
    if (defined->type && grammar->letters.unit == EDUCE_GRAMMAR_LAMBDA)
        text_format(text, " : %s", defined->type);
    text_add_string(text, " = ");
}

static void write_ruleless(grammar_printer *printer, uint32_t head, size_t width) {
    uint32_t dimension = printer->plan->grammar->nonterminals.items[head].dimension;
    if (dimension == 1)
        write_head(printer, head, width);
    else
        text_format(printer->text, "%s(", printer->plan->names[head]);
    for (uint32_t i = 0; i < dimension; i++)
        text_add_string(printer->text, i ? ", []" : "[]");
    text_add_string(printer->text, dimension == 1 ? "\n" : ")\n");
}

static void write_difference(grammar_printer *printer, uint32_t head, size_t width) {
    write_head(printer, head, width);
    if (plan_rule_count(printer->plan, head) == 1)
        printer_sequence(printer, plan_rule(printer->plan, head, 0));
    else
        printer_group(printer, head);
    text_add_string(printer->text, " - ");
    uint32_t taken = printer->plan->grammar->nonterminals.items[head].except;
    if (printer->plan->names[taken] || plan_rule_count(printer->plan, taken) < 2) {
        printer_operand(printer, taken);
    } else {
        text_add_char(printer->text, '(');
        printer_alternatives(printer, taken, NULL);
        text_add_char(printer->text, ')');
    }
    text_add_char(printer->text, '\n');
}

static void write_definition(grammar_printer *printer, uint32_t head, size_t width) {
    const grammar_plan *plan = printer->plan;
    size_t count = plan_rule_count(plan, head), before = printer->text->size;
    if (!count) {
        write_ruleless(printer, head, width);
        return;
    }
    if (plan->grammar->nonterminals.items[head].except != GRAMMAR_NONE) {
        write_difference(printer, head, width);
        return;
    }
    write_head(printer, head, width);
    if (printer_alternatives(printer, head, is_alternative))
        text_add_char(printer->text, '\n');
    else
        printer->text->size = before;
    for (size_t i = 0; i < count; i++)
        if (!is_alternative(plan, plan_rule(plan, head, i)))
            write_clause(printer, plan_rule(plan, head, i));
}

static void write_comment(const char *comment, text_buffer *text) {
    while (comment && *comment) {
        size_t size = strcspn(comment, "\n");
        text_add_string(text, size ? "# " : "#");
        text->failed |= !educe_write_printable(text_writer(text), comment, size);
        text_add_char(text, '\n');
        comment += size + (comment[size] == '\n');
    }
}

static void write_layout(grammar_printer *printer) {
    const educe_grammar *grammar = printer->plan->grammar;
    const grammar_layout *layout = &grammar->layout;
    text_buffer *text = printer->text;
    if (layout->skip != GRAMMAR_NONE) {
        text_add_string(text, "%skip ");
        if (printer->plan->names[layout->skip] ||
            !printer_alternatives(printer, layout->skip, NULL))
            printer_operand(printer, layout->skip);
        text_add_char(text, '\n');
    }
    for (size_t i = 0; i < layout->apart.count; i++) {
        text_add_string(text, "%apart ");
        quote_class(grammar, layout->apart.items[i].left, text);
        text_add_char(text, ' ');
        quote_class(grammar, layout->apart.items[i].right, text);
        text_add_char(text, '\n');
    }
    if (grammar_has_layout(grammar) && (layout->glued_start || layout->glued_end))
        text_format(text, "%%glue%s%s\n", layout->glued_start ? " start" : "",
                    layout->glued_end ? " end" : "");
}

static void write_indentation(const indentation *indent, text_buffer *text) {
    text_add_string(text, indent->spaced ? "%indent spaced" : "%indent");
    for (const indent_sign *sign = indent->signs; sign < indent->signs + indent->sign_count;
         sign++) {
        if (sign == indent->signs || sign->role != sign[-1].role)
            text_format(text, " %s", sign_role_names[sign->role]);
        text_add_char(text, ' ');
        quote_label(sign->text, strlen(sign->text), text);
    }
    text_add_char(text, '\n');
}

static void write_directives(grammar_printer *printer) {
    const educe_grammar *grammar = printer->plan->grammar;
    text_add_string(printer->text, "%educe grammar 1\n");
    write_comment(grammar->comment, printer->text);
    if (grammar->letters.unit != EDUCE_GRAMMAR_CHAR)
        text_format(printer->text, "%%unit %s\n", unit_name(grammar->letters.unit));
    if (grammar->nonterminals.items[grammar->start].lexical)
        text_format(printer->text, "%%start %s\n", printer->plan->names[grammar->start]);
    if (grammar->letters.lenses.indent.is_on)
        write_indentation(&grammar->letters.lenses.indent, printer->text);
    write_layout(printer);
}

/* The rules and the tokens each make a paragraph, with their defining signs in one column. */
static void write_definitions(grammar_printer *printer) {
    const grammar_plan *plan = printer->plan;
    const grammar_nonterminal *all = plan->grammar->nonterminals.items;
    const uint32_t *order = plan->order.items;
    for (size_t from = 0, end = 0; from < plan->order.count; from = end) {
        size_t width = 0;
        for (; end < plan->order.count && all[order[end]].lexical == all[order[from]].lexical;
             end++) {
            size_t size = strlen(plan->names[order[end]]);
            width = size <= WIDEST_ALIGNED_NAME ? MAX(width, size) : width;
        }
        text_add_char(printer->text, '\n');
        for (size_t i = from; i < end; i++) {
            write_comment(all[order[i]].comment, printer->text);
            write_definition(printer, order[i], width);
        }
    }
}

static void avoid_variables(const char *name, text_buffer *respelled) {
    text_add_string(respelled, name);
    text_add_string(respelled, writer_is_variable_name(name, strlen(name)) ? "_rule" : "");
}

static void avoid_marks(const char *name, text_buffer *respelled) {
    text_add_string(respelled, name);
    text_add_string(respelled, reader_is_mark_name(name) ? "_rule" : "");
}

static bool has_variables(const educe_grammar *grammar) {
    for (size_t i = 0; i < grammar->rules.count; i++)
        if (grammar->rules.items[i].child_count)
            return true;
    return unit_is_tree(grammar->letters.unit) || grammar->letters.unit == EDUCE_GRAMMAR_LAMBDA;
}

static educe_status write_text(educe_job *job, const educe_grammar *grammar, text_buffer *text) {
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    plan_naming naming = {.respell = has_variables(grammar)        ? avoid_variables
                                     : grammar_has_lenses(grammar) ? avoid_marks
                                                                   : NULL};
    TRY(grammar_plan_make(job, grammar, naming, &plan));
    grammar_printer printer = {&own_dialect, &plan, text, .variable = write_variable};
    if (unit_is_tree(grammar->letters.unit))
        printer.alternative = writer_tree;
    else if (grammar->letters.unit == EDUCE_GRAMMAR_LAMBDA)
        printer.alternative = writer_lambda;
    printer.may_ignore_case =
        unit_is_text(grammar->letters.unit) && intern_find(&plan.taken, "i", 1) == INTERN_NONE;
    write_directives(&printer);
    write_definitions(&printer);
    TRY(text_finish(job, text));
    /* The oldest format that holds the grammar, so that it opens in the most places. */
    if (grammar_has_lenses(grammar) || printer.ignored_case)
        *strchr(text->bytes, '1') = '2';
    return EDUCE_OK;
}

educe_status educe_grammar_write(educe_job *job, const educe_grammar *grammar,
                                 educe_writer writer) {
    AUTO_FREE text_buffer text = {0};
    TRY(write_text(job, grammar, &text));
    return job_write(job, writer, text.bytes, text.size);
}

educe_status educe_grammar_save(educe_job *job, const educe_grammar *grammar, const char *path) {
    AUTO_FREE text_buffer text = {0};
    TRY(write_text(job, grammar, &text));
    return educe_save(job, path, text.bytes, text.size);
}

educe_status educe_grammar_summarise(educe_job *job, const educe_grammar *grammar,
                                     educe_grammar_summary *out) {
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    TRY(grammar_plan_make(job, grammar, (plan_naming){0}, &plan));
    grammar_features features = grammar_features_of(grammar);
    *out = (educe_grammar_summary){.nonterminals = plan.order.count,
                                   .dimension = features.dimension,
                                   .copying = features.copying,
                                   .conjunctive = features.conjunctive};
    for (size_t i = 0; i < plan.order.count; i++)
        out->rules += plan_rule_count(&plan, plan.order.items[i]);
    return EDUCE_OK;
}
