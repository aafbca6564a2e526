/* GBNF, with which llama.cpp and llguidance constrain a language model.
 *
 * llama.cpp keeps a stack for each way to read the text, so the rules are the states of a network.
 * llguidance adds a greedy lexer, whose lexemes are the literals, the classes and the rules that
 * are free of recursion. A terminal that is safe from that is such a rule, which keeps masks fast.
 * Any other is a rule for each of its own states. */
#include "base/map.h"
#include "grammar/export/export.h"
#include "grammar/export/lexer/overruns.h"
#include "grammar/export/lexer/pattern.h"
#include "grammar/export/network/network.h"

enum {
    FEWEST_JOINED = 6 /* literals; fewer read better as they are */
};

/* llguidance misreads \u and \U with leading zeros, so those letters stand for themselves. */
static void add_letter(text_buffer *text, uint32_t letter, const char *special) {
    bool is_special = letter && letter < 0x80 && strchr(special, (int)letter);
    bool is_plain = !is_special && printer_is_visible(letter);
    if (printer_add_line_escape(text, letter))
        return;
    if (letter == '\\')
        text_add_string(text, "\\\\");
    else if (!is_plain && (letter <= UINT8_MAX || (letter >= 0x1000 && letter <= UINT16_MAX)))
        text_format(text, letter <= UINT8_MAX ? "\\x%02X" : "\\u%04X", letter);
    else
        printer_add_utf8(text, letter);
}

/* Nor does it take \x in a literal, so a control character is a class of its own. */
static bool needs_class(uint32_t letter) {
    return letter <= UINT8_MAX && !printer_is_visible(letter) && letter != '\n' && letter != '\r' &&
           letter != '\t';
}

static void write_literal(const uint32_t *letters, size_t count, text_buffer *text) {
    for (size_t i = 0; i < count; i++) {
        bool is_class = needs_class(letters[i]);
        if (!i || is_class || needs_class(letters[i - 1]))
            text_format(text, "%s%c", i ? " " : "", is_class ? '[' : '"');
        text_add_string(text, letters[i] == '"' ? "\\" : "");
        add_letter(text, letters[i], "");
        if (i + 1 == count || is_class || needs_class(letters[i + 1]))
            text_add_char(text, is_class ? ']' : '"');
    }
}

static void add_member(text_buffer *text, uint32_t letter) {
    add_letter(text, letter, "[]^-");
}

static void write_class(const educe_grammar *grammar, uint32_t class, text_buffer *text) {
    text_add_char(text, '[');
    printer_foreign_ranges(grammar, class, add_member, text);
    text_add_char(text, ']');
}

static const pattern_dialect gbnf = {"(", " ", " | ", true, 26, write_literal, write_class};

typedef struct {
    educe_job *job;
    token_form form;
    pattern_printer patterns;
    export_network network;
    text_buffer *text;
    text_buffer uses; /* what stands for each terminal in a rule, each with a zero byte after it */
    vec_u32 use_starts;
    bool *is_used; /* by terminal */
    bool needs_end;
} gbnf_writer;

static void writer_release(gbnf_writer *work) {
    token_form_release(&work->form);
    pattern_printer_release(&work->patterns);
    export_network_release(&work->network);
    free(work->uses.bytes);
    free(work->use_starts.items);
    free(work->is_used);
}

static bool is_one_letter(const terminal *own) {
    return own->words.states.count == 2 && fsm_is_chain(&own->words);
}

/* Names have a number, since llguidance ignores their case. */
static void add_name(text_buffer *text, const char *name, const char *kind, size_t number) {
    size_t start = text->size;
    if (name)
        export_lower_case(name, text);
    for (size_t i = start; i < text->size; i++)
        text->bytes[i] = text->bytes[i] == '_' ? '-' : text->bytes[i];
    text_format(text, "%s%s%zu", name ? "-" : "", kind, number);
}

/* `terminal` is that whose states these are, or GRAMMAR_NONE for the network. */
static void add_state_name(gbnf_writer *work, uint32_t number, uint32_t state) {
    if (number != GRAMMAR_NONE) {
        add_name(work->text, work->form.terminals.items[number].name, "t", number);
        if (state)
            text_format(work->text, "-%u", state);
    } else if (state) {
        add_name(work->text, work->network.names[state], "s", state);
    } else {
        text_add_string(work->text, "root");
    }
}

/* Single letters, of which the edges may have many, make one class. */
static educe_status add_symbols(gbnf_writer *work, uint32_t number, const uint64_t *edges,
                                size_t count) {
    AUTO_FREE vec_u32 kinds = {0};
    AUTO_FREE vec_u32 others = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t symbol = (uint32_t)edges[i];
        if (number != GRAMMAR_NONE) {
            TRY(VEC_PUSH(work->job, kinds, symbol));
        } else if (symbol & FSM_CALL || !is_one_letter(&work->form.terminals.items[symbol])) {
            TRY(VEC_PUSH(work->job, others, symbol));
        } else {
            FSM_EACH (&work->form.terminals.items[symbol].words, 0, edge)
                TRY(VEC_PUSH(work->job, kinds, edge->symbol));
        }
    }
    bool is_choice = others.count + (kinds.count > 0) > 1;
    text_add_string(work->text, is_choice ? "(" : "");
    if (kinds.count) {
        grammar_item letters;
        VEC_SORT(kinds, compare_u32);
        TRY(token_form_letters(work->job, &work->form, kinds.items, kinds.count, &letters));
        if (letters.kind == ITEM_TOKEN)
            write_literal(&letters.value, 1, work->text);
        else
            write_class(work->form.source, letters.value, work->text);
    }
    for (size_t i = 0; i < others.count; i++) {
        text_add_string(work->text, i || kinds.count ? " | " : "");
        if (others.items[i] & FSM_CALL)
            add_state_name(work, GRAMMAR_NONE, others.items[i] - FSM_CALL);
        else
            text_add_string(work->text, work->uses.bytes + work->use_starts.items[others.items[i]]);
    }
    text_add_string(work->text, is_choice ? ")" : "");
    return EDUCE_OK;
}

/* Finds the states that lead to a cycle, or to the root. */
static educe_status find_recursive(educe_job *job, const fsm *states, bool **is_recursive) {
    AUTO(digraph_release) digraph steps = {0};
    AUTO(digraph_components_release) digraph_components cycles = {0};
    for (uint32_t state = 0; state < states->states.count; state++) {
        FSM_EACH (states, state, edge) {
            TRY(digraph_add(job, &steps, state, edge->target));
            if (edge_callee(edge) != FSM_NONE)
                TRY(digraph_add(job, &steps, state, edge_callee(edge)));
        }
    }
    TRY(digraph_finish(job, &steps, states->states.count));
    TRY(digraph_find_components(job, &steps, &cycles));
    TRY(ALLOCATE(job, *is_recursive, states->states.count));
    for (size_t i = 0; i < states->states.count; i++) {
        uint32_t state = cycles.members.target[i];
        DIGRAPH_EACH (&steps, state, next)
            (*is_recursive)[state] |= cycles.cyclic[cycles.of[state]] || (*is_recursive)[next];
    }
    return EDUCE_OK;
}

/* No state may become a lexeme. So one that would ends in `end`, which recurs but reads nothing. */
static educe_status write_states(gbnf_writer *work, uint32_t number, const fsm *states) {
    AUTO_FREE vec_u64 edges = {0};
    AUTO_FREE bool *is_recursive = NULL;
    TRY(find_recursive(work->job, states, &is_recursive));
    is_recursive[0] |= number == GRAMMAR_NONE;
    for (uint32_t state = 0; state < states->states.count; state++) {
        TRY(fsm_list_by_target(work->job, states, state, &edges));
        if (state && !edges.count)
            continue;
        add_state_name(work, number, state);
        text_add_string(work->text, " ::= ");
        for (size_t first = 0, end = 0; first < edges.count; first = end) {
            uint32_t target = edges.items[first] >> 32;
            end = fsm_end_of_target(&edges, first);
            text_add_string(work->text, first ? " | " : "");
            TRY(add_symbols(work, number, edges.items + first, end - first));
            if (states->states.items[target].count) {
                text_add_char(work->text, ' ');
                add_state_name(work, number, target);
            } else if (!is_recursive[state]) {
                text_add_string(work->text, " end");
                work->needs_end = true;
            }
        }
        if (fsm_label(states, state))
            text_add_string(work->text, edges.count ? " | \"\"" : "\"\"");
        text_add_char(work->text, '\n');
    }
    return job_check(work->job);
}

/* A plain literal stands for itself, and any other terminal has a rule. */
static educe_status name_terminal(gbnf_writer *work, uint32_t number) {
    const terminal *own = &work->form.terminals.items[number];
    AUTO_FREE vec_u32 letters = {0};
    TRY(pattern_literal(&work->patterns, &own->words, &letters));
    bool is_plain = letters.count && !own->is_cut;
    for (size_t i = 0; i < letters.count; i++)
        is_plain &= !needs_class(letters.items[i]);
    work->is_used[number] &= !is_plain && !is_one_letter(own);
    TRY(VEC_PUSH(work->job, work->use_starts, (uint32_t)work->uses.size));
    if (is_plain)
        write_literal(letters.items, letters.count, &work->uses);
    else
        add_name(&work->uses, own->name, "t", number);
    text_add_char(&work->uses, '\0');
    return text_finish(work->job, &work->uses);
}

static educe_status write_terminal(gbnf_writer *work, uint32_t number) {
    const terminal *own = &work->form.terminals.items[number];
    uint32_t pattern = 0;
    if (own->is_cut)
        return write_states(work, number, &own->words);
    TRY(pattern_make(&work->patterns, &own->words, &pattern));
    add_state_name(work, number, 0);
    text_add_string(work->text, " ::= ");
    TRY(pattern_print(&work->patterns, pattern, false, work->text));
    text_add_char(work->text, '\n');
    return EDUCE_OK;
}

/* If a part of a terminal has no pattern, though the whole has, all are cut. */
static educe_status cut_terminals(gbnf_writer *work) {
    AUTO_FREE vec_u32 example = {0};
    bool has_cut = false, cuts_all = false;
    TRY(pattern_cut_unwritable(&work->patterns, &work->form, &has_cut));
    TRY(token_form_cut(work->job, &work->form, LEXER_GREEDY, &has_cut, &example));
    TRY(token_form_spell(work->job, &work->form, false));
    TRY(pattern_cut_unwritable(&work->patterns, &work->form, &cuts_all));
    for (size_t i = 0; i < work->form.terminals.count; i++)
        work->form.terminals.items[i].is_cut |= cuts_all;
    return EDUCE_OK;
}

static bool is_joinable(const gbnf_writer *work, uint32_t symbol, bool is_cut) {
    const terminal *own = symbol & FSM_CALL ? NULL : &work->form.terminals.items[symbol];
    return own && own->is_cut == is_cut && own->words.states.count > 2 && fsm_is_chain(&own->words);
}

/* Replaces the literals among these edges, which have one target, by one terminal for all. */
static educe_status join_literals(gbnf_writer *work, uint64_t *edges, size_t count, bool is_cut) {
    AUTO_FREE VEC(fsm) parts = {0};
    AUTO(fsm_release) fsm all = {0};
    for (size_t i = 0; i < count; i++)
        if (is_joinable(work, (uint32_t)edges[i], is_cut))
            TRY(VEC_PUSH(work->job, parts, work->form.terminals.items[(uint32_t)edges[i]].words));
    uint32_t joined = GRAMMAR_NONE, pattern = REGEX_NONE;
    if (parts.count >= FEWEST_JOINED)
        TRY(fsm_unite(work->job, parts.items, parts.count, NULL, &all));
    TRY(token_form_add(work->job, &work->form, (terminal){.is_cut = is_cut}, &all, &joined));
    if (joined != GRAMMAR_NONE)
        TRY(pattern_make(&work->patterns, &work->form.terminals.items[joined].words, &pattern));
    for (size_t i = 0; i < count && pattern != REGEX_NONE; i++)
        if (is_joinable(work, (uint32_t)edges[i], is_cut))
            edges[i] = map_pair(edges[i] >> 32, joined);
    return EDUCE_OK;
}

/* Each literal that may come next takes a stack, while a tree of them takes one a first letter. */
static educe_status join_all_literals(gbnf_writer *work) {
    AUTO(fsm_release) fsm old = work->network.states;
    AUTO_FREE vec_u64 edges = {0};
    fsm *states = &work->network.states;
    *states = (fsm){0};
    for (size_t state = 0; state < old.states.count; state++) {
        TRY(fsm_list_by_target(work->job, &old, state, &edges));
        for (size_t first = 0, end; first < edges.count; first = end) {
            end = fsm_end_of_target(&edges, first);
            TRY(join_literals(work, edges.items + first, end - first, false));
            TRY(join_literals(work, edges.items + first, end - first, true));
        }
        vec_u64_sort_unique(&edges);
        TRY(fsm_add_state(work->job, states, fsm_label(&old, state)));
        for (size_t i = 0; i < edges.count; i++)
            TRY(fsm_add_edge(work->job, states, (uint32_t)edges.items[i], edges.items[i] >> 32));
    }
    return EDUCE_OK;
}

static bool has_high_bytes(const gbnf_writer *work) {
    const letter_kinds *kinds = &work->form.kinds;
    for (size_t i = 0; i < kinds->ranges.count; i++) {
        for (size_t k = 0; k < work->form.terminals.count; k++) {
            const fsm *words = &work->form.terminals.items[k].words;
            for (size_t n = 0;
                 n < words->edges.count && kinds->ranges.items[i].letters.last >= 0x80; n++)
                if (words->edges.items[n].symbol == kinds->ranges.items[i].kind)
                    return true;
        }
    }
    return false;
}

educe_status export_gbnf(educe_job *job, const educe_grammar *grammar, const char *name,
                         text_buffer *text) {
    (void)name;
    AUTO(writer_release) gbnf_writer work = {job, .text = text};
    AUTO(digraph_release) digraph themselves = {0};
    work.patterns = (pattern_printer){job, &work.form, .dialect = &gbnf};
    TRY(token_form_make(job, grammar, &work.form));
    if (grammar->letters.unit == EDUCE_GRAMMAR_BYTE && has_high_bytes(&work))
        return job_fail(job, EDUCE_BAD_INPUT,
                        "gbnf is for Unicode text, and this grammar has bytes above 0x7f");
    TRY(cut_terminals(&work));
    size_t count = work.form.terminals.count;
    for (size_t i = 0; i < count; i++)
        TRY(digraph_add(job, &themselves, i, i));
    TRY(digraph_finish(job, &themselves, count));
    TRY(export_network_make(job, &work.form, &themselves, count, FEWEST_GUESSES, &work.network));
    TRY(join_all_literals(&work));
    count = work.form.terminals.count;
    const fsm *states = &work.network.states;
    TRY(ALLOCATE(job, work.is_used, count + 1));
    for (size_t i = 0; i < states->edges.count; i++)
        if (!(states->edges.items[i].symbol & FSM_CALL))
            work.is_used[states->edges.items[i].symbol] = true;
    for (size_t i = 0; i < count; i++)
        TRY(name_terminal(&work, i));
    text_add_string(text, "# Exported by educe. Each rule is a state of a parser.\n");
    TRY(write_states(&work, GRAMMAR_NONE, states));
    for (size_t i = 0; i < count; i++)
        if (work.is_used[i])
            TRY(write_terminal(&work, i));
    if (work.needs_end)
        text_add_string(text, "end ::= \"\" | [^\\x00-\U0010FFFF] end\n");
    return EDUCE_OK;
}
