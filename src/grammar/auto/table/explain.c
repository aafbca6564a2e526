/* The cheapest few placements of a new rule are each tried out in full, with a few words generated
 * through the rule. The model is kept that is the most general for its size, needed the fewest
 * repairs, and whose new rule and slots behave most like the old ones. */
#include "grammar/auto/table/explain.h"

#include "grammar/auto/table/gaps.h"
#include "grammar/auto/table/generalise.h"
#include "grammar/auto/table/generate.h"
#include "grammar/auto/table/keywords.h"
#include "grammar/auto/table/place.h"
#include "grammar/auto/table/prior.h"
#include "grammar/auto/table/repair.h"
#include "grammar/auto/table/shrink.h"
#include "grammar/auto/table/table.h"

#include <math.h>

enum {
    PLACEMENTS_CONSIDERED = 30,
    MAX_FAILED_TRIALS = 8,
    PROBES_PER_TRIAL = 5,
    NEGATIVES_CHECKED = 1000,
    WORDS_SHOWN = 24,
    REPAIRS_PER_TRIAL = 4,
    EVIDENCE_SCORED = 400,
    FAILURES_PER_WORD = 4,
    STEPS_PER_WORD = 300
};

/* The merit of a trial, in symbols of the grammar. The first three are for each doubling. */
#define MERIT_OF_FITS 0.5
#define COST_OF_REFUSALS 1.5
#define COST_OF_ODDNESS 1.5
#define COST_OF_LETTER 0.1
#define COST_OF_REPAIR 3.0
#define MERIT_OF_EVIDENCE 0.5
#define MERIT_OF_RIVALS 12.0 /* for parsing all their words */

/* A trial that raises no suspicion beats, untried, the placements that are dearer by this. */
#define CLEAR_LEAD 1.0

/* One that succeeded, and whose model is saved. */
typedef struct {
    double merit;
    bool is_orthodox;        /* it is neither a fragment nor odd; see standing_of */
    word shown[WORDS_SHOWN]; /* generated through its new rule, and not asked */
    size_t shown_count;
} trial;

typedef struct {
    placement tried[MAX_TRIALS + MAX_FAILED_TRIALS];
    size_t tried_count;
    trial passed[MAX_TRIALS];
    size_t repairs[MAX_TRIALS];
    size_t count;
    size_t evidence_count; /* what the trials ask about would favour them, so it does not count */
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
    if ((at.to - at.from > 1 || !is_alnum(w.at[at.from])) && slot_has_token(l->model, at.slot) &&
        auto_count(&l->attempts, word_hash(w)) <= 1 &&
        byteset_is_empty(auto_places_in_keywords(l, site_text(where))))
        added = auto_add_token_rule(l, at.slot, where);
    if (added == NO_RULE && (added = auto_add_literal_rule(l, at.slot, where)) != NO_RULE)
        auto_generalise_rule(l, added);
    return added;
}

/* The index-th word through the rule. It is empty if there is none. */
static word word_through(learner *l, size_t slot_number, size_t number, size_t index,
                         word_room *room) {
    word_request request = {index % 2 ? auto_random_slot(l, number) : slot_number, number,
                            .height = index % 3, .size = index < PROBES_PER_TRIAL ? 3 : index % 4};
    if (request.slot == NO_SLOT || !l->model->slots[request.slot].alive ||
        auto_cell(l->model, request.slot, number) != CELL_ALLOWED)
        return word_of("");
    word generated = auto_generate(l, request, room);
    return generated.size <= SHORT_WORD && auto_parses(l, generated) ? generated : word_of("");
}

static void probe_rule(learner *l, size_t slot_number, size_t number) {
    for (size_t i = 0; i < PROBES_PER_TRIAL && l->own_repairs <= REPAIRS_PER_TRIAL; i++) {
        word_room room;
        word probe = word_through(l, slot_number, number, i, &room);
        if (probe.size && !auto_ask(l, probe))
            auto_repair(l, probe);
    }
}

static void show_rule_off(learner *l, size_t slot_number, size_t number, trial *outcome) {
    outcome->shown_count = 0;
    for (size_t i = 0; i < WORDS_SHOWN; i++) {
        word_room room;
        word shown = word_through(l, slot_number, number, PROBES_PER_TRIAL + i, &room);
        if (shown.size)
            outcome->shown[outcome->shown_count++] = auto_keep(l, shown);
    }
}

/* In how many cells a new slot differs from the old one that it is most like. */
static size_t oddness(const model *before, const slot *added) {
    size_t least = SIZE_MAX;
    for (size_t s = 0; s < before->slot_count; s++) {
        const slot *old = &before->slots[s];
        if (old->alive && rules_meet(&old->allowed, &added->allowed))
            least = MIN(least, rules_count(rules_and(old->allowed, added->refused)) +
                                   rules_count(rules_and(old->refused, added->allowed)));
    }
    return least == SIZE_MAX ? 0 : least;
}

/* A true phrase fits wherever its neighbours in the slot do, and its slots are of known kinds. A
 * fragment fits only in one place, and takes odd selections of rules. */
static double standing_of(const learner *l, placement at, size_t number) {
    const model *before = l->copies[COPY_BEFORE_TRIALS];
    size_t fits = 0, refusals = 0;
    for (size_t s = 0; s < before->slot_count; s++) {
        if (!before->slots[s].alive || !l->model->slots[s].alive)
            continue;
        cell_state state = auto_cell(l->model, s, number);
        bool is_like = at.owner == NO_RULE &&
                       rules_equal(&before->slots[s].allowed, &before->slots[at.slot].allowed);
        fits += state == CELL_ALLOWED;
        refusals += state == CELL_REFUSED && is_like;
    }
    double standing =
        MERIT_OF_FITS * log2(1 + (double)fits) - COST_OF_REFUSALS * log2(1 + (double)refusals);
    for (size_t s = 0; s < l->model->slot_count; s++)
        if (l->model->slots[s].alive && (s >= before->slot_count || !before->slots[s].alive))
            standing -= COST_OF_ODDNESS * log2(1 + (double)oddness(before, &l->model->slots[s]));
    return standing;
}

/* True if the word is parsed afterwards. */
static bool try_placement(learner *l, word w, placement at, trial *outcome) {
    l->random.state = word_hash(w) + l->inquiry->seed;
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
        probe_rule(l, at.slot, added);
    auto_clean(l);
    show_rule_off(l, at.slot, added, outcome);
    double standing = standing_of(l, at, added);
    outcome->is_orthodox = standing >= 0;
    outcome->merit =
        standing - COST_OF_LETTER * (at.to - at.from) - COST_OF_REPAIR * (double)l->own_repairs;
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
    l->own_repairs = 0;
    made->tried[made->tried_count++] = at;
    l->in_trial = true;
    bool succeeded = try_placement(l, w, at, &made->passed[made->count]);
    l->in_trial = false;
    if (succeeded) {
        made->repairs[made->count] = l->own_repairs;
        if (!l->own_repairs && made->passed[made->count].is_orthodox)
            made->price_limit = MIN(made->price_limit, at.price + CLEAR_LEAD);
        auto_save(l, COPY_FIRST_TRIAL + made->count++);
    }
    l->repairs = repairs;
    auto_restore(l, COPY_BEFORE_TRIALS);
}

/* The share of the rivals' words that the model parses. One that is more general parses them all.
 */
static double share_of_rivals(learner *l, const trials *made, size_t own) {
    double share = 0;
    for (size_t t = 0; t < made->count; t++)
        for (size_t i = 0; i < made->passed[t].shown_count && t != own; i++)
            share += auto_parses(l, made->passed[t].shown[i]) / (double)made->passed[t].shown_count;
    return share / (double)(made->count - 1);
}

static size_t count_parsed_evidence(learner *l, size_t end) {
    size_t parsed = 0;
    for (size_t i = 0; i < end; i += end / EVIDENCE_SCORED + 1)
        parsed += auto_parses(l, l->positives.items[i]);
    return parsed;
}

static void keep_best_trial(learner *l, trials *made) {
    size_t best = 0;
    for (size_t t = 0; t < made->count && made->count > 1; t++) {
        auto_restore(l, COPY_FIRST_TRIAL + t);
        made->passed[t].merit +=
            MERIT_OF_RIVALS * share_of_rivals(l, made, t) +
            MERIT_OF_EVIDENCE * (double)count_parsed_evidence(l, made->evidence_count) -
            auto_model_size(l);
        best = made->passed[t].merit > made->passed[best].merit ? t : best;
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
    trials made = {.price_limit = INFINITY, .evidence_count = l->positives.count};
    auto_find_keywords_in(l, w);
    if (!l->model->slots[ROOT_SLOT].site.example.size)
        found_root(l, w);
    if (auto_count(&l->attempts, word_hash(w)) <= 1 && auto_widen_gap(l, w))
        return true;
    byteset tight = auto_find_tight_places(l, w);
    auto_find_placements(l, w, l->model->layout.common ? &tight : NULL, &placements);
    auto_save(l, COPY_BEFORE_TRIALS);
    for (size_t i = 0; i < placements.count && auto_may_grow(l); i++) {
        placement at = placements.items[i];
        bool is_last_resort = at.slot == ROOT_SLOT && !made.count;
        bool is_wanted = i < PLACEMENTS_CONSIDERED && made.count < MAX_TRIALS &&
                         made.tried_count - made.count < MAX_FAILED_TRIALS;
        if ((is_wanted || is_last_resort) && made.tried_count < COUNT_OF(made.tried) &&
            is_worth_trying(l, w, &made, at))
            run_trial(l, w, &made, at);
    }
    if (made.count)
        keep_best_trial(l, &made);
    return made.count;
}

/* A large model is checked against a different share of the negatives each time. */
static void repair_for_some_negatives(learner *l) {
    size_t step = l->negatives.count / NEGATIVES_CHECKED + 1;
    for (size_t i = l->explanations % step; i < l->negatives.count && !auto_stopped(l); i += step)
        auto_repair(l, l->negatives.items[i]);
    auto_clean(l);
}

void auto_settle(learner *l) {
    auto_generalise(l);
    auto_repair_all(l, &l->faults);
    repair_for_some_negatives(l);
    auto_prune(l);
    auto_checkpoint(l);
}

static bool explain_anew(learner *l, word w) {
    uint64_t key = word_hash(w);
    if (w.size > SHORT_WORD || auto_count(&l->attempts, key) >= MAX_ATTEMPTS || !auto_may_grow(l))
        return false;
    auto_count_up(l, &l->attempts, key, 1);
    auto_add_evidence(l, w);
    if (auto_count(&l->attempts, key) == 1)
        auto_check(l, VEC_PUSH(l->job, l->kernels, auto_keep(l, w)));
    bool explained = auto_explain(l, w);
    l->explanations++;
    if (explained)
        auto_settle(l);
    return explained;
}

/* What a repair has lost is cheaper to find here than by shrinking a long word again. */
static void restore_kernels(learner *l) {
    for (size_t i = 0; i < l->kernels.count && l->repairs != l->repairs_made_up_for; i++)
        if (!auto_parses(l, l->kernels.items[i]) && auto_ask(l, l->kernels.items[i]))
            explain_anew(l, l->kernels.items[i]);
    l->repairs_made_up_for = l->repairs;
}

bool auto_cover(learner *l, word w) {
    AUTO_FREE word_list trail = {0};
    size_t failures = 0;
    auto_check(l, VEC_PUSH(l->job, trail, w));
    for (size_t steps = 0; steps < STEPS_PER_WORD && failures < FAILURES_PER_WORD; steps++) {
        restore_kernels(l);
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
        if (!auto_ask(l, missed.items[i]) || (!auto_cover(l, missed.items[i]) && auto_may_grow(l)))
            auto_count_up(l, &l->attempts, word_hash(missed.items[i]), MAX_ATTEMPTS);
}
