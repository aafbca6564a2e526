/* Spans and their fields. An item's arguments are what it owes: a list of the fields that wait for
 * a span, the spans that are open, and those that wait for a field. Lists are interned, so items
 * that owe the same merge. A call is made once for each list that arrives at it, and hands back the
 * list with which it ends.
 *
 * A list knows the nearest end that a length has promised. No item passes that, so a payload of
 * any bytes is followed only as far as it can go. */
#include "grammar/lens/numeral.h"
#include "grammar/parse/chart.h"

#define NO_LIMIT UINT32_MAX

enum {
    /* Ambiguous fields multiply the lists, and a rule may open spans without reading a letter. */
    MOST_LISTS_AT_ONE_PLACE = 1 << 16
};

/* It has no padding. */
typedef struct {
    uint64_t labels; /* of it and all below */
    uint32_t below;
    uint16_t label, kind; /* of the mark that made it */
    /* A length or what is left of a count; or a span's start, if it is kept, and end, if known. */
    uint32_t first, end;
    uint32_t limit, unused;
} debt;

static const debt no_debt = {.kind = MARK_DROP, .limit = NO_LIMIT};

static const debt *debt_of(const chart *work, uint32_t list) {
    return list ? work->arguments.keys.items[list - 1].bytes : &no_debt;
}

static const mark_table *marks_of(const chart *work) {
    return &work->tables.grammar->letters.lenses;
}

uint32_t chart_limit(const chart *work, chart_item item) {
    return debt_of(work, item.arguments)->limit;
}

static educe_status push(educe_job *job, chart *work, debt added, uint32_t *list) {
    const debt *below = debt_of(work, *list);
    added.below = *list;
    added.labels = below->labels | UINT64_C(1) << added.label;
    added.limit = added.kind == MARK_OPEN ? MIN(below->limit, added.end) : below->limit;
    TRY(intern(job, &work->arguments, &added, sizeof added, list));
    ++*list;
    if (work->arguments.keys.count - work->earlier_debts > MOST_LISTS_AT_ONE_PLACE)
        return job_fail(job, EDUCE_LIMIT,
                        "spans pile up at letter %u: the grammar is too ambiguous in them, or a "
                        "rule opens one and then calls itself",
                        work->position + 1);
    return EDUCE_OK;
}

static const debt *latest(const chart *work, uint32_t list, uint32_t label) {
    const debt *found = debt_of(work, list);
    if (!label_is_in(found->labels, label))
        return &no_debt;
    while (found->label != label)
        found = debt_of(work, found->below);
    return found;
}

static educe_status take_out(educe_job *job, chart *work, const debt *paid, uint32_t *list) {
    work->scratch.count = 0;
    for (; debt_of(work, *list) != paid; *list = debt_of(work, *list)->below)
        TRY(VEC_PUSH(job, work->scratch, *list));
    *list = paid->below;
    while (work->scratch.count)
        TRY(push(job, work, *debt_of(work, work->scratch.items[--work->scratch.count]), list));
    return EDUCE_OK;
}

educe_status chart_spell_input(educe_job *job, chart *work) {
    const alphabet *letters = &work->tables.grammar->letters;
    work->byte_offsets.count = work->bytes.size = 0;
    alphabet_describe(letters, work->tokens, work->count, &work->bytes);
    TRY(text_finish(job, &work->bytes));
    if (work->bytes.size == work->count)
        return EDUCE_OK;
    TRY(VEC_RESIZE(job, work->byte_offsets, work->count + 1));
    for (size_t at = 0; at < work->count; at++)
        work->byte_offsets.items[at + 1] =
            work->byte_offsets.items[at] + character_size(work->tokens[at]);
    return EDUCE_OK;
}

static size_t byte_of(const chart *work, uint32_t position) {
    return work->byte_offsets.count ? work->byte_offsets.items[position] : position;
}

/* The position so many bytes ahead, or NO_LIMIT if no letter begins there. */
static uint32_t position_after(const chart *work, size_t size) {
    size_t byte = byte_of(work, work->position) + size;
    if (byte > work->bytes.size)
        return NO_LIMIT;
    if (!work->byte_offsets.count)
        return byte;
    const uint32_t *offsets = work->byte_offsets.items;
    const uint32_t *found =
        bsearch(&(uint32_t){byte}, offsets, work->byte_offsets.count, sizeof *offsets, compare_u32);
    return found ? (uint32_t)(found - offsets) : NO_LIMIT;
}

/* Moves the item past its mark, which stands for so many bytes. */
static educe_status pass(educe_job *job, chart *work, chart_item item, size_t size, bool *passed) {
    uint32_t end = size ? position_after(work, size) : work->position;
    if (end == NO_LIMIT || end > chart_limit(work, item) || (size && work->expected))
        return EDUCE_OK;
    *passed = true;
    const parse_step *step = &work->tables.steps.items[item.step];
    if (work->tables.for_trees) {
        chart_link link = {item.history, step->value, work->position, end, LINK_MARK};
        item.history = work->links.count;
        TRY(VEC_PUSH(job, work->links, link));
    }
    item.step += !step->loops;
    return size ? chart_delay(job, work, item, end) : VEC_PUSH(job, work->agenda, item);
}

static educe_status open_span(educe_job *job, chart *work, uint32_t label, chart_item item,
                              bool *passed) {
    const mark_table *table = marks_of(work);
    debt opened = {.label = label, .kind = MARK_OPEN, .end = NO_LIMIT};
    opened.first = label_is_in(table->kept, label) ? work->position : 0;
    if (label_is_in(table->measured | table->counted, label)) {
        const debt *field = latest(work, item.arguments, label);
        if (field->kind == MARK_LENGTH)
            opened.end = position_after(work, field->first);
        if (opened.end == NO_LIMIT && field->kind != MARK_COUNT)
            return EDUCE_OK;
        TRY(take_out(job, work, field, &item.arguments));
        if (field->kind == MARK_COUNT && field->first > 1)
            TRY(push(job, work,
                     (debt){.label = label, .kind = MARK_COUNT, .first = field->first - 1},
                     &item.arguments));
    }
    TRY(push(job, work, opened, &item.arguments));
    return pass(job, work, item, 0, passed);
}

static educe_status close_span(educe_job *job, chart *work, uint32_t label, chart_item item,
                               bool *passed) {
    const debt *span = latest(work, item.arguments, label);
    if (span->kind != MARK_OPEN || (span->end != NO_LIMIT && span->end != work->position))
        return EDUCE_OK;
    TRY(take_out(job, work, span, &item.arguments));
    debt kept = {.label = label, .kind = MARK_CLOSE, .first = span->first, .end = work->position};
    if (label_is_in(marks_of(work)->kept, label))
        TRY(push(job, work, kept, &item.arguments));
    return pass(job, work, item, 0, passed);
}

/* Digits without a width may end anywhere, since a digit may follow them. */
static educe_status read_amount(educe_job *job, chart *work, const span_mark *field,
                                chart_item item, bool *passed) {
    if (latest(work, item.arguments, field->label)->kind == MARK_COUNT)
        return EDUCE_OK;
    size_t from = byte_of(work, work->position), room = work->bytes.size - from;
    uint64_t number = 0;
    for (size_t size;
         (size = numeral_read(field->written, (uint8_t *)work->bytes.bytes + from, room, &number));
         room = size - 1) {
        debt owed = {.label = field->label, .kind = field->kind};
        chart_item next = item;
        if (!field_amount(field, number, &owed.first))
            continue;
        if (owed.first || field->kind == MARK_LENGTH)
            TRY(push(job, work, owed, &next.arguments));
        TRY(pass(job, work, next, size, passed));
    }
    return EDUCE_OK;
}

static educe_status read_after_span(educe_job *job, chart *work, const span_mark *field,
                                    chart_item item, bool *passed) {
    const debt *span = latest(work, item.arguments, field->label);
    if (span->kind != MARK_CLOSE)
        return EDUCE_OK;
    const uint8_t *bytes = (uint8_t *)work->bytes.bytes;
    const uint8_t *wanted = bytes + byte_of(work, span->first);
    size_t size = byte_of(work, span->end) - byte_of(work, span->first);
    uint8_t checksum[NUMERAL_ROOM];
    if (field->kind == MARK_CHECKSUM) {
        size = field_write_checksum(field, wanted, size, checksum);
        wanted = checksum;
    } else if (field->kind != MARK_SAME) {
        size = field->kind == MARK_PAD ? field_padding(field, size) : 0;
    }
    size_t from = byte_of(work, work->position);
    bool matches = size <= work->bytes.size - from;
    if (matches && field->kind == MARK_SAME)
        matches = span->end - span->first <= work->count - work->position &&
                  !memcmp(work->tokens + span->first, work->tokens + work->position,
                          (span->end - span->first) * sizeof *work->tokens);
    else if (matches && field->kind == MARK_CHECKSUM)
        matches = !memcmp(bytes + from, wanted, size);
    else
        for (size_t i = 0; i < size && matches && field->filler != ANY_FILLER; i++)
            matches = bytes[from + i] == field->filler;
    if (!matches)
        return EDUCE_OK;
    TRY(take_out(job, work, span, &item.arguments));
    return pass(job, work, item, size, passed);
}

educe_status chart_perform_mark(educe_job *job, chart *work, chart_item item) {
    const span_mark *mark = mark_of(marks_of(work), work->tables.steps.items[item.step].value);
    bool passed = false;
    if (mark->kind == MARK_OPEN)
        TRY(open_span(job, work, mark->label, item, &passed));
    else if (mark->kind == MARK_CLOSE)
        TRY(close_span(job, work, mark->label, item, &passed));
    else if (mark->kind <= MARK_COUNT)
        TRY(read_amount(job, work, mark, item, &passed));
    else
        TRY(read_after_span(job, work, mark, item, &passed));
    return work->expected && !passed ? VEC_PUSH(job, *work->expected, item.step) : EDUCE_OK;
}

void chart_drop_overruns(chart *work) {
    size_t kept = 0;
    for (size_t i = 0; i < work->shifted.count; i++)
        if (chart_limit(work, work->shifted.items[i]) > work->position)
            work->shifted.items[kept++] = work->shifted.items[i];
    work->shifted.count = kept;
}

void chart_run_payload(chart *work) {
    chart_item item = *work->arrived.items;
    const parse_step *step = &work->tables.steps.items[item.step];
    if (step->kind != STEP_CLASS || !step->loops || step[1].kind != STEP_MARK || step[1].optional)
        return;
    const span_mark *next = mark_of(marks_of(work), step[1].value);
    const debt *span = latest(work, item.arguments, next->label);
    if (next->kind != MARK_CLOSE || span->kind != MARK_OPEN || span->end == NO_LIMIT)
        return;
    grammar_class letters = grammar_class_of(work->tables.grammar, step->value);
    uint32_t position = work->position, end = chart_limit(work, item);
    if (letters.count == 1)
        while (position < end && work->tokens[position] - letters.ranges->first <=
                                     letters.ranges->last - letters.ranges->first)
            position++;
    while (position < end && grammar_class_has(letters, work->tokens[position]))
        position++;
    work->position = position;
}
