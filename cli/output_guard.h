#ifndef CLI_OUTPUT_GUARD_H
#define CLI_OUTPUT_GUARD_H

#include "command.h"

/* Returns 0, or EXIT_TROUBLE after a message if writing `output` (which may be NULL) would replace
 * one of the inputs. */
int output_guard(const char *output, arguments inputs);

#endif
