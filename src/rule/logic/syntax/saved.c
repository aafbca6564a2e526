/* A rule's text is what was parsed, with its present settings and values put in. */
#include "rule/logic/saved.h"

#include "rule/logic/print.h"

enum {
    PLAIN_FORMAT = 1,
    FORMAT_WITH_SETTINGS = 2 /* a reader that ignored them would give wrong answers */
};

static const char FORMAT_COMMENT[] = "\n# educe rule format ";
static const char ORIGIN_COMMENT[] = "\n# fitted on ";

educe_status rule_read_closing_comments(educe_job *job, educe_rule *rule) {
    const char *comment = strstr(rule->text, FORMAT_COMMENT);
    unsigned long format = comment ? strtoul(comment + strlen(FORMAT_COMMENT), NULL, 10) : 0;
    if (format > FORMAT_WITH_SETTINGS)
        return job_fail_at(job, EDUCE_BAD_INPUT, rule->source, 0, 0,
                           "the rule has format %lu, from a later educe; this one reads format %d",
                           format, FORMAT_WITH_SETTINGS);
    for (comment = rule->text; (comment = strstr(comment, ORIGIN_COMMENT));) {
        comment += strlen(ORIGIN_COMMENT);
        size_t size = strcspn(comment, "\r\n");
        if (memmem(comment, size, RULE_MARK, strlen(RULE_MARK)))
            return DUPLICATE(job, rule->origin, comment, size);
    }
    return EDUCE_OK;
}

static void print_value(text_buffer *text, const char *value) {
    size_t size = strlen(value);
    text_add_string(text, " = ");
    if (size && size < 20 && strspn(value, "0123456789") == size)
        text_add_string(text, value);
    else
        print_quoted(text, value, size, '"');
}

static void print_settings(text_buffer *text, const setting_list *settings) {
    for (size_t i = 0; i < settings->count; i++) {
        sequence_setting each = settings->items[i];
        text_format(text, "%s --%s", i ? "" : "data", each.name);
        if (strcmp(each.name, "reverse-strand") != 0) {
            text_add_char(text, ' ');
            print_quoted(text, each.value, strlen(each.value), '"');
        }
    }
}

/* Removes the lines that start with a comment and also hold `sign`. */
static void remove_comments(text_buffer *text, const char *comment, const char *sign) {
    for (char *line = text->bytes; !text->failed && (line = strstr(line, comment));) {
        size_t size = 1 + strcspn(line + 1, "\n");
        if (!memmem(line, size, sign, strlen(sign))) {
            line += size;
            continue;
        }
        text->size -= size;
        memmove(line, line + size, text->size + 1 - (size_t)(line - text->bytes));
    }
}

static educe_status current_text(educe_job *job, const educe_rule *rule, text_buffer *text) {
    size_t copied = 0;
    if (rule->restated) {
        text_add(text, rule->text, rule->settings_start);
        print_settings(text, &rule->settings);
        copied = rule->settings_end;
        text_add(text, "\n", rule->settings.count && !copied);
    }
    for (size_t i = rule->instance_count; i < rule->variables.count; i++) {
        const rule_variable *parameter = &rule->variables.items[i];
        text_add(text, rule->text + copied, parameter->name_end - copied);
        if (parameter->value)
            print_value(text, parameter->value);
        copied = parameter->end;
    }
    text_add(text, rule->text + copied, rule->size - copied);
    if (rule->restated)
        remove_comments(text, ORIGIN_COMMENT, RULE_MARK);
    return text_finish(job, text);
}

educe_status educe_rule_text(educe_job *job, const educe_rule *rule, char **out) {
    AUTO_FREE text_buffer text = {0};
    TRY(current_text(job, rule, &text));
    *out = TAKE(text.bytes);
    return EDUCE_OK;
}

educe_status educe_rule_save(educe_job *job, const educe_rule *rule, const char *path) {
    AUTO_FREE text_buffer text = {0};
    TRY(current_text(job, rule, &text));
    remove_comments(&text, ORIGIN_COMMENT, RULE_MARK);
    remove_comments(&text, FORMAT_COMMENT, FORMAT_COMMENT);
    if (text.bytes[text.size - 1] != '\n')
        text_add_char(&text, '\n');
    if (rule->origin)
        text_format(&text, "%s%s\n", ORIGIN_COMMENT + 1, rule->origin);
    text_format(&text, "%s%d\n", FORMAT_COMMENT + 1,
                rule->settings.count ? FORMAT_WITH_SETTINGS : PLAIN_FORMAT);
    TRY(text_finish(job, &text));
    return educe_save(job, path, text.bytes, text.size);
}
