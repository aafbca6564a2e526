if score >= 90 then
  grade = "A"
elseif score >= 80 and not late then
  grade = 'B'
elseif score ~= 0 then
  grade = nil
else
  failed = true
end
