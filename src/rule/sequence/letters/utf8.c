/* Whether a byte is in its right place depends only on the three before it, so the loop has no
 * state and the compiler vectorises it. */
#include "rule/sequence/letters/utf8.h"

#include "base/memory.h"

enum {
    BACK = 3,
    BLOCK = 512
};

/* For the `count` bytes that follow the first BACK. */
INLINED bool has_fault(const uint8_t *bytes, size_t count) {
    uint8_t faults = 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t byte = bytes[i + 3], before = bytes[i + 2];
        bool expected = (before >= 0xc0) | (bytes[i + 1] >= 0xe0) | (bytes[i] >= 0xf0);
        bool continues = (byte & 0xc0) == 0x80, unused = ((byte & 0xfe) == 0xc0) | (byte > 0xf4);
        bool overlong = ((before == 0xe0) & (byte < 0xa0)) | ((before == 0xf0) & (byte < 0x90));
        bool no_character = ((before == 0xed) & (byte > 0x9f)) | ((before == 0xf4) & (byte > 0x8f));
        faults |= (expected ^ continues) | unused | overlong | no_character;
    }
    return faults;
}

INLINED bool is_ascii(const uint8_t *bytes) {
    uint64_t any = bytes[0] | bytes[1] | bytes[2];
    for (size_t i = 0; i < BLOCK; i += sizeof any) {
        uint64_t eight;
        memcpy(&eight, bytes + BACK + i, sizeof eight);
        any |= eight;
    }
    return !(any & 0x8080808080808080U);
}

/* Several times faster than has_fault, but knows only the first bytes that any continuation may
 * follow, up to characters of three bytes. Conditions are in the top bits. */
INLINED bool is_plainly_right(const uint8_t *bytes) {
    uint8_t faults = 0, highest = bytes[0], least_distance = UINT8_MAX;
    for (size_t i = 0; i < BLOCK; i++) {
        uint8_t byte = bytes[i + 3], before = bytes[i + 2], earlier = bytes[i + 1];
        uint8_t doubled = earlier + earlier;
        uint8_t expected = (before & (before + before)) | (earlier & doubled & (doubled + doubled));
        faults |= expected ^ (byte & ~(byte + byte));
        uint8_t from_overlong = (before | 1) ^ 0xc1, from_e0 = before ^ 0xe0,
                from_ed = before ^ 0xed;
        uint8_t distance = from_e0 < from_ed ? from_e0 : from_ed;
        distance = distance < from_overlong ? distance : from_overlong;
        least_distance = least_distance < distance ? least_distance : distance;
        highest = highest > before ? highest : before;
    }
    return faults < 0x80 && least_distance && MAX(highest, bytes[1]) < 0xf0 &&
           bytes[BLOCK + 2] < 0xf0 && (bytes[BLOCK + 2] | 1) != 0xc1;
}

INLINED bool check_text(const uint8_t *bytes, size_t size) {
    uint8_t head[2 * BACK] = {0}, tail[BACK + 1] = {0};
    size_t edge = MIN(size, (size_t)BACK), at = 0;
    memcpy(head + BACK, bytes, edge);
    memcpy(tail + BACK - edge, bytes + size - edge, edge);
    for (; at + BACK + BLOCK <= size; at += BLOCK)
        if (!is_ascii(bytes + at) && !is_plainly_right(bytes + at) && has_fault(bytes + at, BLOCK))
            return false;
    return !has_fault(bytes + at, size - edge - at) && !has_fault(head, BACK) &&
           !has_fault(tail, 1);
}

#if CPU_X86
TARGET_AVX2 static bool check_avx2(const uint8_t *bytes, size_t size) {
    return check_text(bytes, size);
}

TARGET_AVX512 static bool check_avx512(const uint8_t *bytes, size_t size) {
    return check_text(bytes, size);
}
#endif

bool seq_is_utf8(cpu_kernels kernels, sequence_text text) {
    const uint8_t *bytes = (const uint8_t *)text.bytes;
#if CPU_X86
    if (kernels != KERNELS_PORTABLE)
        return (kernels == KERNELS_AVX2 ? check_avx2 : check_avx512)(bytes, text.size);
#endif
    (void)kernels;
    return check_text(bytes, text.size);
}
