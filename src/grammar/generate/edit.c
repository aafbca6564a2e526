#include "grammar/generate/edit.h"

#include "grammar/text/plan.h"

/* One new letter in this many is not ASCII text. */
enum {
    RARE_LETTER = 16
};

size_t word_end(token_string text, size_t start) {
    size_t end = start + 1;
    while (end < text.count && is_word_letter(text.tokens[start]) &&
           is_word_letter(text.tokens[end]))
        end++;
    return end;
}

/* Words, labels and constants are edited as the characters that write them. */
static educe_status add_literal(educe_job *job, editor *work, const alphabet *letters,
                                const grammar_item *items, size_t count) {
    AUTO_FREE vec_u32 word = {0};
    if (unit_is_text(letters->unit)) {
        for (size_t i = 0; i < count; i++)
            TRY(VEC_PUSH(job, word, items[i].value));
    } else if (items->value < TOKEN_UNKNOWN) {
        alphabet_symbol symbol = alphabet_symbol_of(letters, items->value);
        educe_status status = alphabet_look_up(job, &(alphabet){.unit = EDUCE_GRAMMAR_CHAR},
                                               symbol.label, symbol.size, &word, NULL);
        TRY(status == EDUCE_BAD_INPUT ? EDUCE_OK : status);
    }
    if (!word.count)
        return EDUCE_OK;
    return intern(job, &work->words, word.items, word.count * sizeof *word.items, &(uint32_t){0});
}

educe_status editor_init(educe_job *job, editor *work, const educe_grammar *grammar) {
    work->is_binary = grammar->letters.unit == EDUCE_GRAMMAR_BYTE;
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        for (size_t at = 0, size; at < rule->item_count; at += MAX(size, 1)) {
            size = plan_literal_size(grammar, rule, at);
            if (size && !item_is_mark(rule->items[at]))
                TRY(add_literal(job, work, &grammar->letters, rule->items + at, size));
        }
    }
    return EDUCE_OK;
}

void editor_release(editor *work) {
    interner_release(&work->words);
}

/* `with` must not point into the text. */
static educe_status replace(educe_job *job, vec_u32 *text, size_t start, size_t end,
                            token_string with) {
    TRY(VEC_RESERVE(job, *text, text->count + with.count + 1));
    memmove(text->items + start + with.count, text->items + end,
            (text->count - end) * sizeof *text->items);
    if (with.count)
        memcpy(text->items + start, with.tokens, with.count * sizeof *text->items);
    text->count = text->count - (end - start) + with.count;
    return EDUCE_OK;
}

static uint32_t pick_letter(const editor *work, rng *random) {
    /* Where the ranges of encodings end, and what tools often mistake. */
    static const uint32_t odd[] = {0,    1,    '\t', '\f',   '\r',   0x1b,   0x7f,   0x80,
                                   0xa0, 0xe9, 0xff, 0x2028, 0x20ac, 0xfeff, 0x1f600};
    if (work->is_binary && rng_below(random, 2))
        return rng_below(random, UINT8_MAX + 1);
    if (!work->is_binary && !rng_below(random, RARE_LETTER))
        return odd[rng_below(random, COUNT_OF(odd))];
    uint32_t letter = ' ' + rng_below(random, '~' - ' ' + 2);
    return letter > '~' ? '\n' : letter;
}

educe_status editor_change_letter(educe_job *job, const editor *work, rng *random, vec_u32 *text) {
    enum {
        INSERT,
        DELETE,
        REPLACE,
        WAYS
    };
    uint32_t way = text->count ? rng_below(random, WAYS) : INSERT;
    uint32_t letter = pick_letter(work, random);
    size_t at = rng_below(random, text->count + (way == INSERT));
    return replace(job, text, at, at + (way != INSERT), (token_string){&letter, way != DELETE});
}

/* Each word is as likely as any other, and blanks are passed over if they can be. */
static void pick_word(rng *random, token_string text, size_t *start, size_t *end) {
    enum {
        TRIES = 16
    };
    for (size_t i = 0; i < TRIES; i++) {
        *start = rng_below(random, text.count);
        const uint32_t *letter = text.tokens + *start;
        if (*letter > ' ' && !(*start && is_word_letter(letter[0]) && is_word_letter(letter[-1])))
            break;
    }
    *end = word_end(text, *start);
}

educe_status editor_change_word(educe_job *job, const editor *work, rng *random, vec_u32 *text) {
    enum {
        DELETE,
        DOUBLE,
        REPLACE,
        INSERT,
        WAYS
    };
    if (!text->count)
        return editor_change_letter(job, work, random, text);
    token_string whole = {text->items, text->count}, word;
    size_t start, end, way = rng_below(random, WAYS);
    pick_word(random, whole, &start, &end);
    if (way == DELETE)
        return replace(job, text, start, end, (token_string){0});
    if (way != DOUBLE && work->words.keys.count && rng_below(random, 2)) {
        interned literal = work->words.keys.items[rng_below(random, work->words.keys.count)];
        word = (token_string){literal.bytes, literal.size / sizeof *word.tokens};
    } else {
        size_t from = start, to = end;
        if (way != DOUBLE)
            pick_word(random, whole, &from, &to);
        word = (token_string){text->items + from, to - from};
    }
    end = way == REPLACE ? end : start;
    /* Blanks keep the new word from joining its neighbours. */
    AUTO_FREE vec_u32 spaced = {0};
    if (start && is_word_letter(text->items[start - 1]) && is_word_letter(word.tokens[0]))
        TRY(VEC_PUSH(job, spaced, ' '));
    TRY(VEC_APPEND(job, spaced, word.tokens, word.count));
    if (end < text->count && is_word_letter(text->items[end]) &&
        is_word_letter(word.tokens[word.count - 1]))
        TRY(VEC_PUSH(job, spaced, ' '));
    return replace(job, text, start, end, (token_string){spaced.items, spaced.count});
}
