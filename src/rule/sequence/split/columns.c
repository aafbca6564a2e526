#include "rule/sequence/split/columns.h"

#include "rule/sequence/letters/characters.h"

/* The key under which a path is, or would be, in the map. A collision moves it on. */
static uint64_t key_of(const seq_columns *columns, sequence_text path, size_t *column) {
    for (uint64_t key = hash_bytes(path.bytes, path.size);; key++) {
        uint32_t found = map_get(&columns->by_path, key);
        *column = found < columns->all.count ? found : SEQUENCE_NO_COLUMN;
        if (*column == SEQUENCE_NO_COLUMN ||
            seq_text_equal(path, seq_text_of(columns->all.items[found].path)))
            return key;
    }
}

size_t seq_columns_find(const seq_columns *columns, sequence_text path) {
    size_t column;
    key_of(columns, path, &column);
    return column;
}

educe_status seq_columns_add(educe_job *job, seq_columns *columns, const char *name,
                             const char *path, seq_column_kind kind) {
    size_t earlier;
    uint64_t key = key_of(columns, seq_text_of(path), &earlier);
    TRY(VEC_RESERVE(job, columns->all, columns->all.count + 1));
    if (earlier == SEQUENCE_NO_COLUMN)
        TRY(map_put(job, &columns->by_path, key, (uint32_t)columns->all.count));
    else
        columns->all.items[earlier].repeated = true;
    columns->all.items[columns->all.count++] = (seq_column){name, path, .kind = kind};
    return EDUCE_OK;
}

void seq_columns_release(seq_columns *columns) {
    for (size_t i = 0; i < columns->patterns.count; i++)
        seq_regex_release(&columns->patterns.items[i]);
    free(columns->patterns.items);
    free(columns->captures.items);
    free(columns->all.items);
    map_release(&columns->by_path);
    *columns = (seq_columns){0};
}

bool seq_path_makes_name(sequence_text path, const char *name) {
    for (size_t i = 0; i < path.size; i++)
        if (!name[i] || name[i] != (path.bytes[i] == *SEQUENCE_PATH_STEP ? '.' : path.bytes[i]))
            return false;
    return !name[path.size];
}

bool seq_column_has_path(const seq_column *column, sequence_text path) {
    return column->either ? seq_path_makes_name(path, column->name)
                          : seq_text_equal(path, seq_text_of(column->path));
}
