#include "rule/sequence/letters/regex.h"

#include "rule/sequence/letters/characters.h"

enum {
    MATCH_LIMIT = 100000000,
    FIRST_STACK = 1 << 20,
    LARGEST_STACK = 256 << 20
};

static bool has_jit(pcre2_code *code) {
    size_t size = 0;
    if (pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0)
        pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &size);
    return size > 0;
}

/* Unicode's \w, \d, \s and \b agree with those of ASCII on ASCII, and take twice as long. Some
 * POSIX classes do not agree. */
static void compile_narrow(seq_regex *regex, uint32_t flags) {
    bool has_class = false;
    for (const char *at = regex->text; (at = strchr(at, '\\')) && at[1]; at += 2)
        has_class |= strchr("wWdDsSbB", at[1]) != NULL;
    if (!has_class || !regex->jit || strstr(regex->text, "[:"))
        return;
    regex->narrow = pcre2_compile((PCRE2_SPTR)regex->text, regex->size, flags & ~PCRE2_UCP,
                                  &(int){0}, &(size_t){0}, NULL);
    if (regex->narrow && !has_jit(regex->narrow))
        pcre2_code_free(TAKE(regex->narrow));
}

educe_status seq_regex_compile(educe_job *job, sequence_text text, educe_unit unit,
                               seq_regex *regex, size_t *fault) {
    AUTO_FREE vec_u8 mended = {0};
    uint32_t flags = PCRE2_NEVER_BACKSLASH_C;
    if (unit == EDUCE_UNIT_BYTE || unit == EDUCE_UNIT_BASE) {
        flags |= PCRE2_NEVER_UTF | (unit == EDUCE_UNIT_BASE ? PCRE2_CASELESS : 0);
    } else {
        flags |= PCRE2_UTF | PCRE2_UCP;
        TRY(seq_mend(job, &text, &mended));
    }
    TRY(DUPLICATE(job, regex->text, text.bytes, text.size));
    regex->size = text.size;
    int error;
    size_t offset;
    regex->code = pcre2_compile((PCRE2_SPTR)regex->text, text.size, flags, &error, &offset, NULL);
    if (!regex->code && error == PCRE2_ERROR_HEAP_FAILED)
        return job_no_memory(job);
    if (!regex->code) {
        PCRE2_UCHAR reason[160];
        pcre2_get_error_message(error, reason, sizeof reason);
        if (fault)
            *fault = offset;
        return job_fail(job, EDUCE_BAD_INPUT, "in the regex /%.*s/: %s", SEQ_EXCERPT(text), reason);
    }
    /* The short way into the JIT passes over options such as (*NOTEMPTY). */
    regex->jit = has_jit(regex->code) && !seq_text_starts(text, "(*");
    if (flags & PCRE2_UCP)
        compile_narrow(regex, flags);
    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &regex->captures);
    return EDUCE_OK;
}

void seq_regex_release(seq_regex *regex) {
    pcre2_code_free(regex->code);
    pcre2_code_free(regex->narrow);
    free(regex->text);
    *regex = (seq_regex){0};
}

educe_status seq_regex_check_captures(educe_job *job, const seq_regex *regex) {
    if (regex->captures <= SEQ_MOST_CAPTURES)
        return EDUCE_OK;
    return job_fail(job, EDUCE_LIMIT, "the regex /%.80s/ has more than the limit of %d captures",
                    regex->text, SEQ_MOST_CAPTURES);
}

/* Each entry of the table is a capture's number in two bytes, and its name. */
const char *seq_regex_name(const seq_regex *regex, uint32_t number) {
    uint32_t count, entry_size;
    PCRE2_SPTR entry;
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMETABLE, &entry);
    for (; count; count--, entry += entry_size)
        if ((uint32_t)(entry[0] << 8 | entry[1]) == number)
            return (const char *)entry + 2;
    return NULL;
}

void seq_matcher_release(seq_matcher *matcher) {
    pcre2_match_data_free(matcher->found);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
    free(matcher->mended.items);
    *matcher = (seq_matcher){0};
}

static educe_status matcher_begin(educe_job *job, seq_matcher *matcher) {
    if (!matcher->context)
        matcher->context = pcre2_match_context_create(NULL);
    if (matcher->context)
        matcher->found = pcre2_match_data_create(SEQ_MOST_CAPTURES + 1, NULL);
    if (!matcher->found)
        return job_no_memory(job);
    matcher->bounds = pcre2_get_ovector_pointer(matcher->found);
    pcre2_set_match_limit(matcher->context, MATCH_LIMIT);
    pcre2_set_heap_limit(matcher->context, LARGEST_STACK >> 10);
    return EDUCE_OK;
}

static int run(const seq_regex *regex, seq_matcher *matcher, sequence_text subject) {
    const pcre2_code *code = matcher->ascii && regex->narrow ? regex->narrow : regex->code;
    return (regex->jit ? pcre2_jit_match : pcre2_match)(
        code, (PCRE2_SPTR)subject.bytes, subject.size, 0, 0, matcher->found, matcher->context);
}

/* A stack of its own costs system calls, so it comes only when a long subject needs it. */
static educe_status recover(educe_job *job, const seq_regex *regex, seq_matcher *matcher,
                            sequence_text subject) {
    if (matcher->set == PCRE2_ERROR_JIT_STACKLIMIT && !matcher->stack) {
        matcher->stack = pcre2_jit_stack_create(FIRST_STACK, LARGEST_STACK, NULL);
        if (!matcher->stack)
            return job_no_memory(job);
        pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
        matcher->set = run(regex, matcher, subject);
    }
    if (matcher->set == PCRE2_ERROR_NOMEMORY)
        return job_no_memory(job);
    if (matcher->set >= PCRE2_ERROR_NOMATCH)
        return EDUCE_OK;
    return job_fail(job, EDUCE_LIMIT, "the regex /%.80s/ backtracks past the limit; simplify it",
                    regex->text);
}

educe_status seq_regex_match(educe_job *job, const seq_regex *regex, seq_matcher *matcher,
                             sequence_text subject, bool *matched) {
    if (!matcher->found)
        TRY(matcher_begin(job, matcher));
    matcher->set = run(regex, matcher, subject);
    if (matcher->set < PCRE2_ERROR_NOMATCH)
        TRY(recover(job, regex, matcher, subject));
    *matched = matcher->set >= 0;
    return EDUCE_OK;
}

sequence_text seq_regex_group(const seq_matcher *matcher, uint32_t number, sequence_text subject) {
    uint32_t set = matcher->set ? (uint32_t)matcher->set : SEQ_MOST_CAPTURES + 1;
    if (number >= set)
        return (sequence_text){0};
    size_t begin = matcher->bounds[2 * (size_t)number], end = matcher->bounds[2 * number + 1];
    if (begin == PCRE2_UNSET || begin > end)
        return (sequence_text){0};
    return (sequence_text){subject.bytes + begin, end - begin};
}

sequence_text seq_regex_capture(const seq_regex *regex, const seq_matcher *matcher,
                                sequence_text subject) {
    sequence_text capture = {0};
    for (uint32_t i = regex->captures > 0; i <= regex->captures && !capture.bytes; i++)
        capture = seq_regex_group(matcher, i, subject);
    return capture;
}
