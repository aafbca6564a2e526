#include "grammar/nesting/follows.h"

typedef enum {
    BY_BRACKET,
    BY_LAST,
    BY_BRACKET_AND_LAST,
    BY_OUTSIDE_TOO,
    BY_EARLIER_TOO,
    BY_ALL,
    DEPTHS
} context_depth;

void follows_release(follows *counted) {
    interner_release(&counted->contexts);
    interner_release(&counted->moves);
    free(counted->context_spreads.items);
    free(counted->move_spreads.items);
    free(counted->novelties.items);
    digraph_release(&counted->steps);
    map_release(&counted->breaks);
}

static place context_at(place full, size_t depth) {
    return (place){.outside = depth == BY_OUTSIDE_TOO || depth == BY_ALL ? full.outside : 0,
                   .opening = depth != BY_LAST ? full.opening : 0,
                   .earlier = depth >= BY_EARLIER_TOO ? full.earlier : 0,
                   .last = depth != BY_BRACKET ? full.last : 0};
}

static void note_file(spread *noted, uint32_t file) {
    noted->files += noted->last_file != file;
    noted->last_file = file;
}

static educe_status note_move(educe_job *job, follows *counted, place from, step next,
                              uint32_t file) {
    for (size_t depth = 0; depth < DEPTHS; depth++) {
        place context = context_at(from, depth);
        uint32_t move[2] = {0, next}, number;
        TRY(intern(job, &counted->contexts, &context, sizeof context, &move[0]));
        TRY(intern(job, &counted->moves, move, sizeof move, &number));
        TRY(VEC_RESIZE(job, counted->context_spreads, counted->contexts.keys.count));
        TRY(VEC_RESIZE(job, counted->move_spreads, counted->moves.keys.count));
        note_file(&counted->context_spreads.items[move[0]], file);
        note_file(&counted->move_spreads.items[number], file);
    }
    return EDUCE_OK;
}

static educe_status note_break(educe_job *job, follows *counted, uint64_t pair,
                               piece_break before) {
    uint32_t known = map_get(&counted->breaks, pair);
    counted->break_counts[before]++;
    return map_put(job, &counted->breaks, pair, (known == MAP_NONE ? 0 : known) | 1U << before);
}

static educe_status count_pieces(educe_job *job, follows *counted, const piece_corpus *corpus) {
    AUTO_FREE VEC(place) outer = {0};
    const place start = {.opening = step_opening(PIECE_EDGE), .last = step_opening(PIECE_EDGE)};
    place now = start;
    for (size_t at = 0, file = 1; at < corpus->pieces.count; at++) {
        const piece *next = &corpus->pieces.items[at];
        step taken = next->kind << STEP_SHIFT | (next->nesting > 0 ? STEP_BRACKETS
                                                 : next->nesting   ? STEP_CLOSING
                                                                   : 0);
        /* A line end at either end of a sample means nothing. */
        bool is_inside = now.last != start.last && next->kind != PIECE_EDGE;
        taken |= counted->limits.heeds_lines && next->before == BREAK_LINE && is_inside;
        TRY(note_move(job, counted, now, taken, file));
        TRY(note_break(job, counted, step_pair(now.last, taken), next->before));
        now = (place){now.outside, now.opening, now.last, taken};
        if (next->nesting > 0) {
            TRY(VEC_PUSH(job, outer, now));
            now = (place){now.earlier, step_opening(next->kind), 0, step_opening(next->kind)};
        } else if (next->nesting < 0 && outer.count) {
            now = outer.items[--outer.count];
        } else if (next->nesting < 0) {
            now = start;
            TRY(job_progress(job, "reading the samples", file++, corpus->sample_count));
        }
    }
    return EDUCE_OK;
}

educe_status follows_count(educe_job *job, const piece_corpus *corpus, caution limits,
                           follows *out) {
    out->limits = limits;
    TRY(count_pieces(job, out, corpus));
    TRY(VEC_RESIZE(job, out->novelties, out->contexts.keys.count));
    for (size_t i = 0; i < out->moves.keys.count; i++) {
        const uint32_t *move = out->moves.keys.items[i].bytes;
        out->novelties.items[move[0]] += out->move_spreads.items[i].files == 1;
        TRY(digraph_add(job, &out->steps, move[0], move[1]));
    }
    return digraph_finish(job, &out->steps, out->contexts.keys.count);
}

/* Its number, or INTERN_NONE. The bracket alone is always trusted. */
static uint32_t trusted_context(const follows *counted, place full, size_t depth) {
    place context = context_at(full, depth);
    uint32_t number = intern_find(&counted->contexts, &context, sizeof context);
    if (number == INTERN_NONE || depth == BY_BRACKET)
        return number;
    uint32_t files = counted->context_spreads.items[number].files;
    if (depth == BY_LAST)
        return counted->novelties.items[number] <= counted->limits.free_text * files ? number
                                                                                     : INTERN_NONE;
    bool is_trusted = files >= counted->limits.least_files &&
                      counted->novelties.items[number] <= counted->limits.most_novelty * files;
    return is_trusted ? number : INTERN_NONE;
}

place follows_reduce(const follows *counted, place full) {
    if (full.last & STEP_OPENING && trusted_context(counted, full, BY_OUTSIDE_TOO) == INTERN_NONE)
        full.outside = 0;
    if (trusted_context(counted, full, BY_EARLIER_TOO) == INTERN_NONE &&
        trusted_context(counted, full, BY_ALL) == INTERN_NONE)
        full.earlier = 0;
    return full;
}

educe_status follows_list(educe_job *job, const follows *counted, place from, vec_u32 *steps) {
    uint32_t contexts[DEPTHS];
    for (size_t depth = 0; depth < DEPTHS; depth++)
        contexts[depth] = trusted_context(counted, from, depth);
    steps->count = 0;
    /* Another kind of bracket may have shown what follows the last step. */
    context_depth widest = contexts[BY_LAST] == INTERN_NONE ? BY_BRACKET : BY_LAST;
    if (contexts[widest] == INTERN_NONE)
        return EDUCE_OK;
    DIGRAPH_EACH (&counted->steps, contexts[widest], next) {
        bool is_shown = true;
        for (size_t depth = BY_BRACKET_AND_LAST; depth < DEPTHS && is_shown; depth++) {
            uint32_t move[2] = {contexts[depth], next};
            is_shown = move[0] == INTERN_NONE ||
                       intern_find(&counted->moves, move, sizeof move) != INTERN_NONE;
        }
        if (is_shown)
            TRY(VEC_PUSH(job, *steps, next));
    }
    return EDUCE_OK;
}
