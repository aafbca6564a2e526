/* The hypothesis: a table of slots by rules.
 *
 * A rule is a token, or a sequence of literals and slots with gaps between them. Each slot belongs
 * to one place of one rule, and lists the rules that may fill it. No rule is empty and none is a
 * lone slot, so every step of a derivation consumes something.
 *
 * Each rule and slot has a site: a valid word and the part of it that the rule or slot stands for.
 * Putting a rule's text into a slot's site gives the one query that decides their cell. */
#ifndef GRAMMAR_AUTO_MODEL_H
#define GRAMMAR_AUTO_MODEL_H

#include "base/memory.h"
#include "grammar/auto/core/word.h"

enum {
    MAX_RULES = 512,
    MAX_SLOTS = 1024,
    MAX_ITEMS = 64,
    MAX_COMMENTS = 4,
    MAX_KEYWORDS = BYTESET_SIZE,
    RULE_WORDS = MAX_RULES / 64,
    ROOT_SLOT = 0,
    NO_SLOT = UINT16_MAX,
    NO_RULE = UINT16_MAX,
    UNBOUNDED = UINT16_MAX
};

/* What a gap may hold. The first four are the letters of GAP_LETTERS. */
enum {
    GAP_SPACE = 1,
    GAP_TAB = 2,
    GAP_NEWLINE = 4,
    GAP_RETURN = 8,
    GAP_BLANKS = 15,
    GAP_COMMENT = 16
};

#define GAP_LETTERS " \t\n\r"

/* {0} is no gap at all. */
typedef struct {
    uint8_t allowed;
    bool required;
    bool apart; /* letters that fuse must not touch here */
} gap;

typedef struct {
    word open, close;
    word unless; /* a longer opening that makes it another kind, or empty */
    byteset body;
    word example;
} comment;

/* What holds for the gaps of the whole language. */
typedef struct {
    uint8_t common; /* what most gaps allow */
    comment comments[MAX_COMMENTS];
    size_t comment_count;
    byteset
        fuses[BYTESET_SIZE]; /* for each letter, those that would fuse with it if they followed */
} layout;

typedef struct {
    word example;
    uint8_t from, to;
    bool apart_before, apart_after;
} site;

/* A letter of `first` and then letters of `rest`, from `least` to `most` in all. */
typedef struct {
    byteset first, rest;
    uint16_t least, most;
    byteset excluded, checked; /* numbers of keywords */
} token_shape;

typedef struct {
    uint16_t slot;    /* or NO_SLOT for a literal, whose text is that part of the example */
    uint8_t from, to; /* in the rule's example */
    gap before;
    bool caseless;
} item;

typedef struct {
    bool alive, is_token;
    bool spelled;  /* its letters were tried as tokens */
    bool explored; /* its variations were tried */
    bool needed;   /* an attempt to do without it failed */
    uint32_t serial;
    site site;
    token_shape token;
    size_t item_count;
    item items[MAX_ITEMS];
} rule;

typedef struct {
    uint64_t bits[RULE_WORDS];
} rule_set;

/* A cell that is in none of the sets is undecided. */
typedef struct {
    bool alive, explored;
    uint16_t owner; /* NO_RULE for the root */
    site site;
    rule_set allowed, refused;
    rule_set dormant; /* its query is parsed in another way, so the cell is not needed now */
} slot;

typedef struct {
    size_t rule_count, slot_count; /* dead ones included */
    uint32_t next_serial;
    bool has_empty_word;
    gap lead, trail;
    layout layout;
    rule rules[MAX_RULES];
    slot slots[MAX_SLOTS];
} model;

typedef struct {
    word text;
    bool reserved; /* changing one of its letters makes a sample invalid */
    bool embedded; /* it may touch other letters */
} keyword;

typedef struct {
    keyword entries[MAX_KEYWORDS];
    size_t count;
    bool caseless;
} keyword_list;

#define RULES_EACH(number, set)                                                                    \
    for (size_t number = bits_next((set)->bits, 0, MAX_RULES); number < MAX_RULES;                 \
         number = bits_next((set)->bits, number + 1, MAX_RULES))

static inline bool rules_have(const rule_set *set, size_t number) {
    return bits_get(set->bits, number);
}

static inline size_t rules_count(rule_set set) {
    return bits_count(set.bits, RULE_WORDS);
}

static inline rule_set rules_or(rule_set a, rule_set b) {
    for (size_t i = 0; i < RULE_WORDS; i++)
        a.bits[i] |= b.bits[i];
    return a;
}

static inline rule_set rules_and(rule_set a, rule_set b) {
    for (size_t i = 0; i < RULE_WORDS; i++)
        a.bits[i] &= b.bits[i];
    return a;
}

static inline rule_set rules_minus(rule_set a, rule_set b) {
    for (size_t i = 0; i < RULE_WORDS; i++)
        a.bits[i] &= ~b.bits[i];
    return a;
}

static inline bool rules_meet(const rule_set *a, const rule_set *b) {
    uint64_t shared = 0;
    for (size_t i = 0; i < RULE_WORDS; i++)
        shared |= a->bits[i] & b->bits[i];
    return shared;
}

static inline bool rules_within(const rule_set *part, const rule_set *whole) {
    return bits_subset(part->bits, whole->bits, RULE_WORDS);
}

static inline bool rules_equal(const rule_set *a, const rule_set *b) {
    return !memcmp(a, b, sizeof *a);
}

static inline word site_text(site where) {
    return word_part(where.example, where.from, where.to);
}

/* Whether the place is the end of the word or of a pair of brackets. */
static inline bool ends_its_level(word w, size_t to) {
    return to == w.size || is_one_of(w.at[to], ")]}");
}

static inline bool item_is_slot(item part) {
    return part.slot != NO_SLOT;
}

static inline word item_text(const rule *owner, size_t index) {
    return word_part(owner->site.example, owner->items[index].from, owner->items[index].to);
}

static inline uint8_t gap_bit(size_t letter) {
    return letter == ' '    ? GAP_SPACE
           : letter == '\t' ? GAP_TAB
           : letter == '\n' ? GAP_NEWLINE
           : letter == '\r' ? GAP_RETURN
                            : 0;
}

/* The plainest letter that a gap allows. It must allow a blank. */
static inline uint8_t gap_letter(uint8_t allowed) {
    return GAP_LETTERS[__builtin_ctz(allowed & GAP_BLANKS)];
}

static inline bool layout_fuses(const layout *spacing, uint8_t left, uint8_t right) {
    return byteset_has(&spacing->fuses[left], right);
}

/* Whether the letters on both sides of the place fuse. */
static inline bool layout_fuses_at(const layout *spacing, word w, size_t at) {
    return at && at < w.size && layout_fuses(spacing, w.at[at - 1], w.at[at]);
}

/* Where the comment that starts at `from` ends, or 0. */
size_t auto_comment_end(const comment *kind, word w, size_t from);

/* The site's example with another text in its part, and with blanks where letters would fuse. */
word auto_plug(const model *grammar, word_room *room, site where, word text);
/* The same, as the site of that text. */
site auto_plug_site(const model *grammar, word_room *room, site where, word text);

/* The site of the items [first, end) of a rule. */
site auto_site_of_items(const rule *owner, size_t first, size_t end);

/* Which item of its owner the slot is. It must not be the root. */
size_t auto_index_of_slot(const model *grammar, size_t slot_number);

/* Whether the slot takes free text, of which nearly everything is a phrase. */
bool auto_takes_text(const model *grammar, const rule_set *rules);

bool auto_token_matches(const token_shape *pattern, word text);

void auto_model_copy(model *to, const model *from);

/* Whether another rule of the largest size, with all its slots, still fits. */
bool auto_model_has_room(const model *grammar);

/* An empty rule that is in no slot. There must be room. */
size_t auto_add_rule(model *grammar, site where);
size_t auto_add_slot(model *grammar, size_t owner, site where);

/* Replaces the items [first, end) by a new, empty slot, and returns it. If `part` is not NULL, it
 * receives a new rule made of those items. Otherwise they must be literals. */
size_t auto_factor(model *grammar, size_t number, size_t first, size_t end, size_t *part);

typedef enum {
    CELL_UNDECIDED,
    CELL_ALLOWED,
    CELL_REFUSED,
    CELL_DORMANT
} cell_state;

cell_state auto_cell(const model *grammar, size_t slot_number, size_t rule_number);
void auto_set_cell(model *grammar, size_t slot_number, size_t rule_number, cell_state state);

/* Takes the rule out of every slot. */
void auto_withdraw_rule(model *grammar, size_t number);

/* Deletes the rules and slots that the root cannot reach. */
void auto_collect(model *grammar);

/* Lists the living rules, those with the shortest text first, and returns their count. */
size_t auto_rules_by_size(const model *grammar, uint16_t order[MAX_RULES]);

/* The member with the shortest text, or NO_RULE. */
size_t auto_shortest_rule(const model *grammar, const rule_set *among);

/* Whether no earlier living slot allows the same rules. */
bool auto_is_first_of_its_row(const model *grammar, size_t slot_number);

#endif
