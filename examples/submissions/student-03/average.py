numbers = input("Numbers: ").split()
total = 0
for number in numbers:
    total += number
print(total / len(numbers))
