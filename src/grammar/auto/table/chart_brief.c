/* The algorithm of chart.c, with a set of places in one machine word. Nearly all parses are of such
 * words, and they are most of the learner's own time. */
#include "grammar/auto/table/chart_state.h"

#define MASK_EACH(place, mask)                                                                     \
    for (uint64_t left_ = (mask), place; left_ && (place = __builtin_ctzll(left_), true);          \
         left_ &= left_ - 1)

typedef struct {
    chart *table;
    uint64_t at[BYTESET_SIZE];       /* where each letter is */
    uint64_t blanks[GAP_BLANKS + 1]; /* where the blanks of each kind of gap are */
    uint64_t fused, comments;        /* where letters fuse, and where comments begin */
    uint64_t comment_ends[BRIEF_WORD];
    uint64_t *row; /* of the place being worked on */
    uint64_t *fresh;
    size_t waiting_count;
} brief_parse;

void auto_chart_compile_steps(chart *table, size_t number, size_t *used) {
    const rule *source = &table->grammar->rules[number];
    compiled_rule *target = &table->rules[number];
    target->first_step = *used;
    for (size_t k = 0; k < source->item_count; k++) {
        const item *part = &source->items[k];
        word text =
            item_is_slot(*part) ? (word){source->site.example.at, k > 0} : item_text(source, k);
        /* A rule with too many steps cannot match, and fails before the last that is kept. */
        for (size_t i = 0; i < text.size && target->step_count <= BRIEF_WORD; i++)
            table->steps[*used + target->step_count++] =
                (chart_step){item_is_slot(*part) ? table->class_of[part->slot] : NO_SLOT,
                             text.at[i], part->caseless ? other_case(text.at[i]) : text.at[i],
                             k && !i ? &part->before : NULL};
    }
    *used += target->step_count;
}

static uint64_t after_gap_piece(const brief_parse *state, uint8_t allowed, uint64_t starts) {
    uint64_t ends = (starts & state->blanks[allowed & GAP_BLANKS]) << 1;
    MASK_EACH(from, allowed & GAP_COMMENT ? starts & state->comments : 0)
    ends |= state->comment_ends[from];
    return ends;
}

static uint64_t after_gap(const brief_parse *state, gap kind, uint64_t starts) {
    if (kind.apart)
        starts &= ~state->fused;
    uint64_t ends = kind.required ? 0 : starts;
    while ((starts = after_gap_piece(state, kind.allowed, starts) & ~ends))
        ends |= starts;
    return ends;
}

static uint64_t after_class(const chart *table, size_t class, uint64_t starts) {
    uint64_t ends = 0;
    MASK_EACH(from, starts)
    ends |= table->brief.items[from * table->class_count + class];
    return ends;
}

static uint64_t after_steps(const brief_parse *state, size_t number, uint64_t reached) {
    const chart *table = state->table;
    const chart_step *step = table->steps + table->rules[number].first_step;
    for (const chart_step *end = step + table->rules[number].step_count; step < end && reached;
         step++) {
        if (step->before && step->before->allowed)
            reached = after_gap(state, *step->before, reached);
        reached = step->class != NO_SLOT
                      ? after_class(table, step->class, reached)
                      : (reached & (state->at[step->letter] | state->at[step->other_letter])) << 1;
    }
    return reached;
}

static void complete(brief_parse *state, size_t number, uint64_t ends) {
    chart *table = state->table;
    if (!ends || number == table->muted)
        return;
    const uint16_t *class = table->memberships + table->rules[number].first_class;
    for (const uint16_t *end = class + table->rules[number].class_count; class < end; class ++) {
        uint64_t added = ends & ~state->row[*class];
        state->row[*class] |= added;
        if (!added || table->by_class[*class] == NO_RULE)
            continue;
        if (!state->fresh[*class])
            table->waiting[state->waiting_count++] = *class;
        state->fresh[*class] |= added;
    }
}

static uint64_t token_ends(const chart *table, size_t number, size_t from) {
    const token_shape *pattern = &table->grammar->rules[number].token;
    if (!byteset_has(&pattern->first, table->input.at[from]))
        return 0;
    size_t last = MIN(table->run_end[number], from + pattern->most);
    uint64_t ends = bits_low(last + 1) & ~bits_low(from + pattern->least);
    if (byteset_is_empty(pattern->excluded))
        return ends;
    BYTESET_EACH (k, &pattern->excluded) {
        word text = table->keywords->entries[k].text;
        if (from + text.size <= last &&
            (table->keywords->caseless
                 ? word_has_at_in_any_case(table->input, from, text)
                 : text.at[0] == table->input.at[from] && word_has_at(table->input, from, text)))
            ends &= ~(UINT64_C(1) << (from + text.size));
    }
    return ends;
}

static void fill_place(brief_parse *state, size_t from) {
    chart *table = state->table;
    uint8_t letter = table->input.at[from];
    state->row = table->brief.items + from * table->class_count;
    for (size_t r = table->tokens; r != NO_RULE; r = table->rules[r].next) {
        complete(state, r, token_ends(table, r, from));
        if (!byteset_has(&table->grammar->rules[r].token.rest, letter))
            table->run_end[r] = from;
    }
    for (size_t r = table->by_letter[chart_folded(letter)]; r != NO_RULE; r = table->rules[r].next)
        if (chart_is_possible(table, r))
            complete(state, r, after_steps(state, r, UINT64_C(1) << from));
    while (state->waiting_count) {
        size_t class = table->waiting[--state->waiting_count];
        uint64_t handed = state->fresh[class];
        state->fresh[class] = 0;
        for (size_t r = table->by_class[class]; r != NO_RULE; r = table->rules[r].next)
            if (chart_is_possible(table, r))
                complete(state, r, after_steps(state, r, handed));
    }
}

static void find_gaps(brief_parse *state) {
    const layout *spacing = &state->table->grammar->layout;
    word input = state->table->input;
    state->blanks[0] = state->fused = state->comments = 0;
    for (unsigned allowed = 1; allowed <= GAP_BLANKS; allowed++)
        state->blanks[allowed] =
            state->blanks[allowed & (allowed - 1)] | state->at[gap_letter(allowed)];
    for (size_t from = 0; from < input.size && spacing->common; from++) {
        state->fused |= (uint64_t)layout_fuses_at(spacing, input, from) << from;
        state->comment_ends[from] = 0;
        for (size_t c = 0; c < spacing->comment_count; c++)
            if (input.at[from] == spacing->comments[c].open.at[0])
                state->comment_ends[from] |=
                    UINT64_C(1) << auto_comment_end(&spacing->comments[c], input, from) &
                    ~UINT64_C(1);
        state->comments |= (uint64_t)(state->comment_ends[from] != 0) << from;
    }
}

bool auto_chart_parse_brief(chart *table) {
    const model *grammar = table->grammar;
    word input = table->input;
    uint64_t fresh[MAX_SLOTS];
    brief_parse state = {.table = table, .fresh = fresh};
    memset(fresh, 0, table->class_count * sizeof *fresh);
    for (size_t from = 0; from < input.size; from++)
        state.at[input.at[from]] |= UINT64_C(1) << from;
    find_gaps(&state);
    for (size_t r = table->tokens; r != NO_RULE; r = table->rules[r].next)
        table->run_end[r] = input.size;
    for (size_t from = input.size; from-- > 0;)
        fill_place(&state, from);
    uint64_t starts = after_gap(&state, grammar->lead, 1);
    uint64_t ends =
        after_gap(&state, grammar->trail, after_class(table, table->class_of[ROOT_SLOT], starts));
    return (ends | (grammar->has_empty_word ? starts : 0)) >> input.size & 1;
}
