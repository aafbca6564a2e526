/* The notation for lambda terms: `\x y. f (g x) y`, with λ for the backslash if wanted. */
#include "grammar/form/notation.h"

#include <stdio.h>

#define NAME_STOPS "()\\."

enum {
    LAMBDA_SIGN_SIZE = 2
};

/* A run of juxtaposed terms. Its node in the outline is one TOKEN_APPLY, whose rank counts them. */
typedef struct {
    uint32_t node;
    uint32_t name;     /* the variable bound around it, or INTERN_NONE within brackets */
    uint32_t shadowed; /* the level that the name had outside */
} term_run;

typedef struct {
    outline *input;
    VEC(term_run) runs;
    interner names;
    vec_u32 levels; /* by name: how many binders reach to its own, or 0 if it is not bound */
    uint32_t depth;
} term_reader;

static void reader_release(term_reader *reader) {
    free(reader->runs.items);
    free(reader->levels.items);
    interner_release(&reader->names);
}

static educe_status add_token(outline *input, uint32_t token) {
    return VEC_PUSH(input->job, input->nodes, (outline_node){.offset = input->at, .token = token});
}

static void count_term(term_reader *reader) {
    reader->input->nodes.items[reader->runs.items[reader->runs.count - 1].node].rank++;
}

static educe_status open_run(term_reader *reader, uint32_t name) {
    term_run run = {reader->input->nodes.count, name, 0};
    if (name != INTERN_NONE) {
        run.shadowed = reader->levels.items[name];
        reader->levels.items[name] = ++reader->depth;
    }
    TRY(VEC_PUSH(reader->input->job, reader->runs, run));
    return add_token(reader->input, TOKEN_APPLY);
}

/* Closes the abstractions that are open, and then the bracket around them. */
static educe_status close_runs(term_reader *reader) {
    for (;;) {
        term_run run = reader->runs.items[--reader->runs.count];
        if (!reader->input->nodes.items[run.node].rank)
            return outline_fail(reader->input, "expected a term");
        if (run.name == INTERN_NONE)
            return EDUCE_OK;
        reader->levels.items[run.name] = run.shadowed;
        reader->depth--;
    }
}

static educe_status read_name(term_reader *reader, uint32_t *name) {
    outline *input = reader->input;
    size_t from = input->at;
    outline_skip_label(input, NAME_STOPS);
    if (input->at == from)
        return outline_fail(input, "expected a name");
    TRY(intern(input->job, &reader->names, input->bytes + from, input->at - from, name));
    return VEC_RESIZE(input->job, reader->levels, reader->names.keys.count);
}

static educe_status read_binders(term_reader *reader) {
    outline *input = reader->input;
    outline_peek(input);
    do {
        uint32_t name = 0;
        TRY(read_name(reader, &name));
        count_term(reader);
        TRY(add_token(input, TOKEN_LAMBDA));
        TRY(open_run(reader, name));
    } while (outline_peek(input) != '.');
    input->at++;
    return EDUCE_OK;
}

static educe_status read_atom(term_reader *reader) {
    size_t from = reader->input->at;
    uint32_t name = 0;
    TRY(read_name(reader, &name));
    count_term(reader);
    uint32_t level = reader->levels.items[name];
    return level ? add_token(reader->input, TOKEN_BOUND + reader->depth - level)
                 : outline_add(reader->input, from);
}

static educe_status read_runs(term_reader *reader) {
    outline *input = reader->input;
    TRY(open_run(reader, INTERN_NONE));
    for (int next; (next = outline_peek(input)) >= 0;) {
        bool has_sign = input->size - input->at >= LAMBDA_SIGN_SIZE &&
                        !memcmp(input->bytes + input->at, "λ", LAMBDA_SIGN_SIZE);
        if (next == '\\' || has_sign) {
            input->at += has_sign ? LAMBDA_SIGN_SIZE : 1;
            TRY(read_binders(reader));
        } else if (next == '(') {
            input->at++;
            count_term(reader);
            TRY(open_run(reader, INTERN_NONE));
        } else if (next == ')') {
            TRY(close_runs(reader));
            if (!reader->runs.count)
                return outline_fail(input, "a \")\" that closes nothing");
            input->at++;
        } else {
            TRY(read_atom(reader));
        }
    }
    TRY(close_runs(reader));
    return reader->runs.count ? outline_fail(input, "expected \")\"") : EDUCE_OK;
}

educe_status notation_read_lambda(outline *input) {
    AUTO(reader_release) term_reader reader = {.input = input};
    TRY(read_runs(&reader));
    AUTO_FREE outline_node *nodes = TAKE(input->nodes.items);
    size_t count = input->nodes.count;
    input->nodes.count = input->nodes.capacity = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t copies = nodes[i].token == TOKEN_APPLY ? nodes[i].rank - 1 : 1;
        while (copies--)
            TRY(VEC_PUSH(input->job, input->nodes, nodes[i]));
    }
    return EDUCE_OK;
}

static void write_variable(const alphabet *letters, uint32_t level, text_buffer *text) {
    enum {
        LETTERS = 5
    };
    /* An alphabet's key is a rank, here 0, and then the label. */
    char key[32] = {0}, *name = key + sizeof(uint32_t);
    size_t room = sizeof key - sizeof(uint32_t);
    char letter = "xyzuv"[level % LETTERS];
    int size = level < LETTERS ? snprintf(name, room, "%c", letter)
                               : snprintf(name, room, "%c%u", letter, level / LETTERS);
    for (unsigned attempt = 1;
         intern_find(&letters->symbols, key, sizeof(uint32_t) + size) != INTERN_NONE; attempt++)
        size = snprintf(name, room, "%c%u_%u", letter, level / LETTERS, attempt);
    text_add_string(text, name);
}

typedef struct {
    bool is_lambda, bracketed, in_argument;
} open_term;

void notation_write_lambda(const alphabet *letters, const uint32_t *tokens, size_t count,
                           notation_constant_fn constant, const void *user, text_buffer *text) {
    AUTO_FREE open_term *open = malloc((count + 1) * sizeof *open);
    text->failed |= !open;
    size_t depth = 0;
    uint32_t binders = 0;
    for (size_t i = 0; open && i < count; i++) {
        uint32_t token = tokens[i];
        if (token == TOKEN_APPLY || token == TOKEN_LAMBDA) {
            bool is_lambda = token == TOKEN_LAMBDA;
            bool bracketed =
                depth && !open[depth - 1].is_lambda && (is_lambda || open[depth - 1].in_argument);
            open[depth++] = (open_term){is_lambda, bracketed, false};
            text_add_string(text, bracketed ? "(" : "");
            if (is_lambda) {
                text_add_string(text, i && tokens[i - 1] == TOKEN_LAMBDA ? "" : "\\");
                write_variable(letters, binders++, text);
                text_add_string(text, i + 1 < count && tokens[i + 1] == TOKEN_LAMBDA ? " " : ". ");
            }
            continue;
        }
        if (token_is_bound(token))
            write_variable(letters, binders - 1 - (token - TOKEN_BOUND), text);
        else
            constant(user, token, text);
        for (; depth && (open[depth - 1].is_lambda || open[depth - 1].in_argument); depth--) {
            binders -= open[depth - 1].is_lambda;
            text_add_string(text, open[depth - 1].bracketed ? ")" : "");
        }
        if (depth) {
            open[depth - 1].in_argument = true;
            text_add_char(text, ' ');
        }
    }
}
