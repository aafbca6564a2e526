/* What a flow has decided while its input pauses.
 *
 * A flow works on whole words, and waits wherever any part of a rule looks ahead. A preview runs
 * the same nodes on all that is pending, in three-valued logic: each gets a plane where it surely
 * holds and one where it possibly does. So a line is decided as soon as the parts that are known
 * settle it. Most nodes are monotone, and just run on both planes. */
#include "rule/stream/stages.h"

/* Word 0 is word `begin` of the stage's tape. */
typedef struct {
    vec_u64 sure, possible;
    int64_t begin;
} bounded_plane;

typedef struct {
    educe_job *job;
    stream_flow *flow;
    const stream_kernels *kernels;
    uint64_t known; /* positions */
    VEC(bounded_plane) planes;
    VEC(plane_view) sure, possible; /* of the inputs at hand */
    vec_u64 doubts, spread;
    tally_state tally;
} preview;

static void preview_release(preview *look) {
    for (size_t i = 0; i < look->planes.count; i++) {
        free(look->planes.items[i].sure.items);
        free(look->planes.items[i].possible.items);
    }
    free(look->planes.items);
    free(look->sure.items);
    free(look->possible.items);
    free(look->doubts.items);
    free(look->spread.items);
    strided_release(&look->tally.strided);
}

/* Adds unknown words up to the word `end` of the tape. */
static educe_status extend(educe_job *job, bounded_plane *plane, int64_t end) {
    size_t had = plane->sure.count, wanted = MAX(had, (size_t)MAX(end - plane->begin, 0));
    TRY(VEC_RESIZE(job, plane->sure, wanted));
    TRY(VEC_RESIZE(job, plane->possible, wanted));
    for (size_t word = had; word < wanted; word++)
        plane->possible.items[word] = UINT64_MAX;
    return EDUCE_OK;
}

static void doubt_from(bounded_plane *plane, uint64_t position) {
    size_t bit = (size_t)((int64_t)position - 64 * plane->begin);
    for (size_t word = bit / 64; word < plane->sure.count; word++) {
        uint64_t kept = word == bit / 64 ? bits_low(bit % 64) : 0;
        plane->sure.items[word] &= kept;
        plane->possible.items[word] |= ~kept;
    }
}

static educe_status view_signals(preview *look, const stream_signal *signals, size_t count,
                                 int64_t from, size_t words) {
    TRY(VEC_RESIZE(look->job, look->sure, count));
    TRY(VEC_RESIZE(look->job, look->possible, count));
    for (size_t i = 0; i < count; i++)
        TRY(extend(look->job, &look->planes.items[look->flow->stage_of[signals[i].node]],
                   from + (int64_t)words + (signals[i].offset >> 6) + 2));
    for (size_t i = 0; i < count; i++) {
        const bounded_plane *read = &look->planes.items[look->flow->stage_of[signals[i].node]];
        const uint64_t *bounds[] = {read->sure.items, read->possible.items};
        plane_view *views[] = {&look->sure.items[i], &look->possible.items[i]};
        for (size_t side = 0; side < 2; side++) {
            plane_view whole = {.words = bounds[side != signals[i].negated]};
            *views[side] =
                signal_view(signals[i], plane_view_moved(whole, 64 * (from - read->begin)));
        }
    }
    return EDUCE_OK;
}

static uint64_t doubt_in(const preview *look, size_t input, size_t word) {
    return plane_view_word(look->sure.items[input], word) ^
           plane_view_word(look->possible.items[input], word);
}

/* How many of so many positions come before the first at which an input is in doubt. */
static size_t count_certain(const preview *look, size_t input, size_t count) {
    for (size_t word = 0; word < bits_words(count); word++) {
        uint64_t doubt = doubt_in(look, input, word);
        if (doubt)
            return MIN(count, 64 * word + (size_t)__builtin_ctzll(doubt));
    }
    return count;
}

/* The node's results, from the first word that its tape lacks. */
typedef struct {
    const stage *step;
    uint64_t first;
    size_t count, words;
    uint64_t *sure, *possible;
} pending_part;

/* Runs a node from a copy of `start`, or afresh. */
static educe_status apply(preview *look, const graph_node *node, const tally_state *start,
                          const plane_view *inputs, size_t words, uint64_t *out) {
    tally_state *state = &look->tally;
    TRY(graph_restart_tally(look->job, node, state));
    if (start)
        state->count = start->count;
    if (start && node->stride) {
        state->strided.phase = start->strided.phase;
        memcpy(state->strided.counts.items, start->strided.counts.items,
               start->strided.counts.count * sizeof(uint64_t));
    }
    graph_apply(look->kernels, node, out, inputs, words, state);
    return EDUCE_OK;
}

/* A count only grows with its inputs, and ahead of the known positions it may grow without bound.
 * A remainder is in doubt wherever any doubt reaches it. */
static educe_status preview_tally(preview *look, const pending_part *part) {
    const graph_node *node = part->step->node;
    const tally_state *start = node->ahead ? NULL : &part->step->tally;
    TRY(apply(look, node, start, look->sure.items, part->words, part->sure));
    TRY(apply(look, node, start, look->possible.items, part->words, part->possible));
    TRY(VEC_RESIZE(look->job, look->doubts, part->words + 1));
    TRY(VEC_RESIZE(look->job, look->spread, part->words));
    for (size_t word = 0; word < part->words; word++)
        look->doubts.items[word] = node->modulus
                                       ? doubt_in(look, 0, word) | doubt_in(look, 1, word)
                                       : ~bits_low(part->count - MIN(part->count, 64 * word));
    graph_node latch = {NODE_TALLY, 1, .ahead = node->ahead, .stride = node->stride};
    plane_view inputs[] = {{.words = look->doubts.items}, look->possible.items[1]};
    TRY(apply(look, &latch, NULL, inputs, part->words, look->spread.items));
    for (size_t word = 0; word < part->words; word++) {
        part->possible[word] |= look->spread.items[word];
        part->sure[word] &= node->modulus ? ~look->spread.items[word] : UINT64_MAX;
    }
    return EDUCE_OK;
}

static educe_status preview_machine(preview *look, pending_part *part) {
    for (size_t input = 0; input < part->step->node->input_count; input++)
        part->count = count_certain(look, input, part->count);
    return machine_preview(look->job, part->step->runner, look->sure.items, part->count, part->sure,
                           part->possible);
}

static educe_status preview_valued(preview *look, pending_part *part) {
    const graph_node *node = part->step->node;
    /* This is a pass over all that is pending, and a rush pauses all the time. */
    if (node->ahead && look->flow->rushed)
        part->count = 0;
    for (size_t input = 0; input < node->input_count; input++)
        if (input != KEYED_CARED)
            part->count = count_certain(look, input, part->count);
    keyed_stretch stretch = {look->possible.items, part->first, part->count, false};
    TRY(stream_values_run(look->job, look->flow->values, part->step->valued, &stretch, part->sure,
                          part->possible));
    if (!node->ahead)
        memcpy(part->possible, part->sure, bits_words(part->count) * sizeof *part->sure);
    return EDUCE_OK;
}

/* May shorten the part to the positions that it knows anything about. */
static educe_status preview_node(preview *look, pending_part *part) {
    const graph_node *node = part->step->node;
    TRY(view_signals(look, node->inputs, node->input_count, part->step->output.end, part->words));
    if (node->operation == NODE_TALLY)
        return preview_tally(look, part);
    if (node->operation == NODE_MACHINE)
        return preview_machine(look, part);
    if (part->step->valued)
        return preview_valued(look, part);
    TRY(apply(look, node, NULL, look->sure.items, part->words, part->sure));
    TRY(apply(look, node, NULL, look->possible.items, part->words, part->possible));
    for (size_t word = 0; word < part->words && node->operation == NODE_XOR; word++) {
        uint64_t doubt = doubt_in(look, 0, word) | doubt_in(look, 1, word);
        part->possible[word] = part->sure[word] | doubt;
        part->sure[word] &= ~doubt;
    }
    return EDUCE_OK;
}

/* `source` has the positions that the flow has not been fed, if the stage is a source. */
static educe_status preview_stage(preview *look, const stage *step, const uint64_t *source,
                                  bounded_plane *plane) {
    const tape *done = &step->output;
    size_t done_words = (size_t)(done->end - done->begin);
    pending_part part = {step, 64 * (uint64_t)done->end, .count = 0};
    part.count = look->known - part.first;
    /* A whole step of a tally ahead must lie past the known positions. */
    part.words = bits_words(part.count + (step->node ? MAX(step->node->stride, 1) : 0));
    plane->begin = done->begin;
    TRY(VEC_APPEND(look->job, plane->sure, done->words, done_words));
    TRY(VEC_APPEND(look->job, plane->possible, done->words, done_words));
    TRY(extend(look->job, plane, done->end + (int64_t)part.words + 1));
    part.sure = plane->sure.items + done_words;
    part.possible = plane->possible.items + done_words;
    if (step->node) {
        TRY(preview_node(look, &part));
    } else if (source) {
        memcpy(part.sure, source, part.words * sizeof *source);
        memcpy(part.possible, source, part.words * sizeof *source);
    }
    doubt_from(plane, part.first + part.count);
    return job_check(look->job);
}

static educe_status show(preview *look) {
    stream_flow *flow = look->flow;
    const signal_list *outputs = flow->outputs;
    uint64_t first = 64 * (uint64_t)flow->delivered;
    size_t words = bits_words(look->known - first);
    TRY(view_signals(look, outputs->items, outputs->count, flow->delivered, words));
    TRY(VEC_RESERVE(look->job, flow->copies, outputs->count * words + 1));
    for (size_t i = 0; i < outputs->count; i++) {
        flow->planes.items[i] = flow->copies.items + i * words;
        look->kernels->copy(flow->copies.items + i * words, look->sure.items[i], words);
    }
    return flow->sink.preview(look->job, flow->sink.context, first, look->known - first,
                              count_certain(look, 0, look->known - first), flow->planes.items);
}

educe_status flow_preview(educe_job *job, stream_flow *flow, const uint64_t *const *planes,
                          size_t count) {
    AUTO(preview_release)
    preview look = {job, flow, stream_kernels_for(job->kernels), .known = flow->positions + count};
    TRY(VEC_RESIZE(job, look.planes, flow->stages.count));
    for (size_t i = 0; i < flow->stages.count; i++) {
        const stage *step = &flow->stages.items[i];
        TRY(preview_stage(&look, step, !step->node && count ? *planes++ : NULL,
                          &look.planes.items[i]));
    }
    return show(&look);
}
