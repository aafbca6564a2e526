/* Gives each token its kind. A keyword is a word that no name replaces.
 *
 * Each file is asked with stand-ins for all its tokens. If it is invalid then, halving finds the
 * token that must stay. That is a keyword, unless it can be renamed throughout the file, which then
 * declares it. */
#include "grammar/auto/survey/lexicon.h"

enum {
    MOST_LESSONS_PER_FILE = 200,
    MOST_DENIALS_PER_FILE = 30,
    FAMILIES_TRIED = 4,
    NAME_ROLES = 4,        /* in which a word must be valid to count as a name */
    MOST_WORDS_TRIED = 150 /* as reserved ones: the most widespread */
};

typedef struct {
    uint32_t file, at;
} place;

typedef struct {
    lexicon *lex;
    map64 triples;
    document *doc;
    uint32_t locals[FIRST_KIND - FIRST_LOCAL]; /* spellings */
    size_t local_count;
    uint32_t renamed; /* a spelling that is written as `new_name`, or 0 */
    word new_name;
    place roles[NAME_ROLES];
    size_t role_count;
} classing;

static spelling *spelling_of(const lexicon *lex, uint32_t number) {
    return &lex->spellings.items[number];
}

static word change_case(word_room *room, word text, bool folds) {
    room->size = 0;
    for (size_t i = 0; i < text.size; i++)
        room_add_letter(room, folds && is_lower(text.at[i]) ? text.at[i] : other_case(text.at[i]));
    return room_word(room);
}

static void note_spellings(lexicon *lex, size_t file) {
    const document *doc = &lex->documents.items[file];
    for (size_t at = 0; at < doc->spellings.count && !prober_failed(lex->p); at++) {
        spelling *token = spelling_of(lex, doc->spellings.items[at]);
        token->files += token->last_file != file + 1;
        token->last_file = file + 1;
        if (token->uses++ || token->pieces[token->piece_count - 1].region)
            continue;
        word_room room;
        uint32_t folded = lexicon_plain_spelling(lex, change_case(&room, token->text, true));
        spelling_of(lex, doc->spellings.items[at])->folded = folded;
    }
}

static symbol keyword_of(const lexicon *lex, uint32_t spelled) {
    const spelling *token = spelling_of(lex, spelled);
    return token->keyword ? token->keyword : spelling_of(lex, token->folded)->caseless;
}

static bool classify(classing *work) {
    document *doc = work->doc;
    if (!SET_SIZE(work->lex->p, doc->kinds, doc->spellings.count))
        return false;
    for (size_t at = 0; at < doc->spellings.count; at++) {
        uint32_t spelled = doc->spellings.items[at];
        symbol kind = keyword_of(work->lex, spelled);
        for (size_t i = 0; i < work->local_count; i++)
            kind = work->locals[i] == spelled ? FIRST_LOCAL + i : kind;
        doc->kinds.items[at] = kind ? kind : lexicon_family(work->lex, spelled);
        if (!doc->kinds.items[at])
            return false;
    }
    return true;
}

/* With stand-ins for so many tokens. */
static bool is_valid_replaced(void *context, size_t count) {
    const classing *work = context;
    const document *doc = work->doc;
    query_writer to = {.lex = work->lex};
    for (size_t at = 0; at < doc->kinds.count; at++) {
        uint32_t spelled = doc->spellings.items[at];
        if (at < count || kind_is_local(doc->kinds.items[at]))
            write_kind(&to, doc->kinds.items[at]);
        else if (work->renamed && spelled == work->renamed)
            write_text(&to, work->new_name);
        else
            write_text(&to, spelling_of(work->lex, spelled)->text);
    }
    return prober_ask_query(work->lex->p);
}

static bool is_valid_renamed(classing *work, uint32_t spelled, word name) {
    work->renamed = spelled;
    work->new_name = name;
    bool is_valid = is_valid_replaced(work, 0);
    work->renamed = 0;
    return is_valid;
}

static bool add_keyword(lexicon *lex, uint32_t spelled, bool is_caseless) {
    symbol kind = lex->kinds.count < MOST_KINDS_READ ? lexicon_add_kind(lex, SORT_KEYWORD, spelled)
                                                     : NO_SYMBOL;
    if (!kind)
        return false;
    kind_of(lex, kind)->is_caseless = is_caseless;
    if (is_caseless)
        spelling_of(lex, spelling_of(lex, spelled)->folded)->caseless = kind;
    else
        spelling_of(lex, spelled)->keyword = kind;
    return true;
}

static bool is_declared(classing *work, uint32_t spelled) {
    size_t uses = 0;
    for (size_t at = 0; at < work->doc->spellings.count; at++)
        uses += work->doc->spellings.items[at] == spelled;
    return uses > 1 && work->local_count < COUNT_OF(work->locals) &&
           is_valid_renamed(work, spelled, kind_text(work->lex, FIRST_LOCAL + work->local_count));
}

/* Quoted text that nothing replaces, and that only one file has, is most likely misread. */
static bool deny_region(classing *work, size_t file, size_t at) {
    lexicon *lex = work->lex;
    const spelling *token = spelling_of(lex, work->doc->spellings.items[at]);
    size_t piece = 0;
    while (piece < token->piece_count && !token->pieces[piece].region)
        piece++;
    if (piece == token->piece_count || token->files > 1)
        return false;
    if (lex->scanned->files.items[file].misread.count >= MOST_DENIALS_PER_FILE) {
        work->doc->is_read = false;
        return true;
    }
    scanner_deny(lex->scanned, file, work->doc->places.items[at] + token->pieces[piece].at);
    tokens_read_again(lex, file);
    note_spellings(lex, file);
    return true;
}

/* Tokens such as #x7F or #\a are no keywords, but one of many that are spelled alike. */
static bool looks_numeric(const lexicon *lex, const spelling *token) {
    word last = atom_text(token->text, token->pieces[token->piece_count - 1]);
    bool has_digit = false;
    for (size_t i = 0; i < last.size; i++)
        has_digit |= is_digit(last.at[i]);
    return kind_of(lex, token->family)->sort == SORT_NUMBER ||
           (kind_of(lex, token->family)->sort == SORT_NAME && token->piece_count > 1 &&
            (has_digit || (last.size == 1 && is_alpha(last.at[0]))));
}

/* Such a family stands in with a token of its own. The token joins one of the latest that were made
 * after its present one, or founds the next. */
static bool move_to_other_family(classing *work, uint32_t spelled) {
    lexicon *lex = work->lex;
    spelling *token = spelling_of(lex, spelled);
    size_t tried = 0;
    if (kind_of(lex, token->family)->example == spelled &&
        kind_of(lex, token->family)->sort == SORT_NUMBER)
        return false;
    for (size_t kind = lex->kinds.count; --kind > token->family && tried < FAMILIES_TRIED;) {
        word example = kind_text(lex, kind);
        if (kind_of(lex, kind)->sort != SORT_NUMBER ||
            (example.at[0] != token->text.at[0] && !is_digit(example.at[0])))
            continue;
        tried++;
        if (is_valid_renamed(work, spelled, example)) {
            token->family = kind;
            return true;
        }
    }
    symbol founded = lex->kinds.count < MOST_KINDS_READ
                         ? lexicon_add_kind(lex, SORT_NUMBER, spelled)
                         : NO_SYMBOL;
    if (founded)
        kind_of(lex, token->family = founded)->uses = 1;
    return founded;
}

/* Learns from the token whose stand-in spoils the file. */
static bool learn_from(classing *work, size_t file, size_t at) {
    lexicon *lex = work->lex;
    uint32_t spelled = work->doc->spellings.items[at];
    const token_kind *kind = kind_of(lex, work->doc->kinds.items[at]);
    word_room room;
    word text = spelling_of(lex, spelled)->text, swapped = change_case(&room, text, false);
    if (!kind_is_family(kind))
        return kind->is_caseless && kind->example != spelled && add_keyword(lex, spelled, false);
    if (deny_region(work, file, at))
        return work->doc->is_read;
    if (kind->sort == SORT_NAME && is_declared(work, spelled)) {
        work->locals[work->local_count++] = spelled;
        return true;
    }
    /* A declared name with a sign, such as #private, has no stand-in. */
    const spelling *token = spelling_of(lex, spelled);
    if (kind->sort == SORT_NAME && token->piece_count > 1 && token->files == 1 &&
        is_valid_renamed(work, spelled, KEEP(lex->p, text, word_of("q"))))
        return false;
    if (looks_numeric(lex, spelling_of(lex, spelled)))
        return move_to_other_family(work, spelled);
    return add_keyword(lex, spelled,
                       kind->sort == SORT_NAME && !word_equal(text, swapped) &&
                           is_valid_renamed(work, spelled, swapped));
}

static bool find_in_file(classing *work, size_t file) {
    prober *p = work->lex->p;
    const vec_symbols *kinds = &work->doc->kinds;
    work->local_count = 0;
    for (size_t lesson = 0; lesson < MOST_LESSONS_PER_FILE && prober_may_grow(p); lesson++) {
        if (!classify(work))
            break;
        if (string_is_familiar(&work->triples, kinds->items, kinds->count))
            return true;
        if (is_valid_replaced(work, kinds->count)) {
            string_make_familiar(p, &work->triples, kinds->items, kinds->count);
            return true;
        }
        if (!is_valid_replaced(work, 0)) {
            /* Its seams were taken on trust. */
            size_t glue = work->lex->glued.count;
            tokens_read_again(work->lex, file);
            note_spellings(work->lex, file);
            if (!work->doc->is_read || glue == work->lex->glued.count)
                break;
        } else if (!learn_from(work, file, first_failure(kinds->count, is_valid_replaced, work))) {
            break;
        }
    }
    return false;
}

static bool is_plain_name(const lexicon *lex, symbol kind) {
    return kind_of(lex, kind)->sort == SORT_NAME &&
           spelling_of(lex, kind_of(lex, kind)->example)->piece_count == 1;
}

static uint64_t role_at(const vec_symbols *kinds, size_t at) {
    return map_pair(symbol_at(kinds, at - 1), symbol_at(kinds, at + 1));
}

/* The commonest roles of names that differ in what precedes them, each in its smallest file. */
static void find_name_roles(classing *work) {
    lexicon *lex = work->lex;
    AUTO(map_release) map64 uses = {0};
    AUTO_FREE VEC(place) firsts = {0};
    for (size_t i = 0; i < lex->documents.count; i++) {
        const vec_symbols *kinds = &lex->documents.items[i].kinds;
        for (size_t at = 0; lex->documents.items[i].is_read && at < kinds->count; at++)
            if (is_plain_name(lex, kinds->items[at]) &&
                !tally_up(lex->p, &uses, role_at(kinds, at)))
                PUSH(lex->p, firsts, (place){i, at});
    }
    AUTO(map_release) map64 taken = {0};
    for (; work->role_count < NAME_ROLES; work->role_count++) {
        uint32_t most = 0;
        uint64_t best = 0;
        for (size_t i = 0; i < firsts.count; i++) {
            place here = firsts.items[i];
            uint64_t role = role_at(&lex->documents.items[here.file].kinds, here.at);
            if (tally_of(&uses, role) > most && !tally_of(&taken, role >> 32)) {
                most = tally_of(&uses, best = role);
                work->roles[work->role_count] = here;
            }
        }
        if (!most)
            break;
        tally_up(lex->p, &taken, best >> 32);
    }
}

static bool passes_for_name(const classing *work, word text) {
    for (const place *role = work->roles; role < work->roles + work->role_count; role++)
        if (!lexicon_ask_with(work->lex, &work->lex->documents.items[role->file].kinds, role->at,
                              text))
            return false;
    return work->role_count > 0;
}

/* Words such as `nil` give way to a name wherever they stand, but are none. */
static void find_reserved_words(classing *work) {
    lexicon *lex = work->lex;
    AUTO_FREE vec_u64 words = {0};
    for (size_t i = 0; i < lex->spellings.count; i++) {
        const spelling *token = spelling_of(lex, i);
        if (token->files > 1 && token->family && is_plain_name(lex, token->family))
            PUSH(lex->p, words, map_pair(UINT32_MAX - token->files, i));
    }
    VEC_SORT(words, compare_u64);
    for (size_t i = 0, tried = 0; i < words.count && tried < MOST_WORDS_TRIED; i++) {
        uint32_t spelled = (uint32_t)words.items[i];
        word_room room;
        word text = spelling_of(lex, spelled)->text;
        if (keyword_of(lex, spelled) || !prober_may_grow(lex->p))
            continue;
        tried++;
        /* It is the word that counts, and not its shape. */
        room_splice(&room, text, text.size, text.size, word_part(text, text.size - 1, text.size));
        if (!passes_for_name(work, text) && passes_for_name(work, room_word(&room))) {
            word swapped = change_case(&room, text, false);
            add_keyword(lex, spelled,
                        !passes_for_name(work, swapped) &&
                            passes_for_name(work, KEEP(lex->p, swapped, word_of("Q"))));
        }
    }
}

typedef struct {
    lexicon *lex;
    map64 verdicts; /* by role: 1 if it is a name's, and otherwise 0 */
    vec_symbols named;
} naming;

static bool is_role_of_name(naming *work, const document *doc, size_t at, uint64_t role) {
    lexicon *lex = work->lex;
    uint32_t known = map_get(&work->verdicts, role);
    if (known != MAP_NONE)
        return known;
    symbol keyword = doc->kinds.items[at];
    doc->kinds.items[at] = lexicon_family(lex, doc->spellings.items[at]);
    bool is_name = lexicon_ask(lex, doc->kinds.items, doc->kinds.count);
    for (size_t i = 0; i < lex->rival_count && is_name && !kind_of(lex, keyword)->is_soft; i++)
        is_name = lexicon_ask_with(lex, &doc->kinds, at, kind_text(lex, lex->rivals[i]));
    doc->kinds.items[at] = keyword;
    prober_note(lex->p, map_put(lex->p->job, &work->verdicts, role, is_name));
    return is_name;
}

/* A soft keyword is a name wherever a name will do. A reserved one is where any word will do, as
 * after the dot of a member. */
static bool stands_as_name(naming *work, const document *doc, size_t at) {
    const vec_symbols *kinds = &doc->kinds;
    const token_kind *kind = kind_of(work->lex, kinds->items[at]);
    if (kind->sort != SORT_KEYWORD || kind_is_local(kinds->items[at]))
        return false;
    if (kind->is_soft)
        return is_role_of_name(work, doc, at, hash_pair(kinds->items[at], role_at(kinds, at)));
    for (size_t side = 0; side <= 2 && work->lex->any_word; side += 2) {
        symbol beside = symbol_at(kinds, at - 1 + side);
        if (beside >= FIRST_KIND && kind_of(work->lex, beside)->sort == SORT_MARK &&
            is_role_of_name(work, doc, at, map_pair(side, beside)))
            return is_role_of_name(work, doc, at, hash_pair(NO_SYMBOL, role_at(kinds, at)));
    }
    return false;
}

/* Takes back changes to a valid file until it is valid again, and then makes them. */
static void change_file(classing *work, document *doc, symbol *changed) {
    lexicon *lex = work->lex;
    size_t size = doc->kinds.count * sizeof *changed;
    while (size && memcmp(doc->kinds.items, changed, size) != 0 &&
           !string_is_familiar(&work->triples, changed, doc->kinds.count) &&
           !lexicon_ask(lex, changed, doc->kinds.count)) {
        if (!prober_may_grow(lex->p) || !lexicon_ask(lex, doc->kinds.items, doc->kinds.count))
            return;
        size_t blamed = lexicon_blame(lex, &doc->kinds, changed);
        if (blamed < doc->kinds.count)
            changed[blamed] = doc->kinds.items[blamed];
    }
    string_make_familiar(lex->p, &work->triples, changed, doc->kinds.count);
    if (size)
        memcpy(doc->kinds.items, changed, size);
}

static void choose_rivals(lexicon *lex) {
    for (size_t below = SIZE_MAX; lex->rival_count < COUNT_OF(lex->rivals);) {
        symbol best = NO_SYMBOL;
        for (size_t kind = FIRST_KIND; kind < lex->kinds.count; kind++) {
            const token_kind *other = kind_of(lex, kind);
            if (other->sort == SORT_KEYWORD && !other->is_soft && other->uses < below &&
                other->uses > kind_of(lex, best)->uses)
                best = kind;
        }
        if (!best)
            break;
        lex->rivals[lex->rival_count++] = best;
        below = kind_of(lex, best)->uses;
    }
    if (lex->rival_count == COUNT_OF(lex->rivals))
        lex->any_word = lexicon_add_kind(lex, SORT_KEYWORD, kind_of(lex, lex->rivals[0])->example);
}

/* Early files had names where later ones showed keywords, and some keywords are names in places. */
static void settle_keywords(classing *work) {
    lexicon *lex = work->lex;
    naming names = {.lex = lex};
    for (size_t kind = FIRST_KIND; kind < lex->kinds.count; kind++) {
        token_kind *keyword = kind_of(lex, kind);
        if (keyword->sort == SORT_KEYWORD)
            keyword->is_soft = !is_plain_name(lex, spelling_of(lex, keyword->example)->family) ||
                               passes_for_name(work, kind_text(lex, kind));
    }
    lexicon_count_kinds(lex);
    for (size_t i = 0; i < lex->spellings.count; i++)
        spelling_of(lex, i)->is_member = false;
    choose_rivals(lex);
    for (size_t i = 0; i < lex->documents.count; i++) {
        document *doc = &lex->documents.items[i];
        if (!doc->is_read || !SET_SIZE(lex->p, names.named, doc->kinds.count))
            continue;
        symbol *changed = names.named.items;
        for (size_t at = 0; at < doc->kinds.count; at++) {
            symbol kind = doc->kinds.items[at], keyword = keyword_of(lex, doc->spellings.items[at]);
            bool is_reserved = keyword && !kind_of(lex, keyword)->is_soft && !kind_is_local(kind);
            changed[at] = is_reserved ? keyword : kind;
        }
        change_file(work, doc, changed);
        for (size_t at = 0; at < doc->kinds.count; at++)
            changed[at] = !stands_as_name(&names, doc, at) ? doc->kinds.items[at]
                          : kind_of(lex, doc->kinds.items[at])->is_soft
                              ? lexicon_family(lex, doc->spellings.items[at])
                              : lex->any_word;
        change_file(work, doc, changed);
    }
    map_release(&names.verdicts);
    free(names.named.items);
}

bool lexicon_read_text(lexicon *lex, word text, vec_symbols *kinds) {
    scanned_file file = {.text = text};
    document doc = {0};
    size_t known = lex->kinds.count;
    scanner_scan_text(lex->scanned, &file);
    tokens_read_text(lex, &file, &doc);
    bool is_read = !prober_failed(lex->p) && classify(&(classing){.lex = lex, .doc = &doc}) &&
                   lex->kinds.count == known;
    *kinds = doc.kinds;
    free(file.atoms.items);
    free(doc.spellings.items);
    free(doc.places.items);
    return is_read;
}

void keywords_find(lexicon *lex) {
    classing work = {.lex = lex};
    for (size_t i = 0; i < lex->documents.count; i++)
        note_spellings(lex, i);
    lexicon_find_name_marks(lex);
    for (size_t i = 0; i < lex->spellings.count; i++)
        if (spelling_of(lex, i)->uses)
            lexicon_family(lex, i);
    for (size_t kind = 0; kind < lex->kinds.count; kind++)
        kind_of(lex, kind)->uses = 1;
    for (size_t i = 0; i < lex->documents.count; i++) {
        work.doc = &lex->documents.items[i];
        work.doc->is_read = work.doc->is_read && find_in_file(&work, i);
    }
    void (*const steps[])(classing *) = {find_name_roles, find_reserved_words, settle_keywords};
    for (size_t i = 0; i < COUNT_OF(steps) && !prober_failed(lex->p); i++)
        steps[i](&work);
    map_release(&work.triples);
}
