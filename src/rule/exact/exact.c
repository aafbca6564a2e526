/* Reads what a learner may see, runs it, and turns its hypothesis into a rule. */
#include "rule/exact/abridge.h"
#include "rule/exact/sample.h"
#include "rule/labels/labels.h"
#include "rule/logic/rule.h"
#include "rule/sequence/letters/checker.h"
#include "rule/sequence/reader.h"
#include "rule/sequence/values.h"

enum {
    CHUNK = 1 << 16,
    MOST_LABELS = 8000000 /* each takes about 100 bytes, and a search may take 850 MB */
};

typedef struct {
    educe_job *job;
    educe_data *data;
    sequence_tests *no_tests;
    sequence_reader *reader;
    size_t column;
    vec_u8 mended;
    label_set labels;
    vec_u64 order; /* the examples, by the rank of their first position */
    const educe_learn_index *index;
    vec_u64 kept; /* the ordinals of the word, if it was abridged */
    exact_sample sample;
    exact_hypothesis spanning; /* the errors on tuples that span records */
} session;

static void session_release(session *work) {
    sequence_reader_release(&work->reader);
    sequence_tests_release(&work->no_tests);
    free(work->mended.items);
    label_set_release(&work->labels);
    free(work->order.items);
    free(work->kept.items);
    exact_sample_release(&work->sample);
}

static bool reads_everything(const educe_exact_options *options) {
    return options->logic == EDUCE_LOGIC_FIRST_ORDER || options->logic == EDUCE_LOGIC_MSO;
}

static educe_status check_options(educe_job *job, const educe_data *data,
                                  const educe_exact_options *options) {
    if ((unsigned)options->logic > EDUCE_LOGIC_EXISTENTIAL)
        return job_fail(job, EDUCE_BAD_INPUT, "unknown logic");
    if (options->rank > EDUCE_EXACT_MAX_RANK || options->arity > EDUCE_EXACT_MAX_ARITY ||
        options->parameters > EDUCE_EXACT_MAX_PARAMETERS)
        return job_fail(job, EDUCE_LIMIT,
                        "the exact learners go up to rank %d, arity %d and %d parameters",
                        EDUCE_EXACT_MAX_RANK, EDUCE_EXACT_MAX_ARITY, EDUCE_EXACT_MAX_PARAMETERS);
    if (options->logic == EDUCE_LOGIC_EXISTENTIAL && options->arity > 1)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "existential formulas of tuples cannot be learned from the labelled "
                        "positions alone; use first-order logic, or fit a rule of your own");
    if (sequence_is_grouped(data) && reads_everything(options) && options->parameters)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "with quantifiers, grouped data can only be searched without parameters");
    return EDUCE_OK;
}

static educe_status choose_column(session *work, const char *name) {
    work->column = SEQUENCE_NO_COLUMN;
    bool rows = educe_data_get_unit(work->data) == EDUCE_UNIT_ROW;
    if (!name && !rows)
        return EDUCE_OK;
    if (!name && educe_data_column_count(work->data) != 1)
        return job_fail(work->job, EDUCE_BAD_INPUT,
                        "say which column holds the letters, with --column");
    work->column = 0;
    if (name)
        TRY(sequence_find_option_column(work->job, work->data, name, &work->column));
    work->sample.column = sequence_column_path(work->data, work->column);
    return EDUCE_OK;
}

static educe_status read_labels(session *work, const educe_labels *labels, unsigned arity) {
    label_request request = {.arity = arity, .ranges = true};
    TRY(labels_resolve(work->job, labels, work->data, request, &work->labels));
    if (work->labels.total > MOST_LABELS)
        return job_fail(work->job, EDUCE_LIMIT,
                        "%" PRIu64 " positions are labelled, and the exact search takes at most %d",
                        work->labels.total, MOST_LABELS);
    return label_set_expand(work->job, &work->labels);
}

static educe_status read_letter(session *work, uint64_t ordinal, uint32_t *letter) {
    educe_job *job = work->job;
    sequence_item item;
    TRY(sequence_read(job, work->reader, sequence_place_of(work->data, ordinal), &item));
    if (work->column != SEQUENCE_NO_COLUMN)
        TRY(sequence_read_cell(job, work->reader, work->column, &item.text));
    else
        TRY(sequence_read_plain(job, work->reader, &item.text));
    TRY(seq_normalise(job, educe_data_get_unit(work->data), &item.text, &work->mended));
    return intern(job, &work->sample.alphabet, item.text.bytes, item.text.size, letter);
}

/* Appends the starts of records among the ordinals [first, end), but stops after `most`. */
static educe_status find_record_starts(session *work, uint64_t first, uint64_t end, size_t most,
                                       vec_u64 *starts) {
    if (work->index && most == 1) {
        uint64_t start, next;
        TRY(learn_index_record(work->job, work->index, first - 1, &start, &next));
        return next < end ? VEC_PUSH(work->job, *starts, next) : EDUCE_OK;
    }
    for (; sequence_has_records(work->data) && first < end && starts->count < most;
         first += CHUNK) {
        size_t count = (size_t)MIN(end - first, CHUNK);
        sequence_span span;
        TRY(sequence_read_planes(work->job, work->reader, first, count, 0, 0, &span));
        for (size_t at = 0; (at = bits_next(span.starts, at, count)) < count; at++)
            TRY(VEC_PUSH(work->job, *starts, first + at));
    }
    return EDUCE_OK;
}

static educe_status abridge_word(session *work, const educe_exact_options *options,
                                 const vec_u64 *parameters) {
    educe_job *job = work->job;
    AUTO_FREE term_list letters = {0};
    AUTO_FREE vec_u64 points = {0};
    if (abridge_keeps_types(options))
        TRY(learn_index_alphabet(job, work->index, work->sample.column, &letters));
    if (!letters.count) {
        job_notice(job, "the index serves up to rank 2, or rank 1 with parameters, on up to 1,024 "
                        "different letters; so all of the data is read");
        return EDUCE_OK;
    }
    TRY(VEC_APPEND(job, points, work->labels.ordinals.items, work->labels.ordinals.count));
    TRY(VEC_APPEND(job, points, parameters->items, parameters->count));
    vec_u64_sort_unique(&points);
    return abridge(job, work->index, &letters, &points, &work->kept, &work->sample.record_starts);
}

static educe_status read_word(session *work) {
    educe_job *job = work->job;
    exact_sample *sample = &work->sample;
    const vec_u64 *kept = &work->kept;
    uint64_t length = kept->count ? kept->count : sequence_count(work->data);
    if (length > EDUCE_EXACT_MAX_POSITIONS)
        return job_fail(job, EDUCE_LIMIT,
                        "with quantifiers, the exact search takes at most %d positions",
                        EDUCE_EXACT_MAX_POSITIONS);
    TRY(VEC_RESIZE(job, sample->word, length));
    for (uint64_t at = 0; at < length; at++) {
        uint32_t letter;
        TRY(read_letter(work, kept->count ? kept->items[at] : at, &letter));
        if (letter == EXACT_MAX_LETTERS)
            return job_fail(job, EDUCE_LIMIT,
                            "the data has more than %d different letters; the exact search takes "
                            "each position's whole text as its letter, so try a smaller --unit",
                            EXACT_MAX_LETTERS);
        sample->word.items[at] = (uint16_t)letter;
        if (at % CHUNK == 0)
            TRY(job_progress(job, "reading", at, length));
    }
    if (!kept->count) {
        TRY(VEC_PUSH(job, sample->record_starts, 0));
        TRY(find_record_starts(work, 1, length, SIZE_MAX, &sample->record_starts));
    }
    return VEC_PUSH(job, sample->record_starts, length);
}

static educe_status add_example(session *work, size_t example, bool by_rank) {
    exact_sample *sample = &work->sample;
    const uint64_t *ordinals = work->labels.ordinals.items + example * sample->arity;
    bool yes = work->labels.marks.items[example].category == LABEL_YES;
    double weight = label_weight(&work->labels, example);
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (size_t i = 0; i < sample->arity; i++) {
        lowest = MIN(lowest, ordinals[i]);
        highest = MAX(highest, ordinals[i]);
    }
    AUTO_FREE vec_u64 starts = {0};
    TRY(find_record_starts(work, lowest + 1, highest + 1, 1, &starts));
    if (starts.count) {
        work->spanning.errors += yes;
        work->spanning.error_weight += yes ? weight : 0;
        return EDUCE_OK;
    }
    for (size_t i = 0; i < sample->arity; i++) {
        uint32_t letter;
        TRY(read_letter(work, ordinals[i], &letter));
        TRY(VEC_PUSH(work->job, sample->letters, letter));
        TRY(VEC_PUSH(work->job, sample->positions,
                     by_rank            ? sequence_rank_of(work->data, ordinals[i])
                     : work->kept.count ? exact_points_before(&work->kept, ordinals[i])
                                        : ordinals[i]));
    }
    sample->count++;
    return VEC_PUSH(work->job, sample->weights, yes ? weight : -weight);
}

static educe_status read_sample(session *work, bool everything) {
    const label_set *labels = &work->labels;
    work->sample.arity = labels->arity;
    if (everything)
        TRY(read_word(work));
    /* Pairs of a key and an example, which sort by the key. */
    for (size_t example = 0; example < labels->count; example++) {
        uint64_t ordinal = labels->ordinals.items[example * labels->arity];
        uint64_t pair[] = {sequence_rank_of(work->data, ordinal), example};
        TRY(VEC_APPEND(work->job, work->order, pair, 2));
    }
    if (sequence_is_grouped(work->data))
        qsort(work->order.items, labels->count, 2 * sizeof(uint64_t), compare_u64);
    for (size_t i = 0; i < labels->count; i++) {
        TRY(add_example(work, work->order.items[2 * i + 1], !everything));
        TRY(job_check(work->job));
    }
    return EDUCE_OK;
}

static educe_status make_rule(session *work, const exact_hypothesis *found, educe_rule **out) {
    educe_job *job = work->job;
    AUTO_FREE text_buffer text = {0};
    AUTO(rule_release) educe_rule *rule = NULL;
    TRY(rule_print(job, &text, found->body, work->sample.arity, found->parameter_count));
    TRY(educe_rule_parse(job, text.bytes, text.size, NULL, &rule));
    for (size_t i = 0; i < found->parameter_count; i++) {
        text.size = 0;
        uint64_t rank = found->parameters[i];
        rank = work->kept.count ? work->kept.items[rank] : rank;
        TRY(sequence_format_position(job, work->reader, sequence_ordinal_at_rank(work->data, rank),
                                     &text));
        TRY(text_finish(job, &text));
        TRY(educe_rule_set_parameter(job, rule, i, text.bytes));
    }
    TRY(educe_rule_remember(job, rule, work->data));
    *out = TAKE(rule);
    return EDUCE_OK;
}

static educe_status learn(session *work, const educe_exact_options *options, formula_store *store,
                          exact_hypothesis *found) {
    const exact_sample *sample = &work->sample;
    if (reads_everything(options))
        return work->spanning.errors ? EDUCE_OK
                                     : exact_learn_by_types(store, sample, options, found);
    return sample->arity == 1 ? exact_learn_intervals(store, sample, options->parameters, found)
                              : exact_learn_tuples(store, sample, options->parameters, found);
}

/* A formula may speak of the stretch between two parameters, which an abridged word keeps only once
 * they are among its points. */
static educe_status describe_exactly(session *work, const educe_exact_options *options,
                                     formula_store *store, exact_hypothesis *found) {
    AUTO_FREE vec_u64 ordinals = {0};
    for (size_t i = 0; i < found->parameter_count; i++)
        TRY(VEC_PUSH(work->job, ordinals, work->kept.items[found->parameters[i]]));
    exact_sample_release(&work->sample);
    work->sample = (exact_sample){.column = work->sample.column};
    work->spanning = (exact_hypothesis){0};
    work->kept.count = work->order.count = 0;
    TRY(abridge_word(work, options, &ordinals));
    TRY(read_sample(work, true));
    for (size_t i = 0; i < found->parameter_count; i++)
        found->parameters[i] = exact_points_before(&work->kept, ordinals.items[i]);
    return exact_describe_again(store, &work->sample, found);
}

educe_status educe_rule_exact(educe_job *job, educe_data *data, const educe_labels *labels,
                              const educe_exact_options *options, educe_exact_result *out) {
    educe_exact_options settings = options ? *options : (educe_exact_options){0};
    settings.arity = MAX(settings.arity, 1);
    TRY(check_options(job, data, &settings));
    AUTO(session_release) session work = {.job = job, .data = data, .index = settings.index};
    if (settings.index)
        TRY(learn_index_check(job, settings.index, data));
    TRY(choose_column(&work, settings.column));
    TRY(read_labels(&work, labels, settings.arity));
    if (settings.index && reads_everything(&settings))
        TRY(abridge_word(&work, &settings, &(vec_u64){0}));
    if (!work.index || (reads_everything(&settings) && !work.kept.count))
        TRY(sequence_tests_new(job, data, NULL, 0, &work.no_tests));
    TRY(sequence_reader_new(job, data, work.no_tests, &work.reader));
    TRY(read_sample(&work, reads_everything(&settings)));

    AUTO(formula_store_release) formula_store store = {.job = job};
    exact_hypothesis found = {0};
    TRY(learn(&work, &settings, &store, &found));
    if (found.body && work.kept.count && found.parameter_count > 1)
        TRY(describe_exactly(&work, &settings, &store, &found));
    TRY(formula_check(&store));
    educe_exact_result result = {.labels = work.labels.count};
    if (found.body) {
        TRY(make_rule(&work, &found, &result.rule));
        result.rank = found.rank;
        result.errors = found.errors + work.spanning.errors;
        result.error_weight = found.error_weight + work.spanning.error_weight;
    }
    *out = result;
    return EDUCE_OK;
}
