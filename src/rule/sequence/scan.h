/* Data as bit planes: bit i of plane t says whether position i passes test t. */
#ifndef SEQUENCE_SCAN_H
#define SEQUENCE_SCAN_H

#include "rule/sequence/letter_test.h"
#include "rule/sequence/sequence.h"

enum {
    SEQUENCE_MAX_MARGIN = 1000000,
    SEQUENCE_LONGEST_START = 64,
    SEQUENCE_PADDING_WORDS = 16
};

/* Whether LETTER_STARTS can look for this text, which is much faster than a test for each letter.
 * It can in one file of bytes, or of characters if the text is ASCII and not too long. */
bool sequence_finds_starts(const educe_data *data, const char *text, size_t size);

/* Tests compiled for one educe_data, which must outlive them. They keep no pointer to `tests`. */
typedef struct sequence_tests sequence_tests;

MUST_USE educe_status sequence_tests_new(educe_job *job, educe_data *data, const letter_test *tests,
                                         size_t count, sequence_tests **out);
/* Fails, with the cause, if a test of a user's rule can hold at no position of this data. On a pipe
 * the error may come only at the end of a scan. */
MUST_USE educe_status sequence_check_test(educe_job *job, educe_data *data,
                                          const letter_test *test);
/* For AUTO. */
void sequence_tests_release(sequence_tests **tests);

/* Bit 0 of word 0 of each plane is the position `first`. The planes are right from `before`
 * positions earlier (at negative words) to `after` positions past the last word of `count`, and
 * zero where the data has no position. SEQUENCE_PADDING_WORDS more on each side may be read, and
 * hold anything. Word 0 is aligned to 64 bytes if the span size and step are multiples of 512. */
typedef struct {
    uint64_t first; /* an ordinal */
    size_t count;
    const uint64_t *planes;
    size_t stride; /* in words, from one plane to the next */
    const uint64_t *exists;
    const uint64_t *starts; /* of records; the first position starts one */
    bool last;              /* of its scan */
    bool rushed;            /* the input comes as fast as from a file, so nobody is watching it */
} sequence_span;

static inline const uint64_t *sequence_plane(const sequence_span *span, size_t test) {
    return span->planes + test * span->stride;
}

/* `job` is the worker's own, and `worker` is below the job->threads of the scan. */
typedef educe_status (*sequence_span_fn)(educe_job *job, void *context, unsigned worker,
                                         const sequence_span *span);

typedef struct sequence_reader sequence_reader;

/* See values.h. */
typedef struct sequence_block sequence_block;
typedef educe_status (*sequence_block_fn)(educe_job *job, void *context, unsigned worker,
                                          sequence_block *block);

typedef struct {
    sequence_tests *tests;
    size_t before, after; /* margins, in positions */
    size_t span_size;     /* a multiple of 64. Only the last span is shorter, and none is empty */
    /* If not 0, a multiple of 64 that divides `span_size`. Spans may then be shorter by any
     * multiple of it, so that each follows what one worker has read. */
    size_t span_step;

    /* `work` runs in parallel. `commit` follows on the same worker, before its next `work`, for
     * one span at a time and in order. Either may be NULL. */
    sequence_span_fn work, commit;
    /* For words, lines and rows, or NULL. The first runs in parallel. The second follows on the
     * same worker, in file order, and before the `commit` of any of the block's positions. */
    sequence_block_fn examine_block, commit_block;
    /* Or NULL. Runs like a `commit` when a pipe or a followed file has nothing more for now. Its
     * span has the positions that are known and not committed, perhaps none; they come again. */
    sequence_span_fn pause;
    void *context;
    const char *stage; /* for progress */

    /* Lets `commit`, and the caller after the scan, use this reader on unprepared data, for the
     * places up to the end of the span's margin. See sequence_reader_forget. */
    sequence_reader *reader;

    /* Leaves the files mapped, as sequence_prepare would. `stamp` also hashes them, which
     * sequence_map_write needs. */
    bool map, stamp;

    /* Scans one part (see map.h) as if it were all the data, from its position `start`. That is a
     * multiple of 64, and 0 unless a map was attached: then at most its stable positions. */
    bool one_part;
    size_t part;
    uint64_t start;
} sequence_scan_request;

/* A power of two, at least `alignment`, that suits the cache and outweighs the margins. */
size_t sequence_span_size(const sequence_tests *tests, size_t before, size_t after,
                          size_t alignment);

/* One pass, in constant memory. `count` gets the number of positions, and may be NULL. */
MUST_USE educe_status sequence_scan(educe_job *job, educe_data *data,
                                    const sequence_scan_request *request, uint64_t *count);

#endif
