/* Each stretch of letters and digits gets the widest of a few usual classes that the oracle takes.
 * If none fits, its first part is split off, as the `0` and the `x` of `0xFF` are. */
#include "grammar/auto/lexer/pieces.h"

typedef struct {
    const char *ranges;  /* pairs of first and last letters */
    const char *telling; /* letters that narrower classes lack */
} usual_class;

enum {
    FIRST_DECIMAL_CLASS = 6,
    LONG_RUN = 20
};

static const usual_class usual_classes[] = {
    {"09AZaz__", "9Zz_"}, {"09AZaz", "9Zz"}, {"AZaz", "Zz"}, {"09AFaf", "9Ff"}, {"az", "zq"},
    {"AZ", "ZQ"},         {"09", "90"},      {"19", "91"},   {"07", "70"},      {"01", "10"}};

bool lexer_gap_takes(const token_gap *place, word text) {
    word_room token;
    token.size = 0;
    room_add(&token, place->before);
    room_add(&token, text);
    room_add(&token, place->after);
    if (!place->own)
        return lexicon_type_takes(place->lex, place->type, room_word(&token), 1);
    word sample = place->lex->learner->samples.items[place->own->sample];
    size_t from = place->own->text.at - sample.at;
    return lexicon_ask_replaced(place->lex, sample, from, from + place->own->text.size,
                                room_word(&token));
}

static bool takes_group(learner *l, const void *context, byteset letters) {
    const token_gap *place = context;
    word_room text = {.size = 0};
    (void)l;
    BYTESET_EACH (letter, &letters) {
        room_add(&text, place->separator);
        room_add_letter(&text, letter);
    }
    return lexer_gap_takes(place, room_word(&text));
}

byteset lexer_gap_sift(const token_gap *place, byteset candidates) {
    byteset taken = {0};
    if (!place->is_narrow)
        return auto_sift(place->lex->learner, candidates, takes_group, place);
    BYTESET_EACH (letter, &candidates)
        if (takes_group(place->lex->learner, place, byteset_of(letter)))
            byteset_add(&taken, letter);
    return taken;
}

void lexer_run_add(piece_run *run, byteset letters, grammar_repeat repeat) {
    if (run->count < MAX_PIECES)
        run->at[run->count++] = (piece){letters, repeat};
}

void lexer_run_add_literal(piece_run *run, word text) {
    for (size_t i = 0; i < text.size; i++)
        lexer_run_add(run, byteset_of(text.at[i]), REPEAT_ONCE);
}

size_t lexer_run_match(const piece_run *run, word text, size_t from) {
    for (size_t p = 0; p < run->count; p++) {
        const piece *matched = &run->at[p];
        size_t first = from;
        while (from < text.size && byteset_has(&matched->letters, text.at[from]) &&
               (from == first || matched->repeat & REPEAT_PLUS))
            from++;
        if (from == first && !(matched->repeat & REPEAT_OPTIONAL))
            return NO_MATCH;
    }
    return from;
}

size_t lexer_match_units(const token_form *form, word body, size_t from) {
    for (size_t longest = from;; from = longest) {
        for (size_t u = 0; u < form->unit_count; u++) {
            size_t end = lexer_run_match(&form->units[u], body, from);
            longest = end == NO_MATCH ? longest : MAX(longest, end);
        }
        if (longest == from)
            return from;
    }
}

size_t lexer_match_form(const token_form *form, word input, size_t from) {
    size_t end = lexer_run_match(&form->head, input, from);
    if (end != NO_MATCH)
        end = lexer_run_match(&form->tail, input, lexer_match_units(form, input, end));
    return end == NO_MATCH ? from : end;
}

static bool takes_repeated(const token_gap *place, uint8_t first, uint8_t letter, size_t count) {
    word_room text = {.size = 0};
    for (size_t i = 0; i < count; i++)
        room_add_letter(&text, i ? letter : first);
    return lexer_gap_takes(place, room_word(&text));
}

static bool try_class(piece_run *run, const token_gap *place, word text, usual_class tried) {
    byteset letters = {0};
    for (const char *range = tried.ranges; *range; range += 2)
        letters = byteset_or(letters, byteset_range(range[0], range[1]));
    bool is_integer = tried.ranges[0] == '1';
    if (!byteset_within(byteset_of_word(word_part(text, 0, is_integer ? 1 : text.size)), letters) ||
        (is_integer && !byteset_within(byteset_of_word(text), byteset_family('0'))))
        return false;
    for (const char *letter = tried.telling; *letter; letter++)
        if (!takes_repeated(place, *letter, *letter, text.size))
            return false;
    uint8_t highest = tried.telling[0];
    bool repeats = takes_repeated(place, highest, highest, 1) &&
                   takes_repeated(place, highest, highest, text.size + 3);
    /* Leading zeros are often refused, or begin a number in another base. */
    if (repeats && !is_integer && !takes_repeated(place, tried.telling[1], highest, 2))
        return false;
    bool is_bounded = repeats && place->lex->types[place->type].is_narrowed &&
                      !takes_repeated(place, highest, highest, LONG_RUN);
    byteset rest = is_integer ? byteset_family('0') : letters;
    lexer_run_add(run, letters, repeats && !is_bounded && !is_integer ? REPEAT_PLUS : REPEAT_ONCE);
    if (repeats && !is_bounded && is_integer)
        lexer_run_add(run, rest, REPEAT_STAR);
    for (size_t i = 1; is_bounded ? i < text.size + 3 : i < text.size && !repeats; i++)
        lexer_run_add(run, rest, is_bounded ? REPEAT_OPTIONAL : REPEAT_ONCE);
    return true;
}

/* A letter may have another case, and a sign may be the other one or none. */
static void add_letter(piece_run *run, const token_gap *place, uint8_t letter) {
    bool is_sign = letter == '+' || letter == '-';
    uint8_t other = is_sign ? '+' + '-' - letter : other_case(letter);
    byteset letters = byteset_of(letter);
    if (other != letter && lexer_gap_takes(place, (word){&other, 1}))
        byteset_add(&letters, other);
    lexer_run_add(run, letters,
                  is_sign && lexer_gap_takes(place, word_of("")) ? REPEAT_OPTIONAL : REPEAT_ONCE);
}

/* The place of text[from, to) within the text's own. */
static token_gap narrow(token_gap place, word text, size_t from, size_t to, word_room rooms[2]) {
    place.before = room_splice(&rooms[0], place.before, place.before.size, place.before.size,
                               word_part(text, 0, from));
    place.after = room_splice(&rooms[1], place.after, 0, 0, word_from(text, to));
    return place;
}

/* The end of the longest stretch of such letters from `from` if it could be added, else `from`. */
static size_t try_stretch(piece_run *run, token_gap place, word text, size_t from,
                          bool (*belongs)(size_t letter)) {
    word_room rooms[2];
    size_t to = from;
    while (to < text.size && belongs(text.at[to]))
        to++;
    place = narrow(place, text, from, to, rooms);
    /* A name may stand wherever a number does, which does not make letters digits. */
    bool is_decimal = belongs == is_digit;
    for (size_t c = is_decimal ? FIRST_DECIMAL_CLASS : 0; c < COUNT_OF(usual_classes) && to > from;
         c++)
        if (try_class(run, &place, word_part(text, from, to), usual_classes[c]))
            return to;
    return from;
}

void lexer_run_generalise(piece_run *run, token_gap place, word text) {
    for (size_t from = 0, to; from < text.size && run->count < MAX_PIECES; from = to) {
        bool is_numeral = is_digit(text.at[from]) && !place.before.size &&
                          (!from || is_one_of(text.at[from - 1], "+-."));
        if ((!is_numeral && (to = try_stretch(run, place, text, from, is_wordy)) > from) ||
            (to = try_stretch(run, place, text, from, is_digit)) > from)
            continue;
        word_room rooms[2];
        token_gap letter = narrow(place, text, from, ++to, rooms);
        add_letter(run, &letter, text.at[from]);
    }
}
