#include "report_output.h"

char *report_path;

struct poptOption report_options[] = {{"report", 0, POPT_ARG_STRING, &report_path, 0,
                                       "also draw the result as a web page", "FILE.html"},
                                      POPT_TABLEEND};
