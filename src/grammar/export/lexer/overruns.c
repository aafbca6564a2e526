/* The rules are widened to "which terminal may follow which", an automaton whose places are the
 * states of terminals. A breadth-first search then runs two readers over one text: one splits it as
 * those rules allow, and the other is the lexer. */
#include "grammar/export/lexer/overruns.h"

#include "base/bits.h"
#include "grammar/form/analysis.h"

/* Beyond these, all terminals are cut, which is always right. The search then takes a second. */
enum {
    MOST_TERMINALS = 4000,
    MOST_PAIRS = 1 << 19
};

typedef struct {
    uint32_t terminal; /* the count of terminals, before the first */
    uint32_t state;
    uint32_t after; /* the last terminal so far that is no skip */
} place;

enum {
    PASSED_SKIP = 1,
    PASSED_OTHER = 2
};

typedef struct {
    place rules, lexer;
    uint32_t side;   /* of the last letter */
    uint32_t passed; /* what the rules have begun inside the lexer's terminal */
} reader_pair;

typedef struct {
    uint32_t pair, kind;
} last_step;

typedef VEC(place) place_list;

typedef struct {
    educe_job *job;
    token_form *form;
    lexer_type type;
    size_t count, words; /* of terminals, and in a set of them */
    uint64_t *follows;   /* a set for each terminal, and one for the start */
    digraph starters;    /* from a kind to the terminals that begin with it */
    interner pairs;
    VEC(last_step) steps; /* by pair */
    place_list moves[2];
    bool has_cut, changed;
    vec_u32 *example;
} search;

static void search_release(search *work) {
    free(work->follows);
    digraph_release(&work->starters);
    interner_release(&work->pairs);
    free(work->steps.items);
    free(work->moves[0].items);
    free(work->moves[1].items);
}

static bool add_all(uint64_t *set, const uint64_t *added, size_t words) {
    bool grows = !bits_subset(added, set, words);
    for (size_t i = 0; i < words; i++)
        set[i] |= added[i];
    return grows;
}

/* The textbook's sets: what each symbol begins with, and what may follow it. Terminals are numbered
 * first, then the start of the input, and then phrases. */
static educe_status find_follows(search *work) {
    const educe_grammar *phrases = work->form->phrases;
    size_t words = work->words, first_phrase = work->count + 1;
    size_t size = (first_phrase + phrases->nonterminals.count) * words;
    AUTO_FREE uint32_t *lengths = NULL;
    AUTO_FREE uint64_t *firsts = NULL;
    AUTO_FREE uint64_t *next = NULL;
    TRY(grammar_least_costs(work->job, phrases, COST_LENGTH, &lengths));
    TRY(ALLOCATE(work->job, firsts, size));
    TRY(ALLOCATE(work->job, work->follows, size));
    TRY(ALLOCATE(work->job, next, words));
    for (size_t i = 0; i < work->count; i++)
        bits_set(firsts + i * words, i);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < phrases->rules.count; i++) {
            const grammar_rule *rule = &phrases->rules.items[i];
            size_t head = (first_phrase + rule->head) * words;
            bool is_first = true;
            memcpy(next, work->follows + head, words * sizeof *next);
            for (size_t k = 0; k < 2 * rule->item_count; k++) {
                bool is_forward = k < rule->item_count;
                grammar_item item = rule->items[is_forward ? k : 2 * rule->item_count - 1 - k];
                size_t own = (item.value + (item.kind == ITEM_CALL ? first_phrase : 0)) * words;
                bool may_be_empty = item.repeat & REPEAT_OPTIONAL ||
                                    (item.kind == ITEM_CALL && !lengths[item.value]);
                if (is_forward) {
                    changed |= is_first && add_all(firsts + head, firsts + own, words);
                    is_first &= may_be_empty;
                    continue;
                }
                changed |= add_all(work->follows + own, next, words);
                if (item.repeat & REPEAT_PLUS)
                    changed |= add_all(work->follows + own, firsts + own, words);
                if (!may_be_empty)
                    memset(next, 0, words * sizeof *next);
                add_all(next, firsts + own, words);
            }
        }
        TRY(job_check(work->job));
    }
    add_all(work->follows + work->count * words, firsts + (first_phrase + phrases->start) * words,
            words);
    return EDUCE_OK;
}

static const terminal *terminal_at(const search *work, place at) {
    return at.terminal < work->count ? &work->form->terminals.items[at.terminal] : NULL;
}

static bool may_end(const search *work, place at) {
    return !terminal_at(work, at) || fsm_label(&terminal_at(work, at)->words, at.state);
}

/* Where a letter leads within the terminal. Its state may be FSM_NONE. */
static place read_on(const search *work, place at, uint32_t kind) {
    const terminal *own = terminal_at(work, at);
    at.state = own ? fsm_step(&own->words, at.state, kind) : FSM_NONE;
    return at;
}

/* The first move is read_on's, and the others begin a terminal. */
static educe_status find_moves(search *work, place at, uint8_t side, uint32_t kind,
                               place_list *moves) {
    moves->count = 0;
    TRY(VEC_PUSH(work->job, *moves, read_on(work, at, kind)));
    const terminal *own = terminal_at(work, at);
    if (!may_end(work, at) || (own && own->is_last) || kinds_touch(work->form, side, kind))
        return EDUCE_OK;
    DIGRAPH_EACH (&work->starters, kind, next) {
        bool is_skip = work->form->terminals.items[next].is_skip;
        if (is_skip || bits_get(work->follows + at.after * work->words, next))
            TRY(VEC_PUSH(work->job, *moves,
                         read_on(work, (place){next, 0, is_skip ? at.after : next}, kind)));
    }
    return EDUCE_OK;
}

static educe_status reach(search *work, reader_pair pair, last_step step) {
    uint32_t number = 0;
    pair.side = work->form->left_sides[step.kind];
    TRY(intern(work->job, &work->pairs, &pair, sizeof pair, &number));
    return number < work->steps.count ? EDUCE_OK : VEC_PUSH(work->job, work->steps, step);
}

static educe_status cut(search *work, place lexer, last_step step) {
    terminal *own = &work->form->terminals.items[lexer.terminal];
    work->changed |= !own->is_cut;
    own->is_cut = true;
    if (work->has_cut)
        return EDUCE_OK;
    work->has_cut = true;
    for (;; step = work->steps.items[step.pair]) {
        TRY(VEC_PUSH(work->job, *work->example, step.kind));
        memmove(work->example->items + 1, work->example->items,
                (work->example->count - 1) * sizeof step.kind);
        work->example->items[0] = step.kind;
        if (!step.pair)
            return EDUCE_OK;
    }
}

/* The lexer is a second reader of the rules, since it tries only what some parse expects. */
static educe_status step_greedy(search *work, reader_pair pair, last_step step) {
    const place_list *rules = &work->moves[0], *lexer = &work->moves[1];
    TRY(find_moves(work, pair.lexer, pair.side, step.kind, &work->moves[1]));
    for (size_t i = rules->items->state == FSM_NONE; i < rules->count; i++) {
        for (size_t k = lexer->items->state == FSM_NONE; k < lexer->count; k++) {
            if (!k && (i || terminal_at(work, pair.rules)->is_cut))
                TRY(cut(work, pair.lexer, step));
            TRY(reach(work, (reader_pair){rules->items[i], .lexer = lexer->items[k]}, step));
        }
    }
    return EDUCE_OK;
}

/* The lexer waits, and begins any terminal wherever the rules begin something. */
static educe_status step_longest(search *work, reader_pair pair, last_step step) {
    const place_list *rules = &work->moves[0];
    const terminal *tried = terminal_at(work, pair.lexer);
    place on = tried ? read_on(work, pair.lexer, step.kind) : pair.lexer;
    if (tried && (tried->is_cut || on.state == FSM_NONE))
        return EDUCE_OK;
    for (size_t i = rules->items->state == FSM_NONE; i < rules->count; i++) {
        bool begins = i || terminal_at(work, pair.rules)->is_cut;
        reader_pair next = {rules->items[i], on, .passed = pair.passed};
        const terminal *read = terminal_at(work, next.rules);
        if (tried && begins)
            next.passed |= read->is_skip && !read->is_cut && terminal_at(work, pair.rules)->is_skip
                               ? PASSED_SKIP
                               : PASSED_OTHER;
        /* One skip for several changes nothing. */
        bool is_harmless =
            next.passed == PASSED_SKIP && tried->is_skip && may_end(work, next.rules);
        if (next.passed && may_end(work, on) && !is_harmless)
            return cut(work, on, step);
        TRY(reach(work, next, step));
        if (tried || !begins)
            continue;
        DIGRAPH_EACH (&work->starters, step.kind, other) {
            next.lexer = read_on(work, (place){.terminal = other}, step.kind);
            if (work->type == LEXER_LONGEST || (i && other == next.rules.terminal))
                TRY(reach(work, next, step));
        }
    }
    return EDUCE_OK;
}

static educe_status run_search(search *work) {
    place start = {work->count, 0, work->count};
    interner_release(&work->pairs);
    work->pairs = (interner){0};
    work->steps.count = 0;
    reader_pair first = {start, .lexer = start};
    TRY(intern(work->job, &work->pairs, &first, sizeof first, &(uint32_t){0}));
    TRY(VEC_PUSH(work->job, work->steps, (last_step){0}));
    for (uint32_t i = 0; i < work->steps.count && work->steps.count <= MOST_PAIRS; i++) {
        reader_pair pair = *(const reader_pair *)work->pairs.keys.items[i].bytes;
        for (uint32_t kind = 0; kind < work->form->kinds.examples.count; kind++) {
            TRY(find_moves(work, pair.rules, pair.side, kind, &work->moves[0]));
            if (work->moves[0].count > 1 || work->moves[0].items->state != FSM_NONE)
                TRY((work->type == LEXER_GREEDY ? step_greedy
                                                : step_longest)(work, pair, (last_step){i, kind}));
        }
        TRY(job_check(work->job));
    }
    return EDUCE_OK;
}

educe_status token_form_cut(educe_job *job, token_form *form, lexer_type type, bool *has_cut,
                            vec_u32 *example) {
    size_t count = form->terminals.count;
    AUTO(search_release)
    search work = {
        job, form, type, count, bits_words(count + 1), .changed = true, .example = example};
    bool is_too_large = count > MOST_TERMINALS;
    for (size_t i = 0; i < count; i++)
        FSM_EACH (&form->terminals.items[i].words, 0, edge)
            TRY(digraph_add(job, &work.starters, edge->symbol, i));
    TRY(digraph_finish(job, &work.starters, form->kinds.examples.count));
    if (!is_too_large)
        TRY(find_follows(&work));
    while (work.changed && !is_too_large) {
        work.changed = false;
        TRY(run_search(&work));
        is_too_large = work.steps.count > MOST_PAIRS;
    }
    for (size_t i = 0; i < count; i++)
        form->terminals.items[i].is_cut |= is_too_large;
    *has_cut = work.has_cut || is_too_large;
    return EDUCE_OK;
}
