/* The rules of string grammars: EBNF with conjunction, and Horn clauses over tuples. */
#include "grammar/text/reader.h"

enum {
    MAX_COPIES = 1000,
    MAX_VARIABLES = 1000
};

static educe_status read_name(grammar_reader *reader, grammar_items *items) {
    const lexeme *name = reader->at;
    const reader_variable *variable = reader_find_variable(reader, name);
    if (variable && reader->depth)
        return reader_fail(reader, name, "a variable cannot stand in a group");
    if (variable) {
        reader->at++;
        return VEC_PUSH(reader->job, *items, variable->item);
    }
    uint32_t callee = 0;
    TRY(reader_nonterminal(reader, &callee));
    return VEC_PUSH(reader->job, *items, item_call(callee, REPEAT_ONCE));
}

static educe_status read_group(grammar_reader *reader, grammar_items *items) {
    uint32_t group = 0;
    TRY(reader_descend(reader));
    reader->at++;
    TRY(reader_new_group(reader, &group));
    TRY(reader_choice(reader, group));
    TRY(reader_expect(reader, ')', "\")\""));
    reader->depth--;
    return VEC_PUSH(reader->job, *items, item_call(group, REPEAT_ONCE));
}

static educe_status read_atom(grammar_reader *reader, grammar_items *items) {
    bool is_read = false;
    TRY(reader_nothing(reader, items, &is_read));
    if (!is_read)
        TRY(reader_mark(reader, items, &is_read));
    if (is_read)
        return EDUCE_OK;
    uint32_t class = 0;
    switch (reader->at->kind) {
    case LEXEME_NAME:
        return read_name(reader, items);
    case LEXEME_LITERAL:
        return reader_literal(reader, items);
    case '(':
        return read_group(reader, items);
    default:
        TRY(reader_class(reader, &class));
        return VEC_PUSH(reader->job, *items, item_class(class));
    }
}

/* Replaces the items from `from` on by one without a repeat. */
static educe_status make_single(grammar_reader *reader, grammar_items *items, size_t from) {
    if (items->count == from + 1 && !items->items[from].repeat)
        return EDUCE_OK;
    uint32_t group = 0;
    TRY(reader_new_group(reader, &group));
    TRY(grammar_add_sequence(reader->job, reader->grammar, group,
                             items->count ? items->items + from : NULL, items->count - from));
    items->count = from;
    return VEC_PUSH(reader->job, *items, item_call(group, REPEAT_ONCE));
}

/* {m}, {m,n} or {m,}, after the brace: copies of the last item. */
static educe_status read_count(grammar_reader *reader, grammar_items *items) {
    uint32_t least = 0;
    TRY(reader_number(reader, MAX_COPIES, &least));
    uint32_t most = least;
    bool has_comma = reader_take(reader, ','), unbounded = has_comma && reader->at->kind == '}';
    if (has_comma && !unbounded)
        TRY(reader_number(reader, MAX_COPIES, &most));
    if (most < least)
        return reader_fail(reader, reader->at - 1, "this range runs backwards");
    grammar_item item = items->items[--items->count];
    for (uint32_t i = 0; i < most + unbounded; i++) {
        item.repeat = i < least ? REPEAT_ONCE : unbounded ? REPEAT_STAR : REPEAT_OPTIONAL;
        TRY(VEC_PUSH(reader->job, *items, item));
    }
    return reader_expect(reader, '}', "\"}\"");
}

static educe_status read_repeats(grammar_reader *reader, grammar_items *items, size_t from) {
    for (char sign; (sign = reader->at->kind) && strchr("?*+{", sign);) {
        if (items->count > from && items->items[from].kind == ITEM_VARIABLE)
            return reader_fail(reader, reader->at, "a variable cannot be repeated or optional");
        reader->at++;
        TRY(make_single(reader, items, from));
        if (sign == '{')
            TRY(read_count(reader, items));
        else
            items->items[from].repeat = sign == '?'   ? REPEAT_OPTIONAL
                                        : sign == '+' ? REPEAT_PLUS
                                                      : REPEAT_STAR;
    }
    return EDUCE_OK;
}

static bool begins_atom(const lexeme *word) {
    return word->kind == LEXEME_NAME || word->kind == LEXEME_LITERAL ||
           word->kind == LEXEME_CLASS || word->kind == LEXEME_TAG || word->kind == '(';
}

static educe_status read_sequence(grammar_reader *reader, grammar_items *items) {
    for (bool glued = false;; glued = reader_take(reader, '~')) {
        bool is_first = !items->count || items->items[items->count - 1].kind >= ITEM_COMMA;
        if (!begins_atom(reader->at)) {
            bool is_needed = glued || strchr("=|&(,", reader->at[-1].kind);
            return is_needed ? reader_unexpected(reader, "a name, a literal (\"\" for the empty "
                                                         "string), a class or a group")
                             : EDUCE_OK;
        }
        size_t from = items->count;
        TRY(read_atom(reader, items));
        TRY(read_repeats(reader, items, from));
        if (items->count > from && !is_first)
            items->items[from].glued =
                glued ||
                grammar_at_span_edge(reader->grammar, items->items[from - 1], items->items[from]);
    }
}

/* Sequences with `sign` between them, which becomes an item of the given kind. */
static educe_status read_list(grammar_reader *reader, char sign, grammar_item_kind kind,
                              grammar_items *items) {
    TRY(read_sequence(reader, items));
    while (reader_take(reader, sign)) {
        TRY(VEC_PUSH(reader->job, *items, item_mark(kind)));
        TRY(read_sequence(reader, items));
    }
    return EDUCE_OK;
}

educe_status reader_choice(grammar_reader *reader, uint32_t head) {
    AUTO_FREE grammar_items items = {0};
    do {
        const lexeme *place = reader->at;
        items.count = 0;
        TRY(read_list(reader, '&', ITEM_AND, &items));
        TRY(reader_add_rule(reader, place, head, &items, false));
    } while (reader_take(reader, '|'));
    return EDUCE_OK;
}

static educe_status declare_variable(grammar_reader *reader, grammar_item item) {
    const lexeme *name = reader->at;
    TRY(reader_expect(reader, LEXEME_NAME, "a variable"));
    if (reader_find_variable(reader, name))
        return reader_fail(reader, name, "this variable is declared twice");
    if (reader->variables.count == MAX_VARIABLES)
        return reader_fail(reader, name, "a rule may have up to %d variables", MAX_VARIABLES);
    return VEC_PUSH(reader->job, reader->variables, (reader_variable){name, item});
}

/* Reads "(x, y, ...)", the components of the next child. */
static educe_status read_variables(grammar_reader *reader) {
    uint32_t component = 0;
    TRY(reader_expect(reader, '(', "\"(\""));
    do
        TRY(declare_variable(reader, item_variable(reader->children.count, component++)));
    while (reader_take(reader, ','));
    return reader_expect(reader, ')', "\",\" or \")\"");
}

educe_status reader_holes(grammar_reader *reader) {
    return reader->at->kind == '(' ? read_variables(reader) : EDUCE_OK;
}

static educe_status read_child(grammar_reader *reader) {
    const lexeme *name = reader->at;
    uint32_t child = 0;
    size_t before = reader->variables.count;
    TRY(reader_nonterminal(reader, &child));
    TRY(read_variables(reader));
    const grammar_nonterminal *known = &reader->grammar->nonterminals.items[child];
    if (reader->variables.count - before != known->dimension)
        return reader_fail(reader, name, "%s has %u components, but %zu variables here",
                           known->name, known->dimension, reader->variables.count - before);
    return VEC_PUSH(reader->job, reader->children, child);
}

/* The body is read first, since it declares the variables. */
educe_status reader_clause(grammar_reader *reader, uint32_t head) {
    const lexeme *opening = reader->at;
    reader->at = lexeme_after_brackets(opening);
    if (reader_take(reader, LEXEME_IF)) {
        do
            TRY(read_child(reader));
        while (reader_take(reader, ','));
    }
    reader_take(reader, '.');
    if (reader->at->kind != LEXEME_END)
        return reader_unexpected(reader, reader->children.count ? "\",\"" : "\"<-\"");
    const lexeme *end = reader->at;
    AUTO_FREE grammar_items items = {0};
    reader->at = opening + 1;
    TRY(read_list(reader, ',', ITEM_COMMA, &items));
    TRY(reader_expect(reader, ')', "\",\" or \")\""));
    reader->at = end;
    return reader_add_rule(reader, opening - 1, head, &items, true);
}
