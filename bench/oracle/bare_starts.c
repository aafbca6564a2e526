/* usage: bare_starts PROGRAM COUNT
 * Starts a program so many times, one after the other, with nothing that a runner could leave out.
 */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t start(char *program) {
    char *words[] = {program, NULL};
    pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (pid == 0) {
        execv(program, words);
        _exit(2);
    }
    return pid;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        int status;
        pid_t pid = start(argv[1]);
        if (pid < 0 || waitpid(pid, &status, 0) < 0 || status != 0)
            return 2;
    }
    return 0;
}
