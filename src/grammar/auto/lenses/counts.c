/* A number is a count if an item after it may be doubled when one is added to the number. Items are
 * then taken away one by one, which finds their ends, and what the number is when there are none.
 * Going from right to left, the lists inside an item are known by then, and it has few places at
 * which it could end. */
#include "grammar/auto/lenses/records.h"

enum {
    MOST_ENDS_TRIED = 24, /* a key, a tag and a number of eight bytes are within these */
    FARTHEST_LIST = 8     /* bytes between a count and a list that begins with a record */
};

typedef struct {
    record_reader *r;
    numeral written;
    size_t field, field_end, first; /* places in the draft */
    uint64_t number;
    vec_u32 ends, edited;
} list;

static void list_release(list *l) {
    free(l->ends.items);
    free(l->edited.items);
}

static const span_mark *mark_at(const record_reader *r, size_t at) {
    return at < r->draft.count && token_is_span_mark(r->draft.items[at])
               ? mark_of(view_marks(r->v), r->draft.items[at])
               : NULL;
}

/* Whether what stands here belongs to what stands before it. */
static bool continues(const record_reader *r, size_t at) {
    const span_mark *mark = mark_at(r, at);
    return at < r->draft.count && (r->draft.items[at] == DRAFT_CUT ||
                                   (mark && (mark->kind == MARK_OPEN || mark->kind > MARK_COUNT)));
}

/* The next place at which an item could end, or 0 at the end of the span. */
static size_t next_end(const record_reader *r, size_t at) {
    for (size_t depth = 0; at < r->draft.count;) {
        const span_mark *mark = mark_at(r, at++);
        if (mark && mark->kind == MARK_CLOSE && !depth--)
            return 0;
        depth += mark && mark->kind == MARK_OPEN;
        if (!depth && !continues(r, at))
            return at;
    }
    return 0;
}

/* With this number in the field, and so many copies of [from, to) in place of [first, to). */
static bool ask_list(list *l, uint64_t number, size_t from, size_t to, size_t copies) {
    record_reader *r = l->r;
    uint8_t bytes[NUMERAL_ROOM];
    size_t width = numeral_write(l->written, number, bytes);
    l->edited.count = 0;
    for (size_t i = 0; i < width; i++)
        PUSH(r->p, l->edited, bytes[i]);
    APPEND(r->p, l->edited, r->draft.items + l->field_end, l->first - l->field_end);
    while (copies--)
        APPEND(r->p, l->edited, r->draft.items + from, to - from);
    return width && view_ask_with(r->v, &r->draft, l->field, to, run_of(&l->edited));
}

static bool has_second_item(list *l, size_t from, uint64_t number) {
    size_t to = from;
    for (size_t tried = 0; tried < MOST_ENDS_TRIED && (to = next_end(l->r, to)); tried++)
        if (ask_list(l, number - 1, from, to, 0) && ask_list(l, number + 1, from, to, 2))
            return true;
    return false;
}

/* The end of the item that begins at `from`, when `number` is left for it and the later ones. Each
 * test may be in vain for a reason of its own: the last item may have to stay, and a field that is
 * full takes no more. */
static size_t find_item_end(list *l, size_t from, uint64_t number) {
    bool may_be_full = !l->ends.count && number % 8 == 7;
    size_t to = from;
    for (size_t tried = 0; tried < MOST_ENDS_TRIED && (to = next_end(l->r, to)); tried++) {
        bool is_item =
            ask_list(l, number - 1, from, to, 0)
                ? ask_list(l, number + 1, from, to, 2) ||
                      (may_be_full && has_second_item(l, to, number - 1))
                : number == 1 && ask_list(l, 2, from, to, 2) && ask_list(l, 3, from, to, 3);
        if (is_item)
            return ask_list(l, number, from, to, 0) || ask_list(l, number, from, to, 2) ? 0 : to;
    }
    return 0;
}

static bool find_items(list *l) {
    l->ends.count = 0;
    for (size_t end = l->first; l->ends.count < l->number && prober_may_grow(l->r->p) &&
                                (end = find_item_end(l, end, l->number - l->ends.count));)
        PUSH(l->r->p, l->ends, (uint32_t)end);
    return l->ends.count && !prober_failed(l->r->p);
}

/* Whether the list may have so many items, which are copies of its first. */
static bool takes_items(list *l, size_t count, uint64_t offset) {
    AUTO_FREE vec_u32 whole = {0};
    record_reader *r = l->r;
    size_t end = l->ends.items[0], last_end = l->ends.items[l->ends.count - 1];
    APPEND(r->p, whole, r->draft.items, r->draft.count);
    draft_splice(r->v, &r->draft, end, last_end, NO_RUN);
    bool is_valid = ask_list(l, count + offset, l->first, end, count);
    draft_splice(r->v, &r->draft, 0, r->draft.count, run_of(&whole));
    return is_valid;
}

/* The byte that was found may be the lowest of several. */
static bool widen(list *l) {
    static const struct {
        numeral written;
        uint8_t before;
    } wider[] = {{{NUMERAL_LITTLE_ENDIAN, 4}, 0}, {{NUMERAL_BIG_ENDIAN, 4}, 3},
                 {{NUMERAL_BIG_ENDIAN, 2}, 1},    {{NUMERAL_LITTLE_ENDIAN, 2}, 0},
                 {{NUMERAL_VARINT, 0}, 0},        {{NUMERAL_VLQ, 0}, 0}};
    list narrow = *l;
    for (size_t i = 0; i < COUNT_OF(wider); i++) {
        uint8_t bytes[NUMERAL_ROOM];
        size_t width = numeral_write(wider[i].written, l->number, bytes);
        l->written = wider[i].written;
        l->field = narrow.field - wider[i].before;
        l->field_end = l->field + width;
        bool is_there = narrow.field >= wider[i].before && l->field_end <= l->first;
        for (size_t k = 0; k < width && is_there; k++)
            is_there = l->r->draft.items[l->field + k] == bytes[k];
        if (is_there && takes_items(l, JUNK_SIZE, 0))
            return true;
    }
    l->written = narrow.written;
    l->field = narrow.field;
    l->field_end = narrow.field_end;
    return false;
}

static span_mark describe_field(list *l) {
    record_reader *r = l->r;
    uint32_t offset = l->number - l->ends.count;
    if (l->written.width != 1 || (!offset && widen(l)))
        return (span_mark){MARK_COUNT, .written = l->written, .unit = 1, .offset = (int32_t)offset};
    uint32_t most = map_get(&r->count_fields, offset);
    if (most == MAP_NONE || most < l->number) {
        size_t fits = l->ends.count, fails = UINT8_MAX + 1 - offset;
        while (fails - fits > 1) {
            size_t middle = MIN((fits + fails) / 2, 2 * fits);
            *(takes_items(l, middle, offset) ? &fits : &fails) = middle;
        }
        most = fits + offset;
        prober_note(r->p, map_put(r->p->job, &r->count_fields, offset, most));
    }
    return (span_mark){MARK_COUNT, .written = l->written, .unit = 1, .offset = (int32_t)offset,
                       .most = most == UINT8_MAX ? 0 : most};
}

static void mark_list(list *l) {
    view *v = l->r->v;
    vec_u32 *draft = &l->r->draft;
    uint32_t field = view_mark(v, "item", describe_field(l));
    uint32_t open = view_mark(v, "item", (span_mark){.kind = MARK_OPEN});
    uint32_t close = view_mark(v, "item", (span_mark){.kind = MARK_CLOSE});
    for (size_t i = l->ends.count; i--;) {
        size_t end = l->ends.items[i], start = i ? l->ends.items[i - 1] : l->first;
        draft_splice(v, draft, end, end, RUN(DRAFT_CUT, close, DRAFT_CUT));
        draft_splice(v, draft, start, start, RUN(DRAFT_CUT, open, DRAFT_CUT));
    }
    draft_splice(v, draft, l->field, l->field_end, RUN(field));
    l->r->fields++;
}

/* The number that begins here: a byte, or in text a run of digits. */
static bool read_number(list *l, size_t at) {
    const vec_u32 *draft = &l->r->draft;
    l->field = at;
    l->field_end = at + 1;
    l->written = (numeral){NUMERAL_BIG_ENDIAN, 1};
    l->number = draft->items[at];
    if (l->r->is_binary)
        return is_raw(draft->items[at]) && l->number;
    uint8_t digits[NUMERAL_ROOM];
    size_t size = 0;
    for (; size < NUMERAL_ROOM && at + size < draft->count && is_digit(draft->items[at + size]);
         size++)
        digits[size] = draft->items[at + size];
    l->written = (numeral){NUMERAL_DECIMAL, 0};
    l->field_end = at + numeral_read(l->written, digits, size, &l->number);
    return l->number && l->number < INT32_MAX && !(at && is_digit(draft->items[at - 1]));
}

/* A list begins after the field, after the zeros of its higher bytes, or at the next record. */
static bool find_list(list *l) {
    const vec_u32 *draft = &l->r->draft;
    bool has_zeros = true;
    for (size_t gap = 0; gap <= FARTHEST_LIST && l->field_end + gap < draft->count; gap++) {
        l->first = l->field_end + gap;
        uint32_t next = draft->items[l->first];
        bool may_begin = !gap || (has_zeros && gap % 2 && gap <= 3) || next == DRAFT_CUT;
        if (may_begin && find_items(l))
            return true;
        if (!is_raw(next))
            break;
        has_zeros &= !next;
    }
    return false;
}

void counts_mark(record_reader *r) {
    AUTO(list_release) list l = {.r = r};
    for (size_t at = r->draft.count; at-- && prober_may_grow(r->p);) {
        if (!read_number(&l, at))
            continue;
        uint32_t before = at && is_raw(r->draft.items[at - 1]) ? r->draft.items[at - 1] : DRAFT_CUT;
        uint64_t place_key = hash_pair(MARK_COUNT, map_pair(before, r->draft.items[at]));
        /* A list is told by the tag before its count, or by the high bits of that. */
        uint64_t kind_key = l.number > INT8_MAX ? l.number >> 4 : map_pair(1, before);
        l.first = l.field_end;
        if (!records_may_search(r, place_key) && !tally_of(&r->successes, kind_key))
            continue;
        if (!ask_list(&l, l.number - 1, l.first, l.first, 0) && find_list(&l)) {
            mark_list(&l);
            at = l.field;
            tally_up(r->p, &r->successes, kind_key);
        } else {
            tally_up(r->p, &r->failures, place_key);
        }
    }
}
