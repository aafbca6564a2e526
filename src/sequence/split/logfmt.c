/* Pairs of key=value and key="quoted value", anywhere in a line. A key starts a word or follows
 * an opening mark, so that the query of a URL has none. If a key comes twice, the last counts. */
#include "sequence/split/members.h"

static bool is_in_key(uint8_t c) {
    uint8_t lower = seq_lower(c);
    return (lower >= 'a' && lower <= 'z') || seq_is_digit((char)c) || c >= 0x80 || c == '_' ||
           c == '.' || c == '-' || c == '@' || c == '/' || c == '#';
}

static bool may_precede_key(uint8_t c) {
    return c <= ' ' || strchr("[({<,;|:'\"", c);
}

/* A quote that is never closed takes the rest of the line. */
static seq_span read_value(const uint8_t *bytes, uint32_t *at, uint32_t end) {
    bool quoted = *at < end && bytes[*at] == '"';
    seq_span value = {*at + quoted, *at + quoted, SEQ_PLAIN};
    for (; value.end < end && (quoted ? bytes[value.end] != '"' : bytes[value.end] > ' ');
         value.end++)
        if (quoted && bytes[value.end] == '\\' && value.end + 1 < end) {
            value.kind = SEQ_ESCAPED;
            value.end++;
        }
    *at = MIN(value.end + quoted, end);
    return value;
}

educe_status seq_read_logfmt(educe_job *job, seq_members *members, const seq_member_request *line) {
    const uint8_t *bytes = line->base, *equals;
    for (uint32_t at = line->begin; (equals = memchr(bytes + at, '=', line->end - at));) {
        uint32_t key_end = (uint32_t)(equals - bytes), key = key_end;
        while (key > at && is_in_key(bytes[key - 1]))
            key--;
        at = key_end + 1;
        if (key == key_end || (key > line->begin && !may_precede_key(bytes[key - 1])))
            continue;
        uint32_t number;
        TRY(seq_members_find(job, members, 0,
                             (sequence_text){(const char *)bytes + key, key_end - key}, false,
                             &number));
        seq_member *member = &members->all.items[number];
        member->seen = member->has_value = true;
        line->row[member->slot] = line->row[member->also] = read_value(bytes, &at, line->end);
    }
    return EDUCE_OK;
}
