/* A child process in a process group of its own, so that it can be stopped with its children and
 * Ctrl-C reaches only its parent. The end of its standard error is kept for messages. */
#ifndef ORACLE_PROCESS_H
#define ORACLE_PROCESS_H

#include "grammar/oracle/program.h"
#include "grammar/oracle/sanitizer.h"

#include <poll.h>
#include <sys/types.h>

enum {
    PROCESS_MAX_WATCHED = 2,
    PROCESS_DETAIL_SIZE = 600
};

/* {0} is a process that does not run. */
typedef struct {
    pid_t pid;
    int exit_fd;  /* readable once it has ended; negative on kernels before 5.3 */
    int error_fd; /* reads its standard error */
    int held_fd;  /* the other end, kept open so that its exit wakes the parent only once */
    bool ended;
    int exit_status, signal; /* once it has ended */
    char said[400];
    size_t said_size;
    sanitizer_watch sanitizer;
} oracle_process;

/* `input` and `output` become its standard input and output. */
MUST_USE educe_status oracle_process_start(educe_job *job, oracle_process *process,
                                           const oracle_program *program, char *const *words,
                                           int input, int output);

/* Waits until it ends, one of the watched descriptors is ready or the clock reaches `until`, but
 * for no more than a moment, so that the caller can notice a cancellation. */
MUST_USE educe_status oracle_process_wait(educe_job *job, oracle_process *process,
                                          struct pollfd *watched, size_t count, double until);

/* Takes in what it has written to its standard error so far. */
void oracle_process_listen(oracle_process *process);

/* Kills whatever is left of it and its children. How it ended and what it said are kept. */
void oracle_process_stop(oracle_process *process);

/* Whether it, or a program that it ran as a shell, died of a signal or was caught by a sanitizer.
 */
bool oracle_process_crashed(const oracle_process *process, educe_string query);

/* Such as "exit status 1; it said: no module named x". */
void oracle_process_describe(const oracle_process *process, char detail[PROCESS_DETAIL_SIZE]);

#endif
