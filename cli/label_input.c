#include "label_input.h"

#include <string.h>
#include <strings.h>

static const char **yes_files, **no_files;
static const char *column, *format_name, *feature;
static int weighted, rest_no, ignore_strand;

struct poptOption label_file_options[] = {
    {"yes", 0, POPT_ARG_ARGV, &yes_files, 0,
     "instead of LABELS: the yeses, as positions, lines, grep -n output, BED or GFF", "FILE"},
    {"no", 0, POPT_ARG_ARGV, &no_files, 0, "noes, in the same forms", "FILE"},
    {"weights", 0, POPT_ARG_NONE, &weighted, 0, "the last column of LABELS holds weights", NULL},
    {"label-format", 0, POPT_ARG_STRING, &format_name, 0, "table, list, bed or gff", "FORMAT"},
    {"feature", 0, POPT_ARG_STRING, &feature, 0, "the type of GFF feature to take, such as CDS",
     "TYPE"},
    {"ignore-strand", 0, POPT_ARG_NONE, &ignore_strand, 0, "take the intervals of both strands",
     NULL},
    POPT_TABLEEND};

struct poptOption label_input_options[] = {
    {"rest-no", 0, POPT_ARG_NONE, &rest_no, 0, "every position without a label is a no", NULL},
    {"label-column", 0, POPT_ARG_STRING, &column, 0, "instead of LABELS: a column of the data",
     "NAME"},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, label_file_options, 0, NULL, NULL},
    POPT_TABLEEND};

int label_input_read_options(educe_label_options *options) {
    static const char *const formats[] = {[EDUCE_LABELS_AUTO] = "auto",
                                          [EDUCE_LABELS_TABLE] = "table",
                                          [EDUCE_LABELS_LIST] = "list",
                                          [EDUCE_LABELS_BED] = "bed",
                                          [EDUCE_LABELS_GFF] = "gff"};
    *options = (educe_label_options){
        .feature = feature, .weighted = weighted, .ignore_strand = ignore_strand};
    if (!format_name)
        return EXIT_FOUND;
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++)
        if (strcasecmp(format_name, formats[i]) == 0) {
            options->format = (educe_label_format)i;
            return EXIT_FOUND;
        }
    return report_error("unknown label format '%s'; it is table, list, bed or gff", format_name);
}

static educe_status add_files(educe_job *job, educe_labels *labels, const char **paths,
                              const char *class_name, educe_label_options options) {
    educe_status status = EDUCE_OK;
    options.class_name = class_name;
    for (; status == EDUCE_OK && paths && *paths; paths++)
        status = educe_labels_add_file(job, labels, *paths, &options);
    return status;
}

int label_input_read_lists(educe_job *job, educe_labels **labels) {
    educe_label_options options;
    if (label_input_read_options(&options))
        return EXIT_TROUBLE;
    CHECK(job, educe_labels_new(job, labels));
    educe_labels_set_rest_no(*labels, rest_no);
    CHECK(job, add_files(job, *labels, yes_files, "yes", options));
    CHECK(job, add_files(job, *labels, no_files, "no", options));
    return EXIT_FOUND;
}

static size_t count_standard_inputs(arguments paths) {
    size_t count = 0;
    for (size_t i = 0; i < paths.count; i++)
        count += strcmp(paths.items[i], "-") == 0;
    return count;
}

static bool names_traces(const char *path) {
    const char *ending = strcasestr(path, ".trace");
    return ending && (!ending[6] || !strcmp(ending + 6, ".gz") || !strcmp(ending + 6, ".zst"));
}

int label_input_read(educe_job *job, arguments *given, educe_labels **labels) {
    educe_label_options options;
    if (label_input_read_options(&options))
        return EXIT_TROUBLE;
    if (!given->count)
        return report_error("DATA and LABELS are missing; --help shows an example");
    size_t standard_inputs = count_standard_inputs(*given) +
                             count_standard_inputs(arguments_of(yes_files)) +
                             count_standard_inputs(arguments_of(no_files));
    if (standard_inputs > 1)
        return report_error("only one input may be -, standard input");

    if (label_input_read_lists(job, labels))
        return EXIT_TROUBLE;
    const char *last = given->items[given->count - 1];
    if (column) {
        CHECK(job, educe_labels_add_column(job, *labels, column));
    } else if (!yes_files && given->count > 1 && !names_traces(last)) {
        CHECK(job, educe_labels_add_file(job, *labels, last, &options));
        given->count--;
    } else if (!yes_files) {
        CHECK(job, educe_labels_add_column(job, *labels, NULL));
    }
    return EXIT_FOUND;
}
