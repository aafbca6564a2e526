/* Lenses: what a context-free grammar of characters or bytes needs for indentation, echoes,
 * lengths, counts, padding and checksums.
 *
 * Its rules hold marks, which are tokens that no class has. So all that rewrites rules takes a
 * mark for a letter. A derived string, marks and all, is a core; lens/render.h turns it into text.
 *
 * <label> and </label> enclose a span. A field stands for letters that depend on a span: a length
 * or a count comes before it, and the others after. Fields and spans of one label pair up as
 * brackets do, whatever rules they come from, and a core in which they do not has no text. */
#ifndef GRAMMAR_FORM_MARKS_H
#define GRAMMAR_FORM_MARKS_H

#include "base/intern.h"
#include "base/text.h"

/* Above all letters and symbols. */
enum {
    TOKEN_MARK = 0x0fff0000,
    TOKEN_NEWLINE = TOKEN_MARK,
    TOKEN_INDENT,
    TOKEN_DEDENT,
    TOKEN_SPAN_MARK, /* the first of the table's */
    TOKEN_MARK_END = TOKEN_MARK + 0x1000
};

enum {
    MAX_LABELS = 64, /* so that a set of them is one word */
    MAX_SIGNS = 24,
    MAX_SIGN_SIZE = 6,
    MAX_DIGITS = 20,
    ANY_FILLER = -1
};

static inline bool token_is_mark(uint32_t token) {
    return token - TOKEN_MARK < TOKEN_MARK_END - TOKEN_MARK;
}

static inline bool token_is_span_mark(uint32_t token) {
    return token - TOKEN_SPAN_MARK < TOKEN_MARK_END - TOKEN_SPAN_MARK;
}

typedef enum {
    NUMERAL_BIG_ENDIAN,
    NUMERAL_LITTLE_ENDIAN,
    NUMERAL_VARINT, /* seven bits a byte, the lowest first */
    NUMERAL_VLQ,    /* the same, the highest first */
    NUMERAL_DER,
    NUMERAL_DECIMAL, /* this and the following are text */
    NUMERAL_OCTAL,
    NUMERAL_HEX,
    NUMERAL_UPPER_HEX
} numeral_style;

/* A way to write a number. */
typedef struct {
    uint8_t style;
    uint8_t width; /* in bytes; 0 for as few as the number needs */
} numeral;

typedef enum {
    CHECKSUM_CRC32,
    CHECKSUM_ADLER32,
    CHECKSUM_SUM,
    CHECKSUM_NEGATED_SUM,
    CHECKSUM_XOR,
    CHECKSUM_KINDS
} checksum_kind;

typedef enum {
    MARK_OPEN,
    MARK_CLOSE,
    MARK_LENGTH, /* of the next span, in bytes */
    MARK_COUNT,  /* of the spans that follow side by side */
    MARK_CHECKSUM,
    MARK_SAME,
    MARK_PAD,
    MARK_DROP /* uses the span up, and stands for nothing */
} mark_kind;

/* It has no padding, and what its kind does not use is 0. */
typedef struct {
    uint8_t kind, checksum;
    numeral written;
    uint32_t label;
    /* A length or count n is written as n / unit + offset, up to `most` unless that is 0. Padding
     * fills a span up to a multiple of `unit`. */
    uint32_t unit;
    int32_t offset;
    uint32_t most;
    int32_t filler; /* a letter below 128, a byte, or ANY_FILLER */
} span_mark;

typedef enum {
    SIGN_COMMENT,    /* up to the end of the line */
    SIGN_QUOTE,      /* around text within a line */
    SIGN_LONG_QUOTE, /* around text of any lines */
    SIGN_JOIN,       /* two brackets, between which lines are joined */
    SIGN_CONTINUE,   /* at the end of a line, joins the next */
    SIGN_HANG,       /* at the start of a line, opens a block where its text begins */
    SIGN_ROLES
} sign_role;

typedef struct {
    uint8_t role;
    char text[MAX_SIGN_SIZE + 1]; /* visible ASCII */
} indent_sign;

/* What must be known of a language to find its lines. See lens/indent.h. */
typedef struct {
    bool is_on;
    bool spaced; /* comments, quotes and brackets do not begin inside a word */
    uint8_t sign_count;
    indent_sign signs[MAX_SIGNS];
} indentation;

/* {0} has no lenses. */
typedef struct {
    indentation indent;
    interner marks, labels;
    /* Sets of labels: those with a length, with a count, and with a field after the span. */
    uint64_t measured, counted, kept;
} mark_table;

static inline bool marks_have_spans(const mark_table *table) {
    return table->marks.keys.count;
}

static inline const span_mark *mark_of(const mark_table *table, uint32_t token) {
    return table->marks.keys.items[token - TOKEN_SPAN_MARK].bytes;
}

static inline bool label_is_in(uint64_t labels, uint32_t label) {
    return labels >> label & 1;
}

/* What is wrong with the label, mark or sign is EDUCE_BAD_INPUT. Equal ones get equal numbers. */
MUST_USE educe_status marks_add_label(educe_job *job, mark_table *table, const char *name,
                                      size_t size, uint32_t *label);
MUST_USE educe_status marks_add(educe_job *job, mark_table *table, span_mark mark, uint32_t *token);
MUST_USE educe_status indentation_add(educe_job *job, indentation *indent, sign_role role,
                                      const char *text, size_t size);

/* `to` must be empty. */
MUST_USE educe_status marks_copy(educe_job *job, mark_table *to, const mark_table *from);
void marks_release(mark_table *table);

/* The words of the grammar text. */
extern const char *const indent_mark_names[3];
extern const char *const checksum_names[CHECKSUM_KINDS];
extern const char *const sign_role_names[SIGN_ROLES];
bool numeral_named(const char *name, size_t size, numeral *named);
void numeral_describe(numeral written, text_buffer *text);
void mark_describe(const mark_table *table, uint32_t token, text_buffer *text);

#endif
