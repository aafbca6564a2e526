/* The public calls of educe/match.h. */
#include "rule/match/printer.h"

#include <inttypes.h>

/* More context than this is all of any data, and sums with it cannot overflow. */
#define MOST_CONTEXT (UINT64_MAX / 4)

enum {
    FEW_MATCHES = 32 /* in a batch: somebody may be waiting for them */
};

educe_status educe_match_count(educe_job *job, const educe_rule *rule, educe_data *data,
                               const educe_match_options *options, uint64_t *count) {
    AUTO(match_query_release) match_query query = {0};
    match_total total;
    TRY(match_query_open(job, rule, data, options, NULL, &query));
    TRY(match_count(job, &query, &total));
    if (total > UINT64_MAX)
        return job_fail(job, EDUCE_LIMIT, "there are about %.3g matches, too many for 64 bits",
                        (double)total);
    *count = (uint64_t)total;
    return EDUCE_OK;
}

typedef struct {
    educe_match_fn receive;
    void *user;
    match_numbering numbering;
} receiver;

static void release_receiver(receiver *caller) {
    match_numbering_release(&caller->numbering);
}

static educe_status hand_over(educe_job *job, void *context, const match_batch *batch,
                              uint64_t *needed) {
    (void)needed;
    receiver *caller = context;
    educe_match_batch numbered;
    TRY(match_number(job, &caller->numbering, batch, &numbered));
    if (numbered.count && !caller->receive(caller->user, &numbered))
        return job_fail(job, EDUCE_CANCELLED, "cancelled");
    return EDUCE_OK;
}

educe_status educe_match_positions(educe_job *job, const educe_rule *rule, educe_data *data,
                                   const educe_match_options *options, educe_match_fn receive,
                                   void *user) {
    AUTO(match_query_release) match_query query = {0};
    AUTO(release_receiver) receiver caller = {.receive = receive, .user = user};
    TRY(match_query_open(job, rule, data, options, NULL, &query));
    TRY(match_query_go_live(job, &query, false));
    return match_each(job, &query, (match_sink){.take = hand_over, .context = &caller});
}

static educe_status check_style(educe_job *job, const educe_match_style *style,
                                const match_query *query) {
    bool tuples = query->arity > 1;
    educe_unit unit = educe_data_get_unit(query->data);
    educe_match_form form = style->form;
    bool context = style->before || style->after;
    const char *fault = NULL;
    if ((unsigned)form > EDUCE_MATCH_EXTRACT)
        fault = "there is no such output form";
    else if (tuples && (form == EDUCE_MATCH_BED || form == EDUCE_MATCH_TABLE))
        fault = "BED and tables need a rule with one instance variable";
    else if (tuples && (style->explain || context))
        fault = "explanations and context need a rule with one instance variable";
    else if (style->explain && form != EDUCE_MATCH_TEXT && form != EDUCE_MATCH_JSON_LINES)
        fault = "explanations go only with the default output or with JSON Lines";
    else if (context && form != EDUCE_MATCH_TEXT)
        fault = "context goes only with the default output";
    else if (style->fields && form != EDUCE_MATCH_TEXT && form != EDUCE_MATCH_JSON_LINES)
        fault = "fields are printed only in the default output or in JSON Lines";
    else if (style->fields && unit != EDUCE_UNIT_LINE && unit != EDUCE_UNIT_ROW)
        fault = "only lines and rows have fields to print";
    else if (query->has_hits && (form == EDUCE_MATCH_TABLE || form == EDUCE_MATCH_EXTRACT))
        fault = "strands and hits go with neither a table nor extraction";
    else if (form == EDUCE_MATCH_EXTRACT && (tuples || unit != EDUCE_UNIT_CHAR))
        fault = "extraction needs a rule with one instance variable, and the unit char";
    return fault ? job_fail(job, EDUCE_BAD_INPUT, "%s", fault) : EDUCE_OK;
}

static match_form *choose_form(const match_printer *printer, size_t arity) {
    switch (printer->style.form) {
    case EDUCE_MATCH_POSITIONS:
        return match_print_positions;
    case EDUCE_MATCH_TABLE:
        return match_print_table;
    case EDUCE_MATCH_JSON_LINES:
        return match_print_json_lines;
    case EDUCE_MATCH_JSON:
        return match_print_json;
    default:
        if (printer->has_hits)
            return match_print_hits;
        if (printer->style.form != EDUCE_MATCH_TEXT)
            return match_print_intervals;
        return arity > 1                    ? match_print_tuples
               : printer_has_lines(printer) ? match_print_lines
                                            : match_print_intervals;
    }
}

static educe_status print_batch(educe_job *job, void *context, const match_batch *batch,
                                uint64_t *needed) {
    match_printer *printer = context;
    printer->needed = *needed;
    TRY(choose_form(printer, batch->arity)(job, printer, batch));
    *needed = printer->needed;
    printer->matches += batch->count;
    bool awaited = printer->style.printable || batch->pauses || batch->last;
    return printer_flush(job, printer, awaited || batch->count < FEW_MATCHES);
}

static educe_status print_count(educe_job *job, match_query *query, match_printer *printer) {
    match_total total;
    TRY(match_count(job, query, &total));
    printer->matches = total > 0;
    char digits[40] = {0}, *first = digits + sizeof digits - 1;
    do {
        *--first = (char)('0' + total % 10);
    } while (total /= 10);
    text_format(&printer->out,
                printer->style.form == EDUCE_MATCH_COUNT ? "%s\n" : "{\"count\": %s}\n", first);
    return EDUCE_OK;
}

static educe_status print_matches(educe_job *job, match_query *query, match_printer *printer) {
    educe_match_form form = printer->style.form;
    TRY(speller_make_tails(job, &printer->tails));
    printer->numbers.tails = printer->tails;
    if (printer->style.fields)
        TRY(printer_find_fields(job, printer));
    if (form == EDUCE_MATCH_TABLE)
        TRY(match_print_table_header(job, printer));
    if (form == EDUCE_MATCH_JSON)
        text_add_string(&printer->out, "{\"positions\": [");
    TRY(match_each(job, query, (match_sink){print_batch, printer, printer->style.explain}));
    if (form == EDUCE_MATCH_JSON)
        text_format(&printer->out, "], \"count\": %" PRIu64 "}\n", printer->matches);
    return EDUCE_OK;
}

/* Such a letter can occur in the data, so it is no error. */
static void notice_literal_codes(educe_job *job, const educe_rule *rule) {
    for (size_t i = 0; i < rule->store.nodes.count; i++) {
        const formula *node = rule->store.nodes.items[i];
        if (node->kind == FORMULA_STARTS &&
            strspn(node->test->text, "ACGTacgt") < node->test->size) {
            job_notice(job,
                       "%s:%u:%u: `starts` takes each letter as it stands; `starts like` reads "
                       "IUPAC codes, and U as T",
                       rule->source, node->place.line, node->place.column);
            return;
        }
    }
}

educe_status educe_match_write(educe_job *job, const educe_rule *rule, educe_data *data,
                               const educe_match_options *options, const educe_match_style *style,
                               educe_writer writer, bool *found) {
    AUTO(match_query_release) match_query query = {0};
    TRY(match_query_open(job, rule, data, options, style, &query));
    educe_match_form form = style ? style->form : EDUCE_MATCH_TEXT;
    bool counts = form == EDUCE_MATCH_COUNT || form == EDUCE_MATCH_JSON_COUNT;
    if (!counts)
        TRY(match_query_go_live(job, &query, style && style->explain));
    AUTO(printer_release)
    match_printer printer = {.data = query.data,
                             .unit = educe_data_get_unit(query.data),
                             .track = query.tracks.items,
                             .has_hits = query.has_hits,
                             .each_hit = options && options->each_hit,
                             .style = style ? *style : (educe_match_style){0},
                             .writer = writer};
    educe_match_style *chosen = &printer.style;
    TRY(check_style(job, chosen, &query));
    chosen->before = MIN(chosen->before, MOST_CONTEXT);
    chosen->after = MIN(chosen->after, MOST_CONTEXT);
    chosen->numbered |= chosen->explain || rule->instance_count > 1;
    TRY((counts ? print_count : print_matches)(job, &query, &printer));
    if (!printer.matches && printer.unit == EDUCE_UNIT_BASE)
        notice_literal_codes(job, rule);
    if (found)
        *found = printer.matches > 0;
    return printer_flush(job, &printer, true);
}
