#include "report_output.h"

#include "output_guard.h"

char *report_path;

struct poptOption report_options[] = {{"report", 0, POPT_ARG_STRING, &report_path, 0,
                                       "also draw the result as a web page", "FILE.html"},
                                      POPT_TABLEEND};

int report_output_check(const char *output, arguments inputs) {
    (void)output;
    return output_guard(report_path, inputs);
}
