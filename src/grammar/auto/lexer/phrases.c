#include "grammar/auto/lexer/phrases.h"

lexeme_span lexer_sample_at(const lexicon *lex, size_t first) {
    lexeme_span span = {lex->lexemes.items + first, 0};
    while (first + span.count < lex->lexemes.count && span.at[span.count].sample == span.at->sample)
        span.count++;
    return span;
}

bool lexer_ask_stand_ins(lexicon *lex, lexeme_span sample, size_t from, size_t to) {
    for (size_t i = 0; i < sample.count; i++)
        if (i >= from && i < to)
            lexicon_spell(lex, sample.at[i].type, i);
        else
            lexicon_spell_text(lex, sample.at[i].text);
    return lexicon_ask_spelled(lex);
}

size_t lexer_drop_unspaceable_samples(lexicon *lex) {
    size_t kept = 0, dropped = 0;
    for (size_t first = 0; first < lex->lexemes.count;) {
        lexeme_span sample = lexer_sample_at(lex, first);
        first += sample.count;
        if (!lexer_ask_stand_ins(lex, sample, 0, 0)) {
            dropped++;
            continue;
        }
        memmove(lex->lexemes.items + kept, sample.at, sample.count * sizeof *sample.at);
        kept += sample.count;
    }
    lex->lexemes.count = kept;
    return dropped;
}

size_t lexer_make_phrases(lexicon *lex) {
    size_t invalid = 0;
    learner *l = lex->learner;
    AUTO_FREE text_buffer phrase = {0};
    AUTO(map_release) map64 known = {0};
    lex->phrases.count = 0;
    for (size_t type = 0; type < lex->type_count; type++)
        lex->types[type].count = 0;
    for (size_t first = 0; first < lex->lexemes.count; first += phrase.size) {
        lexeme_span sample = lexer_sample_at(lex, first);
        phrase.size = 0;
        for (size_t i = 0; i < sample.count; i++)
            text_add_char(&phrase, (char)lex->types[sample.at[i].type].joins);
        word kept = auto_keep(l, auto_buffer_word(l, &phrase));
        if (auto_stopped(l))
            break;
        bool is_valid = lexicon_ask(lex, kept);
        invalid += !is_valid;
        if (!is_valid || !auto_is_new(l, &known, word_hash(kept)))
            continue;
        auto_check(l, VEC_PUSH(l->job, lex->phrases, kept));
        for (size_t i = 0; i < kept.size; i++)
            lex->types[kept.at[i]].count++;
    }
    VEC_SORT(lex->phrases, auto_compare_words);
    return invalid;
}
