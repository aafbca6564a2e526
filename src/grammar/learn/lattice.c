/* The concept lattices of section 3, over the values and contexts of the samples.
 *
 * A concept is a set of values and a set of contexts, each being all that goes with the other. The
 * sets of values are the intersections of the contexts' own, so they are found by closing those
 * under intersection. Each value and context is written once, at the concept that it induces. */
#include "base/bits.h"
#include "grammar/learn/setup.h"
#include "grammar/learners/growth.h"

enum {
    MAX_CONCEPTS = 2000,
    MAX_ITEMS = 5000, /* values and contexts */
    MAX_SHOWN = 6     /* values, and contexts, in one box */
};

typedef struct {
    observations *table;
    uint32_t sort;
    size_t words;     /* of a set of values */
    interner extents; /* the concepts' sets of values; the first has them all */
    vec_u32 concept_of_context, concept_of_value;
    vec_u64 set;
} lattice;

static void lattice_release(lattice *concepts) {
    interner_release(&concepts->extents);
    free(concepts->concept_of_context.items);
    free(concepts->concept_of_value.items);
    free(concepts->set.items);
}

static const uint64_t *extent(const lattice *concepts, size_t number) {
    return concepts->extents.keys.items[number].bytes;
}

static educe_status add_extent(educe_job *job, lattice *concepts, uint32_t *number) {
    TRY(intern(job, &concepts->extents, concepts->set.items, concepts->words * sizeof(uint64_t),
               number));
    if (*number >= MAX_CONCEPTS)
        return job_fail(job, EDUCE_LIMIT, "the lattice has over %d concepts; try fewer samples",
                        MAX_CONCEPTS);
    return EDUCE_OK;
}

/* Without an oracle, the language is the samples. An unknown answer counts as no. */
static educe_status goes_with(educe_job *job, lattice *concepts, uint32_t value, uint32_t column,
                              bool *accepted) {
    learning *run = concepts->table->run;
    oracle_verdict verdict = ORACLE_UNKNOWN;
    token_string object;
    if (run->oracle) {
        TRY(observations_ask(job, concepts->table, value, column, &verdict));
        *accepted = verdict == ORACLE_ACCEPTED;
        return EDUCE_OK;
    }
    const sort_table *sort = &concepts->table->sorts.items[concepts->sort];
    TRY(signature_plug(job, run->sig, sort->contexts.items.items[column], value, &object));
    *accepted = intern_find(&run->objects, object.tokens, object.count * sizeof *object.tokens) !=
                INTERN_NONE;
    return EDUCE_OK;
}

static educe_status read_column(educe_job *job, lattice *concepts, uint32_t column) {
    const vec_u32 *values = &concepts->table->sorts.items[concepts->sort].values.items;
    memset(concepts->set.items, 0, concepts->words * sizeof(uint64_t));
    for (size_t i = 0; i < values->count; i++) {
        bool accepted;
        TRY(goes_with(job, concepts, values->items[i], column, &accepted));
        if (accepted)
            bits_set(concepts->set.items, i);
    }
    return job_progress(job, "finding concepts", concepts->extents.keys.count, 0);
}

static educe_status add_context(educe_job *job, lattice *concepts, uint32_t column) {
    size_t known = concepts->extents.keys.count;
    uint32_t own, meet;
    TRY(read_column(job, concepts, column));
    TRY(add_extent(job, concepts, &own));
    for (size_t other = 0; own >= known && other < known; other++) {
        for (size_t i = 0; i < concepts->words; i++)
            concepts->set.items[i] = extent(concepts, own)[i] & extent(concepts, other)[i];
        TRY(add_extent(job, concepts, &meet));
    }
    return VEC_PUSH(job, concepts->concept_of_context, own);
}

static bool is_below(const lattice *concepts, size_t lower, size_t upper) {
    return lower != upper &&
           bits_subset(extent(concepts, lower), extent(concepts, upper), concepts->words);
}

static educe_status find_concepts(educe_job *job, lattice *concepts) {
    const sort_table *sort = &concepts->table->sorts.items[concepts->sort];
    size_t values = sort->values.items.count, contexts = sort->contexts.items.count;
    concepts->words = bits_words(values);
    TRY(VEC_RESIZE(job, concepts->set, concepts->words));
    if (concepts->table->run->oracle) {
        for (uint32_t column = 0; column < contexts; column++)
            TRY(read_column(job, concepts, column));
        TRY(observations_fetch(job, concepts->table));
    }
    for (size_t i = 0; i < values; i++)
        bits_set(concepts->set.items, i);
    TRY(add_extent(job, concepts, &(uint32_t){0}));
    for (uint32_t column = 0; column < contexts; column++)
        TRY(add_context(job, concepts, column));
    for (size_t value = 0; value < values; value++) {
        uint32_t least = 0;
        for (uint32_t other = 1; other < concepts->extents.keys.count; other++)
            if (bits_get(extent(concepts, other), value) && is_below(concepts, other, least))
                least = other;
        TRY(VEC_PUSH(job, concepts->concept_of_value, least));
    }
    return EDUCE_OK;
}

/* Inside a quoted label, only these characters mean anything to Graphviz. */
static bool write_label_text(void *user, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        text_add_string(user, bytes[i] == '"' || bytes[i] == '\\' ? "\\" : "");
        text_add_char(user, bytes[i]);
        text_add_string(user, bytes[i] == '&' ? "amp;" : "");
    }
    return true;
}

static educe_status write_items(educe_job *job, const lattice *concepts, learner_side side,
                                uint32_t concept, text_buffer *dot) {
    const sort_table *sort = &concepts->table->sorts.items[concepts->sort];
    bool values = side == BY_KERNELS;
    const vec_u32 *items = values ? &sort->values.items : &sort->contexts.items;
    const vec_u32 *owners = values ? &concepts->concept_of_value : &concepts->concept_of_context;
    size_t count = 0;
    AUTO_FREE text_buffer line = {0};
    for (size_t i = 0; i < items->count; i++) {
        if (owners->items[i] != concept || count++ >= MAX_SHOWN)
            continue;
        text_add_string(&line, count > 1 ? ", " : "");
        (values ? signature_describe_value : signature_describe_context)(concepts->table->run->sig,
                                                                         items->items[i], &line);
    }
    if (count > MAX_SHOWN)
        text_format(&line, " and %zu more", count - MAX_SHOWN);
    TRY(text_finish(job, &line));
    educe_write_printable((educe_writer){write_label_text, dot}, line.bytes, line.size);
    return EDUCE_OK;
}

/* Taken smallest first, an upper concept covers this one unless it is above an earlier cover. */
static educe_status write_edges(educe_job *job, const lattice *concepts, const vec_u64 *by_size,
                                size_t lower, text_buffer *dot) {
    AUTO_FREE vec_u32 covers = {0};
    for (size_t i = 0; i < by_size->count; i++) {
        uint32_t upper = (uint32_t)by_size->items[i];
        bool covering = is_below(concepts, lower, upper);
        for (size_t j = 0; covering && j < covers.count; j++)
            covering = !is_below(concepts, covers.items[j], upper);
        if (!covering)
            continue;
        TRY(VEC_PUSH(job, covers, upper));
        text_format(dot, "    c%u_%zu -> c%u_%u;\n", concepts->sort, lower, concepts->sort, upper);
    }
    return job_check(job);
}

static educe_status write_sort(educe_job *job, observations *table, uint32_t sort,
                               text_buffer *dot) {
    AUTO(lattice_release) lattice concepts = {.table = table, .sort = sort};
    AUTO_FREE vec_u64 by_size = {0};
    TRY(find_concepts(job, &concepts));
    text_format(dot, "  subgraph cluster_%u {\n", sort);
    for (uint32_t concept = 0; concept < concepts.extents.keys.count; concept ++) {
        size_t size = bits_count(extent(&concepts, concept), concepts.words);
        TRY(VEC_PUSH(job, by_size, map_pair((uint32_t)size, concept)));
        text_format(dot, "    c%u_%u [label=\"", sort, concept);
        TRY(write_items(job, &concepts, BY_CONTEXTS, concept, dot));
        text_add_string(dot, "\\n");
        TRY(write_items(job, &concepts, BY_KERNELS, concept, dot));
        text_add_string(dot, "\"];\n");
    }
    VEC_SORT(by_size, compare_u64);
    for (size_t concept = 0; concept < by_size.count; concept ++)
        TRY(write_edges(job, &concepts, &by_size, concept, dot));
    text_add_string(dot, "  }\n");
    return EDUCE_OK;
}

static educe_status write_lattices(educe_job *job, learning *run, text_buffer *dot) {
    AUTO(observations_release) observations table = {.run = run};
    growth_request all = {0, learning_object_count(run), .allowance = MAX_ITEMS};
    bool fitted;
    TRY(growth_add(job, &table, all, &fitted));
    if (!fitted)
        return job_fail(job, EDUCE_LIMIT,
                        "the samples have over %d substructures and contexts, too many to draw; "
                        "try fewer or shorter samples, or bounds on those",
                        MAX_ITEMS);
    text_add_string(dot, "digraph lattice {\n  rankdir=BT;\n  node [shape=box, style=rounded];\n"
                         "  edge [arrowhead=none];\n");
    for (uint32_t sort = 0; sort < table.sorts.count; sort++)
        if (table.sorts.items[sort].values.items.count)
            TRY(write_sort(job, &table, sort, dot));
    text_add_string(dot, "}\n");
    return text_finish(job, dot);
}

educe_status educe_grammar_lattice(educe_job *job, const educe_samples *samples,
                                   const educe_grammar_learn_options *options,
                                   educe_writer writer) {
    static const learner_kind reader = {"lattice", &method_substitutable, BY_KERNELS | BY_CONTEXTS,
                                        false};
    if (!educe_samples_count(samples))
        return job_fail(job, EDUCE_BAD_INPUT, "there are no samples to draw a lattice of");
    AUTO(setup_release) educe_grammar_learner *learner = NULL;
    AUTO_FREE text_buffer dot = {0};
    TRY(setup_new(job, options, &reader, &learner));
    TRY(setup_prepare(job, learner, setup_longest_sample(samples)));
    TRY(setup_read_samples(job, learner, samples));
    TRY(setup_signature(job, &learner->run));
    TRY(setup_vet(job, learner, samples));
    TRY(write_lattices(job, &learner->run, &dot));
    return job_write(job, writer, dot.bytes, dot.size);
}
