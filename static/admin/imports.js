// Follows an import's job, and shows its result once it has finished.
async function follow(bar) {
  try {
    const response = await fetch(bar.dataset.url);
    const job = response.ok && !response.redirected ? await response.json() : { busy: response.status >= 500 };
    if (!job.busy) return location.reload();
    bar.value = job.progress ?? bar.value;
  } catch {
    // The server is restarting; the job outlives it.
  }
  setTimeout(follow, 600, bar);
}

document.querySelectorAll("#import-progress").forEach(follow);

// Another sheet has other columns.
document.querySelector("select[name=sheet]")?.addEventListener("change", ({ target }) => {
  target.form.requestSubmit(target.form.elements.reread);
});
