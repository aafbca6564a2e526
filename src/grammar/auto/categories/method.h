/* The method for large languages; learner.h is the guide to it. */
#ifndef GRAMMAR_AUTO_CATEGORIES_METHOD_H
#define GRAMMAR_AUTO_CATEGORIES_METHOD_H

#include "grammar/auto/core/method.h"

extern const auto_method categories_method;

#endif
