#include "terminal.h"

#include "command.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGE_BLOCK = 64 << 10,
    UNNOTICED_MS = 100 /* a delay that nobody at a keyboard minds */
};

static educe_job *running_job;
static atomic_bool interrupted;
static bool progress_shown;
static int output_errno;

static void interrupt(int signal_number) {
    (void)signal_number;
    interrupted = true;
    educe_job_cancel(running_job);
}

/* A signal ends only a read that has begun, and a prompt is shown before that. */
bool terminal_await_typing(void) {
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    while (!interrupted && isatty(STDIN_FILENO) && poll(&input, 1, UNNOTICED_MS) == 0)
        continue;
    return !interrupted;
}

/* stdio would split a large block in two, and file systems take whole aligned ones much faster. It
 * still gets whatever could not be written, so that the stream remembers a failure. */
static bool write_block(FILE *stream, const char *bytes, size_t size) {
    bool direct = size >= LARGE_BLOCK && stream == stdout;
    if (direct && fflush(stream) != 0)
        return false;
    ssize_t put = direct ? write(STDOUT_FILENO, bytes, size) : 0;
    if (put < 0 && errno == EINTR)
        return false;
    size_t done = put < 0 ? 0 : (size_t)put;
    return fwrite(bytes + done, 1, size - done, stream) == size - done;
}

static bool write_stream(void *stream, const char *bytes, size_t size) {
    terminal_clear_progress();
    bool written = write_block(stream, bytes, size);
    if (!written && stream == stdout)
        output_errno = errno;
    return written;
}

educe_writer terminal_writer(FILE *stream) {
    return (educe_writer){write_stream, stream};
}

void terminal_clear_progress(void) {
    flockfile(stderr);
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
    funlockfile(stderr);
}

static bool show_progress(void *user, const char *stage, uint64_t done, uint64_t total) {
    (void)user;
    flockfile(stderr);
    if (total)
        fprintf(stderr, "\r\033[K%s: %.0f%%", stage, 100.0 * (double)done / (double)total);
    else
        fprintf(stderr, "\r\033[K%s: %" PRIu64, stage, done);
    progress_shown = true;
    funlockfile(stderr);
    return true;
}

static void show_notice(void *user, const char *message) {
    (void)user;
    terminal_say("educe: %s", message);
}

static bool takes_escapes(FILE *stream) {
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

void terminal_attach(educe_job *job) {
    running_job = job;
    educe_job_set_notice(job, show_notice, NULL);
    if (takes_escapes(stderr))
        educe_job_set_progress(job, show_progress, NULL);
    /* A second signal ends the process at once. */
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* as it is under nohup */
        sigaction(SIGHUP, &action, NULL);
    /* A limit on file sizes is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    /* If the parent ignored it, the exit status of an oracle would be lost. */
    signal(SIGCHLD, SIG_DFL);
}

static void say(const char *prefix, const char *format, va_list values) {
    char message[4096];
    vsnprintf(message, sizeof message, format, values);
    terminal_clear_progress();
    fputs(prefix, stderr);
    for (char *rest = message; rest;) {
        const char *line = strsep(&rest, "\n");
        educe_write_printable(terminal_writer(stderr), line, strlen(line));
        fputc('\n', stderr);
    }
}

void terminal_say(const char *format, ...) {
    va_list values;
    va_start(values, format);
    say("", format, values);
    va_end(values);
}

int report_error(const char *format, ...) {
    va_list values;
    va_start(values, format);
    say(terminal_has_colour(stderr) ? "\033[1;31meduce:\033[0m " : "educe: ", format, values);
    va_end(values);
    return EXIT_TROUBLE;
}

int report_failure(const educe_job *job) {
    if (output_errno)
        return report_error("cannot write the result: %s", strerror(output_errno));
    return report_error("%s", educe_job_error(job)->message);
}

bool terminal_has_colour(FILE *stream) {
    const char *refused = getenv("NO_COLOR");
    return !(refused && *refused) && takes_escapes(stream);
}

int terminal_print_json(json_t *object) {
    if (!object)
        return report_error("out of memory");
    terminal_clear_progress();
    int failed = json_dumpf(object, stdout, JSON_REAL_PRECISION(12));
    json_decref(object);
    putchar('\n');
    return failed ? report_error("cannot write the result") : EXIT_FOUND;
}

json_t *terminal_json_text(const char *bytes, size_t size) {
    json_t *text = json_stringn(bytes, size);
    if (text)
        return text;
    char *escaped = NULL;
    size_t escaped_size = 0;
    FILE *stream = open_memstream(&escaped, &escaped_size);
    if (!stream)
        return NULL;
    bool written = educe_write_printable(terminal_writer(stream), bytes, size);
    if (fclose(stream) == 0 && written)
        text = json_stringn(escaped, escaped_size);
    free(escaped);
    return text;
}
