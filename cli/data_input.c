#include "data_input.h"

#include <string.h>

static struct {
    const char *unit, *format, *separator;
    long long header_line;
    int reverse_strand;
    const char **groups, **sorts, **fields;
    educe_data_options texts;
} given;

struct poptOption data_input_options[] = {
    {"unit", 'u', POPT_ARG_STRING, &given.unit, 0,
     "what a position is: line, row, base, byte, char or word (default: by the file's ending)",
     "UNIT"},
    {"data-format", 0, POPT_ARG_STRING, &given.format, 0,
     "text, jsonl, logfmt, csv, tsv, xes, conll, trace, fasta or fastq (default: by the file's "
     "ending)",
     "FORMAT"},
    {"fields", 0, POPT_ARG_ARGV, &given.fields, 0,
     "make fields of the named captures of a regex such as '/from (?<ip>\\S+)/'; may be repeated",
     "REGEX"},
    {"group-by", 'g', POPT_ARG_ARGV, &given.groups, 0,
     "make a record of the positions that share a field or a /(capture)/; may be repeated", "KEY"},
    {"sort-by", 0, POPT_ARG_ARGV, &given.sorts, 0,
     "sort stably by the number or time in a field or a /(capture)/", "KEY"},
    {"time", 0, POPT_ARG_STRING, &given.texts.time, 0,
     "the field or /(capture)/ that has each position's time (default: the first timestamp)",
     "KEY"},
    {"continuation", 0, POPT_ARG_STRING, &given.texts.continuation, 0,
     "join the lines that match to the line before, as for stack traces", "REGEX"},
    {"event-start", 0, POPT_ARG_STRING, &given.texts.event_start, 0,
     "join the lines that do not match to the line before", "REGEX"},
    {"separator", 0, POPT_ARG_STRING, &given.separator, 0,
     "the character between a table's cells, or 'tab' (default: found in the data)", "CHAR"},
    {"header-line", 0, POPT_ARG_LONGLONG, &given.header_line, 0,
     "the line on which a table starts (default: below any title)", "N"},
    {"columns", 0, POPT_ARG_STRING, &given.texts.columns, 0,
     "name the columns of a table that has no header", "A,B,..."},
    {"decimal", 0, POPT_ARG_STRING, &given.texts.decimal, 0,
     "point or comma: the decimal mark (default: found for each column)", "MARK"},
    {"date-order", 0, POPT_ARG_STRING, &given.texts.date_order, 0,
     "dmy, mdy or ymd: how to read a date such as 01/02/03 (default: found in the data)", "ORDER"},
    {"reverse-strand", 0, POPT_ARG_NONE, &given.reverse_strand, 0,
     "read the reverse complement of each sequence", NULL},
    POPT_TABLEEND};

/* The names are in the order of their enum, which keeps 0 for "not given". */
static int choose(const char *option, const char *word, const char *const *names, size_t count,
                  int *value) {
    *value = 0;
    if (!word)
        return 0;
    for (size_t i = 0; i < count; i++)
        if (strcmp(word, names[i]) == 0)
            *value = (int)i + 1;
    if (*value)
        return 0;
    int nearest = educe_suggest(word, names, count);
    if (nearest < 0)
        return report_error("unknown %s '%s'; --help lists them", option, word);
    return report_error("unknown %s '%s'; did you mean '%s'?", option, word, names[nearest]);
}

int data_input_read_unit(const char *name, educe_unit *unit) {
    static const char *const UNITS[] = {"byte", "char", "word", "line", "row", "base"};
    int number;
    int status = choose("unit", name, UNITS, sizeof UNITS / sizeof *UNITS, &number);
    *unit = (educe_unit)number;
    return status;
}

int data_input_read_options(educe_data_options *options) {
    static const char *const FORMATS[] = {"text",  "csv",   "tsv",   "conll",  "trace",
                                          "fasta", "fastq", "jsonl", "logfmt", "xes"};
    educe_unit unit;
    int format;
    if (data_input_read_unit(given.unit, &unit) ||
        choose("data format", given.format, FORMATS, sizeof FORMATS / sizeof *FORMATS, &format))
        return EXIT_TROUBLE;
    const char *separator = given.separator;
    if (separator && (strcmp(separator, "tab") == 0 || strcmp(separator, "\\t") == 0))
        separator = "\t";
    if (separator && strlen(separator) != 1)
        return report_error("--separator takes one ASCII character, or 'tab'");
    if (given.header_line < 0)
        return report_error("--header-line cannot be negative");
    if (given.sorts && given.sorts[1])
        return report_error("--sort-by takes one key; for a date and a time, write DATE,TIME");
    *options = given.texts;
    options->group_by = given.groups ? given.groups[0] : NULL;
    options->group_also_by = given.groups ? given.groups + 1 : NULL;
    options->sort_by = given.sorts ? given.sorts[0] : NULL;
    options->fields = given.fields;
    options->unit = unit;
    options->format = (educe_data_format)format;
    options->separator = separator ? separator[0] : '\0';
    options->header_line = (uint64_t)given.header_line;
    options->reverse_strand = given.reverse_strand;
    return 0;
}

int data_input_open(educe_job *job, arguments paths, educe_data **data) {
    educe_data_options options;
    if (data_input_read_options(&options))
        return EXIT_TROUBLE;
    CHECK(job, educe_data_open(job, paths.items, paths.count, &options, data));
    return 0;
}
