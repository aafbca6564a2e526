/* A position matches if the forward run, marked there, reaches a state from which the rest is
 * accepted. So there is a forward pass over states and a backward pass over sets, and a formula
 * that looks only one way needs only one of them.
 *
 * A pass reads several positions per look-up, in tables that are filled on demand. It runs eight
 * stretches at once from a guessed state, and then corrects each until it meets the guessed run,
 * which for most automata is after a few letters. */
#include "rule/stream/machine.h"

#include "rule/stream/pack.h"
#include "rule/stream/verdicts.h"

#define UNFILLED UINT32_MAX

enum {
    LANES = 8,
    LANE_SYMBOLS = 512,
    BLOCK_SYMBOLS = LANES * LANE_SYMBOLS,
    REST_BLOCKS = 32, /* after lanes have failed to meet, as those that count never do */
    MOST_WIDTH = 8,
    MOST_SYMBOL_BITS = 12,
    MOST_SET_BITS = 8,
    CACHED_ENTRIES = 1 << 18, /* wider symbols are not worth more cache misses than this */
    MOST_ENTRIES = 1 << 22,
    BLOCK_WORDS = BLOCK_SYMBOLS * MOST_WIDTH / 64,
    CHECKPOINT_WORDS = BLOCK_SYMBOLS / 64,
    PROBE_WORDS = 8,
    MOST_LAYOUTS = 12,
    MOST_STEADY = 31,
    WARMING_WORDS = 16, /* in which a guessed run usually meets the true one */
    FEW_OPEN_STATES = 6,
    THE_MARK = 1
};

/* Indexed by a state or set, shifted left by the symbol's bits, plus the symbol. */
typedef struct {
    vec_u32 next;     /* shifted likewise */
    vec_u8 verdicts;  /* a bit for each position of the symbol, if this pass decides alone */
    vec_u32 outcomes; /* or else the number of its outcomes in `joined` */
    verdict_table joined;
} symbol_table;

/* The inputs that are the same throughout a block, as bit sets. Record starts and the places of
 * parameters nearly always are. */
typedef struct {
    uint32_t steady, ones;
} steady_inputs;

/* A symbol is `width` bits of each of the `planes` inputs that are not steady. */
typedef struct {
    steady_inputs inputs;
    unsigned planes, width, bits;
    symbol_table tables[2]; /* forward and backward */
} symbol_layout;

struct machine_runner {
    marked_automaton marked;
    bool forward, backward; /* the passes that are needed */
    unsigned rests[2];      /* blocks until each pass again tries to correct its lanes together */
    uint32_t state, set;    /* before the next run, and after it */
    size_t most_rows;
    symbol_layout layouts[MOST_LAYOUTS]; /* the first suits any block */
    size_t layout_count;
    vec_u32 checkpoints;
    _Alignas(uint64_t) uint16_t symbols[BLOCK_SYMBOLS];
    uint32_t traces[2][BLOCK_SYMBOLS]; /* the table index of each step */
};

static bool forgets_the_past(const marked_automaton *marked) {
    const automaton *machine = marked->machine;
    uint32_t link = machine->roots[0];
    if (!link_is_leaf(link) && machine->nodes[link].track == 0)
        link = machine->nodes[link].low;
    return link == AUTOMATON_LEAF;
}

educe_status machine_runner_new(educe_job *job, const automaton *machine, uint32_t input_count,
                                machine_runner **out) {
    TRY(ALLOCATE(job, *out, 1));
    machine_runner *runner = *out;
    TRY(marked_init(job, &runner->marked, machine, 1, input_count));
    runner->backward = runner->marked.open.count > 0;
    runner->forward = !runner->backward || !forgets_the_past(&runner->marked);
    runner->most_rows = runner->forward ? machine->state_count + 2 : 1;
    runner->layouts[runner->layout_count++].planes = input_count;
    return EDUCE_OK;
}

static void clear_table(symbol_table *table) {
    free(table->next.items);
    free(table->verdicts.items);
    free(table->outcomes.items);
    verdicts_release(&table->joined);
    *table = (symbol_table){0};
}

void machine_runner_free(machine_runner *runner) {
    if (!runner)
        return;
    marked_release(&runner->marked);
    for (size_t i = 0; i < 2 * runner->layout_count; i++)
        clear_table(&runner->layouts[i / 2].tables[i % 2]);
    free(runner->checkpoints.items);
    free(runner);
}

bool machine_looks_ahead(const machine_runner *runner) {
    return runner->backward;
}

static bool width_fits(const machine_runner *runner, unsigned planes, unsigned width) {
    /* One block can add many sets, unless few states are open, so their rows must be short. */
    unsigned most_bits =
        runner->marked.open.count > FEW_OPEN_STATES && width > 1 ? MOST_SET_BITS : MOST_SYMBOL_BITS;
    return planes * width <= most_bits &&
           runner->most_rows << planes * width <= (width > 1 ? CACHED_ENTRIES : MOST_ENTRIES);
}

/* Picks the widest symbols whose tables stay in the cache. Width 0 stands for no tables at all. */
static void choose_width(machine_runner *runner, symbol_layout *layout) {
    runner->most_rows = MAX(runner->most_rows, runner->marked.sets.keys.count);
    unsigned width = MOST_WIDTH;
    while (width && !width_fits(runner, layout->planes, width))
        width /= 2;
    if (width != layout->width) {
        clear_table(&layout->tables[0]);
        clear_table(&layout->tables[1]);
    }
    layout->width = width;
    layout->bits = layout->planes * width;
}

static educe_status add_row(educe_job *job, const machine_runner *runner, symbol_layout *layout,
                            bool backward, uint32_t row) {
    symbol_table *table = &layout->tables[backward];
    size_t had = table->next.count, wanted = ((size_t)row + 1) << layout->bits;
    if (wanted <= had)
        return EDUCE_OK;
    if (!runner->forward || !runner->backward)
        TRY(VEC_RESIZE(job, table->verdicts, wanted));
    else if (!backward)
        TRY(VEC_RESIZE(job, table->outcomes, wanted));
    TRY(VEC_RESIZE(job, table->next, wanted));
    memset(table->next.items + had, 0xff, (wanted - had) * sizeof *table->next.items);
    return EDUCE_OK;
}

static uint32_t letter_in(const machine_runner *runner, const symbol_layout *layout,
                          uint32_t symbol, unsigned place) {
    uint32_t inputs = layout->inputs.ones;
    for (unsigned input = 0, plane = 0; input < runner->marked.input_count; input++)
        if (!(layout->inputs.steady >> input & 1))
            inputs |= (symbol >> (plane++ * layout->width + place) & 1) << input;
    return inputs << 1;
}

static educe_status fill_forward(educe_job *job, machine_runner *runner, symbol_layout *layout,
                                 uint32_t index, uint32_t *target) {
    const marked_automaton *marked = &runner->marked;
    symbol_table *table = &layout->tables[0];
    uint32_t state = index >> layout->bits, outcomes[MOST_WIDTH];
    for (unsigned place = 0; place < layout->width; place++) {
        uint32_t letter = letter_in(runner, layout, index, place);
        for (unsigned earlier = 0; earlier < place; earlier++)
            outcomes[earlier] = marked_go(marked, outcomes[earlier], letter, 0);
        outcomes[place] = marked_begin(marked, state, letter, THE_MARK);
        state = marked_begin(marked, state, letter, 0);
    }
    *target = state;
    if (runner->backward)
        return intern(job, &table->joined.outcomes, outcomes, layout->width * sizeof *outcomes,
                      &table->outcomes.items[index]);
    for (unsigned place = 0; place < layout->width; place++)
        table->verdicts.items[index] |= (outcomes[place] == marked->yes) << place;
    return EDUCE_OK;
}

static educe_status fill_backward(educe_job *job, machine_runner *runner, symbol_layout *layout,
                                  uint32_t index, uint32_t *set) {
    marked_automaton *marked = &runner->marked;
    *set = index >> layout->bits;
    for (unsigned place = layout->width; place-- > 0;) {
        uint32_t letter = letter_in(runner, layout, index, place);
        if (!runner->forward &&
            bits_get(marked_members(marked, *set), marked_begin(marked, 0, letter, THE_MARK)))
            layout->tables[1].verdicts.items[index] |= 1 << place;
        TRY(marked_back(job, marked, letter, 0, set));
    }
    return EDUCE_OK;
}

static __attribute__((noinline, cold)) educe_status
fill(educe_job *job, machine_runner *runner, symbol_layout *layout, bool backward, uint32_t index) {
    uint32_t target;
    TRY((backward ? fill_backward : fill_forward)(job, runner, layout, index, &target));
    TRY(add_row(job, runner, layout, backward, target));
    layout->tables[backward].next.items[index] = target << layout->bits;
    return EDUCE_OK;
}

/* Takes one step in each lane, from `from` on, until an entry is missing. Returns that step. If it
 * `corrects` earlier traces, it is also done when all lanes have met them. */
INLINED size_t run_lanes(const uint32_t *restrict next, const uint16_t *restrict symbols,
                         uint32_t *restrict trace, size_t from, uint32_t rows[LANES],
                         bool corrects) {
    uint32_t row[LANES];
    memcpy(row, rows, sizeof row);
    for (; from < LANE_SYMBOLS; from++) {
        uint32_t any = 0, changed = 0;
#pragma GCC unroll LANES
        for (size_t lane = 0; lane < LANES; lane++) {
            uint32_t index = row[lane] + symbols[lane * LANE_SYMBOLS + from];
            changed |= trace[lane * LANE_SYMBOLS + from] ^ index;
            trace[lane * LANE_SYMBOLS + from] = index;
            row[lane] = next[index];
            any |= row[lane];
        }
        if (any == UNFILLED)
            break;
        if (corrects && !changed)
            return LANE_SYMBOLS;
    }
    memcpy(rows, row, sizeof row);
    return from;
}

INLINED educe_status trace_lanes(educe_job *job, machine_runner *runner, symbol_layout *layout,
                                 bool backward, uint32_t rows[LANES], bool corrects) {
    const vec_u32 *next = &layout->tables[backward].next;
    uint32_t *trace = runner->traces[backward];
    for (size_t step = 0; (step = run_lanes(next->items, runner->symbols, trace, step, rows,
                                            corrects)) < LANE_SYMBOLS;
         step++)
        for (size_t lane = 0; lane < LANES; lane++) {
            uint32_t index = trace[lane * LANE_SYMBOLS + step];
            if (next->items[index] == UNFILLED)
                TRY(fill(job, runner, layout, backward, index));
            rows[lane] = next->items[index];
        }
    return EDUCE_OK;
}

/* Runs every lane from the first one's row, and then again from where the lane before it ended. */
static educe_status guess_lanes(educe_job *job, machine_runner *runner, symbol_layout *layout,
                                bool backward, uint32_t first) {
    uint32_t rows[1 + LANES];
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        rows[i] = first;
    TRY(trace_lanes(job, runner, layout, backward, rows + 1, false));
    if (runner->rests[backward]) {
        runner->rests[backward]--;
        return EDUCE_OK;
    }
    uint32_t ends[LANES];
    memcpy(ends, rows + 1, sizeof ends);
    TRY(trace_lanes(job, runner, layout, backward, rows, true));
    const uint32_t *next = layout->tables[backward].next.items, *trace = runner->traces[backward];
    for (size_t lane = 0; lane < LANES; lane++)
        if (next[trace[(lane + 1) * LANE_SYMBOLS - 1]] != ends[lane])
            runner->rests[backward] = REST_BLOCKS;
    return EDUCE_OK;
}

/* Traces the first `count` symbols from a state or set, and updates that. */
static educe_status run_pass(educe_job *job, machine_runner *runner, symbol_layout *layout,
                             bool backward, size_t count, uint32_t *state) {
    TRY(add_row(job, runner, layout, backward, *state));
    uint32_t row = *state << layout->bits, *trace = runner->traces[backward];
    bool guessed = count > 2 * LANE_SYMBOLS;
    if (guessed) {
        memset(runner->symbols + count, 0, (BLOCK_SYMBOLS - count) * sizeof *runner->symbols);
        TRY(guess_lanes(job, runner, layout, backward, row));
    }
    const uint32_t *next = layout->tables[backward].next.items;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = row + runner->symbols[i];
        if (guessed && trace[i] == index) {
            i = MIN(i | (LANE_SYMBOLS - 1), count - 1);
            index = trace[i];
        }
        trace[i] = index;
        if (next[index] == UNFILLED) {
            TRY(fill(job, runner, layout, backward, index));
            next = layout->tables[backward].next.items;
        }
        row = next[index];
    }
    *state = row >> layout->bits;
    return EDUCE_OK;
}

INLINED void collect_verdicts(const machine_runner *runner, const symbol_layout *layout,
                              size_t words, uint64_t *out, unsigned width) {
    const symbol_table *table = &layout->tables[!runner->forward];
    verdict_table joined = table->joined; /* copies, which stay in registers */
    const uint32_t *outcomes = table->outcomes.items;
    size_t each = 64 / width, symbol_bits = layout->bits;
    for (size_t word = 0; word < words; word++) {
        const uint32_t *forward = runner->traces[0] + word * each;
        const uint32_t *backward = runner->traces[1] + (words - word) * each - 1;
        uint64_t bits = 0;
        if (!runner->backward)
#pragma GCC unroll 16
            for (size_t i = 0; i < each; i++)
                bits |= (uint64_t)table->verdicts.items[forward[i]] << i * width;
        else if (!runner->forward)
#pragma GCC unroll 16
            for (size_t i = 0; i < each; i++)
                bits |= (uint64_t)table->verdicts.items[*(backward - i)] << i * width;
        else
#pragma GCC unroll 16
            for (size_t i = 0; i < each; i++)
                bits |= verdicts_of(&joined, &runner->marked, outcomes[forward[i]],
                                    *(backward - i) >> symbol_bits)
                        << i * width;
        out[word] = bits;
    }
}

/* Some words of the inputs. Without `out`, only the forward state is wanted. */
typedef struct {
    const plane_view *inputs;
    size_t first, words;
    uint64_t *out;
} block;

INLINED educe_status run_symbols(educe_job *job, machine_runner *runner, symbol_layout *layout,
                                 block part, unsigned width) {
    size_t count = part.words * (64 / width);
    uint16_t *symbols = runner->symbols;
    plane_view varying[MOST_SYMBOL_BITS];
    for (unsigned input = 0, plane = 0; plane < layout->planes; input++)
        if (!(layout->inputs.steady >> input & 1))
            varying[plane++] = part.inputs[input];
    pack_symbols(job->kernels, symbols, varying, layout->planes, part.first, part.words, width);
    if (runner->forward)
        TRY(run_pass(job, runner, layout, false, count, &runner->state));
    if (runner->backward && part.out) {
        pack_reverse(symbols, count);
        TRY(run_pass(job, runner, layout, true, count, &runner->set));
        TRY(verdicts_fit(job, &layout->tables[0].joined, runner->marked.sets.keys.count));
    }
    if (part.out)
        collect_verdicts(runner, layout, part.words, part.out + part.first, width);
    return EDUCE_OK;
}

/* One position at a time, for automata with too many letters or states for tables. */
static educe_status run_letters(educe_job *job, machine_runner *runner, block part) {
    marked_automaton *marked = &runner->marked;
    uint32_t *letters = runner->traces[0], *outcomes = runner->traces[1];
    for (size_t word = 0; word < part.words; word++)
        TRY(marked_read(job, marked, part.inputs, part.first + word, letters + 64 * word));
    for (size_t i = 0; i < 64 * part.words; i++) {
        outcomes[i] = marked_begin(marked, runner->state, letters[i], THE_MARK);
        runner->state = marked_begin(marked, runner->state, letters[i], 0);
    }
    for (size_t i = 64 * part.words; part.out && i-- > 0;) {
        bool matches = outcomes[i] == marked->yes;
        if (runner->backward) {
            matches = bits_get(marked_members(marked, runner->set), outcomes[i]);
            TRY(marked_back(job, marked, letters[i], 0, &runner->set));
        }
        uint64_t *word = &part.out[part.first + i / 64];
        *word = *word << 1 | matches;
    }
    return EDUCE_OK;
}

static educe_status run_block(educe_job *job, machine_runner *runner, symbol_layout *layout,
                              block part) {
    switch (layout->width) {
    case 8:
        return run_symbols(job, runner, layout, part, 8);
    case 4:
        return run_symbols(job, runner, layout, part, 4);
    case 2:
        return run_symbols(job, runner, layout, part, 2);
    case 1:
        return run_symbols(job, runner, layout, part, 1);
    default:
        return run_letters(job, runner, part);
    }
}

/* One more than the last of these words in which a record starts, or else `first`. */
static size_t past_last_start(const machine_runner *runner, const plane_view *inputs, size_t first,
                              size_t end) {
    plane_view continues = inputs[runner->marked.input_count - 1];
    while (end > first && plane_view_word(continues, end - 1) == UINT64_MAX)
        end--;
    return end;
}

static educe_status limit_memory(educe_job *job, machine_runner *runner) {
    if (marked_bytes(&runner->marked) < MARKED_CACHE_BYTES)
        return EDUCE_OK;
    for (size_t i = 0; i < runner->layout_count; i++) {
        clear_table(&runner->layouts[i].tables[1]);
        verdicts_forget(&runner->layouts[i].tables[0].joined);
    }
    return marked_forget(job, &runner->marked, &runner->set);
}

static steady_inputs find_steady(const stream_kernels *kernels, const machine_runner *runner,
                                 const plane_view *inputs, size_t first, size_t end) {
    steady_inputs found = {0};
    uint32_t count = runner->marked.input_count;
    for (uint32_t input = 0; input < count && count <= MOST_STEADY; input++) {
        uint64_t value = -(plane_view_word(inputs[input], first) & 1);
        plane_view view = plane_view_moved(inputs[input], 64 * (int64_t)first);
        /* A shifted view reads only a part of its first and last word. */
        bool steady = plane_view_word(view, 0) == value &&
                      plane_view_word(view, end - first - 1) == value &&
                      kernels->all_equal(view.words + 1, value ^ view.flip, end - first - 1);
        found.steady |= (uint32_t)steady << input;
        found.ones |= (uint32_t)(steady && value) << input;
    }
    return found;
}

/* A layout of the block's own while there is room, and then the narrowest that suits it. */
static symbol_layout *layout_for(machine_runner *runner, steady_inputs block_inputs) {
    symbol_layout *best = runner->layouts, *end = best + runner->layout_count;
    for (symbol_layout *each = best; each < end; each++)
        if (!(each->inputs.steady & ~block_inputs.steady) &&
            each->inputs.ones == (block_inputs.ones & each->inputs.steady) &&
            each->planes < best->planes)
            best = each;
    if (best->inputs.steady == block_inputs.steady || runner->layout_count == MOST_LAYOUTS)
        return best;
    runner->layout_count++;
    end->inputs = block_inputs;
    end->planes = runner->marked.input_count - (unsigned)__builtin_popcount(block_inputs.steady);
    return end;
}

/* The layout for these words, and in `size` the most words that a block of it may have. */
static symbol_layout *choose_layout(const educe_job *job, machine_runner *runner,
                                    const plane_view *inputs, size_t first, size_t end,
                                    size_t *size) {
    symbol_layout *layout = layout_for(
        runner, find_steady(stream_kernels_for(job->kernels), runner, inputs, first, end));
    choose_width(runner, layout);
    *size = BLOCK_SYMBOLS / 64 * MAX(layout->width, 1);
    return layout;
}

/* Without `out`, this notes the state at each checkpoint, for the backward pass. */
static educe_status run_forward(educe_job *job, machine_runner *runner, block whole) {
    for (size_t at = 0, size; at < whole.words; at += size) {
        symbol_layout *layout =
            choose_layout(job, runner, whole.inputs, at, MIN(at + BLOCK_WORDS, whole.words), &size);
        block part = {whole.inputs, at, MIN(size, whole.words - at), whole.out};
        uint32_t before = runner->state;
        TRY(run_block(job, runner, layout, part));
        for (size_t word = 0; !whole.out && word < part.words; word += CHECKPOINT_WORDS) {
            uint32_t state = layout->width
                                 ? runner->traces[0][word * 64 / layout->width] >> layout->bits
                                 : before;
            TRY(VEC_PUSH(job, runner->checkpoints, state));
        }
    }
    return EDUCE_OK;
}

static educe_status run_backward(educe_job *job, machine_runner *runner, block whole) {
    for (size_t end = whole.words, size; end > 0;) {
        TRY(job_check(job));
        TRY(limit_memory(job, runner));
        symbol_layout *layout = choose_layout(job, runner, whole.inputs,
                                              end - MIN(end, (size_t)BLOCK_WORDS), end, &size);
        size_t checkpoint = end > size ? (end - size - 1) / CHECKPOINT_WORDS + 1 : 0;
        size_t first = checkpoint * CHECKPOINT_WORDS;
        if (runner->forward)
            runner->state = runner->checkpoints.items[checkpoint];
        TRY(run_block(job, runner, layout, (block){whole.inputs, first, end - first, whole.out}));
        end = first;
    }
    return EDUCE_OK;
}

educe_status machine_run(educe_job *job, machine_runner *runner, const plane_view *inputs,
                         size_t words, uint64_t *out) {
    runner->checkpoints.count = 0;
    if (runner->forward)
        TRY(run_forward(job, runner, (block){inputs, 0, words, runner->backward ? NULL : out}));
    uint32_t last_state = runner->state;
    if (runner->backward)
        TRY(run_backward(job, runner, (block){inputs, 0, words, out}));
    runner->state = last_state;
    return EDUCE_OK;
}

/* Reads up to `most` words backwards, supposing the worst and the best of what follows. If the two
 * come to agree, `end` is the word before which they do, and otherwise 0. */
static educe_status probe(educe_job *job, machine_runner *runner, const plane_view *inputs,
                          size_t most, size_t *end) {
    marked_automaton *marked = &runner->marked;
    uint32_t best, letters[64];
    TRY(marked_set(job, marked, MARKED_CERTAINLY, &runner->set));
    TRY(marked_set(job, marked, MARKED_POSSIBLY, &best));
    for (most = MIN(most, *end); most > 0 && best != runner->set; most--) {
        TRY(marked_read(job, marked, inputs, --*end, letters));
        for (size_t i = 64; i-- > 0;) {
            TRY(marked_back(job, marked, letters[i], 0, &runner->set));
            TRY(marked_back(job, marked, letters[i], 0, &best));
        }
    }
    *end = best == runner->set ? *end : 0;
    return EDUCE_OK;
}

educe_status machine_settle(educe_job *job, machine_runner *runner, const plane_view *inputs,
                            bool ended, size_t *words) {
    if (ended)
        return marked_set(job, &runner->marked, MARKED_AT_END, &runner->set);
    size_t end = *words;
    TRY(probe(job, runner, inputs, PROBE_WORDS + MIN(end / 256, (size_t)BLOCK_WORDS), words));
    if (*words)
        return EDUCE_OK;
    *words = past_last_start(runner, inputs, 0, end);
    return probe(job, runner, inputs, 1, words);
}

educe_status machine_preview(educe_job *job, machine_runner *runner, const plane_view *inputs,
                             size_t count, uint64_t *sure, uint64_t *possible) {
    marked_automaton *marked = &runner->marked;
    uint32_t letters[64], state = runner->forward ? runner->state : 0, worst, best;
    AUTO_FREE uint32_t *outcomes = NULL;
    TRY(ALLOCATE(job, outcomes, count));
    for (size_t i = 0; i < count; i++) {
        if (i % 64 == 0)
            TRY(marked_read(job, marked, inputs, i / 64, letters));
        outcomes[i] = marked_begin(marked, state, letters[i % 64], THE_MARK);
        state = marked_begin(marked, state, letters[i % 64], 0);
    }
    TRY(limit_memory(job, runner));
    TRY(marked_set(job, marked, MARKED_CERTAINLY, &worst));
    TRY(marked_set(job, marked, MARKED_POSSIBLY, &best));
    memset(sure, 0, bits_words(count) * sizeof *sure);
    memset(possible, 0, bits_words(count) * sizeof *possible);
    for (size_t i = count; i-- > 0;) {
        if (i % 64 == 63)
            TRY(marked_read(job, marked, inputs, i / 64, letters));
        sure[i / 64] |= (uint64_t)bits_get(marked_members(marked, worst), outcomes[i]) << i % 64;
        possible[i / 64] |= (uint64_t)bits_get(marked_members(marked, best), outcomes[i]) << i % 64;
        TRY(marked_back(job, marked, letters[i % 64], 0, &worst));
        TRY(marked_back(job, marked, letters[i % 64], 0, &best));
    }
    return job_check(job);
}

educe_status machine_make_guess(educe_job *job, machine_runner *runner, plane_view *inputs,
                                size_t words, machine_guess *guess) {
    if (runner->backward)
        TRY(machine_settle(job, runner, inputs, false, &words));
    if (words <= 2 * WARMING_WORDS)
        return EDUCE_OK;
    runner->state = 0;
    runner->checkpoints.count = 0;
    if (runner->forward)
        TRY(run_forward(job, runner, (block){inputs, 0, WARMING_WORDS, NULL}));
    guess->first = WARMING_WORDS;
    guess->state_before = runner->state;
    for (size_t i = 0; i < runner->marked.input_count; i++)
        inputs[i].words += WARMING_WORDS;
    words -= WARMING_WORDS;
    TRY(VEC_RESERVE(job, guess->verdicts, words));
    TRY(machine_run(job, runner, inputs, words, guess->verdicts.items));
    guess->verdicts.count = words;
    guess->state_after = runner->state;
    guess->set_before.count = 0;
    return runner->backward
               ? VEC_APPEND(job, guess->set_before, marked_members(&runner->marked, runner->set),
                            runner->marked.set.count)
               : EDUCE_OK;
}

educe_status machine_meet_guess(educe_job *job, machine_runner *runner, const plane_view *inputs,
                                machine_guess *guess, size_t *words, uint64_t *out) {
    if (runner->backward)
        TRY(marked_set_of(job, &runner->marked, guess->set_before.items, &runner->set));
    TRY(machine_run(job, runner, inputs, *words, out));
    if (!runner->forward || runner->state == guess->state_before) {
        memcpy(out + *words, guess->verdicts.items, guess->verdicts.count * sizeof *out);
        *words += guess->verdicts.count;
        runner->state = guess->state_after;
        guess->hits++;
    }
    guess->verdicts.count = 0;
    return EDUCE_OK;
}
