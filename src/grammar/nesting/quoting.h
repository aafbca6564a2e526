/* Comments and quoted text, as far as a corpus shows them without an oracle. */
#ifndef GRAMMAR_NESTING_QUOTING_H
#define GRAMMAR_NESTING_QUOTING_H

#include "grammar/auto/core/inquiry.h"
#include "grammar/auto/core/word.h"

typedef struct {
    const char *open, *close; /* an empty closer stands for the end of the line */
    bool is_comment, spans_lines, escapes;
} quoting;

enum {
    QUOTINGS = 16
};

/* The usual ones, with longer openers first. */
extern const quoting quotings[QUOTINGS];

/* One bit for each. */
typedef uint32_t quoting_set;

MUST_USE educe_status quoting_guess(educe_job *job, const string_list *corpus, quoting_set *found);

/* The size of the comment or quotation that opens at this place and is closed, or 0. */
size_t quoting_match(quoting_set believed, word text, size_t at, size_t *kind);

static inline word word_of_string(educe_string text) {
    return (word){(const uint8_t *)text.bytes, text.size};
}

#endif
