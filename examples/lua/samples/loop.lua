-- Counts down.
while n > 0 do
  n = step(n)
end
