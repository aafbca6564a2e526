#include "data_input.h"
#include "index_input.h"
#include "output_guard.h"
#include "rule_input.h"
#include "terminal.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

static char *output;
static int json, for_asking, for_learning;

static struct poptOption options[] = {
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, rule_input_options, 0, NULL, NULL},
    {"output", 'o', POPT_ARG_STRING, &output, 0,
     "one index for all the data (default: DATA.educe-index for each file)", "INDEX"},
    {"for-ask", 0, POPT_ARG_NONE, &for_asking, 0, "also serve `educe rule ask`", NULL},
    {"for-learn", 0, POPT_ARG_NONE, &for_learning, 0,
     "without a RULE: serve `educe rule learn` and `exact` (default: DATA.educe-learn-index)",
     NULL},
    {"json", 0, POPT_ARG_NONE, &json, 0, "print one JSON object", NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, index_build_options, 0, NULL, NULL},
    DATA_INPUT_OPTIONS,
    POPT_TABLEEND};

static int report(const char *path, const educe_index_summary *made, json_t *written) {
    if (written) {
        json_t *entry = json_pack(
            "{s:o, s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "path",
            terminal_json_text(path, strlen(path)), "positions", (json_int_t)made->positions,
            "scanned", (json_int_t)made->scanned, "states", (json_int_t)made->states, "elements",
            (json_int_t)made->elements, "blocks", (json_int_t)made->blocks, "height",
            (json_int_t)made->height, "bytes", (json_int_t)made->bytes);
        return json_array_append_new(written, entry) ? report_error("out of memory") : 0;
    }
    educe_write_printable(terminal_writer(stdout), path, strlen(path));
    printf(": %" PRIu64 " positions", made->positions);
    if (made->scanned < made->positions)
        printf(" (%" PRIu64 " scanned now)", made->scanned);
    printf(", %" PRIu64 " blocks in a forest of height %" PRIu64 ", %" PRIu64 " bytes\n",
           made->blocks, made->height, made->bytes);
    return 0;
}

static int write_index(educe_job *job, const educe_rule *rule, arguments files, const char *path,
                       json_t *written) {
    AUTO(auto_educe_data) educe_data *data = NULL;
    educe_index_options chosen;
    educe_index_summary made;
    if (index_input_read_options(for_asking, &chosen) ||
        rule_input_open_data(job, rule, files, &data))
        return EXIT_TROUBLE;
    CHECK(job, educe_index_write(job, rule, data, &chosen, path, &made));
    return report(path, &made, written);
}

static int write_each(educe_job *job, const educe_rule *rule, arguments files, json_t *written) {
    educe_data_options reading;
    if (data_input_read_options(&reading))
        return EXIT_TROUBLE;
    if (files.count > 1 && (reading.group_by || reading.sort_by || reading.reverse_strand))
        return report_error("files that are rearranged together share one index; name it with -o");
    for (size_t i = 0; i < files.count; i++) {
        char path[PATH_MAX + 16];
        if (strcmp(files.items[i], "-") == 0)
            return report_error("name the index of standard input with -o");
        snprintf(path, sizeof path, "%s.educe-index", files.items[i]);
        if (output_guard_check(path) ||
            write_index(job, rule, (arguments){files.items + i, 1}, path, written))
            return EXIT_TROUBLE;
    }
    return 0;
}

static int write_for_learning(educe_job *job, arguments files) {
    char path[PATH_MAX + 32];
    if (for_asking)
        return report_error("--for-ask needs a rule, and --for-learn takes none");
    if (!output && (files.count != 1 || strcmp(files.items[0], "-") == 0))
        return report_error("name the data, and unless it is one file, the index with -o");
    snprintf(path, sizeof path, output ? "%s" : "%s.educe-learn-index",
             output ? output : *files.items);
    AUTO(auto_educe_data) educe_data *data = NULL;
    educe_learn_index_summary made;
    if ((!output && output_guard_check(path)) || data_input_open(job, files, &data))
        return EXIT_TROUBLE;
    CHECK(job, educe_learn_index_write(job, data, path, &made));
    if (json)
        return terminal_print_json(json_pack(
            "{s:[{s:o, s:I, s:I, s:I}]}", "indexes", "path", terminal_json_text(path, strlen(path)),
            "positions", (json_int_t)made.positions, "terms", (json_int_t)made.terms, "bytes",
            (json_int_t)made.bytes));
    terminal_clear_progress();
    educe_write_printable(terminal_writer(stdout), path, strlen(path));
    printf(": %" PRIu64 " positions, %" PRIu64 " words and values, %" PRIu64 " bytes\n",
           made.positions, made.terms, made.bytes);
    return EXIT_FOUND;
}

static int run(educe_job *job, arguments given) {
    if (for_learning)
        return write_for_learning(job, given);
    AUTO(auto_educe_rule) educe_rule *rule = NULL;
    if (rule_input_read(job, &given, &rule))
        return EXIT_TROUBLE;
    json_auto_t *written = json ? json_array() : NULL;
    if (output || !given.count ? write_index(job, rule, given, output, written)
                               : write_each(job, rule, given, written))
        return EXIT_TROUBLE;
    return json ? terminal_print_json(json_pack("{s:O}", "indexes", written)) : EXIT_FOUND;
}

const command rule_index_command = {
    "rule",
    "index",
    20,
    "Scan data once, so that later fits or learning need no pass over it",
    "RULE DATA...",
    "educe rule index outage.rule app.log\n"
    "educe rule index promoter.rule genome.fa.gz -o genome.index\n"
    "educe rule index --for-learn app.log -o app.index",
    options,
    run};
