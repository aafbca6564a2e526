/* Writes habits as a rule: a `let` for each step, one for each way to break a habit, and their
 * `or`. A part's name is its habit in words, which is what --explain shows. */
#include "rule/learn/normal/normal.h"
#include "rule/logic/print.h"

enum {
    STEPS = NORMAL_RELATED_STEPS,
    NAMED_OTHERS = 3
};

/* In these, A stands for the step, B for the others and N for the bound. */
static const struct {
    const char *name, *breach;
} PHRASES[HABIT_FAMILIES] = {
    [HABIT_PRECEDED] = {"A_is_always_preceded_by_B", "A(x) and never B before x"},
    [HABIT_FOLLOWED] = {"A_is_always_followed_by_B", "A(x) and never B after x"},
    [HABIT_PRECEDED_BY_ANY] = {"A_is_always_preceded_by_B", "A(x) and never B before x"},
    [HABIT_OCCURS] = {"A_always_occurs", "x = last and never A at or before x"},
    [HABIT_AT_MOST] = {"A_occurs_at_most_Nx", "A(x) and at least N A before x"},
    [HABIT_NEVER_WITH] = {"A_is_never_with_B", "A(x) and some B around x"},
    [HABIT_NEVER_AFTER] = {"A_is_never_after_B", "A(x) and ever B before x"},
    [HABIT_NEVER_FIRST] = {"never_starts_with_B", "x = first and C"},
    [HABIT_NEVER_LAST] = {"never_ends_with_B", "x = last and C"},
    [HABIT_NEVER_TWICE_RUNNING] = {"A_is_never_twice_running", "A(x) and A(x - 1)"},
    [HABIT_RIGHT_AFTER] = {"A_is_always_right_after_B", "A(x) and x != first and not B(x - 1)"},
    [HABIT_RIGHT_BEFORE] = {"A_is_always_right_before_B", "A(x) and x != last and not B(x + 1)"},
    [HABIT_SEPARATED] = {"A_repeats_only_after_B", "A(x) and no B before x since A"}};

typedef struct {
    educe_job *job;
    const normal_log *log;
    step_set others[HABIT_FAMILIES][STEPS]; /* of all of a step's habits in a family */
    step_set with_family[HABIT_FAMILIES],
        single; /* steps that have such a habit; that occur once */
    text_buffer *text, name, body, parts;
    interner names;
} part_writer;

static void release_writer(part_writer **out) {
    if (!*out)
        return;
    free((*out)->name.bytes);
    free((*out)->body.bytes);
    free((*out)->parts.bytes);
    interner_release(&(*out)->names);
    free(*out);
}

/* Whether one of `steps` has one of `wanted` among its others in the family. */
static bool leads_to(const part_writer *out, step_set steps, habit_family family, step_set wanted) {
    while (steps)
        if (out->others[family][step_take(&steps)] & wanted)
            return true;
    return false;
}

/* Each implication rests on habits about earlier or later steps, so none goes round in a circle. */
static bool is_implied(const part_writer *out, const normal_habit *habit) {
    const step_set *preceded = out->others[HABIT_PRECEDED], *followed = out->others[HABIT_FOLLOWED];
    step_set others = habit->others, own = step_bit(habit->step);
    uint32_t step = habit->step, other = others ? step_take(&others) : 0;
    switch (habit->family) {
    case HABIT_PRECEDED:
    case HABIT_FOLLOWED:
        return leads_to(out, out->others[habit->family][step], habit->family, habit->others);
    case HABIT_OCCURS:
        return leads_to(out, out->with_family[HABIT_OCCURS], HABIT_PRECEDED, own);
    case HABIT_NEVER_WITH:
        return leads_to(out, preceded[step], HABIT_NEVER_WITH, habit->others) ||
               leads_to(out, preceded[other], HABIT_NEVER_WITH, own);
    case HABIT_NEVER_AFTER:
        return preceded[other] & (out->others[HABIT_NEVER_AFTER][step] | (own & out->single)) ||
               leads_to(out, followed[step], HABIT_NEVER_AFTER, habit->others);
    case HABIT_NEVER_FIRST:
        return preceded[step] || out->others[HABIT_PRECEDED_BY_ANY][step];
    case HABIT_NEVER_LAST:
        return followed[step];
    case HABIT_NEVER_TWICE_RUNNING:
        return out->others[HABIT_SEPARATED][step];
    case HABIT_SEPARATED: /* not implied, but a commoner step says less */
        return out->others[HABIT_SEPARATED][step] >> other > 1;
    default:
        return false;
    }
}

/* A choice before a step is no news if it is also before something that precedes the step. */
static bool is_earlier_choice(const part_writer *out, const normal_habits *habits,
                              const normal_habit *habit) {
    for (const normal_habit *each = habits->items; each < habits->items + habits->count; each++)
        if (each->family == HABIT_PRECEDED_BY_ANY && each->others == habit->others &&
            out->others[HABIT_PRECEDED][habit->step] & step_bit(each->step))
            return true;
    return false;
}

static const char *name_of(const part_writer *out, size_t step) {
    return out->log->steps.items[step].name;
}

static void add_names(const part_writer *out, text_buffer *text, step_set steps) {
    for (size_t count = 0; steps && count <= NAMED_OTHERS; count++)
        text_format(text, "%s%s", count ? "_or_" : "",
                    count < NAMED_OTHERS ? name_of(out, step_take(&steps)) : "others");
}

static void add_tests(const part_writer *out, text_buffer *text, step_set steps, const char *term) {
    text_add_char(text, '(');
    for (const char *joint = ""; steps; joint = " or ")
        text_format(text, "%sis_%s(%s)", joint, name_of(out, step_take(&steps)), term);
    text_add_char(text, ')');
}

static void fill_in(const part_writer *out, text_buffer *text, const char *phrase,
                    const normal_habit *habit) {
    bool is_name = text == &out->name, is_one = !(habit->others & (habit->others - 1));
    for (step_set others = habit->others; *phrase; phrase++)
        if (*phrase == 'A')
            text_format(text, "%s%s", is_name ? "" : "is_", name_of(out, habit->step));
        else if (*phrase == 'B' && is_name)
            add_names(out, text, others);
        else if (*phrase == 'B' && is_one)
            text_format(text, "is_%s", name_of(out, step_take(&others)));
        else if (*phrase == 'B' || *phrase == 'C')
            add_tests(out, text, others, *phrase == 'B' ? "it" : "x");
        else if (*phrase == 'N')
            text_format(text, "%u", habit->bound);
        else
            text_add_char(text, *phrase);
}

/* Writes `name` and `body`, and empties them. */
static educe_status finish_part(part_writer *out) {
    size_t known = out->names.keys.count;
    uint32_t number;
    TRY(text_finish(out->job, &out->name));
    if (intern_find(&out->names, out->name.bytes, out->name.size) != INTERN_NONE)
        text_format(&out->name, "_%zu", known);
    TRY(text_finish(out->job, &out->name));
    TRY(text_finish(out->job, &out->body));
    TRY(intern(out->job, &out->names, out->name.bytes, out->name.size, &number));
    text_format(out->text, "let breaks_%s(x) = %s\n", out->name.bytes, out->body.bytes);
    text_format(&out->parts, "%sbreaks_%s(x)\n", known ? "    or " : "", out->name.bytes);
    out->name.size = out->body.size = 0;
    return EDUCE_OK;
}

static educe_status write_part(part_writer *out, const normal_habit *habit) {
    fill_in(out, &out->name, PHRASES[habit->family].name, habit);
    fill_in(out, &out->body, PHRASES[habit->family].breach, habit);
    return finish_part(out);
}

static educe_status write_mix(part_writer *out, const normal_habit *box) {
    /* By the levels that the box allows, with a bit for each. */
    static const char *const NAMES[] = {"", "no", "one", "under_two", "several", "not_one", "some"};
    static const char *const AMOUNTS[] = {
        "", "no", "exactly 1", "at most 1", "at least 2", "not exactly 1", "some"};
    text_add_string(&out->name, "never");
    text_add_string(&out->body, "x = last");
    step_set restricted = ~(box->times[0] & box->times[1] & box->times[2]);
    for (const char *joint = ""; restricted; joint = "_and") {
        uint32_t step = step_take(&restricted);
        unsigned levels = 0;
        for (size_t level = 0; level < MIX_LEVELS; level++)
            levels |= (unsigned)(box->times[level] >> step & 1) << level;
        text_format(&out->name, "%s_%s_%s", joint, NAMES[levels], name_of(out, step));
        text_format(&out->body, " and %s is_%s at or before x", AMOUNTS[levels],
                    name_of(out, step));
    }
    return finish_part(out);
}

/* Whether a habit of its own already says what a box does: that a step occurs, or occurs once, or
 * needs or excludes another. */
static bool is_implied_mix(const part_writer *out, const normal_habit *box) {
    step_set some = ~box->times[0], none = ~box->times[1] & ~box->times[2];
    return (none & out->with_family[HABIT_OCCURS]) || (some & ~box->times[1] & out->single) ||
           leads_to(out, some, HABIT_PRECEDED, none) || leads_to(out, some, HABIT_FOLLOWED, none) ||
           leads_to(out, some, HABIT_NEVER_WITH, some);
}

/* What a step must not be with or after makes one part, and so does what must not be at an end. */
static educe_status write_family(part_writer *out, const normal_habits *habits,
                                 habit_family family) {
    bool is_edge = family == HABIT_NEVER_FIRST || family == HABIT_NEVER_LAST;
    bool gathers = is_edge || family == HABIT_NEVER_WITH || family == HABIT_NEVER_AFTER;
    step_set gathered[STEPS] = {0};
    for (const normal_habit *each = habits->items; each < habits->items + habits->count; each++) {
        if (each->family != family || is_implied(out, each) ||
            (family == HABIT_PRECEDED_BY_ANY && is_earlier_choice(out, habits, each)) ||
            (family == HABIT_MIX && is_implied_mix(out, each)))
            continue;
        if (gathers)
            gathered[is_edge ? 0 : each->step] |= is_edge ? step_bit(each->step) : each->others;
        else
            TRY(family == HABIT_MIX ? write_mix(out, each) : write_part(out, each));
    }
    for (uint32_t step = 0; step < STEPS; step++)
        if (gathered[step])
            TRY(write_part(out, &(normal_habit){family, step, .others = gathered[step]}));
    return EDUCE_OK;
}

/* A part for each column. The steps have names, and the values of other columns do not. */
static educe_status write_known(part_writer *out, const normal_steps *all, bool are_steps) {
    for (size_t i = 0; i < all->count; i++) {
        const normal_step *each = &all->items[i];
        text_add_string(&out->body, out->body.size ? (i % 4 ? " or " : "\n    or ") : "not (");
        if (are_steps) {
            text_format(&out->body, "is_%s(x)", each->name);
        } else {
            text_add_char(&out->body, 'x');
            print_test(&out->body, &each->test, false);
        }
        if (i + 1 < all->count && each[1].test.column == each->test.column)
            continue;
        text_add_char(&out->body, ')');
        text_format(&out->name, "%s_is_known",
                    !are_steps                        ? each->name
                    : each->test.kind == LETTER_REGEX ? "kind"
                                                      : "step");
        TRY(finish_part(out));
    }
    return EDUCE_OK;
}

static void index_habits(part_writer *out, const normal_habits *habits) {
    for (const normal_habit *each = habits->items; each < habits->items + habits->count; each++) {
        out->others[each->family][each->step] |= each->others;
        out->with_family[each->family] |= step_bit(each->step);
        out->single |= each->bound == 1 ? step_bit(each->step) : 0;
        for (step_set others = each->others; each->family == HABIT_NEVER_WITH && others;)
            out->others[HABIT_NEVER_WITH][step_take(&others)] |= step_bit(each->step);
    }
}

educe_status normal_write_rule(educe_job *job, const normal_log *log, const normal_habits *habits,
                               text_buffer *text) {
    AUTO(release_writer) part_writer *out = NULL;
    TRY(ALLOCATE(job, out, 1));
    out->job = job;
    out->log = log;
    out->text = text;
    index_habits(out, habits);
    for (size_t step = 0; step < log->steps.count; step++) {
        text_format(text, "let is_%s(x) = x", name_of(out, step));
        print_test(text, &log->steps.items[step].test, false);
        text_add_char(text, '\n');
    }
    text_add_char(text, '\n');
    TRY(write_known(out, &log->steps, true));
    TRY(write_known(out, &log->values, false));
    for (habit_family family = HABIT_KNOWN + 1; family < HABIT_FAMILIES; family++)
        TRY(write_family(out, habits, family));
    TRY(text_finish(job, &out->parts));
    text_format(text, "\nrule(x) = %s", out->parts.bytes);
    return text_finish(job, text);
}
