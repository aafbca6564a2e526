#include "data_input.h"
#include "rule_input.h"
#include "terminal.h"

#include <inttypes.h>

DEFINE_AUTO(educe_automaton)

static int as_json, as_dot;
static long long max_states = EDUCE_DEFAULT_MAX_STATES;
static char *unit_name;

static struct poptOption options[] = {
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, rule_input_options, 0, NULL, NULL},
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print the size as JSON", NULL},
    {"dot", 0, POPT_ARG_NONE, &as_dot, 0, "draw the automaton for Graphviz", NULL},
    {"unit", 0, POPT_ARG_STRING, &unit_name, 0,
     "byte, char, word, line, row or base; it decides which letter tests exclude each other",
     "UNIT"},
    {"max-states", 0, POPT_ARG_LONGLONG | POPT_ARGFLAG_SHOW_DEFAULT, &max_states, 0,
     "the budget, which bounds time and memory too", "N"},
    POPT_TABLEEND};

static int print_size(educe_automaton_size size) {
    if (as_json)
        return terminal_print_json(json_pack("{sIsIsIsIsI}", "states", (json_int_t)size.states,
                                             "accepting_states", (json_int_t)size.accepting_states,
                                             "letter_tests", (json_int_t)size.letter_tests,
                                             "variables", (json_int_t)size.variables,
                                             "decision_nodes", (json_int_t)size.decision_nodes));
    printf("states          %" PRIu64 " (%" PRIu64 " accepting)\n"
           "letter tests    %" PRIu64 "\n"
           "variables       %" PRIu64 "\n"
           "decision nodes  %" PRIu64 "\n",
           size.states, size.accepting_states, size.letter_tests, size.variables,
           size.decision_nodes);
    return EXIT_FOUND;
}

static int run(educe_job *job, arguments given) {
    if (as_json && as_dot)
        return report_error("choose either --json or --dot");
    if (max_states < 1)
        return report_error("--max-states must be at least 1");
    educe_compile_options settings = {.max_states = (uint64_t)max_states};
    AUTO(auto_educe_rule) educe_rule *rule = NULL;
    if (data_input_read_unit(unit_name, &settings.unit) || rule_input_read(job, &given, &rule))
        return EXIT_TROUBLE;
    if (given.count)
        return report_error("unexpected argument '%s': compile takes one rule and no data",
                            given.items[0]);
    AUTO(auto_educe_automaton) educe_automaton *automaton = NULL;
    CHECK(job, educe_rule_compile(job, rule, &settings, &automaton));
    terminal_clear_progress();
    if (!as_dot)
        return print_size(educe_automaton_measure(automaton));
    CHECK(job, educe_automaton_write_dot(job, automaton, terminal_writer(stdout)));
    return EXIT_FOUND;
}

const command rule_compile_command = {
    .group = "rule",
    .name = "compile",
    .rank = 80,
    .summary = "Show the size of a rule's minimal automaton, or draw it",
    .usage = "RULE",
    .example = "educe rule compile -e \"rule(x) = no 'b' before x since 'a'\"\n"
               "educe rule compile my.rule --dot | dot -Tsvg > automaton.svg",
    .options = options,
    .run = run};
