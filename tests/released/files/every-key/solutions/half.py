def half(number):
    return number / TWO  # noqa: F821 - The prelude defines it.


print("Half:", half(int(input("Number? "))))
