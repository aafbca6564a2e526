/* The smallest pieces of a file: words, single marks, and regions.
 *
 * A region is quoted text or a comment: a stretch in which junk may stand. Regions are found while
 * the files are scanned, by putting junk after marks that may open one. */
#ifndef GRAMMAR_AUTO_SURVEY_ATOMS_H
#define GRAMMAR_AUTO_SURVEY_ATOMS_H

#include "base/intern.h"
#include "grammar/auto/survey/prober.h"

enum {
    MAX_REGIONS = 64
};

/* What stands before a mark, as bits. One mark may open a region only after some of these. */
typedef enum {
    AFTER_NOTHING = 1,
    AFTER_LINE = 2,
    AFTER_OPERAND = 4,
    AFTER_MARK = 8,
    AFTER_ANYTHING = 15
} setting;

typedef enum {
    REGION_CLOSED, /* reaches to its closer */
    REGION_LINE,   /* reaches to the end of its line, which is no part of it */
    REGION_LETTER, /* holds one letter or escape */
    REGION_JOINER  /* is a backslash and a line end */
} region_extent;

typedef struct {
    word open, close;
    word junk; /* that is valid inside */
    region_extent extent;
    unsigned settings;
    bool escapes;     /* a backslash takes the next letter with it */
    bool doubles;     /* two closers stand for one */
    bool spans_lines; /* it may hold a line end */
    bool nests;
    bool is_comment; /* it may stand wherever a blank does, and is never needed */
} region;

typedef struct {
    uint32_t at, size;
    uint8_t region; /* its number plus one, or 0 */
    uint8_t lines;  /* line ends before it, up to two */
} atom;

typedef VEC(atom) vec_atoms;

typedef struct {
    word text;
    vec_atoms atoms;
    vec_u32 misread; /* places whose region has been denied, once for each time */
} scanned_file;

typedef struct {
    prober *p;
    region regions[MAX_REGIONS];
    size_t region_count;
    size_t changes; /* to the regions so far */
    map64 probes;   /* by opener */
    map64 heads;    /* words before a bracket, such as `url(`, with the number of their files */
    size_t heads_probed;
    bool only_reads;
    VEC(scanned_file) files; /* one for each sample of the corpus */
    /* A blank is a letter like any other, or the start of a region, and so no mere gap. */
    bool has_solid_blanks;
    word line_end; /* as most files have it */
} scanner;

/* Finds the regions and the atoms of the whole corpus. */
void scanner_run(scanner *s, prober *p);
void scanner_release(scanner *s);

/* Scans a text that is no sample. It must not be probed, since it may be invalid. */
void scanner_scan_text(scanner *s, scanned_file *file);

/* Scans the file again, with a longer region at that place, or at last with none. */
void scanner_deny(scanner *s, size_t file, size_t at);

/* The size of the letter at a place, and whether words are made of such. */
size_t letter_at(const prober *p, word text, size_t at, bool *is_in_word);
/* The size of the word or mark at a place. */
size_t atom_size_at(const prober *p, word text, size_t at);

static inline bool begins_word(const prober *p, word text) {
    bool is_in_word = false;
    return text.size && letter_at(p, text, 0, &is_in_word) && is_in_word;
}

static inline word atom_text(word text, atom piece) {
    return word_part(text, piece.at, piece.at + piece.size);
}

static inline const region *atom_region(const scanner *s, atom piece) {
    return piece.region ? &s->regions[piece.region - 1] : NULL;
}

/* The size of the region if it opens at that place and is closed, and otherwise 0. */
size_t region_match(const prober *p, const region *kind, word text, size_t at);

/* For atoms.c: the region that opens at a mark, an indentation or a word before a bracket, or NULL.
 * It asks about each opener only the first few times. */
const region *region_at(scanner *s, word text, size_t at, setting after);

#endif
