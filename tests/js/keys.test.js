import assert from "node:assert/strict";
import { test } from "node:test";
import { Keyboard } from "../../drizzle/clients/web/keyboard.js";
import { describePlaces, lettersIn, printedAt } from "../../study_app/web/static/pages/key-names.js";
import { standInBrowser } from "./browser.js";

for (const [what, code, key, name] of [
  ["a French Z", "KeyW", "z", "w"],
  ["a Russian Ц", "KeyW", "ц", "w"],
  ["a French 1, without Shift", "Digit1", "&", "1"],
  ["a French M, which is in no letter's place", "Semicolon", "m", "Semicolon"],
  ["the number pad's 8", "Numpad8", "8", "8"],
  ["the number pad's arrow", "Numpad8", "ArrowUp", "up"],
  ["the space bar", "Space", " ", "space"],
  ["a W from a keyboard that tells no place", "", "W", "w"],
]) {
  test(`${what} is named ${name}`, () => {
    standInBrowser();
    const keyboard = new Keyboard(new AbortController().signal);
    keyboard.press({ code, key, preventDefault() {} });
    assert.deepEqual([...keyboard.held.values()], [name]);
  });
}

test("only a letter, or WASD, names a key that a layout can move", () => {
  assert.deepEqual(["w", "WASD", "Space", "↑", "1"].map(lettersIn), [["W"], [..."WASD"], [], [], []]);
  assert.equal(printedAt("W", new Map([["KeyW", "z"]])), "Z");
});

test("without a layout, each key's place is described once", () => {
  assert.match(describePlaces([..."ZWW"]), /left, W is the second key in the top row, Z is the first key in the bottom row\.$/);
});
