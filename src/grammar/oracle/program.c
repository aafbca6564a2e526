#include "grammar/oracle/program.h"

#include "base/file.h"
#include "base/hash.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char BLANKS[] = " \t\n";

/* Reads the quoted part that opens at `*at`. Returns false if it never closes. */
static bool read_quoted(const char **at, char **word) {
    char quote = *(*at)++;
    for (; **at != quote; (*at)++) {
        if (!**at)
            return false;
        if (quote == '"' && **at == '\\' && (*at)[1] && strchr("$`\"\\\n", (*at)[1]) &&
            *++*at == '\n')
            continue;
        *(*word)++ = **at;
    }
    (*at)++;
    return true;
}

static bool read_word(const char **at, char **word) {
    while (**at && !strchr(BLANKS, **at)) {
        if (**at == '\'' || **at == '"') {
            if (!read_quoted(at, word))
                return false;
            continue;
        }
        bool escaped = **at == '\\' && (*at)[1];
        *at += escaped;
        if (**at != '\n')
            *(*word)++ = **at;
        (*at)++;
    }
    *(*word)++ = '\0';
    return true;
}

static const char *skip_blanks(const char *at) {
    for (;; at += 2) {
        at += strspn(at, BLANKS);
        if (strncmp(at, "\\\n", 2) != 0)
            return at;
    }
}

educe_status oracle_program_split(educe_job *job, const char *command, oracle_program *program) {
    char *word;
    TRY(ARENA_ALLOCATE(job, &program->pool, word, strlen(command) + 1));
    for (const char *at = skip_blanks(command); *at; at = skip_blanks(at)) {
        TRY(VEC_PUSH(job, program->words, word));
        if (!read_word(&at, &word))
            return job_fail(job, EDUCE_BAD_INPUT, "a quote is not closed in the oracle command: %s",
                            command);
    }
    if (!program->words.count)
        return job_fail(job, EDUCE_BAD_INPUT, "the oracle command is empty");
    TRY(VEC_PUSH(job, program->words, NULL));
    program->words.count--;
    return EDUCE_OK;
}

static bool is_file(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

static bool is_executable(const char *path) {
    return is_file(path) && access(path, X_OK) == 0;
}

static educe_status search_path(educe_job *job, oracle_program *program, const char *name) {
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/usr/bin:/bin";; folder++) {
        int size = (int)strcspn(folder, ":");
        AUTO_FREE text_buffer path = {0};
        text_format(&path, "%.*s%s%s", size, folder, size ? "/" : "", name);
        TRY(text_finish(job, &path));
        if (is_executable(path.bytes))
            return ARENA_DUPLICATE(job, &program->pool, program->path, path.bytes, path.size);
        folder += size;
        if (!*folder)
            break;
    }
    return job_fail(job, EDUCE_BAD_ORACLE, "the oracle cannot start: '%s' is not found in PATH%s",
                    name,
                    is_file(name) ? "; to run the file in this folder, put ./ before it" : "");
}

educe_status oracle_program_locate(educe_job *job, oracle_program *program) {
    char *name = program->words.items[0];
    if (!strchr(name, '/'))
        return search_path(job, program, name);
    if (!is_executable(name))
        return job_fail(job, EDUCE_BAD_ORACLE, "the oracle cannot start: '%s' %s", name,
                        access(name, F_OK) == 0 ? "is not an executable file" : "does not exist");
    program->path = name;
    return EDUCE_OK;
}

/* Other files among the arguments may be logs or outputs, which change with every run. */
static bool is_script(const char *word) {
    static const char *const endings[] = {".py", ".sh",  ".js",  ".mjs", ".rb",
                                          ".pl", ".lua", ".awk", ".php", ".jar"};
    const char *ending = strrchr(word, '.');
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (strcmp(ending, endings[i]) == 0)
            return is_file(word);
    return is_executable(word);
}

static educe_status add_content(educe_job *job, const char *path, uint64_t *fingerprint) {
    AUTO(file_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    char buffer[1 << 16];
    /* A program may be run without being readable. It then adds nothing. */
    for (ssize_t got; fd >= 0 && (got = read(fd, buffer, sizeof buffer)) > 0;) {
        TRY(job_check(job));
        *fingerprint = hash_u64(*fingerprint) ^ hash_bytes(buffer, (size_t)got);
    }
    return EDUCE_OK;
}

educe_status oracle_program_fingerprint(educe_job *job, const oracle_program *program,
                                        uint64_t *fingerprint) {
    *fingerprint = 0;
    TRY(add_content(job, program->path, fingerprint));
    for (size_t i = 1; i < program->words.count; i++)
        if (is_script(program->words.items[i]))
            TRY(add_content(job, program->words.items[i], fingerprint));
    return EDUCE_OK;
}

void oracle_program_release(oracle_program *program) {
    free(program->words.items);
    arena_release(&program->pool);
    *program = (oracle_program){0};
}
