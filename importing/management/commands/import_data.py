import sys
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from tqdm import tqdm

from core.access import operator
from core.commands import BaseCommand
from core.phrases import first_of
from core.terminal import plain
from domains.models import Import, ImportProfile, OwnColumn
from importing.files import File
from importing.kinds import all_kinds
from importing.options import Options
from importing.report import ImportRefused, Report
from importing.run import Run

COUNTS = ("read", "created", "updated", "unchanged", "merged", "rejected")


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and name.strip()):
        raise ArgumentTypeError(f"“{text}” has no = between the field and its value")
    return name.strip(), value.strip()


def sheet_pair(text: str) -> tuple[str, str]:
    sheet, _equals, field = text.rpartition("=")
    return sheet.strip(), field.strip()


class Command(BaseCommand):
    help = "Import records from CSV, TSV, XLSX, XLS, ODS or WITSML files, archives or folders: all rows, or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("kind", metavar="KIND", help=", ".join(all_kinds()))
        add("--keep", metavar="COLUMN", action="append", help="keep an unmatched column as the site's own; repeatable")
        add("--keep-rest", action="store_const", const=True, help="keep every unmatched column that holds values")
        self.add_reading_arguments(parser)

    def add_reading_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("paths", metavar="PATH", nargs="+", type=Path)
        add("--source", metavar="NAME", help="whose figures these are, if not the default source's")
        pairs: dict[str, Any] = {"action": "append", "type": pair}
        add("--map", metavar="FIELD=COLUMN", help="take a field from a column; A+B joins or adds two", **pairs)
        add("--set", metavar="FIELD=VALUE", help="the same value for every row", **pairs)
        add("--unit", metavar="FIELD=UNIT", help="a column's unit or currency, whatever its header says", **pairs)
        add("--type", metavar="COLUMN=TYPE", help=f"of a new column: {', '.join(OwnColumn.Type.values)}", **pairs)
        add("--sheet", metavar="NAME", action="append", help="read this sheet; repeatable")
        add("--include", metavar="COLUMN", action="append", help="in a wide table, this column is a well; repeatable")
        add("--figures", metavar="[SHEET=]FIELD", action="append", type=sheet_pair, help="what a wide table holds")
        add("--ignore-totals", action="store_const", const=True, help="do not check that the file's totals add up")
        order = parser.add_mutually_exclusive_group().add_argument
        order("--day-first", action="store_const", const=True, help="03/09/2025 is 3 September")
        order("--month-first", dest="day_first", action="store_const", const=False, help="03/09/2025 is March 9")
        add("--decimal", choices=[".", ","], metavar="CHAR", help="the decimal mark, where the file leaves it open")
        add("--encoding", help="of text files; UTF-8 by default")
        add("--tz", metavar="ZONE", help="of times with no offset; the site's by default")
        add("--tag-prefix", metavar="TEXT", help="goes before the name of each tag in a wide file")
        overlap = parser.add_mutually_exclusive_group().add_argument
        choice: dict[str, Any] = {"dest": "overlap", "action": "store_const"}
        overlap("--append", const="append", help="a file without ids adds to its period", **choice)
        overlap("--replace", const="replace", help="a file without ids replaces its period", **choice)
        add("--on-duplicate", choices=["error", "last", "sum"], help="for rows of one file with the same key")
        add("--null", metavar="TEXT", action="append", help="one more spelling of “missing”; repeatable")
        add("--skip-bad", action="store_const", const=True, help="store the good rows, and write the rest to a file")
        add("--rejects", metavar="PATH", type=Path, help="write the bad rows here, even if nothing is stored")
        add("--dry-run", action="store_true", help="report, and store nothing")
        add("--json", action="store_true", help="report as JSON")
        add("--profile", metavar="NAME", help="start from saved options")
        add("--save-profile", metavar="NAME", help="save these options")

    def handle(self, *, kind: str, paths: list[Path], **given: Any) -> None:
        options = self._options(kind, given)
        files = [File(path.resolve().name if path.is_dir() else path.name, path) for path in paths]
        source = Import(kind=kind, files=[file.name for file in files])
        bar_format = "{desc} {bar} {percentage:3.0f}% {elapsed}"
        with tqdm(total=1, desc=kind, bar_format=bar_format, file=sys.stderr, disable=None, leave=False) as bar:
            run = Run(source, options, operator(), lambda fraction: bar.update(fraction - bar.n))
            try:
                report = run.perform(files, given["dry_run"])
            except ImportRefused:
                if given["json"]:
                    self.stdout.write(run.report.model_dump_json(ensure_ascii=True))
                raise
            finally:
                if run.rejects and given["rejects"]:
                    given["rejects"].write_bytes(run.rejects)
        if name := given["save_profile"]:
            ImportProfile.objects.update_or_create(
                kind=kind, name=name, defaults={"options": run.options.for_profile()}
            )
        if run.rejects and (where := given["rejects"] or _place_of(source)):
            report.rejects_file = str(where)
        if given["json"]:
            self.stdout.write(report.model_dump_json(ensure_ascii=True))
        else:
            self.stdout.write(plain(_in_words(report, kind, given["dry_run"])))

    def _options(self, kind: str, given: dict[str, Any]) -> Options:
        values = {name: given[name] for name in Options.model_fields if given.get(name) is not None}
        pairs = {name: dict(values[name]) for name in ("map", "set", "unit", "figures", "type") if name in values}
        options = Options(**values | pairs)
        longest = ImportProfile._meta.get_field("name").max_length or 0
        if len(given["save_profile"] or "") > longest:
            raise ImportRefused(f"--save-profile: a name has at most {longest} characters.")
        return options.over(profile_named(kind, given["profile"]).options) if given["profile"] else options


def profile_named(kind: str, name: str) -> ImportProfile:
    profiles = ImportProfile.objects.filter(kind=kind)
    if not (profile := profiles.filter(name=name).first()):
        raise ImportRefused(f"{kind} has no profile “{name}”. Saved: {first_of(profiles) or 'none'}.")
    return profile


def _place_of(source: Import) -> str:
    try:
        return source.rejects.path if source.rejects else ""
    except NotImplementedError:  # a storage that is not a disk
        return str(source.rejects.name)


def _in_words(report: Report, kind: str, dry_run: bool) -> str:
    counts = [f"{getattr(report, name)} {name}" for name in COUNTS] + [f"{report.removed} removed"] * bool(
        report.removed
    )
    columns = "; ".join(name if name == source else f"{name} = {source}" for name, source in report.columns.items())
    lines = [f"{kind}: {', '.join(counts)}.", f"From: {first_of(report.tables, 5)}", f"Columns: {columns}"]
    lines += [
        f"Source: {report.source}. Values that differ: {report.differing}, outranked: {report.outranked}."
    ] * bool(report.source)
    lines += [f"New column: {column.name} ({column.traits})" for column in report.new_columns]
    lines += [f"New formula: {formula}" for formula in report.formulas.values()]
    lines += [f"Seen by: {report.audience}"] * bool(report.audience)
    lines += [f"Not used: {first_of(report.ignored_columns)}"] * bool(report.ignored_columns)
    lines += [f"New {label}: {first_of(names, 30)}" for label, names in report.new_names.items()]
    lines += [f"New row: {'; '.join(f'{name} {text}' for name, text in row.items())}" for row in report.new_rows[:3]]
    lines += [
        f"Changed: {c.record} {c.field}: {c.old or '(blank)'} -> {c.new or '(blank)'}" for c in report.changes[:10]
    ]
    lines += [f"Warning: {warning}" for warning in report.warnings]
    lines += [f"Rejected: {row}" for row in report.bad_rows[:5]]
    lines += [f"The rejected rows are in {report.rejects_file}"] * bool(report.rejects_file)
    return "\n".join([*lines, "Dry run: nothing was stored." if dry_run else f"Stored as import {report.import_id}."])
