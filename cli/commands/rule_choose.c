#include "data_input.h"
#include "fit_output.h"
#include "index_input.h"
#include "label_input.h"
#include "rule_input.h"
#include "terminal.h"

#include <string.h>
#include <sys/stat.h>

enum {
    MAX_CANDIDATES = 1000
};

static const char **index_paths, **rule_paths;

static struct poptOption options[] = {
    {"index", 0, POPT_ARG_ARGV, &index_paths, 0, "a candidate, by its index; repeat it", "INDEX"},
    {"rule", 0, POPT_ARG_ARGV, &rule_paths, 0, "a candidate to index in memory; repeat it", "RULE"},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, fit_output_options, 0, NULL, NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, index_build_options, 0, NULL, NULL},
    LABEL_INPUT_OPTIONS,
    DATA_INPUT_OPTIONS,
    POPT_TABLEEND};

typedef struct {
    size_t count;
    const char *names[MAX_CANDIDATES];
    educe_rule *rules[MAX_CANDIDATES];
    educe_data *own_data[MAX_CANDIDATES]; /* of a rule that reads it in its own way */
    educe_index *indexes[MAX_CANDIDATES];
    educe_fit_result *fits[MAX_CANDIDATES];
    size_t order[MAX_CANDIDATES];
} candidates;

static void candidates_release(candidates *all) {
    for (size_t i = 0; i < all->count; i++) {
        educe_fit_result_free(all->fits[i]);
        educe_index_free(all->indexes[i]);
        educe_data_free(all->own_data[i]);
        educe_rule_free(all->rules[i]);
    }
}

static int add_stored(educe_job *job, educe_data *data, const char *path, candidates *all) {
    size_t i = all->count++;
    all->names[i] = path;
    CHECK(job, educe_index_open(job, NULL, data, &path, 1, &all->indexes[i]));
    char *text;
    CHECK(job, educe_rule_text(job, educe_index_rule(all->indexes[i]), &text));
    educe_status status = educe_rule_parse(job, text, strlen(text), path, &all->rules[i]);
    educe_free(text);
    return status == EDUCE_OK ? 0 : report_failure(job);
}

static bool can_be_read_again(arguments paths) {
    struct stat info;
    for (size_t i = 0; i < paths.count; i++)
        if (stat(paths.items[i], &info) != 0 || !S_ISREG(info.st_mode))
            return false;
    return paths.count;
}

static int add_written(educe_job *job, arguments files, educe_data *data, const char *path,
                       candidates *all) {
    size_t i = all->count++;
    all->names[i] = path;
    CHECK(job, educe_rule_read(job, path, &all->rules[i]));
    educe_data **own = &all->own_data[i];
    if (can_be_read_again(files)) {
        if (data_input_open(job, files, own))
            return EXIT_TROUBLE;
        const educe_data *plain = *own;
        CHECK(job, educe_rule_open_data(job, all->rules[i], own));
        if (*own == plain) {
            educe_data_free(*own);
            *own = NULL;
        }
    }
    return index_input_open(job, all->rules[i], *own ? *own : data, false, &all->indexes[i]);
}

static int print_json(const candidates *all) {
    json_t *list = json_array();
    for (size_t rank = 0; rank < all->count; rank++) {
        const char *name = all->names[all->order[rank]];
        json_t *entry = fit_json(all->fits[all->order[rank]]);
        json_object_set_new(entry, "name", terminal_json_text(name, strlen(name)));
        json_array_append_new(list, entry);
    }
    return terminal_print_json(json_pack("{s:O, s:o}", "best",
                                         json_object_get(json_array_get(list, 0), "name"),
                                         "candidates", list));
}

static void print_ranking(const candidates *all) {
    for (size_t rank = 0; rank < all->count; rank++) {
        const char *name = all->names[all->order[rank]];
        double errors = all->fits[all->order[rank]]->weighted_errors;
        educe_write_printable(terminal_writer(stdout), name, strlen(name));
        printf(": %g error%s%s\n", errors, errors == 1 ? "" : "s", rank ? "" : " (the best)");
    }
    putchar('\n');
    fit_print(all->fits[all->order[0]]);
}

static int run(educe_job *job, arguments given) {
    arguments stored = arguments_of(index_paths), written = arguments_of(rule_paths);
    if (!(stored.count + written.count) || stored.count + written.count > MAX_CANDIDATES)
        return report_error("name from 1 to %d candidates with --index or --rule", MAX_CANDIDATES);
    AUTO(auto_educe_labels) educe_labels *labels = NULL;
    AUTO(auto_educe_data) educe_data *data = NULL;
    AUTO(candidates_release) candidates all = {0};
    educe_fit_options chosen = {0};
    if (fit_output_read_options(&chosen) || label_input_read(job, &given, &labels) ||
        data_input_open(job, given, &data))
        return EXIT_TROUBLE;
    for (size_t i = 0; i < stored.count; i++)
        if (add_stored(job, data, stored.items[i], &all))
            return EXIT_TROUBLE;
    for (size_t i = 0; i < written.count; i++)
        if (add_written(job, given, data, written.items[i], &all))
            return EXIT_TROUBLE;

    CHECK(job, educe_choose(job, all.indexes, all.count, labels, &chosen, all.fits, all.order));
    if (fit_output_save(job, all.fits[all.order[0]], all.rules[all.order[0]]))
        return EXIT_TROUBLE;
    if (fit_output.json)
        return print_json(&all);
    print_ranking(&all);
    return EXIT_FOUND;
}

const command rule_choose_command = {
    "rule",
    "choose",
    50,
    "Fit several candidate rules, and rank them by their errors",
    "DATA... LABELS",
    "educe rule choose app.log labels.tsv --index onset.index --index window.index -o best.rule",
    options,
    run};
