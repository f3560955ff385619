// All that connects the game to drillkit.
import { Client } from "./drillkit.js";
import { ROUNDS, now, playRound, showEnd, showHint, showScore } from "./game.js";

const client = await Client.launch().catch((error) => showEnd(error.message));
if (client) {
  client.on("hint", (hint) => showHint(hint.text));
  client.on("attempt", (attempt) => showScore(attempt.score));
  client.on("problem", (problem) => showHint(problem.message));
  setInterval(() => client.advance(now()), 250); // so that a deadline can pass with no event
  for (let round = 1; round <= ROUNDS; round++) {
    const scenario = await client.nextScenario();
    await playRound(round, scenario?.knobs, (type, data) => client.observe({ time: now(), type, data }));
  }
  const session = await client.close();
  showEnd(`Your grade is ${Math.floor(100 * (session?.grade?.score ?? 0) + 1e-9)}%.`, session?.return_url);
}
