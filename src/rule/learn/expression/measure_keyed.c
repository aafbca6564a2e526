/* The measures that read times and keys. A window's edge is found by bisection, so it is exact only
 * where times do not step back. That merely guides the search: the rule is judged by `match`. */
#include "rule/learn/expression/measure.h"

#include "rule/sequence/values.h"

/* From `earlier` to `later`, which may be further apart than a number can say. */
static int64_t time_between(int64_t earlier, int64_t later) {
    int64_t difference;
    if (__builtin_sub_overflow(later, earlier, &difference))
        return later > earlier ? INT64_MAX : INT64_MIN;
    return difference;
}

void learn_time_distances(learn_space *space, bool ahead, learn_places probes, int32_t *values) {
    const learn_vocabulary *vocabulary = space->vocabulary;
    const int64_t *times = space->excerpt->times;
    for (int32_t i = 0; i < probes.count; i++) {
        int32_t earlier = probes.at[i] - (ahead ? 0 : values[i]), later = earlier + values[i];
        if (values[i] == LEARN_FAR || times[earlier] == SEQUENCE_NO_TIME ||
            times[later] == SEQUENCE_NO_TIME) {
            values[i] = LEARN_FAR;
            continue;
        }
        int64_t elapsed = time_between(times[earlier], times[later]);
        int32_t reached = 0;
        for (int32_t step = (LEARN_MOST_DURATIONS + 1) / 2; step; step /= 2)
            if (reached + step <= vocabulary->duration_count &&
                vocabulary->durations[reached + step - 1].nanoseconds <= elapsed)
                reached += step;
        values[i] = reached;
    }
    space->work += 10 * (uint64_t)probes.count;
}

/* The place furthest from `own`, up to `edge`, that lies within the window. Most windows are short,
 * so the steps first double and then halve. */
static int32_t find_window_edge(learn_space *space, const learn_view *view, int32_t own,
                                int32_t edge, int64_t window) {
    const int64_t *times = space->excerpt->times;
    int64_t now = times[view->position_at[own]];
    int32_t direction = edge > own ? 1 : -1, room = abs(edge - own), inside = 0;
    bool grows = true;
    for (int32_t step = 1; step; step = grows ? 2 * step : step / 2, space->work += 6) {
        bool fits = inside + step <= room;
        int64_t then =
            fits ? times[view->position_at[own + direction * (inside + step)]] : SEQUENCE_NO_TIME;
        fits = then != SEQUENCE_NO_TIME &&
               (direction > 0 ? time_between(now, then) : time_between(then, now)) <= window;
        inside += fits ? step : 0;
        grows &= fits;
    }
    return own + direction * inside;
}

static learn_keyed_ranks rank_events(learn_space *space, const learn_node *atom,
                                     learn_places events) {
    learn_keyed_ranks *ranks = &space->keyed;
    if (ranks->event == atom->left && ranks->view == atom->view)
        return *ranks;
    const int32_t *place_of = space->vocabulary->views[atom->view].place_of;
    int32_t words = space->excerpt->size / 32 + 1;
    memset(ranks->bits, 0, (size_t)words * sizeof *ranks->bits);
    for (int32_t i = 0; i < events.count; i++)
        ranks->bits[place_of[events.at[i]] / 32] |= 1U << place_of[events.at[i]] % 32;
    for (int32_t i = 0, count = 0; i < words; count += __builtin_popcount(ranks->bits[i++]))
        ranks->before[i] = count;
    ranks->event = atom->left;
    ranks->view = atom->view;
    space->work += (uint64_t)(3 * events.count + 3 * words);
    return *ranks;
}

static int32_t events_before(learn_keyed_ranks ranks, int32_t place) {
    return ranks.before[place / 32] +
           __builtin_popcount(ranks.bits[place / 32] & ((1U << place % 32) - 1));
}

void learn_count_keyed(learn_space *space, const learn_node *atom, learn_places events,
                       learn_places probes, int32_t *values) {
    const learn_excerpt *excerpt = space->excerpt;
    const learn_view *view = &space->vocabulary->views[atom->view];
    learn_keyed_ranks ranks = rank_events(space, atom, events);
    bool ahead = atom->look & LOOK_AHEAD, here = atom->look & LOOK_HERE;
    for (int32_t i = 0; i < probes.count; i++) {
        int32_t at = probes.at[i], own = view->place_of[at];
        int32_t edge = ahead ? view->group_last[at] : view->group_first[at];
        bool is_blind =
            (view->column && !view->column->values.keys.items[view->column->value_at[at]].size) ||
            (atom->size && excerpt->times[at] == SEQUENCE_NO_TIME);
        if (atom->size && !is_blind)
            edge = find_window_edge(space, view, own, edge,
                                    space->vocabulary->durations[atom->size - 1].nanoseconds);
        values[i] = is_blind ? 0
                    : ahead  ? events_before(ranks, edge + 1) - events_before(ranks, own + !here)
                             : events_before(ranks, own + here) - events_before(ranks, edge);
    }
    space->work += 15 * (uint64_t)probes.count;
}
