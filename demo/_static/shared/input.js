// The keyboard, the touch stick, and every button that has `data-press` or `data-hold`.

const DIRECTIONS = {
  ArrowLeft: [-1, 0], KeyA: [-1, 0], ArrowRight: [1, 0], KeyD: [1, 0],
  ArrowUp: [0, -1], KeyW: [0, -1], ArrowDown: [0, 1], KeyS: [0, 1],
};

export class Input {
  #held = new Set();
  #tapped = new Set(); // since the last frame, so that the briefest tap counts
  #presses = [];
  #stick = [0, 0];

  /** `keys` maps key codes to buttons. `onPress` returns true for one that the page handles. */
  constructor(keys, { onPress = () => false, steering = () => true } = {}) {
    this.press = (button) => onPress(button) || this.#presses.push(button);
    const hold = (name) => this.#held.add(name) && this.#tapped.add(name);

    addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const button = keys[event.code];
      if (event.code in DIRECTIONS || button === "squeeze") {
        // Leave these keys to scroll a card or work its buttons, unless they are still down from play.
        if (!steering() && !this.#held.has(event.code)) return;
        hold(event.code);
      } else if (!button) return;
      else if (!event.repeat) this.press(button);
      event.preventDefault();
    });
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());
    this.squeezers = ["squeeze", ...Object.keys(keys).filter((code) => keys[code] === "squeeze")];

    // A second finger makes no click, so the buttons of play act as soon as they are touched.
    addEventListener("pointerdown", ({ target }) => {
      const { press, hold: name } = target.closest("footer button")?.dataset ?? {};
      if (press) this.press(press);
      if (name) hold(name);
    });
    for (const type of ["pointerup", "pointercancel", "pointerout"]) {
      addEventListener(type, ({ target }) => this.#held.delete(target.dataset?.hold));
    }
    addEventListener("click", ({ target, detail }) => {
      const button = target.closest("[data-press]");
      if (button && !(detail && button.closest("footer"))) this.press(button.dataset.press);
      if (detail) button?.blur();
    });
    this.#follow(document.getElementById("stick"));
  }

  /** Return what the player has done since the last call. */
  take() {
    const down = [...new Set([...this.#held, ...this.#tapped])];
    const ways = [this.#stick, ...down.map((code) => DIRECTIONS[code] ?? [0, 0])];
    const sum = (axis) => ways.reduce((total, way) => total + way[axis], 0);
    this.#tapped.clear();
    return {
      move: [0, 1].map((axis) => Math.max(-1, Math.min(1, sum(axis)))),
      press: this.#presses.splice(0).slice(0, 20),
      squeeze: down.some((code) => this.squeezers.includes(code)),
    };
  }

  #follow(stick) {
    const set = (x, y) => {
      const length = Math.hypot(x, y);
      this.#stick = length < 0.2 ? [0, 0] : [x, y].map((part) => part / Math.max(1, length));
      stick.firstElementChild.style.translate = this.#stick.map((p) => `${60 * p}%`).join(" ");
    };
    stick.onpointerdown = stick.onpointermove = (event) => {
      if (event.type === "pointerdown") stick.setPointerCapture(event.pointerId);
      if (!stick.hasPointerCapture(event.pointerId)) return;
      const { left, top, width } = stick.getBoundingClientRect();
      set((3 * (event.clientX - left)) / width - 1.5, (3 * (event.clientY - top)) / width - 1.5);
    };
    stick.onlostpointercapture = () => set(0, 0);
  }
}
