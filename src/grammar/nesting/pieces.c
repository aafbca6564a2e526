#include "grammar/nesting/pieces.h"

#include "base/text.h"
#include "grammar/auto/survey/priors.h"

void piece_corpus_release(piece_corpus *corpus) {
    free(corpus->pieces.items);
    free(corpus->kinds.items);
    interner_release(&corpus->texts);
    interner_release(&corpus->endings);
}

static size_t mark_size(word text, size_t at) {
    size_t longest = 1;
    if (text.at[at] == '\\' && at + 1 < text.size && text.at[at + 1] < 0x80)
        return 2;
    if (at + 1 == text.size || !is_punctuation(text.at[at + 1]))
        return 1;
    for (word list = word_of(GUESSED_OPERATORS " :: := ..."), known; next_prior(&list, &known);)
        if (known.size > longest && word_has_at(text, at, known))
            longest = known.size;
    return longest;
}

static size_t word_size(word text, size_t at) {
    size_t end = at;
    bool is_number = is_digit(text.at[at]);
    while (end < text.size &&
           (is_number ? is_wordy(text.at[end]) || (text.at[end] == '.' && end + 1 < text.size &&
                                                   is_digit(text.at[end + 1]))
                      : is_name_letter(text.at[end])))
        end++;
    return end - at;
}

static educe_status note_number(educe_job *job, piece_corpus *corpus, word number) {
    AUTO_FREE text_buffer ending = {0};
    bool is_hexadecimal = word_has_at_in_any_case(number, 0, word_of("0x"));
    corpus->has_leading_zeros |= number.size > 1 && number.at[0] == '0' && is_digit(number.at[1]);
    for (size_t at = 1; at < number.size && !is_hexadecimal; at++)
        if (!is_digit(number.at[at]) || !is_digit(number.at[at - 1]))
            text_add_char(&ending, (char)(is_digit(number.at[at]) ? '0' : number.at[at]));
    text_add_string(&ending, is_hexadecimal ? "x" : "");
    TRY(text_finish(job, &ending));
    return intern(job, &corpus->endings, ending.bytes, ending.size, &(uint32_t){0});
}

static educe_status note_literal(educe_job *job, piece_corpus *corpus, word text, uint32_t *kind) {
    TRY(intern(job, &corpus->texts, text.at, text.size, kind));
    *kind += FIRST_LITERAL;
    TRY(VEC_RESIZE(job, corpus->kinds, corpus->texts.keys.count + FIRST_LITERAL));
    literal_kind *noted = &corpus->kinds.items[*kind];
    noted->files += noted->last_file != corpus->sample_count;
    noted->last_file = corpus->sample_count;
    corpus->has_leading_underscores |= text.at[0] == '_';
    for (size_t at = 0; at < text.size; at++)
        corpus->has_foreign_names |= text.at[at] >= 0x80;
    return EDUCE_OK;
}

static educe_status read_sample(educe_job *job, piece_corpus *corpus, word text) {
    piece next = {.before = BREAK_NONE};
    for (size_t at = 0, size, kind; at < text.size; at += size) {
        uint8_t first = text.at[at];
        size = quoting_match(corpus->quoted, text, at, &kind);
        if (size ? quotings[kind].is_comment : is_blank(first) || first == '\f') {
            next.before = MAX(next.before, first == '\n' ? BREAK_LINE : BREAK_BLANK);
            size = MAX(size, 1);
            continue;
        }
        for (size_t k = at; k + 1 < at + size && quotings[kind].escapes; k++)
            if (text.at[k] == '\\')
                byteset_add(&corpus->escaped, text.at[++k]);
        next.kind = size ? PIECE_STRING : PIECE_NUMBER;
        if (!size) {
            size = is_name_letter(first) ? word_size(text, at) : mark_size(text, at);
            word token = word_part(text, at, at + size);
            if (first == '\\' && size == 2 && !is_alnum(token.at[1]) && token.at[1] != '\n')
                next.kind = PIECE_ESCAPE;
            else
                TRY(is_digit(first) ? note_number(job, corpus, token)
                                    : note_literal(job, corpus, token, &next.kind));
        }
        TRY(VEC_PUSH(job, corpus->pieces, next));
        next.before = BREAK_NONE;
    }
    return VEC_PUSH(job, corpus->pieces, (piece){PIECE_EDGE, next.before, -1});
}

educe_status piece_corpus_read(educe_job *job, const string_list *samples, piece_corpus *corpus) {
    TRY(quoting_guess(job, samples, &corpus->quoted));
    TRY(VEC_RESIZE(job, corpus->kinds, FIRST_LITERAL));
    for (size_t i = 0; i < samples->count; i++) {
        corpus->sample_count++;
        TRY(read_sample(job, corpus, word_of_string(samples->items[i])));
        TRY(job_progress(job, "reading the samples", i, samples->count));
    }
    TRY(pieces_find_keywords(job, corpus));
    return pieces_find_brackets(job, corpus);
}
