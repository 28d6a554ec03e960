"""How often each ANOVA test rejects in 1,000 simulated studies with no true effect.

Each has 30 participants in a 5 by 2 design. People differ, and the noise grows with latency and is
correlated between neighbouring levels, so that sphericity does not hold.
"""

from collections import Counter

import numpy as np

from study_app.analysis.statistics.anova import anova

STUDIES, SHAPE = 1000, (30, 5, 2)


def main() -> None:
    random = np.random.default_rng(0)
    rejections: Counter[tuple[str, str]] = Counter()
    for _ in range(STUDIES):
        person = random.normal(0, 0.7, (SHAPE[0], 1, 1))
        drifting = random.normal(0, 0.5, SHAPE).cumsum(axis=1)
        # Each outcome has the same mean in every condition.
        outcomes = {
            "normal": person + drifting,
            "0-5 ratings": (2.5 + person + drifting).round().clip(0, 5),
            "skewed scores": np.exp(person + drifting / np.sqrt(np.arange(1, 6))[:, None]),
        }
        for name, data in outcomes.items():
            for effect in anova(data, ["latency", "warp"]):
                rejections[name, effect.effect] += effect.p_gg is not None and effect.p_gg < 0.05
    for (name, effect_name), count in rejections.items():
        print(f"{name:<14}{effect_name:<14}{100 * count / STUDIES:.1f}%")


if __name__ == "__main__":
    main()
