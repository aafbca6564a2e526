/* What reaches the user's terminal: messages, progress, colour and results. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <educe/educe.h>
#include <jansson.h>
#include <stdio.h>

/* Sends the job's notices and progress to standard error, and lets Ctrl-C cancel it. */
void terminal_attach(educe_job *job);

/* Waits until something is typed, if standard input is a terminal. False after an interrupt. */
bool terminal_await_typing(void);

void terminal_clear_progress(void);

/* One line on standard error, with control characters escaped. */
void terminal_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool terminal_has_colour(FILE *stream);
educe_writer terminal_writer(FILE *stream);

/* Prints one object on standard output and releases it. NULL, for want of memory, is an error. */
int terminal_print_json(json_t *object);

/* A JSON string for any bytes: those that are not UTF-8 appear as \xHH. */
json_t *terminal_json_text(const char *bytes, size_t size);

#endif
