--[[ A block comment,
     over two lines. ]]
do
  local mask = (flags & 0xFF) | (1 << 4) ~ (other >> 2)
  done = false
end
