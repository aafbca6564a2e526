/* A count is the lesser of two that kernels find quickly: a tally, which stops and records reset,
 * and a sliding count of the window, which ignores both. A walk in short steps is one such pair for
 * each residue of the ordinal. In long steps it is a strided tally, or if it is bounded a binary
 * sum that doubles its reach. "Some within n" needs only the doubling: log2(n) shifts. */
#include "rule/stream/walk.h"

enum {
    MOST_LATCHES = 6, /* up to this count, a chain of latches beats a tally with many resets */
    /* Below these, one pass for each residue is faster. */
    LEAST_LATCHED_STEP = 6,
    LEAST_STRIDED_STEP = 10,
    LEAST_SUMMED_STEP = 8,
    MOST_DIGITS = 32
};

/* Visits a position, then those 1, 2... steps away, and counts events up to the first stop. */
typedef struct {
    bool ahead;
    int32_t step;
    int32_t visits; /* 0 for no bound */
    stream_signal event, stop;
} walk;

static int32_t away(walk route, int32_t steps) {
    return steps * (route.ahead ? route.step : -route.step);
}

/* This position and the length - 1 before it each continue their record. */
static stream_signal unbroken(stream_graph *graph, int32_t length) {
    if (length == 1)
        return graph_continues(graph);
    int32_t half = 1 << (31 - __builtin_clz((unsigned)length - 1));
    stream_signal part = unbroken(graph, half);
    return graph_and(graph, part, signal_moved(part, half - length));
}

stream_signal walk_defined(stream_graph *graph, int32_t offset) {
    return offset ? signal_moved(unbroken(graph, abs(offset)), MAX(offset, 0)) : SIGNAL_TRUE;
}

stream_signal walk_shift(stream_graph *graph, stream_signal signal, int32_t offset) {
    return graph_and(graph, walk_defined(graph, offset), signal_moved(signal, offset));
}

stream_signal walk_to_edge(stream_graph *graph, stream_signal signal, bool last) {
    if (!signal.node)
        return signal;
    stream_signal inside = walk_defined(graph, last ? 1 : -1);
    stream_signal at_edge = graph_and(graph, signal, signal_not(inside));
    return graph_tally(graph, at_edge, inside, (tally_goal){.number = 1}, last, 0);
}

/* Some visit of a bounded walk meets an event before any stop. The last two halves may overlap,
 * which is harmless: with a stop in the near half, that half alone decides. */
static stream_signal some_by_doubling(stream_graph *graph, walk route) {
    stream_signal open = signal_not(route.stop), found = graph_and(graph, route.event, open);
    for (int32_t reach = 1; reach < route.visits; reach *= 2) {
        int32_t offset = away(route, MIN(reach, route.visits - reach));
        found = graph_or(graph, found, graph_and(graph, open, walk_shift(graph, found, offset)));
        open = graph_and(graph, open, signal_moved(open, offset));
    }
    return found;
}

/* A strided latch is slow unless it takes whole words, so short steps are doubled first. */
static stream_signal latch(stream_graph *graph, walk route, stream_signal set, stream_signal keep) {
    for (; route.step > 1 && route.step < 64; route.step *= 2) {
        set = graph_or(graph, set, graph_and(graph, keep, signal_moved(set, away(route, 1))));
        keep = graph_and(graph, keep, signal_moved(keep, away(route, 1)));
    }
    return graph_strided_tally(graph, set, keep, (tally_goal){.number = 1}, route.ahead,
                               (uint32_t)route.step);
}

static bool suits_latches(walk route, tally_goal goal) {
    return !route.visits && !goal.modulus && goal.number <= MOST_LATCHES;
}

static stream_signal chain_latches(stream_graph *graph, walk route, stream_signal event,
                                   stream_signal keep, uint64_t number) {
    stream_signal reached = latch(graph, route, event, keep);
    stream_signal further_event = graph_and(graph, event, keep);
    for (uint64_t level = 1; level < number; level++) {
        stream_signal set = graph_and(graph, further_event, signal_moved(reached, away(route, 1)));
        reached = latch(graph, route, set, keep);
    }
    return reached;
}

/* For a walk without a bound. */
static stream_signal tally_in_steps(stream_graph *graph, walk route, tally_goal goal) {
    stream_signal event = graph_and(graph, route.event, signal_not(route.stop));
    stream_signal keep =
        graph_and(graph, walk_defined(graph, away(route, 1)), signal_not(route.stop));
    return suits_latches(route, goal)
               ? chain_latches(graph, route, event, keep, goal.number)
               : graph_strided_tally(graph, event, keep, goal, route.ahead, (uint32_t)route.step);
}

/* The count over some visits, in binary. */
typedef struct {
    stream_signal digits[MOST_DIGITS], overflow;
    stream_signal open; /* they meet no stop */
    int32_t visits;
} binary_count;

static void extend(stream_graph *graph, walk route, binary_count *near, binary_count far,
                   int digits) {
    int32_t offset = away(route, near->visits);
    stream_signal reached = graph_and(graph, near->open, walk_defined(graph, offset)),
                  carry = SIGNAL_FALSE;
    for (int place = 0; place < digits; place++) {
        stream_signal added = graph_and(graph, reached, signal_moved(far.digits[place], offset));
        stream_signal one = graph_xor(graph, near->digits[place], added);
        stream_signal both = graph_and(graph, near->digits[place], added);
        near->digits[place] = graph_xor(graph, one, carry);
        carry = graph_or(graph, both, graph_and(graph, one, carry));
    }
    carry = graph_or(graph, carry, graph_and(graph, reached, signal_moved(far.overflow, offset)));
    near->overflow = graph_or(graph, near->overflow, carry);
    near->open = graph_and(graph, near->open, signal_moved(far.open, offset));
    near->visits += far.visits;
}

static stream_signal at_least_by_sums(stream_graph *graph, walk route, uint64_t number) {
    int digits = 64 - __builtin_clzll(number);
    stream_signal open = signal_not(route.stop), enough = SIGNAL_TRUE;
    binary_count one = {{graph_and(graph, route.event, open)}, .open = open, .visits = 1},
                 sum = one;
    for (int bit = 30 - __builtin_clz((unsigned)route.visits); bit >= 0; bit--) {
        extend(graph, route, &sum, sum, digits);
        if (route.visits >> bit & 1)
            extend(graph, route, &sum, one, digits);
    }
    for (int place = 0; place < digits; place++)
        enough = (number >> place & 1 ? graph_and : graph_or)(graph, enough, sum.digits[place]);
    return graph_or(graph, enough, sum.overflow);
}

/* The count meets the goal. For a goal with a modulus this ignores the walk's bound, and may start
 * afresh beyond it. */
static stream_signal tally_by_phase(stream_graph *graph, walk route, tally_goal goal) {
    stream_signal inside = walk_defined(graph, route.ahead ? 1 : -1), result = SIGNAL_FALSE;
    stream_signal counted = graph_and(graph, route.event, signal_not(route.stop));
    int32_t end = route.visits ? away(route, route.visits - 1) : 0;
    for (int32_t residue = 0; residue < route.step && graph->status == EDUCE_OK; residue++) {
        stream_signal phase = graph_phase(graph, (uint32_t)route.step, (uint32_t)residue);
        stream_signal event = graph_and(graph, counted, phase);
        stream_signal stop = graph_and(graph, route.stop, phase);
        stream_signal keep = graph_and(graph, inside, signal_not(stop));
        stream_signal met = suits_latches(route, goal)
                                ? chain_latches(graph, (walk){.ahead = route.ahead, .step = 1},
                                                event, keep, goal.number)
                                : graph_tally(graph, event, keep, goal, route.ahead, abs(end));
        if (route.visits && !goal.modulus)
            met = graph_and(
                graph, met,
                graph_slide(graph, event, MIN(end, 0), MAX(end, 0), (uint32_t)goal.number));
        result = graph_or(graph, result, graph_and(graph, phase, met));
    }
    return result;
}

/* As tally_by_phase, in whichever way is fastest. */
static stream_signal tally(stream_graph *graph, walk route, tally_goal goal) {
    if (!route.visits &&
        route.step >= (suits_latches(route, goal) ? LEAST_LATCHED_STEP : LEAST_STRIDED_STEP))
        return tally_in_steps(graph, route, goal);
    if (route.visits && !goal.modulus && route.step >= LEAST_SUMMED_STEP)
        return at_least_by_sums(graph, route, goal.number);
    return tally_by_phase(graph, route, goal);
}

static stream_signal at_least(stream_graph *graph, walk route, uint64_t number) {
    if (!number || (route.visits && number > (uint64_t)route.visits))
        return signal_constant(!number);
    if (route.visits && number == 1)
        return some_by_doubling(graph, route);
    if (number == (uint64_t)route.visits) {
        walk flaw = route;
        flaw.event = graph_or(graph, signal_not(route.event), route.stop);
        flaw.stop = SIGNAL_FALSE;
        stream_signal whole = walk_defined(graph, away(route, route.visits - 1));
        return graph_and(graph, whole, signal_not(some_by_doubling(graph, flaw)));
    }
    return tally(graph, route, (tally_goal){.number = number});
}

static stream_signal halts(stream_graph *graph, walk route) {
    route.event = route.stop;
    route.stop = SIGNAL_FALSE;
    return at_least(graph, route, 1);
}

/* A bounded walk meets no stop, and the position this many steps away is in the record. */
static stream_signal goes_on(stream_graph *graph, walk route, int32_t steps) {
    stream_signal defined = walk_defined(graph, away(route, steps));
    return graph_and(graph, defined, signal_not(halts(graph, route)));
}

/* Over a whole window, the count is the difference between the tallies at its two ends. */
static stream_signal congruent(stream_graph *graph, walk route, tally_goal goal) {
    if (route.visits && goal.modulus > (uint64_t)route.visits) {
        uint64_t number = goal.number;
        stream_signal enough = at_least(graph, route, number);
        return graph_and(graph, enough, signal_not(at_least(graph, route, number + 1)));
    }
    stream_signal cut_short = tally(graph, route, goal), whole = SIGNAL_FALSE;
    if (!route.visits)
        return cut_short;
    for (uint64_t beyond = 0; beyond < goal.modulus && graph->status == EDUCE_OK; beyond++) {
        tally_goal there = {beyond, goal.modulus};
        tally_goal here = {(beyond + goal.number) % goal.modulus, goal.modulus};
        stream_signal far = tally_by_phase(graph, route, there);
        stream_signal near = tally_by_phase(graph, route, here);
        whole = graph_or(graph, whole,
                         graph_and(graph, near, signal_moved(far, away(route, route.visits))));
    }
    return graph_choose(graph, goes_on(graph, route, route.visits), whole, cut_short);
}

static stream_signal meets(stream_graph *graph, walk route, tally_goal goal) {
    return goal.modulus ? congruent(graph, route, goal) : at_least(graph, route, goal.number);
}

static walk turned(walk route) {
    route.ahead = !route.ahead;
    return route;
}

/* Both walks together are one walk from the far end of either. */
static stream_signal meets_around(stream_graph *graph, walk back, tally_goal goal) {
    walk across = back, to_end = turned(back);
    across.visits = back.visits ? 2 * back.visits - 1 : 0;
    stream_signal from_end = meets(graph, across, goal);
    stream_signal is_end = signal_not(walk_shift(graph, signal_not(back.stop), back.step));
    to_end.event = graph_and(graph, from_end, is_end);
    stream_signal result = at_least(graph, to_end, 1);
    for (int side = 0; side < 2 && back.visits; side++) {
        walk half = side ? turned(back) : back;
        stream_signal whole = side ? from_end : meets(graph, turned(across), goal);
        result = graph_choose(graph, goes_on(graph, half, half.visits - 1),
                              signal_moved(whole, away(half, half.visits - 1)), result);
    }
    return goal.number ? result : graph_or(graph, result, back.stop);
}

/* The verdict of an inclusive count. */
static stream_signal compare(stream_graph *graph, const count_spec *count, walk route) {
    stream_signal (*reaches)(stream_graph *, walk, tally_goal) =
        count->direction == COUNT_AROUND ? meets_around : meets;
    if (count->modulus == 1 || (count->modulus && count->number >= count->modulus))
        return signal_constant(count->number == 0);
    if (count->modulus)
        return reaches(graph, route, (tally_goal){count->number, count->modulus});
    stream_signal enough = SIGNAL_TRUE, too_many = SIGNAL_FALSE;
    if (count->relation != RELATION_AT_MOST && count->number)
        enough = reaches(graph, route, (tally_goal){.number = count->number});
    if (count->relation != RELATION_AT_LEAST)
        too_many = reaches(graph, route, (tally_goal){.number = count->number + 1});
    return graph_and(graph, enough, signal_not(too_many));
}

stream_signal walk_count(stream_graph *graph, const count_spec *count, stream_signal event,
                         stream_signal stop) {
    bool inclusive = count->inclusive || count->direction == COUNT_AROUND;
    bool if_empty = !count->stop_required && count_accepts(count, 0);
    walk route = {count->direction == COUNT_AHEAD, (int32_t)count->step, 0, event, stop};
    if (count->within) {
        route.visits = (int32_t)(count->within / count->step) + inclusive;
        if (!route.visits)
            return signal_constant(if_empty);
    }
    stream_signal result = compare(graph, count, route);
    if (count->stop_required)
        result = graph_and(graph, result, halts(graph, route));
    if (count->stop_required && count->direction == COUNT_AROUND)
        result = graph_and(graph, result, halts(graph, turned(route)));
    if (inclusive)
        return result;
    return if_empty ? signal_not(walk_shift(graph, signal_not(result), away(route, 1)))
                    : walk_shift(graph, result, away(route, 1));
}
