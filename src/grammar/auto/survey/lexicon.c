/* The order of the survey's steps, and the queries that they share. */
#include "grammar/auto/survey/lexicon.h"

#include <math.h>

void lexicon_release(lexicon *lex) {
    for (size_t i = 0; i < lex->documents.count; i++) {
        free(lex->documents.items[i].spellings.items);
        free(lex->documents.items[i].places.items);
        free(lex->documents.items[i].kinds.items);
        free(lex->documents.items[i].lined.items);
    }
    free(lex->documents.items);
    interner_release(&lex->texts);
    free(lex->spellings.items);
    free(lex->kinds.items);
    map64 *maps[] = {&lex->families, &lex->glued, &lex->parted, &lex->votes, &lex->touching};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_release(maps[i]);
}

void lexicon_count_kinds(lexicon *lex) {
    AUTO_FREE vec_u32 last_file = {0};
    if (!SET_SIZE(lex->p, last_file, lex->kinds.count))
        return;
    for (size_t kind = 0; kind < lex->kinds.count; kind++)
        kind_of(lex, kind)->uses = kind_of(lex, kind)->files = 0;
    for (size_t i = 0; i < lex->documents.count; i++) {
        const document *doc = &lex->documents.items[i];
        for (size_t at = 0; doc->is_read && at < doc->kinds.count; at++) {
            symbol kind = doc->kinds.items[at];
            spelling *token = &lex->spellings.items[doc->spellings.items[at]];
            token->is_member |= token->family == kind;
            kind_of(lex, kind)->uses++;
            kind_of(lex, kind)->files += last_file.items[kind] != i + 1;
            last_file.items[kind] = i + 1;
        }
    }
}

void lexicon_move_members(lexicon *lex, const vec_u32 *members, symbol family) {
    symbol former = lex->spellings.items[kind_of(lex, family)->example].family;
    for (size_t i = 0; i < members->count; i++)
        lex->spellings.items[members->items[i]].family = family;
    for (document *doc = lex->documents.items; doc < lex->documents.items + lex->documents.count;
         doc++) {
        for (size_t at = 0, lined = 0; doc->is_read && at < doc->kinds.count; at++, lined++) {
            while (lined < doc->lined.count && doc->lined.items[lined] != doc->kinds.items[at])
                lined++;
            if (doc->kinds.items[at] != former ||
                lex->spellings.items[doc->spellings.items[at]].family != family)
                continue;
            doc->kinds.items[at] = family;
            if (lined < doc->lined.count)
                doc->lined.items[lined] = family;
        }
    }
    lexicon_count_kinds(lex);
}

/* A mark that sticks to the end of quoted text shows that the language has no free gaps. */
static bool is_stuck(const lexicon *lex, symbol kind) {
    const spelling *token = &lex->spellings.items[kind_of(lex, kind)->example];
    return token->piece_count > 1 && token->pieces[0].region && !token->pieces[1].region &&
           is_punctuation(token->text.at[token->pieces[1].at]);
}

static double estimate_promise(const lexicon *lex) {
    size_t usual = 0;
    for (size_t i = 0; i < lex->documents.count; i++) {
        const document *doc = &lex->documents.items[i];
        bool is_usual = doc->is_read;
        for (size_t at = 0; is_usual && at < doc->kinds.count; at++)
            is_usual = kind_of(lex, doc->kinds.items[at])->files > 1 &&
                       !is_stuck(lex, doc->kinds.items[at]);
        usual += is_usual;
    }
    return (double)usual / (double)MAX(lex->documents.count, 1);
}

static void add_fixed_kinds(lexicon *lex) {
    lexicon_add_kind(lex, SORT_MARK, lexicon_plain_spelling(lex, word_of("")));
    lexicon_add_kind(lex, SORT_MARK, lexicon_plain_spelling(lex, word_of("\n")));
    for (size_t kind = FIRST_LOCAL; kind < FIRST_KIND; kind++) {
        const uint8_t name[] = {'z', 'q', 'a' + kind / 26, 'a' + kind % 26};
        lexicon_add_kind(lex, SORT_KEYWORD, lexicon_plain_spelling(lex, (word){name, sizeof name}));
    }
    if (!prober_failed(lex->p))
        lex->spellings.items[kind_of(lex, LINE_END)->example].family = LINE_END;
}

void lexicon_read(lexicon *lex, scanner *scanned, reading how) {
    *lex = (lexicon){.p = scanned->p, .scanned = scanned, .how = how};
    add_fixed_kinds(lex);
    if (prober_failed(lex->p) || !SET_SIZE(lex->p, lex->documents, scanned->files.count))
        return;
    tokens_read_all(lex);
    if (!prober_failed(lex->p))
        keywords_find(lex);
    if (prober_failed(lex->p))
        return;
    lexicon_count_kinds(lex);
    lex->promise = estimate_promise(lex);
}

void lexicon_finish(lexicon *lex) {
    void (*const steps[])(lexicon *) = {line_ends_drop, lexicon_count_kinds, peers_find,
                                        brackets_find};
    for (size_t i = 0; i < COUNT_OF(steps) && !prober_failed(lex->p); i++)
        steps[i](lex);
}

bool lexicon_can_spell(const lexicon *lex, const symbol *kinds, size_t count) {
    for (size_t i = 0; i + 1 < count; i++)
        if (kind_of(lex, kinds[i])->ends_line && kinds[i + 1] != LINE_END)
            return false;
    return true;
}

bool lexicon_ask(const lexicon *lex, const symbol *kinds, size_t count) {
    if (!lexicon_can_spell(lex, kinds, count))
        return false;
    write_kinds(&(query_writer){.lex = lex}, kinds, count);
    return prober_ask_query(lex->p);
}

bool lexicon_ask_with(const lexicon *lex, const vec_symbols *kinds, size_t at, word text) {
    query_writer to = {.lex = lex};
    write_kinds(&to, kinds->items, at);
    write_text(&to, text);
    write_kinds(&to, kinds->items + at + 1, kinds->count - at - 1);
    return prober_ask_query(lex->p);
}

typedef struct {
    const lexicon *lex;
    const vec_symbols *valid;
    const symbol *invalid;
    vec_u32 places;
} blending;

static bool blend_is_valid(void *context, size_t count) {
    const blending *blend = context;
    size_t seam = blend->places.items[count];
    query_writer to = {.lex = blend->lex};
    write_kinds(&to, blend->invalid, seam);
    write_kinds(&to, blend->valid->items + seam, blend->valid->count - seam);
    return prober_ask_query(blend->lex->p);
}

size_t lexicon_blame(const lexicon *lex, const vec_symbols *valid, const symbol *invalid) {
    blending blend = {lex, valid, invalid, {0}};
    for (size_t at = 0; at < valid->count; at++)
        if (valid->items[at] != invalid[at])
            PUSH(lex->p, blend.places, at);
    size_t blamed =
        blend.places.count
            ? blend.places.items[first_failure(blend.places.count, blend_is_valid, &blend)]
            : valid->count;
    free(blend.places.items);
    return blamed;
}

/* The last three kinds up to a place, which may lie past the end. */
static uint64_t next_triple(uint64_t triple, const symbol *kinds, size_t count, size_t at) {
    return (triple << 16 | (at < count ? kinds[at] : NO_SYMBOL)) & bits_low(48);
}

bool string_is_familiar(const map64 *triples, const symbol *kinds, size_t count) {
    uint64_t triple = 0;
    for (size_t at = 0; at < count + 2; at++) {
        triple = next_triple(triple, kinds, count, at);
        if (map_get(triples, triple) == MAP_NONE)
            return false;
    }
    return true;
}

void string_make_familiar(prober *p, map64 *triples, const symbol *kinds, size_t count) {
    uint64_t triple = 0;
    for (size_t at = 0; at < count + 2; at++) {
        triple = next_triple(triple, kinds, count, at);
        prober_note(p, map_put(p->job, triples, triple, 1));
    }
}

/* Keeps the files with the most new roles for their size, in the order of the corpus. */
static void offer_host(host_files *hosts, double *merits, uint32_t file, double merit) {
    size_t worst = 0;
    for (size_t i = 1; i < hosts->count; i++)
        worst = merits[i] < merits[worst] ? i : worst;
    if (hosts->count == MOST_HOSTS) {
        if (merit <= merits[worst])
            return;
        size_t moved = --hosts->count - worst;
        memmove(hosts->files + worst, hosts->files + worst + 1, moved * sizeof *hosts->files);
        memmove(merits + worst, merits + worst + 1, moved * sizeof *merits);
    }
    merits[hosts->count] = merit;
    hosts->files[hosts->count++] = file;
}

void lexicon_find_hosts(lexicon *lex, vec_host_files *hosts) {
    enum {
        QUERY_OVERHEAD = 100 /* tokens that cost as much as a query itself */
    };
    prober *p = lex->p;
    AUTO_FREE VEC(double) merits = {0};
    AUTO_FREE vec_u32 new_roles = {0};
    AUTO(map_release) map64 roles = {0};
    if (!SET_SIZE(p, *hosts, lex->kinds.count) || !SET_SIZE(p, new_roles, lex->kinds.count) ||
        !SET_SIZE(p, merits, lex->kinds.count * MOST_HOSTS))
        return;
    for (size_t i = 0; i < lex->documents.count; i++) {
        const vec_symbols *kinds = &lex->documents.items[i].kinds;
        if (!lex->documents.items[i].is_read)
            continue;
        uint64_t role = symbol_at(kinds, 0);
        for (size_t at = 0; at < kinds->count; at++) {
            role = next_triple(role, kinds->items, kinds->count, at + 1);
            new_roles.items[kinds->items[at]] += !tally_up(p, &roles, role);
        }
        for (size_t kind = 0; kind < lex->kinds.count; kind++) {
            if (new_roles.items[kind])
                offer_host(&hosts->items[kind], merits.items + kind * MOST_HOSTS, i,
                           new_roles.items[kind] / sqrt((double)kinds->count + QUERY_OVERHEAD));
            new_roles.items[kind] = 0;
        }
    }
}
