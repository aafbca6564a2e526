/* The letters of an index's automaton, ready to be read from the data. */
#ifndef INDEX_LETTERS_H
#define INDEX_LETTERS_H

#include "rule/index/machine.h"
#include "rule/sequence/reader.h"
#include "rule/stream/window.h"

/* {0} may be released. */
typedef struct {
    window_program windows;
    sequence_tests *tests;
} letter_program;

static inline MUST_USE educe_status letters_compile(educe_job *job, const formula_list *letters,
                                                    educe_data *data, letter_program *made) {
    TRY(window_compile(job, letters->items, letters->count, &made->windows));
    return sequence_tests_new(job, data, made->windows.tests, made->windows.test_count,
                              &made->tests);
}

static inline void letters_release(letter_program *letters) {
    sequence_tests_release(&letters->tests);
    window_program_release(&letters->windows);
}

#endif
