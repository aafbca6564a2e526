#include "rule/logic/mirror.h"

#include "rule/sequence/letters/characters.h"

static bool passes(formula_store *store, const letter_test *test, uint8_t base) {
    bool holds = false;
    if (store->status == EDUCE_OK)
        formula_note(
            store, letter_test_holds(store->job, test, EDUCE_UNIT_BASE, (char *)&base, 1, &holds));
    return holds;
}

/* A rule that asks for U and not for T is about RNA, where U pairs with A. */
static const formula *notice_uracil(formula_store *store, const formula *node, void *strand) {
    if (node->kind == FORMULA_TEST && !node->test->negated && passes(store, node->test, 'U') &&
        !passes(store, node->test, 'T'))
        *(seq_strand *)strand = SEQ_REVERSE_RNA;
    return node;
}

static formula_term mirror_term(formula_term term) {
    uint32_t other_edge = term.base == TERM_FIRST ? TERM_LAST : TERM_FIRST;
    return term_at(term.base < FORMULA_VARIABLES ? term.base : other_edge, -term.offset);
}

static const formula *mirror_test(formula_store *store, const formula *atom, seq_strand strand) {
    letter_range letters[256];
    letter_test complement = {.kind = LETTER_CLASS, .ranges = letters};
    for (uint32_t letter = '!'; letter < COUNT_OF(letters); letter++)
        if (passes(store, atom->test, seq_base((uint8_t)letter, strand)))
            letters[complement.range_count++] = (letter_range){letter, letter};
    return formula_test(store, mirror_term(atom->left), &complement);
}

static const formula *mirror_node(formula_store *store, const formula *node, void *strand) {
    formula_term left = mirror_term(node->left), right = mirror_term(node->right);
    count_spec count = node->count;
    switch (node->kind) {
    case FORMULA_TEST:
        return mirror_test(store, node, *(seq_strand *)strand);
    case FORMULA_ORDER:
    case FORMULA_MODULO:
        return formula_at_terms(store, node, right, left);
    case FORMULA_COUNT:
        if (count.direction != COUNT_AROUND)
            count.direction = count.direction == COUNT_BACK ? COUNT_AHEAD : COUNT_BACK;
        return formula_count(store, left, count, node->variable, node->parts[0], node->parts[1]);
    default:
        return formula_at_terms(store, node, left, right);
    }
}

const formula *formula_mirror(formula_store *store, const formula *prepared) {
    seq_strand strand = SEQ_REVERSE_DNA;
    formula_rewrite(store, prepared, notice_uracil, &strand);
    return formula_rewrite(store, prepared, mirror_node, &strand);
}
