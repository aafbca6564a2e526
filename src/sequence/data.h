/* The inside of educe_data, for this module only. */
#ifndef SEQUENCE_DATA_H
#define SEQUENCE_DATA_H

#include "base/intern.h"
#include "sequence/arrangement.h"
#include "sequence/input/source.h"
#include "sequence/marks.h"
#include "sequence/names.h"

typedef VEC(const char *) seq_columns;

/* What a pass found out about the raw input. */
typedef struct {
    bool known;
    bool stamp_trusted;
    seq_fingerprint fingerprint;
} seq_identity;

typedef struct seq_file {
    seq_source source;
    seq_layout layout;
    sequence_text header;
    seq_columns columns;
    size_t *cell_of_column; /* where it has each column of the data */

    uint64_t first; /* the place of its first position; UINT64_MAX until that is known */
    seq_marks marks;
    seq_names names;
    seq_identity identity;
    uint64_t hashed_pages; /* of a grown file: the bytes that `identity` already sums */
    bool prefix_trusted;   /* those were checked after the stamp had settled */
    bool attached;         /* it points into a stored map */
} seq_file;

/* What rows are grouped or sorted by. */
typedef struct {
    const char *text; /* as given, or NULL */
    size_t column;    /* SEQUENCE_NO_COLUMN for a regex */
    seq_regex regex;
} seq_key;

struct educe_data {
    arena pool;
    educe_unit unit;
    educe_data_format format;
    bool reverse_strand;
    seq_key group, sort;
    seq_regex join;
    seq_file *files;
    size_t file_count;
    seq_columns columns; /* borrowed from the first file that has any */

    bool prepared;
    uint64_t count; /* once prepared */
    seq_arrangement arrangement;
    sequence_reader *reader; /* for the public calls */
    interner record_names;   /* that they have handed out */

    /* Powers of two, which tests make small. */
    size_t chunk_bytes, mark_bytes;
};

static inline size_t seq_hash_page(const educe_data *data, const seq_file *file) {
    return seq_source_is_stream(&file->source) ? SEQ_HASH_PAGE
                                               : MIN(data->chunk_bytes, SEQ_HASH_PAGE);
}

static inline size_t seq_cell_of(const seq_file *file, size_t column) {
    return column == SEQUENCE_NO_COLUMN ? column : file->cell_of_column[column];
}

/* Builds the table of names of a mapped file, with a pass unless they were collected. */
MUST_USE educe_status seq_index_names(educe_job *job, educe_data *data, seq_file *file);

/* Reads the start of a file to fill in its layout, header and columns. `format` is AUTO only for
 * rows. */
MUST_USE educe_status seq_find_layout(educe_job *job, arena *pool, seq_file *file, educe_unit unit,
                                      educe_data_format *format, const educe_data_options *options);

#endif
