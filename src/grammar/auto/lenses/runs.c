/* What a run of free text may hold. Each letter or gram is tried several times over and between
 * plain letters, so that it cannot pass as a piece of structure: `q: q` is a valid item of a YAML
 * list, but `q: q: q` is not. */
#include "grammar/auto/lenses/prose.h"

enum {
    FILLER = 'q',
    MOST_NARROWINGS = 10, /* places; a kind has fewer roles than that */
    FEW_MISSING = 8       /* letters of punctuation, in a kind that is text rather than a name */
};

/* A place in the host, and what is being measured there. */
typedef struct {
    prose_reader *r;
    size_t from, to;
    run_kind kind;
} gauge;

grammar_item prose_letters(prose_reader *r, byteset letters) {
    bool is_wide = byteset_has(&letters, WIDE) && prober_reads_bytes(r->p);
    return view_letters(r->v,
                        is_wide ? byteset_or(letters, byteset_range(WIDE, UINT8_MAX)) : letters);
}

bool begins_comment(const prose_reader *r, char letter) {
    const indentation *indent = &view_marks(r->v)->indent;
    for (size_t i = 0; i < indent->sign_count && indent->is_on; i++)
        if (indent->signs[i].role == SIGN_COMMENT && indent->signs[i].text[0] == letter)
            return true;
    return false;
}

static void add_gram(prose_reader *r, gram added) {
    PUSH(r->p, r->probe, (uint8_t)added.text[0]);
    for (const char *letter = added.text + 1; *letter; letter++)
        PUSH(r->p, r->probe, (uint8_t)*letter);
    PUSH(r->p, r->probe, FILLER);
}

static bool takes_probe(const gauge *g) {
    return host_takes(g->r, g->from, g->to, run_of(&g->r->probe));
}

/* Twice and three times, since an even number of quotes may close each other. */
static bool takes_grams(const gauge *g, const gram *grams, size_t count) {
    prose_reader *r = g->r;
    r->probe.count = 0;
    PUSH(r->p, r->probe, FILLER);
    for (size_t round = 1; round <= 3; round++) {
        for (size_t i = 0; i < count; i++)
            add_gram(r, grams[round == 2 ? count - 1 - i : i]);
        if (round > 1 && !takes_probe(g))
            return false;
    }
    return true;
}

/* Marks those that are refused, by halving. */
static void sift(const gauge *g, const gram *grams, size_t count, bool *is_refused) {
    if (!count || prober_failed(g->r->p) || takes_grams(g, grams, count))
        return;
    if (count == 1) {
        *is_refused = true;
        return;
    }
    sift(g, grams, count / 2, is_refused);
    sift(g, grams + count / 2, count - count / 2, is_refused + count / 2);
}

static bool takes_wide_letters(const gauge *g) {
    if (prober_reads_bytes(g->r->p))
        return host_takes(g->r, g->from, g->to, RUN(FILLER, 0xc3, 0xa9, 0xe2, 0x82, 0xac, FILLER));
    return host_takes(g->r, g->from, g->to,
                      RUN(FILLER, 0xe9, 0x20ac, 0x4e2d, 0xe000, 0x1f600, FILLER));
}

/* A comma in a list parts two runs rather than standing in one. It shows in that neither another
 * comma may follow it nor a sign that begins no run. */
static void drop_separators(gauge *g) {
    byteset signs = byteset_and(g->kind.inner, byteset_where(is_punctuation));
    BYTESET_EACH (sign, &signs) {
        if (takes_grams(g, &(gram){{(char)sign, (char)sign}}, 1))
            continue;
        size_t refused = 0;
        BYTESET_EACH (next, &signs)
            if (refused < 3)
                refused += !takes_grams(g, &(gram){{(char)sign, (char)next}}, 1);
        if (refused == 3)
            byteset_remove(&g->kind.inner, sign);
    }
}

static void find_inner(gauge *g) {
    gram plain[WIDE];
    bool is_refused[WIDE] = {0};
    bool has_lines = view_marks(g->r->v)->indent.is_on;
    size_t count = 0;
    for (size_t letter = '\t'; letter <= '~'; letter++) {
        gram alone = {{(char)letter}};
        if (is_alnum(letter))
            plain[count++] = alone;
        else if ((is_blank(letter) || is_punctuation(letter)) &&
                 !(has_lines && is_one_of(letter, "\r\n")) && takes_grams(g, &alone, 1))
            byteset_add(&g->kind.inner, letter);
    }
    drop_separators(g);
    sift(g, plain, count, is_refused);
    for (size_t i = 0; i < count; i++)
        if (!is_refused[i])
            byteset_add(&g->kind.inner, (uint8_t)plain[i].text[0]);
    if (takes_wide_letters(g))
        byteset_add(&g->kind.inner, WIDE);
}

static bool gram_is_of(gram own, const byteset *letters) {
    return byteset_within(byteset_of_word(word_of(own.text)), *letters);
}

static bool bans(const run_kind *kind, gram own) {
    for (size_t i = 0; i < kind->banned_count; i++)
        if (strstr(own.text, kind->banned[i].text))
            return true;
    return false;
}

/* Pairs go before triples, most of which hold a banned pair. */
static bool find_banned(gauge *g) {
    prose_reader *r = g->r;
    for (size_t size = 2; size <= 3; size++) {
        AUTO_FREE VEC(gram) possible = {0};
        AUTO_FREE VEC(bool) is_refused = {0};
        for (size_t i = 0; i < r->grams.count; i++)
            if (strlen(r->grams.items[i].text) == size &&
                gram_is_of(r->grams.items[i], &g->kind.inner) && !bans(&g->kind, r->grams.items[i]))
                PUSH(r->p, possible, r->grams.items[i]);
        if (!SET_SIZE(r->p, is_refused, possible.count + 1))
            return false;
        for (size_t from = 0; from < possible.count; from += MOST_BANNED)
            sift(g, possible.items + from, MIN(possible.count - from, (size_t)MOST_BANNED),
                 is_refused.items + from);
        for (size_t i = 0; i < possible.count; i++) {
            if (is_refused.items[i] && g->kind.banned_count == MOST_BANNED)
                return false;
            if (is_refused.items[i])
                g->kind.banned[g->kind.banned_count++] = possible.items[i];
        }
    }
    return true;
}

/* The example has all that tells the kind from the others: each of its signs, and twice each gram
 * that another bans. It begins with the letter that is least often allowed there. */
static void write_example(prose_reader *r, const run_kind *kind) {
    r->probe.count = 0;
    const char *first = "@*7q";
    while (first[1] && !byteset_has(&kind->first, *first))
        first++;
    PUSH(r->p, r->probe, (uint8_t)*first);
    PUSH(r->p, r->probe, FILLER);
    for (size_t round = 0; round < 2; round++)
        for (const run_kind *other = r->kinds; other < r->kinds + r->kind_count; other++)
            for (size_t i = 0; i < other->banned_count; i++) {
                bool is_first = true;
                for (const run_kind *earlier = r->kinds; earlier < other; earlier++)
                    is_first &= !bans(earlier, other->banned[i]);
                if (is_first && gram_is_of(other->banned[i], &kind->inner) &&
                    !bans(kind, other->banned[i]))
                    add_gram(r, other->banned[i]);
            }
    BYTESET_EACH (letter, &kind->inner)
        if (letter < WIDE && (!is_alnum(letter) || letter == 'Q' || letter == '7'))
            add_gram(r, (gram){{(char)letter}});
}

static bool ends_in_banned(const run_kind *kind, const uint32_t *start, size_t size,
                           size_t *gram_size) {
    for (size_t i = 0; i < kind->banned_count; i++) {
        const char *text = kind->banned[i].text;
        *gram_size = text[2] ? 3 : 2;
        size_t same = 0;
        while (size >= *gram_size && same < *gram_size &&
               start[size - *gram_size + same] == (uint8_t)text[same])
            same++;
        if (same == *gram_size)
            return true;
    }
    return false;
}

static size_t inner_end(const prose_reader *r, const run_kind *kind, size_t at, size_t limit) {
    const uint32_t *text = r->host.items;
    size_t end = at, gram_size = 0;
    while (end < limit && set_has_token(&kind->inner, text[end]))
        if (!is_alnum(text[end++]) && ends_in_banned(kind, text + at, end - at, &gram_size))
            return end - gram_size;
    return end;
}

bool run_would_reach(const prose_reader *r, const run_kind *kind, size_t from, size_t at) {
    return inner_end(r, kind, from, at) == at;
}

size_t run_end(const prose_reader *r, const run_kind *kind, size_t at) {
    const uint32_t *text = r->host.items;
    if (!set_has_token(&kind->first, text[at]) ||
        (!set_has_token(&kind->alone, text[at]) && at + 1 < r->host.count &&
         is_blank(text[at + 1])))
        return at;
    size_t end = inner_end(r, kind, at, r->host.count);
    while (end > at && !set_has_token(end == at + 1 ? &kind->alone : &kind->last, text[end - 1]))
        end--;
    return end;
}

/* What may not touch a blank may not end the run either, since a blank may be beyond. A blank at an
 * end is valid also where it is no part of the run. It is taken for one only if any other letter
 * may begin the run as well. */
static void find_ends(gauge *g) {
    prose_reader *r = g->r;
    run_kind *kind = &g->kind;
    byteset blanks = byteset_where(is_blank);
    /* A sign that begins a name, as in an anchor or a tag, takes no such letter after it. */
    uint32_t odd_sign = byteset_has(&kind->inner, '^') ? '^' : FILLER;
    byteset first = kind->alone = kind->last = kind->inner;
    BYTESET_EACH (letter, &kind->inner) {
        if (letter == WIDE || is_alpha(letter) || is_blank(letter) ||
            (is_digit(letter) && letter != '7'))
            continue;
        byteset family = byteset_family(letter);
        write_example(r, kind);
        draft_splice(r->v, &r->probe, 0, r->probe.count > 0, RUN(letter));
        if (!(begins_comment(r, (char)letter)
                  ? view_ask_with(r->v, &r->host, g->from, g->to, RUN(letter, FILLER))
                  : takes_probe(g) &&
                        host_takes(r, g->from, g->to, RUN(letter, odd_sign, FILLER))) ||
            bans(kind, (gram){{' ', (char)letter}}))
            first = byteset_minus(first, family);
        if (!host_takes(r, g->from, g->to, RUN(FILLER, letter)) ||
            bans(kind, (gram){{(char)letter, ' '}}))
            kind->last = byteset_minus(kind->last, family);
        if (!byteset_has(&first, letter) || !byteset_has(&kind->last, letter) ||
            !host_takes(r, g->from, g->to, RUN(letter)))
            kind->alone = byteset_minus(kind->alone, family);
    }
    /* A sign that only seems to begin the run leaves the next letter to do so, which may not. */
    byteset signs = byteset_and(first, byteset_where(is_punctuation));
    byteset inside_only = byteset_minus(kind->inner, first);
    BYTESET_EACH (sign, &signs)
        BYTESET_EACH (next, &inside_only)
            if (!byteset_has(&kind->alone, sign) && byteset_has(&first, sign) &&
                !host_takes(r, g->from, g->to, RUN(sign, next, FILLER)))
                byteset_remove(&first, sign);
    kind->first = first;
    if (byteset_count(kind->first) + 2 >= byteset_count(kind->inner))
        return;
    kind->alone = byteset_minus(kind->alone, blanks);
    kind->first = byteset_minus(kind->first, blanks);
    kind->last = byteset_minus(kind->last, blanks);
}

static grammar_item define_pattern(prose_reader *r, run_kind *kind) {
    view *v = r->v;
    grammar_item token = view_new_token(v, byteset_has(&kind->inner, ' ') ? "TEXT" : "NAME");
    grammar_item first = prose_letters(r, kind->first), inner = prose_letters(r, kind->inner);
    bool ends_anyhow =
        byteset_equal(kind->last, kind->inner) && byteset_equal(kind->alone, kind->first);
    if (!ends_anyhow) {
        grammar_item rest = view_new_token(v, NULL), middle = view_new_token(v, NULL),
                     last = prose_letters(r, kind->last);
        byteset solid = byteset_minus(kind->inner, byteset_where(is_blank));
        VIEW_RULE(v, rest, repeated(inner, REPEAT_STAR), last);
        VIEW_RULE(v, middle, prose_letters(r, solid), repeated(inner, REPEAT_STAR));
        VIEW_RULE(v, token, prose_letters(r, kind->alone), repeated(rest, REPEAT_OPTIONAL));
        kind->rule_of_alone = v->parts->rules.count;
        VIEW_RULE(v, token, prose_letters(r, byteset_minus(kind->first, kind->alone)),
                  repeated(middle, REPEAT_OPTIONAL), last);
    } else if (byteset_equal(kind->first, kind->inner)) {
        VIEW_RULE(v, token, repeated(inner, REPEAT_PLUS));
    } else {
        VIEW_RULE(v, token, first, repeated(inner, REPEAT_STAR));
    }
    if (!kind->banned_count)
        return token;
    grammar_item taken = view_new_token(v, NULL), grams = view_new_token(v, NULL);
    grammar_item any = repeated(view_letters(v, byteset_range(0, UINT8_MAX)), REPEAT_STAR);
    VIEW_RULE(v, taken, any, grams, any);
    for (size_t i = 0; i < kind->banned_count; i++) {
        const char *text = kind->banned[i].text;
        view_add_rule(
            v, grams,
            (grammar_item[]){item_token(text[0]), item_token(text[1]), item_token(text[2])},
            strlen(text));
    }
    if (!prober_failed(r->p))
        v->parts->nonterminals.items[token.value].except = taken.value;
    return token;
}

/* Where a run stands may forbid a few more letters at its ends, which makes no new kind. */
static bool is_known(const prose_reader *r, const run_kind *kind) {
    for (const run_kind *known = r->kinds; known < r->kinds + r->kind_count; known++)
        if (byteset_equal(known->inner, kind->inner) && known->banned_count == kind->banned_count &&
            !memcmp(known->banned, kind->banned, kind->banned_count * sizeof *kind->banned) &&
            byteset_count(byteset_minus(kind->first, known->first)) < FEW_MISSING &&
            byteset_count(byteset_minus(known->first, kind->first)) < FEW_MISSING)
            return true;
    return false;
}

void runs_measure(prose_reader *r, size_t from, size_t to) {
    gauge g = {r, from, .to = to};
    if (r->kind_count == MOST_RUN_KINDS || !host_takes(r, from, to, RUN(FILLER, 'Q', FILLER)))
        return;
    find_inner(&g);
    if (!byteset_has(&g.kind.inner, FILLER) || !find_banned(&g))
        return;
    g.to = inner_end(r, &g.kind, from, r->host.count);
    write_example(r, &g.kind);
    /* What ends the run may be in it otherwise, as a colon is at the end of a key. */
    for (size_t given_back = 0; g.to >= to && !takes_probe(&g); g.to--)
        if (g.to == from || ++given_back > 2)
            return;
    if (g.to < to)
        return;
    find_ends(&g);
    if (is_known(r, &g.kind))
        return;
    bool is_name =
        !byteset_has(&g.kind.inner, ' ') && byteset_within(byteset_range('a', 'f'), g.kind.inner);
    g.kind.stand_in =
        view_add_stand_in(r->v, (stand_in){define_pattern(r, &g.kind), .is_numbered = is_name});
    if (!g.kind.stand_in)
        return;
    r->kinds[r->kind_count++] = g.kind;
    for (const run_kind *kind = r->kinds; kind < r->kinds + r->kind_count; kind++) {
        write_example(r, kind);
        stand_in_of(r->v, kind->stand_in)->example = view_keep(r->v, run_of(&r->probe));
    }
}

/* A sign that passes for a run in one place may be structure there: `?` before a YAML key is. */
void runs_narrow(prose_reader *r, run_kind *kind, size_t from, size_t to) {
    if (!kind->rule_of_alone || kind->narrowings++ >= MOST_NARROWINGS)
        return;
    byteset signs = byteset_and(kind->alone, byteset_where(is_punctuation));
    BYTESET_EACH (sign, &signs)
        if (!host_takes(r, from, to, RUN(sign)))
            byteset_remove(&kind->alone, sign);
    byteset firsts[] = {kind->alone, byteset_minus(kind->first, kind->alone)};
    educe_grammar *parts = r->v->parts;
    for (size_t i = 0; i < COUNT_OF(firsts); i++) {
        grammar_item first = prose_letters(r, firsts[i]), *items = NULL;
        if (!prober_failed(r->p) &&
            prober_note(r->p, grammar_edit_items(r->p->job, parts,
                                                 &parts->rules.items[kind->rule_of_alone - 1 + i],
                                                 &items)))
            *items = first;
    }
}

bool runs_may_be_wider(prose_reader *r, const run_kind *kind, size_t from, size_t to) {
    gauge g = {r, from, .to = to};
    byteset missing = byteset_minus(byteset_where(is_punctuation), kind->inner);
    if (byteset_count(missing) > FEW_MISSING)
        missing = byteset_minus(byteset_of_word(word_of(" /")), kind->inner);
    BYTESET_EACH (letter, &missing)
        if (takes_grams(&g, &(gram){{(char)letter}}, 1))
            return true;
    for (size_t i = 0; i < kind->banned_count; i++)
        if (takes_grams(&g, &kind->banned[i], 1))
            return true;
    return false;
}
