#include "grammar/auto/network/narrow.h"

#include "grammar/auto/lexer/forms.h"
#include "grammar/auto/network/derive.h"

enum {
    PLACES_TRIED = 4
};

static bool takes_at(lexicon *lex, word phrase, size_t at, word text) {
    for (size_t i = 0; i < phrase.size; i++)
        if (i == at)
            lexicon_spell_text(lex, text);
        else
            lexicon_spell(lex, phrase.at[i], i);
    return lexicon_ask_spelled(lex);
}

/* The place of the first token that is invalid among stand-ins, or the size of the phrase. */
static size_t find_misspelled(lexicon *lex, const token_list *tokens) {
    word phrase = room_word(&tokens->phrase);
    size_t at = 0;
    while (at < phrase.size && (lex->types[phrase.at[at]].kind == TOKEN_LITERAL ||
                                takes_at(lex, phrase, at, tokens->texts[at])))
        at++;
    return at;
}

static bool is_valid_elsewhere(lexicon *lex, uint8_t type, word text) {
    for (size_t p = 0, tried = 0; p < lex->phrases.count && tried < PLACES_TRIED; p++) {
        word phrase = lex->phrases.items[lex->phrases.count - 1 - p];
        const uint8_t *found = memrchr(phrase.at, type, phrase.size);
        if (found && ++tried && takes_at(lex, phrase, found - phrase.at, text))
            return true;
    }
    return false;
}

/* The edge that reads the token at a place. */
static node *edge_at(network *net, const route *taken, size_t at) {
    module *m = net->modules[0];
    for (size_t k = 0;;) {
        move tried = taken->moves[k];
        node *edge = &m->nodes[tried.to];
        if (tried.is_link || taken->moves[tried.next].at <= at) {
            k = tried.next;
        } else if (is_call(edge->label)) {
            m = callee_of(net, edge);
            k++;
        } else {
            return edge;
        }
    }
}

bool network_narrow_token(network *net, const token_list *invalid) {
    lexicon *lex = net->lex;
    word phrase = room_word(&invalid->phrase);
    route taken;
    if (!network_retrace(net, phrase, &taken) || !network_is_member(net, net->modules[0], phrase))
        return false;
    size_t at = find_misspelled(lex, invalid);
    if (at == phrase.size || !is_valid_elsewhere(lex, phrase.at[at], invalid->texts[at]))
        return false;
    node *edge = edge_at(net, &taken, at);
    if (edge->is_narrowed)
        return false;
    size_t narrowed = lexer_narrow_type(lex, phrase, at, invalid->texts[at]);
    edge->is_narrowed = true;
    edge->spelled_as = narrowed == MAX_TYPES ? edge->label : narrowed;
    return narrowed != MAX_TYPES;
}
