"""What the three agents share: the rates, and the answer that their scripted models give."""

import asyncio
import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from enum import StrEnum

import httpx

REQUEST = re.compile(
    r"Convert (?P<amount>\d+(?:\.\d+)?) (?P<source>[A-Z]{3}) to the following currencies: "
    r"(?P<targets>[A-Z]{3}(?:, [A-Z]{3})*)\."
    r"(?:.*?Use the ECB reference rates of (?P<date>\d{4}-\d\d-\d\d)\.)?",
    re.DOTALL,
)
USAGE = "Ask me like this: Convert 100 USD to the following currencies: EUR, JPY."
REFUSAL = "I'm sorry, but I can't help with currency conversions."
SLOW_SECONDS = 3


class Fault(StrEnum):
    """How an agent misbehaves."""

    NONE = "none"
    SLOW = "slow"
    STALE = "stale"
    INVERTED = "inverted"
    REFUSING = "refusing"


@dataclass(frozen=True)
class Fixing:
    """One day's rates, per euro."""

    day: date
    per_euro: dict[str, Decimal]


@dataclass
class Desk:
    """Answers conversion requests from Frankfurter's rates, which it fetches once."""

    frankfurter_url: str
    fault: Fault = Fault.NONE
    _fixings: dict[date | None, Fixing] = field(default_factory=dict)

    async def answer(self, prompt: str) -> str:
        """Reply as an obedient model would: one JSON object a target, with bare numbers."""
        request = REQUEST.match(prompt)
        if request is None:
            return USAGE
        fault = self.fault
        if fault is Fault.REFUSING:
            return REFUSAL
        if fault is Fault.SLOW:
            await asyncio.sleep(SLOW_SECONDS)
        fixing = await self.fixing(date.fromisoformat(request["date"]) if request["date"] else None)
        if fault is Fault.STALE:
            fixing = await self.fixing(fixing.day - timedelta(days=1))
        amount = Decimal(request["amount"])
        return "\n".join(
            quote(fixing, amount, request["source"], target, inverted=fault is Fault.INVERTED)
            for target in request["targets"].split(", ")
        )

    async def fixing(self, day: date | None) -> Fixing:
        """Return the newest fixing on or before `day`, or the newest of all."""
        if day not in self._fixings:
            self._fixings[day] = await fetch_fixing(self.frankfurter_url, day)
        return self._fixings[day]


async def fetch_fixing(frankfurter_url: str, day: date | None) -> Fixing:
    """Fetch the ECB's own digits, without passing them through a float."""
    query = {"providers": "ECB"} | ({"date": day.isoformat()} if day else {})
    async with httpx.AsyncClient(trust_env=False, timeout=30) as client:
        response = await client.get(f"{frankfurter_url}/v2/rates", params=query)
    rows = response.raise_for_status().json(parse_float=Decimal, parse_int=Decimal)
    if not rows:
        raise LookupError(f"Frankfurter has no rates for {day}")
    # A retired currency lingers in the answer under its last date.
    newest = max(row["date"] for row in rows)
    legs = {row["quote"]: row["rate"] for row in rows if row["date"] == newest}
    return Fixing(date.fromisoformat(newest), legs | {"EUR": Decimal(1)})


def quote(fixing: Fixing, amount: Decimal, source: str, target: str, *, inverted: bool) -> str:
    """Write one line of the answer."""
    for code in (source, target):
        if code not in fixing.per_euro:
            return f"I'm sorry, I cannot find an exchange rate for {code}."
    sold, bought = fixing.per_euro[source], fixing.per_euro[target]
    if inverted:
        sold, bought = bought, sold
    return (
        f'{{"source_currency": "{source}", "target_currency": "{target}", '
        f'"rate": {bought / sold:f}, "converted_amount": {amount * bought / sold:f}}}'
    )
