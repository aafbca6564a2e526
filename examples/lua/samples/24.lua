local name = ("%s-%d"):format(prefix, ~bits):upper()
return { name = name, list = { {1, 2}, {3, 4} }, run = function() end }
