/* Lists of strings that grammars are learned from or checked against, and where each came from. */
#ifndef EDUCE_SAMPLES_H
#define EDUCE_SAMPLES_H

#include <educe/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Borrowed bytes, which may hold zeros. */
typedef struct educe_string {
    const char *bytes;
    size_t size;
} educe_string;

typedef enum educe_encoding {
    EDUCE_ENCODING_TEXT, /* valid UTF-8 */
    EDUCE_ENCODING_BYTES /* any bytes; in JSON the byte b is U+00bb */
} educe_encoding;

typedef enum educe_sample_format {
    EDUCE_SAMPLES_FILES, /* one sample a file, line ends included; a folder stands for its files */
    EDUCE_SAMPLES_LINES, /* one a line, without its LF or CRLF; an empty line is the empty string */
    EDUCE_SAMPLES_JSONL  /* one JSON string a line; blank lines are skipped */
} educe_sample_format;

typedef struct educe_sample_origin {
    const char *file; /* "sample" for one that was added from memory */
    uint64_t line;    /* 0 for a whole file; for one from memory, its number from 1 */
} educe_sample_origin;

/* Samples keep their order, and repeats are kept. */
typedef struct educe_samples educe_samples;

EDUCE_API EDUCE_MUST_USE educe_status educe_samples_new(educe_job *job, educe_encoding encoding,
                                                        educe_samples **out);
EDUCE_API void educe_samples_free(educe_samples *samples);

/* Appends a copy. Text that is not UTF-8 is EDUCE_BAD_INPUT. */
EDUCE_API EDUCE_MUST_USE educe_status educe_samples_add(educe_job *job, educe_samples *samples,
                                                        const char *bytes, size_t size);

/* Appends the samples of a file, or of standard input for "-", in time linear in its size. A folder
 * is read with its subfolders in the order of the names, leaving out those that begin with a dot.
 * A byte order mark is dropped, except from a whole file of bytes. Malformed input is
 * EDUCE_BAD_INPUT with its place, and a file over 1 GiB is EDUCE_LIMIT. A failure adds nothing. */
EDUCE_API EDUCE_MUST_USE educe_status educe_samples_read(educe_job *job, educe_samples *samples,
                                                         const char *path,
                                                         educe_sample_format format);

/* From now on, reading leaves out a file or line that is malformed or, within a folder, unreadable.
 * Learning names each such sample in a notice, and fails if most are. */
EDUCE_API void educe_samples_skip_unusable(educe_samples *samples);

/* These take constant time. What they return lasts as long as the list, and a sample's bytes are
 * followed by a zero byte. `index` must be below the count. */
EDUCE_API size_t educe_samples_count(const educe_samples *samples);
EDUCE_API educe_encoding educe_samples_encoding(const educe_samples *samples);
EDUCE_API educe_string educe_samples_get(const educe_samples *samples, size_t index);
EDUCE_API educe_sample_origin educe_samples_origin(const educe_samples *samples, size_t index);

/* Writes a JSON string, quotes included, that holds no raw control character. In text, a byte that
 * is not UTF-8 becomes U+FFFD. Returns false if the writer does. */
EDUCE_API bool educe_write_json_string(educe_writer writer, educe_encoding encoding,
                                       const char *bytes, size_t size);

#ifdef __cplusplus
}
#endif

#endif
