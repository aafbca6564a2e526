/* Tells at vector speed that text has no stray bytes, as nearly all text has none. */
#ifndef SEQUENCE_LETTERS_UTF8_H
#define SEQUENCE_LETTERS_UTF8_H

#include "base/cpu.h"
#include "rule/sequence/sequence.h"

bool seq_is_utf8(cpu_kernels kernels, sequence_text text);

#endif
