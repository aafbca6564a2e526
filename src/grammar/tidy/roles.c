#include "grammar/tidy/roles.h"

enum {
    MAX_DEPTH = 3, /* of calls that are looked through */
    MAX_LEAVES = 200
};

/* The alternatives of a nonterminal, with those of the rules that it just passes on. */
typedef struct {
    row rows[MAX_LEAVES];
    size_t count;
} leaf_list;

static void gather_leaves(const sketch *drawn, const figure *whole, size_t depth, leaf_list *out) {
    for (size_t i = 0; i < whole->count && out->count < MAX_LEAVES; i++) {
        row leaf = whole->rows[i];
        const figure *passed = leaf.count == 1 ? sketch_callee(drawn, leaf.terms[0]) : NULL;
        if (passed && !(leaf.terms[0].repeat & REPEAT_PLUS) && depth < MAX_DEPTH)
            gather_leaves(drawn, passed, depth + 1, out);
        else if (leaf.count)
            out->rows[out->count++] = leaf;
    }
}

/* The first word or mark of a term, by way of the first rules of what it calls. */
static const term *first_sign(const sketch *drawn, const term *part) {
    for (size_t depth = 0; !part->look && depth < MAX_DEPTH; depth++) {
        const figure *callee = &drawn->figures[part->callee];
        if (!callee->count || !callee->rows[0].count || callee->alone & LOOK_OPERAND)
            return NULL;
        part = &callee->rows[0].terms[0];
    }
    return part->look & LOOK_LITERAL ? part : NULL;
}

static bool is_separator(term part) {
    return term_is_mark(part, ",;.|\n") && !strpbrk(part.text, "+*<");
}

/* X+, X (s X)*, (X s)* X, and the same by recursion. A separator may end it. */
static bool match_list(const sketch *drawn, uint32_t head, row tried, role *found) {
    const term *t = tried.terms;
    size_t count = tried.count;
    count -= count > 1 && t[count - 1].repeat == REPEAT_OPTIONAL;
    if (count == 1 && t[0].repeat & REPEAT_PLUS) {
        *found = (role){ROLE_LIST, NULL, t};
        return true;
    }
    if (count > 1 && count <= 3 && (t[0].callee == head) != (t[count - 1].callee == head) &&
        (count == 2 ? !((t[0].look | t[1].look) & LOOK_LITERAL) : is_separator(t[1]))) {
        *found =
            (role){ROLE_LIST, count == 3 ? &t[1] : NULL, t[0].callee == head ? &t[count - 1] : t};
        return true;
    }
    for (size_t loop = 0; loop < 2 && count == 2; loop++) {
        const figure *group = t[loop].repeat & REPEAT_PLUS ? sketch_callee(drawn, t[loop]) : NULL;
        const term *pair =
            group && group->count == 1 && group->rows[0].count == 2 ? group->rows[0].terms : NULL;
        if (pair && is_separator(pair[!loop]) &&
            !((pair[loop].look | t[!loop].look) & LOOK_LITERAL)) {
            *found = (role){ROLE_LIST, &pair[!loop], &pair[loop]};
            return true;
        }
    }
    return false;
}

static bool is_operator(const term *sign) {
    if (sign->look == LOOK_WORD)
        return !strcmp(sign->text, "and") || !strcmp(sign->text, "or");
    return strpbrk(sign->text, "+*/%<>&|^") || !strcmp(sign->text, "==") ||
           !strcmp(sign->text, "!=");
}

/* The first operator that a word, a mark or a choice of those may be, or NULL. */
static const term *operator_among(const sketch *drawn, const term *part, size_t depth) {
    const figure *choice = sketch_callee(drawn, *part);
    const term *found = part->look & LOOK_LITERAL && is_operator(part) ? part : NULL;
    for (size_t i = 0; choice && choice->is_literal && i < choice->count && !found && depth; i++)
        found = operator_among(drawn, choice->rows[i].terms, depth - 1);
    return found;
}

/* An operator that stands between operands, in the figure or in a loop or option of it. */
static const term *find_operator(const sketch *drawn, const figure *whole, bool follows_operand,
                                 size_t depth) {
    for (size_t i = 0; i < whole->count; i++)
        for (size_t k = 0; k < whole->rows[i].count; k++) {
            const term *part = &whole->rows[i].terms[k];
            const figure *callee = sketch_callee(drawn, *part);
            bool is_inside = k ? sketch_alone(drawn, part[-1]) & LOOK_OPERAND : follows_operand;
            bool is_before = k + 1 < whole->rows[i].count
                                 ? sketch_alone(drawn, part[1]) & LOOK_OPERAND
                                 : !follows_operand && depth; /* as in (X op)* X */
            const term *sign = operator_among(drawn, part, MAX_DEPTH);
            if (!sign && callee && depth < MAX_DEPTH && (part->repeat || depth) &&
                !(callee->alone & LOOK_OPERAND))
                sign = find_operator(drawn, callee, is_inside, depth + 1);
            else if (sign && !(is_inside && is_before))
                sign = NULL;
            if (sign)
                return sign;
        }
    return NULL;
}

/* What all the leaves begin with, or NULL. */
static const term *common_start(const sketch *drawn, const leaf_list *leaves) {
    const term *first = NULL;
    for (size_t i = 0; i < leaves->count; i++) {
        const term *start = leaves->rows[i].terms;
        const figure *group = sketch_callee(drawn, *start);
        const term *sign = group && group->count > 1 ? NULL : first_sign(drawn, start);
        if (!sign || start->repeat & REPEAT_OPTIONAL ||
            (first && strcmp(sign->text, first->text) != 0))
            return NULL;
        first = first ? first : sign;
    }
    return first;
}

static const term *pair_sign(row tried) {
    for (size_t k = 1; k + 1 < tried.count && k <= 2; k++)
        if (term_is_mark(tried.terms[k], ":=") || !strcmp(tried.terms[k].text, ":="))
            return &tried.terms[k];
    return NULL;
}

static role role_of_choice(const sketch *drawn, const leaf_list *leaves) {
    size_t statements = 0, pairs = 0, marked = 0;
    const term *sign = NULL;
    for (size_t i = 0; i < leaves->count; i++) {
        row leaf = leaves->rows[i];
        const term *start = first_sign(drawn, leaf.terms), *middle = pair_sign(leaf);
        bool is_ended = term_is_mark(leaf.terms[leaf.count - 1], ";\n");
        statements += leaf.count > 1 && ((start && start->look == LOOK_WORD) || is_ended || middle);
        pairs += middle && !is_ended;
        marked += start && start->look == LOOK_MARK;
        sign = sign ? sign : middle;
    }
    if (pairs && 3 * pairs >= 2 * leaves->count)
        return (role){ROLE_PAIR, sign, NULL};
    if (statements && 2 * statements >= leaves->count)
        return (role){ROLE_STATEMENTS, NULL, NULL};
    return (role){marked > 1 && marked == leaves->count ? ROLE_SUFFIX : ROLE_OTHER, NULL, NULL};
}

role role_of(const sketch *drawn, uint32_t nonterminal) {
    const figure *whole = &drawn->figures[nonterminal];
    leaf_list leaves = {.count = 0};
    role found = {ROLE_OTHER, NULL, NULL};
    gather_leaves(drawn, whole, 0, &leaves);
    if (whole->token_look || !leaves.count)
        return (role){whole->token_look ? ROLE_TOKEN : ROLE_OTHER, NULL, NULL};
    if (whole->is_literal)
        return (role){whole->alone & LOOK_MARK ? ROLE_OPERATOR : ROLE_KEYWORD,
                      first_sign(drawn, leaves.rows[0].terms), NULL};
    for (size_t i = 0; i < whole->count && whole->count <= 3; i++)
        if (match_list(drawn, nonterminal, whole->rows[i], &found))
            return found;
    found.sign = whole->alone & LOOK_OPERAND ? find_operator(drawn, whole, false, 0) : NULL;
    if (found.sign)
        return (role){ROLE_EXPRESSION, found.sign, NULL};
    const term *start = common_start(drawn, &leaves);
    row first = leaves.rows[0];
    if (start && start->look == LOOK_WORD)
        return (role){ROLE_CLAUSE, start, NULL};
    if (start && term_is_mark(*start, "([{<") && term_is_mark(first.terms[first.count - 1], ")]}>"))
        return (role){ROLE_BRACKETS, start, first.count > 2 ? &first.terms[1] : NULL};
    if (start)
        return (role){ROLE_PREFIXED, start, first.count > 1 ? &first.terms[1] : NULL};
    size_t single = 0;
    for (size_t i = 0; i < leaves.count; i++)
        single += leaves.rows[i].count == 1;
    if (single == leaves.count && (whole->alone & (LOOK_NAME | LOOK_NUMBER)) == LOOK_NAME)
        return (role){ROLE_IDENTIFIER, NULL, NULL};
    if (whole->alone & (LOOK_NUMBER | LOOK_STRING) && leaves.count == 1)
        return (role){ROLE_OTHER, NULL, NULL};
    if (whole->alone & (LOOK_NUMBER | LOOK_STRING))
        return (role){ROLE_VALUE, NULL, NULL};
    found = role_of_choice(drawn, &leaves);
    if (found.kind == ROLE_OTHER && whole->alone & LOOK_NAME)
        found.kind = ROLE_NAME;
    return found;
}

bool signs_have(const sign_list *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->signs[i]->text, text))
            return true;
    return false;
}

/* A group is called once, so the recursion is no deeper than groups are nested. */
void role_list_signs(const sketch *drawn, const bool *defined, uint32_t nonterminal,
                     sign_list *out) {
    const figure *whole = &drawn->figures[nonterminal];
    for (size_t i = 0; i < whole->count; i++)
        for (size_t k = 0; k < whole->rows[i].count && out->count < MAX_SIGNS_LISTED; k++) {
            const term *part = &whole->rows[i].terms[k];
            if (part->look & LOOK_LITERAL && !signs_have(out, part->text))
                out->signs[out->count++] = part;
            else if (!part->look && !defined[part->callee])
                role_list_signs(drawn, defined, part->callee, out);
        }
}
