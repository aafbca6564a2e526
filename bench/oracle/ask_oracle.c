/* usage: ask_oracle (command | server) COMMAND QUERIES THREADS [SIZE]
 * Asks about the numbers below QUERIES in one batch, and prints how many were accepted. With SIZE
 * the queries are instead so many bytes each of one long list of numbers. */
#include <educe/educe.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef char digits[24];

int main(int argc, char **argv) {
    if (argc != 5 && argc != 6)
        return 2;
    educe_oracle_options options = {0};
    *(strcmp(argv[1], "server") == 0 ? &options.server : &options.command) = argv[2];
    size_t count = strtoul(argv[3], NULL, 10), total = 0;
    size_t size = argc == 6 ? strtoul(argv[5], NULL, 10) : 0;
    digits *texts = calloc(count + size, sizeof *texts);
    educe_string *queries = calloc(count, sizeof *queries);
    bool *accepted = calloc(count, sizeof *accepted);
    educe_job *job = educe_job_new();
    if (!texts || !queries || !accepted || !job)
        return 2;
    char *list = (char *)texts;
    for (size_t i = 0, at = 0; size && at < count + size; i++)
        at += (size_t)sprintf(list + at, i % 8 ? "%zu, " : "%zu,\n", i);
    for (size_t i = 0; i < count; i++)
        queries[i] = size ? (educe_string){list + i, size}
                          : (educe_string){texts[i], (size_t)sprintf(texts[i], "%zu", i)};

    educe_job_set_threads(job, (unsigned)strtoul(argv[4], NULL, 10));
    educe_oracle *oracle = NULL;
    if (educe_oracle_new(job, &options, &oracle) != EDUCE_OK ||
        educe_oracle_ask(job, oracle, queries, count, accepted) != EDUCE_OK) {
        fprintf(stderr, "%s\n", educe_job_error(job)->message);
        return 2;
    }
    educe_oracle_free(oracle);
    for (size_t i = 0; i < count; i++)
        total += accepted[i];
    printf("%zu\n", total);
    return 0;
}
