#include "grammar/auto/table/prior.h"

#define OPENING_BRACKETS "([{<"
#define CLOSING_BRACKETS ")]}>"

enum {
    /* A word's counts: the constant 1, then one for each ASCII mark, then the first keywords. */
    FIRST_KEYWORD_COUNT = 33,
    COUNTS = 128,
    BRACKET_KINDS = 4,
    MAX_NOVELTIES = 8,
    FEATURE_SEEN = 1 << 30,
    NOVELTY_DOUBT = 2,
    IMBALANCE_DOUBT = 9
};

struct prior {
    word_list trusted;
    byteset quotes;
    bool paired[BRACKET_KINDS];
    map64 features; /* FEATURE_SEEN, or the blame that it has gathered */

    /* A basis of the laws: the dot product of each with the counts of any valid word is 0. */
    uint32_t laws[COUNTS][COUNTS];
    size_t law_count;
    uint64_t weights[COUNTS]; /* a random combination of them, which stands for all */
    uint8_t count_of_mark[BYTESET_SIZE];

    atom_list atoms;
    uint64_t novelties[MAX_NOVELTIES];
    size_t novelty_count;
};

educe_status auto_prior_new(educe_job *job, struct prior **out) {
    TRY(ALLOCATE(job, *out, 1));
    uint8_t marks = 0;
    for (size_t letter = 0; letter < BYTESET_SIZE; letter++)
        (*out)->count_of_mark[letter] = is_punctuation(letter) ? ++marks : 0;
    return EDUCE_OK;
}

void auto_prior_free(struct prior *guesses) {
    if (!guesses)
        return;
    free(guesses->trusted.items);
    free(guesses->atoms.items);
    map_release(&guesses->features);
    free(guesses);
}

bool auto_is_quote(const learner *l, uint8_t letter) {
    return byteset_has(&l->prior->quotes, letter);
}

/* Which count the atom adds to, or 0 for none. */
static size_t count_of(const struct prior *guesses, atom part) {
    if (part.kind == ATOM_MARK)
        return guesses->count_of_mark[part.first_key];
    size_t index = FIRST_KEYWORD_COUNT + part.first_key - KEY_KEYWORD;
    return part.kind == ATOM_KEYWORD && index < COUNTS ? index : 0;
}

uint64_t auto_atom_residue(const learner *l, atom part) {
    size_t index = count_of(l->prior, part);
    return index ? l->prior->weights[index] : 0;
}

static uint64_t residue_of_atoms(const learner *l) {
    uint64_t sum = 0;
    for (size_t i = 0; i < l->prior->atoms.count; i++)
        sum += auto_atom_residue(l, l->prior->atoms.items[i]);
    return sum % RESIDUE_MODULUS;
}

uint64_t auto_residue(learner *l, word w) {
    auto_atoms(l, w, &l->prior->atoms);
    return residue_of_atoms(l);
}

/* 0 if the word in `atoms` obeys every law. */
static uint64_t breach_of_laws(const learner *l) {
    return (residue_of_atoms(l) + l->prior->weights[0]) % RESIDUE_MODULUS;
}

static void combine_laws(struct prior *guesses) {
    memset(guesses->weights, 0, sizeof guesses->weights);
    for (size_t law = 0; law < guesses->law_count; law++) {
        uint64_t factor = hash_u64(law + 1) % RESIDUE_MODULUS;
        for (size_t i = 0; i < COUNTS; i++)
            guesses->weights[i] =
                (guesses->weights[i] + factor * guesses->laws[law][i]) % RESIDUE_MODULUS;
    }
}

/* One step of Gaussian elimination, after which the word in `atoms` obeys the laws that remain. */
static void repeal_law(struct prior *guesses) {
    uint64_t breaches[COUNTS];
    size_t pivot = 0;
    for (size_t law = 0; law < guesses->law_count; law++) {
        breaches[law] = guesses->laws[law][0];
        for (size_t i = 0; i < guesses->atoms.count; i++) {
            size_t index = count_of(guesses, guesses->atoms.items[i]);
            breaches[law] += index ? guesses->laws[law][index] : 0;
        }
        breaches[law] %= RESIDUE_MODULUS;
        pivot = breaches[law] ? law : pivot;
    }
    for (size_t law = 0; law < pivot; law++)
        for (size_t i = 0; i < COUNTS && breaches[law]; i++)
            guesses->laws[law][i] = (breaches[pivot] * guesses->laws[law][i] +
                                     (RESIDUE_MODULUS - breaches[law]) * guesses->laws[pivot][i]) %
                                    RESIDUE_MODULUS;
    memmove(guesses->laws[pivot], guesses->laws[--guesses->law_count], sizeof guesses->laws[0]);
    combine_laws(guesses);
}

static bool brackets_pair_up(const atom_list *atoms, size_t kind) {
    long depth = 0;
    for (size_t i = 0; i < atoms->count && depth >= 0; i++) {
        uint16_t key = atoms->items[i].first_key;
        depth += (key == OPENING_BRACKETS[kind]) - (key == CLOSING_BRACKETS[kind]);
    }
    return depth == 0;
}

static bool all_brackets_pair_up(const struct prior *guesses) {
    for (size_t kind = 0; kind < BRACKET_KINDS; kind++)
        if (guesses->paired[kind] && !brackets_pair_up(&guesses->atoms, kind))
            return false;
    return true;
}

bool auto_brackets_pair_up(learner *l, word w) {
    auto_atoms(l, w, &l->prior->atoms);
    return all_brackets_pair_up(l->prior);
}

bool auto_is_balanced(learner *l, word w) {
    const atom_list *atoms = &l->prior->atoms;
    auto_atoms(l, w, &l->prior->atoms);
    for (size_t i = 0; i < atoms->count; i++)
        if (atoms->items[i].kind == ATOM_MARK && auto_is_quote(l, atoms->items[i].first_key) &&
            !(i && atoms->items[i - 1].first_key == '\\'))
            return false;
    return all_brackets_pair_up(l->prior);
}

/* Moves to the next atom that is not blank, and gives the feature of its meeting with the last. */
static uint64_t next_pair(const learner *l, size_t *at) {
    const atom_list *atoms = &l->prior->atoms;
    uint64_t feature = *at ? atoms->items[*at - 1].last_key : KEY_EDGE;
    for (; *at < atoms->count && atoms->items[*at].kind == ATOM_BLANK; ++*at) {
        atom blank = atoms->items[*at];
        if (!(gap_bit(blank.first_key) & l->model->layout.common))
            feature = hash_u64(feature << 16 | blank.first_key << 1 | (blank.to > blank.from + 1));
    }
    uint64_t key = *at < atoms->count ? atoms->items[*at].first_key : KEY_EDGE;
    ++*at;
    return (feature << 16 | key) << 1;
}

static void note_features(learner *l, word w) {
    struct prior *guesses = l->prior;
    auto_atoms(l, w, &guesses->atoms);
    for (size_t at = 0; at <= guesses->atoms.count;)
        auto_check(l, map_put(l->job, &guesses->features, next_pair(l, &at), FEATURE_SEEN));
    if (breach_of_laws(l))
        repeal_law(guesses);
}

void auto_trust(learner *l, word w) {
    if (!auto_doubt(l, w))
        return;
    note_features(l, w);
    auto_check(l, VEC_PUSH(l->job, l->prior->trusted, auto_keep(l, w)));
}

static void find_brackets(learner *l) {
    struct prior *guesses = l->prior;
    size_t users[BRACKET_KINDS] = {0}, exceptions[BRACKET_KINDS] = {0};
    for (size_t i = 0; i < l->samples.count; i++) {
        word sample = l->samples.items[i];
        auto_atoms(l, sample, &guesses->atoms);
        for (size_t kind = 0; kind < BRACKET_KINDS; kind++) {
            users[kind] += memchr(sample.at, OPENING_BRACKETS[kind], sample.size) != NULL;
            exceptions[kind] += !brackets_pair_up(&guesses->atoms, kind);
        }
    }
    for (size_t kind = 0; kind < BRACKET_KINDS; kind++)
        guesses->paired[kind] = users[kind] > 12 * exceptions[kind];
}

void auto_prior_rebuild(learner *l) {
    struct prior *guesses = l->prior;
    guesses->quotes = auto_find_quotes(l);
    find_brackets(l);
    memset(guesses->laws, 0, sizeof guesses->laws);
    guesses->law_count = MIN(COUNTS, FIRST_KEYWORD_COUNT + l->keywords.count);
    for (size_t law = 0; law < guesses->law_count; law++)
        guesses->laws[law][law] = 1;
    combine_laws(guesses);
    for (size_t i = 0; i < l->samples.count; i++)
        note_features(l, l->samples.items[i]);
    for (size_t i = 0; i < guesses->trusted.count; i++)
        note_features(l, guesses->trusted.items[i]);
}

static unsigned weigh_feature(struct prior *guesses, uint64_t feature) {
    uint32_t blame = auto_count(&guesses->features, feature);
    if (blame >= FEATURE_SEEN)
        return 0;
    if (guesses->novelty_count < MAX_NOVELTIES)
        guesses->novelties[guesses->novelty_count++] = feature;
    return NOVELTY_DOUBT + blame;
}

unsigned auto_doubt(learner *l, word w) {
    struct prior *guesses = l->prior;
    auto_atoms(l, w, &guesses->atoms);
    guesses->novelty_count = 0;
    unsigned doubt = all_brackets_pair_up(guesses) ? 0 : IMBALANCE_DOUBT;
    for (size_t at = 0; at <= guesses->atoms.count;)
        doubt += weigh_feature(guesses, next_pair(l, &at));
    uint64_t breach = breach_of_laws(l);
    unsigned lawless = breach ? weigh_feature(guesses, breach << 1 | 1) : 0;
    return doubt + MIN(lawless, (unsigned)PATIENCE_FAIR); /* many laws are mere chance */
}

static bool takes_junk_after(learner *l, word w, word_room *room) {
    return auto_ask(l, room_splice(room, w, w.size, w.size, word_of(" )q] (")));
}

/* Real parsers have ways to stop reading, such as a first line that begins with # or a string that
 * is never closed. A doubtful word that is valid only for such a reason teaches nothing, and all
 * samples would shrink to it. */
static bool is_vacuous(learner *l, word w) {
    word_room room;
    if (!l->model->layout.common || w.size > SHORT_WORD || !auto_doubt(l, w) ||
        !takes_junk_after(l, w, &room))
        return false;
    uint64_t junk_key = word_hash(room_word(&room));
    if (l->samples.items[0].size <= SHORT_WORD && takes_junk_after(l, l->samples.items[0], &room))
        return false;
    auto_check(l, map_put(l->job, &l->attempts, word_hash(w), MAX_ATTEMPTS));
    auto_check(l, map_put(l->job, &l->attempts, junk_key, MAX_ATTEMPTS));
    return true;
}

bool auto_ask_and_note(learner *l, word w) {
    struct prior *guesses = l->prior;
    bool is_new = auto_recall(l, w) == VERDICT_UNKNOWN;
    if (auto_ask(l, w) && !is_vacuous(l, w)) {
        auto_trust(l, w);
        return true;
    }
    if (is_new && auto_doubt(l, w))
        for (size_t i = 0; i < guesses->novelty_count; i++)
            auto_count_up(l, &guesses->features, guesses->novelties[i],
                          guesses->novelty_count == 1 ? 2 : 1);
    return false;
}

bool auto_is_missed(learner *l, word w, unsigned patience) {
    verdict known = auto_recall(l, w);
    if (known == VERDICT_REJECTED || auto_stopped(l))
        return false;
    if (known == VERDICT_UNKNOWN && auto_doubt(l, w) > patience)
        return false;
    return !auto_parses(l, w) && auto_ask_and_note(l, w);
}
