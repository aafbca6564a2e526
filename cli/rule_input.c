#include "rule_input.h"

#include "data_input.h"

#include <string.h>

static char *rule_text;

struct poptOption rule_input_options[] = {{"expression", 'e', POPT_ARG_STRING, &rule_text, 0,
                                           "the rule itself, in place of a RULE file", "TEXT"},
                                          POPT_TABLEEND};

int rule_input_read(educe_job *job, arguments *given, educe_rule **out) {
    if (rule_text) {
        CHECK(job, educe_rule_parse(job, rule_text, strlen(rule_text), "-e", out));
        return EXIT_FOUND;
    }
    if (!given->count)
        return report_error("a rule is missing: give a RULE file or -e TEXT");
    const char *path = given->items[0];
    given->items++;
    given->count--;
    if (educe_rule_read(job, path, out) == EDUCE_OK)
        return EXIT_FOUND;
    if (educe_job_error(job)->status == EDUCE_IO_ERROR && strstr(path, "rule("))
        return report_error("the text of a rule needs -e before it");
    return report_failure(job);
}

int rule_input_open_data(educe_job *job, const educe_rule *rule, arguments paths,
                         educe_data **data) {
    if (data_input_open(job, paths, data))
        return EXIT_TROUBLE;
    CHECK(job, educe_rule_open_data(job, rule, data));
    return EXIT_FOUND;
}
