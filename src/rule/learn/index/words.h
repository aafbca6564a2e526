/* What a word is made of. The index and the learner's tests must agree on it. */
#ifndef RULE_LEARN_INDEX_WORDS_H
#define RULE_LEARN_INDEX_WORDS_H

#include "rule/sequence/letters/characters.h"

static inline bool learn_unit_is_letter(educe_unit unit) {
    return unit == EDUCE_UNIT_BYTE || unit == EDUCE_UNIT_CHAR || unit == EDUCE_UNIT_BASE;
}

static inline bool learn_is_ascii_letter(uint32_t code) {
    return (code | 0x20) - 'a' < 26;
}

/* As \b sees it. */
static inline bool learn_is_word_character(uint32_t code) {
    if (code < 0x80)
        return learn_is_ascii_letter(code) || code - '0' < 10 || code == '_';
    utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)code);
    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
           (category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO);
}

#endif
