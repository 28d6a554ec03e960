// Notes how the participant asked for the game, for play.js to act on. This is no module, so that
// it runs before the button exists: nothing pressed while play.js loads can send the form itself.
{
  /** @param {"key" | "pointer"} by */
  const ask = (by) => {
    const form = document.getElementById("start");
    if (!form || form.hidden) return;
    form.dataset.startedBy = by;
    form.dispatchEvent(new Event("start"));
  };

  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (!event.repeat && event.target instanceof Element && event.target.closest("a, #way-out, #again")) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // Space fires in the games, so it may still be held or tapped from the last one. It would press
    // the button, which has the focus. Keys that are held must not scroll the page either.
    if (event.key === " " || event.key === "Enter" || (event.repeat && event.key !== "Tab")) event.preventDefault();
    if (event.type === "keydown" && event.key === "Enter" && !event.repeat) ask("key");
  };

  addEventListener("keydown", onKey);
  addEventListener("keyup", onKey);
  addEventListener("submit", (event) => {
    if (!(event.target instanceof Element) || event.target.id !== "start") return;
    event.preventDefault();
    ask("pointer");
  });
}
