local square = function(v) return v ^ 2 end
local half, rest = total // 2, total % 2
