/* Each definition has a noun, from its role. The first with a noun gets that as its name. The
 * others get a qualifier too: what they have that the first lacks, a word that stands before them,
 * or the name of their caller. Only if all those are taken does the writer add a number. */
#include "grammar/tidy/names.h"

#include "grammar/tidy/roles.h"

#include <stdio.h>

enum {
    LONGEST_NAME = 40,
    NAME_ROOM = 2 * LONGEST_NAME + 2,

    LEAST_COPIED_SIGNS = 3,
    MAX_DEPTH = 4 /* of lists of lists */
};

typedef struct {
    char text[NAME_ROOM];
} label;

typedef struct {
    role role;
    label noun;
    uint32_t original; /* the definition that it is a copy of, or GRAMMAR_NONE */
    label difference;  /* from that, as in statement_with_break */
    sign_list signs;
    uint32_t caller;           /* the first definition that calls it, or GRAMMAR_NONE */
    bool is_passed_on;         /* as a whole alternative of that */
    const term *before, *lead; /* the sign before that call, and the first word of its rule */
    bool is_named;
} subject;

typedef struct {
    educe_job *job;
    educe_grammar *grammar;
    const bool *defined;
    sketch drawn;
    subject *subjects;
    interner taken;
    vec_u32 owners; /* of those names */
} namer;

/* A name, and the signs or words that call for it. */
typedef struct {
    const char *name, *cues;
} naming;

static const naming MARKS[] = {
    {"paren", "()"},   {"bracket", "[]"},      {"brace", "{}"},    {"angle", "<>"},
    {"dot", "."},      {"equals", "="},        {"comma", ","},     {"colon", ":"},
    {"dash", "-"},     {"star", "*"},          {"hash", "#"},      {"at", "@"},
    {"dollar", "$"},   {"percent", "%"},       {"ampersand", "&"}, {"slash", "/"},
    {"escape", "\\"},  {"query", "?"},         {"bang", "!"},      {"plus", "+"},
    {"bar", "|"},      {"semicolon", ";"},     {"caret", "^"},     {"tilde", "~"},
    {"quoted", "\"`"}, {"single_quoted", "'"}, {"line", "\n"}};

static const naming LEVELS[] = {{"disjunction", " or || "},
                                {"conjunction", " and && "},
                                {"comparison", " < > <= >= == != <> <=> <= <> "},
                                {"sum", " + - +- "},
                                {"product", " * / % */ %*/ "},
                                {"power", " ^ ** "}};

static const naming WORDS[] = {{"constant", " true false null nil none "},
                               {"type", " int integer char float double bool boolean void "},
                               {"modifier", " static const public private extern "},
                               {"operator", " and or not "}};

static void namer_release(namer *n) {
    sketch_release(&n->drawn);
    free(n->subjects);
    interner_release(&n->taken);
    free(n->owners.items);
}

static label label_of(const char *text) {
    label made;
    snprintf(made.text, sizeof made.text, "%s", text);
    return made;
}

/* Empty unless there are both. */
static label join(const char *first, const char *second) {
    label made = {""};
    if (*first && *second && strlen(first) + strlen(second) < LONGEST_NAME)
        snprintf(made.text, sizeof made.text, "%s_%s", first, second);
    return made;
}

static label or_else(label first, const char *second) {
    return *first.text ? first : label_of(second);
}

static const char *look_up(const naming *table, size_t count, const char *text) {
    char cue[NAME_ROOM + 2];
    snprintf(cue, sizeof cue, " %s ", text);
    for (size_t i = 0; i < count; i++)
        if (strstr(table[i].cues, cue))
            return table[i].name;
    return "";
}

static label name_of_mark(const char *text) {
    for (size_t i = 0; i < COUNT_OF(MARKS) && *text; i++)
        if (strchr(MARKS[i].cues, *text))
            return label_of(strcmp(text, "...") ? MARKS[i].name : "dots");
    return label_of("");
}

/* Empty for NULL. */
static label name_of_sign(const term *sign) {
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

static void note_calls(namer *n, uint32_t owner, uint32_t head, const term *lead, bool is_whole) {
    const figure *whole = &n->drawn.figures[head];
    for (size_t i = 0; i < whole->count; i++) {
        const term *before = NULL, *first = lead;
        for (size_t k = 0; k < whole->rows[i].count; k++) {
            const term *part = &whole->rows[i].terms[k];
            bool is_all = is_whole && whole->rows[i].count == 1 && !(part->repeat & REPEAT_PLUS);
            subject *called = part->callee == GRAMMAR_NONE ? NULL : &n->subjects[part->callee];
            if (called && called->caller == GRAMMAR_NONE && part->callee != owner) {
                called->caller = owner;
                called->is_passed_on = is_all;
                called->before = before;
                called->lead = first;
                if (!n->defined[part->callee])
                    note_calls(n, owner, part->callee, first, is_all);
            }
            before = part->look & LOOK_LITERAL ? part : NULL;
            first = !first && part->look == LOOK_WORD ? part : first;
        }
    }
}

static role_kind role_of_caller(const namer *n, uint32_t head) {
    uint32_t caller = n->subjects[head].caller;
    return caller == GRAMMAR_NONE ? ROLE_OTHER : n->subjects[caller].role.kind;
}

static label noun_of(const namer *n, uint32_t head, size_t depth);

static label noun_of_token(const figure *token) {
    if (token->token_look == LOOK_BLANK)
        return label_of(strspn(token->text, "\n") == strlen(token->text) ? "space" : "comment");
    if (token->token_look == LOOK_MARK)
        return label_of(*token->text == '\n' ? "line_end" : "operator");
    if (token->token_look != LOOK_NAME)
        return label_of(token->token_look == LOOK_NUMBER ? "number" : "string");
    return or_else(join(name_of_mark(token->text).text, "name"), "name");
}

static label noun_of_term(const namer *n, const term *part, size_t depth) {
    if (!part || depth > MAX_DEPTH)
        return label_of("item");
    if (part->callee != GRAMMAR_NONE)
        return noun_of(n, part->callee, depth + 1);
    return part->look & LOOK_LITERAL ? or_else(name_of_sign(part), "mark")
                                     : label_of(part->look == LOOK_NUMBER ? "digit" : "letter");
}

static bool is_one_of(label noun, const char *nouns) {
    return *look_up(&(naming){"yes", nouns}, 1, noun.text);
}

static label noun_of_list(const namer *n, role list, size_t depth) {
    label element = noun_of_term(n, list.inner, depth);
    if (is_one_of(element, " statement "))
        return label_of("block");
    if (list.sign && term_is_mark(*list.sign, "."))
        return or_else(join("dotted", element.text), "path");
    return or_else(join(element.text, "list"), "list");
}

static label noun_of_brackets(const namer *n, role brackets, size_t depth) {
    label inner = noun_of_term(n, brackets.inner, depth);
    char opener = brackets.sign->text[0];
    if (opener == '{')
        return label_of(is_one_of(inner, " block statement ")  ? "compound_statement"
                        : is_one_of(inner, " pair pair_list ") ? "object"
                                                               : "braces");
    if (opener == '[')
        return label_of(is_one_of(inner, " expression ")         ? "index"
                        : is_one_of(inner, " value value_list ") ? "array"
                                                                 : "brackets");
    if (opener == '<')
        return label_of("tag");
    return label_of(is_one_of(inner, " expression_list value_list ") ? "arguments"
                    : is_one_of(inner, " name_list ")                ? "names"
                                                                     : "group");
}

/* By an alternative that is one well-known word, or empty. */
static const char *noun_by_words(const figure *whole) {
    const char *known = "";
    for (size_t i = 0; i < whole->count && !*known; i++)
        if (whole->rows[i].count == 1 && whole->rows[i].terms->look == LOOK_WORD)
            known = look_up(WORDS, COUNT_OF(WORDS), whole->rows[i].terms->text);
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
    label first = join(name_of_sign(own.signs[0]).text, "or");
    return or_else(join(first.text, name_of_sign(own.signs[1]).text), "keyword");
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
    return or_else(join(name_of_sign(own->role.sign).text, kind), kind);
}

static label to_case(label name, bool upper) {
    for (char *at = name.text; *at; at++)
        if (upper ? *at >= 'a' && *at <= 'z' : *at >= 'A' && *at <= 'Z')
            *at ^= 0x20;
    return name;
}

static label noun_of(const namer *n, uint32_t head, size_t depth) {
    const subject *own = &n->subjects[head];
    const char *given = n->grammar->nonterminals.items[head].name;
    role found = own->role;
    if (*own->noun.text)
        return own->noun;
    if (given)
        return to_case(label_of(given), false);
    if ((found.kind == ROLE_STATEMENTS || found.kind == ROLE_NAME || found.kind == ROLE_OTHER) &&
        *noun_by_words(&n->drawn.figures[head]))
        return label_of(noun_by_words(&n->drawn.figures[head]));
    switch (found.kind) {
    case ROLE_TOKEN:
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
        return or_else(
            join(name_of_sign(found.sign).text, noun_of_term(n, found.inner, depth).text),
            "suffix");
    case ROLE_SUFFIX:
        return label_of("suffix");
    default:
        return label_of("item");
    }
}

/* Sets `is_named` if the name is free. */
static educe_status try_name(namer *n, uint32_t head, label name) {
    grammar_nonterminal *own = &n->grammar->nonterminals.items[head];
    uint32_t number;
    if (n->subjects[head].is_named || !*name.text)
        return EDUCE_OK;
    label key = to_case(name, own->lexical);
    TRY(intern(n->job, &n->taken, key.text, strlen(key.text), &number));
    if (number < n->owners.count)
        return EDUCE_OK;
    n->subjects[head].is_named = true;
    TRY(VEC_PUSH(n->job, n->owners, head));
    return grammar_set_text(n->job, n->grammar, &own->name, key.text);
}

static uint32_t first_with_noun(const namer *n, uint32_t head) {
    label key = to_case(n->subjects[head].noun, n->grammar->nonterminals.items[head].lexical);
    return n->owners.items[intern_find(&n->taken, key.text, strlen(key.text))];
}

static educe_status name_by_surroundings(namer *n, uint32_t head) {
    const subject *own = &n->subjects[head];
    const figure *whole = &n->drawn.figures[head];
    const char *noun = own->noun.text;
    const sign_list signs = own->signs;
    if (whole->token_look)
        TRY(try_name(n, head,
                     join(whole->text[0] == whole->text[1] && whole->text[0] == whole->text[2]
                              ? "long"
                              : name_of_mark(whole->text).text,
                          noun)));
    if (own->role.kind == ROLE_OPERATOR && own->role.sign)
        TRY(try_name(n, head, join(look_up(LEVELS, COUNT_OF(LEVELS), own->role.sign->text), noun)));
    if (own->role.kind == ROLE_CLAUSE && signs.count > 1 && signs.signs[1]->look == LOOK_WORD) {
        label words = join(name_of_sign(signs.signs[0]).text, name_of_sign(signs.signs[1]).text);
        const char *kind = strrchr(noun, '_');
        TRY(try_name(n, head, join(words.text, kind ? kind + 1 : noun)));
    }
    if (own->is_passed_on && own->caller == first_with_noun(n, head))
        TRY(try_name(n, head, join("simple", noun)));
    if (own->before && own->before->look == LOOK_WORD)
        TRY(try_name(n, head, join(name_of_sign(own->before).text, noun)));
    TRY(try_name(n, head, join(name_of_sign(own->lead).text, noun)));
    for (int look = LOOK_WORD; look <= LOOK_MARK; look++)
        for (size_t i = 0; i < signs.count; i++)
            if (signs.signs[i]->look == look && !term_is_mark(*signs.signs[i], ",;)]}"))
                TRY(try_name(n, head, join(name_of_sign(signs.signs[i]).text, noun)));
    TRY(try_name(n, head, join(name_of_sign(own->before).text, noun)));
    if (own->caller != GRAMMAR_NONE && strcmp(n->subjects[own->caller].noun.text, noun))
        TRY(try_name(n, head, join(n->subjects[own->caller].noun.text, noun)));
    TRY(try_name(n, head, join("inner", noun)));
    return try_name(n, head, join("other", noun));
}

/* Whether a definition calls this nonterminal in its own rules. */
static bool calls(const namer *n, uint32_t head, uint32_t wanted) {
    const figure *whole = &n->drawn.figures[head];
    for (size_t i = 0; i < whole->count; i++)
        for (size_t k = 0; k < whole->rows[i].count; k++) {
            term part = whole->rows[i].terms[k];
            if (part.callee == wanted ||
                (!part.look && !n->defined[part.callee] && calls(n, part.callee, wanted)))
                return true;
        }
    return false;
}

/* A copy has the signs of its original but for one. Or it has the same, and calls a copy where the
 * original calls the original of that. Empty if it is none. */
static label difference_from(const namer *n, uint32_t head, uint32_t original) {
    const sign_list *lists[2] = {&n->subjects[head].signs, &n->subjects[original].signs};
    label found = {""};
    size_t extras = 0;
    if (n->subjects[head].role.kind != n->subjects[original].role.kind ||
        n->drawn.figures[head].is_literal ||
        MAX(lists[0]->count, lists[1]->count) > MIN(lists[0]->count, lists[1]->count) + 1)
        return found;
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < lists[side]->count; i++)
            if (!signs_have(lists[!side], lists[side]->signs[i]->text) && !extras++)
                found = join(side ? "without" : "with", name_of_sign(lists[side]->signs[i]).text);
    if (extras)
        return extras == 1 && MIN(lists[0]->count, lists[1]->count) >= LEAST_COPIED_SIGNS
                   ? found
                   : label_of("");
    for (uint32_t copy = 0; copy < n->grammar->nonterminals.count; copy++) {
        const subject *other = &n->subjects[copy];
        if (other->original != GRAMMAR_NONE && calls(n, head, copy) &&
            calls(n, original, other->original))
            return other->difference;
    }
    return found;
}

/* A token that is valid only in some places, such as `break`, makes a copy of each rule on the way.
 * Of two originals the later is the nearer, since it may be a copy itself. */
static educe_status find_copies(namer *n) {
    const grammar_nonterminal *all = n->grammar->nonterminals.items;
    for (bool found = true; found;) {
        found = false;
        for (uint32_t head = 0; head < n->grammar->nonterminals.count; head++) {
            subject *own = &n->subjects[head];
            if (!n->defined[head] || all[head].name || all[head].lexical)
                continue;
            for (uint32_t other = head; own->original == GRAMMAR_NONE && other--;) {
                if (n->defined[other] && !all[other].lexical)
                    own->difference = difference_from(n, head, other);
                own->original = *own->difference.text ? other : GRAMMAR_NONE;
                found |= *own->difference.text;
            }
            TRY(job_check(n->job));
        }
    }
    return EDUCE_OK;
}

static educe_status give_plain_names(namer *n) {
    grammar_nonterminal *all = n->grammar->nonterminals.items;
    size_t count = n->grammar->nonterminals.count;
    uint32_t start = n->grammar->start;
    for (uint32_t head = 0; head < count; head++)
        if (n->defined[head])
            n->subjects[head].noun = noun_of(n, head, 0);
    if (!all[start].name && n->subjects[start].caller == GRAMMAR_NONE &&
        n->subjects[start].role.kind != ROLE_VALUE &&
        n->subjects[start].role.kind != ROLE_EXPRESSION)
        n->subjects[start].noun = label_of("start");
    for (int is_given = 1; is_given >= 0; is_given--)
        for (uint32_t head = 0; head < count; head++) {
            const char *given = all[head].name;
            if (!n->defined[head] || n->subjects[head].is_named || (is_given && !given) ||
                n->subjects[head].original != GRAMMAR_NONE)
                continue;
            TRY(try_name(n, head, n->subjects[head].noun));
            all[head].name = given ? given : all[head].name;
        }
    return EDUCE_OK;
}

static educe_status give_qualified_names(namer *n) {
    size_t count = n->grammar->nonterminals.count;
    for (uint32_t head = 0; head < count; head++) {
        const subject *own = &n->subjects[head];
        if (n->defined[head] && !own->is_named && own->role.kind == ROLE_EXPRESSION &&
            own->original == GRAMMAR_NONE)
            TRY(try_name(n, head,
                         label_of(look_up(LEVELS, COUNT_OF(LEVELS), own->role.sign->text))));
    }
    for (uint32_t head = 0; head < count; head++) {
        grammar_nonterminal *own = &n->grammar->nonterminals.items[head];
        uint32_t original = n->subjects[head].original;
        if (original != GRAMMAR_NONE)
            TRY(try_name(n, head,
                         join(n->grammar->nonterminals.items[original].name,
                              n->subjects[head].difference.text)));
        if (n->defined[head])
            TRY(try_name(n, head, n->subjects[head].noun));
        if (n->defined[head] && !n->subjects[head].is_named)
            TRY(name_by_surroundings(n, head));
        if (n->defined[head] && !own->name)
            TRY(grammar_set_text(n->job, n->grammar, &own->name,
                                 to_case(n->subjects[head].noun, own->lexical).text));
        TRY(job_check(n->job));
    }
    return EDUCE_OK;
}

educe_status grammar_name_rules(educe_job *job, educe_grammar *grammar, const bool *defined) {
    AUTO(namer_release) namer n = {.job = job, .grammar = grammar, .defined = defined};
    size_t count = grammar->nonterminals.count;
    TRY(sketch_make(job, grammar, &n.drawn));
    TRY(ALLOCATE(job, n.subjects, count));
    for (uint32_t head = 0; head < count; head++)
        n.subjects[head] = (subject){
            .role = role_of(&n.drawn, head), .original = GRAMMAR_NONE, .caller = GRAMMAR_NONE};
    for (uint32_t head = 0; head < count; head++)
        if (defined[head]) {
            note_calls(&n, head, head, NULL, true);
            role_list_signs(&n.drawn, defined, head, &n.subjects[head].signs);
        }
    TRY(find_copies(&n));
    TRY(give_plain_names(&n));
    return give_qualified_names(&n);
}
