/* Whether a rule holds: it must be valid in the contexts of its category, with the fillers of each
 * of its parts, and in random derivations.
 *
 * The table of all fillers and contexts would be far too large. Those that have refuted a rule come
 * first, and of the others only enough to show each token that may matter. */
#include "grammar/auto/categories/learner.h"

enum {
    BRIEF = 2,              /* fillers and contexts for a first impression */
    MOST_KILLERS = 8,       /* of those that are taken for their record alone */
    CROSSED = 4,            /* of each that are tried with all of the other */
    RANDOM_TRIALS = 20,     /* so a rule that fails one time in seven is nearly always caught */
    HOPELESS = 4,           /* failures without a success */
    LATEST_NEGATIVES = 100, /* older ones mostly concern rules that are long gone */
    LONGEST_PAIR = 3,       /* two lists and a separator */
    MOST_SIZE = 3           /* of those, in choices */
};

/* A string that must be valid, unless the control is not, which shows an older fault. */
typedef struct {
    uint64_t killer; /* the filler or context that gets the credit for a refutation */
    uint32_t rank, order;
    phrase string, control;
} test;

typedef VEC(test) vec_tests;

uint64_t trial_slots(span body) {
    uint64_t slots = 0;
    for (size_t at = 0; at < body.size && at < 64; at++)
        slots |= (uint64_t)is_category(body.at[at]) << at;
    return slots;
}

/* Whether a place of a rule is outside its brackets, and so meets what is around the rule. */
static bool is_exposed(const category_learner *l, span body, size_t at) {
    return !span_weight(&l->lex, span_to(body, at)) || !span_weight(&l->lex, span_from(body, at));
}

/* A category on the way up or down from another, with what stands around it there. */
typedef struct {
    symbol name;
    context around;
} reached;

typedef VEC(reached) vec_reached;

static bool has_reached(const vec_reached *queue, symbol name) {
    for (size_t i = 0; i < queue->count; i++)
        if (queue->items[i].name == name)
            return true;
    return false;
}

/* One or two strings for each rule that can occur in the category outside brackets. */
static void gather_fillers(category_learner *l, symbol name, vec_phrases *found) {
    ruleset *g = &l->g;
    AUTO_FREE vec_reached queue = {0};
    PUSH(l->p, queue, (reached){.name = name});
    for (size_t next = 0; next < queue.count; next++) {
        reached here = queue.items[next];
        const category *head = rules_category(g, here.name);
        for (size_t i = 0; i < head->rule_count; i++) {
            span body = body_of(rule_of(g, head, i));
            PUSH(l->p, *found, phrase_of(WITHIN(&here.around, SHORTEST(g, body))));
            PUSH(l->p, *found, phrase_of(WITHIN(&here.around, FULLEST(g, body))));
            for (size_t at = 0; at < body.size; at++)
                if (is_category(body.at[at]) && !has_reached(&queue, body.at[at]) &&
                    is_exposed(l, body, at))
                    PUSH(l->p, queue,
                         (reached){body.at[at], rules_context(g, &here.around, span_to(body, at),
                                                              span_from(body, at + 1), false)});
        }
    }
}

/* One or two contexts for each place in which the category can occur outside brackets. */
static void gather_contexts(category_learner *l, symbol name, vec_contexts *found) {
    ruleset *g = &l->g;
    AUTO_FREE vec_reached queue = {0};
    PUSH(l->p, queue, (reached){.name = name});
    PUSH(l->p, *found, rules_category(g, name)->home);
    for (size_t next = 0; next < queue.count; next++) {
        reached here = queue.items[next];
        span left = span_of(&here.around.left), right = span_of(&here.around.right);
        const category *used = rules_category(g, here.name);
        for (size_t i = 0; i < used->use_count; i++) {
            slot use = use_of(g, used, i);
            const production *rule = &g->rules.items[use.rule];
            const category *user = rules_category(g, rule->head);
            span before = JOIN(span_to(body_of(rule), use.at), left);
            span after = JOIN(right, span_from(body_of(rule), use.at + 1));
            for (size_t is_full = 0; is_full < 2 && user->has_home; is_full++)
                PUSH(l->p, *found, rules_context(g, &user->home, before, after, is_full));
            if (user->has_home && !has_reached(&queue, rule->head) &&
                is_exposed(l, body_of(rule), use.at))
                PUSH(l->p, queue,
                     (reached){rule->head,
                               rules_context(g, &(context){.left = {0}}, before, after, false)});
        }
    }
}

/* The numbers of the candidates, those with the most refutations first. */
static void order_by_kills(category_learner *l, const vec_u64 *hashes, vec_u64 *order) {
    AUTO(map_release) map64 seen = {0};
    for (size_t i = 0; i < hashes->count; i++)
        if (!tally_up(l->p, &seen, hashes->items[i]))
            PUSH(l->p, *order, map_pair(UINT32_MAX - tally_of(&l->kills, hashes->items[i]), i));
    VEC_SORT(*order, compare_u64);
}

static bool is_killer(uint64_t entry, size_t taken) {
    return entry >> 32 != UINT32_MAX && taken < MOST_KILLERS;
}

/* How it begins and ends, and its tokens outside brackets. */
static bool filler_shows_more(category_learner *l, map64 *shown, span filler) {
    bool shows_more = !tally_up(l->p, shown, map_pair(1, span_at(filler, 0)));
    shows_more |= !tally_up(l->p, shown, map_pair(2, span_last(filler)));
    uint64_t height = 0;
    for (size_t at = 0; at < filler.size; height += kind_of(&l->lex, filler.at[at++])->weight)
        shows_more |= !height && !tally_up(l->p, shown, filler.at[at]);
    return shows_more;
}

/* Its two tokens before and one after, and the other tokens nearby. */
static bool context_shows_more(category_learner *l, map64 *shown, const context *around) {
    enum {
        NEAR_LEFT = 5,
        NEAR_RIGHT = 3
    };
    span left = span_of(&around->left), right = span_of(&around->right);
    uint32_t last_two = (uint32_t)span_at(left, left.size - 2) << 16 | span_last(left);
    bool shows_more = !tally_up(l->p, shown, map_pair(1, span_at(right, 0)));
    shows_more |= !tally_up(l->p, shown, map_pair(2, last_two));
    for (size_t i = 0; i < MIN(left.size, NEAR_LEFT); i++)
        shows_more |= !tally_up(l->p, shown, left.at[left.size - 1 - i]);
    for (size_t i = 0; i < MIN(right.size, NEAR_RIGHT); i++)
        shows_more |= !tally_up(l->p, shown, map_pair(3, right.at[i]));
    return shows_more;
}

const vec_phrases *trial_fillers(category_learner *l, symbol name) {
    category *own = rules_category(&l->g, name);
    if (own->has_fillers || own == &l->g.none)
        return &own->fillers;
    AUTO_FREE vec_phrases all = {0};
    AUTO_FREE vec_u64 hashes = {0};
    AUTO_FREE vec_u64 order = {0};
    AUTO(map_release) map64 shown = {0};
    for (size_t i = 0; i < l->hard_fillers.count; i++)
        if (learner_derives(l, name, span_of(&l->hard_fillers.items[i])))
            PUSH(l->p, all, l->hard_fillers.items[i]);
    gather_fillers(l, name, &all);
    for (size_t i = 0; i < all.count; i++)
        PUSH(l->p, hashes, span_hash(span_of(&all.items[i])));
    order_by_kills(l, &hashes, &order);
    for (size_t i = 0; i < order.count; i++) {
        const phrase *filler = &all.items[(uint32_t)order.items[i]];
        if (filler_shows_more(l, &shown, span_of(filler)) ||
            is_killer(order.items[i], own->fillers.count))
            PUSH(l->p, own->fillers, *filler);
    }
    own->has_fillers = true;
    return &own->fillers;
}

const vec_contexts *trial_contexts(category_learner *l, symbol name) {
    category *own = rules_category(&l->g, name);
    if (own->has_contexts || own == &l->g.none)
        return &own->contexts;
    AUTO_FREE vec_contexts all = {0};
    AUTO_FREE vec_u64 hashes = {0};
    AUTO_FREE vec_u64 order = {0};
    AUTO(map_release) map64 shown = {0};
    for (size_t i = 0; i < l->hard_contexts.count; i++)
        if (learner_derives(l, START, WITHIN(&l->hard_contexts.items[i], ONE(name))))
            PUSH(l->p, all, l->hard_contexts.items[i]);
    gather_contexts(l, name, &all);
    for (size_t i = 0; i < all.count; i++)
        PUSH(l->p, hashes, context_hash(&all.items[i]));
    order_by_kills(l, &hashes, &order);
    for (size_t i = 0; i < order.count; i++) {
        const context *around = &all.items[(uint32_t)order.items[i]];
        if (context_shows_more(l, &shown, around) || is_killer(order.items[i], own->contexts.count))
            PUSH(l->p, own->contexts, *around);
    }
    own->has_contexts = true;
    return &own->contexts;
}

bool trial_is_complete(category_learner *l, symbol name) {
    category *own = rules_category(&l->g, name);
    AUTO_FREE vec_contexts contexts = {0};
    if (!own->knows_completeness)
        gather_contexts(l, name, &contexts);
    own->knows_completeness = true;
    for (size_t i = 0; i < contexts.count; i++)
        own->is_complete |= !bits_get(
            l->starters, kind_of(&l->lex, span_at(span_of(&contexts.items[i].right), 0))->speaker);
    return own->is_complete;
}

static void add_test(category_learner *l, vec_tests *tests, uint64_t killer, size_t rank,
                     span string, span control) {
    if (string.size < PHRASE_ROOM && !answer_is(&l->oracle, string, true))
        PUSH(l->p, *tests,
             (test){killer, rank, tests->count, phrase_of(string), phrase_of(control)});
}

static int compare_tests(const void *first, const void *second) {
    const test *a = first, *b = second;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->order, b->order);
}

static bool passes(category_learner *l, vec_tests *tests) {
    AUTO_FREE VEC(span) strings = {0};
    VEC_SORT(*tests, compare_tests);
    for (size_t i = 0; i < tests->count; i++)
        PUSH(l->p, strings, span_of(&tests->items[i].string));
    while (!prober_failed(l->p)) {
        size_t failed = answers_first_invalid(&l->oracle, strings.items, strings.count);
        if (failed == strings.count)
            return true;
        test *refuting = &tests->items[failed];
        if (learner_ask(l, span_of(&refuting->control))) {
            if (!tally_up(l->p, &l->kills, hash_pair(span_hash(strings.items[failed]), 0)))
                tally_up(l->p, &l->kills, refuting->killer);
            break;
        }
        size_t rest = --strings.count - failed;
        memmove(refuting, refuting + 1, rest * sizeof *refuting);
        for (size_t i = failed; i < strings.count; i++)
            strings.items[i] = span_of(&tests->items[i].string);
    }
    return false;
}

static void add_context_tests(category_learner *l, claim rule, size_t most, vec_tests *tests) {
    ruleset *g = &l->g;
    const vec_contexts *contexts = trial_contexts(l, rule.head);
    span shortest = SHORTEST(g, rule.body), fullest = FULLEST(g, rule.body);
    span usual = SHORTEST(g, ONE(rule.head));
    for (size_t i = 0; i < MIN(contexts->count, most); i++) {
        const context *around = &contexts->items[i];
        add_test(l, tests, context_hash(around), i, WITHIN(around, shortest),
                 WITHIN(around, usual));
        add_test(l, tests, context_hash(around), i, WITHIN(around, fullest), WITHIN(around, usual));
    }
}

static void add_filler_tests(category_learner *l, symbol name, const context *around, size_t most,
                             vec_tests *tests) {
    const vec_phrases *fillers = trial_fillers(l, name);
    const context *home = &rules_category(&l->g, name)->home;
    for (size_t i = 0; i < MIN(fillers->count, most); i++) {
        span filler = span_of(&fillers->items[i]);
        add_test(l, tests, span_hash(filler), i, WITHIN(around, filler), WITHIN(home, filler));
    }
}

/* What begins or ends a part outside brackets may also clash with what is around the rule. */
static void add_crossed_tests(category_learner *l, claim rule, size_t at, vec_tests *tests) {
    ruleset *g = &l->g;
    const vec_contexts *contexts = trial_contexts(l, rule.head);
    const vec_phrases *fillers = trial_fillers(l, rule.body.at[at]);
    const context *home = &rules_category(g, rule.body.at[at])->home;
    span usual = SHORTEST(g, ONE(rule.head));
    for (size_t c = 0; c < contexts->count; c++) {
        const context *outer = &contexts->items[c];
        context around =
            rules_context(g, outer, span_to(rule.body, at), span_from(rule.body, at + 1), false);
        for (size_t f = 0; f < MIN(fillers->count, !c            ? SIZE_MAX
                                                   : c < CROSSED ? CROSSED
                                                                 : 1);
             f++) {
            span filler = span_of(&fillers->items[f]);
            if (!answer_is(&l->oracle, WITHIN(home, filler), false))
                add_test(l, tests, span_hash(filler), c + f, WITHIN(&around, filler),
                         WITHIN(outer, usual));
        }
    }
}

/* Two parts side by side may clash with each other, and one that is empty lets its neighbour meet
 * what lies beyond. */
static void add_seam_tests(category_learner *l, claim rule, size_t left, vec_tests *tests) {
    ruleset *g = &l->g;
    const vec_phrases *firsts = trial_fillers(l, rule.body.at[left]);
    const vec_phrases *seconds = trial_fillers(l, rule.body.at[left + 1]);
    const context *home = &rules_category(g, rule.head)->home;
    context around =
        rules_context(g, home, span_to(rule.body, left), span_from(rule.body, left + 2), false);
    for (size_t i = 0; i < firsts->count; i++) {
        for (size_t k = 0; k < seconds->count && (i + 1) * (k + 1) <= CROSSED * CROSSED; k++) {
            span first = span_of(&firsts->items[i]), second = span_of(&seconds->items[k]);
            add_test(l, tests, span_hash(first), i + k, WITHIN(&around, first, second),
                     WITHIN(&rules_category(g, rule.body.at[left])->home, first));
        }
    }
}

static bool passes_table(category_learner *l, claim rule, size_t most) {
    ruleset *g = &l->g;
    AUTO_FREE vec_tests tests = {0};
    const context *home = &rules_category(g, rule.head)->home;
    if (rule.is_new_here)
        add_context_tests(l, rule, most, &tests);
    for (uint64_t places = rule.new_places & trial_slots(rule.body); places; places &= places - 1) {
        size_t at = __builtin_ctzll(places);
        symbol part = rule.body.at[at];
        span own = FULLEST(g, rule.body);
        bool may_hold_itself = rules_is_below(g, rule.head, part);
        for (size_t is_full = 0; is_full < 2; is_full++) {
            context around = rules_context(g, home, span_to(rule.body, at),
                                           span_from(rule.body, at + 1), is_full);
            add_filler_tests(l, part, &around, most, &tests);
            if (may_hold_itself)
                add_test(l, &tests, span_hash(own), BRIEF, WITHIN(&around, own),
                         WITHIN(&rules_category(g, part)->home, own));
        }
        if (most > BRIEF && is_exposed(l, rule.body, at))
            add_crossed_tests(l, rule, at, &tests);
        for (size_t left = at - (at > 0); most > BRIEF && left <= at; left++)
            if (is_category(rule.body.at[left]) && is_category(span_at(rule.body, left + 1)))
                add_seam_tests(l, rule, left, &tests);
    }
    return passes(l, &tests);
}

bool trial_fits(category_learner *l, symbol name, const context *around) {
    AUTO_FREE vec_tests tests = {0};
    add_filler_tests(l, name, around, SIZE_MAX, &tests);
    return passes(l, &tests);
}

/* Whether the string parses without the last rule, which is the one on trial. */
static bool parsed_before(category_learner *l, span string) {
    l->g.rules.items[l->g.rules.count - 1].is_off = true;
    bool is_parsed = learner_derives(l, START, string);
    l->g.rules.items[l->g.rules.count - 1].is_off = false;
    return is_parsed;
}

static bool may_trade(category_learner *l, span pair, symbol model) {
    span between = span_part(pair, 1, pair.size - 1), traded = FULLEST(&l->g, ONE(model));
    return traded.size && learner_derives(l, pair.at[0], JOIN(span_to(pair, 1), between, traded)) &&
           learner_derives(l, span_last(pair),
                           JOIN(traded, between, span_from(pair, pair.size - 1)));
}

bool trial_is_ambiguous(category_learner *l, const production *rule) {
    span body = body_of(rule);
    for (size_t from = 0; from < body.size; from++) {
        for (size_t to = from + 2;
             to <= MIN(body.size, from + LONGEST_PAIR) && is_category(body.at[from]); to++) {
            span pair = span_part(body, from, to);
            bool is_list =
                pair.size == body.size && pair.at[0] == rule->head && span_last(pair) == rule->head;
            if (!is_list && is_category(span_last(pair)) &&
                (may_trade(l, pair, pair.at[0]) || may_trade(l, pair, span_last(pair))))
                return true;
        }
    }
    return false;
}

static bool is_invalid(void *user, span string) {
    return !learner_ask(user, string);
}

static bool survives_at_end(category_learner *l) {
    ruleset *g = &l->g;
    size_t index = g->rules.count - 1, count = 0;
    uint64_t tokens = g->rules.items[index].tokens;
    for (size_t i = l->negatives.count, tried = 0; i-- && tried < LATEST_NEGATIVES;) {
        span negative = span_of(&l->negatives.items[i]);
        if (tokens & ~span_tokens(negative))
            continue;
        tried++;
        if (learner_derives(l, START, negative) && !parsed_before(l, negative))
            return false;
    }
    tree trees[RANDOM_TRIALS];
    phrase yields[RANDOM_TRIALS];
    span strings[RANDOM_TRIALS];
    for (size_t i = 0; i < RANDOM_TRIALS; i++) {
        trees[count] = derive_through(&l->trees, index, 1 + rng_below(l->trees.random, MOST_SIZE));
        strings[count] = tree_yield(g, &yields[count], &trees[count], 0);
        count += trees[count].count && !parsed_before(l, strings[count]);
    }
    size_t failed = answers_first_invalid(&l->oracle, strings, count);
    if (failed == count || prober_failed(l->p))
        return true;
    tree_shrink(g, &trees[failed], is_invalid, l);
    span fault = YIELD(g, &trees[failed], 0);
    if (parsed_before(l, fault))
        return true;
    PUSH(l->p, l->negatives, phrase_of(fault));
    return false;
}

static bool is_ambiguous_at_end(category_learner *l) {
    return trial_is_ambiguous(l, &l->g.rules.items[l->g.rules.count - 1]);
}

/* Runs a test with the rule added for that moment. */
static bool with_rule(category_learner *l, claim rule, bool (*run)(category_learner *l)) {
    if (!rules_category_count(&l->g) ||
        !PUSH(l->p, l->g.rules, production_of(rule.head, rule.body)))
        return false;
    bool outcome = run(l);
    l->g.rules.count--;
    return outcome;
}

bool trial_is_hopeless(const category_learner *l, uint64_t look) {
    uint32_t failures = tally_of(&l->habits, look);
    return failures >= HOPELESS && failures < UINT16_MAX;
}

bool trial_note(category_learner *l, uint64_t look, bool has_passed) {
    if (has_passed)
        prober_note(l->p, map_put(l->p->job, &l->habits, look, UINT16_MAX));
    else
        tally_up(l->p, &l->habits, look);
    return has_passed;
}

/* Most rules that are tried fail at once, and mostly for how they begin or end. */
static bool is_valid_at_home(category_learner *l, claim rule) {
    span string = SHORTEST(&l->g, rule.body),
         whole = WITHIN(&rules_category(&l->g, rule.head)->home, string);
    uint64_t start = hash_pair(rule.head, map_pair(span_at(string, 0), span_at(string, 1)));
    uint64_t end =
        hash_pair(rule.head, ~map_pair(span_at(string, string.size - 2), span_last(string)));
    if (!answer_is(&l->oracle, whole, true) &&
        (trial_is_hopeless(l, start) || trial_is_hopeless(l, end)))
        return false;
    bool is_new = !answer_is(&l->oracle, whole, false);
    return is_new && trial_note(l, start, trial_note(l, end, learner_ask(l, whole)));
}

bool trial_holds(category_learner *l, claim rule) {
    ruleset *g = &l->g;
    uint64_t key = rule_hash(rule.head, rule.body);
    const category *head = rules_category(g, rule.head);
    if (rule.body.size > SHORT_PHRASE || !head->has_home || tally_of(&l->banned, key) ||
        tally_of(&l->refuted, key) || !prober_may_test(l->p))
        return false;
    if (is_valid_at_home(l, rule) && learner_ask(l, WITHIN(&head->home, FULLEST(g, rule.body))) &&
        passes_table(l, rule, BRIEF) &&
        (rule.is_brief || (!(l->shuns_ambiguity && with_rule(l, rule, is_ambiguous_at_end)) &&
                           passes_table(l, rule, SIZE_MAX) && with_rule(l, rule, survives_at_end))))
        return !prober_failed(l->p);
    tally_up(l->p, &l->refuted, key);
    return false;
}
