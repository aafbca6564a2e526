/* The first two bytes choose the data and the options; the rest is a file of labels. */
#include "rule/labels/labels.h"

static const struct {
    const char *text;
    educe_data_options options;
} DATA[] = {
    {"a\nb\nc\nd\ne\nf\ng\nh\n", {0}},
    {"k,v\n1,a\n\n2,\"b\nc\"\n1,d\n", {.format = EDUCE_DATA_CSV, .group_by = "k"}},
    {">one\nACGTAC\nGT\n>two\nTTTT\n", {.unit = EDUCE_UNIT_BASE}},
    {">one\nACGTAC\nGT\n", {.unit = EDUCE_UNIT_BASE, .reverse_strand = true}},
};

static educe_status resolve(educe_job *job, const uint8_t *bytes, size_t size, educe_data **data,
                            educe_labels **labels) {
    size_t chosen = bytes[0] % COUNT_OF(DATA);
    educe_label_options options = {.format = bytes[0] / COUNT_OF(DATA) % (EDUCE_LABELS_GFF + 1),
                                   .class_name = bytes[1] & 1 ? "yes" : NULL,
                                   .feature = bytes[1] & 2 ? "CDS" : NULL,
                                   .weighted = bytes[1] & 4,
                                   .ignore_strand = bytes[1] & 8};
    label_request request = {bytes[1] & 16 ? 2 : 1, .named_classes = bytes[1] & 32};
    AUTO(label_set_release) label_set set = {0};
    TRY(educe_data_from_bytes(job, DATA[chosen].text, strlen(DATA[chosen].text),
                              &DATA[chosen].options, data));
    TRY(educe_labels_new(job, labels));
    educe_labels_set_rest_no(*labels, bytes[1] & 64);
    TRY(educe_labels_add_text(job, *labels, (const char *)bytes + 2, size - 2, NULL, &options));
    TRY(labels_resolve(job, *labels, *data, request, &set));
    const uint64_t *ordinals = set.ordinals.items;
    for (size_t i = 0; i < set.ordinals.count; i++)
        if (ordinals[i] >= sequence_count(*data) ||
            (set.arity == 1 && i && ordinals[i] <= ordinals[i - 1]))
            abort();
    return EDUCE_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < 2)
        return 0;
    educe_job *job = educe_job_new();
    educe_data *data = NULL;
    educe_labels *labels = NULL;
    educe_status status = resolve(job, bytes, size, &data, &labels);
    if (status != EDUCE_OK && status != EDUCE_BAD_INPUT)
        abort();
    educe_labels_free(labels);
    educe_data_free(data);
    educe_job_free(job);
    return 0;
}
