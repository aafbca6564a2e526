/* The chart behind its two faces: token strings for the library, and inputs for its users. */
#include "grammar/parse/parser.h"

#include "base/parallel.h"
#include "grammar/lens/indent.h"
#include "grammar/lower/lower.h"
#include "grammar/parse/chart.h"
#include "grammar/text/plan.h"
#include "grammar/text/quote.h"

enum {
    TASK_BYTES = 2048, /* of input, which is worth handing to a thread */
    MOST_EXPECTED = 8,
    LONGEST_EXPECTED = 120,
    LONGEST_LITERAL = 24
};

struct grammar_parser {
    chart chart;
    vec_u32 named;      /* a lambda term, as the chart reads it */
    indent_coder lines; /* the same for indented text */
};

struct educe_checker {
    const educe_grammar *grammar;
    grammar_parser *plain, *for_trees; /* the second is made when first needed */
    vec_u32 tokens;
    VEC(educe_checker *) helpers; /* for the other threads, when first needed */
};

void grammar_parser_release(grammar_parser **parser) {
    if (!*parser)
        return;
    chart_release(&(*parser)->chart);
    free((*parser)->named.items);
    indent_coder_release(&(*parser)->lines);
    free(TAKE(*parser));
}

static educe_status new_parser(educe_job *job, const educe_grammar *grammar, bool for_trees,
                               grammar_parser **out) {
    AUTO(grammar_parser_release) grammar_parser *parser = NULL;
    TRY(ALLOCATE(job, parser, 1));
    TRY(chart_init(job, &parser->chart, grammar, for_trees));
    *out = TAKE(parser);
    return EDUCE_OK;
}

educe_status grammar_parser_new(educe_job *job, const educe_grammar *grammar,
                                grammar_parser **out) {
    return new_parser(job, grammar, false, out);
}

/* Only a rejection needs to know where in the text the core's tokens stand. */
static educe_status accepts_indented(educe_job *job, grammar_parser *parser, const uint32_t *tokens,
                                     size_t count, bool *accepted) {
    const indentation *indent = &parser->chart.tables.grammar->letters.lenses.indent;
    indent_coder *lines = &parser->lines;
    lines->keeps_origins = false;
    TRY(indent_encode(job, lines, indent, tokens, count));
    TRY(chart_run(job, &parser->chart, lines->core.items, lines->core.count, accepted));
    if (*accepted)
        return EDUCE_OK;
    lines->keeps_origins = true;
    TRY(indent_encode(job, lines, indent, tokens, count));
    return VEC_PUSH(job, lines->origins, (uint32_t)count);
}

educe_status grammar_parser_accepts(educe_job *job, grammar_parser *parser, const uint32_t *tokens,
                                    size_t count, bool *accepted) {
    const alphabet *letters = &parser->chart.tables.grammar->letters;
    if (letters->lenses.indent.is_on)
        return accepts_indented(job, parser, tokens, count, accepted);
    if (letters->unit != EDUCE_GRAMMAR_LAMBDA)
        return chart_run(job, &parser->chart, tokens, count, accepted);
    parser->named.count = 0;
    TRY(lambda_name_variables(job, tokens, count, &parser->named));
    return chart_run(job, &parser->chart, parser->named.items, parser->named.count, accepted);
}

size_t grammar_parser_reached(const grammar_parser *parser) {
    const chart *work = &parser->chart;
    size_t reached = work->position;
    if (parser->lines.origins.count)
        return parser->lines.origins.items[reached];
    for (size_t i = 1; parser->named.count && i < work->position; i++)
        reached -= work->tokens[i - 1] == TOKEN_LAMBDA;
    return reached;
}

void grammar_checker_release(educe_checker **checker) {
    educe_checker_free(*checker);
}

void educe_checker_free(educe_checker *checker) {
    if (!checker)
        return;
    grammar_parser_release(&checker->plain);
    grammar_parser_release(&checker->for_trees);
    free(checker->tokens.items);
    for (size_t i = 0; i < checker->helpers.count; i++)
        educe_checker_free(checker->helpers.items[i]);
    free(checker->helpers.items);
    free(checker);
}

educe_status educe_checker_new(educe_job *job, const educe_grammar *grammar, educe_checker **out) {
    AUTO(grammar_parser_release) grammar_parser *parser = NULL;
    TRY(grammar_parser_new(job, grammar, &parser));
    TRY(ALLOCATE(job, *out, 1));
    **out = (educe_checker){.grammar = grammar, .plain = TAKE(parser)};
    return EDUCE_OK;
}

/* Nonterminals get the names under which the grammar is written. */
static educe_status make_tree_parser(educe_job *job, educe_checker *checker) {
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    AUTO(grammar_release) educe_grammar *named = NULL;
    TRY(grammar_plan_make(job, checker->grammar, (plan_naming){0}, &plan));
    TRY(grammar_copy(job, checker->grammar, &named));
    for (size_t i = 0; i < named->nonterminals.count; i++)
        named->nonterminals.items[i].name = plan.names[i];
    return new_parser(job, named, true, &checker->for_trees);
}

static educe_status find_tree(educe_job *job, educe_checker *checker, char **tree) {
    if (!checker->for_trees)
        TRY(make_tree_parser(job, checker));
    AUTO_FREE text_buffer text = {0};
    TRY(grammar_parser_accepts(job, checker->for_trees, checker->tokens.items,
                               checker->tokens.count, &(bool){false}));
    TRY(chart_write_tree(job, &checker->for_trees->chart, &text));
    *tree = TAKE(text.bytes);
    return EDUCE_OK;
}

static void describe_step(const parse_tables *tables, const parse_step *step, text_buffer *text) {
    const educe_grammar *grammar = tables->grammar;
    if (step->kind == STEP_TOKEN) {
        uint32_t literal[LONGEST_LITERAL];
        size_t count = 0;
        do
            literal[count++] = step++->value;
        while (step->joined && count < LONGEST_LITERAL && unit_is_text(grammar->letters.unit));
        quote_tokens(&grammar->letters, literal, count, text);
    } else if (step->kind == STEP_MARK) {
        mark_describe(&grammar->letters.lenses, step->value, text);
    } else if (step->kind == STEP_CLASS) {
        quote_class(grammar, step->value, text);
    } else if (step->kind == STEP_CALL) {
        uint32_t token = tables->slots.items[step->value].nonterminal;
        text_add_string(text, grammar->nonterminals.items[token].name);
    } else {
        text_add_string(text, step->kind == STEP_BOUNDARY ? "a gap" : "the end");
    }
}

static educe_status describe_expected(educe_job *job, chart *work, text_buffer *text) {
    AUTO_FREE vec_u32 steps = {0};
    AUTO_FREE text_buffer one = {0};
    AUTO(interner_release) interner different = {0};
    TRY(chart_expected(job, work, &steps));
    VEC_SORT(steps, compare_u32);
    for (size_t i = 0; i < steps.count && different.keys.count <= MOST_EXPECTED; i++) {
        const parse_step *step = &work->tables.steps.items[steps.items[i]];
        if (step->in_gap && step->kind != STEP_BOUNDARY)
            continue;
        one.size = 0;
        describe_step(&work->tables, step, &one);
        TRY(text_finish(job, &one));
        TRY(intern(job, &different, one.bytes, one.size, &(uint32_t){0}));
    }
    for (size_t i = 0; i < different.keys.count; i++) {
        interned next = different.keys.items[i];
        bool is_cut = i == MOST_EXPECTED || text->size + next.size > LONGEST_EXPECTED;
        text_add_string(text, !i                                        ? "expected "
                              : is_cut || i + 1 == different.keys.count ? " or "
                                                                        : ", ");
        text_add_string(text, is_cut ? "something else" : next.bytes);
        if (is_cut)
            break;
    }
    return EDUCE_OK;
}

static educe_status describe_failure(educe_job *job, educe_checker *checker, text_buffer *text) {
    const alphabet *letters = &checker->grammar->letters;
    if (letters->unit == EDUCE_GRAMMAR_LAMBDA) {
        text_add_string(text, "no derivation has this term as its normal form");
        return EDUCE_OK;
    }
    chart *work = &checker->plain->chart;
    size_t reached = work->position;
    TRY(describe_expected(job, work, text));
    text_add_string(text, text->size ? ", found " : "cannot continue with ");
    if (reached == work->count)
        text_add_string(text, "the end");
    else if (work->tokens[reached] == TOKEN_UNKNOWN)
        text_format(text, "a %s that the grammar lacks",
                    unit_is_tree(letters->unit) ? "symbol" : "word");
    else
        quote_tokens(letters, work->tokens + reached, 1, text);
    if (work->tables.has_spans && work->arrived.count &&
        chart_limit(work, *work->arrived.items) == reached)
        text_add_string(text, "; by its length, a span ends here");
    return EDUCE_OK;
}

/* The byte at which a token begins, or at which malformed input goes wrong if that is sooner. */
static educe_status find_offset(educe_job *job, const educe_checker *checker, educe_string input,
                                size_t token, size_t *offset) {
    AUTO_FREE vec_u32 tokens = {0};
    AUTO_FREE vec_u32 offsets = {0};
    educe_status status = alphabet_look_up(job, &checker->grammar->letters, input.bytes, input.size,
                                           &tokens, &offsets);
    if (status == EDUCE_BAD_INPUT)
        token = offsets.count - 1;
    else
        TRY(status);
    *offset = token < offsets.count ? offsets.items[token] : input.size;
    return EDUCE_OK;
}

static educe_status reject(educe_job *job, educe_checker *checker, educe_string input,
                           bool is_malformed, educe_verdict *verdict) {
    AUTO_FREE text_buffer reason = {0};
    size_t reached = is_malformed ? 0 : grammar_parser_reached(checker->plain);
    if (is_malformed)
        text_add_string(&reason, job->error.message);
    else
        TRY(describe_failure(job, checker, &reason));
    TRY(text_finish(job, &reason));
    size_t size = MIN(reason.size, sizeof verdict->reason - 1);
    while (size && (reason.bytes[size] & 0xc0) == 0x80)
        size--;
    memcpy(verdict->reason, reason.bytes, size);
    TRY(find_offset(job, checker, input, reached, &verdict->offset));
    bool counts_bytes = checker->grammar->letters.unit == EDUCE_GRAMMAR_BYTE;
    verdict->line = verdict->column = 1;
    for (size_t i = 0; i < verdict->offset; i++) {
        verdict->line += input.bytes[i] == '\n';
        verdict->column += counts_bytes || (input.bytes[i] & 0xc0) != 0x80;
        verdict->column = input.bytes[i] == '\n' ? 1 : verdict->column;
    }
    return EDUCE_OK;
}

educe_status educe_checker_check(educe_job *job, educe_checker *checker, const char *bytes,
                                 size_t size, educe_verdict *verdict, char **tree) {
    *verdict = (educe_verdict){0};
    if (tree)
        *tree = NULL;
    TRY(job_check(job));
    checker->tokens.count = 0;
    educe_status status =
        alphabet_look_up(job, &checker->grammar->letters, bytes, size, &checker->tokens, NULL);
    bool is_malformed = status == EDUCE_BAD_INPUT;
    if (!is_malformed) {
        TRY(status);
        TRY(grammar_parser_accepts(job, checker->plain, checker->tokens.items,
                                   checker->tokens.count, &verdict->accepted));
    }
    if (!verdict->accepted)
        return reject(job, checker, (educe_string){bytes, size}, is_malformed, verdict);
    return tree ? find_tree(job, checker, tree) : EDUCE_OK;
}

typedef struct {
    size_t next, end; /* the inputs that are still to be checked */
} input_range;

typedef struct {
    educe_checker *checker;
    const educe_string *inputs;
    educe_verdict *verdicts;
    char **trees;
    VEC(input_range) tasks;
} input_batch;

static void release_batch(input_batch *batch) {
    free(batch->tasks.items);
}

static educe_status check_range(educe_job *job, void *context, unsigned worker, size_t task) {
    const input_batch *batch = context;
    educe_checker *first = batch->checker,
                  **own = worker ? &first->helpers.items[worker - 1] : &first;
    if (!*own)
        TRY(educe_checker_new(job, first->grammar, own));
    for (input_range *range = &batch->tasks.items[task]; range->next < range->end; range->next++) {
        educe_string input = batch->inputs[range->next];
        TRY(educe_checker_check(job, *own, input.bytes, input.size, &batch->verdicts[range->next],
                                batch->trees ? &batch->trees[range->next] : NULL));
    }
    return EDUCE_OK;
}

educe_status educe_checker_check_all(educe_job *job, educe_checker *checker,
                                     const educe_string *inputs, size_t count,
                                     educe_verdict *verdicts, char **trees, size_t *done) {
    AUTO(release_batch) input_batch batch = {checker, inputs, verdicts, trees, {0}};
    *done = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (size_t bytes = 0; end < count && bytes < TASK_BYTES; end++)
            bytes += inputs[end].size + 1;
        TRY(VEC_PUSH(job, batch.tasks, (input_range){first, end}));
    }
    TRY(VEC_RESIZE(job, checker->helpers, MAX(checker->helpers.count, job->threads - 1)));
    for (size_t i = 0; trees && i < count; i++)
        trees[i] = NULL;
    educe_status status = parallel_for(job, batch.tasks.count, check_range, &batch);
    for (size_t i = 0; i < batch.tasks.count && (!i || *done == batch.tasks.items[i - 1].end); i++)
        *done = batch.tasks.items[i].next;
    for (size_t i = *done; trees && i < count; i++)
        free(TAKE(trees[i]));
    return status;
}
