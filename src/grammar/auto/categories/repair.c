/* Tests the grammar by its own strings. An invalid one is shrunk, and then one of its rules is
 * taken back or narrowed: the one that cures the most faults for each witness that is lost. The
 * lost witnesses are explained afresh, now against that string. */
#include "grammar/auto/categories/learner.h"

enum {
    ROUND = 30,         /* strings */
    LIKE_FAULTS = 10,   /* sought for each suspect rule */
    OTHER_RULES = 6,    /* that are tried in the place of a suspect */
    OTHER_CONTEXTS = 3, /* in which a phrase must fail to count as invalid by itself */
    SHARE_TRIALS = 200, /* so that one chance fault counts for half a percent */
    RECURRING = 3,      /* faults */
    MOST_FAULTS = 13,   /* that one repair considers */
    /* A fix that loses so many witnesses would tear out the core of the grammar. Real parsers also
     * check things that no grammar can, so such a fault is tolerated. */
    RUINOUS = 40
};

/* The rule goes. If `at` is one of its places, it stays with the shortest string there. */
typedef struct {
    size_t rule, at;
} fix;

typedef VEC(fix) vec_fixes;

/* The numbers of those that parse. */
typedef struct {
    vec_u32 witnesses, excerpts;
} evidence;

static void evidence_release(evidence *parsed) {
    free(parsed->witnesses.items);
    free(parsed->excerpts.items);
}

static void gather_evidence(category_learner *l, evidence *parsed) {
    cover_list_parsed(l, &parsed->witnesses);
    for (size_t i = 0; i < l->cutter.excerpts.count; i++)
        if (learner_derives(l, START, span_of(&l->cutter.excerpts.items[i])))
            PUSH(l->p, parsed->excerpts, i);
}

static bool is_invalid(void *user, span string) {
    category_learner *l = user;
    return !answers_ask_alone(&l->oracle, string);
}

static bool is_shortest(ruleset *g, const tree *t, size_t node) {
    return span_equal(YIELD(g, t, node), SHORTEST(g, ONE(g->rules.items[t->rules[node]].head)));
}

static void add_fix(category_learner *l, vec_fixes *fixes, fix added) {
    for (size_t i = 0; i < fixes->count; i++)
        if (fixes->items[i].rule == added.rule && fixes->items[i].at == added.at)
            return;
    PUSH(l->p, *fixes, added);
}

/* A phrase and a context that are valid apart and not together will refute more rules. */
static void note_clash(category_learner *l, const tree *t, size_t node) {
    ruleset *g = &l->g;
    const category *head = rules_category(g, g->rules.items[t->rules[node]].head);
    context around = tree_context(g, t, node);
    span part = YIELD(g, t, node);
    if (!learner_ask(l, WITHIN(&head->home, part)) ||
        !learner_ask(l, WITHIN(&around, span_of(&head->shortest))))
        return;
    if (!tally_up(l->p, &l->kills, hash_pair(span_hash(part), 1)))
        PUSH(l->p, l->hard_fillers, phrase_of(part));
    if (!tally_up(l->p, &l->kills, hash_pair(context_hash(&around), 1)))
        PUSH(l->p, l->hard_contexts, around);
    tally_up(l->p, &l->kills, span_hash(part));
    tally_up(l->p, &l->kills, context_hash(&around));
}

/* A rule is not to blame if the string stays invalid with most others of its category. */
static bool is_innocent(category_learner *l, const tree *t, size_t node) {
    ruleset *g = &l->g;
    const production *own = &g->rules.items[t->rules[node]];
    const category *head = rules_category(g, own->head);
    context around = tree_context(g, t, node);
    size_t tried = 0, invalid = 0, step = 1 + head->rule_count / OTHER_RULES;
    for (size_t i = 0; i < head->rule_count; i += step) {
        span other = FULLEST(g, body_of(rule_of(g, head, i)));
        if (rule_of(g, head, i) == own || !other.size ||
            span_has(body_of(rule_of(g, head, i)), own->head))
            continue;
        tried++;
        invalid += !learner_ask(l, WITHIN(&around, other));
    }
    return node && tried > 1 && 2 * invalid > tried;
}

static bool is_invalid_anywhere(category_learner *l, const tree *t, size_t node) {
    symbol name = l->g.rules.items[t->rules[node]].head;
    const vec_contexts *contexts = trial_contexts(l, name);
    span part = YIELD(&l->g, t, node);
    for (size_t i = 0; i < OTHER_CONTEXTS && contexts->count; i++)
        if (learner_ask(l, WITHIN(&contexts->items[i * contexts->count / OTHER_CONTEXTS], part)))
            return false;
    return true;
}

/* The smallest part that is invalid wherever it stands. The rules around it only carry it. */
static size_t find_core(category_learner *l, const tree *t) {
    size_t core = 0;
    for (size_t node = 1; node < tree_node_end(&l->g, t, core); node++)
        if (!is_shortest(&l->g, t, node) && is_invalid_anywhere(l, t, node))
            core = node;
    return core;
}

static void list_fixes(category_learner *l, const tree *t, vec_fixes *fixes) {
    ruleset *g = &l->g;
    for (size_t node = find_core(l, t), end = tree_node_end(g, t, node); node < end; node++) {
        if (node && is_shortest(g, t, node))
            continue;
        span body = body_of(&g->rules.items[t->rules[node]]);
        note_clash(l, t, node);
        if (is_innocent(l, t, node))
            continue;
        add_fix(l, fixes, (fix){t->rules[node], SIZE_MAX});
        for (size_t at = 0; at < body.size; at++)
            if (is_category(body.at[at]) && !is_shortest(g, t, tree_child(g, t, node, at)))
                add_fix(l, fixes, (fix){t->rules[node], at});
    }
}

static bool cures(ruleset *g, fix tried, const tree *t) {
    for (size_t node = 0; node < t->count; node++)
        if (t->rules[node] == tried.rule &&
            !is_shortest(g, t, tried.at == SIZE_MAX ? node : tree_child(g, t, node, tried.at)))
            return true;
    return false;
}

static production narrowed(ruleset *g, fix tried) {
    const production *rule = &g->rules.items[tried.rule];
    span body = body_of(rule);
    return production_of(rule->head,
                         JOIN(span_to(body, tried.at), SHORTEST(g, ONE(body.at[tried.at])),
                              span_from(body, tried.at + 1)));
}

/* The witnesses that the fix loses, and whether the fault then still parses in another way. */
static size_t count_losses(category_learner *l, fix tried, const evidence *parsed, span fault,
                           bool *remains) {
    ruleset *g = &l->g;
    size_t count = g->rules.count;
    if (tried.at != SIZE_MAX)
        PUSH(l->p, g->rules, narrowed(g, tried));
    g->rules.items[tried.rule].is_off = true;
    size_t lost =
        cover_count_lost(l, &parsed->witnesses, g->rules.items[tried.rule].tokens, RUINOUS);
    for (size_t i = 0; i < parsed->excerpts.count && lost < RUINOUS; i++) {
        span excerpt = span_of(&l->cutter.excerpts.items[parsed->excerpts.items[i]]);
        lost += !(g->rules.items[tried.rule].tokens & ~span_tokens(excerpt)) &&
                !learner_derives(l, START, excerpt);
    }
    *remains = learner_derives(l, START, fault);
    g->rules.items[tried.rule].is_off = false;
    g->rules.count = count;
    return lost;
}

static size_t find_like_faults(category_learner *l, const vec_fixes *fixes, tree *faults) {
    size_t count = 1;
    for (size_t i = 0; i < fixes->count * LIKE_FAULTS && count < MOST_FAULTS; i++) {
        fix suspect = fixes->items[i % fixes->count];
        if (suspect.at != SIZE_MAX)
            continue;
        faults[count] = derive_through(&l->trees, suspect.rule, 2);
        if (faults[count].count && !learner_ask(l, YIELD(&l->g, &faults[count], 0)))
            tree_shrink(&l->g, &faults[count++], is_invalid, l);
    }
    return count;
}

/* NULL if the fault is to be tolerated. The square of the cures favours one fix for many faults
 * over many. */
static const fix *choose_fix(category_learner *l, const vec_fixes *fixes, const tree *t) {
    AUTO(evidence_release) evidence parsed = {0};
    tree faults[MOST_FAULTS] = {*t};
    size_t count = find_like_faults(l, fixes, faults);
    const fix *best = NULL;
    double least = 0;
    bool is_rare = false, loses = false;
    gather_evidence(l, &parsed);
    for (const fix *tried = fixes->items; tried < fixes->items + fixes->count; tried++) {
        double cured = 0.1;
        bool remains = false;
        for (size_t i = 0; i < count; i++)
            cured += cures(&l->g, *tried, &faults[i]);
        size_t lost = count_losses(l, *tried, &parsed, YIELD(&l->g, t, 0), &remains);
        double cost = (1 + (double)lost) * (1 + remains) / (cured * cured);
        bool wins_tie =
            best && ((tried->at != SIZE_MAX) != (best->at != SIZE_MAX) ? tried->at != SIZE_MAX
                                                                       : tried->rule > best->rule);
        if (lost < RUINOUS && (!best || cost < least || (cost == least && wins_tie))) {
            best = tried;
            least = cost;
            loses = lost > 0;
            is_rare = lost > 1 && cured < RECURRING;
        }
    }
    /* A fix that loses witnesses does more harm than one rare fault, until that keeps coming. */
    const production *blamed = best ? &l->g.rules.items[best->rule] : NULL;
    /* What a fix loses can be learned again only while there is a budget for new rules. */
    if (loses && !prober_may_grow(l->p))
        return NULL;
    if (is_rare &&
        tally_up(l->p, &l->kills, ~rule_hash(blamed->head, body_of(blamed))) + 1 < RECURRING)
        return NULL;
    return best;
}

static void take_back(category_learner *l, fix chosen, span fault) {
    ruleset *g = &l->g;
    production old = g->rules.items[chosen.rule];
    production narrow = chosen.at == SIZE_MAX ? old : narrowed(g, chosen);
    rules_remove(g, chosen.rule);
    if (chosen.at != SIZE_MAX)
        rules_add(g, narrow);
    rules_trim(g);
    if (fault.size <= SHORT_PHRASE)
        PUSH(l->p, l->negatives, phrase_of(fault));
    map_clear(&l->refuted);
    if (fault.size > SHORT_PHRASE || learner_parses(l, fault))
        tally_up(l->p, &l->banned, rule_hash(old.head, body_of(&old)));
    if (chosen.at != SIZE_MAX)
        settle_rule(l, narrow);
    cover_witnesses(l);
}

bool repair_tree(category_learner *l, tree *t) {
    AUTO_FREE vec_fixes fixes = {0};
    if (!is_invalid(l, YIELD(&l->g, t, 0)))
        return false;
    tree_shrink(&l->g, t, is_invalid, l);
    span fault = YIELD(&l->g, t, 0);
    if (!prober_may_test(l->p) || tally_of(&l->banned, span_hash(fault)))
        return false;
    list_fixes(l, t, &fixes);
    const fix *chosen = choose_fix(l, &fixes, t);
    if (chosen && !prober_failed(l->p)) {
        take_back(l, *chosen, fault);
        return true;
    }
    tally_up(l->p, &l->banned, span_hash(fault));
    return false;
}

size_t repair_test(category_learner *l, size_t count) {
    size_t faults = 0;
    /* Each fault calls for more tests, up to a limit. */
    for (size_t clean = 0; clean < count + faults * ROUND / 2 && faults < 5 + count / ROUND &&
                           l->g.rules.count && prober_may_test(l->p);) {
        tree trees[ROUND];
        phrase yields[ROUND];
        span strings[ROUND];
        size_t drawn = 0;
        for (size_t i = 0; i < ROUND; i++) {
            trees[drawn] = derive_for_test(&l->trees);
            strings[drawn] = tree_yield(&l->g, &yields[drawn], &trees[drawn], 0);
            drawn += trees[drawn].count > 0;
        }
        size_t failed = answers_first_invalid(&l->oracle, strings, drawn);
        clean += failed == drawn ? ROUND : 0;
        faults += failed < drawn;
        if (failed < drawn)
            repair_tree(l, &trees[failed]);
    }
    return faults;
}

double repair_share_of_faults(category_learner *l) {
    size_t faults = 0;
    for (size_t i = 0; i < SHARE_TRIALS && l->g.rules.count; i++) {
        tree drawn = derive_for_test(&l->trees);
        faults += drawn.count && !learner_ask(l, YIELD(&l->g, &drawn, 0));
    }
    return (double)faults / SHARE_TRIALS;
}

void repair_forbid(category_learner *l, span string) {
    ruleset *g = &l->g;
    AUTO_FREE vec_productions rules = {0};
    for (size_t round = 0;
         round < MOST_FAULTS && learner_parses(l, string) && prober_may_test(l->p); round++) {
        AUTO(evidence_release) evidence parsed = {0};
        size_t best = SIZE_MAX, fewest = SIZE_MAX;
        rules_save(g, &rules);
        gather_evidence(l, &parsed);
        for (size_t r = 0; r < rules.count; r++) {
            rules_remove(g, r);
            bool is_needed = !learner_parses(l, string);
            rules_restore(g, &rules);
            size_t lost = is_needed
                              ? count_losses(l, (fix){r, SIZE_MAX}, &parsed, string, &(bool){false})
                              : SIZE_MAX;
            best = lost < fewest ? r : best;
            fewest = MIN(fewest, lost);
        }
        if (best == SIZE_MAX || prober_failed(l->p))
            return;
        take_back(l, (fix){best, SIZE_MAX}, string);
    }
}
