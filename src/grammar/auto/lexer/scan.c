/* A token is made of atoms (runs of name letters, and single marks) that no space may part. A mark
 * after which junk may stand opens quoted text, which ends where junk may no longer stand.
 *
 * Places that look alike are taken to be alike, so only a few of each are asked about. One that
 * refuses a space binds all its like: `- -a` may be valid, but `a- -` shows that `--` is a token.
 */
#include "grammar/auto/lexer/scan.h"

enum {
    TRIES = 3,
    ESTABLISHED = 1000, /* in place of a count of tries */
    MAX_PASSES = 4,
    LONG_QUOTE = 3,
    MAX_CLOSERS_TRIED = 40,
    MAX_QUOTES_TRIED = 200,
    QUOTED_LOOK = 4 /* letters */
};

typedef struct {
    lexicon *lex;
    map64 glue, openers, closers; /* by the look of a place: how often it was tried in vain */
    byteset quotes;
    size_t quotes_tried;
    bool found_more;
    word sample;
    uint64_t previous; /* the look of the token before */
} scanner;

static void scanner_release(scanner *s) {
    map_release(&s->glue);
    map_release(&s->openers);
    map_release(&s->closers);
}

/* Whether the insertion has had this outcome at this place or one of its look. */
static bool ever(scanner *s, map64 *tries, uint64_t look, size_t at, const char *inserted,
                 bool outcome) {
    uint32_t count = auto_count(tries, look);
    if (count >= TRIES)
        return count >= ESTABLISHED;
    bool happened = lexicon_ask_inserted(s->lex, s->sample, at, inserted) == outcome;
    auto_count_up(s->lex->learner, tries, look, happened ? ESTABLISHED : 1);
    s->found_more |= happened && tries == &s->glue;
    return happened;
}

static uint8_t look_of_letter(uint8_t letter) {
    return is_digit(letter) ? '0' : is_name_letter(letter) ? 'a' : letter;
}

static uint64_t look_of_token(word token) {
    if (byteset_within(byteset_of_word(token), byteset_where(is_punctuation)))
        return word_hash(token);
    return map_pair(look_of_letter(token.at[0]), look_of_letter(token.at[token.size - 1]));
}

static uint64_t combine(uint64_t look, uint64_t other) {
    return hash_u64(look) + other;
}

/* The size of what could close the text at this place: the opener's mirror image, or a line end. */
static size_t closer_size(word sample, word opener, size_t at) {
    uint8_t last = opener.at[opener.size - 1];
    size_t size = 0;
    while (size < opener.size && at + size < sample.size &&
           sample.at[at + size] == mirrored(opener.at[opener.size - 1 - size]))
        size++;
    return size ? size : sample.at[at] == '\n' && !is_quote(last);
}

/* One letter or escape in quotes, which takes no junk. */
static bool scan_character(word sample, size_t at, lexeme *token) {
    size_t close = at + 1 + (at < sample.size && sample.at[at] == '\\');
    if (token->open || !is_quote(sample.at[at - 1]) || close >= sample.size ||
        sample.at[close] != sample.at[at - 1])
        return false;
    token->open = token->text.size;
    token->close = 1;
    token->text.size += close + 1 - at;
    return true;
}

/* A quote that opens text anywhere does so everywhere, also where only one text will do. */
static bool opens_text(scanner *s, size_t from, size_t open) {
    uint8_t first = s->sample.at[from];
    if (open > 1 || !is_quote(first))
        return ever(s, &s->openers,
                    combine(look_of_token(word_part(s->sample, from, from + open)), s->previous),
                    from + open, JUNK, true);
    word start = word_part(s->sample, from, MIN(s->sample.size, from + QUOTED_LOOK));
    if (!byteset_has(&s->quotes, first) && s->quotes_tried++ < MAX_QUOTES_TRIED &&
        ever(s, &s->openers, word_hash(start), from + 1, JUNK, true)) {
        byteset_add(&s->quotes, first);
        s->found_more = true;
    }
    return byteset_has(&s->quotes, first);
}

/* Sets the token's end and delimiters if its first `open` letters begin quoted text. */
static bool scan_text(scanner *s, size_t from, size_t open, lexeme *token) {
    word sample = s->sample, opener = word_part(sample, from, from + open);
    uint64_t look = look_of_token(opener);
    bool is_nested = false;
    if (!is_punctuation(opener.at[open - 1]))
        return false;
    if (!opens_text(s, from, open))
        return scan_character(sample, from + open, token);
    for (size_t at = from + open, tried = 0; at < sample.size && tried < MAX_CLOSERS_TRIED; at++) {
        size_t close = closer_size(sample, opener, at);
        is_nested |= !close && sample.at[at] == opener.at[open - 1];
        if (!close)
            continue;
        bool is_plain = sample.at[at - 1] != '\\' && !is_nested;
        tried += is_plain && close == open && sample.at[at] != '\n';
        if (is_plain ? ever(s, &s->closers, combine(look, map_pair(sample.at[at], close)),
                            at + close, JUNK, false)
                     : !lexicon_ask_inserted(s->lex, s->sample, at + close, JUNK)) {
            token->text.size = at + close - (token->text.at - sample.at);
            token->open = token->open ? token->open : open;
            token->close = close;
            return true;
        }
    }
    return false;
}

static size_t atom_end(word sample, size_t at) {
    size_t end = at + 1;
    while (is_name_letter(sample.at[at]) && end < sample.size && is_name_letter(sample.at[end]))
        end++;
    return end;
}

/* Where operands may stand side by side, `1 .5` and `1. 5` are both valid, but `1 . 5` is not. */
static bool is_at_decimal_point(word sample, size_t at) {
    size_t point = at - (sample.at[at] != '.');
    return point && point + 1 < sample.size && sample.at[point] == '.' &&
           is_digit(sample.at[point - 1]) && is_digit(sample.at[point + 1]);
}

/* Three quotes, which stand again further on. */
static bool opens_long_text(word sample, size_t from) {
    const uint8_t *at = sample.at + from;
    size_t rest = sample.size - from;
    return rest >= 2 * (size_t)LONG_QUOTE && is_quote(at[0]) && at[1] == at[0] && at[2] == at[0] &&
           memmem(at + LONG_QUOTE, rest - LONG_QUOTE, at, LONG_QUOTE);
}

static lexeme scan_token(scanner *s, size_t from) {
    word sample = s->sample;
    lexeme token = {.text = word_part(sample, from, from)};
    for (size_t end = from;;) {
        size_t added =
            end == from && opens_long_text(sample, from) ? LONG_QUOTE : atom_end(sample, end) - end;
        token.text.size += added;
        if (!token.open)
            scan_text(s, from, token.text.size, &token);
        else if (!scan_text(s, end, added, &token))
            token.close += added;
        end = from + token.text.size;
        if (end == sample.size || is_blank(sample.at[end - 1]) || is_blank(sample.at[end]) ||
            (!is_at_decimal_point(sample, end) &&
             !ever(s, &s->glue, combine(look_of_token(token.text), look_of_letter(sample.at[end])),
                   end, " ", false)))
            return token;
    }
}

static void scan_sample(scanner *s, uint32_t number) {
    learner *l = s->lex->learner;
    s->sample = l->samples.items[number];
    s->previous = 0;
    for (size_t at = lexicon_skip_gap(s->lex, s->sample, 0);
         at < s->sample.size && !auto_stopped(l);) {
        lexeme token = scan_token(s, at);
        token.sample = number;
        auto_check(l, VEC_PUSH(l->job, s->lex->lexemes, token));
        s->previous = look_of_token(token.text);
        at = lexicon_skip_gap(s->lex, s->sample, at + token.text.size);
    }
}

void lexer_scan(lexicon *lex) {
    AUTO(scanner_release) scanner s = {.lex = lex, .found_more = true};
    for (size_t pass = 0; pass < MAX_PASSES && s.found_more; pass++) {
        s.found_more = false;
        lex->lexemes.count = 0;
        for (uint32_t i = 0; i < lex->learner->samples.count; i++)
            scan_sample(&s, i);
    }
}
