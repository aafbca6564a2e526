/* Some tokens are valid only inside certain phrases, however deep: `break` in a loop, say.
 *
 * A context-free grammar can say so only by a copy of each category in between, and learning each
 * copy from its own witnesses would need a far larger corpus. So such a token gets a scoped rule,
 * which parses everywhere and is never tested, and the copies are made at the end. */
#include "grammar/auto/categories/learner.h"

enum {
    WITNESSES_TRIED = 10,
    FILES_TRIED = 6,
    LONGEST_FILE = 3000,
    WAYS_UP = 2, /* to each category, that are followed */
    MOST_NESTS = 60,
    PROBES = 2 * MOST_SCOPED,
    SMALL_CATEGORY = 8, /* rules, up to which a category may switch a scope on */
    MOST_VARIANTS = 24
};

/* With a stand-in for the token, from its use with number `from` up to that with number `to`. */
static bool is_valid_with(category_learner *l, span string, symbol token, span stand_in,
                          size_t from, size_t to) {
    AUTO_FREE vec_symbols changed = {0};
    for (size_t at = 0, uses = 0; at < string.size; at++) {
        bool is_replaced = string.at[at] == token && uses++ >= from && uses <= to;
        APPEND(l->p, changed, is_replaced ? stand_in.at : string.at + at,
               is_replaced ? stand_in.size : 1);
    }
    return answers_ask(&l->oracle, span_of_vec(&changed));
}

/* Whether the changed witness is invalid for the token, and not because it has become another sort
 * of phrase, which would refuse other tokens too. */
static bool refuses_just(category_learner *l, span witness, span changed, symbol token,
                         span stand_in) {
    if (learner_ask(l, changed) || !is_valid_with(l, changed, token, stand_in, 0, SIZE_MAX))
        return false;
    for (size_t other = FIRST_KIND; other < l->lex.kinds.count; other++) {
        const token_kind *kind = kind_of(&l->lex, other);
        if (kind->speaker == other && kind->uses && !kind->weight && kind->sort != SORT_KEYWORD &&
            is_valid_with(l, witness, token, ONE(other), 0, SIZE_MAX) &&
            !is_valid_with(l, changed, token, ONE(other), 0, SIZE_MAX))
            return false;
    }
    return true;
}

/* Whether a change outside the token's own brackets makes just the token invalid. */
static bool depends_on_outside(category_learner *l, span witness, symbol token, span stand_in) {
    size_t at = witness.size - 1, from = 0, to = 0;
    while (witness.at[at] != token)
        at--;
    for (size_t i = at; i-- && !to;)
        for (size_t k = at + 2; k <= witness.size && !to; k++)
            if (span_weight(&l->lex, span_part(witness, i, at)) &&
                !span_weight(&l->lex, span_part(witness, i, k)))
                from = i, to = k;
    /* A scope reaches to any depth, so those brackets may stand for the token. What is valid only
     * right inside one sort of brackets, as the members of a class are, is an ordinary phrase. */
    if (!to || !learner_ask(l, JOIN(span_to(witness, at), span_part(witness, from, to),
                                    span_from(witness, at + 1))))
        return false;
    if (refuses_just(l, witness, span_part(witness, from, to), token, stand_in))
        return true;
    for (size_t cut = 0; cut < from; cut++)
        if (!span_weight(&l->lex, span_part(witness, cut, from)) &&
            refuses_just(l, witness, JOIN(span_to(witness, cut), span_from(witness, from)), token,
                         stand_in))
            return true;
    return false;
}

static bool is_enclosed(category_learner *l, symbol token, span stand_in) {
    size_t tried = 0, replaced = 0;
    for (size_t i = 0; i < l->deferred.count && tried < WITNESSES_TRIED && tried - replaced < 3;
         i++) {
        span witness = span_of(&l->deferred.items[i]);
        tried += span_has(witness, token);
        replaced +=
            span_has(witness, token) && is_valid_with(l, witness, token, stand_in, 0, SIZE_MAX);
    }
    for (size_t i = 0, left = 4 * replaced >= 3 * tried ? tried : 0; left; i++) {
        span witness = span_of(&l->deferred.items[i]);
        left -= span_has(witness, token);
        if (span_has(witness, token) && depends_on_outside(l, witness, token, stand_in))
            return true;
    }
    return false;
}

/* Whether one use of the token allows later ones, as `...` among Lua's parameters does. */
static bool allows_itself(category_learner *l, symbol token, span stand_in) {
    AUTO_FREE vec_symbols room = {0};
    for (size_t i = 0, tried = 0; i < l->lessons.count && tried < FILES_TRIED; i++) {
        span doc = learner_document(l, l->lessons.items[i], &room);
        size_t uses = 0;
        for (size_t at = 0; at < doc.size && doc.size < LONGEST_FILE; at++)
            uses += doc.at[at] == token;
        if (uses < 2)
            continue;
        tried++;
        if (!is_valid_with(l, doc, token, stand_in, 0, SIZE_MAX))
            return false;
        if (!is_valid_with(l, doc, token, stand_in, 0, 1) &&
            is_valid_with(l, doc, token, stand_in, uses - 1, uses))
            return true;
    }
    return false;
}

void scopes_find(category_learner *l) {
    span stand_ins[] = {NOTHING, {&l->cutter.commonest, 1}};
    for (size_t token = FIRST_KIND; token < l->lex.kinds.count && l->scoped_count < MOST_SCOPED;
         token++) {
        const token_kind *kind = kind_of(&l->lex, token);
        bool is_scoped = false;
        if (kind->speaker != token || !kind->uses || kind->weight || kind_is_family(kind) ||
            l->lex.how == READING_TIGHT)
            continue;
        bool *needs_enclosing = &l->needs_enclosing[l->scoped_count];
        for (size_t i = 0; i < COUNT_OF(stand_ins) && !is_scoped && prober_may_grow(l->p); i++) {
            *needs_enclosing = kind->sort == SORT_KEYWORD && is_enclosed(l, token, stand_ins[i]);
            is_scoped = *needs_enclosing || allows_itself(l, token, stand_ins[i]);
        }
        if (is_scoped) {
            l->scoped[l->scoped_count++] = token;
            kind_of(&l->lex, token)->is_scoped = l->g.has_scopes = true;
        }
    }
}

/* The ways in which a category can hold itself. */
static void find_nests(category_learner *l, symbol name, vec_contexts *nests) {
    ruleset *g = &l->g;
    AUTO_FREE vec_symbols reached = {0};
    AUTO_FREE vec_contexts around = {0};
    AUTO(map_release) map64 visits = {0};
    PUSH(l->p, reached, name);
    PUSH(l->p, around, (context){0});
    for (size_t next = 0; next < MIN(reached.count, around.count); next++) {
        const category *used = rules_category(g, reached.items[next]);
        context inner = around.items[next];
        for (size_t i = 0; i < used->use_count; i++) {
            slot use = use_of(g, used, i);
            const production *rule = &g->rules.items[use.rule];
            context outer = rules_context(
                g, &(context){.left = {0}},
                JOIN(span_to(body_of(rule), use.at), span_of(&inner.left)),
                JOIN(span_of(&inner.right), span_from(body_of(rule), use.at + 1)), false);
            if (rule->head == name)
                PUSH(l->p, *nests, outer);
            else if (tally_up(l->p, &visits, rule->head) < WAYS_UP &&
                     PUSH(l->p, reached, rule->head))
                PUSH(l->p, around, outer);
        }
    }
}

/* How many nests refuse the phrase though they take it within brackets, and so are no barrier to
 * its scope but a sign of the wrong category. SIZE_MAX unless some brackets take it. */
static size_t count_misfits(category_learner *l, symbol name, const context *around, span part) {
    AUTO_FREE vec_contexts nests = {0};
    const context *brackets = NULL;
    size_t misfits = 0;
    find_nests(l, name, &nests);
    const context *end = nests.items + MIN(nests.count, MOST_NESTS);
    for (const context *nest = nests.items; nest < end && !brackets; nest++)
        if (span_weight(&l->lex, span_of(&nest->left)) &&
            learner_ask(l, WITHIN(around, WITHIN(nest, part))))
            brackets = nest;
    if (!brackets || !trial_fits(l, name, around))
        return SIZE_MAX;
    for (const context *nest = nests.items; nest < end; nest++)
        misfits += !learner_ask(l, WITHIN(around, WITHIN(nest, part))) &&
                   learner_ask(l, WITHIN(around, WITHIN(nest, WITHIN(brackets, part))));
    return misfits;
}

/* Puts categories for the parts after the token, the longest part and the richest category first.
 */
static phrase widen_in_place(category_learner *l, const context *around, span body) {
    AUTO_FREE vec_constituents parts = {0};
    phrase widest = phrase_of(body);
    for (size_t from = 1; from < widest.size; from++) {
        constituent best = {0};
        body = span_of(&widest);
        chart_find_phrases(&l->short_forms, body, &parts);
        for (const constituent *part = parts.items; part < parts.items + parts.count; part++) {
            context inner = rules_context(&l->g, around, span_to(body, part->from),
                                          span_from(body, part->to), false);
            if (part->from == from && part->to > from && part->name != START &&
                (part->to > best.to ||
                 (part->to == best.to &&
                  rules_price(&l->g, ONE(part->name)) < rules_price(&l->g, ONE(best.name)))) &&
                trial_fits(l, part->name, &inner))
                best = *part;
        }
        if (best.name)
            widest = phrase_of(JOIN(span_to(body, from), ONE(best.name), span_from(body, best.to)));
    }
    return widest;
}

bool scopes_explain(category_learner *l, span witness) {
    AUTO_FREE vec_constituents holes = {0};
    size_t at = witness.size, fewest = SIZE_MAX;
    while (at && !rules_scope_of(&l->g, span_part(witness, at - 1, at)))
        at--;
    if (!at--)
        return false;
    constituent best = {0};
    chart_find_holes(&l->short_forms, START, witness, &holes);
    for (const constituent *hole = holes.items; hole < holes.items + holes.count; hole++) {
        if (hole->from != at || hole->to <= at || hole->name == START)
            continue;
        context around = context_of(span_to(witness, hole->from), span_from(witness, hole->to));
        size_t misfits =
            count_misfits(l, hole->name, &around, span_part(witness, hole->from, hole->to));
        int longer = (hole->to - hole->from) - (best.to - best.from);
        if (misfits < fewest ||
            (misfits == fewest && best.name &&
             (longer < 0 || (!longer && rules_is_below(&l->g, hole->name, best.name))))) {
            best = *hole;
            fewest = misfits;
        }
    }
    symbol token = rules_scope_of(&l->g, span_part(witness, at, at + 1));
    size_t scope = 0;
    while (l->scoped[scope] != token)
        scope++;
    if (!best.name || (l->needs_enclosing[scope] &&
                       learner_ask(l, WITHIN(&rules_category(&l->g, best.name)->home,
                                             span_part(witness, best.from, best.to)))))
        return false;
    context around = context_of(span_to(witness, best.from), span_from(witness, best.to));
    phrase body = widen_in_place(l, &around, span_part(witness, best.from, best.to));
    production rule = production_of(best.name, span_of(&body));
    rules_add(&l->g, rule);
    return true;
}

/* A category in the contexts that allow the same scoped tokens. */
typedef struct {
    symbol original, name;
    unsigned allowed;
    context around;
} copy;

typedef struct {
    category_learner *l;
    vec_phrases probes; /* by category, then by scope */
    bool is_allowed_at_home[MOST_SCOPED];
    VEC(copy) copies;
    vec_productions rules;
} copying;

/* A category has two probes for each scope: its shortest string with the token outside brackets,
 * and its shortest with the token inside some. A place may take the second alone. */
static phrase *probe_of(const copying *work, symbol name, size_t probe) {
    return &work->probes.items[rules_number(&work->l->g, name) * PROBES + probe];
}

/* A probe must be valid just where the token is allowed, so in the home of its category it must
 * fare as the bare token does. Otherwise it brings its own scope along, or is invalid anywhere. */
static bool offer_probe(copying *work, symbol name, size_t probe, span string, bool is_tested) {
    category_learner *l = work->l;
    phrase *known = probe_of(work, name, probe);
    if ((known->size && string.size >= known->size) || string.size > SHORT_PHRASE ||
        (is_tested && learner_ask(l, WITHIN(&rules_category(&l->g, name)->home, string)) !=
                          work->is_allowed_at_home[probe / 2]))
        return false;
    *known = phrase_of(string);
    return true;
}

static bool pass_probes_up(copying *work, const production *rule, size_t probe) {
    ruleset *g = &work->l->g;
    span body = body_of(rule);
    bool has_changed = false;
    for (size_t at = 0; at < body.size; at++) {
        if (!is_category(body.at[at]) || !probe_of(work, body.at[at], probe)->size)
            continue;
        span string =
            SHORTEST(g, JOIN(span_to(body, at), span_of(probe_of(work, body.at[at], probe)),
                             span_from(body, at + 1)));
        has_changed |= offer_probe(
            work, rule->head, probe | (span_weight(g->lex, span_to(body, at)) != 0), string, true);
    }
    return has_changed;
}

static void find_probes(copying *work, size_t scope) {
    category_learner *l = work->l;
    ruleset *g = &l->g;
    const production *end = g->rules.items + g->rules.count;
    for (const production *rule = g->rules.items; rule < end; rule++) {
        span string = SHORTEST(g, body_of(rule));
        if (rule->scope == l->scoped[scope] &&
            rules_scope_of(g, span_to(string, MIN(string.size, 1))) &&
            offer_probe(work, rule->head, 2 * scope, string, false))
            work->is_allowed_at_home[scope] =
                learner_ask(l, WITHIN(&rules_category(g, rule->head)->home, string));
    }
    for (bool has_changed = true; has_changed && !prober_failed(g->p);) {
        has_changed = false;
        for (const production *rule = g->rules.items; rule < end; rule++)
            for (size_t probe = 2 * scope; probe < 2 * scope + 2 && rule->scope != l->scoped[scope];
                 probe++)
                has_changed |= pass_probes_up(work, rule, probe);
    }
}

/* The probes that are valid, as bits. `possible` gets those that the category has at all. */
static unsigned find_allowed(const copying *work, symbol name, const context *around,
                             unsigned *possible) {
    unsigned allowed = *possible = 0;
    for (size_t i = 0; i < PROBES; i++) {
        span probe = span_of(probe_of(work, name, i));
        *possible |= (probe.size > 0) << i;
        allowed |= (probe.size && learner_ask(work->l, WITHIN(around, probe))) << i;
    }
    return allowed;
}

static symbol copy_for(copying *work, symbol original, const context *around) {
    unsigned allowed = find_allowed(work, original, around, &(unsigned){0});
    symbol name = original;
    for (const copy *known = work->copies.items; known < work->copies.items + work->copies.count;
         known++) {
        if (known->original == original && known->allowed == allowed)
            return known->name;
        name = known->original == original ? NO_SYMBOL : name;
    }
    name = name ? name : learner_new_category(work->l);
    PUSH(work->l->p, work->copies, (copy){original, name, allowed, *around});
    return name;
}

static void copy_rule(copying *work, const copy *head, span body) {
    phrase copied = phrase_of(body);
    for (size_t at = 0; at < body.size; at++) {
        if (!is_category(body.at[at]))
            continue;
        context around = rules_context(&work->l->g, &head->around, span_to(body, at),
                                       span_from(body, at + 1), false);
        copied.at[at] = copy_for(work, body.at[at], &around);
    }
    PUSH(work->l->p, work->rules, production_of(head->name, span_of(&copied)));
}

/* An earlier part of a rule may allow a token in a later one, as `async` does `await`. The rule is
 * then copied once more, with that part spelled out as far as it takes. */
static void copy_enabling_variants(copying *work, const copy *head, span body, size_t at) {
    ruleset *g = &work->l->g;
    AUTO_FREE vec_phrases variants = {0};
    unsigned possible = 0;
    span after = span_from(body, at + 1);
    context around = rules_context(g, &head->around, span_to(body, at), after, false);
    unsigned allowed = find_allowed(work, body.at[at], &around, &possible);
    if (allowed != possible)
        PUSH(g->p, variants, phrase_of(span_to(body, at)));
    for (size_t next = 0; next < MIN(variants.count, MOST_VARIANTS); next++) {
        span before = JOIN(span_of(&variants.items[next]));
        around = rules_context(g, &head->around, before, after, false);
        if (find_allowed(work, body.at[at], &around, &possible) & ~allowed) {
            copy_rule(work, head, JOIN(before, span_from(body, at)));
            continue;
        }
        for (size_t k = 0; k < before.size; k++) {
            const category *part =
                is_category(before.at[k]) ? rules_category(g, before.at[k]) : &g->none;
            for (size_t r = 0;
                 r < g->rules.count && part->rule_count && part->rule_count <= SMALL_CATEGORY;
                 r++) {
                const production *inner = &g->rules.items[r];
                if (inner->head == part->name && !span_has(body_of(inner), part->name) &&
                    (inner->scope || trial_slots(body_of(inner)) || !part->shortest.size))
                    PUSH(g->p, variants,
                         phrase_of(
                             JOIN(span_to(before, k), body_of(inner), span_from(before, k + 1))));
            }
        }
    }
}

void scopes_copy_categories(category_learner *l) {
    ruleset *g = &l->g;
    copying work = {.l = l};
    if (SET_SIZE(l->p, work.probes, rules_category_count(g) * PROBES))
        for (size_t scope = 0; scope < l->scoped_count; scope++)
            find_probes(&work, scope);
    if (!prober_failed(l->p))
        copy_for(&work, START, &(context){.left = {0}});
    for (size_t next = 0; next < work.copies.count && !prober_failed(l->p); next++) {
        copy head = work.copies.items[next];
        for (const production *rule = g->rules.items; rule < g->rules.items + g->rules.count;
             rule++) {
            if (rule->head != head.original ||
                (rule->scope && !learner_ask(l, WITHIN(&head.around, SHORTEST(g, body_of(rule))))))
                continue;
            copy_rule(&work, &head, body_of(rule));
            for (size_t at = 1; at < rule->body.size; at++)
                if (is_category(rule->body.at[at]))
                    copy_enabling_variants(&work, &head, body_of(rule), at);
        }
    }
    rules_restore(g, &work.rules);
    g->has_scopes = false;
    settle_prune(l);
    free(work.probes.items);
    free(work.copies.items);
    free(work.rules.items);
}
