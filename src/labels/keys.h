/* The key of a position's group. */
#ifndef LABELS_KEYS_H
#define LABELS_KEYS_H

#include "sequence/reader.h"

static inline size_t label_key_parts(const educe_data *data) {
    return sequence_group_column(data) != SEQUENCE_NO_COLUMN || sequence_group_pattern(data);
}

static inline const char *label_key_name(const educe_data *data, size_t part) {
    (void)part;
    size_t column = sequence_group_column(data);
    return column == SEQUENCE_NO_COLUMN ? NULL : educe_data_column_name(data, column);
}

static inline educe_status label_read_key(educe_job *job, const educe_data *data,
                                          sequence_reader *reader, const sequence_item *item,
                                          text_buffer *key) {
    sequence_text text = item->text;
    size_t begin, end;
    if (sequence_group_pattern(data)) {
        TRY(sequence_read_key(job, reader, &begin, &end));
        text = (sequence_text){text.bytes + begin, end - begin};
    } else {
        TRY(sequence_read_cell(job, reader, sequence_group_column(data), &text));
    }
    text_add(key, text.bytes, text.size);
    return text_finish(job, key);
}

#endif
