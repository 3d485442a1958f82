"""What a new site needs before its first page: an administrator, a time zone, a currency and a date order."""

import getpass
import os
import secrets
import time
import zoneinfo
from collections.abc import Callable
from dataclasses import dataclass

import tzlocal
from babel.numbers import is_currency
from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone

from core.models import SiteSettings, User


@dataclass
class Choices:
    username: str
    password: str  # empty: generate one
    time_zone: str
    currency: str
    day_first: bool


def is_due() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def defaults() -> Choices:
    site = SiteSettings.current()
    return Choices(settings.ADMIN_USERNAME, settings.ADMIN_PASSWORD, settings.TIME_ZONE, site.currency, site.day_first)


def ask() -> Choices:
    """Ask at the terminal for what the environment has not settled."""
    chosen = defaults()
    print("This is a new site. Press Enter to take the value in brackets.")
    chosen.username = _until_valid(f"Administrator's username [{chosen.username}]: ", chosen.username, _username)
    if not chosen.password:
        chosen.password = _until_valid("Password [generate one]: ", "", _password, hidden=True)
    if not os.environ.get("TIME_ZONE"):
        local = tzlocal.get_localzone_name() or "UTC"
        chosen.time_zone = _until_valid(f"Time zone of the site, such as Asia/Jakarta [{local}]: ", local, _time_zone)
    chosen.currency = _until_valid(f"Currency [{chosen.currency}]: ", chosen.currency, _currency)
    order = "dmy" if chosen.day_first else "mdy"
    prompt = f"Date order: dmy reads 03/09 as 3 September, mdy as 9 March [{order}]: "
    chosen.day_first = _until_valid(prompt, order, _date_order) == "dmy"
    return chosen


def apply(chosen: Choices) -> str | None:
    """Set the site up, and return the password if it was generated."""
    password = chosen.password or secrets.token_urlsafe(12)
    site = SiteSettings.current()
    site.currency, site.day_first = chosen.currency, chosen.day_first
    try:
        with transaction.atomic():
            User.objects.create_superuser(chosen.username, password=password)
            site.save()
    except IntegrityError:
        if is_due():
            raise ValidationError(f"{chosen.username} is no administrator. Name another in ADMIN_USERNAME.") from None
        return None  # another host was first
    if chosen.time_zone != settings.TIME_ZONE:
        adopt_time_zone(chosen.time_zone)
    return None if chosen.password else password


def open_demo() -> str:
    """Return the password of the demo's administrator. It guards nothing real, so it is kept and shown each time."""
    path = settings.SUMUR_HOME / "password"
    if not path.exists():
        path.write_text(secrets.token_urlsafe(12))
    password = settings.ADMIN_PASSWORD or path.read_text()
    rights = {"is_active": True, "is_staff": True, "is_superuser": True}
    user, _ = User.objects.update_or_create(username=settings.ADMIN_USERNAME, defaults=rights)
    if not user.check_password(password):  # setting it again would sign everyone out
        user.set_password(password)
        user.save()
    return password


def adopt_time_zone(name: str) -> None:
    settings.SITE_ENV_FILE.write_text(f"TIME_ZONE={name}\n")
    settings.TIME_ZONE = os.environ["TIME_ZONE"] = name
    timezone.get_default_timezone.cache_clear()  # type: ignore[attr-defined]
    if hasattr(time, "tzset"):
        os.environ["TZ"] = name
        time.tzset()


def _until_valid(prompt: str, default: str, clean: Callable[[str], str], hidden: bool = False) -> str:
    read = getpass.getpass if hidden else input
    while True:
        try:
            return clean(read(prompt) or default)
        except ValidationError as error:
            print(*error.messages)


def _username(text: str) -> str:
    name = User._meta.get_field("username").clean(text.strip(), None)
    if User.objects.filter(username=name).exists():
        raise ValidationError("That username is taken.")
    return name


def _password(text: str) -> str:
    if text:
        validate_password(text)
        if getpass.getpass("Password again: ") != text:
            raise ValidationError("The two passwords differ.")
    return text


def _time_zone(text: str) -> str:
    names = {name.casefold(): name for name in zoneinfo.available_timezones()}
    if name := names.get(text.strip().casefold()):
        return name
    raise ValidationError("Give a name from the time zone database, such as Asia/Jakarta, Asia/Makassar or UTC.")


def _currency(text: str) -> str:
    if is_currency(code := text.strip().upper()):
        return code
    raise ValidationError("Give a three-letter code, such as USD or IDR.")


def _date_order(text: str) -> str:
    if (order := text.strip().lower()) in {"dmy", "mdy"}:
        return order
    raise ValidationError("Answer dmy or mdy.")
