#include "grammar/export/lexer/terminals.h"

#include "base/bits.h"
#include "grammar/lower/lower.h"
#include "grammar/lower/regular.h"
#include "grammar/tidy/tidy.h"

#include <ctype.h>

/* A token with more states is taken for a phrase. SQL's names less its keywords have 2,000. */
enum {
    MOST_TOKEN_STATES = 3000
};

void terminal_list_release(terminal_list *terminals) {
    for (size_t i = 0; i < terminals->count; i++)
        fsm_release(&terminals->items[i].words);
    free(terminals->items);
}

void token_form_release(token_form *form) {
    educe_grammar_free(form->source);
    letter_kinds_release(&form->kinds);
    free(form->left_sides);
    free(form->right_sides);
    terminal_list_release(&form->terminals);
    interner_release(&form->numbers);
    educe_grammar_free(form->phrases);
    *form = (token_form){0};
}

educe_status token_form_add(educe_job *job, token_form *form, terminal model, const fsm *words,
                            uint32_t *number) {
    AUTO(fsm_release) fsm reduced = {0};
    AUTO_FREE vec_u32 key = {0};
    *number = GRAMMAR_NONE;
    TRY(fsm_reduce(job, words, NULL, &reduced, NULL));
    if (!reduced.states.count)
        return EDUCE_OK;
    uint32_t head[] = {model.is_skip,    model.is_last,   model.is_inner,      model.is_cut,
                       model.first_side, model.last_side, reduced.states.count};
    TRY(VEC_APPEND(job, key, head, COUNT_OF(head)));
    TRY(VEC_APPEND(job, key, reduced.states.items,
                   reduced.states.count * sizeof(fsm_state) / sizeof *head));
    TRY(VEC_APPEND(job, key, reduced.edges.items,
                   reduced.edges.count * sizeof(fsm_edge) / sizeof *head));
    TRY(intern(job, &form->numbers, key.items, key.count * sizeof *key.items, number));
    if (*number < form->terminals.count)
        return EDUCE_OK;
    model.words = reduced;
    TRY(VEC_PUSH(job, form->terminals, model));
    reduced = (fsm){0};
    return EDUCE_OK;
}

educe_status token_form_letters(educe_job *job, const token_form *form, const uint32_t *kinds,
                                size_t count, grammar_item *item) {
    AUTO_FREE VEC(grammar_range) ranges = {0};
    for (size_t i = 0; i < form->kinds.ranges.count; i++) {
        const kind_range *range = &form->kinds.ranges.items[i];
        if (bsearch(&range->kind, kinds, count, sizeof *kinds, compare_u32))
            TRY(VEC_PUSH(job, ranges, range->letters));
    }
    return grammar_add_letters(job, form->source, ranges.items, ranges.count, item);
}

/* `fits` is false if there are too many. */
static educe_status find_sides(educe_job *job, token_form *form, bool is_left, bool *fits) {
    const vec_u32 *examples = &form->kinds.examples;
    uint8_t **sides = is_left ? &form->left_sides : &form->right_sides;
    size_t count = form->source->layout.apart.count ? examples->count : 0;
    size_t size = (bits_words(count) + 1) * sizeof(uint64_t);
    AUTO(interner_release) interner rows = {0};
    AUTO_FREE uint64_t *row = NULL;
    uint32_t side = 0;
    TRY(ALLOCATE(job, *sides, examples->count + 1));
    TRY(ALLOCATE(job, row, bits_words(count) + 1));
    TRY(intern(job, &rows, row, size, &side));
    for (size_t kind = 0; kind < count && *fits; kind++) {
        memset(row, 0, size);
        for (size_t other = 0; other < count; other++)
            if (grammar_letters_touch(form->source, examples->items[is_left ? kind : other],
                                      examples->items[is_left ? other : kind]))
                bits_set(row, other);
        TRY(intern(job, &rows, row, size, &side));
        (*sides)[kind] = side;
        *fits = side < MOST_SIDES;
        /* The right sides are found first. */
        for (size_t other = 0; other < count && is_left && *fits; other++)
            form->touches[side] |= (uint64_t)bits_get(row, other) << form->right_sides[other];
        TRY(job_check(job));
    }
    return EDUCE_OK;
}

typedef struct {
    educe_job *job;
    token_form *form;
    bool has_layout, glues_end;
    bool fits;           /* the layout can be kept apart from the phrases */
    grammar_item *calls; /* by nonterminal: what stands for it in a phrase, once it is seen */
    bool *is_seen;
    vec_u32 pending;  /* phrases whose rules are still to be copied */
    uint32_t nothing; /* a phrase without rules */
} divider;

static void divider_release(divider *work) {
    free(work->calls);
    free(work->is_seen);
    free(work->pending.items);
}

static educe_status add_letter_edges(const divider *work, fsm *words, grammar_class letters,
                                     uint32_t target) {
    const vec_u32 *examples = &work->form->kinds.examples;
    for (uint32_t kind = 0; kind < examples->count; kind++)
        if (grammar_class_has(letters, examples->items[kind]))
            TRY(fsm_add_edge(work->job, words, kind, target));
    return EDUCE_OK;
}

/* State 0 is a copy of state 1 that does not accept. It stays empty if the token is not regular. */
static educe_status read_token(const divider *work, uint32_t token, fsm *words) {
    const educe_grammar *source = work->form->source;
    const vec_u32 *examples = &work->form->kinds.examples;
    AUTO(regular_pair_release) regular_pair pair = {0};
    bool is_regular = false;
    educe_status status =
        regular_pair_begin(work->job, &pair, (const educe_grammar *[]){source, source},
                           (uint32_t[]){token, token}, &is_regular);
    for (size_t i = 0; status == EDUCE_OK && is_regular && i < pair.states.count; i++) {
        status = regular_pair_expand(work->job, &pair, i);
        is_regular = pair.states.count <= MOST_TOKEN_STATES;
    }
    if (status != EDUCE_OK || !is_regular)
        return status == EDUCE_LIMIT ? EDUCE_OK : status;
    for (size_t i = 0; i <= pair.states.count; i++) {
        regular_state state = pair.states.items[i ? i - 1 : 0];
        TRY(fsm_add_state(work->job, words, i && state.accepted));
        for (uint32_t kind = 0; kind < examples->count; kind++) {
            for (size_t k = state.first_edge; k < state.first_edge + state.edge_count; k++) {
                regular_edge edge = pair.edges.items[k];
                if (grammar_class_has((grammar_class){&edge.letters, 1}, examples->items[kind]))
                    TRY(fsm_add_edge(work->job, words, kind, edge.target + 1));
            }
        }
    }
    return EDUCE_OK;
}

static educe_status add_terminal(divider *work, const char *name, const fsm *words,
                                 grammar_item *item) {
    uint32_t number = 0;
    TRY(token_form_add(work->job, work->form, (terminal){.name = name}, words, &number));
    *item = number == GRAMMAR_NONE ? item_call(work->nothing, REPEAT_ONCE) : item_token(number);
    return EDUCE_OK;
}

static educe_status see_nonterminal(divider *work, uint32_t number) {
    if (work->is_seen[number])
        return EDUCE_OK;
    work->is_seen[number] = true;
    grammar_nonterminal own = work->form->source->nonterminals.items[number];
    AUTO(fsm_release) fsm words = {0};
    if (own.lexical)
        TRY(read_token(work, number, &words));
    if (words.states.count) {
        TRY(add_terminal(work, own.name, &words, &work->calls[number]));
        work->calls[number].repeat = fsm_label(&words, 1) ? REPEAT_OPTIONAL : REPEAT_ONCE;
        return EDUCE_OK;
    }
    work->fits &= !(own.lexical && work->has_layout);
    work->calls[number] = item_call(number, REPEAT_ONCE);
    work->form->phrases->nonterminals.items[number].name = own.name;
    return VEC_PUSH(work->job, work->pending, number);
}

/* A literal or a class. Without a layout, a run of it is one terminal too. */
static educe_status add_letters(divider *work, const grammar_item *items, size_t count,
                                grammar_item *item) {
    AUTO(fsm_release) fsm words = {0};
    bool is_run = items->repeat & REPEAT_PLUS && !work->has_layout;
    for (size_t i = 0; i <= count; i++) {
        TRY(fsm_add_state(work->job, &words, i == count));
        if (i < count || is_run)
            TRY(add_letter_edges(work, &words,
                                 grammar_item_letters(work->form->source, items[MIN(i, count - 1)],
                                                      &(grammar_range){0}),
                                 MIN(i + 1, count)));
    }
    TRY(add_terminal(work, NULL, &words, item));
    item->repeat = is_run ? items->repeat & REPEAT_OPTIONAL : items->repeat;
    return EDUCE_OK;
}

/* How many items from `from` on make one terminal. Where there are gaps, glue says so. */
static size_t literal_size(const divider *work, const grammar_rule *rule, size_t from) {
    size_t end = from;
    for (; end < rule->item_count; end++) {
        grammar_item item = rule->items[end];
        bool is_letter =
            item.kind == ITEM_TOKEN || grammar_caseless_letter(work->form->source, item);
        if (!is_letter || item.repeat || (end > from && work->has_layout && !item.glued))
            break;
    }
    return MAX(end - from, 1);
}

/* `%glue end` fits if the start's rules end in an optional token, such as a comment that lacks its
 * line end. Without that token, the gap before it is the usual one at the end. */
static educe_status add_last(divider *work, const grammar_rule *rule, grammar_item *item) {
    const grammar_nonterminal *all = work->form->source->nonterminals.items;
    AUTO(fsm_release) fsm words = {0};
    if (rule->item_count > 1 && item->kind == ITEM_CALL && item->repeat == REPEAT_OPTIONAL &&
        all[item->value].lexical)
        TRY(read_token(work, item->value, &words));
    terminal model = {.name = words.states.count ? all[item->value].name : NULL, .is_last = true};
    item->kind = ITEM_TOKEN;
    TRY(token_form_add(work->job, work->form, model, &words, &item->value));
    work->fits &= item->value != GRAMMAR_NONE;
    return EDUCE_OK;
}

static educe_status copy_rule(divider *work, const grammar_rule *rule) {
    AUTO_FREE grammar_items items = {0};
    bool has_last = work->glues_end && rule->head == work->form->source->start;
    work->fits &=
        !has_last || (rule->item_count && rule->items[rule->item_count - 1].kind == ITEM_CALL);
    for (size_t at = 0, size; at < rule->item_count; at += size) {
        grammar_item item = rule->items[at];
        size = literal_size(work, rule, at);
        if (has_last && at + 1 == rule->item_count) {
            TRY(add_last(work, rule, &item));
        } else if (item.kind == ITEM_CALL) {
            work->fits &= !(work->glues_end && item.value == work->form->source->start);
            TRY(see_nonterminal(work, item.value));
            item = work->calls[item.value];
            item.repeat |= rule->items[at].repeat;
        } else {
            TRY(add_letters(work, rule->items + at, size, &item));
        }
        TRY(VEC_PUSH(work->job, items, item));
    }
    return grammar_add_sequence(work->job, work->form->phrases, rule->head, items.items,
                                items.count);
}

static bool is_plain_letter(const token_form *form, const fsm *skips, uint32_t kind) {
    uint32_t target = fsm_step(skips, 0, kind);
    return target != FSM_NONE && fsm_label(skips, target) && !form->left_sides[kind] &&
           !form->right_sides[kind];
}

/* Whether the skips that begin with such a letter have no others, and so add nothing to a gap. */
static educe_status has_blanks(const divider *work, const fsm *skips, bool *found) {
    AUTO_FREE vec_u32 reached = {0};
    AUTO_FREE bool *is_reached = NULL;
    TRY(ALLOCATE(work->job, is_reached, skips->states.count));
    TRY(VEC_PUSH(work->job, reached, 0));
    *found = true;
    for (size_t i = 0; i < reached.count; i++) {
        FSM_EACH (skips, reached.items[i], edge) {
            bool is_plain = is_plain_letter(work->form, skips, edge->symbol);
            *found &= is_plain || !i;
            if (is_plain && !is_reached[edge->target])
                TRY(VEC_PUSH(work->job, reached, edge->target));
            is_reached[edge->target] |= is_plain;
        }
    }
    return EDUCE_OK;
}

/* Single blanks are one terminal, and all other skips another. */
static educe_status add_skips(divider *work) {
    AUTO(fsm_release) fsm skips = {0};
    AUTO(fsm_release) fsm blanks = {0};
    AUTO(fsm_release) fsm others = {0};
    bool is_parted = false;
    TRY(read_token(work, work->form->source->layout.skip, &skips));
    work->fits &= skips.states.count > 0;
    if (!work->fits)
        return EDUCE_OK;
    TRY(has_blanks(work, &skips, &is_parted));
    TRY(fsm_add_state(work->job, &blanks, 0));
    for (size_t state = 0; state < skips.states.count; state++) {
        TRY(fsm_add_state(work->job, &others, fsm_label(&skips, state)));
        FSM_EACH (&skips, state, edge) {
            if (!state && is_parted && is_plain_letter(work->form, &skips, edge->symbol))
                TRY(fsm_add_edge(work->job, &blanks, edge->symbol, 1));
            else
                TRY(fsm_add_edge(work->job, &others, edge->symbol, edge->target));
        }
    }
    TRY(fsm_add_state(work->job, &blanks, 1));
    TRY(token_form_add(work->job, work->form,
                       (terminal){.name = "SPACE", .is_skip = true, .is_blank = true}, &blanks,
                       &(uint32_t){0}));
    return token_form_add(work->job, work->form,
                          (terminal){.name = is_parted ? "COMMENT" : "SKIP", .is_skip = true},
                          &others, &(uint32_t){0});
}

static educe_status copy_phrases(divider *work) {
    educe_job *job = work->job;
    token_form *form = work->form;
    const educe_grammar *source = form->source;
    AUTO(grammar_index_release) grammar_index index = {0};
    TRY(grammar_index_rules(job, source, &index));
    TRY(ALLOCATE(job, work->calls, source->nonterminals.count));
    TRY(ALLOCATE(job, work->is_seen, source->nonterminals.count));
    TRY(grammar_new(job, &(alphabet){.unit = EDUCE_GRAMMAR_WORD}, &form->phrases));
    for (size_t i = 0; i <= source->nonterminals.count; i++)
        TRY(grammar_add_group(job, form->phrases, false, &work->nothing));
    TRY(see_nonterminal(work, source->start));
    form->phrases->start = source->start;
    work->fits &= work->pending.count || !work->glues_end;
    if (!work->pending.count)
        TRY(grammar_add_sequence(job, form->phrases, source->start, &work->calls[source->start],
                                 1));
    for (size_t next = 0; next < work->pending.count && work->fits; next++) {
        uint32_t head = work->pending.items[next];
        for (size_t i = index.first[head]; i < index.first[head + 1]; i++)
            TRY(copy_rule(work, &source->rules.items[index.rules[i]]));
    }
    if (!work->fits)
        return EDUCE_OK;
    AUTO(grammar_release) educe_grammar *untidy = TAKE(form->phrases);
    return grammar_splice_groups(job, untidy, &form->phrases);
}

/* Appends the letters of a class, if they are all signs of ASCII. */
static bool list_signs(grammar_class set, grammar_item *signs, size_t *count) {
    for (size_t i = 0; i < set.count; i++) {
        for (uint32_t letter = set.ranges[i].first; letter <= set.ranges[i].last; letter++) {
            if (letter > '~' || !ispunct((int)letter))
                return false;
            signs[(*count)++] = item_token(letter);
        }
    }
    return true;
}

/* Between gaps, a class of signs is how educe writes a choice of operators. Each is a terminal. */
static educe_status part_signs(educe_job *job, educe_grammar *source) {
    for (size_t i = 0, rules = source->rules.count; i < rules; i++) {
        grammar_item *items = NULL, signs['~'];
        if (!grammar_has_gaps(source, source->rules.items[i].head))
            continue;
        TRY(grammar_edit_items(job, source, &source->rules.items[i], &items));
        for (size_t k = 0; k < source->rules.items[i].item_count; k++) {
            size_t count = 0;
            if (items[k].kind != ITEM_CLASS ||
                !list_signs(grammar_class_of(source, items[k].value), signs, &count))
                continue;
            items[k].kind = ITEM_CALL;
            TRY(grammar_add_group(job, source, false, &items[k].value));
            for (size_t n = 0; n < count; n++)
                TRY(grammar_add_sequence(job, source, items[k].value, &signs[n], 1));
        }
    }
    return EDUCE_OK;
}

static educe_status divide(educe_job *job, token_form *form, bool *fits) {
    grammar_layout *layout = &form->source->layout;
    AUTO(divider_release)
    divider work = {job, form, .has_layout = grammar_has_layout(form->source)};
    work.glues_end = work.has_layout && layout->glued_end;
    layout->glued_end = false;
    work.fits = !grammar_glues_rules(form->source) && !(work.has_layout && layout->glued_start);
    TRY(grammar_replace_exceptions(job, form->source));
    TRY(part_signs(job, form->source));
    TRY(letter_kinds_find(job, (const educe_grammar *[]){form->source}, 1, &form->kinds));
    TRY(find_sides(job, form, false, &work.fits));
    TRY(find_sides(job, form, true, &work.fits));
    if (work.fits)
        TRY(copy_phrases(&work));
    if (work.fits && layout->skip != GRAMMAR_NONE)
        TRY(add_skips(&work));
    *fits = work.fits;
    return EDUCE_OK;
}

/* With glue, or with a token that nests, the layout is first spelled out in the grammar itself. */
educe_status token_form_make(educe_job *job, const educe_grammar *grammar, token_form *form) {
    bool fits = false;
    TRY(grammar_splice_groups(job, grammar, &form->source));
    TRY(divide(job, form, &fits));
    if (!fits) {
        AUTO(grammar_release) educe_grammar *plain = NULL;
        token_form_release(form);
        TRY(grammar_make_plain(job, grammar, &plain));
        TRY(grammar_tidy_lightly(job, plain, &form->source));
        TRY(divide(job, form, &fits));
    }
    if (!form->phrases->rules.count)
        return job_fail(job, EDUCE_BAD_INPUT, "the grammar's language is empty");
    return EDUCE_OK;
}
