/* The whole sequence as one picture, with a row for each thing that has positions. */
#ifndef REPORT_TRACK_H
#define REPORT_TRACK_H

#include "report/page.h"
#include "rule/sequence/reader.h"

enum {
    TRACK_BINS = 450
};

/* How many things lie in each stretch of the sequence. */
typedef struct {
    uint64_t bins[TRACK_BINS];
    uint64_t total;
} track_histogram;

typedef struct {
    text_buffer shapes;
    uint64_t positions;
    int height;
} track_picture;

void track_count(const track_picture *picture, track_histogram *histogram, uint64_t place);
/* The same for every bit of a plane of places. */
void track_count_plane(const track_picture *picture, track_histogram *histogram,
                       const uint64_t *plane);

/* Each of these adds a row. */
void track_add_density(track_picture *picture, const char *name, const track_histogram *histogram);
void track_add_marks(track_picture *picture, const char *name, const char *colour,
                     const track_histogram *histogram);
void track_add_range(track_picture *picture, const char *name, uint64_t first, uint64_t value,
                     uint64_t last);

/* Adds an axis, and the picture to the page. */
MUST_USE educe_status track_finish(educe_job *job, track_picture *picture, sequence_reader *reader,
                                   const educe_data *data, text_buffer *page);

#endif
