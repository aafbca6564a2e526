#include "grammar/tidy/nouns.h"

#include <stdio.h>

static const naming MARKS[] = {
    {"paren", "()"},   {"bracket", "[]"},      {"brace", "{}"},    {"angle", "<>"},
    {"dot", "."},      {"equals", "="},        {"comma", ","},     {"colon", ":"},
    {"dash", "-"},     {"star", "*"},          {"hash", "#"},      {"at", "@"},
    {"dollar", "$"},   {"percent", "%"},       {"ampersand", "&"}, {"slash", "/"},
    {"escape", "\\"},  {"query", "?"},         {"bang", "!"},      {"plus", "+"},
    {"bar", "|"},      {"semicolon", ";"},     {"caret", "^"},     {"tilde", "~"},
    {"quoted", "\"`"}, {"single_quoted", "'"}, {"line", "\n"}};

static const naming WORDS[] = {{"constant", " true false null nil none "},
                               {"type", " int integer char float double bool boolean void "},
                               {"modifier", " static const public private extern "},
                               {"operator", " and or not "}};

label label_of(const char *text) {
    label made;
    snprintf(made.text, sizeof made.text, "%s", text);
    return made;
}

label label_join(const char *first, const char *second) {
    label made = {""};
    if (*first && *second && strlen(first) + strlen(second) < LONGEST_NAME)
        snprintf(made.text, sizeof made.text, "%s_%s", first, second);
    return made;
}

static label or_else(label first, const char *second) {
    return *first.text ? first : label_of(second);
}

const char *naming_look_up(const naming *table, size_t count, const char *text) {
    char cue[NAME_ROOM + 2];
    snprintf(cue, sizeof cue, " %s ", text);
    for (size_t i = 0; i < count; i++)
        if (strstr(table[i].cues, cue))
            return table[i].name;
    return "";
}

label name_of_mark(const char *text) {
    for (size_t i = 0; i < COUNT_OF(MARKS) && *text; i++)
        if (strchr(MARKS[i].cues, *text))
            return label_of(strcmp(text, "...") ? MARKS[i].name : "dots");
    return label_of("");
}

label name_of_sign(const term *sign) {
    label made = {""};
    if (!sign || sign->look != LOOK_WORD)
        return sign ? name_of_mark(sign->text) : made;
    size_t size = 0;
    for (const char *at = sign->text; *at; at++)
        if ((*at >= 'a' && *at <= 'z') || (size && *at >= '0' && *at <= '9'))
            made.text[size++] = *at;
        else if (size && at[1])
            made.text[size++] = '_';
    return made;
}

static role_kind role_of_caller(const namer *n, uint32_t head) {
    uint32_t caller = n->subjects[head].caller;
    return caller == GRAMMAR_NONE ? ROLE_OTHER : n->subjects[caller].role.kind;
}

static label noun_of_token(const figure *token) {
    if (token->token_look == LOOK_BLANK)
        return label_of(strspn(token->text, "\n") == strlen(token->text) ? "space" : "comment");
    if (token->token_look == LOOK_MARK)
        return label_of(*token->text == '\n' ? "line_end" : "operator");
    if (token->token_look != LOOK_NAME)
        return label_of(token->token_look == LOOK_NUMBER ? "number" : "string");
    return or_else(label_join(name_of_mark(token->text).text, "name"), "name");
}

label label_head_word(label noun) {
    const char *last = strrchr(noun.text, '_');
    return last ? label_of(last + 1) : noun;
}

static label noun_of_term(const namer *n, const term *part, size_t depth) {
    if (!part || depth > MAX_DEPTH)
        return label_of("item");
    if (part->callee != GRAMMAR_NONE)
        return noun_of(n, part->callee, depth + 1);
    return part->look & LOOK_LITERAL ? or_else(name_of_sign(part), "mark")
                                     : label_of(part->look == LOOK_NUMBER ? "digit" : "letter");
}

bool label_is_one_of(label noun, const char *nouns) {
    return *naming_look_up(&(naming){"yes", nouns}, 1, noun.text);
}

static label noun_of_list(const namer *n, role list, size_t depth) {
    label element = label_head_word(noun_of_term(n, list.inner, depth));
    element = label_is_one_of(element, " list ") ? label_of("group") : element;
    if (label_is_one_of(element, " statement "))
        return label_of("block");
    if (list.sign && term_is_mark(*list.sign, "."))
        return or_else(label_join("dotted", element.text), "path");
    return or_else(label_join(element.text, "list"), "list");
}

static label noun_of_brackets(const namer *n, role brackets, size_t depth) {
    label inner = noun_of_term(n, brackets.inner, depth);
    char opener = brackets.sign->text[0];
    if (opener == '{')
        return label_of(label_is_one_of(inner, " block statement ")  ? "compound_statement"
                        : label_is_one_of(inner, " pair pair_list ") ? "object"
                                                                     : "braces");
    if (opener == '[')
        return label_of(label_is_one_of(inner, " expression ")         ? "index"
                        : label_is_one_of(inner, " value value_list ") ? "array"
                                                                       : "brackets");
    if (opener == '<')
        return label_of("tag");
    return label_of(label_is_one_of(inner, " expression_list value_list ") ? "arguments"
                    : label_is_one_of(inner, " name_list ")                ? "names"
                                                                           : "group");
}

/* By an alternative that is one well-known word, or empty. */
static const char *noun_by_words(const figure *whole) {
    const char *known = "";
    for (size_t i = 0; i < whole->count && !*known; i++)
        if (whole->rows[i].count == 1 && whole->rows[i].terms->look == LOOK_WORD)
            known = naming_look_up(WORDS, COUNT_OF(WORDS), whole->rows[i].terms->text);
    return known;
}

static label noun_of_literals(const namer *n, uint32_t head) {
    sign_list own = {.count = 0};
    role_list_signs(&n->drawn, n->defined, head, &own);
    if (n->subjects[head].role.kind == ROLE_OPERATOR)
        return label_of(signs_have(&own, "+=") && !signs_have(&own, "+") ? "assignment_operator"
                        : signs_have(&own, "\n")                         ? "separator"
                                                                         : "operator");
    if (*noun_by_words(&n->drawn.figures[head]))
        return label_of(noun_by_words(&n->drawn.figures[head]));
    if (own.count != 2)
        return label_of("keyword");
    label first = label_join(name_of_sign(own.signs[0]).text, "or");
    return or_else(label_join(first.text, name_of_sign(own.signs[1]).text), "keyword");
}

/* Statements are what the start leads to before any keyword. Behind one, such choices are options.
 * A block within a statement has statements again, and is told by its recursion. */
static bool holds_statements(const namer *n, uint32_t head) {
    for (uint32_t at = head; at != GRAMMAR_NONE && at != n->grammar->start;
         at = n->subjects[at].caller) {
        role_kind above = role_of_caller(n, at);
        if (above == ROLE_LIST && !n->subjects[n->subjects[at].caller].role.sign)
            return true;
        if (n->subjects[at].lead && n->subjects[at].caller != n->grammar->start)
            return false;
    }
    return true;
}

static label noun_of_clause(const namer *n, uint32_t head) {
    const subject *own = &n->subjects[head];
    role_kind above = own->is_passed_on ? role_of_caller(n, head) : ROLE_OTHER;
    bool is_statement = above == ROLE_STATEMENTS && holds_statements(n, own->caller);
    const char *kind = is_statement                                      ? "statement"
                       : above == ROLE_VALUE || above == ROLE_EXPRESSION ? "expression"
                                                                         : "clause";
    return or_else(label_join(name_of_sign(own->role.sign).text, kind), kind);
}

static label noun_of_token_part(const namer *n, uint32_t head, size_t depth) {
    uint32_t whole = n->subjects[head].whole;
    bool is_excluded = n->grammar->nonterminals.items[whole].except == head;
    label first = noun_of(n, whole, depth + 1);
    first.text[strcspn(first.text, "_")] = '\0';
    return or_else(is_excluded ? label_join("not", first.text) : label_join(first.text, "part"),
                   "part");
}

label label_in_case(label name, bool upper) {
    for (char *at = name.text; *at; at++)
        if (upper ? *at >= 'a' && *at <= 'z' : *at >= 'A' && *at <= 'Z')
            *at ^= 0x20;
    return name;
}

label noun_of(const namer *n, uint32_t head, size_t depth) {
    const subject *own = &n->subjects[head];
    const char *given = n->grammar->nonterminals.items[head].name;
    role found = own->role;
    if (*own->noun.text)
        return own->noun;
    if (given)
        return label_in_case(label_of(given), false);
    if ((found.kind == ROLE_STATEMENTS || found.kind == ROLE_NAME || found.kind == ROLE_OTHER) &&
        *noun_by_words(&n->drawn.figures[head]))
        return label_of(noun_by_words(&n->drawn.figures[head]));
    switch (found.kind) {
    case ROLE_TOKEN:
        if (own->caller == GRAMMAR_NONE && own->whole != GRAMMAR_NONE && depth < MAX_DEPTH &&
            n->drawn.figures[head].token_look != LOOK_STRING)
            return noun_of_token_part(n, head, depth);
        return noun_of_token(&n->drawn.figures[head]);
    case ROLE_OPERATOR:
    case ROLE_KEYWORD:
        return noun_of_literals(n, head);
    case ROLE_LIST:
        return noun_of_list(n, found, depth);
    case ROLE_EXPRESSION:
        return label_of("expression");
    case ROLE_VALUE:
        return label_of(role_of_caller(n, head) == ROLE_EXPRESSION ? "operand" : "value");
    case ROLE_IDENTIFIER:
        return label_of("identifier");
    case ROLE_NAME:
        return label_of(n->drawn.figures[head].count > 2 ? "reference" : "name");
    case ROLE_CLAUSE:
        return noun_of_clause(n, head);
    case ROLE_STATEMENTS:
        return label_of(holds_statements(n, head) ? "statement" : "option");
    case ROLE_BRACKETS:
        return noun_of_brackets(n, found, depth);
    case ROLE_PAIR:
        return label_of(strchr(found.sign->text, '=') ? "assignment" : "pair");
    case ROLE_PREFIXED:
        return or_else(label_join(name_of_sign(found.sign).text,
                                  label_head_word(noun_of_term(n, found.inner, depth)).text),
                       "suffix");
    case ROLE_SUFFIX:
        return label_of("suffix");
    default:
        return label_of("item");
    }
}
