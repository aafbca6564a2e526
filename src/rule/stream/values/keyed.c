/* Looking back is one pass that keeps its ledger. Looking ahead is the mirror image: a pass from
 * the end of what is known, with a fresh ledger. Looking around adds the two, for which the first
 * pass leaves a note at each anchor.
 *
 * Times may step back, so in a file only its end closes a window. Live input has no end. There a
 * window closes when the data's clock has passed it. */
#include "rule/stream/values/keyed.h"

#include "rule/stream/values/ledger.h"
#include "rule/stream/values/notes.h"

/* A server that logs a request when it ends is about so far out of order, in nanoseconds. */
#define USUAL_JITTER INT64_C(60000000000)

enum {
    WORDS_BETWEEN_RESTS = 4096 /* of positions, whose rows are then a few megabytes */
};

/* The words of a note for the pass ahead. The counted values follow. */
enum {
    BEHIND_COUNT,
    BEHIND_STOPPED,
    BEHIND_STOPS_HERE,
    BEHIND_WORDS
};

struct keyed_runner {
    const formula *keyed;
    const value_table *values;
    bool live, explains, every_position;
    ledger books[2]; /* back and ahead */

    uint64_t done; /* positions that the pass back has seen */
    tape verdicts; /* of those */
    position_notes behind;
    position_notes witnesses[2]; /* the stop plus one, or 0, and then the events */
    vec_u64 note;
    key_table counted;

    uint64_t clocked; /* positions whose times the clock has seen */
    int64_t latest, jitter;
    int64_t closed_until; /* the latest end of a window that the clock has closed */
    uint64_t closed_at;   /* how many positions were known then */
    bool has_warned;
};

static educe_status demand_rows(educe_job *job, const keyed_runner *runner, const graph_node *node,
                                value_table *values) {
    if (runner->every_position)
        return VEC_PUSH(job, values->demands, SIGNAL_TRUE);
    return VEC_APPEND(job, values->demands, node->inputs, KEYED_CONTINUES);
}

educe_status keyed_runner_new(educe_job *job, const graph_node *node, value_table *values,
                              bool live, bool explains, keyed_runner **out) {
    TRY(ALLOCATE(job, *out, 1));
    keyed_runner *runner = *out;
    runner->keyed = values->graph->valued.items[node->number];
    runner->values = values;
    runner->live = live;
    runner->explains = explains;
    runner->closed_until = runner->latest = INT64_MIN;
    for (int ahead = 0; ahead < 2; ahead++)
        TRY(ledger_init(job, &runner->books[ahead], runner->keyed, ahead, live, explains, values));
    runner->every_position = ledger_needs_every_position(runner->books);
    values->all_times |= runner->live && node->ahead;
    return demand_rows(job, runner, node, values);
}

void keyed_runner_free(keyed_runner *runner) {
    if (!runner)
        return;
    for (int ahead = 0; ahead < 2; ahead++) {
        ledger_release(&runner->books[ahead]);
        notes_release(&runner->witnesses[ahead]);
    }
    tape_release(&runner->verdicts);
    notes_release(&runner->behind);
    key_table_release(&runner->counted);
    free(runner->note.items);
    free(runner);
}

static bool looks_around(const keyed_runner *runner) {
    return runner->keyed->count.direction == COUNT_AROUND;
}

static void warn_of_late_line(educe_job *job, keyed_runner *runner) {
    if (!runner->has_warned)
        job_notice(job, "a time steps back into a window that the clock of live input had closed");
    runner->has_warned = true;
}

bool keyed_saw_late_line(const keyed_runner *runner) {
    return runner && runner->has_warned;
}

static educe_status note_witnesses(educe_job *job, keyed_runner *runner, const ledger *book,
                                   const ledger_answer *answer) {
    const history *events = &book->sides[LEDGER_EVENTS].entries;
    const history *stops = &book->sides[LEDGER_STOPS].entries;
    size_t count = MIN(events->found.count, (size_t)KEYED_MOST_WITNESSES);
    keyed_witnesses known = keyed_find_witnesses(runner, book->here.ordinal, book->ahead);
    if (known.stopped == (answer->stop != NULL) && known.event_count == count)
        return EDUCE_OK;
    TRY(VEC_RESIZE(job, runner->note, 1 + count));
    runner->note.items[0] = answer->stop ? answer->stop[stops->ordinal] + 1 : 0;
    for (size_t i = 0; i < count; i++)
        runner->note.items[1 + i] = events->found.items[i][events->ordinal];
    return notes_put(job, &runner->witnesses[book->ahead], book->here.ordinal, &runner->note);
}

keyed_witnesses keyed_find_witnesses(const keyed_runner *runner, uint64_t anchor, bool ahead) {
    size_t size;
    const uint64_t *note = notes_get(&runner->witnesses[ahead], anchor, &size);
    return size ? (keyed_witnesses){note[0] > 0, note[0] - 1, note + 1, size - 1}
                : (keyed_witnesses){0};
}

/* One word of each input, cut to the positions that a pass is to see. */
typedef struct {
    uint64_t first; /* an ordinal */
    uint64_t events, stops, cared, starts, visited;
} input_word;

static input_word read_word(const keyed_runner *runner, const keyed_stretch *stretch, size_t word,
                            uint64_t from) {
    const plane_view *inputs = stretch->inputs;
    uint64_t first = stretch->first + 64 * word;
    uint64_t seen = bits_low(stretch->count - 64 * word) & ~bits_low(from - MIN(from, first));
    input_word read = {first, plane_view_word(inputs[KEYED_EVENT], word),
                       plane_view_word(inputs[KEYED_STOP], word),
                       plane_view_word(inputs[KEYED_CARED], word),
                       .starts = ~plane_view_word(inputs[KEYED_CONTINUES], word) & seen};
    read.visited = runner->every_position ? seen : (read.events | read.stops | read.cared) & seen;
    return read;
}

static void prefetch(const keyed_runner *runner, const ledger *book, const input_word *word) {
    const uint64_t *rows[LEDGER_BATCH];
    size_t count = 0;
    for (uint64_t left = word->visited; left; left &= left - 1)
        rows[count++] =
            value_table_row(runner->values, word->first + (uint64_t)__builtin_ctzll(left));
    if (count)
        ledger_prefetch(book, rows, count);
}

/* Shows the ledger one position, and asks about it if that is cared for. */
static inline educe_status step(educe_job *job, keyed_runner *runner, ledger *book,
                                const input_word *word, int bit, uint64_t number,
                                ledger_answer *answer) {
    const count_spec *count = &runner->keyed->count;
    uint64_t ordinal = word->first + (uint64_t)bit;
    bool event = word->events >> bit & 1, stop = word->stops >> bit & 1;
    bool includes_anchor = count->inclusive && !(book->ahead && looks_around(runner));
    TRY(ledger_visit(job, book, value_table_row(runner->values, ordinal), ordinal, number));
    if (includes_anchor)
        TRY(ledger_enter(job, book, event, stop));
    if (!(word->cared >> bit & 1))
        return EDUCE_OK;
    size_t listed = runner->explains ? KEYED_MOST_WITNESSES : 0;
    bool joins_values = looks_around(runner) && runner->keyed->keyed->distinct;
    TRY(ledger_ask(job, book, joins_values ? SIZE_MAX : listed, answer));
    return runner->explains && book->in_scope ? note_witnesses(job, runner, book, answer)
                                              : EDUCE_OK;
}

/* After the answer has been used, since entering moves the entries that it points to. */
static inline educe_status finish_step(educe_job *job, keyed_runner *runner, ledger *book,
                                       const input_word *word, int bit) {
    if (runner->keyed->count.inclusive && !(book->ahead && looks_around(runner)))
        return EDUCE_OK;
    return ledger_enter(job, book, word->events >> bit & 1, word->stops >> bit & 1);
}

static bool verdict_of(const formula *keyed, const ledger_answer *answer) {
    return (answer->stop || !keyed->count.stop_required) &&
           (answer->gap_fits || !keyed->keyed->measures) &&
           count_accepts(&keyed->count, answer->count);
}

static educe_status leave_note(educe_job *job, keyed_runner *runner, uint64_t ordinal,
                               const ledger_answer *answer) {
    const history *events = &runner->books[0].sides[LEDGER_EVENTS].entries;
    uint64_t head[BEHIND_WORDS] = {answer->count, answer->stop != NULL, answer->stops_here};
    runner->note.count = 0;
    TRY(VEC_APPEND(job, runner->note, head, BEHIND_WORDS));
    for (size_t i = 0; i < events->found.count && events->shape.distinct; i++)
        TRY(VEC_APPEND(job, runner->note, events->found.items[i] + events->counted, VALUE_WORDS));
    return notes_put(job, &runner->behind, ordinal, &runner->note);
}

static educe_status word_back(educe_job *job, keyed_runner *runner, const input_word *word,
                              uint64_t *verdicts) {
    ledger *book = &runner->books[0];
    prefetch(runner, book, word);
    for (uint64_t left = word->visited | word->starts; left; left &= left - 1) {
        int bit = __builtin_ctzll(left);
        uint64_t ordinal = word->first + (uint64_t)bit;
        if (word->starts >> bit & 1)
            ledger_clear(book);
        if (!(word->visited >> bit & 1))
            continue;
        ledger_answer answer;
        TRY(step(job, runner, book, word, bit, ordinal + 1, &answer));
        if (word->cared >> bit & 1) {
            *verdicts |= (uint64_t)verdict_of(runner->keyed, &answer) << bit;
            if (looks_around(runner))
                TRY(leave_note(job, runner, ordinal, &answer));
            if (runner->live && ledger_misses_events(book))
                warn_of_late_line(job, runner);
        }
        TRY(finish_step(job, runner, book, word, bit));
    }
    return EDUCE_OK;
}

/* Keeps small the resident part of what a long pass has in temporary files. */
static void rest_now_and_then(const keyed_runner *runner, size_t word) {
    if ((word + 1) % WORDS_BETWEEN_RESTS || runner->values->rearranged)
        return;
    tape_rest(&runner->values->rows);
    tape_rest(&runner->behind.ends);
    tape_rest(&runner->behind.words);
}

static educe_status pass_back(educe_job *job, keyed_runner *runner, const keyed_stretch *stretch) {
    uint64_t end = stretch->first + stretch->count;
    if (end <= runner->done)
        return EDUCE_OK;
    TRY(tape_append(job, &runner->verdicts, NULL, bits_words(end) - bits_words(runner->done)));
    for (size_t w = (runner->done - stretch->first) / 64; w < bits_words(stretch->count); w++) {
        input_word word = read_word(runner, stretch, w, runner->done);
        TRY(word_back(job, runner, &word, tape_at(&runner->verdicts, (int64_t)(word.first / 64))));
        TRY(ledger_forget(job, &runner->books[0]));
        rest_now_and_then(runner, w);
        TRY(job_check(job));
    }
    runner->done = end;
    return EDUCE_OK;
}

/* A value that lies on both sides counts once. */
static educe_status count_both_sides(educe_job *job, keyed_runner *runner, const uint64_t *note,
                                     size_t size, uint64_t *count) {
    const history *events = &runner->books[1].sides[LEDGER_EVENTS].entries;
    *count += note[BEHIND_COUNT];
    if (!events->shape.distinct)
        return EDUCE_OK;
    uint64_t *unused;
    key_table_clear(&runner->counted);
    for (size_t word = BEHIND_WORDS; word < size; word += VALUE_WORDS)
        TRY(key_table_insert(job, &runner->counted, value_read(note + word), &unused));
    for (size_t i = 0; i < events->found.count; i++)
        *count -= key_table_find(&runner->counted,
                                 value_read(events->found.items[i] + events->counted)) != NULL;
    return EDUCE_OK;
}

/* Whether the data's clock has passed all that the anchor at hand could reach. */
static bool clock_closes(keyed_runner *runner, const keyed_stretch *stretch) {
    const ledger *book = &runner->books[1];
    __int128 end = (__int128)book->reach - book->here.time;
    /* A preview may have shown the clock lines that this stretch lacks. */
    bool is_current = runner->clocked == stretch->first + stretch->count;
    if (!runner->live || book->reach < 0 || !is_current ||
        (__int128)runner->latest - runner->jitter <= end)
        return false;
    runner->closed_until = MAX(runner->closed_until, (int64_t)end);
    runner->closed_at = stretch->first + stretch->count;
    return true;
}

/* `complete` says that nothing can follow in the record. */
static educe_status judge(educe_job *job, keyed_runner *runner, const keyed_stretch *stretch,
                          uint64_t ordinal, ledger_answer answer, bool *holds, bool *open) {
    const count_spec *count = &runner->keyed->count;
    *open = false;
    if (looks_around(runner)) {
        size_t size;
        const uint64_t *note = notes_get(&runner->behind, ordinal, &size);
        *holds = note[BEHIND_STOPS_HERE] && count_accepts(count, 0);
        if (note[BEHIND_STOPS_HERE] || (count->stop_required && !note[BEHIND_STOPPED]))
            return EDUCE_OK;
        TRY(count_both_sides(job, runner, note, size, &answer.count));
    }
    *holds = verdict_of(runner->keyed, &answer);
    /* More events can only add to the count. */
    bool saturated = answer.count >= runner->books[1].sides[LEDGER_EVENTS].entries.shape.ceiling;
    bool settled = saturated && (!count->stop_required || !count_accepts(count, answer.count));
    *open = !answer.complete && !settled && !clock_closes(runner, stretch);
    return EDUCE_OK;
}

static void check_for_late_lines(educe_job *job, keyed_runner *runner, uint64_t closed_at,
                                 int64_t closed_until, const input_word *word, int bit) {
    const ledger *book = &runner->books[1];
    if (book->in_scope && (word->events | word->stops) >> bit & 1 &&
        book->here.ordinal >= closed_at && -book->here.time <= closed_until)
        warn_of_late_line(job, runner);
}

/* The state of a pass ahead. */
typedef struct {
    const keyed_stretch *stretch;
    bool record_ends; /* within the stretch */
    uint64_t closed_at;
    int64_t closed_until; /* as they were before the pass */
} backward_pass;

static educe_status word_ahead(educe_job *job, keyed_runner *runner, backward_pass *pass,
                               const input_word *word, uint64_t *sure, uint64_t *possible) {
    ledger *book = &runner->books[1];
    uint64_t end = pass->stretch->first + pass->stretch->count;
    *sure = *possible = 0;
    prefetch(runner, book, word);
    for (uint64_t left = word->visited | word->starts; left;) {
        int bit = 63 - __builtin_clzll(left);
        uint64_t ordinal = word->first + (uint64_t)bit;
        left ^= UINT64_C(1) << bit;
        if (word->visited >> bit & 1) {
            ledger_answer answer;
            bool holds = false, open = false;
            TRY(step(job, runner, book, word, bit, end - ordinal, &answer));
            if (word->cared >> bit & 1) {
                answer.complete |= pass->record_ends;
                TRY(judge(job, runner, pass->stretch, ordinal, answer, &holds, &open));
            }
            *sure |= (uint64_t)(holds && !open) << bit;
            *possible |= (uint64_t)(holds || open) << bit;
            check_for_late_lines(job, runner, pass->closed_at, pass->closed_until, word, bit);
            TRY(finish_step(job, runner, book, word, bit));
        }
        if (word->starts >> bit & 1) {
            ledger_clear(book);
            pass->record_ends = true;
        }
    }
    return job_check(job);
}

/* The clock runs behind the latest time by as much as times have been seen to step back. A step
 * longer than a window and than the usual is no jitter: it sets the clock. */
static void advance_clock(keyed_runner *runner, const keyed_stretch *stretch) {
    int64_t most = MAX(runner->books[1].reach, USUAL_JITTER);
    for (; runner->clocked < stretch->first + stretch->count; runner->clocked++) {
        int64_t time =
            (int64_t)value_table_row(runner->values, runner->clocked)[runner->values->time_word];
        __int128 step_back = (__int128)runner->latest - time;
        if (step_back < 0 || step_back > most)
            runner->latest = time;
        else
            runner->jitter = MAX(runner->jitter, (int64_t)step_back);
    }
}

static educe_status pass_ahead(educe_job *job, keyed_runner *runner, const keyed_stretch *stretch,
                               uint64_t *sure, uint64_t *possible) {
    backward_pass pass = {stretch, stretch->ended, runner->closed_at, runner->closed_until};
    ledger_clear(&runner->books[1]);
    if (runner->live && runner->books[1].reach >= 0)
        advance_clock(runner, stretch);
    for (size_t w = bits_words(stretch->count); w-- > 0;) {
        input_word word = read_word(runner, stretch, w, 0);
        TRY(word_ahead(job, runner, &pass, &word, &sure[w], &possible[w]));
        if (!runner->live)
            TRY(ledger_forget(job, &runner->books[1]));
        rest_now_and_then(runner, w);
    }
    return EDUCE_OK;
}

educe_status keyed_run(educe_job *job, keyed_runner *runner, const keyed_stretch *stretch,
                       uint64_t *sure, uint64_t *possible) {
    count_direction direction = runner->keyed->count.direction;
    if (!stretch->count)
        return EDUCE_OK;
    if (direction != COUNT_AHEAD)
        TRY(pass_back(job, runner, stretch));
    if (direction != COUNT_BACK)
        return pass_ahead(job, runner, stretch, sure, possible);
    memcpy(sure, tape_at(&runner->verdicts, (int64_t)(stretch->first / 64)),
           bits_words(stretch->count) * sizeof *sure);
    return EDUCE_OK;
}

void keyed_drop(keyed_runner *runner, uint64_t first) {
    tape_drop(&runner->verdicts, (int64_t)(first / 64));
    notes_drop(&runner->behind, first);
}
