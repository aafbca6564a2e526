/* Pairs of key=value and key="quoted value", anywhere in a line. A key starts a word or follows
 * an opening mark, so that the query of a URL has none. If a key comes twice, the last counts. */
#include "rule/sequence/split/members.h"

static const uint64_t EACH_BYTE = 0x0101010101010101U;

static bool is_in_key(uint8_t c) {
    static const bool IN_KEY[256] = {
        ['a' ... 'z'] = true, ['A' ... 'Z'] = true, ['0' ... '9'] = true, [0x80 ... 0xff] = true,
        ['_'] = true,         ['.'] = true,         ['-'] = true,         ['@'] = true,
        ['/'] = true,         ['#'] = true};
    return IN_KEY[c];
}

static bool may_precede_key(uint8_t c) {
    return c <= ' ' || strchr("[({<,;|:'\"", c);
}

/* Its lowest bit lies in the first byte that is below the bound, which is at most 128. */
static uint64_t bytes_below(uint64_t eight, uint8_t bound) {
    return (eight - bound * EACH_BYTE) & ~eight & 0x80 * EACH_BYTE;
}

/* The first byte that is `one` or `other` or below the bound, or else `end`. Eight are tried at
 * once, so that the length of a short value is not a branch. */
INLINED uint32_t find(const uint8_t *bytes, uint32_t at, uint32_t end, uint8_t one, uint8_t other,
                      uint8_t bound) {
    for (; at < end; at += 8) {
        uint64_t eight = seq_load_in_order(bytes + at);
        uint64_t found = bytes_below(eight ^ one * EACH_BYTE, 1) |
                         bytes_below(eight ^ other * EACH_BYTE, 1) | bytes_below(eight, bound);
        if (found)
            return MIN(end, at + (uint32_t)__builtin_ctzll(found) / 8);
    }
    return end;
}

/* A quote that is never closed takes the rest of the line. */
static seq_span read_value(const uint8_t *bytes, uint32_t *at, uint32_t end) {
    seq_span value = {*at, *at, SEQ_PLAIN};
    if (*at == end || bytes[*at] != '"') {
        *at = value.end = find(bytes, *at, end, ' ', ' ', ' ');
        return value;
    }
    value.end = ++value.begin;
    while ((value.end = find(bytes, value.end, end, '"', '\\', 0)) < end &&
           bytes[value.end] == '\\') {
        value.kind = SEQ_ESCAPED;
        value.end += 2;
    }
    *at = MIN(value.end + 1, end);
    return value;
}

educe_status seq_read_logfmt(educe_job *job, seq_members *members, const seq_member_request *line) {
    const uint8_t *bytes = line->base;
    for (uint32_t at = line->begin, equals;
         (equals = find(bytes, at, line->end, '=', '=', 0)) < line->end;) {
        uint32_t key = equals, number;
        while (key > at && is_in_key(bytes[key - 1]))
            key--;
        at = equals + 1;
        if (key == equals || (key > line->begin && !may_precede_key(bytes[key - 1])))
            continue;
        TRY(seq_members_find(job, members, 0,
                             (sequence_text){(const char *)bytes + key, equals - key}, false,
                             &number));
        seq_member *member = &members->all.items[number];
        member->seen = member->has_value = true;
        line->row[member->slot] = line->row[member->also] = read_value(bytes, &at, line->end);
    }
    return EDUCE_OK;
}
