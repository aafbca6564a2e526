/* The forms of a draft. Each piece of a family's example stands for all that are like it. */
#include "grammar/auto/survey/forms.h"

static byteset letters_like(const lexicon *lex, token_sort sort, word text) {
    if (sort == SORT_BLANK)
        return byteset_of_word(word_of(" \t"));
    if (byteset_within(byteset_of_word(text), byteset_family('0')))
        return byteset_family('0');
    return byteset_or(byteset_where(is_wordy), sort == SORT_NAME ? lex->name_marks : (byteset){0});
}

static form assume_form(const lexicon *lex, const token_kind *kind) {
    const spelling *token = &lex->spellings.items[kind->example];
    form pattern = {0};
    for (size_t i = 0; i < MIN(token->piece_count, MOST_RUNS / 2); i++) {
        word text = atom_text(token->text, token->pieces[i]);
        form_run *run = &pattern.runs[pattern.count++];
        if (token->pieces[i].region) {
            run->quoted = token->pieces[i].region;
        } else if (kind->sort == SORT_BLANK ||
                   (kind->sort != SORT_TEXT && begins_word(lex->p, text))) {
            *run = (form_run){.letters = kind->sort == SORT_BLANK
                                             ? letters_like(lex, kind->sort, text)
                                             : byteset_family(MIN(text.at[0], FOREIGN_LETTER)),
                              .count = 1};
            pattern.runs[pattern.count++] =
                (form_run){.letters = letters_like(lex, kind->sort, text), .has_more = true};
        } else {
            run->literal = text;
        }
    }
    return pattern;
}

static quoted_form assume_quoted(prober *p, const region *kind) {
    quoted_form quoted = {.kind = kind,
                          .plain = byteset_range(1, FOREIGN_MARK),
                          .may_be_empty = true,
                          .bars_opener = kind->nests};
    if (kind->escapes) {
        PUSH(p, quoted.escapes,
             (form){.count = 2,
                    .runs = {{.literal = word_of("\\")},
                             {.letters = byteset_range(' ', '~'), .count = 1}}});
        byteset_remove(&quoted.plain, '\\');
    }
    if (kind->doubles)
        PUSH(p, quoted.escapes,
             (form){.count = 2, .runs = {{.literal = kind->close}, {.literal = kind->close}}});
    if (kind->close.size == 1)
        byteset_remove(&quoted.plain, kind->close.at[0]);
    if (!kind->spans_lines || kind->extent == REGION_LINE)
        byteset_remove(&quoted.plain, '\n');
    return quoted;
}

void forms_assume(spellings *all, lexicon *lex) {
    prober *p = lex->p;
    *all =
        (spellings){.lex = lex,
                    .blanks = byteset_of_word(word_of(lex->how == READING_SPACED ? " \t\r\n" : "")),
                    .takes_newline = true,
                    .takes_return_newline = true};
    for (size_t i = 0; i < lex->scanned->region_count && SET_SIZE(p, all->quoted, i + 1); i++) {
        all->quoted.items[i] = assume_quoted(p, &lex->scanned->regions[i]);
        if (lex->scanned->regions[i].is_comment && lex->how == READING_SPACED)
            PUSH(p, all->comments, i);
    }
    for (size_t kind = 0; kind < lex->kinds.count && SET_SIZE(p, all->of_kind, kind + 1); kind++)
        if (kind_is_family(kind_of(lex, kind)))
            PUSH(p, all->of_kind.items[kind], assume_form(lex, kind_of(lex, kind)));
}
