/* Keywords and brackets. A rare word is a name, and so is a common one that mostly stands between
 * the same neighbours as names do. A keyword closes brackets if each file has it as often as a few
 * others together. */
#include "grammar/nesting/pieces.h"

enum {
    LEAST_KEYWORD_FILES = 3,
    KEYWORD_FILES_IN = 30, /* it occurs in at least one of so many files */
    MAX_ROUNDS = 8,
    DEEP_NESTING = 6,
    NAME_LIKE_PERCENT = 75,
    MOST_CANDIDATES = 32, /* the keywords of the most files are tried as brackets */
    MOST_OPENERS = 3,
    LEAST_BRACKET_FILES = 8,
    EXCUSED_FILES_IN = 12 /* one of so many may be misread */
};

typedef struct {
    uint32_t uses, name_like;
} usage;

static uint64_t neighbours_of(const piece_corpus *corpus, const piece *middle) {
    return map_pair(middle > corpus->pieces.items ? middle[-1].kind : PIECE_EDGE, middle[1].kind);
}

static piece *end_of(const piece_corpus *corpus) {
    return corpus->pieces.items + corpus->pieces.count;
}

static educe_status count_name_like(educe_job *job, const piece_corpus *corpus, usage *words) {
    AUTO(map_release) map64 around_names = {0};
    /* Once could be a rare keyword. */
    for (piece *next = corpus->pieces.items; next < end_of(corpus); next++)
        if (next->kind == PIECE_NAME) {
            uint64_t key = neighbours_of(corpus, next);
            TRY(map_put(job, &around_names, key, map_get(&around_names, key) != MAP_NONE));
        }
    for (piece *next = corpus->pieces.items; next < end_of(corpus); next++)
        if (pieces_is_word(corpus, next->kind)) {
            words[next->kind].uses++;
            words[next->kind].name_like += map_get(&around_names, neighbours_of(corpus, next)) == 1;
        }
    return job_progress(job, "reading the samples", 0, 0);
}

/* What a rare literal stands for. */
static uint32_t family_of(const piece_corpus *corpus, uint32_t kind) {
    word text = pieces_text(corpus, kind);
    if (pieces_is_word(corpus, kind))
        return PIECE_NAME;
    /* Among a few samples every mark is rare. */
    bool is_plain = text.size == 1 && is_one_of(text.at[0], PLAIN_MARKS);
    return is_plain && corpus->sample_count >= KEYWORD_FILES_IN ? PIECE_MARK : kind;
}

educe_status pieces_find_keywords(educe_job *job, piece_corpus *corpus) {
    size_t least = MAX((size_t)LEAST_KEYWORD_FILES, corpus->sample_count / KEYWORD_FILES_IN);
    for (piece *next = corpus->pieces.items; next < end_of(corpus); next++)
        if (next->kind >= FIRST_LITERAL && corpus->kinds.items[next->kind].files < least)
            next->kind = family_of(corpus, next->kind);
    for (size_t round = 0, changes = 1; round < MAX_ROUNDS && changes; round++) {
        AUTO_FREE usage *words = NULL;
        TRY(ALLOCATE(job, words, corpus->kinds.count));
        TRY(count_name_like(job, corpus, words));
        changes = 0;
        for (piece *next = corpus->pieces.items; next < end_of(corpus); next++) {
            usage used = words[next->kind];
            if (used.uses &&
                100 * (uint64_t)used.name_like >= (uint64_t)NAME_LIKE_PERCENT * used.uses) {
                corpus->kinds.items[next->kind].files = 0;
                next->kind = PIECE_NAME;
                changes++;
            }
        }
    }
    return EDUCE_OK;
}

typedef struct {
    const piece_corpus *corpus;
    uint32_t kinds[MOST_CANDIDATES];
    size_t count;
    uint32_t *uses; /* by sample and candidate */
    bool is_taken[MOST_CANDIDATES];
} candidates;

static void candidates_release(candidates *c) {
    free(c->uses);
}

static bool add_up(const candidates *c, size_t closer, const size_t *openers, size_t count) {
    size_t excuses = c->corpus->kinds.items[c->kinds[closer]].files / EXCUSED_FILES_IN;
    for (size_t i = 0; i < c->corpus->sample_count; i++) {
        const uint32_t *uses = c->uses + i * MOST_CANDIDATES;
        size_t opened = 0;
        for (size_t k = 0; k < count; k++)
            opened += uses[openers[k]];
        if (opened != uses[closer] && !excuses--)
            return false;
    }
    return true;
}

/* Whether hardly a sample has the closer before any of the openers. */
static bool open_first(const candidates *c, size_t closer, const size_t *openers, size_t count) {
    size_t excuses = c->corpus->kinds.items[c->kinds[closer]].files / EXCUSED_FILES_IN;
    ptrdiff_t depth = 0, lowest = 0;
    for (const piece *next = c->corpus->pieces.items; next < end_of(c->corpus); next++) {
        depth -= next->kind == c->kinds[closer];
        for (size_t k = 0; k < count; k++)
            depth += next->kind == c->kinds[openers[k]];
        lowest = MIN(lowest, depth);
        if (next->kind != PIECE_EDGE)
            continue;
        if (lowest < 0 && !excuses--)
            return false;
        depth = lowest = 0;
    }
    return true;
}

/* Completes the first `known` openers to `count`, in ascending order. */
static bool find_openers(const candidates *c, size_t closer, size_t *openers, size_t known,
                         size_t count) {
    if (known == count)
        return add_up(c, closer, openers, count) && open_first(c, closer, openers, count);
    for (size_t next = known ? openers[known - 1] + 1 : 0; next < c->count; next++) {
        openers[known] = next;
        if (next != closer && !c->is_taken[next] &&
            find_openers(c, closer, openers, known + 1, count))
            return true;
    }
    return false;
}

static educe_status list_candidates(educe_job *job, const piece_corpus *corpus, candidates *c) {
    AUTO_FREE vec_u64 order = {0};
    for (uint32_t kind = FIRST_LITERAL; kind < corpus->kinds.count; kind++)
        if (pieces_is_word(corpus, kind) && corpus->kinds.items[kind].files >= LEAST_BRACKET_FILES)
            TRY(VEC_PUSH(job, order, map_pair(~corpus->kinds.items[kind].files, kind)));
    VEC_SORT(order, compare_u64);
    for (c->count = 0; c->count < MIN(order.count, (size_t)MOST_CANDIDATES); c->count++)
        c->kinds[c->count] = (uint32_t)order.items[c->count];
    TRY(ALLOCATE(job, c->uses, corpus->sample_count * MOST_CANDIDATES + 1));
    uint32_t *uses = c->uses;
    for (piece *next = corpus->pieces.items; next < end_of(corpus); next++) {
        for (size_t k = 0; k < c->count; k++)
            uses[k] += next->kind == c->kinds[k];
        uses += next->kind == PIECE_EDGE ? MOST_CANDIDATES : 0;
    }
    return EDUCE_OK;
}

static educe_status pair_keywords(educe_job *job, piece_corpus *corpus) {
    AUTO(candidates_release) candidates c = {.corpus = corpus};
    TRY(list_candidates(job, corpus, &c));
    for (size_t closer = 0; closer < c.count; closer++)
        for (size_t count = 1; count <= MOST_OPENERS && !c.is_taken[closer]; count++) {
            size_t openers[MOST_OPENERS];
            TRY(job_progress(job, "reading the samples", 0, 0));
            c.is_taken[closer] = find_openers(&c, closer, openers, 0, count);
            for (size_t k = 0; k < count && c.is_taken[closer]; k++) {
                c.is_taken[openers[k]] = true;
                corpus->kinds.items[c.kinds[openers[k]]].closer = c.kinds[closer];
            }
        }
    return EDUCE_OK;
}

/* A bracket without its partner is a plain mark. One that is left open hides no more than a few. */
static educe_status match_brackets(educe_job *job, piece_corpus *corpus) {
    AUTO_FREE vec_u32 open = {0};
    for (uint32_t at = 0; at < corpus->pieces.count; at++) {
        piece *next = &corpus->pieces.items[at];
        open.count = next->kind == PIECE_EDGE ? 0 : open.count;
        for (size_t back = 1; back <= MIN(open.count, (size_t)MOST_OPENERS) && !next->nesting;
             back++) {
            piece *opener = &corpus->pieces.items[open.items[open.count - back]];
            if (corpus->kinds.items[opener->kind].closer == next->kind) {
                opener->nesting = 1;
                next->nesting = -1;
                open.count -= back;
            }
        }
        if (corpus->kinds.items[next->kind].closer)
            TRY(VEC_PUSH(job, open, at));
    }
    return EDUCE_OK;
}

static bool is_stray_bracket(const piece_corpus *corpus, piece tried) {
    if (tried.nesting || tried.kind < FIRST_LITERAL)
        return false;
    word text = pieces_text(corpus, tried.kind);
    return corpus->kinds.items[tried.kind].closer ||
           (text.size == 1 && is_one_of(text.at[0], ")]}"));
}

/* A stray bracket in a sample that nests deeply was misread, most likely in a quotation. Rules that
 * allowed it would make every long input ambiguous, so the sample teaches nothing. */
static void drop_misread_samples(piece_corpus *corpus) {
    piece *kept = corpus->pieces.items, *sample = kept;
    int depth = 0;
    bool is_deep = false, has_stray = false;
    for (const piece *next = kept; next < end_of(corpus); next++) {
        depth += next->nesting;
        is_deep |= depth >= DEEP_NESTING;
        has_stray |= is_stray_bracket(corpus, *next);
        *kept++ = *next;
        if (next->kind != PIECE_EDGE)
            continue;
        kept = sample = is_deep && has_stray ? sample : kept;
        depth = is_deep = has_stray = 0;
    }
    corpus->pieces.count = kept - corpus->pieces.items;
}

educe_status pieces_find_brackets(educe_job *job, piece_corpus *corpus) {
    for (const char *pair = "()[]{}"; *pair; pair += 2) {
        uint32_t opener = intern_find(&corpus->texts, pair, 1);
        uint32_t closer = intern_find(&corpus->texts, pair + 1, 1);
        if (opener != INTERN_NONE && closer != INTERN_NONE)
            corpus->kinds.items[FIRST_LITERAL + opener].closer = FIRST_LITERAL + closer;
    }
    TRY(pair_keywords(job, corpus));
    TRY(match_brackets(job, corpus));
    drop_misread_samples(corpus);
    return EDUCE_OK;
}
