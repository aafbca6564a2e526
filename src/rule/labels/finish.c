/* From examples in the order in which they were written to a label_set. */
#include "rule/labels/sources.h"

#include "base/map.h"

#include <inttypes.h>

static sequence_text word_of(const label_set *set, size_t category) {
    const interned *word = &set->class_names.keys.items[category];
    return (sequence_text){word->bytes, word->size};
}

/* One or two strange words among yeses and noes are slips, unless the classes are numbered. */
static bool looks_like_a_slip(const label_set *set) {
    size_t counts[3] = {0}, words = set->class_names.keys.count, numbers = 0;
    for (size_t i = 0; i < words; i++) {
        uint64_t number;
        counts[label_answer_of(word_of(set, i))]++;
        numbers += label_parse_whole(word_of(set, i), &number);
    }
    return counts[ANSWER_YES] && counts[ANSWER_NO] && counts[ANSWER_OTHER] <= 2 && numbers < words;
}

static educe_status settle_classes(label_collector *collector) {
    label_set *set = collector->set;
    uint16_t answers[EDUCE_MAX_CLASSES];
    for (size_t i = 0; i < set->class_names.keys.count; i++) {
        label_answer answer = label_answer_of(word_of(set, i));
        answers[i] = answer == ANSWER_YES ? LABEL_YES : LABEL_NO;
        if (answer != ANSWER_OTHER)
            continue;
        if (collector->request.named_classes && !looks_like_a_slip(set))
            return EDUCE_OK;
        collector->mark = collector->first_uses.items[i];
        return labels_fail(collector,
                           "'%.*s' is not a label: write 1 or 0, yes or no, true or "
                           "false, + or -",
                           SEQ_EXCERPT(word_of(set, i)));
    }
    for (size_t i = 0; i < set->count; i++)
        set->marks.items[i].category = answers[set->marks.items[i].category];
    interner_release(&set->class_names);
    set->class_names = (interner){0};
    return EDUCE_OK;
}

static int compare_examples(const label_set *set, size_t a, size_t b) {
    const uint64_t *first = set->ordinals.items + a * set->arity;
    const uint64_t *second = set->ordinals.items + b * set->arity;
    for (size_t i = 0; i < set->arity; i++)
        if (first[i] != second[i])
            return COMPARE(first[i], second[i]);
    return 0;
}

typedef struct {
    uint64_t key;
    uint32_t example;
} __attribute__((packed)) sort_entry;

/* A stable radix sort, which may exchange the two arrays. */
static educe_status sort_by_key(educe_job *job, sort_entry **entries, sort_entry **spare,
                                size_t count) {
    enum {
        DIGIT = 11,
        VALUES = 1 << DIGIT
    };
    uint64_t used = 0;
    for (size_t i = 0; i < count; i++)
        used |= (*entries)[i].key;
    for (unsigned shift = 0; shift < 64 && used >> shift; shift += DIGIT) {
        sort_entry *from = *entries, *to = *spare;
        uint32_t starts[VALUES + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(from[i].key >> shift) % VALUES + 1]++;
        for (size_t value = 1; value < VALUES; value++)
            starts[value] += starts[value - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[(from[i].key >> shift) % VALUES]++] = from[i];
        *entries = to;
        *spare = from;
        TRY(job_check(job));
    }
    return EDUCE_OK;
}

/* Rearranges an array of `size`-byte items, by way of `spare`. */
static inline void permute(void *items, size_t size, const sort_entry *order, size_t count,
                           void *spare) {
    for (size_t i = 0; i < count; i++)
        memcpy((char *)spare + i * size, (char *)items + order[i].example * size, size);
    memcpy(items, spare, count * size);
}

static educe_status sort_examples(educe_job *job, label_set *set) {
    size_t sorted = 1;
    while (sorted < set->count && compare_examples(set, sorted - 1, sorted) <= 0)
        sorted++;
    if (sorted >= set->count)
        return EDUCE_OK;

    AUTO_FREE sort_entry *order = NULL, *spare = NULL;
    TRY(ALLOCATE(job, order, set->count * set->arity));
    TRY(ALLOCATE(job, spare, set->count * set->arity));
    for (size_t i = 0; i < set->count; i++)
        order[i].example = (uint32_t)i;
    for (size_t part = set->arity; part--;) {
        for (size_t i = 0; i < set->count; i++)
            order[i].key = set->ordinals.items[order[i].example * set->arity + part];
        TRY(sort_by_key(job, &order, &spare, set->count));
    }
    permute(set->ordinals.items, set->arity * sizeof(uint64_t), order, set->count, spare);
    permute(set->marks.items, sizeof(label_mark), order, set->count, spare);
    if (set->weights.count)
        permute(set->weights.items, sizeof(double), order, set->count, spare);
    if (set->lengths.count)
        permute(set->lengths.items, sizeof(uint64_t), order, set->count, spare);
    return EDUCE_OK;
}

static educe_status report_contradiction(label_collector *collector, size_t earlier, size_t later) {
    const label_set *set = collector->set;
    AUTO_FREE text_buffer where = {0};
    for (size_t i = 0; i < set->arity; i++) {
        text_add_string(&where, i ? ", " : "");
        TRY(sequence_format_position(collector->job, collector->reader,
                                     set->ordinals.items[later * set->arity + i], &where));
    }
    label_mark first = set->marks.items[earlier], second = set->marks.items[later];
    bool in_order = map_pair(first.source, first.line) <= map_pair(second.source, second.line);
    collector->mark = in_order ? second : first;
    first = in_order ? first : second;
    text_format(&where, " contradicts line %" PRIu32, first.line);
    if (first.source != collector->mark.source)
        text_format(&where, " of %s", labels_source_name(collector->labels, first.source));
    TRY(text_finish(collector->job, &where));
    return labels_fail(collector, "this label of %s", where.bytes);
}

static void move_example(label_set *set, size_t to, size_t from) {
    memcpy(set->ordinals.items + to * set->arity, set->ordinals.items + from * set->arity,
           set->arity * sizeof(uint64_t));
    set->marks.items[to] = set->marks.items[from];
    if (set->weights.count)
        set->weights.items[to] = set->weights.items[from];
}

/* A repeated label keeps its first line and its greatest weight. */
static educe_status drop_repeats(label_collector *collector) {
    label_set *set = collector->set;
    size_t last = 0;
    for (size_t i = 1; i < set->count; i++) {
        if (compare_examples(set, last, i) != 0) {
            if (++last != i)
                move_example(set, last, i);
        } else if (set->marks.items[last].category != set->marks.items[i].category) {
            return report_contradiction(collector, last, i);
        } else if (set->weights.count) {
            set->weights.items[last] = MAX(set->weights.items[last], set->weights.items[i]);
        }
    }
    label_set_truncate(set, last + 1);
    return EDUCE_OK;
}

/* All the ranges that reach a point have one class, so the one that reaches furthest speaks for
 * them. */
static educe_status resolve_overlaps(label_collector *collector) {
    label_set *set = collector->set;
    bool overlap = false;
    for (size_t i = 1, furthest = 0; i < set->count; i++) {
        uint64_t reach = set->ordinals.items[furthest] + label_length(set, furthest);
        overlap |= set->ordinals.items[i] < reach;
        if (set->ordinals.items[i] < reach &&
            set->marks.items[i].category != set->marks.items[furthest].category)
            return report_contradiction(collector, furthest, i);
        if (set->ordinals.items[i] + label_length(set, i) > reach)
            furthest = i;
    }
    return overlap ? label_set_separate(collector->job, set) : EDUCE_OK;
}

static educe_status label_the_rest(label_collector *collector) {
    educe_job *job = collector->job;
    label_set *set = collector->set;
    if (set->arity != 1)
        return job_fail(job, EDUCE_BAD_INPUT, "the rest can be no only for single positions");
    uint32_t no = LABEL_NO;
    if (set->class_names.keys.count)
        TRY(intern(job, &set->class_names, "no", 2, &no));
    return label_set_fill(job, set, sequence_count(collector->data), (uint16_t)no);
}

educe_status labels_finish(label_collector *collector) {
    label_set *set = collector->set;
    if (!set->count) {
        collector->mark.line = 0;
        return collector->request.may_be_empty ? EDUCE_OK
                                               : labels_fail(collector, "there are no labels");
    }
    TRY(settle_classes(collector));
    TRY(sort_examples(collector->job, set));
    TRY(set->lengths.count ? resolve_overlaps(collector) : drop_repeats(collector));
    if (collector->labels->rest_no)
        TRY(label_the_rest(collector));
    return collector->request.ranges ? EDUCE_OK : label_set_expand(collector->job, set);
}
