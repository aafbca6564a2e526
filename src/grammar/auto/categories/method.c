/* Learns under the reading of the corpus that promises most, and under the other too if that does
 * not keep its promise. */
#include "grammar/auto/categories/method.h"

#include "grammar/auto/categories/learner.h"
#include "grammar/parse/parser.h"

enum {
    FIRST_REVISION = 40, /* witnesses */
    /* In symbols. With more, a second search goes astray in as many places as the first. */
    LARGEST_SEARCHED_AGAIN = 400,
    WEIGHT_OF_FAULTS = 10, /* 1% of invalid strings is as bad as a tenth more rules */
    FINAL_TEST = 600,
    SAMPLES_CHECKED = 60,
    LONGEST_CHECKED = 4000
};

/* Last revisions go on while each shrinks the grammar to this share of its size. */
#define WORTH_A_ROUND 0.9
/* A spaced reading that promises so much is tried first, and one that achieves so much is kept. */
#define PROMISING 0.8
#define CONVINCING 0.95
/* By how much the tight reading must promise more to go first. It reads nearly anything. */
#define HANDICAP 0.1

typedef struct {
    category_learner learner;
    bool is_surveyed;
    educe_grammar *grammar;
    double merit; /* the share of the samples that it accepts, times its precision */
} attempt;

typedef struct {
    prober p;
    scanner scanned;
    attempt attempts[2]; /* by reading */
    attempt *best;
    vec_u32 lessons;
    vec_words forbidden; /* the user's negative examples */
} categories;

static void learner_release(category_learner *l) {
    lexicon_release(&l->lex);
    spellings_release(&l->spelled);
    answers_release(&l->oracle);
    shrinker_release(&l->cutter);
    rules_release(&l->g);
    chart_free(&l->short_forms);
    recogniser_release(&l->long_forms);
    map64 *maps[] = {&l->trees.uses, &l->habits, &l->explained,    &l->kills,          &l->banned,
                     &l->refuted,    &l->cells,  &l->barren_seeds, &l->rejected_blocks};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_release(maps[i]);
    void *arrays[] = {l->lessons.items,      l->witnesses.items,     l->negatives.items,
                      l->hard_fillers.items, l->hard_contexts.items, l->deferred.items,
                      l->apart.items,        l->strict.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static void release(void *state) {
    categories *self = state;
    for (size_t i = 0; i < COUNT_OF(self->attempts); i++) {
        learner_release(&self->attempts[i].learner);
        educe_grammar_free(self->attempts[i].grammar);
    }
    scanner_release(&self->scanned);
    prober_release(&self->p);
    free(self->lessons.items);
    free(self->forbidden.items);
    free(self);
}

static educe_status start(inquiry *asking, void **state) {
    categories *self = NULL;
    TRY(ALLOCATE(asking->job, self, 1));
    *state = self;
    self->p = (prober){.asking = asking, .job = asking->job};
    scanner_run(&self->scanned, &self->p);
    return self->p.status;
}

static double promise_of(categories *self, reading how) {
    attempt *own = &self->attempts[how];
    category_learner *l = &own->learner;
    if (own->is_surveyed)
        return l->lex.promise;
    own->is_surveyed = true;
    l->p = &self->p;
    l->oracle.lex = &l->lex;
    l->cutter.oracle = &l->oracle;
    l->g = (ruleset){.p = l->p, .lex = &l->lex};
    l->short_forms.g = l->long_forms.g = l->trees.g = &l->g;
    l->trees.random = &self->p.asking->random;
    l->fresh = START + 1;
    l->next_revision = FIRST_REVISION;
    lexicon_read(&l->lex, &self->scanned, how);
    return l->lex.promise;
}

static void choose_lessons(const categories *self, category_learner *l) {
    l->lessons.count = 0;
    for (size_t i = 0; i < self->lessons.count && !prober_failed(l->p); i++)
        if (l->lex.documents.items[self->lessons.items[i]].is_read)
            PUSH(l->p, l->lessons, self->lessons.items[i]);
}

/* Also for drafts, which are all that there is if the user stops the search. */
static void publish_attempt(categories *self, attempt *own) {
    category_learner *l = &own->learner;
    educe_grammar *grammar = NULL;
    if (!l->is_refined && !prober_failed(l->p))
        forms_assume(&l->spelled, &l->lex);
    bool is_published = !prober_failed(l->p) && l->g.rules.count &&
                        prober_note(l->p, categories_publish(l->p->job, l, &grammar));
    if (!l->is_refined) {
        spellings_release(&l->spelled);
        l->spelled = (spellings){0};
    }
    if (!is_published)
        return;
    educe_grammar_free(own->grammar);
    own->grammar = grammar;
    self->best = self->best ? self->best : own;
}

static void take_witnesses(category_learner *l) {
    invent_revise(l, false);
    for (size_t i = 0; i < l->deferred.count; i++)
        cover_string(l, span_of(&l->deferred.items[i]));
}

static void polish(category_learner *l) {
    for (size_t size = SIZE_MAX;
         (double)rules_size(&l->g) < WORTH_A_ROUND * (double)size && prober_may_grow(l->p);) {
        size = rules_size(&l->g);
        invent_revise(l, true);
        simplify(l);
        cover_lessons(l);
    }
}

static double cost_of_rules(category_learner *l) {
    return (double)simplify_price(l) * (1 + WEIGHT_OF_FAULTS * repair_share_of_faults(l));
}

/* The search is greedy, and its first choices rest on the least evidence. One that starts from all
 * the witnesses and refutations of the last often finds a smaller grammar. */
static void search_again(category_learner *l) {
    AUTO_FREE vec_productions former = {0};
    if (rules_size(&l->g) > LARGEST_SEARCHED_AGAIN || !inquiry_may_double(l->p->asking))
        return;
    double cost = cost_of_rules(l);
    rules_save(&l->g, &former);
    cover_begin_again(l);
    take_witnesses(l);
    cover_lessons(l);
    polish(l);
    if (!prober_may_grow(l->p) || cost_of_rules(l) >= cost)
        rules_restore(&l->g, &former);
}

static void find_rules(categories *self, attempt *own) {
    category_learner *l = &own->learner;
    lexicon_finish(&l->lex);
    if (prober_failed(l->p))
        return;
    cover_pairs(l);
    take_witnesses(l);
    publish_attempt(self, own);
    cover_lessons(l);
    publish_attempt(self, own);
    polish(l);
    search_again(l);
    refine_peers(l);
    refine_line_ends(l);
    simplify_drop_redundant(l);
    repair_test(l, FINAL_TEST);
}

static educe_status measure(categories *self, attempt *own) {
    prober *p = &self->p;
    AUTO(grammar_checker_release) educe_checker *checker = NULL;
    size_t step = 1 + self->lessons.count / SAMPLES_CHECKED, checked = 0, accepted = 0;
    TRY(educe_checker_new(p->job, own->grammar, &checker));
    for (size_t i = 0; i < self->lessons.count; i += step) {
        educe_string sample = p->asking->corpus.items[self->lessons.items[i]];
        educe_verdict verdict;
        if (checked && sample.size > LONGEST_CHECKED)
            break;
        TRY(educe_checker_check(p->job, checker, sample.bytes, sample.size, &verdict, NULL));
        accepted += verdict.accepted;
        checked++;
    }
    own->merit = own->learner.precision * (double)accepted / (double)MAX(checked, 1);
    return EDUCE_OK;
}

static void forbid(category_learner *l, word text) {
    AUTO_FREE vec_symbols kinds = {0};
    if (lexicon_read_text(&l->lex, text, &kinds) &&
        !answers_ask_alone(&l->oracle, span_of_vec(&kinds)))
        repair_forbid(l, span_of_vec(&kinds));
}

/* All tests come before the copies for scopes, where one repair does for all. The copies are made
 * afresh each time, so the rules without them are kept. */
static void finish(categories *self, attempt *own) {
    category_learner *l = &own->learner;
    AUTO_FREE vec_productions plain = {0};
    bool has_scopes = l->g.has_scopes;
    cover_lessons(l);
    settle_prune(l);
    /* From here on the rules are only mended. */
    l->is_revising = true;
    refine_spellings(l);
    uint64_t version = l->g.version;
    gaps_find(l);
    for (size_t i = 0; i < self->forbidden.count; i++)
        forbid(l, self->forbidden.items[i]);
    if (version != l->g.version)
        cover_lessons(l);
    if (has_scopes) {
        rules_save(&l->g, &plain);
        scopes_copy_categories(l);
        cover_lessons(l);
    }
    refine_spellings(l);
    publish_attempt(self, own);
    if (has_scopes)
        rules_restore(&l->g, &plain);
    l->g.has_scopes = has_scopes;
    l->is_revising = false;
}

static void try_reading(categories *self, reading how) {
    attempt *own = &self->attempts[how];
    choose_lessons(self, &own->learner);
    if (!own->learner.lessons.count)
        return;
    find_rules(self, own);
    finish(self, own);
    if (own->grammar && !prober_failed(&self->p))
        prober_note(&self->p, measure(self, own));
    if (own->grammar && own->merit > self->best->merit)
        self->best = own;
}

static void try_readings(categories *self) {
    bool is_tight = self->scanned.has_solid_blanks ||
                    (promise_of(self, READING_SPACED) < PROMISING &&
                     promise_of(self, READING_TIGHT) > promise_of(self, READING_SPACED) + HANDICAP);
    reading order[] = {is_tight ? READING_TIGHT : READING_SPACED,
                       is_tight ? READING_SPACED : READING_TIGHT};
    for (size_t i = 0; i < COUNT_OF(order) && prober_may_grow(&self->p); i++) {
        double merit = self->best ? self->best->merit : 0;
        if (merit < CONVINCING && promise_of(self, order[i]) >= merit)
            try_reading(self, order[i]);
    }
}

static educe_status learn(void *state, const string_list *samples) {
    categories *self = state;
    const string_list *corpus = &self->p.asking->corpus;
    self->lessons.count = 0;
    for (size_t i = 0, next = 0; i < corpus->count && next < samples->count; i++) {
        if (!compare_strings(&corpus->items[i], &samples->items[next])) {
            TRY(VEC_PUSH(self->p.job, self->lessons, i));
            next++;
        }
    }
    if (self->best) {
        choose_lessons(self, &self->best->learner);
        finish(self, self->best);
    } else {
        try_readings(self);
    }
    self->p.asking->gave_up = !self->best;
    return self->p.status;
}

/* Its own tests have shown whatever the generated strings can, and what they left is tolerated. */
static educe_status reject(void *state, const string_list *invalid, bool insists) {
    categories *self = state;
    if (!insists || !self->best || self->forbidden.count)
        return EDUCE_OK;
    for (const educe_string *text = invalid->items; text < invalid->items + invalid->count; text++)
        PUSH(&self->p, self->forbidden,
             KEEP(&self->p, (word){(const uint8_t *)text->bytes, text->size}));
    finish(self, self->best);
    return self->p.status;
}

static educe_status publish(educe_job *job, void *state, educe_grammar **out) {
    const categories *self = state;
    *out = NULL;
    return self->best ? grammar_copy(job, self->best->grammar, out) : EDUCE_OK;
}

const auto_method categories_method = {.name = "categories",
                                       .start = start,
                                       .learn = learn,
                                       .reject = reject,
                                       .publish = publish,
                                       .free = release};
