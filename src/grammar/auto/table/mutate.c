#include "grammar/auto/table/mutate.h"

#include "grammar/auto/table/explain.h"
#include "grammar/auto/table/generate.h"
#include "grammar/auto/table/prior.h"

enum {
    MUTANTS_PER_QUERY = 20,
    MAX_DELETED_ATOMS = 3,
    MAX_GRAFTED_ATOMS = 8,
    MAX_SPECIMEN_RULES = 4
};

typedef enum {
    EDIT_DELETE,
    EDIT_RESPELL,
    EDIT_INSERT,
    EDIT_REPLACE,
    EDITS
} edit_kind;

/* A generated word, and some atoms of it. */
typedef struct {
    word_room room;
    atom_list atoms;
    site part;
} specimen;

static void specimen_release(specimen *s) {
    free(s->atoms.items);
}

static bool draw(learner *l, specimen *s, size_t most_atoms) {
    size_t rule_number = rng_below(&l->random, l->model->rule_count);
    word_request request = {auto_random_slot(l, rule_number), rule_number,
                            .size = rng_below(&l->random, MAX_SPECIMEN_RULES),
                            .wild = rng_below(&l->random, 2)};
    if (!l->model->rules[rule_number].alive || request.slot == NO_SLOT)
        return false;
    word text = auto_generate(l, request, &s->room);
    if (!text.size || text.size > SHORT_WORD)
        return false;
    auto_atoms(l, text, &s->atoms);
    if (!s->atoms.count)
        return false;
    size_t first = rng_below(&l->random, s->atoms.count);
    size_t last = first + rng_below(&l->random, MIN(s->atoms.count - first, most_atoms));
    s->part = (site){text, s->atoms.items[first].from, s->atoms.items[last].to, true, true};
    return true;
}

/* One letter becomes another that the samples have: a digit for a digit, and any for a mark. */
static word respell(learner *l, word_room *room, site part) {
    size_t at = part.from + rng_below(&l->random, part.to - part.from);
    uint8_t letter = part.example.at[at];
    byteset others =
        is_alnum(letter) && rng_below(&l->random, 2) ? byteset_family(letter) : l->sample_letters;
    size_t skipped = rng_below(&l->random, byteset_count(others));
    BYTESET_EACH (other, &others)
        if (!skipped--)
            letter = other;
    return room_splice(room, part.example, at, at + 1, (word){&letter, 1});
}

static bool mutate(learner *l, specimen *host, edit_kind kind, specimen *donor, word_room *room,
                   word *mutant) {
    bool grafts = kind == EDIT_INSERT || kind == EDIT_REPLACE;
    if (!draw(l, host, MAX_DELETED_ATOMS) || (grafts && !draw(l, donor, MAX_GRAFTED_ATOMS)))
        return false;
    if (kind == EDIT_INSERT)
        host->part.from = host->part.to;
    *mutant = kind == EDIT_RESPELL ? respell(l, room, host->part)
                                   : auto_plug(l->model, room, host->part,
                                               grafts ? site_text(donor->part) : word_of(""));
    return mutant->size <= SHORT_WORD;
}

void auto_explore_mutants(learner *l, size_t failure_limit) {
    AUTO(specimen_release) specimen host = {0}, donor = {0};
    size_t failures = 0;
    for (size_t tries = 0; failures < failure_limit && tries < MUTANTS_PER_QUERY * failure_limit &&
                           l->model->rule_count && auto_may_grow(l);
         tries++) {
        word_room room;
        word mutant;
        uint64_t queries = l->inquiry->queries;
        edit_kind kind = rng_below(&l->random, EDITS);
        if (!mutate(l, &host, kind, &donor, &room, &mutant))
            continue;
        if (auto_is_missed(l, mutant, kind == EDIT_DELETE ? PATIENCE_ENDLESS : PATIENCE_FAIR) &&
            auto_cover(l, auto_keep(l, mutant)))
            failures = tries = 0;
        else
            failures += l->inquiry->queries > queries;
    }
}
