// Opens the camera and the microphone, and keeps a call to the host going.

import { ask } from "./host.js";

// Levels are compared between phones, so the sound must stay as the microphone heard it.
const SOUND = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const BITS_A_FRAME = 40_000;
const REDIAL_MS = 4_000; // when the call is down
const STALLED_MS = 15_000; // when it seems up, and yet the host gets nothing
const CAUSES = {
  NotAllowedError: "was refused. Allow it in the browser's settings for this site",
  NotFoundError: "was not found",
  NotReadableError: "is in use by another app. Close that app",
};

export class Camera {
  stream = null;
  trouble = null; // why the camera or the microphone is not open
  replaced = false; // another tab has called from this seat since
  #call = null;
  #number = Infinity;
  #busy = false;
  #stops = 0;
  #goodAt = -Infinity;

  has(kind) {
    return Boolean(this.stream?.getTracks().some((track) => track.kind === kind));
  }

  // Call it with each view. It mends whatever is broken.
  async keepUp(view) {
    if (this.#busy) return;
    if (view.call > this.#number) {
      this.stop();
      this.replaced = true;
    }
    if (this.stream?.getTracks().some((track) => track.readyState === "ended")) this.stop();
    if (this.replaced) return;
    this.#busy = true;
    try {
      if (!this.stream && !this.trouble) await this.#open(view);
      if (this.stream && this.#stalled(view.pickup)) await this.#dial(view);
    } catch (error) {
      console.warn("The call failed, and will be tried again.", error);
    } finally {
      this.#busy = false;
    }
  }

  stop() {
    this.#stops += 1;
    this.#call?.close();
    release(this.stream);
    this.stream = this.#call = this.trouble = null;
    this.replaced = false;
    this.#number = Infinity;
  }

  #stalled(pickup) {
    if (this.has("video") ? pickup.pictures : pickup.sound) this.#goodAt = performance.now();
    const patienceMs = this.#call?.connectionState === "connected" ? STALLED_MS : REDIAL_MS;
    return !this.#call || performance.now() - this.#goodAt > patienceMs;
  }

  async #open({ fps, long_side_pixels: width }) {
    const stops = this.#stops;
    const video = { facingMode: "user", width, height: (width * 3) / 4, frameRate: fps };
    let stream = null;
    let failure = null;
    for (const wanted of [{ video, audio: SOUND }, { video }, { audio: SOUND }]) {
      try {
        stream = await navigator.mediaDevices.getUserMedia(wanted);
        break;
      } catch (error) {
        failure = error;
      }
    }
    if (stops !== this.#stops) return release(stream); // the player left while the browser asked
    this.stream = stream;
    if (failure) {
      const [device, effect] = this.has("video")
        ? ["microphone", "Your speech is judged from your lips."]
        : ["camera", "You keep your seat and can play, but nobody can tell where you look."];
      this.trouble = `The ${device} ${CAUSES[failure.name] ?? "could not be opened"}. ${effect}`;
    }
  }

  async #dial({ fps, long_side_pixels }) {
    this.#call?.close();
    this.#number = Infinity;
    const call = new RTCPeerConnection({ iceServers: [], bundlePolicy: "max-bundle" });
    this.#call = call;
    try {
      for (const track of this.stream.getTracks()) {
        const { width, height } = track.getSettings();
        const picture = {
          maxFramerate: fps,
          maxBitrate: BITS_A_FRAME * fps,
          scaleResolutionDownBy: Math.max(Math.max(width, height) / long_side_pixels || 1, 1),
        };
        const sendEncodings = track.kind === "video" ? [picture] : [];
        call.addTransceiver(track, { direction: "sendonly", sendEncodings });
      }
      // The host learns our address when we reach it, so the offer need not wait for any.
      await call.setLocalDescription(await call.createOffer());
      const answer = await ask("POST", "call", { body: { sdp: call.localDescription.sdp } });
      await call.setRemoteDescription({ type: "answer", sdp: answer.sdp });
      this.#number = answer.number;
      // On a weak link, fewer frames of a sharp face tell more than many of a small one.
      const sender = call.getSenders().find(({ track }) => track.kind === "video");
      const sharp = { degradationPreference: "maintain-resolution" };
      await sender?.setParameters({ ...sender.getParameters(), ...sharp });
    } finally {
      this.#goodAt = performance.now();
    }
  }
}

function release(stream) {
  for (const track of stream?.getTracks() ?? []) track.stop();
}
