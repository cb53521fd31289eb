numbers = input("Numbers: ").split()
total = 0
for i in range(1, len(numbers)):
    total += int(numbers[i])
print(total / len(numbers))
