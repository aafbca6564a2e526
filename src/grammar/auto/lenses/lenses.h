/* Languages that are context-free but for indentation, echoed names, lengths or checksums.
 *
 * Lenses are guessed from the samples and confirmed by the oracle. They turn the samples into
 * cores, from which the methods learn unchanged, through an oracle that turns cores back.
 *
 *   view, lift    stand-ins, drafts and cores; from a grammar of cores to one of inputs
 *   lines         indentation
 *   prose         echoes and free text
 *   records       lengths, counts, padding and checksums
 *   through       one contest on the cores of a view
 *   lenses        which views are tried, and against what */
#ifndef GRAMMAR_AUTO_LENSES_LENSES_H
#define GRAMMAR_AUTO_LENSES_LENSES_H

#include "grammar/auto/contest/contest.h"

/* As contest_run, which it comes down to for a language without lenses. */
MUST_USE educe_status lenses_run(educe_job *job, const contest_task *task,
                                 contest_outcome *outcome);

#endif
