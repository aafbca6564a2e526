/* What the two halves of the chart share: chart.c parses words of any size, and chart_brief.c does
 * the same several times faster for those whose places fit into one machine word. */
#ifndef GRAMMAR_AUTO_CHART_STATE_H
#define GRAMMAR_AUTO_CHART_STATE_H

#include "grammar/auto/table/chart.h"

enum {
    BRIEF_WORD = 63
};

/* Bit i is the place 64 * base + i, where the base is that of the place being worked on. */
typedef struct {
    uint64_t *bits;
    size_t count; /* of words in use */
} places;

typedef struct {
    uint64_t letters;                  /* see letter_mask */
    uint32_t first_class, class_count; /* in `memberships` */
    uint16_t first_step, step_count;   /* in `steps`; a first slot is left out */
    uint16_t next;                     /* with the same first letter or class */
} compiled_rule;

/* An item of a rule, or one letter of a literal, for brief inputs. */
typedef struct {
    uint16_t class; /* or NO_SLOT */
    uint8_t letter, other_letter;
    const gap *before; /* or NULL. Gaps may change without a reset. */
} chart_step;

struct chart {
    const model *grammar;
    const keyword_list *keywords;
    bool awake, compiled;
    size_t muted;

    size_t class_count;
    uint16_t class_of[MAX_SLOTS];
    rule_set class_rules[MAX_SLOTS];
    compiled_rule rules[MAX_RULES];
    uint16_t memberships[MAX_RULES * MAX_SLOTS];
    chart_step steps[MAX_RULES * (BRIEF_WORD + 1)];
    uint16_t by_letter[BYTESET_SIZE], by_class[MAX_SLOTS], tokens; /* the heads of lists */

    word input;
    uint64_t input_letters;
    vec_u64 brief; /* for a brief input: for each place and class, its ends */
    vec_u32 index; /* for each place and class, where its ends are in the pool, or 0 */
    vec_u64 pool;  /* a count of words, then the words from that of the place on */

    vec_u64 scratch;
    places found[MAX_SLOTS], fresh[MAX_SLOTS], current, spare, handed;
    uint16_t touched[MAX_SLOTS], waiting[MAX_SLOTS];
    size_t touched_count, waiting_count;
    size_t run_end[MAX_RULES]; /* of a token's `rest` letters after the place being worked on */
};

static inline uint8_t chart_folded(uint8_t letter) {
    return is_upper(letter) ? other_case(letter) : letter;
}

/* Whether the input has the letters of the rule's literals. */
static inline bool chart_is_possible(const chart *table, size_t number) {
    return !(table->rules[number].letters & ~table->input_letters);
}

/* Appends the steps of a rule to the `*used` ones. */
void auto_chart_compile_steps(chart *table, size_t number, size_t *used);

/* Fills `brief`, which must be zero, and says whether the input is parsed. */
bool auto_chart_parse_brief(chart *table);

#endif
