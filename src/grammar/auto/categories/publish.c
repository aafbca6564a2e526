/* Writes the rules, the forms of their tokens and the gaps as the text of a grammar file, and reads
 * that. A name that begins with an underscore is dropped, so that the one namer may choose. */
#include "grammar/auto/categories/learner.h"
#include "grammar/form/grammar.h"

/* The letters that most languages allow in names, of those beyond ASCII. */
#define FOREIGN_LETTERS                                                                            \
    "\\u{C0}-\\u{D6}\\u{D8}-\\u{F6}\\u{F8}-\\u{24F}\\u{391}-\\u{3A1}\\u{3A3}-\\u{3C9}"             \
    "\\u{410}-\\u{44F}\\u{4E00}-\\u{9FA5}"

typedef struct {
    category_learner *l;
    educe_job *job;
    text_buffer rules, tokens;
    interner sets;    /* of kinds, each with a token */
    vec_u32 ordinals; /* by set: among those of its sort */
    uint32_t counts[SORT_BLANK + 1];
    educe_status status;
    bool names_lack_keywords;
} publisher;

static void publisher_release(publisher *out) {
    free(out->rules.bytes);
    free(out->tokens.bytes);
    interner_release(&out->sets);
    free(out->ordinals.items);
}

static bool is_spaced(const publisher *out) {
    return out->l->lex.how == READING_SPACED;
}

static void add_literal(const publisher *out, text_buffer *to, word text) {
    text_add_string(to, " \"");
    for (size_t i = 0; i < text.size; i++) {
        if (is_alnum(text.at[i]) || (text.at[i] > 0x7f && !prober_reads_bytes(out->l->p)))
            text_add_char(to, (char)text.at[i]);
        else
            text_format(to, "\\x%02x", text.at[i]);
    }
    text_add_char(to, '"');
}

static void add_class(const publisher *out, text_buffer *to, byteset letters) {
    text_add_string(to, " [");
    BYTESET_EACH (letter, &letters)
        if (letter < FOREIGN_LETTER)
            text_format(to, "\\x%02zx", letter);
    if (prober_reads_bytes(out->l->p))
        text_add_string(to,
                        byteset_next(&letters, FOREIGN_LETTER) < BYTESET_SIZE ? "\\x80-\\xff" : "");
    else if (byteset_has(&letters, FOREIGN_MARK))
        text_add_string(to, "\\u{80}-\\u{10FFFF}");
    else if (byteset_has(&letters, FOREIGN_LETTER))
        text_add_string(to, FOREIGN_LETTERS);
    text_add_char(to, ']');
}

static void add_runs(const publisher *out, text_buffer *to, const form_run *runs, size_t count) {
    for (const form_run *run = runs; run < runs + count; run += 1 + run->loop) {
        if (run->loop) {
            text_add_string(to, " (");
            add_runs(out, to, run + 1, run->loop);
            text_add_string(to, ")+");
        } else if (run->quoted) {
            text_format(to, " _quoted%d", run->quoted - 1);
        } else if (run->literal.size) {
            add_literal(out, to, run->literal);
        } else {
            add_class(out, to, run->letters);
            text_format(to, run->has_more ? "{%d,}" : "{%d}", run->count);
        }
    }
}

static void add_units(publisher *out, const quoted_form *quoted, size_t number) {
    const region *kind = quoted->kind;
    text_buffer *to = &out->tokens;
    text_add_string(to, " (");
    add_class(out, to, quoted->plain);
    for (const form *escape = quoted->escapes.items;
         escape < quoted->escapes.items + quoted->escapes.count; escape++) {
        text_add_string(to, " |");
        add_runs(out, to, escape->runs, escape->count);
    }
    if (kind->nests && kind->close.size == 1)
        text_format(to, " | _quoted%zu", number);
    text_add_string(to, kind->extent == REGION_LETTER ? ")" : quoted->may_be_empty ? ")*" : ")+");
}

/* Text up to the first place where it has that end. Marks of several letters are kept out of it by
 * taking away what has one too early. */
static void define_text(publisher *out, const char *name, size_t number, word end) {
    const quoted_form *quoted = &out->l->spelled.quoted.items[number];
    text_buffer *to = &out->tokens;
    text_format(to, "%%token _%s%zu = (", name, number);
    add_units(out, quoted, number);
    add_literal(out, to, end);
    text_add_string(to, ") - ([^]* (");
    add_literal(out, to, quoted->kind->close);
    if (quoted->bars_opener) {
        text_add_string(to, " |");
        add_literal(out, to, quoted->kind->open);
    }
    text_add_string(to, ") [^]+)\n");
}

/* What begins as a block comment is no line comment. */
static void bar_longer_openers(publisher *out, const region *kind) {
    const scanner *scanned = out->l->lex.scanned;
    size_t count = 0;
    for (const region *other = scanned->regions; other < scanned->regions + scanned->region_count;
         other++) {
        if (other->open.size <= kind->open.size || !word_has_at(other->open, 0, kind->open))
            continue;
        text_add_string(&out->tokens, count++ ? " |" : " - ((");
        add_literal(out, &out->tokens, other->open);
    }
    text_add_string(&out->tokens, count ? ") [^]*)" : "");
}

static void define_quoted(publisher *out, size_t number) {
    const quoted_form *quoted = &out->l->spelled.quoted.items[number];
    const region *kind = quoted->kind;
    text_buffer *to = &out->tokens;
    text_format(to, "%%token _quoted%zu =", number);
    add_literal(out, to, kind->open);
    if (kind->extent == REGION_JOINER) {
        text_add_string(to, " \"\\r\"? \"\\n\"\n");
    } else if (kind->close.size < 2) {
        add_units(out, quoted, number);
        add_literal(out, to, kind->close);
        if (kind->extent == REGION_LINE)
            bar_longer_openers(out, kind);
        text_add_char(to, '\n');
    } else if (kind->nests) {
        text_format(to, " _inner%zu\n%%token _inner%zu = (_opening%zu _inner%zu)* _closing%zu\n",
                    number, number, number, number, number);
        define_text(out, "opening", number, kind->open);
        define_text(out, "closing", number, kind->close);
    } else {
        text_format(to, " _closing%zu\n", number);
        define_text(out, "closing", number, kind->close);
    }
}

static void add_keyword(const publisher *out, text_buffer *to, symbol kind) {
    word text = kind_text(&out->l->lex, kind);
    add_literal(out, to, text);
    if (kind_of(&out->l->lex, kind)->is_caseless)
        text_add_char(to, 'i');
}

static bool is_reserved(const lexicon *lex, symbol kind) {
    return kind_of(lex, kind)->sort == SORT_KEYWORD && !kind_of(lex, kind)->is_soft &&
           kind != lex->any_word;
}

/* The rules may use the token whether or not names are told from it. */
static void define_keywords(publisher *out) {
    const lexicon *lex = &out->l->lex;
    bool has_any = false;
    text_add_string(&out->tokens, "%token KEYWORD =");
    for (size_t kind = FIRST_KIND; kind < lex->kinds.count; kind++) {
        if (!is_reserved(lex, kind))
            continue;
        text_add_string(&out->tokens, has_any ? " |" : "");
        add_keyword(out, &out->tokens, kind);
        has_any = true;
    }
    text_add_string(&out->tokens, has_any ? "\n" : " []\n");
    out->names_lack_keywords = has_any && is_spaced(out);
}

/* Forms that differ in their first letters alone become one. */
static bool absorb(form *into, const form *other) {
    form widened = *other;
    widened.runs[0].letters = into->runs[0].letters;
    if (into->runs[0].has_more || into->runs[0].count != 1 ? !form_equal(into, other)
                                                           : !form_equal(into, &widened))
        return false;
    into->runs[0].letters = byteset_or(into->runs[0].letters, other->runs[0].letters);
    return true;
}

static void add_forms(publisher *out, span kinds) {
    AUTO_FREE vec_forms merged = {0};
    for (size_t i = 0; i < kinds.size; i++) {
        symbol twin = kind_of(&out->l->lex, kinds.at[i])->wild_twin;
        const vec_forms *forms = &out->l->spelled.of_kind.items[kinds.at[i]];
        if (twin && (span_has(kinds, twin) || !forms->count))
            forms = &out->l->spelled.of_kind.items[twin];
        for (const form *each = forms->items; each < forms->items + forms->count; each++) {
            size_t k = 0;
            while (k < merged.count && !absorb(&merged.items[k], each))
                k++;
            if (k == merged.count && out->status == EDUCE_OK)
                out->status = VEC_PUSH(out->job, merged, *each);
        }
    }
    text_add_string(&out->tokens, merged.count ? " (" : " ([]");
    for (size_t i = 0; i < merged.count; i++) {
        text_add_string(&out->tokens, i ? " |" : "");
        add_runs(out, &out->tokens, merged.items[i].runs, merged.items[i].count);
    }
    text_add_char(&out->tokens, ')');
}

static void add_token_name(text_buffer *to, token_sort sort, size_t ordinal) {
    const char *names[] = {[SORT_NAME] = "NAME",
                           [SORT_NUMBER] = "NUMBER",
                           [SORT_TEXT] = "STRING",
                           [SORT_BLANK] = "BLANKS"};
    text_format(to, ordinal ? " %s%zu" : " %s", names[sort], ordinal + 1);
}

/* The kinds are families of one sort. */
static void add_family(publisher *out, span kinds) {
    token_sort sort = kind_of(&out->l->lex, kinds.at[0])->sort;
    uint32_t number = 0;
    if (out->status == EDUCE_OK)
        out->status =
            intern(out->job, &out->sets, kinds.at, kinds.size * sizeof *kinds.at, &number);
    if (out->status == EDUCE_OK && number == out->ordinals.count) {
        out->status = VEC_PUSH(out->job, out->ordinals, out->counts[sort]);
        text_add_string(&out->tokens, "%token");
        add_token_name(&out->tokens, sort, out->counts[sort]++);
        text_add_string(&out->tokens, " =");
        add_forms(out, kinds);
        text_add_string(&out->tokens,
                        sort == SORT_NAME && out->names_lack_keywords ? " - KEYWORD\n" : "\n");
    }
    if (out->status == EDUCE_OK)
        add_token_name(&out->rules, sort, out->ordinals.items[number]);
}

static void add_kind(publisher *out, symbol s) {
    const lexicon *lex = &out->l->lex;
    if (is_category(s))
        text_format(&out->rules, " _%d", s);
    else if (s == LINE_END)
        text_add_string(&out->rules, " NEWLINE");
    else if (s == lex->any_word)
        text_add_string(&out->rules, " KEYWORD");
    else if (kind_is_family(kind_of(lex, s)))
        add_family(out, ONE(s));
    else
        add_keyword(out, &out->rules, s);
    if (!is_category(s) && kind_of(lex, s)->needs_blank)
        text_add_string(&out->rules,
                        out->l->skips_line_ends ? " ~ (_blank | NEWLINE)" : " ~ _blank");
}

/* In a draft, each speaker still stands for all its peers. */
static void add_symbol(publisher *out, symbol s) {
    const lexicon *lex = &out->l->lex;
    bool has_peers = !out->l->is_refined && !is_category(s);
    text_add_string(&out->rules, has_peers ? " (" : "");
    add_kind(out, s);
    for (size_t peer = FIRST_KIND; peer < lex->kinds.count && has_peers; peer++) {
        if (peer != s && kind_of(lex, peer)->speaker == s) {
            text_add_string(&out->rules, " |");
            add_kind(out, peer);
        }
    }
    text_add_string(&out->rules, has_peers ? ")" : "");
}

/* Where line ends are blanks, their places go without saying, and the other gaps are spelled out.
 */
static void add_body(publisher *out, span body) {
    category_learner *l = out->l;
    text_add_string(&out->rules, " \"\"");
    for (size_t at = 0; at < body.size; at++) {
        bool bars_line_end = l->skips_line_ends && at && body.at[at] != l->breaks &&
                             body.at[at - 1] != l->breaks && !is_category(body.at[at - 1]) &&
                             body.at[at] != LINE_END;
        text_add_string(&out->rules, bars_line_end ? " ~ _inline ~" : "");
        if (!l->skips_line_ends || body.at[at] != l->breaks)
            add_symbol(out, body.at[at]);
    }
}

static token_sort family_sort(const category_learner *l, const production *rule) {
    const lexicon *lex = &l->lex;
    bool is_token = l->is_refined && rule->body.size == 1 && !is_category(rule->body.at[0]);
    return is_token && kind_is_family(kind_of(lex, rule->body.at[0]))
               ? kind_of(lex, rule->body.at[0])->sort
               : SORT_MARK;
}

/* The rules of one head follow each other. Its families of each sort become one token. */
static void add_category(publisher *out, const production *rules, size_t count) {
    for (token_sort sort = SORT_NAME; sort <= SORT_BLANK; sort++) {
        uint64_t members[FIRST_CATEGORY / 64] = {0};
        phrase kinds = {0};
        for (size_t i = 0; i < count; i++)
            if (family_sort(out->l, &rules[i]) == sort)
                bits_set(members, rules[i].body.at[0]);
        for (size_t kind = 0; (kind = bits_next(members, kind, FIRST_CATEGORY)) < FIRST_CATEGORY;
             kind++)
            phrase_add(&kinds, ONE(kind));
        if (!kinds.size)
            continue;
        text_format(&out->rules, "_%d =", rules->head);
        add_family(out, span_of(&kinds));
        text_add_char(&out->rules, '\n');
    }
    for (size_t i = 0; i < count; i++) {
        if (family_sort(out->l, &rules[i]) != SORT_MARK)
            continue;
        text_format(&out->rules, "_%d =", rules->head);
        add_body(out, body_of(&rules[i]));
        text_add_char(&out->rules, '\n');
    }
}

/* Says whether there are any. */
static bool define_comments(publisher *out, const char *name, bool ends_with_line) {
    const spellings *all = &out->l->spelled;
    size_t count = 0;
    for (size_t i = 0; i < all->comments.count; i++) {
        if ((all->quoted.items[all->comments.items[i]].kind->extent == REGION_LINE) !=
            ends_with_line)
            continue;
        text_format(&out->tokens, "%%token %s = _quoted%u\n", name, all->comments.items[i]);
        count++;
    }
    return count > 0;
}

static void add_layout(publisher *out) {
    category_learner *l = out->l;
    const spellings *all = &l->spelled;
    text_buffer *to = &out->rules;
    bool has_line_comments = define_comments(out, "LINE_COMMENT", true);
    bool has_comments = define_comments(out, "COMMENT", false);
    text_format(&out->tokens, "%%token NEWLINE = %s %s \"\\n\"\n",
                !has_line_comments ? ""
                : l->lex.has_lines ? "LINE_COMMENT?"
                                   : "LINE_COMMENT",
                !all->takes_return_newline ? ""
                : all->takes_newline       ? "\"\\r\"?"
                                           : "\"\\r\"");
    if (is_spaced(out)) {
        text_add_string(&out->tokens, "%token _blank =");
        add_class(out, &out->tokens, all->blanks);
        text_format(&out->tokens, "\n%%token _inline = _blank*\n");
        text_format(to, "%%skip _blank %s %s\n", has_comments ? "| COMMENT" : "",
                    l->skips_line_ends || (has_line_comments && !l->lex.has_lines) ? "| NEWLINE"
                                                                                   : "");
        text_format(to, "%s%s", l->glues_start ? "%glue start\n" : "",
                    l->glues_end || l->may_end_in_comment ? "%glue end\n" : "");
    }
    for (const letter_pair *pair = l->apart.items; pair < l->apart.items + l->apart.count; pair++) {
        text_add_string(to, "%apart");
        add_class(out, to, pair->left);
        add_class(out, to, pair->right);
        text_add_char(to, '\n');
    }
    text_format(to, "_file = _%d %s\n", START, l->may_end_in_comment ? "LINE_COMMENT?" : "");
}

static int compare_heads(const void *first, const void *second) {
    const production *a = first, *b = second;
    return a->head != b->head ? COMPARE(a->head, b->head) : span_compare(body_of(a), body_of(b));
}

educe_status categories_publish(educe_job *job, category_learner *l, educe_grammar **result) {
    AUTO(publisher_release) publisher out = {.l = l, .job = job};
    AUTO_FREE vec_productions flat = {0};
    rules_flatten(&l->g, l->fresh, &flat);
    TRY(l->p->status);
    VEC_SORT(flat, compare_heads);
    text_format(&out.rules, "%%unit %s\n", prober_reads_bytes(l->p) ? "byte" : "char");
    add_layout(&out);
    define_keywords(&out);
    for (size_t i = 0; i < l->spelled.quoted.count; i++)
        define_quoted(&out, i);
    for (size_t first = 0, end = 0; first < flat.count; first = end) {
        while (end < flat.count && flat.items[end].head == flat.items[first].head)
            end++;
        add_category(&out, flat.items + first, end - first);
    }
    TRY(out.status);
    TRY(text_finish(job, &out.tokens));
    text_add(&out.rules, out.tokens.bytes, out.tokens.size);
    TRY(text_finish(job, &out.rules));
    TRY(educe_grammar_read(job, "the learned grammar", out.rules.bytes, out.rules.size, result));
    for (size_t i = 0; i < (*result)->nonterminals.count; i++) {
        grammar_nonterminal *each = &(*result)->nonterminals.items[i];
        each->name = each->name && each->name[0] == '_' ? NULL : each->name;
    }
    return EDUCE_OK;
}
