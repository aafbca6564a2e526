#include "rule/sequence/data/marks.h"

enum {
    COMPUTED_STEP = 512
};

uint64_t seq_marks_count(const seq_marks *marks) {
    if (marks->computed)
        return (marks->end.offset + COMPUTED_STEP - 1) / COMPUTED_STEP;
    return (marks->stored.size + marks->recorded.size) / sizeof(seq_mark);
}

educe_status seq_marks_get(educe_job *job, const seq_marks *marks, uint64_t index, seq_mark *mark) {
    uint64_t offset = index * sizeof *mark;
    if (index >= seq_marks_count(marks)) {
        *mark = marks->end;
    } else if (marks->computed) {
        *mark = (seq_mark){.offset = index * COMPUTED_STEP, .place = index * COMPUTED_STEP};
    } else if (offset < marks->stored.size) {
        const seq_mark *stored;
        TRY(region_get(job, &marks->stored, offset, sizeof *stored, &stored));
        *mark = *stored;
    } else {
        return seq_backlog_read(job, &marks->recorded, offset - marks->stored.size, mark,
                                sizeof *mark);
    }
    return EDUCE_OK;
}

/* Keys grow about evenly, so interpolation touches few pages of a map. Every third step bisects,
 * which bounds the worst case. */
educe_status seq_marks_find(educe_job *job, const seq_marks *marks, seq_mark_key key,
                            uint64_t value, uint64_t *index) {
    uint64_t low = 0, high = seq_marks_count(marks);
    if (marks->computed) {
        *index = MIN(value / COMPUTED_STEP, MAX(high, 1) - 1);
        return EDUCE_OK;
    }
    uint64_t low_value = 0, high_value = seq_mark_value(&marks->end, key);
    for (unsigned step = 1; low + 1 < high; step++) {
        double share = 0.5;
        if (step % 3 && low_value <= value && value < high_value)
            share = (double)(value - low_value) / (double)(high_value - low_value);
        uint64_t middle = low + (uint64_t)(share * (double)(high - low));
        middle = MIN(MAX(middle, low + 1), high - 1);
        seq_mark mark;
        TRY(seq_marks_get(job, marks, middle, &mark));
        bool below = seq_mark_value(&mark, key) <= value;
        *(below ? &low : &high) = middle;
        *(below ? &low_value : &high_value) = seq_mark_value(&mark, key);
    }
    *index = low;
    return EDUCE_OK;
}

void seq_marks_release(seq_marks *marks) {
    seq_backlog_release(&marks->recorded);
    *marks = (seq_marks){.computed = marks->computed};
}
