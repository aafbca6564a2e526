local Stack = {}
Stack.__index = Stack

function Stack.new()
  return setmetatable({ size = 0 }, Stack) -- it's empty at first
end

function Stack:push(value)
  self.size = self.size + 1
  self[self.size] = value
end

return Stack
