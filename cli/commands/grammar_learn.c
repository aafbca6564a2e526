#include "grammar_file.h"
#include "learning_input.h"
#include "report_output.h"
#include "sample_input.h"
#include "terminal.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

DEFINE_AUTO(educe_grammar_result)
DEFINE_AUTO(educe_job)

static char *output, *learner, *start_path;
static const char **negative_paths;
static int as_json, k = 1, l = 1, exhaustive, all_rules, verify, check_length, precision_trials;
static long long seed, max_queries, max_memory;
static double max_seconds;

static struct poptOption paper_options[] = {
    {NULL, 'k', POPT_ARG_INT, &k, 0,
     "name nonterminals by up to K substructures, or for dual by up to K contexts", "K"},
    {NULL, 'l', POPT_ARG_INT, &l, 0, "for combined, also by up to L contexts", "L"},
    {"verify", 0, POPT_ARG_NONE, &verify, 0,
     "put the grammar's own strings to the oracle, and repair it until they pass", NULL},
    {"precision", 0, POPT_ARG_INT, &precision_trials, 0,
     "measure how many of N generated strings the oracle accepts", "N"},
    {"check-length", 0, POPT_ARG_INT, &check_length, 0,
     "check equivalence up to N letters (default: 2.5 times the longest sample)", "N"},
    {"exhaustive", 0, POPT_ARG_NONE, &exhaustive, 0,
     "use all the paper's nonterminals and tests at once, however many", NULL},
    {"all-rules", 0, POPT_ARG_NONE, &all_rules, 0,
     "keep the rules that no test string needs, unless they are provably redundant", NULL},
    POPT_TABLEEND};

static struct poptOption budget_options[] = {
    {"max-queries", 0, POPT_ARG_LONGLONG, &max_queries, 0, "stop after N queries", "N"},
    {"max-seconds", 0, POPT_ARG_DOUBLE, &max_seconds, 0, "stop after this long", "SECONDS"},
    {"max-memory", 0, POPT_ARG_LONGLONG, &max_memory, 0,
     "stop when the tables pass this size (default: 4096)", "MIB"},
    POPT_TABLEEND};

static struct poptOption options[] = {
    {"output", 'o', POPT_ARG_STRING, &output, 0, "save the grammar here (default: print it)",
     "GRAMMAR"},
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print the outcome as JSON", NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, report_options, 0, NULL, NULL},
    {"learner", 0, POPT_ARG_STRING, &learner, 0,
     "auto (default), nesting, substitutable, substitutable-dual, substitutable-merged, local, "
     "primal, dual, combined, congruential, context-deterministic or combined-teacher",
     "L"},
    {"start", 0, POPT_ARG_STRING, &start_path, 0, "for auto: continue from this grammar",
     "GRAMMAR"},
    {"negative", 0, POPT_ARG_ARGV, &negative_paths, 0,
     "for auto: a file, or a folder of files, that the grammar must reject", "PATH"},
    {"seed", 0, POPT_ARG_LONGLONG, &seed, 0, "the seed of random choices", "S"},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, learning_input_options, 0, NULL, NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, paper_options, 0, "For the learners other than auto:", NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, budget_options, 0,
     "Budgets, which like Ctrl-C leave the best grammar so far:", NULL},
    POPT_TABLEEND};

static int read_settings(educe_grammar_learn_options *settings) {
    if (k < 1 || l < 1)
        return report_error("-k and -l must be at least 1");
    if (check_length < 0 || precision_trials < 0 || max_queries < 0 || !(max_seconds >= 0) ||
        max_memory < 0 || max_memory > INT_MAX)
        return report_error("a budget, --check-length or --precision is out of range");
    if (as_json && !output)
        return report_error("--json needs -o GRAMMAR, since both would be printed");
    *settings = (educe_grammar_learn_options){.learner = learner,
                                              .k = (unsigned)k,
                                              .l = (unsigned)l,
                                              .exhaustive = exhaustive,
                                              .all_rules = all_rules,
                                              .verify = verify,
                                              .check_length = (unsigned)check_length,
                                              .precision_trials = (unsigned)precision_trials,
                                              .seed = (uint64_t)seed,
                                              .max_queries = (uint64_t)max_queries,
                                              .max_seconds = max_seconds,
                                              .max_bytes = (uint64_t)max_memory << 20};
    return 0;
}

static int read_negatives(educe_job *job, educe_encoding encoding, educe_samples **out) {
    CHECK(job, educe_samples_new(job, encoding, out));
    for (const char **path = negative_paths; *path; path++)
        CHECK(job, educe_samples_read(job, *out, *path, EDUCE_SAMPLES_FILES));
    return 0;
}

static bool say_line(void *user, const char *bytes, size_t size) {
    (void)user;
    terminal_say("%.*s", (int)size - 1, bytes);
    return true;
}

/* Under a job of its own, since Ctrl-C may have cancelled the first. */
static int deliver(const educe_grammar_result *result, const educe_samples *samples) {
    AUTO(auto_educe_job) educe_job *job = educe_job_new();
    if (!job)
        return report_error("out of memory");
    CHECK(job, output ? educe_grammar_save(job, result->grammar, output)
                      : educe_grammar_write(job, result->grammar, terminal_writer(stdout)));
    fflush(stdout);
    if (report_path)
        CHECK(job, educe_grammar_save_report(job, result, samples, report_path));
    bool finished = result->end == EDUCE_LEARNING_FINISHED;
    if (as_json)
        CHECK(job, educe_grammar_result_json(job, result, terminal_writer(stdout)));
    if (!as_json || !finished)
        CHECK(job, educe_grammar_result_describe(job, result, (educe_writer){say_line, NULL}));
    return finished ? EXIT_FOUND : EXIT_TROUBLE;
}

static int run(educe_job *job, arguments given) {
    AUTO(learning_input_release) learning_input input = {0};
    if (output && strcmp(output, "-") == 0)
        output = NULL;
    if (read_settings(&input.options) || learning_input_read(job, given, &input))
        return EXIT_TROUBLE;
    AUTO(auto_educe_grammar) educe_grammar *start = NULL;
    AUTO(auto_educe_samples) educe_samples *negatives = NULL;
    if (start_path)
        CHECK(job, educe_grammar_load(job, start_path, &start));
    if (negative_paths && read_negatives(job, educe_samples_encoding(input.samples), &negatives))
        return EXIT_TROUBLE;
    input.options.start = start;
    input.options.negatives = negatives;
    AUTO(auto_educe_grammar_result) educe_grammar_result *result = NULL;
    CHECK(job, educe_grammar_learn(job, input.samples, &input.options, &result));
    return deliver(result, input.samples);
}

const command grammar_learn_command = {
    .group = "grammar",
    .name = "learn",
    .rank = 10,
    .summary = "Learn a grammar from samples, and from a program that judges inputs",
    .usage = "SAMPLES [ORACLE] -o GRAMMAR",
    .example = "educe grammar learn samples/ --oracle 'jq . {}' -o json.grammar\n"
               "educe grammar learn --lines sentences.txt --unit word --learner "
               "substitutable-merged -o english.grammar",
    .options = options,
    .run = run};
