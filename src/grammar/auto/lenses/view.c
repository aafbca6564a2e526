#include "grammar/auto/lenses/view.h"

enum {
    LAST_CHARACTER = 0x10ffff,
    NUMBERING_BASE = 6 /* a to f, which suit more kinds of name than any other letters */
};

void view_begin(view *v, prober *p) {
    v->p = p;
    alphabet letters = {.unit = prober_reads_bytes(p) ? EDUCE_GRAMMAR_BYTE : EDUCE_GRAMMAR_CHAR};
    prober_note(p, grammar_new(p->job, &letters, &v->parts));
}

void view_release(view *v) {
    educe_grammar_free(v->parts);
    free(v->stand_ins.items);
    free(v->cores.items);
    map_release(&v->literals);
    free(v->spelled.items);
    free(v->edited.items);
    lens_renderer_release(&v->renderer);
    free(v->text.bytes);
}

token_run view_keep(view *v, token_run tokens) {
    static const uint32_t none[1];
    uint32_t *copy = NULL;
    bool is_kept = tokens.size && prober_note(v->p, ARENA_DUPLICATE(v->p->job, &v->p->pool, copy,
                                                                    tokens.at, tokens.size));
    return is_kept ? (token_run){copy, tokens.size} : (token_run){none, 0};
}

void draft_splice(view *v, vec_u32 *draft, size_t from, size_t to, token_run with) {
    size_t tail = draft->count - to, count = from + with.size + tail;
    if (prober_failed(v->p) || !prober_note(v->p, VEC_RESERVE(v->p->job, *draft, count + 1)))
        return;
    memmove(draft->items + from + with.size, draft->items + to, tail * sizeof *draft->items);
    if (with.size)
        memcpy(draft->items + from, with.at, with.size * sizeof *draft->items);
    draft->count = count;
}

bool draft_from_sample(view *v, educe_string sample, vec_u32 *draft) {
    draft->count = 0;
    bool is_usable = prober_note(v->p, alphabet_look_up(v->p->job, &v->parts->letters, sample.bytes,
                                                        sample.size, draft, NULL));
    for (size_t i = 0; i < draft->count; i++)
        is_usable &= is_raw(draft->items[i]);
    return is_usable && !prober_failed(v->p);
}

uint32_t view_mark(view *v, const char *label, span_mark mark) {
    educe_job *job = v->p->job;
    uint32_t token = DRAFT_CUT;
    if (prober_note(v->p, marks_add_label(job, view_marks(v), label, strlen(label), &mark.label)) &&
        !prober_note(v->p, marks_add(job, view_marks(v), mark, &token)))
        token = DRAFT_CUT;
    return token;
}

/* In text, 0x80 stands for all that is beyond ASCII. */
grammar_item view_letters(view *v, byteset letters) {
    grammar_range ranges[BYTESET_SIZE];
    size_t count = 0;
    BYTESET_EACH (letter, &letters) {
        bool is_wide = letter >= 0x80 && !prober_reads_bytes(v->p);
        ranges[count++] = (grammar_range){letter, is_wide ? LAST_CHARACTER : letter};
    }
    grammar_item item = item_token(' ');
    prober_note(v->p, grammar_add_letters(v->p->job, v->parts, ranges, count, &item));
    return item;
}

grammar_item view_new_token(view *v, const char *name) {
    grammar_nonterminal token = {name, .dimension = 1, .lexical = true, .except = GRAMMAR_NONE};
    grammar_item call = item_call(0, REPEAT_ONCE);
    prober_note(v->p, grammar_add_like(v->p->job, v->parts, token, &call.value));
    return call;
}

void view_add_rule(view *v, grammar_item token, const grammar_item *items, size_t count) {
    if (!prober_failed(v->p))
        prober_note(v->p, grammar_add_sequence(v->p->job, v->parts, token.value, items, count));
}

uint32_t view_add_stand_in(view *v, stand_in added) {
    added.example = view_keep(v, added.example);
    v->novelties++;
    if (v->stand_ins.count == MOST_STAND_INS || !PUSH(v->p, v->stand_ins, added))
        return NO_STAND_IN;
    return FIRST_STAND_IN + v->stand_ins.count - 1;
}

uint32_t view_literal(view *v, token_run tokens) {
    uint64_t key = hash_bytes(tokens.at, tokens.size * sizeof *tokens.at);
    uint32_t known = map_get(&v->literals, key);
    if (known != MAP_NONE)
        return known;
    stand_in added = {item_token(tokens.at[0]), .example = tokens};
    if (tokens.size > 1) {
        AUTO_FREE grammar_items items = {0};
        for (size_t i = 0; i < tokens.size; i++)
            PUSH(v->p, items, item_token(tokens.at[i]));
        added.pattern = view_new_token(v, NULL);
        view_add_rule(v, added.pattern, items.items, items.count);
    }
    known = view_add_stand_in(v, added);
    prober_note(v->p, map_put(v->p->job, &v->literals, key, known));
    return known;
}

/* The number goes after the last letter of the example, before any marks. */
static void spell_stand_in(view *v, const stand_in *used, size_t number) {
    size_t letters = used->example.size;
    while (letters && token_is_mark(used->example.at[letters - 1]))
        letters--;
    APPEND(v->p, v->spelled, used->example.at, letters);
    for (; used->is_numbered && number; number /= NUMBERING_BASE)
        PUSH(v->p, v->spelled, (uint32_t)('a' + number % NUMBERING_BASE));
    APPEND(v->p, v->spelled, used->example.at + letters, used->example.size - letters);
}

bool view_spell(view *v, token_run draft) {
    prober *p = v->p;
    v->spelled.count = v->text.size = 0;
    for (size_t at = 0, number = 0; at < draft.size; at++) {
        size_t from = at;
        while (at < draft.size && (is_raw(draft.at[at]) || token_is_mark(draft.at[at])))
            at++;
        APPEND(p, v->spelled, draft.at + from, at - from);
        if (at == draft.size || draft.at[at] == DRAFT_CUT)
            continue;
        if (draft.at[at] - FIRST_STAND_IN >= v->stand_ins.count)
            return false;
        const stand_in *used = stand_in_of(v, draft.at[at]);
        spell_stand_in(v, used, number);
        number += used->is_numbered;
    }
    bool fits = false;
    if (prober_failed(p) || !prober_note(p, VEC_RESERVE(p->job, v->spelled, 1)) ||
        !prober_note(p, lens_render(p->job, &v->renderer, &v->parts->letters, v->spelled.items,
                                    v->spelled.count, &fits)) ||
        !(fits || v->trusts_lines))
        return false;
    alphabet_decode(&v->parts->letters, v->renderer.letters.items, v->renderer.letters.count,
                    &v->text);
    return prober_note(p, text_finish(p->job, &v->text));
}

bool view_ask(view *v, token_run draft) {
    return view_spell(v, draft) && ASK(v->p, {(const uint8_t *)v->text.bytes, v->text.size});
}

bool view_ask_with(view *v, const vec_u32 *draft, size_t from, size_t to, token_run with) {
    v->edited.count = 0;
    return !prober_failed(v->p) && APPEND(v->p, v->edited, draft->items, from) &&
           APPEND(v->p, v->edited, with.at, with.size) &&
           APPEND(v->p, v->edited, draft->items + to, draft->count - to) &&
           view_ask(v, run_of(&v->edited));
}

bool view_add_core(view *v, token_run draft) {
    for (size_t i = 0; i < draft.size && v->is_closed; i++)
        if (!is_stand_in(draft.at[i]))
            return false;
    if (!view_ask(v, draft))
        return false;
    alphabet_decode(&(alphabet){.unit = EDUCE_GRAMMAR_CHAR}, draft.at, draft.size, &v->p->query);
    word core = prober_keep_query(v->p);
    return PUSH(v->p, v->cores, (educe_string){(const char *)core.at, core.size});
}
