/* The rule parser. What it accepts must print to text that parses again, and compile or be refused
 * within a small budget. */
#include "rule/logic/rule.h"

static void require_parse(educe_job *job, const char *text) {
    AUTO(rule_release) educe_rule *again = NULL;
    if (educe_rule_parse(job, text, strlen(text), NULL, &again) == EDUCE_BAD_INPUT)
        abort();
}

static void exercise(educe_job *job, const educe_rule *rule) {
    AUTO_FREE text_buffer printed = {0};
    if (rule_print(job, &printed, rule->body, rule->instance_count, rule->parameter_count) ==
        EDUCE_OK)
        require_parse(job, printed.bytes);
    require_parse(job, rule->canonical);
    educe_automaton *compiled;
    if (educe_rule_compile(job, rule, &(educe_compile_options){.max_states = 200}, &compiled) !=
        EDUCE_OK)
        return;
    if (educe_automaton_write_dot(job, compiled, text_writer(&printed)) == EDUCE_BAD_INPUT)
        abort();
    educe_automaton_free(compiled);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
    educe_job *job = educe_job_new();
    AUTO(rule_release) educe_rule *rule = NULL;
    if (job && educe_rule_parse(job, (const char *)input, size, NULL, &rule) == EDUCE_OK)
        exercise(job, rule);
    educe_job_free(job);
    return 0;
}
