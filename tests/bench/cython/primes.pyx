# cython: language_level=3


def below(int limit):
    cdef int number, divisor
    found = []
    for number in range(2, limit):
        for divisor in found:
            if number % divisor == 0:
                break
        else:
            found.append(number)
    return found
