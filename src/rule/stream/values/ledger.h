/* One pass of a keyed count in one direction. It is shown the positions in turn, and can say at
 * each what lies between that position and its nearest stop.
 *
 * Whatever must be equal goes into a key: the fields after `with same`, the residue of a step, and
 * the fields that an event compares by `=`. A key has a history of stops and one of events. The
 * nearest stop is looked up first, and then the events after it are counted. */
#ifndef STREAM_VALUES_LEDGER_H
#define STREAM_VALUES_LEDGER_H

#include "rule/stream/values/history.h"
#include "rule/stream/values/table.h"

enum {
    LEDGER_BATCH = 64 /* the most rows to prefetch for */
};

enum {
    LEDGER_EVENTS,
    LEDGER_STOPS
};

/* Where a row has the two cells of a comparison. */
typedef struct {
    size_t own, anchors;
} ledger_cells;

typedef struct {
    bool used;
    size_t list;                                                      /* among the words of a key */
    ledger_cells equal[KEYED_MAX_FIELDS], compared[KEYED_MAX_FIELDS]; /* in the key; in entries */
    size_t equal_count;
    history entries;
    tape attic; /* the forgotten entries, each after its key */
} ledger_side;

/* {0} may be released. */
typedef struct {
    const count_spec *count;
    const keyed_spec *spec;
    bool ahead;
    size_t same[KEYED_MAX_FIELDS], same_count, distinct, time; /* words of a row */
    bool numbers_positions; /* by key, in the last of its words, so it must be shown every one */
    int64_t reach;          /* events further away in time do not matter; or -1 */
    ledger_side sides[2];
    key_table keys;

    /* The position at hand. */
    const uint64_t *row;
    bool in_scope; /* it has all the values that the count asks for */
    stream_value scope;
    history_event here;

    /* Forgetting. */
    bool live;         /* the attic would grow without end, so it is emptied when it is huge */
    size_t recalled;   /* how many events last came back from it */
    size_t added;      /* since the last time */
    int64_t least;     /* of the times since then */
    int64_t forgotten; /* events before this time may be in the attic */
    int64_t lost;      /* or gone */
} ledger;

/* Names in the table what it will read. `explains` keeps the ordinals of events and stops. */
MUST_USE educe_status ledger_init(educe_job *job, ledger *book, const formula *keyed, bool ahead,
                                  bool live, bool explains, value_table *values);
void ledger_release(ledger *book);

/* Whether positions that are neither events nor stops matter too. */
bool ledger_needs_every_position(const ledger *book);

/* At the edge of a record. */
void ledger_clear(ledger *book);

/* Fetches into the cache what these rows will need, so that their misses overlap. */
void ledger_prefetch(const ledger *book, const uint64_t *const *rows, size_t count);

/* Moves to the next position that matters. `number` counts all positions in the direction of the
 * pass, from 1. */
MUST_USE educe_status ledger_visit(educe_job *job, ledger *book, const uint64_t *row,
                                   uint64_t ordinal, uint64_t number);

/* Enters the position at hand, at which the formulas of the event and the stop are so. */
MUST_USE educe_status ledger_enter(educe_job *job, ledger *book, bool event, bool stop);

typedef struct {
    uint64_t count;       /* as from history_count */
    const uint64_t *stop; /* its entry, or NULL */
    bool stops_here, gap_fits;
    bool complete; /* positions before the start of the pass could not change it */
} ledger_answer;

/* For the position at hand. `listed` is as in a history_query. */
MUST_USE educe_status ledger_ask(educe_job *job, ledger *book, size_t listed,
                                 ledger_answer *answer);

/* Now and then, forgets the events that were out of reach of every position since the last time.
 * Memory so stays within a few times what is in reach, and one stray time spoils nothing. They go
 * to a temporary file, and come back if a time ever steps back to them. */
MUST_USE educe_status ledger_forget(educe_job *job, ledger *book);

/* Whether the position at hand reaches back to times that are lost. */
bool ledger_misses_events(const ledger *book);

#endif
