// Passes a launch on to the tool, and keeps the parts of a page that are marked data-live current.

const PAUSE = 1500; // milliseconds

async function refresh() {
  const stopped = document.getElementById("stopped");
  try {
    const answer = await fetch(location.href);
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const now = fresh.getElementById(part.id);
      if (now && now.innerHTML !== part.innerHTML) part.replaceChildren(...now.childNodes);
    }
    stopped.hidden = true;
  } catch {
    stopped.hidden = false;
  }
}

async function watch() {
  if (!document.hidden) await refresh();
  setTimeout(watch, PAUSE);
}

document.getElementById("launch")?.submit();
if (document.querySelector("[data-live]")) setTimeout(watch, PAUSE / 3);
