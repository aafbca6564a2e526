/* All the strings of a grammar, by length, from the bottom up.
 *
 * Each nonterminal keeps the tuples that it derives, by their total length. If at least c letters
 * surround it in any string, then the strings of length n need its tuples of length n - c and no
 * longer ones. So stage n adds just those, to the innermost nonterminals first. Boundaries are
 * ignored, and the parser then drops the strings that break one. */
#include "grammar/form/lambda.h"
#include "grammar/generate/generate.h"
#include "grammar/generate/stages.h"
#include "grammar/parse/parser.h"

#define COMPONENT_END UINT32_MAX

enum {
    MAX_BYTES = 1 << 30,
    TRIES_PER_STORED = 64,
    TRIES_BETWEEN_CHECKS = 1 << 16
};

/* Those tuples of a nonterminal that have one length: they follow those of the shelf before. */
typedef struct {
    size_t length, end;
} shelf;

typedef struct {
    vec_u32 tuples;
    VEC(shelf) shelves;
} store;

struct grammar_enumerator {
    enumeration_stages stages;
    grammar_parser *parser; /* only for boundaries */
    size_t max_length, max_stored, tries, builds;
    interner tuples; /* a nonterminal, and then its components with COMPONENT_END between them */
    store *stores;
    size_t next_length, longest; /* the longest is of any nonterminal */
    VEC(token_string) ready;     /* the strings of the last stage */
    size_t ready_length, given;
    vec_u32 chosen; /* a tuple or a letter for each part of the rule in hand */
    vec_u32 built, normal;
};

void grammar_enumerator_release(grammar_enumerator **enumerator) {
    grammar_enumerator *own = *enumerator;
    if (!own)
        return;
    for (size_t i = 0; own->stores && i < own->stages.grammar->nonterminals.count; i++) {
        free(own->stores[i].tuples.items);
        free(own->stores[i].shelves.items);
    }
    free(own->stores);
    enumeration_stages_release(&own->stages);
    grammar_parser_release(&own->parser);
    interner_release(&own->tuples);
    free(own->ready.items);
    free(own->chosen.items);
    free(own->built.items);
    free(own->normal.items);
    free(TAKE(*enumerator));
}

educe_status grammar_enumerator_new(educe_job *job, const educe_grammar *grammar, size_t max_length,
                                    size_t max_stored, grammar_enumerator **out) {
    AUTO(grammar_enumerator_release) grammar_enumerator *enumerator = NULL;
    TRY(ALLOCATE(job, enumerator, 1));
    enumerator->max_length = MIN(max_length, MAX_BYTES);
    enumerator->max_stored = max_stored ? MIN(max_stored, MAX_BYTES) : MAX_BYTES;
    TRY(enumeration_stages_make(job, grammar, &enumerator->stages));
    TRY(ALLOCATE(job, enumerator->stores, enumerator->stages.grammar->nonterminals.count));
    if (grammar->layout.apart.count)
        TRY(grammar_parser_new(job, grammar, &enumerator->parser));
    *out = TAKE(enumerator);
    return EDUCE_OK;
}

static token_string tokens_of(const grammar_enumerator *work, uint32_t tuple) {
    interned key = work->tuples.keys.items[tuple];
    return (token_string){(const uint32_t *)key.bytes + 1, key.size / sizeof(uint32_t) - 1};
}

static token_string component_of(const grammar_enumerator *work, uint32_t tuple, uint32_t index) {
    token_string rest = tokens_of(work, tuple);
    for (; index; rest.tokens++, rest.count--)
        index -= *rest.tokens == COMPONENT_END;
    size_t count = 0;
    while (count < rest.count && rest.tokens[count] != COMPONENT_END)
        count++;
    return (token_string){rest.tokens, count};
}

static educe_status count_try(educe_job *job, grammar_enumerator *work) {
    size_t stored = work->tuples.keys.count;
    bool is_due = ++work->tries % TRIES_BETWEEN_CHECKS == 0;
    if (stored > work->max_stored || work->tries / TRIES_PER_STORED > work->max_stored ||
        interner_bytes(&work->tuples) > MAX_BYTES)
        return job_fail(job, EDUCE_LIMIT, "there are too many strings of length %zu to list",
                        work->next_length);
    return is_due ? job_progress(job, "listing strings", work->next_length, work->max_length)
                  : EDUCE_OK;
}

/* The parts of a rule are its children, and then its classes and calls. Of a conjunction, which is
 * only calls by now, just the first is one. */
static educe_status build(educe_job *job, grammar_enumerator *work, const grammar_rule *rule) {
    static const uint32_t component_end = COMPONENT_END;
    const uint32_t *chosen = work->chosen.items + rule->child_count;
    work->builds++;
    work->built.count = 0;
    TRY(VEC_PUSH(job, work->built, rule->head));
    for (size_t i = 0; i < rule->item_count && rule->items[i].kind != ITEM_AND; i++) {
        const grammar_item *item = &rule->items[i];
        token_string added = {&item->value, item->kind != ITEM_BOUNDARY};
        if (item->kind == ITEM_CLASS)
            added.tokens = chosen++;
        else if (item->kind == ITEM_CALL)
            added = tokens_of(work, *chosen++);
        else if (item->kind == ITEM_VARIABLE)
            added = component_of(work, work->chosen.items[item->value], item->component);
        else if (item->kind == ITEM_COMMA)
            added.tokens = &component_end;
        TRY(VEC_APPEND(job, work->built, added.tokens, added.count));
    }
    if (work->stages.grammar->letters.unit != EDUCE_GRAMMAR_LAMBDA)
        return EDUCE_OK;
    work->normal.count = 0;
    TRY(lambda_normalise(job, work->built.items + 1, work->built.count - 1, &work->normal));
    work->built.count = 1;
    return VEC_APPEND(job, work->built, work->normal.items, work->normal.count);
}

static bool has_all_conjuncts(grammar_enumerator *work, const grammar_rule *rule) {
    bool has_all = true;
    for (size_t i = 1; i + 1 < rule->item_count && rule->items[i].kind == ITEM_AND; i += 2) {
        work->built.items[0] = rule->items[i + 1].value;
        has_all &= intern_find(&work->tuples, work->built.items,
                               work->built.count * sizeof(uint32_t)) != INTERN_NONE;
    }
    work->built.items[0] = rule->head;
    return has_all;
}

static educe_status keep(educe_job *job, grammar_enumerator *work, const grammar_rule *rule,
                         size_t length) {
    TRY(build(job, work, rule));
    token_string built = {work->built.items + 1, work->built.count - 1};
    if (token_string_length(built) != length || !has_all_conjuncts(work, rule))
        return EDUCE_OK;
    uint32_t tuple = 0, known = work->tuples.keys.count;
    TRY(intern(job, &work->tuples, work->built.items, work->built.count * sizeof tuple, &tuple));
    if (tuple < known)
        return EDUCE_OK;
    store *own = &work->stores[rule->head];
    if (!own->shelves.count || own->shelves.items[own->shelves.count - 1].length != length)
        TRY(VEC_PUSH(job, own->shelves, (shelf){length, 0}));
    TRY(VEC_PUSH(job, own->tuples, tuple));
    own->shelves.items[own->shelves.count - 1].end = own->tuples.count;
    work->longest = MAX(work->longest, length);
    return EDUCE_OK;
}

typedef struct {
    const grammar_rule *rule;
    const stage_rule *staged;
    size_t length; /* that the head's tuple must have */
} combination;

static size_t first_shelf_from(const store *own, size_t length) {
    size_t low = 0, high = own->shelves.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (own->shelves.items[middle].length < length)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Chooses the parts from `part` on, which have `spare` letters more than their least. A choice
 * that builds nothing shows that the lengths do not add up, so others of its length are skipped. */
static educe_status choose(educe_job *job, grammar_enumerator *work, const combination *wanted,
                           size_t part, size_t spare) {
    const stage_rule *staged = wanted->staged;
    TRY(count_try(job, work));
    if (part == staged->part_count)
        return spare && !staged->copies ? EDUCE_OK : keep(job, work, wanted->rule, wanted->length);
    grammar_item item = staged->parts[part];
    if (item.kind == ITEM_CLASS) {
        grammar_class set = grammar_class_of(work->stages.grammar, item.value);
        size_t builds = work->builds;
        for (size_t i = 0; i < set.count; i++) {
            for (uint32_t letter = set.ranges[i].first; letter <= set.ranges[i].last; letter++) {
                work->chosen.items[part] = letter;
                TRY(choose(job, work, wanted, part + 1, spare));
                if (work->builds == builds)
                    return EDUCE_OK;
            }
        }
        return EDUCE_OK;
    }
    const store *own = &work->stores[item.value];
    size_t least = work->stages.lengths[item.value];
    size_t at =
        part == staged->last_call && !staged->copies ? first_shelf_from(own, least + spare) : 0;
    for (; at < own->shelves.count && own->shelves.items[at].length <= least + spare; at++) {
        shelf current = own->shelves.items[at];
        for (size_t i = at ? own->shelves.items[at - 1].end : 0; i < current.end; i++) {
            work->chosen.items[part] = own->tuples.items[i];
            size_t builds = work->builds;
            TRY(choose(job, work, wanted, part + 1, least + spare - current.length));
            if (work->builds == builds)
                break;
        }
    }
    return EDUCE_OK;
}

static educe_status fill_nonterminal(educe_job *job, grammar_enumerator *work, uint32_t head,
                                     size_t length) {
    const enumeration_stages *stages = &work->stages;
    for (size_t i = stages->index.first[head]; i < stages->index.first[head + 1]; i++) {
        uint32_t number = stages->index.rules[i];
        combination wanted = {&stages->grammar->rules.items[number], &stages->rules[number],
                              length};
        if (wanted.staged->least_length > length)
            continue;
        TRY(VEC_RESIZE(job, work->chosen, wanted.staged->part_count + 1));
        TRY(choose(job, work, &wanted, 0, length - wanted.staged->least_length));
    }
    return EDUCE_OK;
}

static educe_status fill_group(educe_job *job, grammar_enumerator *work, uint32_t group) {
    const enumeration_stages *stages = &work->stages;
    size_t known = 0;
    do {
        known = work->tuples.keys.count;
        DIGRAPH_EACH (&stages->groups.members, group, member)
            if (stages->surroundings[member] <= work->next_length)
                TRY(fill_nonterminal(job, work, member,
                                     work->next_length - stages->surroundings[member]));
    } while (stages->groups.cyclic[group] && work->tuples.keys.count > known);
    return job_check(job);
}

static int compare_strings(const void *a, const void *b) {
    const token_string *first = a, *second = b;
    for (size_t i = 0; i < first->count && i < second->count; i++)
        if (first->tokens[i] != second->tokens[i])
            return COMPARE(first->tokens[i], second->tokens[i]);
    return COMPARE(first->count, second->count);
}

static educe_status run_stage(educe_job *job, grammar_enumerator *work) {
    const store *start = &work->stores[work->stages.grammar->start];
    size_t earlier = start->tuples.count;
    work->ready.count = work->given = 0;
    for (size_t i = 0; i < work->stages.order.count; i++)
        TRY(fill_group(job, work, (uint32_t)work->stages.order.items[i]));
    for (size_t i = earlier; i < start->tuples.count; i++) {
        token_string string = tokens_of(work, start->tuples.items[i]);
        bool is_member = true;
        if (work->parser)
            TRY(grammar_parser_accepts(job, work->parser, string.tokens, string.count, &is_member));
        if (is_member)
            TRY(VEC_PUSH(job, work->ready, string));
    }
    VEC_SORT(work->ready, compare_strings);
    work->next_length++;
    /* No rule makes anything this long of what there is, so the language is finite. */
    size_t reach = MAX(work->longest, 1) * work->stages.longest_rule;
    if (work->next_length > work->stages.most_surroundings + reach)
        work->next_length = work->max_length + 1;
    return EDUCE_OK;
}

educe_status grammar_enumerator_next(educe_job *job, grammar_enumerator *enumerator,
                                     token_string *string, bool *found) {
    size_t least = enumerator->stages.lengths[enumerator->stages.grammar->start];
    if (least > enumerator->max_length)
        enumerator->next_length = enumerator->max_length + 1;
    while (enumerator->given == enumerator->ready.count &&
           enumerator->next_length <= enumerator->max_length) {
        enumerator->ready_length = enumerator->next_length;
        TRY(run_stage(job, enumerator));
    }
    *found = enumerator->given < enumerator->ready.count;
    if (*found)
        *string = enumerator->ready.items[enumerator->given++];
    return EDUCE_OK;
}

size_t grammar_enumerator_done_below(const grammar_enumerator *enumerator) {
    return enumerator->given < enumerator->ready.count ? enumerator->ready_length
                                                       : enumerator->next_length;
}
