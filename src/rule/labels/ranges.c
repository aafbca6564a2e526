#include "rule/labels/ranges.h"

#include "base/hash.h"

educe_status label_set_push(educe_job *job, label_set *set, label_range added) {
    if (set->count >= EDUCE_MAX_LABELS)
        return job_fail(job, EDUCE_LIMIT, "there are more than %d labels", EDUCE_MAX_LABELS);
    if (added.weight != 1 || set->weights.count) {
        while (set->weights.count < set->count)
            TRY(VEC_PUSH(job, set->weights, 1));
        TRY(VEC_PUSH(job, set->weights, added.weight));
    }
    if (added.length != 1 || set->lengths.count) {
        while (set->lengths.count < set->count)
            TRY(VEC_PUSH(job, set->lengths, 1));
        TRY(VEC_PUSH(job, set->lengths, added.length));
    }
    TRY(VEC_PUSH(job, set->ordinals, added.first));
    TRY(VEC_PUSH(job, set->marks, added.mark));
    set->total += added.length;
    return ++set->count % 65536 ? EDUCE_OK : job_check(job);
}

void label_set_truncate(label_set *set, size_t count) {
    set->count = set->marks.count = count;
    set->ordinals.count = count * set->arity;
    set->weights.count = MIN(set->weights.count, count);
    set->lengths.count = MIN(set->lengths.count, count);
    set->total = set->lengths.count ? 0 : count;
    for (size_t i = 0; i < set->lengths.count; i++)
        set->total += set->lengths.items[i];
}

/* Moves the examples out, so that the set can be filled again from them. */
static label_set take_examples(label_set *set) {
    label_set old = *set;
    *set = (label_set){
        .arity = old.arity, .class_names = old.class_names, .hidden_columns = old.hidden_columns};
    old.class_names = (interner){0};
    old.hidden_columns = (vec_u64){0};
    return old;
}

static uint64_t end_of(const label_set *set, size_t example) {
    return set->ordinals.items[example] + label_length(set, example);
}

static bool outranks(const label_set *set, uint32_t a, uint32_t b) {
    if (label_weight(set, a) != label_weight(set, b))
        return label_weight(set, a) > label_weight(set, b);
    label_mark first = set->marks.items[a], second = set->marks.items[b];
    return first.source != second.source ? first.source < second.source : first.line < second.line;
}

static educe_status heap_push(educe_job *job, const label_set *set, vec_u32 *heap, uint32_t added) {
    TRY(VEC_PUSH(job, *heap, added));
    size_t at = heap->count - 1;
    for (; at && outranks(set, added, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = added;
    return EDUCE_OK;
}

static void heap_pop(const label_set *set, vec_u32 *heap) {
    uint32_t *items = heap->items, moved = items[--heap->count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && outranks(set, items[child + 1], items[child]);
        if (!outranks(set, items[child], moved))
            break;
        items[at] = items[child];
    }
    items[at] = moved;
}

/* A sweep, with the ranges that have begun in a heap. */
educe_status label_set_separate(educe_job *job, label_set *set) {
    AUTO(label_set_release) label_set old = take_examples(set);
    AUTO_FREE vec_u32 begun = {0};
    uint32_t next = 0;
    for (uint64_t at = 0; next < old.count || begun.count;) {
        at = begun.count ? at : old.ordinals.items[next];
        while (next < old.count && old.ordinals.items[next] == at)
            TRY(heap_push(job, &old, &begun, next++));
        label_range piece = label_range_at(&old, begun.items[0]);
        uint64_t end = end_of(&old, begun.items[0]);
        end = next < old.count ? MIN(end, old.ordinals.items[next]) : end;
        piece.first = at;
        piece.length = end - at;
        TRY(label_set_push(job, set, piece));
        at = end;
        while (begun.count && end_of(&old, begun.items[0]) <= at)
            heap_pop(&old, &begun);
    }
    return EDUCE_OK;
}

educe_status label_set_fill(educe_job *job, label_set *set, uint64_t end, uint16_t category) {
    AUTO(label_set_release) label_set old = take_examples(set);
    for (size_t i = 0; i <= old.count; i++) {
        uint64_t from = i ? end_of(&old, i - 1) : 0;
        uint64_t to = i < old.count ? old.ordinals.items[i] : end;
        if (from < to)
            TRY(label_set_push(job, set, (label_range){from, to - from, {0, 0, category}, 1}));
        if (i < old.count)
            TRY(label_set_push(job, set, label_range_at(&old, i)));
    }
    return EDUCE_OK;
}

static educe_status push_position(educe_job *job, label_set *set, label_range range,
                                  uint64_t offset) {
    range.first += offset;
    range.length = 1;
    return label_set_push(job, set, range);
}

educe_status label_set_expand(educe_job *job, label_set *set) {
    if (!set->lengths.count)
        return EDUCE_OK;
    if (set->total > EDUCE_MAX_LABELS)
        return job_fail(job, EDUCE_LIMIT,
                        "more than %d positions are labelled, and this takes them one by one",
                        EDUCE_MAX_LABELS);
    AUTO(label_set_release) label_set old = take_examples(set);
    TRY(VEC_RESERVE(job, set->ordinals, old.total));
    TRY(VEC_RESERVE(job, set->marks, old.total));
    for (size_t i = 0; i < old.count; i++)
        for (uint64_t offset = 0; offset < label_length(&old, i); offset++)
            TRY(push_position(job, set, label_range_at(&old, i), offset));
    return EDUCE_OK;
}

/* How far the sampling of one class has come. */
typedef struct {
    uint64_t total, passed, taken;
} class_tally;

/* Not always the first of its part, since data may be periodic. */
static uint64_t next_pick(const class_tally *tally, uint64_t each) {
    __extension__ typedef unsigned __int128 wide;
    uint64_t kept = MIN(each, tally->total);
    if (tally->taken == kept)
        return UINT64_MAX;
    uint64_t begin = (uint64_t)((wide)tally->taken * tally->total / kept);
    uint64_t end = (uint64_t)((wide)(tally->taken + 1) * tally->total / kept);
    return begin + hash_u64(tally->taken) % (end - begin);
}

educe_status label_set_sample(educe_job *job, const label_set *set, uint64_t each,
                              label_set *sample) {
    sample->arity = set->arity;
    TRY(VEC_APPEND(job, sample->hidden_columns, set->hidden_columns.items,
                   set->hidden_columns.count));
    for (uint32_t i = 0, number; i < set->class_names.keys.count; i++) {
        const interned *name = &set->class_names.keys.items[i];
        TRY(intern(job, &sample->class_names, name->bytes, name->size, &number));
    }
    class_tally tallies[EDUCE_MAX_CLASSES + 1] = {0};
    for (size_t i = 0; i < set->count; i++)
        tallies[set->marks.items[i].category].total += label_length(set, i);
    for (size_t i = 0; i < set->count; i++) {
        label_range range = label_range_at(set, i);
        class_tally *tally = &tallies[range.mark.category];
        for (uint64_t pick; (pick = next_pick(tally, each)) < tally->passed + range.length;
             tally->taken++)
            TRY(push_position(job, sample, range, pick - tally->passed));
        tally->passed += range.length;
    }
    return EDUCE_OK;
}
