#include "support/literal_learners.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ITEMS = 64,
    MAX_NONTERMINALS = 600,
    MAX_TEXT = 4 * LITERAL_MAX_LENGTH
};

typedef char text[MAX_TEXT];

/* A substructure is `left`. A context is left □ right. A function puts its arguments between. */
typedef struct {
    text left, right;
    size_t arity;
} item;

typedef struct {
    item items[MAX_ITEMS];
    size_t count;
} item_set;

typedef struct {
    item_set substructures, contexts, functions;
} decompositions;

/* Bit sets over the contexts and the substructures. */
typedef struct {
    uint64_t head, body;
    bool initial;
} nonterminal;

typedef struct {
    size_t head, function, children[2];
} rule;

typedef struct {
    const literal_task *task;
    decompositions all, naming; /* of all samples; of those up to the last that was missed */
    size_t presented;
    nonterminal nonterminals[MAX_NONTERMINALS];
    size_t nonterminal_count;
    rule *rules;
    size_t rule_count;
    bool derives[LITERAL_STRINGS][MAX_NONTERMINALS];
} literal_run;

#define FOR_EACH(i, set)                                                                           \
    for (size_t i = 0; i < MAX_ITEMS; i++)                                                         \
        if ((set) >> i & 1)

void literal_string(size_t number, char *string) {
    size_t length = (size_t)(63 - __builtin_clzll(number));
    for (size_t i = 0; i < length; i++)
        string[i] = number >> (length - 1 - i) & 1 ? 'b' : 'a';
    string[length] = '\0';
}

static size_t number_of(const char *string, size_t length) {
    size_t number = 1;
    for (size_t i = 0; i < length; i++)
        number = 2 * number + (string[i] == 'b');
    return number;
}

static void add(item_set *set, const char *left, size_t length, const char *right, size_t arity) {
    item added = {.arity = arity};
    memcpy(added.left, left, length);
    memcpy(added.right, right, strlen(right));
    for (size_t i = 0; i < set->count; i++)
        if (!strcmp(set->items[i].left, added.left) && !strcmp(set->items[i].right, added.right) &&
            set->items[i].arity == arity)
            return;
    assert(set->count < MAX_ITEMS);
    set->items[set->count++] = added;
}

static void decompose(const char *formalism, const char *sample, decompositions *found) {
    bool regular = !strcmp(formalism, "regular"), wrapping = !strcmp(formalism, "cfg");
    size_t length = strlen(sample);
    for (size_t from = 0; from < length; from++) {
        for (size_t to = regular ? length : from + 1; to <= length; to++) {
            add(&found->substructures, sample + from, to - from, "", 0);
            add(&found->contexts, sample, from, sample + to, 1);
        }
        char letter[] = {sample[from], '\0'};
        add(&found->functions, letter, 1, "", 0);
        add(&found->functions, letter, regular, "", regular ? 1 : 2);
        for (size_t other = 0; wrapping && other <= length; other++) {
            add(&found->functions, sample + other, other < length, letter, 1);
            add(&found->functions, letter, 1, "", 1);
        }
    }
}

static void fill(const item *around, const char *first, const char *second, char *filled) {
    filled = stpcpy(filled, around->left);
    filled = stpcpy(filled, around->arity > 0 ? first : "");
    filled = stpcpy(filled, around->arity > 1 ? second : "");
    stpcpy(filled, around->right);
}

static bool is_substitutable(const literal_run *run) {
    return !strncmp(run->task->learner, "substitutable", strlen("substitutable"));
}

/* Whether the context and the string make a member: for Algorithm 1, a sample. */
static bool accepts(const literal_run *run, size_t context, const char *string) {
    text whole;
    fill(&run->all.contexts.items[context], string, "", whole);
    if (!is_substitutable(run))
        return run->task->member(run->task->language, whole);
    for (size_t i = 0; i < run->presented; i++)
        if (!strcmp(whole, run->task->samples[i]))
            return true;
    return false;
}

static uint64_t contexts_accepting(const literal_run *run, uint64_t substructures) {
    uint64_t head = 0;
    for (size_t c = 0; c < run->all.contexts.count; c++) {
        bool all = true;
        FOR_EACH(s, substructures)
        all = all && accepts(run, c, run->all.substructures.items[s].left);
        head |= (uint64_t)all << c;
    }
    return head;
}

static uint64_t substructures_accepted(const literal_run *run, uint64_t contexts) {
    uint64_t body = 0;
    for (size_t s = 0; s < run->all.substructures.count; s++) {
        bool all = true;
        FOR_EACH(c, contexts)
        all = all && accepts(run, c, run->all.substructures.items[s].left);
        body |= (uint64_t)all << s;
    }
    return body;
}

static uint64_t identity(const literal_run *run) {
    size_t c = 0;
    while (*run->all.contexts.items[c].left || *run->all.contexts.items[c].right)
        c++;
    return UINT64_C(1) << c;
}

/* As in the library, a nonterminal needs something in its head and in its body. */
static void add_nonterminal(literal_run *run, uint64_t head, uint64_t body, bool initial) {
    assert(run->nonterminal_count < MAX_NONTERMINALS);
    if (head && body)
        run->nonterminals[run->nonterminal_count++] = (nonterminal){head, body, initial};
}

static void add_merged_classes(literal_run *run) {
    uint64_t placed = 0;
    for (size_t first = 0; first < run->all.substructures.count; first++) {
        uint64_t head = 0, body = ~placed & UINT64_C(1) << first;
        for (size_t round = 0; body && round < run->all.substructures.count; round++) {
            FOR_EACH(s, body)
            head |= contexts_accepting(run, UINT64_C(1) << s);
            FOR_EACH(c, head)
            body |= substructures_accepted(run, UINT64_C(1) << c);
        }
        placed |= body;
        add_nonterminal(run, head, body, head & identity(run));
    }
}

static void list_nonterminals(literal_run *run) {
    const char *learner = run->task->learner;
    bool dual = strstr(learner, "dual") != NULL, both = !strcmp(learner, "combined");
    run->nonterminal_count = 0;
    if (strstr(learner, "merged")) {
        add_merged_classes(run);
        return;
    }
    for (size_t i = 0; i < MAX_ITEMS; i++) {
        for (size_t j = run->task->k > 1 ? 0 : i; j <= i; j++) {
            uint64_t set = UINT64_C(1) << i | UINT64_C(1) << j;
            if (!dual && i < run->naming.substructures.count) {
                uint64_t head = contexts_accepting(run, set);
                add_nonterminal(run, head, set, head & identity(run));
            }
            if ((dual || both) && i < run->naming.contexts.count)
                add_nonterminal(run, set, substructures_accepted(run, set), set == identity(run));
        }
    }
}

/* The contexts that accept some of the products for Algorithm 1, and all of them otherwise. */
static uint64_t contexts_for(const literal_run *run, const rule *candidate) {
    const item *function = &run->naming.functions.items[candidate->function];
    const item *substructures = run->all.substructures.items;
    uint64_t some = 0, all = UINT64_MAX;
    FOR_EACH(first, function->arity > 0 ? run->nonterminals[candidate->children[0]].body : 1) {
        FOR_EACH(second, function->arity > 1 ? run->nonterminals[candidate->children[1]].body : 1) {
            text product;
            fill(function, substructures[first].left, substructures[second].left, product);
            uint64_t accepting = 0;
            for (size_t c = 0; c < run->all.contexts.count; c++)
                accepting |= (uint64_t)accepts(run, c, product) << c;
            some |= accepting;
            all &= accepting;
        }
    }
    return is_substitutable(run) ? some : all;
}

static void list_rules(literal_run *run) {
    size_t count = run->nonterminal_count, capacity = 0;
    run->rule_count = 0;
    for (size_t f = 0; f < run->naming.functions.count; f++) {
        size_t arity = run->naming.functions.items[f].arity;
        for (size_t pair = 0; pair < (arity > 0 ? count : 1) * (arity > 1 ? count : 1); pair++) {
            rule next = {0, f, {pair % count, pair / count}};
            uint64_t contexts = contexts_for(run, &next);
            for (; next.head < count; next.head++) {
                uint64_t head = run->nonterminals[next.head].head;
                if (is_substitutable(run) ? !(head & contexts) : (head & ~contexts) != 0)
                    continue;
                if (run->rule_count == capacity) {
                    capacity = 2 * capacity + 1024;
                    rule *grown = realloc(run->rules, capacity * sizeof *grown);
                    assert(grown);
                    run->rules = grown;
                }
                run->rules[run->rule_count++] = next;
            }
        }
    }
}

static bool rule_derives(const literal_run *run, const rule *by, const char *string) {
    const item *function = &run->naming.functions.items[by->function];
    size_t length = strlen(string), left = strlen(function->left), right = strlen(function->right);
    if (length < left + right + function->arity || strncmp(string, function->left, left) != 0 ||
        strcmp(string + length - right, function->right) != 0)
        return false;
    if (function->arity < 2)
        return function->arity
                   ? run->derives[number_of(string + left, length - left - right)][by->children[0]]
                   : length == left;
    for (size_t middle = 1; middle < length; middle++)
        if (run->derives[number_of(string, middle)][by->children[0]] &&
            run->derives[number_of(string + middle, length - middle)][by->children[1]])
            return true;
    return false;
}

static void construct(literal_run *run, bool *derived) {
    list_nonterminals(run);
    list_rules(run);
    memset(run->derives, 0, sizeof run->derives);
    for (size_t number = 2; number < LITERAL_STRINGS; number++) {
        text string;
        literal_string(number, string);
        derived[number] = false;
        for (const rule *by = run->rules; by < run->rules + run->rule_count; by++) {
            if (!run->derives[number][by->head] && rule_derives(run, by, string)) {
                run->derives[number][by->head] = true;
                derived[number] |= run->nonterminals[by->head].initial;
            }
        }
    }
}

void literal_learn(const literal_task *task, bool *derived) {
    literal_run *run = calloc(1, sizeof *run);
    assert(run);
    run->task = task;
    memset(derived, 0, LITERAL_STRINGS * sizeof *derived);
    for (size_t step = 0; step <= task->sample_count; step++) {
        if (step < task->sample_count)
            decompose(task->formalism, task->samples[run->presented++], &run->all);
        bool missed = strstr(task->learner, "merged") != NULL;
        for (size_t i = 0; i < run->presented; i++)
            missed |= !derived[number_of(task->samples[i], strlen(task->samples[i]))];
        if (missed)
            run->naming = run->all;
        if (missed || (!is_substitutable(run) && step < task->sample_count))
            construct(run, derived);
    }
    free(run->rules);
    free(run);
}
