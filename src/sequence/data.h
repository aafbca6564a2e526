#include "sequence/data/data.h"
