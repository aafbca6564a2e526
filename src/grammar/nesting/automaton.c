/* Each place gets a nonterminal, which derives all from the opening of its brackets up to there.
 * The rules recur on the left, which a parser reads in one pass. */
#include "grammar/nesting/automaton.h"

#include "grammar/nesting/spelling.h"
#include "grammar/tidy/tidy.h"

enum {
    MAX_RULES = 40000, /* beyond, a grammar is a copy of the samples, and slow */
    SPACED_IN = 10 /* where less than one gap in so many is blank, blanks are letters like others */
};

/* The rules that differ only in the place that they come from are written as one. */
typedef struct {
    uint32_t head, body;
    grammar_item gap;
} arrival;

typedef struct {
    educe_job *job;
    const piece_corpus *corpus;
    follows counted;
    educe_grammar *grammar;
    interner places, arrivals; /* a place without a last step is the end of its brackets */
    vec_u32 heads, sources;    /* by those */
    grammar_items items;
    vec_u32 steps, letters;
    uint32_t blank, line_break, space;
} builder;

static void builder_release(builder *b) {
    follows_release(&b->counted);
    educe_grammar_free(b->grammar);
    interner_release(&b->places);
    interner_release(&b->arrivals);
    free(b->heads.items);
    free(b->sources.items);
    free(b->items.items);
    free(b->steps.items);
    free(b->letters.items);
}

static educe_status head_of(builder *b, place at, uint32_t *head) {
    uint32_t number;
    TRY(intern(b->job, &b->places, &at, sizeof at, &number));
    if (number == b->heads.count) {
        TRY(grammar_add_group(b->job, b->grammar, false, head));
        TRY(VEC_PUSH(b->job, b->heads, *head));
    }
    *head = b->heads.items[number];
    return b->grammar->rules.count < MAX_RULES
               ? EDUCE_OK
               : job_fail(b->job, EDUCE_LIMIT, "the samples show too many kinds of token");
}

static educe_status add_token(builder *b, uint32_t kind) {
    static const char *const names[] = {[PIECE_NAME] = "NAME",
                                        [PIECE_NUMBER] = "NUMBER",
                                        [PIECE_STRING] = "STRING",
                                        [PIECE_ESCAPE] = "ESCAPE",
                                        [PIECE_MARK] = "MARK"};
    if (kind == PIECE_EDGE)
        return VEC_PUSH(b->job, b->items,
                        item_call(spelling_token(b->grammar, "LINE_COMMENT"), REPEAT_OPTIONAL));
    if (kind < FIRST_LITERAL)
        return VEC_PUSH(b->job, b->items,
                        item_call(spelling_token(b->grammar, names[kind]), REPEAT_ONCE));
    word text = pieces_text(b->corpus, kind);
    b->letters.count = 0;
    TRY(alphabet_encode(b->job, &b->grammar->letters, (const char *)text.at, text.size,
                        &b->letters));
    for (size_t i = 0; i < b->letters.count; i++)
        TRY(VEC_PUSH(b->job, b->items, item_token(b->letters.items[i])));
    return EDUCE_OK;
}

static bool is_wordy_kind(const builder *b, uint32_t kind) {
    return kind == PIECE_NAME || kind == PIECE_NUMBER || pieces_is_word(b->corpus, kind);
}

/* Blanks are allowed where they were seen, and anywhere if lines do not matter. They are needed
 * only between words. An item that is no call stands for no gap. */
static grammar_item gap_between(const builder *b, place from, step next, uint32_t kind) {
    const follows *counted = &b->counted;
    uint32_t seen = map_get(&counted->breaks, step_pair(from.last, next)),
             left = from.last >> STEP_SHIFT;
    bool is_edge = kind == PIECE_EDGE || from.last == step_opening(PIECE_EDGE);
    bool is_spaced =
        SPACED_IN * counted->break_counts[BREAK_BLANK] >= counted->break_counts[BREAK_NONE];
    left = from.last & STEP_BRACKETS ? b->corpus->kinds.items[left].closer : left;
    if (next & STEP_NEW_LINE)
        return item_call(b->line_break, REPEAT_ONCE);
    if (seen == 1U << BREAK_NONE && (counted->limits.heeds_lines || !is_spaced) &&
        !(is_edge && is_spaced))
        return item_token(0);
    bool is_needed = is_wordy_kind(b, left) && is_wordy_kind(b, kind);
    return item_call(!counted->break_counts[BREAK_LINE] || (counted->limits.heeds_lines && !is_edge)
                         ? b->blank
                         : b->space,
                     is_needed ? REPEAT_PLUS : REPEAT_STAR);
}

static educe_status add_arrival(builder *b, uint32_t source, arrival way, uint32_t kind) {
    uint32_t number;
    TRY(intern(b->job, &b->arrivals, &way, sizeof way, &number));
    if (number == b->sources.count) {
        uint32_t sources;
        TRY(grammar_add_group(b->job, b->grammar, false, &sources));
        TRY(VEC_PUSH(b->job, b->sources, sources));
        b->items.count = 0;
        TRY(VEC_PUSH(b->job, b->items, item_call(sources, REPEAT_ONCE)));
        if (way.gap.kind == ITEM_CALL)
            TRY(VEC_PUSH(b->job, b->items, way.gap));
        TRY(add_token(b, kind));
        if (way.body != GRAMMAR_NONE)
            TRY(VEC_PUSH(b->job, b->items, item_call(way.body, REPEAT_ONCE)));
        TRY(grammar_add_sequence(b->job, b->grammar, way.head, b->items.items, b->items.count));
    }
    grammar_item call = item_call(source, REPEAT_ONCE);
    return grammar_add_sequence(b->job, b->grammar, b->sources.items[number], &call, 1);
}

/* Gives the nonterminal for what follows an opening bracket, with the closing one. */
static educe_status open_brackets(builder *b, step outside, uint32_t kind, uint32_t *body) {
    place first =
        follows_reduce(&b->counted, (place){outside, step_opening(kind), 0, step_opening(kind)});
    TRY(head_of(b, first, body));
    return head_of(b, (place){first.outside, first.opening, 0, 0}, body);
}

static educe_status add_moves(builder *b, place from, uint32_t source) {
    if (from.last & STEP_OPENING)
        TRY(grammar_add_sequence(b->job, b->grammar, source, NULL, 0));
    TRY(follows_list(b->job, &b->counted, from, &b->steps));
    for (size_t i = 0; i < b->steps.count; i++) {
        step next = b->steps.items[i];
        uint32_t kind = next >> STEP_SHIFT;
        place to = {from.outside, from.opening, 0, 0};
        arrival way = {.body = GRAMMAR_NONE};
        if (next & STEP_CLOSING &&
            kind != b->corpus->kinds.items[from.opening >> STEP_SHIFT].closer)
            continue;
        if (!(next & STEP_CLOSING))
            to = follows_reduce(&b->counted, (place){from.outside, from.opening, from.last, next});
        if (next & STEP_BRACKETS)
            TRY(open_brackets(b, from.last, kind, &way.body));
        way.gap = gap_between(b, from, next, kind);
        TRY(head_of(b, to, &way.head));
        TRY(add_arrival(b, source, way, kind));
    }
    return EDUCE_OK;
}

educe_status nesting_grammar(educe_job *job, const piece_corpus *corpus, educe_encoding encoding,
                             caution limits, educe_grammar **out) {
    AUTO(builder_release) builder b = {.job = job, .corpus = corpus};
    TRY(follows_count(job, corpus, limits, &b.counted));
    TRY(spelling_grammar(job, corpus, encoding, &b.grammar));
    b.blank = spelling_token(b.grammar, "BLANK");
    b.line_break = spelling_token(b.grammar, "LINE_BREAK");
    b.space = spelling_token(b.grammar, "SPACE");
    TRY(open_brackets(&b, 0, PIECE_EDGE, &b.grammar->start));
    for (size_t i = 0; i < b.heads.count; i++) {
        const place *next = b.places.keys.items[i].bytes;
        if (next->last)
            TRY(add_moves(&b, *next, b.heads.items[i]));
        TRY(job_progress(job, "writing the grammar", i, b.heads.count));
    }
    return grammar_tidy_lightly(job, b.grammar, out);
}
