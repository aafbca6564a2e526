-- An oracle server for the tests: Lua compiles each query, and runs none.
local escapes = { n = "\n", r = "\r", t = "\t", b = "\b", f = "\f" }

local function unescape(letter, digits)
  if letter == "u" then
    return utf8.char(tonumber(digits, 16))
  end
  return (escapes[letter] or letter) .. digits
end

for line in io.lines() do
  local text = line:sub(2, -2):gsub("\\(.)(%x?%x?%x?%x?)", unescape)
  io.write(load(text, "query", "t") and "1\n" or "0\n"):flush()
end
