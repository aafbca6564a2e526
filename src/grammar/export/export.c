/* From any grammar to one of letters that other tools take, or to the reason why there is none. */
#include "grammar/export/export.h"

#include "grammar/lens/lark.h"
#include "grammar/lens/render.h"
#include "grammar/lower/lower.h"
#include "grammar/tidy/tidy.h"

static const struct {
    const char *name;
    export_fn write;
} formats[] = {{"lark", export_lark},
               {"gbnf", export_gbnf},
               {"antlr", export_antlr},
               {"antlr-tokens", export_antlr_tokens},
               {"fuzzer-json", export_fuzzer_json},
               {"ebnf", export_ebnf},
               {"svg", NULL}};

educe_status export_name_start(educe_job *job, educe_grammar *grammar, const char *name) {
    bool is_free = true;
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        for (size_t k = 0; k < rule->item_count; k++)
            is_free &= item_callee(rule, rule->items[k]) != grammar->start;
    }
    grammar_nonterminal *start = &grammar->nonterminals.items[grammar->start];
    if (is_free && !start->name)
        return grammar_set_text(job, grammar, &start->name, name);
    grammar_item whole = item_call(grammar->start, REPEAT_ONCE);
    TRY(grammar_set_text(job, grammar, &start->name, start->name ? start->name : "S"));
    TRY(grammar_add_nonterminal(job, grammar, name, 1, &grammar->start));
    return grammar_add_sequence(job, grammar, grammar->start, &whole, 1);
}

void export_lower_case(const char *name, text_buffer *respelled) {
    text_add_string(respelled, *name == '_' ? "r" : "");
    for (; *name; name++)
        text_add_char(respelled, *name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
}

void export_definitions(grammar_printer *printer, const char *defines, const char *end) {
    const grammar_plan *plan = printer->plan;
    for (size_t i = 0; i < plan->order.count; i++) {
        text_format(printer->text, "%s%s", plan->names[plan->order.items[i]], defines);
        printer_alternatives(printer, plan->order.items[i], NULL);
        text_add_string(printer->text, end);
    }
}

static educe_status refuse_beyond_context_free(educe_job *job, const educe_grammar *grammar,
                                               const char *format) {
    grammar_features features = grammar_features_of(grammar);
    const char *feature = features.conjunctive ? "conjunction"
                          : features.copying   ? "copying"
                                               : "tuples";
    if (grammar->letters.unit > EDUCE_GRAMMAR_WORD)
        feature = unit_is_tree(grammar->letters.unit) ? "trees" : "lambda terms";
    else if (features.context_free)
        return EDUCE_OK;
    return job_fail(job, EDUCE_BAD_INPUT,
                    "%s is for context-free grammars of strings, and this grammar has %s; "
                    "'educe grammar generate' can still make a corpus of it",
                    format, feature);
}

static educe_status add_word(educe_job *job, educe_grammar *grammar, alphabet_symbol word) {
    AUTO_FREE vec_u32 tokens = {0};
    AUTO_FREE grammar_items items = {0};
    educe_status status = alphabet_encode(job, &grammar->letters, word.label, word.size, &tokens);
    TRY(status == EDUCE_BAD_INPUT
            ? job_fail(job, status, "the grammar has a word that is not UTF-8")
            : status);
    for (size_t i = 0; i < tokens.count; i++)
        TRY(VEC_PUSH(job, items, item_token(tokens.items[i])));
    uint32_t spelled = 0;
    TRY(grammar_add_group(job, grammar, true, &spelled));
    return grammar_add_sequence(job, grammar, spelled, items.items, items.count);
}

/* Words become tokens of characters, with white space as the layout. */
static educe_status spell_words(educe_job *job, educe_grammar *grammar) {
    static const grammar_range spaces[] = {{'\t', '\r'}, {' ', ' '}};
    TRY(grammar_replace_exceptions(job, grammar));
    AUTO(alphabet_release) alphabet words = grammar->letters;
    grammar->letters = (alphabet){.unit = EDUCE_GRAMMAR_CHAR};
    uint32_t first_word = grammar->nonterminals.count;
    for (size_t i = 0; i < grammar->rules.count; i++) {
        grammar_item *items = NULL;
        TRY(grammar_edit_items(job, grammar, &grammar->rules.items[i], &items));
        for (size_t k = 0; k < grammar->rules.items[i].item_count; k++) {
            if (items[k].kind == ITEM_TOKEN)
                items[k] = item_call(first_word + items[k].value, items[k].repeat);
            items[k].glued = false;
        }
    }
    for (size_t i = 0; i < first_word; i++)
        grammar->nonterminals.items[i].lexical = false;
    for (uint32_t word = 0; word < words.symbols.keys.count; word++)
        TRY(add_word(job, grammar, alphabet_symbol_of(&words, word)));
    grammar_item space = item_class(0);
    uint32_t other = 0;
    TRY(grammar_add_class(job, grammar, spaces, COUNT_OF(spaces), false, &space.value));
    TRY(grammar_add_class(job, grammar, spaces, COUNT_OF(spaces), true, &other));
    TRY(VEC_PUSH(job, grammar->layout.apart, (grammar_apart){other, other}));
    grammar->layout.glued_start = grammar->layout.glued_end = false;
    TRY(grammar_add_group(job, grammar, true, &grammar->layout.skip));
    return grammar_add_sequence(job, grammar, grammar->layout.skip, &space, 1);
}

typedef educe_status (*rewriting)(educe_job *job, const educe_grammar *grammar,
                                  educe_grammar **out);

static educe_status rewrite(educe_job *job, educe_grammar **grammar, rewriting step) {
    AUTO(grammar_release) educe_grammar *before = TAKE(*grammar);
    return step(job, before, grammar);
}

educe_status export_tidy(educe_job *job, educe_grammar **grammar) {
    return rewrite(job, grammar, grammar_tidy_lightly);
}

/* Splitting a nonterminal can leave a part that is only the empty string, and needs no name. */
static educe_status tidy_split(educe_job *job, educe_grammar **grammar) {
    TRY(export_tidy(job, grammar));
    AUTO(grammar_index_release) grammar_index index = {0};
    TRY(grammar_index_rules(job, *grammar, &index));
    for (size_t i = 0; i < (*grammar)->rules.count; i++) {
        const grammar_rule *rule = &(*grammar)->rules.items[i];
        if (index.first[rule->head] + 1 == index.first[rule->head + 1] && !rule->item_count)
            (*grammar)->nonterminals.items[rule->head].name = NULL;
    }
    return rewrite(job, grammar, educe_grammar_tidy);
}

educe_status export_make_plain(educe_job *job, const educe_grammar *grammar, educe_grammar **out) {
    TRY(grammar_make_plain(job, grammar, out));
    TRY(grammar->layout.apart.count ? tidy_split(job, out) : export_tidy(job, out));
    return (*out)->rules.count ? EDUCE_OK
                               : job_fail(job, EDUCE_BAD_INPUT, "the grammar's language is empty");
}

educe_status educe_grammar_export(educe_job *job, const educe_grammar *grammar, const char *format,
                                  const char *name, educe_writer writer) {
    size_t chosen = 0;
    while (chosen < COUNT_OF(formats) && strcmp(formats[chosen].name, format) != 0)
        chosen++;
    if (chosen == COUNT_OF(formats))
        return job_fail(
            job, EDUCE_BAD_INPUT,
            "unknown format \"%s\": use lark, gbnf, antlr, antlr-tokens, fuzzer-json, ebnf or svg",
            format);
    TRY(refuse_beyond_context_free(job, grammar, format));
    AUTO_FREE text_buffer text = {0};
    AUTO(grammar_release) educe_grammar *own = NULL;
    TRY(grammar_copy(job, grammar, &own));
    TRY(grammar_prefer_calls(job, own));
    if (formats[chosen].write) {
        bool is_lark = formats[chosen].write == export_lark;
        TRY(is_lark ? lens_before_lark(job, own) : lens_refuse(job, grammar, format));
        if (own->letters.unit == EDUCE_GRAMMAR_WORD)
            TRY(spell_words(job, own));
        TRY(formats[chosen].write(job, own, name, &text));
        if (is_lark && grammar->letters.lenses.indent.is_on)
            TRY(lens_after_lark(job, &grammar->letters.lenses.indent, &text));
    } else {
        TRY(export_railroad(job, own, &text));
    }
    TRY(text_finish(job, &text));
    return job_write(job, writer, text.bytes, text.size);
}
