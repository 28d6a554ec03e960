"""Makes a page's markup fit to stand among others in one document, where it does nothing.

Patterns are enough for that, because the markup is our templates' own. All that a researcher wrote
is escaped in it, so every `<` begins a tag, and every `"` in a tag begins or ends a value.
"""

import re

_UNSEEN = re.compile(r'<(script|noscript)\b.*?</\1>|<input type="hidden"[^>]*>', re.DOTALL)
_IN_TAGS = [
    (r"^<(/?)main\b", r"<\1div"),
    (r'\s(?:action|autofocus|data-[\w-]+|role="(?:alert|status|timer)")(?:="[^"]*")?(?=[\s>])', ""),
    (r'\shref="(?:/[^"]*)?"', ""),
    (r'\smethod="post"', ' method="dialog"'),  # Outside a dialog, such a form is sent nowhere.
    (r'^<input type="range"', '<input type="range" class="untouched"'),
]
_NAMES_IDS = re.compile(r'(?<=\s)(id|for|aria-labelledby|aria-describedby)="([^"]*)"')


def inert_body(page: str, taken: set[str], suffix: str) -> str:
    """An id that is `taken` by an earlier page gets the suffix. This page's are added to them."""
    body = _UNSEEN.sub("", re.split("</?body[^>]*>", page)[1])
    own = set(re.findall(r'<[^>]*\sid="([^"]*)"', body))

    def unique(found: re.Match[str]) -> str:
        names = (name + suffix * (name in taken) for name in found[2].split())
        return f'{found[1]}="{" ".join(names)}"'

    def changed(found: re.Match[str]) -> str:
        if ' class="media"' in found[0]:  # A description may hold a word such as "action".
            return found[0]
        tag = _NAMES_IDS.sub(unique, found[0])
        for pattern, replacement in _IN_TAGS:
            tag = re.sub(pattern, replacement, tag)
        return tag

    body = re.sub("<[^>]*>", changed, body)
    taken |= own
    return body
