/* What may stand in quoted text, in comments and in gaps. */
#include "grammar/auto/survey/forms.h"
#include "grammar/auto/survey/priors.h"

enum {
    MOST_ESCAPES = 12,
    LONGEST_ESCAPE = 14,
    BODIES_FOR_HOSTS = 8
};

/* Those of the letters that are valid after the prefix. The venue's hole is inside the region. */
static byteset sift(const venue *where, byteset letters, word prefix, bool takes_many) {
    word_room all = {0}, one;
    byteset lower = {0};
    size_t count = byteset_count(letters), taken = 0;
    BYTESET_EACH (letter, &letters) {
        room_add(&all, prefix);
        room_add(&all, letter_text(where->p, &one, letter));
        /* Neighbours could make a closer, a range or a longer escape. */
        room_add(&all, word_of(takes_many ? "q" : ""));
        if (taken++ < count / 2)
            byteset_add(&lower, letter);
    }
    if (!count || ((takes_many || count == 1) && VENUE_ASK(where, room_word(&all))))
        return letters;
    if (count == 1)
        return (byteset){0};
    return byteset_or(sift(where, lower, prefix, takes_many),
                      sift(where, byteset_minus(letters, lower), prefix, takes_many));
}

static void add_escape(prober *p, quoted_form *quoted, const form *escape) {
    if (quoted->escapes.count < MOST_ESCAPES)
        PUSH(p, quoted->escapes, *escape);
}

static void find_letters(spellings *all, quoted_form *quoted, const venue *inside,
                         bool takes_last_backslash) {
    const region *kind = quoted->kind;
    bool takes_many = kind->extent != REGION_LETTER;
    /* A zero byte ends the input for many programs, and is valid only because of that. */
    byteset letters = byteset_range(1, FOREIGN_MARK);
    if (kind->escapes)
        byteset_remove(&letters, '\\');
    if (kind->close.size == 1 || kind->extent == REGION_LINE)
        byteset_remove(&letters, kind->close.size ? kind->close.at[0] : '\n');
    if (kind->nests && kind->open.size == 1)
        byteset_remove(&letters, kind->open.at[0]);
    quoted->plain = sift(inside, letters, word_of(""), takes_many);
    form escape = {0};
    if (kind->doubles) {
        form_add_exactly(inside->p, &escape, KEEP(inside->p, kind->close, kind->close));
        add_escape(inside->p, quoted, &escape);
    }
    letters = byteset_or(byteset_range(' ', '~'), byteset_of_word(word_of("\t\n")));
    /* A backslash that cannot hide the closer may still be invalid before it. */
    bool escapes = kind->escapes || (byteset_has(&quoted->plain, '\\') && !takes_last_backslash);
    if (escapes)
        byteset_remove(&quoted->plain, '\\');
    letters =
        byteset_and(letters, kind->escapes ? letters : byteset_or(quoted->plain, byteset_of('\\')));
    letters = escapes ? sift(inside, letters, word_of("\\"), takes_many) : (byteset){0};
    escape =
        (form){.count = 2, .runs = {{.literal = word_of("\\")}, {.letters = letters, .count = 1}}};
    if (!byteset_is_empty(letters))
        add_escape(all->lex->p, quoted, &escape);
}

static size_t known_size(const spellings *all, const quoted_form *quoted, word body) {
    size_t size = 0,
           longest = quoted->kind->nests ? region_match(all->lex->p, quoted->kind, body, 0) : 0;
    if (!longest && byteset_has(&quoted->plain, letter_class_at(all->lex->p, body, 0, &size)))
        return size;
    for (size_t i = 0; i < quoted->escapes.count; i++)
        longest = MAX(longest, form_match(all, &quoted->escapes.items[i], body));
    return longest;
}

/* The shortest start of the body that is valid by itself becomes an escape. Returns its size. */
static size_t learn_escape(spellings *all, quoted_form *quoted, const venue *inside, word body) {
    prober *p = inside->p;
    for (size_t end = 0;
         end < MIN(body.size, LONGEST_ESCAPE) && quoted->escapes.count < MOST_ESCAPES;) {
        end += letter_at(p, body, end, &(bool){false});
        if (!VENUE_ASK(inside, word_part(body, 0, end)))
            continue;
        bool has_letter =
            body.at[0] == '\\' && end > 1 && !is_digit(body.at[1]) && body.at[1] <= '~';
        size_t fixed = body.at[0] > 0x7f ? end : 1U + has_letter;
        venue after = venue_within(inside, word_part(body, 0, fixed), word_of(""));
        form escape = {0};
        form_add_exactly(p, &escape, word_part(body, 0, fixed));
        form_add_general(all, &escape, word_part(body, fixed, end), &after);
        add_escape(p, quoted, &escape);
        return end;
    }
    return 0;
}

/* What is valid only in some company is allowed everywhere, since the corpus has it. But a
 * strict place has not seen the bodies that it refuses. */
static void cover_body(spellings *all, quoted_form *quoted, const venue *inside, word body,
                       const venue *strict) {
    for (word whole = body; body.size && !prober_failed(inside->p);) {
        size_t size = known_size(all, quoted, body);
        if (!size && strict && !VENUE_ASK(strict, quoted->kind->open, whole, quoted->kind->close))
            return;
        size = size ? size : learn_escape(all, quoted, inside, body);
        if (!size)
            byteset_add(&quoted->plain, letter_class_at(inside->p, body, 0, &size));
        body = word_from(body, size);
    }
}

/* Some places take only plain text, so the form is learned in the one that takes the most. */
static venue choose_host(const venue *where, const region *kind, const vec_words *bodies) {
    venue best = {where->p, {where->hosts[0]}, 1};
    size_t most = 0, step = 1 + bodies->count / BODIES_FOR_HOSTS;
    for (size_t i = 0; i < where->count && where->count > 1; i++) {
        venue one = {where->p, {where->hosts[i]}, 1};
        size_t taken = VENUE_ASK(&one, kind->open, kind->junk, kind->close);
        for (size_t k = 0; k < bodies->count; k += step)
            taken += VENUE_ASK(&one, kind->open, bodies->items[k], kind->close);
        best = taken > most ? one : best;
        most = MAX(most, taken);
    }
    return best;
}

static size_t number_quoted(spellings *all, quoted_form *quoted) {
    for (size_t i = 0; i < all->quoted.count; i++) {
        const quoted_form *other = &all->quoted.items[i];
        bool is_same = other->kind == quoted->kind && byteset_equal(other->plain, quoted->plain) &&
                       other->may_be_empty == quoted->may_be_empty &&
                       other->escapes.count == quoted->escapes.count;
        for (size_t k = 0; k < other->escapes.count && is_same; k++)
            is_same = form_equal(&other->escapes.items[k], &quoted->escapes.items[k]);
        if (is_same) {
            free(quoted->escapes.items);
            return i;
        }
    }
    if (PUSH(all->lex->p, all->quoted, *quoted))
        return all->quoted.count - 1;
    free(quoted->escapes.items);
    return SIZE_MAX;
}

size_t quoted_learn(spellings *all, const region *kind, const venue *where,
                    const vec_words *bodies) {
    quoted_form quoted = {.kind = kind};
    if (kind->extent == REGION_JOINER)
        return number_quoted(all, &quoted);
    venue chosen = choose_host(where, kind, bodies);
    bool is_single = kind->extent == REGION_LETTER;
    /* Junk after a letter shows that the letter has not ended the region. */
    word tail = is_single                                                 ? word_of("")
                : VENUE_ASK(&chosen, kind->open, kind->junk, kind->close) ? kind->junk
                                                                          : word_of("q");
    venue inside = venue_within(&chosen, KEEP(where->p, kind->open, word_of(is_single ? "" : "q")),
                                KEEP(where->p, tail, kind->close));
    find_letters(all, &quoted, &inside,
                 VENUE_ASK(&chosen, kind->open, word_of("q\\"), kind->close));
    quoted.may_be_empty = !is_single && VENUE_ASK(&chosen, kind->open, kind->close);
    quoted.bars_opener = kind->close.size > 1 && !word_equal(kind->open, kind->close) &&
                         !VENUE_ASK(&inside, kind->open);
    for (word rest = word_of(GUESSED_ESCAPES), guess; kind->escapes && next_prior(&rest, &guess);)
        if (VENUE_ASK(&inside, guess) && (is_single || !known_size(all, &quoted, guess)))
            learn_escape(all, &quoted, &inside, guess);
    for (size_t i = 0; i < bodies->count; i++) {
        word body = bodies->items[i];
        if (is_single && known_size(all, &quoted, body) < body.size && VENUE_ASK(&inside, body)) {
            form escape = {0};
            size_t fixed = MIN(body.size, 1U + (body.size > 1 && !is_digit(body.at[1])));
            venue after = venue_within(&inside, word_part(body, 0, fixed), word_of(""));
            form_add_exactly(where->p, &escape, word_part(body, 0, fixed));
            form_add_general(all, &escape, word_from(body, fixed), &after);
            add_escape(where->p, &quoted, &escape);
        }
        cover_body(all, &quoted, &inside, body, word_equal(tail, word_of("q")) ? &chosen : NULL);
    }
    return number_quoted(all, &quoted);
}

static void learn_comment(spellings *all, size_t number, host gap) {
    const scanner *scanned = all->lex->scanned;
    const region *kind = &scanned->regions[number];
    AUTO_FREE vec_words bodies = {0};
    for (const scanned_file *file = scanned->files.items;
         file < scanned->files.items + scanned->files.count; file++) {
        for (const atom *piece = file->atoms.items; piece < file->atoms.items + file->atoms.count;
             piece++) {
            word text = atom_text(file->text, *piece);
            if (piece->region == number + 1)
                PUSH(scanned->p, bodies,
                     word_part(text, kind->open.size, text.size - kind->close.size));
        }
    }
    venue plain = {scanned->p, {gap}, 1};
    venue padded = venue_within(&plain, word_of(" "),
                                kind->extent == REGION_LINE ? scanned->line_end : word_of(" "));
    size_t learned = bodies.count ? quoted_learn(all, kind, &padded, &bodies) : SIZE_MAX;
    if (learned != SIZE_MAX)
        PUSH(scanned->p, all->comments, learned);
}

void forms_learn_gaps(spellings *all, host gap, host line_end) {
    lexicon *lex = all->lex;
    all->takes_newline = ASK(lex->p, line_end.before, word_of("\n"), line_end.after);
    all->takes_return_newline = ASK(lex->p, line_end.before, word_of("\r\n"), line_end.after);
    if (lex->how == READING_TIGHT)
        return;
    all->blanks = byteset_of(' ');
    for (const char *blank = lex->takes_line_ends ? "\t\f\n\r" : "\t"; *blank; blank++)
        if (ASK(lex->p, gap.before, (word){(const uint8_t *)blank, 1}, gap.after))
            byteset_add(&all->blanks, *blank);
    for (size_t i = 0; i < lex->scanned->region_count; i++)
        if (lex->scanned->regions[i].is_comment)
            learn_comment(all, i, lex->scanned->regions[i].extent == REGION_LINE ? line_end : gap);
}
