/* The report of a fitted or learned rule: its text, the track, overruled labels and automaton. */
#include "report/automaton.h"
#include "report/picks.h"
#include "report/track.h"
#include "rule/labels/labels.h"
#include "rule/match/hits.h"

#include <educe/report.h>

enum {
    MAX_CLASSES = 20,
    MAX_OVERRULED = 100,
    MAX_TEXT_BYTES = 300
};

/* What all the rules of a page share. {0} may be released. */
typedef struct {
    educe_data *data;
    const educe_labels *labels;
    label_set examples;
    sequence_reader *reader;
    text_buffer page;
} rule_page;

/* One rule, and where its matches and labels lie. */
typedef struct {
    const educe_rule *rule;
    const educe_fit_result *fit;       /* either this */
    const educe_learned_rule *learned; /* or this is set */
    uint32_t yes_category;
    stored_planes plane; /* of the matches, for a rule of one variable */
    track_picture picture;
    track_histogram matches, yeses, noes, overruled;
    /* The first few: their examples, and how far into the range of each. */
    vec_u64 overruled_examples, overruled_offsets;
    uint64_t errors;
} rule_view;

static void page_release(rule_page *report) {
    sequence_reader_release(&report->reader);
    label_set_release(&report->examples);
    free(report->page.bytes);
}

static void view_release(rule_view *view) {
    stored_release(&view->plane);
    free(view->picture.shapes.bytes);
    free(view->overruled_examples.items);
    free(view->overruled_offsets.items);
}

static educe_status find_matches(educe_job *job, const rule_page *report, rule_view *view) {
    TRY(match_plane(job, view->rule, report->data, &view->plane));
    const uint64_t *plane = stored_plane(&view->plane, 0);
    uint64_t end = view->plane.count;
    if (!sequence_is_rearranged(report->data)) {
        track_count_plane(&view->picture, &view->matches, plane);
        return EDUCE_OK;
    }
    for (uint64_t at = bits_next(plane, 0, end); at < end; at = bits_next(plane, at + 1, end))
        track_count(&view->picture, &view->matches, sequence_place_of(report->data, at));
    return EDUCE_OK;
}

static bool says_yes(const rule_page *report, const rule_view *view, size_t example) {
    return report->examples.marks.items[example].category == view->yes_category;
}

/* Tuples have no plane, but a fit lists the overruled ones in the order of the examples. */
static bool is_overruled(const rule_page *report, const rule_view *view, size_t example,
                         uint64_t offset) {
    const label_set *examples = &report->examples;
    if (examples->arity == 1)
        return bits_get(stored_plane(&view->plane, 0),
                        examples->ordinals.items[example] + offset) !=
               says_yes(report, view, example);
    size_t next = view->errors;
    label_mark mark = examples->marks.items[example];
    return next < view->fit->overruled_count && view->fit->overruled[next].line == mark.line &&
           strcmp(view->fit->overruled[next].source,
                  labels_source_name(report->labels, mark.source)) == 0;
}

static educe_status find_label(educe_job *job, const rule_page *report, rule_view *view,
                               size_t example, uint64_t offset) {
    const label_set *examples = &report->examples;
    const uint64_t *ordinals = &examples->ordinals.items[example * examples->arity];
    bool overruled = is_overruled(report, view, example, offset);
    if (overruled && view->errors++ < MAX_OVERRULED) {
        TRY(VEC_PUSH(job, view->overruled_examples, example));
        TRY(VEC_PUSH(job, view->overruled_offsets, offset));
    }
    for (size_t k = 0; k < examples->arity; k++) {
        uint64_t place = sequence_place_of(report->data, ordinals[k] + offset);
        track_count(&view->picture, says_yes(report, view, example) ? &view->yeses : &view->noes,
                    place);
        if (overruled)
            track_count(&view->picture, &view->overruled, place);
    }
    return (ordinals[0] + offset) % (1 << 20) ? EDUCE_OK : job_check(job);
}

static educe_status find_labels(educe_job *job, const rule_page *report, rule_view *view) {
    for (size_t example = 0; example < report->examples.count; example++)
        for (uint64_t offset = 0; offset < label_length(&report->examples, example); offset++)
            TRY(find_label(job, report, view, example, offset));
    return EDUCE_OK;
}

static void add_trust(text_buffer *page, const educe_learned_rule *learned) {
    const educe_learn_precision *precision = &learned->precision;
    educe_confusion held_out = learned->validation;
    if (learned->source != EDUCE_LEARNED_FROM_LABELS && held_out.found + held_out.passed) {
        report_add_share(page, educe_confusion_accuracy(held_out), "right when held back");
    } else if (held_out.found + held_out.missed) {
        report_add_share(page, educe_confusion_f1(held_out), "F1, cross-validated");
        report_add_share(page, learned->baseline_f1, "F1 of always yes");
    }
    if (precision->sampled) {
        report_add_share(page, (double)precision->right / (double)precision->sampled, "precision");
        text_format(page,
                    "<p class=\"note\">The precision on all the data lies between %.2f and %.2f, "
                    "with 95%% confidence.</p>\n",
                    precision->low, precision->high);
    }
    if (!learned->works)
        text_add_string(page, "<p class=\"warning\">No short rule works reliably. This one is only "
                              "the least bad.</p>\n");
    if (!precision->check_count)
        return;
    text_add_string(page, "<p class=\"note\">These labels cannot show the precision on all the "
                          "data. To measure it, label");
    for (size_t i = 0; i < precision->check_count; i++) {
        text_add_char(page, ' ');
        report_add_string(page, precision->checks[i].position);
    }
    text_add_string(page, ".</p>\n");
}

static educe_status add_summary(educe_job *job, rule_page *report, const rule_view *view) {
    text_buffer *page = &report->page;
    report_add_figure(page, view->picture.positions, "position", "positions");
    if (report->examples.arity == 1)
        report_add_figure(page, view->matches.total, "match", "matches");
    if (report->labels) {
        report_add_figure(page, report->examples.total, "label", "labels");
        report_add_figure(page, view->errors, "overruled", "overruled");
    }
    if (view->learned)
        add_trust(page, view->learned);
    AUTO_FREE char *text = NULL;
    TRY(educe_rule_text(job, view->rule, &text));
    report_add_element(page, "pre", text);
    return EDUCE_OK;
}

static educe_status add_range(educe_job *job, const rule_page *report, track_picture *picture,
                              const educe_fitted_parameter *parameter) {
    const char *written[] = {parameter->first, parameter->value, parameter->last};
    uint64_t places[COUNT_OF(written)];
    for (size_t i = 0; i < COUNT_OF(written); i++) {
        uint64_t ordinal;
        TRY(sequence_parse_position(job, report->reader,
                                    (sequence_text){written[i], strlen(written[i])}, &ordinal));
        places[i] = sequence_place_of(report->data, ordinal);
    }
    track_add_range(picture, parameter->name, places[0], places[1], places[2]);
    return EDUCE_OK;
}

static educe_status add_track(educe_job *job, rule_page *report, rule_view *view) {
    track_picture *picture = &view->picture;
    if (report->examples.arity == 1)
        track_add_density(picture, "matches", &view->matches);
    track_add_marks(picture, "yes", "#15803d", &view->yeses);
    track_add_marks(picture, "no", "#64748b", &view->noes);
    track_add_marks(picture, "overruled", "#dc2626", &view->overruled);
    for (size_t i = 0; view->fit && i < view->fit->parameter_count; i++)
        TRY(add_range(job, report, picture, &view->fit->parameters[i]));
    report_add_element(&report->page, "h2", "The sequence");
    return track_finish(job, picture, report->reader, report->data, &report->page);
}

static void add_parameters(text_buffer *page, const educe_fit_result *fit) {
    text_add_string(page, "<p class=\"note\">A parameter's band runs from the first to the last "
                          "position that it takes in any equally good fit.</p>\n"
                          "<table><tr><th>Parameter<th>Value<th>First<th>Last\n");
    for (size_t i = 0; i < fit->parameter_count; i++) {
        const educe_fitted_parameter *parameter = &fit->parameters[i];
        const char *cells[] = {parameter->name, parameter->value, parameter->first,
                               parameter->last};
        text_add_string(page, "<tr>");
        for (size_t cell = 0; cell < COUNT_OF(cells); cell++)
            report_add_element(page, "td", cells[cell]);
    }
    text_add_string(page, "</table>\n");
}

static educe_status add_position_cells(educe_job *job, rule_page *report, uint64_t ordinal) {
    AUTO_FREE text_buffer position = {0};
    TRY(sequence_format_position(job, report->reader, ordinal, &position));
    TRY(text_finish(job, &position));
    report_add_element(&report->page, "td", position.bytes);
    sequence_item item;
    TRY(sequence_read(job, report->reader, sequence_place_of(report->data, ordinal), &item));
    text_add_string(&report->page, "<td><code>");
    report_add_text(&report->page, item.text.bytes, MIN(item.text.size, MAX_TEXT_BYTES));
    text_format(&report->page, "%s</code>\n", item.text.size > MAX_TEXT_BYTES ? "…" : "");
    return EDUCE_OK;
}

static educe_status add_overruled(educe_job *job, rule_page *report, const rule_view *view) {
    size_t arity = report->examples.arity, count = view->errors;
    report_add_element(&report->page, "h2", "Overruled labels");
    text_add_string(&report->page, "<table><tr><th>Label");
    for (size_t k = 0; k < arity; k++)
        text_add_string(&report->page, "<th>Position<th>Text");
    for (size_t i = 0; i < MIN(count, MAX_OVERRULED); i++) {
        size_t example = view->overruled_examples.items[i];
        text_format(&report->page, "<tr><td>%s", says_yes(report, view, example) ? "yes" : "no");
        for (size_t k = 0; k < arity; k++)
            TRY(add_position_cells(job, report,
                                   report->examples.ordinals.items[example * arity + k] +
                                       view->overruled_offsets.items[i]));
    }
    text_add_string(&report->page, "</table>\n");
    if (count > MAX_OVERRULED)
        text_format(&report->page, "<p class=\"note\">And %zu more.</p>\n", count - MAX_OVERRULED);
    return EDUCE_OK;
}

static educe_status add_rule(educe_job *job, rule_page *report, rule_view *view) {
    view->picture.positions = sequence_count(report->data);
    if (report->examples.arity == 1)
        TRY(find_matches(job, report, view));
    TRY(find_labels(job, report, view));
    TRY(add_summary(job, report, view));
    if (view->learned)
        TRY(view->learned->source == EDUCE_LEARNED_FROM_EXAMPLES
                ? report_add_pieces(job, &report->page, view->rule, report->data)
                : report_add_picks(job, &report->page, view->rule, report->data,
                                   view->matches.total));
    TRY(add_track(job, report, view));
    if (view->fit && view->fit->parameter_count)
        add_parameters(&report->page, view->fit);
    if (view->overruled_examples.count)
        TRY(add_overruled(job, report, view));
    if (view->learned && view->learned->source != EDUCE_LEARNED_FROM_LABELS)
        return EDUCE_OK;
    return report_add_automaton(job, &report->page, view->rule, educe_data_get_unit(report->data));
}

static educe_status begin(educe_job *job, rule_page *report, const char *what,
                          label_request request) {
    request.ranges = request.arity == 1;
    report->examples.arity = request.arity;
    TRY(report->labels
            ? labels_resolve(job, report->labels, report->data, request, &report->examples)
            : sequence_prepare(job, report->data));
    TRY(sequence_reader_new(job, report->data, NULL, &report->reader));
    AUTO_FREE text_buffer title = {0};
    text_format(&title, "%s %s%s", what, educe_data_file_name(report->data, 0),
                educe_data_file_count(report->data) > 1 ? " and further files" : "");
    TRY(text_finish(job, &title));
    report_begin(&report->page, title.bytes);
    return EDUCE_OK;
}

educe_status educe_fit_save_report(educe_job *job, const educe_fit_result *fit,
                                   const educe_rule *rule, educe_data *data,
                                   const educe_labels *labels, const char *path) {
    AUTO(page_release) rule_page report = {.data = data, .labels = labels};
    TRY(begin(job, &report, "A rule fitted to", (label_request){.arity = fit->arity}));
    AUTO(view_release) rule_view view = {.rule = rule, .fit = fit, .yes_category = LABEL_YES};
    TRY(add_rule(job, &report, &view));
    return report_save(job, &report.page, path);
}

educe_status educe_learned_save_report(educe_job *job, const educe_learned *learned,
                                       educe_data *data, const educe_labels *labels,
                                       const char *path) {
    AUTO(page_release) rule_page report = {.data = data, .labels = labels};
    TRY(begin(job, &report, "Learned from", (label_request){.arity = 1, .named_classes = true}));
    size_t classes = educe_learned_count(learned);
    for (size_t i = 0; i < MIN(classes, MAX_CLASSES); i++) {
        const educe_learned_rule *each = educe_learned_get(learned, i);
        AUTO(view_release)
        rule_view view = {.rule = each->rule, .learned = each, .yes_category = LABEL_YES};
        if (each->class_name) {
            view.yes_category = intern_find(&report.examples.class_names, each->class_name,
                                            strlen(each->class_name));
            report_add_element(&report.page, "h1", each->class_name);
        }
        TRY(add_rule(job, &report, &view));
    }
    if (classes > MAX_CLASSES)
        text_format(&report.page, "<p class=\"note\">And %zu more classes.</p>\n",
                    classes - MAX_CLASSES);
    return report_save(job, &report.page, path);
}
