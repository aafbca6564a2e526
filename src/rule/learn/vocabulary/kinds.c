/* A skeleton is its tokens with one space between each two. A token's variable part is its end,
 * and is written as MASK. Of several wholly variable tokens in a row, one is kept. */
#include "rule/learn/vocabulary/kinds.h"

#include "rule/learn/vocabulary/miner.h"
#include "rule/sequence/letters/characters.h"

enum {
    MASK = '\n',         /* no token holds white space */
    MOST_TOKENS = 24,    /* the start of a line says what it is */
    LONGEST_TOKEN = 64,  /* bytes; a longer one is data */
    FEWEST_VARIANTS = 4, /* programs have pairs and triples such as opened, closed and failed */
    FEWEST_CONSTANTS = 2,
    MOST_ROUNDS = 4
};

void learn_kinds_release(learn_kinds *kinds) {
    interner_release(&kinds->skeletons);
    free(kinds->kind_of.items);
    free(kinds->is_padded.items);
    free(kinds->scratch.bytes);
}

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool next_token(sequence_text *rest, sequence_text *token) {
    const char *at = rest->bytes, *end = at + rest->size;
    while (at < end && *at != MASK && is_space(*at))
        at++;
    token->bytes = at;
    while (at < end && (*at == MASK || !is_space(*at)))
        at++;
    token->size = (size_t)(at - token->bytes);
    *rest = (sequence_text){at, (size_t)(end - at)};
    return token->size > 0;
}

static bool names_a_date(sequence_text token) {
    static const char NAMES[] = "JanFebMarAprMayJunJulAugSepOctNovDecMonTueWedThuFriSatSun";
    if (token.size && (*token.bytes == '[' || *token.bytes == '('))
        token = (sequence_text){token.bytes + 1, token.size - 1};
    token.size -= token.size && token.bytes[token.size - 1] == ',';
    for (const char *name = NAMES; token.size == 3 && *name; name += 3)
        if (memcmp(name, token.bytes, 3) == 0)
            return true;
    return false;
}

static bool is_variable(char c) {
    return seq_is_digit(c) || c == '/' || c == '@' || c == '\\' || c == MASK || c == '\033';
}

/* The bytes that stay when a token is masked: a name such as "user=" or "sshd[". */
static size_t name_of(sequence_text token) {
    for (size_t i = 0; i + 1 < MIN(token.size, LONGEST_TOKEN) && !is_variable(token.bytes[i]); i++)
        if (i && (token.bytes[i] == '=' || token.bytes[i] == '[' || token.bytes[i] == '(' ||
                  token.bytes[i] == ':'))
            return i + 1;
    return 0;
}

static bool ends_in_wildcard(const text_buffer *skeleton) {
    const char *end = skeleton->bytes + skeleton->size;
    return skeleton->size && end[-1] == MASK && (skeleton->size == 1 || end[-2] == ' ');
}

static void add_token(text_buffer *skeleton, sequence_text token, bool masked) {
    size_t kept = masked ? name_of(token) : token.size;
    if ((!kept || *token.bytes == MASK) && ends_in_wildcard(skeleton))
        return;
    if (skeleton->size)
        text_add_char(skeleton, ' ');
    text_add(skeleton, token.bytes, kept);
    if (masked)
        text_add_char(skeleton, MASK);
}

static bool ends_masked(const text_buffer *skeleton) {
    return skeleton->size && skeleton->bytes[skeleton->size - 1] == MASK;
}

/* Returns whether the line is padded. */
static bool write_skeleton(text_buffer *skeleton, sequence_text line) {
    const char *line_end = memchr(line.bytes, '\n', line.size), *gap = line.bytes;
    sequence_text rest = {line.bytes, line_end ? (size_t)(line_end - line.bytes) : line.size},
                  token;
    bool is_padded = false, is_cut = line_end != NULL;
    for (size_t count = 0; next_token(&rest, &token); count++, gap = rest.bytes) {
        is_cut |= count == MOST_TOKENS;
        if (count == MOST_TOKENS)
            break;
        bool masked = token.size > LONGEST_TOKEN || names_a_date(token);
        for (size_t i = 0; i < token.size && !masked; i++)
            masked = is_variable(token.bytes[i]);
        bool is_plain_gap = count ? token.bytes == gap + 1 && *gap == ' ' : token.bytes == gap;
        is_padded |= !is_plain_gap && !ends_masked(skeleton) && (!masked || name_of(token));
        add_token(skeleton, token, masked);
    }
    if (is_cut)
        add_token(skeleton, (sequence_text){"", 0}, true);
    return is_padded || (!ends_masked(skeleton) && gap < rest.bytes);
}

educe_status learn_kinds_add(educe_job *job, learn_kinds *kinds, sequence_text line,
                             uint32_t *skeleton) {
    text_buffer *made = &kinds->scratch;
    made->size = 0;
    bool is_padded = write_skeleton(made, line.size ? line : (sequence_text){"", 0});
    TRY(text_finish(job, made));
    if (kinds->skeletons.keys.count < LEARN_MOST_SKELETONS)
        TRY(intern(job, &kinds->skeletons, made->bytes, made->size, skeleton));
    else
        *skeleton = intern_find(&kinds->skeletons, made->bytes, made->size);
    TRY(VEC_RESIZE(job, kinds->is_padded, kinds->skeletons.keys.count));
    if (*skeleton != INTERN_NONE)
        kinds->is_padded.items[*skeleton] |= is_padded;
    return EDUCE_OK;
}

static sequence_text skeleton_of(const learn_kinds *kinds, uint32_t number) {
    const interned *skeleton = &kinds->skeletons.keys.items[number];
    return (sequence_text){skeleton->bytes, skeleton->size};
}

static bool is_masked(sequence_text token) {
    return token.bytes[token.size - 1] == MASK;
}

/* Leaves in the scratch the skeleton with one more token masked. False if that may not be. */
static bool mask_token(learn_kinds *kinds, uint32_t number, size_t slot) {
    sequence_text rest = skeleton_of(kinds, number), token;
    size_t constants = 0;
    bool changed = false;
    kinds->scratch.size = 0;
    for (size_t i = 0; next_token(&rest, &token); i++) {
        bool masks = i == slot && !is_masked(token);
        add_token(&kinds->scratch, token, masks);
        changed |= masks;
        constants += masks ? name_of(token) > 0 : !is_masked(token);
    }
    return changed && constants >= FEWEST_CONSTANTS;
}

static size_t count_tokens(sequence_text rest) {
    size_t count = 0;
    for (sequence_text token; next_token(&rest, &token);)
        count++;
    return count;
}

static uint64_t scratch_key(const learn_kinds *kinds) {
    return hash_bytes(kinds->scratch.bytes, kinds->scratch.size);
}

/* Counts, for each skeleton that is one mask away, the kinds that lead to it. */
static educe_status count_variants(educe_job *job, learn_kinds *kinds, map64 *variants) {
    for (uint32_t kind = 0; kind < kinds->kind_of.count; kind++) {
        size_t slots =
            kinds->kind_of.items[kind] == kind ? count_tokens(skeleton_of(kinds, kind)) : 0;
        for (size_t slot = 0; slot < slots; slot++)
            if (mask_token(kinds, kind, slot)) {
                TRY(text_finish(job, &kinds->scratch));
                uint32_t before = map_get(variants, scratch_key(kinds));
                TRY(map_put(job, variants, scratch_key(kinds),
                            before == MAP_NONE ? 1 : before + 1));
            }
        if (kind % 1024 == 0)
            TRY(job_check(job));
    }
    return EDUCE_OK;
}

static educe_status merge_variants(educe_job *job, learn_kinds *kinds, bool *merged) {
    AUTO(map_release) map64 variants = {0};
    TRY(count_variants(job, kinds, &variants));
    for (uint32_t kind = 0, count = (uint32_t)kinds->kind_of.count; kind < count; kind++) {
        size_t slots =
            kinds->kind_of.items[kind] == kind ? count_tokens(skeleton_of(kinds, kind)) : 0;
        size_t best = slots;
        uint32_t most = FEWEST_VARIANTS - 1, general;
        for (size_t slot = 0; slot < slots; slot++) {
            uint32_t found =
                mask_token(kinds, kind, slot) ? map_get(&variants, scratch_key(kinds)) : 0;
            best = found > most ? slot : best;
            most = MAX(most, found);
        }
        if (best == slots)
            continue;
        mask_token(kinds, kind, best);
        TRY(text_finish(job, &kinds->scratch));
        TRY(intern(job, &kinds->skeletons, kinds->scratch.bytes, kinds->scratch.size, &general));
        if (general == kinds->kind_of.count)
            TRY(VEC_PUSH(job, kinds->kind_of, general));
        kinds->kind_of.items[kind] = general;
        *merged = true;
        TRY(job_check(job));
    }
    return EDUCE_OK;
}

educe_status learn_kinds_settle(educe_job *job, learn_kinds *kinds) {
    for (uint32_t i = 0; i < kinds->skeletons.keys.count; i++)
        TRY(VEC_PUSH(job, kinds->kind_of, i));
    bool merged = true;
    for (int round = 0; round < MOST_ROUNDS && merged; round++) {
        merged = false;
        TRY(merge_variants(job, kinds, &merged));
    }
    uint32_t *kind_of = kinds->kind_of.items;
    TRY(VEC_RESIZE(job, kinds->is_padded, kinds->kind_of.count));
    for (size_t i = 0; i < kinds->kind_of.count; i++) {
        while (kind_of[kind_of[i]] != kind_of[i])
            kind_of[i] = kind_of[kind_of[i]];
        kinds->is_padded.items[kind_of[i]] |= kinds->is_padded.items[i];
    }
    return EDUCE_OK;
}

static size_t count_constants(sequence_text rest) {
    size_t count = 0;
    for (sequence_text token; next_token(&rest, &token);)
        count += token.size > 1 || !is_masked(token);
    return count;
}

/* A kind with hardly a constant would pass for many others, so its masks stand only for tokens that
 * are variable by their looks. It has no others, since none are masked in such a skeleton. */
static void write_vague_regex(sequence_text rest, text_buffer *regex) {
    text_add_string(regex, "^\\s*");
    for (sequence_text token; next_token(&rest, &token);) {
        learn_escape(regex, (sequence_text){token.bytes, token.size - is_masked(token)});
        text_add_string(regex,
                        !is_masked(token) ? "\\s*"
                        : token.size > 1
                            ? "\\S*\\s*"
                            : "(?>(\\S*[\\d/@\\\\]\\S*|\\S{65,}|\\W?[A-Z][a-z]{2},?)(\\s+|$))+");
    }
    text_add_string(regex, "$");
}

void learn_kind_write_regex(const learn_kinds *kinds, uint32_t kind, text_buffer *regex) {
    sequence_text rest = skeleton_of(kinds, kind), token;
    if (count_constants(rest) < FEWEST_CONSTANTS) {
        write_vague_regex(rest, regex);
        return;
    }
    bool is_padded = kinds->is_padded.items[kind], after_mask = false;
    for (size_t written = 0; next_token(&rest, &token); after_mask = is_masked(token)) {
        size_t size = token.size - is_masked(token);
        if (!size)
            continue;
        if (written++)
            text_add_string(regex, after_mask ? ".*" : is_padded ? "\\s+" : " ");
        else if (!after_mask)
            text_add_string(regex, is_padded ? "^\\s*" : "^");
        learn_escape(regex, (sequence_text){token.bytes, size});
    }
    text_add_string(regex, after_mask ? "" : is_padded ? "\\s*$" : "$");
}
