#include "rule/index/product.h"

#include "base/bits.h"

enum {
    PIECE = 64 /* positions; a range is put together from pieces where the semigroup is small */
};

void multiplier_release(multiplier *x) {
    free(x->symbol_room.bytes);
    free(x->member_room.bytes);
    walk_release(&x->walk);
    for (unsigned group = 0; group < PLANE_GROUPS; group++)
        free(x->refined[group]);
}

static educe_status reserve(educe_job *job, aligned_room *room, size_t size) {
    if (size > room->size) {
        free(room->bytes);
        *room = (aligned_room){0};
        TRY(memory_allocate_aligned(job, &room->bytes, size));
        room->size = size;
    }
    return EDUCE_OK;
}

/* Splits the classes in `known` by the letters of one more group of planes. */
static educe_status refine_classes(educe_job *job, multiplier *x, unsigned group, uint8_t *known,
                                   const uint8_t *added, size_t count) {
    if (!x->refined[group])
        TRY(ALLOCATE(job, x->refined[group], SYMBOL_COUNT * SYMBOL_COUNT));
    for (size_t i = 0; i < count; i++) {
        uint16_t *refined = &x->refined[group][known[i] * SYMBOL_COUNT + added[i]];
        if (!*refined) {
            x->too_many_classes = x->class_counts[group] == SYMBOL_COUNT;
            if (x->too_many_classes)
                break;
            uint64_t earlier = group == 1 ? known[i] : x->classes[group - 1][known[i]];
            x->classes[group][x->class_counts[group]] = earlier | (uint64_t)added[i]
                                                                      << (group * SYMBOL_BITS);
            *refined = (uint16_t)++x->class_counts[group];
        }
        known[i] = (uint8_t)(*refined - 1);
    }
    return EDUCE_OK;
}

educe_status multiplier_load(educe_job *job, multiplier *x, const uint64_t *const *planes,
                             size_t count) {
    for (unsigned plane = 0; plane < x->plane_count; plane++)
        x->planes[plane] = planes[plane];
    x->count = count;
    x->has_pieces = false;
    unsigned rows = 1;
    while (rows < MIN(x->plane_count, SYMBOL_BITS))
        rows *= 2;
    size_t words = bits_words(count);
    /* The padding also keeps rows from sharing cache sets. */
    size_t row_words = (words + 7) / 8 * 8 + PAIRWISE_PADDING / 8 + 8, set_words = rows * row_words;
    TRY(reserve(job, &x->symbol_room, set_words * 8 * (x->plane_count > SYMBOL_BITS ? 2 : 1)));
    uint64_t *symbols = x->symbol_room.bytes, *added = symbols + set_words;
    x->symbols = (symbol_rows){(uint8_t *)symbols, row_words * 8, rows, NULL};
    symbols_transpose(job->kernels, x->planes, rows, words, symbols, row_words);

    for (unsigned group = 1; group * SYMBOL_BITS < x->plane_count; group++) {
        symbols_transpose(job->kernels, x->planes + group * SYMBOL_BITS, rows, words, added,
                          row_words);
        for (unsigned row = 0; row < rows && !x->too_many_classes; row++)
            TRY(refine_classes(job, x, group, (uint8_t *)(symbols + row * row_words),
                               (uint8_t *)(added + row * row_words), count / 8));
        x->symbols.classes = x->classes[group];
    }
    return EDUCE_OK;
}

uint64_t multiplier_letters(const multiplier *x, size_t position) {
    uint64_t letters = 0;
    for (unsigned plane = 0; plane < x->plane_count; plane++)
        letters |= (uint64_t)bits_get(x->planes[plane], position) << plane;
    return letters;
}

static educe_status multiply_singly(educe_job *job, multiplier *x, size_t from, size_t to,
                                    uint32_t *element) {
    for (size_t position = from; position < to; position++) {
        uint32_t generator;
        TRY(monoid_generator(job, x->m, multiplier_letters(x, position), &generator));
        TRY(monoid_multiply(job, x->m, *element, generator, element));
    }
    return EDUCE_OK;
}

/* Admits only the symbols that occur: impossible combinations of letters would add members. */
static educe_status admit_symbols(educe_job *job, multiplier *x, size_t bytes) {
    uint8_t *members = x->pairwise.members;
    if (!x->small.size)
        memset(members, PAIRWISE_UNKNOWN, SYMBOL_COUNT);
    for (unsigned row = 0; row < x->symbols.rows; row++)
        for (size_t i = 0; i < bytes && !x->small.too_large; i++) {
            unsigned symbol = x->symbols.bytes[row * x->symbols.row_bytes + i];
            if (members[symbol] != PAIRWISE_UNKNOWN)
                continue;
            uint32_t element;
            TRY(symbol_element(job, x->m, &x->symbols, symbol, &element));
            TRY(semigroup_add(job, &x->small, x->m, element, PAIRWISE_MAX));
            members[symbol] = (uint8_t)semigroup_find(&x->small, element);
        }
    size_t size = x->pairwise.size = (unsigned)x->small.size;
    memset(x->pairwise.times, PAIRWISE_UNKNOWN, sizeof x->pairwise.times);
    for (size_t member = 0; member < size; member++)
        memcpy(x->pairwise.times + member * size, x->small.times[member], size);
    return EDUCE_OK;
}

static bool may_pair(const educe_job *job, const multiplier *x) {
    return pairwise_kernel_for(job->kernels) && !x->small.too_large && !x->too_many_classes;
}

/* Leaves the members of the blocks in their room, unless the semigroup turns out too large. */
static educe_status multiply_pairwise(educe_job *job, multiplier *x, size_t block_bytes,
                                      size_t count) {
    size_t bytes = block_bytes * count;
    TRY(reserve(job, &x->member_room, bytes + PAIRWISE_PADDING));
    pairwise_kernel *kernel = pairwise_kernel_for(job->kernels);
    x->has_pieces = false;
    while (!x->small.too_large && !(x->small.size && kernel(&x->pairwise, &x->symbols, bytes,
                                                            block_bytes, x->member_room.bytes)))
        TRY(admit_symbols(job, x, bytes));
    return EDUCE_OK;
}

static educe_status walk_range(educe_job *job, multiplier *x, size_t from, size_t to,
                               uint32_t *element) {
    size_t first_byte = (from + 7) / 8, end_byte = to / 8;
    if (first_byte >= end_byte || x->too_many_classes)
        return multiply_singly(job, x, from, to, element);
    TRY(multiply_singly(job, x, from, first_byte * 8, element));
    TRY(walk_one(job, &x->walk, x->m, &x->symbols, first_byte, end_byte, element));
    return multiply_singly(job, x, end_byte * 8, to, element);
}

educe_status multiplier_range(educe_job *job, multiplier *x, size_t from, size_t to,
                              uint32_t *element) {
    size_t first = (from + PIECE - 1) / PIECE, end = to / PIECE;
    if (first < end && !x->has_pieces && may_pair(job, x)) {
        TRY(multiply_pairwise(job, x, PIECE / 8, x->count / PIECE));
        x->has_pieces = !x->small.too_large;
    }
    if (first >= end || !x->has_pieces)
        return walk_range(job, x, from, to, element);
    const uint8_t *pieces = x->member_room.bytes;
    uint8_t member = pieces[first];
    for (size_t piece = first + 1; piece < end; piece++)
        member = x->small.times[member][pieces[piece]];
    TRY(walk_range(job, x, from, first * PIECE, element));
    TRY(monoid_multiply(job, x->m, *element, x->small.elements[member], element));
    return walk_range(job, x, end * PIECE, to, element);
}

educe_status multiplier_blocks(educe_job *job, multiplier *x, size_t block_size, size_t count,
                               uint32_t *products) {
    if (!count || block_size < 8 || x->too_many_classes) {
        for (size_t block = 0; block < count; block++) {
            products[block] = MONOID_IDENTITY;
            TRY(multiply_singly(job, x, block * block_size, (block + 1) * block_size,
                                products + block));
        }
        return EDUCE_OK;
    }
    if (may_pair(job, x))
        TRY(multiply_pairwise(job, x, block_size / 8, count));
    if (!may_pair(job, x))
        return walk_blocks(job, &x->walk, x->m, &x->symbols, block_size / 8, count, products);
    const uint8_t *members = x->member_room.bytes;
    for (size_t block = 0; block < count; block++)
        products[block] = x->small.elements[members[block]];
    return EDUCE_OK;
}
