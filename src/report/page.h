/* The frame of a report: one HTML page that loads nothing and runs no script. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "base/text.h"

void report_begin(text_buffer *page, const char *title);
MUST_USE educe_status report_save(educe_job *job, text_buffer *page, const char *path);

/* Users' text, fit for an element or a quoted attribute. Line ends are kept. */
void report_add_text(text_buffer *page, const char *bytes, size_t size);
void report_add_string(text_buffer *page, const char *string);
/* <TAG>text</TAG> */
void report_add_element(text_buffer *page, const char *tag, const char *string);

/* With commas between the thousands. */
void report_add_count(text_buffer *page, uint64_t count);

/* The figures in the row at the top of a page. */
void report_add_figure(text_buffer *page, uint64_t count, const char *one, const char *many);
void report_add_share(text_buffer *page, double share, const char *caption);

/* A round distance between the marks of an axis, so that about five of them fit in `range`. */
uint64_t report_axis_step(uint64_t range);

#endif
