function log(format, ...)
  local args = { ... }
  print(#args, string.format(format, ...))
end
