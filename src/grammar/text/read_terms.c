/* The rules of tree grammars and of abstract categorial grammars. */
#include "grammar/text/reader.h"

static educe_status label_token(grammar_reader *reader, const lexeme *place,
                                const text_buffer *label, uint32_t rank, uint32_t *token) {
    alphabet_symbol symbol = {label->bytes, label->size, rank};
    return reader_locate(reader, place,
                         alphabet_add(reader->job, &reader->grammar->letters, symbol, token));
}

static educe_status read_tree(grammar_reader *reader, grammar_items *items);

/* After each subtree of a child comes its next component. `child` is GRAMMAR_NONE for a label. */
static educe_status read_subtrees(grammar_reader *reader, grammar_items *items, uint32_t child,
                                  uint32_t *count) {
    if (!reader_take(reader, '('))
        return EDUCE_OK;
    TRY(reader_descend(reader));
    do {
        TRY(read_tree(reader, items));
        ++*count;
        if (child != GRAMMAR_NONE)
            TRY(VEC_PUSH(reader->job, *items, item_variable(child, *count)));
    } while (reader_take(reader, ','));
    reader->depth--;
    return reader_expect(reader, ')', "\",\" or \")\"");
}

static educe_status read_tree_call(grammar_reader *reader, grammar_items *items, uint32_t callee) {
    const lexeme *name = reader->at++;
    uint32_t holes = reader->grammar->nonterminals.items[callee].dimension - 1;
    uint32_t child = reader->children.count, count = 0;
    if (holes)
        TRY(VEC_PUSH(reader->job, reader->children, callee));
    TRY(VEC_PUSH(reader->job, *items,
                 holes ? item_variable(child, 0) : item_call(callee, REPEAT_ONCE)));
    TRY(read_subtrees(reader, items, child, &count));
    if (count == holes)
        return EDUCE_OK;
    return reader_fail(reader, name,
                       "%.*s has %u holes, but %u subtrees here; if it is a label, quote it",
                       (int)name->size, name->text, holes, count);
}

static size_t count_commas(const grammar_items *items) {
    size_t count = 0;
    for (size_t i = 0; i < items->count; i++)
        count += items->items[i].kind == ITEM_COMMA;
    return count;
}

static educe_status fail_holes(const grammar_reader *reader, const lexeme *place) {
    return reader_fail(reader, place, "each hole must be used once, and in order");
}

static educe_status read_tree(grammar_reader *reader, grammar_items *items) {
    const lexeme *name = reader->at;
    bool is_nothing = false;
    TRY(reader_nothing(reader, items, &is_nothing));
    if (is_nothing)
        return EDUCE_OK;
    const reader_variable *hole = reader_find_variable(reader, name);
    if (hole) {
        reader->at++;
        if ((size_t)(hole - reader->variables.items) != count_commas(items))
            return fail_holes(reader, name);
        return VEC_PUSH(reader->job, *items, item_mark(ITEM_COMMA));
    }
    if (reader_find(reader, name) != GRAMMAR_NONE)
        return read_tree_call(reader, items, reader_find(reader, name));
    AUTO_FREE text_buffer label = {0};
    size_t root = items->count;
    uint32_t rank = 0;
    TRY(reader_label(reader, &label));
    TRY(VEC_PUSH(reader->job, *items, item_token(0)));
    TRY(read_subtrees(reader, items, GRAMMAR_NONE, &rank));
    return label_token(reader, name, &label, rank, &items->items[root].value);
}

static educe_status read_lambda(grammar_reader *reader, grammar_items *items);

static educe_status read_abstraction(grammar_reader *reader, grammar_items *items) {
    size_t outer_variables = reader->variables.count, outer_depth = reader->depth;
    do {
        TRY(reader_descend(reader));
        TRY(VEC_PUSH(reader->job, reader->variables, (reader_variable){.name = reader->at}));
        TRY(reader_expect(reader, LEXEME_NAME, "a variable or \".\""));
        TRY(VEC_PUSH(reader->job, *items, item_token(TOKEN_LAMBDA)));
    } while (!reader_take(reader, '.'));
    TRY(read_lambda(reader, items));
    reader->variables.count = outer_variables;
    reader->depth = outer_depth;
    return EDUCE_OK;
}

static educe_status read_operand(grammar_reader *reader, grammar_items *items) {
    const lexeme *name = reader->at;
    bool is_nothing = false;
    TRY(reader_nothing(reader, items, &is_nothing));
    if (is_nothing)
        return EDUCE_OK;
    if (reader_take(reader, '\\'))
        return read_abstraction(reader, items);
    if (reader_take(reader, '(')) {
        TRY(reader_descend(reader));
        TRY(read_lambda(reader, items));
        reader->depth--;
        return reader_expect(reader, ')', "\")\"");
    }
    AUTO_FREE text_buffer label = {0};
    TRY(reader_label(reader, &label));
    const reader_variable *bound = reader_find_variable(reader, name);
    grammar_item item = item_call(reader_find(reader, name), REPEAT_ONCE);
    if (bound) {
        size_t level = bound - reader->variables.items;
        item = item_token(TOKEN_BOUND + reader->variables.count - 1 - level);
    } else if (item.value == GRAMMAR_NONE) {
        item.kind = ITEM_TOKEN;
        TRY(label_token(reader, name, &label, 0, &item.value));
    }
    return VEC_PUSH(reader->job, *items, item);
}

/* In Polish notation the applications of `a b c` all come first. */
static educe_status read_lambda(grammar_reader *reader, grammar_items *items) {
    size_t from = items->count, applications = 0;
    TRY(read_operand(reader, items));
    for (; !strchr("|)", reader->at->kind); applications++)
        TRY(read_operand(reader, items));
    size_t moved = items->count - from;
    TRY(VEC_RESIZE(reader->job, *items, items->count + applications));
    memmove(items->items + from + applications, items->items + from, moved * sizeof *items->items);
    while (applications--)
        items->items[from + applications] = item_token(TOKEN_APPLY);
    return EDUCE_OK;
}

educe_status reader_terms(grammar_reader *reader, uint32_t head) {
    bool is_lambda = reader->grammar->letters.unit == EDUCE_GRAMMAR_LAMBDA;
    AUTO_FREE grammar_items items = {0};
    do {
        const lexeme *place = reader->at;
        items.count = reader->children.count = 0;
        TRY(is_lambda ? read_lambda(reader, &items) : read_tree(reader, &items));
        if (count_commas(&items) != reader->variables.count && !lexeme_is(place, "[]"))
            return fail_holes(reader, place);
        TRY(reader_add_rule(reader, place, head, &items, true));
    } while (reader_take(reader, '|'));
    return EDUCE_OK;
}
