/* An invalid phrase is traced to one move by halving, as Rivest and Schapire do: the rest is
 * invalid after the access of the move's source, and valid after that of its target. A link is then
 * simply wrong. A call may be right but for rare combinations, which real parsers have many of, so
 * it is given up only if it fails often. */
#include "grammar/auto/network/blame.h"

#include "grammar/auto/network/calls.h"
#include "grammar/auto/network/derive.h"
#include "grammar/auto/network/links.h"
#include "grammar/auto/network/scopes.h"

enum {
    TRIALS = 24,
    INTOLERABLE_FAILURES = 5, /* of so many trials */
    SMALL_SIZE = 6,
    LARGEST_SIZE = 32
};

/* The moves [first, end) of a route, by which a module derives the tokens [from, to). */
typedef struct {
    module *m;
    context where;
    size_t first, end;
    size_t from, to;
    bool insists; /* no fault is tolerated */
} stretch;

static bool blame(network *net, const route *taken, stretch part);

static word kept_part(network *net, const route *taken, size_t from, size_t to) {
    return network_join(net, word_part(room_word(&taken->phrase), from, to), word_of(""));
}

static size_t find_faulty_move(network *net, const route *taken, const stretch *part) {
    uint16_t own[MAX_MOVES];
    size_t low = 0, high = 0;
    for (size_t k = part->first; k < part->end; k = taken->moves[k].next)
        own[high++] = k;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        move tried = taken->moves[own[middle]];
        word rest = word_part(room_word(&taken->phrase), tried.at, part->to);
        *(network_holds(net, part->where, &part->m->nodes[tried.from], rest) ? &high : &low) =
            middle;
    }
    return own[low];
}

static bool is_due(node *edge) {
    edge->faults++;
    return edge->faults > 1 && !(edge->faults & (edge->faults - 1));
}

/* If the site refuses many phrases of the callee, the shortest becomes a probe. */
static bool doubt_call(network *net, node *edge, context spot) {
    module *callee = callee_of(net, edge);
    word shortest = {0};
    size_t failures = 0;
    route tried;
    scope_mask all = (1 << net->scoped_count) - 1;
    for (size_t i = 0; i < TRIALS && network_derive(net, callee, ROOT, all, SMALL_SIZE, &tried);
         i++) {
        word phrase = room_word(&tried.phrase);
        if (network_scoped_in(net, phrase) || network_valid(net, spot, phrase, word_of("")) ||
            !network_is_member(net, callee, phrase))
            continue;
        if (!failures++ || phrase.size < shortest.size)
            shortest = kept_part(net, &tried, 0, phrase.size);
    }
    if (failures < INTOLERABLE_FAILURES)
        return false;
    network_promote_probe(net, callee, shortest);
    return true;
}

/* Whether much of what may follow the plain phrase of the call may not follow this one. */
static bool fails_often_after(network *net, module *m, size_t child, word text) {
    node *edge = &m->nodes[child];
    word access = network_join(net, m->nodes[edge->parent].access, text);
    size_t failures = 0;
    route tried;
    for (size_t i = 0; i < TRIALS && network_derive(net, m, child, 0, SMALL_SIZE, &tried); i++)
        failures += !network_valid(net, m->home, access, room_word(&tried.phrase)) &&
                    network_holds(net, m->home, edge, room_word(&tried.phrase));
    return failures >= INTOLERABLE_FAILURES;
}

static bool add_witness(network *net, const module *m, node *edge, word text) {
    if (edge->witness_count == MAX_WITNESSES)
        return false;
    edge->witnesses[edge->witness_count++] = network_join(net, m->nodes[edge->parent].access, text);
    return true;
}

static bool blame_call(network *net, const route *taken, const stretch *part, size_t number) {
    move faulty = taken->moves[number];
    node *edge = &part->m->nodes[faulty.to];
    module *callee = callee_of(net, edge);
    stretch inner = {callee,       callee->home, number + 1,
                     faulty.next,  faulty.at,    taken->moves[faulty.next].at,
                     part->insists};
    word text = kept_part(net, taken, inner.from, inner.to);
    if (!network_is_member(net, callee, text))
        return blame(net, taken, inner);
    context spot = network_site_of(net, part->where, part->m, faulty.to);
    if (network_valid(net, spot, text, word_of("")))
        return (part->insists ||
                (is_due(edge) && fails_often_after(net, part->m, faulty.to, text))) &&
               add_witness(net, part->m, edge, text);
    if (!network_valid(net, spot, callee->plain, word_of("")))
        return false;
    inner.where = spot;
    if (network_scoped_in(net, text) && blame(net, taken, inner))
        return true;
    if (network_find_scoped(net, callee, spot, text))
        return true;
    if (part->insists)
        network_promote_probe(net, callee, text);
    edge->is_doubted = part->insists || (is_due(edge) && doubt_call(net, edge, spot));
    return edge->is_doubted;
}

static bool blame(network *net, const route *taken, stretch part) {
    size_t number = find_faulty_move(net, taken, &part);
    move faulty = taken->moves[number];
    if (!faulty.is_link)
        return is_call(part.m->nodes[faulty.to].label) && blame_call(net, taken, &part, number);
    word rest = kept_part(net, taken, faulty.at, part.to);
    /* Away from home, the fault may be a banned token that the link has no part in. */
    if (network_holds(net, part.m->home, &part.m->nodes[faulty.from], rest) &&
        (!network_scoped_in(net, rest) ||
         network_scoped_in(net, part.m->nodes[faulty.from].access)))
        return false;
    network_refute_link(net, part.m, faulty.from, faulty.to, rest);
    return true;
}

bool network_test_once(network *net, module *m) {
    route taken;
    int size = LARGEST_SIZE >> rng_below(&net->learner->random, 4);
    return network_derive(net, m, ROOT, 0, size, &taken) &&
           !network_is_member(net, m, room_word(&taken.phrase)) &&
           blame(net, &taken,
                 (stretch){m, m->home, 0, taken.move_count, 0, taken.phrase.size, false});
}

bool network_blame_phrase(network *net, word phrase, bool insists) {
    route taken;
    module *m = net->modules[0];
    return network_retrace(net, phrase, &taken) && !network_is_member(net, m, phrase) &&
           blame(net, &taken, (stretch){m, m->home, 0, taken.move_count, 0, phrase.size, insists});
}
