age = int(input("Your age: "))
price = 12
if age >= 65:
    price = 8
if age < 18:
    price = 6
if age < 4:
    price = 0
print("price: ", price)
