#include "grammar/auto/lexer/lexicon.h"

#include "grammar/auto/lexer/classify.h"
#include "grammar/auto/lexer/forms.h"
#include "grammar/auto/lexer/operators.h"
#include "grammar/auto/lexer/phrases.h"
#include "grammar/auto/lexer/scan.h"
#include "grammar/auto/table/layout.h"

enum {
    FRESH_LETTERS = 26,
    HOSTS_TRIED = 8
};

void lexicon_release(lexicon *lex) {
    free(lex->forms.items);
    free(lex->lexemes.items);
    free(lex->phrases.items);
    free(lex->spelled.bytes);
}

size_t lexicon_add_type(lexicon *lex, token_kind kind, word example) {
    if (lex->type_count == MAX_TYPES)
        return MAX_TYPES;
    lex->types[lex->type_count] = (token_type){
        .kind = kind, .example = auto_keep(lex->learner, example), .joins = lex->type_count};
    return lex->type_count++;
}

size_t lexicon_skip_gap(const lexicon *lex, word input, size_t at) {
    const layout *spacing = &lex->learner->model->layout;
    for (size_t before = SIZE_MAX; at != before && at < input.size;) {
        before = at;
        for (size_t c = 0; c < spacing->comment_count && at == before; c++)
            at = MAX(at, auto_comment_end(&spacing->comments[c], input, at));
        at += at == before && gap_bit(input.at[at]) & spacing->common;
    }
    return at;
}

void lexicon_spell_text(lexicon *lex, word text) {
    if (lex->spelled.size && lex->spelled.bytes[lex->spelled.size - 1] != '\n')
        text_add_char(&lex->spelled, ' ');
    text_add(&lex->spelled, text.at, text.size);
}

/* Names differ from each other, since many programs refuse one name in two roles. */
void lexicon_spell(lexicon *lex, uint8_t type, size_t place) {
    const token_type *spelled = &lex->types[type];
    if (!spelled->is_fresh) {
        lexicon_spell_text(lex, spelled->example);
        return;
    }
    uint8_t first = spelled->example.at[0], base = is_upper(first) ? 'A' : 'a';
    word_room name;
    name.size = 0;
    if (!is_alpha(first))
        room_add_letter(&name, first);
    room_add_letter(&name, base + 'q' - 'a');
    do {
        room_add_letter(&name, base + place % FRESH_LETTERS);
    } while (place /= FRESH_LETTERS);
    lexicon_spell_text(lex, room_word(&name));
}

bool lexicon_ask_spelled(lexicon *lex) {
    bool accepted = auto_ask(lex->learner, auto_buffer_word(lex->learner, &lex->spelled));
    if (accepted && lex->has_free_text) {
        lexicon_spell_text(lex, word_of(JUNK));
        accepted = !auto_ask(lex->learner, auto_buffer_word(lex->learner, &lex->spelled));
    }
    lex->spelled.size = 0;
    return accepted;
}

bool lexicon_ask(lexicon *lex, word phrase) {
    for (size_t i = 0; i < phrase.size; i++)
        lexicon_spell(lex, phrase.at[i], i);
    return lexicon_ask_spelled(lex);
}

static bool host_takes(lexicon *lex, word host, uint8_t type, word text) {
    for (size_t i = 0; i < host.size; i++)
        if (host.at[i] == type)
            lexicon_spell_text(lex, text);
        else
            lexicon_spell(lex, host.at[i], i);
    return lexicon_ask_spelled(lex);
}

bool lexicon_type_takes(lexicon *lex, uint8_t type, word text, size_t hosts) {
    const token_type *asked = &lex->types[type];
    for (size_t i = 0; i < MIN(hosts, asked->host_count); i++)
        if (!host_takes(lex, asked->hosts[i], type, text))
            return false;
    return asked->host_count;
}

size_t lexicon_count_peers(const lexicon *lex, size_t type) {
    size_t count = 0;
    for (size_t other = 0; other < lex->type_count; other++)
        count += lex->types[other].joins == type && lex->types[other].kind == TOKEN_LITERAL;
    return count;
}

size_t lexicon_count_new_roles(word phrase, uint8_t type, byteset covered[BYTESET_SIZE],
                               bool cover) {
    size_t count = 0;
    for (size_t i = 0; i < phrase.size; i++) {
        uint64_t role = phrase_role(phrase, i);
        if (phrase.at[i] != type || byteset_has(&covered[role >> 32], (uint8_t)role))
            continue;
        count++;
        if (cover)
            byteset_add(&covered[role >> 32], (uint8_t)role);
    }
    return count;
}

void lexicon_find_hosts(lexicon *lex, uint8_t type) {
    token_type *guest = &lex->types[type];
    byteset covered[BYTESET_SIZE] = {0};
    word plain =
        guest->is_fresh && is_lower(guest->example.at[0]) ? word_of("qqz") : guest->example;
    guest->host_count = 0;
    for (size_t tried = 0; tried < HOSTS_TRIED && guest->host_count < MAX_HOSTS; tried++) {
        word best = {0};
        size_t most = 0;
        for (size_t i = 0; i < lex->phrases.count; i++) {
            size_t roles = lexicon_count_new_roles(lex->phrases.items[i], type, covered, false);
            if (roles > most) {
                most = roles;
                best = lex->phrases.items[i];
            }
        }
        if (!lexicon_count_new_roles(best, type, covered, true))
            return;
        if (host_takes(lex, best, type, plain))
            guest->hosts[guest->host_count++] = best;
    }
}

bool lexicon_ask_replaced(lexicon *lex, word sample, size_t from, size_t to, word inserted) {
    text_add(&lex->spelled, sample.at, from);
    text_add(&lex->spelled, inserted.at, inserted.size);
    text_add(&lex->spelled, sample.at + to, sample.size - to);
    return lexicon_ask_spelled(lex);
}

bool lexicon_ask_inserted(lexicon *lex, word sample, size_t at, const char *inserted) {
    return lexicon_ask_replaced(lex, sample, at, at, word_of(inserted));
}

/* Line ends become tokens, and so do the comments that run up to them. */
static void heed_line_ends(layout *spacing) {
    size_t kept = 0;
    for (size_t c = 0; c < spacing->comment_count; c++)
        if (spacing->comments[c].close.at[0] != '\n') {
            spacing->comments[kept] = spacing->comments[c];
            byteset_remove(&spacing->comments[kept++].body, '\n');
        }
    spacing->comment_count = kept;
    spacing->common &= ~(GAP_NEWLINE | (kept ? 0 : GAP_COMMENT));
}

/* Most gaps may take a line end although some need one. */
static bool scan_samples(lexicon *lex) {
    layout *spacing = &lex->learner->model->layout;
    size_t count = lex->learner->samples.count;
    lexer_scan(lex);
    size_t dropped = lexer_drop_unspaceable_samples(lex);
    if (10 * dropped > count && spacing->common & GAP_NEWLINE) {
        heed_line_ends(spacing);
        lexer_scan(lex);
        dropped = lexer_drop_unspaceable_samples(lex);
    }
    return 4 * dropped <= count;
}

/* A comment that the end of a sample cuts short gets its line end, so that it is scanned as one. */
static void close_last_comments(lexicon *lex) {
    learner *l = lex->learner;
    const layout *spacing = &l->model->layout;
    for (size_t c = 0; c < spacing->comment_count; c++)
        for (size_t i = 0; i < l->samples.count && spacing->comments[c].close.at[0] == '\n'; i++) {
            word sample = l->samples.items[i], open = spacing->comments[c].open;
            const uint8_t *line_end = memrchr(sample.at, '\n', sample.size);
            word line = word_from(sample, line_end ? line_end + 1 - sample.at : 0);
            if (!memmem(line.at, line.size, open.at, open.size) ||
                !lexicon_ask_inserted(lex, sample, sample.size, JUNK))
                continue;
            lex->last_comment = spacing->comments[c];
            text_add(&lex->spelled, sample.at, sample.size);
            text_add_char(&lex->spelled, '\n');
            l->samples.items[i] = auto_keep(l, auto_buffer_word(l, &lex->spelled));
            lex->spelled.size = 0;
        }
}

bool lexicon_learn(lexicon *lex) {
    if (!lex->learner->letters.bytes)
        auto_letters_admit(&lex->learner->letters, FOREIGN_SYMBOL);
    auto_find_layout(lex->learner);

    if (!lex->learner->model->layout.common)
        return false;
    close_last_comments(lex);
    word longest = lex->learner->samples.items[lex->learner->samples.count - 1];
    lex->has_free_text = auto_ask(lex->learner, word_of(JUNK)) &&
                         !lexicon_ask_inserted(lex, longest, longest.size, " " JUNK);
    lex->is_glued_at_start = !lexicon_ask_inserted(lex, longest, 0, " ");
    lex->is_glued_at_end = !lexicon_ask_inserted(lex, longest, longest.size, " ");
    if (!scan_samples(lex) || !lexer_classify(lex))
        return false;
    lexer_learn_forms(lex);
    lexer_find_operators(lex);
    lexer_keep_apart(lex);
    return !auto_stopped(lex->learner);
}
