// The after-action review, from what the server says of the closed session.

import { el, percent } from "../shared/dom.js";
import { button } from "./cards.js";
import { KNOBS, RULES, bar, cause, mark } from "./words.js";

const MOST_ROUNDS = 8; // the latest, in the table

export function reviewCard({ session: { grade, attempts, mastery, drill, flags, return_url: course } }) {
  const objectives = Object.entries(mastery).map(([name, { chance, mastered }]) =>
    bar(drill.objectives[name], chance, `${percent(chance)}, ${mastered ? "✓ mastered" : "not mastered yet"}`));
  const advice = [commonestFailure(attempts), ...flags.map((flag) => flag.message)].filter(Boolean);
  return [
    el("div.heading",
      el("div", el("h2", "After-action review"), el("p.soft", summary(grade))),
      grade && el("p.grade", el("b", { id: "grade" }, percent(grade.score)), grade.passed ? "✓ Passed" : "Not passed yet")),
    el("h3", "Your chance of success in a hard round"),
    el("div.pair", objectives),
    attempts.length > 0 && table(attempts.slice(-MOST_ROUNDS)),
    advice.map((words) => el("p.note", el("b", "Work on"), words)),
    el("div.choices",
      course && el("a.main", { href: course, target: "_top" }, "Back to the course"),
      button("start", "Play another round", "", course ? "" : ".main")),
  ];
}

function summary(grade) {
  if (!grade) return "No round was scored, so there is no grade.";
  if (grade.passed || grade.score < 1) return "This grade goes to your course's gradebook.";
  return "This grade goes to your course's gradebook. To pass, show it in another round or two.";
}

function table(attempts) {
  const row = (title, cell) => el("tr", el("th", { scope: "row" }, title), attempts.map((each) => el("td", cell(each))));
  const settings = (knobs) => ["fires", "headphones", "spread"].map((name) => (name in knobs ? KNOBS[name][1](knobs[name]) : "–"));
  return el("table",
    el("thead", el("tr", el("th", "Round"), attempts.map(({ number, knobs }) => el("th", number, knobs.night ? " (night)" : "")))),
    el("tbody",
      row("Fires, headphones, speed", ({ knobs }) => settings(knobs).join(", ")),
      Object.keys(attempts[0].verdicts).map((rule) => row(RULES[rule] ?? rule, (each) => mark(each.verdicts[rule]?.outcome ?? "not_observed"))),
      row("Score and time", ({ score, start, end }) => el("b", `${percent(score ?? 0)}, ${Math.round(end - start)} s`))));
}

function commonestFailure(attempts) {
  const failures = attempts.flatMap((each) => Object.values(each.verdicts)).filter((each) => each.outcome === "fail");
  const count = ({ rule }) => failures.filter((each) => each.rule === rule).length;
  const worst = failures.toSorted((a, b) => count(b) - count(a))[0];
  return worst && `${cause(worst)}, in ${count(worst)} of ${attempts.length} ${attempts.length > 1 ? "rounds" : "round"}.`;
}
