/* Manual pages, which the build saves and installs. */
#ifndef CLI_MANUAL_H
#define CLI_MANUAL_H

#include "command.h"

/* Prints the page of a command as roff, or that of the program for NULL. */
void manual_print(const command *chosen);

#endif
