local t = {}
t[1] = 'one'
t.name = "two"
