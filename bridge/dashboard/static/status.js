// What both pages say about a meeting and the connection to it.

import { clock } from "./format.js";

const STALE_S = 5; // frames come every second

/** Why what is on the screen is not the present, or null if it is. */
export function outage(view) {
  if (view.state === "ended") return null;
  if (!view.connected) return "The dashboard's server does not answer. Reconnecting…";
  if (!view.broker) return "The broker does not answer. Reconnecting…";
  if (view.frame && view.age_s > STALE_S) return `No new frame for ${clock(view.age_s)}.`;
  return null;
}

export function phase({ state, frame }) {
  if (state === "ended") return "Ended";
  if (!frame) return "Waiting";
  return frame.scored ? "Running" : "Not scoring";
}

export const simulated = ({ frame, roster }) => Boolean((frame ?? roster)?.simulated);
