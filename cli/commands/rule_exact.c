#include "data_input.h"
#include "index_input.h"
#include "label_input.h"
#include "rule_input.h"
#include "terminal.h"

#include <inttypes.h>
#include <string.h>

enum {
    UNSET = -1000000
};

static const char *const LOGICS[] = {"first-order", "mso", "quantifier-free", "existential"};
static const char *logic_name = "first-order", *column, *output;
static int rank = UNSET, parameters = UNSET, arity = 1, as_json;

static struct poptOption options[] = {
    {"logic", 0, POPT_ARG_STRING, &logic_name, 0,
     "first-order (the default) or mso: fit every label, or prove that nothing does; "
     "quantifier-free or existential: read only the labelled positions, and make the fewest errors",
     "LOGIC"},
    {"rank", 'q', POPT_ARG_INT, &rank, 0, "at most Q nested quantifiers (default: 2)", "Q"},
    {"parameters", 'l', POPT_ARG_INT, &parameters, 0,
     "at most L parameters (default: 0; quantifier-free 2; existential 32)", "L"},
    {"arity", 'k', POPT_ARG_INT, &arity, 0, "each label is a tuple of K positions", "K"},
    {"column", 0, POPT_ARG_STRING, &column, 0, "the column that holds a row's letter", "NAME"},
    {"output", 'o', POPT_ARG_STRING, &output, 0, "save the rule", "RULE"},
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print one JSON object", NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, learn_index_options, 0, NULL, NULL},
    LABEL_INPUT_OPTIONS,
    DATA_INPUT_OPTIONS,
    POPT_TABLEEND};

static int read_options(educe_exact_options *chosen) {
    static const int USUAL_PARAMETERS[] = {0, 0, 2, EDUCE_EXACT_MAX_PARAMETERS};
    size_t count = sizeof LOGICS / sizeof *LOGICS, logic = 0;
    while (logic < count && strcmp(logic_name, LOGICS[logic]) != 0)
        logic++;
    if (logic == count && strcmp(logic_name, "fo") != 0)
        return report_error("unknown logic '%s'; --help lists them", logic_name);
    logic %= count;
    bool has_quantifiers = logic <= EDUCE_LOGIC_MSO;
    if (rank != UNSET && !has_quantifiers)
        return report_error("--rank goes with the logics first-order and mso");
    rank = rank != UNSET ? rank : has_quantifiers ? 2 : 0;
    parameters = parameters != UNSET ? parameters : USUAL_PARAMETERS[logic];
    if (rank < 0 || parameters < 0 || arity < 1)
        return report_error("--rank and --parameters cannot be negative, nor --arity below 1");
    *chosen = (educe_exact_options){(educe_logic)logic, rank, parameters, arity, .column = column};
    return EXIT_FOUND;
}

static int print_json(const educe_exact_result *result, const char *text) {
    if (!result->rule)
        return terminal_print_json(
            json_pack("{sb sn sI}", "exists", false, "rule", "labels", (json_int_t)result->labels));
    return terminal_print_json(json_pack(
        "{sb so sI sI sf si sI}", "exists", true, "rule", terminal_json_text(text, strlen(text)),
        "labels", (json_int_t)result->labels, "errors", (json_int_t)result->errors, "error_weight",
        result->error_weight, "rank", (int)result->rank, "parameter_count",
        (json_int_t)educe_rule_parameter_count(result->rule)));
}

static int print_report(const educe_exact_options *chosen, const educe_exact_result *result,
                        const char *text) {
    const char *plural = chosen->parameters == 1 ? "" : "s";
    if (!result->rule)
        printf("Proved: no %s formula of rank %u with %u parameter%s fits all %" PRIu64
               " labels.\n",
               chosen->logic == EDUCE_LOGIC_MSO ? "MSO" : "first-order", chosen->rank,
               chosen->parameters, plural, result->labels);
    else if (result->errors)
        printf("# Gets %" PRIu64 " of %" PRIu64
               " labels wrong: the least error without quantifiers "
               "and with %u parameter%s.\n%s\n",
               result->errors, result->labels, chosen->parameters, plural, text);
    else
        printf("# Fits all %" PRIu64 " labels.\n%s\n", result->labels, text);
    return EXIT_FOUND;
}

static int run(educe_job *job, arguments given) {
    AUTO(auto_educe_labels) educe_labels *labels = NULL;
    AUTO(auto_educe_data) educe_data *data = NULL;
    AUTO(auto_educe_learn_index) educe_learn_index *index = NULL;
    educe_exact_options chosen = {0};
    if (read_options(&chosen) || label_input_read(job, &given, &labels) ||
        data_input_open(job, given, &data) || learn_index_input_open(job, data, &index))
        return EXIT_TROUBLE;
    chosen.index = index;
    educe_exact_result result;
    CHECK(job, educe_rule_exact(job, data, labels, &chosen, &result));
    terminal_clear_progress();
    AUTO(auto_educe_rule) educe_rule *rule = result.rule;
    char *text = NULL;
    if (rule && output)
        CHECK(job, educe_rule_save(job, rule, output));
    if (rule)
        CHECK(job, educe_rule_text(job, rule, &text));
    int status = as_json ? print_json(&result, text) : print_report(&chosen, &result, text);
    educe_free(text);
    return status == EXIT_FOUND && !rule ? EXIT_NOTHING : status;
}

const command rule_exact_command = {
    .group = "rule",
    .name = "exact",
    .rank = 70,
    .summary = "Search every formula within bounds, or prove that none fits",
    .usage = "DATA... LABELS [OPTION...]",
    .example = "educe rule exact word.txt labels.tsv --unit char --rank 2 --parameters 1\n"
               "educe rule exact genome.fa labels.tsv --logic quantifier-free -o found.rule",
    .options = options,
    .run = run};
