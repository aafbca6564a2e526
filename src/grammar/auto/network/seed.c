/* The inside of a pair of brackets is a tight context: what is valid there is a phrase of one kind,
 * and not one that merely runs on into its neighbours. The contents of all groups in the samples
 * tell the kinds apart. */
#include "grammar/auto/network/seed.h"

#include "grammar/auto/network/brackets.h"
#include "grammar/auto/network/calls.h"

enum {
    MAX_CONTENTS = 80,
    MAX_CONTENT_SIZE = 200,
    SPARE_MODULES = 4,    /* for network_seed_part */
    LEAST_OWN_TOKENS = 5, /* of a rich module */
    LEAST_FIRST_TOKENS = 3,

    LEAST_COMPARED = 5,
    HEADS_TRIED = 3
};

/* The inside of a group of a sample. */
typedef struct {
    word sample;
    uint32_t from, to, depth;
    uint32_t outer; /* the place of the group around it, counted from 1 */
    bool is_body;   /* it is only the last part of a group; see find_bodies */
} place;

typedef struct {
    network *net;
    VEC(place) places;
    word_list contents;
} seeder;

static void seeder_release(seeder *s) {
    free(s->places.items);
    free(s->contents.items);
}

static word content_of(const place *where) {
    return word_part(where->sample, where->from, where->to);
}

static void find_places(seeder *s, word sample) {
    learner *l = s->net->learner;
    uint32_t open = 0, depth = 0;
    for (size_t i = 0; i < sample.size && !auto_stopped(l); i++) {
        if (is_opener(s->net, sample.at[i])) {
            auto_check(l, VEC_PUSH(l->job, s->places,
                                   (place){sample, i + 1, i + 1, depth++, open, false}));
            open = s->places.count;
        } else if (is_closer(s->net, sample.at[i])) {
            s->places.items[open - 1].to = i;
            open = s->places.items[open - 1].outer;
            depth--;
        }
    }
}

static bool is_list(seeder *s, const place *where) {
    context around = {word_part(where->sample, 0, where->from), word_from(where->sample, where->to),
                      NULL, NULL};
    return network_valid(s->net, around, content_of(where), content_of(where));
}

/* A group of keywords may have a head, as `while x do ... end` has. What follows that is a list. */
static void find_bodies(seeder *s) {
    network *net = s->net;
    uint8_t head_ends[BYTESET_SIZE] = {0},
            tries[BYTESET_SIZE] = {0}; /* by opener; the former plus 1 */
    for (size_t i = 0, count = s->places.count; i < count; i++) {
        place body = s->places.items[i];
        uint8_t opener = body.sample.at[body.from - 1];
        if (!is_keyword(&net->lex->types[opener]) ||
            (!head_ends[opener] && (tries[opener] == HEADS_TRIED || is_list(s, &body))))
            continue;
        tries[opener] += !head_ends[opener];
        body.is_body = true;
        while ((body.from = network_step_over(net, body.sample, body.from)) &&
               body.from < body.to) {
            uint8_t last = body.sample.at[body.from - 1];
            if (head_ends[opener] ? head_ends[opener] == last + 1
                                  : is_keyword(&net->lex->types[last]) && !is_closer(net, last) &&
                                        is_list(s, &body)) {
                head_ends[opener] = last + 1;
                auto_check(net->learner, VEC_PUSH(net->learner->job, s->places, body));
                break;
            }
        }
    }
}

/* Notes its outer pairs of neighbours and its inner tokens, and says whether any is new. */
static bool shows_more(const network *net, word content, byteset seen[BYTESET_SIZE + 1]) {
    byteset inner = byteset_minus(byteset_of_word(content), network_outer_tokens(net, content));
    bool is_new = !byteset_within(inner, seen[BYTESET_SIZE]);
    seen[BYTESET_SIZE] = byteset_or(seen[BYTESET_SIZE], inner);
    for (size_t from = 0, last = TYPE_EDGE;;) {
        size_t to = network_step_over(net, content, from), next = to ? content.at[from] : TYPE_EDGE;
        is_new |= !byteset_has(&seen[last], next);
        byteset_add(&seen[last], next);
        if (!to)
            return is_new;
        last = content.at[to - 1];
        from = to;
    }
}

static void choose_contents(seeder *s) {
    learner *l = s->net->learner;
    byteset seen[BYTESET_SIZE + 1] = {0};
    const word_list *samples = &s->net->lex->phrases;
    auto_check(l, VEC_APPEND(l->job, s->contents, samples->items, samples->count));
    for (size_t i = 0; i < s->places.count; i++)
        auto_check(l, VEC_PUSH(l->job, s->contents, content_of(&s->places.items[i])));
    VEC_SORT(s->contents, auto_compare_words);
    size_t kept = 0;
    for (size_t i = 0; i < s->contents.count && kept < MAX_CONTENTS; i++) {
        word content = s->contents.items[i];
        if (content.size && content.size <= MAX_CONTENT_SIZE && shows_more(s->net, content, seen))
            s->contents.items[kept++] = content;
    }
    s->contents.count = kept;
}

/* Such a phrase is unlikely to have a scoped token. */
static bool is_known_elsewhere(const network *net, const module *m, word phrase) {
    for (size_t i = 0; i < m->number; i++)
        for (size_t k = 0; k < net->modules[i]->seeds.count; k++)
            if (word_equal(net->modules[i]->seeds.items[k], phrase))
                return true;
    return false;
}

/* The example must be valid at home. */
static module *add_module(network *net, context home, word example, const word_list *candidates) {
    module *m = network_add_module(net, home, example);
    if (!m)
        return NULL;
    bool has_shared = false;
    for (size_t i = 0; i < candidates->count; i++) {
        word candidate = candidates->items[i];
        if (!network_is_member(net, m, candidate))
            continue;
        network_list(net, &m->seeds, candidate);
        bool is_shared = is_known_elsewhere(net, m, candidate);
        if (!network_scoped_in(net, candidate) &&
            (is_shared != has_shared ? is_shared : candidate.size < m->plain.size)) {
            m->plain = candidate;
            has_shared = is_shared;
        }
    }
    word token = network_plain_token(net, home);
    m->plain = token.size ? token : m->plain;
    network_list(net, &m->seeds, m->plain);
    network_list(net, &m->seeds, example);
    VEC_SORT(m->seeds, auto_compare_words);
    m->breadth = MAX_MODULES * m->seeds.count;
    auto_check(net->learner,
               VEC_APPEND(net->learner->job, m->probes, m->seeds.items, m->seeds.count));
    return m;
}

/* Of the groups around the place, only those are kept that it cannot do without. Fewer tokens are
 * banned there. */
static context context_of(seeder *s, const place *where) {
    word sample = where->sample;
    size_t from = 0, to = sample.size;
    for (uint32_t k = where->outer; k && !from; k = s->places.items[k - 1].outer)
        if (network_is_member(s->net, s->net->modules[0], content_of(&s->places.items[k - 1]))) {
            from = s->places.items[k - 1].from;
            to = s->places.items[k - 1].to;
        }
    return (context){word_part(sample, from, where->from), word_part(sample, where->to, to), NULL,
                     NULL};
}

/* Whether the site takes just the module's share of the contents. */
static bool is_site_of(seeder *s, context spot, module *m) {
    for (int is_member = 1; is_member >= 0; is_member--)
        for (size_t i = s->contents.count; i--;) {
            word content = s->contents.items[i];
            if (network_is_member(s->net, m, content) == is_member &&
                (is_member || network_is_plausible(s->net, spot, word_of(""), content)) &&
                network_valid(s->net, spot, content, word_of("")) != is_member)
                return false;
        }
    return true;
}

/* `known` has the modules that were found after the same two tokens, as bits. */
static void try_place(seeder *s, const place *where, map64 *known) {
    network *net = s->net;
    word content = content_of(where);
    uint64_t key =
        word_hash(word_part(where->sample, where->from - MIN(where->from, 2), where->from));
    uint32_t found = auto_count(known, key);
    for (size_t i = 0; i < net->module_count; i++)
        if (found >> i & 1 && network_is_member(net, net->modules[i], content))
            return;
    if (where->is_body && !is_list(s, where))
        return;
    context spot = context_of(s, where);
    module *m = NULL;
    for (size_t i = 0; i < net->module_count && !m; i++)
        if (network_is_member(net, net->modules[i], content) &&
            is_site_of(s, spot, net->modules[i]))
            m = net->modules[i];
    if (m || (net->module_count < MAX_MODULES - SPARE_MODULES &&
              (m = add_module(net, spot, content, &s->contents))))
        auto_count_up(net->learner, known, key, 1U << m->number);
}

static int compare_places(const void *a, const void *b) {
    const place *first = *(place *const *)a, *second = *(place *const *)b;
    if (first->depth != second->depth)
        return COMPARE(first->depth, second->depth);
    return COMPARE(first, second);
}

static void try_places(seeder *s) {
    learner *l = s->net->learner;
    AUTO(map_release) map64 known = {0};
    AUTO_FREE VEC(place *) order = {0};
    for (size_t i = 0; i < s->places.count; i++)
        if (s->places.items[i].from < s->places.items[i].to)
            auto_check(l, VEC_PUSH(l->job, order, &s->places.items[i]));
    VEC_SORT(order, compare_places);
    for (size_t i = 0; i < order.count && auto_may_grow(l); i++)
        try_place(s, order.items[i], &known);
}

bool network_includes(network *net, const module *whole, const word_list *phrases) {
    for (size_t i = phrases->count; i--;)
        if (!network_is_member(net, whole, phrases->items[i]))
            return false;
    return true;
}

static size_t count_members(network *net, context where, const word_list *phrases) {
    size_t count = 0;
    for (size_t i = 0; i < phrases->count; i++)
        count += network_valid(net, where, phrases->items[i], word_of(""));
    return count;
}

/* Whether they differ, if at all, by few phrases of the second. */
static bool nearly_includes(network *net, const module *whole, const module *part) {
    return part->seeds.count >= LEAST_COMPARED &&
           5 * count_members(net, whole->home, &part->seeds) >= 4 * part->seeds.count;
}

/* The body of a function has `return` and that of a loop `break`. A loop in a function has both. */
static void nest_homes(seeder *s) {
    uint64_t nested = 0;
    network *net = s->net;
    for (size_t i = 1; i < net->module_count; i++)
        for (size_t k = 1; k < net->module_count && net->module_count < MAX_MODULES - SPARE_MODULES;
             k++) {
            module *outer = net->modules[i], *inner = net->modules[k];
            if (bits_get(&nested, k) || network_includes(net, inner, &outer->seeds) ||
                !nearly_includes(net, outer, inner) || !nearly_includes(net, inner, outer))
                continue;
            context both = network_narrow(net, outer->home, inner->home.left, inner->home.right);
            if (count_members(net, both, &inner->seeds) == inner->seeds.count &&
                count_members(net, both, &outer->seeds) >
                    count_members(net, inner->home, &outer->seeds)) {
                add_module(net, both, inner->plain, &s->contents);
                bits_set(&nested, k);
            }
        }
}

/* A module is needless if a larger one differs from it only by scoped tokens. One round may find
 * a scoped token that shows that of another in the next. */
static void retire_needless_modules(network *net) {
    for (size_t round = 0; round < 2; round++)
        for (size_t i = 0; i < net->module_count; i++) {
            module *m = net->modules[i];
            for (size_t k = 0; k < net->module_count && m->is_callable; k++) {
                module *other = net->modules[k];
                if (k == i || !other->is_callable || !network_includes(net, other, &m->seeds) ||
                    (k > i && network_includes(net, m, &other->seeds)) ||
                    !(nearly_includes(net, m, other) ? network_site_takes_unscoped
                                                     : network_site_takes)(net, m->home, other))
                    continue;
                m->is_callable = false;
            }
        }
}

static byteset outer_tokens_in(const network *net, const word_list *phrases) {
    byteset tokens = {0};
    for (size_t i = 0; i < phrases->count; i++)
        tokens = byteset_or(tokens, network_outer_tokens(net, phrases->items[i]));
    return tokens;
}

/* A mere list of another module's phrases is not rich: it would fit many places by chance. */
static void find_rich_modules(network *net) {
    for (size_t i = 0; i < net->module_count; i++) {
        module *m = net->modules[i];
        byteset own = outer_tokens_in(net, &m->seeds);
        for (size_t k = 0; k < net->module_count; k++)
            if (k != i && net->modules[k]->is_callable &&
                network_includes(net, m, &net->modules[k]->seeds))
                own = byteset_minus(own, outer_tokens_in(net, &net->modules[k]->seeds));
        m->is_rich = byteset_count(own) >= LEAST_OWN_TOKENS;
    }
}

/* The smallest module that takes the operator between two operands, or NULL. */
static module *smallest_with_operator(network *net, uint8_t token) {
    module *smallest = NULL;
    for (size_t i = 0; i < net->module_count; i++) {
        module *m = net->modules[i];
        word left = network_join(net, m->plain, (word){&token, 1});
        if (m->is_callable && m->plain.size == 1 && (!smallest || m->breadth < smallest->breadth) &&
            network_valid(net, m->home, left, m->plain))
            smallest = m;
    }
    return smallest;
}

/* Expressions are where the largest class of operators is. Brackets may show little of them, but
 * the operands outside of brackets need them most. */
static void find_expressions(network *net) {
    const lexicon *lex = net->lex;
    module *best = NULL;
    for (size_t token = 0, most = 1; token < lex->type_count; token++) {
        size_t peers = lexicon_count_peers(lex, token);
        module *m = peers > most && is_punctuation(lex->types[token].example.at[0])
                        ? smallest_with_operator(net, token)
                        : NULL;
        best = m ? m : best;
        most = m ? peers : most;
    }
    if (best)
        best->is_rich = best->is_expression = true;
}

void network_seed(network *net) {
    AUTO(seeder_release) seeder s = {.net = net};
    const word_list *samples = &net->lex->phrases;
    for (size_t i = 0; i < samples->count; i++) {
        network_valid(net, (context){0}, samples->items[i], word_of(""));
        find_places(&s, samples->items[i]);
    }
    if (auto_stopped(net->learner))
        return;
    find_bodies(&s);
    choose_contents(&s);
    if (!add_module(net, (context){word_of(""), word_of(""), NULL, NULL}, samples->items[0],
                    &s.contents))
        return;
    try_places(&s);
    nest_homes(&s);
    retire_needless_modules(net);
    find_rich_modules(net);
    find_expressions(net);
}

/* A site that refuses `1, 2` may take `1, b = 2`, because it is in a list of its own. */
static const byteset *find_barred_tokens(network *net, const module *whole,
                                         const word_list *taken) {
    byteset allowed = outer_tokens_in(net, taken), barred = {0};
    for (size_t i = 0; i < whole->probes.count; i++) {
        byteset others = byteset_minus(network_outer_tokens(net, whole->probes.items[i]), allowed);
        if (byteset_count(others) == 1)
            barred = byteset_or(barred, others);
    }
    word kept = auto_keep(net->learner, (word){(const uint8_t *)&barred, sizeof barred});
    return auto_stopped(net->learner) ? NULL : (const void *)kept.at;
}

bool network_seed_part(network *net, const module *whole, context spot, word ending) {
    AUTO_FREE word_list taken = {0};
    byteset first_tokens = {0};
    if (net->module_count == MAX_MODULES)
        return false;
    for (size_t i = 0; i < whole->probes.count; i++) {
        word probe = whole->probes.items[i];
        if (!network_valid(net, spot, probe, word_of(""))) {
            if (!network_valid(net, spot, probe, ending))
                continue;
            probe = network_join(net, probe, ending);
        }
        network_list(net, &taken, probe);
        byteset_add(&first_tokens, probe.at[0]);
    }
    if (byteset_count(first_tokens) < LEAST_FIRST_TOKENS)
        return false;
    VEC_SORT(taken, auto_compare_words);
    for (size_t k = 0; k < net->module_count; k++) {
        module *other = net->modules[k];
        if (other->is_callable && other->is_rich && network_includes(net, other, &taken) &&
            network_site_takes(net, spot, other))
            return false;
    }
    context home = network_conjoin(net, spot, whole->home);
    home.barred = whole->is_expression ? find_barred_tokens(net, whole, &taken) : NULL;
    module *part = add_module(net, home, taken.items[0], &taken);
    if (!part)
        return false;
    part->is_rich = part->is_part = true;
    part->is_expression = whole->is_expression;
    part->breadth = whole->breadth - 1;
    return true;
}
