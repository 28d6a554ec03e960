"""The sounds, made of plain tones."""

from drizzle import Sound

_BASS = (45, 45, 52, 45, 48, 48, 55, 48, 43, 43, 50, 43, 41, 48, 52, 47)  # MIDI notes

SOUNDS = {
    "fire": Sound.tones([(1320 - 110 * step, 0.012) for step in range(6)], volume=0.04),
    "hit": Sound.tones([(3000, 0.06), (1400, 0.2)], "noise", volume=0.2),
    "crash": Sound.tones([(1800, 0.1), (500, 0.7)], "noise", volume=0.3),
    "theme": Sound.tones(
        [(880 * 2 ** ((note - 69) / 12), 0.22) for note in _BASS], "triangle", volume=0.1
    ),
}
