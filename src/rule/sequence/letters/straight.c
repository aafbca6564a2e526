#include "rule/sequence/letters/straight.h"

#include "rule/sequence/letters/characters.h"

#include <ctype.h>

static bool is_one_of(char c, const char *choices) {
    return c && strchr(choices, c);
}

static bool is_plain(char c) {
    return c >= ' ' && c <= '~' && !is_one_of(c, "\\^$.[]|()?*+{}");
}

static bool is_escaped_sign(const char *at) {
    return at[0] == '\\' && at[1] >= ' ' && at[1] <= '~' && !isalnum((unsigned char)at[1]);
}

/* The size of what matches one character, or 0 if something else stands here. */
static size_t atom_size(const char *at) {
    if (is_escaped_sign(at) || (at[0] == '\\' && is_one_of(at[1], "dDwWsSt")))
        return 2;
    if (*at != '[')
        return is_plain(*at) || *at == '.';
    size_t size = at[1] == '^' ? 2 : 1;
    for (size += at[size] == ']'; at[size] != ']'; size += at[size] == '\\' ? 2 : 1)
        if (!at[size] || at[size] == '[' || (at[size] == '\\' && !atom_size(at + size)))
            return 0;
    return size + 1;
}

/* PCRE2 says what the atom means. */
static educe_status read_step(educe_job *job, const char **at, size_t size, seq_step *step) {
    AUTO(seq_regex_release) seq_regex atom = {0};
    AUTO(seq_matcher_release) seq_matcher matcher = {0};
    TRY(seq_regex_compile(job, (sequence_text){*at, size}, EDUCE_UNIT_LINE, &atom, NULL));
    for (char subject[64] = {0}; (uint8_t)subject[0] < 0x80; subject[0]++)
        TRY(seq_regex_match(job, &atom, &matcher, (sequence_text){subject, 1},
                            &step->takes[(uint8_t)subject[0]]));
    *at += size;
    step->fewest = !is_one_of(**at, "*?");
    step->most = is_one_of(**at, "*+") ? UINT32_MAX : 1;
    *at += is_one_of(**at, "*+?");
    return EDUCE_OK;
}

educe_status seq_straight_compile(educe_job *job, const seq_regex *regex, seq_straight *out) {
    const char *at = regex->text, *end = at + regex->size;
    *out = (seq_straight){.anchored = *at == '^'};
    for (at += out->anchored; out->prefix_size < sizeof out->prefix;) {
        size_t size = is_escaped_sign(at) ? 2 : is_plain(*at);
        if (!size || is_one_of(at[size], "*+?{"))
            break;
        out->prefix[out->prefix_size++] = at[size - 1];
        at += size;
    }
    if (regex->captures != 1 || !(out->anchored || out->prefix_size))
        return EDUCE_OK;
    while (at < end) {
        size_t size = atom_size(at);
        if (is_one_of(*at, "()"))
            *(*at++ == '(' ? &out->opens : &out->closes) = out->count;
        else if (size && out->count < SEQ_STRAIGHT_STEPS)
            TRY(read_step(job, &at, size, &out->steps[out->count++]));
        else
            return EDUCE_OK;
    }
    out->usable = true;
    return EDUCE_OK;
}
