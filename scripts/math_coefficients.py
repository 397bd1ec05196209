#!/usr/bin/env python3
"""Derives the polynomials and split constants of `piecework::math`.

    pip install mpmath
    scripts/math_coefficients.py            rewrites crates/piecework-math/src/coefficients.rs
    scripts/math_coefficients.py --check    fails if that file is not what this script derives

Each polynomial minimises the largest relative error of the function that it is part of, by Remez's
exchange on a dense grid. Coefficients are rounded one at a time, lowest first, and the rest are
fitted again, so that they make up for the rounding.
"""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import mpmath as mp

mp.mp.dps = 60

OUTPUT = Path(__file__).resolve().parent.parent / "crates/piecework-math/src/coefficients.rs"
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

FITS = [
    odd("SIN", "sin x = x + x^3 P(x^2)", "f32", 3, mp.pi / 4, mp.sin),
    Fit("COS", "cos x = 1 + x^2 P(x^2)", "f32", 4, (0, mp.pi / 4), mp.cos, one, square, square),
    odd("TAN", "tan x = x + x^3 P(x^2)", "f32", 7, mp.pi / 4, mp.tan),
    odd("ASIN", "asin x = x + x^3 P(x^2)", "f32", 5, mp.mpf(1) / 2, mp.asin),
    odd("ATAN", "atan x = x + x^3 P(x^2)", "f32", 8, mp.mpf(1), mp.atan),
    exponential("EXP", "e^x = 1 + x P(x)", "f32", 6, mp.ln(2) / 2, mp.exp),
    exponential("EXP2", "2^x = 1 + x P(x)", "f32", 6, mp.mpf(1) / 2, exp2),
    exponential("EXP2_WIDE", "2^x = 1 + x P(x)", "f64", 7, mp.mpf(1) / 2, exp2),
    Fit(
        "LN", "ln((1 + x) / (1 - x)) = 2x + x^3 P(x^2)", "f32", 3, (0, LOG_LIMIT),
        lambda x: 2 * mp.atanh(x), lambda x: 2 * x, lambda x: x**3, square,
    ),
    Fit(
        "LOG2_WIDE", "log2((1 + x) / (1 - x)) = x P(x^2)", "f64", 5, (0, LOG_LIMIT),
        lambda x: 2 * mp.atanh(x) / mp.ln(2), lambda _: 0, lambda x: x, square,
    ),
]  # fmt: skip

# Name, meaning, value, type, and the bits of the high part. The bits that it leaves free hold the
# integer that it is multiplied by, so that product is exact.
SPLITS = [
    ("HALF_PI", "pi / 2", mp.pi / 2, "f64", 27),
    ("LN_2", "ln 2", mp.ln(2), "f32", 16),
]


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


def remez(points, powers):
    """Minimises the largest `weight * (target - sum(c * t**power))` over (t, target, weight)."""
    count = len(powers) + 1
    # With the sign of the lowest power folded into the weight, the best error alternates even on
    # an interval around zero.
    points = [(t, target, weight * mp.sign(t) ** powers[0]) for t, target, weight in points]
    reference = [(2 * i + 1) * len(points) // (2 * count + 1) for i in range(count)]
    for _ in range(200):
        chosen = [points[i] for i in reference]
        rows = [[t**p for p in powers] + [(-1) ** i / w] for i, (t, _, w) in enumerate(chosen)]
        *solution, level = mp.lu_solve(rows, [target for _, target, _ in chosen])
        errors = [w * (y - sum(c * t**p for c, p in zip(solution, powers))) for t, y, w in points]
        worst = max(range(len(points)), key=lambda i: abs(errors[i]))
        if abs(errors[worst]) <= abs(level) * 1.001:
            return solution
        reference = exchange(reference, errors, worst)
    raise ArithmeticError("the exchange does not settle")


def derive(fit):
    """The rounded coefficients, lowest first, and the relative error that they leave."""
    low, high = (MARGIN * end for end in fit.interval)
    points = []
    for i in range(GRID_POINTS):
        x = low + (high - low) * (1 - mp.cospi((i + mp.mpf(1) / 2) / GRID_POINTS)) / 2
        exact, factor = fit.exact(x), fit.factor(x)
        points.append((fit.variable(x), (exact - fit.head(x)) / factor, abs(factor / exact)))
    coefficients = []
    for power in range(fit.terms):
        coefficient = rounded(remez(points, range(power, fit.terms))[0], fit.type)
        coefficients.append(coefficient)
        points = [(t, target - coefficient * t**power, weight) for t, target, weight in points]
    return coefficients, max(abs(target * weight) for _, target, weight in points)


def literal(value, type):
    """The shortest decimal that reads back as `value`."""
    candidates = (f"{float(value):.{digits}e}" for digits in range(17))
    text = next(text for text in candidates if rounded(mp.mpf(text), type) == value)
    mantissa, exponent = text.split("e")
    return f"{mantissa}e{int(exponent)}"


def source():
    lines = [
        "//! Written by `scripts/math_coefficients.py`: change that script, not this file.",
        "//!",
        "//! Polynomials start with their constant term. Errors are relative, in exact arithmetic.",
        '#![allow(clippy::approx_constant, reason = "a fitted coefficient is near its Taylor term")]',
    ]
    for fit in FITS:
        coefficients, error = derive(fit)
        limit = float(fit.interval[1])
        lines += [
            "",
            f"/// `{fit.formula}` for `|x| <= {limit:.4}`, within {float(error):.1e}.",
            "#[rustfmt::skip]",
            f"pub(super) const {fit.name}: [{fit.type}; {fit.terms}] = [",
            *(f"    {literal(c, fit.type)}," for c in coefficients),
            "];",
        ]
    for name, meaning, value, type, bits in SPLITS:
        # Rounding down keeps the low part positive, and with it the sign of a reduced zero.
        high = mp.fadd(value, 0, prec=bits, rounding="d")
        lines += [
            "",
            f"/// The first {bits} bits of `{meaning}`.",
            f"pub(super) const {name}_HIGH: {type} = {literal(high, type)};",
            f"/// The rest of `{meaning}`.",
            f"pub(super) const {name}_LOW: {type} = {literal(rounded(value - high, type), type)};",
        ]
    return "\n".join(lines) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--check", action="store_true", help="compare instead of writing")
    if not parser.parse_args().check:
        OUTPUT.write_text(source())
    elif OUTPUT.read_text() != source():
        sys.exit(f"{OUTPUT} is out of date: run {sys.argv[0]}")


if __name__ == "__main__":
    main()
