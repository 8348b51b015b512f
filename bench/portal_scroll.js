// Scrolls to the end of the open conversation, a step in each frame, and returns each frame's length.
(async (step) => {
  const frames = [], nextFrame = () => new Promise(requestAnimationFrame);
  let stalls = 0;
  for (let last = await nextFrame(); ;) {
    const before = scrollY;
    scrollBy(0, step);
    if (scrollY === before && !document.querySelector("[data-part=after]")) break;
    if (scrollY === before) stalls++;
    const now = await nextFrame();
    frames.push((now - last) / 1000);
    last = now;
  }
  return { frames, stalls, messages: document.querySelectorAll("[data-turn]").length };
})
