/* What a rule extracts: runs of characters, each with the number of its line. */
#include "rule/match/printer.h"

static educe_status add_piece(educe_job *job, match_printer *printer, size_t file, uint64_t line,
                              sequence_text piece) {
    if (educe_data_file_count(printer->data) > 1) {
        const char *name = educe_data_file_name(printer->data, file);
        printer_add_field(printer, name, strlen(name));
        text_add_char(&printer->out, ':');
    }
    printer_add_number(printer, line);
    text_add_char(&printer->out, '\t');
    printer_add_text(printer, piece.bytes, piece.size);
    return printer_end_line(job, printer);
}

educe_status match_print_pieces(educe_job *job, match_printer *printer, const match_batch *batch,
                                place_range run) {
    sequence_item first;
    TRY(sequence_read(job, batch->reader, run.begin, &first));
    text_buffer *letters = &printer->letters;
    letters->size = 0;
    TRY(sequence_read_letters(job, batch->reader, run.begin, run.end - run.begin, letters));
    TRY(text_finish(job, letters));
    uint64_t line = first.line;
    for (size_t at = 0; at < letters->size; line++) {
        const char *start = letters->bytes + at, *end = memchr(start, '\n', letters->size - at);
        size_t size = end ? (size_t)(end - start) : letters->size - at;
        at += size + 1;
        size -= size && start[size - 1] == '\r';
        if (size)
            TRY(add_piece(job, printer, first.position.file, line, (sequence_text){start, size}));
    }
    return EDUCE_OK;
}
