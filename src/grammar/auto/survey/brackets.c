/* Finds the kinds that nest, without asking: in each file a closer is as frequent as its openers
 * together, and never ahead of them. In Lua, `end` closes `function`, `if` and `do`.
 *
 * Brackets bind no rule. They only tell which stretches are worth trying as phrases. */
#include "grammar/auto/survey/lexicon.h"

enum {
    MOST_BRACKETS = 16, /* four bits each in a weight */
    MOST_OPENERS = 6,
    MOST_FILES = 200,
    /* Counts agree by chance among rare words. */
    LEAST_USES = 6,
    SEARCH_STEPS = 2000, /* for each closer */
    ODD_FILES = 16       /* one in so many may have a mark that is no bracket there */
};

typedef struct {
    lexicon *lex;
    VEC(const document *) files;
    vec_u32 counts; /* by speaker, then by file */
    vec_u64 by_uses;
    symbol closer, openers[MOST_OPENERS];
    size_t opener_count, steps, found;
} counting;

static uint32_t *counts_of(const counting *work, symbol kind) {
    return work->counts.items + kind * work->files.count;
}

static bool is_opener(const counting *work, symbol kind) {
    for (size_t i = 0; i < work->opener_count; i++)
        if (work->openers[i] == kind)
            return true;
    return false;
}

/* The files in which they do not nest. Words that always stand equally far apart are one phrase,
 * and hold nothing. */
static size_t count_odd_files(const counting *work, bool *holds_brackets, bool *holds_anything) {
    size_t odd = 0, opened = 0, distance = 0;
    for (size_t i = 0; i < work->files.count; i++) {
        const vec_symbols *kinds = &work->files.items[i]->kinds;
        long depth = 0;
        for (size_t at = 0; at < kinds->count && depth >= 0; at++) {
            symbol kind = kind_of(work->lex, kinds->items[at])->speaker;
            depth += is_opener(work, kind) - (kind == work->closer);
            *holds_brackets |= depth > 1;
            opened = is_opener(work, kind) ? at : opened;
            if (kind == work->closer) {
                *holds_anything |= distance && distance != at - opened;
                distance = at - opened;
            }
        }
        odd += depth != 0;
    }
    return odd;
}

static void adopt(counting *work, bool is_plain) {
    uint64_t unit = UINT64_C(1) << 4 * work->found++;
    for (size_t i = 0; i < work->opener_count; i++) {
        kind_of(work->lex, work->openers[i])->weight += unit;
        kind_of(work->lex, work->openers[i])->nesting += is_plain;
    }
    kind_of(work->lex, work->closer)->weight -= unit;
    kind_of(work->lex, work->closer)->nesting -= is_plain;
}

static bool holds_mark(const lexicon *lex, symbol kind, uint8_t mark) {
    word text = kind_text(lex, kind);
    return kind_of(lex, kind)->sort != SORT_TEXT && text.at[0] != '\\' &&
           memchr(text.at, mark, text.size);
}

/* The closer is a mark or a run of one, and its openers are the tokens with the mirror image. */
static bool try_mirror(counting *work) {
    word text = kind_text(work->lex, work->closer);
    uint8_t mark = text.at[text.size - 1];
    if (!is_one_of(mark, ")]}>") || kind_of(work->lex, work->closer)->sort != SORT_MARK)
        return false;
    size_t fewest = SIZE_MAX;
    work->opener_count = 0;
    for (size_t i = 0; i < work->by_uses.count && work->opener_count < MOST_OPENERS; i++) {
        symbol kind = (symbol)work->by_uses.items[i];
        if (!holds_mark(work->lex, kind, mirrored(mark)) || holds_mark(work->lex, kind, mark) ||
            kind_of(work->lex, kind)->weight ||
            (text.size > 1 && kind_text(work->lex, kind).size != text.size))
            continue;
        work->openers[work->opener_count++] = kind;
        size_t odd = count_odd_files(work, &(bool){false}, &(bool){false});
        work->opener_count -= odd >= fewest;
        fewest = MIN(fewest, odd);
    }
    size_t users = 0;
    for (size_t i = 0; i < work->files.count; i++)
        users += counts_of(work, work->closer)[i] > 0;
    return fewest <= (users + ODD_FILES / 2) / ODD_FILES;
}

static bool is_wordlike(const lexicon *lex, symbol kind) {
    return kind_of(lex, kind)->sort == SORT_KEYWORD ||
           (kind_of(lex, kind)->sort == SORT_MARK && kind_text(lex, kind).at[0] > '~');
}

/* Adds openers until they account for the closers that are `missing` in each file. */
static bool cover(counting *work, uint32_t *missing) {
    size_t files = work->files.count, scarcest = files;
    for (size_t i = 0; i < files; i++)
        if (missing[i] && (scarcest == files || missing[i] < missing[scarcest]))
            scarcest = i;
    if (scarcest == files) {
        bool holds_brackets = false, holds_anything = false;
        return !count_odd_files(work, &holds_brackets, &holds_anything) &&
               (holds_brackets || (holds_anything && work->opener_count == 1));
    }
    for (size_t k = 0; k < work->by_uses.count && work->opener_count < MOST_OPENERS; k++) {
        symbol kind = (symbol)work->by_uses.items[k];
        const uint32_t *counts = counts_of(work, kind);
        bool fits = counts[scarcest] && kind != work->closer && is_wordlike(work->lex, kind) &&
                    !is_opener(work, kind);
        for (size_t i = 0; i < files && fits; i++)
            fits = counts[i] <= missing[i];
        if (!fits || work->steps++ > SEARCH_STEPS)
            continue;
        work->openers[work->opener_count++] = kind;
        for (size_t i = 0; i < files; i++)
            missing[i] -= counts[i];
        if (cover(work, missing))
            return true;
        for (size_t i = 0; i < files; i++)
            missing[i] += counts[i];
        work->opener_count--;
    }
    return false;
}

static bool try_words(counting *work) {
    uint32_t missing[MOST_FILES];
    memcpy(missing, counts_of(work, work->closer), work->files.count * sizeof *missing);
    work->opener_count = work->steps = 0;
    return is_wordlike(work->lex, work->closer) && cover(work, missing);
}

static void count_speakers(counting *work) {
    lexicon *lex = work->lex;
    size_t step = 1 + lex->documents.count / MOST_FILES;
    for (size_t i = 0; i < lex->documents.count; i += step)
        if (lex->documents.items[i].is_read)
            PUSH(lex->p, work->files, &lex->documents.items[i]);
    if (!SET_SIZE(lex->p, work->counts, lex->kinds.count * work->files.count))
        return;
    for (size_t i = 0; i < work->files.count; i++)
        for (size_t at = 0; at < work->files.items[i]->kinds.count; at++)
            counts_of(work, kind_of(lex, work->files.items[i]->kinds.items[at])->speaker)[i]++;
    for (size_t kind = FIRST_KIND; kind < lex->kinds.count; kind++) {
        uint32_t uses = 0;
        for (size_t i = 0; i < work->files.count; i++)
            uses += counts_of(work, kind)[i];
        if (uses)
            PUSH(lex->p, work->by_uses, map_pair(UINT32_MAX - uses, kind));
    }
    VEC_SORT(work->by_uses, compare_u64);
}

void brackets_find(lexicon *lex) {
    counting work = {.lex = lex};
    count_speakers(&work);
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < work.by_uses.count && work.found < MOST_BRACKETS; i++) {
            work.closer = (symbol)work.by_uses.items[i];
            size_t uses = UINT32_MAX - (work.by_uses.items[i] >> 32);
            if (pass == 0 && try_mirror(&work))
                adopt(&work, true);
            else if (pass == 1 && uses >= LEAST_USES && try_words(&work))
                adopt(&work, kind_text(lex, work.closer).at[0] > '~');
        }
    }
    for (size_t kind = 0; kind < lex->kinds.count; kind++) {
        token_kind *own = kind_of(lex, kind);
        own->weight = kind_of(lex, own->speaker)->weight;
        own->nesting = kind_of(lex, own->speaker)->nesting;
    }
    free(work.files.items);
    free(work.counts.items);
    free(work.by_uses.items);
}
