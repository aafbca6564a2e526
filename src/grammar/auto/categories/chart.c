#include "grammar/auto/categories/chart.h"

void chart_free(chart *c) {
    free(c->inside.items);
    free(c->outside.items);
    free(c->active.items);
}

static inline uint64_t *row_of(const chart *c, const vec_u64 *table, symbol name) {
    return table->items + (size_t)rules_number(c->g, name) * c->row;
}

/* The places that are reached by reading the symbol from any of these. */
static inline uint64_t step(const chart *c, uint64_t from, symbol read) {
    if (!is_category(read))
        return (from & c->places[read]) << 1;
    const uint64_t *ends = row_of(c, &c->inside, read);
    uint64_t to = 0;
    for (; from; from &= from - 1)
        to |= ends[__builtin_ctzll(from)];
    return to;
}

static uint64_t bit_of(const chart *c, symbol name) {
    return UINT64_C(1) << rules_number(c->g, name) % 64;
}

static void choose_rules(chart *c, uint64_t tokens) {
    const vec_productions *rules = &c->g->rules;
    c->active.count = 0;
    for (const production *rule = rules->items; rule < rules->items + rules->count; rule++) {
        if (rule->tokens & ~tokens || rule->is_off)
            continue;
        uint64_t depends = 0;
        for (size_t at = 0; at < rule->body.size && is_category(rule->body.at[at]); at++)
            depends |= bit_of(c, rule->body.at[at]);
        c->active.items[c->active.count++] = (active_rule){rule, depends};
    }
}

/* Phrases from one place depend on those from later places, and on each other through the
 * categories that a rule begins with. So a rule is read again only if one of those has gained a
 * phrase. */
static void fill_place(chart *c, size_t from) {
    for (uint64_t stale = 0, gained = 1, is_first = true; gained;
         stale = gained, is_first = false) {
        gained = 0;
        for (const active_rule *each = c->active.items; each < c->active.items + c->active.count;
             each++) {
            if (!is_first && !(each->depends & stale))
                continue;
            const production *rule = each->rule;
            uint64_t ends = UINT64_C(1) << from;
            for (size_t at = 0; at < rule->body.size && ends; at++)
                ends = step(c, ends, rule->body.at[at]);
            if (!ends)
                continue;
            uint64_t *known = &row_of(c, &c->inside, rule->head)[from];
            gained |= ends & ~*known ? bit_of(c, rule->head) : 0;
            *known |= ends;
        }
    }
}

static bool begin(chart *c, span form) {
    ruleset *g = c->g;
    rules_index(g);
    c->inside.count = 0;
    c->row = form.size + 1;
    if (form.size > SHORT_PHRASE || prober_failed(g->p) ||
        !SET_SIZE(g->p, c->inside, g->categories.count * c->row) ||
        !prober_note(g->p, VEC_RESERVE(g->p->job, c->active, g->rules.count)))
        return false;
    uint64_t tokens = 0;
    for (size_t at = 0; at < form.size; at++) {
        if (is_category(form.at[at])) {
            row_of(c, &c->inside, form.at[at])[at] = UINT64_C(2) << at;
        } else {
            c->places[form.at[at]] |= UINT64_C(1) << at;
            tokens |= UINT64_C(1) << form.at[at] % 64;
        }
    }
    choose_rules(c, tokens);
    for (size_t from = form.size + 1; from--;)
        fill_place(c, from);
    return true;
}

static void end(chart *c, span form) {
    for (size_t at = 0; at < form.size; at++)
        if (!is_category(form.at[at]))
            c->places[form.at[at]] = 0;
}

bool chart_derives(chart *c, symbol top, span form) {
    if (!begin(c, form))
        return false;
    end(c, form);
    return rules_number(c->g, top) && row_of(c, &c->inside, top)[0] >> form.size & 1;
}

static void collect(const chart *c, const vec_u64 *table, span form, vec_constituents *found) {
    for (size_t i = 1; i < c->g->categories.count; i++)
        for (size_t from = 0; from <= form.size; from++)
            for (uint64_t ends = table->items[i * c->row + from]; ends; ends &= ends - 1)
                PUSH(c->g->p, *found,
                     (constituent){c->g->categories.items[i].name, from, __builtin_ctzll(ends)});
}

void chart_find_phrases(chart *c, span form, vec_constituents *found) {
    found->count = 0;
    if (!begin(c, form))
        return;
    end(c, form);
    collect(c, &c->inside, form, found);
}

/* The places from which reading the symbol reaches one of these. */
static uint64_t step_back(const chart *c, uint64_t to, symbol read, size_t size) {
    if (!is_category(read))
        return to >> 1 & c->places[read];
    const uint64_t *ends = row_of(c, &c->inside, read);
    uint64_t from = 0;
    for (size_t at = 0; at <= size; at++)
        from |= (uint64_t)((ends[at] & to) != 0) << at;
    return from;
}

/* Each category of the rule may be a hole, between what the symbols before and after it read. */
static bool pass_down(chart *c, span body, size_t from, uint64_t ends, size_t size) {
    uint64_t starts[PHRASE_ROOM + 1] = {UINT64_C(1) << from};
    bool has_changed = false;
    for (size_t at = 0; at < body.size; at++)
        starts[at + 1] = step(c, starts[at], body.at[at]);
    for (size_t at = body.size; at-- && ends; ends = step_back(c, ends, body.at[at], size)) {
        uint64_t *holes = is_category(body.at[at]) ? row_of(c, &c->outside, body.at[at]) : NULL;
        for (uint64_t rest = holes ? starts[at] : 0; rest; rest &= rest - 1) {
            size_t start = __builtin_ctzll(rest);
            uint64_t added = ends & ~bits_low(start) & ~holes[start];
            holes[start] |= added;
            has_changed |= added != 0;
        }
    }
    return has_changed;
}

void chart_find_holes(chart *c, symbol top, span form, vec_constituents *found) {
    found->count = c->outside.count = 0;
    if (!begin(c, form))
        return;
    bool has_changed = SET_SIZE(c->g->p, c->outside, c->inside.count);
    if (has_changed)
        row_of(c, &c->outside, top)[0] = UINT64_C(1) << form.size;
    while (has_changed) {
        has_changed = false;
        for (size_t i = 0; i < c->active.count; i++) {
            const production *rule = c->active.items[i].rule;
            const uint64_t *holes = row_of(c, &c->outside, rule->head);
            for (size_t from = 0; from <= form.size; from++)
                if (holes[from])
                    has_changed |= pass_down(c, body_of(rule), from, holes[from], form.size);
        }
    }
    end(c, form);
    if (c->outside.count)
        collect(c, &c->outside, form, found);
}
