#include "oracle/fixture.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    MAX_QUERIES = 64
};

void oracle_fixture_release(educe_oracle **oracle) {
    educe_oracle_free(*oracle);
}

educe_oracle *oracle_fixture_new(educe_job *job, educe_oracle_options options) {
    educe_oracle *oracle = NULL;
    assert_ok(job, educe_oracle_new(job, &options, &oracle));
    return oracle;
}

static size_t split(const char *list, educe_string *parts) {
    for (size_t count = 0;; list++) {
        parts[count] = (educe_string){list, strcspn(list, ",")};
        list += parts[count++].size;
        if (!*list)
            return count;
    }
}

educe_status oracle_fixture_ask(educe_job *job, educe_oracle *oracle, const char *queries,
                                char *answers) {
    educe_string parts[MAX_QUERIES];
    bool accepted[MAX_QUERIES];
    size_t count = split(queries, parts);
    TRY(educe_oracle_ask(job, oracle, parts, count, accepted));
    for (size_t i = 0; i < count; i++)
        answers[i] = accepted[i] ? '1' : '0';
    answers[count] = '\0';
    return EDUCE_OK;
}

void oracle_fixture_expect(educe_job *job, educe_oracle *oracle, const char *queries,
                           const char *answers) {
    char found[MAX_QUERIES + 1];
    assert_ok(job, oracle_fixture_ask(job, oracle, queries, found));
    assert_string_equal(found, answers);
}

static void release_samples(educe_samples **samples) {
    educe_samples_free(*samples);
}

educe_status oracle_fixture_vet(educe_job *job, educe_oracle *oracle, const char *samples) {
    educe_string parts[MAX_QUERIES];
    size_t count = split(samples, parts);
    AUTO(release_samples) educe_samples *list = NULL;
    TRY(educe_samples_new(job, EDUCE_ENCODING_TEXT, &list));
    for (size_t i = 0; i < count; i++)
        TRY(educe_samples_add(job, list, parts[i].bytes, parts[i].size));
    return oracle_vet(job, oracle, list);
}

void oracle_fixture_write_script(const char *path, const char *body) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "#!/bin/sh\nulimit -c 0\n%s\n", body);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(chmod(path, 0700), 0);
}

size_t oracle_fixture_count_lines(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    size_t lines = 0;
    for (int c; (c = fgetc(file)) != EOF;)
        lines += c == '\n';
    fclose(file);
    return lines;
}

static char notices[8192];

static void add_notice(void *user, const char *message) {
    (void)user;
    size_t used = strlen(notices);
    snprintf(notices + used, sizeof notices - used, "%s\n", message);
}

const char *oracle_fixture_notices(educe_job *job) {
    notices[0] = '\0';
    educe_job_set_notice(job, add_notice, NULL);
    return notices;
}

educe_status oracle_fixture_even_length(void *user, const char *bytes, size_t size,
                                        bool *accepted) {
    (void)user, (void)bytes;
    *accepted = size % 2 == 0;
    return EDUCE_OK;
}
