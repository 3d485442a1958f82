// Follows one turn's events. The server replays them from the first, so a reload or a second tab misses none.

const SILENCE = 5000;

/** Show the turn's steps and text as they come. `check` looks at the saved turn; the result stops following. */
export function follow(turn, check) {
  const [steps, text] = [turn.querySelector(".steps"), turn.querySelector(".streaming")];
  let [source, lastSeen, heardAt] = [null, 0, Date.now()];

  // Events can come twice, or after a gap. Each is shown once and in order.
  const once = (show) => (event) => {
    const id = Number(event.lastEventId.split(":")[1]);
    if (id > lastSeen + 1) return connect();
    if (id <= lastSeen) return;
    [lastSeen, heardAt] = [id, Date.now()];
    show(JSON.parse(event.data));
  };

  function connect() {
    source?.close();
    source = new EventSource(turn.dataset.stream);
    source.addEventListener(
      "step",
      once((step) => (steps.appendChild(document.createElement("li")).textContent = step)),
    );
    source.addEventListener(
      "text",
      once((piece) => text.append(piece)),
    );
    source.addEventListener(
      "restart",
      once(() => text.replaceChildren()),
    );
    for (const name of ["end", "stream-reset", "stream-error", "error"]) source.addEventListener(name, check);
  }

  // A process that dies sends nothing at all, and a proxy's error page ends an EventSource for good.
  const watch = setInterval(() => {
    if (source.readyState === EventSource.CLOSED) connect();
    if (Date.now() - heardAt > SILENCE) check();
  }, SILENCE / 2);

  connect();
  return () => {
    source.close();
    clearInterval(watch);
  };
}
