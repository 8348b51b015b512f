// The import page's drop zone.
import { complain } from "./forms.js";
import { all, make, on, onContent, swap, unreachable } from "./page.js";

const failed = "The upload failed. A folder must be zipped first; otherwise, check that Mycelium is still running.";

/**
 * @param {HTMLFormElement} form
 * @param {FileList | null | undefined} files
 */
function upload(form, files) {
  if (!files?.length || form.ariaBusy) return;
  const body = new FormData(form);
  body.delete("file");
  for (const file of files) body.append("file", file);
  const bar = /** @type {HTMLProgressElement} */ (all("progress", form)[0]);
  form.ariaBusy = "true";
  bar.hidden = false;

  const request = new XMLHttpRequest(); // fetch cannot say how far an upload is
  request.open("POST", form.action);
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / (total || 1));
  request.onloadend = () => {
    form.ariaBusy = null;
    bar.hidden = true;
    /** @type {HTMLInputElement} */ (all("[type=file]", form)[0]).value = "";
    if (request.status !== 200) return complain(form, request.response?.error ?? failed);
    history.replaceState(null, "", "/import");
    swap("[data-region=import]", "/import").catch(() => complain(form, unreachable));
  };
  request.send(body);
}

onContent((root) => {
  all("[data-zones]", root)[0]?.append(...Intl.supportedValuesOf("timeZone").map((value) => make("option", { value })));
});

on("submit", "[data-upload]", (_, event) => event.preventDefault());
on("change", "[data-upload] [type=file]", (input) => upload(input.form, input.files));

// A drop beside the zone counts too, or the browser would leave to show the file.
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  on(type, "html:has([data-upload])", (_, event) => {
    event.preventDefault();
    all("[data-upload] .drop")[0].classList.toggle("over", type === "dragover");
    if (type === "drop") upload(/** @type {HTMLFormElement} */ (all("[data-upload]")[0]), event.dataTransfer?.files);
  });
}
