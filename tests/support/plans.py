"""Analysis plans, as a study file has them."""

import json


def hypothesis(outcome="score", factor="latency_ms", at=None, **keys):
    keys = {"outcome": outcome, "factor": factor} | keys
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    lines += [f"at.{key} = {json.dumps(level)}" for key, level in (at or {}).items()]
    return "\n".join(["[[analysis.hypotheses]]", *lines, ""])


def question(stage, name, kind="scale", more=""):
    return f"[[questions.{stage}]]\nname = '{name}'\ntext = 'Well?'\ntype = '{kind}'\n{more}\n"


LOWER = hypothesis(compare=[0, 100], expect="lower")
