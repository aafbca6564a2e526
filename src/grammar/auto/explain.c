/* The cheapest few placements of a new rule are each tried out in full, with a few words generated
 * through the rule. The model that then explains the most evidence for its size, and needed the
 * fewest repairs, is kept. */
#include "grammar/auto/explain.h"

#include "grammar/auto/gaps.h"
#include "grammar/auto/generalise.h"
#include "grammar/auto/generate.h"
#include "grammar/auto/keywords.h"
#include "grammar/auto/place.h"
#include "grammar/auto/prior.h"
#include "grammar/auto/repair.h"
#include "grammar/auto/shrink.h"
#include "grammar/auto/table.h"

enum {
    PLACEMENTS_CONSIDERED = 30,
    TRIALS_WANTED = 3,
    MAX_FAILED_TRIALS = 8,
    PROBES_PER_TRIAL = 5,
    REPAIRS_PER_TRIAL = 4,
    EVIDENCE_SCORED = 600,
    FAILURES_PER_WORD = 4,
    STEPS_PER_WORD = 300
};

#define REPAIR_COST 3.0
#define CLEAR_LEAD 1.0 /* a placement that needs no repair beats those dearer by this, untried */

typedef struct {
    placement tried[MAX_TRIALS + MAX_FAILED_TRIALS];
    size_t tried_count;
    size_t repairs[MAX_TRIALS]; /* of those that succeeded, whose models are saved */
    size_t count;
    double price_limit;
} trials;

static bool slot_has_token(const model *grammar, size_t s) {
    RULES_EACH (r, &grammar->slots[s].allowed)
        if (grammar->rules[r].is_token)
            return true;
    return false;
}

/* Puts a rule for the text into the slot, and returns it or NO_RULE. */
static size_t add_filler(learner *l, word w, placement at) {
    if (at.filler != NO_RULE)
        return auto_try_cell(l, at.slot, at.filler) ? at.filler : NO_RULE;
    site home = l->model->slots[at.slot].site;
    word_room room;
    site where = auto_plug_site(l->model, &room, home, word_part(w, at.from, at.to));
    if (where.example.size > w.size)
        where = (site){w, at.from, at.to, home.apart_before, home.apart_after};
    size_t added = NO_RULE;
    if (at.to - at.from > 1 && slot_has_token(l->model, at.slot) &&
        !auto_count(&l->attempts, ~word_hash(w)) &&
        byteset_is_empty(auto_places_in_keywords(l, site_text(where))))
        added = auto_add_token_rule(l, at.slot, where);
    if (added == NO_RULE && (added = auto_add_literal_rule(l, at.slot, where)) != NO_RULE)
        auto_generalise_rule(l, added);
    return added;
}

static void probe_rule(learner *l, word w, size_t slot_number, size_t number, size_t repair_limit) {
    l->random.state = word_hash(w) + l->seed;
    for (size_t i = 0; i < PROBES_PER_TRIAL && l->repairs <= repair_limit; i++) {
        word_request request = {i % 2 ? auto_random_slot(l, number) : slot_number, number,
                                .height = i % 3, .size = 3};
        if (request.slot == NO_SLOT || !l->model->slots[request.slot].alive ||
            auto_cell(l->model, request.slot, number) != CELL_ALLOWED)
            continue;
        word_room room;
        word probe = auto_generate(l, request, &room);
        if (probe.size <= SHORT_WORD && auto_parses(l, probe) && !auto_ask(l, probe))
            auto_repair(l, probe);
    }
}

/* True if the word is parsed afterwards. */
static bool try_placement(learner *l, word w, placement at) {
    size_t repair_limit = l->repairs + REPAIRS_PER_TRIAL;
    if (at.owner != NO_RULE) {
        size_t part;
        at.slot = auto_factor(l->model, at.owner, at.first, at.end, &part);
        auto_set_cell(l->model, at.slot, part, CELL_ALLOWED);
        auto_changed(l);
    }
    size_t added = add_filler(l, w, at);
    if (added == NO_RULE)
        return false;
    auto_fill(l, PATIENCE_HIGH);
    auto_repair_all(l, &l->faults);
    if (l->model->rules[added].item_count > 1 && auto_parses(l, w))
        probe_rule(l, w, at.slot, added, repair_limit);
    auto_clean(l);
    return auto_parses(l, w);
}

/* Two slots with the same span are mostly the same idea. */
static bool is_worth_trying(learner *l, word w, const trials *made, placement at) {
    size_t alike = 0;
    for (size_t i = 0; i < made->tried_count; i++)
        alike += made->tried[i].from == at.from && made->tried[i].to == at.to &&
                 (made->tried[i].owner == NO_RULE) == (at.owner == NO_RULE) &&
                 made->tried[i].filler == at.filler;
    return at.price < made->price_limit && alike < 2 &&
           auto_ask_at(l, auto_placement_site(l->model, at), word_part(w, at.from, at.to));
}

static void run_trial(learner *l, word w, trials *made, placement at) {
    size_t repairs = l->repairs;
    made->tried[made->tried_count++] = at;
    l->in_trial = true;
    bool succeeded = try_placement(l, w, at);
    l->in_trial = false;
    if (succeeded) {
        made->repairs[made->count] = l->repairs - repairs;
        if (l->repairs == repairs && !l->thorough)
            made->price_limit = MIN(made->price_limit, at.price + CLEAR_LEAD);
        auto_save(l, COPY_FIRST_TRIAL + made->count++);
    }
    l->repairs = repairs;
    auto_restore(l, COPY_BEFORE_TRIALS);
}

static double merit(learner *l, size_t repairs) {
    size_t parsed = 0, step = l->positives.count / EVIDENCE_SCORED + 1;
    for (size_t i = 0; i < l->positives.count; i += step)
        parsed +=
            auto_parses(l, l->positives.items[i]) && auto_doubt(l, l->positives.items[i]) == 0;
    return (double)parsed - REPAIR_COST * (double)repairs - auto_model_size(l);
}

static void keep_best_trial(learner *l, const trials *made) {
    size_t best = 0;
    double best_merit = 0;
    for (size_t i = 0; i < made->count && made->count > 1; i++) {
        auto_restore(l, COPY_FIRST_TRIAL + i);
        double value = merit(l, made->repairs[i]);
        if (!i || value > best_merit) {
            best = i;
            best_merit = value;
        }
    }
    auto_restore(l, COPY_FIRST_TRIAL + best);
    l->repairs += made->repairs[best];
}

static void found_root(learner *l, word w) {
    l->model->slots[ROOT_SLOT].site = (site){auto_keep(l, w), 0, w.size, false, false};
    auto_learn_outer_gaps(l);
}

bool auto_explain(learner *l, word w) {
    AUTO_FREE placement_list placements = {0};
    trials made = {.price_limit = 1e9};
    auto_find_keywords_in(l, w);
    if (!l->model->slots[ROOT_SLOT].site.example.size)
        found_root(l, w);
    if (auto_count(&l->attempts, word_hash(w)) <= 1 && auto_widen_gap(l, w))
        return true;
    auto_find_placements(l, w, &placements);
    auto_save(l, COPY_BEFORE_TRIALS);
    for (size_t i = 0; i < placements.count && auto_may_grow(l); i++) {
        placement at = placements.items[i];
        bool is_last_resort = at.slot == ROOT_SLOT && !made.count;
        bool is_wanted = i < PLACEMENTS_CONSIDERED && made.count < 3 &&
                         made.tried_count - made.count < MAX_FAILED_TRIALS;
        if ((is_wanted || is_last_resort) && made.tried_count < COUNT_OF(made.tried) &&
            is_worth_trying(l, w, &made, at))
            run_trial(l, w, &made, at);
    }
    if (made.count)
        keep_best_trial(l, &made);
    return made.count;
}

void auto_settle(learner *l) {
    auto_generalise(l);
    auto_repair_all(l, &l->negatives);
    auto_prune(l);
    auto_checkpoint(l);
}

static bool explain_anew(learner *l, word w) {
    uint64_t key = word_hash(w);
    if (w.size > SHORT_WORD || auto_count(&l->attempts, key) >= MAX_ATTEMPTS || !auto_may_grow(l))
        return false;
    auto_count_up(l, &l->attempts, key, 1);
    auto_add_evidence(l, w);
    bool explained = auto_explain(l, w);
    auto_count_up(l, &l->attempts, ~key, 1);
    l->explanations++;
    if (explained)
        auto_settle(l);
    return explained;
}

bool auto_cover(learner *l, word w) {
    AUTO_FREE word_list trail = {0};
    size_t failures = 0;
    auto_check(l, VEC_PUSH(l->job, trail, w));
    for (size_t steps = 0; steps < STEPS_PER_WORD && failures < FAILURES_PER_WORD; steps++) {
        while (trail.count && auto_parses(l, trail.items[trail.count - 1]))
            trail.count--;
        if (!trail.count || !auto_may_grow(l))
            break;
        auto_shrink(l, trail.items[trail.count - 1], &trail);
        word least = trail.items[trail.count - 1];
        if (!explain_anew(l, least) &&
            auto_count(&l->attempts, word_hash(least)) % MAX_ATTEMPTS == 0) {
            failures++;
            if (!--trail.count)
                return false;
        }
    }
    return !trail.count && !auto_stopped(l);
}

void auto_recover(learner *l) {
    AUTO_FREE word_list missed = {0};
    for (size_t i = 0; i < l->positives.count; i++) {
        word w = l->positives.items[i];
        if (auto_count(&l->attempts, word_hash(w)) < MAX_ATTEMPTS && !auto_parses(l, w))
            auto_check(l, VEC_PUSH(l->job, missed, w));
    }
    VEC_SORT(missed, auto_compare_words);
    for (size_t i = 0; i < missed.count && auto_may_grow(l); i++)
        if (!auto_cover(l, missed.items[i]))
            auto_count_up(l, &l->attempts, word_hash(missed.items[i]), MAX_ATTEMPTS);
}
