/* Where line ends are tokens, drops those that stand only for the looks: after a comma, say. The
 * rules then need not know them, and get them back as gaps when they are written.
 *
 * A line end may go if one is valid after each token of the kind before it, or before each of the
 * kind after it, and the file is valid without it. Validity alone would not do: two lines may be
 * valid as one that means something else. */
#include "grammar/auto/survey/lexicon.h"

typedef struct {
    lexicon *lex;
    vec_u8 free_sides; /* by kind: bit 0 for before it, and bit 1 for after it */
    map64 needed;      /* by the kinds on both sides */
    document *doc;
    vec_u32 places; /* of the line ends that may go */
    vec_symbols rest;
} dropping;

static bool takes_line_ends(const lexicon *lex, const host_files *hosts, symbol kind, bool after) {
    for (size_t i = 0; i < hosts->count; i++) {
        const vec_symbols *kinds = &lex->documents.items[hosts->files[i]].kinds;
        query_writer to = {.lex = lex};
        for (size_t at = 0; at < kinds->count; at++) {
            if (kinds->items[at] == kind && !after)
                write_kind(&to, LINE_END);
            write_kind(&to, kinds->items[at]);
            if (kinds->items[at] == kind && after)
                write_kind(&to, LINE_END);
        }
        if (!prober_ask_query(lex->p))
            return false;
    }
    return hosts->count > 0;
}

static uint64_t sides_of(const vec_symbols *kinds, size_t at) {
    return map_pair(symbol_at(kinds, at - 1), symbol_at(kinds, at + 1));
}

static void find_spare(dropping *work) {
    const vec_symbols *kinds = &work->doc->kinds;
    work->places.count = 0;
    for (size_t at = 0; at < kinds->count; at++) {
        symbol before = symbol_at(kinds, at - 1), after = symbol_at(kinds, at + 1);
        if (kinds->items[at] == LINE_END && !kind_of(work->lex, before)->ends_line &&
            (work->free_sides.items[before] & 2 || work->free_sides.items[after] & 1) &&
            !tally_of(&work->needed, sides_of(kinds, at)))
            PUSH(work->lex->p, work->places, at);
    }
}

static void leave_out(dropping *work, size_t count) {
    const vec_symbols *kinds = &work->doc->kinds;
    work->rest.count = 0;
    for (size_t at = 0, next = 0; at < kinds->count; at++) {
        if (next < count && work->places.items[next] == at)
            next++;
        else
            PUSH(work->lex->p, work->rest, kinds->items[at]);
    }
}

static bool is_valid_without(void *context, size_t count) {
    dropping *work = context;
    leave_out(work, count);
    return lexicon_ask(work->lex, work->rest.items, work->rest.count);
}

static void drop_from_file(dropping *work, map64 *triples) {
    prober *p = work->lex->p;
    document *doc = work->doc;
    for (find_spare(work); work->places.count; find_spare(work)) {
        leave_out(work, work->places.count);
        if (string_is_familiar(triples, work->rest.items, work->rest.count) ||
            is_valid_without(work, work->places.count))
            break;
        if (!prober_may_grow(p) || !is_valid_without(work, 0))
            return;
        size_t blamed = first_failure(work->places.count, is_valid_without, work);
        tally_up(p, &work->needed, sides_of(&doc->kinds, work->places.items[blamed]));
    }
    size_t kept = 0;
    APPEND(p, doc->lined, doc->kinds.items, doc->kinds.count);
    for (size_t at = 0, next = 0; at < doc->kinds.count; at++) {
        if (next < work->places.count && work->places.items[next] == at) {
            next++;
            continue;
        }
        doc->spellings.items[kept] = doc->spellings.items[at];
        doc->places.items[kept] = doc->places.items[at];
        doc->kinds.items[kept++] = doc->kinds.items[at];
    }
    doc->kinds.count = doc->spellings.count = doc->places.count = kept;
    string_make_familiar(p, triples, doc->kinds.items, kept);
}

void line_ends_drop(lexicon *lex) {
    if (!lex->has_lines || lex->how == READING_TIGHT)
        return;
    dropping work = {.lex = lex};
    AUTO_FREE vec_host_files hosts = {0};
    AUTO(map_release) map64 triples = {0};
    lexicon_find_hosts(lex, &hosts);
    SET_SIZE(lex->p, work.free_sides, lex->kinds.count);
    for (size_t kind = FIRST_KIND; kind < lex->kinds.count && prober_may_grow(lex->p); kind++)
        work.free_sides.items[kind] = takes_line_ends(lex, &hosts.items[kind], kind, false) |
                                      takes_line_ends(lex, &hosts.items[kind], kind, true) << 1;
    if (!prober_failed(lex->p))
        work.free_sides.items[NO_SYMBOL] = 2;
    for (size_t i = 0; i < lex->documents.count && !prober_failed(lex->p); i++) {
        work.doc = &lex->documents.items[i];
        if (work.doc->is_read)
            drop_from_file(&work, &triples);
    }
    free(work.free_sides.items);
    map_release(&work.needed);
    free(work.places.items);
    free(work.rest.items);
}
