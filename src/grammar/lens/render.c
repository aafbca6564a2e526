/* Marks are paired first. Then the widths of the fields are settled, since a length may count
 * other fields whose widths depend on their own numbers. Then the text is written in one pass. */
#include "grammar/lens/render.h"

#include "grammar/lens/numeral.h"

enum {
    INDENT_STEP = 4,
    /* A round is repeated only if a number has outgrown its width, so few are ever needed. */
    MOST_ROUNDS = 16,
    /* Echoes of echoes double a text again and again. */
    MAX_TEXT_SIZE = 1 << 26
};

#define NO_MARK UINT32_MAX

void lens_renderer_release(lens_renderer *renderer) {
    free(renderer->letters.items);
    free(renderer->filled.items);
    free(renderer->marks.items);
    free(renderer->span.bytes);
    indent_coder_release(&renderer->coder);
}

static educe_status find_marks(educe_job *job, lens_renderer *renderer, const alphabet *letters,
                               const uint32_t *core, size_t count) {
    bool has_bytes = letters->unit == EDUCE_GRAMMAR_BYTE;
    uint32_t plain = 0;
    renderer->marks.count = 0;
    for (uint32_t at = 0; at < count; at++) {
        if (token_is_span_mark(core[at]))
            TRY(VEC_PUSH(job, renderer->marks,
                         (placed_mark){mark_of(&letters->lenses, core[at]), at, .plain = plain}));
        else
            plain += has_bytes ? 1 : character_size(core[at]);
    }
    return EDUCE_OK;
}

static bool is_on_top(const placed_mark *marks, uint32_t top, mark_kind kind) {
    return top != NO_MARK && marks[top].mark->kind == kind;
}

/* `top` is that of the stack of the mark's label: fields that wait for a span, spans that are
 * open, and closed ones that wait for a field. */
static bool pair_mark(const mark_table *table, placed_mark *marks, uint32_t number, uint32_t *top) {
    placed_mark *own = &marks[number];
    mark_kind kind = own->mark->kind;
    uint32_t label = own->mark->label;
    if ((kind == MARK_COUNT || kind == MARK_CLOSE) && is_on_top(marks, *top, MARK_COUNT))
        *top = marks[*top].below;
    if (kind == MARK_OPEN && label_is_in(table->counted, label)) {
        if (!is_on_top(marks, *top, MARK_COUNT))
            return false;
        marks[*top].amount++;
    } else if (kind == MARK_OPEN && label_is_in(table->measured, label)) {
        if (!is_on_top(marks, *top, MARK_LENGTH))
            return false;
        marks[*top].open = number;
        *top = marks[*top].below;
    } else if (kind == MARK_CLOSE) {
        if (!is_on_top(marks, *top, MARK_OPEN))
            return false;
        own->open = *top;
        marks[*top].close = number;
        *top = marks[*top].below;
        if (!label_is_in(table->kept, label))
            return true;
    } else if (kind > MARK_COUNT) {
        if (!is_on_top(marks, *top, MARK_CLOSE))
            return false;
        own->open = marks[*top].open;
        *top = marks[*top].below;
        return true;
    }
    own->below = *top;
    *top = number;
    return true;
}

static bool pair_marks(const mark_table *table, placed_mark *marks, size_t count) {
    uint32_t tops[MAX_LABELS];
    memset(tops, 0xff, table->labels.keys.count * sizeof *tops);
    for (uint32_t i = 0; i < count; i++)
        if (!pair_mark(table, marks, i, &tops[marks[i].mark->label]))
            return false;
    for (size_t label = 0; label < table->labels.keys.count; label++)
        if (tops[label] != NO_MARK &&
            (!is_on_top(marks, tops[label], MARK_COUNT) || marks[tops[label]].below != NO_MARK))
            return false;
    return true;
}

static uint32_t span_size(const placed_mark *marks, const placed_mark *field) {
    return marks[marks[field->open].close].start - marks[field->open].start;
}

/* Returns false if the text is too large. A field after its span gets its width at once. */
static bool place_marks(placed_mark *marks, size_t count) {
    uint32_t fields = 0;
    for (placed_mark *own = marks; own < marks + count && fields <= MAX_TEXT_SIZE; own++) {
        own->start = own->plain + fields;
        if (own->mark->kind == MARK_SAME)
            own->width = span_size(marks, own);
        else if (own->mark->kind == MARK_PAD)
            own->width = field_padding(own->mark, span_size(marks, own));
        else if (own->mark->written.width)
            own->width = own->mark->written.width;
        fields += own->width;
    }
    return fields <= MAX_TEXT_SIZE;
}

static bool settle_widths(placed_mark *marks, size_t count) {
    for (size_t round = 0; round < MOST_ROUNDS && place_marks(marks, count); round++) {
        bool changed = false;
        for (placed_mark *own = marks; own < marks + count; own++) {
            if (own->mark->kind == MARK_LENGTH)
                own->amount = span_size(marks, own);
            else if (own->mark->kind != MARK_COUNT)
                continue;
            if (own->mark->written.width)
                continue;
            uint8_t bytes[NUMERAL_ROOM];
            size_t width = MAX(field_write_amount(own->mark, own->amount, bytes), 1);
            changed |= width != own->width;
            own->width = width;
        }
        if (!changed)
            return true;
    }
    return false;
}

static educe_status write_field(educe_job *job, lens_renderer *renderer, const alphabet *letters,
                                const placed_mark *own, vec_u32 *text, bool *fits) {
    const placed_mark *open = &renderer->marks.items[own->open];
    size_t from = open->letter, size = renderer->marks.items[open->close].letter - from;
    mark_kind kind = own->mark->kind;
    uint8_t bytes[NUMERAL_ROOM];
    TRY(VEC_RESERVE(job, *text, text->count + own->width));
    if (kind == MARK_SAME || kind == MARK_PAD) {
        for (size_t i = 0; i < (kind == MARK_SAME ? size : own->width); i++)
            text->items[text->count++] =
                kind == MARK_SAME ? text->items[from + i] : (uint32_t)MAX(own->mark->filler, 0);
        return EDUCE_OK;
    }
    if (kind == MARK_CHECKSUM) {
        renderer->span.size = 0;
        alphabet_describe(letters, text->items + from, size, &renderer->span);
        TRY(text_finish(job, &renderer->span));
        field_write_checksum(own->mark, (uint8_t *)renderer->span.bytes, renderer->span.size,
                             bytes);
    } else {
        *fits = field_write_amount(own->mark, own->amount, bytes);
    }
    for (size_t i = 0; i < own->width && *fits; i++)
        text->items[text->count++] = bytes[i];
    return EDUCE_OK;
}

static educe_status fill_fields(educe_job *job, lens_renderer *renderer, const alphabet *letters,
                                const uint32_t *core, size_t count, vec_u32 *text, bool *fits) {
    TRY(find_marks(job, renderer, letters, core, count));
    placed_mark *marks = renderer->marks.items;
    size_t mark_count = renderer->marks.count, copied = 0;
    *fits = !mark_count ||
            (pair_marks(&letters->lenses, marks, mark_count) && settle_widths(marks, mark_count));
    text->count = 0;
    TRY(VEC_RESERVE(job, *text, count + 1));
    for (size_t i = 0; i < mark_count && *fits; i++) {
        TRY(VEC_APPEND(job, *text, core + copied, marks[i].at - copied));
        copied = marks[i].at + 1;
        marks[i].letter = text->count;
        if (marks[i].width)
            TRY(write_field(job, renderer, letters, &marks[i], text, fits));
    }
    return VEC_APPEND(job, *text, core + copied, count - copied);
}

educe_status lens_render(educe_job *job, lens_renderer *renderer, const alphabet *letters,
                         const uint32_t *core, size_t count, bool *fits) {
    const indentation *indent = &letters->lenses.indent;
    if (!indent->is_on)
        return fill_fields(job, renderer, letters, core, count, &renderer->letters, fits);
    if (marks_have_spans(&letters->lenses)) {
        TRY(fill_fields(job, renderer, letters, core, count, &renderer->filled, fits));
        if (!*fits)
            return EDUCE_OK;
        core = renderer->filled.items;
        count = renderer->filled.count;
    }
    return indent_decode(job, &renderer->coder, indent, core, count, INDENT_STEP,
                         &renderer->letters, fits);
}

educe_status lens_refuse(educe_job *job, const educe_grammar *grammar, const char *what) {
    const mark_table *table = &grammar->letters.lenses;
    AUTO_FREE text_buffer device = {0};
    for (uint32_t i = 0; i < table->marks.keys.count && !device.size; i++)
        if (mark_of(table, TOKEN_SPAN_MARK + i)->kind > MARK_CLOSE)
            mark_describe(table, TOKEN_SPAN_MARK + i, &device);
    TRY(text_finish(job, &device));
    if (device.size)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "%s cannot express %s, which depends on another part of the input", what,
                        device.bytes);
    return table->indent.is_on ? job_fail(job, EDUCE_BAD_INPUT,
                                          "%s cannot express this grammar's indentation", what)
                               : EDUCE_OK;
}
