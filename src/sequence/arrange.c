/* Builds an arrangement. arrangement.c uses it. */
#include "sequence/bit_ranges.h"
#include "sequence/file_scan.h"
#include "sequence/letters/number.h"
#include "sequence/planes/tests.h"

typedef struct {
    _Alignas(64) seq_matcher matcher;
    vec_u8 value;
    arena copies;
    VEC(sequence_text) keys; /* with NULL bytes where the regex finds none */
    vec_u32 groups;
    VEC(long double) sort_keys;
} key_worker;

typedef struct {
    educe_data *data;
    sequence_tests *tests;
    bool finds_order;
    key_worker *workers;
    unsigned worker_count;
    interner keys; /* group 0 is for the positions without one */
    vec_u32 sizes; /* of the groups */
    spool groups;  /* of each place */
    spool sort_keys;
    vec_u64 words;
} arranger;

static void arranger_release(arranger *state) {
    for (key_worker *worker = state->workers; worker != state->workers + state->worker_count;
         worker++) {
        seq_matcher_release(&worker->matcher);
        arena_release(&worker->copies);
        free(worker->value.items);
        free(worker->keys.items);
        free(worker->groups.items);
        free(worker->sort_keys.items);
    }
    free(state->workers);
    interner_release(&state->keys);
    free(state->sizes.items);
    free(state->words.items);
    spool_release(&state->groups);
    spool_release(&state->sort_keys);
}

static educe_status find_key(educe_job *job, key_worker *worker, const seq_key *key,
                             const seq_file *file, seq_piece *piece, size_t item,
                             sequence_text *text) {
    TRY(seq_piece_value(job, piece, item, seq_cell_of(file, key->column), &worker->value, text));
    if (piece->wide)
        TRY(seq_mend(job, text, &worker->matcher.mended));
    if (!key->regex.code)
        return EDUCE_OK;
    bool matched;
    if (seq_regex_match(job, &key->regex, &worker->matcher, *text, &matched) != EDUCE_OK)
        return seq_piece_blame(job, piece, piece->begins.items[item]);
    *text = matched ? seq_regex_capture(&key->regex, &worker->matcher, *text) : (sequence_text){0};
    return EDUCE_OK;
}

static educe_status find_group_keys(educe_job *job, key_worker *worker, const seq_key *key,
                                    const seq_file *file, seq_piece *piece) {
    arena_release(&worker->copies);
    TRY(VEC_RESERVE(job, worker->keys, piece->count));
    for (size_t item = 0; item < piece->count; item++) {
        sequence_text *text = &worker->keys.items[item];
        TRY(find_key(job, worker, key, file, piece, item, text));
        bool in_piece = (uintptr_t)text->bytes - (uintptr_t)piece->bytes <= piece->size;
        if (text->bytes && !in_piece)
            TRY(ARENA_DUPLICATE(job, &worker->copies, text->bytes, text->bytes, text->size));
    }
    return EDUCE_OK;
}

static educe_status find_sort_keys(educe_job *job, key_worker *worker, const seq_key *key,
                                   const seq_file *file, seq_piece *piece) {
    worker->sort_keys.count = 0;
    TRY(VEC_RESIZE(job, worker->sort_keys, piece->count));
    for (size_t item = 0; item < piece->count; item++) {
        sequence_text text;
        TRY(find_key(job, worker, key, file, piece, item, &text));
        if (text.bytes && seq_parse_sort_key(text, seq_has_decimal_comma(piece->layout),
                                             &worker->sort_keys.items[item]))
            continue;
        if (text.bytes)
            job_fail(job, EDUCE_BAD_INPUT,
                     "cannot sort by '%.*s': write a number, or a time as 2024-01-31 12:00:00",
                     SEQ_EXCERPT(text));
        else
            job_fail(job, EDUCE_BAD_INPUT, "%s finds nothing to sort by here", key->text);
        return seq_piece_blame(job, piece, piece->begins.items[item]);
    }
    return EDUCE_OK;
}

static educe_status find_keys(educe_job *job, void *context, unsigned number, const seq_file *file,
                              seq_piece *piece) {
    const arranger *state = context;
    const educe_data *data = state->data;
    if (data->group.text)
        TRY(find_group_keys(job, &state->workers[number], &data->group, file, piece));
    if (data->sort.text)
        TRY(find_sort_keys(job, &state->workers[number], &data->sort, file, piece));
    return EDUCE_OK;
}

static educe_status number_groups(educe_job *job, arranger *state, key_worker *worker,
                                  size_t count) {
    TRY(VEC_RESERVE(job, worker->groups, count));
    for (size_t item = 0; item < count; item++) {
        sequence_text key = worker->keys.items[item];
        uint32_t number = INTERN_NONE;
        if (key.bytes)
            TRY(intern(job, &state->keys, key.bytes, key.size, &number));
        uint32_t group = worker->groups.items[item] = number + 1;
        if (group >= state->sizes.count)
            TRY(VEC_RESIZE(job, state->sizes, (size_t)group + 1));
        state->sizes.items[group]++;
    }
    return spool_append(job, &state->groups, worker->groups.items, count * sizeof(uint32_t));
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
    return spool_append(job, &state->sort_keys, worker->sort_keys.items,
                        worker->sort_keys.count * sizeof(long double));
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

static educe_status permutation_allocate(educe_job *job, seq_permutation *order, uint64_t count) {
    void *before, *after;
    TRY(spool_zeroed(job, &order->stores[0], count * sizeof(uint32_t), &before));
    TRY(spool_zeroed(job, &order->stores[1], count * sizeof(uint32_t), &after));
    order->before_of = before;
    order->after_of = after;
    return EDUCE_OK;
}

static void merge(const long double *keys, const uint32_t *from, uint32_t *to, size_t begin,
                  size_t middle, size_t end) {
    size_t left = begin, right = middle;
    if (middle < end && keys[from[middle]] < keys[from[middle - 1]])
        while (left < middle && right < end)
            to[begin++] = keys[from[right]] < keys[from[left]] ? from[right++] : from[left++];
    memcpy(to + begin, from + left, (middle - left) * sizeof *to);
    memcpy(to + right, from + right, (end - right) * sizeof *to);
}

static educe_status sort_places(educe_job *job, arranger *state, seq_arrangement *order) {
    void *keys;
    TRY(spool_view(job, &state->sort_keys, &keys));
    TRY(permutation_allocate(job, &order->sorting, order->count));
    uint32_t *places = order->sorting.before_of, *spare = order->sorting.after_of;
    size_t count = order->count;
    for (uint32_t place = 0; place < count; place++)
        places[place] = place;
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t begin = 0; begin < count; begin += 2 * width)
            merge(keys, places, spare, begin, MIN(begin + width, count),
                  MIN(begin + 2 * width, count));
        uint32_t *merged = spare;
        spare = places;
        places = merged;
        TRY(job_progress(job, "sorting", (uint64_t)__builtin_ctzll(width),
                         (uint64_t)(64 - __builtin_clzll(count))));
    }
    for (uint32_t rank = 0; rank < count; rank++)
        spare[places[rank]] = rank;
    order->sorting.before_of = places;
    order->sorting.after_of = spare;
    return EDUCE_OK;
}

/* Groups follow each other in the order of their first members. */
static educe_status group_ranks(educe_job *job, arranger *state, seq_arrangement *order) {
    void *view;
    AUTO_FREE uint32_t *next = NULL; /* the ordinal of each group's next member, plus one */
    TRY(spool_view(job, &state->groups, &view));
    TRY(permutation_allocate(job, &order->grouping, order->count));
    TRY(ALLOCATE(job, next, state->sizes.count));
    const uint32_t *groups = view, *places = order->sorting.before_of;
    for (uint32_t rank = 0, taken = 0; rank < order->count; rank++) {
        uint32_t group = groups[places ? places[rank] : rank];
        if (!next[group]) {
            TRY(add_record(job, order, taken));
            next[group] = taken + 1;
            taken += state->sizes.items[group];
        }
        uint32_t ordinal = next[group]++ - 1;
        order->grouping.before_of[ordinal] = rank;
        order->grouping.after_of[rank] = ordinal;
    }
    return EDUCE_OK;
}

static educe_status finish_order(educe_job *job, arranger *state, uint64_t count) {
    seq_arrangement *order = &state->data->arrangement;
    order->count = count;
    interner_release(&state->keys);
    if (state->data->sort.text)
        TRY(sort_places(job, state, order));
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

educe_status seq_arrange(educe_job *job, educe_data *data, sequence_tests *tests, bool stamp) {
    if (data->arrangement.built && (!tests || tests->stored))
        return EDUCE_OK;
    AUTO(sequence_tests_release) sequence_tests *none = NULL;
    if (!tests)
        TRY(sequence_tests_new(job, data, NULL, 0, &none));
    AUTO(arranger_release)
    arranger state = {
        .data = data, .tests = tests ? tests : none, .finds_order = !data->arrangement.built};
    TRY(memory_allocate_aligned(job, &state.workers, job->threads * sizeof *state.workers));
    for (; state.worker_count < job->threads; state.worker_count++)
        state.workers[state.worker_count] = (key_worker){0};
    /* An earlier attempt may have failed midway. */
    spool_release(&state.tests->store);
    if (state.finds_order)
        seq_arrangement_release(&data->arrangement);

    sequence_scan_request request = {.tests = state.tests,
                                     .span_size = sequence_span_size(state.tests, 0, 0, 64),
                                     .commit = store_span,
                                     .context = &state,
                                     .map = true,
                                     .stamp = stamp};
    seq_stages watcher = {.examine = find_keys, .gather = gather_keys, .context = &state};
    uint64_t count;
    TRY(seq_scan_files(job, data, &request,
                       state.finds_order && !data->reverse_strand ? &watcher : NULL, &count));
    if (state.finds_order)
        TRY(finish_order(job, &state, count));
    if (count != data->arrangement.count)
        return job_fail(job, EDUCE_IO_ERROR, "the data changed while being read");
    void *words;
    TRY(spool_view(job, &state.tests->store, &words));
    state.tests->stored_words = words;
    state.tests->stored = true;
    return EDUCE_OK;
}
