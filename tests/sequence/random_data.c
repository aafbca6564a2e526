#include "random_data.h"

#include "support/testing.h"

#include <stdio.h>
#include <zlib.h>
#include <zstd.h>

typedef struct {
    drawn_data *data;
    text_buffer *out;
    size_t file;
    uint64_t line, number;
    const char *record;
    bool starts_record;
    unsigned line_ends; /* LF, CRLF or mixed */
} writer;

#define PICK(w, ...)                                                                               \
    pick(w, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

static uint64_t below(const writer *w, uint64_t bound) {
    return rng_below(w->data->random, bound);
}

static const char *pick(const writer *w, const char *const *choices, size_t count) {
    return choices[below(w, count)];
}

static sequence_text keep(const writer *w, const char *bytes, size_t size) {
    sequence_text text = {NULL, size};
    assert_ok(w->data->job, ARENA_DUPLICATE(w->data->job, &w->data->pool, text.bytes, bytes, size));
    return text;
}

static sequence_text written_since(const writer *w, size_t begin) {
    return keep(w, w->out->bytes + begin, w->out->size - begin);
}

static void put(const writer *w, const char *text) {
    text_add_string(w->out, text);
}

static void end_line(writer *w) {
    put(w, w->line_ends == 1 || (w->line_ends == 2 && below(w, 2)) ? "\r\n" : "\n");
    w->line++;
}

static sequence_text without_crlf(const writer *w, sequence_text text) {
    char *bytes = (char *)keep(w, text.bytes, text.size).bytes;
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++)
        if (text.bytes[i] != '\r' || text.bytes[i + 1] != '\n')
            bytes[size++] = text.bytes[i];
    return (sequence_text){bytes, size};
}

/* The text written since `begin` is a position with this number, or else the next number. */
static drawn_position *add(writer *w, size_t begin, uint64_t number) {
    sequence_text text = written_since(w, begin);
    drawn_position position = {.position = {w->file, w->record, number ? number : ++w->number},
                               .text = text,
                               .value = without_crlf(w, text),
                               .starts_record = w->starts_record || !w->data->positions.count};
    w->starts_record = false;
    assert_ok(w->data->job, VEC_PUSH(w->data->job, w->data->positions, position));
    return &w->data->positions.items[w->data->positions.count - 1];
}

static const char *word(const writer *w) {
    if (below(w, 12) == 0)
        return PICK(w, "é", "caf\xe9", "café", "日本", "\xe2\x84\xaa", "5\"", "x\xff");
    return PICK(w, "a", "b", "ab", "k", "error", "ERROR", "warning", "connection", "17", "4.5",
                "-3");
}

static void put_words(const writer *w, size_t fewest) {
    size_t count = fewest + (below(w, 300) ? below(w, 4) : below(w, 2000));
    for (size_t i = 0; i < count; i++) {
        if (i)
            text_add(w->out, below(w, 50) ? " " : "", 1); /* or a NUL */
        put(w, word(w));
    }
}

static void write_letter(writer *w) {
    size_t begin = w->out->size;
    if (w->data->kind == DRAW_BYTES)
        text_add_char(w->out,
                      (char)(below(w, 2) || !begin ? "abk\n"[below(w, 4)] : (int)below(w, 256)));
    else
        put(w, PICK(w, "a", "b", "k", "7", " ", "\n", "\r", "é", "\xe9", "日", "😀", "a", "b"));
    add(w, begin, 0);
}

static void write_word(writer *w) {
    size_t begin = w->out->size;
    put(w, word(w));
    add(w, begin, 0);
    put(w, PICK(w, " ", " ", "\n", "\r\n", " \t "));
}

static void write_event(writer *w) {
    size_t begin = w->out->size;
    uint64_t line = w->line;
    put_words(w, 0);
    while (w->data->kind == DRAW_EVENTS && below(w, 3) == 0) {
        end_line(w);
        put(w, "  at ");
        put_words(w, 0);
    }
    add(w, begin, line);
    end_line(w);
}

static sequence_text write_cell(writer *w, size_t column, char separator) {
    const char *value =
        column == DRAWN_COLUMNS - 1 ? PICK(w, "1", "2", "17", "4.5", "-3", "1e3") : word(w);
    drawn_kind kind = w->data->kind;
    if (column == 1 && kind == DRAW_CSV && below(w, 3) == 0)
        value = PICK(w, "", "a,b;c", "say \"a\"", "error\nb", "\"", "a\n\nb\"\"");
    if (column == 1 && kind == DRAW_TSV && below(w, 3) == 0)
        value = PICK(w, "", "\"", "#", "\"a b\" c", "say \"a\"", "error\nb", "a\tb");
    bool needs_quotes = value[0] == '"' || strchr(value, separator) || strchr(value, '\n');
    bool quoted = kind == DRAW_CSV ? needs_quotes || below(w, 8) == 0
                                   : kind == DRAW_TSV && value[0] != '"' &&
                                         (needs_quotes || (value[0] == 's' && below(w, 2)));
    put(w, quoted ? "\"" : "");
    for (const char *at = value; *at; at++) {
        if (*at == '\n')
            end_line(w);
        else
            text_add(w->out, quoted && *at == '"' ? "\"\"" : at, quoted && *at == '"' ? 2 : 1);
    }
    put(w, quoted ? "\"" : "");
    return keep(w, value, strlen(value));
}

static void write_row(writer *w, const char *separator) {
    bool conll = w->data->kind == DRAW_CONLL;
    while (below(w, 6) == 0) {
        if (!conll && below(w, 2))
            text_format(w->out, "%s%s", separator, separator);
        end_line(w);
        w->starts_record = conll;
        if (conll && below(w, 2)) {
            put(w, "# text = a b");
            end_line(w);
        }
    }
    size_t begin = w->out->size;
    uint64_t line = w->line;
    sequence_text cells[DRAWN_COLUMNS];
    for (size_t column = 0; column < DRAWN_COLUMNS; column++) {
        put(w, column ? separator : "");
        cells[column] = write_cell(w, column, separator[0]);
    }
    memcpy(add(w, begin, line)->cells, cells, sizeof cells);
    end_line(w);
}

static void write_table(writer *w, size_t rows) {
    drawn_kind kind = w->data->kind;
    const char *separator = kind == DRAW_TSV   ? "\t"
                            : kind == DRAW_CSV ? PICK(w, ",", ";", ", ")
                                               : PICK(w, "\t", " ", "  ");
    if (kind != DRAW_CONLL) {
        if (below(w, 4) == 0 && rows > 2) {
            put(w, "Monthly report");
            end_line(w);
        }
        text_format(w->out, kind == DRAW_CSV && below(w, 2) ? "\"c1\"%sc2%sc3" : "c1%sc2%sc3",
                    separator, separator);
        end_line(w);
    }
    w->starts_record = kind == DRAW_CONLL;
    for (size_t i = 0; i < rows + (kind == DRAW_CONLL); i++)
        write_row(w, separator);
}

static void begin_record(writer *w, const char *prefix, uint64_t number) {
    char name[64];
    w->record =
        keep(w, name,
             (size_t)snprintf(name, sizeof name, "%s%llu", prefix, (unsigned long long)number))
            .bytes;
    w->number = 0;
    w->starts_record = true;
}

static void write_traces(writer *w, size_t steps) {
    for (int section = 0; section < 2; section++) {
        for (size_t left = steps / 2 + 1; left;) {
            begin_record(w, "", w->line);
            for (size_t count = 1 + below(w, MIN(left, 9)); count; count--, left--) {
                size_t begin = w->out->size;
                put(w, PICK(w, "0,1,1", "1,0,1", "1,1,0", "0,0,0"));
                drawn_position *step = add(w, begin, 0);
                for (size_t column = 0; column < DRAWN_COLUMNS; column++)
                    step->cells[column] = (sequence_text){step->text.bytes + 2 * column, 1};
                put(w, count > 1 ? ";" : "");
            }
            end_line(w);
        }
        put(w, "---");
        end_line(w);
    }
    put(w, "F,G,X,!,&,|\n---\nc1,c2,c3\n");
}

static void write_wrapped(writer *w, size_t count, size_t width, bool bases) {
    for (size_t i = 0; i < count; i++) {
        size_t begin = w->out->size;
        text_add_char(w->out,
                      (char)(bases ? "ACGTACGTacgtNnR"[below(w, 15)] : "@+I>#"[below(w, 5)]));
        if (bases) {
            drawn_position *base = add(w, begin, 0);
            *(char *)base->text.bytes &= ~0x20;
            base->value = base->text;
        }
        if (i + 1 == count || (i + 1) % width == 0)
            end_line(w);
    }
}

static void write_sequences(writer *w, size_t bases) {
    bool fastq = w->data->kind == DRAW_FASTQ;
    size_t longest = below(w, 2) ? 40 : bases + 1,
           width = below(w, 3) ? 1 + below(w, 80) : SIZE_MAX;
    for (size_t left = bases, number = 0; left; number++) {
        begin_record(w, PICK(w, "chr", "gi|1:"), number * DRAWN_FILES + w->file);
        text_format(w->out, "%c%s%s", fastq ? '@' : '>', w->record,
                    PICK(w, "", " a > b; c", "\tx"));
        end_line(w);
        size_t count = fastq + below(w, MIN(left, longest) + !fastq);
        write_wrapped(w, count, width, true);
        if (fastq) {
            put(w, "+");
            end_line(w);
            write_wrapped(w, count, width, false);
        }
        if (below(w, 5) == 0)
            end_line(w);
        left -= count;
    }
}

static void write_file(writer *w, size_t size) {
    drawn_kind kind = w->data->kind;
    put(w, kind != DRAW_BYTES && below(w, 5) == 0 ? "\xef\xbb\xbf" : "");
    if (kind >= DRAW_FASTA)
        write_sequences(w, size);
    else if (kind == DRAW_TRACE)
        write_traces(w, size);
    else if (kind >= DRAW_CSV)
        write_table(w, size);
    for (size_t i = 0; i < size && kind < DRAW_CSV; i++)
        (kind <= DRAW_CHARS ? write_letter : kind == DRAW_WORDS ? write_word : write_event)(w);
    text_buffer *out = w->out;
    bool ends_in_text = out->size > 6 && !strchr("\r\n", out->bytes[out->size - 3]);
    if (kind > DRAW_WORDS && ends_in_text && out->bytes[out->size - 2] != '\n' && below(w, 3) == 0)
        out->size -= 1 + (out->bytes[out->size - 2] == '\r');
}

void draw_data(educe_job *job, rng *random, drawn_kind kind, size_t files, size_t size,
               drawn_data *data) {
    static const educe_data_options OPTIONS[DRAW_KINDS] = {
        [DRAW_BYTES] = {.unit = EDUCE_UNIT_BYTE},    [DRAW_CHARS] = {.unit = EDUCE_UNIT_CHAR},
        [DRAW_WORDS] = {.unit = EDUCE_UNIT_WORD},    [DRAW_EVENTS] = {.continuation = "^\\s+at "},
        [DRAW_CSV] = {.format = EDUCE_DATA_CSV},     [DRAW_TSV] = {.format = EDUCE_DATA_TSV},
        [DRAW_CONLL] = {.format = EDUCE_DATA_CONLL}, [DRAW_TRACE] = {.format = EDUCE_DATA_TRACE},
        [DRAW_FASTA] = {.unit = EDUCE_UNIT_BASE},    [DRAW_FASTQ] = {.format = EDUCE_DATA_FASTQ}};
    *data = (drawn_data){
        .job = job, .random = random, .kind = kind, .options = OPTIONS[kind], .file_count = files};
    for (size_t file = 0; file < files; file++) {
        writer w = {.data = data,
                    .out = &data->files[file],
                    .file = file,
                    .line = 1,
                    .line_ends = (unsigned)rng_below(random, 3)};
        write_file(&w, rng_below(random, 2 * size + 1));
        assert_ok(job, text_finish(job, w.out));
    }
}

void drawn_data_release(drawn_data *data) {
    for (size_t file = 0; file < data->file_count; file++)
        free(data->files[file].bytes);
    free(data->positions.items);
    arena_release(&data->pool);
}

void save_as(const char *path, const void *bytes, size_t size, save_form form) {
    testing_write_file(path, bytes, form == SAVE_PLAIN ? size : 0);
    for (size_t member = 0; member < 2 && form != SAVE_PLAIN; member++) {
        const char *part = (const char *)bytes + member * (size / 2);
        size_t length = member ? size - size / 2 : size / 2;
        if (form == SAVE_GZIP) {
            gzFile file = gzopen(path, "ab1");
            assert_int_equal(gzwrite(file, part, (unsigned)length), length);
            assert_int_equal(gzclose(file), Z_OK);
            continue;
        }
        AUTO_FREE char *packed = malloc(ZSTD_compressBound(length));
        length = ZSTD_compress(packed, ZSTD_compressBound(length), part, length, 1);
        FILE *file = fopen(path, "ab");
        assert_int_equal(fwrite(packed, 1, length, file), length);
        assert_int_equal(fclose(file), 0);
    }
}
