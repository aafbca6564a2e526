local ok, err = pcall(function()
  error("say \"no\"\t\\ twice")
end);
if not ok then return end
