/* One body on the compiler's generic vectors, compiled for each instruction set. */
#include "rule/index/symbols.h"

#include <string.h>

/* Swaps the high fields of row `low` with the low fields of row `high`. */
#define EXCHANGE(row, low, high, width, mask)                                                      \
    do {                                                                                           \
        __typeof__(*(row)) differ = ((row)[low] >> (width) ^ (row)[high]) & (mask);                \
        (row)[high] ^= differ;                                                                     \
        (row)[low] ^= differ << (width);                                                           \
    } while (0)

/* Defines a function that transposes as many whole vectors as fit from `word` on. */
#define DEFINE_TRANSPOSE(name, lanes)                                                              \
    INLINED size_t name(const uint64_t *const *planes, unsigned rows, size_t word, size_t words,   \
                        uint64_t *out, size_t row_words) {                                         \
        typedef uint64_t vector __attribute__((vector_size(8 * (lanes))));                         \
        for (; word + (lanes) <= words; word += (lanes)) {                                         \
            vector row[SYMBOL_BITS];                                                               \
            _Pragma("GCC unroll 8") for (unsigned j = 0; j < rows; j++) {                          \
                row[j] = (vector){0};                                                              \
                if (planes[j])                                                                     \
                    memcpy(&row[j], planes[j] + word, sizeof(vector));                             \
            }                                                                                      \
            _Pragma("GCC unroll 3") for (unsigned stage = 0; stage < 3; stage++) {                 \
                unsigned apart = rows >> (stage + 1);                                              \
                _Pragma("GCC unroll 8") for (unsigned j = 0; j < rows; j++) {                      \
                    if (apart && !(j & apart))                                                     \
                        EXCHANGE(row, j, j + apart, 4 >> stage, LOW_FIELDS[stage]);                \
                }                                                                                  \
            }                                                                                      \
            _Pragma("GCC unroll 8") for (unsigned j = 0; j < rows; j++) {                          \
                memcpy(out + j * row_words + word, &row[j], sizeof(vector));                       \
            }                                                                                      \
        }                                                                                          \
        return word;                                                                               \
    }

/* Defines the kernel, with the number of rows a constant in each branch. */
#define DEFINE_KERNEL(name, lanes)                                                                 \
    DEFINE_TRANSPOSE(name##_rows, lanes)                                                           \
    static size_t name(const uint64_t *const *planes, unsigned rows, size_t word, size_t words,    \
                       uint64_t *out, size_t row_words) {                                          \
        return rows == 1   ? name##_rows(planes, 1, word, words, out, row_words)                   \
               : rows == 2 ? name##_rows(planes, 2, word, words, out, row_words)                   \
               : rows == 4 ? name##_rows(planes, 4, word, words, out, row_words)                   \
                           : name##_rows(planes, 8, word, words, out, row_words);                  \
    }

static const uint64_t LOW_FIELDS[] = {0x0f0f0f0f0f0f0f0fU, 0x3333333333333333U,
                                      0x5555555555555555U};

typedef size_t transposer(const uint64_t *const *planes, unsigned rows, size_t word, size_t words,
                          uint64_t *out, size_t row_words);

DEFINE_KERNEL(transpose_portable, 1)
#if CPU_X86
TARGET_AVX2 static transposer transpose_avx2;
TARGET_AVX512 static transposer transpose_avx512;
DEFINE_KERNEL(transpose_avx2, 4)
DEFINE_KERNEL(transpose_avx512, 8)
#endif

void symbols_transpose(cpu_kernels kernels, const uint64_t *const *planes, unsigned rows,
                       size_t words, uint64_t *out, size_t row_words) {
    transposer *bulk = transpose_portable;
#if CPU_X86
    if (kernels != KERNELS_PORTABLE)
        bulk = kernels == KERNELS_AVX512 ? transpose_avx512 : transpose_avx2;
#else
    (void)kernels;
#endif
    size_t done = bulk(planes, rows, 0, words, out, row_words);
    transpose_portable(planes, rows, done, words, out, row_words);
}
