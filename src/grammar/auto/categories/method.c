/* Learns under the reading of the corpus that promises most, and under the other too if that does
 * not keep its promise. */
#include "grammar/auto/categories/method.h"

#include "grammar/auto/categories/learner.h"
#include "grammar/parse/parser.h"

enum {
    LAST_REVISIONS = 3,
    FIRST_REVISION = 40, /* witnesses */
    FINAL_TEST = 600,
    SAMPLES_CHECKED = 60,
    LONGEST_CHECKED = 20000
};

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
} categories;

static void learner_release(category_learner *l) {
    lexicon_release(&l->lex);
    spellings_release(&l->spelled);
    answers_release(&l->oracle);
    shrinker_release(&l->cutter);
    rules_release(&l->g);
    chart_free(&l->short_forms);
    recogniser_release(&l->long_forms);
    map64 *maps[] = {&l->trees.uses, &l->explained, &l->kills,        &l->banned,
                     &l->refuted,    &l->cells,     &l->barren_seeds, &l->rejected_blocks};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_release(maps[i]);
    void *arrays[] = {l->lessons.items,      l->witnesses.items,     l->negatives.items,
                      l->hard_fillers.items, l->hard_contexts.items, l->deferred.items,
                      l->apart.items};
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

static void find_rules(category_learner *l) {
    lexicon_finish(&l->lex);
    if (prober_failed(l->p))
        return;
    cover_pairs(l);
    invent_revise(l, false);
    for (size_t i = 0; i < l->deferred.count; i++)
        cover_string(l, span_of(&l->deferred.items[i]));
    cover_lessons(l);
    for (size_t i = 0, size = 0;
         i < LAST_REVISIONS && size != rules_size(&l->g) && prober_may_grow(l->p); i++) {
        size = rules_size(&l->g);
        invent_revise(l, true);
        cover_lessons(l);
    }
    refine_peers(l);
    refine_line_ends(l);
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

/* The copies for scopes are made afresh each time, so the rules without them are kept. */
static void finish(attempt *own) {
    category_learner *l = &own->learner;
    AUTO_FREE vec_productions plain = {0};
    size_t scoped_count = l->scoped_count;
    cover_lessons(l);
    settle_prune(l);
    if (scoped_count) {
        rules_save(&l->g, &plain);
        scopes_copy_categories(l);
        l->scoped_count = 0;
        repair_test(l, FINAL_TEST);
    }
    refine_spellings(l);
    uint64_t version = l->g.version;
    gaps_find(l);
    if (scoped_count || version != l->g.version)
        cover_lessons(l);
    refine_spellings(l);
    educe_grammar *grammar = NULL;
    if (!prober_failed(l->p) && l->g.rules.count &&
        prober_note(l->p, categories_publish(l->p->job, l, &grammar))) {
        educe_grammar_free(own->grammar);
        own->grammar = grammar;
    }
    if (scoped_count)
        rules_restore(&l->g, &plain);
    l->scoped_count = scoped_count;
}

static void try_reading(categories *self, reading how) {
    attempt *own = &self->attempts[how];
    choose_lessons(self, &own->learner);
    if (!own->learner.lessons.count)
        return;
    find_rules(&own->learner);
    finish(own);
    if (own->grammar && !prober_failed(&self->p))
        prober_note(&self->p, measure(self, own));
    if (own->grammar && (!self->best || own->merit > self->best->merit))
        self->best = own;
}

static bool has_indented_regions(const scanner *scanned) {
    for (size_t i = 0; i < scanned->region_count; i++)
        if (is_blank(scanned->regions[i].open.at[0]))
            return true;
    return false;
}

static void try_readings(categories *self) {
    double spaced = promise_of(self, READING_SPACED);
    bool is_tight = has_indented_regions(&self->scanned) ||
                    (spaced < PROMISING && promise_of(self, READING_TIGHT) > spaced + HANDICAP);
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
        finish(self->best);
    } else {
        try_readings(self);
    }
    self->p.asking->gave_up = !self->best;
    return self->p.status;
}

static educe_status reject(void *state, const string_list *invalid, bool insists) {
    categories *self = state;
    (void)invalid;
    (void)insists;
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
