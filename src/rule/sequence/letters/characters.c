#include "rule/sequence/letters/characters.h"

bool seq_has_stray_bytes(sequence_text text) {
    for (size_t at = 0; at < text.size;) {
        uint32_t code;
        size_t size = seq_decode(text.bytes + at, text.size - at, &code);
        if (size == 1 && code >= 0x80)
            return true;
        at += size;
    }
    return false;
}

size_t seq_count_occurrences(sequence_text text, sequence_text part) {
    size_t count = 0;
    for (const char *at = text.bytes, *end = at + text.size;
         at < end && (at = memmem(at, (size_t)(end - at), part.bytes, part.size)); at++)
        count++;
    return count;
}

educe_status seq_mend(educe_job *job, sequence_text *text, vec_u8 *scratch) {
    if (!seq_has_stray_bytes(*text))
        return EDUCE_OK;
    TRY(VEC_RESERVE(job, *scratch, 2 * text->size + 64)); /* PCRE2 reads whole vectors */
    size_t size = 0;
    for (size_t at = 0; at < text->size;) {
        uint32_t code;
        at += seq_decode(text->bytes + at, text->size - at, &code);
        size += (size_t)utf8proc_encode_char((utf8proc_int32_t)code, scratch->items + size);
    }
    *text = (sequence_text){(const char *)scratch->items, size};
    return EDUCE_OK;
}

size_t seq_unmend(sequence_text text, size_t mended) {
    size_t at = 0;
    for (size_t passed = 0; passed < mended;) {
        uint32_t code;
        size_t size = seq_decode(text.bytes + at, text.size - at, &code);
        at += size;
        passed += size == 1 && code >= 0x80 ? 2 : size;
    }
    return at;
}

static size_t skip_range(sequence_text text, size_t at, char low, char high) {
    while (at < text.size && text.bytes[at] >= low && text.bytes[at] <= high)
        at++;
    return at;
}

/* The size of the escape sequence of ECMA-48 that starts a text, or 0. */
static size_t code_size(sequence_text text) {
    if (seq_text_starts(text, "\033]")) { /* such as a link; it ends in BEL or ESC \ */
        size_t end = 2;
        while (end < text.size && (uint8_t)text.bytes[end] >= ' ')
            end++;
        sequence_text rest = {text.bytes + end, text.size - end};
        return seq_text_starts(rest, "\a")       ? end + 1
               : seq_text_starts(rest, "\033\\") ? end + 2
                                                 : 0;
    }
    size_t last = seq_text_starts(text, "\033[") ? skip_range(text, 2, '0', '?') : 1;
    last = skip_range(text, last, ' ', '/');
    bool closed =
        last > 1 && last < text.size && text.bytes[last] >= '0' && text.bytes[last] <= '~';
    return closed ? last + 1 : 0;
}

size_t seq_strip_colours(sequence_text text, uint8_t *to) {
    size_t size = 0;
    while (text.size) {
        const char *escape = memchr(text.bytes, SEQ_ESCAPE, text.size);
        size_t kept = escape ? (size_t)(escape - text.bytes) : text.size;
        size_t code = escape ? code_size((sequence_text){escape, text.size - kept}) : 0;
        kept += escape && !code;
        memmove(to + size, text.bytes, kept);
        size += kept;
        text = (sequence_text){text.bytes + kept + code, text.size - kept - code};
    }
    return size;
}

void seq_complement(uint8_t *bases, size_t count, seq_strand strand) {
    const char *complements =
        strand == SEQ_REVERSE_RNA ? "UVGHEFCDIJMLKNOPQYSAABWXRZ" : "TVGHEFCDIJMLKNOPQYSAABWXRZ";
    for (size_t i = 0; i < count && strand != SEQ_FORWARD; i++)
        if (bases[i] >= 'A' && bases[i] <= 'Z')
            bases[i] = (uint8_t)complements[bases[i] - 'A'];
}

uint8_t seq_base(uint8_t letter, seq_strand strand) {
    letter = seq_upper(letter);
    seq_complement(&letter, 1, strand);
    return letter;
}
