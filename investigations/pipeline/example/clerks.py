"""How each office of the invented county writes down a name and an address, slips included."""

import string
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.pipeline.example.world import Parties, Places, as_text, join, long_and_short, only, word_lists
from scoring.measures.categories import Flags, Positions

INITIALS = pa.array(list("ABCDEFGHIJKLMNPRSTVW"))
TYPO_RATE = 0.04
DEED_NAME_WIDTH = 36


@dataclass(frozen=True)
class Clerks:
    rng: np.random.Generator
    parties: Parties
    places: Places

    def permit_names(self, who: Positions) -> pa.Array:
        """As the applicant typed it: Bob Halwick, Robert and Mary Halwick."""
        partner = self._first_names(self.parties.partner[who], short_share=0.2)
        couple = only(self.chance(who, 0.3), pc.binary_join_element_wise("and", partner, " "))
        first = self._first_names(self.parties.first[who], short_share=0.3)
        return self._finish(who, join(first, couple, self._surnames(who)))

    def deed_names(self, who: Positions) -> pa.Array:
        """Surname first and cut short: HALWICK ROBERT A & MARY."""
        partner = self._first_names(self.parties.partner[who], short_share=0)
        couple = pc.binary_join_element_wise(self.pick(who, ["&", "&", "&", "ETUX"]), partner, " ")
        first = self._first_names(self.parties.first[who], short_share=0)
        trust = only(self.chance(who, 0.05), self.pick(who, ["TRUSTEE", "FAMILY TRUST", "ET AL"]))
        names = self._finish(who, join(self._surnames(who), first, self._initials(who), couple, trust))
        return pc.utf8_slice_codeunits(pc.ascii_upper(names), 0, DEED_NAME_WIDTH)

    def account_names(self, who: Positions) -> pa.Array:
        """One of the household: HALWICK, MARY."""
        partner_pays = self.chance(who, 0.2) & (self.parties.partner[who] >= 0)
        holder = np.where(partner_pays, self.parties.partner[who], self.parties.first[who])
        given = join(self._first_names(holder, short_share=0.2), only(~partner_pays, self._initials(who)))
        return pc.ascii_upper(self._finish(who, join(self._surnames(who), given, separator=", ")))

    def addresses(self, prefix: str, where: Positions, *, typed: bool = False) -> dict[str, pa.Array]:
        """The address and ZIP columns. People who type their own spell more out than an office does."""
        street, unit = self.places.street[where], self.places.unit[where]
        long, short = (
            forms.take(self.places.street_types[street]) for forms in long_and_short(word_lists()["street_types"])
        )
        street_type = only(
            ~self.chance(where, 0.04), pc.if_else(self.chance(where, 0.5 if typed else 0.06), long, short)
        )
        flat = join(self.pick(where, ["Apt ", "Unit ", "#"]), as_text(unit), separator="")
        lines = join(
            as_text(self.places.number[where]),
            self.places.street_names.take(street),
            street_type,
            only((unit > 0) & ~self.chance(where, 0.2), flat),
        )
        plus_four = only(self.chance(where, 0.1), as_text(1000 + where % 9000))
        zip_codes = join(as_text(self.places.zip_codes(where)), plus_four, separator="-")
        lines = self._with_typos(lines)
        return {
            f"{prefix}_address": lines if typed else pc.ascii_upper(lines),
            f"{prefix}_zip": only(~self.chance(where, 0.02), zip_codes),
        }

    def chance(self, rows: Positions, share: float) -> Flags:
        return self.rng.random(len(rows)) < share

    def pick(self, rows: Positions, options: list[str]) -> pa.Array:
        return pa.array(options).take(self.rng.integers(len(options), size=len(rows)))

    def _surnames(self, who: Positions) -> pa.Array:
        return self.parties.surnames.take(self.parties.surname[who])

    def _first_names(self, names: Positions, short_share: float) -> pa.Array:
        positions = pa.array(names, mask=names < 0)
        short, long = self.parties.short_names.take(positions), self.parties.first_names.take(positions)
        return pc.if_else(self.chance(names, short_share), short, long)

    def _initials(self, who: Positions) -> pa.Array:
        initial = self.parties.initial[who]
        return INITIALS.take(pa.array(initial, mask=(initial < 0) | self.chance(who, 0.4)))

    def _finish(self, who: Positions, people: pa.Array) -> pa.Array:
        form = only(~self.chance(who, 0.15), self.pick(who, ["LLC", "LLC", "LLC", "L.L.C."]))
        companies = join(self._surnames(who), pa.array(word_lists()["trades"]).take(self.parties.trade[who]), form)
        return self._with_typos(pc.if_else(self.parties.company[who], companies, people))

    def _with_typos(self, texts: pa.Array) -> pa.Array:
        slipped = self.rng.random(len(texts)) < TYPO_RATE
        originals = texts.filter(slipped).to_pylist()
        draws = self.rng.integers(1000, size=(len(originals), 2)).tolist()
        typos = [_mistype(text, *draw) for text, draw in zip(originals, draws, strict=True)]
        return pc.replace_with_mask(texts, slipped, pa.array(typos, pa.string()))


def _mistype(text: str, where: int, how: int) -> str:
    """Drop, double, swap or replace one letter."""
    spot = where % (len(text) - 1)
    one, two = text[spot], text[spot + 1]
    if not (one + two).isalpha():
        return text
    slip = [one, one + two + two, two + one, one + string.ascii_lowercase[how // 4 % 26]][how % 4]
    return text[:spot] + slip + text[spot + 2 :]
