// Follows the host's view of this seat, and has the camera on only while the player is seated.

import { Camera } from "./camera.js";
import { Refusal, ask, kept, key } from "./host.js";
import { $, say, show } from "./show.js";

const VIEW_PATIENCE_MS = 4_000; // the host answers within two seconds
const RETRY_MS = 500;
const GIVE_UP_MS = 60_000; // with no host for this long, the camera rests until it is back
const LOST = "The host does not answer. Check the Wi-Fi; this page keeps trying by itself.";
const LEFT = "You have left the table. Your camera and microphone are off.";

const camera = new Camera();
let view = { stage: "unknown" };
let lostSince = null;
let hasLeft = false;
let wakeLock = null;

// A wish to leave is kept until the host has heard it, even over a reload.
const leaving = () => kept.leaving === key;

function refresh() {
  const seated = view.stage === "seated" && !leaving();
  const givenUp = lostSince !== null && performance.now() - lostSince > GIVE_UP_MS;
  // A locked phone may be in a pocket, so nothing is sent from it.
  if (!seated || document.hidden || givenUp) camera.stop();
  else if (lostSince === null) camera.keepUp(view).then(draw);
  stayAwake(seated && !document.hidden);
  draw();
}

function draw() {
  if (leaving()) show({ stage: "unknown" }, camera, LEFT);
  else if (lostSince !== null) show({ ...view, pickup: {}, prompt: null }, camera, LOST);
  else show(view, camera, hasLeft && view.stage === "new" ? LEFT : null);
}

async function stayAwake(wanted) {
  if (!wanted) return wakeLock?.release();
  if (wakeLock && !wakeLock.released) return;
  wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
  $("awake").hidden = Boolean(wakeLock);
}

// Views may overtake each other.
function take(next) {
  if (!(next.version < view.version)) view = next;
}

async function follow() {
  while (view.stage !== "ended") {
    try {
      if (leaving()) {
        take(await ask("DELETE", "seat"));
        delete kept.leaving;
      } else {
        const query = { after: lostSince === null ? view.version : "" };
        take(await ask("GET", "view", { query, patienceMs: VIEW_PATIENCE_MS }));
      }
      lostSince = null;
    } catch (error) {
      if (error instanceof Refusal && error.status === 403) {
        // The host has started another meeting, which has another link.
        view = { ...view, stage: "ended", prompt: null };
        lostSince = null;
      } else {
        lostSince ??= performance.now();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    refresh();
  }
}

$("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  $("join").disabled = true;
  try {
    const body = { name: $("name").value, consent: $("consent").checked };
    take(await ask("POST", "seat", { body }));
    $("consent").checked = false;
    say("refusal", null);
  } catch (error) {
    say("refusal", error instanceof Refusal ? error.message : "The host does not answer.");
  }
  $("join").disabled = false;
  refresh();
});

$("leave").addEventListener("click", () => {
  kept.leaving = key;
  hasLeft = true;
  refresh();
});

$("retry").addEventListener("click", () => {
  camera.stop();
  refresh();
});

document.addEventListener("visibilitychange", refresh);
follow();
