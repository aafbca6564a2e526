#include "rule/learn/dialogue/context.h"

/* On each side, so that a question fits on half a screen. */
enum {
    NEARBY_LINES = 2,
    NEARBY_WORDS = 8,
    RECORD_LINES = 12,
    LINES_FOR_THE_QUESTION = 4, /* its own text may wrap */
    MARGIN = 16,                /* for the position */
    NARROWEST = 40
};

/* The ordinals around one, as far as they are in its record and the excerpt knows that. */
static learn_stretch find_neighbours(const learn_excerpt *excerpt, uint64_t ordinal, int32_t before,
                                     int32_t after) {
    learn_stretch found = {ordinal, ordinal + 1};
    if (!sequence_has_records(excerpt->data))
        return (learn_stretch){ordinal - MIN(ordinal, (uint64_t)before),
                               MIN(found.end + (uint64_t)after, sequence_count(excerpt->data))};
    int32_t at = learn_excerpt_find(excerpt, ordinal);
    if (at < 0)
        return found;
    const uint64_t *ordinals = excerpt->ordinals.items;
    for (int32_t i = at - 1; i >= MAX(at - before, excerpt->record_first[at]); i--)
        found.begin -= ordinals[i] + 1 == found.begin;
    for (int32_t i = at + 1; i <= MIN(at + after, excerpt->record_last[at]); i++)
        found.end += ordinals[i] == found.end;
    return found;
}

static educe_status add_lines(learn_presenter *out, learn_stretch shown, uint64_t asked,
                              size_t width) {
    sequence_text header = educe_data_get_unit(out->data) == EDUCE_UNIT_ROW
                               ? sequence_header(out->data, 0)
                               : (sequence_text){0};
    if (header.size) {
        text_add_string(&out->text, "  ");
        educe_write_printable(text_writer(&out->text), header.bytes, MIN(header.size, width));
        text_add_char(&out->text, '\n');
    }
    for (uint64_t ordinal = shown.begin; ordinal < shown.end; ordinal++) {
        AUTO_FREE text_buffer position = {0};
        TRY(sequence_format_position(out->job, out->reader, ordinal, &position));
        TRY(text_finish(out->job, &position));
        text_add_string(&out->text, ordinal == asked ? "> " : "  ");
        educe_write_printable(text_writer(&out->text), position.bytes, position.size);
        text_add_string(&out->text, ": ");
        TRY(presenter_add_excerpt(out, ordinal,
                                  ordinal == asked ? LINES_FOR_THE_QUESTION * width : width));
        text_add_char(&out->text, '\n');
    }
    return EDUCE_OK;
}

/* Letters and words run on in one line, in which the question stands in brackets. */
static educe_status add_passage(learn_presenter *out, learn_stretch shown, uint64_t asked) {
    bool are_words = educe_data_get_unit(out->data) == EDUCE_UNIT_WORD;
    text_add_string(&out->text, "> ");
    for (uint64_t ordinal = shown.begin; ordinal < shown.end; ordinal++) {
        sequence_item item;
        TRY(sequence_read(out->job, out->reader, sequence_place_of(out->data, ordinal), &item));
        text_add_string(&out->text, ordinal == asked ? "[[" : "");
        educe_write_printable(text_writer(&out->text), item.text.bytes, item.text.size);
        text_add_string(&out->text, ordinal == asked ? "]]" : "");
        text_add_string(&out->text, are_words ? " " : "");
    }
    text_add_char(&out->text, '\n');
    return EDUCE_OK;
}

educe_status learn_add_context(learn_presenter *out, const learn_excerpt *excerpt, uint64_t ordinal,
                               bool whole_record, size_t width) {
    width = MIN(MAX(width, NARROWEST), 10 * NARROWEST) - MARGIN;
    bool has_lines = excerpt->unit == EDUCE_UNIT_LINE || excerpt->unit == EDUCE_UNIT_ROW;
    int32_t nearby = has_lines                          ? NEARBY_LINES
                     : excerpt->unit == EDUCE_UNIT_WORD ? NEARBY_WORDS
                                                        : (int32_t)width / 2;
    int32_t after = whole_record ? MAX(2 * nearby, RECORD_LINES) : nearby;
    learn_stretch shown = find_neighbours(excerpt, ordinal, nearby, after);
    TRY(has_lines ? add_lines(out, shown, ordinal, width) : add_passage(out, shown, ordinal));
    if (whole_record && find_neighbours(excerpt, ordinal, 0, after + 1).end > shown.end)
        text_add_string(&out->text, "  ...\n");
    return EDUCE_OK;
}
