/* An oracle that is run once for each query. The query is always in a file, named or on standard
 * input, so a program that reads none of it can neither block nor signal the writer. */
#include "base/file.h"
#include "base/parallel.h"
#include "oracle/backend.h"
#include "oracle/process.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static const char PLACEHOLDER[] = "{}";

/* What one worker runs. */
typedef struct {
    char *file; /* NULL when queries go to standard input */
    char **words;
} invocation;

typedef struct {
    oracle_backend backend;
    const oracle_program *program;
    const educe_oracle_options *options;
    const oracle_round *round;
    bool inside_words; /* {} is no word of its own, so it is replaced wherever it stands */
    char *folder;      /* private, and holds the workers' files */
    int null_fd;
    VEC(invocation) invocations;
    arena pool;
} command_oracle;

static educe_status keep_text(educe_job *job, command_oracle *command, text_buffer *text,
                              char **kept) {
    TRY(text_finish(job, text));
    return ARENA_DUPLICATE(job, &command->pool, *kept, text->bytes, text->size);
}

static educe_status fill_placeholders(educe_job *job, command_oracle *command, const char *file,
                                      char **word) {
    if (!command->inside_words && strcmp(*word, PLACEHOLDER) != 0)
        return EDUCE_OK;
    AUTO_FREE text_buffer filled = {0};
    const char *rest = *word;
    for (const char *found; (found = strstr(rest, PLACEHOLDER)); rest = found + strlen(PLACEHOLDER))
        text_format(&filled, "%.*s%s", (int)(found - rest), rest, file);
    text_add_string(&filled, rest);
    return keep_text(job, command, &filled, word);
}

static educe_status add_invocation(educe_job *job, command_oracle *command) {
    const oracle_program *program = command->program;
    invocation added = {0};
    TRY(ARENA_DUPLICATE(job, &command->pool, added.words, program->words.items,
                        program->words.count + 1));
    if (command->folder) {
        AUTO_FREE text_buffer file = {0};
        text_format(&file, "%s/query%zu%s", command->folder, command->invocations.count,
                    command->options->suffix);
        TRY(keep_text(job, command, &file, &added.file));
        for (size_t i = 1; i < program->words.count; i++)
            TRY(fill_placeholders(job, command, added.file, &added.words[i]));
    }
    return VEC_PUSH(job, command->invocations, added);
}

/* The file is opened each time, since the oracle may have removed or replaced it. It is written
 * over and then cut, because emptying a file makes some file systems flush it. */
static educe_status write_query(educe_job *job, const char *file, educe_string query) {
    AUTO(file_close) int fd = open(file, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0)
        return job_fail_errno(job, "write", file);
    TRY(file_write_all(job, fd, file, query.bytes, query.size));
    bool fits = lseek(fd, 0, SEEK_END) == (off_t)query.size;
    return fits || ftruncate(fd, (off_t)query.size) == 0 ? EDUCE_OK
                                                         : job_fail_errno(job, "write", file);
}

static educe_status start(educe_job *job, const command_oracle *command, const invocation *how,
                          educe_string query, oracle_process *process) {
    const char *path = command->program->path;
    if (how->file) {
        TRY(write_query(job, how->file, query));
        return oracle_process_start(job, process, path, how->words, command->null_fd,
                                    command->null_fd);
    }
    AUTO(file_close) int input = memfd_create("query", MFD_CLOEXEC);
    if (input < 0)
        return job_fail_errno(job, "hold", "a query");
    TRY(file_write_all(job, input, "a query", query.bytes, query.size));
    lseek(input, 0, SEEK_SET);
    return oracle_process_start(job, process, path, how->words, input, command->null_fd);
}

static oracle_reply reply_of(const oracle_process *process) {
    if (!process->ended)
        return REPLY_TIMED_OUT;
    if (oracle_process_crashed(process))
        return REPLY_CRASHED;
    return process->exit_status == 0 ? REPLY_ACCEPTED : REPLY_REJECTED;
}

static educe_status run_query(educe_job *job, void *context, unsigned worker, size_t index) {
    const command_oracle *command = context;
    const oracle_round *round = command->round;
    TRY(oracle_round_check(job, round, index));
    AUTO(oracle_process_stop) oracle_process process = {0};
    TRY(start(job, command, &command->invocations.items[worker], round->queries[index], &process));
    double until = clock_seconds() + command->options->timeout;
    for (;;) {
        TRY(oracle_process_wait(job, &process, NULL, 0, until));
        if (process.ended || clock_seconds() >= until)
            break;
        TRY(oracle_round_check(job, round, index));
    }
    oracle_process_stop(&process);
    char detail[PROCESS_DETAIL_SIZE];
    oracle_process_describe(&process, detail);
    round->reply(job, round, index, reply_of(&process), detail);
    return EDUCE_OK;
}

static educe_status answer(educe_job *job, oracle_backend *backend, const oracle_round *round) {
    command_oracle *command = (command_oracle *)backend;
    while (command->invocations.count < MIN(job->threads, round->count))
        TRY(add_invocation(job, command));
    command->round = round;
    return parallel_for(job, round->count, run_query, command);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static void command_free(oracle_backend *backend) {
    command_oracle *command = (command_oracle *)backend;
    if (command->folder)
        nftw(command->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    free(command->folder);
    file_close(&command->null_fd);
    free(command->invocations.items);
    arena_release(&command->pool);
    free(command);
}

educe_status oracle_command_new(educe_job *job, const oracle_program *program,
                                const educe_oracle_options *options, oracle_backend **out) {
    bool as_word = false, anywhere = false;
    for (size_t i = 1; i < program->words.count; i++) {
        as_word |= strcmp(program->words.items[i], PLACEHOLDER) == 0;
        anywhere |= strstr(program->words.items[i], PLACEHOLDER) != NULL;
    }
    command_oracle *command;
    TRY(ALLOCATE(job, command, 1));
    *command = (command_oracle){.backend = {answer, command_free},
                                .program = program,
                                .options = options,
                                .inside_words = !as_word,
                                .null_fd = open("/dev/null", O_RDWR | O_CLOEXEC)};
    *out = &command->backend;
    if (command->null_fd < 0)
        return job_fail_errno(job, "open", "/dev/null");
    return anywhere ? file_make_temporary_folder(job, "educe", &command->folder) : EDUCE_OK;
}
