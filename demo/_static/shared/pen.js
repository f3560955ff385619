// Drawing on a canvas, in metres.

export const TAU = 2 * Math.PI;
export const SHADOW = "#10141f38";
export const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;

/** A number from 0 to 1 that looks random, and is always the same for the same arguments. */
export function noise(a, b = 0) {
  const n = Math.sin(a * 127.1 + b * 311.7) * 43758.5453;
  return n - Math.floor(n);
}

export class Pen {
  /** Draw on a canvas, by default a hidden one, with `scale` pixels to a metre. */
  constructor(width, depth, scale, canvas = document.createElement("canvas")) {
    Object.assign(this, { width, depth, scale, canvas });
    [canvas.width, canvas.height] = [Math.round(width * scale), Math.round(depth * scale)];
    this.c = canvas.getContext("2d");
    this.c.scale(canvas.width / width, canvas.height / depth);
    this.c.lineCap = this.c.lineJoin = "round";
  }

  /** Draw with the origin moved, and perhaps turned, scaled or faded. */
  at(x, y, draw, { turn = 0, size = 1, alpha = 1, blend } = {}) {
    const { c } = this;
    c.save();
    c.translate(x, y);
    c.rotate(turn);
    c.scale(size, size);
    c.globalAlpha *= Math.max(0, alpha);
    if (blend) c.globalCompositeOperation = blend;
    draw();
    c.restore();
  }

  #paint(colour, outline) {
    const { c } = this;
    c.fillStyle = c.strokeStyle = colour;
    if (!outline) return c.fill();
    c.lineWidth = outline;
    c.stroke();
  }

  box(x, y, width, depth, colour, radius = 0, outline = 0) {
    this.c.beginPath();
    this.c.roundRect(x, y, width, depth, radius);
    this.#paint(colour, outline);
  }

  oval(x, y, across, down, colour, outline = 0) {
    this.c.beginPath();
    this.c.ellipse(x, y, across, down, 0, 0, TAU);
    this.#paint(colour, outline);
  }

  disc(x, y, radius, colour, outline = 0) {
    this.oval(x, y, radius, radius, colour, outline);
  }

  arc(x, y, radius, from, to, colour, outline = 0) {
    this.c.beginPath();
    this.c.arc(x, y, radius, from * TAU, to * TAU);
    this.#paint(colour, outline);
  }

  /** A filled polygon through x, y, x, y and so on. With a width, it is a line. */
  shape(points, colour, width = 0) {
    this.c.beginPath();
    for (let i = 0; i < points.length; i += 2) this.c.lineTo(points[i], points[i + 1]);
    this.#paint(colour, width);
  }

  /** A disc that fades to nothing. The colour has six hex digits. */
  glow(x, y, radius, colour, alpha, blend) {
    const fade = this.c.createRadialGradient(0, 0, 0, 0, 0, radius);
    for (const [at, part] of [[0, "ff"], [0.45, "a0"], [1, "00"]]) fade.addColorStop(at, colour + part);
    this.at(x, y, () => this.disc(0, 0, radius, fade), { alpha, blend });
  }

  /** Centred words, perhaps on a plate that is kept inside the canvas. */
  text(words, x, y, size, colour, plate) {
    const { c } = this;
    c.font = "700 40px system-ui, sans-serif";
    const half = (c.measureText(words).width * size) / 80 + 0.45 * size;
    if (plate) {
      x = Math.max(half + 0.05, Math.min(this.width - half - 0.05, x));
      y = Math.max(0.8 * size, y);
      this.box(x - half, y - 0.75 * size, 2 * half, 1.5 * size, plate, 0.45 * size);
    }
    Object.assign(c, { textAlign: "center", textBaseline: "middle", fillStyle: colour });
    this.at(x, y, () => c.fillText(words, 0, 2), { size: size / 40 });
  }

  clear() {
    this.c.clearRect(0, 0, this.width, this.depth);
  }

  /** Lay another pen's picture over the whole canvas. */
  cover(other) {
    this.c.drawImage(other.canvas, 0, 0, this.width, this.depth);
  }
}

/** The page's canvas, kept as large as fits, with a backdrop that is painted once for each size. */
export function stage(canvas, width, depth, paintBackdrop) {
  let pen, backdrop;
  return function begin() {
    const room = canvas.parentElement;
    const fit = Math.max(4, Math.min(room.clientWidth / width, room.clientHeight / depth));
    const scale = fit * Math.min(devicePixelRatio, 2);
    if (scale !== pen?.scale) {
      pen = new Pen(width, depth, scale, canvas);
      canvas.style.width = `${width * fit}px`;
      paintBackdrop((backdrop = new Pen(width, depth, scale)));
    }
    pen.cover(backdrop);
    return pen;
  };
}
