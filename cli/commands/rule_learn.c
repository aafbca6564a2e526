#include "data_input.h"
#include "fit_output.h"
#include "index_input.h"
#include "label_input.h"
#include "learn_dialogue.h"
#include "output_guard.h"
#include "report_output.h"
#include "terminal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *output, *examples_path, *search, **ignored;
static int as_json, skip_validation, interactive, normal;

static struct poptOption options[] = {
    {"output", 'o', POPT_ARG_STRING, &output, 0,
     "save the rule; with several classes, x.rule becomes x.CLASS.rule", "RULE"},
    {"interactive", 'i', POPT_ARG_NONE, &interactive, 0,
     "ask about positions, and add the answers to LABELS, which need not exist", NULL},
    {"search", 0, POPT_ARG_STRING, &search, 0, "with -i: start at positions that hold this",
     "TEXT"},
    {"examples", 0, POPT_ARG_STRING, &examples_path, 0,
     "instead of LABELS: learn to extract, from lines of a line number, a tab and the text",
     "FILE"},
    {"normal", 0, POPT_ARG_NONE, &normal, 0,
     "instead of LABELS: pick whatever breaks what all of this data does", NULL},
    {"ignore", 0, POPT_ARG_ARGV, &ignored, 0, "fields that the rule must not use", "FIELD,..."},
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print one JSON object", NULL},
    {"no-validation", 0, POPT_ARG_NONE, &skip_validation, 0, "skip the cross-validation", NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, report_options, 0, NULL, NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, learn_index_options, 0, NULL, NULL},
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
    if (output_guard_check(path)) {
        free(path);
        return EXIT_TROUBLE;
    }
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

static json_t *positions_json(const educe_learn_question *questions, size_t count) {
    json_t *positions = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(positions, fit_json_position(questions[i].position));
    return positions;
}

static json_t *precision_json(const educe_learn_precision *precision) {
    if (!precision->sampled)
        return json_null();
    return json_pack("{sf sf sf sI}", "estimate",
                     (double)precision->right / (double)precision->sampled, "low", precision->low,
                     "high", precision->high, "sampled", (json_int_t)precision->sampled);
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
    return json_pack("{so so sI sb sb sf so so s{sf sf} so so sI so so so}", "class",
                     text_json(learned->class_name), "rule", text_json(learned->text), "errors",
                     (json_int_t)errors, "works", learned->works, "whole_records",
                     learned->whole_records, "share", learned->share, "training",
                     scores_json(learned->training), "cross_validation",
                     scores_json(learned->validation), "baseline", "f1", learned->baseline_f1,
                     "accuracy", learned->baseline_accuracy, "overruled", overruled, "rivals",
                     rivals, "picks", (json_int_t)learned->picks, "ask",
                     positions_json(learned->questions, learned->question_count), "precision",
                     precision_json(&learned->precision), "check",
                     positions_json(learned->precision.checks, learned->precision.check_count));
}

static json_t *result_json(const educe_learned *learned) {
    if (!educe_learned_get(learned, 0)->class_name)
        return rule_json(educe_learned_get(learned, 0));
    json_t *classes = json_array();
    for (size_t i = 0; i < educe_learned_count(learned); i++)
        json_array_append_new(classes, rule_json(educe_learned_get(learned, i)));
    return json_pack("{so}", "classes", classes);
}

/* What a way of learning reads and makes. */
typedef struct {
    educe_learn_options options;
    char *ignore;
    educe_data *data;
    educe_learn_index *index;
    educe_labels *labels;
    educe_learned *learned;
} workpiece;

static void release_workpiece(workpiece *work) {
    educe_learned_free(work->learned);
    educe_labels_free(work->labels);
    educe_learn_index_free(work->index);
    educe_data_free(work->data);
    free(work->ignore);
}

static int join_ignored(workpiece *work) {
    size_t size = 1;
    for (const char **each = ignored; each && *each; each++)
        size += strlen(*each) + 1;
    if (ignored && !(work->ignore = calloc(size, 1)))
        return report_error("out of memory");
    char *end = work->ignore;
    for (const char **each = ignored; each && *each; each++)
        end += sprintf(end, "%s,", *each);
    work->options.ignore = work->ignore;
    return 0;
}

static int learn_extraction(educe_job *job, arguments given, workpiece *work) {
    educe_data_options how;
    if (given.count != 1)
        return report_error("--examples goes with one file of data, and with no LABELS");
    if (data_input_read_options(&how))
        return EXIT_TROUBLE;
    how.unit = how.unit ? how.unit : EDUCE_UNIT_CHAR;
    CHECK(job, educe_data_open(job, given.items, given.count, &how, &work->data));
    CHECK(job, educe_rule_learn_extraction(job, work->data, NULL, 0, examples_path, &work->options,
                                           &work->learned));
    return 0;
}

static bool has_label_options(const struct poptOption *option) {
    for (; option->arg; option++)
        if (option->argInfo == POPT_ARG_INCLUDE_TABLE ? has_label_options(option->arg)
            : option->argInfo == POPT_ARG_NONE        ? *(const int *)option->arg != 0
                                                      : *(void *const *)option->arg != NULL)
            return true;
    return false;
}

static int learn(educe_job *job, arguments given, workpiece *work) {
    if (interactive + normal + !!examples_path > 1)
        return report_error("choose one of --interactive, --examples and --normal");
    if (search && !interactive)
        return report_error("--search goes with --interactive");
    if ((normal || examples_path) && has_label_options(label_input_options))
        return report_error("--%s takes no labels", normal ? "normal" : "examples");
    if ((normal || examples_path) && learn_index_is_given())
        return report_error("--index goes with labels, or with --interactive");
    if (examples_path)
        return learn_extraction(job, given, work);
    if (interactive)
        return learn_dialogue_run(job, given, search, &work->options, &work->data, &work->index,
                                  &work->labels, &work->learned);
    if ((!normal && label_input_read(job, &given, &work->labels)) ||
        data_input_open(job, given, &work->data) ||
        learn_index_input_open(job, work->data, &work->index))
        return EXIT_TROUBLE;
    work->options.index = work->index;
    CHECK(job,
          normal ? educe_rule_learn_normal(job, work->data, &work->options, &work->learned)
                 : educe_rule_learn(job, work->data, work->labels, &work->options, &work->learned));
    return 0;
}

static int run(educe_job *job, arguments given) {
    AUTO(release_workpiece) workpiece work = {.options.skip_validation = skip_validation};
    if (join_ignored(&work) || learn(job, given, &work))
        return EXIT_TROUBLE;
    const educe_learned *learned = work.learned;
    if (!learned) /* a dialogue ended without a label */
        return EXIT_FOUND;
    terminal_clear_progress();
    for (size_t i = 0; output && i < educe_learned_count(learned); i++)
        if (save(job, educe_learned_get(learned, i)) != EXIT_FOUND)
            return EXIT_TROUBLE;
    if (report_path)
        CHECK(job, educe_learned_save_report(job, learned, work.data, work.labels, report_path));
    if (as_json)
        return terminal_print_json(result_json(learned));
    CHECK(job, educe_learned_write_report(job, learned, terminal_writer(stdout)));
    return EXIT_FOUND;
}

const command rule_learn_command = {
    .group = "rule",
    .name = "learn",
    .rank = 10,
    .summary = "Learn a short rule from labels, answers, examples or normal data",
    .usage = "DATA... [LABELS] [OPTION...]",
    .example = "educe rule learn app.log labels.tsv -o alerts.rule\n"
               "educe rule learn app.log labels.tsv --interactive --search timeout\n"
               "educe rule learn auth.log --examples users.tsv -o user.rule\n"
               "educe rule learn last-week.log --normal -o unusual.rule\n"
               "educe rule learn events.csv --group-by case --label-column late\n"
               "educe rule match alerts.rule tomorrow.log",
    .options = options,
    .run = run};
