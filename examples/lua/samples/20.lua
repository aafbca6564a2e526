function M.util.clamp(v, low, high)
  if v < low then return low end
  if v > high then return high end
  return v
end
