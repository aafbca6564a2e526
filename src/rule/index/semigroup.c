#include "rule/index/semigroup.h"

size_t semigroup_find(const semigroup *s, uint32_t element) {
    size_t member = 0;
    while (member < s->size && s->elements[member] != element)
        member++;
    return member;
}

static size_t admit(semigroup *s, uint32_t element, size_t cap) {
    size_t member = semigroup_find(s, element);
    if (member == cap)
        s->too_large = true;
    else if (member == s->size)
        s->elements[s->size++] = element;
    return member;
}

static educe_status fill(educe_job *job, semigroup *s, monoid *m, size_t a, size_t b, size_t cap) {
    uint32_t product;
    TRY(monoid_multiply(job, m, s->elements[a], s->elements[b], &product));
    s->times[a][b] = (uint8_t)admit(s, product, cap);
    return EDUCE_OK;
}

educe_status semigroup_add(educe_job *job, semigroup *s, monoid *m, uint32_t element, size_t cap) {
    size_t closed = s->size;
    admit(s, element, cap);
    for (size_t added = closed; added < s->size; added++)
        for (size_t other = 0; other <= added && !s->too_large; other++) {
            TRY(fill(job, s, m, added, other, cap));
            TRY(fill(job, s, m, other, added, cap));
        }
    return EDUCE_OK;
}
