def digit_sum(n):
    if n == 0:
        return 0
    return digit_sum(n // 10) + n % 10
