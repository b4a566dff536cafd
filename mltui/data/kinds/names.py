"""What a column's name says, where its cells could be read in more than one way."""

import re


def _ending(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?i:(?:^|[\W_])(?:{words})\.?$)|[a-z]I[Dd]$")


is_id = re.compile(rf"{_ending('id|uuid').pattern}|(?i:^id[\W_])").search
is_key = _ending("id|uuid|no|nr|code").search
"""It names a thing, such as a customer, that may have several rows."""

_UNIQUE = _ending("id|uuid|no|nr|code|number|key|index|idx|serial|ref|record|row")
might_identify = re.compile(rf"{_UNIQUE.pattern}|(?i:^id[\W_]|^unnamed|^#$)").search

is_date = re.compile(
    r"(?:^|[\W_])(?:date|datum|fecha)(?:$|[\W_])|[a-z]date$|^(?:day|tag)$", re.IGNORECASE
).search
