/* Invents categories.
 *
 * Rules that differ in one stretch give a place and some phrases for it. The oracle tells which
 * other places take those phrases. A block of phrases that are all valid in a block of places is a
 * concept in the paper's sense, and the more varied both are at their edges, the likelier it is a
 * true category and no accident. It is kept if it makes the grammar smaller. */
#include "grammar/auto/categories/learner.h"

#include <math.h>

enum {
    LONGEST_PHRASE = 14,
    SEEDS = 5,         /* places whose tables are filled for one invention */
    OWN_PHRASES = 16,  /* of a seed, in its table */
    MOST_PHRASES = 20, /* with those of the places most like it */
    LIKE_PLACES = 3,
    MOST_ROWS = MOST_PHRASES + 4,
    FIRST_CELLS = 4, /* a place that shares one phrase and takes none of so many more is skipped */
    RIVAL_BLOCKS = 3,
    WORTHWHILE = 4, /* symbols that an invention must save, until the last revision */
    WITNESSES_PER_REVISION = 25,
    BRIEF_TEST = 60,
    USUAL_TEST = 300,
    LAST_TEST = 1000
};

/* The score of a block from which on it goes before lists. */
#define CONVINCING 3.0

/* A stretch of a rule, as a phrase or as the place around it. */
typedef struct {
    uint32_t rule;
    uint8_t from, to;
    uint64_t hash;
    vec_u32 partners; /* the places of a phrase, or the phrases of a place */
} stretch;

typedef struct {
    VEC(stretch) all;
    map64 numbers; /* by hash */
} stretches;

typedef struct {
    double score;
    uint64_t hash;
    uint32_t phrases[MOST_PHRASES], places[MOST_ROWS + 1];
    size_t phrase_count, place_count;
} block;

typedef struct {
    category_learner *l;
    vec_productions rules; /* as they were at the start */
    stretches phrases, places;
    map64 attested; /* by place and phrase */
    VEC(block) blocks;
} inventory;

static void inventory_release(inventory *work) {
    stretches *both[] = {&work->phrases, &work->places};
    for (size_t k = 0; k < COUNT_OF(both); k++) {
        for (size_t i = 0; i < both[k]->all.count; i++)
            free(both[k]->all.items[i].partners.items);
        free(both[k]->all.items);
        map_release(&both[k]->numbers);
    }
    free(work->rules.items);
    map_release(&work->attested);
    free(work->blocks.items);
}

static span phrase_at(const inventory *work, uint32_t number) {
    const stretch *part = &work->phrases.all.items[number];
    return span_part(body_of(&work->rules.items[part->rule]), part->from, part->to);
}

static opening_place place_at(const inventory *work, uint32_t number) {
    const stretch *part = &work->places.all.items[number];
    span body = body_of(&work->rules.items[part->rule]);
    return (opening_place){work->rules.items[part->rule].head,
                           context_of(span_to(body, part->from), span_from(body, part->to))};
}

static uint32_t number_stretch(prober *p, stretches *known, stretch part) {
    uint32_t number = map_get(&known->numbers, part.hash);
    if (number != MAP_NONE)
        return number;
    PUSH(p, known->all, part);
    prober_note(p, map_put(p->job, &known->numbers, part.hash, known->all.count - 1));
    return known->all.count - 1;
}

static void note_stretch(inventory *work, size_t rule, size_t from, size_t to) {
    prober *p = work->l->p;
    span body = body_of(&work->rules.items[rule]);
    uint64_t around = hash_pair(rule_hash(work->rules.items[rule].head, span_to(body, from)),
                                span_hash(span_from(body, to)));
    uint32_t place = number_stretch(p, &work->places, (stretch){rule, from, to, around, {0}});
    uint32_t part = number_stretch(
        p, &work->phrases, (stretch){rule, from, to, span_hash(span_part(body, from, to)), {0}});
    if (prober_failed(p) || tally_up(p, &work->attested, map_pair(place, part)))
        return;
    PUSH(p, work->places.all.items[place].partners, part);
    PUSH(p, work->phrases.all.items[part].partners, place);
}

static void take_stock(inventory *work) {
    category_learner *l = work->l;
    rules_save(&l->g, &work->rules);
    for (size_t r = 0; r < work->rules.count; r++) {
        span body = body_of(&work->rules.items[r]);
        if (!rules_category(&l->g, work->rules.items[r].head)->has_home)
            continue;
        for (size_t from = 0; from <= body.size; from++) {
            for (size_t to = from; to <= MIN(body.size, from + LONGEST_PHRASE); to++) {
                uint64_t weight = span_weight(&l->lex, span_part(body, from, to));
                if (weight_is_negative(weight))
                    break;
                if (!weight)
                    note_stretch(work, r, from, to);
            }
        }
    }
}

/* Both edges of a phrase or of a place. */
typedef struct {
    symbol left, right;
} edges;

/* The geometric mean of how many different left edges there are, and how many right ones. It is 1
 * if either never varies, and then the edge belongs to the place and not to the phrase. */
static double variety_of(const edges *all, size_t count, bool *both_vary) {
    size_t lefts = 0, rights = 0;
    for (size_t i = 0; i < count; i++) {
        bool has_left = false, has_right = false;
        for (size_t k = 0; k < i; k++) {
            has_left |= all[k].left == all[i].left;
            has_right |= all[k].right == all[i].right;
        }
        lefts += !has_left;
        rights += !has_right;
    }
    *both_vary = lefts > 1 && rights > 1;
    return sqrt((double)(lefts * rights));
}

static double variety_of_phrases(const inventory *work, const uint32_t *numbers, size_t count,
                                 bool counts_empty, bool *both_vary) {
    edges all[4 * MOST_PHRASES];
    size_t used = 0;
    for (size_t i = 0; i < count && used < COUNT_OF(all); i++) {
        span part = phrase_at(work, numbers[i]);
        if (part.size || counts_empty)
            all[used++] = (edges){span_at(part, 0), span_last(part)};
    }
    return variety_of(all, used, both_vary);
}

static edges edges_of_place(const inventory *work, uint32_t number) {
    const stretch *part = &work->places.all.items[number];
    const production *rule = &work->rules.items[part->rule];
    const context *home = &rules_category(&work->l->g, rule->head)->home;
    return (edges){part->from ? rule->body.at[part->from - 1] : span_last(span_of(&home->left)),
                   part->to < rule->body.size ? rule->body.at[part->to]
                                              : span_at(span_of(&home->right), 0)};
}

/* Whether what follows the place may go on with the same phrase. */
static bool is_open_ended(const inventory *work, uint32_t place) {
    symbol next = edges_of_place(work, place).right;
    return bits_get(work->l->starters, span_at(FULLEST(&work->l->g, ONE(next)), 0));
}

static bool is_attested(const inventory *work, uint32_t place, uint32_t part) {
    return tally_of(&work->attested, map_pair(place, part));
}

static bool cell_holds(inventory *work, uint32_t place, uint32_t part) {
    category_learner *l = work->l;
    uint64_t key =
        hash_pair(work->places.all.items[place].hash, work->phrases.all.items[part].hash);
    uint32_t known = is_attested(work, place, part) ? true : map_get(&l->cells, key);
    if (known != MAP_NONE)
        return known;
    opening_place where = place_at(work, place);
    span filler = phrase_at(work, part), body = WITHIN(&where.around, filler);
    bool is_at_edge = !where.around.left.size || !where.around.right.size;
    bool holds =
        learner_derives(l, where.head, body) ||
        trial_holds(l, (claim){where.head, body, trial_slots(filler) << where.around.left.size,
                               is_at_edge, true});
    prober_note(l->p, map_put(l->p->job, &l->cells, key, holds));
    return holds;
}

/* The table of one seed. Its last row is the seed's own. */
typedef struct {
    uint32_t phrases[MOST_PHRASES], places[MOST_ROWS + 1];
    uint32_t rows[MOST_ROWS + 1]; /* a bit for each phrase */
    size_t phrase_count, row_count;
} table;

static uint64_t hash_of_phrases(const inventory *work, const uint32_t *numbers, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += hash_u64(work->phrases.all.items[numbers[i]].hash + 1);
    return sum;
}

/* Those that have the most places first, and then the shortest. */
static void choose_own_phrases(inventory *work, uint32_t seed, table *t) {
    const vec_u32 *own = &work->places.all.items[seed].partners;
    AUTO_FREE vec_u64 order = {0};
    for (size_t i = 0; i < own->count; i++) {
        size_t places = MIN(work->phrases.all.items[own->items[i]].partners.count, UINT16_MAX);
        PUSH(work->l->p, order,
             map_pair((UINT16_MAX - places) << 8 | phrase_at(work, own->items[i]).size,
                      own->items[i]));
    }
    VEC_SORT(order, compare_u64);
    for (size_t i = 0; i < MIN(order.count, OWN_PHRASES); i++)
        t->phrases[t->phrase_count++] = (uint32_t)order.items[i];
}

/* The places that share the most phrases with the seed first, and then the smallest. */
static void find_like_places(inventory *work, uint32_t seed, vec_u64 *like) {
    const vec_u32 *own = &work->places.all.items[seed].partners;
    AUTO(map_release) map64 shared = {0};
    for (size_t i = 0; i < own->count; i++) {
        const vec_u32 *places = &work->phrases.all.items[own->items[i]].partners;
        for (size_t k = 0; k < places->count && phrase_at(work, own->items[i]).size; k++)
            if (places->items[k] != seed && !tally_up(work->l->p, &shared, places->items[k]))
                PUSH(work->l->p, *like, places->items[k]);
    }
    for (uint64_t *entry = like->items; entry < like->items + like->count; entry++) {
        const stretch *place = &work->places.all.items[*entry];
        size_t size = work->rules.items[place->rule].body.size - (place->to - place->from);
        *entry =
            map_pair((UINT16_MAX - MIN(tally_of(&shared, *entry), UINT16_MAX)) << 8 | size, *entry);
    }
    VEC_SORT(*like, compare_u64);
}

static bool shares_several(uint64_t entry) {
    return entry >> 40 < UINT16_MAX - 1;
}

static void borrow_phrases(inventory *work, uint32_t seed, const vec_u64 *like, table *t) {
    for (size_t i = 0; i < MIN(like->count, LIKE_PLACES) && shares_several(like->items[i]); i++) {
        const vec_u32 *others = &work->places.all.items[(uint32_t)like->items[i]].partners;
        for (size_t k = 0; k < others->count && t->phrase_count < MOST_PHRASES; k++) {
            bool is_there = false;
            for (size_t n = 0; n < t->phrase_count; n++)
                is_there |= t->phrases[n] == others->items[k];
            if (!is_there && cell_holds(work, seed, others->items[k]))
                t->phrases[t->phrase_count++] = others->items[k];
        }
    }
}

static uint32_t fill_row(inventory *work, const table *t, uint32_t place, bool is_promising) {
    for (size_t i = 0, tried = 0; i < t->phrase_count && tried < FIRST_CELLS && !is_promising;
         i++) {
        if (!is_attested(work, place, t->phrases[i])) {
            is_promising = cell_holds(work, place, t->phrases[i]);
            tried++;
        }
    }
    uint32_t row = 0;
    for (size_t i = 0; i < t->phrase_count && is_promising; i++)
        row |= (uint32_t)cell_holds(work, place, t->phrases[i]) << i;
    return row;
}

/* Places with the same edges mostly take the same phrases, so few of each are tried. */
static void fill_table(inventory *work, uint32_t seed, table *t) {
    AUTO_FREE vec_u64 like = {0};
    AUTO(map_release) map64 taken = {0};
    find_like_places(work, seed, &like);
    borrow_phrases(work, seed, &like, t);
    for (size_t i = 0; i < like.count && t->row_count < MIN(2 * t->phrase_count + 4, MOST_ROWS);
         i++) {
        uint32_t place = (uint32_t)like.items[i];
        edges around = edges_of_place(work, place);
        bool is_promising = shares_several(like.items[i]);
        if (tally_up(work->l->p, &taken, map_pair(around.left, around.right)) > 2U * is_promising)
            continue;
        t->places[t->row_count] = place;
        t->rows[t->row_count++] = fill_row(work, t, place, is_promising);
    }
    t->places[t->row_count] = seed;
    t->rows[t->row_count++] = bits_low(t->phrase_count);
}

static bool is_in_brackets(const inventory *work, uint32_t place) {
    edges around = edges_of_place(work, place);
    const lexicon *lex = &work->l->lex;
    return !is_category(around.left) && !is_category(around.right) &&
           kind_of(lex, around.left)->nesting > 0 && kind_of(lex, around.right)->nesting < 0;
}

/* The product of three kinds of evidence: how often the phrases occur, by the logarithm, and how
 * varied the phrases and the places are. The constants leave little for a variety of 1. */
static double score_of(const inventory *work, const block *found) {
    edges around[MOST_ROWS + 1];
    size_t occurrences = 0;
    bool is_complete = false, are_tokens = true, both_vary = false;
    for (size_t i = 0; i < found->place_count; i++) {
        bool is_open = is_open_ended(work, found->places[i]);
        around[i] = edges_of_place(work, found->places[i]);
        around[i].right = is_open ? START : around[i].right;
        is_complete |= !is_open;
    }
    for (size_t i = 0; i < found->phrase_count; i++) {
        span part = phrase_at(work, found->phrases[i]);
        occurrences += part.size ? work->phrases.all.items[found->phrases[i]].partners.count : 0;
        are_tokens &= part.size <= 1 && !is_category(span_at(part, 0));
    }
    variety_of_phrases(work, found->phrases, found->phrase_count, true, &both_vary);
    if (!both_vary || !(is_complete || are_tokens) ||
        (found->place_count == 1 && !is_in_brackets(work, found->places[0])))
        return 0;
    return log2(2 + (double)occurrences) / 6 *
           (variety_of_phrases(work, found->phrases, found->phrase_count, false, &both_vary) -
            0.7) *
           (variety_of(around, found->place_count, &both_vary) - 0.9);
}

/* Each row gives the block of its phrases and all the places that take them. */
static bool collect_blocks(inventory *work, const table *t) {
    bool has_new = false;
    for (size_t r = 0; r < t->row_count; r++) {
        block found = {0};
        for (size_t i = 0; i < t->phrase_count; i++)
            if (t->rows[r] >> i & 1)
                found.phrases[found.phrase_count++] = t->phrases[i];
        for (size_t i = 0; i < t->row_count; i++)
            if (!(t->rows[r] & ~t->rows[i]))
                found.places[found.place_count++] = t->places[i];
        found.hash = hash_of_phrases(work, found.phrases, found.phrase_count);
        found.score = tally_of(&work->l->rejected_blocks, found.hash) ? 0 : score_of(work, &found);
        size_t same = 0;
        while (same < work->blocks.count && work->blocks.items[same].hash != found.hash)
            same++;
        if (found.score > 0 && same == work->blocks.count)
            has_new |= PUSH(work->l->p, work->blocks, found);
        else if (same < work->blocks.count && found.score > work->blocks.items[same].score)
            work->blocks.items[same] = found;
    }
    return has_new;
}

static int compare_blocks(const void *first, const void *second) {
    const block *a = first, *b = second;
    return a->score != b->score ? COMPARE(b->score, a->score) : COMPARE(a->hash, b->hash);
}

static void find_blocks(inventory *work) {
    category_learner *l = work->l;
    AUTO_FREE vec_u64 seeds = {0};
    take_stock(work);
    for (size_t i = 0; i < work->places.all.count && !prober_failed(l->p); i++) {
        const vec_u32 *own = &work->places.all.items[i].partners;
        bool both_vary = false;
        double variety = variety_of_phrases(work, own->items, own->count, true, &both_vary);
        if (both_vary)
            PUSH(l->p, seeds, map_pair(UINT32_MAX - (uint32_t)(100 * variety) - own->count, i));
    }
    VEC_SORT(seeds, compare_u64);
    for (size_t i = 0, fruitful = 0; i < seeds.count && fruitful < SEEDS && prober_may_grow(l->p);
         i++) {
        table t = {0};
        choose_own_phrases(work, (uint32_t)seeds.items[i], &t);
        uint64_t key = hash_of_phrases(work, t.phrases, t.phrase_count);
        if (tally_of(&l->barren_seeds, key))
            continue;
        fill_table(work, (uint32_t)seeds.items[i], &t);
        if (collect_blocks(work, &t))
            fruitful++;
        else
            tally_up(l->p, &l->barren_seeds, key);
    }
    VEC_SORT(work->blocks, compare_blocks);
}

static void spread(category_learner *l, symbol name) {
    ruleset *g = &l->g;
    AUTO_FREE vec_productions rules = {0};
    rules_save(g, &rules);
    for (const production *rule = rules.items; rule < rules.items + rules.count; rule++) {
        size_t index = rules_find(g, rule->head, body_of(rule));
        if (index == SIZE_MAX || !rules_category(g, name)->has_home)
            continue;
        g->rules.items[index].is_off = true;
        phrase wider = settle_widen(l, rule->head, body_of(rule), name);
        g->rules.items[index].is_off = false;
        if (!span_equal(span_of(&wider), body_of(rule))) {
            rules_remove(g, index);
            rules_add(g, production_of(rule->head, span_of(&wider)));
        }
    }
}

bool invent_adopt(category_learner *l, symbol name, const vec_phrases *bodies,
                  const opening_place *places, size_t count) {
    ruleset *g = &l->g;
    AUTO_FREE vec_productions before = {0};
    AUTO_FREE vec_productions added = {0};
    rules_save(g, &before);
    for (size_t i = 0; i < bodies->count; i++)
        rules_add(g, production_of(name, span_of(&bodies->items[i])));
    /* No rule uses it yet, so it is lent the place from which its phrases came. */
    const opening_place *seed = &places[count - 1];
    rules_category(g, name)->home =
        rules_context(g, &rules_category(g, seed->head)->home, span_of(&seed->around.left),
                      span_of(&seed->around.right), false);
    for (const opening_place *place = places; place < places + count; place++) {
        span body = WITHIN(&place->around, ONE(name));
        if (trial_holds(
                l, (claim){place->head, body, UINT64_C(1) << place->around.left.size, true, false}))
            PUSH(l->p, added, production_of(place->head, body));
    }
    for (size_t i = 0; i < added.count; i++)
        rules_add(g, added.items[i]);
    /* The places have tried each phrase by itself, and not yet beside the others. */
    for (size_t i = 0; i < bodies->count && added.count; i++) {
        span body = span_of(&bodies->items[i]);
        if (span_has(body, name) &&
            !trial_holds(l, (claim){name, body, trial_slots(body), false, false}))
            added.count = 0;
    }
    if (added.count) {
        settle_prune(l);
        spread(l, name);
        settle_prune(l);
        settle_inline(l);
    }
    bool has_changed = g->rules.count != before.count;
    for (size_t i = 0; i < before.count && !has_changed; i++)
        has_changed = rules_find(g, before.items[i].head, body_of(&before.items[i])) == SIZE_MAX;
    if (added.count && has_changed)
        return true;
    rules_restore(g, &before);
    return false;
}

/* The size of the grammar with the block as a category, or SIZE_MAX. */
static size_t try_block(inventory *work, const block *found) {
    category_learner *l = work->l;
    phrase bodies[MOST_PHRASES];
    opening_place places[MOST_ROWS + 1];
    for (size_t i = 0; i < found->phrase_count; i++)
        bodies[i] = phrase_of(phrase_at(work, found->phrases[i]));
    for (size_t i = 0; i < found->place_count; i++)
        places[i] = place_at(work, found->places[i]);
    symbol name = learner_new_category(l);
    bool is_adopted = invent_adopt(l, name, &(vec_phrases){bodies, found->phrase_count, 0}, places,
                                   found->place_count);
    return is_adopted && rules_category(&l->g, name)->has_home ? rules_size(&l->g) : SIZE_MAX;
}

/* The score only guesses what a block saves, so a few that pay are compared. */
static bool invent(category_learner *l, double least_score, size_t saving) {
    AUTO(inventory_release) inventory work = {.l = l};
    AUTO_FREE vec_productions best = {0};
    size_t before = rules_size(&l->g), least = before, paying = 0;
    uint64_t winner = 0;
    find_blocks(&work);
    for (size_t i = 0;
         i < MIN(work.blocks.count, 2 * SEEDS) && paying < RIVAL_BLOCKS && prober_may_grow(l->p);
         i++) {
        const block *found = &work.blocks.items[i];
        if (found->score < least_score)
            break;
        size_t size = try_block(&work, found);
        if (size >= before - MIN(saving, before)) {
            tally_up(l->p, &l->rejected_blocks, found->hash);
        } else if (paying++, size < least) {
            rules_save(&l->g, &best);
            least = size;
            winner = found->hash;
            least_score = MAX(least_score, found->score / 2);
        }
        rules_restore(&l->g, &work.rules);
    }
    if (paying) {
        rules_restore(&l->g, &best);
        tally_up(l->p, &l->rejected_blocks, winner);
    }
    return paying > 0;
}

static bool find_lists(category_learner *l, bool needs_two) {
    AUTO_FREE vec_productions rules = {0};
    bool has_found = false;
    rules_save(&l->g, &rules);
    for (size_t i = 0; i < rules.count && prober_may_grow(l->p); i++)
        has_found |= lists_find(l, rules.items[i], needs_two);
    return has_found;
}

/* Each failure rules out some blocks, so that the next attempt sees others. */
static bool invent_anything(category_learner *l, bool is_last) {
    enum {
        ATTEMPTS = 2,
        LAST_ATTEMPTS = 6
    };
    bool has_found = invent(l, CONVINCING, WORTHWHILE) || find_lists(l, true);
    for (size_t i = 0; i < (is_last ? LAST_ATTEMPTS : ATTEMPTS) && !has_found; i++)
        has_found = invent(l, 0, is_last ? 0 : WORTHWHILE);
    return has_found || (is_last && find_lists(l, false));
}

void invent_revise(category_learner *l, bool is_last) {
    if (l->is_revising)
        return;
    l->is_revising = true;
    map_clear(&l->refuted);
    if (is_last)
        map_clear(&l->habits);
    settle_all(l, is_last);
    while (prober_may_grow(l->p) && invent_anything(l, is_last)) {
        settle_all(l, is_last);
        repair_test(l, BRIEF_TEST);
    }
    repair_test(l, is_last ? LAST_TEST : USUAL_TEST);
    l->is_revising = false;
    l->next_revision = l->witnesses.count + WITNESSES_PER_REVISION;
}
