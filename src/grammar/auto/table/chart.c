/* An inside table, filled from the last place to the first. Slots that allow the same rules form
 * one class. At each place, the rules that begin with a literal or are tokens go first, and then
 * each new end of a class is handed to the rules that begin with that class, until none is new.
 * All other items start further right, where the table is complete. */
#include "grammar/auto/table/chart_state.h"

#define PLACES_EACH(place, set, base)                                                              \
    for (size_t word_ = 0, place; word_ < (set)->count; word_++)                                   \
        for (uint64_t left_ = (set)->bits[word_];                                                  \
             left_ && (place = 64 * ((base) + word_) + __builtin_ctzll(left_), true);              \
             left_ &= left_ - 1)

static void places_extend(places *set, size_t count) {
    while (set->count < count)
        set->bits[set->count++] = 0;
}

static void places_add(places *set, size_t base, size_t place) {
    places_extend(set, place / 64 - base + 1);
    bits_set(set->bits, place - 64 * base);
}

static bool places_have(const places *set, size_t base, size_t place) {
    return place / 64 - base < set->count && bits_get(set->bits, place - 64 * base);
}

static places stored_ends(const chart *table, size_t class, size_t from) {
    if (table->input.size <= BRIEF_WORD) {
        uint64_t *ends = &table->brief.items[from * table->class_count + class];
        return (places){ends, *ends != 0};
    }
    uint32_t at = table->index.items[from * table->class_count + class];
    return at ? (places){table->pool.items + at + 1, table->pool.items[at]} : (places){0};
}

/* A summary of the letters of a word that ignores case. */
static uint64_t letter_mask(word w) {
    uint64_t mask = 0;
    for (size_t i = 0; i < w.size; i++)
        mask |= UINT64_C(1) << (w.at[i] >= '@' ? w.at[i] % 32 : w.at[i] % 32 + 32);
    return mask;
}

static void find_classes(chart *table) {
    const model *grammar = table->grammar;
    table->class_count = 0;
    for (size_t s = 0; s < grammar->slot_count; s++) {
        const slot *row = &grammar->slots[s];
        if (!row->alive)
            continue;
        rule_set rules = table->awake ? rules_or(row->allowed, row->dormant) : row->allowed;
        size_t class = 0;
        while (class < table->class_count && !rules_equal(&table->class_rules[class], &rules))
            class ++;
        if (class == table->class_count) {
            table->class_rules[table->class_count++] = rules;
            table->by_class[class] = NO_RULE;
        }
        table->class_of[s] = class;
    }
}

static void compile(chart *table) {
    const model *grammar = table->grammar;
    find_classes(table);
    memset(table->by_letter, 0xff, sizeof table->by_letter);
    table->tokens = NO_RULE;
    size_t used = 0, steps = 0;
    for (size_t r = 0; r < grammar->rule_count; r++) {
        const rule *source = &grammar->rules[r];
        if (!source->alive)
            continue;
        compiled_rule *target = &table->rules[r];
        *target = (compiled_rule){.first_class = used};
        for (size_t class = 0; class < table->class_count; class ++)
            if (rules_have(&table->class_rules[class], r))
                table->memberships[used + target->class_count++] = class;
        used += target->class_count;
        for (size_t k = 0; k < source->item_count; k++)
            if (!item_is_slot(source->items[k]))
                target->letters |= letter_mask(item_text(source, k));
        auto_chart_compile_steps(table, r, &steps);
        uint16_t *head = source->is_token ? &table->tokens
                         : item_is_slot(source->items[0])
                             ? &table->by_class[table->class_of[source->items[0].slot]]
                             : &table->by_letter[chart_folded(item_text(source, 0).at[0])];
        target->next = *head;
        *head = r;
    }
    table->compiled = true;
}

static void add_gap_ends(const chart *table, gap kind, size_t base, size_t from, places *ends) {
    const layout *spacing = &table->grammar->layout;
    if (from == table->input.size)
        return;
    if (kind.allowed & gap_bit(table->input.at[from]))
        places_add(ends, base, from + 1);
    for (size_t c = 0; c < spacing->comment_count && (kind.allowed & GAP_COMMENT); c++) {
        size_t end = auto_comment_end(&spacing->comments[c], table->input, from);
        if (end)
            places_add(ends, base, end);
    }
}

static void step_gap(const chart *table, gap kind, size_t base, const places *starts,
                     places *ends) {
    ends->count = 0;
    PLACES_EACH (from, starts, base) {
        if (kind.apart && layout_fuses_at(&table->grammar->layout, table->input, from))
            continue;
        if (kind.required)
            add_gap_ends(table, kind, base, from, ends);
        else
            places_add(ends, base, from);
    }
    for (size_t i = 0; (i = bits_next(ends->bits, i, 64 * ends->count)) < 64 * ends->count; i++)
        add_gap_ends(table, kind, base, 64 * base + i, ends);
}

static bool literal_is_at(const chart *table, word text, bool caseless, size_t from) {
    if (caseless)
        return word_has_at_in_any_case(table->input, from, text);
    return from < table->input.size && table->input.at[from] == text.at[0] &&
           (text.size == 1 || word_has_at(table->input, from, text));
}

static void step_item(const chart *table, const rule *owner, size_t index, size_t base,
                      const places *starts, places *ends) {
    item part = owner->items[index];
    ends->count = 0;
    if (!item_is_slot(part)) {
        word text = item_text(owner, index);
        PLACES_EACH (from, starts, base)
            if (literal_is_at(table, text, part.caseless, from))
                places_add(ends, base, from + text.size);
        return;
    }
    PLACES_EACH (from, starts, base) {
        places stored = stored_ends(table, table->class_of[part.slot], from);
        if (!stored.count)
            continue;
        size_t shift = from / 64 - base;
        places_extend(ends, shift + stored.count);
        for (size_t i = 0; i < stored.count; i++)
            ends->bits[shift + i] |= stored.bits[i];
    }
}

static void swap_places(places *a, places *b) {
    places kept = *a;
    *a = *b;
    *b = kept;
}

/* Moves `current` from the ends of the first item to those of the rule. */
static void finish_rule(const chart *table, const rule *owner, size_t base, places *current,
                        places *spare) {
    for (size_t k = 1; k < owner->item_count && current->count; k++) {
        if (owner->items[k].before.allowed) {
            step_gap(table, owner->items[k].before, base, current, spare);
            swap_places(current, spare);
        }
        step_item(table, owner, k, base, current, spare);
        swap_places(current, spare);
    }
}

/* `run_end` is where the letters of `rest` stop, counting from the second letter. */
static void token_ends(const chart *table, const token_shape *pattern, size_t base, size_t from,
                       size_t run_end, places *ends) {
    ends->count = 0;
    if (!byteset_has(&pattern->first, table->input.at[from]))
        return;
    size_t last = pattern->most == UNBOUNDED ? run_end : MIN(run_end, from + pattern->most);
    for (size_t end = from + pattern->least; end <= last; end = (end / 64 + 1) * 64) {
        places_add(ends, base, end);
        size_t span = MIN(last + 1 - end, 64 - end % 64);
        ends->bits[end / 64 - base] |= bits_low(span) << end % 64;
    }
    if (byteset_is_empty(pattern->excluded))
        return;
    BYTESET_EACH (k, &pattern->excluded) {
        word text = table->keywords->entries[k].text;
        if (places_have(ends, base, from + text.size) &&
            literal_is_at(table, text, table->keywords->caseless, from))
            bits_clear(ends->bits, from + text.size - 64 * base);
    }
}

/* Gives the ends in `current` to the classes of the rule. */
static void complete(chart *table, size_t number) {
    const places *ends = &table->current;
    const compiled_rule *compiled = &table->rules[number];
    for (size_t m = 0; m < compiled->class_count && ends->count && number != table->muted; m++) {
        size_t class = table->memberships[compiled->first_class + m];
        places *found = &table->found[class], *fresh = &table->fresh[class];
        if (!found->count)
            table->touched[table->touched_count++] = class;
        places_extend(found, ends->count);
        for (size_t i = 0; i < ends->count; i++) {
            uint64_t added = ends->bits[i] & ~found->bits[i];
            found->bits[i] |= added;
            if (!added || table->by_class[class] == NO_RULE)
                continue;
            if (!fresh->count)
                table->waiting[table->waiting_count++] = class;
            places_extend(fresh, i + 1);
            fresh->bits[i] |= added;
        }
    }
}

static void start_tokens_and_literals(chart *table, size_t from) {
    const rule *rules = table->grammar->rules;
    size_t base = from / 64;
    uint8_t letter = table->input.at[from];
    for (size_t r = table->tokens; r != NO_RULE; r = table->rules[r].next) {
        token_ends(table, &rules[r].token, base, from, table->run_end[r], &table->current);
        complete(table, r);
        if (!byteset_has(&rules[r].token.rest, letter))
            table->run_end[r] = from;
    }
    for (size_t r = table->by_letter[chart_folded(letter)]; r != NO_RULE;
         r = table->rules[r].next) {
        word text = item_text(&rules[r], 0);
        if (!chart_is_possible(table, r) ||
            !literal_is_at(table, text, rules[r].items[0].caseless, from))
            continue;
        table->current.count = 0;
        places_add(&table->current, base, from + text.size);
        finish_rule(table, &rules[r], base, &table->current, &table->spare);
        complete(table, r);
    }
}

static void propagate(chart *table, size_t base) {
    while (table->waiting_count) {
        size_t class = table->waiting[--table->waiting_count];
        table->handed.count = 0;
        swap_places(&table->handed, &table->fresh[class]);
        for (size_t r = table->by_class[class]; r != NO_RULE; r = table->rules[r].next) {
            if (!chart_is_possible(table, r))
                continue;
            table->current.count = table->handed.count;
            for (size_t i = 0; i < table->handed.count; i++)
                table->current.bits[i] = table->handed.bits[i];
            finish_rule(table, &table->grammar->rules[r], base, &table->current, &table->spare);
            complete(table, r);
        }
    }
}

static educe_status store_place(educe_job *job, chart *table, size_t from) {
    while (table->touched_count) {
        size_t class = table->touched[--table->touched_count];
        places *found = &table->found[class];
        TRY(VEC_RESERVE(job, table->pool, table->pool.count + 1 + found->count));
        table->index.items[from * table->class_count + class] = table->pool.count;
        table->pool.items[table->pool.count++] = found->count;
        for (size_t i = 0; i < found->count; i++)
            table->pool.items[table->pool.count++] = found->bits[i];
        found->count = 0;
    }
    return EDUCE_OK;
}

static educe_status prepare(educe_job *job, chart *table, word input) {
    size_t words = input.size / 64 + 1;
    table->index.count = 0;
    table->pool.count = 0;
    TRY(VEC_RESIZE(job, table->index, (input.size + 1) * table->class_count));
    TRY(VEC_RESIZE(job, table->pool, 1));
    TRY(VEC_RESERVE(job, table->scratch, (2 * table->class_count + 3) * words));
    uint64_t *room = table->scratch.items;
    table->current = (places){room, 0};
    table->spare = (places){room += words, 0};
    table->handed = (places){room += words, 0};
    for (size_t class = 0; class < table->class_count; class ++) {
        table->found[class] = (places){room += words, 0};
        table->fresh[class] = (places){room += words, 0};
    }
    table->touched_count = table->waiting_count = 0;
    for (size_t r = table->tokens; r != NO_RULE; r = table->rules[r].next)
        table->run_end[r] = input.size;
    return EDUCE_OK;
}

static bool root_spans_input(chart *table) {
    const model *grammar = table->grammar;
    static const rule root = {.item_count = 1, .items = {{.slot = ROOT_SLOT}}};
    places *current = &table->current, *spare = &table->spare;
    current->count = 0;
    places_add(current, 0, 0);
    step_gap(table, grammar->lead, 0, current, spare);
    if (grammar->has_empty_word && places_have(spare, 0, table->input.size))
        return true;
    step_item(table, &root, 0, 0, spare, current);
    step_gap(table, grammar->trail, 0, current, spare);
    return places_have(spare, 0, table->input.size);
}

educe_status auto_chart_parse(educe_job *job, chart *table, word input, bool *accepted) {
    if (!table->compiled)
        compile(table);
    table->input = input;
    table->input_letters = letter_mask(input);
    if (input.size <= BRIEF_WORD) {
        table->brief.count = 0;
        TRY(VEC_RESIZE(job, table->brief, (input.size + 1) * table->class_count));
        *accepted = auto_chart_parse_brief(table);
        return EDUCE_OK;
    }
    TRY(prepare(job, table, input));
    for (size_t from = input.size; from-- > 0;) {
        if (from % 256 == 255)
            TRY(job_progress(job, "parsing", input.size - from, input.size));
        start_tokens_and_literals(table, from);
        propagate(table, from / 64);
        TRY(store_place(job, table, from));
    }
    *accepted = root_spans_input(table);
    return EDUCE_OK;
}

bool auto_chart_may_use(chart *table, size_t rule_number, word input) {
    if (!table->compiled)
        compile(table);
    return !(table->rules[rule_number].letters & ~letter_mask(input));
}

static bool is_text(const chart *table, size_t class) {
    return class != table->class_of[ROOT_SLOT] &&
           auto_takes_text(table->grammar, &table->class_rules[class]);
}

size_t auto_chart_longest(const chart *table, size_t from, size_t limit) {
    size_t longest = from;
    for (size_t class = 0; class < table->class_count; class ++) {
        places stored = stored_ends(table, class, from);
        if (!stored.count || is_text(table, class))
            continue;
        PLACES_EACH (end, &stored, from / 64)
            if (end <= limit)
                longest = MAX(longest, end);
    }
    return longest;
}

bool auto_chart_is_phrase(const chart *table, size_t from, size_t to) {
    for (size_t class = 0; class < table->class_count; class ++) {
        places stored = stored_ends(table, class, from);
        if (places_have(&stored, from / 64, to))
            return true;
    }
    return false;
}

rule_set auto_chart_substitutes(const chart *table, size_t from, size_t to) {
    rule_set shared = {0};
    bool any = false;
    for (size_t class = 0; class < table->class_count; class ++) {
        places stored = stored_ends(table, class, from);
        if (!places_have(&stored, from / 64, to) || is_text(table, class))
            continue;
        shared = any ? rules_and(shared, table->class_rules[class]) : table->class_rules[class];
        any = true;
    }
    return shared;
}

static places places_in(byteset *set) {
    return (places){set->bits, COUNT_OF(set->bits)};
}

byteset auto_chart_slot_ends(const chart *table, size_t slot_number, size_t from) {
    byteset ends = {0};
    places stored = stored_ends(table, table->class_of[slot_number], from);
    for (size_t i = 0; i < stored.count; i++)
        ends.bits[from / 64 + i] = stored.bits[i];
    return ends;
}

byteset auto_chart_after_item(const chart *table, const rule *owner, size_t index, byteset starts) {
    byteset ends = {0};
    places from = places_in(&starts), to = places_in(&ends);
    step_item(table, owner, index, 0, &from, &to);
    return ends;
}

byteset auto_chart_after_gap(const chart *table, gap kind, byteset starts) {
    if (!kind.allowed)
        return starts;
    byteset ends = {0};
    places from = places_in(&starts), to = places_in(&ends);
    step_gap(table, kind, 0, &from, &to);
    return ends;
}

byteset auto_chart_rule_ends(const chart *table, size_t rule_number, size_t from) {
    const rule *source = &table->grammar->rules[rule_number];
    byteset ends = {0};
    if (from == table->input.size || !chart_is_possible(table, rule_number))
        return ends;
    if (source->is_token) {
        size_t run_end = from + 1;
        while (run_end < table->input.size &&
               byteset_has(&source->token.rest, table->input.at[run_end]))
            run_end++;
        places found = places_in(&ends);
        token_ends(table, &source->token, 0, from, run_end, &found);
        return ends;
    }
    byteset_add(&ends, from);
    for (size_t k = 0; k < source->item_count && !byteset_is_empty(ends); k++)
        ends = auto_chart_after_item(table, source, k,
                                     auto_chart_after_gap(table, source->items[k].before, ends));
    return ends;
}

void auto_chart_reset(chart *table, bool awake) {
    table->awake = awake;
    table->compiled = false;
}

void auto_chart_mute(chart *table, size_t rule_number) {
    table->muted = rule_number;
}

educe_status auto_chart_new(educe_job *job, const model *grammar, const keyword_list *keywords,
                            chart **out) {
    TRY(ALLOCATE(job, *out, 1));
    (*out)->grammar = grammar;
    (*out)->keywords = keywords;
    (*out)->muted = NO_RULE;
    return EDUCE_OK;
}

void auto_chart_free(chart *table) {
    if (!table)
        return;
    free(table->brief.items);
    free(table->index.items);
    free(table->pool.items);
    free(table->scratch.items);
    free(table);
}
