// Floors and furniture. Each piece is drawn from its top left corner, `w` wide and `d` deep.

import { SHADOW, TAU, noise } from "./pen.js";

export function planks(pen, w, d, hue = 31, light = 62) {
  for (let row = 0; row * 0.5 < d; row++) {
    for (let x = -2.5 * noise(row); x < w; x += 2.5) {
      const [left, right] = [Math.max(0, x), Math.min(w, x + 2.5)];
      pen.box(left, row * 0.5, right - left, 0.5, `hsl(${hue} 42% ${light + 5 * noise(row, x)}%)`);
      pen.box(left, row * 0.5, right - left, 0.5, "#40220e1c", 0, 0.02);
    }
  }
}

export function squares(pen, w, d, size, one, other) {
  pen.box(0, 0, w, d, one);
  for (let x = 0; x * size < w; x++) {
    for (let y = x % 2; y * size < d; y += 2) pen.box(x * size, y * size, size, size, other);
  }
}

/** A top with a front edge and a shadow. */
export function slab(pen, w, d, top, front, radius = 0.08) {
  pen.box(0.06, 0.14, w, d - 0.04, SHADOW, radius);
  pen.box(0.02, 0.1, w - 0.04, d - 0.1, front, radius);
  pen.box(0.02, 0, w - 0.04, d - 0.17, top, radius);
}

/** Drawn about its middle, for somebody who faces along `facing`. */
export function chair(pen, [x, y], [fx, fy], seat = "#4a5873", back = "#323c52") {
  pen.disc(x + 0.04, y + 0.14, 0.34, SHADOW);
  pen.at(x, y + 0.05, () => {
    pen.box(-0.28, -0.28, 0.56, 0.56, seat, 0.14);
    pen.box(-0.36, -0.31, 0.15, 0.62, back, 0.07);
  }, { turn: Math.atan2(fy, fx) });
}

function sheet(pen, x, y, turn) {
  pen.at(x, y, () => {
    pen.box(-0.13, -0.17, 0.26, 0.34, "#fbfbf6");
    for (const line of [-0.08, 0, 0.08]) pen.box(-0.08, line, 0.16, 0.02, "#9aa3b2");
  }, { turn });
}

function mug(pen, x, y, colour) {
  pen.disc(x, y, 0.1, colour);
  pen.disc(x, y, 0.06, "#5b3822");
}

const counter = (pen, w, d) => slab(pen, w, d, "#e9e4da", "#5f8f8a", 0.02);

export const FURNITURE = {
  counter(pen, w, d) {
    counter(pen, w, d);
    pen.box(0.22, 0.2, 0.55, 0.4, "#cf9f62", 0.06);
    pen.disc(0.42, 0.4, 0.09, "#d8503c");
    pen.disc(0.6, 0.36, 0.07, "#6aa84f");
  },
  sink(pen, w, d) {
    counter(pen, w, d);
    pen.box(0.14, 0.2, 0.72, 0.52, "#98a5b3", 0.12);
    pen.box(0.2, 0.27, 0.6, 0.4, "#c3ced9", 0.1);
    pen.shape([0.5, 0.08, 0.5, 0.36], "#667382", 0.07);
  },
  stove(pen, w, d) {
    slab(pen, w, d, "#30353f", "#aeb6c0", 0.03);
    for (const x of [0.4, 1.6]) for (const r of [0.22, 0.1]) pen.disc(x, 0.42, r, "#737c8a", 0.04);
    pen.shape([1, 0.5, 1.42, 0.78], "#111", 0.08);
    pen.disc(1, 0.5, 0.3, "#14161b");
    pen.disc(1, 0.5, 0.22, "#c8962e");
  },
  fridge(pen, w, d) {
    pen.at(0, -0.3, () => slab(pen, w, d + 0.3, "#f3f6f9", "#b9c3ce"));
    pen.box(0.08, 0.2, 0.84, 0.03, "#b9c3ce");
    pen.box(0.16, 0.32, 0.06, 0.35, "#7d8896", 0.03);
    pen.box(0.55, 0.36, 0.2, 0.2, "#ffd95a");
  },
  table(pen, w, d) {
    slab(pen, w, d, "#e2b77e", "#a87843", 0.6);
    pen.disc(w / 2, 0.9, 0.3, "#f8f5ee");
    for (const n of [0, 1, 2]) pen.disc(w / 2 + 0.12 * Math.cos(n * 2), 0.9 + 0.12 * Math.sin(n * 2), 0.1, ["#e8552f", "#f2b230", "#7bb241"][n]);
    mug(pen, 1.6, 1.2, "#fff");
  },
  "meeting table"(pen, w, d) {
    slab(pen, w, d, "#8a5a3a", "#5f3b24", 0.45);
    for (const [x, y] of [[0.5, 0.9], [1.3, 0.4], [2.5, 1], [1.5, 1], [1.7, 1.35]]) sheet(pen, x, y, x * y);
    mug(pen, 2.2, 0.4, "#6fc2e8");
  },
  desk(pen, w, d) {
    slab(pen, w, d, "#f0e6d4", "#b3a183");
    pen.box(0.6, -0.15, 0.8, 0.5, "#242a36", 0.05);
    pen.box(0.65, -0.1, 0.7, 0.38, "#6fc2e8", 0.02);
    pen.box(0.7, 0.5, 0.6, 0.2, "#aab2bf", 0.03);
    sheet(pen, 0.3, 0.42, -0.2);
    mug(pen, 1.7, 0.4, "#e8552f");
  },
  copier(pen, w, d) {
    slab(pen, w, d, "#d5dae1", "#8c95a3");
    pen.box(0.5, 0.1, 1, 0.6, "#414a5a", 0.05);
    pen.box(1.6, 0.15, 0.25, 0.2, "#59d08b", 0.03);
    sheet(pen, 0.26, 0.4, 0);
  },
  rack(pen, w) {
    for (let x = 0; x < w; x++) {
      pen.at(x, -0.35, () => slab(pen, 1, 1.35, "#262c39", "#141821", 0.04));
      for (let row = 0; row < 5; row++) {
        pen.box(x + 0.12, -0.24 + row * 0.2, 0.76, 0.14, "#3b4457", 0.02);
        for (const n of [0, 1]) pen.disc(x + 0.22 + n * 0.12, -0.17 + row * 0.2, 0.03, noise(x + n, row) > 0.3 ? "#5df29a" : "#ffc247");
      }
    }
  },
  shelves(pen, w, d) {
    slab(pen, w, d, "#5d4028", "#8a6039", 0.03);
    for (let x = 0.1; x < w - 0.2; x += 0.165) {
      const tall = 0.45 + 0.2 * noise(x, w);
      pen.box(x, 0.76 - tall, 0.14, tall, `hsl(${[8, 42, 205, 150, 35][Math.floor(5 * noise(x))]} 48% 62%)`);
    }
  },
  sofa(pen, w, d) {
    slab(pen, w, d, "#c9604a", "#96402f", 0.2);
    for (let n = 0; n < w; n++) pen.box(0.22 + n * 0.86, 0.05, 0.83, 0.55, "#e37d63", 0.12);
  },
  plant(pen) {
    pen.disc(0.56, 0.64, 0.36, SHADOW);
    pen.disc(0.5, 0.56, 0.28, "#b9683f");
    for (let n = 0; n < 13; n++) {
      const leaf = n < 8 ? [0.27, 0, 0.22, 0.1, "#2f7d4a"] : [0.15, 0, 0.16, 0.08, "#57b065"];
      pen.at(0.5, 0.42, () => pen.oval(...leaf), { turn: (n * TAU) / (n < 8 ? 8 : 5) });
    }
  },
};
