/* The result of learning as one JSON object. Jansson passes on the NULL of a failed allocation, so
 * only the whole is checked. */
#include "grammar/learn/result.h"

#include <jansson.h>

enum {
    DIGITS = 9 /* the milliseconds of a long run, without the noise of a binary fraction */
};

/* Jansson takes only UTF-8, and a sample or a file's name may be any bytes. */
static json_t *string_of(educe_encoding encoding, const char *bytes, size_t size) {
    AUTO_FREE text_buffer quoted = {0};
    educe_write_json_string(text_writer(&quoted), encoding, bytes, size);
    return quoted.failed
               ? NULL
               : json_loadb(quoted.bytes, quoted.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

static json_t *text_or_null(const char *text) {
    return text && *text ? string_of(EDUCE_ENCODING_TEXT, text, strlen(text)) : json_null();
}

static json_t *count_of(uint64_t count) {
    return json_integer((json_int_t)count);
}

static json_t *share_or_null(uint64_t accepted, uint64_t trials) {
    return trials ? json_real((double)accepted / (double)trials) : json_null();
}

static void append(json_t **array, json_t *item) {
    if (json_array_append_new(*array, item) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

static json_t *unexplained_of(const educe_grammar_result *result) {
    json_t *places = json_array();
    for (size_t i = 0; result->unexplained_places && i < result->unexplained; i++)
        append(&places, text_or_null(result->unexplained_places[i]));
    return places;
}

static json_t *history_of(const educe_grammar_result *result) {
    json_t *steps = json_array();
    for (size_t i = 0; i < result->history_count; i++) {
        const educe_learning_step *step = &result->history[i];
        json_t *precision = step->precision < 0 ? json_null() : json_real(step->precision);
        append(&steps,
               json_pack("{so so so sf so}", "queries", count_of(step->queries), "samples_covered",
                         count_of(step->samples_covered), "rules", count_of(step->rules), "seconds",
                         step->seconds, "precision", precision));
    }
    return steps;
}

/* NULL without memory. */
static json_t *object_of(const educe_grammar_result *result, const educe_grammar_summary *summary) {
    static const char *const ends[] = {"finished",      "out of queries", "out of time",
                                       "out of memory", "interrupted",    "outside class"};
    static const char *const equivalences[] = {"unchecked", "sound", "bounded", "exact"};
    const struct {
        const char *name;
        json_t *value;
    } fields[] = {
        {"finished", json_boolean(result->end == EDUCE_LEARNING_FINISHED)},
        {"failed", json_boolean(result->failed)},
        {"end", json_string(ends[result->end])},
        {"reason", text_or_null(result->reason)},
        {"learner", text_or_null(result->learner)},
        {"formalism", text_or_null(result->formalism)},
        {"nonterminals", count_of(summary->nonterminals)},
        {"rules", count_of(summary->rules)},
        {"samples", count_of(result->samples)},
        {"samples_covered", count_of(result->samples_covered)},
        {"samples_left_out", count_of(result->samples_left_out)},
        {"unexplained", count_of(result->unexplained)},
        {"unexplained_samples", unexplained_of(result)},
        {"missed", result->missed
                       ? string_of(result_encoding(result), result->missed, result->missed_size)
                       : json_null()},
        {"queries", count_of(result->queries)},
        {"crashes", count_of(result->crashes)},
        {"timeouts", count_of(result->timeouts)},
        {"probe_queries", count_of(result->probe_queries)},
        {"check_queries", count_of(result->check_queries)},
        {"equivalence_queries", count_of(result->equivalence_queries)},
        {"equivalence", json_string(equivalences[result->equivalence])},
        {"checked_length", count_of(result->checked_length)},
        {"precision_trials", count_of(result->precision_trials)},
        {"precision", share_or_null(result->precision_accepted, result->precision_trials)},
        {"recall_trials", count_of(result->recall_trials)},
        {"recall", share_or_null(result->recall_accepted, result->recall_trials)},
        {"seconds", json_real(result->seconds)},
        {"oracle_seconds", json_real(result->oracle_seconds)},
        {"history", history_of(result)},
    };
    json_t *object = json_object();
    bool is_whole = true;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        is_whole &= json_object_set_new(object, fields[i].name, fields[i].value) == 0;
    if (is_whole)
        return object;
    json_decref(object);
    return NULL;
}

static int add_dumped(const char *bytes, size_t size, void *text) {
    text_add(text, bytes, size);
    return 0;
}

educe_status educe_grammar_result_json(educe_job *job, const educe_grammar_result *result,
                                       educe_writer writer) {
    educe_grammar_summary summary = {0};
    if (result->grammar)
        TRY(educe_grammar_summarise(job, result->grammar, &summary));
    json_auto_t *object = object_of(result, &summary);
    if (!result->grammar) {
        json_object_del(object, "nonterminals");
        json_object_del(object, "rules");
    }
    AUTO_FREE text_buffer json = {0};
    if (json_dump_callback(object, add_dumped, &json, JSON_REAL_PRECISION(DIGITS)) != 0)
        json.failed = true;
    text_add_char(&json, '\n');
    TRY(text_finish(job, &json));
    return job_write(job, writer, json.bytes, json.size);
}
