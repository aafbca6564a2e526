#include "sequence/letters/characters.h"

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

void seq_complement(uint8_t *bases, size_t count) {
    static const char COMPLEMENTS[] = "TVGHEFCDIJMLKNOPQYSAABWXRZ";
    for (size_t i = 0; i < count; i++)
        if (bases[i] >= 'A' && bases[i] <= 'Z')
            bases[i] = (uint8_t)COMPLEMENTS[bases[i] - 'A'];
}

uint8_t seq_base(uint8_t letter, bool reverse_strand) {
    letter = seq_upper(letter);
    seq_complement(&letter, reverse_strand);
    return letter;
}
