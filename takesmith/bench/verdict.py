"""What a run came to, and the forms in which that goes out."""

import re
from typing import Literal
from xml.etree import ElementTree

from pydantic import BaseModel, computed_field

Outcome = Literal["passed", "regressed", "inconclusive", "incomparable", "unchecked", "skipped"]

JUNIT_TAGS = {
    "regressed": "failure",
    "inconclusive": "error",
    "incomparable": "error",
    "unchecked": "error",
    "skipped": "skipped",
}
UNSETTLED = (
    "The loss may be luck. A suite with more cases, or a baseline with more seeds, can tell."
)
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Check(BaseModel):
    phase: str
    setting: str
    metric: str
    outcome: Outcome
    message: str
    change: float | None = None  # the run less the baseline; for speed, a share of the latter
    threshold: float | None = None
    noise: float | None = None
    cases: list[str] = []  # those that got worse, the worst first

    def __str__(self) -> str:
        return f"{self.metric} of {self.setting} ({self.phase}): {self.message}"


class Verdict(BaseModel):
    run: int
    suite: str
    baseline: int | None = None
    checks: list[Check] = []
    problems: list[str] = []  # whatever kept the run from being measured in full

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(
        self,
    ) -> Literal["regressed", "incomplete", "inconclusive", "passed", "no baseline"]:
        outcomes = {check.outcome for check in self.checks}
        if "regressed" in outcomes:
            return "regressed"
        if self.problems or outcomes & {"incomparable", "unchecked"}:
            return "incomplete"
        if "inconclusive" in outcomes:
            return "inconclusive"
        return "passed" if self.baseline else "no baseline"

    @property
    def ok(self) -> bool:
        return self.outcome in ("passed", "no baseline")

    def summary(self) -> list[str]:
        """A headline, what was checked, and then a line for everything that is wrong."""
        against = f" against run {self.baseline}" if self.baseline else ""
        wrong = [check for check in self.checks if check.outcome not in ("passed", "skipped")]
        done = ("passed", "regressed", "inconclusive")
        checked = dict.fromkeys(check.metric for check in self.checks if check.outcome in done)
        remedy = f"Pin a new baseline, or judge it anew: takesmith bench judge {self.baseline}"
        return [
            f"Run {self.run} of {self.suite}{against}: {self.outcome}",
            *([f"Checked: {', '.join(checked)}"] if checked else []),
            *(f"{check.outcome.capitalize()}: {check}" for check in wrong),
            *self.problems,
            *([remedy] if any(check.outcome == "incomparable" for check in wrong) else []),
            *([UNSETTLED] if self.outcome == "inconclusive" else []),
        ]

    def junit(self) -> str:
        """A test case for each check, and one for the run's being complete."""
        suite = ElementTree.Element("testsuite", name=self.suite, id=str(self.run))
        _add_case(suite, self.suite, "complete", "error" if self.problems else "", *self.problems)
        if not self.baseline:
            _add_case(suite, self.suite, "baseline", "skipped", "no baseline is pinned")
        for check in self.checks:
            group, name = f"{self.suite}.{check.phase}", f"{check.metric} of {check.setting}"
            _add_case(suite, group, name, JUNIT_TAGS.get(check.outcome, ""), check.message)
        counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
        for attribute, path in (counted | {"skipped": "*/skipped"}).items():
            suite.set(attribute, str(len(suite.findall(path))))
        root = ElementTree.Element("testsuites")
        root.append(suite)
        ElementTree.indent(root)
        text = NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, "unicode"))
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _add_case(suite: ElementTree.Element, group: str, name: str, tag: str, *messages: str) -> None:
    case = ElementTree.SubElement(suite, "testcase", classname=group, name=name)
    text = "\n".join(messages)
    ElementTree.SubElement(case, tag or "system-out", {"message": text} if tag else {}).text = text
