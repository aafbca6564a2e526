/* Makes rules as general and as small as the oracle allows. */
#include "grammar/auto/categories/learner.h"

#include <math.h>

enum {
    MOST_HOLES_TRIED = 4, /* that hold, for one rule */
    FILLERS_FOR_KINSHIP = 3
};

/* Between rules of one price, the category with more uses wins. */
#define PRICE_OF_RARITY 0.02

typedef struct {
    double price;
    constituent part;
} option;

typedef VEC(option) vec_options;

static int compare_options(const void *first, const void *second) {
    const option *a = first, *b = second;
    if (a->price != b->price)
        return COMPARE(a->price, b->price);
    if (a->part.from != b->part.from)
        return COMPARE(a->part.from, b->part.from);
    return a->part.to != b->part.to ? COMPARE(a->part.to, b->part.to)
                                    : COMPARE(a->part.name, b->part.name);
}

/* Witnesses are as small as can be, so their brackets are mostly empty. What fills the same
 * brackets elsewhere is worth a try. */
static bool fills_like_brackets(category_learner *l, symbol name, symbol left, symbol right) {
    const category *own = rules_category(&l->g, name);
    if (!left || is_category(left) || is_category(right) ||
        !weight_is_negative(kind_of(&l->lex, right)->weight))
        return false;
    for (size_t i = 0; i < own->use_count; i++) {
        slot use = use_of(&l->g, own, i);
        span body = body_of(&l->g.rules.items[use.rule]);
        if (span_at(body, use.at - (size_t)1) == left && span_at(body, use.at + 1) == right)
            return true;
    }
    return false;
}

/* The ways to put a category for a part, those that save the most first. */
static void list_widenings(category_learner *l, symbol head, span body, symbol only,
                           vec_options *options) {
    AUTO_FREE vec_constituents found = {0};
    options->count = 0;
    chart_find_phrases(&l->short_forms, body, &found);
    for (const constituent *part = found.items; part < found.items + found.count; part++) {
        span old = span_part(body, part->from, part->to);
        if (part->name == START || (only && part->name != only) ||
            (part->name == head && old.size == body.size))
            continue;
        double change = rules_price(&l->g, ONE(part->name)) - rules_price(&l->g, old);
        if (old.size ? change < 0
                     : fills_like_brackets(l, part->name, span_at(body, part->from - (size_t)1),
                                           span_at(body, part->to)))
            PUSH(l->p, *options, (option){change, *part});
    }
    VEC_SORT(*options, compare_options);
}

/* The category with its neighbours. At an end of the rule its head counts instead. */
static uint64_t look_of_place(symbol head, span body, size_t at) {
    symbol look[] = {span_at(body, at - 2), span_at(body, at - 1), body.at[at],
                     span_at(body, at + 1), at < 2 || at + 1 == body.size ? head : NO_SYMBOL};
    return hash_bytes(look, sizeof look);
}

phrase settle_widen(category_learner *l, symbol head, span body, symbol only) {
    AUTO_FREE vec_options options = {0};
    phrase widest = phrase_of(body);
    for (bool has_widened = true; has_widened;) {
        body = span_of(&widest);
        list_widenings(l, head, body, only, &options);
        has_widened = false;
        for (size_t i = 0; i < options.count && !has_widened; i++) {
            constituent part = options.items[i].part;
            span wider = JOIN(span_to(body, part.from), ONE(part.name), span_from(body, part.to));
            bool is_new_here = !part.from || part.to == body.size ||
                               !span_equal(SHORTEST(&l->g, wider), SHORTEST(&l->g, body));
            uint64_t look = look_of_place(head, wider, part.from);
            has_widened = !trial_is_hopeless(l, look) &&
                          !tally_of(&l->refuted, rule_hash(head, wider)) &&
                          trial_note(l, look,
                                     trial_holds(l, (claim){head, wider, UINT64_C(1) << part.from,
                                                            is_new_here, false}));
            if (has_widened)
                widest = phrase_of(wider);
        }
    }
    return widest;
}

static double price_of_rule(category_learner *l, symbol head, span body) {
    return rules_price(&l->g, body) -
           PRICE_OF_RARITY * log2(1 + (double)rules_category(&l->g, head)->use_count);
}

static production find_best_place(category_learner *l, symbol head, span body) {
    AUTO_FREE vec_constituents holes = {0};
    AUTO_FREE vec_options options = {0};
    chart_find_holes(&l->short_forms, head, body, &holes);
    for (const constituent *hole = holes.items; hole < holes.items + holes.count; hole++) {
        span part = span_part(body, hole->from, hole->to);
        if ((hole->name != head || part.size != body.size) && !span_equal(part, ONE(hole->name)) &&
            ((part.size == 1 && !is_category(part.at[0])) || trial_is_complete(l, hole->name)) &&
            (span_is_well_nested(&l->lex, part) || !span_is_well_nested(&l->lex, body)))
            PUSH(l->p, options, (option){price_of_rule(l, hole->name, part), *hole});
    }
    VEC_SORT(options, compare_options);
    phrase widest = settle_widen(l, head, body, NO_SYMBOL);
    production best = production_of(head, span_of(&widest));
    for (size_t i = 0, tried = 0; i < options.count && tried < MOST_HOLES_TRIED; i++) {
        constituent hole = options.items[i].part;
        span part = span_part(body, hole.from, hole.to);
        if (!trial_holds(l, (claim){hole.name, part, trial_slots(part), true, false}))
            continue;
        tried++;
        widest = settle_widen(l, hole.name, part, NO_SYMBOL);
        if (price_of_rule(l, hole.name, span_of(&widest)) <
            price_of_rule(l, best.head, body_of(&best)))
            best = production_of(hole.name, span_of(&widest));
    }
    return best;
}

production settle_rule(category_learner *l, production rule) {
    size_t index = rules_find(&l->g, rule.head, body_of(&rule));
    if (index == SIZE_MAX)
        return rule;
    l->g.rules.items[index].is_off = true;
    production best = find_best_place(l, rule.head, body_of(&rule));
    l->g.rules.items[index].is_off = false;
    if (best.head != rule.head || !span_equal(body_of(&best), body_of(&rule))) {
        rules_remove(&l->g, index);
        best.scope = rule.scope;
        rules_add(&l->g, best);
    }
    return best;
}

static void merge_equal_categories(category_learner *l) {
    ruleset *g = &l->g;
    for (size_t i = rules_category_count(g); i-- > 2; i = MIN(i, rules_category_count(g))) {
        AUTO_FREE vec_symbols below = {0};
        symbol name = g->categories.items[i].name, older = name;
        rules_below(g, name, &below);
        for (size_t k = 1; k < below.count; k++)
            if (below.items[k] < older && rules_is_below(g, name, below.items[k]))
                older = below.items[k];
        if (older == name || name == l->breaks)
            continue;
        for (size_t r = 0; r < g->rules.count; r++)
            if (g->rules.items[r].head == name)
                g->rules.items[r].head = older;
        rules_substitute(g, name, ONE(older));
        rules_trim(g);
    }
}

void settle_prune(category_learner *l) {
    ruleset *g = &l->g;
    AUTO_FREE vec_u64 order = {0};
    rules_trim(g);
    merge_equal_categories(l);
    /* Of rules that imply each other, the dearest go. */
    for (size_t r = 0; r < g->rules.count; r++)
        PUSH(l->p, order,
             map_pair(UINT32_MAX - (uint32_t)(1000 * rules_price(g, body_of(&g->rules.items[r]))),
                      r));
    VEC_SORT(order, compare_u64);
    for (size_t i = 0; i < order.count; i++)
        g->rules.items[(uint32_t)order.items[i]].is_off =
            learner_is_implied(l, (uint32_t)order.items[i]);
    rules_trim(g);
    rules_trim(g);
}

static bool may_inline(const ruleset *g, symbol name, size_t added) {
    for (const production *rule = g->rules.items; rule < g->rules.items + g->rules.count; rule++) {
        size_t size = rule->body.size;
        for (size_t at = 0; at < rule->body.size; at++)
            size += rule->body.at[at] == name ? added : 0;
        if (size > SHORT_PHRASE || (rule->head == name && rule->scope))
            return false;
    }
    return true;
}

void settle_inline(category_learner *l) {
    ruleset *g = &l->g;
    for (size_t i = rules_category_count(g); i-- > 2; i = MIN(i, rules_category_count(g))) {
        const category *each = &g->categories.items[i];
        if (each->rule_count != 1 || !may_inline(g, each->name, rule_of(g, each, 0)->body.size))
            continue;
        phrase body = rule_of(g, each, 0)->body;
        rules_substitute(g, each->name, span_of(&body));
        rules_trim(g);
    }
}

static void try_rule(category_learner *l, symbol head, span body) {
    if (!span_has(body, START) && !learner_derives(l, head, body) &&
        trial_holds(l, (claim){head, body, trial_slots(body), true, false})) {
        rules_add(&l->g, production_of(head, body));
    }
}

/* The categories that have a phrase in common with this one. */
static void find_kin(category_learner *l, symbol name, vec_symbols *kin) {
    ruleset *g = &l->g;
    AUTO_FREE vec_constituents found = {0};
    const category *own = rules_category(g, name);
    for (size_t i = 0; i < own->rule_count; i++) {
        span body = body_of(rule_of(g, own, i));
        chart_find_phrases(&l->short_forms, body, &found);
        for (const constituent *part = found.items; part < found.items + found.count; part++)
            if (body.size && part->to - part->from == (int)body.size &&
                !span_has(span_of_vec(kin), part->name))
                PUSH(l->p, *kin, part->name);
    }
    for (size_t i = 2; i < rules_category_count(g); i++) {
        symbol other = g->categories.items[i].name;
        const vec_phrases *fillers = trial_fillers(l, other);
        for (size_t k = 0;
             k < MIN(fillers->count, FILLERS_FOR_KINSHIP) && !span_has(span_of_vec(kin), other);
             k++)
            if (fillers->items[k].size && learner_derives(l, name, span_of(&fillers->items[k])))
                PUSH(l->p, *kin, other);
    }
}

/* Does the category repeat? Does it include its kin? Does it recur as one that includes it does? */
static void share_rules(category_learner *l, symbol name, bool is_last) {
    ruleset *g = &l->g;
    AUTO_FREE vec_symbols kin = {0};
    AUTO_FREE vec_phrases bodies = {0};
    find_kin(l, name, &kin);
    PUSH(l->p, bodies, phrase_of(JOIN(ONE(name), ONE(name))));
    for (size_t i = 0; i < kin.count; i++)
        if (is_last || rules_is_below(g, name, kin.items[i]))
            PUSH(l->p, bodies, phrase_of(ONE(kin.items[i])));
    const category *own = rules_category(g, name);
    for (size_t i = 0; i < own->use_count; i++) {
        const production *unit = &g->rules.items[use_of(g, own, i).rule];
        const category *user = rules_category(g, unit->head);
        for (size_t k = 0; unit->body.size == 1 && k < user->rule_count; k++) {
            phrase body = rule_of(g, user, k)->body;
            bool recurs = span_has(span_of(&body), user->name);
            for (size_t at = 0; at < body.size; at++)
                body.at[at] = body.at[at] == user->name ? name : body.at[at];
            if (recurs)
                PUSH(l->p, bodies, body);
        }
    }
    for (size_t i = 0; i < bodies.count; i++)
        try_rule(l, name, span_of(&bodies.items[i]));
}

static int compare_sizes(const void *first, const void *second) {
    const production *a = first, *b = second;
    int order = span_compare(body_of(a), body_of(b));
    return order ? order : COMPARE(a->head, b->head);
}

void settle_all(category_learner *l, bool is_last) {
    ruleset *g = &l->g;
    AUTO_FREE vec_productions rules = {0};
    AUTO_FREE vec_symbols names = {0};
    settle_prune(l);
    settle_inline(l);
    rules_save(g, &rules);
    VEC_SORT(rules, compare_sizes);
    for (size_t i = 0; i < rules.count && prober_may_grow(l->p); i++) {
        size_t index = rules_find(g, rules.items[i].head, body_of(&rules.items[i]));
        if (index != SIZE_MAX && learner_is_implied(l, index))
            rules_remove(g, index);
        else
            settle_rule(l, rules.items[i]);
    }
    settle_prune(l);
    settle_inline(l);
    for (size_t i = 2; i < rules_category_count(g); i++)
        PUSH(l->p, names, g->categories.items[i].name);
    for (size_t i = 0; i < names.count && prober_may_grow(l->p); i++)
        share_rules(l, names.items[i], is_last);
    settle_prune(l);
    settle_inline(l);
}
