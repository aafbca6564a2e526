#include "grammar/auto/table/publisher.h"

enum {
    MAX_APART_PAIRS = 32,
    MANY_MARKS = 8
};

educe_status auto_publish_nonterminal(publisher *out, const char *name, bool lexical,
                                      uint32_t *number) {
    TRY(grammar_add_nonterminal(out->job, out->grammar, name, 1, number));
    out->grammar->nonterminals.items[*number].lexical = lexical;
    return EDUCE_OK;
}

educe_status auto_publish_exceptions(publisher *out, uint32_t token, uint32_t *except) {
    TRY(auto_publish_nonterminal(out, NULL, true, except));
    out->grammar->nonterminals.items[token].except = *except;
    return EDUCE_OK;
}

static educe_status add_class(publisher *out, byteset letters, uint32_t *number) {
    AUTO_FREE range_list ranges = {0};
    TRY(auto_letters_ranges(out->job, &out->learner->letters, letters, &ranges));
    return grammar_add_class(out->job, out->grammar, ranges.items, ranges.count, false, number);
}

educe_status auto_publish_letters(publisher *out, byteset letters, grammar_repeat repeat,
                                  grammar_items *items) {
    size_t first = byteset_next(&letters, 0);
    grammar_item added = item_class(0);
    if (byteset_count(letters) == 1 && first != LETTER_OTHER)
        added = item_token(auto_code_of(&out->learner->letters, first));
    else
        TRY(add_class(out, letters, &added.value));
    added.repeat = repeat;
    return VEC_PUSH(out->job, *items, added);
}

educe_status auto_publish_sequence(publisher *out, uint32_t head, grammar_items *items) {
    TRY(grammar_add_sequence(out->job, out->grammar, head, items->items, items->count));
    items->count = 0;
    return EDUCE_OK;
}

static educe_status spell(publisher *out, word text, bool caseless, grammar_items *items) {
    for (size_t i = 0; i < text.size; i++) {
        byteset letters = byteset_of(text.at[i]);
        byteset_add(&letters, caseless ? other_case(text.at[i]) : text.at[i]);
        if (caseless)
            TRY(auto_publish_letters(out, letters, REPEAT_ONCE, items));
        else
            TRY(VEC_PUSH(out->job, *items,
                         item_token(auto_code_of(&out->learner->letters, text.at[i]))));
    }
    return EDUCE_OK;
}

educe_status auto_publish_literal(publisher *out, word text, bool caseless, grammar_items *items) {
    size_t first = items->count;
    TRY(spell(out, text, caseless, items));
    for (size_t i = first + 1; i < items->count; i++)
        items->items[i].glued = out->skips;
    return EDUCE_OK;
}

/* NULL for one that is short enough to be written where it is used. */
static const char *token_name(const token_shape *pattern) {
    byteset all = byteset_or(pattern->first, pattern->rest);
    byteset odd = byteset_minus(all, byteset_where(is_alnum));
    if (pattern->most != UNBOUNDED && byteset_is_empty(pattern->excluded))
        return NULL;
    if (byteset_within(all, byteset_family('0')))
        return byteset_equal(pattern->first, pattern->rest) ? "DIGITS" : "INTEGER";
    if (byteset_within(all, byteset_of_word(word_of("0123456789abcdefABCDEF"))))
        return "HEX";
    return byteset_count(odd) >= MANY_MARKS || byteset_has(&odd, ' ') ? "TEXT" : "NAME";
}

static educe_status add_exceptions(publisher *out, const token_shape *pattern, uint32_t token) {
    const keyword_list *keywords = &out->learner->keywords;
    AUTO_FREE grammar_items items = {0};
    uint32_t except;
    TRY(auto_publish_exceptions(out, token, &except));
    BYTESET_EACH (k, &pattern->excluded) {
        TRY(auto_publish_literal(out, keywords->entries[k].text, keywords->caseless, &items));
        TRY(auto_publish_sequence(out, except, &items));
    }
    return EDUCE_OK;
}

educe_status auto_publish_token(publisher *out, const rule *source, uint32_t *number) {
    const token_shape *pattern = &source->token;
    AUTO_FREE grammar_items items = {0};
    bool is_uniform = pattern->most == UNBOUNDED && byteset_equal(pattern->first, pattern->rest);
    TRY(auto_publish_nonterminal(out, token_name(pattern), out->skips || token_name(pattern),
                                 number));
    TRY(auto_publish_letters(out, pattern->first, is_uniform ? REPEAT_PLUS : REPEAT_ONCE, &items));
    if (pattern->most == UNBOUNDED && !is_uniform)
        TRY(auto_publish_letters(out, pattern->rest, REPEAT_STAR, &items));
    for (size_t size = 1; pattern->most != UNBOUNDED && size < pattern->most; size++)
        TRY(auto_publish_letters(out, pattern->rest, REPEAT_OPTIONAL, &items));
    TRY(auto_publish_sequence(out, *number, &items));
    return byteset_is_empty(pattern->excluded) ? EDUCE_OK : add_exceptions(out, pattern, *number);
}

byteset auto_blanks_of(uint8_t allowed) {
    byteset blanks = {0};
    for (const char *blank = GAP_LETTERS; *blank; blank++)
        if (allowed & gap_bit(*blank))
            byteset_add(&blanks, *blank);
    return blanks;
}

/* One blank or comment. */
static educe_status add_gap_piece(publisher *out, uint8_t allowed, const char *name,
                                  uint32_t *number) {
    AUTO_FREE grammar_items items = {0};
    TRY(auto_publish_nonterminal(out, name, true, number));
    if (allowed & GAP_BLANKS) {
        TRY(auto_publish_letters(out, auto_blanks_of(allowed), REPEAT_ONCE, &items));
        TRY(auto_publish_sequence(out, *number, &items));
    }
    grammar_item call = item_call(out->comment, REPEAT_ONCE);
    return allowed & GAP_COMMENT ? grammar_add_sequence(out->job, out->grammar, *number, &call, 1)
                                 : EDUCE_OK;
}

bool auto_gap_is_implicit(const publisher *out, gap kind) {
    uint8_t common = out->learner->model->layout.common;
    return out->skips && (kind.allowed & common) == common &&
           (kind.apart || !out->grammar->layout.apart.count);
}

educe_status auto_publish_gap(publisher *out, gap kind, grammar_items *items) {
    uint8_t common = out->learner->model->layout.common, spelled = kind.allowed;
    bool is_implicit = auto_gap_is_implicit(out, kind);
    if (is_implicit && !kind.required)
        spelled &= ~common;
    if (!spelled)
        return EDUCE_OK;
    uint32_t piece = out->space;
    if (spelled != common)
        TRY(add_gap_piece(out, spelled, NULL, &piece));
    grammar_item added = item_call(piece, !kind.required                     ? REPEAT_STAR
                                          : is_implicit && spelled == common ? REPEAT_ONCE
                                                                             : REPEAT_PLUS);
    if (!out->skips || is_implicit)
        return VEC_PUSH(out->job, *items, added);
    TRY(auto_publish_nonterminal(out, NULL, true, &piece));
    TRY(grammar_add_sequence(out->job, out->grammar, piece, &added, 1));
    return VEC_PUSH(out->job, *items, item_call(piece, REPEAT_ONCE));
}

/* Takes from the token the comments that go on after a closer, or that begin as another kind does.
 */
static educe_status add_false_comments(publisher *out, const comment *kind, uint32_t token) {
    AUTO_FREE grammar_items items = {0};
    uint32_t except;
    TRY(auto_publish_exceptions(out, token, &except));
    byteset any = byteset_or(kind->body, byteset_of_word(kind->close));
    TRY(spell(out, kind->unless.size ? kind->unless : kind->open, false, &items));
    if (!kind->unless.size) {
        TRY(auto_publish_letters(out, kind->body, REPEAT_STAR, &items));
        TRY(spell(out, kind->close, false, &items));
    }
    TRY(auto_publish_letters(out, any, kind->unless.size ? REPEAT_STAR : REPEAT_PLUS, &items));
    return auto_publish_sequence(out, except, &items);
}

static educe_status add_comment(publisher *out, const comment *kind) {
    AUTO_FREE grammar_items items = {0};
    uint32_t head = out->comment;
    if (kind->unless.size || byteset_has(&kind->body, kind->close.at[0])) {
        TRY(auto_publish_nonterminal(
            out, kind->close.at[0] == '\n' ? "LINE_COMMENT" : "BLOCK_COMMENT", true, &head));
        TRY(add_false_comments(out, kind, head));
        TRY(VEC_PUSH(out->job, items, item_call(head, REPEAT_ONCE)));
        TRY(auto_publish_sequence(out, out->comment, &items));
    }
    TRY(spell(out, kind->open, false, &items));
    TRY(auto_publish_letters(out, kind->body, REPEAT_STAR, &items));
    TRY(spell(out, kind->close, false, &items));
    return auto_publish_sequence(out, head, &items);
}

educe_status auto_publish_last_comment(publisher *out, const comment *kind) {
    AUTO_FREE grammar_items items = {0};
    grammar_item calls[] = {item_call(out->grammar->start, REPEAT_ONCE),
                            item_call(0, REPEAT_OPTIONAL)};
    TRY(auto_publish_nonterminal(out, "LAST_COMMENT", true, &calls[1].value));
    TRY(spell(out, kind->open, false, &items));
    TRY(auto_publish_letters(out, kind->body, REPEAT_STAR, &items));
    TRY(auto_publish_sequence(out, calls[1].value, &items));
    if (kind->unless.size)
        TRY(add_false_comments(out, kind, calls[1].value));
    TRY(auto_publish_nonterminal(out, "input", false, &out->grammar->start));
    return grammar_add_sequence(out->job, out->grammar, out->grammar->start, calls,
                                COUNT_OF(calls));
}

static educe_status add_apart_pairs(publisher *out, const layout *spacing) {
    byteset done = {0};
    for (size_t letter = 0; letter < BYTESET_SIZE; letter++) {
        if (byteset_has(&done, letter) || byteset_is_empty(spacing->fuses[letter]) ||
            out->grammar->layout.apart.count == MAX_APART_PAIRS)
            continue;
        byteset left = {0};
        for (size_t other = letter; other < BYTESET_SIZE; other++)
            if (byteset_equal(spacing->fuses[other], spacing->fuses[letter]))
                byteset_add(&left, other);
        grammar_apart pair;
        TRY(add_class(out, left, &pair.left));
        TRY(add_class(out, spacing->fuses[letter], &pair.right));
        TRY(VEC_PUSH(out->job, out->grammar->layout.apart, pair));
        done = byteset_or(done, left);
    }
    return EDUCE_OK;
}

static educe_status add_layout(publisher *out) {
    const layout *spacing = &out->learner->model->layout;
    if (!spacing->common)
        return EDUCE_OK;
    if (spacing->comment_count)
        TRY(auto_publish_nonterminal(out, "COMMENT", true, &out->comment));
    for (size_t c = 0; c < spacing->comment_count; c++)
        TRY(add_comment(out, &spacing->comments[c]));
    TRY(add_gap_piece(out, spacing->common, spacing->common == GAP_SPACE ? NULL : "SPACE",
                      &out->space));
    if (!out->skips)
        return EDUCE_OK;
    out->grammar->layout.skip = out->space;
    return add_apart_pairs(out, spacing);
}

educe_status auto_publisher_start(educe_job *job, const learner *l, bool skips, publisher *out) {
    alphabet letters = {.unit = l->letters.bytes ? EDUCE_GRAMMAR_BYTE : EDUCE_GRAMMAR_CHAR};
    *out = (publisher){.job = job, .learner = l, .skips = skips};
    TRY(grammar_new(job, &letters, &out->grammar));
    return add_layout(out);
}

void auto_publisher_release(publisher *out) {
    educe_grammar_free(out->grammar);
}
