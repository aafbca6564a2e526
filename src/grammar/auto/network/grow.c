#include "grammar/auto/network/grow.h"

#include "grammar/auto/network/blame.h"
#include "grammar/auto/network/brackets.h"
#include "grammar/auto/network/calls.h"
#include "grammar/auto/network/export.h"
#include "grammar/auto/network/links.h"
#include "grammar/auto/network/members.h"
#include "grammar/auto/network/narrow.h"
#include "grammar/auto/network/parse.h"
#include "grammar/auto/network/prune.h"
#include "grammar/auto/network/scopes.h"
#include "grammar/auto/network/seed.h"
#include "grammar/auto/network/walk.h"
#include "grammar/auto/network/widen.h"

enum {
    MAX_MENDINGS = 8,
    MAX_REPAIRS = 50, /* for one invalid input */
    MAX_BUILDS = 4,
    LEAST_WIDENINGS = 4,
    MOST_WIDENINGS = 7,
    TESTS_PER_EDGE = 3,
    MAX_TESTS_PER_STREAK = 10 /* in all */
};

typedef struct {
    learner learner;
    lexicon lex;
    network net;
    educe_grammar *latest;
    bool is_concluding;
} network_learner;

static size_t walk_samples(network *net) {
    net->walks_samples = true;
    for (size_t i = 0; i < net->lex->phrases.count; i++)
        network_walk(net, net->modules[0], net->lex->phrases.items[i]);
    net->walks_samples = false;
    return network_count_parsed_samples(net);
}

/* Tests what has been added, and makes up for what falls. */
static void mend(network *net) {
    for (size_t round = 0, before = 0; round < MAX_MENDINGS && auto_may_test(net->learner);
         round++) {
        module *used[MAX_MODULES];
        size_t covered = walk_samples(net), count = network_used_modules(net, used);
        bool any_fell = false;
        for (size_t i = 0; i < count && net->trusts_edges; i++) {
            network_recover_strays(net, used[i]);
            network_gather_probes(net, used[i]);
        }
        for (size_t i = 0; i < count; i++) {
            any_fell |= network_retest_links(net, used[i]);
            any_fell |= network_retest_calls(net, used[i]);
        }
        network_settle_scopes(net);
        if (!any_fell && (covered == before || walk_samples(net) == covered))
            return;
        before = covered;
    }
}

static size_t count_edges(network *net) {
    module *used[MAX_MODULES];
    size_t edges = 0;
    for (size_t i = network_used_modules(net, used); i--;)
        LIVE_EDGES_EACH (child, used[i])
            edges++;
    return edges;
}

/* Until a run of phrases, whose length suits the network's size, brings no change. Says whether any
 * did. */
static bool test(network *net) {
    bool changed = false;
    size_t wanted = TESTS_PER_EDGE * count_edges(net), streak = 0;
    for (size_t i = 0;
         streak < wanted && i < MAX_TESTS_PER_STREAK * wanted && auto_may_test(net->learner); i++) {
        module *used[MAX_MODULES];
        size_t count = network_used_modules(net, used);
        streak++;
        if (network_test_once(net, used[i % 3 ? rng_below(&net->learner->random, count) : 0])) {
            streak /= 2;
            changed = true;
            mend(net);
        }
    }
    return changed;
}

static void keep(network_learner *self) {
    network *net = &self->net;
    learner *l = net->learner;
    educe_grammar *grammar = NULL;
    size_t covered = walk_samples(net);
    /* A repair may have taken more than the budget let it make up for. */
    if (auto_stopped(l) || (covered < l->samples_covered && !auto_may_test(l)) ||
        !auto_check(l, network_export(l->job, net, self->is_concluding, &grammar)))
        return;
    educe_grammar_free(self->latest);
    self->latest = grammar;
    l->samples_covered = covered;
    auto_check(l, inquiry_note_step(l->inquiry, covered, count_edges(net)));
}

/* Each build knows the probes of the last, so it makes fewer calls that fall later. */
static void build(network_learner *self) {
    network *net = &self->net;
    for (size_t round = 0, modules = 0;
         round < MAX_BUILDS && (round < 2 || modules < net->module_count) &&
         auto_may_grow(net->learner);
         round++) {
        modules = net->module_count;
        for (size_t i = 0; i < modules; i++)
            network_clear_module(net->modules[i]);
        net->seeks_parts = round + 1 < MAX_BUILDS;
        mend(net);
        network_check_members(net, false);
        mend(net);
        net->seeks_parts = false;
        keep(self);
    }
    net->trusts_edges = true;
    mend(net);
    network_share_phrases(net);
    network_add_links(net);
    mend(net);
    keep(self);
}

/* The searches that find the most for their queries come first. */
static void widen(network_learner *self) {
    network *net = &self->net;
    for (size_t round = 0; round < MOST_WIDENINGS && auto_may_grow(net->learner); round++) {
        bool was_faulty = test(net);
        network_prune(net);
        keep(self);
        if (round >= LEAST_WIDENINGS && !was_faulty)
            return;
        network_transplant(net, TRANSPLANT_OWN);
        if (round >= 1)
            network_transplant(net, TRANSPLANT_FOREIGN);
        if (round >= 2)
            network_look_past_links(net);
        if (round >= 3)
            network_transplant(net, TRANSPLANT_BOLDLY);
        mend(net);
        network_share_phrases(net);
        network_add_links(net);
        mend(net);
        keep(self);
    }
}

static void conclude(network_learner *self) {
    network *net = &self->net;
    test(net);
    network_prune(net);
    network_check_members(net, true);
    mend(net);
    if (net->is_full)
        net->learner->inquiry->end = EDUCE_LEARNING_OUT_OF_MEMORY;
    self->is_concluding = true;
    keep(self);
}

static educe_status prepare(network_learner *self, inquiry *asking) {
    self->lex.learner = self->net.learner = &self->learner;
    self->net.lex = &self->lex;
    TRY(auto_learner_start(&self->learner, asking));
    return network_parser_new(asking->job, &self->net.parser);
}

static void clear(network_learner *self) {
    network_release(&self->net);
    lexicon_release(&self->lex);
    auto_learner_release(&self->learner);
    *self = (network_learner){.latest = self->latest};
}

static educe_status start(inquiry *asking, void **state) {
    network_learner *self = NULL;
    TRY(ALLOCATE(asking->job, self, 1));
    *state = self;
    return prepare(self, asking);
}

static void release(void *state) {
    network_learner *self = state;
    clear(self);
    educe_grammar_free(self->latest);
    free(self);
}

static educe_status learn(void *state, const string_list *samples) {
    network_learner *self = state;
    network *net = &self->net;
    /* Its tokens are those of its samples, so it begins again. */
    if (self->learner.samples.count) {
        inquiry *asking = self->learner.inquiry;
        clear(self);
        TRY(prepare(self, asking));
    }
    TRY(auto_set_samples(&self->learner, samples));
    if (!lexicon_learn(&self->lex))
        return self->learner.status;
    network_find_swallowers(net);
    network_find_brackets(net);
    network_seed(net);
    if (auto_stopped(net->learner))
        return self->learner.status;
    /* Half of what is set aside for tests is kept for the faults that only the finished grammar
     * shows. */
    learner *l = net->learner;
    allowance testing = l->inquiry->testing;
    l->inquiry->testing = (allowance){(l->inquiry->growth.queries + testing.queries) / 2,
                                      (l->inquiry->growth.time + testing.time) / 2};
    build(self);
    widen(self);
    conclude(self);
    l->inquiry->testing = testing;
    return l->status;
}

static educe_status reject(void *state, const string_list *invalid, bool insists) {
    network_learner *self = state;
    network *net = &self->net;
    bool changed = false;
    for (size_t i = 0; i < invalid->count && auto_may_test(net->learner); i++) {
        token_list tokens;
        if (!lexer_tokenise(&self->lex, auto_encode(net->learner, invalid->items[i]), &tokens))
            continue;
        changed |= network_narrow_token(net, &tokens);
        for (size_t round = 0;
             round < MAX_REPAIRS && network_blame_phrase(net, room_word(&tokens.phrase), insists);
             round++) {
            mend(net);
            changed = true;
        }
    }
    if (changed)
        conclude(self);
    return self->learner.status;
}

static educe_status publish(educe_job *job, void *state, educe_grammar **out) {
    const network_learner *self = state;
    return self->latest ? grammar_copy(job, self->latest, out) : EDUCE_OK;
}

const auto_method network_method = {"network", false, start, learn, reject, publish, release};
