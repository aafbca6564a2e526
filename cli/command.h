/* A command of the program. commands/GROUP_NAME.c defines GROUP_NAME_command. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <educe/educe.h>
#include <popt.h>

enum {
    EXIT_FOUND = 0,
    EXIT_NOTHING = 1, /* no match, or a rejected input */
    EXIT_TROUBLE = 2
};

#define AUTO(release) __attribute__((cleanup(release)))

/* Ends a command with the job's error if the call fails. */
#define CHECK(job, call)                                                                           \
    do {                                                                                           \
        if ((call) != EDUCE_OK)                                                                    \
            return report_failure(job);                                                            \
    } while (0)

/* Defines auto_TYPE, for AUTO(auto_TYPE) TYPE *variable. */
#define DEFINE_AUTO(type)                                                                          \
    __attribute__((unused)) static inline void auto_##type(type **object) {                        \
        type##_free(*object);                                                                      \
    }

typedef struct {
    const char *const *items;
    size_t count;
} arguments;

/* From a list that ends in NULL, or is NULL, such as the values of a repeated option. */
static inline arguments arguments_of(const char *const *words) {
    arguments all = {words, 0};
    while (words && words[all.count])
        all.count++;
    return all;
}

typedef struct {
    const char *group, *name;
    int rank;                   /* its place in the list of commands */
    const char *summary;        /* one line */
    const char *usage;          /* the arguments */
    const char *example;        /* whole command lines */
    struct poptOption *options; /* --help and --threads are added */
    int (*run)(educe_job *job, arguments given);
} command;

/* Both print a message and return EXIT_TROUBLE. */
int report_failure(const educe_job *job);
int report_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
