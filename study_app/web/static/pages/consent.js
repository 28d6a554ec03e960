// Keeps the ticks on the consent page, as any other page's answers are kept.

import { keepDraft } from "../draft.js";
import { find } from "../elements.js";

keepDraft(find("form", HTMLFormElement));
