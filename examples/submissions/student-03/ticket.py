age = input("Age: ")
if age < 4:
    price = 0
elif age < 18:
    price = 6
elif age >= 65:
    price = 8
else:
    price = 12
print("Price:", price)
