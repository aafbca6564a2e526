#include "grammar/auto/contest/finish.h"

educe_status auto_add_other_start(educe_job *job, educe_grammar *grammar, uint32_t other) {
    grammar_item calls[] = {item_call(grammar->start, REPEAT_ONCE), item_call(other, REPEAT_ONCE)};
    TRY(grammar_add_nonterminal(job, grammar, "input", 1, &grammar->start));
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        TRY(grammar_add_sequence(job, grammar, grammar->start, &calls[i], 1));
    return EDUCE_OK;
}

educe_status auto_empty_grammar(educe_job *job, educe_encoding encoding, educe_grammar **out) {
    alphabet letters = {.unit = encoding == EDUCE_ENCODING_BYTES ? EDUCE_GRAMMAR_BYTE
                                                                 : EDUCE_GRAMMAR_CHAR};
    TRY(grammar_new(job, &letters, out));
    return grammar_add_nonterminal(job, *out, "start", 1, &(*out)->start);
}

educe_status auto_list_unexplained(educe_job *job, educe_grammar *grammar,
                                   const string_list *missed) {
    AUTO_FREE vec_u32 tokens = {0};
    AUTO_FREE grammar_items items = {0};
    uint32_t list;
    if (!missed->count)
        return EDUCE_OK;
    TRY(grammar_add_nonterminal(job, grammar, "UNEXPLAINED", 1, &list));
    grammar->nonterminals.items[list].lexical = true;
    for (size_t i = 0; i < missed->count; i++) {
        educe_string sample = missed->items[i];
        tokens.count = items.count = 0;
        TRY(alphabet_encode(job, &grammar->letters, sample.bytes, sample.size, &tokens));
        for (size_t k = 0; k < tokens.count; k++)
            TRY(VEC_PUSH(job, items, item_token(tokens.items[k])));
        TRY(grammar_add_sequence(job, grammar, list, items.items, items.count));
    }
    return auto_add_other_start(job, grammar, list);
}
