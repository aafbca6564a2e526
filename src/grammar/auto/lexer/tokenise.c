#include "grammar/auto/lexer/tokenise.h"

#include "grammar/auto/lexer/pieces.h"

static size_t match_form(const token_form *form, word input, size_t from) {
    size_t end = lexer_run_match(&form->head, input, from);
    if (end != NO_MATCH)
        end = lexer_run_match(&form->tail, input, lexer_match_units(form, input, end));
    return end == NO_MATCH ? from : end;
}

/* A keyword wins against a name of the same length. */
static size_t longest_token(const lexicon *lex, word input, size_t from, uint8_t *type) {
    size_t longest = from;
    for (size_t t = 0; t < lex->type_count; t++) {
        const token_type *literal = &lex->types[t];
        if (literal->kind == TOKEN_LITERAL && from + literal->example.size > longest &&
            (literal->is_caseless ? word_has_at_in_any_case : word_has_at)(input, from,
                                                                           literal->example)) {
            longest = from + literal->example.size;
            *type = literal->joins;
        }
    }
    for (size_t f = 0; f < lex->forms.count; f++) {
        size_t end = match_form(&lex->forms.items[f], input, from);
        if (end > longest) {
            longest = end;
            *type = lex->types[lex->forms.items[f].type].joins;
        }
    }
    return longest;
}

bool lexer_tokenise(const lexicon *lex, word input, word_room *phrase) {
    phrase->size = 0;
    for (size_t at = 0; (at = lexicon_skip_gap(lex, input, at)) < input.size;) {
        uint8_t type = 0;
        size_t end = longest_token(lex, input, at, &type);
        if (end == at || phrase->size == SHORT_WORD)
            return false;
        room_add_letter(phrase, type);
        at = end;
    }
    return true;
}
