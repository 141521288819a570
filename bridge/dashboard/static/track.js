// The mission track, and whose turn it is. Everyone at the table knows all of this.

import { $, h, show } from "./dom.js";
import { briefly, count, listed } from "./format.js";
import { among } from "./people.js";

const WINNERS = {
  deceivers: "The deceivers have won on the track.",
  loyal: "The loyal players have won on the track.",
};

/** Who leads now, and the team that awaits its vote or its mission. */
export function turnOf(board) {
  if (!board?.expects) return { leader: null, team: [] };
  return board.expects === "team" ? { leader: board.leader, team: [] } : board.proposals.at(-1);
}

export function drawTrack({ board }, people) {
  $("track").hidden = !board;
  if (!board) return;
  const mission = ({ number, size, fails_needed: needed, team, fails, failed }) => {
    const now = board.expects && number === board.mission;
    const [look, sign, result] =
      failed == null
        ? [now && "now", number, size ? `team of ${size}` : "to come"]
        : failed
          ? ["failed", "✕", count(fails, "fail")]
          : ["passed", "✓", fails ? `passed, ${count(fails, "fail")}` : "passed"];
    return h(
      "li",
      { class: look, "aria-current": now && "step", title: `Mission ${number}` },
      h("b", {}, sign),
      h("span", {}, result),
      team
        ? h("small.members", {}, listed(among(people, team), briefly))
        : needed > 1 && h("small", {}, `needs ${needed} fails`),
    );
  };
  show($("track"), h("ol", {}, board.missions.map(mission)), h("p", {}, turn(board, people)));
}

function turn(board, people) {
  if (board.winner) return h("b", {}, WINNERS[board.winner]);
  const { leader, team } = turnOf(board);
  const who = leader ? listed(among(people, [leader])) : "The leader";
  const members = listed(among(people, team));
  const doing = {
    team: [who, " picks ", board.team_size ? `a team of ${board.team_size}.` : "a team."],
    vote: [who, " proposes ", members, "."],
    mission: [members, " go on the mission."],
  };
  return [
    h("b", {}, `Mission ${board.mission}, proposal ${board.attempt}. `),
    doing[board.expects],
  ];
}
