#include "learn_dialogue.h"

#include "data_input.h"
#include "index_input.h"
#include "label_input.h"
#include "output_guard.h"
#include "terminal.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
    USUAL_WIDTH = 100,
    CONTROL_D = 4
};

typedef struct {
    educe_job *job;
    char *made_path;
    const char *path;
    educe_answers *answers;
    educe_dialogue *dialogue;
    bool is_terminal;
    struct termios usual;
} session;

/* Keys count without Enter, also those typed while the next question is being found. */
static void take_single_keys(const session *s, bool single) {
    struct termios mode = s->usual;
    if (single) {
        mode.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        mode.c_cc[VMIN] = 1;
        mode.c_cc[VTIME] = 0;
    }
    if (s->is_terminal)
        tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

static void release_session(session *s) {
    take_single_keys(s, false);
    educe_dialogue_free(s->dialogue);
    educe_answers_free(s->answers);
    free(s->made_path);
}

/* The end of the input, and Ctrl-C, are a q. */
static int read_key(const session *s) {
    int key;
    do
        key = terminal_await_typing() ? getchar() : EOF;
    while (isspace(key));
    /* From a pipe an answer may be a word. */
    if (!s->is_terminal && isalpha(key)) {
        int next = getchar();
        bool is_word = strchr("yYnNsSuUqQcC", key) && next > 0 && strchr("eokKEO", next);
        while (is_word && isalpha(next))
            next = getchar();
        ungetc(next, stdin);
    }
    return key == EOF || key == CONTROL_D ? 'q'
           : key == '1'                   ? 'y'
           : key == '0'                   ? 'n'
                                          : tolower(key);
}

static void show_rule(const educe_learned_rule *rule) {
    educe_confusion counts = rule->training;
    const educe_learn_precision *precision = &rule->precision;
    if (!(counts.found + counts.missed)) {
        terminal_say("No yes so far. If you know a word that one has, press / to search for it.");
        return;
    }
    const char *text = strstr(rule->text, "rule(");
    terminal_say("%.*s", (int)strlen(text) - 1, text);
    terminal_say("  picks %" PRIu64 " %s (%.3g%%), and fits %" PRIu64 " of %" PRIu64 " labels",
                 rule->picks, rule->whole_records ? "records" : "positions", 100 * rule->share,
                 counts.found + counts.passed,
                 counts.found + counts.passed + counts.missed + counts.false_alarms);
    if (precision->sampled)
        terminal_say("  precision %.2f (%.2f to %.2f)",
                     (double)precision->right / (double)precision->sampled, precision->low,
                     precision->high);
}

static int show_question(const session *s, const educe_learn_question *question) {
    static const char *const REASONS[] = {[EDUCE_ASK_DISPUTED] =
                                              "The labels so far leave this in doubt:",
                                          [EDUCE_ASK_UNSEEN] = "Nothing like this has a label:",
                                          [EDUCE_ASK_PICKED] = "The rule picks this:",
                                          [EDUCE_ASK_SEARCHED] = "The search found this:"};
    struct winsize window = {0};
    size_t width = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col
                                                                                   : USUAL_WIDTH;
    terminal_say("%s", "");
    show_rule(educe_dialogue_rule(s->dialogue));
    terminal_say("\n%s", REASONS[question->reason]);
    CHECK(s->job,
          educe_dialogue_write_context(s->job, s->dialogue, width, terminal_writer(stderr)));
    return 0;
}

/* A search that finds nothing ends no dialogue. */
static int search_for(const session *s, const char *text) {
    educe_status status = educe_dialogue_search(s->job, s->dialogue, text);
    if (status == EDUCE_BAD_INPUT)
        terminal_say("%s", educe_job_error(s->job)->message);
    return status == EDUCE_OK || status == EDUCE_BAD_INPUT ? 0 : report_failure(s->job);
}

static int ask_for_search(const session *s) {
    char text[256];
    take_single_keys(s, false);
    fputs("Search for: ", stderr);
    bool has_text = terminal_await_typing() && fgets(text, sizeof text, stdin);
    take_single_keys(s, true);
    if (has_text)
        text[strcspn(text, "\r\n")] = '\0';
    return has_text && *text ? search_for(s, text) : 0;
}

/* An answer is saved before anything is learned from it. */
static int obey(const session *s, int key, const educe_learn_question *question) {
    educe_job *job = s->job;
    switch (key) {
    case 'y':
    case 'n':
        CHECK(job,
              educe_answers_add(job, s->answers, question->position, key == 'y' ? "yes" : "no"));
        CHECK(job, educe_dialogue_reply(job, s->dialogue,
                                        key == 'y' ? EDUCE_REPLY_YES : EDUCE_REPLY_NO));
        return 0;
    case 'u':
        if (!educe_answers_count(s->answers)) {
            terminal_say("There is no answer to undo.");
            return 0;
        }
        CHECK(job, educe_answers_undo(job, s->answers));
        CHECK(job, educe_dialogue_reply(job, s->dialogue, EDUCE_REPLY_UNDO));
        return 0;
    case '/':
        return ask_for_search(s);
    default:
        CHECK(job, educe_dialogue_reply(job, s->dialogue,
                                        key == 's' ? EDUCE_REPLY_SKIP : EDUCE_REPLY_CHECK));
        return 0;
    }
}

static int converse(const session *s) {
    for (const educe_learn_question *question; (question = educe_dialogue_question(s->dialogue));) {
        if (show_question(s, question))
            return EXIT_TROUBLE;
        fputs("Pick it? [y]es [n]o [s]kip [u]ndo [/]search [c]heck precision [q]uit: ", stderr);
        int key;
        do
            key = read_key(s);
        while (!key || !strchr("ynsu/cq", key));
        fprintf(stderr, "%c\n", key);
        if (key == 'q')
            return 0;
        if (obey(s, key, question))
            return EXIT_TROUBLE;
    }
    terminal_say("There is nothing left to ask.");
    return 0;
}

/* Without LABELS the answers about app.log go to app.log.labels.tsv, in the working folder. */
static int choose_path(session *s, arguments *given) {
    for (size_t i = 0; i < given->count; i++)
        if (strcmp(given->items[i], "-") == 0)
            return report_error("the answers come from standard input, so no file can");
    if (!given->count)
        return report_error("DATA is missing; --help shows an example");
    if (given->count > 1) {
        s->path = given->items[--given->count];
        return output_guard_check_update(s->path);
    }
    const char *slash = strrchr(given->items[0], '/');
    if (asprintf(&s->made_path, "%s.labels.tsv", slash ? slash + 1 : given->items[0]) < 0) {
        s->made_path = NULL;
        return report_error("out of memory");
    }
    s->path = s->made_path;
    return output_guard_check(s->path);
}

static int read_labels(const session *s, educe_labels **labels) {
    educe_labels_free(*labels);
    *labels = NULL;
    if (label_input_read_lists(s->job, labels))
        return EXIT_TROUBLE;
    CHECK(s->job, educe_answers_labels(s->job, s->answers, *labels, NULL));
    return 0;
}

int learn_dialogue_run(educe_job *job, arguments given, const char *search,
                       const educe_learn_options *options, educe_data **data,
                       educe_learn_index **index, educe_labels **labels, educe_learned **learned) {
    AUTO(release_session) session s = {.job = job};
    educe_label_options how;
    if (choose_path(&s, &given) || label_input_read_options(&how) ||
        data_input_open(job, given, data) || learn_index_input_open(job, *data, index))
        return EXIT_TROUBLE;
    CHECK(job, educe_answers_open(job, s.path, &how, *data, &s.answers));
    if (read_labels(&s, labels))
        return EXIT_TROUBLE;
    s.is_terminal = tcgetattr(STDIN_FILENO, &s.usual) == 0;
    /* Keys in a buffer would be waited for again. */
    setvbuf(stdin, NULL, _IONBF, 0);
    take_single_keys(&s, true);
    educe_learn_options chosen = *options;
    chosen.index = *index;
    chosen.whole_records = educe_answers_are_keyed(s.answers);
    CHECK(job, educe_dialogue_new(job, *data, *labels, &chosen, &s.dialogue));
    terminal_say("Each answer is saved in %s at once.", s.path);
    if ((search && search_for(&s, search)) || converse(&s))
        return EXIT_TROUBLE;
    take_single_keys(&s, false);
    educe_confusion counts = educe_dialogue_rule(s.dialogue)->training;
    if (!(counts.found + counts.missed + counts.false_alarms + counts.passed))
        return 0;
    CHECK(job, educe_dialogue_learn(job, s.dialogue, learned));
    return read_labels(&s, labels);
}
