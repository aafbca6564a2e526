/* Random data whose positions are known by construction: they are drawn first, and then written out
 * in one of the many ways that people save them. */
#ifndef TESTS_SEQUENCE_RANDOM_DATA_H
#define TESTS_SEQUENCE_RANDOM_DATA_H

#include "base/arena.h"
#include "base/random.h"
#include "rule/sequence/sequence.h"

enum {
    DRAWN_COLUMNS = 3, /* c1, c2 and c3; the last holds a number */
    DRAWN_FILES = 3
};

typedef enum {
    DRAW_BYTES,
    DRAW_CHARS,
    DRAW_WORDS,
    DRAW_LINES,
    DRAW_EVENTS,
    DRAW_CSV,
    DRAW_TSV,
    DRAW_CONLL,
    DRAW_TRACE,
    DRAW_FASTA,
    DRAW_FASTQ,
    DRAW_KINDS
} drawn_kind;

typedef struct {
    educe_position position;
    sequence_text text;  /* as a reader gives it on the forward strand */
    sequence_text value; /* as tests see it */
    sequence_text cells[DRAWN_COLUMNS];
    bool starts_record;
} drawn_position;

typedef struct {
    educe_job *job;
    rng *random;
    drawn_kind kind;
    educe_data_options options;
    size_t file_count;
    text_buffer files[DRAWN_FILES];
    VEC(drawn_position) positions;
    arena pool;
} drawn_data;

/* About `size` positions in each file. */
void draw_data(educe_job *job, rng *random, drawn_kind kind, size_t files, size_t size,
               drawn_data *data);
void drawn_data_release(drawn_data *data);

typedef enum {
    SAVE_PLAIN,
    SAVE_GZIP,
    SAVE_ZSTD
} save_form;

/* An archive gets two members. */
void save_as(const char *path, const void *bytes, size_t size, save_form form);

#endif
