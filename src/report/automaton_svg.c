/* Draws an automaton as SVG. The states stand in a row. Edges to the right run above it and edges
 * to the left below, the shorter ones nearer. An edge is vertical only at a state, and its label
 * lies in the gap beside its source, so no line ever crosses a label. */
#include "base/markup.h"
#include "base/utf8.h"
#include "rule/logic/rule_automaton.h"

#include <educe/report.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_STATES = 40,
    MAX_EDGES = 400,
    MAX_LABEL_LINES = 6,
    MAX_LINE_LETTERS = 40,
    /* In pixels. */
    RADIUS = 17,
    LETTER_WIDTH = 7,
    LINE_HEIGHT = 14,
    LANE_DISTANCE = 14,
    TRUNK_OFFSET = 6,
    CORNER = 8,
    LABEL_INDENT = RADIUS + 8,
    LOOP_SIZE = 26,
    MARGIN = 44
};

enum {
    ABOVE = -1,
    BELOW = 1
};

typedef struct {
    int column_of[MAX_STATES], column_count;
    int x[MAX_STATES + 1];
    /* How far from the row the gap to the right of each column is taken, above and below. */
    int taken[2][MAX_STATES];
    text_buffer shapes;
} drawing;

typedef struct {
    int width, height;
} extent;

/* The bytes of a label's line that are shown, and how many letters those are. */
static size_t shown_part(const char *line, int *letters) {
    size_t size = 0;
    for (*letters = 0; line[size] && line[size] != '\n'; size++)
        if (!utf8_continues(line[size]) && ++*letters > MAX_LINE_LETTERS)
            break;
    return size;
}

static const char *next_line(const char *line) {
    const char *end = strchr(line, '\n');
    return end ? end + 1 : NULL;
}

static extent measure_label(const char *label) {
    extent size = {0};
    for (int lines = 0, letters; label && lines < MAX_LABEL_LINES; lines++) {
        shown_part(label, &letters);
        size.width = MAX(size.width, letters * LETTER_WIDTH);
        size.height += LINE_HEIGHT;
        label = next_line(label);
    }
    return size;
}

static void draw_label(drawing *picture, const char *label, int left, int top) {
    for (int number = 1, letters; label && number <= MAX_LABEL_LINES; number++) {
        size_t size = shown_part(label, &letters);
        const char *next = next_line(label);
        bool more_lines = next && number == MAX_LABEL_LINES;
        text_format(&picture->shapes, "<text x=\"%d\" y=\"%d\">", left,
                    top + number * LINE_HEIGHT - 4);
        markup_add_text(&picture->shapes, label, more_lines ? 0 : size);
        text_format(&picture->shapes, "%s</text>\n",
                    more_lines || letters > MAX_LINE_LETTERS ? "…" : "");
        label = next;
    }
}

static void place_states(drawing *picture, const automaton *machine, const automaton_edges *list) {
    uint32_t sink = automaton_sink(machine, false);
    for (uint32_t state = 0; state < machine->state_count; state++)
        picture->column_of[state] = state && state == sink ? -1 : picture->column_count++;
    int widths[MAX_STATES] = {0};
    for (size_t i = 0; i < list->edges.count; i++) {
        const automaton_edge *edge = &list->edges.items[i];
        int gap = picture->column_of[edge->from] - (edge->to < edge->from);
        int width = measure_label(edge->label).width + (edge->to == edge->from ? LOOP_SIZE : 0);
        widths[gap] = MAX(widths[gap], width);
    }
    picture->x[0] = MARGIN;
    for (int column = 0; column < picture->column_count; column++) {
        picture->x[column + 1] = picture->x[column] + widths[column] + 2 * LABEL_INDENT;
        picture->taken[0][column] = picture->taken[1][column] = RADIUS + CORNER;
    }
}

static void draw_arrow(drawing *picture, const char *format, ...) PRINTF_LIKE(2);
static void draw_arrow(drawing *picture, const char *format, ...) {
    char path[160];
    va_list values;
    va_start(values, format);
    vsnprintf(path, sizeof path, format, values);
    va_end(values);
    text_format(&picture->shapes,
                "<path fill=\"none\" stroke=\"#5b6675\" marker-end=\"url(#educe-arrow)\" "
                "d=\"%s\"/>\n",
                path);
}

static void draw_loop(drawing *picture, int column, const char *label) {
    int x = picture->x[column];
    draw_arrow(picture, "M%d 6 c40 6 22 34 -4 7", x + RADIUS - 1);
    draw_label(picture, label, x + LABEL_INDENT + LOOP_SIZE - 6, CORNER);
    picture->taken[1][column] = MAX(LOOP_SIZE, CORNER + measure_label(label).height);
}

static void draw_step(drawing *picture, int column, const char *label) {
    int height = measure_label(label).height + 2;
    draw_arrow(picture, "M%d 0 H%d", picture->x[column] + RADIUS, picture->x[column + 1] - RADIUS);
    draw_label(picture, label, picture->x[column] + LABEL_INDENT, -height);
    picture->taken[0][column] = MAX(picture->taken[0][column], height);
}

static void draw_detour(drawing *picture, int from, int to, const char *label) {
    int side = to > from ? ABOVE : BELOW, heading = -side, lane = 0;
    int *taken = picture->taken[side == BELOW];
    for (int gap = MIN(from, to); gap < MAX(from, to); gap++)
        lane = MAX(lane, taken[gap] + LANE_DISTANCE);
    for (int gap = MIN(from, to); gap < MAX(from, to); gap++)
        taken[gap] = lane;
    int across = heading * CORNER, away = side * CORNER;
    draw_arrow(picture, "M%d %d V%d q0 %d %d %d H%d q%d 0 %d %d V%d",
               picture->x[from] + heading * TRUNK_OFFSET, side * (RADIUS - 1), side * lane - away,
               away, across, away, picture->x[to] - heading * TRUNK_OFFSET - across, across, across,
               -away, side * (RADIUS - 1));
    extent size = measure_label(label);
    if (side == ABOVE)
        draw_label(picture, label, picture->x[from] + LABEL_INDENT, -lane - size.height - 2);
    else
        draw_label(picture, label, picture->x[from] - LABEL_INDENT - size.width, lane + 2);
    taken[from - (side == BELOW)] += size.height;
}

static void draw_edges(drawing *picture, const automaton_edges *list) {
    for (int span = 0; span < picture->column_count; span++) {
        for (size_t i = 0; i < list->edges.count; i++) {
            const automaton_edge *edge = &list->edges.items[i];
            int from = picture->column_of[edge->from], to = picture->column_of[edge->to];
            if (abs(to - from) != span)
                continue;
            if (to == from)
                draw_loop(picture, from, edge->label);
            else if (to == from + 1)
                draw_step(picture, from, edge->label);
            else
                draw_detour(picture, from, to, edge->label);
        }
    }
}

static void draw_states(drawing *picture, const automaton *machine) {
    draw_arrow(picture, "M4 0 H%d", MARGIN - RADIUS);
    for (uint32_t state = 0; state < machine->state_count; state++) {
        if (picture->column_of[state] < 0)
            continue;
        int x = picture->x[picture->column_of[state]];
        for (int ring = 0; ring <= machine->accepting[state]; ring++)
            text_format(&picture->shapes,
                        "<circle cx=\"%d\" r=\"%d\" fill=\"#eaf1f9\" stroke=\"#3b6ea5\"/>\n", x,
                        RADIUS - 4 * ring);
        text_format(&picture->shapes, "<text x=\"%d\" y=\"4\" text-anchor=\"middle\">%u</text>\n",
                    x, state);
    }
}

static void open_picture(text_buffer *svg, const drawing *picture) {
    int above = 0, below = 0;
    for (int column = 0; column < picture->column_count; column++) {
        above = MAX(above, picture->taken[0][column] + CORNER);
        below = MAX(below, picture->taken[1][column] + CORNER);
    }
    int width = picture->x[picture->column_count], height = above + below;
    text_format(svg,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" viewBox=\"0 %d %d %d\" "
                "style=\"max-width: 100%%; min-width: %dpx; background: white\" "
                "font-family=\"monospace\" font-size=\"11.5\" fill=\"#1c2430\">\n"
                "<marker id=\"educe-arrow\" markerWidth=\"8\" markerHeight=\"8\" refX=\"8\" "
                "refY=\"4\" orient=\"auto\"><path d=\"M0 0 8 4 0 8\" fill=\"#5b6675\"/></marker>\n",
                width, -above, width, height, width * 2 / 3);
}

educe_status educe_automaton_write_svg(educe_job *job, const educe_automaton *drawn,
                                       educe_writer writer) {
    const automaton *machine = &drawn->compiled.machine;
    AUTO(automaton_edges_release) automaton_edges list = {0};
    if (machine->state_count <= MAX_STATES)
        TRY(automaton_edges_list(job, drawn, &list));
    if (machine->state_count > MAX_STATES || list.edges.count > MAX_EDGES)
        return job_fail(job, EDUCE_LIMIT,
                        "the automaton has %u states, and a picture holds %d with %d edges",
                        machine->state_count, MAX_STATES, MAX_EDGES);
    drawing picture = {0};
    place_states(&picture, machine, &list);
    draw_edges(&picture, &list);
    draw_states(&picture, machine);
    AUTO_FREE text_buffer shapes = picture.shapes, svg = {0};
    TRY(text_finish(job, &shapes));
    open_picture(&svg, &picture);
    text_format(&svg, "%s</svg>\n", shapes.bytes);
    TRY(text_finish(job, &svg));
    return job_write(job, writer, svg.bytes, svg.size);
}
