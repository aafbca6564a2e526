/* The nonterminals of the construction. The two sides mirror each other: a naming item has a line
 * of the table, and a set of them has the intersection of their lines.
 *
 * A nonterminal with no less in its head and no less in its body than another derives no more and
 * fits into no more rules, so it is left out. That is the case when a set's line is also the line
 * of a part of it, and it may be the case between the sides. */
#include "grammar/learners/construction.h"

enum {
    MAX_SET_SIZE = 8,
    MAX_NONTERMINALS = 1000000
};

typedef struct {
    construction *built;
    learner_side side;
    uint32_t sort;
    size_t max_size;
    interner *own_lists, *line_lists;
    vec_u64 members; /* each naming item's place, with its line */
    uint32_t set[1 + MAX_SET_SIZE];
    vec_u32 line;
} set_search;

static void set_search_release(set_search *search) {
    free(search->members.items);
    free(search->line.items);
}

/* Leaves in `line` the sort, and the places on the other side that are known to go with this. */
static educe_status read_line(educe_job *job, set_search *search, uint32_t place) {
    observations *table = search->built->table;
    const sort_table *sort = &table->sorts.items[search->sort];
    bool kernel = search->side == BY_KERNELS;
    search->line.count = 0;
    TRY(VEC_PUSH(job, search->line, search->sort));
    for (uint32_t other = 0; other < (kernel ? sort->contexts : sort->values).items.count;
         other++) {
        oracle_verdict verdict;
        TRY(observations_ask(job, table, sort->values.items.items[kernel ? place : other],
                             kernel ? other : place, &verdict));
        if (verdict == ORACLE_ACCEPTED)
            TRY(VEC_PUSH(job, search->line, other));
    }
    return job_progress(job, "queries", learning_queries(table->run), 0);
}

static educe_status intersect(educe_job *job, set_search *search, token_string first,
                              token_string second) {
    search->line.count = 0;
    TRY(VEC_PUSH(job, search->line, search->sort));
    for (size_t i = 0, j = 0; i < first.count && j < second.count;) {
        uint32_t left = first.tokens[i], right = second.tokens[j];
        if (left == right)
            TRY(VEC_PUSH(job, search->line, left));
        i += left <= right;
        j += right <= left;
    }
    return EDUCE_OK;
}

static educe_status add_nonterminal(educe_job *job, set_search *search, size_t size,
                                    uint32_t line) {
    construction *built = search->built;
    if (built->nonterminals.count == MAX_NONTERMINALS)
        return job_fail(job, EDUCE_LIMIT, "the hypothesis has over %d nonterminals",
                        MAX_NONTERMINALS);
    uint32_t own;
    TRY(intern_tokens(job, search->own_lists, (token_string){search->set, 1 + size}, &own));
    bool kernel = search->side == BY_KERNELS;
    return VEC_PUSH(job, built->nonterminals,
                    (table_nonterminal){kernel ? line : own, kernel ? own : line, search->side});
}

/* Adds the set whose last member is `last`, and its extensions. It recurses once for each member.
 */
static educe_status add_sets(educe_job *job, set_search *search, size_t size, size_t last,
                             uint32_t line) {
    search->set[size] = (uint32_t)(search->members.items[last] >> 32);
    TRY(add_nonterminal(job, search, size, line));
    token_string places = construction_places(search->line_lists, line);
    for (size_t next = last + 1; size < search->max_size && next < search->members.count; next++) {
        token_string added =
            construction_places(search->line_lists, (uint32_t)search->members.items[next]);
        TRY(intersect(job, search, places, added));
        size_t common = search->line.count - 1;
        if (!common || common == places.count || common == added.count)
            continue;
        uint32_t narrowed;
        TRY(intern_tokens(job, search->line_lists, tokens_of(&search->line), &narrowed));
        TRY(add_sets(job, search, size + 1, next, narrowed));
    }
    return job_progress(job, "nonterminals", search->built->nonterminals.count, 0);
}

static const vec_u32 *naming_places(const set_search *search) {
    const sort_table *sort = &search->built->table->sorts.items[search->sort];
    return search->side == BY_KERNELS ? &sort->values.naming : &sort->contexts.naming;
}

static educe_status search_sort(educe_job *job, set_search *search) {
    const vec_u32 *naming = naming_places(search);
    search->set[0] = search->sort;
    search->members.count = 0;
    for (size_t i = 0; i < naming->count; i++) {
        uint32_t line;
        TRY(read_line(job, search, naming->items[i]));
        if (search->line.count == 1)
            continue;
        TRY(intern_tokens(job, search->line_lists, tokens_of(&search->line), &line));
        TRY(VEC_PUSH(job, search->members, map_pair(naming->items[i], line)));
    }
    VEC_SORT(search->members, compare_u64);
    for (size_t i = 0; i < search->members.count; i++)
        TRY(add_sets(job, search, 1, i, (uint32_t)search->members.items[i]));
    return EDUCE_OK;
}

static educe_status search_side(educe_job *job, construction *built, learner_side side,
                                size_t max_size) {
    bool kernel = side == BY_KERNELS;
    AUTO(set_search_release)
    set_search search = {.built = built,
                         .side = side,
                         .max_size = MIN(max_size, MAX_SET_SIZE),
                         .own_lists = kernel ? &built->bodies : &built->heads,
                         .line_lists = kernel ? &built->heads : &built->bodies};
    /* The first reading only gathers the queries. */
    for (search.sort = 0; search.sort < built->table->sorts.count; search.sort++)
        for (size_t i = 0; i < naming_places(&search)->count; i++)
            TRY(read_line(job, &search, naming_places(&search)->items[i]));
    TRY(observations_fetch(job, built->table));
    for (search.sort = 0; search.sort < built->table->sorts.count; search.sort++)
        TRY(search_sort(job, &search));
    return EDUCE_OK;
}

static bool is_part_of(const interner *lists, uint32_t part, uint32_t whole) {
    token_string first = interned_tokens(lists, part), second = interned_tokens(lists, whole);
    if (first.tokens[0] != second.tokens[0])
        return false;
    size_t matched = 1;
    for (size_t i = 1; i < second.count && matched < first.count; i++)
        matched += first.tokens[matched] == second.tokens[i];
    return matched == first.count;
}

/* Of two that are equal, the later stays. */
static educe_status drop_dominated(educe_job *job, construction *built) {
    table_nonterminal *all = built->nonterminals.items;
    size_t kept = 0, count = built->nonterminals.count;
    for (size_t i = 0; i < count; i++) {
        bool dominated = false;
        for (size_t j = 0; j < count && !dominated; j++)
            dominated = (j < kept || j > i) && all[j].side != all[i].side &&
                        is_part_of(&built->heads, all[j].head, all[i].head) &&
                        is_part_of(&built->bodies, all[j].body, all[i].body) &&
                        construction_is_initial(built, all[j].head) >=
                            construction_is_initial(built, all[i].head);
        if (!dominated)
            all[kept++] = all[i];
        TRY(job_progress(job, "nonterminals", i, count));
    }
    built->nonterminals.count = kept;
    return EDUCE_OK;
}

bool construction_is_initial(const construction *built, uint32_t head) {
    const uint32_t *contexts = construction_sort(built, &built->heads, head)->contexts.items.items;
    token_string columns = construction_places(&built->heads, head);
    for (size_t i = 0; i < columns.count; i++)
        if (signature_is_identity(built->table->run->sig, contexts[columns.tokens[i]]))
            return true;
    return false;
}

educe_status construction_find_nonterminals(educe_job *job, construction *built, size_t kernel_size,
                                            size_t context_size) {
    TRY(search_side(job, built, BY_KERNELS, kernel_size));
    size_t primal = built->nonterminals.count;
    TRY(search_side(job, built, BY_CONTEXTS, context_size));
    return primal && primal < built->nonterminals.count ? drop_dominated(job, built) : EDUCE_OK;
}

void construction_release(construction *built) {
    interner_release(&built->heads);
    interner_release(&built->bodies);
    interner_release(&built->head_sets);
    map_release(&built->set_of_symbol);
    free(built->nonterminals.items);
    free(built->rule_bodies.items);
    *built = (construction){0};
}

size_t construction_bytes(const construction *built) {
    return interner_bytes(&built->heads) + interner_bytes(&built->bodies) +
           interner_bytes(&built->head_sets) + built->rule_bodies.capacity * sizeof(uint32_t);
}
