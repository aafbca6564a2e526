/* usage: time_calls (count | match | index) RULE DATA
 * Makes the calls that the Python package makes, on bytes and one thread, twice. Prints the CPU
 * seconds of the second time, when memory is as warm as in Python, and the answer. */
#include <educe/educe.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool call(educe_job *job, const char *name, const educe_rule *rule, const char *path,
                 uint64_t *answer) {
    educe_data *data = NULL;
    educe_matches *matches = NULL;
    educe_index *index = NULL;
    if (educe_data_open(job, &path, 1, &(educe_data_options){.unit = EDUCE_UNIT_BYTE}, &data))
        return false;
    educe_status status =
        strcmp(name, "count") == 0   ? educe_match_count(job, rule, data, NULL, answer)
        : strcmp(name, "match") == 0 ? educe_match_collect(job, rule, data, NULL, &matches)
                                     : educe_index_build(job, rule, data, NULL, &index);
    if (matches)
        *answer = matches->count;
    if (index)
        *answer = educe_index_measure(index).positions;
    educe_index_free(index);
    educe_matches_free(matches);
    educe_data_free(data);
    return status == EDUCE_OK;
}

int main(int argc, char **argv) {
    educe_job *job = educe_job_new();
    if (argc != 4 || !job)
        return 2;
    educe_job_set_threads(job, 1);
    educe_rule *rule = NULL;
    uint64_t answer = 0;
    bool ready = educe_rule_parse(job, argv[2], strlen(argv[2]), NULL, &rule) == EDUCE_OK &&
                 call(job, argv[1], rule, argv[3], &answer);
    double start = now();
    if (!ready || !call(job, argv[1], rule, argv[3], &answer)) {
        fprintf(stderr, "%s\n", educe_job_error(job)->message);
        return 2;
    }
    printf("%.9f %" PRIu64 "\n", now() - start, answer);
    return 0;
}
