#include "report/picks.h"

#include "rule/logic/rule.h"
#include "rule/match/hits.h"
#include "rule/sequence/reader.h"

enum {
    SHOWN_PICKS = 12,
    SHOWN_WITNESSES = 4,
    SHOWN_BYTES = 300,
    BYTES_OF_PIECES = 600
};

typedef struct {
    text_buffer *page;
    uint64_t total, passed, shown;
    vec_u64 witnesses;
} pick_table;

static void release_table(pick_table *table) {
    free(table->witnesses.items);
}

static educe_status add_place(educe_job *job, text_buffer *page, const match_batch *batch,
                              uint64_t place) {
    AUTO_FREE text_buffer position = {0};
    sequence_item item;
    TRY(sequence_read(job, batch->reader, place, &item));
    educe_position_write(batch->query->data, &item.position, text_writer(&position));
    TRY(text_finish(job, &position));
    text_add_string(page, "<code>");
    report_add_string(page, position.bytes);
    text_add_string(page, ": ");
    report_add_text(page, item.text.bytes, MIN(item.text.size, SHOWN_BYTES));
    text_format(page, "%s</code><br>", item.text.size > SHOWN_BYTES ? "…" : "");
    return EDUCE_OK;
}

static educe_status add_pick(educe_job *job, pick_table *table, const match_batch *batch,
                             size_t match) {
    uint64_t place = batch->places[match];
    size_t reasons = 0;
    text_add_string(table->page, "<tr><td>");
    TRY(add_place(job, table->page, batch, place));
    text_add_string(table->page, "<td>");
    for (size_t i = 0; i < batch->query->cases.count; i++)
        if (explain_case_holds(batch->explainer, &batch->query->cases.items[i], place) && ++reasons)
            report_add_element(table->page, "div", batch->query->cases.items[i].name);
    TRY(explain_match(job, batch->explainer, match_track_of(batch, match), place,
                      &table->witnesses));
    for (size_t i = 0; i < table->witnesses.count && reasons < SHOWN_WITNESSES; i++)
        if (table->witnesses.items[i] != place && ++reasons)
            TRY(add_place(job, table->page, batch, table->witnesses.items[i]));
    text_add_string(table->page,
                    reasons ? "\n" : "<span class=\"note\">what stands there</span>\n");
    return EDUCE_OK;
}

static educe_status take_picks(educe_job *job, void *context, const match_batch *batch,
                               uint64_t *needed) {
    pick_table *table = context;
    *needed = 0; /* a witness may lie anywhere */
    for (size_t i = 0; i < batch->count; i++, table->passed++)
        if (table->passed >= table->shown * table->total / MIN(table->total, SHOWN_PICKS) &&
            ++table->shown)
            TRY(add_pick(job, table, batch, i));
    return EDUCE_OK;
}

educe_status report_add_picks(educe_job *job, text_buffer *page, const educe_rule *rule,
                              educe_data *data, uint64_t total) {
    AUTO(release_table) pick_table table = {page, .total = total};
    AUTO(match_query_release) match_query query = {0};
    if (!total)
        return EDUCE_OK;
    report_add_element(page, "h2", "What it picks");
    text_add_string(page, "<table><tr><th>Position<th>Because of\n");
    TRY(match_query_open(job, rule, data, NULL, &(educe_match_style){.explain = true}, &query));
    TRY(match_each(job, &query, (match_sink){take_picks, &table, .explain = true}));
    text_add_string(page, "</table>\n");
    return EDUCE_OK;
}

static bool keep_start(void *kept, const char *bytes, size_t size) {
    text_buffer *text = kept;
    text_add(text, bytes, MIN(size, BYTES_OF_PIECES - text->size));
    return true;
}

educe_status report_add_pieces(educe_job *job, text_buffer *page, const educe_rule *rule,
                               educe_data *data) {
    AUTO_FREE text_buffer pieces = {0};
    TRY(educe_match_write(job, rule, data, NULL, &(educe_match_style){.form = EDUCE_MATCH_EXTRACT},
                          (educe_writer){keep_start, &pieces}, NULL));
    TRY(text_finish(job, &pieces));
    char *last_end = strrchr(pieces.bytes, '\n');
    if (last_end)
        *last_end = '\0';
    report_add_element(page, "h2", "The first lines and their pieces");
    report_add_element(page, "pre", pieces.bytes);
    return EDUCE_OK;
}
