// A browser may keep a page as it was left, and Back must not bring back a typed password.

addEventListener("pagehide", () => document.querySelector("form")?.reset());
