/* Delta debugging, over lines, then words, then characters. A round tries all cuts of one width
 * together, and those that the grammar accepts cost no query. */
#include "grammar/auto/contest/missed.h"

#include "grammar/auto/core/word.h"
#include "grammar/parse/parser.h"

enum {
    CUTS_AT_ONCE = 4, /* the first valid one is taken, so more would waste queries */
    FINEST_WIDTHS = 6 /* up to this many pieces, a cut may begin at any piece */
};

typedef enum {
    PIECE_LINE,
    PIECE_WORD,
    PIECE_CHARACTER,
    PIECE_KINDS
} piece_kind;

typedef struct {
    inquiry *asking;
    educe_checker *checker;
    text_buffer *text, candidate;
    vec_u64 borders; /* of the pieces, with both ends */
} shrinker;

static void shrinker_release(shrinker *s) {
    educe_checker_free(s->checker);
    free(s->candidate.bytes);
    free(s->borders.items);
}

static bool is_border(const shrinker *s, piece_kind kind, size_t at) {
    uint8_t before = s->text->bytes[at - 1], after = s->text->bytes[at];
    if (s->asking->encoding == EDUCE_ENCODING_TEXT && (after & 0xc0) == 0x80)
        return false;
    if (kind == PIECE_LINE)
        return before == '\n';
    return kind == PIECE_CHARACTER || !(is_blank(after) || (is_wordy(before) && is_wordy(after)));
}

static educe_status find_borders(shrinker *s, piece_kind kind) {
    s->borders.count = 0;
    for (size_t at = 0; at <= s->text->size; at++)
        if (!at || at == s->text->size || is_border(s, kind, at))
            TRY(VEC_PUSH(s->asking->job, s->borders, at));
    return EDUCE_OK;
}

static educe_status add_if_rejected(shrinker *s, size_t first, size_t end, oracle_batch *cuts) {
    educe_job *job = s->asking->job;
    size_t from = s->borders.items[first], to = s->borders.items[MIN(end, s->borders.count - 1)];
    educe_verdict verdict;
    s->candidate.size = 0;
    text_add(&s->candidate, s->text->bytes, from);
    text_add(&s->candidate, s->text->bytes + to, s->text->size - to);
    TRY(text_finish(job, &s->candidate));
    TRY(inquiry_progress(s->asking));
    TRY(educe_checker_check(job, s->checker, s->candidate.bytes, s->candidate.size, &verdict,
                            NULL));
    /* That the empty input is missing would tell nothing about the sample. */
    if (verdict.accepted || !s->candidate.size)
        return EDUCE_OK;
    return oracle_batch_add(job, cuts, s->candidate.bytes, s->candidate.size);
}

static educe_status cut_all(shrinker *s, piece_kind kind, size_t width) {
    size_t step = width > FINEST_WIDTHS ? width / 2 : 1;
    for (size_t first = 0; first + 1 < s->borders.count && inquiry_may_test(s->asking);) {
        AUTO(oracle_batch_release) oracle_batch cuts = {0};
        size_t starts[CUTS_AT_ONCE], valid = 0;
        for (; first + 1 < s->borders.count && cuts.queries.count < CUTS_AT_ONCE; first += step) {
            starts[cuts.queries.count] = first;
            TRY(add_if_rejected(s, first, first + width, &cuts));
        }
        TRY(inquiry_ask_batch(s->asking, &cuts));
        while (valid < cuts.queries.count && !cuts.accepted.items[valid])
            valid++;
        if (valid == cuts.queries.count)
            continue;
        s->text->size = 0;
        text_add(s->text, cuts.queries.items[valid].bytes, cuts.queries.items[valid].size);
        TRY(find_borders(s, kind));
        first = starts[valid];
    }
    return EDUCE_OK;
}

educe_status auto_shrink_missed(inquiry *asking, const educe_grammar *grammar,
                                text_buffer *missed) {
    AUTO(shrinker_release) shrinker s = {.asking = asking, .text = missed};
    TRY(educe_checker_new(asking->job, grammar, &s.checker));
    for (size_t before = SIZE_MAX; missed->size < before && inquiry_may_test(asking);) {
        before = missed->size;
        for (piece_kind kind = 0; kind < PIECE_KINDS; kind++) {
            TRY(find_borders(&s, kind));
            size_t widest = kind == PIECE_CHARACTER ? 2 : s.borders.count / 2;
            for (size_t width = widest; width; width -= width > 3 ? width / 2 : 1)
                TRY(cut_all(&s, kind, width));
        }
    }
    return EDUCE_OK;
}
