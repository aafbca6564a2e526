#include "report/page.h"

#include "base/markup.h"

#include <inttypes.h>
#include <math.h>

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<style>\n"
    "body { max-width: 1040px; margin: 2rem auto; padding: 0 1rem; color: #1c2430;\n"
    "       background: #fff; font: 15px/1.5 system-ui, sans-serif }\n"
    "h1 { font-size: 1.6rem; overflow-wrap: anywhere }\n"
    "h2 { font-size: 1.15rem; margin-top: 2.2rem; border-bottom: 1px solid #dde2e8 }\n"
    "pre, code, .parse { font: 13px/1.45 ui-monospace, monospace; white-space: pre-wrap;\n"
    "                    overflow-wrap: anywhere }\n"
    "pre { padding: .8rem 1rem; border-radius: 6px; background: #f4f6f8 }\n"
    "table { border-collapse: collapse; margin: 1rem 0 }\n"
    "th, td { padding: .25rem 1.4rem .25rem 0; border-bottom: 1px solid #eceff3;\n"
    "         text-align: left; vertical-align: baseline }\n"
    "footer, .note { color: #5b6675; font-size: .9rem }\n"
    "footer { margin-top: 3rem }\n"
    ".warning { padding: .6rem 1rem; border-left: 4px solid #c2410c; background: #fff4ed }\n"
    ".figure { display: inline-block; margin: 0 2.4rem .6rem 0; color: #5b6675 }\n"
    ".figure b { display: block; color: #1c2430; font-size: 1.5rem }\n"
    ".lines { white-space: pre-line }\n"
    ".wide { overflow-x: auto }\n"
    ".plot { width: 100%; font-size: 12px; fill: #5b6675 }\n"
    ".plot .grid { stroke: #dde2e8 }\n"
    ".parse { margin: .7rem 0 }\n"
    ".parse span { display: inline-block; margin: 1px; padding: 0 3px; border-radius: 3px;\n"
    "              border: 1px solid #c3d0e0; background: #3b6ea50d; vertical-align: bottom }\n"
    ".parse i { display: block; color: #3b6ea5; font: 10px system-ui, sans-serif }\n"
    "</style>\n";

void report_begin(text_buffer *page, const char *title) {
    text_add_string(page, HEAD);
    report_add_element(page, "title", title);
    report_add_element(page, "h1", title);
}

educe_status report_save(educe_job *job, text_buffer *page, const char *path) {
    text_format(page, "<footer>Made by educe %s</footer>\n</html>\n", educe_version());
    TRY(text_finish(job, page));
    return educe_save(job, path, page->bytes, page->size);
}

void report_add_text(text_buffer *page, const char *bytes, size_t size) {
    for (const char *end; size && (end = memchr(bytes, '\n', size)); bytes = end + 1) {
        markup_add_text(page, bytes, (size_t)(end - bytes));
        text_add_char(page, '\n');
        size -= (size_t)(end - bytes) + 1;
    }
    markup_add_text(page, bytes, size);
}

void report_add_string(text_buffer *page, const char *string) {
    report_add_text(page, string, strlen(string));
}

void report_add_element(text_buffer *page, const char *tag, const char *string) {
    text_format(page, "<%s>", tag);
    report_add_string(page, string);
    text_format(page, "</%s>\n", tag);
}

void report_add_count(text_buffer *page, uint64_t count) {
    if (count >= 1000)
        report_add_count(page, count / 1000);
    text_format(page, count >= 1000 ? ",%03" PRIu64 : "%" PRIu64, count % 1000);
}

void report_add_figure(text_buffer *page, uint64_t count, const char *one, const char *many) {
    text_add_string(page, "<div class=\"figure\"><b>");
    report_add_count(page, count);
    text_format(page, "</b>%s</div>\n", count == 1 ? one : many);
}

void report_add_share(text_buffer *page, double share, const char *caption) {
    /* 0% and 100% are kept for none and all. */
    double percent = share > 0 && share < 1 ? fmin(fmax(100 * share, 1), 99) : 100 * share;
    text_format(page, "<div class=\"figure\"><b>%ld%%</b>%s</div>\n", lround(percent), caption);
}

uint64_t report_axis_step(uint64_t range) {
    static const uint64_t round[] = {1, 2, 5};
    for (uint64_t power = 1;; power *= 10)
        for (size_t i = 0; i < COUNT_OF(round); i++)
            if (range / (round[i] * power) <= 6)
                return round[i] * power;
}
