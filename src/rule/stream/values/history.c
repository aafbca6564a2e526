/* A list is a block of entries, the oldest first. It is thinned out when it is full, and moves to a
 * block of twice the size if that frees too little. Entries without any word are just counted. */
#include "rule/stream/values/long_lists.h"

enum {
    MOST_WIDTH = 4 + VALUE_WORDS * (1 + KEYED_MAX_FIELDS),
    SHORT_WALK = 8 /* that is faster than bisecting */
};

/* The nearer entries that have been found to dominate, and the earliest of their times. */
typedef struct {
    uint64_t count;
    int64_t floor;
} dominators;

void history_init(history *events, const history_shape *shape) {
    *events = (history){.shape = *shape, .latest = INT64_MIN};
    events->time = shape->has_positions;
    events->ordinal = events->time + shape->has_times;
    events->struck = events->ordinal + shape->has_ordinals;
    events->counted =
        events->struck + (shape->distinct && !shape->match_count && shape->ceiling > LONG_LIST / 2);
    events->compared = events->counted + VALUE_WORDS * shape->distinct;
    events->width = events->compared + VALUE_WORDS * shape->match_count;
    events->places.payload = 1;
    events->seen.payload = sizeof(dominators) / sizeof(uint64_t);
}

void history_release(history *events) {
    free(events->pool.items);
    free(events->found.items);
    key_table_release(&events->seen);
    key_table_release(&events->places);
}

void history_clear(history *events) {
    if (events->pool.count)
        memset(events->vacant, 0, sizeof events->vacant);
    events->pool.count = events->lateness = events->repeats = 0;
    events->latest = INT64_MIN;
    key_table_clear(&events->places);
    events->swept_places = 0;
}

static int64_t time_of(const history *events, const uint64_t *entry) {
    return events->shape.has_times ? (int64_t)entry[events->time] : 0;
}

static void copy_entry(const history *events, uint64_t *to, const uint64_t *from) {
    for (size_t word = 0; word < events->width; word++)
        to[word] = from[word];
}

static void remove_entries(history *events, entry_list *list, size_t index, size_t count) {
    list->count -= count;
    if (index < list->count)
        memmove(entry_at(events, *list, index), entry_at(events, *list, index + count),
                (list->count - index) * events->width * sizeof(uint64_t));
}

static void vacate(history *events, entry_list list) {
    *entry_at(events, list, 0) = events->vacant[list.size_class];
    events->vacant[list.size_class] = (uint64_t)list.first + 1;
}

static educe_status take_block(educe_job *job, history *events, unsigned size_class,
                               entry_list *block) {
    size_t end = events->pool.count / events->width, size = (size_t)1 << size_class;
    if (size_class == HISTORY_SIZE_CLASSES || end + size > UINT32_MAX)
        return job_fail(job, EDUCE_LIMIT,
                        "a short form can remember at most 67 million events of one key, and 2 "
                        "billion in all");
    uint64_t *vacant = &events->vacant[size_class];
    *block = (entry_list){.first = *vacant ? *vacant - 1 : end, .size_class = size_class};
    if (*vacant) {
        *vacant = *entry_at(events, *block, 0);
        return EDUCE_OK;
    }
    TRY(VEC_RESERVE(job, events->pool, (end + size) * events->width));
    events->pool.count = (end + size) * events->width;
    return EDUCE_OK;
}

/* Whether `needed` of them make an entry of this time needless. Until there are so many, it joins
 * them. */
static bool dominate(dominators *nearer, uint64_t needed, int64_t time) {
    if (nearer->count >= needed)
        return time <= nearer->floor;
    nearer->floor = nearer->count++ ? MIN(nearer->floor, time) : time;
    return false;
}

/* Entries that are alike in all their values pass and fail together. */
static educe_status has_enough_twins(educe_job *job, history *events, const uint64_t *entry,
                                     bool *needless) {
    stream_value all = VALUE_EMPTY;
    for (size_t word = events->counted; word < events->width; word += VALUE_WORDS)
        all = value_pair(all, value_read(entry + word));
    uint64_t *words;
    dominators twins;
    TRY(key_table_get(job, &events->seen, all, &words));
    memcpy(&twins, words, sizeof twins);
    *needless = dominate(&twins, events->shape.distinct ? 1 : events->shape.ceiling,
                         time_of(events, entry));
    memcpy(words, &twins, sizeof twins);
    return EDUCE_OK;
}

/* Whether the entry differs in every value from those that were found unlike before. */
static educe_status is_unlike(educe_job *job, history *events, const uint64_t *entry,
                              bool *unlike) {
    stream_value keys[1 + KEYED_MAX_FIELDS];
    size_t count = 0;
    *unlike = true;
    for (size_t word = events->counted; word < events->width && *unlike; word += VALUE_WORDS) {
        keys[count] = value_pair((stream_value){word, 0}, value_read(entry + word));
        *unlike = !key_table_find(&events->seen, keys[count++]);
    }
    uint64_t *unused;
    for (size_t i = 0; i < count && *unlike; i++)
        TRY(key_table_insert(job, &events->seen, keys[i], &unused));
    return EDUCE_OK;
}

/* Among entries that are all unlike, a query's value fails at most one for each `!=`, and for each
 * negated `=`. A negated `!=` can fail them all. */
static uint64_t enough_unlike(const history_shape *shape) {
    for (size_t i = 0; i < shape->match_count; i++)
        if (shape->negated && shape->relations[i] == RELATION_UNEQUAL)
            return HISTORY_UNLIMITED;
    return shape->ceiling + shape->match_count;
}

static bool compares_values(const history *events) {
    return events->shape.match_count || events->repeats;
}

static educe_status thin_out(educe_job *job, history *events, entry_list *list) {
    uint64_t needed = enough_unlike(&events->shape);
    dominators diverse = {0};
    size_t kept_from = list->count;
    key_table_clear(&events->seen);
    for (size_t i = list->count; i-- > 0;) {
        const uint64_t *entry = entry_at(events, *list, i);
        bool needless = false, judged = true;
        if (compares_values(events))
            TRY(has_enough_twins(job, events, entry, &needless));
        if (compares_values(events) && !needless && diverse.count < needed)
            TRY(is_unlike(job, events, entry, &judged));
        if (!needless && !(judged && dominate(&diverse, needed, time_of(events, entry))))
            copy_entry(events, entry_at(events, *list, --kept_from), entry);
    }
    remove_entries(events, list, 0, kept_from);
    return EDUCE_OK;
}

/* The entries that no query can reach again. */
static size_t count_distant(const history *events, entry_list list) {
    uint64_t within = events->shape.within;
    size_t distant = 0;
    while (within && distant < list.count &&
           *entry_at(events, list, distant) + within < *entry_at(events, list, list.count - 1))
        distant++;
    return distant;
}

static educe_status enlarge(educe_job *job, history *events, entry_list *list) {
    entry_list larger;
    TRY(take_block(job, events, list->size_class + 1, &larger));
    larger.count = list->count;
    memcpy(entry_at(events, larger, 0), entry_at(events, *list, 0),
           list->count * events->width * sizeof(uint64_t));
    vacate(events, *list);
    *list = larger;
    return EDUCE_OK;
}

static educe_status make_room(educe_job *job, history *events, entry_list *list, stream_value key) {
    if (!list->count)
        return take_block(job, events, 0, list);
    size_t capacity = (size_t)1 << list->size_class;
    if (list->count < capacity)
        return EDUCE_OK;
    if (list_is_long(events, *list))
        long_list_withdraw(events, list, key);
    remove_entries(events, list, 0, count_distant(events, *list));
    if (list->count > events->shape.ceiling)
        TRY(thin_out(job, events, list));
    if (4 * (size_t)list->count > 3 * capacity)
        TRY(enlarge(job, events, list));
    return list_is_long(events, *list) ? long_list_enter(job, events, *list, key, 0) : EDUCE_OK;
}

/* The index of the nearest entry with the same values, or the list's count. */
static size_t find_twin(const history *events, entry_list list, const uint64_t *added) {
    size_t from = events->counted, size = (events->width - from) * sizeof *added;
    for (size_t i = list.count; i-- > 0;) {
        const uint64_t *entry = entry_at(events, list, i);
        if (!size || (entry[from] == added[from] && memcmp(entry + from, added + from, size) == 0))
            return i;
    }
    return list.count;
}

/* Where entries that are alike count as one, the new entry takes the place of its twin. Returns
 * whether that is all there was to do. */
static bool replace_twin(history *events, entry_list *list, stream_value key,
                         const uint64_t *added) {
    bool is_long = list_is_long(events, *list);
    size_t twin =
        is_long ? long_list_find(events, *list, key, added) : find_twin(events, *list, added);
    if (twin == list->count)
        return false;
    if (time_of(events, entry_at(events, *list, twin)) > time_of(events, added)) {
        events->repeats |= events->shape.distinct && events->shape.has_positions;
        return !events->shape.has_positions;
    }
    if (is_long) {
        long_list_strike(events, *list, twin);
        return false;
    }
    remove_entries(events, list, twin, 1);
    copy_entry(events, entry_at(events, *list, list->count++), added);
    return true;
}

static void spell_entry(const history *events, const history_event *event, uint64_t *entry) {
    /* A word that the shape lacks is overwritten by the next. */
    entry[0] = event->position;
    entry[events->time] = (uint64_t)event->time;
    entry[events->ordinal] = event->ordinal;
    entry[events->struck] = 0;
    value_write(entry + events->counted, event->counted);
    for (size_t i = 0; i < events->shape.match_count; i++)
        value_write(entry + events->compared + VALUE_WORDS * i, event->compared[i]);
}

educe_status history_restore(educe_job *job, history *events, uint64_t *list, stream_value key,
                             const uint64_t *entry) {
    entry_list own = {*list};
    bool twins_count_once = events->shape.distinct || events->shape.ceiling == 1;
    if (!twins_count_once || !replace_twin(events, &own, key, entry)) {
        TRY(make_room(job, events, &own, key));
        copy_entry(events, entry_at(events, own, own.count++), entry);
        if (list_is_long(events, own))
            TRY(long_list_enter(job, events, own, key, own.count - 1));
    }
    *list = own.word;
    return EDUCE_OK;
}

educe_status history_add(educe_job *job, history *events, uint64_t *list,
                         const history_event *event) {
    if (!events->width) {
        ++*list;
        return EDUCE_OK;
    }
    events->latest = MAX(events->latest, event->time);
    events->lateness = MAX(events->lateness, (uint64_t)events->latest - (uint64_t)event->time);
    uint64_t entry[MOST_WIDTH];
    spell_entry(events, event, entry);
    return history_restore(job, events, list, event->key, entry);
}

static bool is_near_enough(const history *events, const uint64_t *entry,
                           const history_query *query) {
    return !events->shape.has_positions || entry[0] > query->after;
}

/* How far the entry's time is after the earliest that counts. */
static __int128 time_to_spare(const history *events, const uint64_t *entry,
                              const history_query *query) {
    return (__int128)time_of(events, entry) - query->earliest;
}

/* An index from which all entries up to `end` count, without a look at most of them. */
static size_t certain_from(const history *events, entry_list list, size_t end,
                           const history_query *query) {
    size_t low = 0, high = end;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const uint64_t *entry = entry_at(events, list, middle);
        if (is_near_enough(events, entry, query) &&
            time_to_spare(events, entry, query) >= events->lateness)
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}

static bool passes(const history *events, const uint64_t *entry, const history_query *query) {
    const history_shape *shape = &events->shape;
    for (size_t i = 0; i < shape->match_count; i++)
        if (!value_compare(value_read(entry + events->compared + VALUE_WORDS * i),
                           shape->relations[i], query->compared[i]))
            return shape->negated;
    return !shape->negated;
}

static educe_status is_new(educe_job *job, history *events, const uint64_t *entry, bool *unseen) {
    size_t before = events->seen.count;
    uint64_t *unused;
    TRY(key_table_get(job, &events->seen, value_read(entry + events->counted), &unused));
    *unseen = events->seen.count > before;
    return EDUCE_OK;
}

/* Counts the entries before `*left`, from the nearest, until the count is `enough`. */
static inline educe_status walk_entries(educe_job *job, history *events, entry_list list,
                                        const history_query *query, uint64_t enough, size_t *left,
                                        uint64_t *count) {
    bool may_repeat = events->shape.distinct && compares_values(events);
    for (; *count < enough && *left; --*left) {
        const uint64_t *entry = entry_at(events, list, *left - 1);
        __int128 spare = time_to_spare(events, entry, query);
        if (!is_near_enough(events, entry, query) || spare + events->lateness < 0) {
            *left = 0;
            break;
        }
        bool counts = spare >= 0 && !entry_is_struck(events, entry) && passes(events, entry, query);
        if (counts && may_repeat)
            TRY(is_new(job, events, entry, &counts));
        if (counts && *count < query->listed)
            TRY(VEC_PUSH(job, events->found, entry));
        *count += counts;
    }
    return EDUCE_OK;
}

educe_status history_count(educe_job *job, history *events, uint64_t list,
                           const history_query *query, uint64_t *count) {
    events->found.count = 0;
    *count = events->width ? 0 : list;
    if (!events->width)
        return EDUCE_OK;
    entry_list own = {list};
    size_t left = own.count;
    uint64_t ceiling = events->shape.ceiling;
    if (compares_values(events)) {
        key_table_clear(&events->seen);
    } else if (MIN(own.count, ceiling) > SHORT_WALK) {
        TRY(walk_entries(job, events, own, query, MIN(query->listed, ceiling), &left, count));
        size_t certain = certain_from(events, own, left, query);
        *count += left - certain;
        if (list_is_long(events, own))
            *count -= long_list_count_struck(events, own, left) -
                      long_list_count_struck(events, own, certain);
        left = certain;
    }
    return walk_entries(job, events, own, query, ceiling, &left, count);
}

void history_prefetch(const history *events, uint64_t list) {
    entry_list own = {list};
    if (list && events->width)
        __builtin_prefetch(entry_at(events, own, own.count - 1));
}

educe_status history_forget(educe_job *job, history *events, uint64_t *list, int64_t horizon,
                            stream_value key, tape *attic) {
    entry_list own = {*list};
    if (!own.count || time_of(events, entry_at(events, own, 0)) >= horizon)
        return EDUCE_OK;
    if (list_is_long(events, own))
        long_list_withdraw(events, &own, key);
    size_t old = 0;
    while (old < own.count && time_of(events, entry_at(events, own, old)) < horizon)
        old++;
    for (size_t i = 0; i < old; i++) {
        TRY(tape_append(job, attic, (uint64_t[]){key.low, key.high}, VALUE_WORDS));
        TRY(tape_append(job, attic, entry_at(events, own, i), events->width));
    }
    remove_entries(events, &own, 0, old);
    if (!own.count)
        vacate(events, own);
    *list = own.count ? own.word : 0;
    return list_is_long(events, own) ? long_list_enter(job, events, own, key, 0) : EDUCE_OK;
}
