// Show fresh progress, unless someone is ticking rows or typing.
setInterval(() => {
  const busy = document.querySelector(".action-select:checked, input:focus, select:focus");
  if (!busy && !document.hidden) location.reload();
}, 3000);
