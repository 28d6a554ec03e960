"""A study that screens, and whose questions branch in every way."""

YES_OR_NO = 'type = "choice"\nchoices = ["Yes", "No"]'


def question(stage, name, keys=YES_OR_NO, **rules):
    lines = (f"{key} = {value}" for key, value in rules.items())
    head = f'[[questions.{stage}]]\nname = "{name}"\ntext = "{name.capitalize()}?"'
    return "\n".join([head, keys, *lines, ""])


SCALE = 'type = "scale"'
ADULTS = '[questions]\nstandard = ["age_years"]\neligible = {age_years = {min = 18}}\n'
SCREENING = (
    ADULTS
    + question("before", "seizures", eligible='["no"]')
    + question("before", "devices", 'type = "multiple"\nchoices = ["PC", "Console", "Phone"]')
    + question("before", "hours", 'type = "number"', show_if='{devices = ["pc", "Console"]}')
    + question("before", "breaks", SCALE, show_if="{hours = {min = 10}}")
)
BRANCHING = (
    SCREENING
    + question("session", "noticed", show_if="{latency_ms = [100, 200]}")
    + question("session", "annoyed", SCALE, show_if='{noticed = "Yes"}', required="false")
    + question("session", "awake", SCALE, show_if='{noticed = "Yes"}', expect=2)
    + question("end", "why", 'type = "text"', show_if='{noticed = "Yes", devices = "PC"}')
)
LEVELS = "latency_ms = [0, 100, 200]"
ELIGIBLE = {"age_years": "30", "q_seizures": "No", "q_devices": ["Phone"]}
