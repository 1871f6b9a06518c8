from bowsim import claim, definition


@definition
def twice(x: int) -> int:
    return 2 * x


@claim
def twice_is_even(x: int) -> bool:
    return twice(x) % 2 == 0


@claim
def twice_grows(x: int) -> bool:
    return twice(x) > x
