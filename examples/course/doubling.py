# Count the years until savings have doubled.
rate = input("Percent a year: ")
