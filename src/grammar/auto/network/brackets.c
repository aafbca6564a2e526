/* Marks are brackets if they mirror each other and nest in every sample. A keyword such as `end`
 * closes a set of others if each sample has as many of it as of those, they nest, and some sample
 * has one such group within another. */
#include "grammar/auto/network/brackets.h"

enum {
    MAX_OPENERS = 8, /* for one closer */
    MAX_SETS_TRIED = 20000,
    GROUPS_TRIED = 3
};

typedef struct {
    network *net;
    uint8_t closer;
    int32_t *counts;  /* by token and sample */
    int32_t *missing; /* by sample: closers that no chosen opener accounts for */
    size_t tried;
} search;

/* How deep the closer's groups nest, or 0 if any groups are malformed. */
static size_t nesting_of(const network *net, uint8_t closer) {
    size_t deepest = 0;
    for (size_t s = 0; s < net->lex->phrases.count; s++) {
        word phrase = net->lex->phrases.items[s];
        uint8_t expected[MAX_NESTING];
        size_t depth = 0, own_depth = 0;
        for (size_t i = 0; i < phrase.size; i++) {
            uint8_t token = phrase.at[i];
            if (is_opener(net, token)
                    ? depth == MAX_NESTING
                    : is_closer(net, token) && (!depth || expected[--depth] != token))
                return 0;
            if (is_opener(net, token))
                own_depth += (expected[depth++] = net->closers[token]) == closer;
            own_depth -= token == closer;
            deepest = MAX(deepest, own_depth);
        }
        if (depth)
            return 0;
    }
    return deepest;
}

static bool is_free_literal(const network *net, size_t token) {
    const token_type *type = &net->lex->types[token];
    return type->count && type->kind != TOKEN_NAME && !is_opener(net, token) &&
           !is_closer(net, token);
}

static bool is_free_keyword(const network *net, size_t token) {
    return is_free_literal(net, token) && is_keyword(&net->lex->types[token]);
}

static void add_opener(network *net, uint8_t opener, uint8_t closer) {
    byteset_add(&net->openers, opener);
    net->closers[opener] = closer;
}

static void try_mirrored(network *net, size_t closer) {
    word text = net->lex->types[closer].example;
    byteset before = net->openers;
    if (text.size != 1 || !is_one_of(text.at[0], ")]}>"))
        return;
    for (size_t token = 0; token < net->lex->type_count; token++)
        if (is_free_literal(net, token) &&
            memchr(net->lex->types[token].example.at, mirrored(text.at[0]),
                   net->lex->types[token].example.size) &&
            net->lex->types[token].kind != TOKEN_TEXT)
            add_opener(net, token, closer);
    byteset_add(&net->closing, closer);
    if (!nesting_of(net, closer)) {
        net->openers = before;
        byteset_remove(&net->closing, closer);
    }
}

/* Says whether no count has gone below zero. */
static bool account_for(search *s, size_t token, int sign) {
    size_t samples = s->net->lex->phrases.count;
    bool fits = true;
    for (size_t i = 0; i < samples; i++)
        fits &= (s->missing[i] -= sign * s->counts[token * samples + i]) >= 0;
    return fits;
}

/* Whether the group may be its own inside, or it or its inside may be left out or be one operand.
 */
static bool is_unit(network *net, word phrase, size_t from, size_t to) {
    if (network_valid(
            net, (context){word_part(phrase, 0, from + 1), word_from(phrase, to - 1), NULL, NULL},
            word_part(phrase, from, to), word_of("")))
        return true;
    for (size_t inside = 0; inside < 2; inside++) {
        context around = {word_part(phrase, 0, from + inside), word_from(phrase, to - inside), NULL,
                          NULL};
        if (network_valid(net, around, word_of(""), word_of("")) ||
            network_plain_token(net, around).size)
            return true;
    }
    return false;
}

/* Rare keywords may add up to another's counts by chance. */
static bool groups_are_units(network *net, uint8_t closer) {
    BYTESET_EACH (opener, &net->openers) {
        size_t tried = 0;
        bool found = net->closers[opener] != closer;
        for (size_t s = 0; s < net->lex->phrases.count && !found; s++) {
            word phrase = net->lex->phrases.items[s];
            for (size_t i = 0; i < phrase.size && !found && tried < GROUPS_TRIED; i++)
                if (phrase.at[i] == opener && ++tried)
                    found = is_unit(net, phrase, i, network_step_over(net, phrase, i));
        }
        if (!found)
            return false;
    }
    return true;
}

/* Some opener must occur in the first sample that still misses one. */
static bool choose_openers(search *s, size_t room) {
    network *net = s->net;
    size_t samples = net->lex->phrases.count, sample = 0;
    while (sample < samples && !s->missing[sample])
        sample++;
    if (sample == samples)
        return nesting_of(net, s->closer) > 1 && groups_are_units(net, s->closer);
    for (size_t token = 0; token < net->lex->type_count && room; token++) {
        if (!is_free_keyword(net, token) || !s->counts[token * samples + sample] ||
            s->tried++ > MAX_SETS_TRIED)
            continue;
        add_opener(net, token, s->closer);
        if (account_for(s, token, 1) && choose_openers(s, room - 1))
            return true;
        account_for(s, token, -1);
        byteset_remove(&net->openers, token);
    }
    return false;
}

static void try_keyword(search *s, size_t closer) {
    size_t samples = s->net->lex->phrases.count;
    s->closer = closer;
    s->tried = 0;
    memcpy(s->missing, s->counts + closer * samples, samples * sizeof *s->missing);
    byteset_add(&s->net->closing, closer);
    for (size_t room = 1; room <= MAX_OPENERS; room++)
        if (choose_openers(s, room))
            return;
    byteset_remove(&s->net->closing, closer);
}

void network_find_brackets(network *net) {
    const lexicon *lex = net->lex;
    AUTO_FREE int32_t *counts = NULL;
    if (!auto_check(net->learner, ALLOCATE(net->learner->job, counts,
                                           (lex->type_count + 1) * lex->phrases.count)))
        return;
    for (size_t s = 0; s < lex->phrases.count; s++)
        for (size_t i = 0; i < lex->phrases.items[s].size; i++)
            counts[lex->phrases.items[s].at[i] * lex->phrases.count + s]++;
    for (size_t token = 0; token < lex->type_count; token++)
        if (is_free_literal(net, token))
            try_mirrored(net, token);
    search s = {net, .counts = counts, .missing = counts + lex->type_count * lex->phrases.count};
    for (size_t token = 0; token < lex->type_count; token++)
        if (is_free_keyword(net, token))
            try_keyword(&s, token);
}

size_t network_step_over(const network *net, word phrase, size_t from) {
    size_t depth = 0;
    for (size_t at = from; at < phrase.size; at++) {
        if (is_closer(net, phrase.at[at]) && !depth--)
            return 0;
        depth += is_opener(net, phrase.at[at]);
        if (!depth)
            return at + 1;
    }
    return 0;
}

byteset network_outer_tokens(const network *net, word phrase) {
    byteset tokens = {0};
    for (size_t from = 0, to; (to = network_step_over(net, phrase, from)); from = to) {
        byteset_add(&tokens, phrase.at[from]);
        byteset_add(&tokens, phrase.at[to - 1]);
    }
    return tokens;
}
