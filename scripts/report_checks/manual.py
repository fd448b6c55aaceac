"""Checks what the manual says of the Parquet tables against DuckDB."""

import contextlib
import re
from pathlib import Path

import duckdb

from .numbers import TABLES, query


def check_types(results: Path) -> None:
    """All sweeps have the same columns, of the types that docs/results.md gives, and no NaN or infinity."""
    manual = (Path(__file__).parents[2] / "docs/results.md").read_text()
    documented = {
        name: kind
        for names, kind in re.findall(
            r"^\| (`.*?`) \| (BIGINT|DOUBLE|VARCHAR|BOOLEAN|MAP) \|", manual, re.MULTILINE
        )
        for name in re.findall(r"`(\w+)`", names)
    }
    documented |= {
        "train_size": "BIGINT",
        "learning_rate": "DOUBLE",
        "protocol": "VARCHAR",
        "noisy_prior": "BOOLEAN",
    }
    seen = set()
    for table in TABLES:
        folders = [path.parent for path in results.glob(f"*/{table}.parquet")]
        first, *rest = (query(folder, f"DESCRIBE {table}") for folder in folders)
        assert all(other == first for other in rest), table
        for column in first:
            name, kind = column["column_name"], column["column_type"].replace("(VARCHAR, DOUBLE)", "")
            assert documented.get(name, kind) == kind and (name in documented or table in TABLES[:3]), (
                table,
                name,
            )
            seen.add(name)
        reals = " OR ".join(
            f'NOT isfinite("{it["column_name"]}")' for it in first if it["column_type"] == "DOUBLE"
        )
        assert not any(query(folder, f"FROM {table} WHERE {reals or 'false'}") for folder in folders)
    assert seen >= documented.keys(), documented.keys() - seen
    print(f"DuckDB reads {len(seen)} columns with the documented types")


def check_queries(results: Path) -> None:
    """Every query of docs/queries.md finds something."""
    queries = re.findall(
        r"```sql\n(.*?)```", (Path(__file__).parents[2] / "docs/queries.md").read_text(), re.DOTALL
    )
    assert queries
    with contextlib.chdir(results.parent):
        for sql in queries:
            assert duckdb.execute(sql).fetchall(), sql
    print(f"{len(queries)} queries of the manual run")
