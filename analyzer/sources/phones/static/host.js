// Requests to the host. The token tells the host which seat is this browser's.

export class Refusal extends Error {
  constructor(words, status) {
    super(words);
    this.status = status;
  }
}

// A browser that blocks storage still works, until the page is reloaded.
export const kept = (() => {
  try {
    localStorage.token ??= crypto.randomUUID();
    return localStorage;
  } catch {
    return { token: crypto.randomUUID() };
  }
})();

export const key = new URLSearchParams(location.search).get("key");

// Throws a Refusal if the host says no, and another error if it does not answer.
export async function ask(method, path, { body, query, patienceMs = 30_000 } = {}) {
  const response = await fetch(`/join/${path}?${new URLSearchParams({ key, ...query })}`, {
    method,
    headers: { "X-Seat": kept.token, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    cache: "no-store",
    signal: AbortSignal.timeout(patienceMs),
  });
  if (!response.ok) throw new Refusal(await response.text(), response.status);
  return response.json();
}
