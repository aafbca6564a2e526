/* The search is greedy, so it leaves rules and categories that were once needed and are now in the
 * way. Each is taken out in turn, and the witnesses that this loses are explained by what remains.
 * The result stays if it is smaller. */
#include "grammar/auto/categories/learner.h"

enum {
    OWN_STRINGS = 40, /* that must parse without a rule for it to count as redundant */
    LARGEST_SIZE = 6, /* of those, in choices */
    MOST_LOST = 40,   /* witnesses, beyond which a part is too central to be rebuilt */
    /* In symbols, as the size of the rules is. */
    PRICE_OF_CATEGORY = 3,
    PRICE_OF_AMBIGUITY = 10
};

static bool is_redundant(category_learner *l, size_t index, const vec_u32 *parsed) {
    production *rule = &l->g.rules.items[index];
    bool is_needed = false, is_tried = false;
    for (size_t i = 0; i < OWN_STRINGS && !is_needed; i++) {
        tree own = derive_through(&l->trees, index, 1 + i % LARGEST_SIZE);
        span string = YIELD(&l->g, &own, 0);
        rule->is_off = true;
        is_needed =
            !own.count || (string.size <= SHORT_PHRASE && !learner_derives(l, START, string));
        rule->is_off = false;
        is_tried |= string.size <= SHORT_PHRASE;
    }
    rule->is_off = true;
    is_needed = is_needed || !is_tried || cover_count_lost(l, parsed, rule->tokens, 1);
    rule->is_off = false;
    return !is_needed;
}

/* The longest rules of the least used categories first. */
static void order_rules(category_learner *l, vec_productions *rules) {
    AUTO_FREE vec_u64 order = {0};
    for (size_t r = 0; r < l->g.rules.count; r++) {
        const production *rule = &l->g.rules.items[r];
        uint32_t uses = rules_category(&l->g, rule->head)->use_count;
        if (!rule->scope)
            PUSH(l->p, order, map_pair(uses << 8 | (UINT8_MAX - rule->body.size), r));
    }
    VEC_SORT(order, compare_u64);
    for (size_t i = 0; i < order.count; i++)
        PUSH(l->p, *rules, l->g.rules.items[(uint32_t)order.items[i]]);
}

void simplify_drop_redundant(category_learner *l) {
    AUTO_FREE vec_productions rules = {0};
    AUTO_FREE vec_u32 parsed = {0};
    order_rules(l, &rules);
    cover_list_parsed(l, &parsed);
    for (size_t i = 0; i < rules.count && prober_may_test(l->p); i++) {
        size_t index = rules_find(&l->g, rules.items[i].head, body_of(&rules.items[i]));
        if (index != SIZE_MAX && is_redundant(l, index, &parsed)) {
            rules_remove(&l->g, index);
            rules_trim(&l->g);
        }
    }
    settle_inline(l);
}

static size_t price_of_grammar(ruleset *g) {
    return rules_size(g) + PRICE_OF_CATEGORY * rules_category_count(g);
}

size_t simplify_price(category_learner *l) {
    size_t price = price_of_grammar(&l->g);
    for (size_t r = 0; r < l->g.rules.count; r++)
        price += (size_t)PRICE_OF_AMBIGUITY * trial_is_ambiguous(l, &l->g.rules.items[r]);
    return price;
}

/* Gives up once the price is at the limit. */
static bool explain_lost(category_learner *l, const vec_u32 *parsed, size_t limit) {
    AUTO_FREE vec_phrases lost = {0};
    for (size_t i = 0; i < parsed->count; i++)
        if (!learner_derives(l, START, span_of(&l->witnesses.items[parsed->items[i]])))
            PUSH(l->p, lost, l->witnesses.items[parsed->items[i]]);
    VEC_SORT(lost, compare_phrases);
    for (size_t i = 0; i < lost.count; i++) {
        span witness = span_of(&lost.items[i]);
        if (learner_derives(l, START, witness))
            continue;
        if (price_of_grammar(&l->g) >= limit)
            return false;
        rules_add(&l->g, production_of(START, witness));
        settle_rule(l, production_of(START, witness));
    }
    return true;
}

static size_t count_scoped(const ruleset *g) {
    size_t count = 0;
    for (size_t r = 0; r < g->rules.count; r++)
        count += g->rules.items[r].scope != NO_SYMBOL;
    return count;
}

/* The rules have been changed from `before`, which had that price. */
static bool rebuild(category_learner *l, const vec_productions *before, size_t price,
                    const vec_u32 *parsed) {
    ruleset *g = &l->g;
    size_t scoped = count_scoped(g);
    rules_trim(g);
    bool is_better = count_scoped(g) == scoped &&
                     cover_count_lost(l, parsed, 0, MOST_LOST) < MOST_LOST &&
                     explain_lost(l, parsed, price);
    if (is_better) {
        settle_prune(l);
        settle_inline(l);
        is_better = price_of_grammar(g) < price;
    }
    if (!is_better)
        rules_restore(g, before);
    return is_better;
}

/* Wherever the category stands, the other one does if that holds. Its other places go. */
static void give_way(category_learner *l, symbol name, symbol other) {
    ruleset *g = &l->g;
    AUTO_FREE vec_productions rules = {0};
    for (size_t r = 0; r < g->rules.count; r++) {
        production rule = g->rules.items[r];
        uint64_t places = 0;
        for (size_t at = 0; at < rule.body.size; at++) {
            places |= (uint64_t)(rule.body.at[at] == name) << at;
            rule.body.at[at] = rule.body.at[at] == name ? other : rule.body.at[at];
        }
        if (rule.head != name &&
            (!places ||
             (other && trial_holds(l, (claim){rule.head, body_of(&rule), places, true, false}))))
            PUSH(l->p, rules, rule);
    }
    rules_restore(g, &rules);
}

/* The categories that have its commonest phrase. */
static void find_heirs(category_learner *l, symbol name, vec_symbols *heirs) {
    enum {
        MOST_HEIRS = 4
    };
    AUTO_FREE vec_u64 order = {0};
    const vec_phrases *fillers = trial_fillers(l, name);
    for (size_t i = 2; i < rules_category_count(&l->g); i++) {
        symbol other = l->g.categories.items[i].name;
        size_t shared = 0;
        for (size_t k = 0; k < fillers->count && other != name; k++)
            shared +=
                fillers->items[k].size && learner_derives(l, other, span_of(&fillers->items[k]));
        if (2 * shared >= fillers->count && shared)
            PUSH(l->p, order,
                 map_pair((UINT16_MAX - shared) << 16 |
                              MIN(trial_fillers(l, other)->count, UINT16_MAX),
                          other));
    }
    VEC_SORT(order, compare_u64);
    for (size_t i = 0; i < MIN(order.count, MOST_HEIRS); i++)
        PUSH(l->p, *heirs, (symbol)order.items[i]);
    PUSH(l->p, *heirs, NO_SYMBOL);
}

static bool has_scoped_rule(const ruleset *g, symbol name) {
    for (const production *rule = g->rules.items; rule < g->rules.items + g->rules.count; rule++)
        if (rule->scope && (rule->head == name || span_has(body_of(rule), name)))
            return true;
    return false;
}

static bool drop_category(category_learner *l, symbol name, const vec_u32 *parsed) {
    AUTO_FREE vec_productions before = {0};
    AUTO_FREE vec_symbols heirs = {0};
    if (!rules_category(&l->g, name)->has_home || has_scoped_rule(&l->g, name))
        return false;
    size_t price = price_of_grammar(&l->g);
    rules_save(&l->g, &before);
    find_heirs(l, name, &heirs);
    for (size_t i = 0; i < heirs.count; i++) {
        give_way(l, name, heirs.items[i]);
        if (rebuild(l, &before, price, parsed)) {
            return true;
        }
    }
    return false;
}

static bool drop_rule(category_learner *l, const production *rule, const vec_u32 *parsed) {
    AUTO_FREE vec_productions before = {0};
    size_t index = rules_find(&l->g, rule->head, body_of(rule)), price = price_of_grammar(&l->g);
    if (index == SIZE_MAX)
        return false;
    l->g.rules.items[index].is_off = true;
    size_t lost = cover_count_lost(l, parsed, rule->tokens, MOST_LOST);
    l->g.rules.items[index].is_off = false;
    /* A rule that no witness needs is there for its generality. */
    bool is_ambiguous = trial_is_ambiguous(l, rule);
    if ((!lost && !is_ambiguous) || lost == MOST_LOST)
        return false;
    rules_save(&l->g, &before);
    rules_remove(&l->g, index);
    tally_up(l->p, &l->refuted, rule_hash(rule->head, body_of(rule)));
    return rebuild(l, &before, price + is_ambiguous * PRICE_OF_AMBIGUITY, parsed);
}

bool simplify(category_learner *l) {
    AUTO_FREE vec_symbols names = {0};
    AUTO_FREE vec_productions rules = {0};
    AUTO_FREE vec_u32 parsed = {0};
    bool has_shrunk = false;
    simplify_drop_redundant(l);
    cover_list_parsed(l, &parsed);
    l->shuns_ambiguity = true;
    for (size_t i = rules_category_count(&l->g); i-- > 2;)
        PUSH(l->p, names, l->g.categories.items[i].name);
    for (size_t i = 0; i < names.count && prober_may_grow(l->p); i++)
        has_shrunk |= drop_category(l, names.items[i], &parsed);
    order_rules(l, &rules);
    for (size_t i = 0; i < rules.count && prober_may_grow(l->p); i++)
        has_shrunk |= drop_rule(l, &rules.items[i], &parsed);
    l->shuns_ambiguity = false;
    map_clear(&l->refuted);
    return has_shrunk;
}
