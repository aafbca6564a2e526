/* The report of a learned grammar: diagrams, text, the parses of samples and its history. */
#include "report/quality.h"

#include "grammar/parse/parser.h"
#include <educe/report.h>

enum {
    SHOWN_PARSES = 6,
    USUAL_SAMPLE_BYTES = 60,
    MAX_TREE_BYTES = 20000,
    MAX_DRAWN_RULES = 1000
};

static educe_status add_summary(educe_job *job, text_buffer *page,
                                const educe_grammar_result *result,
                                const educe_grammar_summary *size) {
    report_add_figure(page, size->rules, "rule", "rules");
    report_add_figure(page, size->nonterminals, "nonterminal", "nonterminals");
    report_add_figure(page, result->samples_covered, "sample covered", "samples covered");
    report_add_figure(page, result->queries, "query", "queries");
    if (result->precision_trials)
        report_add_share(page,
                         (double)result->precision_accepted / (double)result->precision_trials,
                         "precision");
    AUTO_FREE text_buffer outcome = {0};
    TRY(educe_grammar_result_describe(job, result, text_writer(&outcome)));
    TRY(text_finish(job, &outcome));
    text_format(page, "<p class=\"lines %s\">",
                result->end == EDUCE_LEARNING_FINISHED ? "note" : "warning");
    report_add_string(page, outcome.bytes);
    text_add_string(page, "</p>\n");
    return EDUCE_OK;
}

static educe_status add_diagrams(educe_job *job, text_buffer *page, const educe_grammar *grammar,
                                 const educe_grammar_summary *size) {
    report_add_element(page, "h2", "Railroad diagrams");
    if (size->rules > MAX_DRAWN_RULES) {
        text_add_string(page, "<p class=\"note\">There are too many rules to draw.</p>\n");
        return EDUCE_OK;
    }
    text_add_string(page, "<div class=\"wide\">");
    educe_status status = educe_grammar_export(job, grammar, "svg", NULL, text_writer(page));
    if (status == EDUCE_BAD_INPUT)
        report_add_element(page, "p", job->error.message);
    text_add_string(page, "</div>\n");
    return status == EDUCE_BAD_INPUT ? EDUCE_OK : status;
}

static size_t literal_size(const char *literal) {
    size_t size = 1;
    while (literal[size] && literal[size] != '"')
        size += literal[size] == '\\' ? 2 : 1;
    return size + (literal[size] == '"');
}

/* Draws (name child...) as boxes within boxes. */
static void add_tree(text_buffer *page, const char *tree) {
    for (size_t size; *tree; tree += size) {
        size = *tree == '"' ? literal_size(tree) : *tree == '(' ? strcspn(tree, " )") : 1;
        if (*tree == '(') {
            text_add_string(page, "<span><i>");
            report_add_text(page, tree + 1, size - 1);
            text_add_string(page, "</i>");
        } else if (*tree == ')') {
            text_add_string(page, "</span>");
        } else if (*tree != ' ' || tree[1] == '"') {
            report_add_text(page, tree, size);
        }
    }
}

static educe_status add_parse(educe_job *job, text_buffer *page, educe_checker *checker,
                              educe_string sample) {
    educe_verdict verdict;
    AUTO_FREE char *tree = NULL;
    TRY(educe_checker_check(job, checker, sample.bytes, sample.size, &verdict, &tree));
    text_add_string(page, "<pre>");
    report_add_text(page, sample.bytes, MIN(sample.size, MAX_TREE_BYTES));
    text_add_string(page, "</pre>\n<div class=\"wide parse\">");
    if (!tree) {
        text_add_string(page, "Rejected: ");
        report_add_string(page, verdict.reason);
    } else if (strlen(tree) > MAX_TREE_BYTES) {
        text_add_string(page, "The parse is too large to draw.");
    } else {
        add_tree(page, tree);
    }
    text_add_string(page, "</div>\n");
    return EDUCE_OK;
}

/* The first samples that are short, and the shortest one if there is none. */
static size_t choose_samples(const educe_samples *samples, educe_string chosen[SHOWN_PARSES]) {
    size_t count = 0;
    chosen[0] = educe_samples_get(samples, 0);
    for (size_t i = 0; i < educe_samples_count(samples) && count < SHOWN_PARSES; i++) {
        educe_string sample = educe_samples_get(samples, i);
        if (sample.size <= USUAL_SAMPLE_BYTES)
            chosen[count++] = sample;
        else if (!count && sample.size < chosen[0].size)
            chosen[0] = sample;
    }
    return MAX(count, 1);
}

static educe_status add_parses(educe_job *job, text_buffer *page, const educe_grammar *grammar,
                               const educe_samples *samples) {
    AUTO(grammar_checker_release) educe_checker *checker = NULL;
    TRY(educe_checker_new(job, grammar, &checker));
    report_add_element(page, "h2", "Sample parses");
    educe_string chosen[SHOWN_PARSES];
    for (size_t i = 0, count = choose_samples(samples, chosen); i < count; i++)
        TRY(add_parse(job, page, checker, chosen[i]));
    return EDUCE_OK;
}

educe_status educe_grammar_save_report(educe_job *job, const educe_grammar_result *result,
                                       const educe_samples *samples, const char *path) {
    AUTO_FREE text_buffer page = {0}, text = {0};
    educe_grammar_summary size;
    TRY(educe_grammar_summarise(job, result->grammar, &size));
    report_begin(&page, "A learned grammar");
    TRY(add_summary(job, &page, result, &size));
    if (result->queries && result->history_count) {
        report_add_element(&page, "h2", "Quality against queries");
        report_add_quality(&page, result);
    }
    TRY(add_diagrams(job, &page, result->grammar, &size));
    if (samples && educe_samples_count(samples))
        TRY(add_parses(job, &page, result->grammar, samples));
    TRY(educe_grammar_write(job, result->grammar, text_writer(&text)));
    TRY(text_finish(job, &text));
    report_add_element(&page, "h2", "The grammar");
    report_add_element(&page, "pre", text.bytes);
    return report_save(job, &page, path);
}
