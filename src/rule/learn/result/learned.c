#include "rule/learn/result/learned.h"

#include "base/utf8.h"
#include "rule/logic/rule.h"

enum {
    SHOWN_BYTES = 100,
    SHOWN_LETTERS = 20
};

educe_status presenter_open(learn_presenter *out) {
    return sequence_reader_new(out->job, out->data, NULL, &out->reader);
}

void presenter_release(learn_presenter *out) {
    sequence_reader_release(&out->reader);
    free(out->text.bytes);
}

educe_status presenter_keep_text(learn_presenter *out, const char **kept) {
    TRY(text_finish(out->job, &out->text));
    TRY(ARENA_DUPLICATE(out->job, out->pool, *kept, out->text.bytes, out->text.size));
    out->text.size = 0;
    return EDUCE_OK;
}

educe_status presenter_keep_position(learn_presenter *out, uint64_t ordinal, const char **kept) {
    TRY(sequence_format_position(out->job, out->reader, ordinal, &out->text));
    return presenter_keep_text(out, kept);
}

/* A single letter says little, so those after it are shown too. */
educe_status presenter_add_excerpt(learn_presenter *out, uint64_t ordinal, size_t most) {
    AUTO_FREE text_buffer letters = {0};
    sequence_item item;
    uint64_t place = sequence_place_of(out->data, ordinal);
    if (learn_unit_is_letter(educe_data_get_unit(out->data))) {
        uint64_t count = sequence_is_rearranged(out->data) ? 1 : sequence_count(out->data) - place;
        TRY(sequence_read_letters(out->job, out->reader, place, MIN(count, SHOWN_LETTERS),
                                  &letters));
        TRY(text_finish(out->job, &letters));
        item.text = (sequence_text){letters.bytes, letters.size};
    } else {
        TRY(sequence_read(out->job, out->reader, place, &item));
        TRY(sequence_read_plain(out->job, out->reader, &item.text));
    }
    size_t size = most < item.text.size ? utf8_start(item.text.bytes, most) : item.text.size;
    educe_write_printable(text_writer(&out->text), item.text.bytes, size);
    text_add_string(&out->text, size < item.text.size ? "..." : "");
    return EDUCE_OK;
}

static educe_status keep_shown(learn_presenter *out, uint64_t ordinal, const char **position,
                               const char **text) {
    TRY(presenter_keep_position(out, ordinal, position));
    TRY(presenter_add_excerpt(out, ordinal, SHOWN_BYTES));
    return presenter_keep_text(out, text);
}

educe_status presenter_keep_question(learn_presenter *out, uint64_t ordinal,
                                     educe_learn_reason reason, educe_learn_question *question) {
    question->reason = reason;
    return keep_shown(out, ordinal, &question->position, &question->text);
}

educe_status presenter_keep_label(learn_presenter *out, uint64_t ordinal, bool yes,
                                  educe_learn_overruled *label) {
    label->yes = yes;
    return keep_shown(out, ordinal, &label->position, &label->text);
}

educe_status learned_parse(learn_presenter *out, const learn_wording *wording, educe_rule **rule) {
    TRY(educe_rule_parse(out->job, wording->text.bytes, wording->text.size, "the learned rule",
                         rule));
    for (size_t i = 0; i < wording->parameters.count; i++) {
        const char *value;
        uint64_t ordinal = sequence_ordinal_at_rank(out->data, wording->parameters.items[i]);
        TRY(presenter_keep_position(out, ordinal, &value));
        TRY(educe_rule_set_parameter(out->job, *rule, i, value));
    }
    return EDUCE_OK;
}

educe_status learned_keep_rule(learn_presenter *out, const educe_rule *rule, const char **text) {
    AUTO_FREE char *written = NULL;
    TRY(educe_rule_text(out->job, rule, &written));
    return ARENA_DUPLICATE(out->job, out->pool, *text, written, strlen(written));
}

educe_status learned_add(learn_presenter *out, const learn_wording *wording, educe_learned *learned,
                         educe_learned_rule **result) {
    TRY(VEC_PUSH(out->job, learned->rules, (educe_learned_rule){.precision.high = 1}));
    *result = &learned->rules.items[learned->rules.count - 1];
    educe_rule **rule = (educe_rule **)&(*result)->rule;
    TRY(learned_parse(out, wording, rule));
    TRY(educe_rule_remember(out->job, *rule, out->data));
    return learned_keep_rule(out, *rule, &(*result)->text);
}

void learned_release(educe_learned **learned) {
    educe_learned_free(*learned);
}

void educe_learned_free(educe_learned *learned) {
    if (!learned)
        return;
    for (size_t i = 0; i < learned->rules.count; i++)
        educe_rule_free((educe_rule *)learned->rules.items[i].rule);
    free(learned->rules.items);
    arena_release(&learned->pool);
    free(learned);
}

size_t educe_learned_count(const educe_learned *learned) {
    return learned->rules.count;
}

const educe_learned_rule *educe_learned_get(const educe_learned *learned, size_t index) {
    return index < learned->rules.count ? &learned->rules.items[index] : NULL;
}
