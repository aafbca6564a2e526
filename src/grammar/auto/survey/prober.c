#include "grammar/auto/survey/prober.h"

void prober_release(prober *p) {
    arena_release(&p->pool);
    free(p->query.bytes);
}

bool prober_ask_query(prober *p) {
    bool accepted = false;
    if (!prober_failed(p) && prober_note(p, text_finish(p->job, &p->query)))
        prober_note(p, inquiry_ask_one(p->asking, (educe_string){p->query.bytes, p->query.size},
                                       &accepted));
    p->query.size = 0;
    return accepted && !prober_failed(p);
}

bool prober_ask(prober *p, const word *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        prober_add(p, parts[i]);
    return prober_ask_query(p);
}

word prober_keep_query(prober *p) {
    uint8_t *copy = NULL;
    size_t size = p->query.size;
    bool is_kept = prober_note(p, text_finish(p->job, &p->query)) &&
                   prober_note(p, ARENA_DUPLICATE(p->job, &p->pool, copy, p->query.bytes, size));
    p->query.size = 0;
    return is_kept ? (word){copy, size} : word_of("");
}

word prober_keep(prober *p, const word *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        prober_add(p, parts[i]);
    return prober_keep_query(p);
}

uint32_t tally_up(prober *p, map64 *counters, uint64_t key) {
    uint32_t count = tally_of(counters, key);
    prober_note(p, map_put(p->job, counters, key, count + 1));
    return count;
}

size_t first_failure(size_t count, changes_test is_valid, void *context) {
    size_t valid = 0, invalid = count;
    while (invalid - valid > 1) {
        size_t middle = valid + (invalid - valid) / 2;
        if (is_valid(context, middle))
            valid = middle;
        else
            invalid = middle;
    }
    return valid;
}
