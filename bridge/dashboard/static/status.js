// What both pages say about a meeting and the connection to it.

import { clock } from "./format.js";

const STALE_S = 5; // frames come every second
const PHASES = { paused: "Paused", over: "Game over" };

/** When something happened that the server said was `seconds` old. */
function since(view, seconds) {
  const then = view.heard_ms - 1000 * seconds;
  return `since ${new Date(then).toLocaleTimeString()} (${clock((Date.now() - then) / 1000)} ago)`;
}

/** Why what is on the screen is not the present, or null if it is. */
export function outage(view) {
  if (view.refused) return "The token is refused. Open the link that the dashboard printed.";
  if (view.state === "ended") return null;
  if (!view.connected) {
    const when = view.heard_ms ? ` ${since(view, 0)}` : "";
    return `The dashboard's server has not answered${when}. Reconnecting…`;
  }
  if (view.gone) {
    const cause = view.broker ? "" : " The broker does not answer either.";
    return `The service is gone ${since(view, view.silent_s)}. Nothing is being scored.${cause}`;
  }
  if (!view.broker) return "The broker does not answer. Reconnecting…";
  if (view.age_s > STALE_S) return `No feed has been heard ${since(view, view.age_s)}.`;
  return null;
}

export function phase(view) {
  if (view.state === "ended") return "Ended";
  if (view.gone) return "Service gone";
  if (!view.connected || !view.broker) return "No connection";
  if (view.prompt) return "Calibrating";
  if (!view.frame) return "Waiting";
  return PHASES[view.phase] ?? (view.frame.scored ? "Running" : "Not scoring");
}

export const simulated = ({ frame, roster }) => Boolean((frame ?? roster)?.simulated);
