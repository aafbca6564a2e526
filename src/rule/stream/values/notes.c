#include "rule/stream/values/notes.h"

enum {
    SHARING_TAPES = 8 /* a rule may have several notes, of two tapes each */
};

void notes_release(position_notes *notes) {
    tape_release(&notes->ends);
    tape_release(&notes->words);
}

educe_status notes_put(educe_job *job, position_notes *notes, uint64_t position,
                       const vec_u64 *note) {
    notes->ends.memory_words = notes->words.memory_words = tape_share(SHARING_TAPES);
    if ((int64_t)position >= notes->ends.end)
        TRY(tape_append(job, &notes->ends, NULL, position + 1 - (uint64_t)notes->ends.end));
    TRY(tape_append(job, &notes->words, note->items, note->count));
    TRY(tape_append(job, &notes->words, &(uint64_t){note->count}, 1));
    *tape_at(&notes->ends, (int64_t)position) = (uint64_t)notes->words.end;
    return EDUCE_OK;
}

const uint64_t *notes_get(const position_notes *notes, uint64_t position, size_t *size) {
    bool covered = (int64_t)position < notes->ends.end;
    int64_t end = covered ? (int64_t)*tape_at(&notes->ends, (int64_t)position) : 0;
    *size = end ? *tape_at(&notes->words, end - 1) : 0;
    return end ? tape_at(&notes->words, end - 1 - (int64_t)*size) : NULL;
}

void notes_drop(position_notes *notes, uint64_t position) {
    const uint64_t *note = NULL;
    size_t size;
    for (uint64_t at = position; !note && (int64_t)at < notes->ends.end; at++)
        note = notes_get(notes, at, &size);
    tape_drop(&notes->words,
              note ? notes->words.begin + (note - notes->words.words) : notes->words.end);
    tape_drop(&notes->ends, (int64_t)position);
    if ((int64_t)position > notes->ends.end)
        notes->ends.begin = notes->ends.end = (int64_t)position;
}
