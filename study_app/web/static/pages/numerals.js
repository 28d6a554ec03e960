// Reads a number as people type it, in any script's digits. `numerals.py` has the last word.

const DIGIT = /\p{Nd}/u;
const UNSEEN = /[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

/**
 * Unicode keeps each script's digits in a row from 0 to 9, and some rows follow one another.
 * @param {string} digit
 */
function valueOf(digit) {
  const point = digit.codePointAt(0) ?? 0;
  let first = point;
  while (DIGIT.test(String.fromCodePoint(first - 1))) first--;
  return String((point - first) % 10);
}

/**
 * It is NaN if the text is no number.
 * @param {string} typed
 */
export function readNumber(typed) {
  const text = typed
    .replace(UNSEEN, "")
    .replace(/\p{Nd}/gu, valueOf)
    .replace(/[,，．。٫،]/g, ".")
    .replace(/[−－]/g, "-")
    .replace("＋", "+");
  return /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/.test(text) ? Number(text) : NaN;
}
