for i = #items, 1, -1 do
  if items[i].dead then
    table.remove(items, i)
    break
  end
end
