/* A rule file: its definitions, its head with the parameters' values, and its text. */
#include "base/file.h"
#include "rule/logic/print.h"
#include "rule/logic/saved.h"
#include "rule/logic/syntax/parser.h"

enum {
    MAX_RULE_BYTES = 16 << 20
};

/* The scope of a definition or of the rule, which sees no other. */
static void open_outermost_scope(parser *reader) {
    reader->scopes.count = reader->variables.count = 0;
    parser_open_scope(reader);
}

static parser_variable parse_argument(parser *reader) {
    scanned_word name = scanner_peek_word(&reader->in);
    if (parser_find_variable(reader, name))
        scanner_fail(&reader->in, "'%.*s' is declared twice", (int)name.size, name.bytes);
    return (parser_variable){.name = parser_new_name(reader, "the name of a variable"),
                             .is_set = word_is_capitalised(name)};
}

static educe_status define(parser *reader, scanned_word name, parser_definition definition) {
    TRY(formula_check(reader->store));
    uint32_t number;
    TRY(intern(reader->store->job, &reader->definition_names, name.bytes, name.size, &number));
    return VEC_PUSH(reader->store->job, reader->definitions, definition);
}

/* After "let". */
static void parse_definition(parser *reader) {
    scanner *in = &reader->in;
    scanned_word name = scanner_peek_word(in);
    if (parser_find_definition(reader, name))
        scanner_fail(in, "'%.*s' is defined twice", (int)name.size, name.bytes);
    parser_new_name(reader, "the name of a definition");
    open_outermost_scope(reader);
    parser_definition definition = {0};
    if (scanner_accept(in, "(") && !scanner_accept(in, ")")) {
        do {
            parser_variable argument = parse_argument(reader);
            parser_declare(reader, argument);
            definition.set_arguments |= (uint64_t)argument.is_set << definition.arity++;
        } while (scanner_accept(in, ","));
        scanner_expect(in, ")");
    }
    scanner_expect(in, "=");
    definition.body = parse_formula(reader);
    formula_note(reader->store, define(reader, name, definition));
}

/* The value is no token of the canonical text. */
static void parse_value(parser *reader, text_buffer *value) {
    scanner *in = &reader->in;
    text_buffer *tokens = TAKE(in->tokens);
    if (scanner_accept(in, "=")) {
        scanner start = *in;
        if (scanner_peek(in) == '"' || scanner_peek(in) == '\'') {
            scanner_string(in, value);
        } else {
            scanner_integer(in, 0, UINT64_MAX);
            if (parser_ok(reader))
                text_add(value, start.at, (size_t)(in->token_end - start.at));
            if (scanner_sees(in, ":"))
                scanner_fail(&start, "a position with a name goes in quotes, as in \"name:17\"");
        }
        if (parser_ok(reader) &&
            formula_note(reader->store, text_finish(reader->store->job, value)) &&
            memchr(value->bytes, 0, value->size))
            scanner_fail(&start, "a position cannot hold a zero byte");
    }
    in->tokens = tokens;
}

static educe_status parse_rule_variable(parser *reader, educe_rule *rule, bool is_parameter) {
    scanner *in = &reader->in;
    educe_job *job = reader->store->job;
    if (word_is_capitalised(scanner_peek_word(in)))
        scanner_fail(in, "a rule's variables are positions, whose names start with a small letter");
    if (rule->parameter_count == FORMULA_MAX_PARAMETERS) {
        reader->store->place = in->place;
        formula_fail(reader->store, EDUCE_LIMIT, "a rule has at most %d parameters",
                     FORMULA_MAX_PARAMETERS);
    }
    parser_variable declared = parse_argument(reader);
    if (is_parameter)
        declared.parameter = FORMULA_PARAMETER + (uint32_t)rule->parameter_count++;
    else
        rule->instance_count++;
    parser_declare(reader, declared);
    TRY(formula_check(reader->store));

    TRY(VEC_PUSH(job, rule->variables, (rule_variable){0}));
    rule_variable *variable = &rule->variables.items[rule->variables.count - 1];
    TRY(DUPLICATE(job, variable->name, declared.name.bytes, declared.name.size));
    variable->name_end = (size_t)(in->token_end - rule->text);
    text_buffer value = {0};
    if (is_parameter)
        parse_value(reader, &value);
    else if (scanner_sees(in, "="))
        scanner_fail(in, "only a parameter has a value; parameters come after a ';'");
    variable->value = value.bytes;
    variable->end = (size_t)(in->token_end - rule->text);
    return EDUCE_OK;
}

static void parse_rule_variables(parser *reader, educe_rule *rule, bool are_parameters) {
    if (scanner_sees(&reader->in, ")") || scanner_sees(&reader->in, ";"))
        return;
    do
        formula_note(reader->store, parse_rule_variable(reader, rule, are_parameters));
    while (scanner_accept(&reader->in, ","));
}

static void expect_end(scanner *in) {
    if (scanner_sees(in, "let") || scanner_sees(in, "rule"))
        scanner_fail(in, "a file has one rule, and it comes after all the definitions");
    if (in->at != in->end)
        scanner_fail_expected(in, "'and', 'or' or the end of the rule");
}

educe_status rule_add_setting(educe_job *job, educe_rule *rule, setting_list *list,
                              sequence_setting setting) {
    arena *pool = &rule->store.pool;
    TRY(ARENA_DUPLICATE(job, pool, setting.name, setting.name, strlen(setting.name)));
    TRY(ARENA_DUPLICATE(job, pool, setting.value, setting.value, strlen(setting.value)));
    return VEC_PUSH(job, *list, setting);
}

/* After "--". An option without a value is a flag. */
static educe_status parse_setting(parser *reader, educe_rule *rule) {
    scanner *in = &reader->in, start = *in;
    educe_job *job = reader->store->job;
    sequence_setting setting = {parse_field(reader), "yes"};
    text_buffer *value = &reader->literal.text;
    if (scanner_peek(in) == '"' || scanner_peek(in) == '\'') {
        scanner_string(in, value);
        setting.value = value->bytes;
    } else if (!scanner_sees(in, "--") && !scanner_sees(in, "let") && !scanner_sees(in, "rule")) {
        scanner_fail_expected(in, "the option's value, in quotes");
    }
    TRY(formula_check(reader->store));
    if (sequence_check_setting(job, setting) == EDUCE_BAD_INPUT)
        scanner_fail(&start, "%s", job->error.message);
    return rule_add_setting(job, rule, &rule->settings, setting);
}

/* The line is no part of the canonical text. */
static void parse_settings(parser *reader, educe_rule *rule) {
    scanner *in = &reader->in;
    text_buffer *tokens = TAKE(in->tokens);
    size_t start = (size_t)(in->at - rule->text);
    if (scanner_accept(in, "data")) {
        while (scanner_accept(in, "--"))
            formula_note(reader->store, parse_setting(reader, rule));
        rule->settings_start = start;
        rule->settings_end = (size_t)(in->token_end - rule->text);
    }
    in->tokens = tokens;
}

static bool is_alternative(const formula *part, const formula *whole) {
    const formula *wanted = part->kind == FORMULA_OR ? part->parts[0] : part;
    for (uint32_t i = 0; i < whole->part_count && whole->kind == FORMULA_OR && part != whole; i++)
        if (whole->parts[i] == wanted)
            return true;
    return false;
}

static educe_status keep_cases(educe_job *job, const parser *reader, educe_rule *rule) {
    for (size_t i = 0; i < reader->outer_calls.count && rule->instance_count == 1; i++) {
        parser_call call = reader->outer_calls.items[i];
        rule_case kept = {.body = call.result};
        if (!is_alternative(call.result, rule->body))
            continue;
        TRY(ARENA_DUPLICATE(job, &rule->store.pool, kept.name, call.name.bytes, call.name.size));
        TRY(VEC_PUSH(job, rule->cases, kept));
    }
    return EDUCE_OK;
}

static educe_status parse_file(educe_job *job, educe_rule *rule) {
    AUTO_FREE text_buffer tokens = {0};
    AUTO(parser_release) parser reader = {.store = &rule->store};
    scanner *in = &reader.in;
    *in = scanner_begin(&rule->store, rule->text, rule->size, &tokens);
    parse_settings(&reader, rule);
    while (scanner_accept(in, "let"))
        parse_definition(&reader);
    if (!scanner_accept(in, "rule"))
        scanner_fail_expected(in, "'let', or a rule such as rule(x) = x is 'a'");
    open_outermost_scope(&reader);
    scanner_expect(in, "(");
    parse_rule_variables(&reader, rule, false);
    if (scanner_accept(in, ";"))
        parse_rule_variables(&reader, rule, true);
    scanner_expect(in, ")");
    scanner_expect(in, "=");
    reader.outer_calls.count = 0;
    rule->body = parse_formula(&reader);
    expect_end(in);
    TRY(formula_check(&rule->store));
    TRY(keep_cases(job, &reader, rule));
    TRY(text_finish(job, &tokens));
    rule->canonical = TAKE(tokens.bytes);
    return EDUCE_OK;
}

educe_status formula_parse_letter(formula_store *store, const char *text, size_t size,
                                  const formula **out) {
    AUTO(parser_release) parser reader = {.store = store, .internal_tests = true};
    reader.in = scanner_begin(store, text, size, NULL);
    open_outermost_scope(&reader);
    parser_declare(&reader, (parser_variable){.name = {"x", 1}});
    *out = parse_formula(&reader);
    expect_end(&reader.in);
    return formula_check(store);
}

void educe_rule_free(educe_rule *rule) {
    if (!rule)
        return;
    for (size_t i = 0; i < rule->variables.count; i++) {
        free(rule->variables.items[i].name);
        free(rule->variables.items[i].value);
    }
    free(rule->variables.items);
    formula_store_release(&rule->store);
    free(rule->source);
    free(rule->text);
    free(rule->canonical);
    free(rule->cases.items);
    free(rule->settings.items);
    free(rule->origin);
    free(rule);
}

void rule_release(educe_rule **rule) {
    educe_rule_free(*rule);
}

educe_status educe_rule_parse(educe_job *job, const char *text, size_t size, const char *name,
                              educe_rule **out) {
    if (size > MAX_RULE_BYTES)
        return job_fail_at(job, EDUCE_LIMIT, name, 0, 0, "a rule has at most %d MiB",
                           MAX_RULE_BYTES >> 20);
    name = name ? name : "rule";
    AUTO(rule_release) educe_rule *rule = NULL;
    TRY(ALLOCATE(job, rule, 1));
    TRY(DUPLICATE(job, rule->source, name, strlen(name)));
    TRY(DUPLICATE(job, rule->text, size ? text : "", size));
    rule->size = size;
    rule->store = (formula_store){.job = job, .source = rule->source};
    TRY(rule_read_closing_comments(job, rule));
    TRY(parse_file(job, rule));
    rule->store.job = NULL;
    *out = TAKE(rule);
    return EDUCE_OK;
}

educe_status educe_rule_read(educe_job *job, const char *path, educe_rule **out) {
    AUTO_FREE text_buffer text = {0};
    TRY(file_read_all(job, path, MAX_RULE_BYTES, &text));
    return educe_rule_parse(job, text.bytes, text.size,
                            strcmp(path, "-") == 0 ? "standard input" : path, out);
}

size_t educe_rule_instance_count(const educe_rule *rule) {
    return rule->instance_count;
}

const char *educe_rule_instance_name(const educe_rule *rule, size_t index) {
    return index < rule->instance_count ? rule->variables.items[index].name : NULL;
}

size_t educe_rule_parameter_count(const educe_rule *rule) {
    return rule->parameter_count;
}

static rule_variable *parameter_at(const educe_rule *rule, size_t index) {
    return index < rule->parameter_count ? &rule->variables.items[rule->instance_count + index]
                                         : NULL;
}

const char *educe_rule_parameter_name(const educe_rule *rule, size_t index) {
    const rule_variable *parameter = parameter_at(rule, index);
    return parameter ? parameter->name : NULL;
}

const char *educe_rule_parameter_value(const educe_rule *rule, size_t index) {
    const rule_variable *parameter = parameter_at(rule, index);
    return parameter ? parameter->value : NULL;
}

educe_status educe_rule_set_parameter(educe_job *job, educe_rule *rule, size_t index,
                                      const char *value) {
    rule_variable *parameter = parameter_at(rule, index);
    if (!parameter)
        return job_fail(job, EDUCE_BAD_INPUT, "the rule has no parameter number %zu", index);
    char *copy = NULL;
    if (value)
        TRY(DUPLICATE(job, copy, value, strlen(value)));
    free(parameter->value);
    parameter->value = copy;
    return EDUCE_OK;
}

educe_status rule_prepare(const educe_rule *rule, educe_unit unit, formula_store *store,
                          const formula **out) {
    TRY(ARENA_DUPLICATE(store->job, &store->pool, store->source, rule->source,
                        strlen(rule->source)));
    TRY(ARENA_DUPLICATE(store->job, &store->pool, store->text, rule->text, rule->size));
    return formula_prepare(store, rule->body, unit, out);
}

educe_status rule_print(educe_job *job, text_buffer *text, const formula *body,
                        size_t instance_count, size_t parameter_count) {
    text_add_string(text, "rule(");
    for (size_t i = 0; i < instance_count + parameter_count; i++) {
        text_add_string(text, i == instance_count ? "; " : i ? ", " : "");
        print_default_name(text, i < instance_count ? i : FORMULA_PARAMETER + i - instance_count);
    }
    text_add_string(text, ") = ");
    if (!formula_print(text, body, NULL, MAX_RULE_BYTES))
        return job_fail(job, EDUCE_LIMIT, "the rule is too long to write");
    return text_finish(job, text);
}
