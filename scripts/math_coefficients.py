#!/usr/bin/env python3
"""Derives the polynomials and split constants of `piecework::math`.

    pip install mpmath
    scripts/math_coefficients.py            rewrites each coefficients.rs of piecework-math
    scripts/math_coefficients.py --check    fails if they are not what this script derives

Each polynomial minimises the largest relative error of the function that it is part of, by Remez's
exchange on a dense grid. Coefficients are rounded one at a time, lowest first, and the rest are
fitted again, so that they make up for the rounding.
"""

import argparse
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable

import mpmath as mp

mp.mp.dps = 60

SOURCES = Path(__file__).resolve().parent.parent / "crates/piecework-math/src"
PRECISION = {"f32": 24, "f64": 53}
GRID_POINTS = 400
# Rounding in a range reduction can leave its result just outside the ideal interval.
MARGIN = mp.mpf("1.0001")


@dataclass
class Fit:
    """Asks for the P in `exact(x) = head(x) + factor(x) * P(variable(x))`."""

    name: str
    formula: str
    type: str
    terms: int
    interval: tuple
    exact: Callable
    head: Callable
    factor: Callable
    variable: Callable


@dataclass
class Table:
    """A constant to be written."""

    name: str
    meaning: str
    type: str
    values: list


def even(name, formula, type, terms, limit, exact):
    return Fit(name, formula, type, terms, (0, limit), exact, one, square, square)


def odd(name, formula, type, terms, limit, exact):
    return Fit(name, formula, type, terms, (0, limit), exact, lambda x: x, lambda x: x**3, square)


def exponential(name, formula, type, terms, limit, exact):
    return Fit(name, formula, type, terms, (-limit, limit), exact, one, lambda x: x, lambda x: x)


def square(x):
    return x * x


def one(_):
    return 1


def exp2(x):
    return mp.mpf(2) ** x


# The largest (m - 1) / (m + 1) for a mantissa m between the square roots of 1/2 and 2.
LOG_LIMIT = (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)


def common_fits(type, *, sin, cot, asin, atan, exp, ln):
    """The polynomials that both precisions have, with these numbers of terms."""
    eighth_turn, half = mp.pi / 4, mp.mpf(1) / 2
    return [
        odd("SIN", "sin x = x + x^3 P(x^2)", type, sin, eighth_turn, mp.sin),
        even("COS", "cos x = 1 + x^2 P(x^2)", type, sin, eighth_turn, mp.cos),
        even("COT", "x cot x = 1 + x^2 P(x^2)", type, cot, eighth_turn, lambda x: x * mp.cot(x)),
        odd("ASIN", "asin x = x + x^3 P(x^2)", type, asin, half, mp.asin),
        *with_divisor(odd("ATAN", "atan x = x + x^3 P(x^2) / Q(x^2)", type, atan, 1, mp.atan)),
        exponential("EXP", "e^x = 1 + x P(x)", type, exp, mp.ln(2) / 2, mp.exp),
        exponential("EXP2", "2^x = 1 + x P(x)", type, exp, half, exp2),
        Fit(
            "LN", "ln((1 + x) / (1 - x)) = 2x + x^3 P(x^2)", type, ln, (0, LOG_LIMIT),
            lambda x: 2 * mp.atanh(x), lambda x: 2 * x, lambda x: x**3, square,
        ),
    ]  # fmt: skip


def single():
    return [
        *common_fits("f32", sin=3, cot=4, asin=5, atan=3, exp=6, ln=3),
        exponential("EXP2_WIDE", "2^x = 1 + x P(x)", "f64", 7, mp.mpf(1) / 2, exp2),
        Fit(
            "LOG2_WIDE", "log2((1 + x) / (1 - x)) = x P(x^2)", "f64", 5, (0, LOG_LIMIT),
            lambda x: 2 * mp.atanh(x) / mp.ln(2), lambda _: 0, lambda x: x, square,
        ),
        split("HALF_PI_PARTS", "pi / 2", mp.pi / 2, "f64", [27]),
        split("LN_2_PARTS", "ln 2", mp.ln(2), "f32", [16]),
    ]  # fmt: skip


def double():
    return [
        *common_fits("f64", sin=7, cot=9, asin=12, atan=7, exp=11, ln=7),
        Fit(
            "EXP2_TAIL", "2^x = 1 + x ln 2 + x^2 P(x)", "f64", 11, (-0.5, 0.5),
            exp2, lambda x: 1 + x * mp.ln(2), square, lambda x: x,
        ),
        Fit(
            "ATANH_TAIL", "3 atanh x = 3x + x^3 + x^5 P(x^2)", "f64", 8, (0, LOG_LIMIT),
            lambda x: 3 * mp.atanh(x), lambda x: 3 * x + x**3, lambda x: x**5, square,
        ),
        # The second part ends at 2^-53, so that subtracting it from an angle is exact too.
        split("HALF_PI_PARTS", "pi / 2", mp.pi / 2, "f64", [27, 24, 27]),
        split("LN_2_PARTS", "ln 2", mp.ln(2), "f64", [42]),
        split("LN_2_HALVES", "ln 2", mp.ln(2), "f64", [26]),
        split("LOG2_FACTOR_HALVES", "2 / (3 ln 2)", 2 / (3 * mp.ln(2)), "f64", [26]),
    ]  # fmt: skip


def rounded(value, type):
    with mp.workprec(PRECISION[type]):
        return +value


def exchange(reference, errors, worst):
    """Swaps `worst` into the reference points, so that their errors still alternate in sign."""
    merged = sorted([*reference, worst])
    at = merged.index(worst)
    neighbours = [i for i in merged[max(at - 1, 0) : at + 2] if i != worst]
    same_sign = [i for i in neighbours if (errors[i] > 0) == (errors[worst] > 0)]
    far_end = merged[-1] if at == 0 else merged[0]
    merged.remove(same_sign[0] if same_sign else far_end)
    return merged


def remez(points):
    """Minimises the largest `weight * (target - dot(solution, terms))` over such triples."""
    count = len(points[0][0]) + 1
    reference = [(2 * i + 1) * len(points) // (2 * count + 1) for i in range(count)]
    for _ in range(200):
        chosen = [points[i] for i in reference]
        rows = [[*terms, (-1) ** i / weight] for i, (terms, _, weight) in enumerate(chosen)]
        *solution, level = mp.lu_solve(rows, [target for _, target, _ in chosen])
        errors = [weight * (target - mp.fdot(solution, terms)) for terms, target, weight in points]
        worst = max(range(len(points)), key=lambda i: abs(errors[i]))
        if abs(errors[worst]) <= abs(level) * 1.001:
            return solution
        reference = exchange(reference, errors, worst)
    raise ArithmeticError("the exchange does not settle")


def sample(fit):
    """For each point of a grid: P's variable, P's ideal value, and the weight of its error."""
    low, high = (MARGIN * end for end in fit.interval)
    for i in range(GRID_POINTS):
        x = low + (high - low) * (1 - mp.cospi((i + mp.mpf(1) / 2) / GRID_POINTS)) / 2
        exact, factor = fit.exact(x), fit.factor(x)
        yield fit.variable(x), (exact - fit.head(x)) / factor, abs(factor / exact)


def derive(fit):
    """The rounded coefficients, lowest first."""
    points = [([t**p for p in range(fit.terms)], y, w) for t, y, w in sample(fit)]
    coefficients = []
    for _ in range(fit.terms):
        # With the sign of the lowest term folded into the weight, the best error alternates even
        # on an interval around zero.
        solution = remez([(terms, y, w * mp.sign(terms[0])) for terms, y, w in points])
        coefficients.append(rounded(solution[0], fit.type))
        points = [(terms[1:], y - coefficients[-1] * terms[0], w) for terms, y, w in points]
    limit, error = float(fit.interval[1]), float(max(abs(y * w) for _, y, w in points))
    meaning = f"`{fit.formula}` for `|x| <= {limit:.4}`, within {error:.1e}."
    return Table(fit.name, meaning, fit.type, coefficients)


def with_divisor(fit):
    """The same fit with P / Q for its P, and that Q, whose highest coefficient is 1.

    Multiplied by Q, the error is linear in both. Each round weighs it by the Q of the round before.
    """
    points, degree, divisor = list(sample(fit)), fit.terms - 1, [1]

    def at(t):
        return mp.polyval(divisor[::-1], t)

    def terms(t, y):
        return [t**p for p in range(fit.terms)] + [-y * t**p for p in range(degree)]

    for _ in range(3):
        solution = remez([(terms(t, y), y * t**degree, w / at(t)) for t, y, w in points])
        divisor = [rounded(c, fit.type) for c in solution[fit.terms :]] + [1]
    return (
        replace(fit, factor=lambda x: fit.factor(x) / at(fit.variable(x))),
        Table(f"{fit.name}_DIVISOR", f"The `Q` of [`{fit.name}`].", fit.type, divisor),
    )


def split(name, meaning, value, type, bits):
    """A constant as a sum of floats, all but the last with only so many bits.

    The bits that a part leaves free hold the number that it is multiplied by, so that product is
    exact.
    """
    parts = []
    for count in bits:
        # Rounding down keeps the next part positive, and with it the sign of a reduced zero.
        parts.append(mp.fadd(value, 0, prec=count, rounding="d"))
        value -= parts[-1]
    sizes = "".join(f"{count} bits, " for count in bits)
    meaning = f"`{meaning}` as a sum: {sizes}and the rest."
    return Table(name, meaning, type, [*parts, rounded(value, type)])


def literal(value, type):
    """The shortest decimal that reads back as `value`."""
    candidates = (f"{float(value):.{digits}e}" for digits in range(17))
    text = next(text for text in candidates if rounded(mp.mpf(text), type) == value)
    mantissa, exponent = text.split("e")
    return f"{mantissa}e{int(exponent)}"


def declaration(table):
    return [
        "",
        f"/// {table.meaning}",
        "#[rustfmt::skip]",
        f"pub(super) const {table.name}: [{table.type}; {len(table.values)}] = [",
        *(f"    {literal(value, table.type)}," for value in table.values),
        "];",
    ]


def source(constants):
    tables = (derive(each) if isinstance(each, Fit) else each for each in constants)
    lines = [
        "//! Written by `scripts/math_coefficients.py`: change that script, not this file.",
        "//!",
        "//! Polynomials start with their constant term. Errors are relative, in exact arithmetic.",
        '#![allow(clippy::approx_constant, reason = "a fitted coefficient is near its Taylor term")]',
        *(line for table in tables for line in declaration(table)),
    ]
    return "\n".join(lines) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--check", action="store_true", help="compare instead of writing")
    check = parser.parse_args().check
    for folder, constants in [("single", single()), ("double", double())]:
        path = SOURCES / folder / "coefficients.rs"
        if not check:
            path.write_text(source(constants))
        elif path.read_text() != source(constants):
            sys.exit(f"{path} is out of date: run {sys.argv[0]}")


if __name__ == "__main__":
    main()
