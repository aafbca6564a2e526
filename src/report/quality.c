#include "report/quality.h"

#include <math.h>

/* In pixels. */
enum {
    LEFT = 60,
    TOP = 34,
    WIDTH = 920,
    HEIGHT = 200,
    MARGIN = 48
};

enum {
    MAX_POINTS = 500
};

typedef struct {
    const char *name, *colour;
    /* From 0 to 1, or negative where it is not known. */
    double (*share)(const educe_grammar_result *result, const educe_learning_step *step);
} measure;

static double coverage(const educe_grammar_result *result, const educe_learning_step *step) {
    return result->samples ? (double)step->samples_covered / (double)result->samples : -1;
}

static double precision(const educe_grammar_result *result, const educe_learning_step *step) {
    (void)result;
    return step->precision;
}

static long x_of(uint64_t queries, uint64_t most) {
    return LEFT + lround(WIDTH * (double)queries / (double)most);
}

static long y_of(double share) {
    return TOP + lround(HEIGHT * (1 - share));
}

static void add_axes(text_buffer *page, uint64_t most) {
    for (int percent = 0; percent <= 100; percent += 25) {
        long y = y_of(percent / 100.0);
        text_format(page,
                    "<path class=\"grid\" d=\"M%d %ld h%d\"/>"
                    "<text x=\"%d\" y=\"%ld\" text-anchor=\"end\">%d%%</text>\n",
                    LEFT, y, WIDTH, LEFT - 8, y + 4, percent);
    }
    for (uint64_t queries = 0; queries <= most; queries += report_axis_step(most)) {
        text_format(page, "<text x=\"%ld\" y=\"%d\" text-anchor=\"middle\">", x_of(queries, most),
                    TOP + HEIGHT + 18);
        report_add_count(page, queries);
        text_add_string(page, "</text>\n");
    }
    text_format(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">oracle queries</text>\n",
                LEFT + WIDTH / 2, TOP + HEIGHT + 38);
}

/* A value holds until the next one, so the line is a staircase. Returns whether there was any. */
static bool add_line(text_buffer *page, const educe_grammar_result *result, const measure *drawn,
                     uint64_t most) {
    size_t count = result->history_count, stride = count / MAX_POINTS + 1;
    long last_x = -1, last_y = 0;
    text_format(page, "<g fill=\"%s\" stroke=\"%s\" stroke-width=\"2\">\n", drawn->colour,
                drawn->colour);
    for (size_t i = 0; i < count; i++) {
        double share = drawn->share(result, &result->history[i]);
        if (share < 0 || (count - 1 - i) % stride)
            continue;
        long x = x_of(result->history[i].queries, most), y = y_of(share);
        if (last_x >= 0)
            text_format(page, "<path fill=\"none\" d=\"M%ld %ld H%ld V%ld\"/>", last_x, last_y, x,
                        y);
        text_format(page, "<circle cx=\"%ld\" cy=\"%ld\" r=\"2\"/>\n", x, y);
        last_x = x;
        last_y = y;
    }
    text_add_string(page, "</g>\n");
    return last_x >= 0;
}

void report_add_quality(text_buffer *page, const educe_grammar_result *result) {
    static const measure measures[] = {{"samples covered", "#3b6ea5", coverage},
                                       {"generated strings accepted", "#c2410c", precision}};
    uint64_t most = 1;
    for (size_t i = 0; i < result->history_count; i++)
        most = MAX(most, result->history[i].queries);
    text_format(page, "<svg class=\"plot quality\" viewBox=\"0 0 %d %d\">\n", LEFT + WIDTH + MARGIN,
                TOP + HEIGHT + MARGIN);
    add_axes(page, most);
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        if (add_line(page, result, &measures[i], most))
            text_format(page, "<text x=\"%zu\" y=\"14\" fill=\"%s\">● %s</text>\n", LEFT + 150 * i,
                        measures[i].colour, measures[i].name);
    text_add_string(page, "</svg>\n");
}
