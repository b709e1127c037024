"""Writes the invented county's three files, its recipe and the truth."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from investigations.pipeline.example.clerks import Clerks
from investigations.pipeline.example.houses import describe_houses
from investigations.pipeline.example.world import Parties, Places, as_text, join, only
from investigations.pipeline.recipe import Recipe, parse_recipe, recipe_toml
from investigations.pipeline.starters import STARTERS
from scoring.measures.categories import Flags, Positions

PARCELS_PER_PERMIT = 15
ACCOUNTS_PER_PERMIT = 40
MOST_RENTALS = 25
CHEAT_SHARE = 0.07
ROOM, HOUSE, FLAT = "Room in own home", "Whole house", "Apartment"
PLACEHOLDERS = ["CURRENT OWNER", "NAME WITHHELD", "UNKNOWN", "OCCUPANT"]


@dataclass(frozen=True)
class Records:
    """One office's records before a clerk writes them down: whose each is, about which place, and where mail goes."""

    party: Positions
    place: Positions
    mail: Positions
    exempt: Flags

    @classmethod
    def shuffled(cls, rng: np.random.Generator, *parts: tuple[Positions, Positions, Positions, Flags]) -> Records:
        party, place, mail, exempt = (np.concatenate(column) for column in zip(*parts, strict=True))
        order = rng.permutation(len(party))
        return cls(party[order], place[order], mail[order], exempt[order])


def write_county(folder: Path, permits: int = 1000, seed: int = 1) -> None:
    """Write permits.csv, parcels.csv (15 times as many rows), utilities.csv (40 times), recipe.toml and truth/.

    A cheat is a household that claims a homestead exemption on a home that it rents out whole.
    """
    rng = np.random.default_rng(seed)
    # The first parties are the hosts. The next are their relatives, then those who own or occupy what hosts let.
    population = permits * ACCOUNTS_PER_PERMIT + 3 * permits
    parties = Parties.draw(rng, population, np.where(np.arange(population) < permits, 0.18, 0.04))
    clerks = Clerks(rng, parties, Places.draw(rng, population + permits))
    rentals, parcels, accounts = _settle(clerks, permits)
    (folder / "truth").mkdir(parents=True, exist_ok=True)

    permit_ids = _ids("STR-", permits, 6)
    _save(folder / "permits.csv", _permit_columns(clerks, rentals, permit_ids))
    hosts = pa.table({"left_id": permit_ids, "party": rentals.party})
    for name, records, columns in [("parcels", parcels, _parcel_columns), ("utilities", accounts, _account_columns)]:
        withheld = clerks.chance(records.party, 0.004)
        written = columns(clerks, records, withheld)
        _save(folder / f"{name}.csv", written)
        held = pa.table({"right_id": next(iter(written.values())), "party": records.party})
        pairs = hosts.join(held.filter(~withheld & (records.party < permits)), "party", join_type="inner")
        pairs = pairs.sort_by([("left_id", "ascending"), ("right_id", "ascending")])
        _save(folder / "truth" / f"{name}.csv", {column: pairs[column] for column in ("left_id", "right_id")})

    false_claims = np.bincount(rentals.party, rentals.exempt).astype(np.int64)[rentals.party]
    suspicion = np.where(false_claims > 0, np.minimum(7 + false_claims, 10), 0)
    _save(folder / "truth" / "suspicion.csv", {"id": permit_ids, "party": rentals.party, "suspicion": suspicion})
    (folder / "recipe.toml").write_text(recipe_toml(county_recipe()), encoding="utf-8")


def county_recipe() -> Recipe:
    def link(dataset: str, name: str, mail: str, place: str) -> dict[str, object]:
        addresses = [
            {
                "kind": "address",
                "left": [f"{left}_address", f"{left}_zip"],
                "right": [f"{right}_address", f"{right}_zip"],
            }
            for left, right in [("mailing", mail), ("rental", place)]
        ]
        fields = [{"kind": "name", "left": ["operator_name"], "right": [name]}, *addresses]
        return {"dataset": dataset, "same": "household", "fields": fields}

    keys = {"permits": "permit_id", "parcels": "parcel_id", "utilities": "account_id"}
    linked = parse_recipe(
        {
            "primary": "permits",
            "title": ["operator_name"],
            "datasets": {name: {"file": f"{name}.csv", "key": [key]} for name, key in keys.items()},
            "links": [
                link("parcels", "owner_name", "mail", "property"),
                link("utilities", "account_name", "billing", "service"),
            ],
        }
    )
    answers = {
        "roll": "parcels",
        "exemptions": "exemptions",
        "code": "HS",
        "amount": "exemption_amount",
        "value": "assessed_value",
        "address": "property_address",
        "rental_type": "rental_type",
        "lived_in": ROOM,
    }
    return STARTERS["homestead"].apply(linked, answers)


def _settle(clerks: Clerks, permits: int) -> tuple[Records, Records, Records]:
    """Decide who rents out, owns and pays for what. A rental is `exempt` when its host cheats on it."""
    rng, parties, chance = clerks.rng, clerks.parties, clerks.chance
    population = len(parties.home)

    def mailing(who: Positions) -> Positions:
        return np.where(chance(who, 0.1), rng.integers(population, size=len(who)), parties.home[who])

    host = np.repeat(np.arange(permits), np.minimum(rng.zipf(3.0, permits), MOST_RENTALS))[:permits]
    hosts = np.unique(host)
    household, owns = ~parties.company, chance(hosts, 0.9)
    cheats = owns & household[hosts] & chance(hosts, CHEAT_SHARE)
    at_home = (np.diff(host, prepend=-1) > 0) & household[host] & chance(host, 0.33)
    place = np.where(at_home, parties.home[host], population + np.arange(permits))
    false_claim = cheats[host] & ~at_home

    related = hosts[household[hosts] & chance(hosts, 0.1)]
    relatives = permits + related
    parties.home[relatives], parties.surname[relatives] = parties.home[related], parties.surname[related]
    parties.company[relatives] = False

    landlord, let, claimed = host[~at_home], place[~at_home], false_claim[~at_home]
    strangers = 2 * permits + np.flatnonzero(~at_home)
    owner = np.where(owns[landlord], landlord, strangers)
    payer = np.where(chance(landlord, 0.7), landlord, strangers)
    residents = hosts[household[hosts] & chance(hosts, 0.88)]
    homeowners = residents[owns[residents]]
    others = np.arange(3 * permits, population)
    other_owners = others[: permits * PARCELS_PER_PERMIT - len(let) - len(homeowners)]
    customers = np.concatenate([residents, relatives, others])[: permits * ACCOUNTS_PER_PERMIT - len(let)]

    rentals = Records.shuffled(rng, (host, place, mailing(host), false_claim))
    parcels = Records.shuffled(
        rng,
        (owner, let, np.where(claimed & chance(let, 0.6), let, mailing(owner)), claimed),
        (homeowners, homeowners, homeowners, chance(homeowners, 0.85)),
        (other_owners, other_owners, mailing(other_owners), household[other_owners] & chance(other_owners, 0.7)),
    )
    accounts = Records.shuffled(
        rng,
        (payer, let, np.where(payer == landlord, mailing(payer), let), np.zeros(len(let), dtype=bool)),
        (customers, parties.home[customers], mailing(customers), np.zeros(len(customers), dtype=bool)),
    )
    return rentals, parcels, accounts


def _permit_columns(clerks: Clerks, rentals: Records, ids: pa.Array) -> dict[str, pa.Array]:
    at_home = rentals.place == clerks.parties.home[rentals.party]
    kind = np.where(at_home, 0, np.where(clerks.places.unit[rentals.place] > 0, 2, 1))
    return {
        "permit_id": ids,
        "operator_name": clerks.permit_names(rentals.party),
        **clerks.addresses("mailing", rentals.mail, typed=True),
        **clerks.addresses("rental", rentals.place, typed=True),
        "rental_type": pa.array([ROOM, HOUSE, FLAT]).take(kind),
        "issued": pa.array(np.datetime64("2019-01-01") + clerks.rng.integers(2190, size=len(ids))),
    }


def _parcel_columns(clerks: Clerks, parcels: Records, withheld: Flags) -> dict[str, pa.Array]:
    houses = describe_houses(clerks.rng, clerks.places, parcels.place)
    value = houses["assessed_value"].to_numpy()
    senior = parcels.exempt & clerks.chance(parcels.party, 0.2)
    return {
        "parcel_id": _ids("R", len(value), 7),
        "owner_name": pc.if_else(withheld, clerks.pick(parcels.party, PLACEHOLDERS), clerks.deed_names(parcels.party)),
        **clerks.addresses("mail", parcels.mail),
        **clerks.addresses("property", parcels.place),
        **houses,
        "exemptions": only(parcels.exempt, pc.if_else(senior, "HS, OV65", "HS")),
        "exemption_amount": pa.array(np.minimum(value, parcels.exempt * (25_000 + value // 5) + senior * 60_000)),
    }


def _account_columns(clerks: Clerks, accounts: Records, withheld: Flags) -> dict[str, pa.Array]:
    who = accounts.party
    return {
        "account_id": _ids("E", len(who), 8),
        "account_name": pc.if_else(withheld, clerks.pick(who, PLACEHOLDERS), clerks.account_names(who)),
        **clerks.addresses("billing", accounts.mail),
        **clerks.addresses("service", accounts.place),
        "monthly_kwh": pa.array(clerks.rng.lognormal(6.8, 0.45, len(who)).astype(np.int64)),
    }


def _ids(prefix: str, size: int, digits: int) -> pa.Array:
    return join(prefix, pc.utf8_lpad(as_text(np.arange(1, size + 1)), digits, "0"), separator="")


def _save(path: Path, columns: dict[str, pa.Array]) -> None:
    pyarrow.csv.write_csv(pa.table(columns), path)
