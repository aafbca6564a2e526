/* Each variable is marked exactly once, so all the ways to a live state mark the same variables.
 * That sorts the states into those before and those after a mark. */
#include "rule/stream/marked.h"

static uint32_t without_marks(const marked_automaton *marked, uint32_t link) {
    const automaton_node *nodes = marked->machine->nodes;
    while (!link_is_leaf(link) && nodes[link].track < marked->variable_count)
        link = nodes[link].low;
    return link;
}

typedef struct {
    uint32_t link, placed;
} arrival;

static educe_status find_placed(educe_job *job, marked_automaton *marked) {
    const automaton *machine = marked->machine;
    AUTO_FREE uint8_t *seen = NULL; /* nodes, then states */
    AUTO_FREE VEC(arrival) stack = {0};
    TRY(ALLOCATE(job, seen, (size_t)machine->node_count + machine->state_count));
    TRY(VEC_PUSH(job, stack, (arrival){AUTOMATON_LEAF, 0}));
    while (stack.count) {
        arrival at = stack.items[--stack.count];
        bool leaf = link_is_leaf(at.link);
        uint8_t *visited = &seen[leaf ? machine->node_count + link_state(at.link) : at.link];
        if (*visited)
            continue;
        *visited = true;
        if (leaf) {
            marked->placed[link_state(at.link)] = at.placed;
            TRY(VEC_PUSH(job, stack, (arrival){machine->roots[link_state(at.link)], at.placed}));
            continue;
        }
        const automaton_node *node = &machine->nodes[at.link];
        uint32_t mark = node->track < marked->variable_count ? UINT32_C(1) << node->track : 0;
        TRY(VEC_PUSH(job, stack, (arrival){node->low, at.placed}));
        TRY(VEC_PUSH(job, stack, (arrival){node->high, at.placed | mark}));
    }
    return EDUCE_OK;
}

educe_status marked_init(educe_job *job, marked_automaton *marked, const automaton *machine,
                         uint32_t variable_count, uint32_t input_count) {
    uint32_t count = machine->state_count;
    *marked = (marked_automaton){.machine = machine,
                                 .variable_count = variable_count,
                                 .input_count = input_count,
                                 .yes = count,
                                 .no = count + 1};
    TRY(ALLOCATE(job, marked->settled, count));
    TRY(ALLOCATE(job, marked->placed, count + 2));
    TRY(VEC_RESIZE(job, marked->row, bits_words(variable_count + input_count)));
    TRY(VEC_RESIZE(job, marked->set, bits_words(count + 2)));
    marked->row_bits = MIN(variable_count + input_count, 31);
    marked->tabled = MARKED_TABLE_SIZE >> marked->row_bits;
    TRY(ALLOCATE(job, marked->steps,
                 (size_t)MIN(marked->tabled, 2 * (count + 2)) << marked->row_bits));
    TRY(ALLOCATE(job, marked->steps_back, MARKED_TABLE_SIZE));
    TRY(find_placed(job, marked));
    marked->placed[marked->yes] = (uint32_t)bits_low(variable_count);
    uint32_t dead = automaton_sink(machine, false);
    for (uint32_t state = 0; state < count; state++) {
        bool stays = without_marks(marked, machine->roots[state]) == AUTOMATON_LEAF + state;
        marked->settled[state] = state == dead                        ? marked->no
                                 : stays && machine->accepting[state] ? marked->yes
                                                                      : state;
        if (marked->settled[state] == state && marked->placed[state])
            TRY(VEC_PUSH(job, marked->open, state));
    }
    return EDUCE_OK;
}

void marked_release(marked_automaton *marked) {
    free(marked->settled);
    free(marked->placed);
    free(marked->open.items);
    free(marked->steps);
    free(marked->steps_back);
    interner_release(&marked->rows);
    interner_release(&marked->sets);
    map_release(&marked->earlier);
    map_release(&marked->marked_letters);
    free(marked->row.items);
    free(marked->set.items);
}

static void read_narrow(const marked_automaton *marked, const plane_view *inputs, size_t word,
                        uint32_t letters[64]) {
    typedef uint32_t four __attribute__((vector_size(16)));
    four rows[16] = {0};
    uint32_t everywhere = 0;
    for (uint32_t input = 0; input < marked->input_count; input++) {
        uint64_t bits = plane_view_word(inputs[input], word);
        uint32_t track = UINT32_C(1) << (marked->variable_count + input);
        if (bits == UINT64_MAX)
            everywhere |= track;
        else
            for (unsigned i = 0; bits; i++, bits >>= 4)
                rows[i] |= (four)(((four){1, 2, 4, 8} & (uint32_t)bits) != 0) & track;
    }
    for (unsigned i = 0; i < 16; i++)
        rows[i] |= everywhere;
    memcpy(letters, rows, sizeof rows);
}

educe_status marked_read(educe_job *job, marked_automaton *marked, const plane_view *inputs,
                         size_t word, uint32_t letters[64]) {
    if (marked_is_narrow(marked)) {
        read_narrow(marked, inputs, word, letters);
        return EDUCE_OK;
    }
    size_t size = marked->row.count * sizeof *marked->row.items;
    for (unsigned i = 0; i < 64; i++) {
        memset(marked->row.items, 0, size);
        for (uint32_t input = 0; input < marked->input_count; input++)
            if (plane_view_word(inputs[input], word) >> i & 1)
                bits_set(marked->row.items, marked->variable_count + input);
        TRY(intern(job, &marked->rows, marked->row.items, size, &letters[i]));
    }
    return EDUCE_OK;
}

uint64_t marked_changes(const marked_automaton *marked, const plane_view *inputs, size_t word) {
    uint64_t changes = 1;
    for (uint32_t input = 0; input < marked->input_count; input++) {
        uint64_t bits = plane_view_word(inputs[input], word);
        changes |= bits ^ bits << 1;
    }
    return changes;
}

static bool has_track(const marked_automaton *marked, uint32_t letter, uint32_t track) {
    return marked_is_narrow(marked) ? letter >> track & 1
                                    : bits_get(marked->rows.keys.items[letter].bytes, track);
}

static bool continues(const marked_automaton *marked, uint32_t letter) {
    return has_track(marked, letter, marked->variable_count + marked->input_count - 1);
}

static uint32_t follow(const marked_automaton *marked, uint32_t link, uint32_t letter,
                       uint32_t marks) {
    while (!link_is_leaf(link)) {
        const automaton_node *node = &marked->machine->nodes[link];
        bool set = node->track < marked->variable_count ? marks >> node->track & 1
                                                        : has_track(marked, letter, node->track);
        link = set ? node->high : node->low;
    }
    return marked->settled[link_state(link)];
}

/* The state once a record that ends before this letter has been dealt with. */
static uint32_t entering(const marked_automaton *marked, bool begins, uint32_t state,
                         uint32_t letter) {
    if (continues(marked, letter) || (!begins && state >= marked->yes))
        return state;
    return begins ? 0 : marked->machine->accepting[state] ? marked->yes : marked->no;
}

uint32_t marked_find_step(const marked_automaton *marked, bool begins, uint32_t state,
                          uint32_t letter, uint32_t marks) {
    state = entering(marked, begins, state, letter);
    if (state >= marked->yes)
        return marks ? marked->no : state;
    return follow(marked, marked->machine->roots[state], letter, marks);
}

/* A path to a live state tests every variable that is not yet placed. */
static educe_status branch_from(educe_job *job, const marked_automaton *marked, uint32_t link,
                                uint32_t letter, vec_u32 *targets) {
    const automaton_node *node = link_is_leaf(link) ? NULL : &marked->machine->nodes[link];
    if (node && node->track < marked->variable_count) {
        TRY(branch_from(job, marked, node->low, letter, targets));
        return branch_from(job, marked, node->high, letter, targets);
    }
    uint32_t target = follow(marked, link, letter, 0);
    return target == marked->no ? EDUCE_OK : VEC_PUSH(job, *targets, target);
}

educe_status marked_branch(educe_job *job, const marked_automaton *marked, bool begins,
                           uint32_t state, uint32_t letter, vec_u32 *targets) {
    state = entering(marked, begins, state, letter);
    if (state < marked->yes)
        return branch_from(job, marked, marked->machine->roots[state], letter, targets);
    return state == marked->no ? EDUCE_OK : VEC_PUSH(job, *targets, state);
}

size_t marked_bytes(const marked_automaton *marked) {
    return interner_bytes(&marked->sets) + marked->earlier.capacity * sizeof(map_slot);
}

static void clear_set(marked_automaton *marked) {
    memset(marked->set.items, 0, marked->set.count * sizeof *marked->set.items);
}

static educe_status intern_set(educe_job *job, marked_automaton *marked, uint32_t *set) {
    TRY(job_check(job));
    if (marked_bytes(marked) > MARKED_MAX_BYTES)
        return job_fail(job, EDUCE_LIMIT,
                        "looking ahead with an automaton of %u states needs more than %d MB",
                        marked->machine->state_count, MARKED_MAX_BYTES >> 20);
    return intern(job, &marked->sets, marked->set.items,
                  marked->set.count * sizeof *marked->set.items, set);
}

educe_status marked_set(educe_job *job, marked_automaton *marked, marked_future future,
                        uint32_t *set) {
    clear_set(marked);
    bits_set(marked->set.items, marked->yes);
    for (size_t i = 0; i < marked->open.count && future != MARKED_CERTAINLY; i++)
        if (future == MARKED_POSSIBLY || marked->machine->accepting[marked->open.items[i]])
            bits_set(marked->set.items, marked->open.items[i]);
    return intern_set(job, marked, set);
}

educe_status marked_set_of(educe_job *job, marked_automaton *marked, const uint64_t *members,
                           uint32_t *set) {
    memcpy(marked->set.items, members, marked->set.count * sizeof *members);
    return intern_set(job, marked, set);
}

educe_status marked_find_back(educe_job *job, marked_automaton *marked, uint32_t letter,
                              uint32_t marks, uint32_t *set) {
    uint64_t key = map_pair(2 * *set, letter);
    if (marks) {
        uint32_t both = map_get(&marked->marked_letters, map_pair(marks, letter));
        if (both == MAP_NONE) {
            both = (uint32_t)marked->marked_letters.count;
            TRY(map_put(job, &marked->marked_letters, map_pair(marks, letter), both));
        }
        key = map_pair(2 * *set + 1, both);
    }
    uint32_t known = map_get(&marked->earlier, key);
    if (known != MAP_NONE) {
        *set = known;
        return EDUCE_OK;
    }
    const uint64_t *later = marked_members(marked, *set);
    clear_set(marked);
    for (size_t i = 0; i <= marked->open.count; i++) {
        uint32_t state = i < marked->open.count ? marked->open.items[i] : marked->yes;
        if (bits_get(later, marked_go(marked, state, letter, marks)))
            bits_set(marked->set.items, state);
    }
    TRY(intern_set(job, marked, set));
    return map_put(job, &marked->earlier, key, *set);
}

educe_status marked_forget(educe_job *job, marked_automaton *marked, uint32_t *kept) {
    memcpy(marked->set.items, marked_members(marked, *kept),
           marked->set.count * sizeof *marked->set.items);
    interner_release(&marked->sets);
    map_release(&marked->earlier);
    marked->sets = (interner){0};
    marked->earlier = (map64){0};
    memset(marked->steps_back, 0, MARKED_TABLE_SIZE * sizeof *marked->steps_back);
    return intern_set(job, marked, kept);
}
