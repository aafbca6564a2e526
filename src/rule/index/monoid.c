#include "rule/index/monoid.h"

static uint64_t pack(placement p) {
    uint64_t packed;
    memcpy(&packed, &p, sizeof packed);
    return packed;
}

static size_t bytes_held(const monoid *m) {
    size_t slots = m->compositions.capacity + m->products.capacity + m->generators.capacity;
    return interner_bytes(&m->maps) + interner_bytes(&m->elements) + slots * sizeof(map_slot) +
           m->new_element.capacity * sizeof(uint64_t);
}

static educe_status fail_budget(educe_job *job, const monoid *m) {
    return job_fail(
        job, EDUCE_LIMIT,
        "the rule's monoid outgrows its budget of %d elements or %d MiB (elements so far: %zu, "
        "states: %u, parameters: %d); try fewer parameters, or smaller counts and distances",
        MONOID_MAX_ELEMENTS, MONOID_MAX_BYTES >> 20, monoid_size(m), m->machine->state_count,
        __builtin_popcount(m->placeable));
}

static educe_status check_budget(educe_job *job, const monoid *m) {
    bool within = monoid_size(m) <= MONOID_MAX_ELEMENTS && bytes_held(m) <= MONOID_MAX_BYTES;
    return within ? job_check(job) : fail_budget(job, m);
}

static educe_status intern_map(educe_job *job, monoid *m, const uint32_t *states, uint32_t *map) {
    TRY(intern(job, &m->maps, states, m->machine->state_count * sizeof *states, map));
    return check_budget(job, m);
}

educe_status monoid_add_placement(educe_job *job, monoid *m, variable_set placed,
                                  const uint32_t *states) {
    placement added = {.placed = placed};
    TRY(intern_map(job, m, states, &added.map));
    return VEC_PUSH(job, m->new_element, pack(added));
}

educe_status monoid_finish_element(educe_job *job, monoid *m, uint32_t *element) {
    vec_u64_sort_unique(&m->new_element);
    size_t size = m->new_element.count * sizeof(placement);
    m->new_element.count = 0;
    TRY(intern(job, &m->elements, m->new_element.items, size, element));
    return check_budget(job, m);
}

educe_status monoid_init(educe_job *job, const automaton *machine, unsigned variable_count,
                         variable_set placeable, monoid *made) {
    *made = (monoid){.machine = machine, .variable_count = variable_count, .placeable = placeable};
    TRY(ALLOCATE(job, made->new_map, machine->state_count));
    for (uint32_t state = 0; state < machine->state_count; state++)
        made->new_map[state] = state;
    uint32_t identity;
    TRY(monoid_add_placement(job, made, 0, made->new_map));
    return monoid_finish_element(job, made, &identity);
}

void monoid_release(monoid *m) {
    interner_release(&m->maps);
    interner_release(&m->elements);
    interner_release(&m->marked_letters);
    map_release(&m->compositions);
    map_release(&m->products);
    map_release(&m->generators);
    free(m->marked_maps.items);
    free(m->new_map);
    free(m->new_element.items);
    *m = (monoid){0};
}

educe_status monoid_marked_map(educe_job *job, monoid *m, uint64_t letters, variable_set marks,
                               uint32_t *map) {
    const uint64_t key[2] = {letters, marks};
    uint32_t number;
    TRY(intern(job, &m->marked_letters, key, sizeof key, &number));
    if (number == m->marked_maps.count) {
        unsigned variables = m->variable_count;
        const uint64_t tracks[2] = {marks | letters << variables, letters >> 1 >> (63 - variables)};
        for (uint32_t state = 0; state < m->machine->state_count; state++)
            m->new_map[state] = automaton_step(m->machine, state, tracks);
        TRY(intern_map(job, m, m->new_map, map));
        TRY(VEC_PUSH(job, m->marked_maps, *map));
    }
    *map = m->marked_maps.items[number];
    return EDUCE_OK;
}

educe_status monoid_generator(educe_job *job, monoid *m, uint64_t letters, uint32_t *element) {
    *element = map_get(&m->generators, letters);
    if (*element != MAP_NONE)
        return EDUCE_OK;
    if ((uint64_t)m->machine->state_count << __builtin_popcount(m->placeable) > MONOID_MAX_BYTES)
        return fail_budget(job, m);
    for (placement here = {.placed = m->placeable};;
         here.placed = (here.placed - 1) & m->placeable) {
        TRY(monoid_marked_map(job, m, letters, here.placed, &here.map));
        TRY(VEC_PUSH(job, m->new_element, pack(here)));
        if (!here.placed)
            break;
    }
    TRY(monoid_finish_element(job, m, element));
    return map_put(job, &m->generators, letters, *element);
}

educe_status monoid_join(educe_job *job, monoid *m, placement left, placement right,
                         placement *joined) {
    uint64_t key = map_pair(left.map, right.map);
    *joined = (placement){map_get(&m->compositions, key), left.placed | right.placed};
    if (joined->map != MAP_NONE)
        return EDUCE_OK;
    const uint32_t *first = monoid_map(m, left.map), *then = monoid_map(m, right.map);
    for (uint32_t state = 0; state < m->machine->state_count; state++)
        m->new_map[state] = then[first[state]];
    TRY(intern_map(job, m, m->new_map, &joined->map));
    return map_put(job, &m->compositions, key, joined->map);
}

educe_status monoid_multiply(educe_job *job, monoid *m, uint32_t left, uint32_t right,
                             uint32_t *product) {
    if (left == MONOID_IDENTITY || right == MONOID_IDENTITY) {
        *product = left == MONOID_IDENTITY ? right : left;
        return EDUCE_OK;
    }
    *product = map_get(&m->products, map_pair(left, right));
    if (*product != MAP_NONE)
        return EDUCE_OK;
    placements firsts = monoid_placements(m, left), seconds = monoid_placements(m, right);
    if (firsts.count * seconds.count > MONOID_MAX_BYTES)
        return fail_budget(job, m);
    for (size_t i = 0; i < firsts.count; i++) {
        TRY(check_budget(job, m));
        for (size_t j = 0; j < seconds.count; j++) {
            variable_set first = firsts.items[i].placed, second = seconds.items[j].placed;
            if (first & second || ((first | second) & m->lone && (first | second) != m->lone))
                continue;
            placement joined;
            TRY(monoid_join(job, m, firsts.items[i], seconds.items[j], &joined));
            TRY(VEC_PUSH(job, m->new_element, pack(joined)));
        }
    }
    TRY(monoid_finish_element(job, m, product));
    return map_put(job, &m->products, map_pair(left, right), *product);
}

educe_status monoid_adopt(educe_job *job, monoid *m, const monoid *other, map64 *memo,
                          uint32_t foreign, uint32_t *element) {
    *element = map_get(memo, foreign);
    if (*element != MAP_NONE)
        return EDUCE_OK;
    placements content = monoid_placements(other, foreign);
    for (size_t i = 0; i < content.count; i++)
        TRY(monoid_add_placement(job, m, content.items[i].placed,
                                 monoid_map(other, content.items[i].map)));
    TRY(monoid_finish_element(job, m, element));
    return map_put(job, memo, foreign, *element);
}
