/* An oracle that keeps running: one JSON string a line goes in, and 1 or 0 a line comes out. Each
 * worker has a server of its own, started when first needed and again after a crash. Queries are
 * sent ahead of the answers, so a crash or a silence is blamed on the first unanswered one. A
 * sanitizer's report from a server that lives on could be about any of them, so those are then
 * sent again one at a time. */
#include "base/file.h"
#include "base/parallel.h"
#include "grammar/oracle/backend.h"
#include "grammar/oracle/process.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    MAX_CHUNK = 1024,
    CHUNKS_PER_WORKER = 4,
    MAX_ANSWER_SIZE = 80,
    SENT_AT_ONCE = 1 << 16 /* bytes; what a pipe holds */
};
static const double SECONDS_WORTH_A_THREAD = 1e-3;
/* Far longer than the pause between chunks, and so short that all workers finish together. */
static const double SECONDS_PER_CHUNK = 0.02;
static const double SECONDS_TO_EXIT = 1;

typedef struct {
    oracle_process process;
    /* The reading end of its input stays open here too, so a write never raises SIGPIPE. */
    int input[2];
    int output;
    bool has_answered;
    char line[MAX_ANSWER_SIZE];
    size_t line_size;
} server;

typedef struct {
    oracle_backend backend;
    const oracle_program *program;
    const educe_oracle_options *options;
    VEC(server) servers;
    atomic_bool any_answered;
    double seconds_per_query; /* in the last round */
    const oracle_round *round;
    size_t chunk;
} server_pool;

/* The queries from `next` to `end` on their way through one server. */
typedef struct {
    server_pool *pool;
    server *server;
    const oracle_round *round;
    size_t next, written, end; /* the first that is not answered, and not in `requests` */
    text_buffer requests;
    size_t sent;
    double until;
    bool singly;
} exchange;

static void exchange_release(exchange *talk) {
    free(talk->requests.bytes);
}

static void close_descriptor(int *fd) {
    file_close(fd);
    *fd = -1;
}

static void stop_server(server *stopped) {
    oracle_process_stop(&stopped->process);
    close_descriptor(&stopped->input[0]);
    close_descriptor(&stopped->input[1]);
    close_descriptor(&stopped->output);
    stopped->has_answered = false;
    stopped->line_size = 0;
}

static educe_status start_server(educe_job *job, const oracle_program *program, server *started) {
    int output[2];
    if (pipe2(started->input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0)
        return job_fail_errno(job, "make a pipe for", "the oracle");
    AUTO(file_close) int its_output = output[1];
    started->output = output[0];
    fcntl(started->input[1], F_SETFL, O_NONBLOCK);
    fcntl(started->output, F_SETFL, O_NONBLOCK);
    return oracle_process_start(job, &started->process, program, program->words.items,
                                started->input[0], its_output);
}

static educe_status fail_protocol(educe_job *job, const server *broken, const char *problem) {
    return job_fail(job, EDUCE_BAD_ORACLE,
                    "the oracle server wrote '%.*s' %s; it must write one line, 1 or 0, for each "
                    "line that it reads",
                    (int)broken->line_size, broken->line, problem);
}

static educe_status take_answer(educe_job *job, exchange *talk) {
    server *from = talk->server;
    while (from->line_size && strchr(" \r", from->line[from->line_size - 1]))
        from->line_size--;
    if (from->line_size != 1 || (from->line[0] != '0' && from->line[0] != '1'))
        return fail_protocol(job, from, "as an answer");
    if (talk->next == talk->written)
        return fail_protocol(job, from, "unasked");
    const oracle_round *round = talk->round;
    round->reply(job, round, talk->next++, from->line[0] == '1' ? REPLY_ACCEPTED : REPLY_REJECTED,
                 NULL);
    from->line_size = 0;
    from->has_answered = true;
    atomic_store(&talk->pool->any_answered, true);
    return EDUCE_OK;
}

/* A report that only quotes a query is forgotten. */
static bool is_reported(exchange *talk) {
    sanitizer_watch *watch = &talk->server->process.sanitizer;
    for (size_t i = talk->next; watch->headline[0] && i < talk->written; i++)
        if (!sanitizer_blames(watch, talk->round->queries[i]))
            watch->headline[0] = '\0';
    return watch->headline[0];
}

/* A report about a query is written before the answer, so it is looked for in between. */
static educe_status receive(educe_job *job, exchange *talk) {
    server *from = talk->server;
    char buffer[4 * MAX_CHUNK];
    ssize_t got = read(from->output, buffer, sizeof buffer);
    if (got == 0)
        close_descriptor(&from->output);
    oracle_process_listen(&from->process);
    if (is_reported(talk))
        return EDUCE_OK;
    for (ssize_t i = 0; i < got; i++) {
        if (buffer[i] != '\n' && from->line_size < MAX_ANSWER_SIZE) {
            from->line[from->line_size++] = buffer[i];
            continue;
        }
        TRY(take_answer(job, talk));
        talk->until = clock_seconds() + talk->pool->options->timeout;
    }
    return EDUCE_OK;
}

static bool has_more_to_send(const exchange *talk) {
    return talk->sent < talk->requests.size ||
           (talk->written < talk->end && (!talk->singly || talk->written == talk->next));
}

static educe_status write_requests(educe_job *job, exchange *talk) {
    talk->requests.size = talk->sent = 0;
    do {
        educe_string query = talk->round->queries[talk->written++];
        educe_write_json_string(text_writer(&talk->requests), talk->pool->options->encoding,
                                query.bytes, query.size);
        text_add_char(&talk->requests, '\n');
    } while (!talk->singly && talk->written < talk->end && talk->requests.size < SENT_AT_ONCE);
    return text_finish(job, &talk->requests);
}

static educe_status send_more(educe_job *job, exchange *talk) {
    if (talk->sent == talk->requests.size)
        TRY(write_requests(job, talk));
    ssize_t put = write(talk->server->input[1], talk->requests.bytes + talk->sent,
                        talk->requests.size - talk->sent);
    if (put < 0 && errno != EAGAIN && errno != EINTR)
        return job_fail_errno(job, "write to", "the oracle server");
    talk->sent += (size_t)MAX(put, 0);
    return EDUCE_OK;
}

/* Goes on until every query is answered, or the server ends, is reported or falls silent. */
static educe_status converse(educe_job *job, exchange *talk) {
    server *other = talk->server;
    if (!other->process.pid)
        TRY(start_server(job, talk->pool->program, other));
    talk->written = talk->next;
    talk->requests.size = talk->sent = 0;
    TRY(send_more(job, talk));
    talk->until = clock_seconds() + talk->pool->options->timeout;
    while (talk->next < talk->end && !other->process.ended && !is_reported(talk) &&
           clock_seconds() < talk->until) {
        TRY(oracle_round_check(job, talk->round, talk->next));
        struct pollfd watched[] = {{other->output, POLLIN, 0},
                                   {has_more_to_send(talk) ? other->input[1] : -1, POLLOUT, 0}};
        TRY(oracle_process_wait(job, &other->process, watched, COUNT_OF(watched), talk->until));
        if (watched[0].revents || other->process.ended)
            TRY(receive(job, talk));
        if (watched[1].revents)
            TRY(send_more(job, talk));
    }
    return EDUCE_OK;
}

static void ignore_reply(educe_job *job, const oracle_round *round, size_t index,
                         oracle_reply reply, const char *detail) {
    (void)job, (void)round, (void)index, (void)reply, (void)detail;
}

/* A server that fails before its first answer is broken, unless it can answer something else. */
static educe_status check_server_works(educe_job *job, const exchange *failed, bool ended,
                                       const char *detail) {
    server_pool *pool = failed->pool;
    if (failed->round->resumed || atomic_load(&pool->any_answered))
        return EDUCE_OK;
    oracle_round round = *failed->round;
    round.queries = &(educe_string){"0", !failed->round->queries[failed->next].size};
    round.reply = ignore_reply;
    AUTO(exchange_release) exchange trial = {pool, failed->server, &round, .end = 1};
    TRY(converse(job, &trial));
    if (trial.next)
        return EDUCE_OK;
    return ended ? job_fail(job, EDUCE_BAD_ORACLE,
                            "the oracle server ended before its first answer: %s", detail)
                 : job_fail(job, EDUCE_BAD_ORACLE,
                            "the oracle server gave no first answer within the time-out of %g s; "
                            "it must flush its output after each line",
                            pool->options->timeout);
}

static educe_status blame_next_query(educe_job *job, exchange *talk) {
    const oracle_process *process = &talk->server->process;
    bool had_answered = talk->server->has_answered;
    stop_server(talk->server);
    bool reported = is_reported(talk);
    if (reported && talk->written > talk->next + 1) {
        talk->singly = true;
        return EDUCE_OK;
    }
    /* A server may retire between queries. */
    if (had_answered && process->ended && !process->signal && !process->exit_status && !reported)
        return EDUCE_OK;
    char detail[PROCESS_DETAIL_SIZE];
    oracle_process_describe(process, detail);
    bool crashed = process->ended || reported;
    TRY(check_server_works(job, talk, crashed, detail));
    talk->round->reply(job, talk->round, talk->next++, crashed ? REPLY_CRASHED : REPLY_TIMED_OUT,
                       detail);
    talk->singly = false;
    return EDUCE_OK;
}

static educe_status finish_exchange(educe_job *job, exchange *talk) {
    while (talk->next < talk->end) {
        TRY(converse(job, talk));
        if (talk->next < talk->end)
            TRY(blame_next_query(job, talk));
    }
    return EDUCE_OK;
}

static educe_status run_chunk(educe_job *job, void *context, unsigned worker, size_t chunk) {
    server_pool *pool = context;
    AUTO(exchange_release)
    exchange talk = {.pool = pool,
                     .round = pool->round,
                     .server = &pool->servers.items[worker],
                     .next = chunk * pool->chunk,
                     .end = MIN((chunk + 1) * pool->chunk, pool->round->count)};
    educe_status status = finish_exchange(job, &talk);
    /* Its late answers would be taken for those of the next queries. */
    if (status != EDUCE_OK)
        stop_server(talk.server);
    return status;
}

static educe_status answer(educe_job *job, oracle_backend *backend, const oracle_round *round) {
    server_pool *pool = (server_pool *)backend;
    while (pool->servers.count < job->threads)
        TRY(VEC_PUSH(job, pool->servers, (server){.input = {-1, -1}, .output = -1}));
    bool shared = job->threads > 1 &&
                  pool->seconds_per_query * (double)round->count >= SECONDS_WORTH_A_THREAD;
    size_t parts = shared ? job->threads * CHUNKS_PER_WORKER : 1;
    pool->round = round;
    pool->chunk = MIN((round->count + parts - 1) / parts, MAX_CHUNK);
    if (shared && pool->seconds_per_query * (double)pool->chunk > SECONDS_PER_CHUNK)
        pool->chunk = (size_t)(SECONDS_PER_CHUNK / pool->seconds_per_query) + 1;
    TRY(parallel_for(job, (round->count + pool->chunk - 1) / pool->chunk, run_chunk, pool));
    pool->seconds_per_query = (clock_seconds() - round->start) / (double)round->count;
    return EDUCE_OK;
}

/* The end of their input asks the servers to finish. */
static void pool_free(oracle_backend *backend) {
    server_pool *pool = (server_pool *)backend;
    for (size_t i = 0; i < pool->servers.count; i++)
        close_descriptor(&pool->servers.items[i].input[1]);
    educe_job unheard = {0};
    double until = clock_seconds() + SECONDS_TO_EXIT;
    for (size_t i = 0; i < pool->servers.count; i++) {
        oracle_process *process = &pool->servers.items[i].process;
        while (process->pid && !process->ended && clock_seconds() < until)
            if (oracle_process_wait(&unheard, process, NULL, 0, until) != EDUCE_OK)
                break;
        stop_server(&pool->servers.items[i]);
    }
    free(pool->servers.items);
    free(pool);
}

educe_status oracle_server_new(educe_job *job, const oracle_program *program,
                               const educe_oracle_options *options, oracle_backend **out) {
    server_pool *pool;
    TRY(ALLOCATE(job, pool, 1));
    *pool = (server_pool){.backend = {answer, pool_free},
                          .program = program,
                          .options = options,
                          .seconds_per_query = SECONDS_WORTH_A_THREAD};
    *out = &pool->backend;
    return EDUCE_OK;
}
