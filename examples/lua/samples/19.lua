local json = require "json"
setup { debug = true, depth = 3, }
local text = [[long
string]]
