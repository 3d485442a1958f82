"""Currencies, by their codes and signs."""

from functools import cache

from babel.numbers import get_territory_currencies

_TERRITORIES = "US ID DE GB NO SG MY AU CA CN JP KR IN TH VN BR MX NG AE SA QA KW OM RU KZ CH DK SE NZ ZA HK BN"
_TERRITORIES += " PH PG PK TW AR EG DZ LY IQ BH AO GH AZ PL"
_SIGNS = {"$": "USD", "us$": "USD", "rp": "IDR", "rupiah": "IDR", "€": "EUR", "£": "GBP"}
_SIGNS |= {"s$": "SGD", "a$": "AUD", "rm": "MYR"}


@cache
def _currencies() -> dict[str, str]:
    """The currencies that a file may name. All of ISO 4217 would include ALL, TOP and TRY."""
    codes = {code for territory in _TERRITORIES.split() for code in get_territory_currencies(territory)}
    return {code.casefold(): code for code in codes} | _SIGNS


def find_currency(text: str) -> str:
    return _currencies().get(text.strip().rstrip(".").casefold(), "")
