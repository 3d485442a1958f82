"""What each well could produce on a day, if nothing stopped it."""

from dataclasses import dataclass
from datetime import date

from demo.basics import FIRST_DAY, dice, fixture

AREAS = {"Kenari": "Onshore South", "Bangau": "Offshore East"}
_ARPS_B = 0.5


@dataclass(frozen=True)
class DemoWell:
    name: str
    long_name: str
    type: str
    spud: date
    depth: float
    rate: float = 0  # of its main stream
    decline: float = 0
    gor: float = 0
    cgr: float = 0
    water: float = 0
    whp: float = 0
    choke: float = 0
    status: str = "active"
    first_day: date = FIRST_DAY

    @property
    def field(self) -> str:
        return self.long_name.split()[0]

    @property
    def is_producer(self) -> bool:
        return self.type in ("oil", "gas")

    def flows_on(self, day: date) -> bool:
        return self.rate > 0 and day >= self.first_day

    def remaining(self, day: date) -> float:
        """The share of its first rate that is left, on a hyperbolic decline."""
        nominal = ((1 - self.decline) ** -_ARPS_B - 1) / _ARPS_B
        return (1 + _ARPS_B * nominal * (day - self.first_day).days / 365) ** (-1 / _ARPS_B)

    def trend(self, day: date) -> dict[str, float]:
        """Each stream's daily rate, in bbl or MMSCF. Water and the GOR rise as the well ages."""
        left = self.remaining(day)
        rate, water = self.rate * left, self.water * (1 + 1.2 * (1 - left))
        if self.type == "oil":
            return {"oil": rate, "gas": rate * self.gor * (1 + 0.4 * (1 - left)) / 1e6, "water": water}
        if self.type == "gas":
            return {"gas": rate, "condensate": rate * self.cgr, "water": water}
        return {self.type.replace(" injector", "_injection"): rate}

    def potential(self, day: date) -> dict[str, float]:
        """The trend with that day's scatter. The main stream comes first."""
        roll = dice("potential", self.name, day)
        shared = roll.gauss(1, 0.012)
        return {stream: rate * shared * roll.gauss(1, 0.006) for stream, rate in self.trend(day).items()}

    def wellhead_pressure(self, day: date) -> float:
        return self.whp * (0.5 + 0.5 * self.remaining(day)) * dice("pressure", self.name, day).gauss(1, 0.004)


def unit_of(stream: str) -> str:
    return "MMSCF" if stream.startswith("gas") else "bbl"


def first_wells() -> list[DemoWell]:
    return [DemoWell(**well) for well in fixture("wells")["wells"]]


def infill_well(number: int, spud: date) -> DemoWell:
    usual, roll = fixture("wells")["infill"], dice("infill", number)
    own = {"rate": usual["rate"] * roll.uniform(0.8, 1.2), "depth": usual["depth"] + roll.randrange(-150, 150)}
    return DemoWell(f"WELL_G{number:02}", f"Kenari G-{number}", spud=spud, **usual | own)
