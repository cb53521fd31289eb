# Print the mean of the numbers on one line.
numbers = input("Numbers: ").split()
