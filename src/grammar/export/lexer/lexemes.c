#include "grammar/export/lexer/lexemes.h"

#include "grammar/lower/lower.h"
#include "grammar/text/quote.h"
#include "grammar/tidy/tidy.h"

static void clear_lexemes(lexed_grammar *words) {
    for (size_t i = 0; i < words->lexemes.count; i++) {
        free(words->lexemes.items[i].keywords.items);
        free(words->lexemes.items[i].literal.items);
    }
    words->lexemes.count = words->endings.count = 0;
    digraph_release(&words->lexemes_of);
    interner_release(&words->names);
    words->lexemes_of = (digraph){0};
    words->names = (interner){0};
}

void lexed_release(lexed_grammar *words) {
    clear_lexemes(words);
    token_form_release(&words->form);
    pattern_printer_release(&words->patterns);
    free(words->reason.bytes);
    free(words->lexemes.items);
    free(words->endings.items);
}

typedef struct {
    educe_job *job;
    lexed_grammar *words;
    fsm all;
    interner owners;  /* by lexeme: its terminals */
    uint32_t *labels; /* room for one for each state */
    bool fits;
} lexer_builder;

static void builder_release(lexer_builder *work) {
    fsm_release(&work->all);
    interner_release(&work->owners);
    free(work->labels);
}

static educe_status read_all_terminals(lexer_builder *work) {
    const terminal_list *terminals = &work->words->form.terminals;
    AUTO(fsm_release) fsm all = {0};
    AUTO_FREE fsm *parts = NULL;
    TRY(ALLOCATE(work->job, parts, terminals->count + 1));
    for (size_t i = 0; i < terminals->count; i++)
        parts[i] = terminals->items[i].words;
    TRY(fsm_unite(work->job, parts, terminals->count, &work->owners, &all));
    work->fits = all.states.count;
    TRY(ALLOCATE(work->job, work->labels, all.states.count + 1));
    return fsm_reduce(work->job, &all, NULL, &work->all, NULL);
}

/* The words of a lexeme and of some others, which are ascending. */
static educe_status extract(lexer_builder *work, uint32_t number, const vec_u32 *others, fsm *out) {
    for (size_t state = 0; state < work->all.states.count; state++) {
        uint32_t own = fsm_label(&work->all, state) - 1;
        work->labels[state] =
            own == number ||
            (others->count && bsearch(&own, others->items, others->count, sizeof own, compare_u32));
    }
    return fsm_reduce(work->job, &work->all, work->labels, out, NULL);
}

static bool is_dead_end(const fsm *all, uint32_t number) {
    for (size_t state = 0; state < all->states.count; state++)
        if (fsm_label(all, state) == number + 1 && all->states.items[state].count)
            return false;
    return true;
}

static educe_status describe_lexeme(educe_job *job, lexed_grammar *words, lexeme *added,
                                    const fsm *own, const char *name) {
    added->is_keyword = fsm_is_chain(own);
    TRY(pattern_literal(&words->patterns, own, &added->literal));
    TRY(pattern_make(&words->patterns, own, &added->pattern));
    return lexed_name(job, words, added, own, name);
}

/* It is named after the terminal that it has most nearly to itself. */
static educe_status add_lexeme(lexer_builder *work, uint32_t number) {
    lexed_grammar *words = work->words;
    interned key = work->owners.keys.items[number];
    const uint32_t *owners = key.bytes;
    const terminal *terminals = words->form.terminals.items;
    const char *name = NULL;
    size_t count = key.size / sizeof *owners, fewest = SIZE_MAX;
    TRY(VEC_PUSH(
        work->job, words->lexemes,
        (lexeme){.is_skip = terminals[*owners].is_skip, .is_last = terminals[*owners].is_last}));
    lexeme *added = &words->lexemes.items[number];
    for (size_t i = 0; i < count; i++) {
        size_t shared = words->lexemes_of.first[owners[i] + 1] - words->lexemes_of.first[owners[i]];
        work->fits &= !words->drops_skips || (terminals[owners[i]].is_skip == added->is_skip &&
                                              terminals[owners[i]].is_last == added->is_last);
        if (shared < fewest)
            fewest = shared, name = terminals[owners[i]].name;
    }
    added->may_run = count == 1 && terminals[*owners].is_blank && is_dead_end(&work->all, number);
    AUTO(fsm_release) fsm own = {0};
    TRY(extract(work, number, &added->keywords, &own));
    return describe_lexeme(work->job, words, added, &own, name);
}

/* The keywords of names are the lexemes that one more letter can turn into a name. */
static educe_status find_keywords(lexer_builder *work, uint32_t number) {
    lexeme *lexemes = work->words->lexemes.items;
    vec_u32 *keywords = &lexemes[number].keywords;
    AUTO_FREE vec_u64 found = {0};
    for (size_t state = 0; state < work->all.states.count; state++) {
        uint32_t label = fsm_label(&work->all, state);
        FSM_EACH (&work->all, state, edge)
            if (label && lexemes[label - 1].is_keyword &&
                fsm_label(&work->all, edge->target) == number + 1)
                TRY(VEC_PUSH(work->job, found, (uint64_t)label - 1));
    }
    vec_u64_sort_unique(&found);
    for (size_t i = 0; i < found.count; i++)
        TRY(VEC_PUSH(work->job, *keywords, (uint32_t)found.items[i]));
    if (!keywords->count)
        return EDUCE_OK;
    AUTO(fsm_release) fsm loose = {0};
    const regex_pool *pool = &work->words->patterns.pool;
    uint32_t pattern = 0, exact = lexemes[number].pattern;
    TRY(extract(work, number, keywords, &loose));
    TRY(pattern_make(&work->words->patterns, &loose, &pattern));
    if (pattern != REGEX_NONE &&
        (exact == REGEX_NONE || regex_of(pool, pattern)->size < regex_of(pool, exact)->size))
        lexemes[number].pattern = pattern;
    else
        keywords->count = 0;
    return EDUCE_OK;
}

static bool shares_first_letter(const terminal_list *terminals, size_t number) {
    for (size_t other = 0; other < terminals->count; other++)
        FSM_EACH (&terminals->items[number].words, 0, edge)
            if (other != number &&
                fsm_step(&terminals->items[other].words, 0, edge->symbol) != FSM_NONE)
                return true;
    return false;
}

static educe_status add_by_itself(educe_job *job, lexed_grammar *words, uint32_t number,
                                  bool *fits) {
    const terminal *own = &words->form.terminals.items[number];
    AUTO(fsm_release) fsm labelled = {0};
    TRY(digraph_add(job, &words->lexemes_of, number, number));
    TRY(VEC_PUSH(job, words->lexemes, (lexeme){.is_skip = own->is_skip, .is_last = own->is_last}));
    lexeme *added = &words->lexemes.items[number];
    added->may_run = own->is_blank && !shares_first_letter(&words->form.terminals, number);
    TRY(describe_lexeme(job, words, added, &own->words, own->name));
    TRY(fsm_reduce(job, &own->words, NULL, &labelled, NULL));
    for (size_t state = 0; state < labelled.states.count; state++)
        labelled.states.items[state].label *= number + 1;
    *fits = added->pattern != REGEX_NONE;
    if (*fits && own->is_inner)
        return lexed_find_inner_ending(job, words, number, fits);
    return *fits ? lexed_find_endings(job, words, &labelled, fits) : EDUCE_OK;
}

static educe_status find_lexemes(educe_job *job, lexed_grammar *words, const char *const *reserved,
                                 bool *fits) {
    AUTO(builder_release) lexer_builder work = {job, .words = words};
    clear_lexemes(words);
    for (; *reserved; reserved++)
        TRY(intern(job, &words->names, *reserved, strlen(*reserved), &(uint32_t){0}));
    if (words->type == LEXER_EACH) {
        *fits = true;
        for (uint32_t i = 0; i < words->form.terminals.count && *fits; i++)
            TRY(add_by_itself(job, words, i, fits));
        return digraph_finish(job, &words->lexemes_of, words->form.terminals.count);
    }
    TRY(read_all_terminals(&work));
    for (uint32_t i = 0; i < work.owners.keys.count; i++)
        for (size_t k = 0; k < work.owners.keys.items[i].size / sizeof i; k++)
            TRY(digraph_add(job, &words->lexemes_of,
                            ((const uint32_t *)work.owners.keys.items[i].bytes)[k], i));
    TRY(digraph_finish(job, &words->lexemes_of, words->form.terminals.count));
    for (uint32_t i = 0; i < work.owners.keys.count && work.fits; i++)
        TRY(add_lexeme(&work, i));
    for (uint32_t i = 0; i < work.owners.keys.count && work.fits; i++) {
        if (!words->lexemes.items[i].is_keyword)
            TRY(find_keywords(&work, i));
        work.fits = words->lexemes.items[i].pattern != REGEX_NONE;
    }
    *fits = work.fits;
    return *fits ? lexed_find_endings(job, words, &work.all, fits) : EDUCE_OK;
}

static educe_status cut_overruns(educe_job *job, lexed_grammar *words, bool *has_cut) {
    AUTO_FREE vec_u32 example = {0};
    TRY(token_form_cut(job, &words->form, words->type, has_cut, &example));
    if (*has_cut && words->type == LEXER_EACH) {
        bool fits = false;
        TRY(token_form_cut_in_place(job, &words->form, &fits));
        *has_cut = !fits;
        example.count *= !fits;
    }
    for (size_t i = 0; i < example.count; i++)
        example.items[i] = words->form.kinds.examples.items[example.items[i]];
    if (example.count)
        quote_tokens(&words->form.source->letters, example.items, example.count, &words->reason);
    return text_finish(job, &words->reason);
}

/* Three attempts: with skips dropped, with them spelled out, and with every terminal cut. */
educe_status lexed_make(educe_job *job, const educe_grammar *grammar, lexer_type type,
                        const pattern_dialect *dialect, const char *const *reserved,
                        lexed_grammar *words) {
    bool has_cut = false, fits = false;
    words->type = type;
    words->patterns = (pattern_printer){job, &words->form, .dialect = dialect};
    TRY(token_form_make(job, grammar, &words->form));
    if (type == LEXER_EACH) {
        TRY(token_form_close_end(job, &words->form));
        TRY(token_form_part_skips(job, &words->form));
    }
    TRY(cut_overruns(job, words, &has_cut));
    words->drops_skips = true;
    if (!has_cut || words->never_cuts)
        TRY(find_lexemes(job, words, reserved, &fits));
    if (fits)
        return EDUCE_OK;
    if (words->never_cuts)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "this grammar's tokens cannot stay whole: one is too large for a pattern, "
                        "or is also a gap");
    words->drops_skips = false;
    if (has_cut || type == LEXER_LONGEST) { /* otherwise some may be cut in place already */
        TRY(token_form_spell(job, &words->form, true));
        TRY(find_lexemes(job, words, reserved, &fits));
    }
    if (fits)
        return EDUCE_OK;
    token_form_release(&words->form);
    TRY(token_form_make(job, grammar, &words->form));
    for (size_t i = 0; i < words->form.terminals.count; i++)
        words->form.terminals.items[i].is_cut = true;
    TRY(token_form_spell(job, &words->form, true));
    return find_lexemes(job, words, reserved, &fits);
}

/* A terminal of several lexemes becomes a phrase. */
educe_status lexed_phrases(educe_job *job, const lexed_grammar *words, educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *phrases = NULL;
    TRY(grammar_copy(job, words->form.phrases, &phrases));
    uint32_t first = phrases->nonterminals.count;
    TRY(phrases_call_terminals(job, phrases, first));
    const digraph *parts = &words->lexemes_of;
    for (uint32_t i = 0, head; i < words->form.terminals.count; i++) {
        bool is_split = parts->first[i + 1] - parts->first[i] > 1;
        TRY(grammar_add_nonterminal(
            job, phrases, is_split ? words->form.terminals.items[i].name : NULL, 1, &head));
        DIGRAPH_EACH (parts, i, part)
            TRY(grammar_add_sequence(job, phrases, head, (grammar_item[]){item_token(part)}, 1));
    }
    TRY(grammar_loop_operators(job, phrases));
    return grammar_splice_groups(job, phrases, out);
}

void lexed_explain(const lexed_grammar *words, text_buffer *text) {
    if (!words->drops_skips)
        text_add_string(text,
                        "// The rules spell out the gaps, and some tokens letter by letter.\n");
    if (words->reason.size && words->never_cuts)
        text_format(text, "// Unlike the grammar, it always takes the longest token, as in %s.\n",
                    words->reason.bytes);
    else if (words->reason.size)
        text_format(text, "// A lexer that took them whole could misread a text with %s.\n",
                    words->reason.bytes);
}
