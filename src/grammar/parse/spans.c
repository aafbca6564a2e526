/* Reads spans off the links that a chart for trees leaves, as tree.c reads text. */
#include "grammar/parse/spans.h"

#include "grammar/parse/chart.h"

/* A node to open, or if `history` is 0 a span to close. */
typedef struct {
    uint32_t history, span;
} span_task;

struct span_parser {
    chart chart;
    VEC(span_task) tasks;
};

void parse_outline_release(parse_outline *outline) {
    free(outline->tokens.items);
    free(outline->spans.items);
}

void span_parser_release(span_parser **parser) {
    if (!*parser)
        return;
    chart_release(&(*parser)->chart);
    free((*parser)->tasks.items);
    free(TAKE(*parser));
}

educe_status span_parser_new(educe_job *job, const educe_grammar *grammar, span_parser **out) {
    AUTO(span_parser_release) span_parser *parser = NULL;
    TRY(ALLOCATE(job, parser, 1));
    TRY(chart_init(job, &parser->chart, grammar, true));
    *out = TAKE(parser);
    return EDUCE_OK;
}

static educe_status push_children(educe_job *job, span_parser *parser, uint32_t history) {
    const chart_link *links = parser->chart.links.items;
    for (uint32_t at = links[history].previous; at; at = links[at].previous)
        if (links[at].kind == LINK_CHILD && links[at].child)
            TRY(VEC_PUSH(job, parser->tasks, (span_task){.history = links[at].child}));
    return EDUCE_OK;
}

/* Of a conjunction it follows one conjunct. */
static educe_status open_node(educe_job *job, span_parser *parser, uint32_t history,
                              parse_outline *outline) {
    const parse_tables *tables = &parser->chart.tables;
    const chart_link *links = parser->chart.links.items;
    history = links[history].kind == LINK_CONJUNCT ? links[history].child : history;
    parse_span span = {tables->slots.items[links[history].child].nonterminal, links[history].start,
                       links[history].end, 0};
    const grammar_nonterminal *node = &tables->grammar->nonterminals.items[span.nonterminal];
    if (span.nonterminal == tables->gap)
        return EDUCE_OK;
    if (node->dimension == 1) {
        TRY(VEC_PUSH(job, parser->tasks, (span_task){.span = outline->spans.count}));
        TRY(VEC_PUSH(job, outline->spans, span));
    }
    bool is_closed = node->lexical && span.end - span.start < outline->tokens.count;
    return is_closed ? EDUCE_OK : push_children(job, parser, history);
}

educe_status span_parser_run(educe_job *job, span_parser *parser, const uint32_t *tokens,
                             size_t count, parse_outline *outline) {
    bool accepted = false;
    outline->tokens.count = outline->spans.count = parser->tasks.count = 0;
    TRY(VEC_APPEND(job, outline->tokens, tokens, count));
    TRY(chart_run(job, &parser->chart, tokens, count, &accepted));
    if (accepted)
        TRY(push_children(job, parser, parser->chart.details.items[ROOT_CALL].history));
    while (parser->tasks.count) {
        span_task task = parser->tasks.items[--parser->tasks.count];
        if (task.history)
            TRY(open_node(job, parser, task.history, outline));
        else
            outline->spans.items[task.span].inner = outline->spans.count - task.span - 1;
    }
    return EDUCE_OK;
}
