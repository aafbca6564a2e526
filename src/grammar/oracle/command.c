/* An oracle that is run once for each query. The query is always in a file, named or on standard
 * input, so a program that reads none of it can neither block nor signal the writer. No two queries
 * have the same path, since a program may remember its verdict by the path and the time. */
#include "base/file.h"
#include "base/parallel.h"
#include "grammar/oracle/backend.h"
#include "grammar/oracle/process.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char PLACEHOLDER[] = "{}";

enum {
    QUERIES_PER_FOLDER = 256 /* then it goes, with whatever the program has left in it */
};

/* Where one worker puts its queries. */
typedef struct {
    text_buffer folder;
    size_t queries;
} desk;

typedef struct {
    oracle_backend backend;
    const oracle_program *program;
    const educe_oracle_options *options;
    const oracle_round *round;
    bool inside_words; /* {} is no word of its own, so it is replaced wherever it stands */
    char *folder;      /* private, and holds the desks; NULL when queries go to standard input */
    size_t earlier_queries;
    int null_fd;
    VEC(desk) desks;
} command_oracle;

/* The command line of one query, and the file that it names. */
typedef struct {
    text_buffer file, texts;
    char **words;
} invocation;

static void invocation_release(invocation *how) {
    if (how->file.bytes && !how->file.failed)
        unlink(how->file.bytes);
    free(how->file.bytes);
    free(how->texts.bytes);
    free(how->words);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static void remove_folder(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static educe_status clear_desk(educe_job *job, const command_oracle *command, desk *own,
                               size_t number) {
    if (own->queries)
        remove_folder(own->folder.bytes);
    free(own->folder.bytes);
    *own = (desk){0};
    text_format(&own->folder, "%s/%zu", command->folder, number);
    TRY(text_finish(job, &own->folder));
    return mkdir(own->folder.bytes, 0700) == 0
               ? EDUCE_OK
               : job_fail_errno(job, "create the folder", own->folder.bytes);
}

static educe_status write_query(educe_job *job, const command_oracle *command, desk *own,
                                size_t index, text_buffer *file) {
    size_t number = command->earlier_queries + index;
    if (own->queries % QUERIES_PER_FOLDER == 0)
        TRY(clear_desk(job, command, own, number));
    own->queries++;
    text_format(file, "%s/query%zu%s", own->folder.bytes, number, command->options->suffix);
    TRY(text_finish(job, file));
    AUTO(file_close) int fd = open(file->bytes, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return job_fail_errno(job, "write", file->bytes);
    educe_string query = command->round->queries[index];
    return file_write_all(job, fd, file->bytes, query.bytes, query.size);
}

static educe_status fill_placeholders(educe_job *job, const command_oracle *command,
                                      invocation *how) {
    size_t count = command->program->words.count;
    for (size_t i = 0; i < count; i++) {
        const char *rest = command->program->words.items[i], *found;
        bool fills = i && (command->inside_words || strcmp(rest, PLACEHOLDER) == 0);
        for (; fills && (found = strstr(rest, PLACEHOLDER)); rest = found + strlen(PLACEHOLDER))
            text_format(&how->texts, "%.*s%s", (int)(found - rest), rest, how->file.bytes);
        text_add(&how->texts, rest, strlen(rest) + 1);
    }
    TRY(text_finish(job, &how->texts));
    TRY(ALLOCATE(job, how->words, count + 1));
    for (size_t i = 0, at = 0; i < count; at += strlen(how->words[i++]) + 1)
        how->words[i] = how->texts.bytes + at;
    return EDUCE_OK;
}

static educe_status start(educe_job *job, const command_oracle *command, unsigned worker,
                          size_t index, invocation *how, oracle_process *process) {
    const oracle_program *program = command->program;
    if (command->folder) {
        TRY(write_query(job, command, &command->desks.items[worker], index, &how->file));
        TRY(fill_placeholders(job, command, how));
        return oracle_process_start(job, process, program, how->words, command->null_fd,
                                    command->null_fd);
    }
    AUTO(file_close) int input = memfd_create("query", MFD_CLOEXEC);
    if (input < 0)
        return job_fail_errno(job, "hold", "a query");
    educe_string query = command->round->queries[index];
    TRY(file_write_all(job, input, "a query", query.bytes, query.size));
    lseek(input, 0, SEEK_SET);
    return oracle_process_start(job, process, program, program->words.items, input,
                                command->null_fd);
}

static oracle_reply reply_of(const oracle_process *process, educe_string query) {
    if (oracle_process_crashed(process, query))
        return REPLY_CRASHED;
    if (!process->ended)
        return REPLY_TIMED_OUT;
    return process->exit_status == 0 ? REPLY_ACCEPTED : REPLY_REJECTED;
}

static educe_status run_query(educe_job *job, void *context, unsigned worker, size_t index) {
    const command_oracle *command = context;
    const oracle_round *round = command->round;
    TRY(oracle_round_check(job, round, index));
    AUTO(invocation_release) invocation how = {0};
    AUTO(oracle_process_stop) oracle_process process = {0};
    TRY(start(job, command, worker, index, &how, &process));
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
    round->reply(job, round, index, reply_of(&process, round->queries[index]), detail);
    return EDUCE_OK;
}

static educe_status answer(educe_job *job, oracle_backend *backend, const oracle_round *round) {
    command_oracle *command = (command_oracle *)backend;
    TRY(VEC_RESIZE(job, command->desks, MAX(command->desks.count, job->threads)));
    command->round = round;
    educe_status status = parallel_for(job, round->count, run_query, command);
    command->earlier_queries += round->count;
    return status;
}

static void command_free(oracle_backend *backend) {
    command_oracle *command = (command_oracle *)backend;
    if (command->folder)
        remove_folder(command->folder);
    free(command->folder);
    file_close(&command->null_fd);
    for (size_t i = 0; i < command->desks.count; i++)
        free(command->desks.items[i].folder.bytes);
    free(command->desks.items);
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
