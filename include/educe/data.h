/* Data: files, bytes or tokens read as one sequence of positions. docs/data.md has the formats.
 *
 * Data remembers what it finds out about its input, so calls that take it without `const` must not
 * overlap. A pipe can be matched once; every other use keeps a copy in a temporary file. */
#ifndef EDUCE_DATA_H
#define EDUCE_DATA_H

#include <educe/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a position is. */
typedef enum educe_unit {
    EDUCE_UNIT_AUTO = 0, /* by the format, or else by the ending of the file's name */
    EDUCE_UNIT_BYTE,
    EDUCE_UNIT_CHAR,
    EDUCE_UNIT_WORD,
    EDUCE_UNIT_LINE,
    EDUCE_UNIT_ROW,
    EDUCE_UNIT_BASE
} educe_unit;

typedef enum educe_data_format {
    EDUCE_DATA_AUTO = 0, /* by the unit, the ending of the file's name and its first lines */
    EDUCE_DATA_TEXT,     /* bytes, characters, words or lines */
    EDUCE_DATA_CSV,      /* rows with quoting */
    EDUCE_DATA_TSV,      /* rows with tabs, quoted only where needed */
    EDUCE_DATA_CONLL,    /* rows without a header; a blank line ends a record */
    EDUCE_DATA_TRACE,    /* a record on each line, positive ones first: 0,1;1,1;0,0 */
    EDUCE_DATA_FASTA,
    EDUCE_DATA_FASTQ,
    EDUCE_DATA_JSONL,  /* lines, with the members of their objects as fields */
    EDUCE_DATA_LOGFMT, /* lines, with key=value as fields */
    EDUCE_DATA_XES     /* a row for each event and a record for each trace */
} educe_data_format;

/* The strings are copied. An empty one means none, even where a saved rule has that option. */
typedef struct educe_data_options {
    educe_unit unit;
    educe_data_format format;
    /* Each a column or field, or a "/regex/" with captures. Rows or lines that share the key
     * `group_by` form a record. `sort_by` sorts them, stably, by a number or a time. */
    const char *group_by, *sort_by;
    /* At most one of these regexes. A line that matches `continuation`, or does not match
     * `event_start`, belongs to the position of the line before it. */
    const char *continuation, *event_start;
    const char *columns;  /* names, separated by commas, for a table that has no header */
    uint64_t header_line; /* where the table starts; 0 looks past a title */
    char separator;       /* between cells; 0 finds it */
    bool reverse_strand;  /* read each record's reverse complement */

    /* Lists that end in NULL: more parts of the key `group_by`, and regexes whose named captures
     * are fields. */
    const char *const *group_also_by, *const *fields;
    const char *time;       /* a column, a field or a "/regex/"; NULL finds it */
    const char *decimal;    /* "point" or "comma"; NULL finds it for each column */
    const char *date_order; /* "dmy", "mdy" or "ymd"; NULL finds it */
    bool follow;            /* wait for more at the end of the one file, also if it is rotated */
    uint64_t reserved[16];
} educe_data_options;

/* A position as people write it: `file:record:number`, less the parts that do not apply. */
typedef struct educe_position {
    size_t file;        /* the index of its path */
    const char *record; /* a sequence's name or a trace's line; otherwise NULL */
    uint64_t number;    /* from 1: the line, or the offset in the record or in the file */
} educe_position;

typedef struct educe_data educe_data;

/* Opens files, which count as one sequence; "-" is standard input. gzip and zstd are looked
 * through. Only the first lines are read now, so later calls may find the data faulty. */
EDUCE_API EDUCE_MUST_USE educe_status educe_data_open(educe_job *job, const char *const *paths,
                                                      size_t count,
                                                      const educe_data_options *options,
                                                      educe_data **out);

/* The bytes are borrowed until the data is freed. */
EDUCE_API EDUCE_MUST_USE educe_status educe_data_from_bytes(educe_job *job, const void *bytes,
                                                            size_t size,
                                                            const educe_data_options *options,
                                                            educe_data **out);

/* Each string, which is copied, is one position of the unit `word`. */
EDUCE_API EDUCE_MUST_USE educe_status educe_data_from_tokens(educe_job *job,
                                                             const char *const *tokens,
                                                             size_t count,
                                                             const educe_data_options *options,
                                                             educe_data **out);
EDUCE_API void educe_data_free(educe_data *data);

/* Never the AUTO value. */
EDUCE_API educe_unit educe_data_get_unit(const educe_data *data);
EDUCE_API educe_data_format educe_data_get_format(const educe_data *data);

/* Names belong to the data. The columns of JSON Lines, logfmt and XES are the fields that the first
 * lines have and those that were asked for, until educe_data_find_fields. */
EDUCE_API size_t educe_data_file_count(const educe_data *data);
EDUCE_API const char *educe_data_file_name(const educe_data *data, size_t file);
EDUCE_API size_t educe_data_column_count(const educe_data *data);
EDUCE_API const char *educe_data_column_name(const educe_data *data, size_t column);

/* Adds the fields of all lines to the columns, up to 1,000 of them. This may cost a pass. */
EDUCE_API EDUCE_MUST_USE educe_status educe_data_find_fields(educe_job *job, educe_data *data);

/* The first of the calls below costs a pass over the data, and each later one microseconds. */

EDUCE_API EDUCE_MUST_USE educe_status educe_data_count(educe_job *job, educe_data *data,
                                                       uint64_t *count);

/* The position that has `index` others before it in file order. Its `record` belongs to the data.
 */
EDUCE_API EDUCE_MUST_USE educe_status educe_data_position(educe_job *job, educe_data *data,
                                                          uint64_t index, educe_position *out);

/* Reads "17", "chr1:17" or "app.log:17". It is EDUCE_BAD_INPUT if there is no such position. */
EDUCE_API EDUCE_MUST_USE educe_status educe_position_parse(educe_job *job, educe_data *data,
                                                           const char *text, educe_position *out);

/* Writes the line, row, word or letter at a position. */
EDUCE_API EDUCE_MUST_USE educe_status educe_data_write_text(educe_job *job, educe_data *data,
                                                            const educe_position *position,
                                                            educe_writer writer);

/* Writes a position as educe_position_parse reads it, without reading any data. Returns false if
 * the writer does. */
EDUCE_API bool educe_position_write(const educe_data *data, const educe_position *position,
                                    educe_writer writer);

#ifdef __cplusplus
}
#endif

#endif
