#include "learning_input.h"

#include "oracle_input.h"
#include "sample_input.h"

#include <string.h>

static char *formalism, *unit_name, *teacher_path;
static int max_substructure, max_context;

struct poptOption learning_input_options[] = {
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, sample_options, 0, NULL, NULL},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, oracle_options, 0, NULL, NULL},
    {"teacher", 0, POPT_ARG_STRING, &teacher_path, 0,
     "a grammar, or a rule without variables, that answers membership and equivalence queries",
     "FILE"},
    {"formalism", 0, POPT_ARG_STRING, &formalism, 0,
     "regular, cfg (default), cfg:binary, kl:K,L, conjunctive, mcfg:Q[,P], pmcfg:Q[,R], tree:R, "
     "ptree:R[,C] or acg[:N[,O]]; F/K,L refines F by first and last letters, and F+G is a union",
     "F"},
    {"unit", 0, POPT_ARG_STRING, &unit_name, 0,
     "char, byte, word, tree, penn, xml or lambda (default: char, or what the formalism needs)",
     "UNIT"},
    {"max-substructure", 0, POPT_ARG_INT, &max_substructure, 0,
     "consider only substructures of up to N letters", "N"},
    {"max-context", 0, POPT_ARG_INT, &max_context, 0, "consider only contexts of up to N letters",
     "N"},
    POPT_TABLEEND};

static bool is_further(const educe_error *first, const educe_error *second) {
    return first->line != second->line ? first->line > second->line
                                       : first->column > second->column;
}

/* A file that is neither a rule nor a grammar was meant as the one that reads further. */
static int read_teacher(educe_job *job, learning_input *input) {
    educe_error as_rule = {0};
    if (strcmp(teacher_path, "-") != 0) {
        if (educe_rule_read(job, teacher_path, &input->teacher_rule) == EDUCE_OK)
            return 0;
        as_rule = *educe_job_error(job);
    }
    if (educe_grammar_load(job, teacher_path, &input->teacher) == EDUCE_OK)
        return 0;
    return is_further(&as_rule, educe_job_error(job)) ? report_error("%s", as_rule.message)
                                                      : report_failure(job);
}

int learning_input_read(educe_job *job, arguments given, learning_input *input) {
    educe_grammar_learn_options *options = &input->options;
    if (max_substructure < 0 || max_context < 0)
        return report_error("--max-substructure and --max-context cannot be negative");
    options->max_substructure = (unsigned)max_substructure;
    options->max_context = (unsigned)max_context;
    options->formalism = formalism;
    if (unit_name)
        CHECK(job, educe_grammar_unit_named(job, unit_name, &options->unit));
    if (teacher_path && read_teacher(job, input))
        return EXIT_TROUBLE;
    options->teacher = input->teacher;
    options->teacher_rule = input->teacher_rule;
    educe_encoding encoding = input->teacher ? educe_grammar_encoding(input->teacher)
                              : options->unit == EDUCE_GRAMMAR_BYTE ? EDUCE_ENCODING_BYTES
                                                                    : EDUCE_ENCODING_TEXT;
    CHECK(job, educe_samples_new(job, encoding, &input->samples));
    educe_samples_skip_unusable(input->samples);
    if ((!teacher_path || sample_input_given(given)) &&
        sample_input_add(job, given, input->samples))
        return EXIT_TROUBLE;
    return oracle_input_open(job, input->samples, &options->oracle);
}

void learning_input_release(learning_input *input) {
    educe_oracle_free(input->options.oracle);
    educe_samples_free(input->samples);
    educe_grammar_free(input->teacher);
    educe_rule_free(input->teacher_rule);
}
