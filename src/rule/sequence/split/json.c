/* Reads a line as one JSON object, and checks all of it.
 *
 * Most lines differ from an earlier one only in their values. So a line is first held against a few
 * templates: each gap between two values is compared 32 bytes at once, and the end of each string
 * is found the same way. Only a line that fits none is parsed, and may become a template itself.
 * Both are written once and compiled for each kind of kernel. Each reader returns the end of what
 * it has read, or NULL. */
#include "rule/sequence/split/json_tokens.h"

enum {
    DEEPEST = 1000,
    FEW_MISFITS = 3, /* in a batch; each is tried twice */
    LONGEST_TEMPLATE = 64 << 10,
    MISFITS_PER_TEMPLATE = 16, /* once there are enough: making one costs about what a parse does */
    HAS_VALUE = 1 << 30        /* beside a fresh member's number */
};

/* What a blank takes. An object that nobody wants is no blank: its members are. */
enum {
    STRING,
    SCALAR,
    ANY_VALUE,
    NOTHING
};

typedef struct json_reader {
    educe_job *job;
    seq_members *members;
    const seq_member_request *line;
    const uint8_t *end;
    const uint8_t *(*read_value)(struct json_reader *reader, uint32_t member, const uint8_t *at);
    seq_template *made;     /* or NULL */
    unsigned depth, arrays; /* that are open */
    educe_status status;
} json_reader;

static void clear_row(const seq_members *members, const seq_member_request *line) {
    for (size_t slot = members->wanted.count; slot; slot--)
        line->row[slot].kind = SEQ_MISSING;
}

static educe_status store(json_reader *reader, uint32_t slot, seq_span value) {
    const seq_member_request *line = reader->line;
    if (line->elements && slot == line->elements_slot && value.kind != SEQ_MISSING &&
        value.kind != SEQ_ARRAY)
        TRY(VEC_PUSH(reader->job, *line->elements, value));
    if (!reader->arrays)
        line->row[slot] = value;
    else if (value.kind != SEQ_MISSING)
        line->row[slot] = (seq_span){value.begin, value.end, SEQ_SEVERAL};
    return EDUCE_OK;
}

/* A blank for an array or a wanted object takes the place of those inside it. */
static educe_status add_blank(json_reader *reader, uint32_t number, uint32_t type, seq_span value) {
    const seq_member *member = &reader->members->all.items[number];
    seq_template *made = reader->made;
    uint32_t quotes = member->also && type == STRING;
    uint32_t begin = value.begin - quotes - reader->line->begin,
             end = value.end + quotes - reader->line->begin;
    while (made->blanks.count && made->blanks.items[made->blanks.count - 1].begin >= begin)
        made->blanks.count--;
    return VEC_PUSH(
        reader->job, made->blanks,
        (seq_blank){.type = member->also ? ANY_VALUE : type, number, member->slot, begin, end});
}

static educe_status note_value(json_reader *reader, uint32_t number, uint32_t type,
                               seq_span value) {
    seq_members *members = reader->members;
    const seq_member *member = &members->all.items[number];
    bool has_value = type != ANY_VALUE && value.kind != SEQ_MISSING;
    if (members->discovers && (!member->seen || has_value > member->has_value))
        TRY(VEC_PUSH(reader->job, members->fresh, number | (has_value ? HAS_VALUE : 0)));
    if (reader->made && !reader->arrays &&
        (type != ANY_VALUE || value.kind == SEQ_ARRAY || member->slot))
        TRY(add_blank(reader, number, type, value));
    if (member->also)
        TRY(store(reader, member->also, value));
    return member->slot ? store(reader, member->slot, value) : EDUCE_OK;
}

/* From after the brace. */
INLINED const uint8_t *read_object(json_reader *reader, uint32_t parent, const uint8_t *at,
                                   json_kernels kernels) {
    const uint8_t *end = reader->end;
    if (*(at = json_skip_spaces(at, end)) == '}')
        return at + 1;
    for (;; at = json_skip_spaces(at + 1, end)) {
        uint32_t kind = SEQ_PLAIN, member;
        const uint8_t *key = at + 1,
                      *key_end = *at == '"' ? json_read_string(key, &kind, kernels) : NULL;
        if (!key_end || *(at = json_skip_spaces(key_end + 1, end)) != ':')
            return NULL;
        reader->status =
            seq_members_find(reader->job, reader->members, parent,
                             (sequence_text){(const char *)key, (size_t)(key_end - key)},
                             kind == SEQ_ESCAPED, &member);
        if (reader->status != EDUCE_OK ||
            !(at = reader->read_value(reader, member, json_skip_spaces(at + 1, end))))
            return NULL;
        if (*(at = json_skip_spaces(at, end)) != ',')
            return *at == '}' ? at + 1 : NULL;
    }
}

/* From after the bracket. The elements count as values of the array's own member. */
static const uint8_t *read_array(json_reader *reader, uint32_t member, const uint8_t *at) {
    const uint8_t *end = reader->end;
    if (*(at = json_skip_spaces(at, end)) == ']')
        return at + 1;
    for (;; at = json_skip_spaces(at + 1, end)) {
        if (!(at = reader->read_value(reader, member, at)))
            return NULL;
        if (*(at = json_skip_spaces(at, end)) != ',')
            return *at == ']' ? at + 1 : NULL;
    }
}

INLINED const uint8_t *read_container(json_reader *reader, uint32_t member, const uint8_t *at,
                                      json_kernels kernels) {
    if (reader->depth == DEEPEST) {
        reader->status =
            job_fail(reader->job, EDUCE_LIMIT,
                     "this line's JSON is nested deeper than the limit of %d", DEEPEST);
        return NULL;
    }
    bool is_array = *at == '[';
    reader->depth++;
    reader->arrays += is_array;
    at = is_array ? read_array(reader, member, at + 1)
                  : read_object(reader, member, at + 1, kernels);
    reader->arrays -= is_array;
    reader->depth--;
    return at;
}

INLINED const uint8_t *read_value(json_reader *reader, uint32_t member, const uint8_t *at,
                                  json_kernels kernels) {
    uint32_t type = *at == '"' ? STRING : *at == '{' || *at == '[' ? ANY_VALUE : SCALAR;
    uint32_t kind = *at == '[' ? SEQ_ARRAY : SEQ_PLAIN;
    const uint8_t *begin = at + (type == STRING), *base = reader->line->base;
    const uint8_t *end = type == STRING   ? json_read_string(begin, &kind, kernels)
                         : type == SCALAR ? json_read_scalar(begin, &kind)
                                          : read_container(reader, member, begin, kernels);
    if (!end)
        return NULL;
    if (member &&
        (reader->members->all.items[member].slot || reader->made || reader->members->discovers))
        reader->status =
            note_value(reader, member, type,
                       (seq_span){(uint32_t)(begin - base), (uint32_t)(end - base), kind});
    return reader->status == EDUCE_OK ? end + (type == STRING) : NULL;
}

static educe_status finish_template(educe_job *job, seq_template *made,
                                    const seq_member_request *line) {
    uint32_t size = line->end - line->begin, gap = 0;
    TRY(VEC_PUSH(job, made->blanks, (seq_blank){.type = NOTHING, .begin = size, .end = size}));
    made->text.count = 0;
    TRY(VEC_APPEND(job, made->text, line->base + line->begin, size + 32));
    for (size_t i = 0; i < made->blanks.count; i++) {
        seq_blank *blank = &made->blanks.items[i];
        blank->gap = made->text.items + gap;
        blank->gap_size = blank->begin - gap;
        gap = blank->end;
    }
    return EDUCE_OK;
}

/* A new template replaces the last, which has fitted least of late. */
static educe_status parse(json_reader *reader) {
    seq_members *members = reader->members;
    const seq_member_request *line = reader->line;
    const uint8_t *at = json_skip_spaces(line->base + line->begin, reader->end);
    if (*at != '{')
        return EDUCE_OK;
    bool is_due =
        members->template_count < SEQ_TEMPLATES || ++members->misfits % MISFITS_PER_TEMPLATE == 0;
    if (is_due && !line->elements && line->end - line->begin <= LONGEST_TEMPLATE) {
        members->template_count = MIN(members->template_count, (size_t)SEQ_TEMPLATES - 1);
        reader->made = &members->templates[members->template_count];
        reader->made->blanks.count = 0;
    }
    members->fresh.count = 0;
    at = reader->read_value(reader, 0, at);
    if (!at || json_skip_spaces(at, reader->end) != reader->end) {
        clear_row(members, line);
        return reader->status;
    }
    for (size_t i = 0; i < members->fresh.count; i++) {
        seq_member *member = &members->all.items[members->fresh.items[i] & ~(uint32_t)HAS_VALUE];
        member->seen = true;
        member->has_value |= (members->fresh.items[i] & HAS_VALUE) != 0;
    }
    if (reader->made)
        TRY(finish_template(reader->job, reader->made, line));
    members->template_count += reader->made != NULL;
    return EDUCE_OK;
}

/* Fills the blanks from `*blank` on, up to the first that takes neither a string nor a scalar. */
INLINED const uint8_t *fill_blanks(const seq_blank **next, const uint8_t *at, const uint8_t *base,
                                   seq_span *row, json_kernels kernels) {
    for (const seq_blank *blank = *next;; blank++) {
        if (__builtin_expect(!kernels.same(blank->gap, at, blank->gap_size), 0))
            return NULL;
        const uint8_t *begin = at + blank->gap_size;
        uint32_t kind = SEQ_PLAIN;
        if (__builtin_expect(blank->type == STRING, 1)) {
            at = json_read_string(begin, &kind, kernels);
        } else if (blank->type == SCALAR) {
            at = json_read_scalar(begin, &kind);
        } else {
            *next = blank;
            return begin;
        }
        if (__builtin_expect(!at, 0))
            return NULL;
        if (blank->slot)
            row[blank->slot] = (seq_span){(uint32_t)(begin - base), (uint32_t)(at - base), kind};
    }
}

INLINED bool fits(json_reader *reader, const seq_template *tried, json_kernels kernels) {
    const seq_member_request *line = reader->line;
    const uint8_t *at = line->base + line->begin;
    for (const seq_blank *blank = tried->blanks.items;; blank++) {
        at = fill_blanks(&blank, at, line->base, line->row, kernels);
        if (!at || blank->type == NOTHING)
            return at == reader->end;
        if (at >= reader->end || !(at = reader->read_value(reader, blank->member, at)))
            return false;
    }
}

INLINED educe_status read_line(json_reader *reader, json_kernels kernels) {
    seq_members *members = reader->members;
    size_t count = members->discovers || reader->line->elements ? 0 : members->template_count;
    for (size_t i = 0; i < count; i++) {
        seq_template *tried = &members->templates[i];
        if (__builtin_expect(fits(reader, tried, kernels), 1)) {
            if (i) {
                seq_template before = tried[-1];
                tried[-1] = *tried;
                *tried = before;
            }
            return EDUCE_OK;
        }
        TRY(reader->status);
        clear_row(members, reader->line);
    }
    return parse(reader);
}

INLINED uint64_t read_usual(const seq_members *members, seq_line_batch batch, uint64_t lines,
                            json_kernels kernels) {
    const seq_blank *first = members->templates->blanks.items;
    size_t row_size = members->wanted.count + 1;
    uint64_t misfits = 0;
    for (; lines; lines &= lines - 1) {
        size_t i = (size_t)__builtin_ctzll(lines);
        const seq_blank *blank = first;
        const uint8_t *end = fill_blanks(&blank, batch.base + batch.begins[i], batch.base,
                                         batch.rows + i * row_size, kernels);
        if (__builtin_expect(end == batch.base + batch.ends[i] && blank->type == NOTHING, 1))
            continue;
        if (__builtin_popcountll(misfits) == FEW_MISFITS)
            break;
        misfits |= lines & -lines;
    }
    return misfits | lines;
}

static const uint8_t *read_value_portable(json_reader *reader, uint32_t member, const uint8_t *at) {
    return read_value(reader, member, at, JSON_PORTABLE);
}

static educe_status read_portable(educe_job *job, seq_members *members,
                                  const seq_member_request *line) {
    json_reader reader = {job, members, line, line->base + line->end,
                          .read_value = read_value_portable};
    return read_line(&reader, JSON_PORTABLE);
}

#if CPU_X86
TARGET_AVX2 static const uint8_t *read_value_avx2(json_reader *reader, uint32_t member,
                                                  const uint8_t *at) {
    return read_value(reader, member, at, JSON_AVX2);
}

TARGET_AVX2 static educe_status read_avx2(educe_job *job, seq_members *members,
                                          const seq_member_request *line) {
    json_reader reader = {job, members, line, line->base + line->end,
                          .read_value = read_value_avx2};
    return read_line(&reader, JSON_AVX2);
}

TARGET_AVX2 static uint64_t read_usual_avx2(const seq_members *members, seq_line_batch batch,
                                            uint64_t lines) {
    return read_usual(members, batch, lines, JSON_AVX2);
}
#endif

uint64_t seq_json_read_usual(cpu_kernels kernels, const seq_members *members, seq_line_batch batch,
                             uint64_t lines) {
    if (!members->template_count || members->discovers)
        return lines;
#if CPU_X86
    if (kernels != KERNELS_PORTABLE)
        return read_usual_avx2(members, batch, lines);
#endif
    (void)kernels;
    return read_usual(members, batch, lines, JSON_PORTABLE);
}

seq_member_reader *seq_json_reader(cpu_kernels kernels) {
#if CPU_X86
    if (kernels != KERNELS_PORTABLE)
        return read_avx2;
#endif
    (void)kernels;
    return read_portable;
}
