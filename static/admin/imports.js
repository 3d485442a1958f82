// Follows an import's job, and shows its result once it has finished.
const bar = document.getElementById("import-progress");

async function follow() {
  try {
    const response = await fetch(bar.dataset.url);
    const job = response.ok && !response.redirected ? await response.json() : { busy: response.status >= 500 };
    if (!job.busy) return location.reload();
    bar.value = job.progress ?? bar.value;
  } catch {
    // The server is restarting; the job outlives it.
  }
  setTimeout(follow, 600);
}

follow();
