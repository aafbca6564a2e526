while true do
  local item = queue:pop()
  if item == nil then break end
  handlers[item.kind](item, {})
end
