/* A trace's attributes may follow its events, so those wait until it is closed. */
#include "rule/sequence/input/xes.h"

#include "base/text.h"

#include <expat.h>

enum {
    XML_BYTES = 64 << 10,
    DEEPEST = 64, /* attributes of attributes below this are passed over */
    LARGEST_TRACE = 1 << 30,
    LARGEST_TAG = 64 << 20
};

/* What an open element is. */
typedef enum {
    OUTSIDE,
    LOG,
    TRACE,
    EVENT,
    CONTAINER,
    LIST,
    VALUES, /* of a list */
    IGNORED
} element;

struct seq_xes {
    XML_Parser parser;
    const char *name;
    educe_job *job; /* of the call in progress */
    educe_status status;
    element open[DEEPEST];
    size_t depth;
    uint64_t fed;

    text_buffer *target;            /* one of the next two */
    text_buffer events, attributes; /* of the open trace: lines without braces, and members */
    text_buffer lines;
    size_t taken; /* of `lines` */
    bool ended;
};

/* Jansson would allocate several times for each attribute. */
static void add_escaped(text_buffer *to, const char *text) {
    while (*text) {
        size_t plain = 0;
        while ((uint8_t)text[plain] >= ' ' && text[plain] != '"' && text[plain] != '\\')
            plain++;
        text_add(to, text, plain);
        text += plain;
        if (*text)
            text_format(to, (uint8_t)*text < ' ' ? "\\u%04x" : "\\%c", *text);
        text += *text != '\0';
    }
}

static const char *find_attribute(const XML_Char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, name) == 0)
            return attributes[1];
    return "";
}

static element innermost(const seq_xes *xes) {
    return xes->depth < DEEPEST ? xes->open[xes->depth] : IGNORED;
}

static element open_attribute(seq_xes *xes, element parent, const char *tag,
                              const XML_Char **attributes) {
    text_buffer *to = xes->target;
    if (to->size && !strchr("\n[{", to->bytes[to->size - 1]))
        text_add_char(to, ',');
    if (parent != LIST && parent != VALUES) {
        text_add_string(to, parent == TRACE ? "\"case:" : "\"");
        add_escaped(to, find_attribute(attributes, "key"));
        text_add_string(to, "\":");
    }
    bool list = strcmp(tag, "list") == 0;
    if ((list || strcmp(tag, "container") == 0) && xes->depth + 1 < DEEPEST) {
        text_add_char(to, list ? '[' : '{');
        return list ? LIST : CONTAINER;
    }
    text_add_char(to, '"');
    add_escaped(to, find_attribute(attributes, "value"));
    text_add_char(to, '"');
    return IGNORED;
}

static void stop(seq_xes *xes, educe_status status, const char *message) {
    xes->status = job_fail_at(xes->job, status, xes->name, XML_GetCurrentLineNumber(xes->parser), 0,
                              "%s", message);
    XML_StopParser(xes->parser, XML_FALSE);
}

static element open_element(seq_xes *xes, const char *tag, const XML_Char **attributes) {
    element parent = innermost(xes);
    if (parent == OUTSIDE && strcmp(tag, "log") != 0)
        stop(xes, EDUCE_BAD_INPUT, "this is XML but not XES, which starts with <log>");
    if (parent == OUTSIDE)
        return LOG;
    if ((parent == LOG || parent == TRACE) && strcmp(tag, "event") == 0) {
        xes->target = &xes->events;
        return EVENT;
    }
    if (parent == LOG || parent == IGNORED)
        return parent == LOG && strcmp(tag, "trace") == 0 ? TRACE : IGNORED;
    if (parent == LIST && strcmp(tag, "values") == 0)
        return VALUES;
    if (parent == TRACE)
        xes->target = &xes->attributes;
    return open_attribute(xes, parent, tag, attributes);
}

static void write_events(seq_xes *xes) {
    const text_buffer *events = &xes->events, *attributes = &xes->attributes;
    for (size_t at = 0, size; at < events->size; at += size + 1) {
        size = strcspn(events->bytes + at, "\n");
        text_add_string(&xes->lines, at ? "{" : " {");
        text_add(&xes->lines, events->bytes + at, size);
        text_add(&xes->lines, ",", size && attributes->size);
        text_add(&xes->lines, attributes->bytes, attributes->size);
        text_add_string(&xes->lines, "}\n");
        if (xes->lines.size > LARGEST_TRACE)
            break;
    }
    xes->events.size = xes->attributes.size = 0;
}

static void check_size(seq_xes *xes) {
    if (xes->events.size + xes->attributes.size + xes->lines.size > LARGEST_TRACE)
        stop(xes, EDUCE_LIMIT, "this trace is larger than the limit of 1 GiB");
}

static void XMLCALL on_start(void *user, const XML_Char *name, const XML_Char **attributes) {
    seq_xes *xes = user;
    const char *colon = strchr(name, ':');
    element opened = open_element(xes, colon ? colon + 1 : name, attributes);
    if (opened == TRACE)
        write_events(xes); /* those that stand outside any trace */
    if (++xes->depth < DEEPEST)
        xes->open[xes->depth] = opened;
    check_size(xes);
}

static void XMLCALL on_end(void *user, const XML_Char *name) {
    (void)name;
    seq_xes *xes = user;
    element closed = innermost(xes);
    xes->depth--;
    if (closed == TRACE || closed == LOG)
        write_events(xes);
    else if (closed == EVENT || closed == LIST || closed == CONTAINER)
        text_add_char(xes->target, closed == EVENT ? '\n' : closed == LIST ? ']' : '}');
    check_size(xes);
}

/* Programs on Windows declare encodings that expat does not know. They are read as stray bytes are.
 */
static int XMLCALL read_as_latin1(void *user, const XML_Char *name, XML_Encoding *encoding) {
    (void)user;
    for (int byte = 0; byte < 256; byte++)
        encoding->map[byte] = byte;
    return strcasecmp(name, "windows-1252") == 0 || strcasecmp(name, "cp1252") == 0 ||
           strcasecmp(name, "latin1") == 0;
}

educe_status seq_xes_new(educe_job *job, const char *name, seq_xes **out) {
    AUTO_FREE seq_xes *xes = NULL;
    TRY(ALLOCATE(job, xes, 1));
    xes->name = name;
    xes->parser = XML_ParserCreate(NULL);
    if (!xes->parser)
        return job_no_memory(job);
    XML_SetUserData(xes->parser, xes);
    XML_SetElementHandler(xes->parser, on_start, on_end);
    XML_SetUnknownEncodingHandler(xes->parser, read_as_latin1, NULL);
    *out = TAKE(xes);
    return EDUCE_OK;
}

void seq_xes_free(seq_xes *xes) {
    if (!xes)
        return;
    XML_ParserFree(xes->parser);
    free(xes->events.bytes);
    free(xes->attributes.bytes);
    free(xes->lines.bytes);
    free(xes);
}

static educe_status fail_xml(educe_job *job, const seq_xes *xes) {
    enum XML_Error code = XML_GetErrorCode(xes->parser);
    if (code == XML_ERROR_NO_MEMORY)
        return job_no_memory(job);
    return job_fail_at(job, EDUCE_BAD_INPUT, xes->name, XML_GetCurrentLineNumber(xes->parser),
                       XML_GetCurrentColumnNumber(xes->parser) + 1, "this XES log is %s: %s",
                       xes->ended ? "cut short or malformed" : "malformed", XML_ErrorString(code));
}

/* `fed` tells whether the stream had anything. */
static educe_status feed(educe_job *job, seq_xes *xes, seq_stream *stream, bool *fed) {
    /* expat starts an unfinished tag anew each time, so doubling keeps the work linear. */
    XML_Index parsed = XML_GetCurrentByteIndex(xes->parser);
    uint64_t unfinished = xes->fed - (uint64_t)MAX(parsed, 0);
    if (unfinished >= LARGEST_TAG) {
        stop(xes, EDUCE_LIMIT, "this tag is longer than the limit of 64 MiB");
        return xes->status;
    }
    size_t size = MAX(XML_BYTES, unfinished), got;
    uint8_t *room = XML_GetBuffer(xes->parser, (int)size);
    if (!room)
        return job_no_memory(job);
    TRY(seq_stream_read(job, stream, room, size, &got, &xes->ended));
    *fed = got > 0;
    xes->fed += got;
    if (XML_ParseBuffer(xes->parser, (int)got, xes->ended) != XML_STATUS_OK)
        return xes->status != EDUCE_OK ? xes->status : fail_xml(job, xes);
    return xes->events.failed || xes->attributes.failed || xes->lines.failed ? job_no_memory(job)
                                                                             : EDUCE_OK;
}

educe_status seq_xes_read(educe_job *job, seq_xes *xes, seq_stream *stream, uint8_t *bytes,
                          size_t size, size_t *got, bool *ended) {
    xes->job = job;
    *got = 0;
    for (bool fed = true; *got < size;) {
        size_t part = MIN(size - *got, xes->lines.size - xes->taken);
        if (part) {
            memcpy(bytes + *got, xes->lines.bytes + xes->taken, part);
            *got += part;
            xes->taken += part;
        } else if (fed && !xes->ended) {
            xes->taken = xes->lines.size = 0;
            TRY(feed(job, xes, stream, &fed));
        } else {
            break;
        }
    }
    *ended = xes->ended && xes->taken == xes->lines.size;
    return EDUCE_OK;
}
