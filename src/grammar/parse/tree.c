/* Writes a parse tree from the links that the items left. A history runs backwards, so walking one
 * pushes the parts of a node onto a stack in just the order in which they come off it. */
#include "grammar/parse/chart.h"
#include "grammar/text/quote.h"

enum {
    MAX_TREE_SIZE = 1 << 30
};

typedef struct {
    const char *sign;    /* written as it is; otherwise */
    uint32_t history;    /* a node, or else */
    uint32_t start, end; /* a stretch of the input */
} tree_part;

typedef struct {
    educe_job *job;
    const chart *work;
    VEC(tree_part) parts;
} tree_writer;

static void writer_release(tree_writer *writer) {
    free(writer->parts.items);
}

static educe_status push_sign(tree_writer *writer, const char *sign) {
    return VEC_PUSH(writer->job, writer->parts, (tree_part){.sign = sign});
}

/* The tokens of a lambda term say nothing to a reader. */
static educe_status push_stretch(tree_writer *writer, uint32_t start, uint32_t end) {
    if (start == end || writer->work->tables.grammar->letters.unit == EDUCE_GRAMMAR_LAMBDA)
        return EDUCE_OK;
    return VEC_PUSH(writer->job, writer->parts, (tree_part){.start = start, .end = end});
}

static educe_status push_lines(tree_writer *writer, uint32_t history) {
    const chart_link *links = writer->work->links.items;
    uint32_t start = links[history].start, end = links[history].end;
    for (uint32_t at = links[history].previous; at; at = links[at].previous) {
        if (links[at].kind == LINK_MARK)
            continue;
        bool is_child = links[at].kind == LINK_CHILD;
        TRY(push_stretch(writer, is_child ? links[at].end : start, end));
        end = is_child ? links[at].start : links[at].end;
        if (is_child && links[at].child)
            TRY(VEC_PUSH(writer->job, writer->parts, (tree_part){.history = links[at].child}));
        if (is_child)
            continue;
        start = links[at].start;
        if (writer->work->tables.grammar->letters.unit != EDUCE_GRAMMAR_LAMBDA)
            TRY(push_sign(writer, ","));
    }
    return push_stretch(writer, start, end);
}

/* A group's parts go straight into its parent, a token has only its text, and gaps are left out. */
static educe_status open_node(tree_writer *writer, uint32_t history, text_buffer *text) {
    const parse_tables *tables = &writer->work->tables;
    const chart_link *links = writer->work->links.items;
    bool is_conjunction = links[history].kind == LINK_CONJUNCT;
    const chart_link *line_end = &links[is_conjunction ? links[history].child : history];
    uint32_t number = tables->slots.items[line_end->child].nonterminal;
    const grammar_nonterminal *nonterminal = &tables->grammar->nonterminals.items[number];
    if (number == tables->gap)
        return EDUCE_OK;
    if (nonterminal->name) {
        text_format(text, " (%s", nonterminal->name);
        TRY(push_sign(writer, ")"));
    }
    if (nonterminal->lexical && nonterminal->dimension == 1)
        return push_stretch(writer, line_end->start, line_end->end);
    if (!is_conjunction)
        return push_lines(writer, history);
    for (uint32_t at = history; at; at = links[at].previous) {
        TRY(push_lines(writer, links[at].child));
        TRY(push_sign(writer, links[at].previous ? " &" : ""));
    }
    return EDUCE_OK;
}

educe_status chart_write_tree(educe_job *job, const chart *work, text_buffer *text) {
    AUTO(writer_release) tree_writer writer = {.job = job, .work = work};
    TRY(push_lines(&writer, work->details.items[ROOT_CALL].history));
    while (writer.parts.count) {
        tree_part part = writer.parts.items[--writer.parts.count];
        if (part.sign) {
            text_add_string(text, part.sign);
        } else if (part.history) {
            TRY(open_node(&writer, part.history, text));
        } else {
            text_add_char(text, ' ');
            quote_tokens(&work->tables.grammar->letters, work->tokens + part.start,
                         part.end - part.start, text);
        }
        TRY(text_finish(job, text));
        if (text->size > MAX_TREE_SIZE)
            return job_fail(job, EDUCE_LIMIT, "the parse tree is larger than 1 GiB");
    }
    TRY(text_finish(job, text));
    if (text->size)
        memmove(text->bytes, text->bytes + 1, text->size--); /* the first part's space */
    return EDUCE_OK;
}
