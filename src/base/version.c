#include <educe/core.h>

const char *educe_version(void) {
    return EDUCE_VERSION_TEXT;
}
