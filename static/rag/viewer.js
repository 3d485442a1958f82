// Bring the cited passage into view. The picture must have loaded, since it gives the marks their places.
window.addEventListener("load", () => {
  const text = document.querySelector(".viewer-text");
  const inText = text.querySelector("mark");
  const onPage = document.querySelector(".viewer-page rect");
  if (inText) text.scrollTop = inText.getBoundingClientRect().top - text.getBoundingClientRect().top - 60;
  const target = onPage ?? inText;
  if (target && target.getBoundingClientRect().bottom > 0.8 * window.innerHeight) target.scrollIntoView({ block: "center" });
});
