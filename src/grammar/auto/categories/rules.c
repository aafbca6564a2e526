#include "grammar/auto/categories/rules.h"

#include <math.h>

static void forget_categories(ruleset *g) {
    for (size_t i = 0; i < g->categories.count; i++) {
        free(g->categories.items[i].fillers.items);
        free(g->categories.items[i].contexts.items);
    }
    g->categories.count = 0;
}

void rules_release(ruleset *g) {
    forget_categories(g);
    void *arrays[] = {g->rules.items,        g->numbers.items, g->categories.items,
                      g->by_head.items,      g->uses.items,    g->none.fillers.items,
                      g->none.contexts.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

production production_of(symbol head, span body) {
    return (production){.head = head, .tokens = span_tokens(body), .body = phrase_of(body)};
}

size_t rules_find(const ruleset *g, symbol head, span body) {
    for (size_t i = 0; i < g->rules.count; i++)
        if (g->rules.items[i].head == head && span_equal(body_of(&g->rules.items[i]), body))
            return i;
    return SIZE_MAX;
}

symbol rules_scope_of(const ruleset *g, span body) {
    for (size_t at = 0; at < body.size && g->has_scopes; at++)
        if (!is_category(body.at[at]) &&
            kind_of(g->lex, kind_of(g->lex, body.at[at])->speaker)->is_scoped)
            return kind_of(g->lex, body.at[at])->speaker;
    return NO_SYMBOL;
}

void rules_add(ruleset *g, production rule) {
    rule.scope = rule.scope ? rule.scope : rules_scope_of(g, body_of(&rule));
    if (rules_find(g, rule.head, body_of(&rule)) == SIZE_MAX && PUSH(g->p, g->rules, rule))
        rules_changed(g);
}

void rules_remove(ruleset *g, size_t index) {
    if (index >= g->rules.count)
        return;
    production *rule = &g->rules.items[index];
    memmove(rule, rule + 1, (--g->rules.count - index) * sizeof *rule);
    rules_changed(g);
}

void rules_save(const ruleset *g, vec_productions *copy) {
    copy->count = 0;
    APPEND(g->p, *copy, g->rules.items, g->rules.count);
}

void rules_restore(ruleset *g, const vec_productions *copy) {
    g->rules.count = 0;
    APPEND(g->p, g->rules, copy->items, copy->count);
    rules_changed(g);
}

void rules_substitute(ruleset *g, symbol old, span with) {
    for (production *rule = g->rules.items; rule < g->rules.items + g->rules.count; rule++) {
        phrase body = {0};
        symbol scope = rule->scope;
        for (size_t i = 0; i < rule->body.size; i++)
            phrase_add(&body, rule->body.at[i] == old ? with : span_part(body_of(rule), i, i + 1));
        *rule = production_of(rule->head, span_of(&body));
        rule->scope = scope;
    }
    rules_changed(g);
}

size_t rules_size(const ruleset *g) {
    size_t size = 0;
    for (size_t i = 0; i < g->rules.count; i++)
        size += 1 + g->rules.items[i].body.size;
    return size;
}

static void number_category(ruleset *g, symbol name) {
    if (!is_category(name) || rules_number(g, name) || prober_failed(g->p))
        return;
    if (SET_SIZE(g->p, g->numbers, MAX(g->numbers.count, name - START + 1U)) &&
        SET_SIZE(g->p, g->categories, g->categories.count + 1)) {
        g->numbers.items[name - START] = g->categories.count - 1;
        g->categories.items[g->categories.count - 1].name = name;
    }
}

/* Number 0 is left to the symbols that have none. */
void rules_index(ruleset *g) {
    if (g->indexed == g->version + 1)
        return;
    g->indexed = g->version + 1;
    forget_categories(g);
    g->numbers.count = 0;
    SET_SIZE(g->p, g->categories, 1);
    number_category(g, START);
    for (const production *rule = g->rules.items; rule < g->rules.items + g->rules.count; rule++) {
        number_category(g, rule->head);
        for (size_t i = 0; i < rule->body.size; i++)
            number_category(g, rule->body.at[i]);
    }
}

static category *category_at(const ruleset *g, symbol name) {
    return &g->categories.items[rules_number(g, name)];
}

static bool list_rules_and_uses(ruleset *g) {
    size_t rules = 0, uses = 0;
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t r = 0; r < g->rules.count; r++) {
            const production *rule = &g->rules.items[r];
            category *head = category_at(g, rule->head);
            if (rule->scope)
                continue;
            if (pass)
                g->by_head.items[head->first_rule + head->rule_count] = r;
            head->rule_count++;
            for (size_t at = 0; at < rule->body.size; at++) {
                if (!is_category(rule->body.at[at]))
                    continue;
                category *used = category_at(g, rule->body.at[at]);
                if (pass)
                    g->uses.items[used->first_use + used->use_count] = (slot){r, at};
                used->use_count++;
            }
        }
        for (size_t i = 0; i < g->categories.count && !pass; i++) {
            category *each = &g->categories.items[i];
            each->first_rule = rules;
            each->first_use = uses;
            rules += each->rule_count;
            uses += each->use_count;
            each->rule_count = each->use_count = 0;
        }
        if (!SET_SIZE(g->p, g->by_head, rules) || !SET_SIZE(g->p, g->uses, uses))
            return false;
    }
    return true;
}

static bool expand(const ruleset *g, phrase *room, span form, bool is_full) {
    room->size = 0;
    for (size_t i = 0; i < form.size; i++) {
        const category *part = is_category(form.at[i]) ? category_at(g, form.at[i]) : NULL;
        if (part && !part->is_productive)
            return false;
        phrase_add(room, part ? span_of(is_full ? &part->fullest : &part->shortest)
                              : span_part(form, i, i + 1));
    }
    return true;
}

static bool offer_fullest(category *head, span string) {
    bool is_better =
        string.size && (!head->fullest.size || span_compare(string, span_of(&head->fullest)) < 0);
    if (is_better)
        head->fullest = phrase_of(string);
    return is_better;
}

/* An ending changes only for a strictly smaller string, so endings never form a cycle. */
static void find_shortest(ruleset *g) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t r = 0; r < g->rules.count; r++) {
            const production *rule = &g->rules.items[r];
            category *head = category_at(g, rule->head);
            phrase string;
            if (rule->scope || !expand(g, &string, body_of(rule), false))
                continue;
            if (!head->is_productive ||
                span_compare(span_of(&string), span_of(&head->shortest)) < 0) {
                head->shortest = string;
                head->ending = r;
                head->is_productive = has_changed = true;
            }
            has_changed |= offer_fullest(head, span_of(&string));
            for (size_t i = 0; !string.size && i < rule->body.size; i++)
                has_changed |=
                    offer_fullest(head, span_of(&category_at(g, rule->body.at[i])->fullest));
        }
    }
}

static void find_homes(ruleset *g) {
    category_at(g, START)->has_home = true;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const slot *use = g->uses.items; use < g->uses.items + g->uses.count; use++) {
            span body = body_of(&g->rules.items[use->rule]);
            const category *head = category_at(g, g->rules.items[use->rule].head);
            category *used = category_at(g, body.at[use->at]);
            phrase before, after;
            if (!head->has_home || !expand(g, &before, span_to(body, use->at), false) ||
                !expand(g, &after, span_from(body, use->at + 1), false))
                continue;
            size_t size = head->home.left.size + before.size + after.size + head->home.right.size;
            if (!used->has_home || head->depth + 1 < used->depth) {
                used->depth = head->depth + 1;
                has_changed = true;
            }
            if (size < PHRASE_ROOM &&
                (!used->has_home || size < (size_t)used->home.left.size + used->home.right.size)) {
                used->home = context_of(JOIN(span_of(&head->home.left), span_of(&before)),
                                        JOIN(span_of(&after), span_of(&head->home.right)));
                has_changed = true;
            }
            used->has_home = true;
        }
    }
}

static void analyse(ruleset *g) {
    if (g->analysed == g->version + 1)
        return;
    rules_index(g);
    g->analysed = g->version + 1;
    if (prober_failed(g->p) || !list_rules_and_uses(g))
        return;
    find_shortest(g);
    find_homes(g);
}

category *rules_category(ruleset *g, symbol name) {
    analyse(g);
    return prober_failed(g->p) || !rules_number(g, name) ? &g->none : category_at(g, name);
}

size_t rules_category_count(ruleset *g) {
    analyse(g);
    return prober_failed(g->p) ? 0 : g->categories.count;
}

span rules_expand(ruleset *g, phrase *room, span form, bool is_full) {
    analyse(g);
    if (prober_failed(g->p) || !expand(g, room, form, is_full))
        room->size = 0;
    return span_of(room);
}

context rules_context(ruleset *g, const context *around, span before, span after, bool is_full) {
    phrase left, right;
    return context_of(JOIN(span_of(&around->left), rules_expand(g, &left, before, is_full)),
                      JOIN(rules_expand(g, &right, after, is_full), span_of(&around->right)));
}

/* Categories that only scoped rules use stay too. */
static void mark_reached(ruleset *g, uint8_t *is_reached) {
    is_reached[rules_number(g, START)] = true;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const production *rule = g->rules.items; rule < g->rules.items + g->rules.count;
             rule++) {
            for (size_t i = 0;
                 is_reached[rules_number(g, rule->head)] && !rule->is_off && i < rule->body.size;
                 i++) {
                uint32_t used =
                    is_category(rule->body.at[i]) ? rules_number(g, rule->body.at[i]) : 0;
                has_changed |= !is_reached[used];
                is_reached[used] = true;
            }
        }
    }
}

void rules_trim(ruleset *g) {
    AUTO_FREE vec_u8 is_reached = {0};
    AUTO(map_release) map64 seen = {0};
    if (!SET_SIZE(g->p, is_reached, rules_category_count(g)) || prober_failed(g->p))
        return;
    for (production *rule = g->rules.items; rule < g->rules.items + g->rules.count; rule++)
        rule->is_off = rule->is_off || !expand(g, &(phrase){0}, body_of(rule), false) ||
                       span_equal(body_of(rule), ONE(rule->head)) ||
                       tally_up(g->p, &seen, rule_hash(rule->head, body_of(rule)));
    mark_reached(g, is_reached.items);
    size_t kept = 0;
    for (size_t r = 0; r < g->rules.count; r++)
        if (!g->rules.items[r].is_off && is_reached.items[rules_number(g, g->rules.items[r].head)])
            g->rules.items[kept++] = g->rules.items[r];
    if (kept < g->rules.count)
        rules_changed(g);
    g->rules.count = kept;
}

void rules_below(ruleset *g, symbol name, vec_symbols *found) {
    PUSH(g->p, *found, name);
    for (size_t next = 0; next < found->count; next++) {
        const category *head = rules_category(g, found->items[next]);
        for (size_t i = 0; i < head->rule_count; i++) {
            span body = body_of(rule_of(g, head, i));
            size_t size = SHORTEST(g, body).size;
            for (size_t at = 0; at < body.size; at++)
                if (is_category(body.at[at]) && !span_has(span_of_vec(found), body.at[at]) &&
                    rules_category(g, body.at[at])->shortest.size == size)
                    PUSH(g->p, *found, body.at[at]);
        }
    }
}

bool rules_is_below(ruleset *g, symbol low, symbol high) {
    AUTO_FREE vec_symbols below = {0};
    rules_below(g, high, &below);
    return span_has(span_of_vec(&below), low);
}

static double richness_of(ruleset *g, symbol name) {
    category *own = rules_category(g, name);
    if (own->richness > 0)
        return own->richness;
    AUTO_FREE vec_symbols below = {0};
    size_t rules = 0;
    rules_below(g, name, &below);
    for (size_t i = 0; i < below.count; i++)
        rules += rules_category(g, below.items[i])->rule_count;
    return own->richness = log2(2 + (double)rules);
}

/* Any category must be cheaper than a token, and two cheaper than one token too. */
double rules_price(ruleset *g, span form) {
    double price = 0;
    for (size_t i = 0; i < form.size; i++)
        price += is_category(form.at[i]) ? 0.5 / richness_of(g, form.at[i]) : 1;
    return price;
}

static bool joins_two(const production *rule) {
    span body = body_of(rule);
    return body.size >= 2 && body.at[0] == rule->head && span_last(body) == rule->head;
}

/* In a list, `B = p A` says no more than `B = p B`, since the rest of A may follow B anyway. If
 * items may be empty and need nothing between them, it says no more than `B = p`. */
static void flatten_category(const ruleset *g, const category *list, symbol item,
                             vec_productions *flat) {
    bool is_star = list->is_productive && !list->shortest.size &&
                   rules_find(g, list->name, JOIN(ONE(list->name), ONE(list->name))) != SIZE_MAX;
    PUSH(g->p, *flat, production_of(list->name, is_star ? NOTHING : ONE(item)));
    for (const production *rule = g->rules.items; rule < g->rules.items + g->rules.count; rule++) {
        if (rule->head != list->name)
            continue;
        phrase body = rule->body;
        size_t from = 0, to = body.size;
        bool is_join = joins_two(rule) && (!is_star || to == 2);
        if (is_join) {
            body.at[to - 1] = item;
        } else if (joins_two(rule)) {
            from++;
            to--;
        } else if (to && body.at[0] == list->name) {
            body.at[0] = item;
            from += is_star;
        } else if (to && body.at[to - 1] == list->name) {
            body.at[to - 1] = item;
            to -= is_star;
        }
        if (from < to || !is_star)
            PUSH(g->p, *flat,
                 production_of(is_join ? list->name : item, span_part(span_of(&body), from, to)));
    }
}

void rules_flatten(ruleset *g, symbol fresh, vec_productions *flat) {
    size_t count = rules_category_count(g);
    flat->count = 0;
    for (size_t i = 1; i < count; i++) {
        const category *each = &g->categories.items[i];
        bool is_list = false;
        for (size_t k = 0; k < each->rule_count; k++)
            is_list |= joins_two(rule_of(g, each, k));
        if (is_list)
            flatten_category(g, each, fresh++, flat);
        for (size_t r = 0; r < g->rules.count && !is_list; r++)
            if (g->rules.items[r].head == each->name)
                PUSH(g->p, *flat, g->rules.items[r]);
    }
}
