#include "grammar/learn/result.h"

#include <inttypes.h>

enum {
    PLACES_SHOWN = 3,
    MISSED_BYTES_SHOWN = 300
};

void educe_grammar_result_free(educe_grammar_result *result) {
    if (!result)
        return;
    educe_grammar_free(result->grammar);
    free(result->learner);
    free(result->formalism);
    free(result->history);
    for (size_t i = 0; result->unexplained_places && i < result->unexplained; i++)
        free(result->unexplained_places[i]);
    free(result->unexplained_places);
    free(result->missed);
    free(result);
}

static void add_count(text_buffer *text, uint64_t count, const char *one, const char *many) {
    text_format(text, "%" PRIu64 " %s", count, count == 1 ? one : many);
}

static void describe_checks(const educe_grammar_result *result, text_buffer *text) {
    if (result->equivalence == EDUCE_EQUIVALENCE_EXACT)
        text_add_string(text, "Its language is exactly the teacher's.\n");
    else if (result->equivalence == EDUCE_EQUIVALENCE_BOUNDED)
        text_format(text,
                    "It agrees with the teacher on all strings up to length %" PRIu64
                    "; beyond that, equality is not proved.\n",
                    result->checked_length);
    else if (result->equivalence == EDUCE_EQUIVALENCE_SOUND)
        text_format(text,
                    "The oracle accepts all its strings up to length %" PRIu64
                    "; longer ones, and whether it lacks any, are not proved.\n",
                    result->checked_length);
    else if (!result->precision_trials)
        text_add_string(text, "Its own strings were not checked, so more samples may change it.\n");
    if (result->recall_trials)
        text_format(text,
                    "Recall: it accepted %" PRIu64 " of %" PRIu64
                    " samples before it learned from them.\n",
                    result->recall_accepted, result->recall_trials);
    if (result->precision_trials)
        text_format(text,
                    "Precision: the oracle accepts %" PRIu64 " of %" PRIu64 " of its strings.\n",
                    result->precision_accepted, result->precision_trials);
}

static educe_encoding encoding_of(const educe_grammar_result *result) {
    return result->grammar ? educe_grammar_encoding(result->grammar) : EDUCE_ENCODING_TEXT;
}

static void describe_unexplained(const educe_grammar_result *result, text_buffer *text) {
    if (!result->unexplained || !result->unexplained_places)
        return;
    text_format(text, "The rules miss %" PRIu64 " of the samples: ", result->unexplained);
    for (size_t i = 0; i < MIN(result->unexplained, (uint64_t)PLACES_SHOWN); i++) {
        const char *place = result->unexplained_places[i];
        text_add_string(text, i ? ", " : "");
        text->failed |= !educe_write_printable(text_writer(text), place, strlen(place));
    }
    text_add_string(text, result->unexplained > PLACES_SHOWN ? " and more.\n" : ".\n");
    if (!result->missed)
        return;
    text_add_string(text, "The smallest valid input found that they miss is ");
    educe_write_json_string(text_writer(text), encoding_of(result), result->missed,
                            MIN(result->missed_size, (size_t)MISSED_BYTES_SHOWN));
    text_add_string(text, result->missed_size > MISSED_BYTES_SHOWN ? "...\n" : ".\n");
}

void result_describe_troubles(const educe_grammar_result *result, const char *before,
                              const char *after, text_buffer *text) {
    if (result->samples_left_out) {
        text_add_string(text, before);
        add_count(text, result->samples_left_out, "unusable sample was", "unusable samples were");
        text_format(text, " left out.%s", after);
    }
    if (result->crashes || result->timeouts) {
        text_format(text, "%sThe oracle had ", before);
        add_count(text, result->crashes, "crash and ", "crashes and ");
        add_count(text, result->timeouts, "time-out", "time-outs");
        text_format(text, ", which were taken for rejections.%s", after);
    }
    if (result->failed)
        text_format(text, "%sLearning failed: this grammar is wrong more often than right.%s",
                    before, after);
}

educe_status educe_grammar_result_describe(educe_job *job, const educe_grammar_result *result,
                                           educe_writer writer) {
    AUTO_FREE text_buffer text = {0};
    text_format(&text, "The %s learner made a grammar", result->learner);
    if (result->grammar) {
        educe_grammar_summary summary;
        TRY(educe_grammar_summarise(job, result->grammar, &summary));
        text_add_string(&text, " of ");
        add_count(&text, summary.rules, "rule", "rules");
    }
    text_format(&text, " that derives %" PRIu64 " of ", result->samples_covered);
    add_count(&text, result->samples, "sample", "samples");
    text_add_string(&text, ", with ");
    add_count(&text, result->queries, "query", "queries");
    if (result->probe_queries + result->check_queries)
        text_format(&text, " and %" PRIu64 " for checks",
                    result->probe_queries + result->check_queries);
    text_format(&text, ", in %.2f s.\n", result->seconds);
    describe_checks(result, &text);
    describe_unexplained(result, &text);
    result_describe_troubles(result, "", "\n", &text);
    if (result->end != EDUCE_LEARNING_FINISHED)
        text_format(&text, "It is unfinished: %s.\n", result->reason);
    TRY(text_finish(job, &text));
    return job_write(job, writer, text.bytes, text.size);
}

static void add_text_field(text_buffer *json, const char *name, const char *value) {
    text_format(json, "\"%s\": ", name);
    if (value && *value)
        educe_write_json_string(text_writer(json), EDUCE_ENCODING_TEXT, value, strlen(value));
    else
        text_add_string(json, "null");
    text_add_string(json, ", ");
}

static void add_count_field(text_buffer *json, const char *name, uint64_t value) {
    text_format(json, "\"%s\": %" PRIu64 ", ", name, value);
}

/* A negative value is null. The digits do not depend on the locale. */
static void add_real_field(text_buffer *json, const char *name, double value, const char *after) {
    uint64_t millionths = value < 0 ? 0 : (uint64_t)(value * 1e6 + 0.5);
    if (value < 0)
        text_format(json, "\"%s\": null%s", name, after);
    else
        text_format(json, "\"%s\": %" PRIu64 ".%06" PRIu64 "%s", name, millionths / 1000000,
                    millionths % 1000000, after);
}

static double share_of(uint64_t accepted, uint64_t trials) {
    return trials ? (double)accepted / (double)trials : -1;
}

static void add_unexplained(const educe_grammar_result *result, text_buffer *json) {
    add_count_field(json, "unexplained", result->unexplained);
    text_add_string(json, "\"unexplained_samples\": [");
    for (size_t i = 0; result->unexplained_places && i < result->unexplained; i++) {
        const char *place = result->unexplained_places[i];
        text_add_string(json, i ? ", " : "");
        educe_write_json_string(text_writer(json), EDUCE_ENCODING_TEXT, place, strlen(place));
    }
    text_add_string(json, "], \"missed\": ");
    if (result->missed)
        educe_write_json_string(text_writer(json), encoding_of(result), result->missed,
                                result->missed_size);
    text_add_string(json, result->missed ? ", " : "null, ");
}

static void add_history(const educe_grammar_result *result, text_buffer *json) {
    text_add_string(json, "\"history\": [");
    for (size_t i = 0; i < result->history_count; i++) {
        const educe_learning_step *step = &result->history[i];
        text_add_string(json, i ? ", {" : "{");
        add_count_field(json, "queries", step->queries);
        add_count_field(json, "samples_covered", step->samples_covered);
        add_count_field(json, "rules", step->rules);
        add_real_field(json, "seconds", step->seconds, ", ");
        add_real_field(json, "precision", step->precision, "}");
    }
    text_add_string(json, "]");
}

educe_status educe_grammar_result_json(educe_job *job, const educe_grammar_result *result,
                                       educe_writer writer) {
    static const char *const ends[] = {"finished",      "out of queries", "out of time",
                                       "out of memory", "interrupted",    "outside class"};
    static const char *const equivalences[] = {"unchecked", "sound", "bounded", "exact"};
    AUTO_FREE text_buffer json = {0};
    text_format(&json, "{\"finished\": %s, ",
                result->end == EDUCE_LEARNING_FINISHED ? "true" : "false");
    text_format(&json, "\"failed\": %s, ", result->failed ? "true" : "false");
    add_text_field(&json, "end", ends[result->end]);
    add_text_field(&json, "reason", result->reason);
    add_text_field(&json, "learner", result->learner);
    add_text_field(&json, "formalism", result->formalism);
    if (result->grammar) {
        educe_grammar_summary summary;
        TRY(educe_grammar_summarise(job, result->grammar, &summary));
        add_count_field(&json, "nonterminals", summary.nonterminals);
        add_count_field(&json, "rules", summary.rules);
    }
    add_count_field(&json, "samples", result->samples);
    add_count_field(&json, "samples_covered", result->samples_covered);
    add_count_field(&json, "samples_left_out", result->samples_left_out);
    add_unexplained(result, &json);
    add_count_field(&json, "queries", result->queries);
    add_count_field(&json, "crashes", result->crashes);
    add_count_field(&json, "timeouts", result->timeouts);
    add_count_field(&json, "probe_queries", result->probe_queries);
    add_count_field(&json, "check_queries", result->check_queries);
    add_count_field(&json, "equivalence_queries", result->equivalence_queries);
    add_text_field(&json, "equivalence", equivalences[result->equivalence]);
    add_count_field(&json, "checked_length", result->checked_length);
    add_count_field(&json, "precision_trials", result->precision_trials);
    add_real_field(&json, "precision",
                   share_of(result->precision_accepted, result->precision_trials), ", ");
    add_count_field(&json, "recall_trials", result->recall_trials);
    add_real_field(&json, "recall", share_of(result->recall_accepted, result->recall_trials), ", ");
    add_real_field(&json, "seconds", result->seconds, ", ");
    add_real_field(&json, "oracle_seconds", result->oracle_seconds, ", ");
    add_history(result, &json);
    text_add_string(&json, "}\n");
    TRY(text_finish(job, &json));
    return job_write(job, writer, json.bytes, json.size);
}
