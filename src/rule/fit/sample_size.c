/* Theorem 1 with numbers: how many labels a fit needs.
 *
 * Take d examples of k positions each. A parameter lies on one of their positions or in a gap
 * between them, in at most 2kd + 1 ways. The verdicts then depend only on what the automaton does
 * in the gaps that hold parameters: for k = 1, on the state after each and the future before it;
 * otherwise on each one's state map; for plain thresholds, on nothing more. If the examples are
 * shattered, those ways number at least 2^d. The bound on labels for a VC dimension is that of
 * Blumer, Ehrenfeucht, Haussler and Warmuth, and the one for this data is Occam's razor over n^l
 * hypotheses. */
#include "rule/index/index.h"

#include <educe/fit.h>
#include <math.h>

static double vc_dimension(const index_machine *machine) {
    double states = machine->compiled.machine.state_count;
    double arity = machine->shape.instance_count, parameters = machine->shape.parameter_count;
    double gap_bits = machine->shape.method == METHOD_THRESHOLDS ? 0
                      : arity == 1                               ? log2(states) + states
                                                                 : states * log2(states);
    double shattered = floor(parameters * gap_bits);
    while (shattered + 1 <= parameters * (gap_bits + log2(2 * arity * (shattered + 1) + 1)))
        shattered++;
    return shattered;
}

static uint64_t round_up(double labels) {
    return (uint64_t)MIN(ceil(labels), 1e18);
}

educe_status educe_labels_needed(educe_job *job, const educe_index *index, double error,
                                 double confidence, educe_sample_size *out) {
    if (!(error > 0 && error < 1 && confidence > 0 && confidence < 1))
        return job_fail(job, EDUCE_BAD_INPUT,
                        "the error and the confidence must lie between 0 and 1, such as 0.05 and "
                        "0.95");
    double risk = 1 - confidence, dimension = vc_dimension(&index->machine);
    double hypotheses =
        index->machine.shape.parameter_count * log((double)MAX(index_positions(index), 1));
    double ever = MAX(4 * log2(2 / risk), 8 * dimension * log2(13 / error)) / error;
    double here = (hypotheses - log(risk)) / error;
    *out = (educe_sample_size){.labels = round_up(MIN(here, ever)),
                               .labels_ever = round_up(ever),
                               .vc_dimension = (uint64_t)dimension};
    return EDUCE_OK;
}
