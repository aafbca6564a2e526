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

static bool may_repeat(category_learner *l, production rule, size_t from, size_t to) {
    span body = body_of(&rule), repeated = span_part(body, from, to), after = span_from(body, to);
    size_t index = rules_find(&l->g, rule.head, body);
    if (index == SIZE_MAX || !span_is_well_nested(&l->lex, repeated))
        return false;
    l->g.rules.items[index].is_off = true;
    bool may_be_left_out = learner_derives(l, rule.head, JOIN(span_to(body, from), after));
    l->g.rules.items[index].is_off = false;
    phrase longer = phrase_of(span_to(body, from));
    for (size_t i = 0; i < REPETITIONS_TRIED; i++)
        phrase_add(&longer, repeated);
    phrase_add(&longer, after);
    return may_be_left_out && !learner_derives(l, rule.head, span_of(&longer)) &&
           trial_holds(l, (claim){rule.head, span_of(&longer), 0, true, true});
}

/* The list takes the place of [from, to). */
static bool adopt_list(category_learner *l, production rule, size_t from, size_t to, span first,
                       span separator, span next) {
    span body = body_of(&rule);
    symbol name = learner_new_category(l);
    phrase bodies[] = {phrase_of(first), phrase_of(next),
                       phrase_of(JOIN(ONE(name), separator, ONE(name)))};
    opening_place place = {rule.head, context_of(span_to(body, from), span_from(body, to))};
    /* A rule that is all list already recurs by itself. */
    return (from || to < body.size || !span_has(next, rule.head)) &&
           invent_adopt(l, name, &(vec_phrases){bodies, COUNT_OF(bodies), 0}, &place, 1);
}

/* The repeated part is [from, to), and the first item ends where it begins. */
static bool try_list(category_learner *l, production rule, size_t from, size_t to,
                     size_t separated) {
    span body = body_of(&rule), next = span_part(body, from + separated, to);
    if (next.size > from || !next.size)
        return false;
    span first = span_part(body, from - next.size, from);
    return are_alike(l, first, next) && may_repeat(l, rule, from, to) &&
           adopt_list(l, rule, from - next.size, to, first, span_part(body, from, from + separated),
                      next);
}

static bool may_separate(const category_learner *l, symbol token) {
    return !is_category(token) && !bits_get(l->starters, token) && !kind_of(&l->lex, token)->weight;
}

/* Lists with a separator go first, and of either sort those with the shortest items. A part that
 * follows nothing like it goes last, since it is more often the tail of a list than an item. */
bool lists_find(category_learner *l, production rule, bool needs_two) {
    span body = body_of(&rule);
    if (rule.scope || !rules_category(&l->g, rule.head)->has_home)
        return false;
    for (size_t separated = 2; separated--;)
        for (size_t size = 1; size < body.size; size++)
            for (size_t from = 1; from + size <= body.size; from++)
                if ((!separated || may_separate(l, body.at[from])) &&
                    try_list(l, rule, from, from + size, separated))
                    return true;
    for (size_t size = 1; size < body.size && !needs_two; size++)
        for (size_t from = 1; from + size <= body.size; from++)
            if (!is_category(body.at[from]) && may_repeat(l, rule, from, from + size) &&
                adopt_list(l, rule, from, from + size, NOTHING, NOTHING,
                           span_part(body, from, from + size)))
                return true;
    return false;
}
