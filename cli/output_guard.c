#include "output_guard.h"

#include "catalog.h"

#include <errno.h>
#include <fts.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum {
    ROLE_NONE,
    ROLE_OUTPUT,
    ROLE_INPUT,
    ROLE_COMMAND
} option_role;

static option_list options;
static arguments operands;

static bool is_among(const char *word, const char *const *words) {
    while (word && *words && strcmp(word, *words) != 0)
        words++;
    return word && *words;
}

static option_role role_of(const struct poptOption *option) {
    static const char *const OUTPUTS[] = {"output", "report", NULL};
    static const char *const FILES[] = {"FILE",    "PATH",   "INDEX", "RULE", "GRAMMAR",
                                        "SAMPLES", "LABELS", "DATA",  NULL};
    const char *placeholder = option->argDescrip ? option->argDescrip : "";
    if (is_among(option->longName, OUTPUTS))
        return strcmp(placeholder, "FOLDER") == 0 ? ROLE_NONE : ROLE_OUTPUT;
    if (strcmp(placeholder, "COMMAND") == 0)
        return ROLE_COMMAND;
    return is_among(placeholder, FILES) ? ROLE_INPUT : ROLE_NONE;
}

static arguments values_of(const struct poptOption *option) {
    unsigned kind = option->argInfo & POPT_ARG_MASK;
    if (kind == POPT_ARG_ARGV && option->arg)
        return arguments_of(*(const char *const **)option->arg);
    const char *const *value = option->arg;
    return (arguments){value, kind == POPT_ARG_STRING && value && *value};
}

/* As samples are read: through links, and without hidden entries. */
static bool replaces_in_folder(const char *output, const char *folder) {
    char *roots[] = {(char *)folder, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    bool found = false;
    for (FTSENT *entry; walk && !found && (entry = fts_read(walk));) {
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else
            found = entry->fts_info == FTS_F && educe_would_replace(output, entry->fts_path);
    }
    if (walk)
        fts_close(walk);
    return found;
}

static bool replaces_path(const char *output, const char *path) {
    struct stat info;
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        return access(output, F_OK) == 0 && replaces_in_folder(output, path);
    return educe_would_replace(output, path);
}

/* A word of a command names a file, or a program on the PATH. */
static bool replaces_word(const char *output, const char *word, size_t size) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)size, word);
    if (educe_would_replace(output, path))
        return true;
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        size_t length = strcspn(folder, ":");
        snprintf(path, sizeof path, "%.*s/%.*s", (int)length, folder, (int)size, word);
        if (access(path, X_OK) == 0 && educe_would_replace(output, path))
            return true;
        folder += length + (folder[length] == ':');
    }
    return false;
}

/* A word is tried whole and in pieces, since it may be --script=FILE or a command for a shell. */
static bool replaces_in_command(const char *output, const char *line) {
    const char **words = NULL;
    int count = 0;
    if (poptParseArgvString(line, &count, &words) != 0)
        return false;
    bool found = false;
    for (int i = 0; i < count && !found; i++) {
        found = replaces_word(output, words[i], strlen(words[i]));
        for (const char *piece = words[i]; *piece && !found;) {
            size_t size = strcspn(piece, " \t\n'\"=;|&<>()`");
            found = size && replaces_word(output, piece, size);
            piece += size + (piece[size] != '\0');
        }
    }
    free((void *)words);
    return found;
}

static int refuse(const char *output) {
    return report_error(
        "saving would replace %s, which is an input; an output must not replace one", output);
}

/* `own` is the option that names the output, if one does. */
static int check(const char *output, const struct poptOption *own) {
    if (educe_would_replace(output, "-"))
        return refuse(output);
    for (size_t i = 0; i < operands.count; i++)
        if (operands.items[i] != output && replaces_path(output, operands.items[i]))
            return refuse(output);
    for (size_t i = 0; i < options.count; i++) {
        const struct poptOption *option = options.items[i];
        option_role role = option == own ? ROLE_NONE : role_of(option);
        arguments values = role == ROLE_NONE ? (arguments){0} : values_of(option);
        for (size_t k = 0; k < values.count; k++) {
            if (role == ROLE_OUTPUT && educe_would_replace(output, values.items[k]))
                return report_error("two outputs name the same file, %s", output);
            if ((role == ROLE_INPUT && replaces_path(output, values.items[k])) ||
                (role == ROLE_COMMAND && replaces_in_command(output, values.items[k])))
                return refuse(output);
        }
    }
    return 0;
}

static int check_writable(const char *path) {
    if (strcmp(path, "-") == 0)
        return 0;
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (exists && S_ISDIR(existing.st_mode))
        return report_error("cannot write %s: it is a folder", path);
    /* A descriptor may be written whoever owns what lies behind it. */
    if (exists && !educe_would_replace(path, path))
        return 0;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    if (access(exists ? path : dirname(folder), W_OK) != 0)
        return report_error("cannot write %s: %s", path, strerror(errno));
    return 0;
}

/* The shell's pattern in `--report *.log` must not cost the first log. */
static int check_web_page(const char *path) {
    const char *ending = strrchr(path, '.');
    bool is_page = ending && strncasecmp(ending, ".htm", 4) == 0;
    if (!is_page && access(path, F_OK) == 0 && educe_would_replace(path, path))
        return report_error("--report would replace %s, which is no .html file", path);
    return 0;
}

int output_guard_start(const command *chosen, arguments given) {
    options = catalog_options(chosen);
    operands = given;
    for (size_t i = 0; i < options.count; i++) {
        const struct poptOption *option = options.items[i];
        arguments paths = role_of(option) == ROLE_OUTPUT ? values_of(option) : (arguments){0};
        for (size_t k = 0; k < paths.count; k++)
            if ((strcmp(option->longName, "report") == 0 && check_web_page(paths.items[k])) ||
                check(paths.items[k], option) || check_writable(paths.items[k]))
                return EXIT_TROUBLE;
    }
    return 0;
}

int output_guard_check(const char *output) {
    return check(output, NULL);
}

int output_guard_check_update(const char *argument) {
    return check(argument, NULL) || check_writable(argument) ? EXIT_TROUBLE : 0;
}
