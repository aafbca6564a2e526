#include "report/automaton.h"

#include "rule/logic/rule_automaton.h"

#include <educe/report.h>

enum {
    MAX_COMPILED_STATES = 10000,
    MAX_WINDOW_BYTES = 600
};

static educe_status add_windows(educe_job *job, text_buffer *page, const educe_automaton *drawn) {
    const formula_list *letters = &drawn->compiled.letters;
    for (size_t i = 0; i < letters->count; i++) {
        if (automaton_plain_test(letters->items[i]))
            continue;
        AUTO_FREE text_buffer window = {0};
        text_format(&window, "W%zu: ", i + 1);
        formula_print(&window, letters->items[i], (const char *[]){"it"}, MAX_WINDOW_BYTES);
        TRY(text_finish(job, &window));
        report_add_element(page, "pre", window.bytes);
    }
    return EDUCE_OK;
}

static educe_status add_picture(educe_job *job, text_buffer *page, const educe_rule *rule,
                                educe_unit unit, letter_policy letters) {
    educe_compile_options options = {.unit = unit, .max_states = MAX_COMPILED_STATES};
    AUTO(rule_automaton_release) educe_automaton *drawn = NULL;
    AUTO_FREE text_buffer svg = {0};
    TRY(rule_automaton_new(job, rule, &options, letters, &drawn));
    TRY(educe_automaton_write_svg(job, drawn, text_writer(&svg)));
    TRY(text_finish(job, &svg));
    text_format(page,
                "<div class=\"wide automaton\">%s</div>\n<p class=\"note\">It reads a record from "
                "left to right. @x marks the position of x, each line of a label is one case, and "
                "a missing edge rejects.</p>\n",
                svg.bytes);
    return add_windows(job, page, drawn);
}

educe_status report_add_automaton(educe_job *job, text_buffer *page, const educe_rule *rule,
                                  educe_unit unit) {
    report_add_element(page, "h2", "The automaton");
    educe_status status = add_picture(job, page, rule, unit, LETTERS_TESTS);
    if (status == EDUCE_LIMIT)
        status = add_picture(job, page, rule, unit, LETTERS_WINDOWS);
    if (status != EDUCE_LIMIT)
        return status;
    text_add_string(page, "<p class=\"note\">It is too large to draw here. "
                          "<code>educe rule compile</code> measures it.</p>\n");
    return EDUCE_OK;
}
