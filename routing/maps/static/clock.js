// Play, pause and scrub: the step that one panel shows, or all of them.
"use strict";

// Playing takes this long for each digit of the step count: 4.2 s for 1,000, and 7 s for 100,000.
const PLAY_MS_PER_DIGIT = 1400;
const MIN_PLAY_MS = 4000;

class Clock {
  #frame = 0;
  #formatStep = String;

  constructor(onStep) {
    this.onStep = onStep;
    this.button = Object.assign(element("button", "play"), { type: "button" });
    this.slider = Object.assign(element("input"), { type: "range", min: 0, ariaLabel: "Step" });
    this.reading = element("span", "reading");
    this.root = element("div", "clock", this.button, this.slider, this.reading);
    this.button.addEventListener("click", () => (this.#frame ? this.pause() : this.play()));
    this.slider.addEventListener("input", () => this.stopAt(this.step));
    this.reset(0, String);
  }

  get step() {
    return this.slider.valueAsNumber;
  }

  /** Stop at the end of a new run of steps. */
  reset(stepCount, formatStep) {
    this.pause();
    this.stepCount = this.slider.max = stepCount;
    this.#formatStep = formatStep;
    this.root.hidden = !stepCount;
    this.slider.value = stepCount;
  }

  stopAt(step) {
    this.pause();
    this.#show(step);
  }

  finish() {
    this.stopAt(this.stepCount);
  }

  play() {
    this.pause();
    if (!this.stepCount) return;
    // A search fills an area, so its front moves evenly if steps grow with the square of the time.
    // That also leaves time to watch a small search beside a large one.
    const played = this.step < this.stepCount ? Math.sqrt(this.step / this.stepCount) : 0;
    const playMs = Math.max(MIN_PLAY_MS, PLAY_MS_PER_DIGIT * Math.log10(this.stepCount + 1));
    const startMs = performance.now() - played * playMs;
    const tick = () => {
      const share = (performance.now() - startMs) / playMs;
      if (share >= 1) return this.finish();
      this.#show(Math.round(share ** 2 * this.stepCount));
      this.#frame = requestAnimationFrame(tick);
    };
    this.button.ariaLabel = "Pause";
    tick();
  }

  pause() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    this.button.ariaLabel = "Play";
  }

  #show(step) {
    this.slider.value = step;
    this.slider.ariaValueText = this.reading.textContent = this.#formatStep(step);
    this.onStep(step);
  }
}
