#include "grammar/auto/categories/recogniser.h"

/* In the code, a token is itself, a category is CALL plus its number, and the end of a body is END
 * plus the number of its head. */
enum {
    CALL = 1 << 16,
    END = 1 << 17,
    NUMBER = CALL - 1,
    ITEMS_PER_TOKEN = 3000,
    ITEMS_REMEMBERED = 1 << 14
};

void recogniser_release(recogniser *r) {
    rules_release(&r->flat);
    void *arrays[] = {r->code.items, r->starts.items,  r->firsts.items,        r->now.items,
                      r->next.items, r->waiting.items, r->first_waiting.items, r->predicted.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    map_release(&r->seen);
}

static bool is_nullable(const recogniser *r, uint32_t code) {
    const category *called = &r->flat.categories.items[code & NUMBER];
    return called->is_productive && !called->shortest.size;
}

static void find_firsts(recogniser *r) {
    AUTO_FREE VEC(byteset) of_category = {0};
    r->firsts.count = 0;
    bool has_changed = SET_SIZE(r->g->p, r->firsts, r->code.count) &&
                       SET_SIZE(r->g->p, of_category, r->flat.categories.count);
    while (has_changed) {
        has_changed = false;
        for (size_t dot = r->code.count, head = 0; dot--;) {
            uint32_t code = r->code.items[dot];
            byteset *first = &r->firsts.items[dot];
            head = code & END ? code & NUMBER : head;
            if (code < CALL)
                *first = byteset_of(code % BYTESET_SIZE);
            else if (code & CALL)
                *first = byteset_or(of_category.items[code & NUMBER],
                                    is_nullable(r, code) ? first[1] : (byteset){0});
            if (dot && !(r->code.items[dot - 1] & END))
                continue;
            has_changed |= !byteset_within(*first, of_category.items[head]);
            of_category.items[head] = byteset_or(of_category.items[head], *first);
        }
    }
    /* Where the rest of a body may be empty, anything may be next. */
    byteset all = byteset_range(0, BYTESET_SIZE - 1);
    bool may_end = false;
    for (size_t dot = r->firsts.count; dot--;) {
        uint32_t code = r->code.items[dot];
        may_end = code & END || (may_end && code & CALL && is_nullable(r, code));
        if (may_end)
            r->firsts.items[dot] = all;
    }
}

static void prepare(recogniser *r) {
    prober *p = r->g->p;
    ruleset *flat = &r->flat;
    flat->p = p;
    r->version = r->g->version + 1;
    rules_flatten(r->g, START + r->g->numbers.count + 1, &flat->rules);
    for (size_t i = 0; i < flat->rules.count; i++)
        flat->rules.items[i].scope = NO_SYMBOL;
    rules_changed(flat);
    r->code.count = r->starts.count = 0;
    if (!rules_category_count(flat))
        return;
    for (size_t i = 0; i < flat->by_head.count; i++) {
        const production *rule = &flat->rules.items[flat->by_head.items[i]];
        PUSH(p, r->starts, r->code.count);
        for (size_t at = 0; at < rule->body.size; at++) {
            symbol read = rule->body.at[at];
            PUSH(p, r->code, is_category(read) ? CALL + rules_number(flat, read) : read);
        }
        PUSH(p, r->code, END + rules_number(flat, rule->head));
    }
    /* The root, whose head is the number of no category. */
    PUSH(p, r->code, CALL + rules_number(flat, START));
    PUSH(p, r->code, END);
    if (!prober_failed(p))
        find_firsts(r);
}

static inline bool is_first_time(recogniser *r, uint64_t key, size_t place) {
    if (map_get(&r->seen, key) == place + 1)
        return false;
    return prober_note(r->g->p, map_put(r->g->p->job, &r->seen, key, place + 1));
}

static inline void add_item(recogniser *r, earley_item item, size_t place, symbol token) {
    if (byteset_has(&r->firsts.items[item.dot], token % BYTESET_SIZE) &&
        (item.origin == place || is_first_time(r, map_pair(item.dot, item.origin), place)))
        PUSH(r->g->p, r->now, item);
}

static void complete(recogniser *r, uint32_t head, size_t origin, size_t place, symbol token) {
    if (origin == place || !is_first_time(r, map_pair(~head, origin), place))
        return;
    const uint32_t *first = r->first_waiting.items + origin;
    for (size_t i = first[0]; i < first[1]; i++) {
        earley_item item = r->waiting.items[i];
        if (r->code.items[item.dot] == CALL + head)
            add_item(r, (earley_item){item.dot + 1, item.origin}, place, token);
    }
    r->effort += (first[1] - first[0]) / 4;
}

static void predict(recogniser *r, earley_item item, size_t place, symbol token) {
    uint32_t code = r->code.items[item.dot];
    const category *called = &r->flat.categories.items[code & NUMBER];
    PUSH(r->g->p, r->waiting, item);
    if (r->predicted.items[code & NUMBER] != place + 1) {
        r->predicted.items[code & NUMBER] = place + 1;
        for (size_t i = 0; i < called->rule_count; i++)
            add_item(r, (earley_item){r->starts.items[called->first_rule + i], place}, place,
                     token);
    }
    if (is_nullable(r, code))
        add_item(r, (earley_item){item.dot + 1, item.origin}, place, token);
}

/* Says whether the input may end here. */
static bool read_token(recogniser *r, size_t place, symbol token) {
    bool may_end = false;
    r->next.count = 0;
    if (r->seen.count > ITEMS_REMEMBERED)
        map_clear(&r->seen);
    for (size_t i = 0; i < r->now.count; i++) {
        earley_item item = r->now.items[i];
        uint32_t code = r->code.items[item.dot];
        may_end |= code == END;
        if (code & END)
            complete(r, code & NUMBER, item.origin, place, token);
        else if (code & CALL)
            predict(r, item, place, token);
        else if (code == token)
            PUSH(r->g->p, r->next, (earley_item){item.dot + 1, item.origin});
    }
    r->effort += r->now.count;
    r->now.count = 0;
    APPEND(r->g->p, r->now, r->next.items, r->next.count);
    PUSH(r->g->p, r->first_waiting, r->waiting.count);
    return may_end;
}

size_t recogniser_error(recogniser *r, span string) {
    prober *p = r->g->p;
    rules_index(r->g);
    if (r->version != r->g->version + 1)
        prepare(r);
    r->now.count = r->waiting.count = r->first_waiting.count = r->predicted.count = 0;
    map_clear(&r->seen);
    if (prober_failed(p) || !SET_SIZE(p, r->predicted, r->flat.categories.count))
        return PARSED;
    PUSH(p, r->first_waiting, 0);
    PUSH(p, r->now, (earley_item){r->code.count - 2, 0});
    uint64_t limit = r->effort + ITEMS_PER_TOKEN * (string.size + SHORT_PHRASE);
    for (size_t place = 0; r->effort < limit && !prober_failed(p); place++) {
        bool may_end = read_token(r, place, span_at(string, place));
        if (place == string.size)
            return may_end ? PARSED : place;
        if (!r->now.count)
            return place;
        if (place % ITEMS_REMEMBERED == ITEMS_REMEMBERED - 1)
            prober_note(p, job_check(p->job));
    }
    return PARSED;
}
