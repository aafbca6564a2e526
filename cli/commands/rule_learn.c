#include "data_input.h"
#include "label_input.h"
#include "output_guard.h"
#include "report_output.h"
#include "terminal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

DEFINE_AUTO(educe_learned)

static const char *output;
static int as_json, skip_validation;

static struct poptOption options[] = {
    {"output", 'o', POPT_ARG_STRING, &output, 0,
     "save the rule; with several classes, x.rule becomes x.CLASS.rule", "RULE"},
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print one JSON object", NULL},
    {"no-validation", 0, POPT_ARG_NONE, &skip_validation, 0, "skip the cross-validation", NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, report_options, 0, NULL, NULL},
    LABEL_INPUT_OPTIONS,
    DATA_INPUT_OPTIONS,
    POPT_TABLEEND};

/* A class is the user's text: whatever is not plainly part of a name is written as %HH. */
static char *path_for_class(const char *class_name) {
    const char *dot = strrchr(output, '.'), *slash = strrchr(output, '/');
    size_t stem =
        dot && dot > (slash ? slash + 1 : output) ? (size_t)(dot - output) : strlen(output);
    char *path = malloc(strlen(output) + 3 * strlen(class_name) + 2);
    if (!path)
        return NULL;
    char *end = path + sprintf(path, "%.*s.", (int)stem, output);
    for (const unsigned char *at = (const unsigned char *)class_name; *at; at++)
        end += sprintf(end, isalnum(*at) || *at == '-' || *at == '_' ? "%c" : "%%%02X", *at);
    memcpy(end, output + stem, strlen(output + stem) + 1);
    return path;
}

static int save(educe_job *job, const educe_learned_rule *learned) {
    if (!learned->class_name) {
        CHECK(job, educe_rule_save(job, learned->rule, output));
        return EXIT_FOUND;
    }
    char *path = path_for_class(learned->class_name);
    if (!path)
        return report_error("out of memory");
    educe_status status = educe_rule_save(job, learned->rule, path);
    if (status == EDUCE_OK)
        terminal_say("saved %s", path);
    free(path);
    return status == EDUCE_OK ? EXIT_FOUND : report_failure(job);
}

static json_t *text_json(const char *text) {
    return text ? terminal_json_text(text, strlen(text)) : json_null();
}

static json_t *scores_json(educe_confusion counts) {
    if (!(counts.found + counts.missed + counts.false_alarms + counts.passed))
        return json_null();
    return json_pack("{sf sf sI sI sI sI}", "f1", educe_confusion_f1(counts), "accuracy",
                     educe_confusion_accuracy(counts), "found", (json_int_t)counts.found, "missed",
                     (json_int_t)counts.missed, "false_alarms", (json_int_t)counts.false_alarms,
                     "passed", (json_int_t)counts.passed);
}

static json_t *rule_json(const educe_learned_rule *learned) {
    json_t *overruled = json_array(), *rivals = json_array();
    for (size_t i = 0; i < learned->overruled_count; i++) {
        const educe_learn_overruled *label = &learned->overruled[i];
        json_array_append_new(overruled,
                              json_pack("{so si so}", "position", text_json(label->position),
                                        "label", label->yes, "text", text_json(label->text)));
    }
    for (size_t i = 0; i < learned->rival_count; i++) {
        const educe_learn_rival *rival = &learned->rivals[i];
        json_array_append_new(rivals, json_pack("{so sf so}", "rule", text_json(rival->text),
                                                "disagreement", rival->disagreement, "position",
                                                text_json(rival->position)));
    }
    uint64_t errors = learned->training.missed + learned->training.false_alarms;
    return json_pack(
        "{so so sI sb sb sf so so s{sf sf} so so}", "class", text_json(learned->class_name), "rule",
        text_json(learned->text), "errors", (json_int_t)errors, "works", learned->works,
        "whole_records", learned->whole_records, "share", learned->share, "training",
        scores_json(learned->training), "cross_validation", scores_json(learned->validation),
        "baseline", "f1", learned->baseline_f1, "accuracy", learned->baseline_accuracy, "overruled",
        overruled, "rivals", rivals);
}

static json_t *result_json(const educe_learned *learned) {
    if (!educe_learned_get(learned, 0)->class_name)
        return rule_json(educe_learned_get(learned, 0));
    json_t *classes = json_array();
    for (size_t i = 0; i < educe_learned_count(learned); i++)
        json_array_append_new(classes, rule_json(educe_learned_get(learned, i)));
    return json_pack("{so}", "classes", classes);
}

static int run(educe_job *job, arguments given) {
    AUTO(auto_educe_labels) educe_labels *labels = NULL;
    AUTO(auto_educe_data) educe_data *data = NULL;
    AUTO(auto_educe_learned) educe_learned *learned = NULL;
    if (output_guard(output, given) || label_input_guard(output) ||
        report_output_check(output, given) || label_input_read(job, &given, &labels) ||
        data_input_open(job, given, &data))
        return EXIT_TROUBLE;
    educe_learn_options chosen = {.skip_validation = skip_validation};
    CHECK(job, educe_rule_learn(job, data, labels, &chosen, &learned));
    terminal_clear_progress();
    for (size_t i = 0; output && i < educe_learned_count(learned); i++)
        if (save(job, educe_learned_get(learned, i)) != EXIT_FOUND)
            return EXIT_TROUBLE;
    if (report_path)
        CHECK(job, educe_learned_save_report(job, learned, data, labels, report_path));
    if (as_json)
        return terminal_print_json(result_json(learned));
    CHECK(job, educe_learned_write_report(job, learned, terminal_writer(stdout)));
    return EXIT_FOUND;
}

const command rule_learn_command = {
    .group = "rule",
    .name = "learn",
    .rank = 10,
    .summary = "Learn a short rule from a few labelled positions",
    .usage = "DATA... LABELS [OPTION...]",
    .example = "educe rule learn app.log labels.tsv -o alerts.rule\n"
               "educe rule learn events.csv --group-by case --label-column late\n"
               "educe rule match alerts.rule tomorrow.log",
    .options = options,
    .run = run};
