// The backdrop: all of the building that never moves.

import { FURNITURE, chair, planks, squares } from "../shared/furniture.js";
import { SHADOW, noise } from "../shared/pen.js";

const GREEN = "#12864a";
const FLOORS = {
  Kitchen: (pen, w, d) => squares(pen, w, d, 0.5, "#e8ece6", "#cbdad6"),
  "Meeting room": (pen, w, d) => squares(pen, w, d, 1, "#8fa6c4", "#89a0be"),
  Servers: (pen, w, d) => squares(pen, w, d, 1, "#aeb7c2", "#a3adb9"),
  Office: (pen, w, d) => squares(pen, w, d, 1, "#9dbba9", "#96b4a2"),
  Lounge: (pen, w, d) => planks(pen, w, d),
  Archive: (pen, w, d) => squares(pen, w, d, 1, "#c9bda4", "#c2b59b"),
};

export function drawBuilding(pen, plan) {
  const { width, depth } = pen;
  pen.at(2, 0, () => squares(pen, width - 4, depth, 1, "#ddd7ca", "#d7d0c2"));
  for (const x of [0, width - 2]) pen.at(x, 0, () => drawGarden(pen, depth));
  for (const [name, [x, y, w, d]] of Object.entries(plan.rooms)) pen.at(x, y, () => FLOORS[name](pen, w, d));
  pen.box(14.9, 11.7, 3.2, 1.5, "#3f6f8f", 0.2);
  pen.box(15.05, 11.85, 2.9, 1.2, "#e9dcc0", 0.12, 0.04);
  drawWalls(pen, plan.tiles);
  for (const way of [-1, 1]) drawExit(pen, width / 2, way);
  for (const [position, facing] of plan.seats) chair(pen, position, facing);
  for (const [kind, x, y, w, d] of pieces(plan)) pen.at(x, y, () => FURNITURE[kind](pen, w, d));
  for (const [name, [x, y, w, d]] of Object.entries(plan.rooms)) {
    pen.text(name.toUpperCase(), x + w / 2, y < depth / 2 ? 0.27 : y + d + 0.3, 0.32, "#c3cce0");
  }
}

function drawGarden(pen, depth) {
  pen.box(0, 0, 2, depth, "#6fa85c");
  for (let n = 0; n < 90; n++) {
    const [x, y] = [2 * noise(n, 1), depth * noise(n, 2)];
    pen.shape([x - 0.05, y - 0.08, x, y, x + 0.05, y - 0.1], n % 2 ? "#5c964c" : "#86bb6e", 0.035);
  }
  pen.at(0, 7, () => squares(pen, 2, 3, 0.5, "#b9bcbd", "#aeb2b4"));
  for (const [x, y] of [[0.7, 0.8], [1.1, 2.1], [1.1, 14], [0.7, 15.2]]) {
    pen.disc(x + 0.12, y + 0.18, 0.72, SHADOW);
    for (let n = 0; n < 9; n++) {
      pen.disc(x + 0.36 * Math.cos(n * 2.4), y + 0.36 * Math.sin(n * 2.4) - n * 0.015, 0.42 - n * 0.02, `hsl(125 38% ${27 + n * 2}%)`);
    }
  }
}

/** Arrows along the corridor, open doors and a sign. `way` is -1 for the west and 1 for the east. */
function drawExit(pen, middle, way) {
  for (const far of [3, 5.5, 8]) {
    const x = middle + way * far;
    pen.shape([x, 8.25, x + way * 0.28, 8.5, x, 8.75], "#12864a45", 0.13);
  }
  const door = middle + way * (middle - 2);
  for (const side of [-1, 1]) {
    pen.shape([door, 8.5 + side * 1.45, door + way * 1.1, 8.5 + side * 1.75], "#394257", 0.17);
    pen.shape([door, 8.5 + side * 1.45, door + way * 1.1, 8.5 + side * 1.75], "#bfe6f5", 0.08);
  }
  pen.text(way < 0 ? "◀ EXIT" : "EXIT ▶", door - way * 0.4, 8.5, 0.36, "#fff", GREEN);
}

function drawWalls(pen, tiles) {
  const walls = tiles.flatMap((row, y) => [...row].flatMap((tile, x) => (tile === "#" ? [[x, y]] : [])));
  for (const [x, y] of walls) pen.box(x, y + 0.16, 1.12, 1, "#10141f22");
  for (const [x, y] of walls) pen.box(x - 0.02, y - 0.02, 1.04, 1.04, "#394257");
  for (const [x, y] of walls.filter(([x, y]) => tiles[y + 1]?.[x] !== "#")) {
    pen.box(x - 0.02, y + 0.54, 1.04, 0.48, y + 1 < tiles.length ? "#efe9dc" : "#a9644c");
    pen.box(x - 0.02, y + 0.93, 1.04, 0.09, y + 1 < tiles.length ? "#bfb8a9" : "#7d4837");
  }
  for (const y of [0.6, tiles.length - 0.4]) {
    for (const x of [4.4, 7.4, 12.4, 15.4, 20.4, 22.9]) {
      pen.box(x, y, 1.2, 0.27, "#9fd4ec", 0.03);
      pen.box(x, y, 1.2, 0.27, "#fff", 0.03, 0.04);
    }
  }
}

/** Gather the tiles of furniture into pieces, as [kind, x, y, width, depth]. */
function pieces({ tiles, furniture }) {
  const found = [];
  tiles.forEach((row, y) => {
    for (const { 0: run, 1: tile, index: x } of row.matchAll(/([a-z])\1*/g)) {
      const piece = [furniture[tile], x, y, run.length, 1];
      const table = found.find(([kind, left]) => kind === piece[0] && left === x && /table/.test(kind));
      if (table) table[4] += 1;
      else found.push(piece);
    }
  });
  return found;
}
