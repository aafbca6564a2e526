/* Makes an oracle from its options, and frees it. */
#include "base/text.h"
#include "grammar/oracle/state.h"

static const double DEFAULT_TIMEOUT_SECONDS = 10;

static educe_status check_options(educe_job *job, const educe_oracle_options *options) {
    if (!options ||
        !!options->command + !!options->server + !!options->query + !!options->batch != 1)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "an oracle is exactly one of a command, a server and a callback");
    if (!(options->timeout >= 0))
        return job_fail(job, EDUCE_BAD_INPUT, "the oracle's time-out cannot be negative");
    if (options->suffix && strchr(options->suffix, '/'))
        return job_fail(job, EDUCE_BAD_INPUT, "the suffix of the oracle's file cannot hold a '/'");
    if (options->cache && !options->command && !options->server && !options->name)
        return job_fail(job, EDUCE_BAD_INPUT, "a callback needs a name to have a cache file");
    return EDUCE_OK;
}

static educe_status copy_options(educe_job *job, educe_oracle *oracle,
                                 const educe_oracle_options *given) {
    educe_oracle_options *options = &oracle->options;
    *options = *given;
    if (options->timeout == 0)
        options->timeout = DEFAULT_TIMEOUT_SECONDS;
    if (!options->suffix)
        options->suffix = "";
    const char **texts[] = {&options->command,      &options->server, &options->suffix,
                            &options->crash_folder, &options->cache,  &options->name};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (*texts[i])
            TRY(ARENA_DUPLICATE(job, &oracle->pool, *texts[i], *texts[i], strlen(*texts[i])));
    return EDUCE_OK;
}

static educe_status make_backend(educe_job *job, educe_oracle *oracle) {
    const educe_oracle_options *options = &oracle->options;
    const char *command = options->command ? options->command : options->server;
    if (!command)
        return oracle_callback_new(job, options, &oracle->backend);
    TRY(oracle_program_split(job, command, &oracle->program));
    TRY(oracle_program_locate(job, &oracle->program));
    TRY(sanitizer_environment(job, &oracle->program.pool, &oracle->program.environment));
    return (options->command ? oracle_command_new : oracle_server_new)(job, &oracle->program,
                                                                       options, &oracle->backend);
}

static educe_status open_cache(educe_job *job, educe_oracle *oracle) {
    const educe_oracle_options *options = &oracle->options;
    const oracle_program *program = &oracle->program;
    AUTO_FREE text_buffer identity = {0};
    text_format(&identity, "%d %d ", (int)options->encoding, options->server != NULL);
    for (size_t i = 0; i < program->words.count; i++)
        text_add(&identity, program->words.items[i], strlen(program->words.items[i]) + 1);
    uint64_t fingerprint = 0;
    if (program->path)
        TRY(oracle_program_fingerprint(job, program, &fingerprint));
    else
        text_add_string(&identity, options->name);
    TRY(text_finish(job, &identity));
    /* A program may choose its language by the ending of the file. */
    if (options->command)
        fingerprint ^= hash_bytes(options->suffix, strlen(options->suffix));
    return oracle_cache_open(job, &oracle->cache, options->cache,
                             hash_bytes(identity.bytes, identity.size), fingerprint);
}

static void release_oracle(educe_oracle **oracle) {
    educe_oracle_free(*oracle);
}

educe_status educe_oracle_new(educe_job *job, const educe_oracle_options *options,
                              educe_oracle **out) {
    TRY(check_options(job, options));
    AUTO(release_oracle) educe_oracle *oracle = NULL;
    TRY(ALLOCATE(job, oracle, 1));
    pthread_mutex_init(&oracle->reply_lock, NULL);
    educe_oracle_set_budget(oracle, 0, 0);
    TRY(copy_options(job, oracle, options));
    TRY(make_backend(job, oracle));
    if (options->cache)
        TRY(open_cache(job, oracle));
    *out = TAKE(oracle);
    return EDUCE_OK;
}

void educe_oracle_free(educe_oracle *oracle) {
    if (!oracle)
        return;
    if (oracle->backend)
        oracle->backend->free(oracle->backend);
    oracle_cache_release(&oracle->cache);
    oracle_program_release(&oracle->program);
    interner_release(&oracle->hashes);
    arena_release(&oracle->pool);
    pthread_mutex_destroy(&oracle->reply_lock);
    free(oracle->incidents.folder);
    free(oracle->verdicts.items);
    free(oracle->numbers.items);
    free(oracle->fresh_numbers.items);
    free(oracle->fresh.items);
    free(oracle->refusals.items);
    free(oracle);
}
