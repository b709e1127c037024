"""What a column's name says about its role, and the marks that people type for a missing value."""

import re

MISSING_MARKS = frozenset(
    {".", "..", "...", "-", "--", "---", "–", "—", "?", "??", "*", "**", "***", "\\n", "x", "xx", "xxx"}
    | {"na", "n/a", "n.a.", "n.a", "#n/a", "<na>", "nan", "nat", "null", "(null)", "<null>", "none", "nil", "n/d", "nd"}
    | {"unknown", "unk", "missing", "blank", "(blank)", "tbd", "tba", "pending", "redacted", "[redacted]", "withheld"}
    | {"not available", "not applicable", "not reported", "no data", "suppressed", "unreliable"}
    | {":", "…", "s/d", "#nulo#"}
    | {"#value!", "#div/0!", "#ref!", "#name?", "#num!", "#null!", "0000-00-00", "00/00/0000", "/ /", "/  /"}
)


def _ends_with(words: str) -> str:
    """A name's last word says most: a "tax year" is a year, and a "prior year tax" an amount."""
    return rf"\b(?:{'|'.join(words.split())})(?: \d{{1,2}})?$"


NUMBERED = "parcel account acct permit licen[sc]e case invoice folio serial badge docket ticket receipt meter"
# Tried in order against the name in lower case, with its words set apart by single spaces. The first match wins.
HINTS = [
    ("amount", r"^(?:number|num|no|nbr|count|#) of\b|\bper\b|^(?:#|num|no|n) \w+s$|\b(?:since|until)\b|\w to date$"),
    ("code", r"\b(?:community|service|planning|tax|rate|market|statistical|tabulation) area$"),
    (
        "amount",
        _ends_with(
            "amounts? amt prices? values? val costs? salary total fees? paid pay wages? income balance sum count cnt "
            "qty quantity rate ratio pct percent area sqft ft feet acres acreage size units usd revenue compensation "
            "usage kwh gallons population pop votes rent score age hours days years months weight depth width length "
            "height frontage tax taxes budget appraised assessed gross net fines? penalty overtime bonus"
        ),
    ),
    ("zip", r"\b(?:zip|zcta|postal|postcode|plz|postleitzahl)|zip(?:code| \d)?$|\bpost code"),
    (
        "row_number",
        r"^(?:column 1|row|index|idx|line|seq|sequence|record|rec|obs|rownum|#|no)(?: no| num| number| #)?$",
    ),
    ("code", _ends_with(r"\w*code cd \w*fips class type category status flag ind indicator naics sic cpt ncic ucr")),
    # Languages that put the telling word first, and the Census Bureau's names for places.
    ("amount", r"^(?:importe|monto|valor|vr|montant|importo|precio)\b|betrag$"),
    ("code", r"c[oó]digo|^(?:codice|cod|cd|clave|cve) (?!.*\b(?:amount|balance|rate|value|total|paid|fees?)\b)[^\W\d]"),
    ("code", _ends_with("cod cep (?:state|county|place|cousub)fp cbsa csa msa puma sumlev luc statute")),
    ("id", r"nummer$|\b(?:siret|cpf|cnpj|cuit)\b|^(?:siren|ruc|rut|nit|dni)$|expediente$"),
    ("code", r"phone|\b(?:tel|fax|mobile)\b|\b(?:street|house|apartment|apt|unit|revision) (?:number|num|no|nbr|#)$"),
    ("id", _ends_with("ids? identifier uuid guid key pk number num no nbr nr ref")),
    ("id", _ends_with("pin apn bbl bble bin ssn ein tin npi duns uei vin")),
    (
        "id",
        rf"#|^id\b|\w{{3}}(?<![aeiou])(?<!val|hbr|ybr|liq)id$|^geo ?id|"
        rf"(?:geo|{'|'.join(NUMBERED.split())})(?:id|no|num|nbr)$",
    ),
    ("date", r"\bdate|(?<!candi|.. up)date(?:time)?$|\b(?:dt|dob|born|fecha|datum|timestamp)\b"),
    ("date", _ends_with("issued filed sold expires created updated") + r"|ed (?:on|at)$|^(?:paid|sold|sent|due) on$"),
    (
        "year",
        _ends_with(r"\w*year yr fy año ano \w*jahr année yob")
        + r"|^(?:año|ano) |^(?:year|yr) ?(?:built|blt|of\b|\w+ed$)",
    ),
    (
        "coordinate",
        _ends_with("lat latitude lon lng longitude easting northing") + r"|^long$|^intptl|^point [xy]$|\b[xy] ?coord",
    ),
    ("amount", r"amount|price|value|cost|salary|total|\b(?:amt|rent|income|sales|avg|average|median|mean|percent)\b"),
    ("amount", r"\b(?:sqft|sq ft|acres|usage|kwh|gallons|fees?|paid|balance|count|qty|hours|days|years)\b"),
    ("calendar", _ends_with("month day weekday quarter qtr period week")),
    ("id", _ends_with(NUMBERED)),
    (
        "code",
        _ends_with(
            "boro borough block lot ward precinct district dist tract beat zone county state region unit apt apartment "
            "suite ste floor house box route sex gender race fund dept "
            r"department agency division section book page council board group neighborhood nbhd \w{2,}cd"
        )
        + r"|\b(?:class|type|code)\b",
    ),
]
BIRTH = re.compile(r"birth|\b(?:dob|born|nacimiento)\b")
# Events that are not set down long before they happen.
PAST = re.compile(
    r"(?:date (?:of )?)?(?:death|hired?|sale|sold|deed|built|filed|filing|issued?|recorded|arrest)(?: date| dt)?"
)
USUAL_NAME = re.compile(_ends_with("names? address city town owner vendor title description email id date code type"))
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z])(?=\d)")


def words_of(name: str) -> str:
    """`ParcelID` and `PARCEL_ID` both give "parcel id". A unit in brackets is left off."""
    spaced = WORD_BREAK.sub(" ", re.sub(r"\s\([^()]*\)$", "", name))
    return " ".join(re.findall(r"[^\W_]+|#", spaced.casefold()))


def hints_of(names: list[str]) -> dict[str, str]:
    """As `hint_of`, but "Absent #" beside "Absent %" is a count."""
    shares = {found[1] for name in names if (found := re.fullmatch(r"(.*) (?:%|percent|pct)", name.casefold()))}
    counts = {f"{stem} {word}" for stem in shares for word in ("#", "number", "no", "no.", "num")}
    return {name: "amount" if name.casefold() in counts else hint_of(name) for name in names}


def is_usual_name(cell: str) -> bool:
    """Whether a cell is likelier the name of a column than a value. Values have hints too: Alder County, Lot 4."""
    words = words_of(cell[:200])
    return bool(USUAL_NAME.search(words) or (hint_of(cell) and (words.isalpha() or "_" in cell)))


def hint_of(name: str) -> str:
    """The role that the name suggests, or ""."""
    words = words_of(name[:200])
    return next((role for role, pattern in HINTS if re.search(pattern, words)), "")
