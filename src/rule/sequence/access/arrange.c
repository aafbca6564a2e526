/* Builds an arrangement (see arrangement.h). Keys are found in parallel, and numbered in file order
 * while the scan stores the planes. The sorts follow, and then the stored bits move to their
 * ordinals. */
#include "rule/sequence/access/arranged.h"
#include "rule/sequence/access/file_scan.h"
#include "rule/sequence/access/sort.h"
#include "rule/sequence/kernels/bit_ranges.h"
#include "rule/sequence/planes/tests.h"

enum {
    GROUPS_IN_MEMORY = 24 << 20 /* bytes of each array: a temporary file is much slower to fill */
};

typedef struct {
    _Alignas(64) seq_keys keys;
    vec_u32 groups;
    seq_sort_keys sort_keys;
} key_worker;

typedef struct {
    educe_data *data;
    sequence_tests *tests;
    bool finds_order;
    key_worker *workers;
    unsigned worker_count;
    const sequence_scan_request *scan;
    seq_key_plan group_plan;
    seq_sorter sorter;
    seq_dictionary keys; /* group 0 is for the positions without one */
    vec_u32 sizes;       /* of the groups */
    spool groups;        /* of each place */
    vec_u64 words;
} arranger;

static void arranger_release(arranger *state) {
    for (unsigned i = 0; i < state->worker_count; i++) {
        key_worker *worker = &state->workers[i];
        seq_keys_release(&worker->keys);
        free(worker->groups.items);
        seq_sort_keys_release(&worker->sort_keys);
    }
    free(state->workers);
    seq_key_plan_release(&state->group_plan);
    seq_sorter_release(&state->sorter);
    seq_dictionary_release(&state->keys);
    free(state->sizes.items);
    free(state->words.items);
    spool_release(&state->groups);
}

static educe_status find_keys(educe_job *job, void *context, unsigned number, const seq_file *file,
                              seq_piece *piece) {
    (void)file;
    arranger *state = context;
    key_worker *worker = &state->workers[number];
    TRY(seq_piece_plain(job, piece, &piece));
    if (state->data->sort.text)
        TRY(seq_sorter_read(job, &state->sorter, piece, &worker->sort_keys));
    if (state->data->group.text)
        TRY(seq_keys_find(job, &state->group_plan, piece, NULL, &worker->keys));
    return EDUCE_OK;
}

static educe_status number_groups(educe_job *job, arranger *state, key_worker *worker,
                                  size_t count) {
    TRY(VEC_RESERVE(job, worker->groups, count));
    uint32_t *groups = worker->groups.items;
    const sequence_text *keys = worker->keys.texts.all.items;
    for (size_t first = 0; first < count; first += SEQ_BATCH) {
        size_t end = MIN(count, first + SEQ_BATCH);
        seq_dictionary_find(&state->keys, keys + first, end - first, groups + first);
        for (size_t item = first; item < end; item++) {
            if (groups[item] == SEQ_NOT_FOUND && keys[item].bytes)
                TRY(seq_dictionary_add(job, &state->keys, keys[item], &groups[item]));
            groups[item]++;
        }
    }
    TRY(VEC_RESIZE(job, state->sizes, state->keys.count + 1));
    for (size_t item = 0; item < count; item++)
        state->sizes.items[groups[item]]++;
    return spool_append(job, &state->groups, groups, count * sizeof *groups);
}

static educe_status gather_keys(educe_job *job, void *context, unsigned number,
                                const seq_file *file, seq_piece *piece) {
    (void)file;
    arranger *state = context;
    key_worker *worker = &state->workers[number];
    state->data->arrangement.count += piece->count;
    if (state->data->arrangement.count >= UINT32_MAX)
        return job_fail(job, EDUCE_LIMIT, "at most 4 billion positions can be grouped or sorted");
    if (state->data->group.text)
        TRY(number_groups(job, state, worker, piece->count));
    return seq_sorter_add(job, &state->sorter, &worker->sort_keys);
}

static educe_status add_record(educe_job *job, seq_arrangement *order, uint64_t first) {
    return spool_append(job, &order->record_store, &first, sizeof first);
}

static educe_status store_span(educe_job *job, void *context, unsigned worker,
                               const sequence_span *span) {
    (void)worker;
    arranger *state = context;
    if (state->finds_order && !state->data->group.text)
        for (EACH_BIT(i, span->starts, span->count))
            TRY(add_record(job, &state->data->arrangement, span->first + i));
    size_t tests = state->tests->count, words = bits_words(span->count);
    TRY(VEC_RESERVE(job, state->words, tests * words));
    for (size_t t = 0; t < tests; t++)
        for (size_t w = 0; w < words; w++)
            state->words.items[w * tests + t] = sequence_plane(span, t)[w];
    return spool_append(job, &state->tests->store, state->words.items,
                        tests * words * sizeof(uint64_t));
}

/* Groups follow each other in the order of their first members. */
static educe_status group_ranks(educe_job *job, arranger *state, seq_arrangement *order) {
    seq_permutation *grouping = &order->grouping;
    const uint32_t *places = order->sorting.before_of;
    AUTO_FREE uint32_t *next = NULL; /* the ordinal of each group's next member, plus one */
    TRY(ALLOCATE(job, next, state->sizes.count));
    grouping->stores[0].memory_bytes = GROUPS_IN_MEMORY;
    uint32_t *ranks, *ordinals;
    TRY(seq_allocate_numbers(job, &grouping->stores[0], order->count, &ranks));
    void *view;
    TRY(spool_view(job, &state->groups, &view));
    if (places) {
        TRY(seq_allocate_numbers(job, &grouping->stores[1], order->count, &ordinals));
    } else { /* each ordinal overwrites the group that it came from */
        ordinals = view;
        grouping->stores[1] = state->groups;
        state->groups = (spool){0};
    }
    const uint32_t *groups = view;
    grouping->before_of = ranks;
    grouping->after_of = ordinals;
    for (uint32_t rank = 0, taken = 0, count = (uint32_t)order->count; rank < count; rank++) {
        uint32_t group = groups[places ? places[rank] : rank];
        if (!next[group]) {
            TRY(add_record(job, order, taken));
            next[group] = taken + 1;
            taken += state->sizes.items[group];
        }
        ordinals[rank] = next[group]++ - 1;
        TRY(seq_check_now_and_then(job, "grouping", rank, count));
    }
    for (uint32_t rank = 0, count = (uint32_t)order->count; rank < count; rank++) {
        __builtin_prefetch(&ranks[ordinals[MIN((uint64_t)rank + 32, count - 1)]], 1);
        ranks[ordinals[rank]] = rank;
        TRY(seq_check_now_and_then(job, "grouping", rank, count));
    }
    return EDUCE_OK;
}

/* Moves the stored bits to their ordinals. Most tests hold for few positions, or else for nearly
 * all, and only the exceptions are moved. */
static educe_status permute_store(educe_job *job, sequence_tests *tests) {
    const educe_data *data = tests->data;
    size_t count = data->arrangement.count, words = bits_words(count), planes = tests->count;
    AUTO(spool_release) spool by_place = tests->store;
    void *from, *to;
    tests->store = (spool){0};
    TRY(spool_view(job, &by_place, &from));
    TRY(spool_zeroed(job, &tests->store, (planes * words + 1) * sizeof(uint64_t), &to));
    for (size_t t = 0; t < planes && count; t++) {
        const uint64_t *stored = (const uint64_t *)from + t;
        uint64_t *plane = (uint64_t *)to + t * words;
        size_t sampled = MIN(words, 64), held = 0;
        for (size_t w = 0; w < sampled; w++)
            held += bits_count(&stored[w * (words / sampled) * planes], 1);
        uint64_t usual = held > sampled * 32 ? UINT64_MAX : 0;
        seq_bits_fill(plane, 0, count, usual);
        for (size_t w = 0; w < words; w++)
            for (uint64_t bits = (stored[w * planes] ^ usual) & bits_low(count - w * 64); bits;
                 bits &= bits - 1) {
                uint64_t ordinal =
                    seq_permuted(&data->arrangement, w * 64 + (size_t)__builtin_ctzll(bits));
                plane[ordinal / 64] ^= UINT64_C(1) << ordinal % 64;
            }
        TRY(job_check(job));
    }
    return EDUCE_OK;
}

static educe_status finish_order(educe_job *job, arranger *state, uint64_t count) {
    seq_arrangement *order = &state->data->arrangement;
    order->count = count;
    seq_dictionary_release(&state->keys);
    if (state->data->group.text && count)
        TRY(seq_key_check_found(job, &state->group_plan));
    if (state->data->sort.text)
        TRY(seq_sorter_finish(job, &state->sorter, &order->sorting));
    if (state->data->group.text)
        TRY(group_ranks(job, state, order));
    void *records;
    order->record_count = order->record_store.size / sizeof(uint64_t);
    TRY(add_record(job, order, count));
    TRY(spool_view(job, &order->record_store, &records));
    order->records = records;
    order->built = true;
    return EDUCE_OK;
}

static educe_status examine_block(educe_job *job, void *context, unsigned worker,
                                  sequence_block *block) {
    const sequence_scan_request *scan = ((const arranger *)context)->scan;
    return scan->examine_block ? scan->examine_block(job, scan->context, worker, block) : EDUCE_OK;
}

static educe_status commit_block(educe_job *job, void *context, unsigned worker,
                                 sequence_block *block) {
    const sequence_scan_request *scan = ((const arranger *)context)->scan;
    return scan->commit_block ? scan->commit_block(job, scan->context, worker, block) : EDUCE_OK;
}

educe_status seq_arrange(educe_job *job, educe_data *data, sequence_tests *tests,
                         const sequence_scan_request *scan) {
    bool shows_blocks = scan && (scan->examine_block || scan->commit_block);
    if (data->arrangement.built && (!tests || tests->stored) && !shows_blocks)
        return EDUCE_OK;
    TRY(seq_refuse_endless(job, data));
    AUTO(sequence_tests_release) sequence_tests *none = NULL;
    if (!tests)
        TRY(sequence_tests_new(job, data, NULL, 0, &none));
    AUTO(arranger_release)
    arranger state = {.data = data,
                      .tests = tests ? tests : none,
                      .finds_order = !data->arrangement.built,
                      .scan = scan};
    TRY(memory_allocate_aligned(job, &state.workers, job->threads * sizeof *state.workers));
    for (; state.worker_count < job->threads; state.worker_count++)
        state.workers[state.worker_count] = (key_worker){0};
    /* An earlier attempt may have failed midway. */
    state.tests->stored = false;
    spool_release(&state.tests->store);
    if (state.finds_order) {
        seq_arrangement_release(&data->arrangement);
        state.groups.memory_bytes = GROUPS_IN_MEMORY;
        TRY(seq_key_plan_init(job, data, &data->group, SEQ_KEY_JOINER, &state.group_plan));
        TRY(seq_sorter_init(job, data, &state.sorter));
    }

    sequence_scan_request request = {.tests = state.tests,
                                     .span_size = sequence_span_size(state.tests, 0, 0, 64),
                                     .commit = store_span,
                                     .context = &state,
                                     .map = true,
                                     .stamp = scan && scan->stamp};
    if (shows_blocks) {
        request.examine_block = examine_block;
        request.commit_block = commit_block;
    }
    seq_stages watcher = {.examine = find_keys, .gather = gather_keys, .context = &state};
    uint64_t count;
    TRY(seq_scan_files(job, data, &request, state.finds_order && !data->strand ? &watcher : NULL,
                       &count));
    if (state.finds_order)
        TRY(finish_order(job, &state, count));
    if (count != data->arrangement.count)
        return job_fail(job, EDUCE_IO_ERROR, "the data changed while being read");
    if (!data->strand)
        TRY(permute_store(job, state.tests));
    void *words;
    TRY(spool_view(job, &state.tests->store, &words));
    state.tests->stored_words = words;
    state.tests->stored = true;
    return EDUCE_OK;
}
