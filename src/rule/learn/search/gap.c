/* Chooses the probes of a gap and fills its tables. */
#include "rule/learn/search/gap.h"

#include "base/bits.h"
#include "base/random.h"

enum {
    YES_TICKETS,
    NO_TICKETS,
    DATA_TICKETS,
    TICKET_KINDS
};

enum {
    EXACT_BOUNDS = 40,
    LABEL_PROBES = 200, /* of each class */
    DATA_PROBES = 300
};

static learn_bound_costs costs_of(const learn_space *space, learn_measure measure, int32_t bound) {
    learn_node at_most = {.measure = measure, .test = TEST_AT_MOST, .bound = bound};
    learn_node above = {.measure = measure, .test = TEST_AT_LEAST, .bound = bound + 1};
    learn_node equal = {.measure = measure, .test = TEST_EQUAL, .bound = bound};
    return (learn_bound_costs){learn_test_cost(space, &at_most), learn_test_cost(space, &above),
                               learn_test_cost(space, &equal)};
}

static void list_bounds(learn_gap *gap) {
    static const int32_t round[] = {45,  50,  55,   60,   70,   75,   80,   90,
                                    100, 110, 120,  130,  150,  175,  200,  225,
                                    250, 300, 350,  400,  450,  500,  600,  700,
                                    800, 900, 1000, 1500, 2000, 3000, 5000, LEARN_LARGEST_BOUND};
    for (; gap->bound_count <= EXACT_BOUNDS; gap->bound_count++)
        gap->bounds[gap->bound_count] = gap->bound_count;
    for (size_t i = 0; i < COUNT_OF(round); i++)
        gap->bounds[gap->bound_count++] = round[i];
    for (int32_t value = 0, bucket = 0; value <= LEARN_LARGEST_BOUND + 1; value++) {
        bucket += bucket < gap->bound_count && gap->bounds[bucket] < value;
        gap->bucket_of[value] = (uint8_t)bucket;
    }
    for (int32_t i = 0; i < gap->bound_count; i++) {
        gap->costs[false][i] = costs_of(gap->space, MEASURE_COUNT, gap->bounds[i]);
        gap->costs[true][i] = costs_of(gap->space, MEASURE_DISTANCE, gap->bounds[i]);
    }
}

educe_status learn_gap_new(learn_space *space, const learn_evidence *evidence, learn_gap **out) {
    AUTO(learn_gap_release) learn_gap *gap = NULL;
    TRY(ALLOCATE(space->job, gap, 1));
    TRY(ALLOCATE(space->job, gap->tickets_at, (size_t)space->excerpt->size));
    gap->space = space;
    gap->evidence = evidence;
    gap->unearned = learn_unearned_bits(evidence, &evidence->focused);
    gap->probes.at = gap->probe_room;
    list_bounds(gap);
    *out = TAKE(gap);
    return EDUCE_OK;
}

void learn_gap_release(learn_gap **gap) {
    if (*gap)
        free((*gap)->tickets_at);
    free(*gap);
}

/* Deals tickets to a stream of members in proportion to their weights. If the members are few, each
 * gets many; otherwise one ticket goes to a random member of each equal part. */
typedef struct {
    double total, passed, next;
    uint32_t members, tickets, dealt;
    bool samples;
    rng random;
} ticket_dealer;

static void aim(ticket_dealer *dealer) {
    double within = dealer->samples ? rng_unit(&dealer->random) : 0.5;
    dealer->next = (dealer->dealt + within) * dealer->total / dealer->tickets;
}

static void start_dealing(ticket_dealer *dealer, uint32_t most_probes) {
    dealer->samples = dealer->members > most_probes;
    dealer->tickets = dealer->samples ? most_probes : TICKET_VALUES - 1;
    aim(dealer);
}

static uint32_t deal(ticket_dealer *dealer, float weight) {
    if (!dealer->tickets) {
        dealer->members++;
        dealer->total += weight;
        return 0;
    }
    uint32_t before = dealer->dealt;
    for (dealer->passed += weight;
         dealer->next < dealer->passed && dealer->dealt < dealer->tickets;) {
        dealer->dealt++;
        aim(dealer);
    }
    return dealer->dealt - before;
}

static void add_probe(learn_gap *gap, size_t slot, uint32_t tickets) {
    int32_t position = gap->evidence->universe.at[slot];
    gap->tickets_at[position] = gap->tickets[gap->probes.count] = tickets;
    gap->probes.at[gap->probes.count++] = position;
    gap->all_tickets += tickets;
}

/* Passes the positions that the filling decides to the dealers. Before they have started, they
 * only count them. */
static void pass_members(learn_gap *gap, const uint64_t *without, const uint64_t *with,
                         ticket_dealer *dealers) {
    const learn_evidence *evidence = gap->evidence;
    size_t cell = 0;
    for (size_t word = 0; word < evidence->words; word++) {
        uint64_t open = with[word] & ~without[word] & ~evidence->elsewhere[word];
        for (; open; open &= open - 1) {
            size_t slot = word * 64 + (size_t)__builtin_ctzll(open);
            while (evidence->cells[cell].end <= slot)
                cell++;
            const learn_label *label = &evidence->labels.items[cell];
            float mass = label->focus * (label->slot == slot ? evidence->label_mass : 1);
            uint32_t tickets = deal(&dealers[DATA_TICKETS], mass) << DATA_TICKETS * TICKET_BITS;
            unsigned kind = label->yes ? YES_TICKETS : NO_TICKETS;
            if (label->slot == slot)
                tickets |= deal(&dealers[kind], label->focus * label->weight) << kind * TICKET_BITS;
            if (tickets)
                add_probe(gap, slot, tickets);
        }
    }
}

static void tabulate_class(learn_class_outcome *table, const ticket_dealer *dealer, float base,
                           float total, bool picks_are_right) {
    for (uint32_t tickets = 0; tickets <= dealer->dealt; tickets++) {
        float weight = base + (float)(dealer->total * tickets / MAX(dealer->dealt, 1));
        float wrong = picks_are_right ? total - weight : weight;
        table[tickets] = (learn_class_outcome){wrong, learn_error_bits(wrong, total)};
    }
}

void learn_gap_open(learn_gap *gap, const uint64_t *without, const uint64_t *with) {
    const learn_evidence *evidence = gap->evidence;
    for (int32_t i = 0; i < gap->probes.count; i++)
        gap->tickets_at[gap->probes.at[i]] = 0;
    gap->probes.count = 0;
    gap->all_tickets = 0;

    ticket_dealer dealers[TICKET_KINDS] = {0}, *data = &dealers[DATA_TICKETS];
    pass_members(gap, without, with, dealers);
    start_dealing(&dealers[YES_TICKETS], LABEL_PROBES);
    start_dealing(&dealers[NO_TICKETS], LABEL_PROBES);
    start_dealing(data, DATA_PROBES);
    pass_members(gap, without, with, dealers);

    learn_outcome base = learn_tally_of(evidence, without).focused;
    tabulate_class(gap->yes, &dealers[YES_TICKETS], base.yes, evidence->focused.yes, true);
    tabulate_class(gap->no, &dealers[NO_TICKETS], base.no, evidence->focused.no, false);
    /* A sample that shows none of something does not prove that there is none. */
    uint32_t doubt = data->samples;
    for (uint32_t tickets = 0; tickets <= data->dealt; tickets++) {
        double share = (double)(tickets + doubt) / MAX(data->dealt + 2 * doubt, 1);
        gap->chances[tickets] = learn_chances_for(evidence, &evidence->focused,
                                                  base.mass + (float)(data->total * share));
    }
    gap->space->work += 100 * TICKET_VALUES + 4 * (uint64_t)data->members;
}
