/* FIRST and FOLLOW sets, and from them what each step does on each bucket. */
#include "grammar/parse/tables.h"

typedef struct {
    bucket_set first, follow;
    bucket_set single; /* exact buckets that some line reads as its only token */
    bucket_set longer; /* those with which the other lines begin */
    bool may_be_empty;
    bool surely_empty; /* whatever the input around it */
} slot_facts;

typedef struct {
    educe_job *job;
    parse_tables *tables;
    slot_facts *slots;
    bucket_set *classes;
} analyser;

static void analyser_release(analyser *work) {
    free(work->slots);
    free(work->classes);
}

/* Returns whether the set grew. */
static bool unite(bucket_set *set, bucket_set added) {
    bool grows = !bits_subset(added.words, set->words, COUNT_OF(added.words));
    for (size_t i = 0; i < COUNT_OF(added.words); i++)
        set->words[i] |= added.words[i];
    return grows;
}

static bool is_call(const parse_step *step) {
    return step->kind == STEP_CALL || step->kind == STEP_VARIABLE;
}

static bucket_set class_buckets(grammar_class set) {
    bucket_set buckets = {0};
    for (size_t i = 0; i < set.count; i++) {
        uint32_t last = MIN(set.ranges[i].last, set.ranges[i].first + BUCKET_COUNT);
        for (uint32_t token = set.ranges[i].first; token <= last; token++)
            bits_set(buckets.words, bucket_of(token));
    }
    return buckets;
}

static mark_kind mark_kind_of(const analyser *work, const parse_step *step) {
    return mark_of(&work->tables->grammar->letters.lenses, step->value)->kind;
}

static bool is_field(const analyser *work, const parse_step *step) {
    return step->kind == STEP_MARK && mark_kind_of(work, step) > MARK_CLOSE &&
           mark_kind_of(work, step) != MARK_DROP;
}

static bool is_number(const analyser *work, const parse_step *step) {
    return is_field(work, step) && mark_kind_of(work, step) <= MARK_CHECKSUM;
}

static bucket_set first_of(const analyser *work, const parse_step *step) {
    bucket_set first = {0};
    if (is_field(work, step))
        first = class_buckets((grammar_class){&(grammar_range){0, BUCKET_COUNT}, 1});
    else if (step->kind == STEP_TOKEN)
        bits_set(first.words, bucket_of(step->value));
    else if (step->kind == STEP_CLASS)
        first = work->classes[step->value];
    else if (is_call(step))
        first = work->slots[step->value].first;
    return first;
}

static bool may_be_empty(const analyser *work, const parse_step *step) {
    return step->optional || step->kind == STEP_BOUNDARY ||
           (step->kind == STEP_MARK && !is_number(work, step)) ||
           (is_call(step) && work->slots[step->value].may_be_empty);
}

static bool surely_empty(const analyser *work, const parse_step *step) {
    return step->optional || (step->kind == STEP_CALL && !work->tables->for_trees &&
                              work->slots[step->value].surely_empty);
}

/* Returns whether the facts of the line's slot changed. */
static bool update_first(analyser *work, const parse_line *line) {
    const parse_step *steps = work->tables->steps.items;
    slot_facts *slot = &work->slots[line->slot];
    bool changed = false, is_sure = line->rule_lines == 1, is_single = false;
    uint32_t at = line->first_step;
    if (is_sure && line->end_step == at + 1 && !steps[at].optional)
        is_single = steps[at].kind <= STEP_CLASS;
    for (; at < line->end_step; at++) {
        changed |= unite(&slot->first, first_of(work, &steps[at]));
        unite(is_single ? &slot->single : &slot->longer, first_of(work, &steps[at]));
        is_sure &= surely_empty(work, &steps[at]);
        if (!may_be_empty(work, &steps[at]))
            return changed;
    }
    changed |= !slot->may_be_empty || (is_sure && !slot->surely_empty);
    slot->may_be_empty = true;
    slot->surely_empty |= is_sure;
    return changed;
}

static educe_status find_first(analyser *work) {
    const parse_tables *tables = work->tables;
    AUTO(digraph_release) digraph users = {0};
    for (uint32_t i = 0; i < tables->lines.count; i++)
        for (size_t at = tables->lines.items[i].first_step; at < tables->lines.items[i].end_step;
             at++)
            if (is_call(&tables->steps.items[at]))
                TRY(digraph_add(work->job, &users, tables->steps.items[at].value, i));
    TRY(digraph_finish(work->job, &users, tables->slots.count));
    AUTO(worklist_release) worklist lines = {0};
    TRY(worklist_fill(work->job, &lines, tables->lines.count));
    for (uint32_t line; worklist_pop(&lines, &line);)
        if (update_first(work, &tables->lines.items[line]))
            DIGRAPH_EACH (&users, tables->lines.items[line].slot, user)
                worklist_push(&lines, user);
    return EDUCE_OK;
}

/* Turns what may follow a step into what may come at it. */
static void step_back(const analyser *work, const parse_step *step, bucket_set *coming) {
    if (!may_be_empty(work, step))
        *coming = (bucket_set){0};
    unite(coming, first_of(work, step));
}

static educe_status find_follow(analyser *work) {
    const parse_tables *tables = work->tables;
    AUTO(worklist_release) worklist lines = {0};
    TRY(worklist_fill(work->job, &lines, tables->lines.count));
    bits_set(work->slots[0].follow.words, BUCKET_END);
    for (uint32_t next; worklist_pop(&lines, &next);) {
        const parse_line *line = &tables->lines.items[next];
        bucket_set coming = work->slots[line->slot].follow;
        for (uint32_t at = line->end_step; at-- > line->first_step;) {
            const parse_step *step = &tables->steps.items[at];
            if (step->loops)
                unite(&coming, first_of(work, step));
            if (is_call(step) && unite(&work->slots[step->value].follow, coming))
                DIGRAPH_EACH (&tables->lines_of, step->value, callee)
                    worklist_push(&lines, callee);
            step_back(work, step, &coming);
        }
    }
    return EDUCE_OK;
}

typedef struct {
    bucket_set shift, perform, pass;
} action_sets;

static action_sets actions_of(const analyser *work, const parse_step *step, bucket_set after) {
    action_sets sets = {.perform = first_of(work, step)};
    const slot_facts *callee = step->kind == STEP_CALL ? &work->slots[step->value] : NULL;
    for (size_t i = 0; i < EXACT_BUCKETS / 64; i++) {
        if (step->kind <= STEP_CLASS)
            sets.shift.words[i] = sets.perform.words[i];
        else if (callee && !callee->may_be_empty && !work->tables->for_trees)
            sets.shift.words[i] = callee->single.words[i] & ~callee->longer.words[i];
        sets.perform.words[i] &= ~sets.shift.words[i];
    }
    bits_set(after.words, BUCKET_ANY);
    bits_set(sets.perform.words, BUCKET_ANY);
    if (surely_empty(work, step))
        sets.pass = after;
    if (step->kind == STEP_MARK && step->optional)
        memset(&sets.perform, UINT8_MAX, sizeof sets.perform);
    else if (step->kind >= STEP_END || (may_be_empty(work, step) && !surely_empty(work, step)))
        unite(&sets.perform, after);
    return sets;
}

/* Steps with equal sets share a row. */
static educe_status set_actions(analyser *work, parse_step *step, action_sets sets) {
    parse_tables *tables = work->tables;
    uint32_t row = 0;
    TRY(intern(work->job, &tables->action_keys, &sets, sizeof sets, &row));
    if (row == tables->action_rows.count) {
        uint8_t *actions = NULL;
        TRY(ARENA_ALLOCATE(work->job, &tables->grammar->pool, actions, BUCKET_COUNT));
        for (size_t i = 0; i < BUCKET_COUNT; i++)
            actions[i] = bits_get(sets.shift.words, i) * ACTION_SHIFT |
                         bits_get(sets.perform.words, i) * ACTION_PERFORM |
                         bits_get(sets.pass.words, i) * ACTION_PASS;
        TRY(VEC_PUSH(work->job, tables->action_rows, actions));
    }
    step->actions = tables->action_rows.items[row];
    return EDUCE_OK;
}

educe_status parse_tables_look_ahead(educe_job *job, parse_tables *tables) {
    AUTO(analyser_release) analyser work = {.job = job, .tables = tables};
    const educe_grammar *grammar = tables->grammar;
    TRY(ALLOCATE(job, work.slots, tables->slots.count));
    TRY(ALLOCATE(job, work.classes, grammar->classes.keys.count + 1));
    for (uint32_t i = 0; i < grammar->classes.keys.count; i++)
        work.classes[i] = class_buckets(grammar_class_of(grammar, i));
    TRY(find_first(&work));
    TRY(find_follow(&work));
    for (size_t i = 0; i < tables->lines.count; i++) {
        const parse_line *line = &tables->lines.items[i];
        bucket_set coming = work.slots[line->slot].follow;
        for (uint32_t at = line->end_step + 1; at-- > line->first_step;) {
            parse_step *step = &tables->steps.items[at];
            TRY(set_actions(&work, step, actions_of(&work, step, coming)));
            if (at < line->end_step)
                step_back(&work, step, &coming);
        }
    }
    return EDUCE_OK;
}
