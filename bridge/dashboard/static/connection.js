// The page asks for each update once it has drawn the last, so nothing queues up on either side.
// It uses plain requests, because Safari refuses WebSockets under a self-signed certificate.

const RETRY_MS = 1000;
const SILENCE_MS = 10_000; // the server answers within 2 s, even when nothing has changed

export const query = new URLSearchParams(location.search);

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Return the server's answer as {status, body}. The status is 0 if there was no answer. */
export async function ask(path, parameters, message) {
  const given = Object.entries(parameters).filter(([, value]) => value != null);
  const posted = message && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(message),
  };
  try {
    const signal = AbortSignal.timeout(SILENCE_MS);
    const response = await fetch(`${path}?${new URLSearchParams(given)}`, { signal, ...posted });
    const json = response.headers.get("Content-Type")?.startsWith("application/json");
    return { status: response.status, body: await (json ? response.json() : response.text()) };
  } catch {
    return { status: 0, body: "the dashboard's server does not answer" };
  }
}

/** Call draw(view) at each change. `terms` says which link's view is wanted. */
export async function follow(draw, terms) {
  let view = { meetings: [], history: [] };
  // A cookie now holds the token, and a projector must not show it to the room.
  query.delete("token");
  keepAddress();
  for (;;) {
    const { status, body } = await ask("live", {
      ...terms,
      meeting: query.get("meeting"),
      shown: view.meeting,
      after: view.connected ? view.cursor : null,
      history: view.history_held,
    });
    if (status === 200) {
      const { kept, points, ...update } = body;
      const history = [...view.history.slice(0, kept), ...points];
      view = { ...update, history, connected: true, heard_ms: Date.now() };
    } else {
      view = { ...view, connected: false, refused: status === 401 };
    }
    // A hidden tab gets no frames, and so asks for nothing.
    const next = view.connected ? new Promise(requestAnimationFrame) : sleep(RETRY_MS);
    try {
      draw(view);
    } catch (error) {
      reportError(error); // one update that cannot be drawn must not freeze the page
    }
    await next;
  }
}

/** Pin another meeting. */
export function choose(meeting) {
  query.set("meeting", meeting);
  keepAddress();
  location.reload();
}

function keepAddress() {
  history.replaceState(null, "", `${location.pathname}?${query}`.replace(/\?$/, ""));
}
