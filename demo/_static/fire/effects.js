// Flames, smoke, spray and darkness. Each is worked out from the time, so none keeps any state.

import { Pen, noise } from "../shared/pen.js";

const HEAT = [["#e03a16", 1], ["#ff8a1c", 0.78], ["#ffd447", 0.52], ["#fff7d6", 0.26]];
const SOFT = 6; // pixels to a metre, for what is blurred anyway
let veil, puff;

export function drawFlames(pen, [x, y], size, time) {
  const wide = 0.4 + 0.7 * size;
  for (const [colour, part] of HEAT) {
    for (let n = -2; n <= 2; n++) {
      const flicker = 0.85 + 0.13 * Math.sin(time * (8 + n) + n * 4) + 0.07 * Math.sin(time * 17 + n);
      const tall = (0.85 + 1.15 * size) * (1 - 0.23 * Math.abs(n)) * flicker * part;
      const [foot, half] = [x + n * wide * 0.36 * part, wide * 0.36 * (0.4 + 0.6 * part)];
      const [base, sway] = [y + 0.3 - 0.03 * n * n, 0.16 * tall * Math.sin(time * 5 + n * 2)];
      const { c } = pen;
      c.beginPath();
      c.moveTo(foot + sway, base - tall);
      c.bezierCurveTo(foot + 0.2 * half, base - 0.6 * tall, foot + 2.2 * half, base, foot, base);
      c.bezierCurveTo(foot - 2.2 * half, base, foot - 0.2 * half, base - 0.6 * tall, foot + sway, base - tall);
      c.fillStyle = colour;
      c.fill();
    }
  }
  for (let n = 0; n < 9; n++) {
    const age = (time * 0.7 + noise(n, x)) % 1;
    const across = (noise(n, 3) - 0.5) * 2 * wide + 0.15 * Math.sin(age * 9 + n);
    pen.disc(x + across, y - age * (1.3 + size), 0.055 * (1 - age), "#ffd447");
  }
}

export function drawAshes(pen, [x, y], time) {
  pen.glow(x, y, 0.85, "#17151c", 0.85);
  for (let n = 0; n < 4; n++) {
    const age = (time * 0.4 + n / 4) % 1;
    pen.glow(x + 0.2 * Math.sin(n + age * 5), y - age, 0.2 + 0.3 * age, "#ffffff", 0.5 * (1 - age));
  }
}

export function drawSpray(pen, from, to, colour, time) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  for (let n = 0; n < 46; n++) {
    const age = (time * 2.4 + noise(n)) % 1;
    const off = age * (0.28 * (noise(n, 5) - 0.5) + 0.1 * Math.sin(time * 6 - age * 3));
    const [x, y] = [from[0] + dx * age - dy * off, from[1] + dy * age + dx * off];
    pen.at(x, y, () => pen.disc(0, 0, 0.04 + 0.22 * age, colour), { alpha: 0.85 - 0.65 * age });
  }
}

/** `smoke` has a percentage for each tile, row by row. */
export function drawSmoke(pen, smoke, time) {
  if (!puff) (puff = new Pen(2, 2, 16)).glow(1, 1, 1, "#33343b", 1);
  veiled(pen, (soft) => {
    smoke.forEach((thickness, n) => {
      if (!thickness) return;
      const [swirl, size] = [time * (0.5 + noise(n)) + n, 1.5 + 1.1 * noise(n, 1)];
      const x = (n % pen.width) + 0.5 + 0.3 * Math.cos(swirl);
      const y = Math.floor(n / pen.width) + 0.4 + 0.3 * Math.sin(swirl);
      soft.c.globalAlpha = (0.5 + 0.2 * Math.sin(swirl * 1.3)) * (thickness / 100) ** 0.8;
      soft.c.drawImage(puff.canvas, x - size / 2, y - size / 2, size, size);
    });
    soft.c.globalAlpha = 1;
  });
}

/** Darkness, but for `lights`, each [x, y, radius, strength]. */
export function drawNight(pen, lights) {
  veiled(pen, (soft) => {
    soft.box(0, 0, pen.width, pen.depth, "#060a22cc");
    for (const [x, y, radius, strength] of lights) soft.glow(x, y, radius, "#000000", strength, "destination-out");
  });
}

function veiled(pen, draw) {
  veil ??= new Pen(pen.width, pen.depth, SOFT);
  veil.clear();
  draw(veil);
  pen.cover(veil);
}
