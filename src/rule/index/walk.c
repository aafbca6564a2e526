#include "rule/index/walk.h"

enum {
    CACHED_CELLS = 1 << 20,
    MAX_CELLS = 1 << 26,
    STRIDE = 16 /* byte columns between checks for an unknown cell */
};

void walk_release(walk_table *table) {
    free(table->column_elements.items);
    free(table->cells.items);
}

static unsigned symbol_positions(const symbol_rows *symbols) {
    return SYMBOL_BITS / symbols->rows;
}

static educe_status multiply_part(educe_job *job, monoid *m, const symbol_rows *symbols,
                                  unsigned symbol, unsigned part, unsigned parts,
                                  uint32_t *element) {
    unsigned positions = symbol_positions(symbols) / parts;
    for (unsigned t = part * positions; t < (part + 1) * positions; t++) {
        uint64_t letters =
            symbols->classes ? symbols->classes[symbol] : symbol_letters(symbol, symbols->rows, t);
        uint32_t generator;
        TRY(monoid_generator(job, m, letters, &generator));
        TRY(monoid_multiply(job, m, *element, generator, element));
    }
    return EDUCE_OK;
}

educe_status symbol_element(educe_job *job, monoid *m, const symbol_rows *symbols, unsigned symbol,
                            uint32_t *element) {
    *element = MONOID_IDENTITY;
    return multiply_part(job, m, symbols, symbol, 0, 1, element);
}

static uint32_t row_of(const walk_table *table, uint32_t element) {
    return (element + 1) << table->width_bits;
}

static uint32_t element_of(const walk_table *table, uint32_t row) {
    return (row >> table->width_bits) - 1;
}

/* Gives every element a row and every column room. A new shape starts the table again, which is
 * cheap because the monoid remembers its products. */
static educe_status reshape(educe_job *job, walk_table *table, const monoid *m,
                            const symbol_rows *symbols) {
    size_t rows = monoid_size(m) + 1;
    if (table->column_elements.count >> table->width_bits) {
        table->width_bits++;
        table->cells.count = 0;
    }
    if (!table->parts ||
        (rows << table->width_bits > CACHED_CELLS && table->parts < symbol_positions(symbols))) {
        table->parts = MAX(1, 2 * table->parts);
        table->width_bits = 0;
        table->cells.count = table->column_elements.count = 0;
        memset(table->columns, 0, sizeof table->columns);
    }
    if (rows << table->width_bits > MAX_CELLS)
        return job_fail(job, EDUCE_LIMIT,
                        "the rule's monoid passed its budget, with %zu elements and %zu letters",
                        monoid_size(m), table->column_elements.count);
    return VEC_RESIZE(job, table->cells, rows << table->width_bits);
}

static educe_status learn_column(educe_job *job, walk_table *table, monoid *m,
                                 const symbol_rows *symbols, unsigned symbol, unsigned part) {
    uint32_t element = MONOID_IDENTITY;
    TRY(multiply_part(job, m, symbols, symbol, part, table->parts, &element));
    size_t known = 0;
    while (known < table->column_elements.count && table->column_elements.items[known] != element)
        known++;
    if (known == table->column_elements.count)
        TRY(VEC_PUSH(job, table->column_elements, element));
    table->columns[part][symbol] = (uint16_t)(known + 1);
    return EDUCE_OK;
}

/* One symbol, filling the cells on its way. */
static educe_status step_and_learn(educe_job *job, walk_table *table, monoid *m,
                                   const symbol_rows *symbols, unsigned symbol, uint32_t *element) {
    for (unsigned part = 0; part < table->parts; part++) {
        if (!table->columns[part][symbol])
            TRY(learn_column(job, table, m, symbols, symbol, part));
        uint32_t column = table->columns[part][symbol], cell = row_of(table, *element) + column;
        bool has_room = !(column >> table->width_bits) && cell < table->cells.count;
        if (has_room && table->cells.items[cell]) {
            *element = element_of(table, table->cells.items[cell]);
            continue;
        }
        TRY(multiply_part(job, m, symbols, symbol, part, table->parts, element));
        if (has_room)
            table->cells.items[cell] = row_of(table, *element);
    }
    while (table->column_elements.count >> table->width_bits)
        TRY(reshape(job, table, m, symbols));
    return reshape(job, table, m, symbols);
}

static educe_status walk_and_learn(educe_job *job, walk_table *table, monoid *m,
                                   const symbol_rows *symbols, size_t from, size_t to,
                                   uint32_t *element) {
    for (size_t i = from; i < to; i++)
        for (unsigned row = 0; row < symbols->rows; row++) {
            unsigned symbol = symbols->bytes[row * symbols->row_bytes + i];
            uint32_t cell = row_of(table, *element);
            for (unsigned part = 0; part < table->parts; part++)
                cell = table->cells.items[cell + table->columns[part][symbol]];
            if (cell)
                *element = element_of(table, cell);
            else
                TRY(step_and_learn(job, table, m, symbols, symbol, element));
        }
    return EDUCE_OK;
}

educe_status walk_one(educe_job *job, walk_table *table, monoid *m, const symbol_rows *symbols,
                      size_t from, size_t to, uint32_t *element) {
    TRY(reshape(job, table, m, symbols));
    return walk_and_learn(job, table, m, symbols, from, to, element);
}

/* Lane k starts `lane_bytes` after lane k - 1. A lane that meets an unknown cell ends in row 0. */
static inline __attribute__((always_inline)) void walk_known(const walk_table *table,
                                                             const symbol_rows *symbols,
                                                             unsigned parts, size_t from, size_t to,
                                                             size_t lane_bytes, uint32_t *lanes) {
    const uint32_t *cells = table->cells.items;
    size_t at[WALK_LANES];
    for (unsigned lane = 0; lane < WALK_LANES; lane++)
        at[lane] = lanes[lane];
    for (size_t i = from; i < to; i++)
        for (unsigned row = 0; row < symbols->rows; row++)
            for (unsigned part = 0; part < parts; part++) {
                const uint8_t *symbol = symbols->bytes + row * symbols->row_bytes + i;
#pragma GCC unroll 8
                for (unsigned lane = 0; lane < WALK_LANES; lane++)
                    at[lane] = cells[at[lane] + table->columns[part][symbol[lane * lane_bytes]]];
            }
    for (unsigned lane = 0; lane < WALK_LANES; lane++)
        lanes[lane] = (uint32_t)at[lane];
}

static educe_status walk_lanes(educe_job *job, walk_table *table, monoid *m,
                               const symbol_rows *symbols, size_t start, size_t lane_bytes,
                               uint32_t *elements) {
    for (size_t from = start; from < start + lane_bytes; from += STRIDE) {
        size_t to = MIN(from + STRIDE, start + lane_bytes);
        uint32_t lanes[WALK_LANES];
        for (unsigned lane = 0; lane < WALK_LANES; lane++)
            lanes[lane] = row_of(table, elements[lane]);
        if (table->parts == 1)
            walk_known(table, symbols, 1, from, to, lane_bytes, lanes);
        else
            walk_known(table, symbols, table->parts, from, to, lane_bytes, lanes);
        for (unsigned lane = 0; lane < WALK_LANES; lane++)
            if (lanes[lane])
                elements[lane] = element_of(table, lanes[lane]);
        for (unsigned lane = 0; lane < WALK_LANES; lane++)
            if (!lanes[lane])
                TRY(walk_and_learn(job, table, m, symbols, from + lane * lane_bytes,
                                   to + lane * lane_bytes, &elements[lane]));
    }
    return EDUCE_OK;
}

educe_status walk_blocks(educe_job *job, walk_table *table, monoid *m, const symbol_rows *symbols,
                         size_t block_bytes, size_t count, uint32_t *products) {
    TRY(reshape(job, table, m, symbols));
    for (size_t block = 0; block < count; block++)
        products[block] = MONOID_IDENTITY;
    size_t block = 0;
    for (; block + WALK_LANES <= count; block += WALK_LANES)
        TRY(walk_lanes(job, table, m, symbols, block * block_bytes, block_bytes, products + block));
    for (; block < count; block++)
        TRY(walk_and_learn(job, table, m, symbols, block * block_bytes, (block + 1) * block_bytes,
                           products + block));
    return EDUCE_OK;
}
