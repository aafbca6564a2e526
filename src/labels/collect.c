/* Positions are resolved as they are read, so that a million labels need no second form. */
#include "labels/collect.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void label_collector_release(label_collector *collector) {
    sequence_reader_release(&collector->reader);
    free(collector->first_uses.items);
}

educe_status labels_fail(label_collector *collector, const char *format, ...) {
    char message[sizeof collector->job->error.message];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    return job_fail_at(collector->job, EDUCE_BAD_INPUT,
                       labels_source_name(collector->labels, collector->mark.source),
                       collector->mark.line, 0, "%s", message);
}

/* The data's complaint about a position gets the label's line. */
static educe_status blame_line(label_collector *collector, educe_status status) {
    if (status != EDUCE_BAD_INPUT)
        return status;
    return labels_fail(collector, "%s", collector->job->error.message);
}

educe_status labels_set_class(label_collector *collector, sequence_text word) {
    uint16_t *known = word.size == 1 ? &collector->one_byte_words[(uint8_t)*word.bytes] : NULL;
    if (known && *known) {
        collector->mark.category = *known - 1;
        return EDUCE_OK;
    }
    uint32_t number;
    TRY(intern(collector->job, &collector->set->class_names, word.bytes, word.size, &number));
    if (number >= EDUCE_MAX_CLASSES)
        return labels_fail(collector, "the labels name more than %d classes", EDUCE_MAX_CLASSES);
    collector->mark.category = (uint16_t)number;
    if (number == collector->first_uses.count)
        TRY(VEC_PUSH(collector->job, collector->first_uses, collector->mark));
    if (known)
        *known = (uint16_t)(number + 1);
    return EDUCE_OK;
}

static educe_status check_room(label_collector *collector, uint64_t added) {
    if (added <= EDUCE_MAX_LABELS - collector->set->count)
        return EDUCE_OK;
    return job_fail_at(
        collector->job, EDUCE_LIMIT, labels_source_name(collector->labels, collector->mark.source),
        collector->mark.line, 0, "more than %d positions are labelled", EDUCE_MAX_LABELS);
}

/* Completes the example whose ordinals were just added. */
static educe_status add_mark(label_collector *collector) {
    label_set *set = collector->set;
    TRY(check_room(collector, 1));
    if (collector->weight != 1 || set->weights.count) {
        if (!(collector->weight > 0 && isfinite(collector->weight)))
            return labels_fail(collector, "a weight must be a number above 0");
        while (set->weights.count < set->count)
            TRY(VEC_PUSH(collector->job, set->weights, 1));
        TRY(VEC_PUSH(collector->job, set->weights, collector->weight));
    }
    TRY(VEC_PUSH(collector->job, set->marks, collector->mark));
    return ++set->count % 65536 ? EDUCE_OK : job_check(collector->job);
}

educe_status labels_add_ordinal(label_collector *collector, uint64_t ordinal) {
    if (collector->request.arity != 1)
        return labels_fail(collector, "this labels single positions, but the rule picks %zu",
                           collector->request.arity);
    TRY(VEC_PUSH(collector->job, collector->set->ordinals, ordinal));
    return add_mark(collector);
}

static educe_status resolve(label_collector *collector, const label_span *span, uint64_t *ordinal) {
    return blame_line(collector, sequence_resolve(collector->job, collector->reader, span->prefix,
                                                  span->low, ordinal));
}

educe_status labels_add_span(label_collector *collector, const label_span *span) {
    uint64_t begin, end;
    if (!span->is_range) {
        TRY(resolve(collector, span, &begin));
        return labels_add_ordinal(collector, begin);
    }
    if (span->high < span->low)
        return labels_fail(collector, "the range ends before it starts");
    TRY(blame_line(collector,
                   sequence_resolve_range(collector->job, collector->reader, span->prefix,
                                          span->low, span->high, &begin, &end)));
    TRY(check_room(collector, end - begin));
    for (uint64_t place = begin; place < end; place++)
        TRY(labels_add_ordinal(collector, sequence_ordinal_at_place(collector->data, place)));
    return EDUCE_OK;
}

educe_status labels_add_written(label_collector *collector, const sequence_text *positions) {
    for (size_t i = 0; i < collector->request.arity; i++) {
        label_span span;
        if (!label_parse_span(positions[i], &span))
            return labels_fail(collector, "'%.*s' is not a position, such as 17, chr1:17 or 10-20",
                               SEQ_EXCERPT(positions[i]));
        if (collector->request.arity == 1)
            return labels_add_span(collector, &span);
        if (span.is_range)
            return labels_fail(collector, "a tuple cannot hold a range");
        uint64_t ordinal;
        TRY(resolve(collector, &span, &ordinal));
        TRY(VEC_PUSH(collector->job, collector->set->ordinals, ordinal));
    }
    return add_mark(collector);
}
