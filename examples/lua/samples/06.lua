-- Counts down.
while n > 0 do
  n = n - 1
end
