// The pages work without this. It shows local times, and makes Reload and Back work: a page that
// was posted to keeps its key in its own history entry, which no address and no other site shows.

const go = document.getElementById("go");

if (go) {
  const address = go.getAttribute("action");
  history.replaceState({ key: go.elements.key.value, address }, "", address + location.hash);
} else if (history.state?.key) {
  const form = Object.assign(document.createElement("form"), {
    method: "post",
    action: history.state.address + location.hash,
  });
  const key = { type: "hidden", name: "key", value: history.state.key };
  form.append(Object.assign(document.createElement("input"), key));
  document.body.replaceChildren(form);
  form.submit(); // before the page has loaded, so this replaces its entry
}

const local = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
for (const time of document.querySelectorAll("time[data-seconds]")) {
  time.title = time.textContent;
  time.textContent = local.format(1000 * time.dataset.seconds);
}
