/* The table as a method. It works on letters, and needs the fewest queries on small languages. */
#ifndef GRAMMAR_AUTO_TABLE_METHOD_H
#define GRAMMAR_AUTO_TABLE_METHOD_H

#include "grammar/auto/core/method.h"

extern const auto_method table_method;

#endif
