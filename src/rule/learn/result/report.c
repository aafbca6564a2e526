/* The report on learned rules. All but the rule is a comment, so the report is a rule file too. */
#include "rule/learn/result/learned.h"

#include <inttypes.h>

static void add_printable(text_buffer *text, const char *string) {
    educe_write_printable(text_writer(text), string, strlen(string));
}

static void write_verdict(text_buffer *text, const educe_learned_rule *learned) {
    educe_confusion counts = learned->training;
    if (!(counts.found + counts.missed))
        text_add_string(text, "# No label says yes, so there is nothing to learn.\n");
    else if (!(counts.false_alarms + counts.passed))
        text_add_string(text,
                        "# Every label says yes, so the rule is only what they have in common.\n"
                        "# Give noes too, with --no FILE or --rest-no.\n");
    else if (!learned->works && !(counts.missed + counts.false_alarms))
        text_add_string(text,
                        "# No short rule works reliably: this one fits, but that may be chance.\n"
                        "# More labels would tell.\n");
    else if (!learned->works)
        text_add_string(text, "# No short rule works: this one is the least bad.\n"
                              "# More labels may help, or another --unit or --group-by.\n");
}

static void write_scores(text_buffer *text, const educe_learned_rule *learned) {
    educe_confusion counts = learned->training, held_out = learned->validation;
    uint64_t right = counts.found + counts.passed, errors = counts.missed + counts.false_alarms;
    text_format(text,
                "# Fits %" PRIu64 " of %" PRIu64 " labels (%" PRIu64
                " error%s), and picks %.3g%% of the %s.\n",
                right, right + errors, errors, errors == 1 ? "" : "s", 100 * learned->share,
                learned->whole_records ? "records" : "positions");
    if (held_out.found + held_out.missed)
        text_format(text, "# Cross-validated: F1 %.2f, accuracy %.2f.",
                    educe_confusion_f1(held_out), educe_confusion_accuracy(held_out));
    else
        text_add_string(text, "# Not cross-validated.");
    text_format(text, " Trivial baseline: F1 %.2f, accuracy %.2f.\n", learned->baseline_f1,
                learned->baseline_accuracy);
}

static void write_positions(text_buffer *text, const educe_learn_question *questions,
                            size_t count) {
    for (size_t i = 0; i < count; i++) {
        text_add_char(text, ' ');
        add_printable(text, questions[i].position);
    }
    text_add_char(text, '\n');
}

static void write_precision(text_buffer *text, const educe_learned_rule *learned) {
    const educe_learn_precision *precision = &learned->precision;
    double share = (double)precision->right / (double)MAX(precision->sampled, 1);
    if (precision->check_count) {
        text_add_string(
            text,
            "# These labels cannot show its precision on all the data. To measure it, label:\n#  ");
        write_positions(text, precision->checks, precision->check_count);
    } else if (precision->sampled && precision->sampled < learned->picks) {
        text_format(text,
                    "# Precision on all the data: %.2f, from %" PRIu64
                    " random picks (95%% interval %.2f to %.2f).\n",
                    share, precision->sampled, precision->low, precision->high);
    } else if (precision->sampled) {
        text_format(text, "# Precision on all the data: %.2f. Every pick has a label.\n", share);
    } else if (learned->picks) {
        text_add_string(
            text,
            "# These labels cannot show its precision on all the data. Without --index, educe\n"
            "# names the positions that would.\n");
    }
}

static void write_extraction(text_buffer *text, const educe_learned_rule *learned) {
    educe_confusion counts = learned->training, held_out = learned->validation;
    uint64_t right = counts.found + counts.passed,
             total = right + counts.missed + counts.false_alarms;
    if (!learned->works)
        text_add_string(text, "# No short rule works reliably. More examples may help.\n");
    text_format(text,
                "# Fits %" PRIu64 " of %" PRIu64
                " examples, and finds a piece in about %.3g%% of the lines.\n",
                right, total, 100 * learned->share);
    if (held_out.found + held_out.missed)
        text_format(text, "# Cross-validated: %" PRIu64 " of %" PRIu64 " exactly right.\n",
                    held_out.found + held_out.passed, total);
    size_t unseen = 0;
    while (unseen < learned->question_count &&
           learned->questions[unseen].reason == EDUCE_ASK_UNSEEN)
        unseen++;
    if (unseen) {
        text_add_string(text, "# Lines that come out unlike any example:");
        write_positions(text, learned->questions, unseen);
    }
}

static void write_normal(text_buffer *text, const educe_learned_rule *learned) {
    educe_confusion held_out = learned->validation;
    const char *units = learned->whole_records ? "records" : "positions";
    text_format(text,
                "# Picks %" PRIu64 " of the normal positions.\n"
                "# False alarms on %s that were held back: %" PRIu64 " of %" PRIu64 ".\n",
                learned->picks, units, held_out.false_alarms,
                held_out.false_alarms + held_out.passed);
    if (!learned->works)
        text_add_string(
            text, "# That is too many: the data keeps doing new things. More of it may help.\n");
}

static void write_overruled(text_buffer *text, const educe_learned_rule *learned) {
    if (!learned->overruled_count ||
        (!learned->works && learned->source == EDUCE_LEARNED_FROM_LABELS))
        return;
    uint64_t errors = learned->training.missed + learned->training.false_alarms;
    text_add_string(text, "#\n# Labels that it overrules:\n");
    for (size_t i = 0; i < learned->overruled_count; i++) {
        const educe_learn_overruled *label = &learned->overruled[i];
        text_add_string(text, "#   ");
        add_printable(text, label->position);
        text_format(text, " (%s)  %s\n", label->yes ? "yes" : "no", label->text);
    }
    if (errors > learned->overruled_count)
        text_format(text, "#   and %" PRIu64 " more\n", errors - learned->overruled_count);
}

static void write_rivals(text_buffer *text, const educe_learned_rule *learned) {
    if (!learned->rival_count || !learned->works)
        return;
    text_add_string(text, "#\n# Rivals that fit as well:\n");
    for (size_t i = 0; i < learned->rival_count; i++) {
        const educe_learn_rival *rival = &learned->rivals[i];
        text_format(text, "#   %s#     differs on %.0f%% of the picks; to decide, label ",
                    rival->text, 100 * rival->disagreement);
        add_printable(text, rival->position);
        text_add_char(text, '\n');
    }
}

educe_status educe_learned_write_report(educe_job *job, const educe_learned *learned,
                                        educe_writer writer) {
    AUTO_FREE text_buffer text = {0};
    for (size_t i = 0; i < learned->rules.count; i++) {
        const educe_learned_rule *each = &learned->rules.items[i];
        if (each->class_name) {
            text_add_string(&text, i ? "\n# Class " : "# Class ");
            add_printable(&text, each->class_name);
            text_add_char(&text, '\n');
        }
        text_add_string(&text, each->text);
        if (each->source == EDUCE_LEARNED_FROM_EXAMPLES) {
            write_extraction(&text, each);
        } else if (each->source == EDUCE_LEARNED_FROM_NORMAL) {
            write_normal(&text, each);
        } else {
            write_verdict(&text, each);
            write_scores(&text, each);
            write_precision(&text, each);
        }
        write_overruled(&text, each);
        write_rivals(&text, each);
    }
    TRY(text_finish(job, &text));
    return job_write(job, writer, text.bytes, text.size);
}
