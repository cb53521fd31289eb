# Print the price of a ticket, as in "Price: 12".
age = input("Age: ")
