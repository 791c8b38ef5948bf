// What the browser keeps: for one tab, or for all. Servers under different paths keep apart.

const named = (name) => `asiasana${location.pathname.replace(/[^/]*$/, "")}${name}`;

const keeping = (storage) => ({
  get: (name) => storage.getItem(named(name)),
  set: (name, value) => storage.setItem(named(name), value),
  remove: (name) => storage.removeItem(named(name)),
  /** The values of all names that begin so, in the order of the names. */
  all: (start) => Object.keys(storage).filter((key) => key.startsWith(named(start))).sort().map((key) => storage[key]),
});

export const inTab = keeping(sessionStorage);
export const inBrowser = keeping(localStorage);
