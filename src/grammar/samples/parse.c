/* Cuts the content of a file into samples: as a whole, by lines, or as JSON Lines. */
#include "grammar/samples/samples.h"

#include <jansson.h>
#include <utf8proc.h>

static bool starts_with(educe_string text, const char *prefix) {
    return text.size >= strlen(prefix) && memcmp(text.bytes, prefix, strlen(prefix)) == 0;
}

static educe_string without_byte_order_mark(educe_string text) {
    return starts_with(text, "\xef\xbb\xbf") ? (educe_string){text.bytes + 3, text.size - 3} : text;
}

/* The likely cause, for files that would otherwise fail at their first byte. */
static const char *foreign_form(educe_string content) {
    if (starts_with(content, "\xff\xfe") || starts_with(content, "\xfe\xff"))
        return "the file is UTF-16; save it as UTF-8";
    if (starts_with(content, "\x1f\x8b") || starts_with(content, "\x28\xb5\x2f\xfd"))
        return "the file is compressed; unpack it first";
    return NULL;
}

static bool is_blank(educe_string line) {
    for (size_t i = 0; i < line.size; i++)
        if (line.bytes[i] != ' ' && line.bytes[i] != '\t')
            return false;
    return true;
}

/* Turns each code point U+00bb of valid UTF-8 into the byte b. */
static educe_status append_as_bytes(educe_job *job, educe_samples *samples, educe_string text,
                                    educe_sample_origin origin) {
    AUTO_FREE char *bytes = NULL;
    TRY(ALLOCATE(job, bytes, text.size + 1));
    size_t size = 0;
    for (size_t at = 0; at < text.size;) {
        utf8proc_int32_t code;
        at += (size_t)utf8proc_iterate((const uint8_t *)text.bytes + at,
                                       (utf8proc_ssize_t)(text.size - at), &code);
        if (code > UINT8_MAX)
            return job_fail_at(job, EDUCE_BAD_INPUT, origin.file, origin.line, 0,
                               "U+%04X is no byte: in JSON the bytes are U+0000 to U+00FF",
                               (unsigned)code);
        bytes[size++] = (char)code;
    }
    return samples_append(job, samples, (educe_string){bytes, size}, origin);
}

static educe_status append_json(educe_job *job, educe_samples *samples, educe_string line,
                                educe_sample_origin origin) {
    if (is_blank(line))
        return EDUCE_OK;
    json_error_t problem;
    json_auto_t *value =
        json_loadb(line.bytes, line.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, &problem);
    if (!value)
        return job_fail_at(job, EDUCE_BAD_INPUT, origin.file, origin.line,
                           (uint64_t)MAX(problem.column, 0), "expected one JSON string a line: %s",
                           problem.text);
    if (!json_is_string(value))
        return job_fail_at(job, EDUCE_BAD_INPUT, origin.file, origin.line, 0,
                           "expected a JSON string; to take each line as it stands, use --lines");
    educe_string text = {json_string_value(value), json_string_length(value)};
    return samples->encoding == EDUCE_ENCODING_BYTES ? append_as_bytes(job, samples, text, origin)
                                                     : samples_append(job, samples, text, origin);
}

static educe_status append_lines(educe_job *job, educe_samples *samples, const char *name,
                                 educe_string content, educe_sample_format format) {
    /* A lone CR ends lines only in a file that has no LF. */
    char line_end = memchr(content.bytes, '\n', content.size) ? '\n' : '\r';
    educe_sample_origin origin = {name, 1};
    for (size_t at = 0; at < content.size; origin.line++) {
        TRY(job_check(job));
        educe_string line = {content.bytes + at, content.size - at};
        const char *end = memchr(line.bytes, line_end, line.size);
        if (end)
            line.size = (size_t)(end - line.bytes);
        at += line.size + 1;
        if (line.size && line.bytes[line.size - 1] == '\r')
            line.size--;
        educe_status status = format == EDUCE_SAMPLES_JSONL
                                  ? append_json(job, samples, line, origin)
                                  : samples_append(job, samples, line, origin);
        TRY(samples_skip_if_unusable(job, samples, status));
    }
    return EDUCE_OK;
}

educe_status samples_parse(educe_job *job, educe_samples *samples, const char *name,
                           educe_string content, educe_sample_format format) {
    const char *kept_name;
    TRY(ARENA_DUPLICATE(job, &samples->pool, kept_name, name, strlen(name)));
    bool is_text = samples->encoding == EDUCE_ENCODING_TEXT || format == EDUCE_SAMPLES_JSONL;
    if (is_text && foreign_form(content))
        return job_fail_at(job, EDUCE_BAD_INPUT, name, 0, 0, "%s", foreign_form(content));
    if (format != EDUCE_SAMPLES_FILES)
        return append_lines(job, samples, kept_name, without_byte_order_mark(content), format);
    return samples_append(job, samples, is_text ? without_byte_order_mark(content) : content,
                          (educe_sample_origin){kept_name, 0});
}
