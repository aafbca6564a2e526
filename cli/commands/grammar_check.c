#include "grammar_file.h"
#include "sample_input.h"
#include "terminal.h"

#include <inttypes.h>
#include <string.h>

DEFINE_AUTO(educe_checker)

enum {
    BATCH_INPUTS = 2048
};

static int with_trees, as_json;

static struct poptOption options[] = {
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, sample_options, 0, NULL, NULL},
    {"tree", 0, POPT_ARG_NONE, &with_trees, 0, "show a parse tree of each accepted input", NULL},
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print the verdicts as one JSON object", NULL},
    POPT_TABLEEND};

static void print_safely(const char *text) {
    educe_write_printable(terminal_writer(stdout), text, strlen(text));
}

static void print_verdict(educe_sample_origin origin, const educe_verdict *verdict,
                          const char *tree) {
    fputs(verdict->accepted ? "accept\t" : "reject\t", stdout);
    print_safely(origin.file);
    if (origin.line)
        printf(":%" PRIu64, origin.line);
    if (tree)
        printf("\t%s", tree);
    if (!verdict->accepted) {
        if (!origin.line)
            printf(":%" PRIu64 ":%" PRIu64 ": ", verdict->line, verdict->column);
        else if (verdict->line > 1)
            printf(": at line %" PRIu64 ", column %" PRIu64 ": ", verdict->line, verdict->column);
        else
            printf(": at column %" PRIu64 ": ", verdict->column);
        print_safely(verdict->reason);
    }
    putchar('\n');
}

static json_t *json_verdict(educe_sample_origin origin, const educe_verdict *verdict,
                            const char *tree) {
    json_t *failure = NULL;
    if (!verdict->accepted)
        failure = json_pack("{sIsIsIso}", "offset", (json_int_t)verdict->offset, "line",
                            (json_int_t)verdict->line, "column", (json_int_t)verdict->column,
                            "reason", terminal_json_text(verdict->reason, strlen(verdict->reason)));
    return json_pack("{sbsoso*so*ss*}", "accepted", verdict->accepted, "file",
                     terminal_json_text(origin.file, strlen(origin.file)), "line",
                     origin.line ? json_integer((json_int_t)origin.line) : NULL, "failure", failure,
                     "tree", tree);
}

/* Checks the inputs from `first` on, and reports those that were done even after a failure. */
static int check_batch(educe_job *job, educe_checker *checker, const educe_samples *samples,
                       size_t first, json_t *listed, size_t *accepted) {
    static educe_string inputs[BATCH_INPUTS];
    static educe_verdict verdicts[BATCH_INPUTS];
    static char *trees[BATCH_INPUTS];
    size_t count = 0, done;
    for (; count < BATCH_INPUTS && first + count < educe_samples_count(samples); count++)
        inputs[count] = educe_samples_get(samples, first + count);
    educe_status status = educe_checker_check_all(job, checker, inputs, count, verdicts,
                                                  with_trees ? trees : NULL, &done);
    terminal_clear_progress();
    bool is_lost = false;
    for (size_t i = 0; i < done; i++) {
        educe_sample_origin origin = educe_samples_origin(samples, first + i);
        *accepted += verdicts[i].accepted;
        if (as_json)
            is_lost |=
                json_array_append_new(listed, json_verdict(origin, &verdicts[i], trees[i])) != 0;
        else
            print_verdict(origin, &verdicts[i], trees[i]);
        educe_free(trees[i]);
    }
    CHECK(job, status);
    return is_lost ? report_error("out of memory") : 0;
}

static int check_all(educe_job *job, educe_checker *checker, const educe_samples *samples) {
    json_auto_t *verdicts = json_array();
    size_t count = educe_samples_count(samples), accepted = 0;
    for (size_t first = 0; first < count && !ferror(stdout); first += BATCH_INPUTS)
        if (check_batch(job, checker, samples, first, verdicts, &accepted))
            return EXIT_TROUBLE;
    if (as_json &&
        terminal_print_json(json_pack("{sIsIsO}", "accepted", (json_int_t)accepted, "rejected",
                                      (json_int_t)(count - accepted), "inputs", verdicts)))
        return EXIT_TROUBLE;
    return accepted == count ? EXIT_FOUND : EXIT_NOTHING;
}

static int run(educe_job *job, arguments given) {
    AUTO(auto_educe_grammar) educe_grammar *grammar = NULL;
    AUTO(auto_educe_samples) educe_samples *samples = NULL;
    AUTO(auto_educe_checker) educe_checker *checker = NULL;
    if (grammar_file_read(job, &given, &grammar) ||
        sample_input_read(job, given, educe_grammar_encoding(grammar), &samples))
        return EXIT_TROUBLE;
    CHECK(job, educe_checker_new(job, grammar, &checker));
    return check_all(job, checker, samples);
}

const command grammar_check_command = {
    .group = "grammar",
    .name = "check",
    .rank = 20,
    .summary = "Accept or reject each input, and say where a rejected one goes wrong",
    .usage = "GRAMMAR SAMPLES",
    .example = "educe grammar check json.grammar inputs/\n"
               "echo '(()())' | educe grammar check dyck.grammar --lines - --tree",
    .options = options,
    .run = run};
