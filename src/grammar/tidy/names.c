/* Each definition has a noun, from its role. The first with a noun gets that as its name. The
 * others get a qualifier too: what they have that the first lacks, a word that stands before them,
 * or the name of their caller. Only if all those are taken does the writer add a number. */
#include "grammar/tidy/names.h"

#include "grammar/tidy/nouns.h"

static const naming LEVELS[] = {{"disjunction", " or || "},
                                {"conjunction", " and && "},
                                {"comparison", " < > <= >= == != <> <=> <= <> "},
                                {"sum", " + - +- "},
                                {"product", " * / % */ %*/ "},
                                {"power", " ^ ** "}};

static void namer_release(namer *n) {
    sketch_release(&n->drawn);
    free(n->subjects);
    interner_release(&n->taken);
}

static void note_calls(namer *n, uint32_t owner, uint32_t head, const term *lead, bool is_whole) {
    const figure *whole = &n->drawn.figures[head];
    for (size_t i = 0; i < whole->count; i++) {
        const term *before = NULL, *first = lead;
        for (size_t k = 0; k < whole->rows[i].count; k++) {
            const term *part = &whole->rows[i].terms[k];
            bool is_all = is_whole && whole->rows[i].count == 1 && !(part->repeat & REPEAT_PLUS);
            subject *called = part->callee == GRAMMAR_NONE ? NULL : &n->subjects[part->callee];
            if (called && called->caller == GRAMMAR_NONE && part->callee != owner) {
                called->caller = owner;
                called->is_passed_on = is_all;
                called->before = before;
                called->lead = first;
                if (!n->defined[part->callee])
                    note_calls(n, owner, part->callee, first, is_all);
            }
            before = part->look & LOOK_LITERAL ? part : NULL;
            first = !first && part->look == LOOK_WORD ? part : first;
        }
    }
}

static void note_token_parts(namer *n) {
    const educe_grammar *grammar = n->grammar;
    for (size_t r = 0; r < grammar->rules.count; r++) {
        const grammar_rule *rule = &grammar->rules.items[r];
        grammar_nonterminal token = grammar->nonterminals.items[rule->head];
        for (size_t k = 0; k <= rule->item_count && token.lexical; k++) {
            uint32_t part = k == rule->item_count              ? token.except
                            : rule->items[k].kind == ITEM_CALL ? rule->items[k].value
                                                               : GRAMMAR_NONE;
            if (part != GRAMMAR_NONE && part > rule->head)
                n->subjects[part].whole = MIN(n->subjects[part].whole, rule->head);
        }
    }
}

/* Sets `is_named` if the name is free. */
static educe_status try_name(namer *n, uint32_t head, label name) {
    grammar_nonterminal *own = &n->grammar->nonterminals.items[head];
    uint32_t number, known = n->taken.keys.count;
    if (n->subjects[head].is_named || !*name.text)
        return EDUCE_OK;
    label key = label_in_case(name, own->lexical);
    TRY(intern(n->job, &n->taken, key.text, strlen(key.text), &number));
    if (number < known)
        return EDUCE_OK;
    n->subjects[head].is_named = true;
    return grammar_set_text(n->job, n->grammar, &own->name, key.text);
}

static educe_status name_by_own_signs(namer *n, uint32_t head) {
    const subject *own = &n->subjects[head];
    for (int look = LOOK_WORD; look <= LOOK_MARK; look++)
        for (const term *const *sign = own->signs.signs; sign < own->signs.signs + own->signs.count;
             sign++)
            if ((*sign)->look == look && !term_is_mark(**sign, ",;)]}"))
                TRY(try_name(n, head, label_join(name_of_sign(*sign).text, own->noun.text)));
    return EDUCE_OK;
}

static educe_status name_by_surroundings(namer *n, uint32_t head) {
    const subject *own = &n->subjects[head];
    const figure *whole = &n->drawn.figures[head];
    const char *noun = own->noun.text;
    const sign_list signs = own->signs;
    if (whole->token_look)
        TRY(try_name(n, head,
                     label_join(whole->text[0] == whole->text[1] && whole->text[0] == whole->text[2]
                                    ? "long"
                                    : name_of_mark(whole->text).text,
                                noun)));
    if (own->role.kind == ROLE_OPERATOR && own->role.sign)
        TRY(try_name(
            n, head,
            label_join(naming_look_up(LEVELS, COUNT_OF(LEVELS), own->role.sign->text), noun)));
    if (own->role.kind == ROLE_CLAUSE && signs.count > 1 && signs.signs[1]->look == LOOK_WORD) {
        label words =
            label_join(name_of_sign(signs.signs[0]).text, name_of_sign(signs.signs[1]).text);
        const char *kind = strrchr(noun, '_');
        TRY(try_name(n, head, label_join(words.text, kind ? kind + 1 : noun)));
    }
    if (own->is_passed_on && own->caller != GRAMMAR_NONE &&
        !strcmp(n->subjects[own->caller].noun.text, noun))
        TRY(try_name(n, head, label_join("simple", noun)));
    if (own->before && own->before->look == LOOK_WORD)
        TRY(try_name(n, head, label_join(name_of_sign(own->before).text, noun)));
    TRY(try_name(n, head, label_join(name_of_sign(own->lead).text, noun)));
    /* One word of many alternatives would mislead, so it is the last resort for those. */
    if (whole->count <= 2)
        TRY(name_by_own_signs(n, head));
    TRY(try_name(n, head, label_join(name_of_sign(own->before).text, noun)));
    if (own->caller != GRAMMAR_NONE && !strstr(n->subjects[own->caller].noun.text, noun))
        TRY(try_name(n, head,
                     label_join(label_head_word(n->subjects[own->caller].noun).text, noun)));
    TRY(try_name(n, head, label_join("inner", noun)));
    TRY(try_name(n, head, label_join("other", noun)));
    return name_by_own_signs(n, head);
}

/* Whether a definition calls this nonterminal in its own rules. */
static bool calls(const namer *n, uint32_t head, uint32_t wanted) {
    const figure *whole = &n->drawn.figures[head];
    for (size_t i = 0; i < whole->count; i++)
        for (size_t k = 0; k < whole->rows[i].count; k++) {
            term part = whole->rows[i].terms[k];
            if (part.callee == wanted ||
                (!part.look && !n->defined[part.callee] && calls(n, part.callee, wanted)))
                return true;
        }
    return false;
}

/* A copy has the signs of its original but for one. Or it has the same, and calls a copy where the
 * original calls the original of that. Empty if it is none. */
static label difference_from(const namer *n, uint32_t head, uint32_t original) {
    const sign_list *lists[2] = {&n->subjects[head].signs, &n->subjects[original].signs};
    label found = {""};
    size_t extras = 0;
    if (n->drawn.figures[head].is_literal ||
        MAX(lists[0]->count, lists[1]->count) > MIN(lists[0]->count, lists[1]->count) + 1)
        return found;
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < lists[side]->count; i++)
            if (!signs_have(lists[!side], lists[side]->signs[i]->text) && !extras++)
                found =
                    label_join(side ? "without" : "with", name_of_sign(lists[side]->signs[i]).text);
    if (extras)
        return extras == 1 && (MIN(lists[0]->count, lists[1]->count) >= LEAST_COPIED_SIGNS ||
                               label_is_one_of(found, " with_break with_continue "))
                   ? found
                   : label_of("");
    for (uint32_t copy = 0; copy < n->grammar->nonterminals.count; copy++) {
        const subject *other = &n->subjects[copy];
        if (other->original != GRAMMAR_NONE && calls(n, head, copy) &&
            calls(n, original, other->original))
            return other->difference;
    }
    return found;
}

/* A token that is valid only in some places, such as `break`, makes a copy of each rule on the way.
 * Of two originals the later is the nearer, since it may be a copy itself. */
static educe_status find_copies(namer *n) {
    const grammar_nonterminal *all = n->grammar->nonterminals.items;
    for (bool found = true; found;) {
        found = false;
        for (uint32_t head = 0; head < n->grammar->nonterminals.count; head++) {
            subject *own = &n->subjects[head];
            if (!n->defined[head] || all[head].name || all[head].lexical)
                continue;
            for (uint32_t other = head; own->original == GRAMMAR_NONE && other--;) {
                if (n->defined[other] && !all[other].lexical)
                    own->difference = difference_from(n, head, other);
                own->original = *own->difference.text ? other : GRAMMAR_NONE;
                found |= *own->difference.text;
            }
            TRY(job_check(n->job));
        }
    }
    return EDUCE_OK;
}

static educe_status give_plain_names(namer *n) {
    grammar_nonterminal *all = n->grammar->nonterminals.items;
    size_t count = n->grammar->nonterminals.count;
    uint32_t start = n->grammar->start;
    for (uint32_t head = 0; head < count; head++)
        if (n->defined[head])
            n->subjects[head].noun = noun_of(n, head, 0);
    if (!all[start].name && n->subjects[start].caller == GRAMMAR_NONE &&
        n->subjects[start].role.kind != ROLE_VALUE &&
        n->subjects[start].role.kind != ROLE_EXPRESSION)
        n->subjects[start].noun = label_of("start");
    for (int is_given = 1; is_given >= 0; is_given--)
        for (uint32_t head = 0; head < count; head++) {
            const char *given = all[head].name;
            if (!n->defined[head] || n->subjects[head].is_named || (is_given && !given) ||
                n->subjects[head].original != GRAMMAR_NONE)
                continue;
            TRY(try_name(n, head, n->subjects[head].noun));
            all[head].name = given ? given : all[head].name;
        }
    return EDUCE_OK;
}

static educe_status give_qualified_names(namer *n) {
    size_t count = n->grammar->nonterminals.count;
    for (uint32_t head = 0; head < count; head++) {
        const subject *own = &n->subjects[head];
        if (n->defined[head] && !own->is_named && own->role.kind == ROLE_EXPRESSION &&
            own->original == GRAMMAR_NONE)
            TRY(try_name(n, head,
                         label_of(naming_look_up(LEVELS, COUNT_OF(LEVELS), own->role.sign->text))));
    }
    for (uint32_t head = 0; head < count; head++) {
        grammar_nonterminal *own = &n->grammar->nonterminals.items[head];
        uint32_t original = n->subjects[head].original;
        if (original != GRAMMAR_NONE)
            TRY(try_name(n, head,
                         label_join(n->grammar->nonterminals.items[original].name,
                                    n->subjects[head].difference.text)));
        if (n->defined[head])
            TRY(try_name(n, head, n->subjects[head].noun));
        if (n->defined[head] && !n->subjects[head].is_named)
            TRY(name_by_surroundings(n, head));
        if (n->defined[head] && !own->name)
            TRY(grammar_set_text(n->job, n->grammar, &own->name,
                                 label_in_case(n->subjects[head].noun, own->lexical).text));
        TRY(job_check(n->job));
    }
    return EDUCE_OK;
}

educe_status grammar_name_rules(educe_job *job, educe_grammar *grammar, const bool *defined) {
    AUTO(namer_release) namer n = {.job = job, .grammar = grammar, .defined = defined};
    size_t count = grammar->nonterminals.count;
    TRY(sketch_make(job, grammar, &n.drawn));
    TRY(ALLOCATE(job, n.subjects, count));
    for (uint32_t head = 0; head < count; head++)
        n.subjects[head] = (subject){.role = role_of(&n.drawn, head),
                                     .original = GRAMMAR_NONE,
                                     .caller = GRAMMAR_NONE,
                                     .whole = GRAMMAR_NONE};
    for (uint32_t head = 0; head < count; head++)
        if (defined[head]) {
            note_calls(&n, head, head, NULL, true);
            role_list_signs(&n.drawn, defined, head, &n.subjects[head].signs);
        }
    note_token_parts(&n);
    TRY(find_copies(&n));
    TRY(give_plain_names(&n));
    return give_qualified_names(&n);
}
