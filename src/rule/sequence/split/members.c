#include "rule/sequence/split/members.h"

enum {
    REMEMBERED = 16 << 10, /* more members than this are ids used as keys, and are forgotten */
    MOST_MEMBERS = 1000000,
    MOST_PATH_BYTES = 256 << 20,
    REPLACEMENT_CHARACTER = 0xfffd
};

static bool read_code_unit(sequence_text text, size_t at, uint32_t *unit) {
    if (at + 6 > text.size || text.bytes[at] != '\\' || text.bytes[at + 1] != 'u')
        return false;
    char digits[5] = {0};
    memcpy(digits, text.bytes + at + 2, 4);
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    return strspn(digits, "0123456789abcdefABCDEF") == 4;
}

/* Jansson would allocate for each string, and refuses half a surrogate pair. */
size_t seq_unescape(sequence_text text, uint8_t *to) {
    static const char LETTERS[] = "\"\\/bfnrt", MEANINGS[] = "\"\\/\b\f\n\r\t";
    size_t size = 0;
    for (size_t at = 0; at < text.size;) {
        const char *letter = text.bytes[at] == '\\' && at + 1 < text.size
                                 ? memchr(LETTERS, text.bytes[at + 1], sizeof LETTERS - 1)
                                 : NULL;
        uint32_t code, low;
        if (letter) {
            to[size++] = (uint8_t)MEANINGS[letter - LETTERS];
            at += 2;
        } else if (read_code_unit(text, at, &code)) {
            at += 6;
            if (code >> 10 == 0xd800 >> 10 && read_code_unit(text, at, &low) &&
                low >> 10 == 0xdc00 >> 10) {
                code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
                at += 6;
            }
            bool valid = utf8proc_codepoint_valid((utf8proc_int32_t)code);
            size += (size_t)utf8proc_encode_char(
                valid ? (utf8proc_int32_t)code : REPLACEMENT_CHARACTER, to + size);
        } else {
            to[size++] = (uint8_t)text.bytes[at++];
        }
    }
    return size;
}

sequence_text seq_member_path(const seq_members *members, uint32_t member) {
    const interned *key = &members->paths.keys.items[member];
    return member ? (sequence_text){(const char *)key->bytes + 1, key->size - 1} : seq_text_of("");
}

static void assign_slots(const seq_members *members, uint32_t number) {
    seq_member *member = &members->all.items[number];
    sequence_text path = seq_member_path(members, number);
    member->slot = member->also = 0;
    for (uint32_t i = 0; i < members->wanted.count && number; i++) {
        const seq_column *column = &members->columns->all.items[members->wanted.items[i]];
        if (column->kind == SEQ_COLUMN_MEMBER && seq_column_has_path(column, path))
            *(member->slot ? &member->also : &member->slot) = i + 1;
    }
}

/* Each path is kept with a step before it, so that the empty key differs from the line. */
static educe_status add_path(educe_job *job, seq_members *members, uint32_t parent,
                             sequence_text path, uint32_t *member) {
    TRY(VEC_RESERVE(job, members->all, members->all.count + 1));
    TRY(intern(job, &members->paths, path.bytes, path.size, member));
    if (*member < members->all.count)
        return EDUCE_OK;
    size_t above = *member ? members->paths.keys.items[parent].size + 1 : 0;
    sequence_text key = {(const char *)members->paths.keys.items[*member].bytes + above,
                         path.size - above};
    members->all.items[members->all.count++] =
        (seq_member){key, seq_load_some(key.bytes, key.size),
                     key.size > 8 ? seq_load_eight(key.bytes + key.size - 8) : 0, .parent = parent};
    assign_slots(members, *member);
    if (members->all.count > MOST_MEMBERS || members->paths.pool.bytes > MOST_PATH_BYTES)
        return job_fail(job, EDUCE_LIMIT,
                        "this line's keys are over the limit of a million, or of %d MiB in all",
                        MOST_PATH_BYTES >> 20);
    return EDUCE_OK;
}

educe_status seq_members_look_up(educe_job *job, seq_members *members, uint32_t parent,
                                 sequence_text key, uint32_t *member) {
    const interned *above = &members->paths.keys.items[parent];
    vec_u8 *path = &members->path;
    TRY(VEC_RESERVE(job, *path, above->size + 1 + key.size));
    memcpy(path->items, above->bytes, above->size);
    path->items[above->size] = *SEQUENCE_PATH_STEP;
    sequence_text whole = {(const char *)path->items,
                           above->size + 1 + seq_unescape(key, path->items + above->size + 1)};
    AUTO_FREE vec_u8 mended = {0};
    TRY(seq_mend(job, &whole, &mended));
    return add_path(job, members, parent, whole, member);
}

educe_status seq_members_begin(educe_job *job, seq_members *members, bool wants_more) {
    if (members->all.count > REMEMBERED || members->paths.pool.bytes > MOST_PATH_BYTES / 4) {
        interner_release(&members->paths);
        members->all.count = members->template_count = 0;
        free(TAKE(members->recent));
    }
    if (wants_more)
        members->template_count = 0;
    if (!members->recent)
        TRY(ALLOCATE(job, members->recent, 1 << SEQ_RECENT_BITS));
    for (uint32_t number = 0; number < members->all.count && wants_more; number++)
        assign_slots(members, number);
    return members->all.count ? EDUCE_OK
                              : add_path(job, members, 0, seq_text_of(""), &(uint32_t){0});
}

void seq_members_release(seq_members *members) {
    interner_release(&members->paths);
    free(members->wanted.items);
    free(members->all.items);
    free(members->recent);
    free(members->fresh.items);
    free(members->path.items);
    for (size_t i = 0; i < SEQ_TEMPLATES; i++) {
        free(members->templates[i].blanks.items);
        free(members->templates[i].text.items);
    }
    *members = (seq_members){0};
}
