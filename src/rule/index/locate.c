#include "rule/index/locate.h"

typedef enum {
    LEFT,
    RIGHT
} side;

typedef struct {
    index_cursor *cursor;
    variable_set variable;
    variable_set allowed; /* all that the wanted placements hold */
    side near;            /* the end from which the search starts */
    map64 wanted;         /* a set of placements of the stretch in hand */
    map64 narrowed;       /* the same for a part of it */
    stretch_list pieces;
    vec_u32 beyond; /* for each piece, the product of those further from the near end */
} descent;

static void descent_release(descent *d) {
    map_release(&d->wanted);
    map_release(&d->narrowed);
    free(d->pieces.items);
    free(d->beyond.items);
}

void location_query_release(location_query *query) {
    free(query->wanted.items);
}

static uint64_t key_of(placement p) {
    return map_pair(p.placed, p.map);
}

static side opposite(side s) {
    return s == LEFT ? RIGHT : LEFT;
}

/* Finds the placements of `kept`, on one side of `other`, that hold the variable and that some
 * placement of `other` completes to a wanted one. */
static educe_status narrow(educe_job *job, descent *d, uint32_t kept, side kept_side,
                           uint32_t other) {
    monoid *m = &d->cursor->m;
    placements mine = monoid_placements(m, kept), theirs = monoid_placements(m, other);
    map_clear(&d->narrowed);
    for (size_t i = 0; i < mine.count; i++) {
        placement own = mine.items[i], joined;
        TRY(job_check(job));
        for (size_t j = 0; j < theirs.count && own.placed & d->variable; j++) {
            if (own.placed & theirs.items[j].placed ||
                (own.placed | theirs.items[j].placed) & ~d->allowed)
                continue;
            TRY(kept_side == LEFT ? monoid_join(job, m, own, theirs.items[j], &joined)
                                  : monoid_join(job, m, theirs.items[j], own, &joined));
            if (map_get(&d->wanted, key_of(joined)) != MAP_NONE) {
                TRY(map_put(job, &d->narrowed, key_of(own), 0));
                break;
            }
        }
    }
    return EDUCE_OK;
}

static void accept_narrowed(descent *d) {
    map64 old = d->wanted;
    d->wanted = d->narrowed;
    d->narrowed = old;
}

static educe_status keep_side(educe_job *job, descent *d, uint32_t kept, side kept_side,
                              uint32_t other) {
    TRY(narrow(job, d, kept, kept_side, other));
    accept_narrowed(d);
    return EDUCE_OK;
}

static const stretch *nth_piece(const descent *d, size_t n) {
    return &d->pieces.items[d->near == LEFT ? n : d->pieces.count - 1 - n];
}

/* Narrows to the piece nearest the near end that can hold the variable. */
static educe_status choose_piece(educe_job *job, descent *d, stretch *chosen) {
    size_t count = d->pieces.count;
    TRY(VEC_RESIZE(job, d->beyond, count));
    uint32_t *beyond = d->beyond.items;
    beyond[count - 1] = MONOID_IDENTITY;
    for (size_t n = count - 1; n > 0; n--) {
        uint32_t piece = nth_piece(d, n)->element;
        TRY(monoid_multiply(job, &d->cursor->m, d->near == LEFT ? piece : beyond[n],
                            d->near == LEFT ? beyond[n] : piece, &beyond[n - 1]));
    }
    for (size_t n = 0; n < count; n++) {
        *chosen = *nth_piece(d, n);
        TRY(narrow(job, d, chosen->element, d->near, beyond[n]));
        if (d->narrowed.count) {
            accept_narrowed(d);
            return EDUCE_OK;
        }
        TRY(keep_side(job, d, beyond[n], opposite(d->near), chosen->element));
    }
    return index_fail_disagreement(job);
}

/* Searches the part of the query's range that lies beyond `bound`, starting from there. */
static educe_status locate(educe_job *job, index_cursor *cursor, const location_query *query,
                           side near, uint64_t bound, uint64_t *position) {
    AUTO(descent_release) descent d = {.cursor = cursor, .variable = query->variable, .near = near};
    for (size_t i = 0; i < query->wanted.count; i++) {
        TRY(map_put(job, &d.wanted, key_of(query->wanted.items[i]), 0));
        d.allowed |= query->wanted.items[i].placed;
    }
    bound = MIN(MAX(bound, query->from), query->to);
    uint32_t halves[2];
    TRY(cursor_product(job, cursor, query->from, bound, &halves[LEFT]));
    TRY(cursor_product(job, cursor, bound, query->to, &halves[RIGHT]));
    TRY(keep_side(job, &d, halves[opposite(near)], opposite(near), halves[near]));
    *position = LOCATE_NOWHERE;
    if (!d.wanted.count)
        return EDUCE_OK;

    TRY(cursor_cover(job, cursor, near == LEFT ? bound : query->from,
                     near == LEFT ? query->to : bound, &d.pieces));
    for (;;) {
        stretch chosen;
        TRY(choose_piece(job, &d, &chosen));
        if (!chosen.run.count && chosen.to - chosen.from == 1) {
            *position = chosen.from;
            return EDUCE_OK;
        }
        d.pieces.count = 0;
        TRY(cursor_expand(job, cursor, &chosen, &d.pieces));
    }
}

educe_status locate_first(educe_job *job, index_cursor *cursor, const location_query *query,
                          uint64_t bound, uint64_t *position) {
    return locate(job, cursor, query, LEFT, bound, position);
}

educe_status locate_last(educe_job *job, index_cursor *cursor, const location_query *query,
                         uint64_t bound, uint64_t *position) {
    return locate(job, cursor, query, RIGHT, bound, position);
}
