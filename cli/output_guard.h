/* No output replaces an input, or another output. The guard reads a command's table of options, so
 * a command need not call it:
 * - the values of --output and --report are outputs;
 * - the arguments, standard input, and the value of each option whose placeholder is FILE, PATH,
 *   INDEX, RULE, GRAMMAR, SAMPLES, LABELS or DATA are inputs, a folder with the files in it;
 * - so is every word of an option whose placeholder is COMMAND. */
#ifndef CLI_OUTPUT_GUARD_H
#define CLI_OUTPUT_GUARD_H

#include "command.h"

/* Both return 0, or EXIT_TROUBLE after a message. */

/* Before the command runs. Also refuses an output that cannot be written, since the work may take
 * hours. The arguments must last until the command ends. */
int output_guard_start(const command *chosen, arguments given);

/* For an output whose name the command makes up. */
int output_guard_check(const char *output);

/* For an argument that the command adds to, such as a file of answers. It is one of the pointers in
 * `given`, and must be no other input. */
int output_guard_check_update(const char *argument);

#endif
