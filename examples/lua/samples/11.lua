repeat
  local line = io.read()
  count = count + 1
until line == nil or count >= 100
