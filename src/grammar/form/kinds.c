#include "grammar/form/kinds.h"

#include "base/map.h"

void letter_kinds_release(letter_kinds *kinds) {
    free(kinds->ranges.items);
    free(kinds->examples.items);
}

static educe_status add_set(educe_job *job, interner *sets, grammar_class set) {
    return intern(job, sets, set.ranges, set.count * sizeof *set.ranges, &(uint32_t){0});
}

static educe_status collect_sets(educe_job *job, const educe_grammar *grammar, interner *sets) {
    for (size_t i = 0; i < grammar->rules.count; i++) {
        for (size_t k = 0; k < grammar->rules.items[i].item_count; k++) {
            grammar_item item = grammar->rules.items[i].items[k];
            if (item.kind == ITEM_TOKEN)
                TRY(add_set(job, sets,
                            (grammar_class){&(grammar_range){item.value, item.value}, 1}));
            else if (item.kind == ITEM_CLASS)
                TRY(add_set(job, sets, grammar_class_of(grammar, item.value)));
        }
    }
    for (size_t i = 0; i < grammar->layout.apart.count; i++) {
        TRY(add_set(job, sets, grammar_class_of(grammar, grammar->layout.apart.items[i].left)));
        TRY(add_set(job, sets, grammar_class_of(grammar, grammar->layout.apart.items[i].right)));
    }
    return EDUCE_OK;
}

/* Adds the set to the ascending list, or takes it out. */
static educe_status toggle(educe_job *job, vec_u32 *open, uint32_t set) {
    size_t at = 0;
    while (at < open->count && open->items[at] < set)
        at++;
    if (at < open->count && open->items[at] == set) {
        memmove(open->items + at, open->items + at + 1, (--open->count - at) * sizeof set);
        return EDUCE_OK;
    }
    TRY(VEC_PUSH(job, *open, set));
    memmove(open->items + at + 1, open->items + at, (open->count - 1 - at) * sizeof set);
    open->items[at] = set;
    return EDUCE_OK;
}

static educe_status add_range(educe_job *job, letter_kinds *kinds, kind_range range) {
    uint32_t example = grammar_range_example(range.letters);
    if (range.kind == kinds->examples.count)
        TRY(VEC_PUSH(job, kinds->examples, example));
    if (kinds->examples.items[range.kind] < ' ' && example <= '~')
        kinds->examples.items[range.kind] = example;
    return VEC_PUSH(job, kinds->ranges, range);
}

/* A sweep over the letters, in which a kind is the list of sets that are open. */
educe_status letter_kinds_find(educe_job *job, const educe_grammar *const *grammars, size_t count,
                               letter_kinds *kinds) {
    AUTO(interner_release) interner sets = {0};
    AUTO(interner_release) interner lists = {0};
    AUTO_FREE vec_u64 events = {0};
    AUTO_FREE vec_u32 open = {0};
    for (size_t i = 0; i < count; i++)
        TRY(collect_sets(job, grammars[i], &sets));
    for (uint32_t set = 0; set < sets.keys.count; set++) {
        const grammar_range *ranges = sets.keys.items[set].bytes;
        for (size_t i = 0; i < sets.keys.items[set].size / sizeof *ranges; i++) {
            TRY(VEC_PUSH(job, events, map_pair(ranges[i].first, set)));
            TRY(VEC_PUSH(job, events, map_pair(ranges[i].last + 1, set)));
        }
    }
    VEC_SORT(events, compare_u64);
    for (size_t i = 0; i + 1 < events.count; i++) {
        uint32_t letter = events.items[i] >> 32, end = events.items[i + 1] >> 32;
        TRY(toggle(job, &open, (uint32_t)events.items[i]));
        if (letter == end || !open.count)
            continue;
        kind_range range = {{letter, end - 1}, 0};
        TRY(intern(job, &lists, open.items, open.count * sizeof *open.items, &range.kind));
        TRY(add_range(job, kinds, range));
    }
    return EDUCE_OK;
}
