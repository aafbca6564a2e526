-- The window.
title = "Editor"
size = {640, 480}
