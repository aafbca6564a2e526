#include "grammar/text/write_terms.h"

#include "grammar/form/notation.h"
#include "grammar/text/quote.h"
#include "grammar/text/reader.h"

#define CALL_MARK (UINT32_C(1) << 31)

bool writer_is_variable_name(const char *name, size_t size) {
    return size && name[0] && strchr("xyzuv", name[0]) &&
           1 + strspn(name + 1, "0123456789_") == size;
}

static bool is_name(const char *label, size_t size) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return size && label[0] > '9' && strspn(label, letters) == size;
}

static void write_label(const grammar_printer *printer, uint32_t token, text_buffer *text) {
    const alphabet *letters = &printer->plan->grammar->letters;
    alphabet_symbol symbol = alphabet_symbol_of(letters, token);
    bool may_be_hole = unit_is_tree(letters->unit) && symbol.size > 1 &&
                       writer_is_variable_name(symbol.label, symbol.size);
    if (is_name(symbol.label, symbol.size) && !may_be_hole &&
        intern_find(&printer->plan->taken, symbol.label, symbol.size) == INTERN_NONE)
        text_add(text, symbol.label, symbol.size);
    else
        quote_label(symbol.label, symbol.size, text);
}

/* Walks a rule as a tree, and prints it unless `printer` is NULL. */
typedef struct {
    const grammar_plan *plan;
    const grammar_rule *rule;
    grammar_printer *printer;
    size_t at;
    uint32_t holes;
} tree_walk;

static void walk_write(const tree_walk *walk, const char *text) {
    if (walk->printer)
        text_add_string(walk->printer->text, text);
}

static bool take_component(tree_walk *walk, uint32_t child, uint32_t component) {
    if (walk->at == walk->rule->item_count)
        return false;
    grammar_item item = walk->rule->items[walk->at++];
    return item.kind == ITEM_VARIABLE && item.value == child && item.component == component;
}

static bool walk_tree(tree_walk *walk, size_t depth) {
    const educe_grammar *grammar = walk->plan->grammar;
    if (walk->at == walk->rule->item_count || depth >= READER_MAX_DEPTH)
        return false;
    grammar_item item = walk->rule->items[walk->at++];
    uint32_t subtrees = 0;
    if (item.repeat || item.component || item.kind == ITEM_AND)
        return false;
    if (item.kind == ITEM_COMMA) {
        if (walk->printer)
            text_format(walk->printer->text, "x%u", ++walk->holes);
    } else if (item.kind == ITEM_TOKEN) {
        subtrees = alphabet_rank(&grammar->letters, item.value);
        if (walk->printer)
            write_label(walk->printer, item.value, walk->printer->text);
    } else {
        uint32_t callee = item.kind == ITEM_CALL ? item.value : walk->rule->children[item.value];
        subtrees = grammar->nonterminals.items[callee].dimension - 1;
        walk_write(walk, walk->plan->names[callee]);
    }
    for (uint32_t i = 1; i <= subtrees; i++) {
        walk_write(walk, i == 1 ? "(" : ", ");
        if (!walk_tree(walk, depth + 1) ||
            (item.kind == ITEM_VARIABLE && !take_component(walk, item.value, i)))
            return false;
    }
    walk_write(walk, subtrees ? ")" : "");
    return true;
}

bool writer_rule_is_tree(const grammar_plan *plan, const grammar_rule *rule) {
    tree_walk walk = {.plan = plan, .rule = rule};
    return !grammar_rule_copies(plan->grammar, rule) && walk_tree(&walk, 0) &&
           walk.at == rule->item_count;
}

void writer_tree(grammar_printer *printer, const grammar_rule *rule) {
    walk_tree(&(tree_walk){.plan = printer->plan, .rule = rule, .printer = printer}, 0);
}

static void write_constant(const void *user, uint32_t token, text_buffer *text) {
    const grammar_printer *printer = user;
    if (token & CALL_MARK)
        text_add_string(text, printer->plan->names[token & ~CALL_MARK]);
    else
        write_label(printer, token, text);
}

void writer_lambda(grammar_printer *printer, const grammar_rule *rule) {
    AUTO_FREE uint32_t *term = malloc(rule->item_count * sizeof *term);
    printer->text->failed |= !term;
    if (!term)
        return;
    for (size_t i = 0; i < rule->item_count; i++)
        term[i] = rule->items[i].value | (rule->items[i].kind == ITEM_CALL ? CALL_MARK : 0);
    notation_write_lambda(&printer->plan->grammar->letters, term, rule->item_count, write_constant,
                          printer, printer->text);
}
