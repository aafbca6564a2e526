/* The inside of educe_data, for this module only. */
#ifndef SEQUENCE_DATA_DATA_H
#define SEQUENCE_DATA_DATA_H

#include "base/intern.h"
#include "rule/sequence/data/arrangement.h"
#include "rule/sequence/data/marks.h"
#include "rule/sequence/data/names.h"
#include "rule/sequence/input/source.h"
#include "rule/sequence/scan.h"
#include "rule/sequence/settings.h"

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

/* Whether its format has records, even without grouping. */
bool seq_has_own_records(const educe_data *data);

/* For what needs all of the data. */
static inline educe_status seq_refuse_endless(educe_job *job, const educe_data *data) {
    if (!data->files->source.follower)
        return EDUCE_OK;
    return job_fail(job, EDUCE_BAD_INPUT,
                    "a followed file has no end, which this needs: --follow does not go with "
                    "--sort-by, --reverse-strand or parameters, nor with --group-by unless the "
                    "rule can say `with same` instead");
}

#endif
