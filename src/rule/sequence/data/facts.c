/* What data tells of itself without reading anything. */
#include "rule/sequence/data/data.h"

bool seq_has_own_records(const educe_data *data) {
    return data->format == EDUCE_DATA_XES ||
           (data->format >= EDUCE_DATA_CONLL && data->format <= EDUCE_DATA_FASTQ);
}

educe_unit educe_data_get_unit(const educe_data *data) {
    return data->unit;
}

educe_data_format educe_data_get_format(const educe_data *data) {
    return data->format;
}

size_t educe_data_file_count(const educe_data *data) {
    return data->file_count;
}

const char *educe_data_file_name(const educe_data *data, size_t file) {
    return file < data->file_count ? data->files[file].source.name : NULL;
}

size_t educe_data_column_count(const educe_data *data) {
    return data->columns.all.count;
}

const char *educe_data_column_name(const educe_data *data, size_t column) {
    return column < data->columns.all.count ? data->columns.all.items[column].name : NULL;
}

bool sequence_is_rearranged(const educe_data *data) {
    return data->group.text || data->sort.text || data->strand;
}

bool sequence_has_records(const educe_data *data) {
    return data->group.text || seq_has_own_records(data);
}

bool sequence_is_grouped(const educe_data *data) {
    return data->group.text;
}

bool sequence_is_followed(const educe_data *data) {
    return data->files->source.follower;
}

bool sequence_is_live(const educe_data *data) {
    for (size_t i = 0; i < data->file_count; i++)
        if (data->files[i].source.kind == SEQ_SOURCE_PIPE && !data->files[i].source.ended)
            return true;
    return false;
}

uint64_t sequence_count(const educe_data *data) {
    return data->count;
}

size_t sequence_label_column(const educe_data *data) {
    return data->format == EDUCE_DATA_TRACE ? data->files->layout.width : SEQUENCE_NO_COLUMN;
}

sequence_text sequence_header(const educe_data *data, size_t file) {
    return data->files[file].header.bytes ? data->files[file].header : seq_text_of("");
}

char sequence_separator(const educe_data *data, size_t file) {
    return (char)data->files[file].layout.separator;
}
