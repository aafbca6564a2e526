/* Brings back what was left out while the categories were found: the peers of each speaker, the
 * line ends that are only gaps, and the spellings of each family. Each is tried place by place. */
#include "grammar/auto/categories/learner.h"
#include "grammar/auto/survey/priors.h"

enum {
    MOST_STRICT_PLACES = 2,
    MEMBERS_TRIED = 8, /* of a form, for one that a place refuses */
    MOST_PAIRS = 300   /* of the peers in two places, that are all tried */
};

/* The share of all gaps that must take a line end for that to count as a blank. */
#define NEARLY_ALL 0.8

typedef struct {
    category_learner *l;
    vec_symbols guesses;
    map64 sets; /* categories by the hashes of their tokens */
    vec_productions rules;
} refining;

static bool opens_region(const lexicon *lex, word text) {
    for (size_t i = 0; i < lex->scanned->region_count; i++)
        if (word_has_at(text, 0, lex->scanned->regions[i].open) &&
            lex->scanned->regions[i].settings)
            return true;
    return false;
}

static void add_guess(refining *work, word text) {
    lexicon *lex = &work->l->lex;
    symbol kind = opens_region(lex, text) ? NO_SYMBOL
                                          : lexicon_family(lex, lexicon_plain_spelling(lex, text));
    if (kind && !kind_of(lex, kind)->uses && !span_has(span_of_vec(&work->guesses), kind))
        PUSH(lex->p, work->guesses, kind);
}

static void add_wild_twins(lexicon *lex) {
    for (size_t kind = FIRST_KIND, count = lex->kinds.count; kind < count; kind++) {
        token_kind own = *kind_of(lex, kind);
        symbol twin = own.sort == SORT_TEXT && own.uses
                          ? lexicon_add_kind(lex, own.sort, own.example)
                          : NO_SYMBOL;
        own.is_wild = true;
        if (twin)
            *kind_of(lex, twin) = own;
        kind_of(lex, kind)->wild_twin = twin;
    }
}

static void add_guessed_word(refining *work, word text) {
    lexicon *lex = &work->l->lex;
    uint32_t spelled = lexicon_plain_spelling(lex, text);
    symbol kind = lex->spellings.items[spelled].uses || lex->spellings.items[spelled].caseless
                      ? NO_SYMBOL
                      : lexicon_add_kind(lex, SORT_KEYWORD, spelled);
    if (kind && PUSH(lex->p, work->guesses, kind))
        kind_of(lex, kind)->is_soft = true;
}

static void add_guesses(refining *work) {
    bool is_tight = work->l->lex.how == READING_TIGHT;
    word rest = word_of(GUESSED_NAMES " " GUESSED_NUMBERS " " GUESSED_OPERATORS), guess;
    while (next_prior(&rest, &guess))
        if (!is_tight || atom_size_at(work->l->p, guess, 0) == guess.size)
            add_guess(work, guess);
    for (rest = word_of(GUESSED_OPERATOR_WORDS " " GUESSED_CONSTANTS);
         !is_tight && next_prior(&rest, &guess);)
        add_guessed_word(work, guess);
    add_wild_twins(&work->l->lex);
    for (uint8_t letter = 1; is_tight && letter <= '~'; letter++) {
        if (!is_wordy(letter) && !is_one_of(letter, "\\\r\n"))
            add_guess(work, (word){&letter, 1});
        if (letter >= ' ')
            add_guess(work, (word){(const uint8_t[]){'\\', letter}, 2});
    }
}

static bool is_among(word text, const char *list) {
    word rest = word_of(list), guess;
    while (next_prior(&rest, &guess))
        if (word_equal(guess, text))
            return true;
    return false;
}

static bool are_guessed_together(word a, word b) {
    const char *lists[] = {GUESSED_OPERATORS, GUESSED_OPERATOR_WORDS, GUESSED_CONSTANTS};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (is_among(a, lists[i]) && is_among(b, lists[i]))
            return true;
    return false;
}

/* Whether the kind is worth trying in the places of that speaker, though it is no peer. */
static bool is_akin(const refining *work, symbol kind, symbol speaker) {
    const lexicon *lex = &work->l->lex;
    bool is_guess = span_has(span_of_vec(&work->guesses), kind);
    word text = kind_text(lex, kind);
    size_t peers = 0;
    bool is_mixed = lex->how == READING_TIGHT;
    if (kind_of(lex, kind)->weight != kind_of(lex, speaker)->weight ||
        (!is_guess && !kind_of(lex, kind)->uses))
        return false;
    for (size_t other = FIRST_KIND; other < lex->kinds.count; other++) {
        const token_kind *peer = kind_of(lex, other);
        if (peer->speaker != speaker)
            continue;
        peers++;
        is_mixed |= kind_is_family(peer) != kind_is_family(kind_of(lex, speaker)) &&
                    peer->sort != SORT_KEYWORD && kind_of(lex, speaker)->sort != SORT_KEYWORD;
        if (kind_is_family(peer) ? peer->sort == kind_of(lex, kind)->sort
                                 : is_guess && are_guessed_together(text, kind_text(lex, other)))
            return true;
    }
    /* Where marks and names stand alike, nearly anything may. */
    return is_mixed && peers > 2 && kind_of(lex, kind)->sort != SORT_KEYWORD &&
           !kind_of(lex, kind)->ends_line;
}

static bool is_valid_as(category_learner *l, const context *around, word first, word second) {
    query_writer to = {.lex = &l->lex};
    write_kinds(&to, around->left.at, around->left.size);
    write_text(&to, first);
    if (second.size)
        write_text(&to, second);
    write_kinds(&to, around->right.at, around->right.size);
    return prober_ask_query(l->p);
}

/* A guess such as -7 says nothing new where its pieces are valid apart, nor `true` where any word
 * is valid. */
static bool says_more(category_learner *l, symbol kind, const context *around) {
    word text = kind_text(&l->lex, kind);
    token_sort sort = kind_of(&l->lex, kind)->sort;
    if (sort == SORT_KEYWORD)
        return !is_valid_as(l, around, KEEP(l->p, text, word_of("q")), word_of(""));
    for (size_t at = 1; at < text.size && l->lex.how == READING_SPACED && sort != SORT_TEXT; at++) {
        bool is_seam = !is_wordy(text.at[at - 1]) || !is_wordy(text.at[at]) ||
                       (is_digit(text.at[at - 1]) && !is_digit(text.at[at]));
        if (is_seam && text.at[at] <= '~' &&
            is_valid_as(l, around, word_part(text, 0, at), word_from(text, at)))
            return false;
    }
    return true;
}

static bool holds_with(category_learner *l, const production *rule, size_t at, symbol kind) {
    span body = JOIN(span_to(body_of(rule), at), ONE(kind), span_from(body_of(rule), at + 1));
    return trial_holds(l, (claim){rule->head, body, 0, !at || at + 1 == body.size, body.size > 1});
}

static bool may_stand(refining *work, const production *rule, size_t at, symbol kind) {
    category_learner *l = work->l;
    symbol speaker = rule->body.at[at];
    bool is_peer = kind_of(&l->lex, kind)->speaker == speaker;
    const category *head = rules_category(&l->g, rule->head);
    /* Without a budget, a peer is likelier valid than not. */
    if (kind == speaker || rule->scope || !head->has_home || !prober_may_test(l->p))
        return is_peer;
    if (kind == l->lex.any_word) {
        for (size_t i = 0; i < l->lex.rival_count && is_peer; i++)
            is_peer = holds_with(l, rule, at, l->lex.rivals[i]);
        return is_peer;
    }
    context around = rules_context(&l->g, &head->home, span_to(body_of(rule), at),
                                   span_from(body_of(rule), at + 1), false);
    return (is_peer || is_akin(work, kind, speaker)) && holds_with(l, rule, at, kind) &&
           (is_peer || says_more(l, kind, &around));
}

/* Places that take the same kinds share one category of them. */
static symbol category_of_set(refining *work, span kinds) {
    symbol name = kinds.size == 1 ? kinds.at[0] : tally_of(&work->sets, span_hash(kinds));
    if (name)
        return name;
    name = learner_new_category(work->l);
    prober_note(work->l->p, map_put(work->l->p->job, &work->sets, span_hash(kinds), name));
    for (size_t i = 0; i < kinds.size; i++)
        PUSH(work->l->p, work->rules, production_of(name, span_part(kinds, i, i + 1)));
    return name;
}

/* Peers that are valid in two neighbouring places need not be valid together, as `~= 1` is no
 * version. The rule is then split, by the kinds that each of the first place takes in the second.
 */
static bool split_pair(refining *work, const production *rule, size_t at, const vec_symbols *firsts,
                       const vec_symbols *seconds, vec_phrases *rows) {
    category_learner *l = work->l;
    const category *head = rules_category(&l->g, rule->head);
    context around = rules_context(&l->g, &head->home, span_to(body_of(rule), at),
                                   span_from(body_of(rule), at + 2), false);
    AUTO_FREE vec_phrases strings = {0};
    AUTO_FREE VEC(span) spans = {0};
    if (rule->scope || !head->has_home || !prober_may_test(l->p) || firsts->count < 2 ||
        seconds->count < 2 || firsts->count * seconds->count > MOST_PAIRS)
        return false;
    for (size_t i = 0; i < firsts->count * seconds->count; i++)
        PUSH(l->p, strings,
             phrase_of(WITHIN(&around, ONE(firsts->items[i / seconds->count]),
                              ONE(seconds->items[i % seconds->count]))));
    for (size_t i = 0; i < strings.count; i++)
        PUSH(l->p, spans, span_of(&strings.items[i]));
    if (answers_first_invalid(&l->oracle, spans.items, spans.count) == spans.count ||
        !SET_SIZE(l->p, *rows, firsts->count))
        return false;
    for (size_t i = 0; i < spans.count; i++)
        if (learner_ask(l, spans.items[i]))
            phrase_add(&rows->items[i / seconds->count], ONE(seconds->items[i % seconds->count]));
    return true;
}

static void add_refined(refining *work, const production *rule, span body) {
    production refined = production_of(rule->head, body);
    refined.scope = rule->scope;
    PUSH(work->l->p, work->rules, refined);
}

static void add_split(refining *work, const production *rule, phrase body, size_t at,
                      const vec_symbols *firsts, const vec_phrases *rows) {
    for (size_t i = 0; i < rows->count; i++) {
        phrase alike = {0};
        for (size_t k = 0; k < rows->count; k++)
            if (span_equal(span_of(&rows->items[k]), span_of(&rows->items[i])))
                phrase_add(&alike, ONE(firsts->items[k]));
        if (alike.at[0] != firsts->items[i] || !rows->items[i].size)
            continue;
        body.at[at] = category_of_set(work, span_of(&alike));
        body.at[at + 1] = category_of_set(work, span_of(&rows->items[i]));
        add_refined(work, rule, span_of(&body));
    }
}

/* Junk may be valid where plain text is not, by supplying a bracket that is due. */
static bool has_plain_twin(const lexicon *lex, symbol kind, const vec_symbols *set) {
    for (size_t i = 0; i < set->count; i++)
        if (kind_of(lex, set->items[i])->wild_twin == kind)
            return true;
    return !kind_of(lex, kind)->is_wild;
}

static void refine_rule(refining *work, const production *rule) {
    category_learner *l = work->l;
    AUTO_FREE vec_phrases rows = {0};
    vec_symbols sets[SHORT_PHRASE + 1] = {0};
    phrase body = rule->body;
    size_t split = 0;
    for (size_t at = 0; at < body.size; at++) {
        for (size_t kind = FIRST_KIND; kind < l->lex.kinds.count && !is_category(body.at[at]);
             kind++)
            if (has_plain_twin(&l->lex, kind, &sets[at]) && may_stand(work, rule, at, kind))
                PUSH(l->p, sets[at], kind);
        if (sets[at].count)
            body.at[at] = category_of_set(work, span_of_vec(&sets[at]));
    }
    while (split + 1 < body.size &&
           !split_pair(work, rule, split, &sets[split], &sets[split + 1], &rows))
        split++;
    if (split + 1 < body.size)
        add_split(work, rule, body, split, &sets[split], &rows);
    else
        add_refined(work, rule, span_of(&body));
    for (size_t at = 0; at < body.size; at++)
        free(sets[at].items);
}

void refine_peers(category_learner *l) {
    refining work = {.l = l};
    add_guesses(&work);
    for (size_t r = 0; r < l->g.rules.count && !prober_failed(l->p); r++) {
        production rule = l->g.rules.items[r];
        refine_rule(&work, &rule);
    }
    rules_restore(&l->g, &work.rules);
    rules_trim(&l->g);
    l->is_refined = true;
    free(work.guesses.items);
    free(work.rules.items);
    map_release(&work.sets);
}

static bool takes_break(category_learner *l, const production *rule, size_t at) {
    span body = body_of(rule),
         broken = JOIN(span_to(body, at), ONE(l->breaks), span_from(body, at));
    if (!prober_may_test(l->p))
        return learner_ask(
            l, WITHIN(&rules_category(&l->g, rule->head)->home, FULLEST(&l->g, broken)));
    return trial_holds(l, (claim){rule->head, broken, (UINT64_C(7) << at) >> 1, false, false});
}

void refine_line_ends(category_learner *l) {
    ruleset *g = &l->g;
    AUTO_FREE vec_productions rules = {0};
    size_t gaps = 0, broken = 0, count = g->rules.count;
    if (!l->lex.has_lines || l->lex.how == READING_TIGHT)
        return;
    l->breaks = learner_new_category(l);
    rules_add(g, production_of(l->breaks, NOTHING));
    rules_add(g, production_of(l->breaks, JOIN(ONE(l->breaks), ONE(LINE_END))));
    rules_save(g, &rules);
    const category *start = rules_category(g, START);
    rules_category(g, l->breaks)->home = context_of(NOTHING, span_of(&start->shortest));
    for (size_t r = 0; r < count && !prober_failed(l->p); r++) {
        production rule = g->rules.items[r];
        size_t ends = rule.head == START;
        phrase body = {0};
        for (size_t at = 0; at <= rule.body.size; at++) {
            bool is_gap = !rule.scope && rule.body.size < SHORT_PHRASE / 2 && at + ends > 0 &&
                          at < rule.body.size + ends && span_at(body_of(&rule), at) != LINE_END;
            bool is_broken = is_gap && takes_break(l, &rule, at);
            gaps += is_gap;
            broken += is_broken;
            phrase_add(&body, is_broken ? ONE(l->breaks) : NOTHING);
            phrase_add(&body, span_part(body_of(&rule), at, MIN(at + 1, rule.body.size)));
        }
        rules.items[r].body = body;
    }
    l->skips_line_ends = (double)broken > NEARLY_ALL * (double)gaps;
    rules_restore(g, &rules);
    rules_trim(g);
}

/* The text on both sides of a token. */
static host host_of(category_learner *l, const context *around, bool is_gap) {
    query_writer to = {.lex = &l->lex};
    host text;
    write_kinds(&to, around->left.at, around->left.size);
    if (!is_gap)
        write_text(&to, word_of(""));
    text.before = prober_keep_query(l->p);
    to.is_apart &= !is_gap;
    write_kinds(&to, around->right.at, around->right.size);
    text.after = prober_keep_query(l->p);
    return text;
}

static void add_host(category_learner *l, venue *where, map64 *seen, const context *around,
                     symbol kind) {
    span left = span_of(&around->left), right = span_of(&around->right);
    if (where->count < MOST_HOSTS - 1 &&
        !tally_up(l->p, seen, map_pair(span_last(left), span_at(right, 0))) &&
        answers_ask_alone(&l->oracle, JOIN(left, ONE(kind), right)))
        where->hosts[where->count++] = host_of(l, around, false);
}

/* Places of the kind with different neighbours: those of its rules, then those of their heads. */
static venue venue_of(category_learner *l, symbol kind) {
    ruleset *g = &l->g;
    AUTO(map_release) map64 seen = {0};
    venue where = {.p = l->p};
    symbol twin = kind_of(&l->lex, kind)->wild_twin;
    for (const strict_place *place = l->strict.items; place < l->strict.items + l->strict.count;
         place++)
        if (place->kind == kind)
            where.hosts[where.count++] = host_of(l, &place->around, false);
    for (size_t round = 0; round < 2 * MOST_HOSTS; round++) {
        for (const production *rule = g->rules.items; rule < g->rules.items + g->rules.count;
             rule++) {
            span body = body_of(rule);
            if (twin && body.size == 1 && rules_find(g, rule->head, ONE(twin)) != SIZE_MAX)
                continue;
            for (size_t at = 0; at < body.size && rules_category(g, rule->head)->has_home; at++) {
                const vec_contexts *contexts =
                    body.at[at] == kind ? trial_contexts(l, rule->head) : NULL;
                if (!contexts || round >= contexts->count)
                    continue;
                context around = rules_context(g, &contexts->items[round], span_to(body, at),
                                               span_from(body, at + 1), false);
                add_host(l, &where, &seen, &around, kind);
            }
        }
    }
    return where;
}

/* The corpus's spellings of the kind, and the guesses of its shape. */
static void list_members(category_learner *l, symbol kind, vec_u32 *members) {
    const lexicon *lex = &l->lex;
    symbol family = lex->spellings.items[kind_of(lex, kind)->example].family;
    family = kind_of(lex, kind)->is_wild ? family : kind;
    for (size_t i = 0; i < lex->spellings.count; i++) {
        const spelling *token = &lex->spellings.items[i];
        if (token->family == family &&
            (token->is_member || !token->uses || !kind_of(lex, kind)->uses))
            PUSH(l->p, *members, i);
    }
}

static void learn_gaps(category_learner *l) {
    context gap = {0}, line_end = {0};
    bool has_line_end = false;
    for (size_t i = 0; i < l->witnesses.count; i++) {
        span w = span_of(&l->witnesses.items[i]);
        for (size_t at = 1; at < w.size; at++) {
            if (!gap.left.size && w.at[at] != LINE_END && w.at[at - 1] != LINE_END)
                gap = context_of(span_to(w, at), span_from(w, at));
            if (!has_line_end && w.at[at] == LINE_END && at + 1 < w.size &&
                !kind_of(&l->lex, w.at[at - 1])->ends_line) {
                line_end = context_of(span_to(w, at), span_from(w, at + 1));
                has_line_end = true;
            }
        }
    }
    span shortest = span_of(&rules_category(&l->g, START)->fullest);
    gap = gap.left.size ? gap : context_of(shortest, NOTHING);
    line_end = has_line_end ? line_end : l->lex.has_lines ? context_of(shortest, NOTHING) : gap;
    forms_learn_gaps(&l->spelled, host_of(l, &gap, true), host_of(l, &line_end, true));
}

bool refine_strict_place(category_learner *l, symbol kind, const context *around) {
    size_t known = 0;
    for (size_t i = 0; i < l->strict.count; i++)
        known += l->strict.items[i].kind == kind;
    if (known == MOST_STRICT_PLACES || !PUSH(l->p, l->strict, (strict_place){kind, *around}))
        return false;
    l->spelled.of_kind.items[kind].count = 0;
    refine_spellings(l);
    return true;
}

/* Lets the twin stand in those places of the kind where it holds. */
static void add_twin(category_learner *l, symbol kind, symbol twin) {
    for (size_t r = 0, count = l->g.rules.count; r < count && !prober_failed(l->p); r++) {
        production rule = l->g.rules.items[r];
        for (size_t at = 0; at < rule.body.size; at++) {
            if (rule.body.at[at] != kind ||
                (rule.body.size == 1 && rules_find(&l->g, rule.head, ONE(twin)) != SIZE_MAX) ||
                !holds_with(l, &rule, at, twin))
                continue;
            symbol both = rule.body.size == 1 ? rule.head : learner_new_category(l);
            rules_add(&l->g, production_of(both, ONE(kind)));
            rules_add(&l->g, production_of(both, ONE(twin)));
            if (both != rule.head) {
                rule.body.at[at] = both;
                rule.tokens = span_tokens(body_of(&rule));
                l->g.rules.items[r] = rule;
                rules_changed(&l->g);
            }
        }
    }
}

/* The first of the forms that the text has, or their count. */
static size_t find_form(const spellings *all, const vec_forms *forms, word text) {
    size_t i = 0;
    while (i < forms->count && form_match(all, &forms->items[i], text) != text.size)
        i++;
    return i;
}

bool refine_split_family(category_learner *l, symbol kind, word text, const context *around) {
    lexicon *lex = &l->lex;
    AUTO_FREE vec_u32 members = {0};
    vec_forms forms = l->spelled.of_kind.items[kind];
    size_t index = find_form(&l->spelled, &forms, text);
    if (index == forms.count || forms.count == 1 || !forms.items[index].is_partial ||
        !prober_may_grow(l->p))
        return false;
    symbol twin = NO_SYMBOL;
    for (size_t i = 0; i < lex->spellings.count; i++) {
        spelling token = lex->spellings.items[i];
        if (token.family != kind || !token.is_member ||
            find_form(&l->spelled, &forms, token.text) != index)
            continue;
        if (!twin && members.count < MEMBERS_TRIED &&
            !is_valid_as(l, around, token.text, word_of("")))
            twin = lexicon_add_kind(lex, kind_of(lex, kind)->sort, i);
        PUSH(l->p, members, i);
    }
    if (!twin || !SET_SIZE(l->p, l->spelled.of_kind, lex->kinds.count))
        return false;
    kind_of(lex, twin)->is_verbatim = true;
    lexicon_move_members(lex, &members, twin);
    forms.items[index].is_partial = false;
    PUSH(l->p, l->spelled.of_kind.items[twin], forms.items[index]);
    memmove(forms.items + index, forms.items + index + 1,
            (--l->spelled.of_kind.items[kind].count - index) * sizeof *forms.items);
    add_twin(l, kind, twin);
    rules_changed(&l->g);
    return true;
}

void refine_spellings(category_learner *l) {
    spellings *all = &l->spelled;
    /* Files have only the plain kind of each text, so rules that they have taught since lack the
     * twin. */
    for (size_t kind = FIRST_KIND; kind < l->lex.kinds.count; kind++)
        if (kind_of(&l->lex, kind)->wild_twin)
            add_twin(l, kind, kind_of(&l->lex, kind)->wild_twin);
    if (!all->lex) {
        all->lex = &l->lex;
        learn_gaps(l);
    }
    for (size_t kind = FIRST_KIND; kind < l->lex.kinds.count && !prober_failed(l->p); kind++) {
        AUTO_FREE vec_u32 members = {0};
        bool is_used = false;
        for (size_t r = 0; r < l->g.rules.count && !is_used; r++)
            is_used = span_has(body_of(&l->g.rules.items[r]), kind);
        if (!is_used || !kind_is_family(kind_of(&l->lex, kind)) ||
            (kind < all->of_kind.count && all->of_kind.items[kind].count))
            continue;
        venue where = venue_of(l, kind);
        list_members(l, kind, &members);
        if (where.count || !kind_of(&l->lex, kind)->wild_twin)
            forms_learn(all, kind, &where, &members);
    }
    SET_SIZE(l->p, all->of_kind, l->lex.kinds.count);
}
