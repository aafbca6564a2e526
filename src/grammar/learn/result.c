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

educe_encoding result_encoding(const educe_grammar_result *result) {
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
    educe_write_json_string(text_writer(text), result_encoding(result), result->missed,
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
