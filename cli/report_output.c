#include "report_output.h"

#include "output_guard.h"

#include <string.h>
#include <sys/stat.h>

char *report_path;

struct poptOption report_options[] = {{"report", 0, POPT_ARG_STRING, &report_path, 0,
                                       "also draw the result as a web page", "FILE.html"},
                                      POPT_TABLEEND};

int report_output_check(const char *output, arguments inputs) {
    if (!report_path)
        return 0;
    if (output && strcmp(output, report_path) == 0)
        return report_error("-o and --report name the same file");
    const char *ending = strrchr(report_path, '.');
    struct stat existing;
    if (!(ending && strncasecmp(ending, ".htm", 4) == 0) && stat(report_path, &existing) == 0 &&
        S_ISREG(existing.st_mode))
        return report_error("--report would replace %s, which is no .html file", report_path);
    return output_guard(report_path, inputs);
}
