/* Reads spans off the links that a chart for trees leaves, as tree.c reads text. */
#include "grammar/parse/spans.h"

#include "grammar/lens/indent.h"
#include "grammar/parse/chart.h"

typedef enum {
    TASK_NODE,
    TASK_HIDDEN_NODE, /* only its marks are wanted */
    TASK_MARK,
    TASK_CLOSE
} task_kind;

typedef struct {
    task_kind kind;
    uint32_t link, span;
} span_task;

struct span_parser {
    chart chart;
    indent_coder lines;
    VEC(span_task) tasks;
    bool has_marks;
    size_t copied; /* tokens of the input that the outline has, or has a mark for */
};

void parse_outline_release(parse_outline *outline) {
    free(outline->tokens.items);
    free(outline->spans.items);
}

void span_parser_release(span_parser **parser) {
    if (!*parser)
        return;
    chart_release(&(*parser)->chart);
    indent_coder_release(&(*parser)->lines);
    free((*parser)->tasks.items);
    free(TAKE(*parser));
}

educe_status span_parser_new(educe_job *job, const educe_grammar *grammar, span_parser **out) {
    AUTO(span_parser_release) span_parser *parser = NULL;
    TRY(ALLOCATE(job, parser, 1));
    TRY(chart_init(job, &parser->chart, grammar, true));
    parser->has_marks = marks_have_spans(&grammar->letters.lenses);
    *out = TAKE(parser);
    return EDUCE_OK;
}

static educe_status push_children(educe_job *job, span_parser *parser, uint32_t history,
                                  task_kind kind) {
    const chart_link *links = parser->chart.links.items;
    for (uint32_t at = links[history].previous; at; at = links[at].previous) {
        if (links[at].kind == LINK_MARK)
            TRY(VEC_PUSH(job, parser->tasks, (span_task){TASK_MARK, .link = at}));
        else if (links[at].kind == LINK_CHILD && links[at].child)
            TRY(VEC_PUSH(job, parser->tasks, (span_task){kind, .link = links[at].child}));
    }
    return EDUCE_OK;
}

/* Turns a place in the input into one in the outline. Where there are marks, places only grow. */
static educe_status reach(educe_job *job, span_parser *parser, parse_outline *outline,
                          uint32_t *place) {
    if (*place > parser->copied)
        TRY(VEC_APPEND(job, outline->tokens, parser->chart.tokens + parser->copied,
                       *place - parser->copied));
    parser->copied = MAX(parser->copied, *place);
    *place = parser->has_marks ? outline->tokens.count : *place;
    return EDUCE_OK;
}

/* Of a conjunction it follows one conjunct. */
static educe_status open_node(educe_job *job, span_parser *parser, span_task task,
                              parse_outline *outline) {
    const parse_tables *tables = &parser->chart.tables;
    const chart_link *links = parser->chart.links.items;
    uint32_t history = links[task.link].kind == LINK_CONJUNCT ? links[task.link].child : task.link;
    parse_span span = {tables->slots.items[links[history].child].nonterminal, links[history].start,
                       links[history].end, 0};
    const grammar_nonterminal *node = &tables->grammar->nonterminals.items[span.nonterminal];
    bool is_hidden = task.kind == TASK_HIDDEN_NODE || span.nonterminal == tables->gap;
    bool is_closed = is_hidden || (node->lexical && span.end - span.start < parser->chart.count);
    if (!is_hidden && node->dimension == 1) {
        TRY(reach(job, parser, outline, &span.start));
        TRY(VEC_PUSH(job, parser->tasks, (span_task){TASK_CLOSE, .span = outline->spans.count}));
        TRY(VEC_PUSH(job, outline->spans, span));
    }
    if (is_closed && !parser->has_marks)
        return EDUCE_OK;
    return push_children(job, parser, history, is_closed ? TASK_HIDDEN_NODE : TASK_NODE);
}

static educe_status run_task(educe_job *job, span_parser *parser, span_task task,
                             parse_outline *outline) {
    if (task.kind == TASK_CLOSE) {
        parse_span *span = &outline->spans.items[task.span];
        span->inner = outline->spans.count - task.span - 1;
        return reach(job, parser, outline, &span->end);
    }
    if (task.kind != TASK_MARK)
        return open_node(job, parser, task, outline);
    chart_link mark = parser->chart.links.items[task.link];
    TRY(reach(job, parser, outline, &mark.start));
    parser->copied = mark.end;
    return VEC_PUSH(job, outline->tokens, mark.child);
}

educe_status span_parser_run(educe_job *job, span_parser *parser, const uint32_t *tokens,
                             size_t count, parse_outline *outline) {
    const indentation *indent = &parser->chart.tables.grammar->letters.lenses.indent;
    bool accepted = false;
    outline->tokens.count = outline->spans.count = parser->tasks.count = parser->copied = 0;
    if (indent->is_on) {
        TRY(indent_encode(job, &parser->lines, indent, tokens, count));
        tokens = parser->lines.core.items;
        count = parser->lines.core.count;
    }
    TRY(chart_run(job, &parser->chart, tokens, count, &accepted));
    if (accepted)
        TRY(push_children(job, parser, parser->chart.details.items[ROOT_CALL].history, TASK_NODE));
    while (parser->tasks.count)
        TRY(run_task(job, parser, parser->tasks.items[--parser->tasks.count], outline));
    return EDUCE_OK;
}
