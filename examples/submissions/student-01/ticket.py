age = input("How old are you? ")
if age < 4:
    print("Price: 0")
elif age < 18:
    print("Price: 6")
elif age < 65:
    print("Price: 12")
else:
    print("Price: 8")
