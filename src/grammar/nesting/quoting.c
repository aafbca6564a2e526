/* All the usual kinds are assumed at first. A comment stays if it often holds prose and begins a
 * line, and a quote if it is nearly always closed. Dropping one kind changes how the others read,
 * so this is repeated. */
#include "grammar/nesting/quoting.h"

enum {
    PROSE_WORDS = 3,
    LONGEST_QUOTATION = 1 << 16, /* so that openers without a closer take no quadratic time */
    MOST_BYTES_READ = 2 << 20
};

const quoting quotings[QUOTINGS] = {
    {"<!--", "-->", true, true, false},      {"--[[", "]]", true, true, false},
    {"\"\"\"", "\"\"\"", false, true, true}, {"'''", "'''", false, true, false},
    {"/*", "*/", true, true, false},         {"(*", "*)", true, true, false},
    {"[[", "]]", false, true, false},        {"$$", "$$", false, true, false},
    {"//", "", true, false, false},          {"--", "", true, false, false},
    {"#", "", true, false, false},           {";", "", true, false, false},
    {"%", "", true, false, false},           {"\"", "\"", false, false, true},
    {"'", "'", false, false, true},          {"`", "`", false, true, false}};

static size_t size_of(const quoting *kind, word text, size_t at) {
    word close = word_of(kind->close);
    size_t last = MIN(text.size, at + LONGEST_QUOTATION);
    for (size_t end = at + strlen(kind->open); end < last; end++) {
        if (close.size && text.at[end] == close.at[0] && word_has_at(text, end, close))
            return end + close.size - at;
        if (text.at[end] == '\n' && !kind->spans_lines)
            return close.size ? 0 : end - at;
        end += kind->escapes && text.at[end] == '\\';
    }
    return close.size ? 0 : last - at;
}

static size_t opened_at(quoting_set believed, word text, size_t at) {
    for (size_t k = 0; k < QUOTINGS && is_punctuation(text.at[at]); k++)
        if (believed >> k & 1 && text.at[at] == (uint8_t)quotings[k].open[0] &&
            word_has_at(text, at, word_of(quotings[k].open)))
            return k;
    return QUOTINGS;
}

size_t quoting_match(quoting_set believed, word text, size_t at, size_t *kind) {
    *kind = opened_at(believed, text, at);
    return *kind < QUOTINGS ? size_of(&quotings[*kind], text, at) : 0;
}

/* A few words in a row, with one space between each two. */
static bool has_prose(word text) {
    size_t words = 0;
    for (size_t at = 1; at < text.size && words < PROSE_WORDS; at++) {
        if (text.at[at] == ' ' && is_alpha(text.at[at - 1]))
            words++;
        else if (!is_alpha(text.at[at]))
            words = 0;
    }
    return words == PROSE_WORDS;
}

typedef struct {
    size_t closed, unclosed, prose, leading_prose;
} evidence;

static void gather(quoting_set believed, word text, evidence found[QUOTINGS]) {
    bool begins_line = true;
    for (size_t at = 0, kind; at < text.size;) {
        size_t size = quoting_match(believed, text, at, &kind);
        if (kind < QUOTINGS) {
            bool is_prose = has_prose(word_part(text, at, at + size));
            found[kind].closed += size > 0;
            found[kind].unclosed += !size;
            found[kind].prose += is_prose;
            found[kind].leading_prose += is_prose && begins_line;
        }
        begins_line = text.at[at] == '\n' || (begins_line && is_blank(text.at[at]));
        at += size ? size : 1 + (text.at[at] == '\\');
    }
}

static bool is_borne_out(const quoting *kind, evidence found) {
    if (!*kind->close)
        return found.leading_prose && 8 * found.leading_prose >= found.closed;
    /* Brackets that are written twice may be just that, as in a list of lists. */
    bool needs_prose = kind->is_comment || kind->open[0] == '[';
    return found.closed > 4 * found.unclosed && (!needs_prose || 8 * found.prose >= found.closed);
}

educe_status quoting_guess(educe_job *job, const string_list *corpus, quoting_set *found) {
    *found = (1U << QUOTINGS) - 1;
    for (quoting_set before = 0; before != *found;) {
        evidence seen[QUOTINGS] = {0};
        before = *found;
        for (size_t i = 0, step = 1 + strings_bytes(corpus) / MOST_BYTES_READ; i < corpus->count;
             i += step) {
            gather(before, word_of_string(corpus->items[i]), seen);
            TRY(job_progress(job, "reading the samples", i, corpus->count));
        }
        /* A false comment hides the closers of quotes, so comments are dropped first. */
        for (int comments = 1; comments >= 0 && before == *found; comments--)
            for (size_t k = 0; k < QUOTINGS; k++)
                if (quotings[k].is_comment == comments && !is_borne_out(&quotings[k], seen[k]))
                    *found &= ~(1U << k);
    }
    return EDUCE_OK;
}
