/* Railroad diagrams in one SVG picture, of the grammar as it is written: a diagram per definition.
 *
 * Each part is laid out by one function, which returns its extent around the track that runs
 * through it, and also draws it if it is given a place. The plan bounds how deeply groups nest. */
#include "base/utf8.h"
#include "grammar/export/export.h"
#include "grammar/text/quote.h"

enum {
    MARGIN = 16,
    BEND = 10,    /* the radius of a curve */
    TRACK = 12,   /* between the parts of a sequence */
    SPACING = 10, /* between stacked parts */
    HALF_BOX = 12,
    PADDING = 10,
    TITLE_HEIGHT = 26,
    TENTHS_PER_LETTER = 79
};

/* Scoped, since a page or a notebook applies it to all of its pictures. */
static const char style[] =
    "<style>\n"
    ".railroad text { font: 13px monospace; fill: #1c2530; white-space: pre }\n"
    ".railroad path, .railroad rect { fill: none; stroke: #4a5665; stroke-width: 1.5 }\n"
    ".railroad .page { fill: #fff; stroke: none } .railroad .title { font-weight: bold }\n"
    ".railroad .note { fill: #5d6877 } .railroad .literal { fill: #e3f3e1 }\n"
    ".railroad .class { fill: #fdf0d5 } .railroad .name { fill: #e1ebfa }\n"
    "</style>\n";

typedef struct {
    const grammar_plan *plan;
    text_buffer *text;
    text_buffer label;
} drawing;

/* Where the track enters a part. */
typedef struct {
    bool is_drawn;
    long x, y;
} place;

typedef struct {
    long width, above, below;
} extent;

static const place nowhere;

static void drawing_release(drawing *picture) {
    free(picture->label.bytes);
}

static place moved(place at, long right, long down) {
    return (place){at.is_drawn, at.x + right, at.y + down};
}

static void draw_track(drawing *picture, place at, long length) {
    if (at.is_drawn && length > 0)
        text_format(picture->text, "<path d=\"M%ld %ldh%ld\"/>\n", at.x, at.y, length);
}

/* Leaves the track heading right, and runs level again `down` lower, heading right or back. */
static void draw_turn(drawing *picture, place at, long down, long from_sign, long to_sign) {
    long bend = down > 0 ? BEND : -BEND;
    if (at.is_drawn)
        text_format(picture->text, "<path d=\"M%ld %ldq%ld 0 %ld %ldv%ldq0 %ld %ld %ld\"/>\n", at.x,
                    at.y, from_sign * BEND, from_sign * BEND, bend, down - 2 * bend, bend,
                    to_sign * BEND, bend);
}

/* Letters of East Asian scripts and beyond take two columns. */
static long label_width(const text_buffer *label) {
    long columns = 0;
    for (size_t i = 0; i < label->size; i++)
        columns += !utf8_continues(label->bytes[i]) + ((uint8_t)label->bytes[i] >= 0xe3);
    return columns * TENTHS_PER_LETTER / 10;
}

static void draw_label(drawing *picture, place at, const char *attributes) {
    text_format(picture->text, "<text x=\"%ld\" y=\"%ld\" %s>", at.x, at.y + 4, attributes);
    picture->text->failed |= picture->label.failed;
    for (size_t i = 0; i < picture->label.size; i++) {
        char c = picture->label.bytes[i];
        if (c == '&' || c == '<' || c == '>')
            text_add_string(picture->text, c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;");
        else
            text_add_char(picture->text, c);
    }
    text_add_string(picture->text, "</text>\n");
}

static extent lay_box(drawing *picture, place at, const char *kind, int roundness) {
    extent box = {label_width(&picture->label) + 2 * PADDING, HALF_BOX, HALF_BOX};
    if (!at.is_drawn)
        return box;
    text_format(picture->text,
                "<rect class=\"%s\" x=\"%ld\" y=\"%ld\" width=\"%ld\" height=\"%d\" rx=\"%d\"/>\n",
                kind, at.x, at.y - HALF_BOX, box.width, 2 * HALF_BOX, roundness);
    draw_label(picture, moved(at, box.width / 2, 0), "text-anchor=\"middle\"");
    return box;
}

static extent lay_choice(drawing *picture, place at, uint32_t nonterminal);

/* One item without its repeat, or the `count` items of a literal. */
static extent lay_atom(drawing *picture, place at, const grammar_item *item, size_t count) {
    const grammar_plan *plan = picture->plan;
    picture->label.size = 0;
    if (item->kind == ITEM_TOKEN) {
        quote_items(&plan->grammar->letters, item, count, &picture->label);
        return lay_box(picture, at, "literal", HALF_BOX);
    }
    if (item->kind == ITEM_CLASS) {
        quote_class(plan->grammar, item->value, &picture->label);
        return lay_box(picture, at, "class", HALF_BOX);
    }
    if (!plan->names[item->value])
        return lay_choice(picture, at, item->value);
    text_add_string(&picture->label, plan->names[item->value]);
    return lay_box(picture, at, "name", 2);
}

/* The way back runs below, and the way round above. */
static extent lay_item(drawing *picture, place at, const grammar_item *item, size_t count) {
    long loop_margin = item->repeat & REPEAT_PLUS ? BEND + 2 : 0;
    long margin = loop_margin + (item->repeat & REPEAT_OPTIONAL ? 2 * BEND : 0);
    extent whole = lay_atom(picture, moved(at, margin, 0), item, count);
    draw_track(picture, at, margin);
    draw_track(picture, moved(at, margin + whole.width, 0), margin);
    if (loop_margin) {
        whole.below = MAX(whole.below + SPACING, 2 * BEND);
        draw_turn(picture, moved(at, margin, 0), whole.below, -1, 1);
        draw_track(picture, moved(at, margin, whole.below), whole.width);
        draw_turn(picture, moved(at, margin + whole.width, 0), whole.below, 1, -1);
    }
    whole.width += 2 * margin;
    if (item->repeat & REPEAT_OPTIONAL) {
        whole.above = MAX(whole.above + SPACING, 2 * BEND);
        draw_turn(picture, at, -whole.above, 1, 1);
        draw_track(picture, moved(at, 2 * BEND, -whole.above), whole.width - 4 * BEND);
        draw_turn(picture, moved(at, whole.width, 0), -whole.above, -1, -1);
    }
    return whole;
}

static extent lay_sequence(drawing *picture, place at, const grammar_rule *rule) {
    const educe_grammar *grammar = picture->plan->grammar;
    extent whole = {0};
    for (size_t i = 0, count; i < rule->item_count; i += count) {
        count = MAX(plan_literal_size(grammar, rule, i), 1);
        draw_track(picture, moved(at, whole.width, 0), i ? TRACK : 0);
        if (i && rule->items[i].glued && grammar_has_gaps(grammar, rule->head) && at.is_drawn)
            text_format(picture->text, "<text x=\"%ld\" y=\"%ld\">~</text>\n",
                        at.x + whole.width + 2, at.y - 3);
        whole.width += i ? TRACK : 0;
        extent part = lay_item(picture, moved(at, whole.width, 0), &rule->items[i], count);
        whole = (extent){whole.width + part.width, MAX(whole.above, part.above),
                         MAX(whole.below, part.below)};
    }
    return whole;
}

static extent lay_choice(drawing *picture, place at, uint32_t nonterminal) {
    const grammar_plan *plan = picture->plan;
    size_t count = plan_rule_count(plan, nonterminal);
    if (count == 1)
        return lay_sequence(picture, at, plan_rule(plan, nonterminal, 0));
    extent whole = {.width = 4 * BEND};
    long width = at.is_drawn ? lay_choice(picture, nowhere, nonterminal).width : 0;
    for (size_t i = 0; i < count; i++) {
        extent row = lay_sequence(picture, nowhere, plan_rule(plan, nonterminal, i));
        long down = i ? MAX(whole.below + SPACING + row.above, 2 * BEND) : 0;
        whole = (extent){MAX(whole.width, row.width + 4 * BEND), i ? whole.above : row.above,
                         down + row.below};
        if (!at.is_drawn)
            continue;
        lay_sequence(picture, moved(at, 2 * BEND, down), plan_rule(plan, nonterminal, i));
        draw_track(picture, moved(at, 2 * BEND + row.width, down),
                   width - row.width - (i ? 4 : 2) * BEND);
        if (!i) {
            draw_track(picture, at, 2 * BEND);
            continue;
        }
        draw_turn(picture, at, down, 1, 1);
        draw_turn(picture, moved(at, width, 0), down, -1, -1);
    }
    return whole;
}

/* These take the label as their text, and add to the page, whose height so far is `below`. */
static void lay_line(drawing *picture, bool is_drawn, const char *attributes, extent *page) {
    if (is_drawn)
        draw_label(picture, (place){true, MARGIN, page->below + TITLE_HEIGHT / 2}, attributes);
    page->width = MAX(page->width, label_width(&picture->label) + 2 * MARGIN);
    page->below += TITLE_HEIGHT;
    picture->label.size = 0;
}

static void lay_diagram(drawing *picture, bool is_drawn, uint32_t nonterminal, bool by_name,
                        extent *page) {
    grammar_item call = item_call(nonterminal, REPEAT_ONCE);
    lay_line(picture, is_drawn, "class=\"title\"", page);
    extent body =
        by_name ? lay_atom(picture, nowhere, &call, 1) : lay_choice(picture, nowhere, nonterminal);
    place at = {is_drawn, MARGIN + MARGIN, page->below + MAX(body.above, HALF_BOX)};
    if (is_drawn) {
        by_name ? lay_atom(picture, at, &call, 1) : lay_choice(picture, at, nonterminal);
        text_format(picture->text, "<path d=\"M%d %ldv14m0 -7h%dm%ld 0h%dm0 -7v14\"/>\n", MARGIN,
                    at.y - 7, MARGIN, body.width, MARGIN);
    }
    page->width = MAX(page->width, body.width + 4 * MARGIN);
    page->below = at.y + MAX(body.below, HALF_BOX) + MARGIN;
    picture->label.size = 0;
}

static void lay_layout(drawing *picture, bool is_drawn, extent *page) {
    const educe_grammar *grammar = picture->plan->grammar;
    if (grammar->layout.skip != GRAMMAR_NONE) {
        text_format(&picture->label, "skipped between tokens%s%s",
                    grammar->layout.glued_start ? ", not at the start" : "",
                    grammar->layout.glued_end ? ", not at the end" : "");
        lay_diagram(picture, is_drawn, grammar->layout.skip, true, page);
    }
    for (size_t i = 0; i < grammar->layout.apart.count; i++) {
        text_add_string(&picture->label, "between tokens, ");
        quote_class(grammar, grammar->layout.apart.items[i].left, &picture->label);
        text_add_string(&picture->label, " must not touch ");
        quote_class(grammar, grammar->layout.apart.items[i].right, &picture->label);
        lay_line(picture, is_drawn, "class=\"note\"", page);
    }
}

static extent lay_page(drawing *picture, bool is_drawn) {
    const grammar_plan *plan = picture->plan;
    extent page = {.below = MARGIN / 2};
    for (size_t i = 0; i < plan->order.count; i++) {
        uint32_t head = plan->order.items[i];
        const grammar_nonterminal *defined = &plan->grammar->nonterminals.items[head];
        text_format(&picture->label, "%s%s", plan->names[head],
                    defined->lexical ? " (a token)" : "");
        lay_diagram(picture, is_drawn, head, false, &page);
        if (defined->except == GRAMMAR_NONE)
            continue;
        text_format(&picture->label, "%s is none of these", plan->names[head]);
        lay_diagram(picture, is_drawn, defined->except, true, &page);
    }
    lay_layout(picture, is_drawn, &page);
    return page;
}

educe_status export_railroad(educe_job *job, const educe_grammar *grammar, text_buffer *text) {
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    TRY(grammar_plan_make(job, grammar, (plan_naming){0}, &plan));
    AUTO(drawing_release) drawing picture = {.plan = &plan, .text = text};
    extent page = lay_page(&picture, false);
    text_format(
        text,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"railroad\" width=\"%ld\" height=\"%ld\" "
        "viewBox=\"0 0 %ld %ld\" xml:space=\"preserve\">\n%s<rect class=\"page\" "
        "width=\"100%%\" height=\"100%%\"/>\n",
        page.width, page.below, page.width, page.below, style);
    lay_page(&picture, true);
    text_add_string(text, "</svg>\n");
    return EDUCE_OK;
}
