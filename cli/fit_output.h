/* The options and the output that the commands which fit have in common. */
#ifndef CLI_FIT_OUTPUT_H
#define CLI_FIT_OUTPUT_H

#include "command.h"

#include <jansson.h>

DEFINE_AUTO(educe_fit_result)

typedef struct {
    char *path; /* for the fitted rule */
    int json;
    char *ties;
} fit_output_settings;

extern fit_output_settings fit_output;
extern struct poptOption fit_output_options[];

/* Both return 0, or EXIT_TROUBLE after a message. */
int fit_output_read_options(educe_fit_options *options);
/* Gives the rule its fitted values, and saves it if that was asked for. */
int fit_output_save(educe_job *job, const educe_fit_result *fit, educe_rule *rule);

void fit_print(const educe_fit_result *fit);
void fit_print_position(const educe_shown_position *shown);
json_t *fit_json(const educe_fit_result *fit);
json_t *fit_json_overruled(const educe_overruled_label *label, size_t arity);
/* A number where the position is one. */
json_t *fit_json_position(const char *position);

#endif
