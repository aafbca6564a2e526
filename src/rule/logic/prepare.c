/* Makes a parsed formula ready for data of one unit. */
#include "rule/logic/formula.h"
#include "rule/sequence/letters/characters.h"

static bool has_letters(educe_unit unit) {
    return unit == EDUCE_UNIT_BYTE || unit == EDUCE_UNIT_CHAR || unit == EDUCE_UNIT_BASE;
}

static const formula *spell_out(formula_store *store, const formula *starts, educe_unit unit) {
    if (!has_letters(unit))
        return formula_fail(store, EDUCE_BAD_INPUT,
                            "'starts' needs the unit byte, char or base; to test how a line, word "
                            "or cell begins, write: is /^.../");
    const letter_test *whole = starts->test;
    formula_term term = starts->left;
    if (!whole->size)
        return formula_defined(store, term);
    size_t height = store->stack.count;
    for (size_t at = 0; at < whole->size && store->status == EDUCE_OK; term.offset++) {
        letter_test letter = {.kind = LETTER_TEXT, .text = whole->text + at, .size = 1};
        if (unit == EDUCE_UNIT_CHAR)
            letter.size = seq_decode(letter.text, whole->size - at, &(uint32_t){0});
        formula_push(store, formula_test(store, term, &letter));
        at += letter.size;
    }
    return formula_join_pushed(store, FORMULA_AND, height);
}

/* A bit for each of A, C, G and T that an IUPAC code allows; 0 for any other letter. */
static unsigned bases_of(char code) {
    static const char CODES[] = "ACMGRSVTWYHKDBN"; /* each at its bits, less one */
    char upper = (char)seq_upper((uint8_t)code);
    const char *found = upper ? strchr(CODES, upper == 'U' ? 'T' : upper) : NULL;
    return found ? (unsigned)(found - CODES) + 1 : 0;
}

/* An ambiguous letter of the data fits if all that it may stand for does. */
static const formula *fits_code(formula_store *store, formula_term term, char code) {
    letter_range letters[2 * ('Z' - 'A' + 1)];
    letter_test fitting = {.kind = LETTER_CLASS, .ranges = letters};
    for (uint32_t letter = 'A'; letter <= 'z'; letter++)
        if (bases_of((char)letter) && !(bases_of((char)letter) & ~bases_of(code)))
            letters[fitting.range_count++] = (letter_range){letter, letter};
    return formula_test(store, term, &fitting);
}

static const formula *spell_out_motif(formula_store *store, const formula *like, educe_unit unit) {
    if (!has_letters(unit))
        return formula_fail(store, EDUCE_BAD_INPUT,
                            "'starts like' needs bases; is --data-format fasta missing?");
    const letter_test *motif = like->test;
    AUTO_FREE formula_list fits = {0};
    formula_term last = like->left;
    for (size_t i = 0; i < motif->size && store->status == EDUCE_OK; i++) {
        if (!bases_of(motif->text[i]))
            return formula_fail(store, EDUCE_BAD_INPUT,
                                "letter %zu of the motif is no IUPAC code (ACGTU RYSWKM BDHV N)",
                                i + 1);
        last.offset = like->left.offset + (int32_t)i;
        formula_push_to(store, &fits, fits_code(store, last, motif->text[i]));
    }
    size_t needed = fits.count - MIN(like->mismatches, fits.count);
    const formula *enough = formula_at_least(store, needed, fits.items, fits.count);
    const formula *start = formula_defined(store, like->left);
    return formula_and(store, enough, formula_and(store, start, formula_defined(store, last)));
}

static const formula *check_values(formula_store *store, const formula *node, educe_unit unit) {
    if (unit != EDUCE_UNIT_LINE && unit != EDUCE_UNIT_ROW)
        return formula_fail(store, EDUCE_BAD_INPUT,
                            "times and fields need lines or rows; is --unit wrong?");
    if (node->kind == FORMULA_COMPARE && node->left.base != node->right.base)
        return formula_fail(
            store, EDUCE_BAD_INPUT,
            "cells can be compared at offsets from one variable, as in x.a < (x - 1).b, or by = "
            "or != in a conjunct of an event, as in: ever (it.a != x.b and ...) before x");
    return node;
}

static const formula *both_defined_if(formula_store *store, const formula *atom, bool holds) {
    if (!holds)
        return formula_constant(false);
    const formula *left = formula_defined(store, atom->left);
    return formula_and(store, left, formula_defined(store, atom->right));
}

/* `term` is at the edge if it has no neighbour in the direction `outward`, and otherwise inside. */
static const formula *compare_with_edge(formula_store *store, formula_term term,
                                        formula_relation relation, int outward) {
    const formula *inside = formula_defined(store, term_at(term.base, term.offset + outward));
    bool at_edge = relation_holds(relation, 0, 0);
    const formula *holds = formula_constant(at_edge);
    if (at_edge != relation_holds(relation, 0, outward))
        holds = at_edge ? formula_not(store, inside) : inside;
    return formula_and(store, formula_defined(store, term), holds);
}

static bool is_edge(formula_term term) {
    return term.base >= TERM_FIRST && term.offset == 0;
}

/* A parameter may lie in another record, so it is left alone. */
static const formula *simplify_order(formula_store *store, const formula *atom) {
    formula_term left = atom->left, right = atom->right;
    if (term_is_parameter(left) || term_is_parameter(right))
        return atom;
    if (left.base == right.base)
        return both_defined_if(store, atom,
                               relation_holds(atom->relation, left.offset, right.offset));
    if (abs(left.offset + right.offset) == FORMULA_MAX_OFFSET)
        return atom;
    if (is_edge(right))
        return compare_with_edge(store, left, atom->relation, right.base == TERM_FIRST ? -1 : 1);
    if (is_edge(left))
        return compare_with_edge(store, right, relation_mirror(atom->relation),
                                 left.base == TERM_FIRST ? -1 : 1);
    return atom;
}

static const formula *prepare_node(formula_store *store, const formula *node, void *context) {
    educe_unit unit = *(const educe_unit *)context;
    if (node->kind == FORMULA_STARTS)
        return spell_out(store, node, unit);
    if (node->kind == FORMULA_LIKE)
        return spell_out_motif(store, node, unit);
    if (node->kind == FORMULA_COMPARE || node->kind == FORMULA_KEYED)
        return check_values(store, node, unit);
    if (node->kind == FORMULA_ORDER)
        return simplify_order(store, node);
    if (node->kind == FORMULA_MODULO && node->left.base == node->right.base &&
        !term_is_parameter(node->left)) {
        int64_t excess = (int64_t)node->left.offset - node->right.offset - node->remainder;
        return both_defined_if(store, node, excess % node->modulus == 0);
    }
    if (node->kind == FORMULA_TEST && node->test->column && has_letters(unit))
        return formula_fail(store, EDUCE_BAD_INPUT,
                            "the column '%s' needs a table; is --unit row missing?",
                            node->test->column);
    return node;
}

educe_status formula_prepare(formula_store *store, const formula *original, educe_unit unit,
                             const formula **out) {
    *out = formula_rewrite(store, original, prepare_node, &unit);
    return formula_check(store);
}
