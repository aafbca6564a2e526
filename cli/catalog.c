#include "catalog.h"

#include <stdlib.h>
#include <string.h>

#define COMMAND(name) extern const command name##_command;
#include "commands.def"
#undef COMMAND

const char CATALOG_TAGLINE[] = "exact, readable descriptions of sequences from a few examples";

general_settings general;

struct poptOption general_options[] = {
    {"threads", 0, POPT_ARG_INT, &general.threads, 0, "use at most N threads", "N"},
    {"help", 'h', POPT_ARG_NONE, &general.help, 0, "show this help", NULL},
    POPT_TABLEEND};

static int by_rank(const void *a, const void *b) {
    const command *first = *(const command *const *)a, *second = *(const command *const *)b;
    int groups = strcmp(second->group, first->group);
    return groups ? groups : first->rank - second->rank;
}

const command *const *catalog_commands(void) {
    static const command *commands[] = {
#define COMMAND(name) &name##_command,
#include "commands.def"
#undef COMMAND
        NULL};
    qsort(commands, sizeof commands / sizeof commands[0] - 1, sizeof commands[0], by_rank);
    return commands;
}

const command *catalog_find(const char *group, const char *name) {
    for (const command *const *each = catalog_commands(); *each; each++)
        if (strcmp(group, (*each)->group) == 0 && strcmp(name, (*each)->name) == 0)
            return *each;
    return NULL;
}

static void collect_options(const struct poptOption *option, option_list *list) {
    for (; option->longName || option->shortName || option->arg; option++) {
        if ((option->argInfo & POPT_ARG_MASK) == POPT_ARG_INCLUDE_TABLE)
            collect_options(option->arg, list);
        else if (!(option->argInfo & POPT_ARGFLAG_DOC_HIDDEN) && list->count < CATALOG_MAX_OPTIONS)
            list->items[list->count++] = option;
    }
}

option_list catalog_options(const command *chosen) {
    option_list list = {0};
    collect_options(chosen->options, &list);
    collect_options(general_options, &list);
    return list;
}
