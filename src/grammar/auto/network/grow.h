/* The order in which the steps of learning a network are taken. */
#ifndef GRAMMAR_AUTO_NETWORK_GROW_H
#define GRAMMAR_AUTO_NETWORK_GROW_H

#include "grammar/auto/core/method.h"

extern const auto_method network_method;

#endif
