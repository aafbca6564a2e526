/* educe: learns exact, readable descriptions of sequences from a few examples.
 * This header brings in the whole interface. Start with core.h, which states the conventions. */
#ifndef EDUCE_EDUCE_H
#define EDUCE_EDUCE_H

#include <educe/core.h>
#include <educe/data.h>
#include <educe/exact.h>
#include <educe/fit.h>
#include <educe/grammar.h>
#include <educe/grammar_learn.h>
#include <educe/index.h>
#include <educe/labels.h>
#include <educe/learn.h>
#include <educe/learn_index.h>
#include <educe/match.h>
#include <educe/oracle.h>
#include <educe/report.h>
#include <educe/rule.h>
#include <educe/samples.h>

#endif
