"""What a column's name says about its role, and the marks that people type for a missing value."""

import re

MISSING_MARKS = frozenset(
    {".", "..", "...", "-", "--", "---", "–", "—", "?", "??", "*", "**", "***", "\\n", "x", "xx", "xxx"}
    | {"na", "n/a", "n.a.", "n.a", "#n/a", "<na>", "nan", "nat", "null", "(null)", "<null>", "none", "nil", "n/d", "nd"}
    | {"unknown", "unk", "missing", "blank", "(blank)", "tbd", "tba", "pending", "redacted", "[redacted]", "withheld"}
    | {"not available", "not applicable", "not reported", "no data", "suppressed"}
    | {"#value!", "#div/0!", "#ref!", "#name?", "#num!", "#null!", "0000-00-00", "00/00/0000", "/ /", "/  /"}
)

# Tried in order against the name in lower case, with its words set apart by single spaces. The first match wins.
HINTS = [
    (
        "amount",
        r"^(?:number|num|no|nbr|count) of\b|\bper\b|^(?:num|n|total|avg|average|median|mean|pct|percent) (?!.*\b(?:id|code)$)",
    ),
    ("zip", r"\b(?:zip|zcta|postal|postcode|plz)|zip(?:code| ?\d)?$|\bpost code"),
    (
        "row_number",
        r"^(?:column 1|row|index|idx|line|seq|sequence|record|rec|obs|rownum|#|no|n)(?: (?:no|num|number|#))?$|^row id$",
    ),
    (
        "code",
        r"(?:code|\bcd|fips|\b(?:class|type|category|status|flag|ind|indicator|naics|sic|cpt|ncic|ucr))(?: ?\d)?$",
    ),
    (
        "id",
        r"\b(?:id|ids|identifier|uuid|guid|key|pk|number|num|no|nbr|nr|ref|pin|apn|bbl|bble|bin|ssn|ein|tin|npi|duns|uei|vin)(?: \d)?$",
    ),
    ("id", r"#|^id\b|(?:object|geo|parcel|prop|user|voter|acct|case|tax|emp|rec|par|unique)id$"),
    (
        "date",
        r"date|\b(?:dt|dob|born|fecha|datum|timestamp)\b|\b(?:issued|filed|sold|expires|created|updated)(?: on| at)?$",
    ),
    ("year", r"\b(?:year|yr|fy|año|ano|jahr|yob)\b|year$|^(?:year|yr)(?:built|blt)"),
    ("coordinate", r"\b(?:lat|latitude|lon|lng|longitude|easting|northing)$|^long$|^[xy]$|\b[xy] ?coord"),
    (
        "amount",
        r"amount|price|value|cost|salary|total|\b(?:amt|val|fees?|paid|pay|wages?|income|balance|sum|count|qty|quantity|rate|ratio|area|sqft|feet|acres|size|units|usd|revenue|compensation|usage|kwh|gallons|population|votes|rent|score|age|hours|days|years|months|weight|depth|width|length|height|front|frontage|tax|taxes|budget|due|exemption)$",
    ),
    ("id", r"\b(?:parcel|account|acct|permit|licen[sc]e|case|invoice|folio|serial|badge|docket|ticket|receipt|meter)$"),
    (
        "code",
        r"phone|\b(?:tel|fax|mobile)\b|\b(?:boro|borough|block|lot|ward|precinct|district|dist|tract|beat|zone|county|state|region|unit|apt|apartment|suite|ste|floor|house|box|route|month|day|weekday|quarter|qtr|period|week|sex|gender|race|fund|dept|department|agency|division|section|book|page|council|board|group|neighborhood|nbhd|community area)(?: \d)?$|\b(?:class|type|code)\b|\w{2}cd ?\d?$",
    ),
]
# A name that ends in "area" is a size, except for these, which are places.
PLACES = re.compile(r"\b(?:community|service|planning|tax|market|statistical|tabulation) area$")
BIRTH = re.compile(r"birth|\b(?:dob|born|nacimiento)\b")


def words_of(name: str) -> str:
    """`ParcelID` and `PARCEL_ID` both give "parcel id". A unit in brackets is left off."""
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z])(?=\d)", " ", re.sub(r"\s\([^)]*\)$", "", name)
    )
    return " ".join(re.findall(r"[^\W_]+|#", spaced.casefold()))


def hint_of(name: str) -> str:
    """The role that the name suggests, or ""."""
    words = words_of(name)
    if words.startswith("# of "):
        return "amount"
    if PLACES.search(words):
        return "code"
    return next((role for role, pattern in HINTS if re.search(pattern, words)), "")
