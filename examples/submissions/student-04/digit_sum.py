def digit_sum(n):
    total = 0
    for digit in str(n):
        total += int(digit)
    return total
