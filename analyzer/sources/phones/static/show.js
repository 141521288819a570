// Writes the host's view into the page. Names go in as text, never as markup.

export const $ = (id) => document.getElementById(id);

const AIM = "Prop the phone up straight in front of you, with your whole face in the picture.";
const NOT_MEASURED = "Not measured";
const STAGES = {
  removed: "The host has taken you off the table. Your camera and microphone are off.",
  ended: "This meeting has ended. Your camera and microphone are off.",
};

// An element with nothing to say is hidden. A screen reader hears only what has changed.
export function say(id, words) {
  if ($(id).textContent !== (words ?? "")) $(id).textContent = words;
  $(id).hidden = !words;
}

// `notice` is the page's own news, and `camera` is a Camera.
export function show(view, camera, notice) {
  const seated = view.stage === "seated";
  say("title", view.name ?? "Take a seat");
  say("notice", notice ?? STAGES[view.stage] ?? view.refusal);
  $("form").hidden = view.stage !== "new" || Boolean(view.refusal);
  if (!$("terms").children.length) $("terms").append(...(view.terms ?? []).map(item("li")));
  if (view.prompt && view.prompt !== $("prompt").textContent) navigator.vibrate?.(200);
  say("prompt", view.prompt);
  $("recap").hidden = !view.recap;
  if (view.recap) showRecap(view.recap);
  $("seat").hidden = !seated;
  if ($("preview").srcObject !== camera.stream) $("preview").srcObject = camera.stream;
  if (seated) showSeat(view, camera);
}

function showSeat({ pickup, neighbours }, camera) {
  const trouble = camera.replaced ? "Your seat is now open in another tab." : camera.trouble;
  say("trouble", trouble);
  $("retry").hidden = !trouble;
  $("aim").hidden = !camera.has("video");
  say("hint", pickup.hint ?? AIM);
  const asking = !camera.stream && !trouble && "Waiting for permission";
  light("face", pickup.face && "Face seen", pickup.pictures && "No face seen", "video");
  light("voice", pickup.voice && "Voice heard", pickup.sound && "Quiet now", "audio");
  const [left, right] = (neighbours ?? []).map((name) => `\u2068${name}\u2069`);
  say("neighbours", left && `The host has ${left} on your left and ${right} on your right.`);

  function light(id, found, arriving, kind) {
    const off = kind === "video" ? "No camera" : "No microphone";
    say(id, asking || (camera.has(kind) ? found || arriving || "Connecting…" : off));
    $(id).classList.toggle("on", $(id).textContent === found);
  }
}

function showRecap(recap) {
  const share = recap.talk_share === null ? "" : `, ${percent(recap.talk_share)} of all the talk`;
  const usual = recap.base_rate === null ? "" : ` (everyone starts at ${percent(recap.base_rate)})`;
  say("recap-title", `Your recap of game ${recap.game}`);
  say("talked", recap.talk_s === null ? NOT_MEASURED : duration(recap.talk_s) + share);
  say("suspected", recap.suspicion === null ? "Not scored" : percent(recap.suspicion) + usual);
  say("disclaimer", recap.disclaimer);
  for (const [id, looks] of [["watched", recap.watched], ["watched-by", recap.watched_by]]) {
    const lines = looks.map(([name, seconds]) => `\u2068${name}\u2069: ${duration(seconds)}`);
    $(id).replaceChildren(...(lines.length ? lines : [NOT_MEASURED]).map(item("p")));
  }
}

const item = (tag) => (textContent) => Object.assign(document.createElement(tag), { textContent });

const percent = (share) => `${Math.round(100 * share)}%`;

function duration(seconds) {
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}
