/* Reads the tokens of rule text. The parser says which token it hopes for, because the same bytes
 * mean different things in different places. After a failure, which goes to the store, the text
 * seems to be at its end. */
#ifndef LOGIC_SCANNER_H
#define LOGIC_SCANNER_H

#include "rule/logic/formula.h"

/* Always at the start of a token. A copy looks ahead, once its `tokens` is NULL. */
typedef struct {
    formula_store *store;
    const char *at, *end;
    const char *token_end; /* of the last token taken */
    formula_place place;
    text_buffer *tokens; /* receives each token taken, if not NULL */
} scanner;

typedef struct {
    const char *bytes;
    size_t size;
} scanned_word;

/* Storage for the test that a literal stands for. {0} is empty. */
typedef struct {
    text_buffer text, column;
    VEC(letter_range) ranges;
} literal_buffers;

void literal_buffers_release(literal_buffers *buffers);

scanner scanner_begin(formula_store *store, const char *text, size_t size, text_buffer *tokens);
scanner scanner_ahead(const scanner *in);
void scanner_take(scanner *in, size_t size);

/* The next byte, or 0 at the end. */
char scanner_peek(const scanner *in);
/* Empty if no word comes next. */
scanned_word scanner_peek_word(const scanner *in);
bool word_is(scanned_word word, const char *text);
bool word_is_capitalised(scanned_word word);

/* `token` is one word or one symbol. */
bool scanner_sees(const scanner *in, const char *token);
bool scanner_accept(scanner *in, const char *token);
void scanner_expect(scanner *in, const char *token);

void scanner_fail(scanner *in, const char *format, ...) PRINTF_LIKE(2);
/* "expected WANTED, but found ...". */
void scanner_fail_expected(scanner *in, const char *wanted);

bool scanner_relation(scanner *in, formula_relation *relation);
uint64_t scanner_integer(scanner *in, uint64_t least, uint64_t most);
/* Sets the number of a test, and its text, which it borrows, if a double may not be exact. */
void scanner_number(scanner *in, letter_test *test);
/* Reads a duration such as 5m, in nanoseconds, if one comes next. */
bool scanner_duration(scanner *in, int64_t *duration);

/* These overwrite `text`. A column is names joined by dots, each of which may be quoted. */
void scanner_string(scanner *in, text_buffer *text);
void scanner_column(scanner *in, text_buffer *text);

/* Reads a string, class or regex, if one comes next. The test borrows from the buffers. */
bool scanner_literal(scanner *in, literal_buffers *buffers, letter_test *test);

#endif
