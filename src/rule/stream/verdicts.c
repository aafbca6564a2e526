#include "rule/stream/verdicts.h"

enum {
    MOST_ENTRIES = 1 << 22
};

void verdicts_release(verdict_table *table) {
    interner_release(&table->outcomes);
    free(table->known.items);
}

educe_status verdicts_fit(educe_job *job, verdict_table *table, size_t set_count) {
    size_t rows = table->outcomes.keys.count;
    unsigned bits = 0;
    while ((size_t)1 << bits < set_count && rows << (bits + 1) <= MOST_ENTRIES)
        bits++;
    if (bits != table->set_bits)
        verdicts_forget(table);
    table->set_bits = bits;
    return VEC_RESIZE(job, table->known, rows << bits);
}

uint64_t verdicts_work_out(const verdict_table *table, const marked_automaton *marked,
                           uint32_t outcomes, uint32_t set) {
    const uint32_t *states = table->outcomes.keys.items[outcomes].bytes;
    const uint64_t *members = marked_members(marked, set);
    uint64_t bits = 0;
    for (size_t place = table->outcomes.keys.items[outcomes].size / sizeof *states; place-- > 0;)
        bits = 2 * bits + bits_get(members, states[place]);
    if (!(set >> table->set_bits))
        table->known.items[outcomes << table->set_bits | set] = (uint16_t)(bits + 1);
    return bits;
}
