// Requests to the server, with the failures that a page must tell apart.

/** `kind` is "offline", "expired", "refused" (the message is the server's) or "failed". */
export class Failure extends Error {
  constructor(kind, message = "") {
    super(message);
    this.kind = kind;
  }
}

/** GET the address, or POST the fields to it. */
export async function request(url, fields) {
  // The cookie, since a sign-in in another tab changes the token that this page was rendered with.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
  const headers = { "X-Requested-With": "fetch", "X-CSRFToken": token };
  const options = fields ? { method: "POST", body: new URLSearchParams(fields) } : {};
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(30_000), ...options }).catch(() => null);
  if (!response) throw new Failure("offline");
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  // A 403 with no reason is for the CSRF token.
  if (response.status === 401 || (response.status === 403 && !detail)) throw new Failure("expired");
  throw detail ? new Failure("refused", detail) : new Failure("failed");
}

/** Call `action` once its triggers have paused. */
export function afterPause(milliseconds, action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}
