/* Finds the command, reads its options and runs it. */
#include "catalog.h"
#include "manual.h"
#include "output_guard.h"
#include "terminal.h"

#include <errno.h>
#include <string.h>

typedef struct {
    const char *items[CATALOG_MAX_OPTIONS];
    size_t count;
} name_list;

/* The commands of a group, or the groups for NULL. */
static name_list command_names(const char *group) {
    name_list names = {0};
    for (const command *const *each = catalog_commands(); *each; each++) {
        const char *name = group ? (*each)->name : (*each)->group;
        bool repeated = names.count && strcmp(name, names.items[names.count - 1]) == 0;
        if (!repeated && (!group || strcmp(group, (*each)->group) == 0))
            names.items[names.count++] = name;
    }
    return names;
}

static name_list option_names(const command *chosen) {
    option_list options = catalog_options(chosen);
    name_list names = {0};
    for (size_t i = 0; i < options.count; i++)
        if (options.items[i]->longName)
            names.items[names.count++] = options.items[i]->longName;
    return names;
}

static void list_commands(FILE *stream, const char *group) {
    fprintf(stream, "educe learns %s.\n\nUsage: educe GROUP COMMAND [OPTION...]\n\n",
            CATALOG_TAGLINE);
    for (const command *const *each = catalog_commands(); *each; each++)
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

static int report_bad_option(poptContext parser, int code, const command *chosen) {
    const char *given = poptBadOption(parser, POPT_BADOPTION_NOALIAS);
    if (code != POPT_ERROR_BADOPT || strncmp(given, "--", 2) != 0)
        return report_error("%s: %s", given, poptStrerror(code));
    name_list known = option_names(chosen);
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
    arguments given = arguments_of(words);
    int status = output_guard_start(chosen, given) ? EXIT_TROUBLE : chosen->run(job, given);
    terminal_clear_progress();
    return status;
}

static int run_command(const command *chosen, int argc, const char **argv) {
    struct poptOption options[] = {
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, chosen->options, 0, NULL, NULL},
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, general_options, 0, "General:", NULL},
        POPT_TABLEEND};
    argv[0] = "educe";
    poptContext parser = poptGetContext("educe", argc, argv, options, POPT_CONTEXT_NO_EXEC);
    if (!parser)
        return report_error("out of memory");
    int code = poptGetNextOpt(parser);
    int status = code < -1      ? report_bad_option(parser, code, chosen)
                 : general.help ? show_help(parser, chosen)
                                : run_job(chosen, poptGetArgs(parser), general.threads);
    poptFreeContext(parser);
    return status;
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

/* Prints what may follow the words, for the scripts in completion/. */
static int complete(int count, const char **words) {
    const command *chosen = count >= 2 ? catalog_find(words[0], words[1]) : NULL;
    if (count >= 2 && !chosen)
        return EXIT_NOTHING;
    name_list names = chosen ? option_names(chosen) : command_names(count ? words[0] : NULL);
    for (size_t i = 0; i < names.count; i++)
        printf("%s%s\n", chosen ? "--" : "", names.items[i]);
    return EXIT_FOUND;
}

static int report_unknown_group(const char *word) {
    name_list groups = command_names(NULL);
    for (size_t i = 0; i < groups.count; i++)
        if (catalog_find(groups.items[i], word))
            return report_error("unknown command '%s'; did you mean '%s %s'?", word,
                                groups.items[i], word);
    return report_unknown("command", "", word, &groups);
}

static int dispatch_in_group(int argc, const char **argv) {
    const char *group = argv[1];
    name_list names = command_names(group);
    if (!names.count)
        return report_unknown_group(group);
    if (argc == 2 || asks_for_help(argv[2])) {
        list_commands(argc > 2 ? stdout : stderr, group);
        return argc > 2 ? EXIT_FOUND : EXIT_TROUBLE;
    }
    const command *chosen = catalog_find(group, argv[2]);
    return chosen ? run_command(chosen, argc - 2, argv + 2)
                  : report_unknown("command", "", argv[2], &names);
}

static int dispatch(int argc, const char **argv) {
    if (argc < 2) {
        list_commands(stderr, NULL);
        return EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--complete") == 0)
        return complete(argc - 2, argv + 2);
    if (strcmp(argv[1], "--version") == 0)
        printf("educe %s\n", educe_version());
    else if (strcmp(argv[1], "--manual") == 0)
        manual_print(argc == 4 ? catalog_find(argv[2], argv[3]) : NULL);
    else if (asks_for_help(argv[1]))
        list_commands(stdout, NULL);
    else
        return dispatch_in_group(argc, argv);
    return EXIT_FOUND;
}

int main(int argc, const char **argv) {
    int status = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != EXIT_TROUBLE)
        return report_error("cannot write the result: %s", strerror(errno));
    return status;
}
