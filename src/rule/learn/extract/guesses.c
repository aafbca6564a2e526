/* Fifteen examples seldom show every kind of line, but the other lines hint at what they miss. */
#include "rule/learn/extract/extract.h"

#include <math.h>

enum {
    GUESSES = 8,        /* of each sort */
    SHORTEST_VALUE = 3, /* a shorter one turns up anywhere */
    LONGEST_VALUE = 100,
    FEWEST_CONFLICTS = 3
};

/* The least chance that examples drawn at random miss all the lines without a piece. Below it,
 * those lines were left out on purpose. */
#define LEAST_CHANCE 0.01

static size_t size_of(code_text text) {
    return (size_t)text.length * sizeof *text.codes;
}

static educe_status add_some(educe_job *job, const extract_lines *guesses,
                             extract_lines *examples) {
    size_t count = MIN(guesses->count, GUESSES);
    for (size_t i = 0; i < count; i++)
        TRY(VEC_PUSH(job, *examples, guesses->items[i * guesses->count / count]));
    return EDUCE_OK;
}

/* The last of the known values in a line that close as a piece does, and of those that end there
 * the longest. */
static code_text find_known(const extract_program *program, const interner *known, code_text line) {
    for (int32_t end = line.length; end > 0; end--)
        for (int32_t begin = MAX(end - LONGEST_VALUE, 0);
             begin + SHORTEST_VALUE <= end && !extract_splits_word(line, end); begin++) {
            code_text value = {line.codes + begin, end - begin};
            if (!extract_splits_word(line, begin) &&
                intern_find(known, value.codes, size_of(value)) != INTERN_NONE &&
                extract_piece_from(program, line, begin).length == value.length)
                return value;
        }
    return (code_text){0};
}

/* If nearly every line has a piece, the rest probably have one too, and it is often a value that
 * other lines have. */
static educe_status guess_missing(educe_job *job, const extract_program *program,
                                  const extract_lines *others, extract_lines *guesses,
                                  size_t examples) {
    AUTO(interner_release) interner known = {0};
    AUTO_FREE extract_lines bare = {0};
    for (size_t i = 0; i < others->count; i++) {
        code_text piece = extract_run(program, others->items[i].text);
        uint32_t number;
        TRY(piece.length ? intern(job, &known, piece.codes, size_of(piece), &number)
                         : VEC_PUSH(job, bare, others->items[i]));
    }
    if (pow(1 - (double)bare.count / (double)(others->count + 1), (double)examples) < LEAST_CHANCE)
        return EDUCE_OK;
    for (extract_line *line = bare.items; line < bare.items + bare.count; line++) {
        line->wanted = find_known(program, &known, line->text);
        if (line->wanted.length)
            TRY(VEC_PUSH(job, *guesses, *line));
        TRY(job_check(job));
    }
    guesses->count = 3 * guesses->count >= bare.count ? guesses->count : 0;
    return EDUCE_OK;
}

/* In "for invalid user bob" the cues "for" and "user" both open a piece. If the earlier piece is
 * always the same, it is part of the message, and the later one is the value. */
static educe_status guess_conflicts(educe_job *job, const extract_program *program,
                                    const extract_lines *others, extract_lines *guesses) {
    code_text constant = {0};
    for (size_t i = 0; i < others->count; i++) {
        extract_line line = others->items[i];
        code_text first = extract_run(program, line.text);
        for (size_t cue = 0; cue < program->opens.count && !line.wanted.length; cue++) {
            extract_program alone = {{{program->opens.items[cue]}, 1}, program->closes};
            code_text piece = extract_run(&alone, line.text);
            line.wanted = piece.codes > first.codes ? piece : line.wanted;
        }
        if (!line.wanted.length)
            continue;
        if (constant.length &&
            (constant.length != first.length || !extract_spells(first, 0, constant))) {
            guesses->count = 0;
            return EDUCE_OK;
        }
        constant = first;
        TRY(VEC_PUSH(job, *guesses, line));
    }
    guesses->count = guesses->count >= FEWEST_CONFLICTS ? guesses->count : 0;
    return EDUCE_OK;
}

educe_status extract_guess(educe_job *job, const extract_program *program,
                           const extract_lines *others, extract_lines *examples) {
    AUTO_FREE extract_lines missing = {0}, conflicts = {0};
    bool all_want_some = true;
    for (size_t i = 0; i < examples->count; i++)
        all_want_some &= examples->items[i].wanted.length > 0;
    if (all_want_some)
        TRY(guess_missing(job, program, others, &missing, examples->count));
    TRY(guess_conflicts(job, program, others, &conflicts));
    TRY(add_some(job, &missing, examples));
    return add_some(job, &conflicts, examples);
}
