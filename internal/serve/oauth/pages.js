// A second click would spend a sign-in that the first has used, or fall on the next page's button.
let sent = -Infinity;
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof HTMLButtonElement) event.preventDefault();
});
addEventListener("submit", (event) => {
  if (event.timeStamp - sent < 10_000) event.preventDefault();
  else sent = event.timeStamp;
});
addEventListener("pageshow", () => (sent = -Infinity));
