#include "rule/match/pieces.h"

enum {
    LARGE_PIECE = 1 << 13,
    RECENT_FACTS = 1 << 13,
    PROGRESS_WORDS = 4096
};

typedef struct {
    uint64_t middle; /* of the piece, which tells its size too */
    uint32_t question_and_state, set;
} fact;

typedef struct recent_fact {
    fact key;
    uint32_t value;
} recent_fact;

educe_status pieces_plan(educe_job *job, stream_program *program, const formula *searched,
                         uint32_t arity, piece_index *index) {
    index->mark = UINT32_C(1) << (arity - 1);
    index->first_output = program->outputs.count;
    TRY(lower_to_automaton(&program->lower, searched, arity, &index->machine, &program->outputs));
    TRY(VEC_RESIZE(job, index->views, program->outputs.count - index->first_output));
    return marked_init(job, &index->marked, &index->machine, arity, (uint32_t)index->views.count);
}

void pieces_release(piece_index *index) {
    automaton_release(&index->machine);
    marked_release(&index->marked);
    free(index->views.items);
    tape_release(&index->checkpoints);
    free(index->recent);
    interner_release(&index->facts);
    free(index->values.items);
}

educe_status pieces_word(educe_job *job, piece_index *index, uint64_t ordinal, piece_word **word) {
    uint64_t number = ordinal / 64;
    piece_word *cached = *word = &index->words[number % PIECES_CACHED_WORDS];
    if (cached->number == number + 1)
        return EDUCE_OK;
    cached->number = number + 1;
    cached->has_states = cached->has_sets = false;
    cached->changes = marked_changes(&index->marked, index->views.items, number);
    return marked_read(job, &index->marked, index->views.items, number, cached->letters);
}

educe_status pieces_word_states(educe_job *job, piece_index *index, uint64_t ordinal,
                                piece_word **word) {
    TRY(pieces_word(job, index, ordinal, word));
    piece_word *cached = *word;
    if (cached->has_states)
        return EDUCE_OK;
    uint32_t state = pieces_state_before(index, ordinal);
    for (size_t i = 0; i < 64; i++) {
        cached->states[i] = state;
        state = marked_begin(&index->marked, state, cached->letters[i], 0);
    }
    cached->has_states = true;
    return EDUCE_OK;
}

educe_status pieces_word_sets(educe_job *job, piece_index *index, uint64_t ordinal,
                              piece_word **word) {
    TRY(pieces_word(job, index, ordinal, word));
    piece_word *cached = *word;
    if (cached->has_sets)
        return EDUCE_OK;
    uint32_t set = pieces_set_after(index, ordinal);
    for (size_t i = 64; i-- > 0;) {
        cached->sets[i] = set;
        TRY(marked_back(job, &index->marked, cached->letters[i], 0, &set));
    }
    cached->has_sets = true;
    return EDUCE_OK;
}

/* In a word of one letter, a step that changes nothing is the last that need be taken. */
static educe_status state_after(educe_job *job, piece_index *index, piece part, uint32_t *state) {
    piece_word *word;
    TRY(pieces_word(job, index, part.start, &word));
    const uint32_t *letters = word->letters + part.start % 64;
    for (size_t i = 0; i < part.size; i++) {
        uint32_t next = marked_step(&index->marked, part.begins, part.state, letters[i], 0);
        if (word->changes == 1 && next == part.state)
            break;
        part.state = next;
    }
    *state = part.state;
    return EDUCE_OK;
}

static educe_status set_before(educe_job *job, piece_index *index, piece part, uint32_t *set) {
    piece_word *word;
    TRY(pieces_word(job, index, part.start, &word));
    const uint32_t *letters = word->letters + part.start % 64;
    for (size_t i = part.size; i-- > 0;) {
        uint32_t later = part.set;
        TRY(marked_back(job, &index->marked, letters[i], 0, &part.set));
        if (word->changes == 1 && later == part.set)
            break;
    }
    *set = part.set;
    return EDUCE_OK;
}

static educe_status show_progress(educe_job *job, size_t done, size_t total) {
    return done % PROGRESS_WORDS ? EDUCE_OK : job_progress(job, "preparing tuples", done, total);
}

educe_status pieces_attach(educe_job *job, piece_index *index, const stored_planes *planes) {
    for (size_t i = 0; i < index->views.count; i++)
        index->views.items[i].words = stored_plane(planes, index->first_output + i);
    size_t words = bits_words(planes->count);
    index->end = 64 * (uint64_t)words;
    index->checkpoints.memory_words = tape_share(index->views.count);
    TRY(ALLOCATE(job, index->recent, RECENT_FACTS));
    TRY(tape_reserve(job, &index->checkpoints, words));
    piece word = {.size = 64, .begins = true};
    for (size_t i = 0; i < words; i++) {
        TRY(show_progress(job, i, 2 * words));
        word.start = 64 * i;
        index->checkpoints.words[i] = word.state;
        TRY(state_after(job, index, word, &word.state));
    }
    TRY(marked_set(job, &index->marked, MARKED_AT_END, &word.set));
    for (size_t i = words; i-- > 0;) {
        TRY(show_progress(job, 2 * words - i, 2 * words));
        word.start = 64 * i;
        index->checkpoints.words[i] |= (uint64_t)word.set << 32;
        TRY(set_before(job, index, word, &word.set));
    }
    return EDUCE_OK;
}

educe_status pieces_halve(educe_job *job, piece_index *index, piece whole, piece halves[2]) {
    halves[0] = halves[1] = whole;
    halves[0].size = halves[1].size = whole.size / 2;
    halves[1].start += whole.size / 2;
    TRY(pieces_ask(job, index, PIECE_STATE_AFTER, halves[0], &halves[1].state));
    return pieces_ask(job, index, PIECE_SET_BEFORE, halves[1], &halves[0].set);
}

educe_status pieces_answers(educe_job *job, piece_index *index, piece part, uint64_t *answers) {
    marked_automaton *marked = &index->marked;
    piece_word *word;
    TRY(pieces_word(job, index, part.start, &word));
    const uint32_t *letters = word->letters + part.start % 64;
    uint32_t outcomes[64];
    bool any = false;
    for (size_t i = 0; i < part.size; i++) {
        outcomes[i] = marked_step(marked, part.begins, part.state, letters[i], index->mark);
        any |= outcomes[i] != marked->no;
        uint32_t next = marked_step(marked, part.begins, part.state, letters[i], 0);
        if (!any && word->changes == 1 && next == part.state)
            break;
        part.state = next;
    }
    uint64_t bits = 0;
    for (size_t i = part.size; any && i-- > 0;) {
        bits = 2 * bits + bits_get(marked_members(marked, part.set), outcomes[i]);
        TRY(marked_back(job, marked, letters[i], 0, &part.set));
    }
    *answers = bits;
    return EDUCE_OK;
}

static educe_status has_answer(educe_job *job, piece_index *index, piece part, uint32_t *any) {
    if (part.size <= 64) {
        uint64_t answers;
        TRY(pieces_answers(job, index, part, &answers));
        *any = answers != 0;
        return EDUCE_OK;
    }
    piece halves[2];
    TRY(pieces_halve(job, index, part, halves));
    TRY(pieces_ask(job, index, PIECE_HAS_ANSWER, halves[0], any));
    return *any ? EDUCE_OK : pieces_ask(job, index, PIECE_HAS_ANSWER, halves[1], any);
}

static educe_status work_out(educe_job *job, piece_index *index, piece_question question,
                             piece part, uint32_t *value) {
    if (question == PIECE_HAS_ANSWER)
        return has_answer(job, index, part, value);
    if (part.size <= 64)
        return (question == PIECE_STATE_AFTER ? state_after : set_before)(job, index, part, value);
    part.size /= 2;
    piece later = part;
    later.start += part.size;
    if (question == PIECE_STATE_AFTER) {
        TRY(pieces_ask(job, index, question, part, &later.state));
        return pieces_ask(job, index, question, later, value);
    }
    TRY(pieces_ask(job, index, question, later, &part.set));
    return pieces_ask(job, index, question, part, value);
}

static educe_status work_out_once(educe_job *job, piece_index *index, piece_question question,
                                  piece part, const fact *key, uint32_t *value) {
    uint32_t number = intern_find(&index->facts, key, sizeof *key);
    if (number != INTERN_NONE) {
        *value = index->values.items[number];
        return EDUCE_OK;
    }
    TRY(job_check(job));
    TRY(work_out(job, index, question, part, value));
    TRY(intern(job, &index->facts, key, sizeof *key, &number));
    return VEC_PUSH(job, index->values, *value);
}

/* Whether the answer is plain without reading the piece. */
static bool is_known(const piece_index *index, piece_question question, piece part,
                     uint32_t *value) {
    uint64_t end = part.start + part.size;
    if (question == PIECE_SET_BEFORE) {
        bool merged = part.start && part.start % 64 == 0 && end % 64 == 0 &&
                      part.set == pieces_set_after(index, end - 1);
        *value = merged ? pieces_set_after(index, part.start - 1) : 0;
        return merged;
    }
    *value = question == PIECE_STATE_AFTER ? part.state : false;
    return !part.begins && part.state == index->marked.no;
}

educe_status pieces_ask(educe_job *job, piece_index *index, piece_question question, piece part,
                        uint32_t *value) {
    if (is_known(index, question, part, value))
        return EDUCE_OK;
    if (part.size < 64)
        return work_out(job, index, question, part, value);
    uint32_t run = question == PIECE_SET_BEFORE ? 0 : 2 * part.state + part.begins;
    fact key = {part.start + part.size / 2, 4 * run + question,
                question == PIECE_STATE_AFTER ? 0 : part.set};
    uint64_t hash = hash_u64(key.middle ^ hash_u64(map_pair(key.question_and_state, key.set)));
    recent_fact *recent = &index->recent[hash % RECENT_FACTS];
    if (memcmp(&recent->key, &key, sizeof key) != 0) {
        TRY(part.size < LARGE_PIECE ? work_out(job, index, question, part, value)
                                    : work_out_once(job, index, question, part, &key, value));
        *recent = (recent_fact){key, *value};
    }
    *value = recent->value;
    return EDUCE_OK;
}
