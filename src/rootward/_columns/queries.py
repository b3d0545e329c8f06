"""Queries that have not run yet: DuckDB relations, lazy frames and Arrow data sets.

Reading one runs it, and two runs may give the rows in different orders. So columns that must line
up have to come from a single run. None of these libraries is imported here.
"""

import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import Any


def is_query(source: Any) -> bool:
    return _is_query_class(type(source))  # type: ignore[arg-type]


def refuse_queries(columns: Iterable[Any]) -> None:
    """For columns whose rows must line up with each other."""
    for column in columns:
        if is_query(column):
            raise TypeError(
                f"a {type(column).__name__} is a query that has not run yet, and each run may put "
                "its rows in another order: pass the whole query as data= and name the columns, "
                "or run it once and take the columns from its result"
            )


def column_names(query: Any) -> list[Any] | None:
    """The names, found without running the query; None if its library is not known here."""
    match _library(type(query)):
        case "duckdb" | "dask" if hasattr(query, "columns"):
            return list(query.columns)
        case "polars":
            return list(query.collect_schema().names())
        case "pyarrow" if hasattr(query, "schema"):
            return list(query.schema.names)
    return None


def narrowed(query: Any, names: list[Any], places: list[int]) -> Any:
    """Run a query for just the columns at these places among its `column_names`."""
    chosen = [names[place] for place in places]
    # DuckDB and polars would read a name as an expression or a pattern, so they get positions.
    match _library(type(query)):
        case "duckdb":
            return query.project(", ".join(f"#{place + 1}" for place in places))
        case "polars":
            return query.select(sys.modules["polars"].nth(places)).collect()
        case "dask":
            return query[chosen].compute()
    return query.to_table(columns=chosen)


def result_of(query: Any) -> Any:
    """All of a query's columns, in a form that can be read."""
    match _library(type(query)):
        case "polars":
            return query.collect()
        case "dask":
            return query.compute()
        case "pyarrow":
            return query.to_table()
    return query  # It streams its result through the Arrow PyCapsule interface.


def _library(kind: type) -> str:
    return kind.__module__.partition(".")[0].lstrip("_")


@lru_cache
def _is_query_class(kind: type) -> bool:
    # DuckDB, polars, Dask, DataFusion and Spark all call a query's plan its explanation.
    has_plan = hasattr(kind, "explain") and hasattr(kind, "columns")
    is_ibis_expression = hasattr(kind, "to_pyarrow_batches")
    is_arrow_data_set = _library(kind) == "pyarrow" and hasattr(kind, "count_rows")
    return has_plan or is_ibis_expression or is_arrow_data_set
