"""What the expressions in the bank may use, besides Python's built-in functions."""

import math
from collections.abc import Iterable
from enum import Enum
from statistics import median


class Loose(Enum):
    """An expected answer that has several right spellings."""

    NOT_FOUND = "-1, None or False"
    ANYTHING = "any value"


class Unordered(list[object]):
    """A list whose order doesn't matter."""


def is_prime(n: int) -> bool:
    return len(divisors(n)) == 2


def primes_below(limit: int) -> list[int]:
    return [n for n in range(limit) if is_prime(n)]


def divisors(n: int) -> list[int]:
    return [k for k in range(1, n + 1) if n % k == 0]


def prime_factors(n: int) -> list[int]:
    if n == 1:
        return []
    least = divisors(n)[1]
    return [least, *prime_factors(n // least)]


def digits(n: int) -> list[int]:
    return [int(digit) for digit in str(n)]


def is_leap(year: int) -> bool:
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)


def fibonacci(n: int) -> int:
    return round(((1 + math.sqrt(5)) / 2) ** n / math.sqrt(5))


def fibonaccis(first: int, count: int) -> list[int]:
    return [fibonacci(n) for n in range(first, first + count)]


def collatz(n: int) -> list[int]:
    return [1] if n == 1 else [n, *collatz(3 * n + 1 if n % 2 else n // 2)]


def fizzbuzz(n: int) -> str:
    return "Fizz" * (n % 3 == 0) + "Buzz" * (n % 5 == 0) or str(n)


def roman(n: int) -> str:
    text = "M" * (n // 1000)
    for digit, (one, five, ten) in zip(f"{n % 1000:03}", map(list, ("CDM", "XLC", "IVX")), strict=True):
        fives, ones = divmod(int(digit), 5)
        text += one + (ten if fives else five) if ones == 4 else five * fives + one * ones
    return text


def squared_deviations(items: list[int]) -> float:
    return sum((x - sum(items) / len(items)) ** 2 for x in items)


def shifted(text: Iterable[str], shift: int) -> str:
    return "".join(chr((ord(letter) - ord("a") + shift) % 26 + ord("a")) for letter in text)


_FUNCTIONS = (
    *(is_prime, primes_below, divisors, prime_factors, digits, is_leap, fibonacci, fibonaccis),
    *(collatz, fizzbuzz, roman, squared_deviations, shifted),
)
NAMES: dict[str, object] = {
    **{function.__name__: function for function in _FUNCTIONS},
    **Loose.__members__,
    "math": math,
    "median": median,
    "unordered": Unordered,
}
