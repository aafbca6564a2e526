/* Single positions in file order go to the sink during the pass. Tuples, explanations and
 * rearranged data need random access, so their planes are stored first. */
#include "rule/match/hits.h"

#include "rule/logic/rule_data.h"
#include "rule/match/shapes.h"
#include "rule/match/tuples.h"
#include "rule/sequence/reader.h"

enum {
    STRANDS = 2,
    BATCH_PLACES = 4096 /* few enough for the first cache */
};

typedef struct {
    match_query *query;
    match_sink sink;
    match_batch batch;
    uint64_t *places;
    uint32_t *track_of;
    bool streaming;

    stored_planes planes;
    tuple_lister tuples;
} hit_finder;

static void release_finder(hit_finder *finder) {
    sequence_reader_release(&finder->batch.reader);
    explainer_free(finder->batch.explainer);
    free(finder->places);
    free(finder->track_of);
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
    for (size_t i = 0; i < query->tracks.count && query->arity == 1; i++)
        TRY(VEC_PUSH(job, shapes, query->tracks.items[i].body));
    if (query->arity > 1)
        TRY(match_find_shapes(&query->store, query->body, query->arity, &shapes));
    if (!shapes.count)
        return match_count_tuples(job, query, total);
    for (size_t i = 0; i < shapes.count; i++)
        TRY(stream_add(&query->program, shapes.items[i]));
    bit_counter counter = {.plane_count = shapes.count};
    TRY(stream_run(job, &query->program,
                   &(stream_request){.sink = {.take = add_bits, .context = &counter}}));
    *total = counter.total;
    return EDUCE_OK;
}

educe_status match_plane(educe_job *job, const educe_rule *rule, educe_data *data,
                         stored_planes *planes) {
    AUTO(match_query_release) match_query query = {0};
    TRY(match_query_open(job, rule, data, NULL, NULL, &query));
    if (query.reopened) /* its ordinals would mean nothing to the caller */
        return rule_fail_unread_options(job, rule);
    if (query.arity > 1)
        return job_fail(job, EDUCE_BAD_INPUT, "this needs a rule with one instance variable");
    TRY(stream_add(&query.program, query.body));
    return stored_evaluate(job, &query.program, (stream_request){0}, planes);
}

static educe_status flush(educe_job *job, hit_finder *finder, uint64_t decided) {
    uint64_t needed = finder->batch.decided = MAX(decided, finder->batch.decided);
    TRY(finder->sink.take(job, finder->sink.context, &finder->batch, &needed));
    finder->batch.count = 0;
    if (finder->streaming)
        return sequence_reader_forget(job, finder->batch.reader, needed);
    return job_progress(job, "listing", decided, finder->planes.count);
}

/* The matches at one place come in the order of their tracks. */
static educe_status list_hits(educe_job *job, hit_finder *finder, uint64_t first, size_t count,
                              const uint64_t *const *planes) {
    match_batch *batch = &finder->batch;
    uint32_t tracks = (uint32_t)finder->query->tracks.count;
    for (size_t word = 0; word < bits_words(count); word++) {
        uint64_t any = 0;
        for (uint32_t track = 0; track < tracks; track++)
            any |= planes[track][word];
        for (any &= bits_low(count - 64 * word); any; any &= any - 1) {
            size_t at = 64 * word + (size_t)__builtin_ctzll(any);
            if (batch->count + STRANDS > BATCH_PLACES)
                TRY(flush(job, finder, first + at));
            for (uint32_t track = 0; track < tracks; track++)
                if (bits_get(planes[track], at)) {
                    finder->track_of[batch->count] = track;
                    finder->places[batch->count++] = first + at;
                }
        }
    }
    return flush(job, finder, first + count);
}

/* Bit 0 of each track's plane is the place `first`. A preview may have given some already. */
static educe_status take_places(educe_job *job, void *context, uint64_t first, size_t count,
                                const uint64_t *const *planes) {
    hit_finder *finder = context;
    match_batch *batch = &finder->batch;
    if (finder->query->has_hits)
        return list_hits(job, finder, first, count, planes);
    const stream_kernels *kernels = stream_kernels_for(job->kernels);
    size_t given = MIN(batch->decided - first, count), word = given / 64;
    if (given % 64) {
        uint64_t rest = planes[0][word] & ~bits_low(given % 64);
        batch->count = kernels->list(finder->places, &rest, 1, first + 64 * word++);
    }
    for (size_t words; word < bits_words(count); word += words) {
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

static educe_status preview_places(educe_job *job, void *context, uint64_t first, size_t count,
                                   size_t decided, const uint64_t *const *planes) {
    (void)count;
    hit_finder *finder = context;
    finder->batch.pauses = true;
    TRY(take_places(job, finder, first, decided, planes));
    finder->batch.pauses = false;
    return EDUCE_OK;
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

/* The planes of the tracks, which are the outputs from `first_output` on, by place. */
static educe_status order_by_place(educe_job *job, const hit_finder *finder, size_t first_output,
                                   tape *by_place, const uint64_t **planes) {
    const match_query *query = finder->query;
    uint64_t count = finder->planes.count;
    bool rearranged = sequence_is_rearranged(query->data);
    if (rearranged)
        TRY(tape_append(job, by_place, NULL, query->tracks.count * bits_words(count)));
    for (size_t track = 0; track < query->tracks.count; track++) {
        const uint64_t *plane = planes[track] = stored_plane(&finder->planes, first_output + track);
        if (!rearranged)
            continue;
        uint64_t *moved = by_place->words + track * bits_words(count);
        for (uint64_t at = 0, done = 0; (at = bits_next(plane, at, count)) < count; at++) {
            bits_set(moved, sequence_place_of(query->data, at));
            if (++done % BATCH_PLACES == 0)
                TRY(job_check(job));
        }
        planes[track] = moved;
    }
    return EDUCE_OK;
}

static educe_status list_stored(educe_job *job, hit_finder *finder, size_t first_output) {
    const educe_data *data = finder->query->data;
    uint64_t count = finder->planes.count;
    AUTO(tape_release) tape by_place = {.memory_words = tape_share(1)};
    AUTO_FREE const uint64_t **planes = NULL;
    TRY(ALLOCATE(job, planes, finder->query->tracks.count));
    TRY(order_by_place(job, finder, first_output, &by_place, planes));
    if (finder->batch.explainer)
        TRY(explainer_attach(job, finder->batch.explainer, &finder->planes));
    if (finder->batch.arity == 1)
        return take_places(job, finder, 0, count, planes);
    for (uint64_t at = 0; (at = bits_next(planes[0], at, count)) < count; at++)
        TRY(tuples_list(job, &finder->tuples, sequence_ordinal_at_place(data, at), take_tuple,
                        finder));
    finder->batch.decided = count;
    return EDUCE_OK;
}

static educe_status store(educe_job *job, void *context, uint64_t first, size_t count,
                          const uint64_t *const *planes) {
    return stored_put(job, &((hit_finder *)context)->planes, first, count, planes);
}

/* A witness may lie after its match, so matches are explained only when all that is known is. */
static educe_status preview_explained(educe_job *job, void *context, uint64_t first, size_t count,
                                      size_t decided, const uint64_t *const *planes) {
    hit_finder *finder = context;
    TRY(stored_put(job, &finder->planes, first, count, planes));
    const uint64_t *matches = stored_plane(&finder->planes, 0);
    if (bits_next(matches, finder->batch.decided, first + decided) < first + decided)
        TRY(explainer_attach(job, finder->batch.explainer, &finder->planes));
    return preview_places(job, finder, 0, first + count, first + decided, &matches);
}

static educe_status store_live(educe_job *job, hit_finder *finder) {
    match_query *query = finder->query;
    TRY(sequence_reader_new(job, query->data, NULL, &finder->batch.reader));
    TRY(stored_begin(job, &query->program, &finder->planes));
    stream_request request = {.sink = {store, finder, preview_explained},
                              .reader = finder->batch.reader,
                              .clocked = true};
    return stream_run(job, &query->program, &request);
}

static educe_status add_tracks(match_query *query) {
    for (size_t i = 0; i < query->tracks.count; i++)
        TRY(stream_add(&query->program, query->tracks.items[i].body));
    return EDUCE_OK;
}

static educe_status find_stored(educe_job *job, hit_finder *finder) {
    match_query *query = finder->query;
    stream_program *program = &query->program;
    program->lower.explains = finder->sink.explain;
    const formula *firsts;
    TRY(tuples_plan(job, program, query->body, query->arity, &finder->tuples, &firsts));
    finder->tuples.in_file_order = sequence_is_rearranged(query->data);
    size_t first_output = program->outputs.count;
    TRY(query->arity > 1 ? stream_add(program, firsts) : add_tracks(query));
    if (finder->sink.explain)
        TRY(explainer_new(job, query, &finder->batch.explainer));
    if (finder->sink.explain && stream_is_live(query->data) &&
        explainer_is_incremental(finder->batch.explainer)) {
        TRY(store_live(job, finder));
    } else {
        TRY(stored_evaluate(job, program, (stream_request){.map = true}, &finder->planes));
        TRY(sequence_reader_new(job, query->data, NULL, &finder->batch.reader));
    }
    TRY(tuples_attach(job, &finder->tuples, &finder->planes));
    return list_stored(job, finder, first_output);
}

static educe_status find_streaming(educe_job *job, hit_finder *finder) {
    match_query *query = finder->query;
    TRY(add_tracks(query));
    TRY(sequence_reader_new(job, query->data, NULL, &finder->batch.reader));
    stream_request request = {.sink = {take_places, finder, preview_places},
                              .reader = finder->batch.reader,
                              .clocked = true};
    return stream_run(job, &query->program, &request);
}

educe_status match_each(educe_job *job, match_query *query, match_sink sink) {
    AUTO(release_finder) hit_finder finder = {.query = query, .sink = sink};
    TRY(ALLOCATE(job, finder.places, BATCH_PLACES));
    if (query->has_hits)
        TRY(ALLOCATE(job, finder.track_of, BATCH_PLACES));
    finder.batch = (match_batch){.places = finder.places,
                                 .arity = query->arity,
                                 .query = query,
                                 .track_of = finder.track_of};
    finder.streaming = query->arity == 1 && !sink.explain && !sequence_is_rearranged(query->data);
    TRY((finder.streaming ? find_streaming : find_stored)(job, &finder));
    finder.batch.last = true;
    TRY(sink.take(job, sink.context, &finder.batch, &(uint64_t){0}));
    return stream_values_check(job, &query->program.values);
}
