#include "learning_input.h"
#include "terminal.h"

static struct poptOption options[] = {
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, learning_input_options, 0, NULL, NULL}, POPT_TABLEEND};

static int run(educe_job *job, arguments given) {
    AUTO(learning_input_release) learning_input input = {0};
    if (learning_input_read(job, given, &input))
        return EXIT_TROUBLE;
    CHECK(job, educe_grammar_lattice(job, input.samples, &input.options, terminal_writer(stdout)));
    return EXIT_FOUND;
}

const command grammar_lattice_command = {
    .group = "grammar",
    .name = "lattice",
    .rank = 80,
    .summary = "Draw which contexts of some samples accept which of their parts",
    .usage = "SAMPLES [ORACLE]",
    .example = "educe grammar lattice --lines samples.txt --oracle './valid {}' | dot -Tsvg > "
               "lattice.svg",
    .options = options,
    .run = run};
