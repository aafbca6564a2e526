/* Finds the command, reads its options and runs it. */
#include "command.h"
#include "terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define COMMAND(name) extern const command name##_command;
#include "commands.def"
#undef COMMAND

enum {
    MAX_NAMES = 128
};

static const command *commands[] = {
#define COMMAND(name) &name##_command,
#include "commands.def"
#undef COMMAND
    NULL};
static const size_t command_count = sizeof commands / sizeof commands[0] - 1;

typedef struct {
    const char *items[MAX_NAMES];
    size_t count;
} name_list;

static int by_rank(const void *a, const void *b) {
    const command *first = *(const command *const *)a, *second = *(const command *const *)b;
    int groups = strcmp(second->group, first->group);
    return groups ? groups : first->rank - second->rank;
}

static void list_commands(FILE *stream, const char *group) {
    fputs("educe learns exact, readable descriptions of sequences from a few examples.\n\n"
          "Usage: educe GROUP COMMAND [OPTION...]\n\n",
          stream);
    for (const command **each = commands; *each; each++)
        if (!group || strcmp(group, (*each)->group) == 0)
            fprintf(stream, "  %s %-*s %s\n", (*each)->group, 17 - (int)strlen((*each)->group),
                    (*each)->name, (*each)->summary);
    fputs("\nEach command has --help, with an example.\n", stream);
}

static int report_unknown(const char *kind, const char *prefix, const char *word,
                          const name_list *known) {
    int nearest = educe_suggest(word, known->items, known->count);
    if (nearest < 0)
        return report_error("unknown %s '%s%s'; --help lists them", kind, prefix, word);
    return report_error("unknown %s '%s%s'; did you mean '%s%s'?", kind, prefix, word, prefix,
                        known->items[nearest]);
}

static void collect_options(const struct poptOption *option, name_list *names) {
    for (; option->longName || option->shortName || option->arg; option++) {
        if ((option->argInfo & POPT_ARG_MASK) == POPT_ARG_INCLUDE_TABLE)
            collect_options(option->arg, names);
        else if (option->longName && names->count < MAX_NAMES)
            names->items[names->count++] = option->longName;
    }
}

static int report_bad_option(poptContext parser, int code, const struct poptOption *options) {
    const char *given = poptBadOption(parser, POPT_BADOPTION_NOALIAS);
    if (code != POPT_ERROR_BADOPT || strncmp(given, "--", 2) != 0)
        return report_error("%s: %s", given, poptStrerror(code));
    name_list known = {0};
    collect_options(options, &known);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(given + 2, "="), given + 2);
    return report_unknown("option", "--", name, &known);
}

static int show_help(poptContext parser, const command *chosen) {
    char usage[256];
    snprintf(usage, sizeof usage, "%s %s %s", chosen->group, chosen->name, chosen->usage);
    poptSetOtherOptionHelp(parser, usage);
    printf("%s\n\n", chosen->summary);
    poptPrintHelp(parser, stdout, 0);
    fputs("\nExample:\n", stdout);
    for (const char *line = chosen->example; *line;) {
        int size = (int)strcspn(line, "\n");
        printf("  %.*s\n", size, line);
        line += size + (line[size] == '\n');
    }
    return EXIT_FOUND;
}

static int run_job(const command *chosen, const char *const *words, int threads) {
    if (threads < 0)
        return report_error("--threads cannot be negative");
    /* Static, because a signal may still cancel it while the process ends. */
    static educe_job *job;
    job = educe_job_new();
    if (!job)
        return report_error("out of memory");
    educe_job_set_threads(job, (unsigned)threads);
    terminal_attach(job);
    arguments given = {words, 0};
    while (words && words[given.count])
        given.count++;
    int status = chosen->run(job, given);
    terminal_clear_progress();
    return status;
}

static int run_command(const command *chosen, int argc, const char **argv) {
    int threads = 0, help = 0;
    struct poptOption general[] = {
        {"threads", 0, POPT_ARG_INT, &threads, 0, "use at most N threads", "N"},
        {"help", 'h', POPT_ARG_NONE, &help, 0, "show this help", NULL},
        POPT_TABLEEND};
    struct poptOption options[] = {
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, chosen->options, 0, NULL, NULL},
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, general, 0, "General:", NULL},
        POPT_TABLEEND};
    argv[0] = "educe";
    poptContext parser = poptGetContext("educe", argc, argv, options, POPT_CONTEXT_NO_EXEC);
    if (!parser)
        return report_error("out of memory");
    int code = poptGetNextOpt(parser);
    int status = code < -1 ? report_bad_option(parser, code, options)
                 : help    ? show_help(parser, chosen)
                           : run_job(chosen, poptGetArgs(parser), threads);
    poptFreeContext(parser);
    return status;
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int dispatch(int argc, const char **argv) {
    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        printf("educe %s\n", educe_version());
        return EXIT_FOUND;
    }
    if (argc < 2 || asks_for_help(argv[1])) {
        list_commands(argc < 2 ? stderr : stdout, NULL);
        return argc < 2 ? EXIT_TROUBLE : EXIT_FOUND;
    }
    name_list groups = {0}, names = {0};
    for (const command **each = commands; *each; each++) {
        groups.items[groups.count++] = (*each)->group;
        if (strcmp(argv[1], (*each)->group) != 0)
            continue;
        if (argc > 2 && strcmp(argv[2], (*each)->name) == 0)
            return run_command(*each, argc - 2, argv + 2);
        names.items[names.count++] = (*each)->name;
    }
    if (!names.count)
        return report_unknown("command", "", argv[1], &groups);
    if (argc > 2 && !asks_for_help(argv[2]))
        return report_unknown("command", "", argv[2], &names);
    list_commands(argc > 2 ? stdout : stderr, argv[1]);
    return argc > 2 ? EXIT_FOUND : EXIT_TROUBLE;
}

int main(int argc, const char **argv) {
    qsort(commands, command_count, sizeof commands[0], by_rank);
    int status = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != EXIT_TROUBLE)
        return report_error("cannot write the result: %s", strerror(errno));
    return status;
}
