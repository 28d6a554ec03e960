"""A short-lived proof that a bot's owner has the study folder's key. The key itself never travels."""

from itsdangerous import BadSignature, TimestampSigner

HEADER = "X-Rehearsal-Pass"
_VALID_S = 600


def make_pass(secret_key: str) -> str:
    return TimestampSigner(secret_key, "rehearse").sign("bot").decode()


def is_valid_pass(secret_key: str, given: str) -> bool:
    try:
        TimestampSigner(secret_key, "rehearse").unsign(given, max_age=_VALID_S)
    except BadSignature:
        return False
    return True
