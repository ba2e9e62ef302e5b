print(0.25)
