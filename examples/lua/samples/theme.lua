theme = {name = "dark", fonts = {}}
