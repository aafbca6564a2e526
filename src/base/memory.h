/* Allocation that reports failure through the job, and growable arrays. Release with free(). */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/job.h"

#include <stdlib.h>
#include <string.h>

/* `slot` is the address of a pointer, which keeps its value on failure. */
MUST_USE educe_status memory_allocate(educe_job *job, void *slot, size_t count, size_t size);
MUST_USE educe_status memory_resize(educe_job *job, void *slot, size_t count, size_t size);
MUST_USE educe_status memory_copy(educe_job *job, void *slot, const void *from, size_t size);
/* Not zeroed, and aligned to a cache line. */
MUST_USE educe_status memory_allocate_aligned(educe_job *job, void *slot, size_t size);
MUST_USE educe_status memory_grow(educe_job *job, void *slot, size_t *capacity, size_t wanted,
                                  size_t size);
void memory_release(void *slot);

/* Zeroed room for `count` items. */
#define ALLOCATE(job, pointer, count) memory_allocate(job, &(pointer), count, sizeof *(pointer))
#define RESIZE(job, pointer, count) memory_resize(job, &(pointer), count, sizeof *(pointer))
/* A copy of `count` items, followed by a zero byte so that text ends. */
#define DUPLICATE(job, pointer, from, count)                                                       \
    memory_copy(job, &(pointer), from, (count) * sizeof *(pointer))

/* Frees a pointer, or the items of a VEC, at the end of its scope. */
#define AUTO_FREE AUTO(memory_release)

/* Hands over a pointer that is declared with AUTO. */
#define TAKE(pointer)                                                                              \
    __extension__({                                                                                \
        __typeof__(pointer) taken_ = (pointer);                                                    \
        (pointer) = NULL;                                                                          \
        taken_;                                                                                    \
    })

/* A growable array; {0} is empty. The macros evaluate `vec` more than once. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define VEC_RESERVE(job, vec, wanted)                                                              \
    ((size_t)(wanted) <= (vec).capacity                                                            \
         ? EDUCE_OK                                                                                \
         : memory_grow(job, &(vec).items, &(vec).capacity, wanted, sizeof *(vec).items))

#define VEC_PUSH(job, vec, ...)                                                                    \
    __extension__({                                                                                \
        __typeof__(*(vec).items) pushed_ = __VA_ARGS__;                                            \
        educe_status push_status_ = VEC_RESERVE(job, vec, (vec).count + 1);                        \
        if (push_status_ == EDUCE_OK)                                                              \
            (vec).items[(vec).count++] = pushed_;                                                  \
        push_status_;                                                                              \
    })

/* `from` must not point into the vector. */
#define VEC_APPEND(job, vec, from, added)                                                          \
    __extension__({                                                                                \
        size_t added_ = (added);                                                                   \
        educe_status append_status_ = VEC_RESERVE(job, vec, (vec).count + added_);                 \
        if (append_status_ == EDUCE_OK && added_) {                                                \
            memcpy((vec).items + (vec).count, from, added_ * sizeof *(vec).items);                 \
            (vec).count += added_;                                                                 \
        }                                                                                          \
        append_status_;                                                                            \
    })

/* New items are zeroed. */
#define VEC_RESIZE(job, vec, wanted)                                                               \
    __extension__({                                                                                \
        size_t wanted_ = (wanted);                                                                 \
        educe_status resize_status_ = VEC_RESERVE(job, vec, wanted_);                              \
        if (resize_status_ == EDUCE_OK) {                                                          \
            if (wanted_ > (vec).count)                                                             \
                memset((vec).items + (vec).count, 0,                                               \
                       (wanted_ - (vec).count) * sizeof *(vec).items);                             \
            (vec).count = wanted_;                                                                 \
        }                                                                                          \
        resize_status_;                                                                            \
    })

#define VEC_SORT(vec, compare)                                                                     \
    ((vec).count ? qsort((vec).items, (vec).count, sizeof *(vec).items, compare) : (void)0)

/* Negative, zero or positive, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef VEC(uint8_t) vec_u8;
typedef VEC(uint32_t) vec_u32;
typedef VEC(uint64_t) vec_u64;

int compare_u32(const void *a, const void *b);
int compare_u64(const void *a, const void *b);
void vec_u64_sort_unique(vec_u64 *values);

#endif
