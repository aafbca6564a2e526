#include "grammar/oracle/sanitizer.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

/* As in "==12==ERROR: AddressSanitizer: heap-use-after-free on address". */
static const char *named_report(const char *line) {
    static const char *const openings[] = {"ERROR: ", "WARNING: ", "SUMMARY: "};
    const char *name = strstr(line, "Sanitizer: ");
    while (name && name > line && isalpha((unsigned char)name[-1]))
        name--;
    for (size_t i = 0; name && i < COUNT_OF(openings); i++) {
        size_t size = strlen(openings[i]);
        if ((size_t)(name - line) >= size && memcmp(name - size, openings[i], size) == 0)
            return name;
    }
    return NULL;
}

/* As in "parse.c:3:17: runtime error: signed integer overflow". Interpreters use the same words,
 * so it must be one of the faults that UndefinedBehaviorSanitizer knows. */
static const char *undefined_behaviour(const char *line) {
    static const char opening[] = ": runtime error: ";
    static const char *const faults[] = {"integer overflow",   "out of bounds for type",
                                         "null pointer",       "misaligned address",
                                         "insufficient space", "shift exponent",
                                         "left shift of",      "in type '",
                                         "for type '",         "of type '",
                                         "from type '",        "overflowed to",
                                         "execution reached",  "variable length array bound",
                                         "passing zero to",    "incorrect function type"};
    const char *report = strstr(line, opening);
    if (!report)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (strstr(report, faults[i]))
            return report + strlen(": ");
    /* Any language may divide by zero, so that counts only in the source of C or C++. */
    bool in_c =
        strstr(line, ".c:") || strstr(line, ".cc:") || strstr(line, ".cpp:") || strstr(line, ".h:");
    return in_c && strstr(report, "division by zero") ? report + strlen(": ") : NULL;
}

static void end_line(sanitizer_watch *watch) {
    watch->line[watch->line_size] = '\0';
    watch->line_size = 0;
    const char *report = named_report(watch->line);
    if (!report)
        report = undefined_behaviour(watch->line);
    if (!report)
        return;
    const char *address = strstr(report, " on ");
    size_t size = address ? (size_t)(address - report) : strcspn(report, ";\r\033");
    snprintf(watch->headline, sizeof watch->headline, "%.*s", (int)size, report);
}

void sanitizer_read(sanitizer_watch *watch, const char *bytes, size_t size) {
    for (const char *end = bytes + size; bytes < end && !watch->headline[0];) {
        const char *line_end = memchr(bytes, '\n', (size_t)(end - bytes));
        size_t kept = MIN((size_t)((line_end ? line_end : end) - bytes),
                          sizeof watch->line - 1 - watch->line_size);
        memcpy(watch->line + watch->line_size, bytes, kept);
        watch->line_size += kept;
        if (line_end)
            end_line(watch);
        bytes = line_end ? line_end + 1 : end;
    }
}

/* A quotation may be cut short or run on, so only the beginning is compared. */
bool sanitizer_blames(const sanitizer_watch *watch, educe_string query) {
    size_t size = MIN(strlen(watch->headline), strlen("AddressSanitizer: "));
    return size && !(query.size && memmem(query.bytes, query.size, watch->headline, size));
}

static const char *const SETTINGS[] = {
    "ASAN_OPTIONS=abort_on_error=1", "LSAN_OPTIONS=abort_on_error=1",
    "MSAN_OPTIONS=abort_on_error=1", "TSAN_OPTIONS=abort_on_error=1:halt_on_error=1",
    "UBSAN_OPTIONS=abort_on_error=1:halt_on_error=1"};

/* Of two values for an option, a sanitizer takes the later. */
educe_status sanitizer_environment(educe_job *job, arena *pool, char ***environment) {
    size_t inherited = 0, count = COUNT_OF(SETTINGS);
    while (environ && environ[inherited])
        inherited++;
    char **entries;
    TRY(ARENA_ALLOCATE(job, pool, entries, count + inherited + 1));
    memcpy(entries, SETTINGS, sizeof SETTINGS);
    for (size_t i = 0; i < inherited; i++) {
        size_t name_size = strcspn(environ[i], "=") + 1, own = 0;
        while (own < COUNT_OF(SETTINGS) && strncmp(SETTINGS[own], environ[i], name_size) != 0)
            own++;
        AUTO_FREE text_buffer entry = {0};
        if (own < COUNT_OF(SETTINGS))
            text_format(&entry, "%s:%s", SETTINGS[own], environ[i] + name_size);
        else
            text_add_string(&entry, environ[i]);
        TRY(text_finish(job, &entry));
        char **slot = &entries[own < COUNT_OF(SETTINGS) ? own : count++];
        TRY(ARENA_DUPLICATE(job, pool, *slot, entry.bytes, entry.size));
    }
    *environment = entries;
    return EDUCE_OK;
}
