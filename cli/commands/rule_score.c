#include "data_input.h"
#include "fit_output.h"
#include "label_input.h"
#include "rule_input.h"
#include "terminal.h"

#include <inttypes.h>
#include <string.h>

DEFINE_AUTO(educe_score)

static int as_json;

static struct poptOption options[] = {
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, rule_input_options, 0, NULL, NULL},
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print one JSON object", NULL},
    LABEL_INPUT_OPTIONS,
    DATA_INPUT_OPTIONS,
    POPT_TABLEEND};

static json_t *score_json(const educe_score *score) {
    educe_confusion counts = score->counts;
    json_t *wrong = json_array();
    for (size_t i = 0; i < score->wrong_count; i++)
        json_array_append_new(wrong, fit_json_position(score->wrong[i].position));
    return json_pack("{sf sf sf sf sI sI sI sI so}", "precision", educe_confusion_precision(counts),
                     "recall", educe_confusion_recall(counts), "f1", educe_confusion_f1(counts),
                     "accuracy", educe_confusion_accuracy(counts), "found",
                     (json_int_t)counts.found, "missed", (json_int_t)counts.missed, "false_alarms",
                     (json_int_t)counts.false_alarms, "passed", (json_int_t)counts.passed, "wrong",
                     wrong);
}

static void print_score(const educe_score *score) {
    educe_confusion counts = score->counts;
    uint64_t errors = counts.missed + counts.false_alarms;
    printf("precision %.3f  (%" PRIu64 " of %" PRIu64 " labelled picks)\n"
           "recall    %.3f  (%" PRIu64 " of %" PRIu64 " yeses)\n"
           "f1        %.3f\n",
           educe_confusion_precision(counts), counts.found, counts.found + counts.false_alarms,
           educe_confusion_recall(counts), counts.found, counts.found + counts.missed,
           educe_confusion_f1(counts));
    for (const educe_learn_overruled *each = score->wrong; each < score->wrong + score->wrong_count;
         each++) {
        fputs(each->yes ? "missed       " : "false alarm  ", stdout);
        educe_write_printable(terminal_writer(stdout), each->position, strlen(each->position));
        printf(": %s\n", each->text);
    }
    if (errors > score->wrong_count)
        printf("and %" PRIu64 " more\n", errors - score->wrong_count);
}

static int run(educe_job *job, arguments given) {
    AUTO(auto_educe_rule) educe_rule *rule = NULL;
    AUTO(auto_educe_labels) educe_labels *labels = NULL;
    AUTO(auto_educe_data) educe_data *data = NULL;
    AUTO(auto_educe_score) educe_score *score = NULL;
    if (rule_input_read(job, &given, &rule) || label_input_read(job, &given, &labels) ||
        rule_input_open_data(job, rule, given, &data))
        return EXIT_TROUBLE;
    CHECK(job, educe_rule_score(job, rule, data, labels, &score));
    terminal_clear_progress();
    if (as_json)
        return terminal_print_json(score_json(score));
    print_score(score);
    return EXIT_FOUND;
}

const command rule_score_command = {
    .group = "rule",
    .name = "score",
    .rank = 25,
    .summary = "Measure a rule's precision and recall on labels",
    .usage = "RULE DATA... LABELS [OPTION...]",
    .example = "educe rule score alerts.rule tomorrow.log labels.tsv\n"
               "educe rule score late.rule events.csv --label-column late --json",
    .options = options,
    .run = run};
