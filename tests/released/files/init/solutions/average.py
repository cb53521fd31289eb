numbers = input("Numbers: ").split()
total = 0
for number in numbers:
    total += int(number)
print(total / len(numbers))
