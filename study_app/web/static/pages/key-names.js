// Games know a letter's key by its place on a US keyboard. This says what to call that key.

import { _, fill } from "../words.js";

const ROWS = {
  QWERTYUIOP: _("%(letter)s is the %(nth)s key in the top row"),
  ASDFGHJKL: _("%(letter)s is the %(nth)s key in the middle row"),
  ZXCVBNM: _("%(letter)s is the %(nth)s key in the bottom row"),
};
const ORDINALS = [
  _("first"), _("second"), _("third"), _("fourth"), _("fifth"),
  _("sixth"), _("seventh"), _("eighth"), _("ninth"), _("tenth"),
];

/**
 * The letters' keys that a piece of code in the instructions names. Other code, such as `Space`, names none.
 * @param {string} code
 */
export function lettersIn(code) {
  return /^([a-z]|wasd)$/i.test(code) ? [...code.toUpperCase()] : [];
}

/**
 * What is printed at a letter's place on this keyboard.
 * @param {string} letter
 * @param {ReadonlyMap<string, string>} layout
 */
export function printedAt(letter, layout) {
  return layout.get(`Key${letter}`)?.toUpperCase();
}

/**
 * For a browser that does not tell what is printed on the keys.
 * @param {string[]} letters
 */
export function describePlaces(letters) {
  const places = Object.entries(ROWS).flatMap(([row, place]) =>
    [...row].flatMap((letter, index) => (letters.includes(letter) ? [fill(place, { letter, nth: ORDINALS[index] })] : [])),
  );
  return _(
    "These keys are named as on an English (QWERTY) keyboard. If yours has its letters elsewhere, use the keys in the same places. In the three rows of letters, from the left, %(places)s.",
    { places: places.join(", ") },
  );
}
