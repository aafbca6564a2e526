/* A number is a length if its span may be resized when the number is mended, and not otherwise.
 *
 * That finds the records whose payloads are free. The others, such as a header of a fixed size or a
 * container, are found in three more ways: by a checksum, by filling a stretch together with
 * records of the same kind, and by reaching to the end of nearly every sample. */
#include "grammar/auto/lenses/records.h"

enum {
    LONGEST_LEAD = 16,
    LONGEST_HEADER = 64, /* before the first of the records that fill a stretch */
    LONGEST_TRAIL = 4,
    MOST_PADDING = 8,
    FEW_BYTES = 8,
    /* Bytes. A short field reads as a length at most places, and each has a hundred sums to try. */
    LONGEST_GUESSED_SUM = 1024,
    TILES_TRIED = 4,
    MAX_NESTING = 100,
    /* Bytes without a record. Beyond this they are compressed or the like, and cannot be learned.
     */
    LONGEST_SEARCH = 1500,
    IDLE_BYTES = 8, /* so many in a row that may be changed suggest that all the rest may */
    SAMPLES_COMPARED = 12,
    SURE_CHECKSUM_WIDTH = 4,
    SURE_ADLER_BYTES = 16 /* that of fewer is two small numbers, which occur by chance */
};

/* Bytes of the sample that have no marks yet, and how many tokens follow them in the draft. */
typedef struct {
    size_t from, to, tokens_after;
    size_t depth;
} stretch;

/* Places in the sample. */
typedef struct {
    record_kind kind;
    size_t field, start, end; /* the span is [start, end) */
    size_t next;              /* after its trail and padding */
} record;

static size_t draft_place(const record_reader *r, stretch in, size_t at) {
    return r->draft.count - in.tokens_after - (in.to - at);
}

/* Bytes at the start of the span that the field does not count. */
static size_t uncounted(const record_kind *kind) {
    return MAX(-kind->length.offset, 0);
}

static bool read_record(word text, const record_kind *kind, size_t field, size_t to,
                        record *found) {
    uint64_t number = 0;
    uint32_t size = 0;
    size_t width =
        field < to ? numeral_read(kind->length.written, text.at + field, to - field, &number) : 0;
    if (!width || !field_amount(&kind->length, number, &size) || size > to - field - width)
        return false;
    size_t start = field + width, end = start + size, next = end + kind->trail;
    next += kind->padding > 1 ? (kind->padding - size % kind->padding) % kind->padding : 0;
    *found = (record){*kind, field, start, end, next};
    return next <= to &&
           (kind->checksum.field.kind != MARK_CHECKSUM ||
            ((int64_t)start + kind->checksum.from >= 0 &&
             checksum_holds(&kind->checksum.field, text, start + kind->checksum.from, end)));
}

static uint32_t mark(record_reader *r, const char *label, mark_kind kind) {
    return view_mark(r->v, label, (span_mark){.kind = kind});
}

/* Marks the record in `draft`, a copy of the reader's or that itself, with another span unless
 * `span` is NULL. Returns how many tokens follow the span. */
static size_t mark_record(record_reader *r, stretch in, const record *found, vec_u32 *draft,
                          const token_run *span) {
    view *v = r->v;
    const record_kind *kind = &found->kind;
    size_t field = draft_place(r, in, found->field), start = draft_place(r, in, found->start);
    size_t end = draft_place(r, in, found->end), next = draft_place(r, in, found->next);
    bool is_summed = kind->checksum.field.kind == MARK_CHECKSUM, is_padded = kind->padding > 1;
    draft_splice(v, draft, next, next, RUN(DRAFT_CUT));
    if (is_padded)
        draft_splice(
            v, draft, end + kind->trail, next,
            RUN(view_mark(v, "padded",
                          (span_mark){MARK_PAD, .unit = kind->padding, .filler = ANY_FILLER})));
    if (is_summed)
        draft_splice(
            v, draft, end, end + kind->trail,
            RUN(mark(r, "summed", MARK_CLOSE), view_mark(v, "summed", kind->checksum.field)));
    if (is_padded)
        draft_splice(v, draft, end, end, RUN(mark(r, "padded", MARK_CLOSE)));
    draft_splice(v, draft, end, end, RUN(mark(r, "data", MARK_CLOSE)));
    size_t tokens_after = draft->count - end;
    if (span)
        draft_splice(v, draft, start + uncounted(kind), end, *span);
    size_t summed = start + kind->checksum.from;
    if (is_summed && summed > start)
        draft_splice(v, draft, summed, summed, RUN(mark(r, "summed", MARK_OPEN)));
    draft_splice(v, draft, start, start, RUN(mark(r, "data", MARK_OPEN)));
    if (is_padded)
        draft_splice(v, draft, start, start, RUN(mark(r, "padded", MARK_OPEN)));
    if (is_summed && summed == start)
        draft_splice(v, draft, start, start, RUN(mark(r, "summed", MARK_OPEN)));
    draft_splice(v, draft, field, start, RUN(view_mark(v, "data", kind->length)));
    if (is_summed && summed < start)
        draft_splice(v, draft, summed, summed, RUN(mark(r, "summed", MARK_OPEN)));
    return tokens_after;
}

/* With other counted bytes. Unless it is `mended`, the field keeps its old number. */
static bool ask_resized(record_reader *r, stretch in, const record *found, token_run span,
                        bool mended) {
    if (!mended)
        return view_ask_with(r->v, &r->draft,
                             draft_place(r, in, found->start + uncounted(&found->kind)),
                             draft_place(r, in, found->end), span);
    AUTO_FREE vec_u32 copy = {0};
    if (!APPEND(r->p, copy, r->draft.items, r->draft.count))
        return false;
    mark_record(r, in, found, &copy, &span);
    return view_ask(r->v, run_of(&copy));
}

static size_t counted_size(const record *found) {
    return found->end - found->start - uncounted(&found->kind);
}

/* The sizes agree with the old one modulo four, which keeps any padding right. */
static bool takes_junk(record_reader *r, stretch in, const record *found) {
    size_t old = counted_size(found), first = old % 4 + (old / 4 == 1 ? 0 : 4);
    size_t second = old % 4 + (old / 4 == 2 ? 0 : 8);
    return ask_resized(r, in, found, records_junk(r, first, true), true) &&
           ask_resized(r, in, found, records_junk(r, second, true), true) &&
           !ask_resized(r, in, found, records_junk(r, second, true), false);
}

/* A container may be emptied, perhaps down to a last byte that ends it, and its content doubled. */
static bool is_container(record_reader *r, stretch in, const record *found) {
    size_t from = draft_place(r, in, found->start + uncounted(&found->kind)),
           size = counted_size(found);
    const uint32_t *content = r->draft.items + from;
    for (size_t ending = 0; ending <= 1 && ending + 1 < size; ending++) {
        AUTO_FREE vec_u32 doubled = {0};
        token_run emptied = {content + size - ending, ending};
        if (ask_resized(r, in, found, emptied, true) &&
            APPEND(r->p, doubled, content, size - ending) && APPEND(r->p, doubled, content, size) &&
            ask_resized(r, in, found, run_of(&doubled), true) &&
            !ask_resized(r, in, found, run_of(&doubled), false) &&
            !ask_resized(r, in, found, emptied, false))
            return true;
    }
    return false;
}

/* How many records of the kind, of which the first begins at `at`, end exactly at `to`; or 0.
 * `through` is set to 0 if one of them has its field there. */
static size_t count_tiles(word text, const record_kind *kind, size_t at, size_t to,
                          size_t *through) {
    size_t count = 0;
    for (record found; at < to; at = found.next, count++) {
        if (!read_record(text, kind, at + kind->lead, to, &found))
            return 0;
        *through = *through == found.field ? 0 : *through;
    }
    return count;
}

/* A field of a byte or so reads as a length nearly everywhere, so it takes more to be sure. */
static bool is_narrow(const record_kind *kind) {
    return kind->length.written.width < 2 && kind->length.written.style < NUMERAL_DECIMAL;
}

static size_t fewest_tiles(const record_kind *kind) {
    return kind->length.written.width > 2 ? 2 : 3;
}

/* Whether two of the records from `at` on, or all, may each be doubled or left out. Among thousands
 * of layouts, some fill any stretch by chance. */
static bool are_whole(record_reader *r, stretch in, const record_kind *kind, size_t at) {
    size_t whole = 0, tried = 0;
    for (record found; whole < 2 && tried < TILES_TRIED &&
                       read_record(r->sample, kind, at + kind->lead, in.to, &found);
         at = found.next, tried++) {
        size_t from = draft_place(r, in, at), to = draft_place(r, in, found.next);
        whole +=
            view_ask_with(r->v, &r->draft, from, from, run_part(run_of(&r->draft), from, to)) ||
            view_ask_with(r->v, &r->draft, from, to, NO_RUN);
    }
    return whole == 2 || whole == tried;
}

/* Tries to find the rest of the record's layout, by which it and its neighbours fill the stretch.
 * A layout that is known may turn out to have more padding. */
static bool find_tiling(record_reader *r, stretch in, const record *found, record_kind *known) {
    record_kind kind = *known, best = kind;
    size_t most = fewest_tiles(&kind) - 1, best_at = SIZE_MAX;
    bool is_plain = is_narrow(&kind);
    size_t last_trail = is_plain || known->trail ? known->trail : LONGEST_TRAIL;
    for (kind.tiles = true; kind.trail <= last_trail; kind.trail++)
        for (kind.padding = MAX(known->padding, 1); kind.padding <= (is_plain ? 1 : MOST_PADDING);
             kind.padding *= 2)
            for (kind.lead = 0; kind.lead <= MIN(LONGEST_LEAD, found->field - in.from); kind.lead++)
                for (size_t at = in.from;
                     at <= MIN(found->field - kind.lead, in.from + LONGEST_HEADER); at++) {
                    size_t through = found->field;
                    size_t count = count_tiles(r->sample, &kind, at, in.to, &through);
                    if (count > most && !through) {
                        most = count;
                        best = kind;
                        best_at = at;
                    }
                }
    if (best_at == SIZE_MAX || (known->tiles && best.padding == known->padding) ||
        !are_whole(r, in, &best, found->field - best.lead))
        return false;
    *known = best;
    return true;
}

/* Whether the field gives the size of nearly every sample, and a smaller number is refused. */
static bool measures_files(record_reader *r, stretch in, const record *found) {
    const string_list *corpus = &r->p->asking->corpus;
    size_t tried = 0, agreed = 0, others = 0, after = r->sample.size - found->end;
    if (in.depth || found->next != in.to)
        return false;
    for (size_t i = 0; i < corpus->count; i += 1 + corpus->count / SAMPLES_COMPARED, tried++) {
        word text = {(const uint8_t *)corpus->items[i].bytes, corpus->items[i].size};
        record other;
        if (!read_record(text, &found->kind, found->field, text.size, &other) ||
            other.end + after != text.size)
            continue;
        agreed++;
        others += text.size != r->sample.size;
    }
    uint8_t bytes[NUMERAL_ROOM];
    uint32_t smaller[NUMERAL_ROOM];
    size_t width = field_write_amount(&found->kind.length, uncounted(&found->kind) + 1, bytes);
    for (size_t i = 0; i < width; i++)
        smaller[i] = bytes[i];
    return 5 * agreed >= 4 * tried && others >= 2 &&
           !view_ask_with(r->v, &r->draft, draft_place(r, in, found->field),
                          draft_place(r, in, found->start), (token_run){smaller, width});
}

/* Numerals agree on small numbers. One byte that also holds a tag gets the greatest that it takes.
 */
static bool takes_large_numbers(record_reader *r, stretch in, record *found) {
    span_mark *length = &found->kind.length;
    size_t rest = counted_size(found) % 4;
    if (length->written.width != 1)
        return ask_resized(r, in, found, records_junk(r, JUNK_SIZE + rest, true), true);
    /* A count of small items may pass for a length at a size or two. */
    for (size_t size = 1; size <= FEW_BYTES; size++)
        if (!ask_resized(r, in, found, records_junk(r, size, true), true))
            return false;
    size_t fits = FEW_BYTES, fails = UINT8_MAX + 1 - MAX(length->offset, 0);
    while (fails > fits + 1) {
        size_t middle = MIN((fits + fails) / 2, 2 * fits);
        *(ask_resized(r, in, found, records_junk(r, middle, true), true) ? &fits : &fails) = middle;
    }
    size_t most = fits + MAX(length->offset, 0);
    length->most = most == UINT8_MAX ? 0 : most;
    return true;
}

/* Sets the trail, if a checksum stands after the span, and the checksum if the oracle checks it. */
static bool find_checksum(record_reader *r, stretch in, record *found) {
    int width = (int)(found->start - found->field);
    int froms[] = {0, (int)uncounted(&found->kind), -width, -width - 1, -width - 2, -width - 4};
    if (width < SURE_CHECKSUM_WIDTH && found->end - found->start > LONGEST_GUESSED_SUM)
        return false;
    span_mark field;
    for (size_t number = 0; checksum_next(&number, r->is_binary, &field);)
        for (size_t i = 0; i < COUNT_OF(froms); i++) {
            size_t last = found->end + field.written.width - 1;
            if (last >= in.to || (int64_t)found->start + froms[i] < (int64_t)in.from ||
                !checksum_holds(&field, r->sample, found->start + froms[i], found->end))
                continue;
            record summed = *found;
            summed.kind.trail = field.written.width;
            summed.next = last + 1;
            size_t place = draft_place(r, in, last);
            if (!view_ask_with(r->v, &r->draft, place, place + 1, RUN(r->sample.at[last] ^ 1U)))
                summed.kind.checksum = (checksum_place){field, froms[i]};
            /* Zero is the same in every numeral, and so tells nothing of it. */
            size_t covered = found->end - (found->start + froms[i]);
            bool is_sure = field.checksum <= CHECKSUM_ADLER32 && counted_size(found) &&
                           covered >= (field.checksum == CHECKSUM_CRC32 ? SURE_CHECKSUM_WIDTH
                                                                        : SURE_ADLER_BYTES);
            if (is_sure || (summed.kind.checksum.field.kind && takes_junk(r, in, &summed))) {
                *found = summed;
                return true;
            }
        }
    return false;
}

/* Adds the kind, if it is confirmed and new. */
static bool confirm_guess(record_reader *r, stretch in, size_t at, span_mark length) {
    record found;
    if (!read_record(r->sample, &(record_kind){.length = length}, at, in.to, &found) ||
        found.end - found.start < uncounted(&found.kind))
        return false;
    bool is_kind = (length.written.width != 1 && measures_files(r, in, &found)) ||
                   find_checksum(r, in, &found) ||
                   (takes_junk(r, in, &found) && takes_large_numbers(r, in, &found));
    if (!is_kind)
        return false;
    for (size_t i = 0; i < r->kind_count; i++)
        if (!memcmp(&r->kinds[i].length, &found.kind.length, sizeof length) &&
            r->kinds[i].checksum.field.kind == found.kind.checksum.field.kind)
            return true;
    r->kinds[r->kind_count++] = found.kind;
    r->v->novelties++;
    return true;
}

/* A field may count itself, a wide one also a header, or it may leave out some bytes at the start
 * of its span. */
static bool discover_kind(record_reader *r, stretch in, size_t at) {
    static const numeral binary[] = {{NUMERAL_LITTLE_ENDIAN, 4}, {NUMERAL_BIG_ENDIAN, 4},
                                     {NUMERAL_BIG_ENDIAN, 3},    {NUMERAL_BIG_ENDIAN, 2},
                                     {NUMERAL_LITTLE_ENDIAN, 2}, {NUMERAL_DER, 0},
                                     {NUMERAL_VARINT, 0},        {NUMERAL_VLQ, 0},
                                     {NUMERAL_BIG_ENDIAN, 1},    {NUMERAL_DECIMAL, 0}};
    static const numeral text[] = {{NUMERAL_DECIMAL, 0}, {NUMERAL_HEX, 4}, {NUMERAL_HEX, 0}};
    static const int8_t offsets[] = {0, -1, -2, -4, 4, 2, 1, 8, -8, 12};
    for (size_t i = 0; i < (r->is_binary ? COUNT_OF(binary) : COUNT_OF(text)); i++)
        for (size_t k = 0; k < COUNT_OF(offsets); k++)
            if ((offsets[k] <= 1 || (r->is_binary ? binary[i] : text[i]).width > 1) &&
                confirm_guess(r, in, at,
                              (span_mark){MARK_LENGTH,
                                          .written = r->is_binary ? binary[i] : text[i], .unit = 1,
                                          .offset = offsets[k]}))
                return true;
    for (unsigned mask = 0x7f; mask >= 0x0f && r->is_binary; mask /= 2)
        if (r->sample.at[at] > mask &&
            confirm_guess(r, in, at,
                          (span_mark){MARK_LENGTH, .written = {NUMERAL_BIG_ENDIAN, 1}, .unit = 1,
                                      .offset = r->sample.at[at] & ~mask}))
            return true;
    return false;
}

static bool may_begin_number(const record_reader *r, size_t at) {
    return r->is_binary || (is_hex(r->sample.at[at]) &&
                            !(at && is_digit(r->sample.at[at - 1]) && is_digit(r->sample.at[at])));
}

static bool find_known_record(record_reader *r, stretch in, size_t at, record *found) {
    for (record_kind *kind = r->kinds; kind < r->kinds + r->kind_count; kind++) {
        if (!read_record(r->sample, kind, at, in.to, found) ||
            found->end - found->start < uncounted(kind) ||
            (int64_t)found->start + kind->checksum.from < (int64_t)in.from)
            continue;
        bool is_summed =
            kind->trail == SURE_CHECKSUM_WIDTH && !kind->tiles &&
            find_checksum(r, in, &(record){*kind, found->field, found->start, found->end, 0});
        if (!is_summed && !takes_junk(r, in, found) && !measures_files(r, in, found) &&
            !is_container(r, in, found))
            continue;
        r->v->novelties += (!kind->tiles || !is_narrow(kind)) && find_tiling(r, in, found, kind);
        return true;
    }
    return false;
}

static bool mark_stretch(record_reader *r, stretch in);

/* Marks the record, and what is inside. */
static bool take_record(record_reader *r, stretch in, const record *found, bool is_tile) {
    size_t first = draft_place(r, in, found->field - (is_tile ? found->kind.lead : 0));
    stretch inside = {found->start + uncounted(&found->kind), found->end, .depth = in.depth + 1};
    inside.tokens_after = mark_record(r, in, found, &r->draft, NULL);
    if (is_tile)
        draft_splice(r->v, &r->draft, first, first, RUN(DRAFT_CUT));
    size_t fields = ++r->fields, end = r->draft.count - inside.tokens_after;
    if (prober_failed(r->p) || in.depth == MAX_NESTING)
        return false;
    if (payload_is_free(r, end - (inside.to - inside.from), end))
        return true;
    size_t start = end - (inside.to - inside.from);
    bool is_read = mark_stretch(r, inside);
    end = r->draft.count - inside.tokens_after;
    if (r->fields > fields) {
        draft_splice(r->v, &r->draft, end, end, RUN(DRAFT_CUT));
        draft_splice(r->v, &r->draft, start, start, RUN(DRAFT_CUT));
    }
    return is_read;
}

static const record_kind *tiling_kind(const record_reader *r, stretch in, size_t at) {
    for (const record_kind *kind = r->kinds; kind < r->kinds + r->kind_count; kind++)
        if (kind->tiles && at <= in.from + LONGEST_HEADER &&
            count_tiles(r->sample, kind, at, in.to, &(size_t){0}) >= (at == in.from ? 1
                                                                      : is_narrow(kind)
                                                                          ? TILES_TRIED + 1
                                                                          : fewest_tiles(kind)))
            return kind;
    return NULL;
}

static bool take_tiles(record_reader *r, stretch in, size_t at, record_kind kind) {
    size_t novelties = r->v->novelties;
    for (record found; read_record(r->sample, &kind, at + kind.lead, in.to, &found);
         at = found.next)
        if (!take_record(r, in, &found, true) || novelties != r->v->novelties)
            return false;
    return true;
}

static bool may_change(record_reader *r, stretch in, size_t at) {
    size_t place = draft_place(r, in, at);
    uint32_t other = r->sample.at[at] == 'a' ? 'b' : r->sample.at[at] ^ 1U;
    return view_ask_with(r->v, &r->draft, place, place + 1, RUN(other));
}

/* Returns false if it gave up, or has learned something that calls for a new start. */
static bool mark_stretch(record_reader *r, stretch in) {
    size_t novelties = r->v->novelties, idle = 0;
    for (size_t at = in.from, last_end = at; at < in.to;) {
        const record_kind *kind = tiling_kind(r, in, at);
        if (kind)
            return take_tiles(r, in, at, *kind);
        if (!prober_may_grow(r->p) || (r->is_binary && at - last_end > LONGEST_SEARCH))
            return false;
        record found;
        if (may_begin_number(r, at) && find_known_record(r, in, at, &found)) {
            if (novelties != r->v->novelties || !take_record(r, in, &found, false) ||
                novelties != r->v->novelties)
                return false;
            at = last_end = found.next;
            idle = 0;
            continue;
        }
        uint64_t place_key =
            hash_pair(MARK_LENGTH, word_hash(word_part(r->sample, at - (at > 0), at + 1)));
        if ((r->is_binary || (is_digit(r->sample.at[at]) && may_begin_number(r, at))) &&
            records_may_search(r, place_key) && r->kind_count < MOST_RECORD_KINDS) {
            bool is_idle = may_change(r, in, at);
            if ((!is_idle || (r->is_binary && !in.depth && at < LONGEST_LEAD)) &&
                discover_kind(r, in, at) && novelties != r->v->novelties)
                return false;
            tally_up(r->p, &r->failures, place_key);
            idle = is_idle ? idle + 1 : 0;
        }
        if (idle && idle % IDLE_BYTES == 0 && r->is_binary &&
            payload_is_free(r, draft_place(r, in, at), draft_place(r, in, in.to)))
            return true;
        at++;
    }
    return true;
}

bool lengths_mark(record_reader *r, size_t from, size_t to, size_t tokens_after) {
    return mark_stretch(r, (stretch){from, to, tokens_after, 0});
}
