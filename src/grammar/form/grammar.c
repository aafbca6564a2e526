/* Building, copying and indexing grammars. */
#include "grammar/form/grammar.h"

#include "base/bits.h"

enum {
    CASE_BIT = 0x20,
    LAST_CHARACTER = 0x10ffff,
    FIRST_SURROGATE = 0xd800,
    LAST_SURROGATE = 0xdfff
};

typedef VEC(grammar_range) range_list;

void educe_grammar_free(educe_grammar *grammar) {
    if (!grammar)
        return;
    alphabet_release(&grammar->letters);
    free(grammar->nonterminals.items);
    free(grammar->rules.items);
    free(grammar->layout.apart.items);
    interner_release(&grammar->classes);
    arena_release(&grammar->pool);
    free(grammar);
}

educe_grammar_unit educe_grammar_unit_of(const educe_grammar *grammar) {
    return grammar->letters.unit;
}

educe_encoding educe_grammar_encoding(const educe_grammar *grammar) {
    return grammar->letters.unit == EDUCE_GRAMMAR_BYTE ? EDUCE_ENCODING_BYTES : EDUCE_ENCODING_TEXT;
}

void grammar_release(educe_grammar **grammar) {
    educe_grammar_free(*grammar);
}

educe_status grammar_new(educe_job *job, const alphabet *letters, educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    TRY(ALLOCATE(job, grammar, 1));
    grammar->layout.skip = GRAMMAR_NONE;
    TRY(alphabet_copy(job, &grammar->letters, letters));
    *out = TAKE(grammar);
    return EDUCE_OK;
}

educe_status grammar_new_like(educe_job *job, const educe_grammar *model, educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    TRY(grammar_new(job, &model->letters, &grammar));
    for (size_t i = 0; i < model->classes.keys.count; i++) {
        interned key = model->classes.keys.items[i];
        TRY(intern(job, &grammar->classes, key.bytes, key.size, &(uint32_t){0}));
    }
    TRY(VEC_APPEND(job, grammar->layout.apart, model->layout.apart.items,
                   model->layout.apart.count));
    grammar->layout.glued_start = model->layout.glued_start;
    grammar->layout.glued_end = model->layout.glued_end;
    TRY(grammar_set_text(job, grammar, &grammar->comment, model->comment));
    *out = TAKE(grammar);
    return EDUCE_OK;
}

educe_status grammar_add_like(educe_job *job, educe_grammar *grammar, grammar_nonterminal model,
                              uint32_t *number) {
    TRY(grammar_set_text(job, grammar, &model.name, model.name));
    TRY(grammar_set_text(job, grammar, &model.type, model.type));
    TRY(grammar_set_text(job, grammar, &model.comment, model.comment));
    *number = grammar->nonterminals.count;
    return VEC_PUSH(job, grammar->nonterminals, model);
}

educe_status grammar_copy_without_rules(educe_job *job, const educe_grammar *grammar,
                                        educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *copy = NULL;
    TRY(grammar_new_like(job, grammar, &copy));
    for (size_t i = 0; i < grammar->nonterminals.count; i++)
        TRY(grammar_add_like(job, copy, grammar->nonterminals.items[i], &(uint32_t){0}));
    copy->start = grammar->start;
    copy->layout.skip = grammar->layout.skip;
    *out = TAKE(copy);
    return EDUCE_OK;
}

educe_status grammar_copy(educe_job *job, const educe_grammar *grammar, educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *copy = NULL;
    TRY(grammar_copy_without_rules(job, grammar, &copy));
    for (size_t i = 0; i < grammar->rules.count; i++)
        TRY(grammar_add_rule(job, copy, grammar->rules.items[i]));
    *out = TAKE(copy);
    return EDUCE_OK;
}

educe_status grammar_set_text(educe_job *job, educe_grammar *grammar, const char **field,
                              const char *text) {
    char *copy = NULL;
    if (text)
        TRY(ARENA_DUPLICATE(job, &grammar->pool, copy, text, strlen(text) + 1));
    *field = copy;
    return EDUCE_OK;
}

educe_status grammar_add_nonterminal(educe_job *job, educe_grammar *grammar, const char *name,
                                     uint32_t dimension, uint32_t *number) {
    grammar_nonterminal added = {.name = name, .dimension = dimension, .except = GRAMMAR_NONE};
    return grammar_add_like(job, grammar, added, number);
}

educe_status grammar_add_group(educe_job *job, educe_grammar *grammar, bool lexical,
                               uint32_t *number) {
    grammar_nonterminal added = {.dimension = 1, .lexical = lexical, .except = GRAMMAR_NONE};
    return grammar_add_like(job, grammar, added, number);
}

educe_status grammar_add_rule(educe_job *job, educe_grammar *grammar, grammar_rule rule) {
    static const grammar_item no_items[1];
    grammar_rule copy = {rule.head, rule.item_count, rule.child_count, no_items, NULL};
    if (rule.item_count)
        TRY(ARENA_DUPLICATE(job, &grammar->pool, copy.items, rule.items, rule.item_count));
    if (rule.child_count)
        TRY(ARENA_DUPLICATE(job, &grammar->pool, copy.children, rule.children, rule.child_count));
    return VEC_PUSH(job, grammar->rules, copy);
}

educe_status grammar_add_sequence(educe_job *job, educe_grammar *grammar, uint32_t head,
                                  const grammar_item *items, size_t count) {
    return grammar_add_rule(job, grammar,
                            (grammar_rule){.head = head, .item_count = count, .items = items});
}

educe_status grammar_edit_items(educe_job *job, educe_grammar *grammar, grammar_rule *rule,
                                grammar_item **items) {
    TRY(ARENA_DUPLICATE(job, &grammar->pool, *items, rule->items, rule->item_count));
    rule->items = *items;
    return EDUCE_OK;
}

static void renumber_one(uint32_t *nonterminal, const uint32_t *numbers) {
    if (*nonterminal != GRAMMAR_NONE)
        *nonterminal = numbers[*nonterminal];
}

educe_status grammar_renumber(educe_job *job, educe_grammar *grammar, const uint32_t *numbers) {
    renumber_one(&grammar->start, numbers);
    renumber_one(&grammar->layout.skip, numbers);
    for (size_t i = 0; i < grammar->nonterminals.count; i++)
        renumber_one(&grammar->nonterminals.items[i].except, numbers);
    for (size_t i = 0; i < grammar->rules.count; i++) {
        grammar_rule *rule = &grammar->rules.items[i];
        grammar_item *items = NULL;
        uint32_t *children = NULL;
        TRY(grammar_edit_items(job, grammar, rule, &items));
        if (rule->child_count)
            TRY(ARENA_DUPLICATE(job, &grammar->pool, children, rule->children, rule->child_count));
        rule->children = children;
        renumber_one(&rule->head, numbers);
        for (size_t k = 0; k < rule->child_count; k++)
            renumber_one(&children[k], numbers);
        for (size_t k = 0; k < rule->item_count; k++)
            if (items[k].kind == ITEM_CALL)
                renumber_one(&items[k].value, numbers);
    }
    return EDUCE_OK;
}

static int compare_ranges(const void *a, const void *b) {
    return COMPARE(((const grammar_range *)a)->first, ((const grammar_range *)b)->first);
}

/* Adds what the unit has of the range, which begins no earlier than the last one. */
static educe_status add_range(educe_job *job, educe_grammar_unit unit, range_list *set,
                              uint32_t first, uint32_t last) {
    last = MIN(last, unit == EDUCE_GRAMMAR_BYTE ? UINT8_MAX : LAST_CHARACTER);
    grammar_range parts[] = {{first, MIN(last, FIRST_SURROGATE - 1)},
                             {MAX(first, LAST_SURROGATE + 1), last}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].first > parts[i].last)
            continue;
        grammar_range *previous = set->count ? &set->items[set->count - 1] : NULL;
        if (previous && parts[i].first <= previous->last + 1) {
            previous->last = parts[i].last > previous->last ? parts[i].last : previous->last;
            continue;
        }
        TRY(VEC_PUSH(job, *set, parts[i]));
    }
    return EDUCE_OK;
}

educe_status grammar_add_class(educe_job *job, educe_grammar *grammar, const grammar_range *ranges,
                               size_t count, bool negated, uint32_t *number) {
    AUTO_FREE range_list given = {0};
    AUTO_FREE range_list set = {0};
    TRY(VEC_APPEND(job, given, ranges, count));
    VEC_SORT(given, compare_ranges);
    educe_grammar_unit unit = grammar->letters.unit;
    uint32_t uncovered = 0;
    for (size_t i = 0; i < count; i++) {
        grammar_range range = given.items[i];
        if (!negated)
            TRY(add_range(job, unit, &set, MAX(range.first, uncovered), range.last));
        else if (range.first > uncovered)
            TRY(add_range(job, unit, &set, uncovered, range.first - 1));
        uncovered = MAX(uncovered, MIN(range.last, LAST_CHARACTER) + 1);
    }
    if (negated)
        TRY(add_range(job, unit, &set, uncovered, LAST_CHARACTER));
    return intern(job, &grammar->classes, set.count ? (void *)set.items : "",
                  set.count * sizeof *set.items, number);
}

grammar_class grammar_class_of(const educe_grammar *grammar, uint32_t number) {
    interned key = grammar->classes.keys.items[number];
    return (grammar_class){key.bytes, key.size / sizeof(grammar_range)};
}

grammar_class grammar_item_letters(const educe_grammar *grammar, grammar_item item,
                                   grammar_range *room) {
    *room = (grammar_range){item.value, item.value};
    return item.kind == ITEM_TOKEN ? (grammar_class){room, 1}
                                   : grammar_class_of(grammar, item.value);
}

educe_status grammar_add_letters(educe_job *job, educe_grammar *grammar,
                                 const grammar_range *ranges, size_t count, grammar_item *item) {
    bool is_one = count == 1 && ranges->first == ranges->last;
    *item = is_one ? item_token(ranges->first) : item_class(0);
    return is_one ? EDUCE_OK : grammar_add_class(job, grammar, ranges, count, false, &item->value);
}

educe_status grammar_add_either_case(educe_job *job, educe_grammar *grammar, uint32_t letter,
                                     grammar_item *item) {
    uint32_t small = letter | CASE_BIT, capital = letter & ~CASE_BIT;
    grammar_range cases[] = {{letter, letter}, {letter ^ CASE_BIT, letter ^ CASE_BIT}};
    return grammar_add_letters(job, grammar, cases, small >= 'a' && capital <= 'Z' ? 2 : 1, item);
}

uint32_t grammar_caseless_letter(const educe_grammar *grammar, grammar_item item) {
    if (item.kind != ITEM_CLASS)
        return 0;
    grammar_class set = grammar_class_of(grammar, item.value);
    uint32_t capital = set.count == 2 ? set.ranges[0].first : 0, small = capital | CASE_BIT;
    grammar_range cases[] = {{capital, capital}, {small, small}};
    return capital >= 'A' && capital <= 'Z' && !memcmp(set.ranges, cases, sizeof cases) ? small : 0;
}

bool grammar_class_has(grammar_class set, uint32_t token) {
    size_t low = 0, high = set.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (set.ranges[middle].last < token)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set.count && set.ranges[low].first <= token;
}

static bool may_be_in(const educe_grammar *grammar, uint32_t class, uint32_t token) {
    return token_is_span_mark(token) || grammar_class_has(grammar_class_of(grammar, class), token);
}

bool grammar_letters_touch(const educe_grammar *grammar, uint32_t left, uint32_t right) {
    if (grammar->layout.touching && (left | right) < 128)
        return bits_get(grammar->layout.touching, 128 * left + right);
    for (size_t i = 0; i < grammar->layout.apart.count; i++) {
        grammar_apart pair = grammar->layout.apart.items[i];
        if (may_be_in(grammar, pair.left, left) && may_be_in(grammar, pair.right, right))
            return true;
    }
    return false;
}

static bool is_mark_of_kind(const educe_grammar *grammar, grammar_item item, mark_kind kind) {
    return item.kind == ITEM_TOKEN && token_is_span_mark(item.value) &&
           mark_of(&grammar->letters.lenses, item.value)->kind == kind;
}

bool grammar_at_span_edge(const educe_grammar *grammar, grammar_item first, grammar_item second) {
    return is_mark_of_kind(grammar, first, MARK_OPEN) ||
           is_mark_of_kind(grammar, second, MARK_CLOSE);
}

uint32_t grammar_range_example(grammar_range range) {
    static const grammar_range liked[] = {{'a', 'z'}, {'0', '9'}, {'!', '~'}, {' ', ' '}};
    for (size_t i = 0; i < COUNT_OF(liked); i++)
        if (liked[i].first <= range.last && range.first <= liked[i].last)
            return MAX(liked[i].first, range.first);
    return range.first;
}

educe_status grammar_index_rules(educe_job *job, const educe_grammar *grammar,
                                 grammar_index *index) {
    TRY(ALLOCATE(job, index->first, grammar->nonterminals.count + 2));
    TRY(ALLOCATE(job, index->rules, grammar->rules.count + 1));
    for (size_t i = 0; i < grammar->rules.count; i++)
        index->first[grammar->rules.items[i].head + 2]++;
    for (size_t i = 0; i < grammar->nonterminals.count; i++)
        index->first[i + 2] += index->first[i + 1];
    for (size_t i = 0; i < grammar->rules.count; i++)
        index->rules[index->first[grammar->rules.items[i].head + 1]++] = i;
    return EDUCE_OK;
}

void grammar_index_release(grammar_index *index) {
    free(index->first);
    free(index->rules);
    *index = (grammar_index){0};
}

bool grammar_has_exceptions(const educe_grammar *grammar) {
    for (size_t i = 0; i < grammar->nonterminals.count; i++)
        if (grammar->nonterminals.items[i].except != GRAMMAR_NONE)
            return true;
    return false;
}

bool grammar_rule_has(const grammar_rule *rule, grammar_item_kind kind) {
    for (size_t i = 0; i < rule->item_count; i++)
        if (rule->items[i].kind == kind)
            return true;
    return false;
}

bool grammar_rule_copies(const educe_grammar *grammar, const grammar_rule *rule) {
    size_t components = 0, variables = 0;
    for (size_t i = 0; i < rule->child_count; i++)
        components += grammar->nonterminals.items[rule->children[i]].dimension;
    for (size_t i = 0; i < rule->item_count; i++)
        variables += rule->items[i].kind == ITEM_VARIABLE;
    return variables > components;
}

grammar_features grammar_features_of(const educe_grammar *grammar) {
    grammar_features features = {.dimension = 1};
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        uint32_t dimension = grammar->nonterminals.items[rule->head].dimension;
        features.dimension = MAX(features.dimension, dimension);
        features.copying |= grammar_rule_copies(grammar, rule);
        features.conjunctive |= grammar_rule_has(rule, ITEM_AND);
    }
    features.context_free = features.dimension == 1 && !features.copying && !features.conjunctive;
    return features;
}
