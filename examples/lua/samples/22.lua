a, b.c, d[1] = b, a / 2.0, 1e-3
local unset
