#include "report/track.h"

#include "base/bits.h"
#include "base/utf8.h"

#include <math.h>

/* In pixels. */
enum {
    LEFT = 110,
    WIDTH = 2 * TRACK_BINS,
    RIGHT_MARGIN = 20,
    DENSITY_HEIGHT = 56,
    ROW_HEIGHT = 16,
    ROW_GAP = 10,
    AXIS_HEIGHT = 22
};

enum {
    AXIS_MARKS = 5,
    MAX_MARK_BYTES = 26
};

static size_t bin_count(const track_picture *picture) {
    return MIN(picture->positions, TRACK_BINS);
}

static uint64_t bin_start(const track_picture *picture, size_t bin) {
    size_t bins = bin_count(picture);
    return (uint64_t)(((unsigned __int128)picture->positions * bin + bins - 1) / bins);
}

static double x_of(const track_picture *picture, double place) {
    return LEFT + WIDTH * place / (double)picture->positions;
}

void track_count(const track_picture *picture, track_histogram *histogram, uint64_t place) {
    histogram->bins[(unsigned __int128)place * bin_count(picture) / picture->positions]++;
    histogram->total++;
}

void track_count_plane(const track_picture *picture, track_histogram *histogram,
                       const uint64_t *plane) {
    for (size_t bin = 0; bin < bin_count(picture); bin++) {
        uint64_t from = bin_start(picture, bin), to = bin_start(picture, bin + 1);
        uint64_t before = plane[from / 64] & bits_low(from % 64);
        uint64_t after = plane[to / 64] & bits_low(to % 64);
        histogram->bins[bin] = bits_count(plane + from / 64, to / 64 - from / 64) -
                               bits_count(&before, 1) + bits_count(&after, 1);
        histogram->total += histogram->bins[bin];
    }
}

/* Returns the top of the row. */
static int begin_row(track_picture *picture, const char *name, int height) {
    int top = picture->height;
    picture->height += height + ROW_GAP;
    text_format(&picture->shapes,
                "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#f4f6f8\"/>"
                "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">",
                LEFT, top, WIDTH, height, LEFT - 10, top + height / 2 + 4);
    report_add_string(&picture->shapes, name);
    text_add_string(&picture->shapes, "</text>\n");
    return top;
}

static void add_bars(track_picture *picture, const char *name, const char *colour, int bottom,
                     const double *heights) {
    double width = (double)WIDTH / (double)bin_count(picture);
    text_format(&picture->shapes, "<g class=\"%s\" fill=\"%s\" shape-rendering=\"crispEdges\">",
                name, colour);
    for (size_t bin = 0; bin < bin_count(picture); bin++)
        if (heights[bin] > 0)
            text_format(&picture->shapes,
                        "<rect x=\"%ld\" y=\"%ld\" width=\"%ld\" height=\"%ld\"/>",
                        lround(LEFT + width * (double)bin), bottom - lround(heights[bin]),
                        lround(width), lround(heights[bin]));
    text_add_string(&picture->shapes, "</g>\n");
}

void track_add_density(track_picture *picture, const char *name, const track_histogram *histogram) {
    double heights[TRACK_BINS], densest = 0;
    for (size_t bin = 0; bin < bin_count(picture); bin++) {
        uint64_t size = bin_start(picture, bin + 1) - bin_start(picture, bin);
        heights[bin] = (double)histogram->bins[bin] / (double)size;
        densest = MAX(densest, heights[bin]);
    }
    for (size_t bin = 0; bin < bin_count(picture); bin++)
        if (histogram->bins[bin])
            heights[bin] = MAX(2, DENSITY_HEIGHT * heights[bin] / densest);
    add_bars(picture, name, "#3b6ea5", begin_row(picture, name, DENSITY_HEIGHT) + DENSITY_HEIGHT,
             heights);
}

void track_add_marks(track_picture *picture, const char *name, const char *colour,
                     const track_histogram *histogram) {
    double heights[TRACK_BINS];
    for (size_t bin = 0; bin < bin_count(picture); bin++)
        heights[bin] = histogram->bins[bin] ? ROW_HEIGHT : 0;
    add_bars(picture, name, colour, begin_row(picture, name, ROW_HEIGHT) + ROW_HEIGHT, heights);
}

void track_add_range(track_picture *picture, const char *name, uint64_t first, uint64_t value,
                     uint64_t last) {
    int top = begin_row(picture, name, ROW_HEIGHT);
    long left = lround(x_of(picture, (double)MIN(first, last)));
    long right = lround(x_of(picture, (double)MAX(first, last) + 1));
    text_format(&picture->shapes,
                "<g class=\"range\"><rect x=\"%ld\" y=\"%d\" width=\"%ld\" height=\"%d\" "
                "fill=\"#d3c2ee\"/><rect x=\"%ld\" y=\"%d\" width=\"2\" height=\"%d\" "
                "fill=\"#5b21b6\"/></g>\n",
                left, top, right - left, ROW_HEIGHT, lround(x_of(picture, (double)value + 0.5)) - 1,
                top - 3, ROW_HEIGHT + 6);
}

/* A long name gives way to the number at its end. */
static void add_position(text_buffer *shapes, const text_buffer *position) {
    size_t from = position->size - MIN(position->size, MAX_MARK_BYTES);
    while (from && utf8_continues(position->bytes[from]))
        from++;
    text_add_string(shapes, from ? "…" : "");
    report_add_string(shapes, position->bytes + from);
}

static educe_status add_axis_mark(educe_job *job, track_picture *picture, sequence_reader *reader,
                                  const educe_data *data, uint64_t place) {
    AUTO_FREE text_buffer position = {0};
    TRY(sequence_format_position(job, reader, sequence_ordinal_at_place(data, place), &position));
    TRY(text_finish(job, &position));
    long x = lround(x_of(picture, (double)place + 0.5));
    const char *anchor = !place ? "start" : place + 1 == picture->positions ? "end" : "middle";
    text_format(&picture->shapes,
                "<path d=\"M%ld %d v6\" stroke=\"#5b6675\"/>"
                "<text x=\"%ld\" y=\"%d\" text-anchor=\"%s\">",
                x, picture->height - 6, x, picture->height + 14, anchor);
    add_position(&picture->shapes, &position);
    text_add_string(&picture->shapes, "</text>\n");
    return EDUCE_OK;
}

educe_status track_finish(educe_job *job, track_picture *picture, sequence_reader *reader,
                          const educe_data *data, text_buffer *page) {
    uint64_t marks = MIN(picture->positions, AXIS_MARKS);
    for (uint64_t mark = 0; mark < marks; mark++)
        TRY(add_axis_mark(job, picture, reader, data,
                          mark ? (picture->positions - 1) * mark / (marks - 1) : 0));
    TRY(text_finish(job, &picture->shapes));
    text_format(page, "<svg class=\"plot track\" viewBox=\"0 0 %d %d\">\n%s</svg>\n",
                LEFT + WIDTH + RIGHT_MARGIN, picture->height + AXIS_HEIGHT, picture->shapes.bytes);
    return EDUCE_OK;
}
