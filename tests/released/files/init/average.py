# Read whole numbers from one line, and print their mean.
numbers = input("Numbers: ").split()
