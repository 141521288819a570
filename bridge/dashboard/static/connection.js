// The page asks for each update once it has drawn the last, so nothing queues up on either side.

const RETRY_MS = 1000;
const SILENCE_MS = 10_000; // the server answers within 2 s, even when nothing has changed

export const query = new URLSearchParams(location.search);

/** Call draw(view) at each change. Returns a function that switches to another meeting. */
export function follow(draw) {
  let view = { connected: false, meetings: [], history: [] };
  let socket, timer;

  function open() {
    const address = new URL("live", location.href.replace(/^http/, "ws"));
    if (query.has("meeting")) address.searchParams.set("meeting", query.get("meeting"));
    socket = new WebSocket(address);
    socket.onopen = ask;
    socket.onmessage = receive;
    socket.onclose = lost;
    after(SILENCE_MS, lost);
  }

  function ask() {
    if (socket?.readyState !== WebSocket.OPEN) return;
    socket.send("next");
    after(SILENCE_MS, lost);
  }

  function receive({ data }) {
    clearTimeout(timer);
    const { kept, points, ...update } = JSON.parse(data);
    view = { ...update, connected: true, history: [...view.history.slice(0, kept), ...points] };
    requestAnimationFrame(ask); // a hidden tab gets no frames, and so no updates
    draw(view);
  }

  function lost() {
    close();
    after(RETRY_MS, open);
    if (view.connected) draw((view = { ...view, connected: false }));
  }

  function close() {
    if (socket) socket.onmessage = socket.onclose = null;
    socket?.close();
    socket = null;
  }

  function after(milliseconds, action) {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  }

  function keepAddress() {
    history.replaceState(null, "", `${location.pathname}?${query}`.replace(/\?$/, ""));
  }

  // A cookie now holds the token, and a projector must not show it to the room.
  query.delete("token");
  keepAddress();
  open();

  return (meeting) => {
    query.set("meeting", meeting);
    keepAddress();
    close();
    open();
  };
}
