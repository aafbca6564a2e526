/* What the first bytes of a file look like. */
#ifndef SEQUENCE_OPEN_SNIFF_H
#define SEQUENCE_OPEN_SNIFF_H

#include "rule/sequence/open/header.h"

/* Fails on archives and other encodings, which as text would give a wrong answer without a word.
 * `any_binary` also refuses what no signature gives away. */
MUST_USE educe_status seq_refuse_other_formats(educe_job *job, const seq_head *head,
                                               bool any_binary);

bool seq_looks_like_traces(sequence_text start);
bool seq_looks_like_bases(sequence_text start); /* FASTA or FASTQ */
bool seq_looks_like_json_lines(sequence_text start);

/* 'T' or 'U', whichever the sequences of FASTA or FASTQ have more of; or 0 if they have neither. A
 * protein counts as 'T'. */
char seq_fourth_base(sequence_text start, uint8_t newline);

#endif
