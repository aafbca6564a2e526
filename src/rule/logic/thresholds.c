#include "rule/logic/thresholds.h"

#include "base/map.h"

typedef struct {
    educe_job *job;
    threshold_circuit *circuit;
    map64 gate_of; /* by the id of a formula */
} translation;

static void translation_release(translation *t) {
    map_release(&t->gate_of);
}

static educe_status add_gate(translation *t, threshold_gate gate, uint32_t *number) {
    *number = (uint32_t)t->circuit->gates.count;
    return VEC_PUSH(t->job, t->circuit->gates, gate);
}

static bool is_parameter(formula_term term) {
    return !term.offset && term.base >= FORMULA_PARAMETER && term.base < FORMULA_VARIABLES;
}

static educe_status translate_order(translation *t, const formula *atom, uint32_t *gate) {
    bool parameter_first = is_parameter(atom->left);
    formula_term instance = parameter_first ? atom->right : atom->left;
    formula_term parameter = parameter_first ? atom->left : atom->right;
    bool holds[3]; /* before, at and after the parameter */
    for (int side = 0; side < 3; side++)
        holds[side] = parameter_first ? relation_holds(atom->relation, 1, side)
                                      : relation_holds(atom->relation, side, 1);
    threshold_circuit *circuit = t->circuit;
    if (instance.base || instance.offset || !is_parameter(parameter) || holds[0] == holds[2]) {
        circuit->found = false;
        return EDUCE_OK;
    }
    uint32_t number = parameter.base - FORMULA_PARAMETER;
    *(holds[1] == holds[2] ? &circuit->passed_at : &circuit->passed_after) |= 1U << number;
    circuit->found &= !(circuit->passed_at & circuit->passed_after);
    TRY(add_gate(t, (threshold_gate){GATE_PASSED, number, 0}, gate));
    return holds[2] ? EDUCE_OK : add_gate(t, (threshold_gate){GATE_NOT, *gate, 0}, gate);
}

static educe_status translate(translation *t, const formula *f, uint32_t *gate);

static educe_status translate_connective(translation *t, const formula *f, gate_kind kind,
                                         uint32_t *gate) {
    TRY(translate(t, f->parts[0], gate));
    if (kind == GATE_NOT)
        return add_gate(t, (threshold_gate){kind, *gate, 0}, gate);
    for (uint32_t i = 1; i < f->part_count; i++) {
        uint32_t other;
        TRY(translate(t, f->parts[i], &other));
        TRY(add_gate(t, (threshold_gate){kind, *gate, other}, gate));
    }
    return EDUCE_OK;
}

static educe_status translate_new(translation *t, const formula *f, uint32_t *gate) {
    formula_list *windows = &t->circuit->windows;
    if (f->bounded && !(f->positions & ~formula_bit(0))) {
        TRY(add_gate(t, (threshold_gate){GATE_WINDOW, (uint32_t)windows->count, 0}, gate));
        return VEC_PUSH(t->job, *windows, f);
    }
    switch (f->kind) {
    case FORMULA_ORDER:
        return translate_order(t, f, gate);
    case FORMULA_NOT:
        return translate_connective(t, f, GATE_NOT, gate);
    case FORMULA_AND:
        return translate_connective(t, f, GATE_AND, gate);
    case FORMULA_OR:
        return translate_connective(t, f, GATE_OR, gate);
    case FORMULA_IFF:
        return translate_connective(t, f, GATE_IFF, gate);
    default:
        t->circuit->found = false;
        return EDUCE_OK;
    }
}

static educe_status translate(translation *t, const formula *f, uint32_t *gate) {
    *gate = t->circuit->found ? map_get(&t->gate_of, f->id) : 0;
    if (*gate != MAP_NONE)
        return EDUCE_OK;
    *gate = 0;
    TRY(translate_new(t, f, gate));
    return map_put(t->job, &t->gate_of, f->id, *gate);
}

educe_status thresholds_find(formula_store *store, const formula *prepared,
                             threshold_circuit *circuit) {
    *circuit = (threshold_circuit){.found = true};
    AUTO(translation_release) translation t = {store->job, circuit, {0}};
    uint32_t root;
    circuit->found = !prepared->valued;
    return translate(&t, prepared, &root);
}

void threshold_circuit_release(threshold_circuit *circuit) {
    free(circuit->gates.items);
    free(circuit->windows.items);
    *circuit = (threshold_circuit){0};
}
