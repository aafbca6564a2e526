/* Finds the line of a log from which errors count, from two labels, and applies the fitted rule.
 * Build: cc fit_rule.c $(pkg-config --cflags --libs educe) */
#include <educe/educe.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char RULE[] = "rule(x; deploy) = x is /ERROR/ and x >= deploy";
static const char LOG[] = "start\nERROR old\nok\nok\nERROR new\nok\nERROR new\nERROR new\n";
static const char LABELS[] = "2\t0\n5\t1\n";

int main(void) {
    educe_job *job = educe_job_new();
    if (!job)
        return 1;
    educe_rule *rule = NULL;
    educe_data *data = NULL;
    educe_labels *labels = NULL;
    educe_index *index = NULL;
    educe_fit_result *fit = NULL;
    uint64_t matches = 0;

    /* EDUCE_OK is 0, so the first failure ends the chain. */
    bool failed = educe_rule_parse(job, RULE, strlen(RULE), NULL, &rule) ||
                  educe_data_from_bytes(job, LOG, strlen(LOG), NULL, &data) ||
                  educe_labels_new(job, &labels) ||
                  educe_labels_add_text(job, labels, LABELS, strlen(LABELS), NULL, NULL) ||
                  educe_index_build(job, rule, data, NULL, &index) ||
                  educe_fit(job, index, labels, NULL, &fit) || educe_fit_apply(job, fit, rule) ||
                  educe_match_count(job, rule, data, NULL, &matches);
    if (failed) {
        fprintf(stderr, "%s\n", educe_job_error(job)->message);
    } else {
        const educe_fitted_parameter *found = &fit->parameters[0];
        printf("%s = %s, or anything from %s to %s\n%" PRIu64 " lines match\n", found->name,
               found->value, found->first, found->last, matches);
    }

    educe_fit_result_free(fit);
    educe_index_free(index);
    educe_labels_free(labels);
    educe_data_free(data);
    educe_rule_free(rule);
    educe_job_free(job);
    return failed;
}
