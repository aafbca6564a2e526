/* Positions are resolved as they are read, so that a million labels need no second form. */
#include "rule/labels/collect.h"

#include "base/bits.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

educe_status label_collector_init(educe_job *job, const educe_labels *labels, educe_data *data,
                                  label_request request, label_set *set,
                                  label_collector *collector) {
    if (!request.arity || request.arity > LABEL_MAX_ARITY)
        return job_fail(job, EDUCE_BAD_INPUT, "a rule needs an instance variable to have labels");
    TRY(sequence_prepare(job, data));
    if (!sequence_count(data))
        return job_fail(job, EDUCE_BAD_INPUT, "the data is empty");
    *collector = (label_collector){
        .job = job, .labels = labels, .data = data, .request = request, .set = set, .weight = 1};
    set->arity = request.arity;
    return sequence_reader_new(job, data, NULL, &collector->reader);
}

void label_collector_release(label_collector *collector) {
    sequence_reader_release(&collector->reader);
    free(collector->first_uses.items);
    label_row_release(&collector->row);
    interner_release(&collector->keys);
    free(collector->key_starts.items);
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

/* For a tuple, the ordinals before the last were just added. */
static educe_status add_example(label_collector *collector, uint64_t first, uint64_t length) {
    if (!(collector->weight > 0 && isfinite(collector->weight)))
        return labels_fail(collector, "a weight must be a number above 0");
    return label_set_push(collector->job, collector->set,
                          (label_range){first, length, collector->mark, collector->weight});
}

static educe_status add_range(label_collector *collector, uint64_t first, uint64_t length) {
    if (collector->request.arity != 1)
        return labels_fail(collector, "this labels single positions, but the rule picks %zu",
                           collector->request.arity);
    return add_example(collector, first, length);
}

educe_status labels_add_ordinal(label_collector *collector, uint64_t ordinal) {
    return add_range(collector, ordinal, 1);
}

/* A range of bases lies in one record, which the reverse strand turns round as a whole. */
static educe_status add_places(label_collector *collector, uint64_t begin, uint64_t end) {
    const educe_data *data = collector->data;
    if (begin < end &&
        (!sequence_is_rearranged(data) || educe_data_get_unit(data) == EDUCE_UNIT_BASE)) {
        uint64_t first = sequence_ordinal_at_place(data, begin);
        return add_range(collector, MIN(first, sequence_ordinal_at_place(data, end - 1)),
                         end - begin);
    }
    for (uint64_t place = begin; place < end;) {
        uint64_t first = sequence_ordinal_at_place(data, place), length = 1;
        while (++place < end && sequence_ordinal_at_place(data, place) == first + length)
            length++;
        TRY(add_range(collector, first, length));
        TRY(job_check(collector->job));
    }
    return EDUCE_OK;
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
    return add_places(collector, begin, end);
}

/* 2.000 is 2 from a data frame, and 2000 from many a spreadsheet. */
static educe_status check_point(label_collector *collector, sequence_text written,
                                label_span span) {
    uint64_t ordinal, *number = span.is_range ? &span.high : &span.low;
    if (written.size < 4 || memcmp(written.bytes + written.size - 4, ".000", 4) != 0 ||
        *number > 999)
        return EDUCE_OK;
    *number *= 1000;
    educe_status status =
        sequence_resolve(collector->job, collector->reader, span.prefix, *number, &ordinal);
    if (status != EDUCE_OK)
        return status == EDUCE_BAD_INPUT ? EDUCE_OK : status;
    return labels_fail(collector,
                       "'%.*s' may have a decimal or a thousands point; write it without",
                       SEQ_EXCERPT(written));
}

educe_status labels_add_written(label_collector *collector, const sequence_text *positions) {
    for (size_t i = 0;; i++) {
        label_span span;
        if (!label_parse_span(positions[i], &span))
            return labels_fail(collector, "'%.*s' is not a position, such as 17, chr1:17 or 10-20",
                               SEQ_EXCERPT(positions[i]));
        TRY(check_point(collector, positions[i], span));
        if (collector->request.arity == 1)
            return labels_add_span(collector, &span);
        if (span.is_range)
            return labels_fail(collector, "a tuple cannot hold a range");
        uint64_t ordinal;
        TRY(resolve(collector, &span, &ordinal));
        if (i + 1 == collector->request.arity)
            return add_example(collector, ordinal, 1);
        TRY(VEC_PUSH(collector->job, collector->set->ordinals, ordinal));
    }
}

static educe_status add_group(label_collector *collector, uint64_t first, text_buffer *key) {
    educe_job *job = collector->job;
    sequence_item item;
    uint32_t number;
    key->size = 0;
    TRY(sequence_read(job, collector->reader, sequence_place_of(collector->data, first), &item));
    TRY(sequence_read_group_key(job, collector->reader, key));
    TRY(intern(job, &collector->keys, key->bytes, key->size, &number));
    return number == collector->key_starts.count ? VEC_PUSH(job, collector->key_starts, first)
                                                 : EDUCE_OK;
}

static educe_status list_groups(label_collector *collector) {
    enum {
        CHUNK = 1 << 14
    };
    if (collector->key_starts.count)
        return EDUCE_OK;
    educe_job *job = collector->job;
    AUTO(sequence_tests_release) sequence_tests *tests = NULL;
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    AUTO_FREE text_buffer key = {0};
    TRY(sequence_tests_new(job, collector->data, NULL, 0, &tests));
    TRY(sequence_reader_new(job, collector->data, tests, &reader));
    uint64_t total = sequence_count(collector->data);
    for (uint64_t first = 0; first < total; first += CHUNK) {
        size_t count = (size_t)MIN(CHUNK, total - first);
        sequence_span span;
        TRY(job_progress(job, "reading the keys", first, total));
        TRY(sequence_read_planes(job, reader, first, count, 0, 0, &span));
        for (size_t at = 0; (at = bits_next(span.starts, at, count)) < count; at++)
            TRY(add_group(collector, first + at, &key));
    }
    return EDUCE_OK;
}

educe_status labels_is_key(label_collector *collector, sequence_text key, bool *is_key) {
    TRY(list_groups(collector));
    *is_key = intern_find(&collector->keys, key.bytes, key.size) != INTERN_NONE;
    return EDUCE_OK;
}

educe_status labels_add_key(label_collector *collector, sequence_text key) {
    TRY(list_groups(collector));
    uint32_t group = intern_find(&collector->keys, key.bytes, key.size);
    if (group == INTERN_NONE)
        return labels_fail(collector, "no group has the key '%.*s'; the first has '%.80s'",
                           SEQ_EXCERPT(key), (const char *)collector->keys.keys.items->bytes);
    return labels_add_ordinal(collector, collector->key_starts.items[group]);
}
