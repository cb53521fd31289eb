number = int(input("Number? "))
