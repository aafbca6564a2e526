/* Indentation matters if shifting one line spoils an input, and indenting all blocks by another
 * step does not. Each sign is tried on lines all over the corpus, and most must agree, since some
 * of them will lie in comments or quoted text. */
#include "grammar/auto/lenses/lines.h"

#define JUNK " q: )q] ,@; q"
#define DEEP_LINE "\n                                        "

enum {
    PLACES = 12,
    MOST_PLACES = 60, /* when many of them tell nothing */
    MOST_COMMENT_SIGNS = 12,
    SAMPLES_RENDERED = 10,
    /* Percentages of lines: for what must be valid, and for what must be invalid. An edit that
     * ought to spoil an input often leaves another valid one. */
    MOST = 70,
    SOME = 25
};

/* A line that is not blank. */
typedef struct {
    word text;
    size_t start, first, end; /* `first` is after its indentation */
} line;

typedef struct {
    view *v;
    prober *p;
    indentation *indent;
    VEC(line) lines; /* shuffled */
} line_survey;

static void survey_release(line_survey *s) {
    free(s->lines.items);
}

typedef enum {
    TELLS_NOTHING,
    SPEAKS_FOR,
    SPEAKS_AGAINST
} testimony;

typedef testimony (*line_test)(line_survey *s, line at, word sign);

static line line_from(word text, size_t start) {
    const uint8_t *found = memchr(text.at + start, '\n', text.size - start);
    line own = {text, start, start, found ? (size_t)(found - text.at) : text.size};
    while (own.end > start && is_blank(text.at[own.end - 1]))
        own.end--;
    while (own.first < own.end && is_blank(text.at[own.first]))
        own.first++;
    return own;
}

static size_t next_line_start(line own) {
    const uint8_t *found = memchr(own.text.at + own.end, '\n', own.text.size - own.end);
    return found ? (size_t)(found - own.text.at) + 1 : own.text.size;
}

/* Returns how many samples have an indented line. */
static size_t collect_lines(line_survey *s) {
    inquiry *asking = s->p->asking;
    size_t indented = 0;
    for (size_t i = 0; i < asking->corpus.count; i++) {
        word text = {(const uint8_t *)asking->corpus.items[i].bytes, asking->corpus.items[i].size};
        bool is_indented = false;
        for (size_t start = 0; start < text.size;) {
            line own = line_from(text, start);
            start = next_line_start(own);
            is_indented |= own.first > own.start && own.first < own.end;
            if (own.first == own.end || !PUSH(s->p, s->lines, own))
                continue;
            line *other = &s->lines.items[rng_below(&asking->random, s->lines.count)];
            s->lines.items[s->lines.count - 1] = *other;
            *other = own;
        }
        indented += is_indented;
    }
    return indented;
}

/* The percentage of lines that speak for it, among the first few that tell anything. */
static size_t poll(line_survey *s, line_test test, word sign) {
    size_t votes[3] = {0};
    uint64_t last_query = s->p->asking->queries + 2 * (uint64_t)MOST_PLACES;
    for (size_t i = 0; i < s->lines.count && votes[SPEAKS_FOR] + votes[SPEAKS_AGAINST] < PLACES &&
                       s->p->asking->queries < last_query && prober_may_grow(s->p);
         i++)
        votes[test(s, s->lines.items[i], sign)]++;
    return votes[SPEAKS_FOR] ? 100 * votes[SPEAKS_FOR] / (votes[SPEAKS_FOR] + votes[SPEAKS_AGAINST])
                             : 0;
}

static testimony verdict(bool speaks_for) {
    return speaks_for ? SPEAKS_FOR : SPEAKS_AGAINST;
}

static bool takes(line_survey *s, line at, size_t from, size_t to, word first, word second) {
    return ASK(s->p, word_part(at.text, 0, from), first, second, word_from(at.text, to));
}

static bool takes_at(line_survey *s, line at, size_t place, const char *inserted) {
    return takes(s, at, place, place, word_of(inserted), word_of(""));
}

static size_t find_in(line at, size_t from, uint8_t letter) {
    while (from < at.end && at.text.at[from] != letter)
        from++;
    return from;
}

/* Whether nothing before the place could have opened a comment or quoted text. */
static bool is_plain_before(const line_survey *s, line at, size_t place) {
    for (size_t i = at.first; i < place; i++)
        if (is_quote(at.text.at[i]) || (s->indent->signs[0].role == SIGN_COMMENT &&
                                        at.text.at[i] == (uint8_t)s->indent->signs[0].text[0]))
            return false;
    return true;
}

static testimony cannot_shift(line_survey *s, line at, word sign) {
    (void)sign;
    size_t next = next_line_start(at);
    if (next == at.text.size || !is_alpha(at.text.at[at.first]) || at.first == at.start)
        return TELLS_NOTHING;
    line below = line_from(at.text, next);
    if (below.first == below.end || below.first - below.start != at.first - at.start)
        return TELLS_NOTHING;
    return verdict(!takes_at(s, below, below.first, " "));
}

static testimony comments_a_line(line_survey *s, line at, word sign) {
    word margin = word_part(word_of(DEEP_LINE), 1, 1 + at.start % 2 * 9);
    return verdict(ASK(s->p, word_part(at.text, 0, at.start), margin, sign, word_of(JUNK "\n"),
                       word_from(at.text, at.start)));
}

static testimony comments_without_a_blank(line_survey *s, line at, word sign) {
    if (!is_alnum(at.text.at[at.end - 1]) || !is_plain_before(s, at, at.end))
        return TELLS_NOTHING;
    return verdict(takes(s, at, at.end, at.end, sign, word_of(JUNK)));
}

/* The first quote of the line, if it has a partner there and nothing may stand before it. */
static bool find_quoted(line_survey *s, line at, word sign, size_t *open, size_t *close) {
    *open = find_in(at, at.first, sign.at[0]);
    *close = *open < at.end ? find_in(at, *open + 1, sign.at[0]) : at.end;
    return *close<at.end && * close> * open + 1 && is_plain_before(s, at, *open) &&
           !takes(s, at, *close, *close + 1, word_of(""), word_of(""));
}

static testimony quotes_junk(line_survey *s, line at, word sign) {
    size_t open, close;
    return find_quoted(s, at, sign, &open, &close) ? verdict(takes_at(s, at, open + 1, JUNK))
                                                   : TELLS_NOTHING;
}

static testimony quotes_lines(line_survey *s, line at, word sign) {
    size_t open, close;
    if (!find_quoted(s, at, sign, &open, &close))
        return TELLS_NOTHING;
    return verdict(ASK(s->p, word_part(at.text, 0, open), sign, word_of("q" DEEP_LINE "q"), sign,
                       word_from(at.text, close + 1)));
}

static testimony joins_lines(line_survey *s, line at, word pair) {
    size_t open = find_in(at, at.first, pair.at[0]), close = find_in(at, open, pair.at[1]);
    if (close >= at.end || !is_plain_before(s, at, open) ||
        takes(s, at, close, close + 1, word_of(""), word_of("")))
        return TELLS_NOTHING;
    return verdict(takes_at(s, at, open + 1, DEEP_LINE));
}

static testimony continues_a_line(line_survey *s, line at, word sign) {
    size_t space = find_in(at, at.first, ' ');
    if (space == at.end || !is_plain_before(s, at, space) || takes_at(s, at, space + 1, "\n"))
        return TELLS_NOTHING;
    return verdict(takes(s, at, space + 1, space + 1, sign, word_of("\n")));
}

/* The next line stands under the text after the sign, and may not stay there if that moves. */
static testimony hangs(line_survey *s, line at, word sign) {
    size_t after = at.first + sign.size, next = next_line_start(at);
    if (after + 1 >= at.end || next == at.text.size || !word_has_at(at.text, at.first, sign) ||
        at.text.at[after] != ' ')
        return TELLS_NOTHING;
    line below = line_from(at.text, next);
    if (below.first - below.start != after + 1 - at.start || below.first == below.end)
        return TELLS_NOTHING;
    return verdict(!takes_at(s, at, after, " "));
}

static void add_sign(line_survey *s, sign_role role, word sign) {
    if (s->indent->sign_count < MAX_SIGNS)
        prober_note(s->p,
                    indentation_add(s->p->job, s->indent, role, (const char *)sign.at, sign.size));
}

/* Signs of one letter, and then of two, with which lines begin. */
static void find_comments(line_survey *s) {
    AUTO(map_release) map64 tried = {0};
    for (size_t size = 1; size <= 2; size++)
        for (size_t i = 0; i < s->lines.count && tried.count < size * MOST_COMMENT_SIGNS; i++) {
            line at = s->lines.items[i];
            word sign = word_part(at.text, at.first, MIN(at.first + size, at.end));
            if (sign.size < size || !is_punctuation(sign.at[0]) ||
                !is_punctuation(sign.at[size - 1]) || is_quote(sign.at[0]) ||
                !is_plain_before(s, at, at.first + 1) ||
                tally_up(s->p, &tried, word_hash(sign)) != 1 ||
                poll(s, comments_a_line, sign) < MOST)
                continue;
            add_sign(s, SIGN_COMMENT, sign);
            s->indent->spaced |= poll(s, comments_without_a_blank, sign) < MOST;
        }
}

static void find_quotes(line_survey *s) {
    static const char *const triples[] = {"\"\"\"", "'''", "```"};
    word long_quotes[COUNT_OF(triples)];
    size_t long_count = 0;
    for (size_t i = 0; i < COUNT_OF(triples); i++) {
        word triple = word_of(triples[i]), single = word_part(triple, 0, 1);
        if (poll(s, quotes_junk, single) < MOST)
            continue;
        if (poll(s, quotes_lines, single) >= MOST) {
            long_quotes[long_count++] = single;
            continue;
        }
        add_sign(s, SIGN_QUOTE, single);
        if (poll(s, quotes_lines, triple) >= MOST)
            long_quotes[long_count++] = triple;
    }
    for (size_t i = 0; i < long_count; i++)
        add_sign(s, SIGN_LONG_QUOTE, long_quotes[i]);
}

static void add_confirmed(line_survey *s, sign_role role, line_test test, const char *signs,
                          size_t least) {
    size_t size = role == SIGN_JOIN ? 2 : 1;
    for (word sign = word_of(signs); sign.size; sign = word_from(sign, size))
        if (poll(s, test, word_part(sign, 0, size)) >= least)
            add_sign(s, role, word_part(sign, 0, size));
}

static bool has_block(const vec_u32 *core) {
    for (size_t i = 0; i < core->count; i++)
        if (core->items[i] == TOKEN_INDENT)
            return true;
    return false;
}

static bool may_be_indented_anew(line_survey *s) {
    view *v = s->v;
    const string_list *corpus = &s->p->asking->corpus;
    AUTO(indent_coder_release) indent_coder coder = {0};
    AUTO_FREE vec_u32 text = {0};
    size_t tried = 0, valid = 0;
    for (size_t i = 0; i < corpus->count && tried < SAMPLES_RENDERED;
         i += 1 + corpus->count / (3 * (size_t)SAMPLES_RENDERED)) {
        bool fits = false;
        if (!draft_from_sample(v, corpus->items[i], &text) ||
            !prober_note(s->p,
                         indent_encode(s->p->job, &coder, s->indent, text.items, text.count)) ||
            !has_block(&coder.core))
            continue;
        prober_note(s->p, indent_decode(s->p->job, &v->renderer.coder, s->indent, coder.core.items,
                                        coder.core.count, tried++ % 2 ? 3 : 7, &text, &fits));
        if (!fits)
            continue;
        alphabet_decode(&v->parts->letters, text.items, text.count, &s->p->query);
        valid += prober_ask_query(s->p);
    }
    return valid && 100 * valid >= MOST * tried;
}

void lines_find(view *v) {
    AUTO(survey_release) line_survey s = {v, v->p, .indent = &view_marks(v)->indent};
    if (5 * collect_lines(&s) < v->p->asking->corpus.count ||
        poll(&s, cannot_shift, word_of("")) < SOME)
        return;
    find_comments(&s);
    find_quotes(&s);
    add_confirmed(&s, SIGN_JOIN, joins_lines, "()[]{}", MOST);
    add_confirmed(&s, SIGN_CONTINUE, continues_a_line, "\\", MOST);
    add_confirmed(&s, SIGN_HANG, hangs, "-*+?", SOME);
    s.indent->is_on = may_be_indented_anew(&s);
}
