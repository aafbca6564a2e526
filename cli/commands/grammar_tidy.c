#include "grammar_file.h"
#include "terminal.h"

static char *output;

static struct poptOption options[] = {{"output", 'o', POPT_ARG_STRING, &output, 0,
                                       "write to this file, not to standard output", "FILE"},
                                      POPT_TABLEEND};

static int run(educe_job *job, arguments given) {
    AUTO(auto_educe_grammar) educe_grammar *grammar = NULL;
    AUTO(auto_educe_grammar) educe_grammar *tidied = NULL;
    if (grammar_file_read_last(job, &given, &grammar))
        return EXIT_TROUBLE;
    CHECK(job, educe_grammar_tidy(job, grammar, &tidied));
    terminal_clear_progress();
    CHECK(job, output ? educe_grammar_save(job, tidied, output)
                      : educe_grammar_write(job, tidied, terminal_writer(stdout)));
    return EXIT_FOUND;
}

const command grammar_tidy_command = {
    .group = "grammar",
    .name = "tidy",
    .rank = 60,
    .summary = "Rewrite a grammar without useless or redundant rules; comments are not kept",
    .usage = "GRAMMAR",
    .example = "educe grammar tidy edited.grammar -o tidied.grammar",
    .options = options,
    .run = run};
