function Account:deposit(amount)
  self.balance = self.balance + amount
end

account:deposit(10)
