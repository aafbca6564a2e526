/* Finds where tokens must not touch, and tests the grammar as text.
 *
 * Rules were tried with stand-ins and a space in each gap. Here strings get random spellings and
 * gaps. If one is invalid then, halving finds the change that is to blame. */
#include "grammar/auto/categories/learner.h"

enum {
    ROUND = 50,                /* strings */
    FAULTS_OF_ALL_FILES = 500, /* about as many as strings are tested, so shares are compared */
    LEAST_ROUNDS = 10,
    MOST_ROUNDS = 40,
    ROUNDS_PER_CURE = 4, /* without a fault that can be cured, after which the test ends */
};

/* A string with a text for each token, and for the gap before each. */
typedef struct {
    category_learner *l;
    tree derivation;
    phrase tokens;
    word texts[PHRASE_ROOM], gaps[PHRASE_ROOM];
} spelled;

static byteset like_letters(size_t letter) {
    if (is_digit(letter) || (!is_wordy(letter) && letter < FOREIGN_LETTER))
        return byteset_family(letter);
    return letter < FOREIGN_LETTER ? byteset_minus(byteset_where(is_wordy), byteset_family('0'))
                                   : byteset_of(FOREIGN_LETTER);
}

static bool must_be_apart(const category_learner *l, word left, word right) {
    for (size_t i = 0; i < l->apart.count && left.size && right.size; i++)
        if (byteset_has(&l->apart.items[i].left, MIN(left.at[left.size - 1], FOREIGN_LETTER)) &&
            byteset_has(&l->apart.items[i].right, MIN(right.at[0], FOREIGN_LETTER)))
            return true;
    return false;
}

/* Says no if the corpus has such letters touching. */
static bool set_apart(category_learner *l, byteset left, byteset right) {
    BYTESET_EACH (a, &left)
        BYTESET_EACH (b, &right)
            if (tally_of(&l->lex.touching, map_pair(a, b)))
                return false;
    for (letter_pair *pair = l->apart.items; pair < l->apart.items + l->apart.count; pair++) {
        if (byteset_equal(pair->left, left)) {
            pair->right = byteset_or(pair->right, right);
            return true;
        }
    }
    return PUSH(l->p, l->apart, (letter_pair){left, right});
}

static bool set_texts_apart(category_learner *l, word left, word right) {
    return left.size && right.size && !must_be_apart(l, left, right) &&
           set_apart(l, like_letters(left.at[left.size - 1]), like_letters(right.at[0]));
}

/* The marks that the phrases of each category begin with, or those that they end with. */
static byteset edge_marks(const category_learner *l, const byteset *known, symbol s, bool is_end) {
    if (is_category(s))
        return known[rules_number(&l->g, s)];
    word text = kind_text(&l->lex, s);
    uint8_t letter = text.at[is_end ? text.size - 1 : 0];
    return kind_of(&l->lex, s)->sort == SORT_MARK && is_punctuation(letter) ? byteset_of(letter)
                                                                            : (byteset){0};
}

static byteset edge_of_form(category_learner *l, const byteset *known, span part, bool is_end) {
    byteset marks = {0};
    for (size_t i = 0; i < part.size; i++) {
        symbol s = part.at[is_end ? part.size - 1 - i : i];
        marks = byteset_or(marks, edge_marks(l, known, s, is_end));
        if (!is_category(s) || rules_category(&l->g, s)->shortest.size)
            break;
    }
    return marks;
}

static void find_edges(category_learner *l, byteset *known, bool is_end) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const production *rule = l->g.rules.items; rule < l->g.rules.items + l->g.rules.count;
             rule++) {
            byteset *own = &known[rules_number(&l->g, rule->head)];
            byteset marks = edge_of_form(l, known, body_of(rule), is_end);
            has_changed |= !byteset_within(marks, *own);
            *own = byteset_or(*own, marks);
        }
    }
}

/* By mark: the marks that may follow it, within a token or as the start of a comment. Double
 * brackets are also two single ones. */
static void find_compounds(const category_learner *l, byteset *following) {
    const lexicon *lex = &l->lex;
    for (size_t i = 0; i < lex->kinds.count + lex->scanned->region_count; i++) {
        bool is_kind = i < lex->kinds.count;
        word text = is_kind ? kind_text(lex, i) : lex->scanned->regions[i - lex->kinds.count].open;
        bool is_used = !is_kind;
        for (size_t r = 0; r < l->g.rules.count && !is_used && kind_of(lex, i)->sort == SORT_MARK;
             r++)
            is_used = span_has(body_of(&l->g.rules.items[r]), i);
        for (size_t at = 1; at < text.size && is_used; at++)
            if (is_punctuation(text.at[at - 1]) && is_punctuation(text.at[at]) &&
                (!is_kind || mirrored(text.at[at - 1]) == text.at[at - 1] ||
                 text.at[at - 1] != text.at[at]))
                byteset_add(&following[text.at[at - 1]], text.at[at]);
    }
}

/* Two words would be one, and so would marks that make a longer one. */
static void part_compounds(category_learner *l) {
    AUTO_FREE VEC(byteset) edges = {0};
    byteset compounds[FOREIGN_LETTER] = {0}, clashes[FOREIGN_LETTER] = {0}, openers = {0};
    byteset wordy = byteset_or(like_letters('a'), like_letters('0'));
    size_t count = rules_category_count(&l->g);
    for (const vec_forms *forms = l->spelled.of_kind.items;
         forms < l->spelled.of_kind.items + l->spelled.of_kind.count; forms++)
        for (const form *each = forms->items; each < forms->items + forms->count; each++)
            if (each->count && byteset_has(&each->runs[each->count - 1].letters, FOREIGN_LETTER))
                byteset_add(&wordy, FOREIGN_LETTER);
    set_apart(l, wordy, wordy);
    for (const quoted_form *quoted = l->spelled.quoted.items;
         quoted < l->spelled.quoted.items + l->spelled.quoted.count; quoted++)
        if (quoted->kind->doubles)
            set_apart(l, byteset_of_word(quoted->kind->close),
                      byteset_of_word(quoted->kind->close));
    if (!SET_SIZE(l->p, edges, 2 * count) || prober_failed(l->p))
        return;
    find_edges(l, edges.items, false);
    find_edges(l, edges.items + count, true);
    find_compounds(l, compounds);
    for (size_t i = 0; i < l->spelled.comments.count; i++)
        byteset_add(&openers,
                    l->spelled.quoted.items[l->spelled.comments.items[i]].kind->open.at[0]);
    for (const production *rule = l->g.rules.items; rule < l->g.rules.items + l->g.rules.count;
         rule++) {
        for (size_t at = 1; at < rule->body.size; at++) {
            byteset lefts = edge_of_form(l, edges.items + count, span_to(body_of(rule), at), true);
            byteset rights = edge_of_form(l, edges.items, span_from(body_of(rule), at), false);
            BYTESET_EACH (left, &lefts)
                clashes[left] = byteset_or(
                    clashes[left], byteset_and(byteset_or(rights, openers), compounds[left]));
        }
    }
    for (size_t left = 0; left < FOREIGN_LETTER; left++)
        BYTESET_EACH (right, &clashes[left])
            set_apart(l, byteset_of(left), byteset_of(right));
}

static word draw_token(category_learner *l, symbol kind) {
    const vec_forms *forms = &l->spelled.of_kind.items[kind];
    if (!forms->count) {
        write_kind(&(query_writer){.lex = &l->lex, .names = rng_below(l->trees.random, UINT16_MAX)},
                   kind);
        return prober_keep_query(l->p);
    }
    form_draw(&l->spelled, &forms->items[rng_below(l->trees.random, forms->count)]);
    word text = prober_keep_query(l->p);
    /* The grammar keeps keywords out of names. */
    for (size_t other = FIRST_KIND;
         other < l->lex.kinds.count && kind_of(&l->lex, kind)->sort == SORT_NAME; other++)
        if (kind_of(&l->lex, other)->sort == SORT_KEYWORD &&
            word_equal_in_any_case(text, kind_text(&l->lex, other)))
            return KEEP(l->p, text, word_of("q"));
    return text;
}

/* Nothing, or a comment with nothing beside it, wherever the grammar would allow that. */
static word draw_gap(category_learner *l, word left, word right) {
    const spellings *all = &l->spelled;
    size_t choice = rng_below(l->trees.random, 4 * all->comments.count + 1);
    const quoted_form *comment =
        choice < all->comments.count ? &all->quoted.items[all->comments.items[choice]] : NULL;
    word gap = word_of("");
    if (comment && (comment->kind->extent != REGION_LINE || !l->lex.has_lines)) {
        quoted_draw(all, comment);
        gap = KEEP(l->p,
                   comment->kind->extent == REGION_LINE ? l->lex.scanned->line_end : word_of(""));
    }
    bool is_barred = gap.size ? must_be_apart(l, left, gap) || must_be_apart(l, gap, right)
                              : must_be_apart(l, left, right);
    return is_barred ? word_of(" ") : gap;
}

static void spell(category_learner *l, spelled *string) {
    ruleset *g = &l->g;
    string->l = l;
    string->derivation = derive_for_test(&l->trees);
    tree_yield(g, &string->tokens, &string->derivation, 0);
    for (size_t at = 0; at < string->tokens.size; at++) {
        string->texts[at] = draw_token(l, string->tokens.at[at]);
        string->gaps[at] = !at || l->lex.how == READING_TIGHT ? word_of("")
                           : kind_of(&l->lex, string->tokens.at[at - 1])->needs_blank
                               ? word_of(" ")
                               : draw_gap(l, string->texts[at - 1], string->texts[at]);
    }
}

/* With so many changes: first all the spellings, then the gaps. */
static void write_changed(const spelled *string, size_t count) {
    query_writer to = {.lex = &string->l->lex};
    size_t size = string->tokens.size;
    for (size_t at = 0; at < size; at++) {
        if (size + at < count) {
            prober_add(string->l->p, string->gaps[at]);
            to.is_apart = false;
        }
        if (at < count)
            write_text(&to, string->texts[at]);
        else
            write_kind(&to, string->tokens.at[at]);
    }
}

static bool is_valid_changed(void *user, size_t count) {
    const spelled *string = user;
    write_changed(string, count);
    return prober_ask_query(string->l->p);
}

static bool is_valid_with_gap(spelled *string, size_t at, word gap) {
    string->gaps[at] = gap;
    return is_valid_changed(string, string->tokens.size + at + 1);
}

static size_t count_files_without_blank(const category_learner *l, symbol kind) {
    const lexicon *lex = &l->lex;
    const char *blanks = !lex->has_lines || l->skips_line_ends ? " \t\r\n" : " \t";
    size_t files = 0;
    for (size_t i = 0; i < lex->documents.count; i++) {
        const document *doc = &lex->documents.items[i];
        bool touches = false;
        word text = lex->scanned->files.items[i].text;
        for (size_t at = 0; doc->is_read && at < doc->kinds.count; at++) {
            size_t end =
                doc->places.items[at] + lex->spellings.items[doc->spellings.items[at]].text.size;
            touches |= doc->kinds.items[at] == kind &&
                       (end >= text.size || !is_one_of(text.at[end], blanks));
        }
        files += touches;
    }
    return files;
}

/* For a token whose letters may touch others elsewhere. Each file that has it touching would be
 * lost, and so outweighs some faults. */
static bool demand_blank(spelled *string, size_t at, word gap) {
    category_learner *l = string->l;
    symbol kind = string->tokens.at[at - 1];
    token_kind *left = kind_of(&l->lex, kind);
    if (!left->uses || kind_is_family(left) || left->needs_blank ||
        !is_valid_with_gap(string, at, KEEP(l->p, word_of(" "), gap)))
        return false;
    size_t faults = 1 + tally_up(l->p, &l->kills, hash_pair(kind, ' '));
    return left->needs_blank = count_files_without_blank(l, kind) * FAULTS_OF_ALL_FILES <
                               faults * l->lex.documents.count;
}

static bool cure_gap(spelled *string, size_t at) {
    category_learner *l = string->l;
    word left = string->texts[at - 1], gap = string->gaps[at], right = string->texts[at];
    if (!gap.size)
        return set_texts_apart(l, left, right);
    bool takes_blank_before = is_valid_with_gap(string, at, KEEP(l->p, word_of(" "), gap));
    bool takes_blank_after = is_valid_with_gap(string, at, KEEP(l->p, gap, word_of(" ")));
    return (takes_blank_before && set_texts_apart(l, left, gap)) ||
           (takes_blank_after && set_texts_apart(l, gap, right));
}

/* A kind that the corpus lacks is not worth a fault. */
static bool drop_guess(category_learner *l, symbol kind) {
    if (kind_of(&l->lex, kind)->uses)
        return false;
    for (size_t r = 0; r < l->g.rules.count; r++)
        l->g.rules.items[r].is_off = span_has(body_of(&l->g.rules.items[r]), kind);
    rules_trim(&l->g);
    return true;
}

/* Says whether anything was cured. After a repair all derivations are void. */
static bool cure(spelled *string) {
    size_t size = string->tokens.size;
    if (!is_valid_changed(string, 0))
        return repair_tree(string->l, &string->derivation);
    size_t blamed = first_failure(2 * size, is_valid_changed, string);
    size_t at = blamed % size;
    span tokens = span_of(&string->tokens);
    word gap = string->gaps[at];
    if (blamed > size)
        return cure_gap(string, at) || demand_blank(string, at, gap) ||
               drop_guess(string->l, tokens.at[at - 1]) || drop_guess(string->l, tokens.at[at]);
    context around = context_of(span_to(tokens, at), span_from(tokens, at + 1));
    token_sort sort = kind_of(&string->l->lex, tokens.at[at])->sort;
    return blamed < size &&
           ((sort != SORT_TEXT &&
             (refine_split_family(string->l, tokens.at[at], string->texts[at], &around) ||
              refine_strict_place(string->l, tokens.at[at], &around))) ||
            drop_guess(string->l, tokens.at[at]));
}

/* Returns how many strings were invalid. */
static size_t test_round(category_learner *l, spelled *strings, bool *has_cured) {
    AUTO(oracle_batch_release) oracle_batch batch = {0};
    prober *p = l->p;
    for (size_t i = 0; i < ROUND && !prober_failed(p); i++) {
        spell(l, &strings[i]);
        write_changed(&strings[i], SIZE_MAX);
        if (prober_note(p, text_finish(p->job, &p->query)))
            prober_note(p, oracle_batch_add(p->job, &batch, p->query.bytes, p->query.size));
        p->query.size = 0;
    }
    if (prober_failed(p) || !prober_note(p, inquiry_ask_batch(p->asking, &batch)))
        return 0;
    size_t invalid = 0;
    uint64_t version = l->g.version;
    for (size_t i = 0; i < ROUND; i++) {
        if (batch.accepted.items[i] || !strings[i].tokens.size)
            continue;
        invalid++;
        if (version == l->g.version && prober_may_test(p))
            *has_cured |= cure(&strings[i]);
    }
    return invalid;
}

static void test_ends(category_learner *l) {
    span string = span_of(&rules_category(&l->g, START)->fullest);
    for (size_t is_end = 0; is_end < 2; is_end++) {
        prober_add(l->p, word_of(is_end ? "" : " "));
        write_kinds(&(query_writer){.lex = &l->lex}, string.at, string.size);
        *(is_end ? &l->glues_end : &l->glues_start) = !ASK(l->p, word_of(is_end ? " " : ""));
    }
    for (size_t i = 0; i < l->spelled.comments.count; i++) {
        const region *kind = l->spelled.quoted.items[l->spelled.comments.items[i]].kind;
        if (kind->extent != REGION_LINE)
            continue;
        write_kinds(&(query_writer){.lex = &l->lex}, string.at, string.size);
        l->may_end_in_comment = ASK(l->p, word_of(" "), kind->open, kind->junk);
    }
}

void gaps_find(category_learner *l) {
    AUTO_FREE VEC(spelled) strings = {0};
    if (!l->g.rules.count || !SET_SIZE(l->p, strings, ROUND))
        return;
    if (l->lex.how == READING_SPACED) {
        part_compounds(l);
        test_ends(l);
    }
    size_t tested = 0, invalid = 0;
    for (size_t round = 0; round < MOST_ROUNDS && prober_may_test(l->p) &&
                           (round < LEAST_ROUNDS || tested < ROUNDS_PER_CURE * ROUND);
         round++) {
        bool has_cured = false;
        invalid += test_round(l, strings.items, &has_cured);
        tested += ROUND;
        l->precision = 1 - (double)invalid / (double)tested;
        if (has_cured)
            tested = invalid = 0;
    }
}
