/* At each place the longest and widest run is taken whose example the oracle lets stand there.
 * Places that look alike are asked about until their answers have agreed often enough. */
#include "grammar/auto/lenses/prose.h"

enum {
    TRUSTED_AT_WORDS = 16, /* answers; a wrong guess at a word would make a keyword of it */
    TRUSTED_AT_SIGNS = 4,
    MEASUREMENTS = 3, /* at places that look alike, while no kind fits */
    WORDS_POLLED = 100,
    /* Of a hundred words, a programming language has some 15 that are keywords, and markup 2. */
    FEW_KEYWORDS = 6,
    MOST_GRAMS = 300,
    LONGEST_ESCAPE = 9,
    TOKENS_AHEAD = 4,        /* enough to see a banned gram after a blank */
    LONGEST_WARY_DRAFT = 600 /* stand-ins, each of which costs some queries then */
};

typedef enum {
    TRIAL_RUN,
    TRIAL_MEASURE,
    TRIAL_BLANK
} trial_kind;

void prose_release(prose_reader *r) {
    void *arrays[] = {r->grams.items, r->host.items, r->draft.items, r->probe.items,
                      r->open_names.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    map_release(&r->trials);
    map_release(&r->successes);
    map_release(&r->blanks);
    map_release(&r->fixed_words);
    map_release(&r->glued);
    indent_coder_release(&r->coder);
}

bool prose_load(prose_reader *r, educe_string sample) {
    const indentation *indent = &view_marks(r->v)->indent;
    if (!draft_from_sample(r->v, sample, &r->host))
        return false;
    if (indent->is_on && prober_note(r->p, indent_encode(r->p->job, &r->coder, indent,
                                                         r->host.items, r->host.count)))
        draft_splice(r->v, &r->host, 0, r->host.count, run_of(&r->coder.core));
    return !prober_failed(r->p);
}

/* Of a word, a row of blanks, or else one token. */
static size_t atom_end(const prose_reader *r, size_t at) {
    const uint32_t *text = r->host.items;
    size_t end = at + 1;
    while (end < r->host.count && ((is_word_letter(text[at]) && is_word_letter(text[end])) ||
                                   (is_blank(text[at]) && is_blank(text[end]))))
        end++;
    return end;
}

static bool is_echoed_place(const prose_reader *r, size_t at) {
    return echoes_name_end(r, &r->echo.before_first, at) ||
           echoes_name_end(r, &r->echo.before_again, at);
}

bool prose_is_mostly_text(prose_reader *r) {
    const string_list *corpus = &r->p->asking->corpus;
    rng *random = &r->p->asking->random;
    size_t words = 0, keywords = 0;
    for (size_t i = 0;
         i < 4 * (size_t)WORDS_POLLED && words < WORDS_POLLED && prober_may_grow(r->p); i++) {
        if (!prose_load(r, corpus->items[rng_below(random, corpus->count)]) || !r->host.count)
            continue;
        size_t at = rng_below(random, r->host.count), start = at;
        while (at < r->host.count && !is_alpha(r->host.items[at]))
            start = ++at;
        while (at && at < r->host.count && is_word_letter(r->host.items[at - 1]))
            at--;
        while (start && start < r->host.count &&
               set_has_token(&r->echo.rest, r->host.items[start - 1]))
            start--;
        if (at == r->host.count || is_echoed_place(r, start))
            continue;
        words++;
        keywords += !host_takes(r, at, atom_end(r, at), RUN('q', 'z'));
    }
    return (size_t)WORDS_POLLED * keywords < FEW_KEYWORDS * words;
}

static uint64_t hash_host(const prose_reader *r, size_t from, size_t to) {
    return hash_bytes(r->host.items + from, (to - from) * sizeof *r->host.items);
}

static bool follows_two_signs(const prose_reader *r, size_t at) {
    return at >= 2 && is_punctuation(r->host.items[at - 1]) &&
           is_punctuation(r->host.items[at - 2]);
}

/* Counts the words that follow two signs, and lists the grams of signs that samples show. */
static void study_host(prose_reader *r, map64 *seen_grams) {
    const uint32_t *text = r->host.items;
    for (size_t at = 0; at < r->host.count; at = atom_end(r, at)) {
        if (!follows_two_signs(r, at))
            continue;
        if (is_word_letter(text[at])) {
            tally_up(r->p, &r->fixed_words, hash_host(r, at - 2, at));
            tally_up(r->p, &r->fixed_words, hash_host(r, at - 2, atom_end(r, at)));
        }
        gram pair = {{(char)text[at - 2], (char)text[at - 1]}}, triple = pair;
        triple.text[2] = (char)text[at];
        if (pair.text[0] != pair.text[1] && r->grams.count < MOST_GRAMS &&
            !tally_up(r->p, seen_grams, hash_host(r, at - 2, at)))
            PUSH(r->p, r->grams, pair);
        if (pair.text[0] == pair.text[1] && is_one_of(text[at] & 0x7f, ">)]}") && text[at] < WIDE &&
            !tally_up(r->p, seen_grams, hash_host(r, at - 2, at + 1)))
            PUSH(r->p, r->grams, triple);
    }
}

void prose_study(prose_reader *r) {
    const string_list *corpus = &r->p->asking->corpus;
    AUTO(map_release) map64 seen_grams = {0};
    for (int letter = '!'; letter <= '~'; letter++) {
        char sign = (char)letter;
        gram grams[] = {
            {{sign, sign}}, {{sign, ' '}}, {{' ', sign}}, {{sign, '\t'}}, {{'\t', sign}}};
        /* Comments are gone before the rules see a line, so no run need ban them. */
        if (is_punctuation(sign) && !begins_comment(r, sign))
            APPEND(r->p, r->grams, grams, COUNT_OF(grams));
    }
    for (size_t i = 0; i < corpus->count && prober_may_grow(r->p); i++)
        if (prose_load(r, corpus->items[i]))
            study_host(r, &seen_grams);
}

/* A word that nearly always follows the same two signs is a keyword, even if another word would
 * make the whole mean something else, as in `<?xml`. */
static bool is_fixed_word(const prose_reader *r, size_t at, size_t end) {
    if (!follows_two_signs(r, at))
        return false;
    size_t uses = tally_of(&r->fixed_words, hash_host(r, at - 2, end));
    return 2 * uses > r->p->asking->corpus.count && uses >= 3 &&
           5 * uses >= 4 * (size_t)tally_of(&r->fixed_words, hash_host(r, at - 2, at));
}

/* The last stand-in, and the three before it that are no layout. */
static uint64_t context_of(const prose_reader *r, trial_kind trial) {
    uint64_t hash = trial;
    for (size_t at = r->draft.count, taken = 0; at-- && taken < 3;) {
        const stand_in *own = stand_in_of(r->v, r->draft.items[at]);
        if (taken && own->example.size && token_is_mark(own->example.at[0]) &&
            !token_is_span_mark(own->example.at[0]))
            continue;
        hash = hash_pair(hash, r->draft.items[at]);
        taken++;
    }
    return hash;
}

static bool kind_fits(prose_reader *r, const run_kind *kind, size_t at, size_t end) {
    uint32_t next = end < r->host.count ? r->host.items[end] : 0;
    bool is_word = is_word_letter(r->host.items[at]);
    uint64_t key = hash_pair(context_of(r, TRIAL_RUN), map_pair(2 * kind->stand_in + is_word,
                                                                is_word_letter(next) ? 'a' : next));
    uint32_t trials = tally_of(&r->trials, key), successes = tally_of(&r->successes, key);
    if (trials >= (is_word ? TRUSTED_AT_WORDS : TRUSTED_AT_SIGNS) &&
        (!successes || successes == trials) && !r->is_wary)
        return successes;
    bool fits = host_takes(r, at, end, RUN(kind->stand_in));
    tally_up(r->p, &r->trials, key);
    if (fits)
        tally_up(r->p, &r->successes, key);
    return fits;
}

static const run_kind *choose_run(prose_reader *r, size_t at, size_t *end) {
    uint64_t order[MOST_RUN_KINDS];
    size_t count = 0;
    for (size_t i = 0; i < r->kind_count; i++) {
        const run_kind *kind = &r->kinds[i];
        uint32_t width =
            byteset_count(kind->inner) * (MOST_BANNED + 1) + MOST_BANNED - kind->banned_count;
        size_t found = run_end(r, kind, at);
        if (found > at && (found == r->host.count || r->host.items[found] != TOKEN_INDENT))
            order[count++] = map_pair(found, width * MOST_RUN_KINDS + i);
    }
    qsort(order, count, sizeof *order, compare_u64);
    while (count--) {
        const run_kind *kind = &r->kinds[(uint32_t)order[count] % MOST_RUN_KINDS];
        if (kind_fits(r, kind, at, order[count] >> 32)) {
            *end = order[count] >> 32;
            return kind;
        }
    }
    return NULL;
}

/* In a new context a wider kind may be waiting. A sign may stand in a run that no word begins. */
static const run_kind *find_run(prose_reader *r, size_t at, size_t *end) {
    bool is_word = is_word_letter(r->host.items[at]);
    size_t atom = is_word ? *end : at, kinds = r->kind_count;
    const run_kind *kind = choose_run(r, at, end);
    uint64_t key = hash_pair(context_of(r, TRIAL_MEASURE), 2 * !kind + is_word);
    if (tally_up(r->p, &r->trials, key) >= (kind || !is_word ? 1 : MEASUREMENTS))
        return kind;
    if (kind)
        runs_narrow(r, &r->kinds[kind - r->kinds], at, *end);
    if (kind ? runs_may_be_wider(r, kind, at, *end)
             : is_word || host_takes(r, at, at, RUN('q', ' ', ')', ' ', 'q')))
        runs_measure(r, at, atom);
    return r->kind_count > kinds ? choose_run(r, at, end) : kind;
}

static uint32_t blank_of(prose_reader *r, byteset letters) {
    uint64_t key = hash_bytes(&letters, sizeof letters);
    uint32_t known = map_get(&r->blanks, key), example[4];
    if (known != MAP_NONE)
        return known;
    size_t size = 0;
    for (const char *blank = " \t\r\n"; *blank; blank++)
        if (byteset_has(&letters, *blank))
            example[size++] = (uint8_t)*blank;
    grammar_item token = view_new_token(r->v, "BLANK");
    VIEW_RULE(r->v, token, repeated(view_letters(r->v, letters), REPEAT_PLUS));
    known = view_add_stand_in(r->v, (stand_in){token, .example = {example, size}});
    prober_note(r->p, map_put(r->p->job, &r->blanks, key, known));
    return known;
}

/* A row of those blanks that may stand here, or NO_STAND_IN if the present ones must stay. */
static uint32_t find_blank(prose_reader *r, size_t at, size_t end) {
    uint64_t key = hash_pair(context_of(r, TRIAL_BLANK), r->host.items[at]);
    uint32_t known = map_get(&r->blanks, key);
    if (known != MAP_NONE)
        return known;
    byteset letters = {0};
    for (const char *blank = view_marks(r->v)->indent.is_on ? " \t" : " \t\r\n"; *blank; blank++)
        if (host_takes(r, at, end, RUN((uint8_t)*blank, (uint8_t)*blank)))
            byteset_add(&letters, *blank);
    known = byteset_has(&letters, r->host.items[at]) ? blank_of(r, letters) : NO_STAND_IN;
    prober_note(r->p, map_put(r->p->job, &r->blanks, key, known));
    return known;
}

/* The end of an escape such as \n or \u00e9, which the word that begins here may go on from. */
static size_t escape_end(prose_reader *r, size_t at, size_t end) {
    for (size_t size = 1; size <= LONGEST_ESCAPE && at + size < end; size++)
        if (host_takes(r, at + size, end, RUN('q', 'q')))
            return at + size;
    return end;
}

/* Signs and keywords that no blank may part are one literal, as `<!--` is. */
static size_t literal_end(prose_reader *r, size_t at, size_t end) {
    const uint32_t *text = r->host.items;
    while (end < r->host.count && is_raw(text[end]) && !is_blank(text[end]) &&
           text[end - 1] != '\\' && !is_echoed_place(r, end)) {
        size_t next = atom_end(r, end);
        uint64_t key = hash_pair(end - at, hash_host(r, at, next));
        uint32_t is_glued = map_get(&r->glued, key);
        if (is_glued == MAP_NONE) {
            bool is_fixed = is_fixed_word(r, end, next) || !host_takes(r, end, next, RUN('q', 'q'));
            is_glued = is_fixed && !host_takes(r, end, end, RUN(' '));
            prober_note(r->p, map_put(r->p->job, &r->glued, key, is_glued));
        }
        if (!is_glued)
            break;
        end = next;
    }
    return end;
}

/* Adds the stand-in for what begins here, and returns its end. */
static size_t read_closed(prose_reader *r, size_t at) {
    const uint32_t *text = r->host.items;
    size_t end = atom_end(r, at);
    /* A run that began here would be the rest of a keyword, or of the last run. */
    bool goes_on = (at && is_word_letter(text[at - 1]) && at != r->escape_end) ||
                   (r->last_kind && run_would_reach(r, r->last_kind, r->last_end, at));
    const run_kind *kind = token_is_mark(text[at]) || goes_on || is_fixed_word(r, at, end)
                               ? NULL
                               : find_run(r, at, &end);
    if (kind) {
        r->last_kind = kind;
        r->last_end = end;
    }
    uint32_t found = kind                 ? kind->stand_in
                     : is_blank(text[at]) ? find_blank(r, at, end)
                                          : NO_STAND_IN;
    if (!found) {
        end = is_blank(text[at]) ? at + 1 : end;
        if (at && text[at - 1] == '\\')
            r->escape_end = end = escape_end(r, at, end);
        else if (is_raw(text[at]) && !is_blank(text[at]))
            end = literal_end(r, at, end);
        found = view_literal(r->v, (token_run){text + at, end - at});
    }
    return found && PUSH(r->p, r->draft, found) ? end : 0;
}

static size_t read_open(prose_reader *r, size_t at) {
    uint32_t token = r->host.items[at];
    return PUSH(r->p, r->draft, token_is_mark(token) ? view_literal(r->v, RUN(token)) : token)
               ? at + 1
               : 0;
}

/* Until its echo is found, a name is one without any. */
static size_t read_name(prose_reader *r, size_t at) {
    const echo_kind *echo = &r->echo;
    size_t end = echoes_name_end(r, &echo->before_again, at);
    const open_name *partner = end ? echoes_partner(r, at, end) : NULL;
    if (partner) {
        size_t size = r->v->is_closed ? 1 : partner->end - partner->at;
        draft_splice(r->v, &r->draft, partner->placed, partner->placed + size, RUN(echo->opener));
        r->open_names.count = partner - r->open_names.items;
        return PUSH(r->p, r->draft, echo->closer) ? end : 0;
    }
    end = echoes_name_end(r, &echo->before_first, at);
    if (!end || !PUSH(r->p, r->open_names, (open_name){at, end, r->draft.count}))
        return 0;
    bool is_added = r->v->is_closed ? PUSH(r->p, r->draft, echo->lone)
                                    : APPEND(r->p, r->draft, r->host.items + at, end - at);
    return is_added ? end : 0;
}

static bool read_host(prose_reader *r) {
    r->draft.count = r->open_names.count = r->escape_end = 0;
    r->last_kind = NULL;
    for (size_t at = 0, end; at < r->host.count; at = end) {
        end = read_name(r, at);
        if (!end)
            end = !r->v->is_closed        ? read_open(r, at)
                  : prober_may_grow(r->p) ? read_closed(r, at)
                                          : 0;
        if (!end)
            return false;
    }
    return !prober_failed(r->p);
}

/* A new kind of run may suit places that were passed. If trust has misled, each place is asked. */
bool prose_read(prose_reader *r, educe_string sample) {
    if (!prose_load(r, sample) || !view_ask(r->v, run_of(&r->host)))
        return false;
    r->is_wary = false;
    for (;;) {
        size_t kinds = r->kind_count;
        if (!read_host(r))
            return false;
        if (r->kind_count > kinds)
            continue;
        if (r->is_wary || !r->v->is_closed || r->draft.count > LONGEST_WARY_DRAFT ||
            view_ask(r->v, run_of(&r->draft)))
            return true;
        r->is_wary = true;
    }
}

static const run_kind *kind_of_stand_in(const prose_reader *r, uint32_t token) {
    for (const run_kind *kind = r->kinds; kind < r->kinds + r->kind_count; kind++)
        if (kind->stand_in == token)
            return kind;
    return NULL;
}

/* Whether the run would go on into what follows it. The host serves as scratch. */
static bool runs_on(prose_reader *r, const run_kind *kind, token_run rest) {
    r->host.count = 0;
    PUSH(r->p, r->host, 'q');
    for (size_t i = 0; i < MIN(rest.size, (size_t)TOKENS_AHEAD); i++) {
        token_run example = stand_in_of(r->v, rest.at[i])->example;
        for (size_t k = 0; k < MIN(example.size, (size_t)TOKENS_AHEAD); k++)
            PUSH(r->p, r->host, token_is_span_mark(example.at[k]) ? 'q' : example.at[k]);
    }
    return !prober_failed(r->p) && run_end(r, kind, 0) > 1;
}

bool prose_is_canonical(prose_reader *r, token_run core, const map64 *pairs) {
    for (size_t at = 0; at < core.size; at++) {
        uint32_t before = at ? core.at[at - 1] : 0, own = core.at[at];
        const run_kind *kind = kind_of_stand_in(r, own);
        if (kind && runs_on(r, kind, run_part(core, at + 1, core.size)))
            return false;
        if (tally_of(pairs, map_pair(before, own)))
            continue;
        uint32_t first = stand_in_of(r->v, own)->example.at[0];
        if (before && is_blank(first) && is_blank(stand_in_of(r->v, before)->example.at[0]))
            return false;
        for (kind = r->kinds; kind < r->kinds + r->kind_count; kind++)
            if (tally_of(pairs, map_pair(before, kind->stand_in)) &&
                set_has_token(&kind->first, token_is_span_mark(first) ? 'q' : first))
                return false;
    }
    return true;
}
