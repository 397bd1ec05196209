"use strict";
// Keeps the reader's place in the page's address, so that reload, Back and a link lead there.

/** A change of one of these is a step that Back undoes. The others only amend the current step. */
const STEPS = ["frame", "job", "slice", "tab"];
/** Browsers limit how often the address may change, so a moving view is noted only once it rests. */
const REST_MS = 200;

class Address {
  #place;
  #isDue = false;
  #timer;
  /** A held key is one step. */
  #isKeyHeld = false;
  #isRestoring = false;

  /** `place()` gives the fields that are set, and `restore(fields)` goes to a `URLSearchParams`. */
  constructor(place, restore) {
    this.#place = place;
    this.restore = () => {
      this.#isRestoring = true;
      restore(this.#fields());
      this.note();
    };
    addEventListener("popstate", this.restore);
    addEventListener("keydown", (event) => (this.#isKeyHeld = event.repeat), true);
    for (const type of ["keyup", "pointerdown"]) addEventListener(type, () => (this.#isKeyHeld = false), true);
  }

  /** All the calls that one action makes are one step. */
  note() {
    if (this.#isKeyHeld) return this.noteAtRest();
    if (!this.#isDue) queueMicrotask(() => this.#write(!this.#isRestoring));
    this.#isDue = true;
  }

  noteAtRest() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#write(false), REST_MS);
  }

  #fields() {
    return new URLSearchParams(location.hash.slice(1));
  }

  #write(mayStep) {
    clearTimeout(this.#timer);
    this.#isDue = this.#isRestoring = false;
    const [before, now] = [this.#fields(), new URLSearchParams(this.#place())];
    const isStep = mayStep && STEPS.some((field) => before.get(field) !== now.get(field));
    try {
      history[isStep ? "pushState" : "replaceState"](null, "", `#${now}`);
    } catch {
      // That limit. The page works on, and the next change is noted.
    }
  }
}
