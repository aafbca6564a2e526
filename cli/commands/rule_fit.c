#include "data_input.h"
#include "fit_output.h"
#include "index_input.h"
#include "label_input.h"
#include "report_output.h"
#include "rule_input.h"
#include "terminal.h"

#include <inttypes.h>
#include <math.h>

static double wanted_error = NAN, confidence = NAN;

static struct poptOption options[] = {
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, rule_input_options, 0, NULL, NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, fit_output_options, 0, NULL, NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, report_options, 0, NULL, NULL},
    {"error", 0, POPT_ARG_DOUBLE, &wanted_error, 0,
     "also say how many labels it takes to be wrong on at most this share (default: 0.05)",
     "SHARE"},
    {"confidence", 0, POPT_ARG_DOUBLE, &confidence, 0, "with this probability (default: 0.95)",
     "P"},
    INDEX_INPUT_OPTIONS,
    LABEL_INPUT_OPTIONS,
    DATA_INPUT_OPTIONS,
    POPT_TABLEEND};

/* With ranges of labels there may be millions, so for --json they wait in a temporary file. */
typedef struct {
    FILE *file;
    size_t count;
    bool failed;
} overruled_store;

static void overruled_store_release(overruled_store *store) {
    if (store->file)
        fclose(store->file);
}

static bool store_overruled(void *user, const educe_overruled_label *label, size_t arity) {
    overruled_store *store = user;
    json_auto_t *entry = fit_json_overruled(label, arity);
    store->failed = !entry || (store->count++ && fputs(", ", store->file) == EOF) ||
                    json_dumpf(entry, store->file, JSON_REAL_PRECISION(12)) != 0;
    return !store->failed;
}

static int print_json(json_t *result, const overruled_store *store) {
    if (!store->file)
        return terminal_print_json(result);
    json_auto_t *rest = result;
    json_object_del(rest, "overruled");
    if (!rest || store->failed || fseek(store->file, 0, SEEK_SET) != 0)
        return report_error("cannot keep the overruled labels: out of memory or temporary space");
    terminal_clear_progress();
    putchar('{');
    json_dumpf(rest, stdout, JSON_REAL_PRECISION(12) | JSON_EMBED);
    fputs(", \"overruled\": [", stdout);
    char buffer[BUFSIZ];
    for (size_t got; (got = fread(buffer, 1, sizeof buffer, store->file)) > 0;)
        fwrite(buffer, 1, got, stdout);
    puts("]}");
    return EXIT_FOUND;
}

static int print_result(const educe_fit_result *fit, const educe_sample_size *needed,
                        const overruled_store *store) {
    if (fit_output.json) {
        json_t *result = fit_json(fit);
        if (needed)
            json_object_set_new(result, "labels_needed",
                                json_pack("{s:I, s:I, s:I}", "this_data",
                                          (json_int_t)needed->labels, "any_data",
                                          (json_int_t)needed->labels_ever, "vc_dimension",
                                          (json_int_t)needed->vc_dimension));
        return print_json(result, store);
    }
    fit_print(fit);
    if (needed)
        printf("For an error of at most %g with confidence %g, a fit must agree with %" PRIu64
               " labels drawn at random.\nOn data of any size, %" PRIu64 " are enough.\n",
               wanted_error, confidence, needed->labels, needed->labels_ever);
    return EXIT_FOUND;
}

static int run(educe_job *job, arguments given) {
    AUTO(auto_educe_rule) educe_rule *rule = NULL;
    AUTO(auto_educe_labels) educe_labels *labels = NULL;
    AUTO(auto_educe_data) educe_data *data = NULL;
    AUTO(auto_educe_index) educe_index *index = NULL;
    AUTO(auto_educe_fit_result) educe_fit_result *fit = NULL;
    educe_fit_options chosen = {0};
    if (rule_input_read(job, &given, &rule) || fit_output_read_options(&chosen) ||
        label_input_read(job, &given, &labels) || rule_input_open_data(job, rule, given, &data) ||
        index_input_open(job, rule, data, false, &index))
        return EXIT_TROUBLE;

    bool wants_size = !isnan(wanted_error) || !isnan(confidence);
    wanted_error = isnan(wanted_error) ? 0.05 : wanted_error;
    confidence = isnan(confidence) ? 0.95 : confidence;
    educe_sample_size needed;
    CHECK(job, educe_labels_needed(job, index, wanted_error, confidence, &needed));
    AUTO(overruled_store_release)
    overruled_store store = {.file = fit_output.json ? tmpfile() : NULL};
    if (store.file)
        chosen = (educe_fit_options){.ties = chosen.ties,
                                     .most_overruled = 1,
                                     .on_overruled = store_overruled,
                                     .user = &store};
    if (report_path && educe_rule_instance_count(rule) > 1)
        chosen.most_overruled = 0; /* a report marks the tuples that the fit lists */
    CHECK(job, educe_fit(job, index, labels, &chosen, &fit));
    if (fit_output_save(job, fit, rule))
        return EXIT_TROUBLE;
    if (report_path)
        CHECK(job, educe_fit_save_report(job, fit, rule, data, labels, report_path));
    return print_result(fit, wants_size ? &needed : NULL, &store);
}

const command rule_fit_command = {
    "rule",
    "fit",
    30,
    "Find the parameters of a rule that explain the labels best",
    "RULE DATA... LABELS",
    "educe rule fit -e 'rule(x; y) = x is /ERROR/ and x > y' app.log labels.tsv -o fitted.rule\n"
    "educe rule fit outage.rule app.log labels.tsv --index app.log.educe-index --json",
    options,
    run};
