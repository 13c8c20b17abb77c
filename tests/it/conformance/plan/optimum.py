"""Brackets the cost of the cheapest fleet with HiGHS. JSON in on stdin, JSON out on stdout.

The model is Gilmore and Gomory's, which is exact: one integer variable for each way to fill each
node. Column generation solves its linear relaxation, and no fleet costs less than that. The integer
program over the generated columns then gives a real fleet.
"""

import itertools
import json
import math
import sys
from typing import NamedTuple

from highspy import Highs, HighsModelStatus, HighsVarType, ObjSense, kHighsInf

# Column generation ends when no node is worth more than this many times its price.
TOLERANCE = 1.001
# The integer program is limited by its branches, so that the clock plays no part.
BRANCHES = 2000


class Shape(NamedTuple):
    replicas: int
    millicores: int
    memory_mib: int
    most_per_node: int
    max_zone_skew: int | None


class Site(NamedTuple):
    """A type in a zone. Its room and price are those of a node that runs only the DaemonSets."""

    zone: int
    price: float
    millicores: int
    memory_mib: int
    pod_slots: int
    free_millicores: float
    credit_price: float

    def cost(self, shapes: list[Shape], pods: list[int]) -> float:
        """The price with CPU credits, or infinity if the pods do not fit."""
        millicores = sum(n * shape.millicores for n, shape in zip(pods, shapes))
        memory_mib = sum(n * shape.memory_mib for n, shape in zip(pods, shapes))
        if millicores > self.millicores or memory_mib > self.memory_mib:
            return math.inf
        if sum(pods) > self.pod_slots:
            return math.inf
        charged = max(0, millicores - self.free_millicores)
        return self.price + self.credit_price * charged / 1000

    def beats(self, other: "Site") -> bool:
        return (
            self.zone == other.zone
            and self.credit_price == 0
            and self.price <= other.price
            and self.millicores >= other.millicores
            and self.memory_mib >= other.memory_mib
            and self.pod_slots >= other.pod_slots
        )


def new_solver() -> Highs:
    solver = Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    solver.setOptionValue("presolve", "off")
    solver.setOptionValue("mip_heuristic_run_feasibility_jump", False)
    return solver


def solve_to_the_end(solver: Highs) -> None:
    solver.run()
    assert solver.getModelStatus() == HighsModelStatus.kOptimal, solver.getModelStatus()


def add_row(solver: Highs, low: float, high: float, terms: dict[int, float]) -> None:
    solver.addRow(low, high, len(terms), list(terms), list(terms.values()))


class Knapsack:
    """The most valuable pods for one node. The last variable is the CPU that pays credits."""

    def __init__(self, shapes: list[Shape]) -> None:
        self.size = len(shapes)
        self.solver = solver = new_solver()
        solver.changeObjectiveSense(ObjSense.kMaximize)
        solver.setOptionValue("mip_rel_gap", (TOLERANCE - 1) / 2)
        for index, shape in enumerate(shapes):
            solver.addVar(0, shape.most_per_node)
            solver.changeColIntegrality(index, HighsVarType.kInteger)
        solver.addVar(0, kHighsInf)
        cpu = {index: float(shape.millicores) for index, shape in enumerate(shapes)}
        memory = {index: float(shape.memory_mib) for index, shape in enumerate(shapes)}
        slots = dict.fromkeys(range(self.size), 1.0)
        for terms in cpu, memory, slots, cpu | {self.size: -1000.0}:
            add_row(solver, 0, 0, terms)

    def best(self, site: Site, values: list[float], least: float) -> list[int] | None:
        """The pods, unless no choice is worth `least`."""
        solver = self.solver
        for column, value in enumerate([*values, -site.credit_price]):
            solver.changeColCost(column, value / site.price)
        room = site.millicores, site.memory_mib, site.pod_slots, site.free_millicores
        for row, most in enumerate(room):
            solver.changeRowBounds(row, -kHighsInf, most)
        for is_relaxed in True, False:
            solver.setOptionValue("solve_relaxation", is_relaxed)
            solve_to_the_end(solver)
            info = solver.getInfo()
            ceiling = info.objective_function_value if is_relaxed else info.mip_dual_bound
            if ceiling * site.price <= least:
                return None
        return [round(pods) for pods in solver.getSolution().col_value[: self.size]]


class Fleet:
    """The master program. Its first variables and rows are each shape's pods in each zone."""

    def __init__(self, shapes: list[Shape], sites: list[Site]) -> None:
        self.shapes = shapes
        self.sites: dict[int, Site] = {}
        for index, site in sorted(enumerate(sites), key=lambda pair: pair[1].price):
            if not any(kept.beats(site) for kept in self.sites.values()):
                self.sites[index] = site
        self.zones = range(1 + max(site.zone for site in sites))
        self.columns: list[tuple[int, list[int]]] = []
        self.knapsack = Knapsack(shapes)
        self.solver = solver = new_solver()
        self.cells = len(shapes) * len(self.zones)
        for cell in range(self.cells):
            solver.addVar(0, kHighsInf)
            add_row(solver, 0, kHighsInf, {cell: -1})
        for index, shape in enumerate(shapes):
            own = range(index, self.cells, len(shapes))
            add_row(solver, shape.replicas, shape.replicas, dict.fromkeys(own, 1))
            if shape.max_zone_skew is not None:
                for one, other in itertools.permutations(own, 2):
                    add_row(solver, -kHighsInf, shape.max_zone_skew, {one: 1, other: -1})
            for zone in self.zones:
                self.add(zone, [int(it == index) for it in range(len(shapes))])

    def cells_of(self, zone: int) -> range:
        return range(zone * len(self.shapes), (zone + 1) * len(self.shapes))

    def add(self, zone: int, pods: list[int]) -> None:
        """Adds a column: the zone's cheapest node for these pods."""
        in_zone = (pair for pair in self.sites.items() if pair[1].zone == zone)
        cost, index = min((site.cost(self.shapes, pods), index) for index, site in in_zone)
        if cost < math.inf and (index, pods) not in self.columns:
            self.solver.addCol(cost, 0, kHighsInf, len(pods), list(self.cells_of(zone)), pods)
            self.columns.append((index, pods))

    def add_nodes_worth(self, times_their_price: float, at_most: float) -> bool:
        """Solves the relaxation, and adds nodes that are worth so much at its duals."""
        solve_to_the_end(self.solver)
        self.relaxed_cost = self.solver.getInfo().objective_function_value
        duals = self.solver.getSolution().row_dual
        added = 0
        for index, site in list(self.sites.items()):
            values = [duals[cell] for cell in self.cells_of(site.zone)]
            pods = self.knapsack.best(site, values, site.price * times_their_price)
            # The next round starts with the sites that this one does not reach.
            self.sites[index] = self.sites.pop(index)
            if pods:
                self.add(site.zone, pods)
                added += 1
            if added >= at_most:
                break
        return added > 0

    def lower_bound(self) -> float:
        while self.add_nodes_worth(TOLERANCE, at_most=3):
            pass
        return self.relaxed_cost / TOLERANCE

    def whole_nodes(self) -> list[dict[str, object]]:
        """Each node's site and pods."""
        self.add_nodes_worth(0.9, at_most=math.inf)
        solver = self.solver
        for column in range(solver.getNumCol()):
            solver.changeColIntegrality(column, HighsVarType.kInteger)
        solver.setOptionValue("mip_max_nodes", BRANCHES)
        solver.setOptionValue("mip_rel_gap", 0.002)
        solver.run()
        solution = [round(value) for value in solver.getSolution().col_value]
        waiting = solution[: self.cells]
        nodes: list[dict[str, object]] = []
        for (index, room), count in zip(self.columns, solution[self.cells :]):
            cells = self.cells_of(self.sites[index].zone)
            for _ in range(count):
                pods = [min(most, waiting[cell]) for most, cell in zip(room, cells)]
                for taken, cell in zip(pods, cells):
                    waiting[cell] -= taken
                nodes.append({"site": index, "pods": pods})
        return nodes


def main() -> None:
    problem = json.load(sys.stdin)
    shapes = [Shape(**shape) for shape in problem["shapes"]]
    fleet = Fleet(shapes, [Site(**site) for site in problem["sites"]])
    json.dump({"lower_bound": fleet.lower_bound(), "nodes": fleet.whole_nodes()}, sys.stdout)


if __name__ == "__main__":
    main()
