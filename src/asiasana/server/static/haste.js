// One act must not count twice, nor fall on something that nobody has had time to see.

const GLANCE = 500; // milliseconds

const moments = new Map();

/** Note that something has just appeared or been done. */
export const stamp = (what) => moments.set(what, Date.now());
export const isFresh = (what) => Math.abs(Date.now() - moments.get(what)) < GLANCE;

/** The action, but ignored while an earlier call of it is still under way. */
export function alone(action) {
  let running = false;
  return async (...given) => {
    if (running) return;
    running = true;
    try {
      await action(...given);
    } finally {
      running = false;
    }
  };
}

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// By the second click of a double click, something else may lie under the pointer.
addEventListener("click", (event) => event.detail > 1 && event.target.closest("button, li") && swallow(event), true);
addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && !event.target.matches("textarea")) swallow(event);
}, true);
