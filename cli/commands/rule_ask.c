#include "data_input.h"
#include "fit_output.h"
#include "index_input.h"
#include "label_input.h"
#include "output_guard.h"
#include "rule_input.h"
#include "terminal.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

DEFINE_AUTO(educe_question)

static int interactive;

static struct poptOption options[] = {
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, rule_input_options, 0, NULL, NULL},
    {"interactive", 'i', POPT_ARG_NONE, &interactive, 0,
     "keep asking, add the answers to LABELS, and end with the fit", NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, fit_output_options, 0, NULL, NULL},
    INDEX_INPUT_OPTIONS,
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, label_file_options, 0, "Labels:", NULL},
    DATA_INPUT_OPTIONS,
    POPT_TABLEEND};

/* The file of labels, which may not exist yet, and what it leaves to ask. */
typedef struct {
    const char *path;
    educe_label_options options;
    educe_answers *answers; /* with --interactive */
    educe_labels *labels;
    educe_question *question;
} session;

static void session_release(session *s) {
    educe_answers_free(s->answers);
    educe_labels_free(s->labels);
    educe_question_free(s->question);
}

static int find_question(educe_job *job, educe_index *index, session *s) {
    educe_labels_free(s->labels);
    educe_question_free(s->question);
    s->labels = NULL;
    s->question = NULL;
    if (label_input_read_lists(job, &s->labels))
        return EXIT_TROUBLE;
    if (s->answers)
        CHECK(job, educe_answers_labels(job, s->answers, s->labels, NULL));
    else if (strcmp(s->path, "-") == 0 || access(s->path, F_OK) == 0 || errno != ENOENT)
        CHECK(job, educe_labels_add_file(job, s->labels, s->path, &s->options));
    CHECK(job, educe_ask(job, index, s->labels, &s->question));
    return 0;
}

static int open_answers(educe_job *job, educe_data *data, session *s) {
    if (output_guard_check_update(s->path))
        return EXIT_TROUBLE;
    CHECK(job, educe_answers_open(job, s->path, &s->options, data, &s->answers));
    if (educe_answers_are_keyed(s->answers))
        return report_error("%s labels whole groups, but the questions are about single positions; "
                            "name a new file for the answers",
                            s->path);
    return 0;
}

static int print_question(const educe_question *question) {
    if (fit_output.json && !question)
        return terminal_print_json(json_pack("{s:n}", "position"));
    if (fit_output.json)
        return terminal_print_json(json_pack(
            "{s:o, s:o, s:i, s:i}", "position", fit_json_position(question->about.position), "text",
            terminal_json_text(question->about.text, question->about.size), "yes_votes",
            question->yes_votes, "votes", question->votes));
    if (question) {
        fit_print_position(&question->about);
        putchar('\n');
    } else {
        terminal_say("educe: nothing to ask: the best fits agree on every unlabelled position");
    }
    return EXIT_FOUND;
}

/* 'y', 'n', 'u' or 'q'. */
static int read_answer(const educe_shown_position *about) {
    terminal_say("%s: %.*s", about->position, (int)about->size, about->text);
    for (char line[256];;) {
        fputs("Should the rule pick it? [y]es, [n]o, [u]ndo, [q]uit: ", stderr);
        if (!terminal_await_typing() || !fgets(line, sizeof line, stdin)) {
            fputc('\n', stderr);
            return 'q';
        }
        int answer = tolower((unsigned char)line[strspn(line, " \t")]);
        if (answer && strchr("y1n0uq", answer))
            return answer == '1' ? 'y' : answer == '0' ? 'n' : answer;
    }
}

static int converse(educe_job *job, educe_index *index, session *s) {
    for (int answer; s->question && (answer = read_answer(&s->question->about)) != 'q';) {
        if (answer != 'u')
            CHECK(job, educe_answers_add(job, s->answers, s->question->about.position,
                                         answer == 'y' ? "yes" : "no"));
        else if (educe_answers_count(s->answers))
            CHECK(job, educe_answers_undo(job, s->answers));
        if (find_question(job, index, s))
            return EXIT_TROUBLE;
    }
    return 0;
}

static int run(educe_job *job, arguments given) {
    AUTO(auto_educe_rule) educe_rule *rule = NULL;
    AUTO(auto_educe_data) educe_data *data = NULL;
    AUTO(auto_educe_index) educe_index *index = NULL;
    AUTO(auto_educe_fit_result) educe_fit_result *fit = NULL;
    AUTO(session_release) session s = {0};
    educe_fit_options chosen = {0};
    for (size_t i = 0; i < given.count && interactive; i++)
        if (strcmp(given.items[i], "-") == 0)
            return report_error("the answers come from standard input, so no file can");
    if (rule_input_read(job, &given, &rule) || fit_output_read_options(&chosen))
        return EXIT_TROUBLE;
    if (given.count < 2)
        return report_error("name the data and then a file of labels, which need not exist yet");
    if (fit_output.path && !interactive)
        return report_error("-o saves the fit that --interactive ends with");
    s.path = given.items[--given.count];
    if (label_input_read_options(&s.options) || rule_input_open_data(job, rule, given, &data) ||
        index_input_open(job, rule, data, true, &index) ||
        (interactive && open_answers(job, data, &s)) || find_question(job, index, &s))
        return EXIT_TROUBLE;
    if (!interactive)
        return print_question(s.question);

    if (converse(job, index, &s))
        return EXIT_TROUBLE;
    CHECK(job, educe_fit(job, index, s.labels, &chosen, &fit));
    if (fit_output_save(job, fit, rule))
        return EXIT_TROUBLE;
    if (fit_output.json)
        return terminal_print_json(fit_json(fit));
    fit_print(fit);
    return EXIT_FOUND;
}

const command rule_ask_command = {
    "rule",
    "ask",
    60,
    "Name the position whose label would narrow the parameters most",
    "RULE DATA... LABELS",
    "educe rule ask outage.rule app.log labels.tsv\n"
    "educe rule ask outage.rule app.log labels.tsv --interactive -o fitted.rule",
    options,
    run};
