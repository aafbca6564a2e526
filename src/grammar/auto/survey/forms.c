/* Each word of a token is made as general as it can be by itself: a first letter and any number of
 * others, or else a fixed number, or else piece by piece. Then a mark with its word may repeat. */
#include "grammar/auto/survey/forms.h"

#include "base/utf8.h"

enum {
    MOST_FORMS = 24, /* of one family */
    OPEN_DRAWS = 4,
    /* A fixed width hides limits, such as the surrogates among escapes, which are 1 in 20 draws. */
    FIXED_DRAWS = 64,
    LONGEST_FIXED = 12,
    LONGEST_TOKEN = 200
};

void spellings_release(spellings *all) {
    for (size_t i = 0; i < all->of_kind.count; i++)
        free(all->of_kind.items[i].items);
    for (size_t i = 0; i < all->quoted.count; i++)
        free(all->quoted.items[i].escapes.items);
    free(all->of_kind.items);
    free(all->quoted.items);
    free(all->comments.items);
}

static bool host_takes(prober *p, host around, const word *parts, size_t count) {
    prober_add(p, around.before);
    for (size_t i = 0; i < count; i++)
        prober_add(p, parts[i]);
    return ASK(p, around.after);
}

bool venue_ask(const venue *where, const word *parts, size_t count) {
    for (size_t i = 0; i < where->count; i++)
        if (!host_takes(where->p, where->hosts[i], parts, count))
            return false;
    return where->count > 0;
}

venue venue_within(const venue *outer, word before, word after) {
    venue inner = *outer;
    for (size_t i = 0; i < inner.count; i++)
        inner.hosts[i] = (host){KEEP(outer->p, outer->hosts[i].before, before),
                                KEEP(outer->p, after, outer->hosts[i].after)};
    return inner;
}

word letter_text(const prober *p, word_room *room, size_t letter) {
    room->size = 0;
    if (letter < FOREIGN_LETTER)
        room_add_letter(room, letter);
    else
        room_add(room, word_of(letter == FOREIGN_LETTER || prober_reads_bytes(p) ? "\xc3\xa9"
                                                                                 : "\xe2\x98\x83"));
    return room_word(room);
}

size_t letter_class_at(const prober *p, word text, size_t at, size_t *size) {
    bool is_in_word = false;
    *size = letter_at(p, text, at, &is_in_word);
    return text.at[at] < FOREIGN_LETTER ? text.at[at] : is_in_word ? FOREIGN_LETTER : FOREIGN_MARK;
}

static size_t draw_letter(prober *p, const byteset *letters) {
    size_t letter = byteset_next(letters, 0);
    for (size_t skipped = rng_below(&p->asking->random, byteset_count(*letters)); skipped--;)
        letter = byteset_next(letters, letter + 1);
    return letter;
}

static void draw_runs(const spellings *all, const form_run *runs, size_t count) {
    prober *p = all->lex->p;
    word_room room;
    for (const form_run *run = runs; run < runs + count; run += 1 + run->loop) {
        size_t more = run->has_more || run->loop ? rng_below(&p->asking->random, 4) : 0;
        if (run->quoted)
            quoted_draw(all, &all->quoted.items[run->quoted - 1]);
        prober_add(p, run->literal);
        for (size_t i = 0; i < run->count + more; i++) {
            if (run->loop)
                draw_runs(all, run + 1, run->loop);
            else
                prober_add(p, letter_text(p, &room, draw_letter(p, &run->letters)));
        }
    }
}

void form_draw(const spellings *all, const form *pattern) {
    draw_runs(all, pattern->runs, pattern->count);
}

void quoted_draw(const spellings *all, const quoted_form *quoted) {
    prober *p = all->lex->p;
    rng *random = &p->asking->random;
    const region *kind = quoted->kind;
    byteset letters = quoted->plain;
    for (size_t i = 0; i < kind->close.size; i++)
        byteset_remove(&letters, kind->close.at[i]);
    prober_add(p, kind->open);
    size_t units = kind->extent == REGION_LETTER ? 1 : !quoted->may_be_empty + rng_below(random, 4);
    for (size_t i = 0; i < units && kind->extent != REGION_JOINER; i++) {
        word_room room;
        if (quoted->escapes.count && (byteset_is_empty(letters) || rng_below(random, 2)))
            form_draw(all, &quoted->escapes.items[rng_below(random, quoted->escapes.count)]);
        else if (!byteset_is_empty(letters))
            prober_add(p, letter_text(p, &room, draw_letter(p, &letters)));
    }
    prober_add(p, kind->extent == REGION_JOINER ? all->lex->scanned->line_end : kind->close);
}

/* Matching keeps the set of places that the runs so far can reach. */
static byteset match_run(const spellings *all, const form_run *run, word text, byteset from) {
    byteset to = {0};
    BYTESET_EACH (start, &from) {
        size_t at = start, size = 0;
        if (run->quoted || run->literal.size) {
            size = run->quoted ? region_match(all->lex->p, all->quoted.items[run->quoted - 1].kind,
                                              text, at)
                               : word_has_at(text, at, run->literal) * run->literal.size;
            if (size)
                byteset_add(&to, at + size);
            continue;
        }
        for (size_t count = 0;; count++, at += size) {
            if (count >= run->count)
                byteset_add(&to, at);
            if (at == text.size || (count >= run->count && !run->has_more) ||
                !byteset_has(&run->letters, letter_class_at(all->lex->p, text, at, &size)))
                break;
        }
    }
    return to;
}

static byteset match_runs(const spellings *all, const form_run *runs, size_t count, word text,
                          byteset reached) {
    for (const form_run *run = runs; run < runs + count; run += 1 + run->loop) {
        reached = run->loop ? match_runs(all, run + 1, run->loop, text, reached)
                            : match_run(all, run, text, reached);
        for (byteset fresh = reached; run->loop && !byteset_is_empty(fresh);) {
            fresh = byteset_minus(match_runs(all, run + 1, run->loop, text, fresh), reached);
            reached = byteset_or(reached, fresh);
        }
    }
    return reached;
}

size_t form_match(const spellings *all, const form *pattern, word text) {
    text.size = MIN(text.size, BYTESET_SIZE - 1);
    byteset ends = match_runs(all, pattern->runs, pattern->count, text, byteset_of(0));
    return byteset_is_empty(ends) ? 0 : byteset_last(&ends);
}

bool form_equal(const form *a, const form *b) {
    for (size_t i = 0; i < a->count && a->count == b->count; i++) {
        const form_run *x = &a->runs[i], *y = &b->runs[i];
        if (!byteset_equal(x->letters, y->letters) || x->count != y->count || x->loop != y->loop ||
            x->has_more != y->has_more || x->quoted != y->quoted ||
            !word_equal(x->literal, y->literal))
            return false;
    }
    return a->count == b->count;
}

static void add_run(form *pattern, form_run run) {
    if (pattern->count < MOST_RUNS)
        pattern->runs[pattern->count++] = run;
}

static void add_letters(form *pattern, byteset letters, size_t count, bool has_more) {
    add_run(pattern, (form_run){.letters = letters, .count = count, .has_more = has_more});
}

void form_add_exactly(prober *p, form *pattern, word text) {
    if (text.size)
        add_run(pattern, (form_run){.literal = KEEP(p, text)});
}

static word set_text(const prober *p, word_room *room, byteset letters) {
    word_room one;
    room->size = 0;
    BYTESET_EACH (letter, &letters)
        room_add(room, letter_text(p, &one, letter));
    return room_word(room);
}

static bool draws_hold(const spellings *all, const form *pattern, const venue *where, size_t count,
                       size_t excused) {
    prober *p = where->p;
    for (size_t i = 0, failed = 0; i < count; i++) {
        host around = where->hosts[i % where->count];
        prober_add(p, around.before);
        form_draw(all, pattern);
        if (!ASK(p, around.after) && ++failed > excused)
            return false;
    }
    return true;
}

static bool is_all(word text, bool (*test)(size_t letter)) {
    return byteset_within(byteset_of_word(text), byteset_where(test));
}

/* The letters that may follow the first. Plain numbers stay plain, and letters beyond ASCII are
 * tried only where the corpus has them. */
static byteset find_tail(const spellings *all, word text, word first, const venue *where) {
    byteset groups[BYTESET_SIZE] = {byteset_family('0'), byteset_family('a'), byteset_family('A'),
                                    byteset_of('_')};
    byteset tail = {0}, letters = byteset_of_word(text);
    size_t count = is_all(text, is_digit) ? 1 : 4;
    if (byteset_next(&letters, FOREIGN_LETTER) < BYTESET_SIZE)
        groups[count++] = byteset_of(FOREIGN_LETTER);
    if (is_all(text, is_hex) && count > 1)
        groups[count++] = byteset_where(is_hex);
    BYTESET_EACH (mark, &all->lex->name_marks)
        if (!is_digit(text.at[0]))
            groups[count++] = byteset_of(mark);
    for (size_t i = 0; i < count; i++) {
        word_room room;
        word group = set_text(where->p, &room, groups[i]);
        if (!byteset_within(groups[i], tail) &&
            VENUE_ASK(where, first, group, group, word_from(text, first.size)) &&
            VENUE_ASK(where, text, group))
            tail = byteset_or(tail, groups[i]);
    }
    return tail;
}

/* The first letter of a token tells its family, so only a later word may begin with others. */
static bool add_open_word(spellings *all, form *pattern, word text, const venue *where) {
    size_t size = 0, letter = letter_class_at(where->p, text, 0, &size);
    byteset tail = find_tail(all, text, word_part(text, 0, size), where),
            head = byteset_family(letter);
    word_room room;
    if (byteset_is_empty(tail))
        return false;
    if (is_digit(letter) && !VENUE_ASK(where, word_of("0"), set_text(where->p, &room, tail)))
        byteset_remove(&head, '0');
    for (const char *first = "aA_0"; *first && pattern->count; first++)
        if (byteset_within(byteset_family(*first), tail) &&
            VENUE_ASK(where, (word){(const uint8_t *)first, 1}, text))
            head = byteset_or(head, byteset_family(*first));
    /* Where the first letter is like the others, as in a hexadecimal number, it is one of them. */
    if (pattern->count && !is_all(text, is_digit) && is_all(text, is_hex) &&
        byteset_within(tail, byteset_where(is_hex)))
        head = tail;
    form tried = {0};
    if (!byteset_equal(head, tail))
        add_letters(&tried, head, 1, false);
    add_letters(&tried, tail, byteset_equal(head, tail), true);
    if (form_match(all, &tried, text) != text.size ||
        !VENUE_ASK(where,
                   letter_text(where->p, &room, is_digit(letter) ? '9' : byteset_last(&head))) ||
        !draws_hold(all, &tried, where, OPEN_DRAWS, 1))
        return false;
    for (size_t i = 0; i < tried.count; i++)
        add_run(pattern, tried.runs[i]);
    return true;
}

/* Each letter must be valid with the lowest and the highest of those before it, and with the
 * highest of all after it, so that days and months get forms without impossible numbers. */
static void add_letter_by_letter(form *pattern, word text, byteset family, const venue *where) {
    word_room lowest = {0}, highest = {0}, rest = {0};
    for (size_t at = 0; at < text.size; at++) {
        word after = word_from(text, at + 1);
        for (rest.size = 0; rest.size < after.size;)
            room_add_letter(&rest, byteset_last(&family));
        bool takes_highest =
            VENUE_ASK(where, room_word(&highest), word_part(text, at, at + 1), room_word(&rest));
        byteset letters = byteset_of(text.at[at]);
        BYTESET_EACH (letter, &family) {
            word one = {&(uint8_t){letter}, 1};
            if (VENUE_ASK(where, room_word(&highest), one,
                          takes_highest ? room_word(&rest) : after) &&
                VENUE_ASK(where, room_word(&lowest), one, after))
                byteset_add(&letters, letter);
        }
        room_add_letter(&lowest, byteset_next(&letters, 0));
        room_add_letter(&highest, byteset_last(&letters));
        add_letters(pattern, letters, 1, false);
    }
}

static bool add_fixed_word(spellings *all, form *pattern, word text, const venue *where) {
    word_room room;
    bool takes_hex =
        pattern->count && is_all(text, is_hex) && text.size > 1 &&
        VENUE_ASK(where, room_splice(&room, text, text.size - 2, text.size, word_of("aF")));
    bool is_letter = text.size == 1 && is_alpha(text.at[0]);
    byteset family = takes_hex   ? byteset_where(is_hex)
                     : is_letter ? byteset_where(is_alpha)
                                 : byteset_family(text.at[0]);
    if (!byteset_within(byteset_of_word(text), family) || text.size > LONGEST_FIXED)
        return false;
    venue first = {where->p, {where->hosts[0]}, 1};
    form tried = {0};
    add_letters(&tried, family, text.size, false);
    if (text.size > 1 && draws_hold(all, &tried, &first, FIXED_DRAWS, 0))
        add_run(pattern, tried.runs[0]);
    else if (takes_hex || is_letter || is_digit(text.at[0]))
        add_letter_by_letter(pattern, text, family, &first);
    else
        return false;
    return true;
}

static void add_in_any_case(form *pattern, word text, const venue *where) {
    word_room swapped = {0};
    for (size_t at = 0; at < text.size; at++)
        room_add_letter(&swapped, other_case(text.at[at]));
    if (!is_all(text, is_alpha) || !VENUE_ASK(where, room_word(&swapped))) {
        form_add_exactly(where->p, pattern, text);
        return;
    }
    for (size_t at = 0; at < text.size; at++)
        add_letters(pattern, byteset_or(byteset_of(text.at[at]), byteset_of(swapped.at[at])), 1,
                    false);
}

/* Digits part from letters, but not after the letter of a base, as in 0x1F. */
static size_t first_piece_size(word text) {
    size_t size = 1, base = text.at[0] == '0';
    if (text.size > base + 1 && is_alpha(text.at[base]) && !is_hex(text.at[base]) &&
        is_hex(text.at[base + 1]))
        return 1;
    bool (*test)(size_t) = is_digit(text.at[0]) ? is_digit : is_alpha;
    while (size < text.size && (test(text.at[size]) || utf8_continues(text.at[size])))
        size++;
    return size;
}

static void add_word(spellings *all, form *pattern, word text, const venue *where) {
    if (add_open_word(all, pattern, text, where) || add_fixed_word(all, pattern, text, where))
        return;
    size_t size = first_piece_size(text);
    bool follows_base = size == 1 && is_alpha(text.at[0]) && is_all(word_from(text, 1), is_hex);
    if (size == text.size) {
        add_in_any_case(pattern, text, where);
        return;
    }
    word first = word_part(text, 0, size), rest = word_from(text, size);
    venue before = venue_within(where, word_of(""), rest),
          after = venue_within(where, first, word_of(""));
    /* Another letter there may be valid too, but then with other digits after it. */
    if (size == 1 && is_alpha(first.at[0]))
        add_in_any_case(pattern, first, &before);
    else
        add_word(all, pattern, first, &before);
    /* Digits after a base stand for all that it has. */
    add_word(all, pattern,
             follows_base && is_all(rest, is_digit) && rest.size == 2 &&
                     VENUE_ASK(&after, word_of("1F"))
                 ? word_of("1F")
                 : rest,
             &after);
}

static void add_mark(form *pattern, word text, bool precedes_digit, const venue *where) {
    if (is_one_of(text.at[0], " \t") && VENUE_ASK(where, word_of(" "))) {
        byteset blanks = byteset_of_word(word_of(VENUE_ASK(where, word_of("\t")) ? " \t" : " "));
        add_letters(pattern, byteset_or(blanks, byteset_of_word(text)), 1,
                    text.size > 1 || VENUE_ASK(where, word_of("     ")));
    } else if (is_one_of(text.at[0], "+-") && precedes_digit && VENUE_ASK(where, word_of("+")) &&
               VENUE_ASK(where, word_of("-"))) {
        add_letters(pattern, byteset_of_word(word_of("+-")), 1, false);
    } else {
        form_add_exactly(where->p, pattern, text);
    }
}

/* The runs from `first` on are those of the text's [from, to), which is a mark and a word. What is
 * valid after a space too, as in 1e-5 -5, is no part of the token. */
static bool make_loop(form *pattern, size_t first, word text, size_t from, size_t to,
                      const venue *where) {
    word head = word_part(text, 0, from), unit = word_part(text, from, to),
         tail = word_from(text, to);
    if (pattern->count + 1 >= MOST_RUNS || !VENUE_ASK(where, head, unit, unit, unit, tail) ||
        (is_digit(text.at[0]) && VENUE_ASK(where, head, unit, word_of(" "), unit, tail)))
        return false;
    size_t count = pattern->count++ - first;
    memmove(pattern->runs + first + 1, pattern->runs + first, count * sizeof *pattern->runs);
    pattern->runs[first] = (form_run){.count = 1, .loop = count};
    return true;
}

static void add_quoted(spellings *all, form *pattern, atom piece, size_t index, const venue *where,
                       const vec_u32 *members) {
    const lexicon *lex = all->lex;
    const region *kind = atom_region(lex->scanned, piece);
    AUTO_FREE vec_words bodies = {0};
    for (size_t i = 0; i < members->count; i++) {
        const spelling *other = &lex->spellings.items[members->items[i]];
        if (index < other->piece_count && other->pieces[index].region == piece.region) {
            word text = atom_text(other->text, other->pieces[index]);
            PUSH(lex->p, bodies, word_part(text, kind->open.size, text.size - kind->close.size));
        }
    }
    size_t number = quoted_learn(all, kind, where, &bodies);
    if (number < MIN(all->quoted.count, UINT8_MAX))
        add_run(pattern, (form_run){.quoted = number + 1});
}

/* Words with marks between them, as one. `piece` moves on to the last of them. */
static bool add_whole_name(spellings *all, form *pattern, const spelling *token, size_t *piece,
                           const venue *where) {
    size_t last = *piece, from = token->pieces[last].at;
    while (last + 1 < token->piece_count && lexicon_is_in_name(all->lex, token, last + 1))
        last++;
    size_t to = token->pieces[last].at + token->pieces[last].size;
    venue here = venue_within(where, word_part(token->text, 0, from), word_from(token->text, to));
    if (last == *piece || !add_open_word(all, pattern, word_part(token->text, from, to), &here))
        return false;
    *piece = last;
    return true;
}

static void add_pieces(spellings *all, form *pattern, const spelling *token, const venue *where,
                       const vec_u32 *members) {
    prober *p = where->p;
    word text = token->text;
    size_t mark_run = 0;
    for (size_t i = 0; i < token->piece_count && !prober_failed(p); i++) {
        atom piece = token->pieces[i];
        size_t end = piece.at + piece.size;
        venue here = venue_within(where, word_part(text, 0, piece.at), word_from(text, end));
        if (piece.region) {
            add_quoted(all, pattern, piece, i, &here, members);
        } else if (!begins_word(p, atom_text(text, piece))) {
            mark_run = pattern->count;
            add_mark(pattern, atom_text(text, piece), end < text.size && is_digit(text.at[end]),
                     &here);
        } else if (add_whole_name(all, pattern, token, &i, where)) {
            continue;
        } else {
            add_word(all, pattern, atom_text(text, piece), &here);
            if (i < 2 || token->pieces[i - 1].region ||
                !begins_word(p, atom_text(text, token->pieces[i - 2])) ||
                !make_loop(pattern, mark_run, text, token->pieces[i - 1].at, end, where))
                continue;
            /* The loop may take in the pieces that follow. */
            size_t reached = form_match(all, pattern, text);
            while (i + 1 < token->piece_count &&
                   token->pieces[i + 1].at + token->pieces[i + 1].size <= reached)
                i++;
        }
    }
}

void form_add_general(spellings *all, form *pattern, word text, const venue *where) {
    spelling token = all->lex->spellings.items[lexicon_plain_spelling(all->lex, text)];
    add_pieces(all, pattern, &token, where, NULL);
}

static bool is_covered(const spellings *all, const vec_forms *forms, const spelling *token) {
    bool has_region = false;
    for (size_t i = 0; i < token->piece_count; i++)
        has_region |= token->pieces[i].region != 0;
    for (size_t i = 0; i < forms->count; i++)
        if (token->text.size > LONGEST_TOKEN || (has_region && token->piece_count == 1) ||
            form_match(all, &forms->items[i], token->text) == token->text.size)
            return true;
    return false;
}

/* The plainest first. */
static void order_members(const lexicon *lex, const vec_u32 *members, vec_u64 *order) {
    for (size_t i = 0; i < members->count; i++) {
        const spelling *token = &lex->spellings.items[members->items[i]];
        bool is_odd = token->text.at[0] == '0' || token->text.size > LONGEST_FIXED;
        for (size_t at = 0; at < token->text.size; at++)
            is_odd |= token->text.at[at] > '~';
        uint32_t rank = !token->files << 30 | MIN(token->piece_count, 63) << 24 | is_odd << 23 |
                        (UINT16_MAX - MIN(token->files, UINT16_MAX));
        PUSH(lex->p, *order, map_pair(rank, members->items[i]));
    }
    VEC_SORT(*order, compare_u64);
}

void forms_learn(spellings *all, symbol kind, const venue *where, const vec_u32 *members) {
    lexicon *lex = all->lex;
    AUTO_FREE vec_u64 order = {0};
    order_members(lex, members, &order);
    if (!SET_SIZE(lex->p, all->of_kind, MAX(all->of_kind.count, kind + 1U)))
        return;
    vec_forms *forms = &all->of_kind.items[kind];
    for (size_t i = 0; i < order.count && forms->count < MOST_FORMS && !prober_failed(lex->p);
         i++) {
        spelling token = lex->spellings.items[(uint32_t)order.items[i]];
        if (is_covered(all, forms, &token))
            continue;
        venue own = {.p = lex->p};
        for (size_t k = 0; k < where->count; k++)
            if (kind_of(lex, kind)->sort == SORT_TEXT ||
                host_takes(lex->p, where->hosts[k], &token.text, 1))
                own.hosts[own.count++] = where->hosts[k];
        /* A guess must be valid everywhere. A token of the corpus is valid somewhere. */
        if (!token.files && own.count < where->count && forms->count)
            continue;
        form pattern = {0};
        if (own.count)
            add_pieces(all, &pattern, &token, &own, members);
        if (!own.count || pattern.count == MOST_RUNS) {
            pattern.count = 0;
            form_add_exactly(lex->p, &pattern, token.text);
        }
        pattern.is_partial = own.count < where->count;
        PUSH(lex->p, *forms, pattern);
    }
}
