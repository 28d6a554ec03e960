"""Codes that a person reads and types, such as ABCDE-FGH23."""

import hmac
import re

from study_app.design.wording.numerals import plain_digits

_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None can be misread as another.


def derive_code(secret_key: str, about: str) -> str:
    """It is worked out from the study's key, so it can be shown again without being stored."""
    digest = hmac.digest(secret_key.encode(), about.encode(), "sha256")
    code = "".join(_LETTERS[byte % len(_LETTERS)] for byte in digest[:10])
    return f"{code[:5]}-{code[5:]}"


def bare_code(typed: str) -> str:
    """The letters and digits alone, however they were typed."""
    return re.sub(r"[\W_]", "", plain_digits(typed)).upper()
