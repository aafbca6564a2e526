/* A custom mutator for AFL++, for the grammar file that EDUCE_GRAMMAR names. */
#include <educe/grammar.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    educe_job *job;
    educe_grammar *grammar;
    educe_mutator *mutator;
} session;

/* What AFL++ looks up. */
EDUCE_API session *afl_custom_init(void *afl, unsigned seed);
EDUCE_API void afl_custom_deinit(session *own);
EDUCE_API size_t afl_custom_fuzz(session *own, char *input, size_t size, const char **mutant,
                                 const char *other, size_t other_size, size_t max_size);
EDUCE_API unsigned char afl_custom_queue_new_entry(session *own, const char *path,
                                                   const char *parent_path);
EDUCE_API const char *afl_custom_describe(session *own, size_t max_size);

/* AFL++ goes on whatever its mutator returns, and would fuzz for days without the grammar. */
static _Noreturn void stop(const char *message) {
    fprintf(stderr, "educe: %s\n", message);
    exit(EXIT_FAILURE);
}

session *afl_custom_init(void *afl, unsigned seed) {
    (void)afl;
    const char *path = getenv("EDUCE_GRAMMAR");
    if (!path || !*path)
        stop("set EDUCE_GRAMMAR to a grammar file");
    session *own = calloc(1, sizeof *own);
    if (own)
        own->job = educe_job_new();
    if (!own || !own->job)
        stop("out of memory");
    if (educe_grammar_load(own->job, path, &own->grammar) != EDUCE_OK ||
        educe_mutator_new(own->job, own->grammar, seed, &own->mutator) != EDUCE_OK)
        stop(educe_job_error(own->job)->message);
    return own;
}

void afl_custom_deinit(session *own) {
    educe_mutator_free(own->mutator);
    educe_grammar_free(own->grammar);
    educe_job_free(own->job);
    free(own);
}

/* An input that takes too much memory to parse is passed over: a size of 0 says so. */
size_t afl_custom_fuzz(session *own, char *input, size_t size, const char **mutant,
                       const char *other, size_t other_size, size_t max_size) {
    (void)other, (void)other_size;
    educe_string made = {input, 0};
    if (educe_mutator_mutate(own->job, own->mutator, input, size, max_size, &made) != EDUCE_OK)
        made = (educe_string){input, 0};
    *mutant = made.bytes;
    return made.size;
}

/* An input that reached something new lends its parts at once. Returns that the file is unchanged.
 */
unsigned char afl_custom_queue_new_entry(session *own, const char *path, const char *parent_path) {
    (void)parent_path;
    educe_samples *read = NULL;
    educe_status status = educe_samples_new(own->job, EDUCE_ENCODING_BYTES, &read);
    if (status == EDUCE_OK)
        status = educe_samples_read(own->job, read, path, EDUCE_SAMPLES_FILES);
    for (size_t i = 0; status == EDUCE_OK && i < educe_samples_count(read); i++) {
        educe_string input = educe_samples_get(read, i);
        status = educe_mutator_add(own->job, own->mutator, input.bytes, input.size);
    }
    educe_samples_free(read);
    return 0;
}

/* Goes into the names of the files that it finds. */
const char *afl_custom_describe(session *own, size_t max_size) {
    (void)own, (void)max_size;
    return "educe";
}
