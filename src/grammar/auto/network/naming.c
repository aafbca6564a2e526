#include "grammar/auto/network/naming.h"

enum {
    MAX_DEPTH = 6
};

/* What the alternatives of a pattern begin with. */
typedef struct {
    size_t count, keywords, marks, operands, longer;
} beginnings;

void network_name_token(const lexicon *lex, uint8_t token, text_buffer *name) {
    static const char *const marks[] = {"(parens",     "[brackets", "{braces", "<angles", ".dots",
                                        "=assignment", ",comma",    ":colon",  "-dash",   "*star"};
    word text = lex->types[token].example;
    size_t before = name->size;
    for (size_t i = 0; i < text.size; i++)
        if (is_alpha(text.at[i]))
            text_add_char(name, (char)(text.at[i] | 0x20));
    for (size_t m = 0; m < COUNT_OF(marks) && name->size == before; m++)
        if (marks[m][0] == text.at[0])
            text_add_string(name, marks[m] + 1);
    if (name->size == before)
        text_add_string(name, "mark");
}

/* Looks through names, calls and repeats. */
static const pattern_node *core_of(const outline *o, pattern p) {
    const pattern_node *core = pattern_at(&o->pool, p);
    for (size_t depth = 0; depth < MAX_DEPTH; depth++)
        if (core->kind == PATTERN_CALL)
            core = pattern_at(&o->pool, o->definitions.items[core->value]);
        else if (core->kind == PATTERN_NAMED || core->kind == PATTERN_REPEAT)
            core = pattern_at(&o->pool, core->parts[0]);
    return core;
}

static void survey(const outline *o, pattern p, bool is_longer, size_t depth, beginnings *found) {
    const pattern_node *core = core_of(o, p);
    if (core->kind == PATTERN_TOKEN) {
        const token_type *type = &o->pool.net->lex->types[core->value];
        found->count++;
        found->longer += is_longer;
        found->operands += type->kind != TOKEN_LITERAL;
        found->keywords +=
            type->kind == TOKEN_LITERAL && is_alpha(type->example.at[0]) && is_longer;
        found->marks += type->kind == TOKEN_LITERAL && !is_alpha(type->example.at[0]);
    }
    bool is_choice = core->kind == PATTERN_CHOICE;
    for (size_t i = 0; i < (is_choice ? core->count : MIN(core->count, 1)) && depth < MAX_DEPTH;
         i++)
        survey(o, core->parts[i], is_longer || !is_choice, depth + 1, found);
}

static const char *name_of_choice(const outline *o, pattern p) {
    beginnings found = {0};
    survey(o, p, false, 0, &found);
    if (!found.longer)
        return 2 * found.marks > found.count ? "operator" : found.operands ? "literal" : "keyword";
    if (2 * found.keywords >= found.count)
        return "statement";
    return 2 * found.marks > found.count && found.operands < 2 ? "suffix"
           : found.operands > 1                                ? "value"
                                                               : "item";
}

/* Whether it has a choice of operators, short of calls and groups. */
static bool has_operators(const outline *o, pattern p, size_t depth) {
    const pattern_node *whole = pattern_at(&o->pool, p);
    if (whole->kind == PATTERN_CHOICE && whole->count > 2 &&
        !strcmp(name_of_choice(o, p), "operator"))
        return true;
    for (size_t i = 0; i < whole->count && whole->kind != PATTERN_GROUP && depth < MAX_DEPTH; i++)
        if (has_operators(o, whole->parts[i], depth + 1))
            return true;
    return false;
}

/* What it is a list of, or NOTHING. */
static pattern element_of(const outline *o, pattern p) {
    const pattern_pool *pool = &o->pool;
    const pattern_node *first = pattern_at(pool, pattern_first(pool, p)),
                       *last = pattern_at(pool, pattern_last(pool, p));
    if (first->repeat & REPEAT_PLUS && (first == last || pattern_at(pool, p)->count == 2))
        return first->parts[0];
    if (last->repeat == REPEAT_STAR && pattern_last(pool, last->parts[0]) == pattern_first(pool, p))
        return pattern_first(pool, p);
    return NOTHING;
}

static bool name_module(const outline *o, pattern p, text_buffer *name) {
    const network *net = o->pool.net;
    for (size_t d = 0; d < net->module_count; d++) {
        word left = net->modules[d]->home.left;
        if (o->definitions.items[d] != p)
            continue;
        if (has_operators(o, p, 0) || !left.size) {
            text_add_string(name, has_operators(o, p, 0) ? "expression" : "input");
        } else if (!strcmp(name_of_choice(o, p), "statement")) {
            text_add_string(name, net->modules[d]->is_part ? "statement" : "block");
        } else {
            network_name_token(net->lex, left.at[left.size - 1], name);
            text_add_string(name, "_body");
        }
        return true;
    }
    return false;
}

static void name_pattern(const outline *o, pattern p, size_t depth, text_buffer *name) {
    const pattern_node *whole = pattern_at(&o->pool, p), *first = whole;
    pattern element = element_of(o, p);
    while (first->kind == PATTERN_SEQUENCE || first->kind == PATTERN_GROUP)
        first = pattern_at(&o->pool, first->parts[0]);
    if (depth < MAX_DEPTH && (whole->kind == PATTERN_CALL || whole->kind == PATTERN_NAMED)) {
        name_pattern(o, whole->count ? whole->parts[0] : o->definitions.items[whole->value],
                     depth + 1, name);
    } else if (depth < MAX_DEPTH && element != NOTHING && !has_operators(o, p, 0)) {
        name_pattern(o, element, depth + 1, name);
        text_add_char(name, 's');
    } else if (name_module(o, p, name)) {
        return;
    } else if (whole->kind == PATTERN_CHOICE) {
        text_add_string(name, name_of_choice(o, p));
    } else if (first->kind == PATTERN_TOKEN &&
               o->pool.net->lex->types[first->value].kind == TOKEN_LITERAL) {
        network_name_token(o->pool.net->lex, first->value, name);
        text_add_string(
            name, is_alpha(o->pool.net->lex->types[first->value].example.at[0]) ? "_part" : "");
    } else {
        text_add_string(name, whole->kind == PATTERN_TOKEN ? "name" : "part");
    }
}

void network_name_pattern(const outline *o, pattern p, text_buffer *name) {
    name_pattern(o, p, 0, name);
}
