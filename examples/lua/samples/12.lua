local point = { x = 1.5, y = -2, ["the label"] = "origin", 3, 4; 5 }
