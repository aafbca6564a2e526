/* A payload is the end of a stretch of bytes, which may be overwritten and resized. Stretches are
 * taken from right to left, since a later one may be bounded by an earlier, as a palette bounds the
 * entries that refer to it. */
#include "grammar/auto/lenses/records.h"

enum {
    LONGEST_PREFIX = 64,
    SHORTEST_UNMEASURED = 24, /* a shorter stretch without a length is rather a row of numbers */
    LONGEST_UNIT = 4,
    EXAMPLE_UNITS = 2
};

static bool takes(record_reader *r, size_t from, size_t to, size_t size, bool is_text) {
    return view_ask_with(r->v, &r->draft, from, to, records_junk(r, size, is_text));
}

bool payload_is_free(record_reader *r, size_t from, size_t to) {
    return from == to || takes(r, from, to, to - from, false) ||
           takes(r, from, to, to - from, true);
}

static grammar_item byte_range(view *v, size_t first, size_t last) {
    return view_letters(v, byteset_range(first, last));
}

/* One character of UTF-8, other than the zero byte. */
static grammar_item define_character(record_reader *r) {
    view *v = r->v;
    if (r->has_character)
        return r->character;
    grammar_item more = byte_range(v, 0x80, 0xbf),
                 own = r->character = view_new_token(v, "CHARACTER");
    r->has_character = true;
    VIEW_RULE(v, own, byte_range(v, 1, 0x7f));
    VIEW_RULE(v, own, byte_range(v, 0xc2, 0xdf), more);
    VIEW_RULE(v, own, item_token(0xe0), byte_range(v, 0xa0, 0xbf), more);
    VIEW_RULE(v, own, item_token(0xed), byte_range(v, 0x80, 0x9f), more);
    VIEW_RULE(v, own,
              view_letters(v, byteset_or(byteset_range(0xe1, 0xec), byteset_range(0xee, 0xef))),
              more, more);
    VIEW_RULE(v, own, item_token(0xf0), byte_range(v, 0x90, 0xbf), more, more);
    return own;
}

static uint32_t stand_in_for(record_reader *r, payload_kind kind) {
    view *v = r->v;
    for (size_t i = 0; i < r->payloads.count; i++) {
        payload_kind known = r->payloads.items[i];
        if (known.unit == kind.unit && known.is_text == kind.is_text &&
            known.may_be_empty == kind.may_be_empty)
            return known.stand_in;
    }
    grammar_item unit =
        kind.is_text && r->is_binary ? define_character(r) : byte_range(v, 0, UINT8_MAX);
    if (kind.unit > 1) {
        grammar_item bytes[LONGEST_UNIT];
        for (size_t i = 0; i < kind.unit; i++)
            bytes[i] = unit;
        unit = view_new_token(v, NULL);
        view_add_rule(v, unit, bytes, kind.unit);
    }
    size_t size = kind.unit == 1 ? 3 : (size_t)EXAMPLE_UNITS * kind.unit;
    kind.stand_in = view_add_stand_in(
        v, (stand_in){repeated(unit, kind.may_be_empty ? REPEAT_STAR : REPEAT_PLUS),
                      .example = records_junk(r, size, kind.is_text)});
    return kind.stand_in && PUSH(r->p, r->payloads, kind) ? kind.stand_in : NO_STAND_IN;
}

/* Whether the end of the stretch, from `from` on, may have any number of units. */
static bool find_unit(record_reader *r, size_t from, size_t to, payload_kind *kind) {
    size_t size = to - from;
    for (kind->unit = 1; kind->unit <= LONGEST_UNIT; kind->unit++) {
        if (size % kind->unit || (kind->unit > 1 && (kind->is_text || size < 2U * kind->unit)))
            continue;
        bool fits = true;
        for (size_t units = 3; units >= 1 && fits; units--)
            fits = takes(r, from, to, units * kind->unit, kind->is_text);
        if (fits) {
            kind->may_be_empty = takes(r, from, to, 0, false);
            return true;
        }
    }
    return false;
}

/* The fewest bytes that must stay at the start, or more than the stretch has. */
static size_t find_prefix(record_reader *r, size_t from, size_t to, size_t least, bool is_text) {
    if (from + least > to || takes(r, from + least, to, to - from - least, is_text))
        return least;
    size_t fails = least, fits = MIN(to - from, (size_t)LONGEST_PREFIX);
    if (!takes(r, from + fits, to, to - from - fits, is_text))
        return to - from + 1;
    while (fits - fails > 1) {
        size_t middle = (fits + fails) / 2;
        *(takes(r, from + middle, to, to - from - middle, is_text) ? &fits : &fails) = middle;
    }
    return fits;
}

static bool is_mark(const record_reader *r, size_t at, mark_kind kind) {
    return at < r->draft.count && token_is_span_mark(r->draft.items[at]) &&
           mark_of(view_marks(r->v), r->draft.items[at])->kind == kind;
}

/* A field cannot count fewer bytes than none. */
static size_t uncounted_before(const record_reader *r, size_t from) {
    size_t passed = 0;
    while (from-- && !is_mark(r, from, MARK_LENGTH)) {
        if (!is_raw(r->draft.items[from]) && !is_mark(r, from, MARK_OPEN))
            return 0;
        passed += is_raw(r->draft.items[from]);
    }
    int offset =
        from < r->draft.count ? mark_of(view_marks(r->v), r->draft.items[from])->offset : 0;
    return MAX(-offset - (int)passed, 0);
}

/* Text is tried if that leaves less of a prefix, or if bytes are no payload at all. */
static bool mark_payload(record_reader *r, size_t from, size_t to) {
    size_t least = uncounted_before(r, from);
    size_t prefixes[] = {r->is_binary ? find_prefix(r, from, to, least, false) : SIZE_MAX, least};
    if (prefixes[0] > least || from == to)
        prefixes[1] = find_prefix(r, from, to, least, true);
    bool text_first = prefixes[1] == least && prefixes[0] > least;
    for (size_t turn = 0; turn < 2; turn++) {
        payload_kind kind = {.is_text = turn ^ text_first};
        size_t prefix = prefixes[kind.is_text];
        if (prefix > to - from || (prefix == to - from && prefix > least) ||
            !find_unit(r, from + prefix, to, &kind))
            continue;
        uint32_t payload = stand_in_for(r, kind);
        if (payload)
            draft_splice(r->v, &r->draft, from + prefix, to, RUN(payload));
        return true;
    }
    return false;
}

void payloads_mark(record_reader *r) {
    for (size_t to = r->draft.count, from; to && prober_may_grow(r->p); to = from - (from > 0)) {
        for (from = to; from && is_raw(r->draft.items[from - 1]);)
            from--;
        bool is_measured =
            is_mark(r, to, MARK_CLOSE) && (from < to || is_mark(r, from - 1, MARK_OPEN));
        if (is_measured)
            mark_payload(r, from, to);
        /* Without a length, a byte or two may have to mark its end. */
        for (size_t ending = 0; ending <= 2 && !is_measured && to - from >= SHORTEST_UNMEASURED;
             ending++)
            if (mark_payload(r, from, to - ending))
                break;
    }
}
