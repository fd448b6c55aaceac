"""Prints the figures behind each claim of docs/paper.md, from the results of sweeps/paper."""

import argparse
from pathlib import Path

import duckdb
from scipy.stats import wilcoxon

TABLES = ("table1", "table2")
SCANS = ("tossing-size", "collision-size", "tossing-mismatch", "collision-mismatch")
MANUAL = "('naive', 'fusion', 'residual', 'regularized', 'embedded')"
# A diverged seed ranks worst.
ERROR = "coalesce(test_error, 'inf')"

AGAINST_THE_BEST = f"""
WITH medians AS (
  SELECT sweep, mismatch_level, mismatch, train_size, method, median({ERROR}) AS error FROM scores GROUP BY ALL
), best AS (
  SELECT sweep, mismatch_level, mismatch, train_size, arg_min(method, error) AS method
  FROM medians WHERE method IN {MANUAL} GROUP BY ALL
)
SELECT sweep, best.mismatch, train_size, best.method,
  list(coalesce(nas.test_error, 1e300) ORDER BY seed), list(coalesce(rival.test_error, 1e300) ORDER BY seed),
  median(coalesce(nas.test_error, 'inf')) / median(coalesce(rival.test_error, 'inf'))
FROM best JOIN scores rival USING (sweep, mismatch_level, train_size, method)
JOIN scores nas USING (sweep, mismatch_level, train_size, seed)
WHERE nas.method = 'physics_nas' GROUP BY sweep, mismatch_level, best.mismatch, train_size, best.method
ORDER BY sweep, mismatch_level, train_size
"""

EDGE_PAIRS = f"""
SELECT first({ERROR}) FILTER (label = 'one edge'), first({ERROR}) FILTER (label = 'two edges')
FROM scores WHERE sweep = 'failure-case' GROUP BY seed
"""

QUERIES = {
    "Claim 2: the search and the naive network by rows": f"""
        SELECT sweep, mismatch, train_size,
          median({ERROR}) FILTER (method = 'physics_nas') AS search,
          median({ERROR}) FILTER (method = 'naive') AS naive, naive / search AS ratio
        FROM scores WHERE sweep NOT LIKE '%mismatch' AND metric <> 'error_rate' AND sweep <> 'failure-case'
        GROUP BY ALL ORDER BY ALL""",
    "Claims 3 and 4: what searches keep": f"""
        SELECT task, train_size, count(*) AS searches, count_if(collapsed) AS collapsed,
          count_if(regexp_matches(architecture, 'prior|both')) AS reads_prior,
          count_if(architecture LIKE '%skip(prior)%') AS residual,
          count_if(architecture LIKE '%physics%') AS physics
        FROM trials WHERE method = 'physics_nas' AND sweep IN {TABLES} GROUP BY ALL ORDER BY ALL""",
    "The search's error over the best manual method's, by whether it collapsed": f"""
        WITH best AS (
          SELECT sweep, mismatch, train_size, min(error) AS error FROM (
            SELECT sweep, mismatch, train_size, method, median({ERROR}) AS error
            FROM scores WHERE method IN {MANUAL} GROUP BY ALL) GROUP BY ALL)
        SELECT task, collapsed, count(*) AS searches, median({ERROR} / error) AS ratio
        FROM trials JOIN best USING (sweep, mismatch, train_size)
        WHERE method = 'physics_nas' AND sweep IN {TABLES} GROUP BY ALL ORDER BY ALL""",
    "Claim 5: one edge and two": f"""
        SELECT label, median({ERROR}) AS error FROM scores WHERE sweep = 'failure-case' GROUP BY ALL ORDER BY ALL""",
    "Projectile: final error, and the first logged step at which the median is within 0.02 of it": """
        WITH curve AS (
          SELECT mismatch, noisy_prior, method, step, median(curves.test_error) AS error
          FROM trials JOIN curves USING (trial_id) WHERE sweep = 'projectile' GROUP BY ALL
        ), ends AS (SELECT mismatch, noisy_prior, method, arg_max(error, step) AS last FROM curve GROUP BY ALL)
        SELECT mismatch, noisy_prior, method, last, min(step) FILTER (error <= last + 0.02) AS settled
        FROM curve JOIN ends USING (mismatch, noisy_prior, method) GROUP BY ALL ORDER BY ALL""",
    "Projectile: by rows": f"""
        SELECT method, list(round(error, 3) ORDER BY train_size) AS errors FROM (
          SELECT method, train_size, median({ERROR}) AS error
          FROM scores WHERE sweep = 'projectile-size' GROUP BY ALL) GROUP BY ALL""",
    "Projectile: by learning rate, then batch size": f"""
        SELECT method, learning_rate, list(round(error, 3) ORDER BY batch_size) AS errors FROM (
          SELECT method, learning_rate, batch_size, median({ERROR}) AS error
          FROM scores WHERE sweep = 'projectile-sensitivity' GROUP BY ALL) GROUP BY ALL ORDER BY ALL""",
    "Trials by status": "SELECT status, count(DISTINCT trial_id) AS trials FROM trials GROUP BY ALL",
    "Core-minutes of the distinct jobs": """
        SELECT sum(seconds) / 60 AS minutes FROM (SELECT job_id, min(seconds) AS seconds FROM timings GROUP BY ALL)""",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder that holds a folder for each sweep")
    args = parser.parse_args()
    names = [path.stem for path in (Path(__file__).parents[1] / "sweeps/paper").glob("*.toml")]
    for table in ("trials", "scores", "curves", "timings"):
        duckdb.read_parquet([str(args.results / name / f"{table}.parquet") for name in names]).create_view(
            table
        )

    print("Claim 1: the search's median over that of the best manual method, and Wilcoxon's p, uncorrected")
    for sweep, mismatch, rows, rival, ours, theirs, ratio in duckdb.execute(AGAINST_THE_BEST).fetchall():
        if sweep in TABLES + SCANS:
            print(
                f"{sweep:20}{mismatch:>8}{rows:5} {rival:12}{ratio:6.2f}  p = {wilcoxon(ours, theirs).pvalue:.4f}"
            )
    for title, query in QUERIES.items():
        print(f"\n{title}")
        result = duckdb.execute(query)
        for row in [column[0] for column in result.description], *result.fetchall():
            print(
                "".join(f"{value:>16.4g}" if isinstance(value, float) else f" {value!s:>15}" for value in row)
            )
    one, two = zip(*duckdb.execute(EDGE_PAIRS).fetchall())
    print(
        f"One edge is better at {sum(a < b for a, b in zip(one, two))} of {len(one)} seeds; p = {wilcoxon(one, two).pvalue:.4f}"
    )


if __name__ == "__main__":
    main()
