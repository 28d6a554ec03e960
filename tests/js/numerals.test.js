import assert from "node:assert/strict";
import { test } from "node:test";

import { readNumber } from "../../study_app/web/static/pages/numerals.js";

test("the digits of every numbering system are read", () => {
  for (const numberingSystem of Intl.supportedValuesOf("numberingSystem")) {
    const typed = (1234567890).toLocaleString("en", { numberingSystem, useGrouping: false });
    assert.equal(readNumber(typed), /^\p{Nd}+$/u.test(typed) ? 1234567890 : NaN, numberingSystem);
  }
});

test("so are other marks and signs, and no other numerals", () => {
  assert.deepEqual(["١٢٫٥", "－１．５", "\u200f−3,5 ", "1e-7"].map(readNumber), [12.5, -1.5, -3.5, 1e-7]);
  for (const typed of ["", " ", "²", "①", "0x10", "١٬٢٣٤"]) assert.equal(readNumber(typed), NaN, typed);
});
