/* The tests of bytes, characters and bases: each letter, the short strings that start at it, and
 * the words of the text. */
#include "rule/learn/vocabulary/miner.h"

enum {
    SMALL_ALPHABET = 6,
    LONGEST_GRAM = 3,
    LONGEST_SMALL_GRAM = 6,
    LONGEST_WORD = 20,
    FEWEST_SPELLINGS = 3
};

/* The letters side by side. */
typedef struct {
    const learn_excerpt *excerpt;
    char *bytes;
    uint32_t *starts; /* one more than there are positions */
} joined_text;

static sequence_text stretch_of(const joined_text *text, int32_t from, int32_t count) {
    return (sequence_text){text->bytes + text->starts[from],
                           text->starts[from + count] - text->starts[from]};
}

static educe_status join_letters(learn_miner *miner, const learn_column *column,
                                 joined_text *text) {
    size_t count = (size_t)miner->excerpt->size;
    text->excerpt = miner->excerpt;
    TRY(ARENA_ALLOCATE(miner->job, &miner->pool, text->starts, count + 1));
    for (size_t at = 0; at < count; at++)
        text->starts[at + 1] =
            text->starts[at] + (uint32_t)learn_value(column, column->value_at[at]).size;
    TRY(ARENA_ALLOCATE(miner->job, &miner->pool, text->bytes, text->starts[count]));
    for (size_t at = 0; at < count; at++) {
        sequence_text letter = learn_value(column, column->value_at[at]);
        memcpy(text->bytes + text->starts[at], letter.bytes, letter.size);
    }
    return EDUCE_OK;
}

/* How many alphabetic letters follow from a position, up to one more than a word may have. */
static int32_t letters_from(const joined_text *text, int32_t from) {
    int32_t end = from, last = MIN(text->excerpt->record_last[from], from + LONGEST_WORD);
    for (; end <= last; end++) {
        uint8_t byte = (uint8_t)text->bytes[text->starts[end]];
        /* In UTF-8, Latin-1 signs come before 0xc3, and general punctuation starts with 0xe2. */
        if (!learn_is_ascii_letter(byte) && (byte < 0xc3 || byte == 0xe2))
            break;
    }
    return end - from;
}

/* Counts the whole words by their hashes. */
static educe_status count_words(educe_job *job, const joined_text *text, map64 *counts) {
    for (int32_t at = 0, length; at < text->excerpt->size; at += MAX(length, 1)) {
        length = letters_from(text, at);
        if (length <= LONGEST_GRAM || length > LONGEST_WORD)
            continue;
        sequence_text word = stretch_of(text, at, length);
        uint64_t key = hash_bytes(word.bytes, word.size);
        TRY(map_put(job, counts, key, map_get(counts, key) + 1));
    }
    return EDUCE_OK;
}

/* A word is noted wherever it is spelled, also inside a longer one. */
static educe_status note_words(learn_miner *miner, const joined_text *text, const map64 *counts,
                               int32_t at) {
    int32_t longest = MIN(letters_from(text, at), LONGEST_WORD);
    for (int32_t length = LONGEST_GRAM + 1; length <= longest; length++) {
        sequence_text word = stretch_of(text, at, length);
        if (map_get(counts, hash_bytes(word.bytes, word.size)) + 1 >= FEWEST_SPELLINGS)
            TRY(learn_note(miner, MINED_SPELLING, (unsigned)length, word, NULL));
    }
    return EDUCE_OK;
}

static educe_status mine_strings(learn_miner *miner, const learn_column *column) {
    const learn_excerpt *excerpt = miner->excerpt;
    bool has_words = excerpt->unit != EDUCE_UNIT_BASE && column->values.keys.count > SMALL_ALPHABET;
    int32_t longest = has_words ? LONGEST_GRAM : LONGEST_SMALL_GRAM;
    joined_text text;
    AUTO(map_release) map64 word_counts = {0};
    TRY(join_letters(miner, column, &text));
    if (has_words)
        TRY(count_words(miner->job, &text, &word_counts));
    TRY(learn_begin_track(miner, column, NULL));
    for (int32_t at = 0; at < excerpt->size; at++) {
        int32_t left = excerpt->record_last[at] + 1 - at;
        for (int32_t length = 2; length <= MIN(longest, left); length++)
            TRY(learn_note(miner, MINED_GRAM, (unsigned)length, stretch_of(&text, at, length),
                           NULL));
        if (has_words)
            TRY(note_words(miner, &text, &word_counts, at));
        TRY(learn_end_item(miner));
    }
    return EDUCE_OK;
}

educe_status learn_mine_letters(learn_miner *miner, const learn_column *column) {
    TRY(learn_begin_track(miner, column, column->value_at));
    for (size_t i = 0; i < column->values.keys.count; i++) {
        TRY(learn_note(miner, MINED_VALUE, 0, learn_value(column, i), NULL));
        TRY(learn_end_item(miner));
    }
    TRY(learn_mine_shapes(miner, column));
    return mine_strings(miner, column);
}
