#include "rule/stream/values/table.h"

/* What is known of a word of a node's plane before the program has run. */
typedef struct {
    uint64_t sure, possible;
} word_bounds;

typedef struct value_worker {
    vec_u64 wanted;
    vec_u64 rows;            /* of the wanted positions alone */
    VEC(word_bounds) bounds; /* of each node */
} value_worker;

void value_table_release(value_table *table) {
    for (size_t i = 0; i < table->workers.count; i++) {
        free(table->workers.items[i].rows.items);
        free(table->workers.items[i].wanted.items);
        free(table->workers.items[i].bounds.items);
    }
    free(table->workers.items);
    free(table->columns.items);
    free(table->demands.items);
    tape_release(&table->rows);
}

educe_status value_table_add(educe_job *job, value_table *table, const char *field, bool as_number,
                             size_t *word) {
    for (size_t i = 0; i < table->columns.count; i++) {
        const value_column *known = &table->columns.items[i];
        *word = known->word;
        if (known->as_number == as_number && strcmp(known->field, field) == 0)
            return EDUCE_OK;
    }
    *word = table->width;
    table->width += VALUE_WORDS;
    return VEC_PUSH(job, table->columns, (value_column){field, as_number, .word = *word});
}

void value_table_add_time(value_table *table) {
    if (!table->timed)
        table->time_word = table->width++;
    table->timed = true;
}

educe_status value_table_begin(educe_job *job, value_table *table, sequence_tests *tests) {
    table->rearranged = sequence_is_rearranged(table->data);
    table->seed = hash_u64((uintptr_t)table ^ (uint64_t)(clock_seconds() * 1e9));
    table->rows.memory_words = tape_share(1);
    for (size_t i = 0; i < table->columns.count; i++) {
        value_column *each = &table->columns.items[i];
        TRY(sequence_tests_want_field(job, tests, each->field, &each->column));
    }
    if (table->timed)
        TRY(sequence_tests_want_times(job, tests));
    return VEC_RESIZE(job, table->workers, job->threads);
}

static word_bounds bounds_of(const word_bounds *nodes, stream_signal signal) {
    word_bounds known = signal.offset ? (word_bounds){0, UINT64_MAX} : nodes[signal.node];
    return signal.negated ? (word_bounds){~known.possible, ~known.sure} : known;
}

/* From the position's own letters alone. */
static word_bounds bound_node(const stream_graph *graph, const graph_node *node,
                              const word_bounds *nodes, const sequence_block *block, size_t word) {
    if (node->operation == NODE_TEST && graph->tests.items[node->number].kind <= LETTER_NUMBER) {
        uint64_t bits = sequence_block_plane(block, node->number)[word];
        return (word_bounds){bits, bits};
    }
    if (node->operation != NODE_AND)
        return (word_bounds){0, node->operation == NODE_FALSE ? 0 : UINT64_MAX};
    word_bounds left = bounds_of(nodes, node->inputs[0]), right = bounds_of(nodes, node->inputs[1]);
    return (word_bounds){left.sure & right.sure, left.possible & right.possible};
}

static educe_status find_wanted(educe_job *job, const value_table *table, value_worker *worker,
                                const sequence_block *block) {
    uint32_t node_count = 0;
    for (size_t i = 0; i < table->demands.count; i++)
        node_count = MAX(node_count, table->demands.items[i].node + 1);
    TRY(VEC_RESERVE(job, worker->bounds, node_count));
    TRY(VEC_RESERVE(job, worker->wanted, bits_words(block->count)));
    word_bounds *nodes = worker->bounds.items;
    for (size_t word = 0; word < bits_words(block->count); word++) {
        for (uint32_t n = 0; n < node_count; n++)
            nodes[n] = bound_node(table->graph, graph_at(table->graph, n), nodes, block, word);
        uint64_t wanted = 0;
        for (size_t i = 0; i < table->demands.count; i++)
            wanted |= bounds_of(nodes, table->demands.items[i]).possible;
        worker->wanted.items[word] = wanted & bits_low(block->count - 64 * word);
    }
    return EDUCE_OK;
}

static educe_status fill_column(educe_job *job, const value_table *table, value_worker *worker,
                                const value_column *column, sequence_block *block) {
    const uint64_t *wanted = worker->wanted.items;
    const sequence_text *texts;
    const letter_number *numbers = NULL;
    if (column->as_number)
        TRY(sequence_block_numbers(job, block, column->column, wanted, &numbers));
    TRY(sequence_block_field(job, block, column->column, wanted, &texts));
    uint64_t *cell = worker->rows.items + column->word;
    for (size_t word = 0; word < bits_words(block->count); word++)
        for (uint64_t bits = wanted[word]; bits; bits &= bits - 1, cell += table->width) {
            size_t i = 64 * word + (size_t)__builtin_ctzll(bits);
            bool is_number =
                numbers && __builtin_isfinite(numbers[i].value); /* unlike the hash 12e345 */
            value_write(cell, is_number ? value_of_number(numbers[i])
                                        : value_of_text(texts[i], table->seed));
        }
    return EDUCE_OK;
}

educe_status value_table_examine(educe_job *job, value_table *table, unsigned worker,
                                 sequence_block *block) {
    value_worker *own = &table->workers.items[worker];
    TRY(find_wanted(job, table, own, block));
    TRY(VEC_RESERVE(job, own->rows, block->count * table->width));
    for (size_t i = 0; i < table->columns.count; i++)
        TRY(fill_column(job, table, own, &table->columns.items[i], block));
    if (!table->timed)
        return EDUCE_OK;
    return sequence_block_read_times(job, block, table->all_times ? NULL : own->wanted.items);
}

educe_status value_table_commit(educe_job *job, value_table *table, unsigned worker,
                                const sequence_block *block) {
    const value_worker *own = &table->workers.items[worker];
    size_t width = table->width;
    TRY(tape_reserve(job, &table->rows, block->count * width));
    uint64_t *rows = tape_at(&table->rows, table->rows.end);
    const uint64_t *filled = own->rows.items;
    for (size_t word = 0; word < bits_words(block->count); word++)
        for (uint64_t bits = own->wanted.items[word]; bits; bits &= bits - 1, filled += width) {
            size_t i = 64 * word + (size_t)__builtin_ctzll(bits);
            for (size_t each = 0; each < width; each++)
                rows[i * width + each] = filled[each];
            if (table->timed)
                rows[i * width + table->time_word] = (uint64_t)block->times[i];
        }
    for (size_t i = 0; i < block->count && table->timed && table->all_times; i++)
        rows[i * width + table->time_word] = (uint64_t)block->times[i];
    table->rows.end += (int64_t)(block->count * width);
    return EDUCE_OK;
}

void value_table_drop(value_table *table, uint64_t ordinal) {
    if (!table->rearranged)
        tape_drop(&table->rows, (int64_t)(ordinal * table->width));
}

void value_table_compare(const value_table *table, const cell_comparison *comparison,
                         uint64_t first, size_t count, uint64_t *out) {
    memset(out, 0, bits_words(count) * sizeof *out);
    for (size_t i = comparison->distance - MIN(first, comparison->distance); i < count; i++) {
        const uint64_t *earlier = value_table_row(table, first + i - comparison->distance);
        bool holds =
            value_compare(value_read(earlier + comparison->left), comparison->relation,
                          value_read(value_table_row(table, first + i) + comparison->right));
        out[i / 64] |= (uint64_t)holds << i % 64;
    }
}
