/* Scans files into atoms, and tells which regions are comments. */
#include "grammar/auto/survey/atoms.h"

#include <utf8proc.h>

enum {
    FURTHER_CLOSERS = 4,
    COMMENT_HOSTS = 6,
    BLANK_TRIALS = 150,
    SOLID_SHARE = 40, /* trials, for each in which a blank must be solid */
    RICH_FILE = 12    /* atoms, from which on a file has gaps of several kinds */
};

size_t letter_at(const prober *p, word text, size_t at, bool *is_in_word) {
    *is_in_word = is_wordy(text.at[at]);
    if (text.at[at] <= 0x7f || prober_reads_bytes(p))
        return 1;
    utf8proc_int32_t code = 0;
    utf8proc_ssize_t size = utf8proc_iterate(text.at + at, text.size - at, &code);
    if (size < 1)
        return 1;
    utf8proc_category_t category = utf8proc_category(code);
    *is_in_word = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NL;
    return size;
}

size_t atom_size_at(const prober *p, word text, size_t at) {
    bool is_in_word = false;
    size_t end = at + letter_at(p, text, at, &is_in_word);
    while (is_in_word && end < text.size) {
        size_t size = letter_at(p, text, end, &is_in_word);
        end += is_in_word ? size : 0;
    }
    return end - at;
}

static bool is_head(const prober *p, word text, size_t at, size_t size) {
    return at + size + 1 < text.size && is_one_of(text.at[at + size], "([{") &&
           !is_quote(text.at[at + size + 1]) && !is_digit(text.at[at]) &&
           begins_word(p, word_from(text, at));
}

static void count_heads(scanner *s, word text) {
    map64 seen = {0};
    for (size_t at = 0, size = 0; at < text.size; at += size) {
        size = atom_size_at(s->p, text, at);
        uint64_t key = is_head(s->p, text, at, size) ? hash_bytes(text.at + at, size + 1) : 0;
        if (key && !tally_up(s->p, &seen, key))
            tally_up(s->p, &s->heads, key);
    }
    map_release(&seen);
}

/* The atom at a place, which is empty if that is a blank and opens no region. */
static atom read_atom(scanner *s, const scanned_file *file, size_t at, setting after) {
    word text = file->text;
    bool is_gap = is_blank(text.at[at]) || text.at[at] == '\f';
    atom plain = {.at = at, .size = is_gap ? 0 : atom_size_at(s->p, text, at)};
    bool may_open = false;
    if (is_gap) {
        size_t end = at;
        while (after == AFTER_LINE && text.at[at - 1] == '\n' && end < text.size &&
               is_one_of(text.at[end], " \t"))
            end++;
        may_open = end > at && end < text.size && !is_blank(text.at[end]);
    } else {
        may_open = !begins_word(s->p, word_from(text, at)) || is_head(s->p, text, at, plain.size);
    }
    size_t denials = 0;
    for (size_t i = 0; i < file->misread.count && may_open; i++)
        denials += file->misread.items[i] == at;
    const region *kind = may_open ? region_at(s, text, at, after) : NULL;
    size_t size = kind ? region_match(s->p, kind, text, at) : 0;
    /* The closer may have been part of the text, as in /[^/]/, so the next few get their turn. */
    for (size_t i = 0; i < denials && size; i++) {
        bool may_go_on = denials <= FURTHER_CLOSERS && kind->extent == REGION_CLOSED &&
                         word_equal(kind->open, kind->close);
        size_t more = may_go_on ? region_match(s->p, kind, text, at + size - kind->close.size) : 0;
        size = more ? size + more - kind->close.size : 0;
    }
    return size ? (atom){.at = at, .size = size, .region = kind - s->regions + 1} : plain;
}

static void scan_file(scanner *s, scanned_file *file) {
    word text = file->text;
    setting after = AFTER_NOTHING;
    size_t lines = 0, escaped = SIZE_MAX;
    file->atoms.count = 0;
    for (size_t at = 0; at < text.size && !prober_failed(s->p);) {
        atom piece = at == escaped && !is_blank(text.at[at])
                         ? (atom){.at = at, .size = atom_size_at(s->p, text, at)}
                         : read_atom(s, file, at, after);
        if (!piece.size) {
            lines += text.at[at] == '\n';
            after = text.at[at++] == '\n' ? AFTER_LINE : after;
            continue;
        }
        piece.lines = MIN(lines, 2);
        PUSH(s->p, file->atoms, piece);
        bool is_operand =
            piece.region || is_one_of(text.at[at], ")]") || begins_word(s->p, word_from(text, at));
        after = is_operand ? AFTER_OPERAND : AFTER_MARK;
        escaped = text.at[at] == '\\' && !piece.region && at != escaped ? at + 1 : SIZE_MAX;
        at += piece.size;
        lines = 0;
    }
}

void scanner_scan_text(scanner *s, scanned_file *file) {
    s->only_reads = true;
    scan_file(s, file);
    s->only_reads = false;
}

void scanner_deny(scanner *s, size_t file, size_t at) {
    PUSH(s->p, s->files.items[file].misread, at);
    scan_file(s, &s->files.items[file]);
}

static bool is_valid_without(scanner *s, const scanned_file *file, size_t number) {
    size_t copied = 0;
    for (const atom *piece = file->atoms.items; piece < file->atoms.items + file->atoms.count;
         piece++) {
        if (piece->region != number + 1)
            continue;
        prober_add(s->p, word_part(file->text, copied, piece->at));
        prober_add(s->p, word_of(piece->lines || !piece->at ? "" : " "));
        copied = piece->at + piece->size;
    }
    return ASK(s->p, word_from(file->text, copied));
}

/* Puts the region into each gap, or for one that ends with its line, at the end of each line. */
static bool is_valid_stuffed(scanner *s, const scanned_file *file, const region *kind) {
    size_t copied = 0;
    for (size_t i = 1; i < file->atoms.count; i++) {
        atom before = file->atoms.items[i - 1], next = file->atoms.items[i];
        size_t end = before.at + before.size;
        if (end == next.at || (kind->extent == REGION_LINE && !next.lines) ||
            (before.region && atom_region(s, before)->extent == REGION_LINE))
            continue;
        word parts[] = {word_part(file->text, copied, end), word_of(" "), kind->open, kind->junk,
                        kind->extent == REGION_JOINER ? s->line_end : kind->close};
        for (size_t k = 0; k < COUNT_OF(parts); k++)
            prober_add(s->p, parts[k]);
        copied = end;
    }
    return copied && ASK(s->p, word_from(file->text, copied));
}

static bool has_region(const scanned_file *file, size_t number) {
    for (size_t i = 0; i < file->atoms.count; i++)
        if (file->atoms.items[i].region == number + 1)
            return true;
    return false;
}

static bool is_rich(const scanned_file *file, const region *kind) {
    size_t plain = 0, lines = 0;
    for (size_t i = 0; i < file->atoms.count; i++) {
        plain += !file->atoms.items[i].region;
        lines += i && file->atoms.items[i].lines && !file->atoms.items[i - 1].region;
    }
    return plain > RICH_FILE && (lines || kind->extent != REGION_LINE);
}

/* One file may be misread, so one failure is excused. */
static bool is_comment(scanner *s, size_t number) {
    const region *kind = &s->regions[number];
    size_t tried = 0, failed = 0;
    for (size_t i = 0; i < s->files.count && tried < COMMENT_HOSTS && failed < 2; i++) {
        if (has_region(&s->files.items[i], number)) {
            failed += !is_valid_without(s, &s->files.items[i], number);
            tried++;
        }
    }
    /* In a list that takes anything, quoted text would pass for a comment. */
    if ((kind->close.size && is_quote(kind->open.at[0])) || is_blank(kind->open.at[0]) ||
        failed > (tried > 2))
        return false;
    size_t passed = 0;
    tried = 0;
    for (size_t i = 0; i < s->files.count && tried < COMMENT_HOSTS; i++) {
        if (is_rich(&s->files.items[i], kind) || s->files.count - i <= 2 - MIN(tried, 2)) {
            passed += is_valid_stuffed(s, &s->files.items[i], kind);
            tried++;
        }
    }
    return 2 * passed > tried;
}

/* Whether a blank can stand for an atom where nothing cannot, as before the * of a regular
 * expression. That also happens by chance, where two marks would make a third. */
static bool has_solid_blanks(scanner *s) {
    size_t tried = 0, solid = 0;
    for (size_t i = 0; i < s->region_count; i++)
        if (is_blank(s->regions[i].open.at[0]))
            return true;
    for (const scanned_file *file = s->files.items; file < s->files.items + s->files.count;
         file++) {
        for (size_t i = 1; i < MIN(file->atoms.count, RICH_FILE) && tried < BLANK_TRIALS; i++) {
            atom piece = file->atoms.items[i - 1], next = file->atoms.items[i];
            word before = word_part(file->text, 0, piece.at),
                 after = word_from(file->text, next.at);
            if (piece.at + piece.size < next.at || next.region || begins_word(s->p, after))
                continue;
            tried++;
            solid += ASK(s->p, before, word_of(" "), after) && !ASK(s->p, before, after);
        }
    }
    return solid > 2 && solid * SOLID_SHARE > tried;
}

void scanner_run(scanner *s, prober *p) {
    const string_list *corpus = &p->asking->corpus;
    AUTO_FREE VEC(size_t) changes_seen = {0};
    size_t with_returns = 0, with_lines = 0;
    s->p = p;
    if (!SET_SIZE(p, s->files, corpus->count) || !SET_SIZE(p, changes_seen, corpus->count))
        return;
    for (size_t i = 0; i < corpus->count; i++) {
        word text = {(const uint8_t *)corpus->items[i].bytes, corpus->items[i].size};
        const uint8_t *end = text.size ? memchr(text.at, '\n', text.size) : NULL;
        with_lines += end != NULL;
        with_returns += end && end > text.at && end[-1] == '\r';
        s->files.items[i].text = text;
        count_heads(s, text);
    }
    s->line_end = word_of(2 * with_returns > with_lines ? "\r\n" : "\n");
    for (size_t i = 0; i < corpus->count; i++) {
        changes_seen.items[i] = s->changes;
        scan_file(s, &s->files.items[i]);
    }
    for (size_t i = 0; i < corpus->count; i++)
        if (changes_seen.items[i] != s->changes)
            scan_file(s, &s->files.items[i]);
    for (size_t i = 0; i < s->region_count; i++)
        s->regions[i].is_comment = is_comment(s, i);
    s->has_solid_blanks = has_solid_blanks(s);
}

void scanner_release(scanner *s) {
    for (size_t i = 0; i < s->files.count; i++) {
        free(s->files.items[i].atoms.items);
        free(s->files.items[i].misread.items);
    }
    free(s->files.items);
    map_release(&s->probes);
    map_release(&s->heads);
}
