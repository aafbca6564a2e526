/* Where a word may end. A lexer of regular expressions needs to be told what must not come next,
 * and one that takes longest matches needs a token for letters that touch, which no rule accepts.
 * Both are read off the lexer's automaton, extended by the side of the last letter. */
#include "grammar/export/lexer/lexemes.h"

typedef struct {
    uint32_t state; /* or FSM_NONE */
    uint32_t side;
    uint32_t has_touched; /* the last letter touches a word, and makes none */
} sided_state;

typedef struct {
    educe_job *job;
    lexed_grammar *words;
    const fsm *all;
    interner keys;
    fsm sided;        /* accepts where a letter has touched */
    uint32_t *labels; /* by its states: their endings, plus one */
    size_t first_ending;
    bool fits;
} ending_finder;

static void finder_release(ending_finder *work) {
    interner_release(&work->keys);
    fsm_release(&work->sided);
    free(work->labels);
}

static sided_state sided_at(const ending_finder *work, size_t number) {
    return *(const sided_state *)work->keys.keys.items[number].bytes;
}

static uint32_t label_at(const ending_finder *work, uint32_t state) {
    return state == FSM_NONE ? 0 : fsm_label(work->all, state);
}

static educe_status add_sides(ending_finder *work) {
    const token_form *form = &work->words->form;
    TRY(intern(work->job, &work->keys, &(sided_state){0}, sizeof(sided_state), &(uint32_t){0}));
    for (size_t i = 0; i < work->keys.keys.count; i++) {
        sided_state from = sided_at(work, i);
        uint32_t label = label_at(work, from.state);
        const lexeme *word =
            label && work->words->drops_skips ? &work->words->lexemes.items[label - 1] : NULL;
        TRY(fsm_add_state(work->job, &work->sided, from.has_touched));
        for (uint32_t kind = 0; kind < form->kinds.examples.count && from.state != FSM_NONE;
             kind++) {
            sided_state to = {.state = fsm_step(work->all, from.state, kind)};
            if (label_at(work, to.state))
                to.side = work->words->drops_skips ? form->left_sides[kind] : 0;
            else
                to.has_touched = word && (word->is_last || kinds_touch(form, from.side, kind));
            if (to.state == FSM_NONE && !to.has_touched)
                continue;
            uint32_t target = 0;
            TRY(intern(work->job, &work->keys, &to, sizeof to, &target));
            TRY(fsm_add_edge(work->job, &work->sided, kind, target));
        }
    }
    return job_check(work->job);
}

/* REGEX_NONE for no words. */
static educe_status pattern_of(ending_finder *work, const fsm *automaton, const uint32_t *labels,
                               uint32_t *pattern) {
    AUTO(fsm_release) fsm reduced = {0};
    *pattern = REGEX_NONE;
    TRY(fsm_reduce(work->job, automaton, labels, &reduced, NULL));
    if (!reduced.states.count)
        return EDUCE_OK;
    TRY(pattern_make(&work->words->patterns, &reduced, pattern));
    work->fits &= *pattern != REGEX_NONE;
    return EDUCE_OK;
}

/* The shortest ways on from a word to a longer one, or to a letter that touches. */
static educe_status find_not_before(ending_finder *work, uint32_t word, uint32_t *pattern) {
    AUTO(fsm_release) fsm ways = {0};
    AUTO(interner_release) interner states = {0};
    TRY(intern(work->job, &states, &word, sizeof word, &(uint32_t){0}));
    for (size_t i = 0; i < states.keys.count; i++) {
        uint32_t from = *(const uint32_t *)states.keys.items[i].bytes;
        TRY(fsm_add_state(work->job, &ways, from == FSM_NONE));
        if (from == FSM_NONE)
            continue;
        FSM_EACH (&work->sided, from, edge) {
            sided_state to = sided_at(work, edge->target);
            uint32_t next = to.has_touched || label_at(work, to.state) ? FSM_NONE : edge->target;
            uint32_t target = 0;
            TRY(intern(work->job, &states, &next, sizeof next, &target));
            TRY(fsm_add_edge(work->job, &ways, edge->symbol, target));
        }
    }
    return pattern_of(work, &ways, NULL, pattern);
}

static educe_status find_ending(ending_finder *work, interner *known, uint32_t state) {
    uint32_t label = label_at(work, sided_at(work, state).state), number = 0;
    if (!label)
        return EDUCE_OK;
    lexeme_ending ending = {.lexeme = label - 1};
    TRY(find_not_before(work, state, &ending.not_before));
    TRY(intern(work->job, known, &ending, sizeof ending, &number));
    number += work->first_ending;
    work->labels[state] = number + 1;
    return number < work->words->endings.count ? EDUCE_OK
                                               : VEC_PUSH(work->job, work->words->endings, ending);
}

/* The only ending of a lexeme has its pattern, if the keywords in that end in the same way. */
static bool is_simple(const lexed_grammar *words, const lexeme_ending *ending) {
    const vec_u32 *keywords = &words->lexemes.items[ending->lexeme].keywords;
    for (const lexeme_ending *other = words->endings.items;
         other < words->endings.items + words->endings.count; other++) {
        bool is_in_pattern =
            other->lexeme == ending->lexeme ||
            (keywords->count && bsearch(&other->lexeme, keywords->items, keywords->count,
                                        sizeof other->lexeme, compare_u32));
        if (is_in_pattern && other->not_before != ending->not_before)
            return false;
    }
    return true;
}

educe_status lexed_find_endings(educe_job *job, lexed_grammar *words, const fsm *all, bool *fits) {
    AUTO(finder_release)
    ending_finder work = {job, words, all, .first_ending = words->endings.count, .fits = true};
    AUTO(interner_release) interner known = {0};
    AUTO_FREE uint32_t *chosen = NULL;
    words->touching = REGEX_NONE;
    if (!all->states.count)
        return EDUCE_OK;
    TRY(add_sides(&work));
    size_t count = work.sided.states.count;
    if (words->type == LEXER_LONGEST)
        TRY(pattern_of(&work, &work.sided, NULL, &words->touching));
    TRY(ALLOCATE(job, work.labels, count));
    TRY(ALLOCATE(job, chosen, count));
    for (uint32_t state = 0; state < count; state++)
        TRY(find_ending(&work, &known, state));
    for (size_t i = work.first_ending; i < words->endings.count; i++) {
        lexeme_ending *ending = &words->endings.items[i];
        ending->words = words->lexemes.items[ending->lexeme].pattern;
        if (is_simple(words, ending))
            continue;
        for (size_t state = 0; state < count; state++)
            chosen[state] = work.labels[state] == i + 1;
        TRY(pattern_of(&work, &work.sided, chosen, &ending->words));
    }
    *fits = work.fits;
    return EDUCE_OK;
}

/* No stretch begins another, so all that it must rule out is the first two letters of a skip. */
educe_status lexed_find_inner_ending(educe_job *job, lexed_grammar *words, uint32_t number,
                                     bool *fits) {
    AUTO(finder_release) ending_finder work = {job, words, .fits = true};
    AUTO(fsm_release) fsm skips = {0};
    AUTO(fsm_release) fsm starts = {0};
    AUTO_FREE VEC(fsm) parts = {0};
    for (size_t i = 0; i < words->form.terminals.count; i++)
        if (words->form.terminals.items[i].is_skip)
            TRY(VEC_PUSH(job, parts, words->form.terminals.items[i].words));
    TRY(fsm_unite(job, parts.items, parts.count, NULL, &skips));
    uint32_t end = skips.states.count;
    for (uint32_t state = 0; state < end; state++) {
        TRY(fsm_add_state(job, &starts, fsm_label(&skips, state)));
        FSM_EACH (&skips, state, edge)
            if (!fsm_label(&skips, state))
                TRY(fsm_add_edge(job, &starts, edge->symbol, state ? end : edge->target));
    }
    TRY(fsm_add_state(job, &starts, 1));
    lexeme_ending ending = {number, .words = words->lexemes.items[number].pattern};
    TRY(pattern_of(&work, &starts, NULL, &ending.not_before));
    *fits = work.fits && end;
    return VEC_PUSH(job, words->endings, ending);
}
