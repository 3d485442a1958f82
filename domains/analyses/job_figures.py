"""Jobs counted and ranked, with their days against the plan and their cost against the AFE."""

from datetime import date
from statistics import mean
from typing import Any, ClassVar, Literal

from pydantic import Field

from core import formats
from core.caller import Caller
from core.phrases import sentence
from core.refusals import NotRecorded
from domains.analyses.activities import is_kind, tell
from domains.analyses.common import Limit, scope_text
from domains.analyses.indicators import IndicatorParams, finished, say, some_of
from domains.analyses.jobs import Job, find_jobs
from domains.analyses.rig_work import LengthUnit, length_unit
from domains.catalog import SUBJECTS
from domains.query import Chart, Column, Table
from domains.query.describe import period_text
from domains.query.showing import column_type
from domains.subjects.drilling import JOB_KINDS

Figure = Literal[
    "days", "planned_days", "extra_days", "cost_usd", "afe_usd", "overspend", "depth", "planned_depth", "cost_per_metre"
]
TOLD_IN_FULL = 4
# What was achieved, and what it is told against.
_AGAINST = {"days": "planned_days", "cost_usd": "afe_usd", "depth": "planned_depth", "cost_per_metre": ""}
_EXCESS = {"extra_days": "days", "overspend": "cost_usd"}
_ACHIEVED = {plan: actual for actual, plan in _AGAINST.items()} | _EXCESS
_VERDICTS = {"over_afe": "afe_usd", "under_afe": "afe_usd", "over_plan": "planned_days"}
_WORDS = ("job_id", "well_id", "type", "rig", "start_date", "end_date")


class JobParams(IndicatorParams):
    subject = "drilling_jobs"
    yields_to_queries: ClassVar = True

    measures: list[Figure] = Field([], max_length=4, description="What to tell; the first is ranked. None counts them.")
    unit: LengthUnit | Literal["days", "USD"] | None = Field(None, description="Of depths.")
    latest: bool = Field(False, description="Only the latest job.")
    rank: Literal["highest", "lowest"] | None = None
    top: Limit = Field(1, description="How many of the ranking to name.")


def rig_jobs(params: JobParams, caller: Caller) -> Table:
    table, jobs = find_jobs(params, caller)
    telling = _Telling(params, caller)
    table.understood = scope_text(caller, say(caller.lang, "rig_jobs"), *params.narrowing(caller), period=params.period)
    table.method, table.chart = say(caller.lang, "method_rig_jobs"), None
    has_data, table.summary = table.summary["has_data"], {"has_data": table.summary["has_data"]}
    jobs = telling.chosen([telling.with_figures(job) for job in jobs])
    if not jobs and (named := _without_verdicts(params)):
        return rig_jobs(named, caller)
    if not jobs and (params.measures or params.latest or params.rank or not has_data):
        return finished(table, [], [])
    picked = telling.picked(jobs) if params.rank else jobs
    if params.rank or len(picked) == 1:
        table.summary["picked"] = {name: [j[name] for j in picked] for name in _WORDS[:2] if picked[0].get(name)}
    columns = [column for column in telling.columns() if any(job.get(column.name) is not None for job in jobs)]
    table.chart = telling.chart(jobs, [column.name for column in columns])
    rows = [{column.name: job.get(column.name) for column in columns} for job in jobs]
    return finished(table, columns, rows, *telling.sentences(jobs))


def _without_verdicts(params: JobParams) -> JobParams | None:
    """A well that is not over its AFE is better told with its cost than with a count of 0."""
    fields = [condition.field for condition in params.filters]
    measures = [_VERDICTS[name] for name in fields if name in _VERDICTS]
    if not measures or not {"well_id", "job_id"} & set(fields):
        return None
    return params.model_copy(
        update={"filters": [f for f in params.filters if f.field not in _VERDICTS], "measures": measures}
    )


class _Telling:
    def __init__(self, params: JobParams, caller: Caller) -> None:
        self.params, self.caller, self.lang = params, caller, caller.lang
        self.first: str = params.measures[0] if params.measures else "days"
        self.told = list(dict.fromkeys(_ACHIEVED.get(name, name) for name in params.measures))
        asked = params.unit if params.unit not in ("days", "USD") else None
        self.length = length_unit(asked or ("m" if "cost_per_metre" in self.told else None), caller)
        self.units = {
            **dict.fromkeys(("days", "planned_days", "extra_days"), tell(self.lang, "days")),
            **dict.fromkeys(("depth", "planned_depth"), str(self.length)),
            **dict.fromkeys(("cost_usd", "afe_usd", "overspend"), "USD"),
            "cost_per_metre": f"USD/{self.length}",
        }

    def with_figures(self, job: Job) -> Job:
        for name in (name for name in ("depth", "planned_depth") if job.get(name)):
            job[name] = formats.tidy(self.length.from_stored(job[name]))
        for name, actual in _EXCESS.items():
            if job.get(actual) is not None and job.get(_AGAINST[actual]):
                job[name] = formats.tidy(job[actual] - job[_AGAINST[actual]])
        if job.get("cost_usd") and job.get("depth") and is_kind("drilling", job.get("type") or "drilling"):
            job["cost_per_metre"] = formats.tidy(job["cost_usd"] / job["depth"])
        return job

    def chosen(self, jobs: list[Job]) -> list[Job]:
        """Those that have what is asked, in the order in which they are told."""
        params = self.params
        if params.latest:
            jobs = [job for job in jobs if (job.get("start_date") or "") <= self.caller.today.isoformat()][:1]
        if not (jobs and (params.measures or params.rank)):
            return jobs
        if not (jobs := [job for job in jobs if job.get(self.first) is not None]):
            what = SUBJECTS["drilling_jobs"].label(self.lang, self.first)
            raise NotRecorded(sentence(tell(self.lang, "not_of_these", what=what, jobs=self._noun())))
        if params.rank == "lowest":  # one that is not over has not had all its days and costs
            jobs = [job for job in jobs if not job["under_way"]] or jobs
        return sorted(jobs, key=lambda job: job[self.first], reverse=params.rank != "lowest") if params.rank else jobs

    def picked(self, ranked: list[Job]) -> list[Job]:
        """The top of a ranking, with its ties."""
        last = ranked[: self.params.top][-1]
        return [job for n, job in enumerate(ranked) if n < self.params.top or job[self.first] == last[self.first]]

    def columns(self) -> list[Column]:
        subject = SUBJECTS["drilling_jobs"]
        words = [
            Column(name=n, label=subject.label(self.lang, n), type=column_type(subject.by_name[n])) for n in _WORDS
        ]
        return words + [
            Column(name=name, label=subject.label(self.lang, name), type="number", unit=unit)
            for name, unit in self.units.items()
        ]

    def chart(self, jobs: list[Job], columns: list[str]) -> Chart:
        actual = _ACHIEVED.get(self.first, self.first)
        unique = (name for name in ("well_id", "job_id") if len({job.get(name) for job in jobs}) == len(jobs))
        plan = _AGAINST[actual] if _AGAINST[actual] in columns else ""
        return Chart(
            kind="bar", x=next(unique, "start_date"), y=[actual if actual in columns else self.first], target=plan
        )

    def sentences(self, jobs: list[Job]) -> list[str]:
        params, lang, told = self.params, self.lang, self.told or ["days", "cost_usd"]
        when = period_text(params.period, lang, with_preposition=True) if params.period else ""
        facts = {"n": len(jobs), "jobs": self._noun(len(jobs)), "when": when}
        if params.rank and jobs[1:]:
            lead = tell(lang, params.rank, what=SUBJECTS["drilling_jobs"].label(lang, self.first), **facts)
            picked = self.picked(jobs)
            if len(picked) > TOLD_IN_FULL:
                figures = [f"{job['well_id']} {self._amount(self.first, job[self.first])}" for job in picked]
                return [f"{lead}: {some_of(figures, self.caller)}"]
            best, *others = (self._each(job, told) for job in picked)
            return [f"{lead}: {best}", *others]
        if params.latest:
            end = jobs[0].get("end_date")
            ago = (self.caller.today - date.fromisoformat(end)).days if end else 0
            return [
                f"{tell(lang, 'latest', **facts)}: {self._each(jobs[0], told)}",
                tell(lang, "ago", n=ago) * (ago > 0),
            ]
        if len(jobs) == 1 and any(condition.field == "job_id" for condition in params.filters):
            return [self._each(jobs[0], told)]
        if not self.told:
            listing = some_of([self._name(job, brief=True) for job in jobs], self.caller)
            wells = len({job["well_id"] for job in jobs})
            on_wells = tell(lang, "on_wells", n=wells) * (1 < wells < len(jobs))
            return [tell(lang, "n_jobs", **facts) + on_wells + f": {listing}" * bool(jobs)]
        each = [self._each(job, told) for job in jobs] if len(jobs) <= TOLD_IN_FULL else []
        overall = [text for name in told if jobs[1:] for text in self._overall(name, jobs, facts)]
        singles_out = any(condition.field in ("well_id", "job_id", *_VERDICTS) for condition in params.filters)
        return [*each, *overall] if singles_out else [*overall, *each]

    def _noun(self, count: int = 2) -> str:
        """What the jobs are called, with the other filters in brackets."""
        kinds = [f for f in self.params.filters if f.field in JOB_KINDS and (f.op, f.values) == ("in", [True])][:1]
        others = self.params.model_copy(update={"filters": [f for f in self.params.filters if f not in kinds]})
        return f"{tell(self.lang, f'noun_{kinds[0].field}' if kinds else 'noun', n=count)} {others.where(self.caller)}"

    def _amount(self, name: str, value: float) -> str:
        return formats.amount(round(value, 2), self.units[name], self.lang)

    def _name(self, job: Job, brief: bool = False) -> str:
        days = [formats.day(date.fromisoformat(job[n]), self.lang) for n in ("start_date", "end_date") if job.get(n)]
        dates = tell(self.lang, "since", day=days[0]) if job["under_way"] else " – ".join(dict.fromkeys(days))
        facts = [dates] if brief else [job.get("job_id"), job.get("type"), dates, job.get("rig")]
        return f"{job['well_id']} ({', '.join(filter(None, facts))})" if any(facts) else job["well_id"]

    def _each(self, job: Job, told: list[str]) -> str:
        first, *others = [text for name in told if (text := self._figure(job, name))] or [""]
        return " ".join([sentence(f"{self._name(job)} {first}"), *(tell(self.lang, "it", did=each) for each in others)])

    def _figure(self, job: Job, name: str) -> str:
        lang, value, plan = self.lang, job.get(name), job.get(_AGAINST[name])
        if value is None:
            return tell(lang, f"only_{_AGAINST[name]}", plan=self._amount(name, plan)) if plan else ""
        text = tell(lang, f"took_{name}" + "_so_far" * job["under_way"], value=self._amount(name, value))
        if name == "cost_per_metre":
            return f"{text}: {self._per_length(job['cost_usd'], job['depth'])}"
        if name == "days" and job.get("breaks"):
            text += tell(lang, "without_breaks", n=job["breaks"])
        return f"{text}, {self._against(name, value, plan, job['under_way'])}" if plan else text

    def _per_length(self, cost: float, depth: float) -> str:
        return tell(self.lang, "cost_over", cost=self._amount("cost_usd", cost), depth=self._amount("depth", depth))

    def _against(self, name: str, value: float, plan: float, is_under_way: bool = False) -> str:
        verdict = "over" if value > plan else "even" if value == plan else "left" if is_under_way else "under"
        share = (value if verdict == "left" else abs(value - plan)) / plan
        facts = {"gap": self._amount(name, abs(value - plan)), "share": formats.amount(100 * share, "%", self.lang)}
        against = tell(self.lang, f"against_{_AGAINST[name]}", plan=self._amount(name, plan))
        return f"{against}: {tell(self.lang, verdict, **facts)}"

    def _overall(self, name: str, jobs: list[Job], facts: dict[str, Any]) -> list[str]:
        lang, valued = self.lang, [job for job in jobs if job.get(name) is not None]
        if not valued:
            plan = sum(job.get(_AGAINST[name]) or 0 for job in jobs)
            what = SUBJECTS["drilling_jobs"].label(lang, _AGAINST[name] or name)
            return [tell(lang, "plans_in_all", what=what, plan=self._amount(name, plan), **facts)] * bool(plan)
        total, facts = sum(job[name] for job in valued), facts | {"n": len(valued)}
        if name == "cost_per_metre":
            cost, depth = (sum(job[part] for job in valued) for part in ("cost_usd", "depth"))
            overall = tell(lang, "all_cost_per_metre", value=self._amount(name, cost / depth), **facts)
            return [f"{overall}: {self._per_length(cost, depth)}"]
        done = [job[name] for job in valued if not job["under_way"]]
        texts = [tell(lang, f"all_{name}", value=self._amount(name, total), **facts)]
        if done[1:]:
            key = "mean" if len(done) == len(valued) else "mean_of_finished"
            texts[0] += tell(lang, key, n=len(done), value=self._amount(name, mean(done)))
        if all(plans := [job.get(_AGAINST[name]) or 0 for job in valued]):
            texts.append(
                tell(lang, "together", against=self._against(name, total, sum(plans), len(done) < len(valued)))
            )
        over = [job["well_id"] for job in valued if job[name] > (job.get(_AGAINST[name]) or job[name])]
        if over and name != "depth" and len(jobs) > TOLD_IN_FULL:
            texts.append(tell(lang, f"n_over_{_AGAINST[name]}", n=len(over), wells=some_of(over, self.caller)))
        return texts
