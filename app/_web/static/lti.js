// The LTI pages: the platform's storage, the answer to Deep Linking, and the end of registration.
const PATIENCE = 2500; // ms for the platform to answer
const platform = window.parent === window ? window.opener : window.parent;
const byId = (id) => document.getElementById(id);

// Ask the platform's storage. Only a frame of its own origin gets the question or may answer.
function ask({ frame, origin, key }, subject, value) {
  return new Promise((resolve, reject) => {
    const id = `${subject}-${key}`;
    const target = frame === "_parent" ? platform : platform.frames[frame];
    const send = () => target.postMessage({ subject, message_id: id, key, value }, origin);
    addEventListener("message", ({ data, origin: from }) => {
      if (from !== origin || data?.message_id !== id) return;
      if (data.subject === `${subject}.response`) (data.error ? reject : resolve)(data.value);
    });
    send();
    setTimeout(send, PATIENCE / 3); // its frame may still have been loading
    setTimeout(reject, PATIENCE);
  });
}

if (byId("put")) {
  const storage = byId("put").dataset;
  ask(storage, "lti.put_data", storage.secret).then(
    () => location.replace(storage.next),
    () => (byId("fallback").hidden = false),
  );
}

if (byId("get")) {
  const form = byId("get");
  const secret = await ask(form.dataset, "lti.get_data").catch(() => null);
  form.elements.secret.value = secret || "none"; // the server then says what to do
  form.submit();
}

byId("return")?.submit();

if (byId("close")) {
  const close = () => platform?.postMessage({ subject: "org.imsglobal.lti.close" }, "*");
  byId("close").addEventListener("click", close);
}
