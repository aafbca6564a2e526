/* Sorts tokens into families by their shape, and writes the stand-ins of those. */
#include "grammar/auto/survey/lexicon.h"
#include "grammar/auto/survey/priors.h"

enum {
    LONGEST_SHAPE = 8 /* longer ones are known by how they begin and end */
};

symbol lexicon_add_kind(lexicon *lex, token_sort sort, uint32_t example) {
    size_t number = lex->kinds.count;
    if (prober_failed(lex->p) || number == FIRST_CATEGORY)
        return NO_SYMBOL;
    const spelling *token = &lex->spellings.items[example];
    const region *last = token->piece_count
                             ? atom_region(lex->scanned, token->pieces[token->piece_count - 1])
                             : NULL;
    token_kind kind = {.sort = sort,
                       .example = example,
                       .speaker = number,
                       .ends_line = last && last->extent == REGION_LINE};
    return PUSH(lex->p, lex->kinds, kind) ? number : NO_SYMBOL;
}

uint32_t lexicon_spelling(lexicon *lex, word text, const atom *pieces, size_t count) {
    prober *p = lex->p;
    size_t start = count ? pieces[0].at : 0;
    size_t size = count ? pieces[count - 1].at + pieces[count - 1].size - start : 0;
    uint32_t number = 0;
    atom *copy = NULL;
    if (prober_failed(p) ||
        !prober_note(p, intern(p->job, &lex->texts, text.at + start, size, &number)))
        return 0;
    if (number < lex->spellings.count)
        return number;
    if (!prober_note(p, ARENA_DUPLICATE(p->job, &p->pool, copy, pieces, count)))
        return 0;
    for (size_t i = 0; i < count; i++)
        copy[i].at -= start;
    spelling added = {.text = {lex->texts.keys.items[number].bytes, size},
                      .pieces = copy,
                      .piece_count = count,
                      .folded = number};
    return PUSH(p, lex->spellings, added) ? number : 0;
}

uint32_t lexicon_plain_spelling(lexicon *lex, word text) {
    AUTO_FREE vec_atoms pieces = {0};
    for (size_t at = 0, size = 0; at < text.size; at += size) {
        size = atom_size_at(lex->p, text, at);
        PUSH(lex->p, pieces, (atom){.at = at, .size = size});
    }
    return lexicon_spelling(lex, text, pieces.items, pieces.count);
}

static bool begins_number(word text) {
    size_t at = text.size > 1 && is_one_of(text.at[0], "+-.");
    return text.size && is_digit(text.at[at]);
}

static token_sort sort_of(const lexicon *lex, const spelling *token) {
    bool has_word = false, has_name = false;
    for (size_t i = 0; i < token->piece_count; i++) {
        word text = atom_text(token->text, token->pieces[i]);
        const region *kind = atom_region(lex->scanned, token->pieces[i]);
        if (kind)
            return kind->extent == REGION_JOINER ? SORT_MARK : SORT_TEXT;
        has_word |= begins_word(lex->p, text);
        has_name |= begins_word(lex->p, text) && !is_digit(text.at[0]);
    }
    if (token->text.size && is_one_of(token->text.at[0], " \t"))
        return SORT_BLANK;
    if (!has_word || (lex->how == READING_TIGHT && token->text.at[0] == '\\'))
        return SORT_MARK;
    return has_name && !begins_number(token->text) ? SORT_NAME : SORT_NUMBER;
}

bool lexicon_is_in_name(const lexicon *lex, const spelling *token, size_t piece) {
    word text = atom_text(token->text, token->pieces[piece]);
    return !token->pieces[piece].region &&
           (begins_word(lex->p, text) || byteset_has(&lex->name_marks, text.at[0]));
}

/* They stand between two words of at least two tokens. */
void lexicon_find_name_marks(lexicon *lex) {
    byteset once = {0};
    for (const spelling *token = lex->spellings.items;
         token < lex->spellings.items + lex->spellings.count; token++) {
        for (size_t i = 1; i + 1 < token->piece_count && sort_of(lex, token) == SORT_NAME; i++) {
            const uint8_t *mark = token->text.at + token->pieces[i].at;
            if (is_punctuation(*mark) && *mark != '_' && *mark != '\\' &&
                mirrored(*mark) == *mark && is_wordy(mark[-1]) && is_wordy(mark[1]))
                byteset_add(byteset_has(&once, *mark) ? &lex->name_marks : &once, *mark);
        }
    }
}

/* Numbers with an exponent or a base are often valid in other places than those with a unit. */
static uint64_t number_look(word text) {
    for (size_t i = 0; i < text.size; i++)
        if (!is_digit(text.at[i]))
            return is_one_of(text.at[i] | 0x20, "ex") ? text.at[i] | 0x20 : '9';
    return '0';
}

static uint64_t piece_look(const lexicon *lex, const spelling *token, token_sort sort, size_t i) {
    word text = atom_text(token->text, token->pieces[i]);
    if (token->pieces[i].region)
        return hash_u64(token->pieces[i].region);
    if (sort == SORT_NAME && token->piece_count > 1 && lexicon_is_in_name(lex, token, i) &&
        (i || !is_one_of(text.at[0], LEADING_SIGNS)))
        return 'a';
    if (sort == SORT_TEXT || !begins_word(lex->p, text))
        return word_hash(text);
    if (is_digit(text.at[0]))
        return number_look(text);
    return is_upper(text.at[0]) ? 'A' : text.at[0] == '_' ? '_' : 'a';
}

/* The looks of the pieces, in which a mark and a word that repeat count twice at most. */
static uint64_t shape_of(const lexicon *lex, const spelling *token, token_sort sort) {
    uint64_t looks[LONGEST_SHAPE + 1], shape = sort;
    size_t count = 0;
    if (sort == SORT_BLANK || sort == SORT_MARK)
        return sort == SORT_BLANK ? sort : word_hash(token->text);
    for (size_t i = 0; i < token->piece_count; i++) {
        count -= count > LONGEST_SHAPE;
        looks[count++] = piece_look(lex, token, sort, i);
        if (sort == SORT_NAME && count >= 2 && looks[count - 1] == 'a' && looks[count - 2] == 'a')
            count--;
        if (count >= 6 && looks[count - 1] == looks[count - 5] &&
            looks[count - 2] == looks[count - 6] && looks[count - 1] == looks[count - 3] &&
            looks[count - 2] == looks[count - 4])
            count -= 2;
    }
    for (size_t i = 0; i < count; i++)
        if (count <= LONGEST_SHAPE || i < LONGEST_SHAPE / 2 || i + 1 == count)
            shape = hash_pair(shape, looks[i]);
    return shape;
}

/* A stand-in should be usual, and a number no zero, which some places refuse. */
static bool is_better_example(const spelling *token, const spelling *than) {
    if ((token->text.at[0] == '0') != (than->text.at[0] == '0'))
        return than->text.at[0] == '0' && token->files * 8 >= than->files;
    if (token->piece_count != than->piece_count)
        return token->piece_count < than->piece_count;
    return token->files > than->files;
}

symbol lexicon_family(lexicon *lex, uint32_t spelled) {
    if (prober_failed(lex->p))
        return NO_SYMBOL;
    spelling *token = &lex->spellings.items[spelled];
    if (token->family)
        return token->family;
    token_sort sort = sort_of(lex, token);
    uint64_t shape = shape_of(lex, token, sort);
    symbol family = tally_of(&lex->families, shape);
    if (!family && lex->kinds.count < MOST_KINDS_READ) {
        family = lexicon_add_kind(lex, sort, spelled);
        prober_note(lex->p, map_put(lex->p->job, &lex->families, shape, family));
    }
    /* Once files have been tried with a stand-in, it stays. */
    token_kind *kind = kind_of(lex, family);
    if (family && !kind->uses && is_better_example(token, &lex->spellings.items[kind->example]))
        kind->example = spelled;
    return token->family = family;
}

static void write_gap(query_writer *to, word next) {
    if (to->is_apart && !(next.size && is_blank(next.at[0])))
        prober_add(to->lex->p, word_of(" "));
    to->is_apart = to->lex->how == READING_SPACED && !word_equal(next, word_of("\n"));
}

void write_text(query_writer *to, word text) {
    write_gap(to, text);
    prober_add(to->lex->p, word_equal(text, word_of("\n")) ? to->lex->scanned->line_end : text);
}

static void write_fresh_name(query_writer *to, uint8_t like) {
    text_buffer *query = &to->lex->p->query;
    text_add_string(query, like == '_' ? "_q" : is_upper(like) ? "Q" : "q");
    size_t number = to->names++;
    do {
        text_add_char(query, (is_upper(like) ? 'A' : 'a') + number % 26);
        number /= 26;
    } while (number);
}

void write_kind(query_writer *to, symbol number) {
    const lexicon *lex = to->lex;
    const token_kind *kind = kind_of(lex, number);
    const spelling *token = &lex->spellings.items[kind->example];
    if ((kind->sort != SORT_NAME && kind->sort != SORT_TEXT) || kind->is_verbatim) {
        bool is_any = number == lex->any_word;
        write_text(to, is_any ? kind_text(lex, lex->rivals[to->names++ % lex->rival_count])
                              : token->text);
        return;
    }
    write_gap(to, token->text);
    for (size_t i = 0; i < token->piece_count; i++) {
        word text = atom_text(token->text, token->pieces[i]);
        const region *quoted = atom_region(lex->scanned, token->pieces[i]);
        if (quoted) {
            prober_add(lex->p, quoted->open);
            prober_add(lex->p, kind->is_wild ? quoted->junk : word_of(""));
            if (quoted->extent == REGION_LETTER)
                prober_add(lex->p, word_of("q"));
            else
                write_fresh_name(to, 'q');
            prober_add(lex->p, quoted->close);
        } else if (kind->sort == SORT_NAME && !is_digit(text.at[0]) && begins_word(lex->p, text)) {
            write_fresh_name(to, text.at[0]);
        } else {
            prober_add(lex->p, text);
        }
    }
}

void write_kinds(query_writer *to, const symbol *kinds, size_t count) {
    for (size_t i = 0; i < count; i++)
        write_kind(to, kinds[i]);
}
