rate = int(input("Percent a year: "))
savings = 1
years = 0
while savings < 2:
    savings += savings * rate / 100
    years += 1
print(f"Your savings double in {years} years.")
