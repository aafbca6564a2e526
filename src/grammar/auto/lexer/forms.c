/* A token that no form of its type matches gives a new form, or a new unit of quoted text. */
#include "grammar/auto/lexer/forms.h"

#include "grammar/auto/lexer/pieces.h"
#include "grammar/auto/table/layout.h"

enum {
    MAX_FORMS = 96,
    MAX_ESCAPE_SIZE = 10,
    NARROWED_TOKENS_TRIED = 30
};

/* Samples seldom show all the ways to write a number. */
static const char *const usual_numbers[] = {"0",  "12",   "1.5",    "0.5",
                                            ".5", "1e-3", "1.5e-3", "0xF1"};

static bool starts_form(const token_form *form, word text, size_t open) {
    return lexer_run_match(&form->head, text, 0) == (form->tail.count ? open : text.size);
}

static token_form *find_form(lexicon *lex, uint8_t type, const lexeme *token) {
    word text = token->text;
    for (size_t f = 0; f < lex->forms.count; f++) {
        token_form *form = &lex->forms.items[f];
        if (lex->types[form->type].joins == lex->types[type].joins &&
            !form->tail.count == !token->open && starts_form(form, text, token->open) &&
            lexer_run_match(&form->tail, text, text.size - token->close) == text.size)
            return form;
    }
    return NULL;
}

static void learn_name(lexicon *lex, token_form *form, word example) {
    token_gap first = {lex, form->type, .after = word_of(""), .before = word_of("")};
    token_gap rest = first;
    byteset starts = {0}, others = {0}, foreign = auto_letters_foreign(&lex->learner->letters);
    rest.before = word_part(example, 0, 1);
    rest.separator = lexer_gap_takes(&rest, word_of("q")) ? word_of("q") : word_of("Q");
    if (lexer_gap_takes(&rest, rest.separator))
        first.after = rest.after = rest.separator;
    for (const char *letter = "zZ9_"; *letter; letter++) {
        word text = {(const uint8_t *)letter, 1};
        if (lexer_gap_takes(&rest, text))
            others = byteset_or(others, byteset_family(*letter));
        if (!is_digit(*letter) && lexer_gap_takes(&first, text))
            starts = byteset_or(starts, byteset_family(*letter));
    }
    /* If not all letters beyond ASCII will do, only those of the samples are tried. */
    uint8_t telling[] = {LETTER_OTHER,
                         lex->learner->letters.bytes
                             ? LETTER_FOREIGN
                             : auto_letter_of(&lex->learner->letters, FOREIGN_SYMBOL)};
    if (!lexer_gap_takes(&rest, (word){telling, sizeof telling}))
        foreign = lexer_gap_sift(&rest, byteset_and(foreign, lex->learner->sample_letters));
    byteset marks = byteset_minus(byteset_of_word(example), byteset_where(is_wordy));
    others = byteset_or(byteset_or(others, foreign), lexer_gap_sift(&rest, marks));
    lexer_run_add(&form->head, byteset_or(starts, foreign), REPEAT_ONCE);
    if (!byteset_is_empty(others))
        lexer_run_add(&form->head, others, REPEAT_STAR);
}

static piece_run *add_unit(token_form *form, word literal) {
    piece_run *unit = &form->units[MIN(form->unit_count, MAX_UNITS - 1)];
    form->unit_count = MIN(form->unit_count + 1, MAX_UNITS);
    unit->count = 0;
    lexer_run_add_literal(unit, literal);
    return unit;
}

/* Brackets and backslashes are tried alone, since in a group they might pair up. */
static byteset sift_body(const token_gap *place, byteset barred) {
    byteset groups[ALL_LETTER_GROUPS];
    auto_all_letter_groups(place->lex->learner, groups);
    byteset body = {0}, pairing = byteset_of_word(word_of("\\()[]{}<>\"'`"));
    for (size_t g = 0; g < ALL_LETTER_GROUPS; g++)
        body = byteset_or(
            body, lexer_gap_sift(place, byteset_minus(groups[g], byteset_or(pairing, barred))));
    pairing = byteset_minus(pairing, barred);
    BYTESET_EACH (letter, &pairing)
        body = byteset_or(body, lexer_gap_sift(place, byteset_of(letter)));
    return body;
}

static void add_escapes(token_form *form, token_gap inside) {
    inside.separator = word_of(inside.is_narrow ? "\\" : "q\\");
    byteset escaped = lexer_gap_sift(&inside, byteset_range(' ', '~'));
    escaped = byteset_or(escaped, lexer_gap_sift(&inside, byteset_of('\n')));
    if (!byteset_is_empty(escaped))
        lexer_run_add(add_unit(form, word_of("\\")), escaped, REPEAT_ONCE);
}

/* As in a pattern, which takes `[ab]` but not `[`. */
static void add_bracketed(token_form *form, token_gap inside, uint8_t open, byteset barred) {
    uint8_t pair[] = {open, 'q', mirrored(open)};
    word_room before, after;
    if (!lexer_gap_takes(&inside, (word){pair, sizeof pair}))
        return;
    inside.before = room_splice(&before, (word){pair, 2}, 0, 0, inside.before);
    inside.after = room_splice(&after, inside.after, 0, 0, (word){pair + 2, 1});
    byteset_add(&barred, pair[2]);
    piece_run *unit = add_unit(form, (word){pair, 1});
    lexer_run_add(unit, sift_body(&inside, barred), REPEAT_PLUS);
    lexer_run_add_literal(unit, (word){pair + 2, 1});
}

static void learn_text(token_form *form, token_gap inside) {
    word close = inside.after;
    byteset barred = byteset_of(close.at[0]);
    lexer_run_add_literal(&form->head, inside.before);
    lexer_run_add_literal(&form->tail, close);
    form->repeat = (lexer_gap_takes(&inside, word_of("")) ? REPEAT_OPTIONAL : 0) |
                   (lexer_gap_takes(&inside, word_of("qqqqqq")) ? REPEAT_PLUS : 0);
    inside.is_narrow = !(form->repeat & REPEAT_PLUS);
    bool has_escapes = !lexer_gap_takes(&inside, word_of(inside.is_narrow ? "\\" : "q\\"));
    if (has_escapes)
        byteset_add(&barred, '\\');
    inside.separator = word_of(inside.is_narrow ? "" : "q");
    byteset body = sift_body(&inside, barred);
    lexer_run_add(add_unit(form, word_of("")), body, REPEAT_ONCE);
    if (has_escapes)
        add_escapes(form, inside);
    for (const char *open = "([{<"; *open; open++)
        if (!byteset_has(&body, *open))
            add_bracketed(form, inside, *open, barred);
    uint8_t lone[] = {'q', close.at[0], 'q'};
    if (close.size > 1 && lexer_gap_takes(&inside, (word){lone, sizeof lone}))
        lexer_run_add(add_unit(form, word_part(close, 0, 1)), body, REPEAT_ONCE);
}

/* Makes a unit of the shortest start of the rest that the text takes, such as `\x41` or `''`. */
static bool learn_unit(token_form *form, token_gap inside, word rest) {
    for (size_t size = 2; size <= MIN(rest.size, MAX_ESCAPE_SIZE) && !is_alnum(rest.at[0]);
         size++) {
        if (form->unit_count == MAX_UNITS || !lexer_gap_takes(&inside, word_part(rest, 0, size)))
            continue;
        word_room before;
        inside.before = room_splice(&before, word_part(rest, 0, 2), 0, 0, inside.before);
        piece_run *unit = add_unit(form, word_part(rest, 0, 2));
        lexer_run_generalise(unit, inside, word_part(rest, 2, size));
        return lexer_run_match(unit, rest, 0) != NO_MATCH;
    }
    return false;
}

/* A host may have a place that takes only some tokens of the type. That is found later. */
static token_gap inside_of(lexicon *lex, uint8_t type, const lexeme *token) {
    bool suits_host = (token->text.size > SHORT_WORD && lex->types[type].host_count) ||
                      lexicon_type_takes(lex, type, token->text, 1);
    return (token_gap){lex,
                       type,
                       word_part(token->text, 0, token->open),
                       word_from(token->text, token->text.size - token->close),
                       word_of(""),
                       suits_host ? NULL : token,
                       false};
}

static token_form *add_form(lexicon *lex, uint8_t type, const lexeme *token) {
    token_form form = {.type = type};
    token_gap inside = inside_of(lex, type, token);
    if (lex->forms.count == MAX_FORMS || (!token->open && token->text.size > SHORT_WORD))
        return NULL;
    if (token->open)
        learn_text(&form, inside);
    else if (lex->types[token->type].kind == TOKEN_NAME)
        learn_name(lex, &form, token->text);
    else
        lexer_run_generalise(&form.head, inside, token->text);
    if (!starts_form(&form, token->text, token->open) ||
        !auto_check(lex->learner, VEC_PUSH(lex->learner->job, lex->forms, form)))
        return NULL;
    return &lex->forms.items[lex->forms.count - 1];
}

/* Whether the forms have the token, once they have learned from it. */
static bool cover_token(lexicon *lex, const lexeme *token) {
    uint8_t type = token->type;
    token_form *form = find_form(lex, type, token);
    if (!form && !(form = add_form(lex, type, token)))
        return false;
    if (!token->open)
        return true;
    word body = word_part(token->text, token->open, token->text.size - token->close);
    for (size_t at = 0; (at = lexer_match_units(form, body, at)) < body.size;)
        if (!learn_unit(form, inside_of(lex, type, token), word_from(body, at)))
            return false;
    return body.size ? body.size <= 2 || form->repeat & REPEAT_PLUS
                     : form->repeat & REPEAT_OPTIONAL;
}

static void try_usual_numbers(lexicon *lex, uint8_t type, word sign) {
    for (size_t i = 0; i < COUNT_OF(usual_numbers); i++) {
        word_room room, spaced;
        lexeme token = {.text = room_splice(&room, word_of(usual_numbers[i]), 0, 0, sign),
                        .type = type};
        /* Where operands may stand side by side, `0xF1` passes for `0 xF1`. */
        if (!find_form(lex, type, &token) && lexicon_type_takes(lex, type, token.text, MAX_HOSTS) &&
            (token.text.size <= sign.size + 2 ||
             !lexicon_type_takes(
                 lex, type,
                 room_splice(&spaced, token.text, sign.size + 1, sign.size + 1, word_of(" ")),
                 MAX_HOSTS)))
            cover_token(lex, &token);
    }
}

static void try_all_usual_numbers(lexicon *lex, bool are_signed) {
    for (size_t type = 0; type < lex->type_count; type++) {
        word example = lex->types[type].example;
        if (lex->types[type].kind == TOKEN_NUMBER && is_one_of(example.at[0], "+-") == are_signed)
            try_usual_numbers(lex, type, word_part(example, 0, are_signed));
    }
}

void lexer_learn_forms(lexicon *lex) {
    AUTO(map_release) map64 done = {0};
    /* Signed numbers go first, since their forms may have the others too. */
    try_all_usual_numbers(lex, true);
    for (size_t i = 0; i < lex->lexemes.count && !auto_stopped(lex->learner); i++) {
        lexeme *token = &lex->lexemes.items[i];
        if (lex->types[token->type].kind != TOKEN_LITERAL &&
            auto_is_new(lex->learner, &done, word_hash(token->text)))
            token->is_odd = !cover_token(lex, token);
    }
    try_all_usual_numbers(lex, false);
}

static bool has_form(const lexicon *lex, size_t first_form, word text) {
    for (size_t f = first_form; f < lex->forms.count; f++)
        if (lexer_match_form(&lex->forms.items[f], text, 0) == text.size)
            return true;
    return false;
}

/* A new type that joins `stand_in`, with the forms of the family that the host takes in its place.
 */
static void narrow_family(lexicon *lex, uint8_t family, uint8_t stand_in, word phrase, size_t at) {
    size_t first_form = lex->forms.count,
           type = lexicon_add_type(lex, lex->types[family].kind, lex->types[family].example);
    word_room host;
    lex->types[type].is_narrowed = true;
    lex->types[type].joins = stand_in;
    lex->types[type].hosts[lex->types[type].host_count++] = auto_keep(
        lex->learner, room_splice(&host, phrase, at, at + 1, (word){&(uint8_t){type}, 1}));
    for (size_t i = 0, tried = 0; i < lex->lexemes.count && tried < NARROWED_TOKENS_TRIED; i++) {
        lexeme token = lex->lexemes.items[i];
        if (token.type != family || has_form(lex, first_form, token.text))
            continue;
        tried++;
        token.type = type;
        if (lexicon_type_takes(lex, type, token.text, 1))
            cover_token(lex, &token);
    }
    if (lex->types[type].kind == TOKEN_NUMBER)
        try_usual_numbers(lex, type, word_of(""));
}

size_t lexer_narrow_type(lexicon *lex, word phrase, size_t at, word refused) {
    size_t first_form = lex->forms.count, first_type = lex->type_count;
    bool is_possible = 2 * first_type < MAX_TYPES && 2 * first_form < MAX_FORMS;
    for (size_t family = 0; family < first_type && is_possible; family++) {
        if (lex->types[family].joins != phrase.at[at])
            continue;
        is_possible = lex->types[family].kind != TOKEN_LITERAL;
        narrow_family(lex, family, first_type, phrase, at);
    }
    if (is_possible && lex->forms.count > first_form && !has_form(lex, first_form, refused))
        return first_type;
    lex->forms.count = first_form;
    lex->type_count = first_type;
    return MAX_TYPES;
}
