#include "rule/match/speller.h"

educe_status speller_make_tails(educe_job *job, uint32_t **tails) {
    TRY(ALLOCATE(job, *tails, SPELLER_TAILS));
    uint32_t pairs[100];
    for (uint32_t pair = 0; pair < 100; pair++)
        pairs[pair] = ('0' + pair / 10) | ('0' + pair % 10) << 8;
    for (size_t high = 0; high < 100; high++)
        for (size_t low = 0; low < 100; low++)
            (*tails)[100 * high + low] = pairs[high] | pairs[low] << 16;
    return EDUCE_OK;
}

speller_head speller_head_of(uint64_t number) {
    speller_head head;
    char digits[2 * sizeof head.digits] = {0}, *end = digits + sizeof head.digits, *first = end;
    for (number /= SPELLER_TAILS; number; number /= 10)
        *--first = (char)('0' + number % 10);
    memcpy(head.digits, first, sizeof head.digits);
    head.size = (size_t)(end - first);
    return head;
}
