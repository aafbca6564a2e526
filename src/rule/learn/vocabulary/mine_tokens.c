/* The tests of lines, words and cells. A token is a run of word characters, as \b sees them, or one
 * other character that is not white space. Each test is noted exactly where the regex that
 * spelling.c writes for it matches. */
#include "rule/learn/vocabulary/miner.h"

#include "base/utf8.h"
#include "rule/sequence/letters/characters.h"

enum {
    LONGEST_TEST = 64, /* bytes */
    LONGEST_VALUE = 120,
    MOST_FIELDS = 10,
    MOST_DIGITS = 3, /* of a number in a phrase */
    LONGEST_AFFIX = 3,
    FEW_VALUES = 8
};

typedef struct {
    uint32_t begin, end;
    mined_kind kind;
    bool is_rare; /* likely to be a time or an identifier */
} token;

typedef struct {
    learn_miner *miner;
    sequence_text text;
    learn_spans hidden;
    bool only_words;
} value_miner;

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static educe_status note(const value_miner *value, mined_kind kind, unsigned detail, size_t begin,
                         size_t end) {
    if (end - begin > (kind == MINED_VALUE ? LONGEST_VALUE : LONGEST_TEST))
        return EDUCE_OK;
    if (value->only_words && kind != MINED_WORD && kind != MINED_NAME && kind != MINED_NUMBER)
        return EDUCE_OK;
    return learn_note(value->miner, kind, detail,
                      (sequence_text){value->text.bytes + begin, end - begin},
                      learn_find_overlap(value->hidden, begin, end));
}

static bool next_token(value_miner *value, size_t from, token *found) {
    sequence_text text = value->text;
    while (from < text.size && is_space(text.bytes[from]))
        from++;
    size_t at = from, digits = 0, underscores = 0;
    while (at < text.size) {
        uint32_t code;
        size_t size = seq_decode(text.bytes + at, text.size - at, &code);
        if (!learn_is_word_character(code)) {
            if (at > from)
                break;
            *found = (token){(uint32_t)from, (uint32_t)(from + size), MINED_SIGN, false};
            return true;
        }
        digits += seq_is_digit(text.bytes[at]);
        underscores += code == '_';
        at += size;
    }
    mined_kind kind = digits == at - from    ? MINED_NUMBER
                      : digits + underscores ? MINED_NAME
                                             : MINED_WORD;
    *found = (token){(uint32_t)from, (uint32_t)at, kind, digits > MOST_DIGITS};
    return at > from;
}

/* Every run of letters is noted, also a whole word, since the regex matches that too. */
static educe_status note_pieces(const value_miner *value, token word) {
    const char *bytes = value->text.bytes;
    for (size_t begin = word.begin, end; begin < word.end; begin = end + 1) {
        for (end = begin; end < word.end && learn_is_ascii_letter((uint8_t)bytes[end]);)
            end++;
        if (end - begin >= 3)
            TRY(note(value, MINED_PIECE, 0, begin, end));
    }
    return EDUCE_OK;
}

static educe_status note_tokens(value_miner *value) {
    token earlier[2] = {{.is_rare = true}, {.is_rare = true}}, found;
    size_t end = value->text.size;
    end -= end && value->text.bytes[end - 1] == '\n'; /* $ looks past it */
    for (size_t from = 0; next_token(value, from, &found); from = found.end) {
        TRY(note(value, found.kind, 0, found.begin, found.end));
        if (found.kind == MINED_WORD || found.kind == MINED_NAME)
            TRY(note_pieces(value, found));
        if (!found.is_rare && !earlier[0].is_rare) {
            TRY(note(value, MINED_PAIR, 0, earlier[0].begin, found.end));
            if (!earlier[1].is_rare)
                TRY(note(value, MINED_TRIPLE, 0, earlier[1].begin, found.end));
        }
        if (found.begin == 0)
            TRY(note(value, MINED_HEAD, 0, 0, found.end));
        if (found.end == end || found.end == value->text.size)
            TRY(note(value, MINED_TAIL, 0, found.begin, found.end));
        earlier[1] = earlier[0];
        earlier[0] = found;
    }
    return EDUCE_OK;
}

static educe_status note_fields(const value_miner *value) {
    sequence_text text = value->text;
    size_t end = 0;
    for (unsigned field = 0; field < MOST_FIELDS; field++) {
        size_t begin = end;
        while (begin < text.size && is_space(text.bytes[begin]))
            begin++;
        for (end = begin; end < text.size && !is_space(text.bytes[end]);)
            end++;
        if (begin == end)
            break;
        TRY(note(value, MINED_FIELD, field, begin, end));
    }
    return EDUCE_OK;
}

static bool starts_character(sequence_text text, size_t at) {
    return at == text.size || !utf8_continues((uint8_t)text.bytes[at]);
}

static educe_status note_affixes(const value_miner *value) {
    sequence_text text = value->text;
    size_t end = text.size - (text.size && text.bytes[text.size - 1] == '\n');
    for (size_t size = 1, characters = 0; size <= end && characters < LONGEST_AFFIX; size++)
        if (starts_character(text, size) && ++characters)
            TRY(note(value, MINED_PREFIX, 0, 0, size));
    for (size_t size = 1, characters = 0; size <= end && characters < LONGEST_AFFIX; size++)
        if (starts_character(text, end - size) && ++characters)
            TRY(note(value, MINED_SUFFIX, 0, end - size, end));
    return EDUCE_OK;
}

static educe_status note_folded(const value_miner *value) {
    sequence_text text = value->text;
    if (!text.size || text.size > LONGEST_TEST)
        return EDUCE_OK;
    for (size_t i = 0; i < text.size; i++)
        if (!learn_is_ascii_letter((uint8_t)text.bytes[i]))
            return EDUCE_OK;
    char *lower;
    TRY(ARENA_ALLOCATE(value->miner->job, &value->miner->pool, lower, text.size));
    for (size_t i = 0; i < text.size; i++)
        lower[i] = (char)seq_lower((uint8_t)text.bytes[i]);
    return learn_note(value->miner, MINED_FOLDED, 0, (sequence_text){lower, text.size},
                      value->hidden.items);
}

typedef struct {
    bool has_tokens; /* the values are phrases, paths or the like */
    bool is_prose;   /* they have spaces */
    bool has_affixes;
} column_style;

static column_style find_style(const learn_excerpt *excerpt, const learn_column *column) {
    size_t count = column->values.keys.count, spaced = 0, compound = 0, numbers = 0;
    for (size_t i = 0; i < count; i++) {
        value_miner value = {.text = learn_value(column, i)};
        token first, second;
        double number;
        bool is_number = letter_parse_number(value.text.bytes, value.text.size, false, &number);
        numbers += is_number;
        spaced += memchr(value.text.bytes, ' ', value.text.size) != NULL;
        compound += !is_number && next_token(&value, 0, &first) &&
                    (next_token(&value, first.end, &second) || first.kind == MINED_NAME);
    }
    bool is_prose = spaced * 10 > count;
    if (column->has_arrays)
        return (column_style){.has_tokens = true};
    bool lines = excerpt->unit == EDUCE_UNIT_LINE && !column->name;
    return (column_style){lines || is_prose || compound * 5 > count, is_prose,
                          !is_prose && count > FEW_VALUES && numbers * 2 < count};
}

educe_status learn_mine_tokens(learn_miner *miner, const learn_column *column) {
    column_style style = find_style(miner->excerpt, column);
    TRY(learn_begin_track(miner, column, column->value_at));
    value_miner value = {.miner = miner, .only_words = column->has_arrays};
    for (size_t i = 0; i < column->values.keys.count; i++) {
        value.text = learn_value(column, i);
        value.hidden = learn_hidden_in(column, i);
        TRY(note(&value, MINED_VALUE, 0, 0, value.text.size));
        if (style.has_tokens)
            TRY(note_tokens(&value));
        if (style.is_prose)
            TRY(note_fields(&value));
        if (style.has_affixes) {
            TRY(note_affixes(&value));
            TRY(note_folded(&value));
        }
        TRY(learn_end_item(miner));
    }
    miner->tracks.items[miner->tracks.count - 1].is_prose = style.is_prose;
    return column->values.keys.count > FEW_VALUES && !column->has_arrays
               ? learn_mine_shapes(miner, column)
               : EDUCE_OK;
}
