/* The commands and their options, from which help, manual pages and completion are all made. */
#ifndef CLI_CATALOG_H
#define CLI_CATALOG_H

#include "command.h"

enum {
    CATALOG_MAX_OPTIONS = 128
};

typedef struct {
    int threads, help;
} general_settings;

typedef struct {
    const struct poptOption *items[CATALOG_MAX_OPTIONS];
    size_t count;
} option_list;

extern const char CATALOG_TAGLINE[];

/* The options that every command has, and where they are stored. */
extern struct poptOption general_options[];
extern general_settings general;

/* In the order of the help, and ending in NULL. */
const command *const *catalog_commands(void);
/* NULL if there is no such command. */
const command *catalog_find(const char *group, const char *name);

/* The visible options, with those of included tables and the general ones. */
option_list catalog_options(const command *chosen);

#endif
