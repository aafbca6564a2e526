#include "data_input.h"
#include "rule_input.h"
#include "terminal.h"

#include <unistd.h>

static struct {
    int count, positions, bed, table, json_lines, json, extract;
    int numbered, header, explain, follow, both_strands, each_hit;
    long long before, after, context, max_states;
    const char *column, *fields;
} given = {.max_states = EDUCE_DEFAULT_MAX_STATES};

static struct poptOption output_options[] = {
    {"count", 'c', POPT_ARG_NONE, &given.count, 0, "print only the number of matches", NULL},
    {"positions", 0, POPT_ARG_NONE, &given.positions, 0, "print one position or tuple a line",
     NULL},
    {"bed", 0, POPT_ARG_NONE, &given.bed, 0, "print the intervals as BED", NULL},
    {"table", 0, POPT_ARG_NONE, &given.table, 0, "print every row with one more column, 1 or 0",
     NULL},
    {"column", 0, POPT_ARG_STRING, &given.column, 0, "the name of that column (default: match)",
     "NAME"},
    {"jsonl", 0, POPT_ARG_NONE, &given.json_lines, 0,
     "print a JSON object for each match, with its text", NULL},
    {"json", 0, POPT_ARG_NONE, &given.json, 0, "print one JSON object of positions and their count",
     NULL},
    {"print", 0, POPT_ARG_STRING, &given.fields, 0,
     "print these fields of each match, separated by tabs", "FIELD,..."},
    {"extract", 0, POPT_ARG_NONE, &given.extract, 0,
     "print a line's number, a tab and the text, for each run of matching characters", NULL},
    {"each-hit", 0, POPT_ARG_NONE, &given.each_hit, 0,
     "print an interval for each match, which covers the rule's motif", NULL},
    {"explain", 0, POPT_ARG_NONE, &given.explain, 0, "show the positions that make each match true",
     NULL},
    {"line-number", 'n', POPT_ARG_NONE, &given.numbered, 0,
     "number the lines (the default on a terminal)", NULL},
    {"header", 0, POPT_ARG_NONE, &given.header, 0,
     "print a table's header above its rows (the default on a terminal)", NULL},
    {"before-context", 'B', POPT_ARG_LONGLONG, &given.before, 0,
     "also show N positions before each match", "N"},
    {"after-context", 'A', POPT_ARG_LONGLONG, &given.after, 0, "and N after it", "N"},
    {"context", 'C', POPT_ARG_LONGLONG, &given.context, 0, "N on both sides", "N"},
    POPT_TABLEEND};

static struct poptOption options[] = {
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, rule_input_options, 0, NULL, NULL},
    {"follow", 'f', POPT_ARG_NONE, &given.follow, 0,
     "go on as the file grows or is rotated, until interrupted", NULL},
    {"both-strands", 0, POPT_ARG_NONE, &given.both_strands, 0,
     "read each sequence in both directions", NULL},
    {"max-states", 0, POPT_ARG_LONGLONG | POPT_ARGFLAG_SHOW_DEFAULT, &given.max_states, 0,
     "the budget of each automaton", "N"},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, output_options, 0, "Output:", NULL},
    DATA_INPUT_OPTIONS,
    POPT_TABLEEND};

static educe_match_form chosen_form(void) {
    if (given.count)
        return given.json ? EDUCE_MATCH_JSON_COUNT : EDUCE_MATCH_COUNT;
    return given.json         ? EDUCE_MATCH_JSON
           : given.positions  ? EDUCE_MATCH_POSITIONS
           : given.bed        ? EDUCE_MATCH_BED
           : given.extract    ? EDUCE_MATCH_EXTRACT
           : given.table      ? EDUCE_MATCH_TABLE
           : given.json_lines ? EDUCE_MATCH_JSON_LINES
                              : EDUCE_MATCH_TEXT;
}

static int read_style(educe_match_style *style) {
    given.table |= given.column != NULL;
    int plain_forms = given.bed + given.table + given.json_lines + given.extract;
    if (plain_forms + given.count + given.positions > 1 || (plain_forms && given.json))
        return report_error(
            "choose one of --count, --positions, --bed, --table, --extract and --jsonl; "
            "--json goes only with the first two");
    if (given.before < 0 || given.after < 0 || given.context < 0)
        return report_error("the context cannot be negative");
    if (given.follow && (given.count || given.json))
        return report_error("--follow never ends, so it has no count; --jsonl prints each match");
    bool terminal = isatty(STDOUT_FILENO);
    *style = (educe_match_style){.form = chosen_form(),
                                 .printable = terminal,
                                 .explain = given.explain,
                                 .column = given.column,
                                 .fields = given.fields,
                                 .numbered = given.numbered || terminal,
                                 .header = given.header || terminal,
                                 .colour = terminal_has_colour(stdout),
                                 .before = (uint64_t)(given.before ? given.before : given.context),
                                 .after = (uint64_t)(given.after ? given.after : given.context)};
    return 0;
}

/* The library gathers its output, so whatever it writes is due. */
static bool write_now(void *stream, const char *bytes, size_t size) {
    educe_writer buffered = terminal_writer(stream);
    return buffered.write(buffered.user, bytes, size) && fflush(stream) == 0;
}

static int run(educe_job *job, arguments paths) {
    if (given.max_states < 1)
        return report_error("--max-states must be at least 1");
    educe_match_options settings = {.max_states = (uint64_t)given.max_states,
                                    .both_strands = given.both_strands,
                                    .each_hit = given.each_hit};
    educe_match_style style;
    AUTO(auto_educe_rule) educe_rule *rule = NULL;
    AUTO(auto_educe_data) educe_data *data = NULL;
    if (read_style(&style) || rule_input_read(job, &paths, &rule))
        return EXIT_TROUBLE;
    if (!paths.count)
        return report_error("the data is missing: give a file, or - for standard input");
    educe_data_options reading;
    if (data_input_read_options(&reading))
        return EXIT_TROUBLE;
    reading.follow = given.follow;
    CHECK(job, educe_data_open(job, paths.items, paths.count, &reading, &data));
    bool found;
    CHECK(job, educe_match_write(job, rule, data, &settings, &style,
                                 (educe_writer){write_now, stdout}, &found));
    return found ? EXIT_FOUND : EXIT_NOTHING;
}

const command rule_match_command = {
    .group = "rule",
    .name = "match",
    .rank = 20,
    .summary = "Show the positions that a rule picks",
    .usage = "RULE DATA...",
    .example = "educe rule match -e 'rule(x) = x is /ERROR/ and no /stop/ before x since /start/' "
               "app.log\n"
               "educe rule match --follow auth.jsonl --print time,ip -e \"rule(x) = at least 5 "
               "(it.event is 'failed') with same ip within 60s at or before x\"\n"
               "educe rule match fitted.rule genome.fa.gz --bed",
    .options = options,
    .run = run};
