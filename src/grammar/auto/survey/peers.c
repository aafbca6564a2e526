/* Finds the kinds that replace each other, such as the binary operators. Rules are learned for one
 * of them alone, which takes far fewer queries, and gives each the roles of all. Where one of them
 * is not valid after all is settled later, place by place. */
#include "grammar/auto/survey/lexicon.h"

#include <math.h>

enum {
    MOST_CANDIDATES = 8 /* speakers that each kind tries */
};

typedef struct {
    lexicon *lex;
    vec_host_files hosts;
    map64 neighbours;   /* by kind, side and neighbour */
    vec_u64 sides;      /* the same keys, sorted */
    vec_u32 side_count; /* by kind */
    vec_symbols speakers, changed;
} pairing;

static uint64_t side_key(symbol kind, size_t side, symbol neighbour) {
    return map_pair(kind, side << 16 | neighbour);
}

static void note_side(pairing *work, uint64_t key) {
    if (tally_up(work->lex->p, &work->neighbours, key))
        return;
    work->side_count.items[key >> 32]++;
    PUSH(work->lex->p, work->sides, key);
}

static void find_neighbours(pairing *work) {
    const lexicon *lex = work->lex;
    for (size_t i = 0; i < lex->documents.count; i++) {
        const vec_symbols *kinds = &lex->documents.items[i].kinds;
        for (size_t at = 0; lex->documents.items[i].is_read && at < kinds->count; at++)
            for (size_t side = 0; side <= 2; side += 2)
                note_side(work, side_key(kinds->items[at], side, symbol_at(kinds, at - 1 + side)));
    }
}

/* Whether the files of one kind are valid with another in its place. */
static bool replaces(pairing *work, symbol newcomer, symbol old) {
    const host_files *hosts = &work->hosts.items[old];
    for (size_t i = 0; i < hosts->count; i++) {
        const vec_symbols *kinds = &work->lex->documents.items[hosts->files[i]].kinds;
        if (!SET_SIZE(work->lex->p, work->changed, kinds->count))
            return false;
        for (size_t at = 0; at < kinds->count; at++)
            work->changed.items[at] = kinds->items[at] == old ? newcomer : kinds->items[at];
        if (!lexicon_ask(work->lex, work->changed.items, kinds->count))
            return false;
    }
    return true;
}

/* The brackets in a token, which its peers must share. */
static uint64_t brackets_of(const lexicon *lex, symbol kind) {
    word text = kind_text(lex, kind);
    uint64_t brackets = 0;
    for (size_t i = 0; i < text.size && text.at[0] != '\\'; i++)
        if (is_one_of(text.at[i], "()[]{}") && kind_of(lex, kind)->sort != SORT_TEXT)
            brackets = hash_pair(brackets, text.at[i]);
    return brackets;
}

static bool may_be_peers(const lexicon *lex, symbol a, symbol b) {
    const token_kind *first = kind_of(lex, a), *second = kind_of(lex, b);
    /* A soft keyword passes for a name, but a name does not mean what it does. */
    bool is_named = first->sort == SORT_NAME || second->sort == SORT_NAME;
    return brackets_of(lex, a) == brackets_of(lex, b) && first->ends_line == second->ends_line &&
           !(is_named && (first->is_soft || second->is_soft));
}

/* The speakers that share the most neighbours with the kind, best first. */
static size_t find_candidates(pairing *work, symbol kind, symbol *candidates) {
    double likeness[MOST_CANDIDATES + 1];
    size_t count = 0;
    AUTO_FREE vec_u32 own = {0};
    for (size_t i = 0; i < work->sides.count; i++)
        if (work->sides.items[i] >> 32 == kind)
            PUSH(work->lex->p, own, (uint32_t)work->sides.items[i]);
    for (size_t i = 0; i < work->speakers.count; i++) {
        symbol other = work->speakers.items[i];
        size_t shared = 0, at = count;
        for (size_t k = 0; k < own.count; k++)
            shared += tally_of(&work->neighbours, map_pair(other, own.items[k])) > 0;
        bool is_same_sort = kind_of(work->lex, kind)->sort == kind_of(work->lex, other)->sort;
        if (!(shared || is_same_sort) || !may_be_peers(work->lex, kind, other))
            continue;
        /* Being of one sort doubles each shared neighbour, and is worth one by itself. */
        double like = (double)(is_same_sort ? 2 * shared + 1 : shared) /
                      ((double)own.count + sqrt(work->side_count.items[other]));
        for (; at && likeness[at - 1] < like; at--) {
            likeness[at] = likeness[at - 1];
            candidates[at] = candidates[at - 1];
        }
        likeness[at] = like;
        candidates[at] = other;
        count += count < MOST_CANDIDATES;
    }
    return count;
}

static symbol find_speaker(pairing *work, symbol kind) {
    symbol candidates[MOST_CANDIDATES + 1], lax = kind;
    const token_kind *own = kind_of(work->lex, kind);
    size_t count = find_candidates(work, kind, candidates);
    if (kind == work->lex->any_word)
        return kind_of(work->lex, work->lex->spellings.items[own->example].family)->speaker;
    for (size_t i = 0; i < count; i++) {
        const token_kind *other = kind_of(work->lex, candidates[i]);
        if (!replaces(work, candidates[i], kind))
            continue;
        if (replaces(work, kind, candidates[i]))
            return candidates[i];
        /* A rare spelling of a number or a text need not be valid wherever the usual one is. */
        if (lax == kind && other->sort == own->sort &&
            (own->sort == SORT_NUMBER || own->sort == SORT_TEXT))
            lax = candidates[i];
    }
    return lax;
}

/* The hosts were only some of the files. */
static void check_files(pairing *work) {
    lexicon *lex = work->lex;
    AUTO(map_release) map64 triples = {0};
    for (size_t i = 0; i < lex->documents.count; i++) {
        const vec_symbols *kinds = &lex->documents.items[i].kinds;
        while (lex->documents.items[i].is_read && prober_may_grow(lex->p) &&
               SET_SIZE(lex->p, work->changed, kinds->count)) {
            symbol *spoken = work->changed.items;
            for (size_t at = 0; at < kinds->count; at++)
                spoken[at] = kind_of(lex, kinds->items[at])->speaker;
            if (string_is_familiar(&triples, spoken, kinds->count) ||
                lexicon_ask(lex, spoken, kinds->count)) {
                string_make_familiar(lex->p, &triples, spoken, kinds->count);
                break;
            }
            size_t blamed = lexicon_ask(lex, kinds->items, kinds->count)
                                ? lexicon_blame(lex, kinds, spoken)
                                : kinds->count;
            if (blamed == kinds->count)
                break;
            kind_of(lex, kinds->items[blamed])->speaker = kinds->items[blamed];
        }
    }
}

void peers_find(lexicon *lex) {
    pairing work = {.lex = lex};
    AUTO_FREE vec_u64 by_uses = {0};
    lexicon_find_hosts(lex, &work.hosts);
    if (SET_SIZE(lex->p, work.side_count, lex->kinds.count))
        find_neighbours(&work);
    for (size_t kind = FIRST_KIND; kind < lex->kinds.count; kind++)
        if (kind_of(lex, kind)->uses)
            PUSH(lex->p, by_uses,
                 map_pair(UINT32_MAX - (kind != lex->any_word) * kind_of(lex, kind)->uses, kind));
    VEC_SORT(by_uses, compare_u64);
    for (size_t i = 0; i < by_uses.count && prober_may_grow(lex->p); i++) {
        symbol kind = (symbol)by_uses.items[i], speaker = find_speaker(&work, kind);
        kind_of(lex, kind)->speaker = speaker;
        if (speaker == kind)
            PUSH(lex->p, work.speakers, kind);
        for (size_t k = 0, count = work.sides.count; k < count && speaker != kind; k++)
            if (work.sides.items[k] >> 32 == kind)
                note_side(&work, map_pair(speaker, (uint32_t)work.sides.items[k]));
    }
    check_files(&work);
    void *arrays[] = {work.hosts.items, work.sides.items, work.side_count.items,
                      work.speakers.items, work.changed.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    map_release(&work.neighbours);
}
