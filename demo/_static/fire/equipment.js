// Extinguishers and call points. Each extinguisher has its own name, band and nozzle.

export const AGENTS = {
  water: { name: "Water", band: "#58b6f5", spray: "#8fd0ff", fuel: "paper" },
  co2: { name: "CO₂", band: "#1b1e26", spray: "#ffffff", fuel: "electrical" },
  chemical: { name: "Wet chem", band: "#ffd83d", spray: "#fff0b0", fuel: "oil" },
};
export const FUELS = { paper: "Paper", electrical: "Electrical", oil: "Cooking oil" };

/** Drawn standing on the origin, 0.85 tall. */
export function drawExtinguisher(pen, agent, pin = true) {
  pen.shape([0, -0.7, 0.2, -0.66, 0.26, -0.4], "#1b1e26", 0.06);
  if (agent === "co2") pen.shape([0.22, -0.45, 0.3, -0.45, 0.38, -0.14, 0.18, -0.14], "#1b1e26");
  if (agent === "chemical") pen.shape([0.26, -0.4, 0.28, -0.04], "#c9a400", 0.05);
  pen.box(-0.17, -0.66, 0.34, 0.66, "#dd2f2a", [0.16, 0.16, 0.05, 0.05]);
  pen.box(-0.17, -0.43, 0.34, 0.26, AGENTS[agent].band);
  pen.box(-0.11, -0.56, 0.05, 0.5, "#fff5", 0.03);
  pen.box(-0.05, -0.76, 0.1, 0.12, "#9aa3b2");
  pen.shape([-0.2, -0.85, 0.05, -0.77, -0.2, -0.73], "#1b1e26", 0.045);
  if (pin) pen.disc(0.12, -0.8, 0.05, "#ffd83d", 0.03);
}

/** Drawn about the origin. `ringing` is the time, once the alarm is raised. */
export function drawCallPoint(pen, ringing) {
  pen.box(-0.3, -0.3, 0.6, 0.6, "#dd2f2a", 0.08);
  pen.box(-0.21, -0.17, 0.42, 0.34, "#fff", 0.04);
  pen.disc(0, 0, 0.09, ringing ? "#dd2f2a" : "#1b1e26");
  for (const wave of ringing ? [ringing % 1, (ringing + 0.5) % 1] : []) {
    pen.at(0, 0, () => pen.disc(0, 0, 0.4 + wave * 0.8, "#ff453a", 0.07), { alpha: 1 - wave });
  }
}
