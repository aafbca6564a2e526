/* Takes witnesses from the lessons, and makes rules of them. */
#include "grammar/auto/categories/learner.h"

enum {
    LONGEST_FIRST_WITNESS = 30, /* beyond the shortest so far */
    MOST_EXPLANATIONS = 8,      /* of one witness, which repairs keep losing */
    WRAPPER_TOKENS = 12,        /* the commonest, which are tried between inputs */
    LONGEST_FRAME = 10,
    MOST_FRAMES = 8,
    FRAME_PROBES = 4
};

/* The share of a token's uses that must come first in a file or bracket for it to be a starter. */
#define OFTEN 0.02

bool learner_parses(category_learner *l, span string) {
    return string.size <= SHORT_PHRASE ? learner_derives(l, START, string)
                                       : recogniser_error(&l->long_forms, string) == PARSED;
}

bool learner_is_implied(category_learner *l, size_t rule) {
    production *own = &l->g.rules.items[rule];
    own->is_off = true;
    bool is_implied = learner_derives(l, own->head, body_of(own));
    own->is_off = false;
    return is_implied;
}

/* The highest numbers are left for the lists of rules_flatten. */
symbol learner_new_category(category_learner *l) {
    if (l->fresh < UINT16_MAX / 2)
        return l->fresh++;
    prober_note(l->p, job_fail(l->p->job, EDUCE_LIMIT, "the search has tried %d categories",
                               l->fresh - START));
    return l->fresh;
}

span learner_document(category_learner *l, size_t number, vec_symbols *room) {
    const document *doc = &l->lex.documents.items[number];
    room->count = 0;
    if (l->is_refined)
        return span_of_vec(l->breaks && !l->skips_line_ends && doc->lined.count ? &doc->lined
                                                                                : &doc->kinds);
    for (size_t at = 0; at < doc->kinds.count; at++)
        PUSH(l->p, *room, kind_of(&l->lex, doc->kinds.items[at])->speaker);
    return span_of_vec(room);
}

static bool has_local(span string) {
    for (size_t at = 0; at < string.size; at++)
        if (kind_is_local(string.at[at]))
            return true;
    return false;
}

static void add_witness(category_learner *l, span witness) {
    if (!tally_up(l->p, &l->explained, span_hash(witness)))
        PUSH(l->p, l->witnesses, phrase_of(witness));
}

typedef struct {
    category_learner *l;
    map64 shown; /* pairs of neighbours */
    vec_phrases found;
    size_t shortest;
} pair_search;

static size_t find_new_pair(void *user, span string) {
    const pair_search *search = user;
    for (size_t at = 1; at < string.size; at++) {
        symbol left = string.at[at - 1], right = string.at[at];
        if (!tally_of(&search->shown, map_pair(left, right)) && !kind_is_local(left) &&
            !kind_is_local(right) && shrinker_has_pair(&search->l->cutter, left, right))
            return at;
    }
    return NOTHING_NEW;
}

static bool note_pairs(void *user, span witness) {
    pair_search *search = user;
    search->shortest = MIN(search->shortest, witness.size);
    if (witness.size > MIN(search->shortest + LONGEST_FIRST_WITNESS, SHORT_PHRASE) ||
        has_local(witness)) {
        size_t at = find_new_pair(search, witness);
        tally_up(search->l->p, &search->shown,
                 map_pair(span_at(witness, at - 1), span_at(witness, at)));
        return true;
    }
    for (size_t at = 1; at < witness.size; at++)
        tally_up(search->l->p, &search->shown, map_pair(witness.at[at - 1], witness.at[at]));
    PUSH(search->l->p, search->found, phrase_of(witness));
    return true;
}

static bool opens_phrase(const category_learner *l, span string, size_t at) {
    return (!at || kind_of(&l->lex, string.at[at - 1])->nesting > 0) &&
           kind_of(&l->lex, string.at[at])->nesting >= 0;
}

/* A token that ends most witnesses is no starter, even if it may stand alone. */
static void find_starters(category_learner *l, const vec_u32 *uses, const vec_u32 *firsts) {
    AUTO(map_release) map64 endings = {0};
    for (size_t kind = 0; kind < uses->count; kind++)
        if (firsts->items[kind] > OFTEN * uses->items[kind])
            bits_set(l->starters, kind);
    for (size_t i = 0; i < l->witnesses.count; i++)
        for (size_t at = 0; at < l->witnesses.items[i].size; at++)
            if (opens_phrase(l, span_of(&l->witnesses.items[i]), at))
                bits_set(l->starters, l->witnesses.items[i].at[at]);
    for (size_t i = 0; i < l->witnesses.count; i++) {
        symbol last = span_last(span_of(&l->witnesses.items[i]));
        if (2 * (tally_up(l->p, &endings, last) + 1) > l->witnesses.count)
            bits_clear(l->starters, last);
    }
}

/* Places before a closing bracket in which whole inputs may stand. */
static void find_frames(category_learner *l, vec_contexts *frames) {
    AUTO(map_release) map64 seen = {0};
    size_t limit = frames->count + MOST_FRAMES, count = l->witnesses.count;
    for (size_t i = 0; i < count && l->witnesses.items[i].size < LONGEST_FRAME; i++) {
        span w = span_of(&l->witnesses.items[i]);
        for (size_t at = 1; at < w.size && frames->count < limit; at++) {
            bool is_frame = weight_is_negative(kind_of(&l->lex, w.at[at])->weight) &&
                            !tally_up(l->p, &seen, span_tokens(span_to(w, at)));
            context frame = context_of(span_to(w, at), span_from(w, at));
            for (size_t k = 0; k < FRAME_PROBES && is_frame; k++)
                is_frame = learner_ask(
                    l,
                    WITHIN(&frame,
                           span_of(&l->witnesses.items[(2 * k + 1) * count / (2 * FRAME_PROBES)])));
            if (is_frame)
                PUSH(l->p, *frames, frame);
        }
    }
}

static void choose_wrapper(category_learner *l, const vec_u32 *uses) {
    AUTO_FREE vec_contexts candidates = {0};
    AUTO_FREE vec_u64 order = {0};
    find_frames(l, &candidates);
    PUSH(l->p, candidates, (context){0});
    for (size_t kind = 0; kind < uses->count; kind++)
        if (uses->items[kind] && !kind_is_family(kind_of(&l->lex, kind)))
            PUSH(l->p, order, map_pair(UINT32_MAX - uses->items[kind], kind));
    VEC_SORT(order, compare_u64);
    for (size_t i = 0; i < MIN(order.count, WRAPPER_TOKENS); i++)
        PUSH(l->p, candidates, context_of(NOTHING, ONE((symbol)order.items[i])));
    answers_choose_wrapper(&l->oracle, &candidates, &l->witnesses);
}

/* Where inputs are so long that no witness can show two in a row, that is asked outright. */
static void make_rules_of_witnesses(category_learner *l) {
    bool are_long = l->witnesses.count && 2 * l->witnesses.items[0].size > SHORT_PHRASE;
    symbol records = are_long ? learner_new_category(l) : NO_SYMBOL;
    rules_restore(&l->g, &(vec_productions){0});
    for (size_t i = 0; i < l->witnesses.count; i++) {
        span witness = span_of(&l->witnesses.items[i]);
        if (rules_scope_of(&l->g, witness))
            continue;
        bool repeats = are_long && learner_ask(l, JOIN(witness, witness));
        rules_add(&l->g, production_of(repeats ? records : START, witness));
        if (repeats) {
            rules_add(&l->g, production_of(START, ONE(records)));
            rules_add(&l->g, production_of(records, JOIN(ONE(records), ONE(records))));
        }
    }
}

void cover_pairs(category_learner *l) {
    AUTO_FREE vec_symbols room = {0};
    AUTO_FREE vec_u32 uses = {0};
    AUTO_FREE vec_u32 firsts = {0};
    if (!SET_SIZE(l->p, uses, l->lex.kinds.count) || !SET_SIZE(l->p, firsts, l->lex.kinds.count))
        return;
    for (size_t i = 0; i < l->lessons.count; i++) {
        span doc = learner_document(l, l->lessons.items[i], &room);
        shrinker_note(&l->cutter, doc);
        for (size_t at = 0; at < doc.size; at++) {
            uses.items[doc.at[at]]++;
            firsts.items[doc.at[at]] += opens_phrase(l, doc, at);
        }
    }
    for (size_t kind = 0, most = 0; kind < uses.count; kind++) {
        size_t weight = uses.items[kind] * (kind_of(&l->lex, kind)->sort == SORT_NAME ? 4 : 1);
        if (weight > most && !kind_of(&l->lex, kind)->weight) {
            l->cutter.commonest = kind;
            most = weight;
        }
    }
    pair_search search = {.l = l, .shortest = SIZE_MAX};
    for (size_t i = 0; i < l->lessons.count; i++)
        shrinker_exhaust(&l->cutter, learner_document(l, l->lessons.items[i], &room),
                         &(curiosity){&search, find_new_pair, NULL, note_pairs, true});
    VEC_SORT(search.found, compare_phrases);
    l->deferred = search.found;
    map_release(&search.shown);
    scopes_find(l);
    size_t deferred = 0;
    for (size_t i = 0; i < l->deferred.count; i++) {
        span witness = span_of(&l->deferred.items[i]);
        if (rules_scope_of(&l->g, witness))
            l->deferred.items[deferred++] = l->deferred.items[i];
        else
            add_witness(l, witness);
    }
    l->deferred.count = deferred;
    make_rules_of_witnesses(l);
    find_starters(l, &uses, &firsts);
    choose_wrapper(l, &uses);
}

void cover_begin_again(category_learner *l) {
    map64 *forgotten[] = {&l->explained, &l->banned,       &l->habits,
                          &l->cells,     &l->barren_seeds, &l->rejected_blocks};
    for (size_t i = 0; i < COUNT_OF(forgotten); i++)
        map_clear(forgotten[i]);
    for (size_t i = 0; i < l->witnesses.count; i++)
        tally_up(l->p, &l->explained, span_hash(span_of(&l->witnesses.items[i])));
    make_rules_of_witnesses(l);
}

static size_t find_error(void *user, span string) {
    category_learner *l = user;
    return recogniser_error(&l->long_forms, string);
}

static void suggest_shortest(void *user, span string, vec_substitutes *found) {
    category_learner *l = user;
    AUTO_FREE vec_constituents parts = {0};
    chart_find_phrases(&l->short_forms, string, &parts);
    for (const constituent *part = parts.items; part < parts.items + parts.count; part++)
        PUSH(l->p, *found,
             (substitute){part->from, part->to, rules_category(&l->g, part->name)->fullest});
}

static bool explain(void *user, span witness) {
    category_learner *l = user;
    if (witness.size > SHORT_PHRASE || has_local(witness) ||
        tally_of(&l->explained, span_hash(witness)) > MOST_EXPLANATIONS ||
        !answers_ask_alone(&l->oracle, witness)) {
        return false;
    }
    add_witness(l, witness);
    if (scopes_explain(l, witness))
        return true;
    rules_add(&l->g, production_of(START, witness));
    production rule = settle_rule(l, production_of(START, witness));
    lists_find(l, rule, true);
    if (l->witnesses.count >= l->next_revision)
        invent_revise(l, false);
    return true;
}

void cover_string(category_learner *l, span string) {
    shrinker_exhaust(&l->cutter, string,
                     &(curiosity){l, find_error, suggest_shortest, explain, false});
}

void cover_lessons(category_learner *l) {
    AUTO_FREE vec_symbols room = {0};
    for (size_t i = 0; i < l->lessons.count && prober_may_grow(l->p); i++) {
        cover_string(l, learner_document(l, l->lessons.items[i], &room));
        prober_note(l->p, inquiry_note_step(l->p->asking, i + 1, l->g.rules.count));
    }
}

void cover_list_parsed(category_learner *l, vec_u32 *parsed) {
    for (size_t i = 0; i < l->witnesses.count; i++)
        if (learner_derives(l, START, span_of(&l->witnesses.items[i])))
            PUSH(l->p, *parsed, i);
}

size_t cover_count_lost(category_learner *l, const vec_u32 *parsed, uint64_t tokens, size_t limit) {
    size_t lost = 0;
    for (size_t i = 0; i < parsed->count && lost < limit; i++) {
        span witness = span_of(&l->witnesses.items[parsed->items[i]]);
        lost += !(tokens & ~span_tokens(witness)) && !learner_derives(l, START, witness);
    }
    return lost;
}

/* They are explained as they are if no new rules are allowed, so that a repair loses nothing. */
void cover_witnesses(category_learner *l) {
    AUTO_FREE vec_phrases lost = {0};
    for (size_t i = 0; i < l->witnesses.count; i++)
        if (!learner_parses(l, span_of(&l->witnesses.items[i])))
            PUSH(l->p, lost, l->witnesses.items[i]);
    VEC_SORT(lost, compare_phrases);
    for (size_t i = 0; i < lost.count; i++) {
        cover_string(l, span_of(&lost.items[i]));
        if (!prober_may_grow(l->p) && !learner_parses(l, span_of(&lost.items[i])))
            explain(l, span_of(&lost.items[i]));
    }
}
