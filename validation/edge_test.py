"""Reference p-values of the exact edge test, by SciPy's adaptive quadrature of its definition.

Usage: python validation/edge_test.py > crates/oncograph-core/src/patient/exact_test_values.json
"""

import json
import math

from scipy.integrate import quad


def p_value(q: float, n: int) -> float:
    def height(t: float) -> float:
        return max(1 - q / math.cos(t), 0) ** ((n - 2) / 2)

    end = math.acos(q)
    # For a small Q the integrand falls from 1 to 0 just before the end.
    near_end = [end * (1 - 10.0**-k) for k in range(1, 7)]
    return 2 / math.pi * quad(height, 0, end, points=near_end, epsabs=0, epsrel=1e-11, limit=500)[0]


if __name__ == "__main__":
    cases = [(n, q) for n in (3, 4, 8, 59, 113, 1000) for q in (1e-5, 0.003, 0.04, 0.31, 0.7)]
    print(json.dumps([[n, q, p_value(q, n)] for n, q in [*cases, (20, 0.9999)]]))
