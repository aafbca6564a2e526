/* Turns what was mined into letter tests. Text from the data stays text in them. */
#include "rule/learn/vocabulary/miner.h"

#include "base/utf8.h"
#include "rule/sequence/letters/characters.h"

void learn_escape(text_buffer *regex, sequence_text text) {
    for (size_t at = 0, size; at < text.size; at += size) {
        uint32_t code;
        size = seq_decode(text.bytes + at, text.size - at, &code);
        utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)code);
        if (code != ' ' && (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_SO)) {
            text_format(regex, code == '\t' ? "\\t" : "\\x{%x}", code);
            continue;
        }
        if (code < 0x80 && strchr("\\^$.|?*+()[]{}", (int)code))
            text_add_char(regex, '\\');
        text_add(regex, text.bytes + at, size);
    }
}

static bool is_word_character_at(sequence_text text, size_t at) {
    at = utf8_start(text.bytes, at);
    uint32_t code;
    seq_decode(text.bytes + at, text.size - at, &code);
    return learn_is_word_character(code);
}

static void write_tokens(text_buffer *regex, mined_kind kind, sequence_text text) {
    bool opens = kind != MINED_HEAD && is_word_character_at(text, 0);
    bool closes = kind != MINED_TAIL && is_word_character_at(text, text.size - 1);
    text_add_string(regex, opens ? "\\b" : kind == MINED_HEAD ? "^" : "");
    learn_escape(regex, text);
    text_add_string(regex, closes ? "\\b" : kind == MINED_TAIL ? "$" : "");
}

static void write_between(text_buffer *regex, const char *before, sequence_text text,
                          const char *after) {
    text_add_string(regex, before);
    learn_escape(regex, text);
    text_add_string(regex, after);
}

static void write_regex(text_buffer *regex, const mined_test *mined) {
    sequence_text text = {mined->text, mined->size};
    switch (mined->kind) {
    case MINED_FOLDED:
        write_between(regex, "(?i)^", text, "$");
        break;
    case MINED_PREFIX:
        write_between(regex, "^", text, "");
        break;
    case MINED_SUFFIX:
        write_between(regex, "", text, "$");
        break;
    case MINED_PIECE:
        write_between(regex, "(?<![A-Za-z])", text, "(?![A-Za-z])");
        break;
    case MINED_FIELD:
        text_format(regex, mined->detail ? "^\\s*(\\S+\\s+){%u}" : "^\\s*", mined->detail);
        write_between(regex, "", text, "(\\s|$)");
        break;
    default:
        write_tokens(regex, mined->kind, text);
    }
}

educe_status learn_spell(const learn_miner *miner, const mined_test *mined, arena *pool,
                         learn_letter *letter) {
    const mined_track *track = &miner->tracks.items[mined->track];
    letter_test *test = &letter->test;
    if (mined->kind == MINED_SHAPE) {
        *test = learn_shape_test(mined->detail);
    } else {
        *test = (letter_test){LETTER_TEXT, .size = mined->size};
        TRY(ARENA_DUPLICATE(miner->job, pool, test->text, mined->text, mined->size));
    }
    letter->column = track->column;
    test->column = track->column->name;
    if (mined->kind == MINED_GRAM || mined->kind == MINED_SPELLING)
        letter->form = LEARN_STARTS;
    else if (mined->kind != MINED_SHAPE && mined->kind != MINED_VALUE) {
        AUTO_FREE text_buffer regex = {0};
        write_regex(&regex, mined);
        TRY(text_finish(miner->job, &regex));
        if (mined->kind >= MINED_WORD)
            letter->core = (sequence_text){test->text, test->size};
        test->kind = LETTER_REGEX;
        test->size = regex.size;
        TRY(ARENA_DUPLICATE(miner->job, pool, test->text, regex.bytes, regex.size));
    }
    return EDUCE_OK;
}
