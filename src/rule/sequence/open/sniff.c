#include "rule/sequence/open/sniff.h"

enum {
    ENOUGH_BYTES = 32, /* for shares of them to mean something */
    JUDGED_BYTES = 1024,
    LONGEST_WORD = 20,   /* a longer run of letters is no prose */
    TAR_SIGNATURE = 257, /* its offset */
    JSON_LINES_TRIED = 16
};

#define SIGNATURE(bytes)                                                                           \
    { bytes, sizeof(bytes) - 1 }

static const char UTF16[] = "UTF-16 text; save it as UTF-8, or pipe it through iconv -f UTF-16";
static const char UTF32[] = "UTF-32 text; save it as UTF-8, or pipe it through iconv -f UTF-32";

static const struct {
    sequence_text signature;
    const char *what;
} KNOWN[] = {
    {SIGNATURE("\xff\xfe\0\0"), UTF32},
    {SIGNATURE("\0\0\xfe\xff"), UTF32},
    {SIGNATURE("\xff\xfe"), UTF16},
    {SIGNATURE("\xfe\xff"), UTF16},
    {SIGNATURE("\xfd\x37zXZ"), "an xz archive; pipe it through xz -dc"},
    {SIGNATURE("\x5d\0\0"), "an lzma archive; pipe it through xz -dc --format=lzma"},
    {SIGNATURE("LZIP\x01"), "an lzip archive; pipe it through lzip -dc"},
    {SIGNATURE("\x04\x22\x4d\x18"), "an lz4 archive; pipe it through lz4 -dc"},
    {SIGNATURE("\x02\x21\x4c\x18"), "an lz4 archive; pipe it through lz4 -dc"},
    {SIGNATURE("\x89LZO\0"), "an lzop archive; pipe it through lzop -dc"},
    {SIGNATURE("\x1f\x9d"), "an archive of compress; pipe it through gzip -dc"},
    {SIGNATURE("\xff\x06\0\0sNaPpY"), "a Snappy archive; unpack it first"},
    {SIGNATURE("7z\xbc\xaf\x27\x1c"), "a 7z archive; unpack it first"},
    {SIGNATURE("Rar!\x1a\x07"), "a RAR archive; unpack it first"},
    {SIGNATURE("PK\x03\x04"), "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
    {SIGNATURE("\xd0\xcf\x11\xe0"), "an Office document; save it as CSV or text"},
    {SIGNATURE("PAR1\x15"), "a Parquet file; save it as CSV or JSON Lines"},
    {SIGNATURE("SQLite format 3\0"), "an SQLite database; save a table as CSV"},
    {SIGNATURE("LPKSHHRH"), "a journal of systemd; pipe journalctl -o json --file to educe"},
    {SIGNATURE("ElfFile\0"), "a Windows event log; export it as CSV or JSON Lines"},
    {SIGNATURE("BAM\x01"), "a BAM file; pipe it through samtools fastq"},
    {SIGNATURE("\x43\x27\x41\x1a"), "a 2bit file; convert it with twoBitToFa"},
    {SIGNATURE("\x1f\x8b\x08"), "gzip data, in memory or in another archive; unpack it first"},
    {SIGNATURE("\x28\xb5\x2f\xfd"), "zstd data, in memory or in another archive; unpack it first"},
};

static bool has_at(sequence_text text, size_t at, sequence_text part) {
    return text.size >= at + part.size && memcmp(text.bytes + at, part.bytes, part.size) == 0;
}

/* An eighth of compressed bytes are controls and half are outside ASCII, while text in any code
 * page has next to no controls. UTF-16 has a zero beside each character of ASCII. */
static const char *judge_by_shares(sequence_text start) {
    size_t controls = 0, high = 0, zeros[2] = {0};
    start.size = MIN(start.size, (size_t)JUDGED_BYTES);
    for (size_t i = 0; i < start.size; i++) {
        uint8_t byte = (uint8_t)start.bytes[i];
        controls += byte && byte < ' ' && (byte < '\b' || byte > '\r') && byte != SEQ_ESCAPE;
        high += byte >= 0x80;
        zeros[i % 2] += !byte;
    }
    if (start.size >= ENOUGH_BYTES / 4 && MAX(zeros[0], zeros[1]) > start.size * 2 / 5 &&
        !MIN(zeros[0], zeros[1]))
        return zeros[1] ? "UTF-16 text; save it as UTF-8, or pipe it through iconv -f UTF-16LE"
                        : "UTF-16 text; save it as UTF-8, or pipe it through iconv -f UTF-16BE";
    if (start.size >= ENOUGH_BYTES && controls > start.size / 24 && high > start.size / 5)
        return "compressed or binary data; unpack it first, or give --unit byte or --unit line";
    return NULL;
}

static const char *what_it_is(sequence_text start, bool any_binary) {
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (has_at(start, 0, KNOWN[i].signature))
            return KNOWN[i].what;
    if (seq_text_starts(start, "BZh") &&
        (has_at(start, 4, seq_text_of("1AY&SY")) || has_at(start, 4, seq_text_of("\x17rE8P\x90"))))
        return "a bzip2 archive; pipe it through bzip2 -dc";
    if (has_at(start, TAR_SIGNATURE - 1, (sequence_text)SIGNATURE("\0ustar")))
        return "a tar archive; unpack it, or pipe it through tar -xO";
    return any_binary ? judge_by_shares(start) : NULL;
}

educe_status seq_refuse_other_formats(educe_job *job, const seq_head *head, bool any_binary) {
    const char *what = what_it_is(seq_head_rest(head), any_binary);
    if (!what)
        return EDUCE_OK;
    return job_fail_at(job, EDUCE_BAD_INPUT, head->file->source.name, 0, 0, "this is %s", what);
}

static sequence_text skip_any(sequence_text text, const char *skipped) {
    while (text.size && *text.bytes && strchr(skipped, *text.bytes))
        text = (sequence_text){text.bytes + 1, text.size - 1};
    return text;
}

bool seq_looks_like_traces(sequence_text start) {
    start = skip_any(start, "\xef\xbb\xbf \t\r\n-");
    return start.size && (*start.bytes == '0' || *start.bytes == '1') &&
           (start.size == 1 || strchr(",;\r\n", start.bytes[1]));
}

static bool is_nucleotides(sequence_text line) {
    return !skip_any(line, "ACGTUNacgtun-").size;
}

static bool is_residues(sequence_text line) {
    return !skip_any(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz*-.").size;
}

/* Quoted mail also has lines that start with '>', so every other line must be residues, and some
 * must be no word. */
bool seq_looks_like_bases(sequence_text start) {
    start = skip_any(start, "\xef\xbb\xbf\r\n");
    uint8_t newline = memchr(start.bytes, '\n', start.size) ? '\n' : '\r';
    if (seq_text_starts(start, "@")) {
        seq_next_line(&start, newline);
        sequence_text bases = seq_next_line(&start, newline);
        if (!start.size)
            return bases.size > SEQ_TEXT_HEAD / 2 && is_nucleotides(bases);
        return bases.size && is_residues(bases) && seq_text_starts(start, "+") &&
               (seq_next_line(&start, newline),
                seq_next_line(&start, newline).size == bases.size || !start.size);
    }
    bool opened = false, clear = false;
    while (start.size) {
        sequence_text line = seq_next_line(&start, newline);
        opened |= seq_text_starts(line, ">");
        if (!line.size || *line.bytes == '>' || *line.bytes == ';')
            continue;
        if (!opened || !is_residues(line))
            return false;
        clear |= line.size > LONGEST_WORD || (line.size >= strlen("ACGT") && is_nucleotides(line));
    }
    return clear;
}

bool seq_looks_like_json_lines(sequence_text start) {
    for (int tried = 0; tried < JSON_LINES_TRIED && start.size; tried++) {
        sequence_text line = seq_next_line(&start, '\n');
        if (seq_text_starts(line, "{") && seq_text_starts(skip_any(line, "{ "), "\"") &&
            (line.bytes[line.size - 1] == '}' || !start.size))
            return true;
    }
    return false;
}

char seq_fourth_base(sequence_text start, uint8_t newline) {
    size_t thymines = 0, uracils = 0;
    for (bool in_qualities = false; start.size;) {
        sequence_text line = seq_next_line(&start, newline);
        bool names = line.size && strchr(">;@+", *line.bytes);
        in_qualities = names ? *line.bytes == '+' : in_qualities;
        for (size_t i = 0; i < line.size && !names && !in_qualities; i++) {
            thymines += seq_upper((uint8_t)line.bytes[i]) == 'T';
            uracils += seq_upper((uint8_t)line.bytes[i]) == 'U';
        }
    }
    return uracils > thymines ? 'U' : thymines ? 'T' : 0;
}
