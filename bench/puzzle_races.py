import numpy as np
import workloads
from race import OURS, power, race
from workloads import ROOTWARD, c_function, c_program, output_of

PUZZLES, C = "The puzzles", "textbook C"
LISTED = "the same rows as a list"


@race(PUZZLES, "`count_lies` on a generator, N = 10⁶", {LISTED: 1 / 1.5}, rounds=3)
def count_lies_lazily(n=10**6):
    columns = [column[:n].tolist() for column in workloads.food_chain(n).T]

    def rows():
        yield from zip(*columns, strict=True)

    return {
        OURS: lambda rw: rw.food_chain.count_lies(n, rows()),
        LISTED: lambda rw: rw.food_chain.count_lies(n, list(rows())),
    }


for label, make, goal in [
    ("random gaps", workloads.reachable_pairs, 25),
    ("runs of up to 512 jumps", workloads.jumped_pairs, None),
    ("Fibonacci gaps", workloads.fibonacci_pairs, None),
]:

    @race(PUZZLES, f"`distance_many`, {label}", {C: goal})
    def distance_many(make=make):
        starts, goals = make(100_000)
        function, jumps = (
            c_function("textbook/checkers", "distance_many"),
            np.empty(100_000, np.int64),
        )
        return {
            OURS: lambda rw: rw.checkers.distance_many(starts, goals),
            C: lambda _: (function(len(jumps), starts, goals, jumps), jumps)[1],
        }


def whole_processes(command, path):
    program = c_program(f"textbook/{command.replace('-', '_')}")
    return {
        OURS: lambda _: output_of(ROOTWARD, command, stdin=path),
        C: lambda _: output_of(program, stdin=path),
    }


for n, goal, rounds in (500_000, 4, 5), (5_000_000, 7, 1):

    @race(PUZZLES, f"`rootward food-chain`, N = {power(n)}", {C: goal}, rounds=rounds)
    def food_chain_process(n=n):
        return whole_processes("food-chain", workloads.food_chain_file(n))


@race(PUZZLES, "`rootward checkers`, 100,000 cases", {C: 5})
def checkers_process():
    return whole_processes("checkers", workloads.checkers_file(100_000))
