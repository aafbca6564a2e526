#include "grammar_file.h"

int grammar_file_read(educe_job *job, arguments *given, educe_grammar **out) {
    if (!given->count)
        return report_error("name a grammar file; 'educe grammar learn' makes one");
    given->count--;
    CHECK(job, educe_grammar_load(job, *given->items++, out));
    return 0;
}

int grammar_file_read_last(educe_job *job, arguments *given, educe_grammar **out) {
    if (given->count > 1)
        return report_error("unexpected argument '%s'", given->items[1]);
    return grammar_file_read(job, given, out);
}
