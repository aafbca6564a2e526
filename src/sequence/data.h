/* The inside of educe_data, for this module only. */
#ifndef SEQUENCE_DATA_H
#define SEQUENCE_DATA_H

#include "base/intern.h"
#include "sequence/arrangement.h"
#include "sequence/input/source.h"
#include "sequence/marks.h"
#include "sequence/names.h"
#include "sequence/settings.h"

typedef VEC(const char *) seq_column_names;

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
    seq_column_names columns;

    uint64_t first; /* the place of its first position; UINT64_MAX until that is known */
    seq_marks marks;
    seq_names names;
    seq_identity identity;
    uint64_t hashed_pages; /* of a grown file: the bytes that `identity` already sums */
    bool prefix_trusted;   /* those were checked after the stamp had settled */
    bool may_be_reread;    /* as its stored map says */
    bool attached;         /* it points into a stored map */
} seq_file;

typedef struct {
    const char *text; /* as given */
    size_t column;    /* SEQUENCE_NO_COLUMN for a regex */
    seq_regex regex;
} seq_key_part;

/* What rows are grouped, sorted or timed by. */
typedef struct {
    const char *text; /* its parts as given, a line each; NULL if there is no key */
    VEC(seq_key_part) parts;
} seq_key;

typedef VEC(sequence_setting) seq_settings;

typedef enum {
    SEQ_FIND_DECIMAL,
    SEQ_DECIMAL_POINT,
    SEQ_DECIMAL_COMMA
} seq_decimal;

struct educe_data {
    arena pool;
    seq_settings given, settings; /* with and without the empty ones */
    educe_data *lender;           /* of the input */
    bool owns_lender, has_tokens;

    educe_unit unit;
    educe_data_format format;
    seq_strand strand;
    seq_key group, sort, time;
    struct seq_key_plan *live_group; /* of `ungrouped`, the key that was `group` */
    seq_key ungrouped;
    seq_regex join;
    seq_decimal decimal;
    int date_order; /* a seq_date_order plus one, or 0 */
    seq_file *files;
    size_t file_count;

    seq_columns columns; /* a table's are those of the first file that has any */
    bool all_fields_found;
    _Atomic unsigned item_style; /* of whole lines or words as numbers */
    struct seq_clock *clock;     /* once it was asked for */
    VEC(struct seq_expectation) pending;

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

/* For what needs all of the data. */
static inline educe_status seq_refuse_endless(educe_job *job, const educe_data *data) {
    if (!data->files->source.follower)
        return EDUCE_OK;
    return job_fail(job, EDUCE_BAD_INPUT,
                    "a followed file has no end, which this needs: --follow does not go with "
                    "--sort-by, --reverse-strand or parameters, nor with --group-by unless the "
                    "rule can say `with same` instead");
}

/* Builds the table of names of a mapped file, with a pass unless they were collected. */
MUST_USE educe_status seq_index_names(educe_job *job, educe_data *data, seq_file *file);

/* Settles the unit and the format, and lays out each file. */
MUST_USE educe_status seq_find_formats(educe_job *job, educe_data *data,
                                       const educe_data_options *options);
/* What the ending of a name says, or EDUCE_DATA_TEXT. */
educe_data_format seq_format_by_name(const char *path);
bool seq_format_has_unit(educe_data_format format, educe_unit unit);

/* Reads the start of a file to fill in its layout, header and columns. `format` is AUTO only for
 * rows. */
MUST_USE educe_status seq_find_layout(educe_job *job, arena *pool, seq_file *file, educe_unit unit,
                                      educe_data_format *format, const educe_data_options *options);

/* Makes the data's columns from those of its files, the captures of `fields`, which may be NULL,
 * and the members of its first lines. */
MUST_USE educe_status seq_find_columns(educe_job *job, educe_data *data, const char *const *fields);

/* Adds the parts that an option names: a /regex/, a column, or columns with commas between. */
MUST_USE educe_status seq_key_add(educe_job *job, educe_data *data, const char *given,
                                  seq_key *key);

/* A regex in an option, without any slashes around it. */
sequence_text seq_pattern_of(const char *given);

/* Options as settings, and back. What is made lies in the pool. An empty text is no option. */
MUST_USE educe_status seq_settings_of(educe_job *job, arena *pool,
                                      const educe_data_options *options, seq_settings *settings);
MUST_USE educe_status seq_options_of(educe_job *job, arena *pool, const seq_settings *settings,
                                     educe_data_options *options);
/* The data's given settings, and then those of the others that they leave open. */
MUST_USE educe_status seq_merge_settings(educe_job *job, const educe_data *data,
                                         const sequence_setting *others, size_t count,
                                         seq_settings *merged);
/* The number from 1 of the value of `decimal` or `date-order`, or 0 for NULL. */
MUST_USE educe_status seq_choice_of(educe_job *job, const char *name, const char *value,
                                    int *choice);

#endif
