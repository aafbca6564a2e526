#include "output_guard.h"

#include <sys/stat.h>

int output_guard(const char *output, arguments inputs) {
    struct stat target, input;
    if (!output || stat(output, &target) != 0 || !S_ISREG(target.st_mode))
        return 0;
    for (size_t i = 0; i < inputs.count; i++)
        if (stat(inputs.items[i], &input) == 0 && input.st_dev == target.st_dev &&
            input.st_ino == target.st_ino)
            return report_error("%s is an input, which the output must not replace", output);
    return 0;
}
