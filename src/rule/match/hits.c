/* Single positions in file order go to the sink during the pass. Tuples, explanations and
 * rearranged data need random access, so their planes are stored first. */
#include "rule/match/hits.h"

#include "rule/match/shapes.h"
#include "rule/match/tuples.h"
#include "sequence/reader.h"

enum {
    BATCH_PLACES = 4096 /* few enough for the first cache */
};

typedef struct {
    match_query *query;
    match_sink sink;
    match_batch batch;
    uint64_t *places;
    bool streaming;

    stored_planes planes;
    tuple_lister tuples;
} hit_finder;

static void release_finder(hit_finder *finder) {
    sequence_reader_release(&finder->batch.reader);
    explainer_free(finder->batch.explainer);
    free(finder->places);
    tuples_release(&finder->tuples);
    stored_release(&finder->planes);
}

typedef struct {
    size_t plane_count;
    match_total total;
} bit_counter;

static educe_status add_bits(educe_job *job, void *context, uint64_t first, size_t count,
                             const uint64_t *const *planes) {
    (void)first;
    bit_counter *counter = context;
    for (size_t i = 0; i < counter->plane_count; i++) {
        uint64_t tail = count % 64 ? planes[i][count / 64] & bits_low(count % 64) : 0;
        counter->total += stream_kernels_for(job->kernels)->count(planes[i], count / 64) +
                          (uint64_t)__builtin_popcountll(tail);
    }
    return EDUCE_OK;
}

educe_status match_count(educe_job *job, match_query *query, match_total *total) {
    AUTO_FREE formula_list shapes = {0};
    TRY(query->arity == 1 ? VEC_PUSH(job, shapes, query->body)
                          : match_find_shapes(&query->store, query->body, query->arity, &shapes));
    if (!shapes.count)
        return match_count_tuples(job, query, total);
    for (size_t i = 0; i < shapes.count; i++)
        TRY(stream_add(&query->program, shapes.items[i]));
    bit_counter counter = {.plane_count = shapes.count};
    TRY(stream_run(job, &query->program, &(stream_request){.sink = {add_bits, &counter}}));
    *total = counter.total;
    return EDUCE_OK;
}

educe_status match_plane(educe_job *job, const educe_rule *rule, educe_data *data,
                         stored_planes *planes) {
    AUTO(match_query_release) match_query query = {0};
    TRY(match_query_open(job, rule, data, NULL, &query));
    if (query.arity > 1)
        return job_fail(job, EDUCE_BAD_INPUT, "this needs a rule with one instance variable");
    TRY(stream_add(&query.program, query.body));
    return stored_evaluate(job, &query.program, (stream_request){0}, planes);
}

static educe_status flush(educe_job *job, hit_finder *finder, uint64_t decided) {
    uint64_t needed = finder->batch.decided = decided;
    TRY(finder->sink.take(job, finder->sink.context, &finder->batch, &needed));
    finder->batch.count = 0;
    if (finder->streaming)
        return sequence_reader_forget(job, finder->batch.reader, needed);
    return job_progress(job, "listing", decided, finder->planes.count);
}

/* Bit 0 of the plane is the place `first`. */
static educe_status take_places(educe_job *job, void *context, uint64_t first, size_t count,
                                const uint64_t *const *planes) {
    hit_finder *finder = context;
    match_batch *batch = &finder->batch;
    const stream_kernels *kernels = stream_kernels_for(job->kernels);
    for (size_t word = 0, words; word < bits_words(count); word += words) {
        if (batch->count > BATCH_PLACES / 3)
            TRY(flush(job, finder, first + 64 * word));
        words = MIN(bits_words(count) - word, (BATCH_PLACES - batch->count) / 64);
        batch->count += kernels->list(finder->places + batch->count, planes[0] + word, words,
                                      first + 64 * word);
    }
    while (batch->count && finder->places[batch->count - 1] >= first + count)
        batch->count--;
    return flush(job, finder, first + count);
}

static educe_status take_tuple(educe_job *job, void *context, const uint64_t *tuple, bool *stop) {
    (void)stop;
    hit_finder *finder = context;
    size_t arity = finder->batch.arity;
    uint64_t *places = finder->places + arity * finder->batch.count++;
    for (size_t i = 0; i < arity; i++)
        places[i] = sequence_place_of(finder->query->data, tuple[i]);
    return arity * (finder->batch.count + 1) > BATCH_PLACES ? flush(job, finder, places[0])
                                                            : EDUCE_OK;
}

static educe_status list_stored(educe_job *job, hit_finder *finder, const uint64_t *plane) {
    const educe_data *data = finder->query->data;
    uint64_t count = finder->planes.count;
    AUTO(tape_release) tape by_place = {.memory_words = tape_share(1)};
    if (sequence_is_rearranged(data)) {
        TRY(tape_append(job, &by_place, NULL, bits_words(count)));
        for (uint64_t at = 0; (at = bits_next(plane, at, count)) < count; at++)
            bits_set(by_place.words, sequence_place_of(data, at));
        plane = by_place.words;
    }
    if (finder->batch.arity == 1)
        return take_places(job, finder, 0, count, &plane);
    for (uint64_t at = 0; (at = bits_next(plane, at, count)) < count; at++)
        TRY(tuples_list(job, &finder->tuples, sequence_ordinal_at_place(data, at), take_tuple,
                        finder));
    finder->batch.decided = count;
    return EDUCE_OK;
}

static educe_status find_stored(educe_job *job, hit_finder *finder) {
    match_query *query = finder->query;
    stream_program *program = &query->program;
    const formula *firsts;
    TRY(tuples_plan(job, program, query->body, query->arity, &finder->tuples, &firsts));
    finder->tuples.in_file_order = sequence_is_rearranged(query->data);
    size_t output = program->outputs.count;
    TRY(stream_add(program, firsts));
    if (finder->sink.explain)
        TRY(explainer_new(job, program, query->body, &finder->batch.explainer));
    TRY(stored_evaluate(job, program, (stream_request){.map = true}, &finder->planes));
    TRY(sequence_reader_new(job, query->data, NULL, &finder->batch.reader));
    TRY(tuples_attach(job, &finder->tuples, &finder->planes));
    if (finder->sink.explain)
        TRY(explainer_attach(job, finder->batch.explainer, &finder->planes));
    return list_stored(job, finder, stored_plane(&finder->planes, output));
}

static educe_status find_streaming(educe_job *job, hit_finder *finder) {
    match_query *query = finder->query;
    TRY(stream_add(&query->program, query->body));
    TRY(sequence_reader_new(job, query->data, NULL, &finder->batch.reader));
    stream_request request = {.sink = {take_places, finder}, .reader = finder->batch.reader};
    return stream_run(job, &query->program, &request);
}

educe_status match_each(educe_job *job, match_query *query, match_sink sink) {
    AUTO(release_finder) hit_finder finder = {.query = query, .sink = sink};
    TRY(ALLOCATE(job, finder.places, BATCH_PLACES));
    finder.batch = (match_batch){.places = finder.places, .arity = query->arity};
    finder.streaming = query->arity == 1 && !sink.explain && !sequence_is_rearranged(query->data);
    TRY((finder.streaming ? find_streaming : find_stored)(job, &finder));
    finder.batch.last = true;
    return sink.take(job, sink.context, &finder.batch, &(uint64_t){0});
}
