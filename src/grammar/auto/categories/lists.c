/* A part of a rule that follows its like, and may be left out and doubled, is an item of a list:
 * `L = item | L separator L`, where the separator may be nothing. */
#include "grammar/auto/categories/learner.h"

enum {
    REPETITIONS_TRIED = 4
};

static bool are_alike(category_learner *l, span a, span b) {
    for (size_t i = 0; i < a.size; i++) {
        symbol low = MIN(a.at[i], b.at[i]), high = MAX(a.at[i], b.at[i]);
        if (low != high && !span_equal(FULLEST(&l->g, ONE(low)), FULLEST(&l->g, ONE(high))) &&
            !(is_category(high) && learner_derives(l, high, ONE(low))))
            return false;
    }
    return true;
}

static bool is_well_nested(category_learner *l, span part) {
    for (size_t end = 1; end <= part.size; end++)
        if (weight_is_negative(span_weight(&l->lex, span_to(part, end))))
            return false;
    return !span_weight(&l->lex, part);
}

/* The repeated part is [from, to), and the first item ends where it begins. */
static bool try_list(category_learner *l, production rule, size_t from, size_t to,
                     size_t separated) {
    span body = body_of(&rule), repeated = span_part(body, from, to);
    span separator = span_to(repeated, separated), next = span_from(repeated, separated);
    if (next.size > from || !next.size || !is_well_nested(l, repeated))
        return false;
    span before = span_to(body, from - next.size), after = span_from(body, to);
    span first = span_part(body, before.size, from);
    size_t index = rules_find(&l->g, rule.head, body);
    if (index == SIZE_MAX || !are_alike(l, first, next) ||
        (!before.size && !after.size && span_has(repeated, rule.head)))
        return false;
    l->g.rules.items[index].is_off = true;
    bool may_be_left_out = learner_derives(l, rule.head, JOIN(before, first, after));
    l->g.rules.items[index].is_off = false;
    phrase longer = phrase_of(span_to(body, from));
    for (size_t i = 0; i < REPETITIONS_TRIED; i++)
        phrase_add(&longer, repeated);
    if (!may_be_left_out ||
        !trial_holds(l, (claim){rule.head, JOIN(span_of(&longer), after), 0, true, true}))
        return false;
    symbol name = learner_new_category(l);
    phrase bodies[] = {phrase_of(first), phrase_of(next),
                       phrase_of(JOIN(ONE(name), separator, ONE(name)))};
    opening_place place = {rule.head, context_of(before, after)};
    if (!invent_adopt(l, name, &(vec_phrases){bodies, COUNT_OF(bodies), 0}, &place, 1))
        return false;
    return true;
}

static bool may_separate(const category_learner *l, symbol token) {
    return !is_category(token) && !bits_get(l->starters, token) && !kind_of(&l->lex, token)->weight;
}

/* Lists with a separator go first, and of either sort those with the shortest items. */
bool lists_find(category_learner *l, production rule) {
    span body = body_of(&rule);
    if (rule.scope || !rules_category(&l->g, rule.head)->has_home)
        return false;
    for (size_t separated = 2; separated--;)
        for (size_t size = 1; size < body.size; size++)
            for (size_t from = 1; from + size <= body.size; from++)
                if ((!separated || may_separate(l, body.at[from])) &&
                    try_list(l, rule, from, from + size, separated))
                    return true;
    return false;
}
