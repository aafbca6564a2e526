#include "fit_output.h"

#include "terminal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHOWN_LABELS = 100
};

fit_output_settings fit_output;

struct poptOption fit_output_options[] = {
    {"output", 'o', POPT_ARG_STRING, &fit_output.path, 0, "save the fitted rule", "FITTED_RULE"},
    {"json", 0, POPT_ARG_NONE, &fit_output.json, 0, "print one JSON object", NULL},
    {"ties", 0, POPT_ARG_STRING, &fit_output.ties, 0,
     "among equal fits, take each parameter nearest the middle (default), start or end", "WHERE"},
    POPT_TABLEEND};

int fit_output_read_options(educe_fit_options *options) {
    options->most_overruled = fit_output.json ? 0 : SHOWN_LABELS;
    const char *ties = fit_output.ties;
    if (!ties || strcmp(ties, "middle") == 0)
        options->ties = EDUCE_TIES_MIDDLE;
    else if (strcmp(ties, "start") == 0)
        options->ties = EDUCE_TIES_START;
    else if (strcmp(ties, "end") == 0)
        options->ties = EDUCE_TIES_END;
    else
        return report_error("--ties takes start, middle or end, not '%s'", ties);
    return 0;
}

int fit_output_save(educe_job *job, const educe_fit_result *fit, educe_rule *rule) {
    CHECK(job, educe_fit_apply(job, fit, rule));
    if (fit_output.path)
        CHECK(job, educe_rule_save(job, rule, fit_output.path));
    return 0;
}

static void print_text(const char *before, const char *text) {
    fputs(before, stdout);
    educe_write_printable(terminal_writer(stdout), text, strlen(text));
}

void fit_print_position(const educe_shown_position *shown) {
    print_text("", shown->position);
    fputs(": ", stdout);
    educe_write_printable(terminal_writer(stdout), shown->text, shown->size);
}

static void print_overruled(const educe_overruled_label *label, size_t arity) {
    print_text("  ", label->source);
    printf(":%" PRIu64 " says %s to ", label->line, label->yes ? "yes" : "no");
    for (size_t k = 0; k < arity; k++) {
        fputs(k ? "\t" : "", stdout);
        fit_print_position(&label->positions[k]);
    }
    putchar('\n');
}

void fit_print(const educe_fit_result *fit) {
    terminal_clear_progress();
    for (size_t i = 0; i < fit->parameter_count; i++) {
        const educe_fitted_parameter *parameter = &fit->parameters[i];
        print_text("", parameter->name);
        print_text(" = ", parameter->value);
        if (strcmp(parameter->first, parameter->last) == 0) {
            puts("  (the only best value)");
            continue;
        }
        print_text("  (equally good fits range from ", parameter->first);
        print_text(" to ", parameter->last);
        puts(")");
    }
    if (!fit->errors) {
        printf("The rule fits %s%zu label%s.\n", fit->label_count > 1 ? "all " : "",
               fit->label_count, fit->label_count > 1 ? "s" : "");
        return;
    }
    printf("No fit agrees with every label. The best overrules %zu of %zu", fit->errors,
           fit->label_count);
    if (fit->weighted_errors != (double)fit->errors)
        printf(", of weight %g", fit->weighted_errors);
    puts(":");
    for (size_t i = 0; i < fit->overruled_count && i < SHOWN_LABELS; i++)
        print_overruled(&fit->overruled[i], fit->arity);
    if (fit->errors > SHOWN_LABELS)
        printf("  and %zu more, which --json lists\n", fit->errors - SHOWN_LABELS);
}

json_t *fit_json_position(const char *position) {
    if (position[strspn(position, "0123456789")])
        return terminal_json_text(position, strlen(position));
    return json_integer(strtoll(position, NULL, 10));
}

/* A tuple's positions and texts are arrays. */
json_t *fit_json_overruled(const educe_overruled_label *label, size_t arity) {
    json_t *position = arity > 1 ? json_array() : NULL, *text = arity > 1 ? json_array() : NULL;
    for (size_t k = 0; k < arity; k++) {
        const educe_shown_position *shown = &label->positions[k];
        if (arity > 1) {
            json_array_append_new(position, fit_json_position(shown->position));
            json_array_append_new(text, terminal_json_text(shown->text, shown->size));
        } else {
            position = fit_json_position(shown->position);
            text = terminal_json_text(shown->text, shown->size);
        }
    }
    return json_pack("{s:o, s:i, s:f, s:o, s:o, s:I}", "position", position, "label", label->yes,
                     "weight", label->weight, "text", text, "source",
                     terminal_json_text(label->source, strlen(label->source)), "line",
                     (json_int_t)label->line);
}

json_t *fit_json(const educe_fit_result *fit) {
    json_t *values = json_object(), *ranges = json_object(), *overruled = json_array();
    int failed = 0;
    for (size_t i = 0; i < fit->parameter_count; i++) {
        const educe_fitted_parameter *parameter = &fit->parameters[i];
        failed |= json_object_set_new(values, parameter->name, fit_json_position(parameter->value));
        failed |= json_object_set_new(ranges, parameter->name,
                                      json_pack("{s:o, s:o}", "first",
                                                fit_json_position(parameter->first), "last",
                                                fit_json_position(parameter->last)));
    }
    for (size_t i = 0; i < fit->overruled_count; i++)
        failed |=
            json_array_append_new(overruled, fit_json_overruled(&fit->overruled[i], fit->arity));
    json_t *whole =
        json_pack("{s:o, s:I, s:f, s:I, s:o, s:o}", "parameters", values, "errors",
                  (json_int_t)fit->errors, "weighted_errors", fit->weighted_errors, "labels",
                  (json_int_t)fit->label_count, "ranges", ranges, "overruled", overruled);
    if (!failed)
        return whole;
    json_decref(whole);
    return NULL;
}
