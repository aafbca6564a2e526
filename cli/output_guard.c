#include "output_guard.h"

int output_guard(const char *output, arguments inputs) {
    for (size_t i = 0; output && i < inputs.count; i++)
        if (educe_would_replace(output, inputs.items[i]))
            return report_error("%s is an input, which the output must not replace", output);
    return 0;
}
