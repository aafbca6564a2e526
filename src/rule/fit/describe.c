#include "rule/fit/describe.h"

#include "base/utf8.h"

enum {
    LONGEST_TEXT = 1000
};

educe_status describe_name(educe_job *job, fit_problem *problem, uint64_t ordinal, arena *pool,
                           const char **name) {
    AUTO_FREE text_buffer text = {0};
    TRY(sequence_format_position(job, cursor_reader(&problem->cursor), ordinal, &text));
    TRY(text_finish(job, &text));
    return ARENA_DUPLICATE(job, pool, *name, text.bytes, text.size);
}

educe_status describe_position(educe_job *job, fit_problem *problem, uint64_t ordinal, arena *pool,
                               educe_shown_position *shown) {
    TRY(describe_name(job, problem, ordinal, pool, &shown->position));
    sequence_item item;
    TRY(sequence_read(job, cursor_reader(&problem->cursor),
                      sequence_place_of(problem->index->data, ordinal), &item));
    shown->size = MIN(item.text.size, LONGEST_TEXT);
    /* Not in the middle of a character. */
    while (shown->size < item.text.size && shown->size > LONGEST_TEXT - 3 &&
           utf8_continues(item.text.bytes[shown->size]))
        shown->size--;
    return ARENA_DUPLICATE(job, pool, shown->text, item.text.bytes, shown->size);
}
