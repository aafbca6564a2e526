/* Numbers never grow more slowly than places within a file and record, and start again with the
 * next one. So if the two ends of a batch differ equally in both, nothing between them need be
 * read. */
#include "rule/match/numbering.h"

#include "rule/sequence/reader.h"

enum {
    FEW = 8
};

static bool same_record(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Lets the runs reach up to the entry `end`, which lies with this position. */
static educe_status extend_runs(educe_job *job, match_numbering *numbering,
                                const educe_position *position, size_t end) {
    educe_match_run *last =
        numbering->runs.count ? &numbering->runs.items[numbering->runs.count - 1] : NULL;
    if (last && last->file == position->file && same_record(last->record, position->record)) {
        last->end = end;
        return EDUCE_OK;
    }
    char *name = NULL;
    if (position->record)
        TRY(ARENA_DUPLICATE(job, &numbering->names, name, position->record,
                            strlen(position->record)));
    return VEC_PUSH(job, numbering->runs, (educe_match_run){end, position->file, name});
}

static educe_status number_by_ends(educe_job *job, match_numbering *numbering,
                                   const match_batch *batch) {
    const uint64_t *places = batch->places;
    size_t count = numbering->numbers.count;
    uint64_t low = places[0], high = places[count - 1];
    for (size_t i = 0; i < count && batch->arity > 1; i++) {
        low = MIN(low, places[i]);
        high = MAX(high, places[i]);
    }
    sequence_item first, last;
    TRY(sequence_read(job, batch->reader, low, &first));
    TRY(sequence_read(job, batch->reader, high, &last));
    uint64_t excess = first.position.number - low;
    if (first.position.file != last.position.file || last.position.number - high != excess)
        return EDUCE_OK;
    stream_kernels_for(job->kernels)->add(numbering->numbers.items, places, excess, count);
    return extend_runs(job, numbering, &last.position, count);
}

educe_status match_number(educe_job *job, match_numbering *numbering, const match_batch *batch,
                          educe_match_batch *out) {
    size_t count = batch->count * batch->arity;
    TRY(VEC_RESERVE(job, numbering->numbers, count));
    numbering->numbers.count = count;
    numbering->runs.count = 0;
    arena_release(&numbering->names);
    numbering->names = (arena){0};
    if (count > FEW)
        TRY(number_by_ends(job, numbering, batch));
    for (size_t i = numbering->runs.count ? count : 0; i < count; i++) {
        sequence_item item;
        TRY(sequence_read(job, batch->reader, batch->places[i], &item));
        numbering->numbers.items[i] = item.position.number;
        TRY(extend_runs(job, numbering, &item.position, i + 1));
    }
    TRY(VEC_RESERVE(job, numbering->hits, batch->track_of ? count : 0));
    for (size_t i = 0; i < count && batch->track_of; i++) {
        const match_track *track = match_track_of(batch, i);
        numbering->hits.items[i] = (educe_match_hit){track->length, track->reversed};
    }
    *out = (educe_match_batch){
        batch->count,          batch->arity,          numbering->numbers.items, batch->places,
        numbering->runs.items, numbering->runs.count, numbering->hits.items};
    return EDUCE_OK;
}

void match_numbering_release(match_numbering *numbering) {
    free(numbering->numbers.items);
    free(numbering->runs.items);
    free(numbering->hits.items);
    arena_release(&numbering->names);
}
