#include "grammar/auto/network/naming.h"

enum {
    MAX_DEPTH = 6,
    STATEMENT_SIZE = 16
};

/* What the alternatives of a pattern begin with. */
typedef struct {
    size_t count, keywords, marks, operands, longer;
    bool has_number;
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
        if ((uint8_t)marks[m][0] == text.at[0])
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
        size_t weight = MAX(lexicon_count_peers(o->pool.net->lex, core->value), 1);
        found->count += weight;
        found->longer += is_longer;
        found->has_number |= type->kind == TOKEN_NUMBER;
        found->operands += type->kind != TOKEN_LITERAL;
        found->keywords += is_keyword(type) && is_longer ? weight : 0;
        found->marks += type->kind == TOKEN_LITERAL && !is_alpha(type->example.at[0]) ? weight : 0;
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
    if (2 * found.keywords >= found.count && pattern_at(&o->pool, p)->size >= STATEMENT_SIZE)
        return "statement";
    return found.has_number ? "value" : 2 * found.marks > found.count ? "suffix" : "item";
}

/* What it is a list of, or NOTHING. */
static pattern element_of(const outline *o, pattern p) {
    const pattern_node *whole = pattern_at(&o->pool, p);
    return whole->repeat & REPEAT_PLUS ? whole->parts[0] : pattern_element(&o->pool, p);
}

/* The inside of brackets is named after their opener. */
static void name_module(const outline *o, const module *m, pattern body, text_buffer *name) {
    const network *net = o->pool.net;
    word left = m->home.left;
    if (m->is_expression || m->is_part || !left.size) {
        text_add_string(name, m->is_expression ? "expression" : m->is_part ? "statement" : "input");
    } else if (!strcmp(name_of_choice(o, body), "statement") && m->is_rich) {
        text_add_string(name, "block");
    } else {
        network_name_token(net->lex, left.at[left.size - 1], name);
        text_add_string(name, "_body");
    }
}

static const module *module_of(const outline *o, pattern body) {
    for (size_t d = 0; d < o->pool.net->module_count; d++)
        if (o->definitions.items[d] == body)
            return o->pool.net->modules[d];
    return NULL;
}

static void name_by_start(const outline *o, pattern p, text_buffer *name) {
    const lexicon *lex = o->pool.net->lex;
    const pattern_node *first = pattern_at(&o->pool, p);
    while (first->kind == PATTERN_SEQUENCE || first->kind == PATTERN_GROUP)
        first = pattern_at(&o->pool, first->parts[0]);
    if (first->kind != PATTERN_TOKEN || lex->types[first->value].kind != TOKEN_LITERAL) {
        text_add_string(name, pattern_at(&o->pool, p)->kind == PATTERN_TOKEN ? "name" : "part");
        return;
    }
    network_name_token(lex, first->value, name);
    text_add_string(name, is_alpha(lex->types[first->value].example.at[0]) ? "_part" : "");
}

static void name_pattern(const outline *o, pattern p, size_t depth, text_buffer *name) {
    const pattern_node *whole = pattern_at(&o->pool, p);
    const module *m = module_of(o, p);
    pattern element = m && (m->is_expression || m->is_part) ? NOTHING : element_of(o, p);
    if (depth < MAX_DEPTH && (whole->kind == PATTERN_CALL || whole->kind == PATTERN_NAMED)) {
        name_pattern(o, whole->count ? whole->parts[0] : o->definitions.items[whole->value],
                     depth + 1, name);
    } else if (depth < MAX_DEPTH && element != NOTHING) {
        name_pattern(o, element, depth + 1, name);
        text_add_string(name, "_list");
    } else if (m) {
        name_module(o, m, p, name);
    } else if (whole->kind == PATTERN_CHOICE) {
        text_add_string(name, name_of_choice(o, p));
    } else {
        name_by_start(o, p, name);
    }
}

void network_name_pattern(const outline *o, pattern p, text_buffer *name) {
    name_pattern(o, p, 0, name);
}
