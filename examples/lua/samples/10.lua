for key, value in pairs(config) do
  io.write(key .. " = " .. tostring(value) .. "\n")
end
