/* A plot of how a grammar improved as the oracle was asked. */
#ifndef REPORT_QUALITY_H
#define REPORT_QUALITY_H

#include "report/page.h"

#include <educe/grammar_learn.h>

void report_add_quality(text_buffer *page, const educe_grammar_result *result);

#endif
