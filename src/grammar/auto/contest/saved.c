#include "grammar/auto/contest/saved.h"

#include "grammar/auto/contest/finish.h"
#include "grammar/generate/generate.h"
#include "grammar/parse/parser.h"

enum {
    PLAIN_STRINGS = 300,
    SPACED_STRINGS = 15,
    MAX_ADOPTED_SIZE = 400,
    STRINGS_COMPARED = 300,
    MOST_LOST = 3 /* about as many may have been invalid */
};

typedef struct {
    inquiry *asking;
    arena *pool;
    string_list *strings;
    size_t wanted, max_size;
    educe_status status;
} adoption;

static educe_status adopt_if_valid(adoption *state, educe_string text) {
    educe_job *job = state->asking->job;
    bool accepted = false;
    if (inquiry_may_grow(state->asking))
        TRY(inquiry_ask_one(state->asking, text, &accepted));
    if (!accepted)
        return EDUCE_OK;
    educe_string kept = {.size = text.size};
    TRY(ARENA_DUPLICATE(job, state->pool, kept.bytes, text.bytes, text.size));
    return VEC_PUSH(job, *state->strings, kept);
}

static bool adopt(void *user, const char *bytes, size_t size) {
    adoption *state = user;
    if (!state->wanted || size > state->max_size)
        return true;
    state->wanted--;
    state->status = adopt_if_valid(state, (educe_string){bytes, size});
    return state->status == EDUCE_OK;
}

static educe_status adopt_from(adoption state, const educe_grammar *grammar, size_t wanted,
                               size_t max_size) {
    educe_generate_options options = {
        .mode = EDUCE_GENERATE_COVER, .count = PLAIN_STRINGS, .seed = state.asking->seed};
    state.wanted = wanted;
    state.max_size = max_size;
    educe_status status =
        educe_grammar_generate(state.asking->job, grammar, &options, (educe_writer){adopt, &state});
    return state.status != EDUCE_OK ? state.status : status;
}

/* Random comments all over would hide the tokens, so only a few short strings have those. */
educe_status auto_adopt_strings(inquiry *asking, const educe_grammar *saved, arena *pool,
                                string_list *strings) {
    educe_job *job = asking->job;
    adoption state = {.asking = asking, .pool = pool, .strings = strings};
    AUTO(grammar_release) educe_grammar *plain = NULL;
    grammar_item space = item_token(' ');
    TRY(grammar_copy(job, saved, &plain));
    if (plain->layout.skip != GRAMMAR_NONE) {
        TRY(grammar_add_group(job, plain, true, &plain->layout.skip));
        TRY(grammar_add_sequence(job, plain, plain->layout.skip, &space, 1));
        TRY(adopt_from(state, saved, SPACED_STRINGS, MAX_ADOPTED_SIZE / 16));
    }
    return adopt_from(state, plain, PLAIN_STRINGS, MAX_ADOPTED_SIZE);
}

static educe_status count_lost(educe_job *job, const educe_grammar *saved,
                               const educe_grammar *learned, size_t *lost) {
    AUTO(grammar_sampler_release) grammar_sampler *sampler = NULL;
    AUTO(grammar_parser_release) grammar_parser *parser = NULL;
    TRY(grammar_sampler_new(job, saved, 1, SIZE_MAX, &sampler));
    TRY(grammar_parser_new(job, learned, &parser));
    for (size_t i = 0; i < STRINGS_COMPARED; i++) {
        token_string string;
        bool accepted = false;
        TRY(grammar_sampler_next(job, sampler, &string));
        TRY(grammar_parser_accepts(job, parser, string.tokens, string.count, &accepted));
        *lost += !accepted;
    }
    return EDUCE_OK;
}

static educe_status append_rule(educe_job *job, educe_grammar *to, const educe_grammar *from,
                                grammar_rule added, uint32_t offset) {
    grammar_item *items;
    TRY(grammar_edit_items(job, to, &added, &items));
    for (size_t i = 0; i < added.item_count; i++) {
        items[i].value += items[i].kind == ITEM_CALL ? offset : 0;
        if (items[i].kind == ITEM_CLASS) {
            grammar_class set = grammar_class_of(from, items[i].value);
            TRY(grammar_add_class(job, to, set.ranges, set.count, false, &items[i].value));
        }
    }
    return grammar_add_sequence(job, to, added.head + offset, items, added.item_count);
}

/* The white space is that of the saved grammar. */
static educe_status unite(educe_job *job, const educe_grammar *saved, const educe_grammar *learned,
                          educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *both = NULL;
    uint32_t offset = saved->nonterminals.count;
    TRY(grammar_copy(job, saved, &both));
    for (size_t n = 0; n < learned->nonterminals.count; n++) {
        grammar_nonterminal added = learned->nonterminals.items[n];
        added.except += added.except == GRAMMAR_NONE ? 0 : offset;
        TRY(grammar_add_like(job, both, added, &(uint32_t){0}));
    }
    for (size_t r = 0; r < learned->rules.count; r++)
        TRY(append_rule(job, both, learned, learned->rules.items[r], offset));
    TRY(auto_add_other_start(job, both, learned->start + offset));
    *out = TAKE(both);
    return EDUCE_OK;
}

educe_status auto_keep_saved(educe_job *job, const educe_grammar *saved,
                             const educe_grammar *learned, educe_grammar **out) {
    size_t lost = 0;
    TRY(count_lost(job, saved, learned, &lost));
    /* The learned rules mean nothing without gaps between their tokens. */
    if (lost > MOST_LOST && saved->layout.skip == GRAMMAR_NONE)
        return grammar_copy(job, saved, out);
    return lost > MOST_LOST ? unite(job, saved, learned, out) : EDUCE_OK;
}
