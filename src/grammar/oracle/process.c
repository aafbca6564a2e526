#include "grammar/oracle/process.h"

#include "base/file.h"

#include <ctype.h>
#include <dirent.h>
#include <educe/samples.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOMENT_MILLISECONDS = 50,
    MAX_GENERATIONS = 64,
    SHELL_SIGNAL_BASE = 128
};

/* Returns 0 or an errno value. The child gets default signals, whatever the host program set. */
static int spawn(pid_t *pid, const oracle_program *program, char *const *words,
                 const int streams[3]) {
    posix_spawnattr_t settings;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&settings);
    posix_spawn_file_actions_init(&actions);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&settings, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&settings, &signals);
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                            POSIX_SPAWN_SETSIGDEF);
    int problem = 0;
    for (int stream = 0; stream < 3 && !problem; stream++)
        problem = posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    if (!problem)
        problem = posix_spawn(pid, program->path, &actions, &settings, words, program->environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&settings);
    return problem;
}

educe_status oracle_process_start(educe_job *job, oracle_process *process,
                                  const oracle_program *program, char *const *words, int input,
                                  int output) {
    int errors[2];
    if (pipe2(errors, O_CLOEXEC) != 0)
        return job_fail_errno(job, "make a pipe for", "the oracle");
    fcntl(errors[0], F_SETFL, O_NONBLOCK);
    pid_t pid;
    int problem = spawn(&pid, program, words, (int[]){input, output, errors[1]});
    if (problem) {
        close(errors[0]);
        close(errors[1]);
        char reason[128];
        bool bad_script = problem == ENOEXEC || problem == ENOENT;
        return job_fail(job, EDUCE_BAD_ORACLE, "the oracle cannot start: %s: %s%s", program->path,
                        strerror_r(problem, reason, sizeof reason),
                        bad_script ? "; if it is a script, check its #! line" : "");
    }
    *process = (oracle_process){.pid = pid,
                                .exit_fd = (int)syscall(SYS_pidfd_open, pid, 0),
                                .error_fd = errors[0],
                                .held_fd = errors[1]};
    return EDUCE_OK;
}

void oracle_process_listen(oracle_process *process) {
    char buffer[1 << 16];
    ssize_t got = TEMP_FAILURE_RETRY(read(process->error_fd, buffer, sizeof buffer));
    if (got <= 0)
        return;
    sanitizer_read(&process->sanitizer, buffer, (size_t)got);
    size_t added = MIN((size_t)got, sizeof process->said);
    size_t kept = MIN(process->said_size, sizeof process->said - added);
    memmove(process->said, process->said + process->said_size - kept, kept);
    memcpy(process->said + kept, buffer + got - added, added);
    process->said_size = kept + added;
}

/* Leaves the process unreaped, so that the number of its group cannot pass to another. */
static educe_status notice_end(educe_job *job, oracle_process *process) {
    siginfo_t end = {0};
    if (waitid(P_PID, (id_t)process->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0) {
        process->ended = true;
        return job_fail(job, EDUCE_BAD_ORACLE,
                        "the oracle's exit status was lost: this program ignores SIGCHLD");
    }
    process->ended = end.si_pid != 0;
    if (process->ended)
        *(end.si_code == CLD_EXITED ? &process->exit_status : &process->signal) = end.si_status;
    return EDUCE_OK;
}

educe_status oracle_process_wait(educe_job *job, oracle_process *process, struct pollfd *watched,
                                 size_t count, double until) {
    struct pollfd all[2 + PROCESS_MAX_WATCHED] = {{process->exit_fd, POLLIN, 0},
                                                  {process->error_fd, POLLIN, 0}};
    for (size_t i = 0; i < count; i++)
        all[2 + i] = (struct pollfd){watched[i].fd, watched[i].events, 0};
    double moment = process->exit_fd < 0 ? 1 : MOMENT_MILLISECONDS;
    double left = ceil((until - clock_seconds()) * 1000);
    if (poll(all, 2 + count, (int)MAX(0, MIN(left, moment))) < 0 && errno != EINTR)
        return job_fail_errno(job, "wait for", "the oracle");
    for (size_t i = 0; i < count; i++)
        watched[i].revents = all[2 + i].revents;
    if (all[1].revents)
        oracle_process_listen(process);
    return all[0].revents || process->exit_fd < 0 ? notice_end(job, process) : EDUCE_OK;
}

static pid_t parent_of(const char *process_number) {
    char path[300], status[512] = "";
    snprintf(path, sizeof path, "/proc/%s/stat", process_number);
    AUTO(file_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, status, sizeof status - 1) <= 0)
        return 0;
    const char *name_end = strrchr(status, ')');
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

/* Reaches the children that left the group, as those of timeout(1) and setsid(1) do. Each process
 * is frozen first, so that it neither forks nor reaps meanwhile. */
static void kill_descendants(pid_t pid, int generation) {
    kill(pid, SIGSTOP);
    DIR *processes = generation < MAX_GENERATIONS ? opendir("/proc") : NULL;
    if (processes) {
        for (const struct dirent *entry; (entry = readdir(processes));)
            if (isdigit((unsigned char)entry->d_name[0]) && parent_of(entry->d_name) == pid)
                kill_descendants((pid_t)strtol(entry->d_name, NULL, 10), generation + 1);
        closedir(processes);
    }
    kill(pid, SIGKILL);
}

void oracle_process_stop(oracle_process *process) {
    if (!process->pid)
        return;
    if (!process->ended)
        kill_descendants(process->pid, 0);
    kill(-process->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(process->pid, NULL, 0));
    oracle_process_listen(process);
    file_close(&process->exit_fd);
    file_close(&process->error_fd);
    file_close(&process->held_fd);
    process->pid = 0;
}

bool oracle_process_crashed(const oracle_process *process, educe_string query) {
    int reported = process->exit_status - SHELL_SIGNAL_BASE;
    return process->signal || reported == SIGSEGV || reported == SIGABRT || reported == SIGBUS ||
           reported == SIGILL || reported == SIGFPE || reported == SIGKILL || reported == SIGTRAP ||
           sanitizer_blames(&process->sanitizer, query);
}

static educe_string last_words(const oracle_process *process) {
    const char *start = process->said, *end = start + process->said_size;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    const char *first_break = memchr(start, '\n', (size_t)(end - start));
    if (first_break && process->said_size == sizeof process->said)
        start = first_break + 1;
    return (educe_string){start, (size_t)(end - start)};
}

void oracle_process_describe(const oracle_process *process, char detail[PROCESS_DETAIL_SIZE]) {
    int size;
    if (process->sanitizer.headline[0])
        size = sprintf(detail, "%s", process->sanitizer.headline);
    else if (!process->ended)
        size = sprintf(detail, "stopped");
    else if (process->signal)
        size = sprintf(detail, "killed by signal %d", process->signal);
    else
        size = sprintf(detail, "exit status %d", process->exit_status);
    educe_string said = last_words(process);
    if (said.size)
        sprintf(detail + size, "; it said: %.*s", (int)said.size, said.bytes);
}
