/* Joins atoms into tokens.
 *
 * In the spaced reading a token is what no space may part. A file is asked with a space at each
 * seam, which is a place where two atoms touch. If it is invalid then, halving finds a seam that is
 * to blame, and seams that look like it are glued from then on. */
#include "grammar/auto/survey/forms.h"

enum {
    MOST_GLUE_PER_FILE = 100,
    WELL_PARTED = 3, /* files, after which a seam is trusted to take a space */
    FILES_FOR_LINES = 60
};

/* A token while its seams are in doubt. */
typedef struct {
    uint32_t first, count; /* atoms */
    uint8_t lines;
    uint64_t look, exact; /* of the seam before it, or 0 if it has a gap there */
} run;

typedef struct {
    lexicon *lex;
    const scanned_file *file;
    VEC(run) runs;
    vec_u32 seams; /* the runs that have one */
    size_t last_lines;
    bool is_flat; /* line ends are written as spaces */
} joining;

static void joining_release(joining *work) {
    free(work->runs.items);
    free(work->seams.items);
}

static word run_text(const scanned_file *file, run token) {
    atom last = file->atoms.items[token.first + token.count - 1];
    return word_part(file->text, file->atoms.items[token.first].at, last.at + last.size);
}

static uint64_t letter_look(uint8_t letter) {
    return is_digit(letter) ? '0' : is_wordy(letter) ? 'a' : letter > '~' ? 'a' : letter;
}

static uint64_t run_look(const joining *work, run token) {
    const atom *pieces = work->file->atoms.items + token.first;
    word text = run_text(work->file, token);
    bool has_word = false;
    for (size_t i = 0; i < token.count && !has_word; i++)
        has_word =
            pieces[i].region || begins_word(work->lex->p, atom_text(work->file->text, pieces[i]));
    if (pieces[0].region)
        return hash_pair(pieces[0].region,
                         token.count > 1 ? letter_look(text.at[text.size - 1]) : 0);
    return has_word ? hash_pair(letter_look(text.at[0]), letter_look(text.at[text.size - 1]))
                    : word_hash(text);
}

static bool is_bracket(word text) {
    return text.size == 1 && mirrored(text.at[0]) != text.at[0];
}

static void describe_seam(const joining *work, run *next) {
    const run *left = &work->runs.items[work->runs.count - 1];
    word before = run_text(work->file, *left), after = run_text(work->file, *next);
    bool is_quoted = work->file->atoms.items[next->first].region;
    bool was_quoted = work->file->atoms.items[next->first - 1].region;
    uint64_t right = run_look(work, *next);
    /* Which word may stand before quoted text is a matter of its spelling. */
    next->look =
        hash_pair(is_quoted && !was_quoted ? word_hash(before) : run_look(work, *left), right);
    next->exact = hash_pair(word_hash(before), is_quoted ? right : word_hash(after));
    /* Brackets also touch by chance, so what stands before them counts. */
    if (is_bracket(before) && is_bracket(after)) {
        uint64_t outer = work->runs.count > 1 && !left->lines ? run_look(work, left[-1]) : 0;
        next->look = next->exact = hash_pair(next->look, hash_pair(outer, !left->look));
    }
}

static size_t count_lines(word text) {
    size_t lines = 0;
    for (size_t i = 0; i < text.size; i++)
        lines += text.at[i] == '\n';
    return lines;
}

static void join_atoms(joining *work) {
    const scanned_file *file = work->file;
    lexicon *lex = work->lex;
    size_t lines = 0, end = 0, last_end = SIZE_MAX;
    work->runs.count = work->seams.count = 0;
    for (size_t i = 0; i < file->atoms.count && !prober_failed(lex->p); i++) {
        atom piece = file->atoms.items[i];
        lines = MAX(lines, piece.lines);
        end = piece.at + piece.size;
        if (piece.region && atom_region(lex->scanned, piece)->is_comment)
            continue;
        run next = {.first = i, .count = 1, .lines = lines};
        if (piece.at == last_end)
            describe_seam(work, &next);
        if (next.look && (tally_of(&lex->glued, next.look) || tally_of(&lex->glued, next.exact)))
            work->runs.items[work->runs.count - 1].count++;
        else if (PUSH(lex->p, work->runs, next) && next.look)
            PUSH(lex->p, work->seams, work->runs.count - 1);
        last_end = end;
        lines = 0;
    }
    work->last_lines = MIN(MAX(lines, count_lines(word_from(file->text, end))), 2);
}

static void write_lines(const joining *work, query_writer *to, size_t lines) {
    for (size_t i = 0; i < lines && !work->is_flat; i++)
        write_text(to, word_of("\n"));
}

/* With spaces at so many of the seams. */
static bool is_valid_parted(void *context, size_t count) {
    const joining *work = context;
    size_t first_closed = count < work->seams.count ? work->seams.items[count] : work->runs.count;
    query_writer to = {.lex = work->lex};
    for (size_t i = 0; i < work->runs.count; i++) {
        run token = work->runs.items[i];
        write_lines(work, &to, token.lines);
        to.is_apart &= !token.look || i < first_closed;
        write_text(&to, run_text(work->file, token));
    }
    write_lines(work, &to, work->last_lines);
    return prober_ask_query(work->lex->p);
}

static bool has_doubtful_seam(const joining *work) {
    for (size_t i = 0; i < work->seams.count; i++)
        if (tally_of(&work->lex->parted, work->runs.items[work->seams.items[i]].look) < WELL_PARTED)
            return true;
    return false;
}

static void note_parted(joining *work) {
    AUTO(map_release) map64 seen = {0};
    for (size_t i = 0; i < work->seams.count; i++) {
        uint64_t look = work->runs.items[work->seams.items[i]].look;
        if (!tally_up(work->lex->p, &seen, look))
            tally_up(work->lex->p, &work->lex->parted, look);
    }
}

/* One odd word or misread file must not spoil the others, so a look needs more votes than an exact
 * seam, and one more if it has often taken a space. Says whether anything was glued. */
static bool glue(lexicon *lex, run blamed) {
    size_t needed =
        (blamed.look != blamed.exact) + (tally_of(&lex->parted, blamed.look) >= WELL_PARTED);
    bool is_settled = tally_up(lex->p, &lex->votes, blamed.look) >= needed;
    if (!is_settled && blamed.look == blamed.exact)
        return false;
    tally_up(lex->p, &lex->glued, is_settled ? blamed.look : blamed.exact);
    return true;
}

static bool find_glue(joining *work, bool is_trusting) {
    for (size_t round = 0; round < MOST_GLUE_PER_FILE && prober_may_grow(work->lex->p); round++) {
        join_atoms(work);
        if ((is_trusting && !has_doubtful_seam(work)) || is_valid_parted(work, work->seams.count)) {
            note_parted(work);
            return true;
        }
        if (!work->seams.count || !is_valid_parted(work, 0))
            break;
        size_t blamed = first_failure(work->seams.count, is_valid_parted, work);
        if (!glue(work->lex, work->runs.items[work->seams.items[blamed]]))
            break;
    }
    return false;
}

static void add_token(lexicon *lex, document *doc, word text, const atom *pieces, size_t count) {
    PUSH(lex->p, doc->spellings, lexicon_spelling(lex, text, pieces, count));
    PUSH(lex->p, doc->places, pieces[0].at);
}

static void add_line_ends(lexicon *lex, document *doc, size_t lines) {
    for (size_t i = 0; lex->has_lines && i < MIN(lines, 1U + lex->keeps_empty_lines); i++)
        add_token(lex, doc, word_of("\n"), &(atom){.size = 1}, 1);
}

static void store_spaced(const joining *work, document *doc) {
    lexicon *lex = work->lex;
    const scanned_file *file = work->file;
    for (size_t i = 0; i < work->runs.count; i++) {
        run token = work->runs.items[i];
        const uint8_t *start = run_text(file, token).at;
        add_line_ends(lex, doc, token.lines);
        add_token(lex, doc, file->text, file->atoms.items + token.first, token.count);
        if (token.look)
            tally_up(lex->p, &lex->touching,
                     map_pair(start[-1] > 0x7f ? FOREIGN_MARK : start[-1],
                              start[0] > 0x7f ? FOREIGN_MARK : start[0]));
    }
    add_line_ends(lex, doc, work->last_lines);
}

/* Runs of blanks and single line ends. */
static void store_gap(lexicon *lex, document *doc, word text, size_t at, size_t end) {
    while (at < end) {
        size_t size = 0;
        while (at + size < end && is_one_of(text.at[at + size], " \t"))
            size++;
        at += !size && at + 1 < end && word_has_at(text, at, word_of("\r\n"));
        add_token(lex, doc, text, &(atom){.at = at, .size = MAX(size, 1)}, 1);
        at += MAX(size, 1);
    }
}

/* What a backslash takes with it of the atom that follows. */
static size_t escaped_size(const prober *p, word text) {
    size_t size = letter_at(p, text, 0, &(bool){false}), digits = 0;
    while (is_one_of(text.at[0], "xuU") && 1 + digits < text.size && is_hex(text.at[1 + digits]))
        digits++;
    return digits < 2 ? size : 1 + MIN(digits, text.at[0] == 'x' ? 2 : text.at[0] == 'u' ? 4 : 8);
}

static void store_tight(lexicon *lex, const scanned_file *file, document *doc) {
    size_t end = 0;
    for (size_t i = 0; i < file->atoms.count; i++) {
        atom piece = file->atoms.items[i];
        size_t piece_end = piece.at + piece.size;
        store_gap(lex, doc, file->text, end, piece.at);
        if (piece.at < end)
            piece = (atom){.at = end, .size = piece_end - end};
        else if (word_equal(atom_text(file->text, piece), word_of("\\")) &&
                 piece_end < file->text.size && file->text.at[piece_end] != '\n')
            piece.size += escaped_size(lex->p, word_from(file->text, piece_end));
        if (piece_end > end)
            add_token(lex, doc, file->text, &piece, 1);
        end = MAX(end, piece.at + piece.size);
    }
    store_gap(lex, doc, file->text, end, file->text.size);
}

static void read_file(lexicon *lex, size_t number, bool is_trusting) {
    AUTO(joining_release) joining work = {.lex = lex, .file = &lex->scanned->files.items[number]};
    document *doc = &lex->documents.items[number];
    doc->spellings.count = doc->places.count = 0;
    doc->is_read = lex->how == READING_TIGHT || find_glue(&work, is_trusting);
    if (lex->how == READING_TIGHT)
        store_tight(lex, work.file, doc);
    else if (doc->is_read)
        store_spaced(&work, doc);
}

void tokens_read_again(lexicon *lex, size_t file) {
    read_file(lex, file, false);
}

void tokens_read_text(lexicon *lex, const scanned_file *file, document *doc) {
    AUTO(joining_release) joining work = {.lex = lex, .file = file};
    if (lex->how == READING_TIGHT) {
        store_tight(lex, file, doc);
        return;
    }
    join_atoms(&work);
    store_spaced(&work, doc);
}

static bool is_valid_broken(const joining *work) {
    query_writer to = {.lex = work->lex};
    for (size_t i = 0; i < work->runs.count; i++) {
        write_text(&to, run_text(work->file, work->runs.items[i]));
        write_text(&to, word_of("\n"));
    }
    return prober_ask_query(work->lex->p);
}

static bool has_empty_line(joining *work) {
    bool found = work->last_lines > 1;
    work->last_lines = MIN(work->last_lines, 1);
    for (size_t i = 0; i < work->runs.count; i++) {
        found |= work->runs.items[i].lines > 1;
        work->runs.items[i].lines = MIN(work->runs.items[i].lines, 1);
    }
    return found;
}

/* Line ends are blanks if files survive without them, and with one after each token. A few files
 * may be misread. */
static void judge_line_ends(lexicon *lex) {
    size_t step = 1 + lex->documents.count / FILES_FOR_LINES, tried = 0, failed = 0, spoilt = 0;
    bool has_any = false;
    for (size_t i = 0; i < lex->documents.count && !prober_failed(lex->p); i += step) {
        AUTO(joining_release) joining work = {.lex = lex, .file = &lex->scanned->files.items[i]};
        if (!lex->documents.items[i].is_read)
            continue;
        join_atoms(&work);
        has_any |= count_lines(work.file->text) > 0;
        tried++;
        work.is_flat = true;
        if (is_valid_parted(&work, work.seams.count) && is_valid_broken(&work))
            continue;
        failed++;
        work.is_flat = false;
        spoilt += has_empty_line(&work) && !is_valid_parted(&work, work.seams.count);
    }
    lex->has_lines = failed * 25 > tried && has_any;
    lex->takes_line_ends = failed * 25 <= tried;
    lex->keeps_empty_lines = spoilt * 25 > tried;
}

void tokens_read_all(lexicon *lex) {
    lex->has_lines = lex->how == READING_TIGHT;
    for (size_t i = 0; lex->how == READING_SPACED && i < lex->documents.count; i++) {
        AUTO(joining_release) joining work = {.lex = lex, .file = &lex->scanned->files.items[i]};
        lex->documents.items[i].is_read = find_glue(&work, true);
    }
    if (lex->how == READING_SPACED)
        judge_line_ends(lex);
    /* Later files have taught glue that earlier ones need. */
    for (size_t i = 0; i < lex->documents.count; i++)
        read_file(lex, i, lex->documents.items[i].is_read);
}
