#include "grammar_file.h"
#include "terminal.h"

#include <inttypes.h>
#include <string.h>

static long long max_length, max_strings;
static int as_json;

static struct poptOption options[] = {
    {"max-length", 0, POPT_ARG_LONGLONG, &max_length, 0, "how far to list strings (default: 64)",
     "N"},
    {"max-strings", 0, POPT_ARG_LONGLONG, &max_strings, 0,
     "and how many of each grammar (default: 100000)", "N"},
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print the result as JSON", NULL},
    POPT_TABLEEND};

static void print_difference(const educe_comparison *result, educe_encoding encoding) {
    educe_write_json_string(terminal_writer(stdout), encoding, result->difference,
                            result->difference_size);
}

/* By hand, since only the library writes bytes as JSON. */
static void print_json(const educe_comparison *result, educe_encoding encoding) {
    fputs("{\"difference\": ", stdout);
    if (result->difference) {
        print_difference(result, encoding);
        printf(", \"only_in\": \"%s\"", result->in_first ? "first" : "second");
    } else {
        fputs("null", stdout);
    }
    printf(", \"exact\": %s, \"checked_below\": %" PRIu64 ", \"sampled\": %" PRIu64 "}\n",
           result->exact ? "true" : "false", result->checked_below, result->sampled);
}

static void print_text(const educe_comparison *result, educe_encoding encoding, const char *owner) {
    if (result->difference) {
        fputs("different: ", stdout);
        print_difference(result, encoding);
        fputs(" is only in ", stdout);
        educe_write_printable(terminal_writer(stdout), owner, strlen(owner));
        if (result->exact)
            puts("; no difference is shorter");
        else
            printf("; no difference is shorter than %" PRIu64 "\n", result->checked_below);
    } else if (result->exact) {
        puts("equal");
    } else {
        printf("no difference found: checked all strings shorter than %" PRIu64 " and %" PRIu64
               " random ones\n",
               result->checked_below, result->sampled);
    }
}

static int run(educe_job *job, arguments given) {
    if (given.count != 2)
        return report_error("compare takes two grammar files");
    if (max_length < 0 || max_strings < 0)
        return report_error("--max-length and --max-strings cannot be negative");
    const char *const *paths = given.items;
    AUTO(auto_educe_grammar) educe_grammar *first = NULL;
    AUTO(auto_educe_grammar) educe_grammar *second = NULL;
    if (grammar_file_read(job, &given, &first) || grammar_file_read(job, &given, &second))
        return EXIT_TROUBLE;
    educe_compare_options settings = {.max_length = (uint64_t)max_length,
                                      .max_strings = (uint64_t)max_strings};
    educe_comparison result;
    CHECK(job, educe_grammar_compare(job, first, second, &settings, &result));
    terminal_clear_progress();
    if (as_json)
        print_json(&result, educe_grammar_encoding(first));
    else
        print_text(&result, educe_grammar_encoding(first), paths[!result.in_first]);
    int status = result.difference ? EXIT_NOTHING : EXIT_FOUND;
    educe_free(result.difference);
    return status;
}

const command grammar_compare_command = {
    .group = "grammar",
    .name = "compare",
    .rank = 50,
    .summary = "Find a shortest string that only one of two grammars has; exit with 1 if so",
    .usage = "GRAMMAR GRAMMAR",
    .example = "educe grammar compare learned.grammar reference.grammar",
    .options = options,
    .run = run};
