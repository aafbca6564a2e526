#include "data_input.h"
#include "fit_output.h"
#include "index_input.h"
#include "label_input.h"
#include "rule_input.h"
#include "terminal.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

DEFINE_AUTO(educe_question)

static int interactive;

static struct poptOption options[] = {
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, rule_input_options, 0, NULL, NULL},
    {"interactive", 'i', POPT_ARG_NONE, &interactive, 0,
     "keep asking, add the answers to LABELS, and end with the fit", NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, fit_output_options, 0, NULL, NULL},
    INDEX_INPUT_OPTIONS,
    DATA_INPUT_OPTIONS,
    POPT_TABLEEND};

/* The file of labels, which may not exist yet, and what it leaves to ask. */
typedef struct {
    const char *path;
    char *text;
    size_t size;
    FILE *appender;
    educe_labels *labels; /* NULL while there are none */
    educe_question *question;
} session;

static void session_release(session *s) {
    if (s->appender)
        fclose(s->appender);
    free(s->text);
    educe_labels_free(s->labels);
    educe_question_free(s->question);
}

static int read_labels(session *s) {
    s->appender = open_memstream(&s->text, &s->size);
    FILE *file = strcmp(s->path, "-") == 0 ? stdin : fopen(s->path, "rb");
    if (!s->appender || (!file && errno != ENOENT))
        return report_error("cannot read %s: %s", s->path, strerror(errno));
    if (!file)
        return 0;
    char buffer[BUFSIZ];
    for (size_t got; (got = fread(buffer, 1, sizeof buffer, file)) > 0;)
        fwrite(buffer, 1, got, s->appender);
    bool failed = ferror(file);
    fclose(file);
    return failed ? report_error("cannot read %s", s->path) : 0;
}

static int find_question(educe_job *job, educe_index *index, session *s) {
    if (fflush(s->appender) != 0 || ferror(s->appender))
        return report_error("out of memory");
    educe_labels_free(s->labels);
    educe_question_free(s->question);
    s->labels = NULL;
    s->question = NULL;
    if (strspn(s->text, " \t\r\n") < s->size) {
        CHECK(job, educe_labels_new(job, &s->labels));
        CHECK(job, educe_labels_add_text(job, s->labels, s->text, s->size, s->path, NULL));
    }
    CHECK(job, educe_ask(job, index, s->labels, &s->question));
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

/* 'y', 'n' or 'q'. */
static int read_answer(const educe_shown_position *about) {
    terminal_say("%s: %.*s", about->position, (int)about->size, about->text);
    for (char line[256];;) {
        fputs("Should the rule pick it? [y]es, [n]o, [q]uit: ", stderr);
        if (!fgets(line, sizeof line, stdin)) {
            fputc('\n', stderr);
            return 'q';
        }
        int answer = tolower((unsigned char)line[strspn(line, " \t")]);
        if (answer && strchr("y1n0q", answer))
            return answer == '1' ? 'y' : answer == '0' ? 'n' : answer;
    }
}

/* The file is saved only once it has been read back with the answer in it. */
static int converse(educe_job *job, educe_index *index, session *s) {
    for (int answer; s->question && (answer = read_answer(&s->question->about)) != 'q';) {
        fprintf(s->appender, "%s%s\t%d\n", s->size && s->text[s->size - 1] != '\n' ? "\n" : "",
                s->question->about.position, answer == 'y');
        if (find_question(job, index, s))
            return EXIT_TROUBLE;
        CHECK(job, educe_save(job, s->path, s->text, s->size));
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
    if (read_labels(&s) || data_input_open(job, given, &data) ||
        index_input_open(job, rule, data, true, &index) || find_question(job, index, &s))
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
