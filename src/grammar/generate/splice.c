#include "grammar/generate/splice.h"

#include "base/map.h"
#include "grammar/generate/edit.h"

enum {
    DEEPEST_DONOR = 2, /* a donor's own parts are replaced too, down to this depth */
    SIZE_SLACK = 8,    /* letters: among short parts, size says little */
    ONE_IN_KEPT = 4    /* so often a part stays before its donor, which lengthens a list */
};

void splicer_clear(splicer *work) {
    work->all.tokens.count = work->all.spans.count = work->roots.count = 0;
    for (size_t i = 0; i < work->donors.count; i++)
        work->donors.items[i].spans.count = 0;
}

void splicer_release(splicer *work) {
    span_parser_release(&work->parser);
    parse_outline_release(&work->all);
    parse_outline_release(&work->last);
    free(work->roots.items);
    for (size_t i = 0; i < work->donors.count; i++)
        free(work->donors.items[i].spans.items);
    free(work->donors.items);
}

/* Each repeated item becomes a nonterminal, so that a list or a run of letters is a part. */
static educe_status make_parser(educe_job *job, splicer *work) {
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    TRY(grammar_copy(job, work->grammar, &grammar));
    for (size_t i = 0, count = grammar->rules.count; i < count; i++) {
        grammar_rule rule = grammar->rules.items[i];
        grammar_item *items = NULL;
        TRY(grammar_edit_items(job, grammar, &grammar->rules.items[i], &items));
        for (size_t k = 0; k < rule.item_count && rule.item_count > 1; k++) {
            grammar_item repeated = items[k];
            if (!repeated.repeat)
                continue;
            items[k] = (grammar_item){.kind = ITEM_CALL, .glued = repeated.glued};
            repeated.glued = false;
            TRY(grammar_add_group(job, grammar, grammar->nonterminals.items[rule.head].lexical,
                                  &items[k].value));
            TRY(grammar_add_sequence(job, grammar, items[k].value, &repeated, 1));
        }
    }
    return span_parser_new(job, grammar, &work->parser);
}

/* A line end stands between two strings, so that no word runs from one into the next. */
educe_status splicer_add(educe_job *job, splicer *work, token_string string) {
    if (work->grammar->letters.unit == EDUCE_GRAMMAR_LAMBDA)
        return EDUCE_OK;
    if (!work->parser)
        TRY(make_parser(job, work));
    TRY(span_parser_run(job, work->parser, string.tokens, string.count, &work->last));
    if (!work->last.spans.count)
        return EDUCE_OK;
    uint32_t offset = work->all.tokens.count, root = work->all.spans.count;
    TRY(VEC_APPEND(job, work->all.tokens, work->last.tokens.items, work->last.tokens.count));
    TRY(VEC_PUSH(job, work->all.tokens, '\n'));
    for (size_t i = 0; i < work->last.spans.count; i++) {
        parse_span span = work->last.spans.items[i];
        span.start += offset;
        span.end += offset;
        TRY(VEC_PUSH(job, work->all.spans, span));
    }
    for (uint32_t i = root; i < work->all.spans.count; i++) {
        parse_span span = work->all.spans.items[i];
        TRY(VEC_RESIZE(job, work->donors, MAX(work->donors.count, span.nonterminal + (size_t)1)));
        donor_list *list = &work->donors.items[span.nonterminal];
        TRY(VEC_PUSH(job, list->spans, map_pair(span.end - span.start, i)));
        list->is_sorted = false;
    }
    return VEC_PUSH(job, work->roots, root);
}

size_t splicer_parts(const splicer *work, size_t string) {
    return work->all.spans.items[work->roots.items[string]].inner + (size_t)1;
}

typedef struct {
    educe_job *job;
    splicer *work;
    rng *random;
    splice_style style;
    int64_t room; /* by how much the string may still grow; negative while it must shrink */
    vec_u32 *out;
} variation;

static bool cuts_word(const splicer *work, parse_span span) {
    const uint32_t *tokens = work->all.tokens.items;
    if (!unit_is_text(work->grammar->letters.unit))
        return false;
    return (span.start && is_word_letter(tokens[span.start - 1]) &&
            is_word_letter(tokens[span.start])) ||
           (span.end && is_word_letter(tokens[span.end - 1]) && is_word_letter(tokens[span.end]));
}

static size_t count_shorter(const donor_list *list, uint64_t length) {
    size_t low = 0, high = list->spans.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (list->spans.items[middle] >> 32 < length)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The number of a span to put in this one's place, or GRAMMAR_NONE. */
static uint32_t pick_donor(variation *vary, parse_span part) {
    donor_list *list = &vary->work->donors.items[part.nonterminal];
    int64_t length = part.end - part.start;
    size_t first = 0, end = list->spans.count;
    if (vary->style.keeps_looks) {
        if (!list->is_sorted)
            VEC_SORT(list->spans, compare_u64);
        list->is_sorted = true;
        int64_t shortest = vary->room < 0 ? 0 : MAX(length * 2 / 3 - SIZE_SLACK, 0);
        int64_t longest = MIN(length * 3 / 2 + SIZE_SLACK, length + MAX(vary->room, -length / 2));
        first = count_shorter(list, shortest);
        end = count_shorter(list, longest + 1);
    }
    if (first == end)
        return GRAMMAR_NONE;
    uint32_t number = (uint32_t)list->spans.items[first + rng_below(vary->random, end - first)];
    parse_span donor = vary->work->all.spans.items[number];
    bool fits = (int64_t)(donor.end - donor.start) - length <= MAX(vary->room, 0);
    bool spoils =
        vary->style.keeps_looks && (cuts_word(vary->work, part) || cuts_word(vary->work, donor));
    return fits && !spoils ? number : GRAMMAR_NONE;
}

/* Each stretch begins at a seam. */
static educe_status copy_stretch(variation *vary, uint32_t start, uint32_t end) {
    const uint32_t *tokens = vary->work->all.tokens.items;
    vec_u32 *out = vary->out;
    if (start < end && out->count &&
        grammar_letters_touch(vary->work->grammar, out->items[out->count - 1], tokens[start]))
        TRY(VEC_PUSH(vary->job, *out, ' '));
    return VEC_APPEND(vary->job, *out, tokens + start, end - start);
}

static educe_status write_span(variation *vary, uint32_t number, size_t depth) {
    const parse_span *spans = vary->work->all.spans.items;
    parse_span whole = spans[number];
    uint32_t copied = whole.start;
    for (uint32_t i = number + 1; i <= number + whole.inner && depth <= DEEPEST_DONOR; i++) {
        parse_span part = spans[i];
        /* The children of a tuple may come in any order. */
        bool is_ahead = part.start >= copied && part.end <= whole.end;
        if (!is_ahead || (vary->room >= 0 && rng_unit(vary->random) >= vary->style.rate))
            continue;
        uint32_t donor = pick_donor(vary, part);
        if (donor == GRAMMAR_NONE)
            continue;
        bool stays = !vary->style.keeps_looks && !unit_is_tree(vary->work->grammar->letters.unit) &&
                     !rng_below(vary->random, ONE_IN_KEPT);
        vary->room += stays ? 0 : part.end - part.start;
        vary->room -= spans[donor].end - spans[donor].start;
        TRY(copy_stretch(vary, copied, stays ? part.end : part.start));
        TRY(write_span(vary, donor, depth + 1));
        copied = part.end;
        i += part.inner;
    }
    return copy_stretch(vary, copied, whole.end);
}

educe_status splicer_vary(educe_job *job, splicer *work, rng *random, size_t string,
                          splice_style style, vec_u32 *out) {
    parse_span root = work->all.spans.items[work->roots.items[string]];
    int64_t room = (int64_t)MIN(style.max_length, INT32_MAX) - (root.end - root.start);
    out->count = 0;
    return write_span(&(variation){job, work, random, style, room, out}, work->roots.items[string],
                      0);
}
