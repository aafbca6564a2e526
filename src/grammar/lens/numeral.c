#include "grammar/lens/numeral.h"

#include <zlib.h>

enum {
    MORE = 0x80, /* in a varint, that a byte follows; in DER, that the others are counted */
    SEVEN_BITS = 0x7f,
    LONGEST_READ = 9 /* bytes or digits of a number without a width: no length needs more */
};

static unsigned base_of(numeral written) {
    static const uint16_t bases[] = {256, 256, 128, 128, 256, 10, 8, 16, 16};
    return bases[written.style];
}

static const char *digits_of(numeral written) {
    return written.style == NUMERAL_UPPER_HEX ? "0123456789ABCDEF" : "0123456789abcdef";
}

size_t numeral_write(numeral written, uint64_t number, uint8_t bytes[NUMERAL_ROOM]) {
    bool is_counted = written.style == NUMERAL_DER && number >= MORE;
    uint8_t digits[NUMERAL_ROOM]; /* the lowest first */
    size_t count = 0;
    unsigned base = base_of(written), bits = __builtin_ctz(base);
    do {
        digits[count++] = base == 10 ? number % 10 : number & (base - 1);
        number = base == 10 ? number / 10 : number >> bits;
    } while (number || count < written.width);
    if (written.width && count > written.width)
        return 0;
    if (is_counted)
        *bytes++ = MORE | count;
    bool lowest_first = written.style == NUMERAL_LITTLE_ENDIAN || written.style == NUMERAL_VARINT;
    for (size_t i = 0; i < count; i++) {
        bytes[i] = digits[lowest_first ? i : count - 1 - i];
        if (written.style >= NUMERAL_DECIMAL)
            bytes[i] = digits_of(written)[bytes[i]];
        else if (base == MORE && i + 1 < count)
            bytes[i] |= MORE;
    }
    return count + is_counted;
}

static size_t read_text(numeral written, const uint8_t *bytes, size_t size, uint64_t *number) {
    const char *digits = digits_of(written);
    size_t most = MIN(size, written.width ? written.width : bytes[0] == '0' ? 1 : LONGEST_READ + 1);
    size_t count = 0;
    for (const char *digit; count < most; count++)
        if (!(digit = memchr(digits, bytes[count], base_of(written))) ||
            __builtin_mul_overflow(*number, base_of(written), number) ||
            __builtin_add_overflow(*number, digit - digits, number))
            break;
    return count < written.width ? 0 : count;
}

static size_t read_sevens(numeral written, const uint8_t *bytes, size_t size, uint64_t *number) {
    bool lowest_first = written.style == NUMERAL_VARINT;
    for (size_t i = 0; i < MIN(size, LONGEST_READ); i++) {
        uint64_t digit = bytes[i] & SEVEN_BITS;
        *number = lowest_first ? *number | digit << 7 * i : *number << 7 | digit;
        if (!(bytes[i] & MORE))
            return !i || bytes[lowest_first ? i : 0] & SEVEN_BITS ? i + 1 : 0;
    }
    return 0;
}

static size_t read_der(const uint8_t *bytes, size_t size, uint64_t *number) {
    *number = bytes[0];
    if (bytes[0] < MORE)
        return 1;
    numeral rest = {NUMERAL_BIG_ENDIAN, bytes[0] & SEVEN_BITS};
    if (!rest.width || rest.width >= LONGEST_READ ||
        !numeral_read(rest, bytes + 1, size - 1, number))
        return 0;
    return bytes[1] && *number >= MORE ? rest.width + 1 : 0;
}

size_t numeral_read(numeral written, const uint8_t *bytes, size_t size, uint64_t *number) {
    *number = 0;
    if (!size || size < written.width)
        return 0;
    if (written.style >= NUMERAL_DECIMAL)
        return read_text(written, bytes, size, number);
    if (written.style == NUMERAL_DER)
        return read_der(bytes, size, number);
    if (!written.width)
        return read_sevens(written, bytes, size, number);
    for (size_t i = 0; i < written.width; i++)
        *number =
            *number << 8 | bytes[written.style == NUMERAL_BIG_ENDIAN ? i : written.width - 1 - i];
    return written.width;
}

size_t field_write_amount(const span_mark *field, uint64_t amount, uint8_t bytes[NUMERAL_ROOM]) {
    int64_t number = (int64_t)(amount / field->unit) + field->offset;
    if (amount % field->unit || number < 0 || (field->most && number > field->most))
        return 0;
    return numeral_write(field->written, number, bytes);
}

bool field_amount(const span_mark *field, uint64_t number, uint32_t *amount) {
    if (number > (field->most ? field->most : (uint64_t)UINT32_MAX * 2))
        return false;
    int64_t units = (int64_t)number - field->offset;
    return units >= 0 && !__builtin_mul_overflow(units, field->unit, amount);
}

static uint32_t checksum_of(checksum_kind kind, const uint8_t *span, size_t size) {
    if (kind == CHECKSUM_CRC32)
        return size ? crc32_z(0, span, size) : 0;
    if (kind == CHECKSUM_ADLER32)
        return size ? adler32_z(1, span, size) : 1;
    uint32_t sum = 0, parity = 0;
    for (size_t i = 0; i < size; i++) {
        sum += span[i];
        parity ^= span[i];
    }
    return kind == CHECKSUM_XOR ? parity : kind == CHECKSUM_SUM ? sum : -sum;
}

size_t field_write_checksum(const span_mark *field, const uint8_t *span, size_t size,
                            uint8_t bytes[NUMERAL_ROOM]) {
    uint64_t number = checksum_of(field->checksum, span, size), range = 1;
    for (size_t i = 0; i < field->written.width && range <= UINT32_MAX; i++)
        range *= base_of(field->written);
    return numeral_write(field->written, field->written.width ? number % range : number, bytes);
}
