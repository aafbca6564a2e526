#include "naive_grammar.h"

#include "base/map.h"
#include "support/testing.h"

enum {
    MOST_CHILDREN = 4,
    MOST_COMPONENTS = 4,
    UNBOUND = 0xff,
    PROVED = 1 << 30
};

/* A stretch of the input is its start in the high four bits and its end in the low ones. */
typedef struct {
    uint8_t of[MOST_COMPONENTS];
} stretches;

typedef struct {
    educe_job *job;
    const educe_grammar *grammar;
    const uint32_t *tokens;
    size_t count;
    map64 claims; /* to PROVED, or to the last round in which it was tried */
    uint32_t round;
    bool has_grown;
} prover;

typedef struct {
    const grammar_rule *rule;
    stretches head, children[MOST_CHILDREN];
} attempt;

static stretches stretch(size_t start, size_t end) {
    return (stretches){{start << 4 | end}};
}

static bool derives(prover *proof, uint32_t nonterminal, stretches parts);
static bool settles(prover proof, uint32_t nonterminal, size_t start, size_t end);

static bool touches(const prover *proof, size_t at) {
    return at && at < proof->count &&
           grammar_letters_touch(proof->grammar, proof->tokens[at - 1], proof->tokens[at]);
}

static bool is_gap(prover *proof, size_t start, size_t end) {
    uint32_t skip = proof->grammar->layout.skip;
    if (touches(proof, start))
        return false;
    for (size_t cut = start + 1; cut <= end && skip != GRAMMAR_NONE; cut++)
        if (derives(proof, skip, stretch(start, cut)) && is_gap(proof, cut, end))
            return true;
    return start == end;
}

static bool is_one(prover *proof, grammar_item item, size_t start, size_t end) {
    if (item.kind == ITEM_CALL)
        return derives(proof, item.value, stretch(start, end));
    return end == start + 1 &&
           grammar_class_has(grammar_item_letters(proof->grammar, item, &(grammar_range){0}),
                             proof->tokens[start]);
}

static bool is_repeated(prover *proof, grammar_item item, bool has_gaps, size_t start, size_t end) {
    if (is_one(proof, item, start, end))
        return true;
    for (size_t cut = start; item.repeat & REPEAT_PLUS && cut <= end; cut++)
        for (size_t next = MAX(cut, start + 1); next <= (has_gaps ? end : cut); next++)
            if (is_one(proof, item, start, cut) && (!has_gaps || is_gap(proof, cut, next)) &&
                is_repeated(proof, item, has_gaps, next, end))
                return true;
    return false;
}

static bool fits(prover *proof, attempt *trial, grammar_item item, size_t start, size_t end) {
    if (item.kind != ITEM_VARIABLE)
        return (item.repeat & REPEAT_OPTIONAL && start == end) ||
               is_repeated(proof, item, grammar_has_gaps(proof->grammar, trial->rule->head), start,
                           end);
    uint8_t *bound = &trial->children[item.value].of[item.component];
    if (*bound == UNBOUND)
        *bound = stretch(start, end).of[0];
    return (size_t)(*bound & 15) - (*bound >> 4) == end - start &&
           !memcmp(proof->tokens + (*bound >> 4), proof->tokens + start,
                   (end - start) * sizeof *proof->tokens);
}

static bool children_hold(prover *proof, const attempt *trial) {
    for (size_t i = 0; i < trial->rule->child_count; i++)
        if (!derives(proof, trial->rule->children[i], trial->children[i]))
            return false;
    return true;
}

/* Whether the items from `next` on cover the rest of this component from `at`, and the later ones.
 */
static bool cuts(prover *proof, attempt trial, size_t next, size_t component, size_t at) {
    const grammar_rule *rule = trial.rule;
    size_t end = trial.head.of[component] & 15;
    if (next == rule->item_count)
        return at == end && children_hold(proof, &trial);
    grammar_item item = rule->items[next];
    if (item.kind == ITEM_COMMA || item.kind == ITEM_AND) {
        component += item.kind == ITEM_COMMA;
        return at == end && cuts(proof, trial, next + 1, component, trial.head.of[component] >> 4);
    }
    bool has_gap = next && !item.glued && grammar_has_gaps(proof->grammar, rule->head);
    for (size_t start = at; start <= (has_gap ? end : at); start++) {
        for (size_t cut = start; cut <= end; cut++) {
            attempt longer = trial;
            if ((!has_gap || is_gap(proof, at, start)) && fits(proof, &longer, item, start, cut) &&
                cuts(proof, longer, next + 1, component, cut))
                return true;
        }
    }
    return false;
}

static bool derives(prover *proof, uint32_t nonterminal, stretches parts) {
    const educe_grammar *grammar = proof->grammar;
    const grammar_nonterminal *own = &grammar->nonterminals.items[nonterminal];
    uint64_t claim = nonterminal;
    for (size_t i = 0; i < MOST_COMPONENTS; i++)
        claim = claim << 8 | (i < own->dimension ? parts.of[i] : 0);
    uint32_t state = map_get(&proof->claims, claim);
    if (state == PROVED || state == proof->round)
        return state == PROVED;
    assert_ok(proof->job, map_put(proof->job, &proof->claims, claim, proof->round));
    if (own->except != GRAMMAR_NONE &&
        settles(*proof, own->except, parts.of[0] >> 4, parts.of[0] & 15))
        return false;
    for (size_t i = 0; i < grammar->rules.count; i++) {
        attempt trial = {.rule = &grammar->rules.items[i], .head = parts};
        memset(trial.children, UNBOUND, sizeof trial.children);
        if (trial.rule->head == nonterminal && cuts(proof, trial, 0, 0, parts.of[0] >> 4)) {
            assert_ok(proof->job, map_put(proof->job, &proof->claims, claim, PROVED));
            return proof->has_grown = true;
        }
    }
    return false;
}

static bool is_whole_input(prover *proof) {
    const educe_grammar *grammar = proof->grammar;
    bool has_gaps = grammar_has_layout(grammar);
    for (size_t start = 0; start <= proof->count; start++)
        for (size_t end = start; end <= proof->count; end++)
            if ((has_gaps && !grammar->layout.glued_start ? is_gap(proof, 0, start) : start == 0) &&
                (has_gaps && !grammar->layout.glued_end ? is_gap(proof, end, proof->count)
                                                        : end == proof->count) &&
                derives(proof, grammar->start, stretch(start, end)))
                return true;
    return false;
}

/* A claim that is met again within a round counts as false, so rounds go on while any adds a fact.
 * GRAMMAR_NONE asks about the whole input. */
static bool settles(prover proof, uint32_t nonterminal, size_t start, size_t end) {
    bool holds = false;
    proof.claims = (map64){0};
    do {
        proof.round++;
        proof.has_grown = false;
        holds = nonterminal == GRAMMAR_NONE ? is_whole_input(&proof)
                                            : derives(&proof, nonterminal, stretch(start, end));
    } while (!holds && proof.has_grown);
    map_release(&proof.claims);
    return holds;
}

bool naive_grammar_accepts(educe_job *job, const educe_grammar *grammar, const uint32_t *tokens,
                           size_t count) {
    assert_in_range(count, 0, 14);
    return settles((prover){job, grammar, tokens, .count = count}, GRAMMAR_NONE, 0, 0);
}

educe_grammar *grammar_from(educe_job *job, const char *text) {
    educe_grammar *grammar = NULL;
    assert_ok(job, educe_grammar_read(job, "test", text, strlen(text), &grammar));
    return grammar;
}
