"""Each public call's docstring names its arguments and has an example, which test_docs.py runs."""

import inspect
import re

MODULES = "", "checkers", "food_chain", "rationals", "stern_brocot", "dask"
MODULES += "compat.atcoder", "compat.networkx", "compat.scipy"


def public_calls(rw):
    for path in MODULES:
        module = eval(f"rw.{path}".rstrip("."), {"rw": rw})
        for name in module.__all__:
            member = getattr(module, name)
            if callable(member):
                yield f"{path}.{name}", member
            # A group's three methods are described once, in `Group`.
            if isinstance(member, type) and not (issubclass(member, rw.Group) and name != "Group"):
                for method_name, method in inspect.getmembers(member, inspect.isroutine):
                    home = getattr(method, "__module__", None) or ""
                    is_ours = home.startswith("rootward") and hasattr(method, "__code__")
                    if is_ours and not method_name.startswith("_"):
                        yield f"{name}.{method_name}", method


def test_arguments_and_examples(rw):
    # Users are handed these, and never make one.
    results = rw.Solution, rw.Repair, rw.Adjustment, rw.Components, rw.Clustering, rw.Unrelated
    results += rw.Verdict, rw.food_chain.Lie, rw.ResultTable
    faults, calls = [], dict(public_calls(rw))
    for name, call in calls.items():
        text = inspect.getdoc(call) or ""
        described = re.findall(r"\w+", " ".join(re.findall(r"(?m)^([*\w, ]+) : ", text)))
        source = call.__init__ if isinstance(call, type) and hasattr(call, "__core__") else call
        arguments = [] if call in results else inspect.signature(source).parameters
        undescribed = set(arguments) - {"self", "args", "kwargs", *described}
        if undescribed or "Examples\n--------\n>>> " not in text:
            faults.append((name, undescribed))
    assert faults == [] and len(calls) > 150
