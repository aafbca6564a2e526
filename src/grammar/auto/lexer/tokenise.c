#include "grammar/auto/lexer/tokenise.h"

#include "grammar/auto/lexer/pieces.h"

/* A keyword wins against a name of the same length. */
static size_t longest_token(const lexicon *lex, word input, size_t from, uint8_t *type) {
    size_t longest = from;
    for (size_t t = 0; t < lex->type_count; t++) {
        const token_type *literal = &lex->types[t];
        if (literal->kind == TOKEN_LITERAL && from + literal->example.size > longest &&
            (literal->is_caseless ? word_has_at_in_any_case : word_has_at)(input, from,
                                                                           literal->example)) {
            longest = from + literal->example.size;
            *type = t;
        }
    }
    for (size_t f = 0; f < lex->forms.count; f++) {
        size_t end = lexer_match_form(&lex->forms.items[f], input, from);
        if (end > longest && !lex->types[lex->forms.items[f].type].is_narrowed) {
            longest = end;
            *type = lex->forms.items[f].type;
        }
    }
    return longest;
}

bool lexer_tokenise(const lexicon *lex, word input, token_list *tokens) {
    word_room *phrase = &tokens->phrase;
    phrase->size = 0;
    for (size_t at = 0; (at = lexicon_skip_gap(lex, input, at)) < input.size;) {
        uint8_t type = 0;
        size_t end = longest_token(lex, input, at, &type);
        if (end == at || phrase->size == SHORT_WORD)
            return false;
        tokens->texts[phrase->size] = word_part(input, at, end);

        room_add_letter(phrase, lex->types[type].joins);
        at = end;
    }
    return true;
}
