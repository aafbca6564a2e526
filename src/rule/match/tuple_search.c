/* The given positions cut the data into stretches. A position of a stretch is an answer if the
 * state before it, marked there, leads into the set of states that the rest accepts.
 *
 * The search moves outward from the given positions and ends where no run is left alive, which for
 * a local rule is at once. It crosses long distances in aligned pieces of 2^k positions. What a
 * piece does to a state or a set, and whether it holds an answer, is remembered: runs merge, so
 * each piece is read only a few times in all, and a distant answer costs a logarithm. */
#include "rule/match/tuple_search.h"

#include "stream/marked.h"

enum {
    LARGE_PIECE = 1 << 14, /* facts about smaller ones are forgotten when there are too many */
    MOST_SMALL_FACTS = 1 << 18,
    MOST_REPLAYED = 1024,
    CACHED_WORDS = 4
};

/* One position, or an aligned power of two of whole words. */
typedef struct {
    uint64_t start, size;
    bool begins;    /* no mark comes before it */
    uint32_t state; /* before it */
    uint32_t set;   /* after it */
} piece;

typedef enum {
    FACT_STATE,
    FACT_SET,
    FACT_ANSWER
} fact_kind;

typedef struct {
    uint64_t middle; /* of the piece, which tells its size too */
    uint32_t kind_and_state, set;
} fact;

typedef struct {
    interner keys;
    vec_u32 values;
} fact_store;

typedef struct {
    uint64_t number; /* of the word, plus one */
    uint64_t changes;
    uint32_t letters[64];
    /* The states before and the sets after each position, where nothing is marked. */
    bool has_states, has_sets;
    uint32_t states[64], sets[64];
} cached_word;

/* The answers beyond a word boundary. Neighbouring searches mostly share them. */
typedef struct {
    uint64_t boundary;
    uint32_t state_or_set;
    bool valid;
    vec_u64 answers;
} replay;

typedef VEC(piece) piece_list;

struct tuple_search {
    automaton machine;
    marked_automaton marked;
    uint32_t mark; /* of the searched variable */
    size_t first_output;
    VEC(plane_view) views;
    vec_u64 only_searched; /* the set of states in which nothing else is placed */

    uint64_t end;     /* of the last word */
    tape checkpoints; /* for each word, the state before it and the set after it */
    cached_word words[CACHED_WORDS];
    fact_store facts[2];
    replay replays[2], *recording;
    piece_list inner, outer;
    tuple_visitor visitor;
};

educe_status tuple_search_new(educe_job *job, stream_program *program, const formula *searched,
                              uint32_t arity, tuple_search **out) {
    TRY(ALLOCATE(job, *out, 1));
    tuple_search *search = *out;
    marked_automaton *marked = &search->marked;
    search->mark = UINT32_C(1) << (arity - 1);
    search->first_output = program->outputs.count;
    TRY(lower_to_automaton(&program->lower, searched, arity, &search->machine, &program->outputs));
    TRY(VEC_RESIZE(job, search->views, program->outputs.count - search->first_output));
    TRY(marked_init(job, marked, &search->machine, arity, (uint32_t)search->views.count));
    TRY(VEC_RESIZE(job, search->only_searched, marked->set.count));
    for (size_t i = 0; i < marked->open.count; i++)
        if (marked->placed[marked->open.items[i]] == search->mark)
            bits_set(search->only_searched.items, marked->open.items[i]);
    return EDUCE_OK;
}

static void forget_facts(fact_store *facts) {
    interner_release(&facts->keys);
    free(facts->values.items);
    *facts = (fact_store){0};
}

void tuple_search_free(tuple_search *search) {
    if (!search)
        return;
    automaton_release(&search->machine);
    marked_release(&search->marked);
    free(search->views.items);
    free(search->only_searched.items);
    tape_release(&search->checkpoints);
    for (size_t i = 0; i < 2; i++) {
        forget_facts(&search->facts[i]);
        free(search->replays[i].answers.items);
    }
    free(search->inner.items);
    free(search->outer.items);
    free(search);
}

static educe_status load_word(educe_job *job, tuple_search *search, uint64_t ordinal,
                              cached_word **out) {
    uint64_t number = ordinal / 64;
    cached_word *word = *out = &search->words[number % CACHED_WORDS];
    if (word->number == number + 1)
        return EDUCE_OK;
    word->number = number + 1;
    word->has_states = word->has_sets = false;
    word->changes = marked_changes(&search->marked, search->views.items, number);
    return marked_read(job, &search->marked, search->views.items, number, word->letters);
}

static educe_status letter_at(educe_job *job, tuple_search *search, uint64_t ordinal,
                              uint32_t *letter) {
    cached_word *word;
    TRY(load_word(job, search, ordinal, &word));
    *letter = word->letters[ordinal % 64];
    return EDUCE_OK;
}

/* These two skip the rest of a run of equal letters once a letter changes nothing. */
static uint32_t state_after_word(const tuple_search *search, const cached_word *word, bool begins,
                                 uint32_t state) {
    for (size_t i = 0; i < 64;) {
        uint32_t next = marked_step(&search->marked, begins, state, word->letters[i], 0);
        i = next == state ? bits_next(&word->changes, i + 1, 64) : i + 1;
        state = next;
    }
    return state;
}

static educe_status set_before_word(educe_job *job, tuple_search *search, const cached_word *word,
                                    uint32_t *set) {
    for (size_t end = 64; end > 0;) {
        uint32_t later = *set;
        TRY(marked_back(job, &search->marked, word->letters[end - 1], 0, set));
        end =
            *set == later ? (size_t)(63 - __builtin_clzll(word->changes & bits_low(end))) : end - 1;
    }
    return EDUCE_OK;
}

educe_status tuple_search_attach(educe_job *job, tuple_search *search,
                                 const stored_planes *planes) {
    for (size_t i = 0; i < search->views.count; i++)
        search->views.items[i].words = stored_plane(planes, search->first_output + i);
    size_t words = bits_words(planes->count);
    search->end = 64 * (uint64_t)words;
    search->checkpoints.memory_words = tape_share(search->views.count);
    TRY(tape_reserve(job, &search->checkpoints, words));
    uint64_t *checkpoints = search->checkpoints.words;
    uint32_t state = 0, set;
    cached_word *word;
    for (size_t i = 0; i < words; i++) {
        TRY(i % 4096 ? EDUCE_OK : job_progress(job, "preparing tuples", i, 2 * words));
        TRY(load_word(job, search, 64 * i, &word));
        checkpoints[i] = state;
        state = state_after_word(search, word, true, state);
    }
    TRY(marked_set(job, &search->marked, MARKED_AT_END, &set));
    for (size_t i = words; i-- > 0;) {
        TRY(i % 4096 ? EDUCE_OK : job_progress(job, "preparing tuples", 2 * words - i, 2 * words));
        TRY(load_word(job, search, 64 * i, &word));
        checkpoints[i] |= (uint64_t)set << 32;
        TRY(set_before_word(job, search, word, &set));
    }
    return EDUCE_OK;
}

/* The state before a position if nothing before it is marked. */
static educe_status unmarked_state(educe_job *job, tuple_search *search, uint64_t ordinal,
                                   uint32_t *state) {
    *state = (uint32_t)search->checkpoints.words[ordinal / 64];
    if (ordinal % 64 == 0)
        return EDUCE_OK;
    cached_word *word;
    TRY(load_word(job, search, ordinal, &word));
    for (size_t i = 0; i < 64 && !word->has_states; i++) {
        word->states[i] = *state;
        *state = marked_begin(&search->marked, *state, word->letters[i], 0);
    }
    word->has_states = true;
    *state = word->states[ordinal % 64];
    return EDUCE_OK;
}

/* The set after a position if nothing after it is marked. */
static educe_status unmarked_set(educe_job *job, tuple_search *search, uint64_t ordinal,
                                 uint32_t *set) {
    *set = (uint32_t)(search->checkpoints.words[ordinal / 64] >> 32);
    if (ordinal % 64 == 63)
        return EDUCE_OK;
    cached_word *word;
    TRY(load_word(job, search, ordinal, &word));
    for (size_t i = 64; i-- > 0 && !word->has_sets;) {
        word->sets[i] = *set;
        TRY(marked_back(job, &search->marked, word->letters[i], 0, set));
    }
    word->has_sets = true;
    *set = word->sets[ordinal % 64];
    return EDUCE_OK;
}

static educe_status ask(educe_job *job, tuple_search *search, fact_kind kind, piece part,
                        uint32_t *value);

static educe_status halve(educe_job *job, tuple_search *search, piece whole, piece halves[2]) {
    halves[0] = halves[1] = whole;
    halves[0].size = halves[1].size = whole.size / 2;
    halves[1].start += whole.size / 2;
    TRY(ask(job, search, FACT_STATE, halves[0], &halves[1].state));
    return ask(job, search, FACT_SET, halves[1], &halves[0].set);
}

/* The answers in a piece of one word, as bits. */
static educe_status answers_in(educe_job *job, tuple_search *search, piece part, uint64_t *bits) {
    marked_automaton *marked = &search->marked;
    cached_word *word;
    TRY(load_word(job, search, part.start, &word));
    const uint32_t *letters = word->letters + part.start % 64;
    uint32_t outcomes[64];
    for (size_t i = 0; i < part.size; i++) {
        outcomes[i] = marked_step(marked, part.begins, part.state, letters[i], search->mark);
        part.state = marked_step(marked, part.begins, part.state, letters[i], 0);
    }
    *bits = 0;
    for (size_t i = part.size; i-- > 0;) {
        *bits = 2 * *bits + bits_get(marked_members(marked, part.set), outcomes[i]);
        TRY(marked_back(job, marked, letters[i], 0, &part.set));
    }
    return EDUCE_OK;
}

static educe_status work_out_in_word(educe_job *job, tuple_search *search, fact_kind kind,
                                     piece part, uint32_t *value) {
    if (kind == FACT_ANSWER) {
        uint64_t bits;
        TRY(answers_in(job, search, part, &bits));
        *value = bits != 0;
        return EDUCE_OK;
    }
    cached_word *word;
    TRY(load_word(job, search, part.start, &word));
    uint32_t letter = word->letters[part.start % 64];
    *value = part.set;
    if (kind == FACT_SET)
        return part.size == 1 ? marked_back(job, &search->marked, letter, 0, value)
                              : set_before_word(job, search, word, value);
    *value = part.size == 1 ? marked_step(&search->marked, part.begins, part.state, letter, 0)
                            : state_after_word(search, word, part.begins, part.state);
    return EDUCE_OK;
}

static educe_status work_out(educe_job *job, tuple_search *search, fact_kind kind, piece part,
                             uint32_t *value) {
    if (part.size <= 64)
        return work_out_in_word(job, search, kind, part, value);
    piece halves[2];
    TRY(job_check(job));
    if (kind == FACT_ANSWER) {
        TRY(halve(job, search, part, halves));
        TRY(ask(job, search, kind, halves[0], value));
        return *value ? EDUCE_OK : ask(job, search, kind, halves[1], value);
    }
    part.size /= 2;
    piece later = part;
    later.start += part.size;
    if (kind == FACT_STATE) {
        TRY(ask(job, search, kind, part, &later.state));
        return ask(job, search, kind, later, value);
    }
    TRY(ask(job, search, kind, later, &part.set));
    return ask(job, search, kind, part, value);
}

/* The state after a piece, the set before it, or whether it holds an answer. */
static educe_status ask(educe_job *job, tuple_search *search, fact_kind kind, piece part,
                        uint32_t *value) {
    if (kind != FACT_SET && !part.begins && part.state == search->marked.no) {
        *value = kind == FACT_STATE ? part.state : false;
        return EDUCE_OK;
    }
    if (part.size == 1)
        return work_out_in_word(job, search, kind, part, value);
    uint32_t run = kind == FACT_SET ? 0 : 2 * part.state + part.begins;
    fact key = {part.start + part.size / 2, 4 * run + kind, kind == FACT_STATE ? 0 : part.set};
    fact_store *facts = &search->facts[part.size >= LARGE_PIECE];
    uint32_t number = intern_find(&facts->keys, &key, sizeof key);
    if (number != INTERN_NONE) {
        *value = facts->values.items[number];
        return EDUCE_OK;
    }
    TRY(work_out(job, search, kind, part, value));
    if (part.size < LARGE_PIECE && facts->values.count >= MOST_SMALL_FACTS)
        forget_facts(facts);
    TRY(intern(job, &facts->keys, &key, sizeof key, &number));
    return VEC_PUSH(job, facts->values, *value);
}

static educe_status report(educe_job *job, tuple_search *search, uint64_t ordinal) {
    replay *recording = search->recording;
    if (recording && recording->answers.count <= MOST_REPLAYED)
        TRY(VEC_PUSH(job, recording->answers, ordinal));
    return *search->visitor.stopped ? EDUCE_OK
                                    : search->visitor.visit(job, search->visitor.context, ordinal);
}

static educe_status report_piece(educe_job *job, tuple_search *search, piece part) {
    uint32_t any = !*search->visitor.stopped;
    if (any && part.size > 1)
        TRY(ask(job, search, FACT_ANSWER, part, &any));
    if (any && part.size > 64) {
        piece halves[2];
        TRY(halve(job, search, part, halves));
        TRY(report_piece(job, search, halves[0]));
        return report_piece(job, search, halves[1]);
    }
    uint64_t bits = 0;
    if (any)
        TRY(answers_in(job, search, part, &bits));
    for (; bits; bits &= bits - 1)
        TRY(report(job, search, part.start + (uint64_t)__builtin_ctzll(bits)));
    return EDUCE_OK;
}

/* The size of the largest piece with one end here that is no longer than `most`. */
static uint64_t piece_size(uint64_t edge, uint64_t most) {
    uint64_t size = UINT64_C(1) << (63 - __builtin_clzll(most));
    size = edge ? MIN(size, edge & -edge) : size;
    return size < 64 ? 1 : size;
}

static bool may_place_earlier(const tuple_search *search, uint32_t set) {
    const uint64_t *members = marked_members(&search->marked, set);
    for (size_t i = 0; i < search->only_searched.count; i++)
        if (members[i] & search->only_searched.items[i])
            return true;
    return false;
}

/* Reports the answers from `start` to `end`, after all the given positions. Pieces grow with the
 * distance, so that a run which dies early is not followed far. */
static educe_status search_after(educe_job *job, tuple_search *search, uint64_t start, uint64_t end,
                                 uint32_t *state) {
    for (uint64_t at = start;
         at < end && *state != search->marked.no && !*search->visitor.stopped;) {
        piece part = {at, piece_size(at, MIN(end - at, at - start + 64)), false, *state, 0};
        at += part.size;
        TRY(unmarked_set(job, search, at - 1, &part.set));
        TRY(report_piece(job, search, part));
        TRY(ask(job, search, FACT_STATE, part, state));
    }
    return EDUCE_OK;
}

/* The mirror image, which lists its pieces, the last first. */
static educe_status list_before(educe_job *job, tuple_search *search, uint64_t start, uint64_t end,
                                uint32_t *set) {
    for (uint64_t at = end; at > start && may_place_earlier(search, *set);) {
        uint64_t size = piece_size(at, MIN(at - start, end - at + 64));
        at -= size;
        piece part = {at, size, true, 0, *set};
        TRY(unmarked_state(job, search, at, &part.state));
        TRY(VEC_PUSH(job, search->outer, part));
        TRY(ask(job, search, FACT_SET, part, set));
    }
    return EDUCE_OK;
}

static educe_status report_listed(educe_job *job, tuple_search *search, size_t down_to) {
    while (search->outer.count > down_to)
        TRY(report_piece(job, search, search->outer.items[--search->outer.count]));
    return EDUCE_OK;
}

/* Reports the answers on one side of a word boundary. */
static educe_status search_beyond(educe_job *job, tuple_search *search, bool after,
                                  uint64_t boundary, uint32_t state_or_set) {
    replay *last = &search->replays[after];
    if (last->valid && last->boundary == boundary && last->state_or_set == state_or_set) {
        for (size_t i = 0; i < last->answers.count; i++)
            TRY(report(job, search, last->answers.items[i]));
        return EDUCE_OK;
    }
    *last = (replay){boundary, state_or_set, false, last->answers};
    last->answers.count = 0;
    search->recording = last;
    size_t listed = search->outer.count;
    TRY(after ? search_after(job, search, boundary, search->end, &state_or_set)
              : list_before(job, search, 0, boundary, &state_or_set));
    TRY(report_listed(job, search, listed));
    search->recording = NULL;
    last->valid = last->answers.count <= MOST_REPLAYED && !*search->visitor.stopped;
    return EDUCE_OK;
}

static uint32_t marks_at(const tuple_search *search, const uint64_t *given, uint64_t ordinal) {
    uint32_t marks = 0;
    for (uint32_t i = 0; i + 1 < search->marked.variable_count; i++)
        marks |= (uint32_t)(given[i] == ordinal) << i;
    return marks;
}

/* The first given position after this one, or UINT64_MAX. */
static uint64_t next_given(const tuple_search *search, const uint64_t *given, uint64_t from) {
    uint64_t next = UINT64_MAX;
    for (uint32_t i = 0; i + 1 < search->marked.variable_count; i++)
        next = given[i] >= from ? MIN(next, given[i]) : next;
    return next;
}

/* Cuts everything from the first given position to the last into pieces, and finds their states. */
static educe_status cut_inner(educe_job *job, tuple_search *search, const uint64_t *given,
                              uint32_t *state) {
    uint64_t first = next_given(search, given, 0), next;
    TRY(unmarked_state(job, search, first, state));
    search->inner.count = 0;
    for (uint64_t at = first; (next = next_given(search, given, at)) != UINT64_MAX;) {
        piece part = {at, at == next ? 1 : piece_size(at, next - at), at == first, *state, 0};
        TRY(VEC_PUSH(job, search->inner, part));
        if (at == next) {
            uint32_t letter;
            TRY(letter_at(job, search, at, &letter));
            *state = marked_step(&search->marked, part.begins, *state, letter,
                                 marks_at(search, given, at));
        } else {
            TRY(ask(job, search, FACT_STATE, part, state));
        }
        at += part.size;
    }
    return EDUCE_OK;
}

static educe_status find_inner_sets(educe_job *job, tuple_search *search, const uint64_t *given,
                                    uint32_t *set) {
    TRY(unmarked_set(job, search, search->inner.items[search->inner.count - 1].start, set));
    for (size_t i = search->inner.count; i-- > 0;) {
        piece *part = &search->inner.items[i];
        uint32_t marks = marks_at(search, given, part->start), letter;
        part->set = *set;
        TRY(letter_at(job, search, part->start, &letter));
        TRY(marks ? marked_back(job, &search->marked, letter, marks, set)
                  : ask(job, search, FACT_SET, *part, set));
    }
    return EDUCE_OK;
}

static educe_status report_inner(educe_job *job, tuple_search *search, const uint64_t *given) {
    const marked_automaton *marked = &search->marked;
    for (size_t i = 0; i < search->inner.count; i++) {
        piece part = search->inner.items[i];
        uint32_t marks = marks_at(search, given, part.start), letter;
        if (!marks) {
            TRY(report_piece(job, search, part));
            continue;
        }
        TRY(letter_at(job, search, part.start, &letter));
        uint32_t outcome =
            marked_step(marked, part.begins, part.state, letter, marks | search->mark);
        if (bits_get(marked_members(marked, part.set), outcome))
            TRY(report(job, search, part.start));
    }
    return EDUCE_OK;
}

educe_status tuple_search_run(educe_job *job, tuple_search *search, const uint64_t *given,
                              tuple_visitor visitor) {
    search->visitor = visitor;
    uint32_t state, set;
    TRY(cut_inner(job, search, given, &state));
    TRY(find_inner_sets(job, search, given, &set));
    uint64_t first = search->inner.items[0].start, before = first / 64 * 64;
    uint64_t last = search->inner.items[search->inner.count - 1].start, after = last / 64 * 64 + 64;
    TRY(list_before(job, search, before, first, &set));
    TRY(search_beyond(job, search, false, before, set));
    TRY(report_listed(job, search, 0));
    TRY(report_inner(job, search, given));
    TRY(search_after(job, search, last + 1, after, &state));
    return search_beyond(job, search, true, after, state);
}
