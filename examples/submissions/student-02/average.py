values = [int(word) for word in input().split()]
print(round(sum(values) / len(values), 2))
