/* Writes what recurs just once. Both passes only put a call in the place of what it derives, so
 * they are safe with glue too. */
#include "base/map.h"
#include "grammar/tidy/sketch.h"
#include "grammar/tidy/tidy.h"

/* In terms. Less reads better where it stands than behind a name. */
enum {
    LEAST_INCLUDED = 3, /* all the alternatives of a nonterminal that exists anyway */
    LEAST_SHARED_CHOICE = 8,
    LEAST_SHARED_PHRASE = 5,
    MOST_OWNERS = 64 /* of one alternative that are paired up */
};

/* A group of one call counts with all that is in it. */
static size_t weight_of(const tidier *work, const grammar_rule *rule, size_t from, size_t to,
                        size_t depth) {
    size_t weight = 0;
    for (size_t at = from; at < to; at += sketch_term_size(work->grammar, rule, at)) {
        uint32_t callee = rule->items[at].value;
        bool is_group = rule->items[at].kind == ITEM_CALL && depth && callee < work->count &&
                        !work->grammar->nonterminals.items[callee].name &&
                        !work->grammar->nonterminals.items[callee].lexical &&
                        tidy_rule_count(work, callee) == 1;
        const grammar_rule *inner = is_group ? tidy_rule(work, callee, 0) : NULL;
        weight += inner ? weight_of(work, inner, 0, inner->item_count, depth - 1) : 1;
    }
    return weight;
}

static bool is_plain_rule(const tidier *work, uint32_t head) {
    const grammar_nonterminal *own = &work->grammar->nonterminals.items[head];
    return !own->lexical && !grammar_has_lenses(work->grammar);
}

typedef struct {
    interner texts;
    vec_u32 numbers; /* of each rule's text, by its place in the index */
    digraph owners;  /* from a text to the nonterminals that have it */
    map64 weights;   /* of the rules that two nonterminals have in common */
    vec_u64 pairs;
    bool *is_touched;
} overlap;

static void overlap_release(overlap *found) {
    interner_release(&found->texts);
    free(found->numbers.items);
    digraph_release(&found->owners);
    map_release(&found->weights);
    free(found->pairs.items);
    free(found->is_touched);
}

static educe_status find_owners(const tidier *work, overlap *found) {
    TRY(VEC_RESIZE(work->job, found->numbers, work->index.first[work->count]));
    for (uint32_t head = 0; head < work->count; head++)
        for (size_t i = 0; i < tidy_rule_count(work, head) && is_plain_rule(work, head); i++) {
            const grammar_rule *rule = tidy_rule(work, head, i);
            uint32_t *number = &found->numbers.items[work->index.first[head] + i];
            TRY(intern(work->job, &found->texts, rule->items,
                       rule->item_count * sizeof *rule->items, number));
            TRY(digraph_add(work->job, &found->owners, *number, head));
        }
    return digraph_finish(work->job, &found->owners, found->texts.keys.count);
}

static educe_status weigh_pairs(const tidier *work, overlap *found) {
    for (uint32_t head = 0; head < work->count; head++)
        for (size_t i = 0; i < tidy_rule_count(work, head) && is_plain_rule(work, head); i++) {
            const grammar_rule *rule = tidy_rule(work, head, i);
            uint32_t weight = weight_of(work, rule, 0, rule->item_count, 0), seen = 0;
            DIGRAPH_EACH (&found->owners, found->numbers.items[work->index.first[head] + i],
                          other) {
                if (other >= head || ++seen > MOST_OWNERS)
                    break;
                uint32_t before = map_get(&found->weights, map_pair(other, head));
                if (before == MAP_NONE)
                    TRY(VEC_PUSH(work->job, found->pairs, map_pair(other, head)));
                TRY(map_put(work->job, &found->weights, map_pair(other, head),
                            weight + (before == MAP_NONE ? 0 : before)));
            }
        }
    return EDUCE_OK;
}

static bool has_rule_of(const tidier *work, const overlap *found, uint32_t head, uint32_t source,
                        size_t i) {
    DIGRAPH_EACH (&found->owners, found->numbers.items[work->index.first[source] + i], owner)
        if (owner == head)
            return true;
    return false;
}

static bool includes(const tidier *work, const overlap *found, uint32_t head, uint32_t part) {
    for (size_t i = 0; i < tidy_rule_count(work, part); i++)
        if (!has_rule_of(work, found, head, part, i))
            return false;
    return true;
}

/* The rules that the head has in common with the other give way to one call. */
static educe_status call_instead(tidier *work, const overlap *found, uint32_t head, uint32_t other,
                                 uint32_t callee) {
    grammar_item call = item_call(callee, REPEAT_ONCE);
    for (size_t i = 0, replaced = 0; i < tidy_rule_count(work, head); i++) {
        if (!has_rule_of(work, found, other, head, i))
            continue;
        if (replaced++)
            tidy_remove(work, tidy_rule(work, head, i));
        else
            TRY(tidy_replace(work, i, (grammar_rule){head, 1, .items = &call}));
    }
    return EDUCE_OK;
}

static educe_status share_between(tidier *work, overlap *found, uint32_t first, uint32_t second,
                                  uint32_t weight) {
    bool is_within = includes(work, found, second, first);
    bool holds = !is_within && includes(work, found, first, second);
    if (weight < (is_within || holds ? LEAST_INCLUDED : LEAST_SHARED_CHOICE))
        return EDUCE_OK;
    found->is_touched[first] = found->is_touched[second] = true;
    if (is_within || holds)
        return is_within ? call_instead(work, found, second, first, first)
                         : call_instead(work, found, first, second, second);
    uint32_t shared;
    TRY(grammar_add_group(work->job, work->grammar, false, &shared));
    for (size_t i = 0; i < tidy_rule_count(work, first); i++) {
        grammar_rule rule = *tidy_rule(work, first, i);
        if (has_rule_of(work, found, second, first, i))
            TRY(grammar_add_sequence(work->job, work->grammar, shared, rule.items,
                                     rule.item_count));
    }
    TRY(call_instead(work, found, first, second, shared));
    return call_instead(work, found, second, first, shared);
}

/* The pairs that have the most in common go first, and each nonterminal changes once a pass. */
educe_status tidy_share_alternatives(tidier *work) {
    AUTO(overlap_release) overlap found = {0};
    AUTO_FREE vec_u64 order = {0};
    TRY(ALLOCATE(work->job, found.is_touched, work->count));
    TRY(find_owners(work, &found));
    TRY(weigh_pairs(work, &found));
    for (uint32_t i = 0; i < found.pairs.count; i++)
        TRY(VEC_PUSH(work->job, order,
                     map_pair(~map_get(&found.weights, found.pairs.items[i]), i)));
    VEC_SORT(order, compare_u64);
    for (size_t i = 0; i < order.count; i++) {
        uint64_t pair = found.pairs.items[(uint32_t)order.items[i]];
        uint32_t first = pair >> 32, second = (uint32_t)pair;
        if (!found.is_touched[first] && !found.is_touched[second])
            TRY(share_between(work, &found, first, second, map_get(&found.weights, pair)));
    }
    return EDUCE_OK;
}

static int nesting_of(const educe_grammar *grammar, const grammar_rule *rule, size_t at) {
    grammar_item item = rule->items[at];
    if (item.kind != ITEM_TOKEN || item.repeat || !item.value || item.value >= 0x80 ||
        sketch_term_size(grammar, rule, at) > 1)
        return 0;
    return !!strchr("([{", (int)item.value) - !!strchr(")]}", (int)item.value);
}

/* Whether the items are X (s X)* or (X s)* X. */
static bool is_list(const tidier *work, const grammar_item items[2]) {
    for (size_t loop = 0; loop < 2; loop++) {
        grammar_item element = items[!loop];
        if (items[loop].kind != ITEM_CALL || items[loop].repeat != REPEAT_STAR ||
            element.kind != ITEM_CALL || element.repeat || items[loop].value >= work->count ||
            tidy_rule_count(work, items[loop].value) != 1)
            continue;
        const grammar_rule *body = tidy_rule(work, items[loop].value, 0);
        const grammar_item *again =
            body->item_count < 2 ? NULL : &body->items[loop ? body->item_count - 1 : 0];
        if (again && again->kind == ITEM_CALL && again->value == element.value && !again->repeat)
            return true;
    }
    return false;
}

/* Where a phrase that is worth a name ends, if one begins here: a list, or a pair of brackets with
 * all between them. Otherwise 0. */
static size_t phrase_end(const tidier *work, const grammar_rule *rule, size_t from) {
    if (from + 1 < rule->item_count && is_list(work, rule->items + from))
        return from + 2;
    size_t end = from + 1;
    int depth = nesting_of(work->grammar, rule, from);
    if (depth <= 0)
        return 0;
    for (; end < rule->item_count && depth; end += sketch_term_size(work->grammar, rule, end))
        depth += nesting_of(work->grammar, rule, end);
    return !depth && weight_of(work, rule, from, end, 2) >= LEAST_SHARED_PHRASE ? end : 0;
}

typedef struct {
    uint32_t uses, head; /* of the definition that is just this phrase, or GRAMMAR_NONE */
} phrase;

typedef struct {
    interner texts;
    VEC(phrase) phrases;
    grammar_items key, rewritten;
} phrase_book;

static void phrase_book_release(phrase_book *book) {
    interner_release(&book->texts);
    free(book->phrases.items);
    free(book->key.items);
    free(book->rewritten.items);
}

/* Leaves its items in the key. Whether it is glued to what precedes it is up to its call. */
static educe_status look_up(educe_job *job, phrase_book *book, const grammar_item *items,
                            size_t count, phrase **found) {
    uint32_t number;
    book->key.count = 0;
    TRY(VEC_APPEND(job, book->key, items, count));
    book->key.items[0].glued = false;
    TRY(intern(job, &book->texts, book->key.items, count * sizeof *items, &number));
    if (number == book->phrases.count)
        TRY(VEC_PUSH(job, book->phrases, (phrase){0, GRAMMAR_NONE}));
    *found = &book->phrases.items[number];
    return EDUCE_OK;
}

static educe_status count_phrases(const tidier *work, phrase_book *book, const grammar_rule *rule) {
    for (size_t at = 0; at < rule->item_count; at += sketch_term_size(work->grammar, rule, at)) {
        size_t end = phrase_end(work, rule, at);
        phrase *found;
        if (!end)
            continue;
        TRY(look_up(work->job, book, rule->items + at, end - at, &found));
        found->uses++;
        if (end - at == rule->item_count && tidy_rule_count(work, rule->head) == 1)
            found->head = MIN(found->head, rule->head);
    }
    return EDUCE_OK;
}

static educe_status replace_phrases(tidier *work, phrase_book *book, uint32_t head, size_t i) {
    grammar_rule rule = *tidy_rule(work, head, i);
    book->rewritten.count = 0;
    for (size_t at = 0, end; at < rule.item_count; at = end) {
        phrase *found = NULL;
        if ((end = phrase_end(work, &rule, at)))
            TRY(look_up(work->job, book, rule.items + at, end - at, &found));
        if (!found || found->uses < 2 || found->head == head) {
            end = at + sketch_term_size(work->grammar, &rule, at);
            TRY(VEC_APPEND(work->job, book->rewritten, rule.items + at, end - at));
            continue;
        }
        if (found->head == GRAMMAR_NONE) {
            TRY(grammar_add_group(work->job, work->grammar, false, &found->head));
            TRY(grammar_add_sequence(work->job, work->grammar, found->head, book->key.items,
                                     book->key.count));
        }
        grammar_item call = item_call(found->head, REPEAT_ONCE);
        call.glued = rule.items[at].glued;
        TRY(VEC_PUSH(work->job, book->rewritten, call));
    }
    if (book->rewritten.count == rule.item_count)
        return EDUCE_OK;
    return tidy_replace(
        work, i, (grammar_rule){head, book->rewritten.count, .items = book->rewritten.items});
}

educe_status tidy_share_phrases(tidier *work) {
    AUTO(phrase_book_release) phrase_book book = {0};
    for (uint32_t head = 0; head < work->count; head++)
        for (size_t i = 0; i < tidy_rule_count(work, head) && is_plain_rule(work, head); i++)
            TRY(count_phrases(work, &book, tidy_rule(work, head, i)));
    for (uint32_t head = 0; head < work->count; head++)
        for (size_t i = 0; i < tidy_rule_count(work, head) && is_plain_rule(work, head); i++)
            TRY(replace_phrases(work, &book, head, i));
    return EDUCE_OK;
}
