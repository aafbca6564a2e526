/* ANTLR 4: a lexer that takes the longest match, and of equal ones the first, and a parser without
 * left recursion. It has no actions or predicates, so it serves every target language. */
#include "grammar/export/export.h"
#include "grammar/export/lexer/lexemes.h"
#include "grammar/export/network/network.h"
#include "grammar/lower/lower.h"
#include "grammar/tidy/tidy.h"

/* A rule becomes a method. These are words of ANTLR and of the languages that it writes, and the
 * methods and fields that its parsers and contexts have already. */
static const char reserved[] =
    " abs abstract accept action alignas alignof all and and_eq antlr4 antlrcpp any append apply "
    "arguments array as ascii asm assert associatedtype associativity async atn auto await base "
    "bin bitand bitor bool boolean break buffer byte bytearray bytes callable cap case catch chan "
    "channels char char16_t char32_t char8_t checked children chr class classmethod clone close "
    "cmp co_await co_return co_yield coerce compile compl complex complex128 complex64 concept "
    "const const_cast consteval constexpr constinit constructor consume continue convenience copy "
    "covariant debugger decimal declare decltype def default defer deferred deinit del delattr "
    "delegate delete depth description dict die dir divmod do double dynamic dynamic_cast echo "
    "elif else elseif empty enddeclare endfor endforeach endif endswitch endwhile enum enumerate "
    "equals errno error eval event except exception exec execfile exit explicit export exports "
    "extends extension extern external factory fallthrough false file fileprivate filter final "
    "finalize finally fixed float float32 float64 fn for foreach format fragment friend from "
    "frozenset func function get getattr global globals go goto grammar guard hasattr hash help "
    "hex hide id if imag implements implicit import in include include_once index indirect infix "
    "init initialize inline inout input instanceof insteadof int int16 int32 int64 int8 interface "
    "intern internal iota is isinstance isset issubclass iter lambda late lazy left len let lexer "
    "library linux list locals lock long make map match max memoryview min mixin mode module "
    "mutable mutating namespace native new next nil noexcept none nonlocal nonmutating not not_eq "
    "notify null nullptr object oct on open operator optional options or or_eq ord out override "
    "package panic params parent parser part pass payload permits postfix pow precedence precpred "
    "prefix print println private property protected protocol public raise range raw_input "
    "readonly real record recover reduce ref register reinterpret_cast reload repeat repr require "
    "require_once required requires reset rethrow rethrows return returns reversed right round "
    "rule rune sbyte sealed select self sempred set setattr short show signed size_t sizeof slice "
    "sorted stackalloc start state static static_assert static_cast staticmethod std stderr stdin "
    "stdout stop str strictfp string struct subscript sum super switch sync synchronized template "
    "text this thread_local throw throws tokens trait transient true try tuple type typealias "
    "typedef typeid typename typeof uint uint16 uint32 uint64 uint8 uintptr ulong unchecked "
    "undefined unichr unicode union unix unowned unsafe unset unsigned use ushort using values "
    "var vars virtual vocabulary void volatile wait wchar_t weak where while with xor xor_eq "
    "xrange yield zip ";

/* A token becomes a constant. These are ANTLR's own, and macros of C++. */
static const char *const reserved_tokens[] = {"ATN",
                                              "BUFSIZ",
                                              "DEFAULT_MODE",
                                              "DEFAULT_TOKEN_CHANNEL",
                                              "DOMAIN",
                                              "EOF",
                                              "HIDDEN",
                                              "INFINITY",
                                              "MAX_CHAR_VALUE",
                                              "MIN_CHAR_VALUE",
                                              "MORE",
                                              "NAN",
                                              "NULL",
                                              "OVERFLOW",
                                              "SKIP",
                                              "TOUCHING",
                                              "UNDERFLOW",
                                              "UNEXPECTED",
                                              "VOCABULARY",
                                              NULL};

static void respell(const char *name, text_buffer *respelled) {
    export_lower_case(name, respelled);
    if (respelled->failed)
        return;
    for (const char *at = reserved; (at = strstr(at + 1, respelled->bytes));) {
        if (at[-1] == ' ' && at[respelled->size] == ' ') {
            text_add_char(respelled, '_');
            return;
        }
    }
}

static void add_letter(text_buffer *text, uint32_t letter, const char *special) {
    if (letter && letter < 0x80 && strchr(special, (int)letter))
        text_format(text, "\\%c", letter);
    else if (!printer_add_line_escape(text, letter))
        text_format(text,
                    letter >= ' ' && letter <= '~' ? "%c"
                    : letter <= UINT16_MAX         ? "\\u%04X"
                                                   : "\\u{%X}",
                    letter);
}

/* ANTLR reads \u{...} only at the start of a literal. */
static void write_literal(const uint32_t *letters, size_t count, text_buffer *text) {
    text_add_char(text, '\'');
    for (size_t i = 0; i < count; i++) {
        text_add_string(text, i && letters[i] > UINT16_MAX ? "' '" : "");
        add_letter(text, letters[i], "'\\");
    }
    text_add_char(text, '\'');
}

/* So that only the printer's own sign of negation is a ^. */
static void add_member(text_buffer *text, uint32_t letter) {
    if (letter == '^' && text->size && text->bytes[text->size - 1] == '[')
        text_add_string(text, "\\u005E");
    else
        add_letter(text, letter, "]\\-");
}

static void write_class(const educe_grammar *grammar, uint32_t class, text_buffer *text) {
    size_t start = text->size;
    text_add_char(text, '[');
    printer_foreign_ranges(grammar, class, add_member, text);
    text_add_char(text, ']');
    if (!text->failed && text->bytes[start + 1] == '^')
        memcpy(text->bytes + start, "~[", 2);
}

static const pattern_dialect lexer_rules = {"(", " ", " | ", false, 80, write_literal, write_class};

static void write_token(grammar_printer *printer, const grammar_item *items, size_t count) {
    (void)count;
    const lexeme *own = &((const lexed_grammar *)printer->user)->lexemes.items[items->value];
    bool is_literal = own->literal.count && !own->may_run;
    for (size_t i = 0; i < own->literal.count; i++)
        is_literal &= own->literal.items[i] <= UINT16_MAX;
    if (is_literal)
        write_literal(own->literal.items, own->literal.count, printer->text);
    else
        text_add_string(printer->text, own->name);
}

static const printer_dialect parser_rules = {
    .empty = "", .wrap_end = "\n", .wrap_begin = "| ", .literal = write_token};

static educe_status write_lexeme(lexed_grammar *words, const lexeme *own, text_buffer *text) {
    text_format(text, "%s : ", own->name);
    bool is_dropped = own->is_skip && words->drops_skips;
    if (own->literal.count)
        write_literal(own->literal.items, own->literal.count, text);
    else
        TRY(pattern_print(&words->patterns, own->pattern, is_dropped, text));
    text_format(text, "%s%s ;\n", own->may_run ? "+" : "", is_dropped ? " -> skip" : "");
    return EDUCE_OK;
}

/* Keywords come before the names that they would otherwise be. */
static educe_status write_lexer(lexed_grammar *words, text_buffer *text) {
    for (int keywords = 1; keywords >= 0; keywords--) {
        text_add_char(text, '\n');
        for (size_t i = 0; i < words->lexemes.count; i++)
            if (words->lexemes.items[i].is_keyword == keywords &&
                !words->lexemes.items[i].is_absorbed)
                TRY(write_lexeme(words, &words->lexemes.items[i], text));
    }
    text_add_string(text, "\n// No rule takes these, so that they are errors.\n");
    if (words->touching != REGEX_NONE) {
        text_add_string(text, "TOUCHING : ");
        TRY(pattern_print(&words->patterns, words->touching, false, text));
        text_add_string(text, " ;\n");
    }
    text_add_string(text, "UNEXPECTED : . ;\n");
    return EDUCE_OK;
}

static size_t count_items(const educe_grammar *rules) {
    size_t count = 0;
    for (size_t i = 0; i < rules->rules.count; i++)
        count += rules->rules.items[i].item_count;
    return count;
}

/* A deterministic network is the fastest, but its loops can take too many rules to write. */
static educe_status network_rules(educe_job *job, lexed_grammar *words, educe_grammar **rules) {
    enum {
        MOST_ITEMS = 3000 /* ANTLR's tables end at 65,535 entries, and an item takes several */
    };
    AUTO(export_network_release) export_network network = {0};
    AUTO(grammar_release) educe_grammar *trial = NULL;
    const digraph *symbols = &words->lexemes_of;
    TRY(export_network_make(job, &words->form, symbols, words->lexemes.count, NO_GUESSES,
                            &network));
    TRY(export_network_rules(job, &network, &trial));
    if (network.is_deterministic && count_items(trial) > MOST_ITEMS) {
        export_network_release(&network);
        TRY(export_network_make(job, &words->form, symbols, words->lexemes.count, FEWEST_STATES,
                                &network));
    }
    if (!words->drops_skips)
        TRY(lexed_join_letters(job, words, &network.states));
    return export_network_rules(job, &network, rules);
}

/* ANTLR also objects to an option or a loop that can be empty. Rules that are left-recursive
 * through each other are seldom unambiguous, and can take it exponential time, so they become a
 * network. */
static educe_status make_rules(educe_job *job, lexed_grammar *words, educe_grammar **rules) {
    AUTO(grammar_release) educe_grammar *own = NULL;
    if (words->drops_skips) {
        TRY(lexed_phrases(job, words, &own));
        TRY(grammar_remove_empty_strings(job, own));
        size_t count = own->nonterminals.count;
        TRY(grammar_remove_left_recursion(job, own));
        if (own->nonterminals.count == count)
            return grammar_splice_groups(job, own, rules);
    }
    TRY(network_rules(job, words, rules));
    TRY(grammar_remove_empty_strings(job, *rules));
    return export_tidy(job, rules);
}

static bool is_name(const char *name) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    return *name > '9' && *name != '_' && !name[strspn(name, letters)];
}

static educe_status write_grammar(educe_job *job, const educe_grammar *grammar, const char *name,
                                  bool never_cuts, text_buffer *text) {
    name = name ? name : "Grammar";
    if (!is_name(name))
        return job_fail(job, EDUCE_BAD_INPUT,
                        "an ANTLR grammar and its file are named by a letter and then letters, "
                        "digits or _, unlike \"%s\"",
                        name);
    AUTO(lexed_release) lexed_grammar words = {.never_cuts = never_cuts};
    AUTO(grammar_release) educe_grammar *rules = NULL;
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    TRY(lexed_make(job, grammar, LEXER_LONGEST, &lexer_rules, reserved_tokens, &words));
    if (words.reason.size)
        job_notice(job,
                   never_cuts
                       ? "this lexer may reject a string of the grammar that has %s"
                       : "a lexer could misread a text with %s, so some tokens are read letter by "
                         "letter; the format antlr-tokens keeps them whole all the same",
                   words.reason.bytes);
    TRY(make_rules(job, &words, &rules));
    TRY(grammar_plan_make(job, rules, (plan_naming){.respell = respell}, &plan));
    text_format(text, "// Exported by educe. Save it as %s.g4.%s\n", name,
                grammar->letters.unit == EDUCE_GRAMMAR_BYTE ? " Read the input as ISO-8859-1."
                                                            : "");
    lexed_explain(&words, text);
    text_format(text, "grammar %s;\n\nstart : %s EOF ;\n", name, plan.names[rules->start]);
    export_definitions(&(grammar_printer){&parser_rules, &plan, text, .user = &words}, " : ",
                       " ;\n");
    return write_lexer(&words, text);
}

educe_status export_antlr(educe_job *job, const educe_grammar *grammar, const char *name,
                          text_buffer *text) {
    return write_grammar(job, grammar, name, false, text);
}

educe_status export_antlr_tokens(educe_job *job, const educe_grammar *grammar, const char *name,
                                 text_buffer *text) {
    return write_grammar(job, grammar, name, true, text);
}
