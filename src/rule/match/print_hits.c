/* Intervals from several tracks, in the order of their starts. */
#include "rule/match/printer.h"

/* A match joins the run of its track that ends before it, unless each is to stand alone. */
static educe_status queue_matches(educe_job *job, match_printer *printer,
                                  const match_batch *batch) {
    __typeof__(printer->track_runs) *queue = &printer->track_runs;
    TRY(VEC_RESERVE(job, *queue, queue->count + batch->count));
    bool joins = !printer->each_hit && !batch->explainer;
    track_run *last[2] = {NULL, NULL}; /* of each strand */
    for (size_t i = 0; i < queue->count && joins; i++)
        last[queue->items[i].track->reversed] = &queue->items[i];
    for (size_t i = 0; i < batch->count; i++) {
        const match_track *track = match_track_of(batch, i);
        uint64_t place = batch->places[i];
        track_run **run = &last[track->reversed];
        if (joins && *run && (*run)->range.end == place) {
            (*run)->range.end++;
        } else {
            *run = &queue->items[queue->count++];
            **run = (track_run){{place, place + track->length}, track};
        }
    }
    return EDUCE_OK;
}

/* A hit lies in one record, so the number of its first place says it all. */
static educe_status add_bed_hits(educe_job *job, match_printer *printer, const match_batch *batch) {
    educe_match_batch numbered;
    TRY(match_number(job, &printer->numbering, batch, &numbered));
    for (size_t r = 0, i = 0; r < numbered.run_count; r++) {
        const educe_match_run *run = &numbered.runs[r];
        const char *name =
            run->record ? run->record : educe_data_file_name(printer->data, run->file);
        for (size_t size = strlen(name); i < run->end; i++) {
            printer_add_field(printer, name, size);
            text_add_char(&printer->out, '\t');
            printer_add_number(printer, numbered.numbers[i] - 1);
            text_add_char(&printer->out, '\t');
            printer_add_number(printer, numbered.numbers[i] - 1 + numbered.hits[i].length);
            if (printer->unit == EDUCE_UNIT_BASE)
                text_add(&printer->out, numbered.hits[i].reverse_strand ? "\t.\t0\t-" : "\t.\t0\t+",
                         6);
            TRY(printer_end_line(job, printer));
        }
    }
    return EDUCE_OK;
}

educe_status match_print_hits(educe_job *job, match_printer *printer, const match_batch *batch) {
    if (printer->each_hit && printer->style.form == EDUCE_MATCH_BED)
        return add_bed_hits(job, printer, batch);
    TRY(queue_matches(job, printer, batch));
    track_run *runs = printer->track_runs.items;
    size_t count = printer->track_runs.count, done = 0;
    uint64_t context = MAX(printer->style.before, printer->style.after);
    for (; done < count && (batch->last || runs[done].range.end + context < batch->decided);
         done++) {
        printer->track = runs[done].track;
        TRY(match_print_run(job, printer, batch, runs[done].range));
    }
    if (done < count) {
        printer->needed = runs[done].range.begin;
        memmove(runs, runs + done, (count - done) * sizeof *runs);
    }
    printer->track_runs.count = count - done;
    printer->needed -= MIN(printer->needed, context);
    return EDUCE_OK;
}
