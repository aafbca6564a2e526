/* What the output forms share. Each form is a function that turns a batch of matches into text. */
#ifndef RULE_MATCH_PRINTER_H
#define RULE_MATCH_PRINTER_H

#include "rule/match/numbering.h"
#include "rule/match/speller.h"
#include "rule/sequence/reader.h"

#define COLOUR_MATCH "\033[1;31m"
#define COLOUR_PLACE "\033[32m"
#define COLOUR_FAINT "\033[36m"

enum {
    PRINTER_PREFIX_STEP = 16 /* less than the room for the number that follows */
};

typedef struct {
    uint64_t begin, end;
} place_range;

/* Matches that neighbour each other on one track, or one hit. */
typedef struct {
    place_range range;
    const match_track *track;
} track_run;

typedef struct {
    const char *name; /* as it was asked for */
    size_t column;
} printed_field;

typedef struct {
    size_t file, prefix_size;
    text_buffer record, text;
    text_buffer shown; /* the prefix as it is printed */
} position_spelling;

typedef struct {
    educe_data *data;
    educe_unit unit;
    educe_match_style style;
    educe_writer writer;
    text_buffer out;
    position_spelling spelling;
    uint32_t *tails;
    speller numbers;
    match_numbering numbering;
    vec_u64 witnesses;
    char *field_names;
    VEC(printed_field) fields;
    const match_track *track; /* of the match at hand */
    bool has_hits, each_hit;

    uint64_t written; /* bytes */
    uint64_t matches; /* before the batch at hand */
    uint64_t needed;  /* as for a sink */

    /* Lines and tables: the places before `shown` are dealt with. */
    uint64_t shown;
    uint64_t context_end;
    size_t file; /* of the last match or row */
    /* Intervals that may yet grow, or whose context cannot yet be read. */
    VEC(place_range) intervals;
    VEC(track_run) track_runs; /* in their place, if the query has hits */
    vec_u64 ends;
    text_buffer letters; /* those of `held`, where each is one byte */
    VEC(char) oriented;
    text_buffer bed_name; /* the start of the last line of BED */
    place_range held;
    uint64_t wide_end; /* some character shortly before this place is not one byte */
} match_printer;

typedef educe_status match_form(educe_job *job, match_printer *printer, const match_batch *batch);

match_form match_print_positions, match_print_lines, match_print_intervals, match_print_tuples,
    match_print_hits, match_print_table, match_print_json, match_print_json_lines;

/* Prints places of the track at hand, as one interval for each record that they lie in. */
MUST_USE educe_status match_print_run(educe_job *job, match_printer *printer,
                                      const match_batch *batch, place_range run);
/* A line for each line that these characters lie in. */
MUST_USE educe_status match_print_pieces(educe_job *job, match_printer *printer,
                                         const match_batch *batch, place_range run);

/* Looks up the fields that the style names. */
MUST_USE educe_status printer_find_fields(educe_job *job, match_printer *printer);

/* Turns bases as the reader gives them into those of the track at hand, in its direction. */
void printer_orient(const match_printer *printer, char *bases, size_t size);

MUST_USE educe_status match_print_table_header(educe_job *job, match_printer *printer);

void printer_release(match_printer *printer);

static inline bool printer_has_lines(const match_printer *printer) {
    return printer->unit == EDUCE_UNIT_LINE || printer->unit == EDUCE_UNIT_ROW;
}

/* Writes everything, or else whole aligned blocks, which file systems take much faster. */
MUST_USE educe_status printer_flush(educe_job *job, match_printer *printer, bool everything);
/* Flushes if much has gathered. */
MUST_USE educe_status printer_end_line(educe_job *job, match_printer *printer);

void printer_add_number(match_printer *printer, uint64_t number);
/* Text of the user's, made safe if it goes to a terminal. */
void printer_add_text(match_printer *printer, const char *bytes, size_t size);
/* The same in a line of several fields, where tabs and line ends are never safe. */
void printer_add_field(match_printer *printer, const char *bytes, size_t size);

/* The letter that follows a backslash in place of this byte of a field, or 0. */
static inline char printer_escape(char byte) {
    static const char ESCAPES[256] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['\\'] = '\\'};
    return ESCAPES[(uint8_t)byte];
}

/* Starts a colour, or with NULL ends it. */
static inline void printer_colour(match_printer *printer, const char *colour) {
    if (printer->style.colour)
        text_add_string(&printer->out, colour ? colour : "\033[0m");
}

/* What is printed before the number of a position. It lasts until another position is spelled. */
sequence_text printer_prefix(match_printer *printer, size_t file, const char *record);

/* Copies such a prefix in whole steps, and returns its end. */
static inline char *printer_write_prefix(char *to, sequence_text prefix) {
    for (size_t at = 0; at < prefix.size; at += PRINTER_PREFIX_STEP)
        memcpy(to + at, prefix.bytes + at, PRINTER_PREFIX_STEP);
    return to + prefix.size;
}

/* The position as educe_position_write gives it. It lasts until the next call. */
sequence_text printer_spell(match_printer *printer, const educe_position *position);
void printer_add_position(match_printer *printer, const educe_position *position);

/* A line "  because of ..." for each case and witness of a match, if those were asked for. */
MUST_USE educe_status printer_add_reasons(educe_job *job, match_printer *printer,
                                          const match_batch *batch, uint64_t place);

#endif
