#include "rule/learn/vocabulary/miner.h"

/* Past these numbers of distinct tests, no new one is taken up. Plain words may come later than the
 * rest. A test that was refused once stays refused, so the lists of the others are complete. */
enum {
    MOST_TESTS = 1 << 19,
    MOST_WITH_WORDS = 1 << 20
};

void learn_miner_release(learn_miner *miner) {
    for (size_t i = 0; i < miner->tracks.count; i++) {
        free(miner->tracks.items[i].ends.items);
        free(miner->tracks.items[i].tests.items);
    }
    free(miner->tracks.items);
    free(miner->tests.items);
    map_release(&miner->numbers);
    arena_release(&miner->pool);
}

educe_status learn_begin_track(learn_miner *miner, const learn_column *column,
                               const uint32_t *item_at) {
    map_clear(&miner->numbers);
    return VEC_PUSH(miner->job, miner->tracks, (mined_track){column, item_at, .is_prose = false});
}

educe_status learn_note(learn_miner *miner, mined_kind kind, unsigned detail, sequence_text text,
                        const learn_span *hidden) {
    uint32_t track_number = (uint32_t)miner->tracks.count - 1;
    mined_track *track = &miner->tracks.items[track_number];
    uint64_t key = hash_bytes(text.bytes, text.size) + (kind << 8 | detail);
    uint32_t number = map_get(&miner->numbers, key);
    if (number == MAP_NONE) {
        if (miner->numbers.count >= (kind == MINED_WORD ? MOST_WITH_WORDS : MOST_TESTS))
            return EDUCE_OK;
        number = (uint32_t)miner->tests.count;
        TRY(map_put(miner->job, &miner->numbers, key, number));
        TRY(VEC_PUSH(miner->job, miner->tests,
                     (mined_test){text.bytes, (uint32_t)text.size, track_number, (uint8_t)kind,
                                  (uint8_t)detail, false, 0, 0}));
    }
    mined_test *test = &miner->tests.items[number];
    test->is_key |= hidden && !hidden->is_time;
    test->in_times += hidden ? 1 : -1;
    if (test->last_item == track->ends.count + 1)
        return EDUCE_OK;
    test->last_item = (uint32_t)track->ends.count + 1;
    return VEC_PUSH(miner->job, track->tests, number);
}

educe_status learn_end_item(learn_miner *miner) {
    mined_track *track = &miner->tracks.items[miner->tracks.count - 1];
    if (track->ends.count % 4096 == 0)
        TRY(job_progress(miner->job, "finding letter tests", 0, 0));
    return VEC_PUSH(miner->job, track->ends, (uint32_t)track->tests.count);
}
