// The two things that a server cannot do: know the reader's time zone, and ask before a click.

for (const element of document.querySelectorAll("[data-local-time]")) {
  const format = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });
  const zone = format.resolvedOptions().timeZone;
  if (zone !== "UTC") {
    const time = format.format(new Date(element.dataset.localTime));
    element.textContent = `${time} ${zone.replaceAll("_", " ")}`;
  }
}

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
