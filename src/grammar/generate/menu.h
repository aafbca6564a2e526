/* What a random derivation may choose at each nonterminal, worked out beforehand.
 *
 * A derivation has some slack: a number of choices that may make it larger. It spends that on what
 * grows in the same way as the nonterminal in hand, so that a program gets more statements rather
 * than one endless name. Without slack it still chooses freely among the rules that are sure to
 * end. */
#ifndef GRAMMAR_GENERATE_MENU_H
#define GRAMMAR_GENERATE_MENU_H

#include "grammar/form/analysis.h"

typedef enum {
    GROWTH_NONE,
    GROWTH_LETTERS,  /* within tokens, or by runs of letters */
    GROWTH_STRUCTURE /* by other recursion or repetition */
} growth;

typedef enum {
    RULES_ALL,
    RULES_ENDING,
    RULES_GROWING,
    RULES_SHORTEST,
    RULE_LISTS
} rule_list;

typedef enum {
    SLACK_NONE,
    SLACK_SHARE, /* of the rule's */
    SLACK_SMALL, /* a little of its own */
    SLACK_GAP
} slack_source;

typedef struct {
    uint8_t kind, repeat, component; /* as in the grammar's item */
    uint8_t slack;
    bool recurs;   /* it can lead back to the rule's head */
    bool can_grow; /* each repetition can, by itself */
    uint32_t value;
    uint32_t least_length; /* of one repetition */
} menu_item;

typedef struct {
    const menu_item *items;
    uint32_t item_count;
    uint32_t sharers;      /* of its slack */
    uint32_t extra_length; /* over its head's shortest */
    bool is_plain;         /* one line without variables */
    bool is_text;          /* and just single letters */
} menu_rule;

typedef struct {
    const uint32_t *numbers;
    uint32_t count;
} menu_choice;

typedef struct {
    educe_grammar *grammar; /* lowered; it holds the lists below */
    uint32_t least_length;
    menu_rule *rules;
    menu_choice (*choices)[RULE_LISTS]; /* by nonterminal */
    menu_choice *usual;                 /* by class: its members in ASCII text */
} sampler_menu;

MUST_USE educe_status sampler_menu_make(educe_job *job, const educe_grammar *grammar,
                                        sampler_menu *menu);

#endif
