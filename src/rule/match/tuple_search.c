/* A position is an answer if the state before it, marked there, leads into the set of states that
 * the rest accepts. Between the given positions both come from the pieces in between.
 *
 * Outside them, the search moves away and ends where no run is left alive, which for a local rule
 * is at once. Pieces double with the distance, so a distant answer costs a logarithm. Neighbouring
 * searches soon follow the same run, and the later one takes over what the earlier one found. */
#include "rule/match/tuple_search.h"

#include "rule/match/pieces.h"

enum {
    MOST_REPLAYED = 1024,
    REPLAYS = 8
};

/* A run is a state when it goes forward from the given positions, and a set when it goes back. */
typedef enum {
    BACK,
    FORWARD
} heading;

/* The last run from a given position to the end of its word. */
typedef struct {
    uint64_t word;
    uint64_t visited, answers;
    uint32_t runs[64]; /* on reaching each visited position */
    uint32_t outcome;
} trail;

/* The answers of a run beyond a word boundary. */
typedef struct {
    uint64_t boundary;
    uint32_t run;
    bool valid;
    vec_u64 answers;
} replay;

typedef VEC(piece) piece_list;

struct tuple_search {
    piece_index index;
    vec_u64 only_searched; /* the set of states in which nothing else is placed */
    trail trails[2];
    replay replays[2][REPLAYS], *recording;
    piece_list inner, outer;
    const uint64_t *given;
    tuple_visitor visitor;
};

educe_status tuple_search_new(educe_job *job, stream_program *program, const formula *searched,
                              uint32_t arity, tuple_search **out) {
    TRY(ALLOCATE(job, *out, 1));
    tuple_search *search = *out;
    const marked_automaton *marked = &search->index.marked;
    TRY(pieces_plan(job, program, searched, arity, &search->index));
    TRY(VEC_RESIZE(job, search->only_searched, marked->set.count));
    for (size_t i = 0; i < marked->open.count; i++)
        if (marked->placed[marked->open.items[i]] == search->index.mark)
            bits_set(search->only_searched.items, marked->open.items[i]);
    return EDUCE_OK;
}

void tuple_search_free(tuple_search *search) {
    if (!search)
        return;
    pieces_release(&search->index);
    free(search->only_searched.items);
    for (size_t i = 0; i < REPLAYS; i++) {
        free(search->replays[BACK][i].answers.items);
        free(search->replays[FORWARD][i].answers.items);
    }
    free(search->inner.items);
    free(search->outer.items);
    free(search);
}

educe_status tuple_search_attach(educe_job *job, tuple_search *search,
                                 const stored_planes *planes) {
    return pieces_attach(job, &search->index, planes);
}

static educe_status report(educe_job *job, tuple_search *search, uint64_t ordinal) {
    replay *recording = search->recording;
    if (recording && recording->answers.count <= MOST_REPLAYED)
        TRY(VEC_PUSH(job, recording->answers, ordinal));
    return *search->visitor.stopped ? EDUCE_OK
                                    : search->visitor.visit(job, search->visitor.context, ordinal);
}

static educe_status report_bits(educe_job *job, tuple_search *search, uint64_t first,
                                uint64_t bits) {
    for (; bits; bits &= bits - 1)
        TRY(report(job, search, first + (uint64_t)__builtin_ctzll(bits)));
    return EDUCE_OK;
}

static educe_status report_piece(educe_job *job, tuple_search *search, piece part) {
    uint32_t any = !*search->visitor.stopped;
    if (any && part.size >= 64)
        TRY(pieces_ask(job, &search->index, PIECE_HAS_ANSWER, part, &any));
    if (!any)
        return EDUCE_OK;
    if (part.size <= 64) {
        uint64_t answers;
        TRY(pieces_answers(job, &search->index, part, &answers));
        return report_bits(job, search, part.start, answers);
    }
    piece halves[2];
    TRY(pieces_halve(job, &search->index, part, halves));
    TRY(report_piece(job, search, halves[0]));
    return report_piece(job, search, halves[1]);
}

/* Whether the searched variable could still be placed further on. */
static bool is_alive(const tuple_search *search, heading way, uint32_t run) {
    if (way == FORWARD)
        return run != search->index.marked.no;
    const uint64_t *members = marked_members(&search->index.marked, run);
    for (size_t i = 0; i < search->only_searched.count; i++)
        if (members[i] & search->only_searched.items[i])
            return true;
    return false;
}

/* Takes a run over one position of a word, and tells whether that is an answer. */
static educe_status cross(educe_job *job, piece_index *index, const piece_word *word, heading way,
                          unsigned at, uint32_t *run, bool *answer) {
    marked_automaton *marked = &index->marked;
    uint32_t letter = word->letters[at];
    if (way == BACK) {
        *answer = bits_get(marked_members(marked, *run),
                           marked_begin(marked, word->states[at], letter, index->mark));
        return marked_back(job, marked, letter, 0, run);
    }
    *answer = bits_get(marked_members(marked, word->sets[at]),
                       marked_go(marked, *run, letter, index->mark));
    *run = marked_go(marked, *run, letter, 0);
    return EDUCE_OK;
}

/* Takes a run from beside a given position to the end of its word. */
static educe_status leave_word(educe_job *job, tuple_search *search, heading way, uint64_t given,
                               uint32_t *run, uint64_t *answers) {
    *answers = 0;
    if (!is_alive(search, way, *run))
        return EDUCE_OK;
    piece_word *word;
    TRY((way == BACK ? pieces_word_states : pieces_word_sets)(job, &search->index, given, &word));
    trail *last = &search->trails[way];
    uint64_t known = last->word == given / 64 ? last->visited : 0, visited = 0;
    unsigned step = way == BACK ? -1U : 1;
    for (unsigned at = given % 64 + step; at < 64 && is_alive(search, way, *run); at += step) {
        if (known >> at & 1 && last->runs[at] == *run) {
            uint64_t rest = way == BACK ? bits_low(at + 1) : ~bits_low(at);
            visited |= known & rest;
            *answers |= last->answers & rest;
            *run = last->outcome;
            break;
        }
        bool answer;
        last->runs[at] = *run;
        TRY(cross(job, &search->index, word, way, at, run, &answer));
        visited |= UINT64_C(1) << at;
        *answers |= (uint64_t)answer << at;
    }
    last->word = given / 64;
    last->visited = visited;
    last->answers = *answers;
    last->outcome = *run;
    return EDUCE_OK;
}

/* The size of the largest piece with one end at a word boundary, up to `most`. */
static uint64_t piece_size(uint64_t boundary, uint64_t most) {
    uint64_t size = UINT64_C(1) << (63 - __builtin_clzll(most));
    return boundary ? MIN(size, boundary & -boundary) : size;
}

static educe_status search_after(educe_job *job, tuple_search *search, uint64_t start,
                                 uint32_t state) {
    piece_index *index = &search->index;
    for (uint64_t at = start;
         at < index->end && is_alive(search, FORWARD, state) && !*search->visitor.stopped;) {
        uint64_t size = piece_size(at, MIN(index->end - at, at - start + 64));
        piece part = {at, size, false, state, pieces_set_after(index, at + size - 1)};
        TRY(report_piece(job, search, part));
        TRY(pieces_ask(job, index, PIECE_STATE_AFTER, part, &state));
        at += size;
    }
    return EDUCE_OK;
}

static educe_status search_before(educe_job *job, tuple_search *search, uint64_t end,
                                  uint32_t set) {
    piece_index *index = &search->index;
    for (uint64_t at = end; at > 0 && is_alive(search, BACK, set);) {
        uint64_t size = piece_size(at, MIN(at, end - at + 64));
        at -= size;
        piece part = {at, size, true, pieces_state_before(index, at), set};
        TRY(VEC_PUSH(job, search->outer, part));
        TRY(pieces_ask(job, index, PIECE_SET_BEFORE, part, &set));
    }
    while (search->outer.count)
        TRY(report_piece(job, search, search->outer.items[--search->outer.count]));
    return EDUCE_OK;
}

static educe_status search_beyond(educe_job *job, tuple_search *search, heading way,
                                  uint64_t boundary, uint32_t run) {
    if (!is_alive(search, way, run))
        return EDUCE_OK;
    replay *last = &search->replays[way][run % REPLAYS];
    if (last->valid && last->boundary == boundary && last->run == run) {
        for (size_t i = 0; i < last->answers.count; i++)
            TRY(report(job, search, last->answers.items[i]));
        return EDUCE_OK;
    }
    *last = (replay){boundary, run, false, last->answers};
    last->answers.count = 0;
    search->recording = last;
    TRY((way == BACK ? search_before : search_after)(job, search, boundary, run));
    search->recording = NULL;
    last->valid = last->answers.count <= MOST_REPLAYED && !*search->visitor.stopped;
    return EDUCE_OK;
}

static uint32_t marks_at(const tuple_search *search, uint64_t ordinal) {
    uint32_t marks = 0;
    for (uint32_t i = 0; i + 1 < search->index.marked.variable_count; i++)
        marks |= (uint32_t)(search->given[i] == ordinal) << i;
    return marks;
}

/* The first given position from this one on, or UINT64_MAX. */
static uint64_t next_given(const tuple_search *search, uint64_t from) {
    uint64_t next = UINT64_MAX;
    for (uint32_t i = 0; i + 1 < search->index.marked.variable_count; i++)
        next = search->given[i] >= from ? MIN(next, search->given[i]) : next;
    return next;
}

/* Where a given position leads, which is a piece of its own, with these further marks. */
static educe_status step_given(educe_job *job, tuple_search *search, piece part, uint32_t further,
                               uint32_t *state) {
    piece_word *word;
    TRY(pieces_word(job, &search->index, part.start, &word));
    *state = marked_step(&search->index.marked, part.begins, part.state,
                         word->letters[part.start % 64], marks_at(search, part.start) | further);
    return EDUCE_OK;
}

/* Cuts everything from the first given position to the last into pieces, and finds their states. */
static educe_status cut_inner(educe_job *job, tuple_search *search, uint32_t *state) {
    uint64_t first = next_given(search, 0), next;
    piece_word *word;
    TRY(pieces_word_states(job, &search->index, first, &word));
    *state = word->states[first % 64];
    search->inner.count = 0;
    for (uint64_t at = first; (next = next_given(search, at)) != UINT64_MAX;) {
        piece part = {at, MAX(MIN(next - at, 64 - at % 64), 1), at == first, *state, 0};
        if (part.size == 64)
            part.size = piece_size(at, next - at);
        TRY(VEC_PUSH(job, search->inner, part));
        TRY(at == next ? step_given(job, search, part, 0, state)
                       : pieces_ask(job, &search->index, PIECE_STATE_AFTER, part, state));
        at += part.size;
    }
    return EDUCE_OK;
}

static educe_status find_inner_sets(educe_job *job, tuple_search *search, uint64_t last,
                                    uint32_t *set) {
    piece_index *index = &search->index;
    piece_word *word;
    TRY(pieces_word_sets(job, index, last, &word));
    *set = word->sets[last % 64];
    for (size_t i = search->inner.count; i-- > 0;) {
        piece *part = &search->inner.items[i];
        uint32_t marks = marks_at(search, part->start);
        part->set = *set;
        if (marks) {
            TRY(pieces_word(job, index, part->start, &word));
            TRY(marked_back(job, &index->marked, word->letters[part->start % 64], marks, set));
        } else {
            TRY(pieces_ask(job, index, PIECE_SET_BEFORE, *part, set));
        }
    }
    return EDUCE_OK;
}

static educe_status report_inner(educe_job *job, tuple_search *search, piece part) {
    if (!marks_at(search, part.start))
        return report_piece(job, search, part);
    uint32_t outcome;
    TRY(step_given(job, search, part, search->index.mark, &outcome));
    bool answer = bits_get(marked_members(&search->index.marked, part.set), outcome);
    return answer ? report(job, search, part.start) : EDUCE_OK;
}

educe_status tuple_search_run(educe_job *job, tuple_search *search, const uint64_t *given,
                              tuple_visitor visitor) {
    search->given = given;
    search->visitor = visitor;
    uint32_t state, set;
    TRY(cut_inner(job, search, &state));
    const piece_list *inner = &search->inner;
    uint64_t first = inner->items[0].start, last = inner->items[inner->count - 1].start, near;
    TRY(find_inner_sets(job, search, last, &set));
    TRY(leave_word(job, search, BACK, first, &set, &near));
    TRY(search_beyond(job, search, BACK, first / 64 * 64, set));
    TRY(report_bits(job, search, first / 64 * 64, near));
    for (size_t i = 0; i < inner->count; i++)
        TRY(report_inner(job, search, inner->items[i]));
    TRY(leave_word(job, search, FORWARD, last, &state, &near));
    TRY(report_bits(job, search, last / 64 * 64, near));
    return search_beyond(job, search, FORWARD, last / 64 * 64 + 64, state);
}
