#include "rule/sequence/letters/literals.h"

#include "rule/sequence/letters/characters.h"

#include <ctype.h>

enum {
    MAX_DEPTH = 32,
    FEW_IN_SAMPLE = 8,
    LONG_ENOUGH = 5 /* a longer literal is hardly rarer */
};

typedef struct {
    educe_job *job;
    arena *pool;
    const char *at, *end;
    char *letters; /* where the next literal character goes */
    bool caseless, lost;
    sequence_text sample;
    const char *sought; /* if not NULL, the best literals are those with one of these bytes */
} regex_reader;

typedef enum {
    ONCE,
    AT_LEAST_ONCE,
    PERHAPS
} repetition;

static bool accept(regex_reader *reader, const char *text) {
    bool found = seq_text_starts((sequence_text){reader->at, reader->end - reader->at}, text);
    reader->at += found ? strlen(text) : 0;
    return found;
}

static char peek(const regex_reader *reader) {
    return reader->at < reader->end ? *reader->at : '\0';
}

static void skip_past(regex_reader *reader, char last) {
    while (reader->at < reader->end && *reader->at++ != last)
        continue;
}

static repetition read_repetition(regex_reader *reader) {
    repetition found = ONCE;
    if (accept(reader, "*") || accept(reader, "?")) {
        found = PERHAPS;
    } else if (accept(reader, "+")) {
        found = AT_LEAST_ONCE;
    } else if (accept(reader, "{")) {
        found = peek(reader) == '0' ? PERHAPS : AT_LEAST_ONCE;
        reader->lost |= !seq_is_digit(peek(reader));
        while (seq_is_digit(peek(reader)) || peek(reader) == ',')
            reader->at++;
        reader->lost |= !accept(reader, "}");
    }
    if (found != ONCE && !accept(reader, "?"))
        accept(reader, "+");
    return found;
}

static void skip_class(regex_reader *reader) {
    accept(reader, "^");
    accept(reader, "]");
    while (reader->at < reader->end && !accept(reader, "]")) {
        if (accept(reader, "[:")) {
            while (islower((unsigned char)peek(reader)) || peek(reader) == '^')
                reader->at++;
            reader->lost |= !accept(reader, ":]");
        } else if (accept(reader, "\\Q") || accept(reader, "\\E") || accept(reader, "\\c")) {
            reader->lost = true;
        } else {
            accept(reader, "\\");
            reader->at += reader->at < reader->end;
        }
    }
}

/* The byte that an escape stands for, or -1. */
static int read_escape(regex_reader *reader) {
    unsigned char c = (unsigned char)peek(reader);
    reader->at += reader->at < reader->end;
    if (c == 't' || c == 'n')
        return c == 't' ? '\t' : '\n';
    if (c && c < 0x80 && !isalnum(c))
        return c;
    reader->lost |= !c || !strchr("dDwWsShHvVbBAzZRXnrfea", c);
    return -1;
}

/* Reads an atom that is not a group. If it is a plain character, writes it at `letters` and returns
 * its size. */
static size_t read_atom(regex_reader *reader) {
    if (accept(reader, "[")) {
        skip_class(reader);
        return 0;
    }
    uint32_t code;
    size_t size = seq_decode(reader->at, (size_t)(reader->end - reader->at), &code);
    memcpy(reader->letters, reader->at, size);
    reader->at += size;
    if (code >= 0x80)
        return reader->caseless ? 0 : size;
    reader->lost |= code && strchr("*+?{", (int)code);
    if (code && strchr(".^$", (int)code))
        return 0;
    int byte = code == '\\' ? read_escape(reader) : (int)code;
    if (byte < 0 || (byte == '\n' && !reader->sought) || byte == '\r')
        return 0;
    *reader->letters = (char)(reader->caseless ? seq_lower((uint8_t)byte) : byte);
    return 1;
}

/* Long literals are rare, and each one costs a search. */
static double merit(const seq_literals *literals) {
    size_t shortest = literals->count ? SIZE_MAX : 0;
    for (size_t i = 0; i < literals->count; i++)
        shortest = MIN(shortest, literals->items[i].size);
    if (!shortest)
        return 0;
    return (double)MIN(shortest, LONG_ENOUGH) + 0.5 / (double)literals->count +
           0.001 * (double)MIN(shortest, 64);
}

static size_t count_in_sample(const regex_reader *reader, const seq_literals *literals) {
    size_t count = 0;
    for (size_t i = 0; i < literals->count; i++)
        count += seq_count_occurrences(reader->sample, literals->items[i]);
    return count;
}

static bool all_have_sought(const regex_reader *reader, const seq_literals *literals) {
    for (size_t i = 0; i < literals->count; i++)
        if (!seq_text_has_any(literals->items[i], reader->sought))
            return false;
    return literals->count > 0;
}

/* The sample overrules the merit where it is clear. It says nothing about other cases of a letter.
 */
static void consider(const regex_reader *reader, seq_literals *best, seq_literals other) {
    bool better = reader->sought ? all_have_sought(reader, &other) : merit(&other) > merit(best);
    if (best->count && other.count && !reader->caseless && !best->anchored) {
        size_t kept = count_in_sample(reader, better ? &other : best);
        size_t dropped = count_in_sample(reader, better ? best : &other);
        better ^= kept > 2 * dropped + FEW_IN_SAMPLE;
    }
    if (better)
        *best = other;
}

/* Ends the run of plain characters that began at `*run`. */
static educe_status end_run(regex_reader *reader, const char **run, bool anchored,
                            seq_literals *best) {
    sequence_text text = {*run, (size_t)(reader->letters - *run)}, *copy = NULL;
    *run = reader->letters;
    if (!text.size)
        return EDUCE_OK;
    TRY(ARENA_DUPLICATE(reader->job, reader->pool, copy, &text, 1));
    consider(reader, best, (seq_literals){.items = copy, .count = 1, .anchored = anchored});
    return EDUCE_OK;
}

static educe_status read_choice(regex_reader *reader, int depth, seq_literals *out);

static educe_status read_group(regex_reader *reader, int depth, seq_literals *out) {
    bool lookaround = accept(reader, "?=") || accept(reader, "?!") || accept(reader, "?<=") ||
                      accept(reader, "?<!");
    if (!lookaround && (accept(reader, "?<") || accept(reader, "?P<"))) {
        reader->lost |= peek(reader) == '*';
        skip_past(reader, '>');
    } else if (!lookaround && !accept(reader, "?:")) {
        reader->lost |= peek(reader) == '?' || peek(reader) == '*';
    }
    reader->lost |= depth == MAX_DEPTH;
    if (!reader->lost)
        TRY(read_choice(reader, depth + 1, out));
    reader->lost |= !accept(reader, ")");
    repetition repeated = read_repetition(reader);
    if (lookaround || repeated == PERHAPS)
        *out = (seq_literals){0};
    out->exact &= repeated == ONCE;
    return EDUCE_OK;
}

static educe_status read_sequence(regex_reader *reader, int depth, seq_literals *best) {
    *best = (seq_literals){0};
    const char *run = reader->letters;
    bool at_start = accept(reader, "^"), anchored = at_start, plain = true, exact_group = false;
    size_t atoms = 0;
    for (; !reader->lost && reader->at < reader->end && *reader->at != '|' && *reader->at != ')';
         atoms++) {
        if (accept(reader, "(")) {
            TRY(end_run(reader, &run, anchored, best));
            seq_literals inner = {0};
            TRY(read_group(reader, depth, &inner));
            consider(reader, best, inner);
            exact_group = inner.exact;
            run = reader->letters;
        } else {
            size_t size = read_atom(reader);
            repetition repeated = read_repetition(reader);
            reader->letters += repeated == PERHAPS ? 0 : size;
            if (size && repeated == ONCE)
                continue;
            TRY(end_run(reader, &run, anchored, best));
        }
        plain = anchored = false;
    }
    TRY(end_run(reader, &run, anchored, best));
    best->exact = best->count && (plain || (atoms == 1 && exact_group && !at_start));
    return EDUCE_OK;
}

static educe_status read_choice(regex_reader *reader, int depth, seq_literals *out) {
    TRY(read_sequence(reader, depth, out));
    if (peek(reader) != '|')
        return EDUCE_OK;
    AUTO_FREE VEC(sequence_text) all = {0};
    bool exact = true, complete = true;
    for (seq_literals branch = *out;;) {
        TRY(VEC_APPEND(reader->job, all, branch.items, branch.count));
        exact &= branch.exact && !branch.anchored;
        complete &= branch.count > 0;
        if (!accept(reader, "|"))
            break;
        TRY(read_sequence(reader, depth, &branch));
    }
    *out = (seq_literals){0};
    if (!complete)
        return EDUCE_OK;
    sequence_text *copy = NULL;
    TRY(ARENA_DUPLICATE(reader->job, reader->pool, copy, all.items, all.count));
    *out = (seq_literals){.items = copy, .count = all.count, .exact = exact};
    return EDUCE_OK;
}

static educe_status read_pattern(regex_reader *reader, seq_literals *out) {
    TRY(ARENA_ALLOCATE(reader->job, reader->pool, reader->letters,
                       (size_t)(reader->end - reader->at) + 1));
    reader->caseless = accept(reader, "(?i)");
    TRY(read_choice(reader, 0, out));
    if (reader->lost || reader->at < reader->end)
        *out = (seq_literals){0};
    out->caseless = reader->caseless;
    return EDUCE_OK;
}

educe_status seq_literals_find(educe_job *job, arena *pool, sequence_text pattern,
                               sequence_text sample, seq_literals *out) {
    return read_pattern(
        &(regex_reader){job, pool, pattern.bytes, pattern.bytes + pattern.size, .sample = sample},
        out);
}

educe_status seq_literals_need(educe_job *job, sequence_text pattern, const char *bytes,
                               bool *needs) {
    AUTO(arena_release) arena pool = {0};
    regex_reader reader = {job, &pool, pattern.bytes, pattern.bytes + pattern.size,
                           .sought = bytes};
    seq_literals literals;
    TRY(read_pattern(&reader, &literals));
    *needs = all_have_sought(&reader, &literals);
    return EDUCE_OK;
}
