#include "rule/sequence/values/block.h"

educe_status seq_block_begin(educe_job *job, seq_block *block, educe_data *data, seq_piece *piece) {
    block->shown = (sequence_block){.count = piece->count, .starts = piece->starts.items};
    block->data = data;
    block->has_stamps = false;
    return seq_piece_plain(job, piece, &block->piece);
}

educe_status seq_block_place(educe_job *job, seq_block *block, seq_clock_hand *hand,
                             uint64_t first) {
    block->shown.first = first;
    if (!block->has_stamps)
        return EDUCE_OK;
    TRY(VEC_RESERVE(job, block->times, block->shown.count));
    seq_clock_advance(hand, &block->stamps, block->times.items);
    block->shown.times = block->times.items;
    return EDUCE_OK;
}

void seq_block_release(seq_block *block) {
    for (size_t i = 0; i < block->columns.count; i++) {
        seq_texts_release(&block->columns.items[i].texts);
        free(block->columns.items[i].numbers.items);
    }
    free(block->columns.items);
    free(block->times.items);
    seq_keys_release(&block->keys);
    seq_stamps_release(&block->stamps);
}

static educe_status read_column(educe_job *job, seq_block *block, size_t column,
                                const uint64_t *wanted, seq_block_column **found) {
    size_t i = 0;
    while (i < block->columns.count && block->columns.items[i].column != column)
        i++;
    if (i == block->columns.count)
        TRY(VEC_PUSH(job, block->columns, (seq_block_column){.column = column}));
    *found = &block->columns.items[i];
    return seq_texts_find(job, block->piece, column, wanted, &(*found)->texts);
}

/* Bytes that no key has stand for an empty key and for none. */
static educe_status read_group_keys(educe_job *job, seq_block *block, const uint64_t *wanted,
                                    const sequence_text **texts) {
    static const char EMPTY[SEQ_SLACK] = "\xfe", NONE[SEQ_SLACK] = "\xfd";
    TRY(seq_keys_find(job, block->data->live_group, block->piece, wanted, &block->keys));
    sequence_text *keys = block->keys.texts.all.items;
    for (size_t item = 0; item < block->shown.count; item++)
        if (!keys[item].size)
            keys[item] = (sequence_text){keys[item].bytes ? EMPTY : NONE, 1};
    *texts = keys;
    return EDUCE_OK;
}

educe_status sequence_block_field(educe_job *job, sequence_block *block, size_t column,
                                  const uint64_t *wanted, const sequence_text **texts) {
    if (column == SEQ_GROUP_COLUMN)
        return read_group_keys(job, (seq_block *)block, wanted, texts);
    seq_block_column *found;
    TRY(read_column(job, (seq_block *)block, column, wanted, &found));
    *texts = found->texts.all.items;
    return EDUCE_OK;
}

educe_status sequence_block_numbers(educe_job *job, sequence_block *shown, size_t column,
                                    const uint64_t *wanted, const letter_number **numbers) {
    seq_block *block = (seq_block *)shown;
    seq_block_column *found;
    TRY(read_column(job, block, column, wanted, &found));
    TRY(seq_read_numbers(job, seq_numbers_of(block->data, column), block->piece,
                         found->texts.all.items, wanted, &found->numbers));
    *numbers = found->numbers.items;
    return EDUCE_OK;
}

educe_status sequence_block_read_times(educe_job *job, sequence_block *shown,
                                       const uint64_t *wanted) {
    seq_block *block = (seq_block *)shown;
    block->has_stamps = true;
    return seq_clock_read_enough(job, block->data->clock, block->piece, wanted, &block->stamps);
}
