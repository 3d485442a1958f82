"""Units of measure. Quantities are stored in Sm3, metres and bar above the atmosphere, as a gauge reads."""

import re
import unicodedata
from dataclasses import dataclass, replace
from enum import StrEnum

BBL_PER_SM3 = 6.2898
SCF_PER_SM3 = 35.3147
SCF_PER_BOE = 6000
ATMOSPHERE_BAR = 1.01325


class Quantity(StrEnum):
    LIQUID = "liquid"
    GAS = "gas"
    PRESSURE = "pressure"
    LENGTH = "length"
    DURATION = "duration"
    GAS_OIL_RATIO = "gas_oil_ratio"
    CONDENSATE_GAS_RATIO = "condensate_gas_ratio"
    EQUIVALENT = "equivalent"


@dataclass(frozen=True)
class Unit:
    symbol: str
    quantities: tuple[Quantity, ...]
    factor: float  # one of it, in the stored unit
    rate_symbol: str = ""  # the same per day
    is_rate: bool = False
    zero: float = 0  # its zero, in the stored unit

    def __str__(self) -> str:
        return self.rate_symbol if self.is_rate else self.symbol

    def to_stored(self, value: float) -> float:
        """A record's pressure of 0 means no reading, in any unit."""
        return value and value * self.factor + self.zero

    def from_stored(self, value: float) -> float:
        return value and (value - self.zero) / self.factor

    def per_day(self, is_rate: bool = True) -> "Unit":
        return replace(self, is_rate=is_rate and bool(self.rate_symbol))


def spelling(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"[\s_.^]", "", re.sub(r"\bper\b", "/", text))


_UNITS: dict[str, Unit] = {}
_PER_DAY = re.compile(r"/(?:d|day|h(?:a)?ri|dia)$")


def _define(unit: Unit, spellings: str = "", rate_spellings: str = "") -> None:
    _UNITS.update({spelling(s): unit for s in [unit.symbol, *spellings.split()]})
    if unit.rate_symbol:
        _UNITS.update({spelling(s): unit.per_day() for s in [unit.rate_symbol, *rate_spellings.split()]})


_LIQUID, _GAS, _VOLUME = (Quantity.LIQUID,), (Quantity.GAS,), (Quantity.LIQUID, Quantity.GAS)
_BBL, _SCF = 1 / BBL_PER_SM3, 1 / SCF_PER_SM3
_define(
    Unit("Sm3", _VOLUME, 1, "Sm3/d"),
    "m3 scm cubicmetres cubicmeters standardcubicmetres standardcubicmeters meterkubik meterkubikstandar kubik",
    "sm3d m3d scmd",
)
_define(Unit("1000 Sm3", _VOLUME, 1e3, "1000 Sm3/d"), "1000m3 1e3sm3 1e3m3 e3m3 103m3 ksm3")
_define(Unit("1e6 Sm3", _VOLUME, 1e6, "1e6 Sm3/d"), "1e6m3 106m3 106sm3 millsm3 millionsm3")
_define(Unit("1e9 Sm3", _VOLUME, 1e9, "1e9 Sm3/d"), "1e9m3 109m3 109sm3 billsm3 billionsm3 gsm3 bcm")
_define(
    Unit("bbl", _LIQUID, _BBL, "bbl/d"), "bbls barrel barrels barel stb bo bw", "bopd bpd bwpd blpd bfpd bcpd bph b/d"
)
_define(Unit("Mbbl", _LIQUID, 1e3 * _BBL, "Mbbl/d"), "mbbls mstb mbo kbbl", "mbopd mbpd mbwpd kbopd kbpd kbd")
_define(Unit("MMbbl", _LIQUID, 1e6 * _BBL, "MMbbl/d"), "mmbbls mmstb mmbo", "mmbopd")
_define(Unit("L", _LIQUID, 1e-3, "L/d"), "litre litres liter liters ltr")
_define(Unit("gal", _LIQUID, _BBL / 42, "gal/d"), "gallon gallons galon")
_define(Unit("scf", _GAS, _SCF, "scf/d"), "cf ft3 cubicfeet standardcubicfeet kakikubik kakikubikstandar", "scfd")
_define(Unit("MSCF", _GAS, 1e3 * _SCF, "MSCFD"), "mcf", "mcfd")
_define(Unit("MMSCF", _GAS, 1e6 * _SCF, "MMSCFD"), "mmcf", "mmcfd")
_define(Unit("BSCF", _GAS, 1e9 * _SCF, "BSCFD"), "bcf", "bcfd")
_define(Unit("boe", (Quantity.EQUIVALENT,), 1, "boe/d"), "", "boepd boed")
_define(Unit("Mboe", (Quantity.EQUIVALENT,), 1e3, "Mboe/d"), "kboe", "mboepd kboepd")
_define(Unit("MMboe", (Quantity.EQUIVALENT,), 1e6, "MMboe/d"))
for _symbol, _factor in {
    "bar": 1,
    "psi": 1 / 14.5037738,
    "Pa": 1e-5,
    "kPa": 1e-2,
    "MPa": 10,
    "kg/cm2": 0.980665,
}.items():
    _pressure = Unit(_symbol, (Quantity.PRESSURE,), _factor)
    _define(_pressure, f"{_symbol}g {_symbol}(g) {_symbol}gauge")
    _absolute = replace(_pressure, symbol=_symbol + ("a" if _symbol in ("bar", "psi") else "(a)"), zero=-ATMOSPHERE_BAR)
    _define(_absolute, f"{_symbol}a {_symbol}(a) {_symbol}abs {_symbol}(abs) {_symbol}absolute {_symbol}absolut")
_define(Unit("m", (Quantity.LENGTH,), 1), "metre metres meter meters mmd")
_define(Unit("km", (Quantity.LENGTH,), 1e3), "kilometre kilometres kilometer kilometers")
_define(Unit("ft", (Quantity.LENGTH,), 0.3048), "feet foot kaki")
_define(Unit("hours", (Quantity.DURATION,), 1), "h hr hrs hour jam")
_define(Unit("minutes", (Quantity.DURATION,), 1 / 60), "min mins minute menit mnt")
_define(Unit("days", (Quantity.DURATION,), 24), "day hari")
_define(Unit("Sm3/Sm3", (Quantity.GAS_OIL_RATIO,), 1), "m3/m3")
_define(Unit("scf/bbl", (Quantity.GAS_OIL_RATIO,), _SCF / _BBL), "scf/stb")
_define(Unit("MSCF/bbl", (Quantity.GAS_OIL_RATIO,), 1e3 * _SCF / _BBL), "mcf/bbl mscf/stb")
_define(Unit("bbl/MMSCF", (Quantity.CONDENSATE_GAS_RATIO,), _BBL / (1e6 * _SCF)), "stb/mmscf bbl/mmcf bbls/mmscf")
_define(Unit("Sm3/1e6 Sm3", (Quantity.CONDENSATE_GAS_RATIO,), 1e-6), "m3/1e6m3")


def find_unit(text: str, quantity: Quantity | None = None) -> Unit | None:
    """Return the unit spelt this way, if it is known and measures that quantity."""
    key = spelling(text)
    unit = _UNITS.get(key)
    if unit is None and (volume := _UNITS.get(_PER_DAY.sub("", key))) and volume.rate_symbol:
        unit = volume.per_day()
    return unit if unit and (quantity is None or quantity in unit.quantities) else None


def unit_symbols(quantity: Quantity) -> list[str]:
    return list(dict.fromkeys(unit.symbol for unit in _UNITS.values() if quantity in unit.quantities))
