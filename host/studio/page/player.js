// One save of a film, shown at any frame as an export would show it.
//
// A film's state can only be played forwards. Going back shows at once what seeking back gives. A new load then plays up
// to that frame unseen, and takes the old one's place.
import { coalesced } from "./api.js";
import { outlineOf, pickedOf } from "./facts.js";
import { FilmFrame } from "./film-frame.js";

/** How long the playhead must rest before a new load follows it. */
const REST_MS = 120;
/** In seconds. A load that is so near a running playhead can take over. */
const NEAR = 0.5;
/** Each may learn one more thing that it should have known from its start. */
const MAX_LOADS = 4;

export class Player {
  /** @type {(isSilent: boolean) => void} Told when the film stops answering, and when it answers again. */
  onSilence = () => {};
  #url;
  #shown;
  /** @type {Set<FilmFrame>} */
  #open = new Set();
  /** @type {Promise<FilmFrame | null> | null} The load that is to take over. Null if the files are no longer this save's. */
  #spare = null;
  #isSpareReady = false;
  /** @type {Moment} */
  #moment = { frame: 0 };

  /** @param {Description} film @param {string} url */
  constructor(film, url) {
    /** The save that this shows. */
    this.film = film;
    this.#url = url;
    this.#shown = this.#newFrame();
  }

  /** @returns {HTMLIFrameElement} The one that takes its place gets its class and its style. */
  get element() {
    return this.#shown.element;
  }

  /** @returns {string[]} What went wrong in the film so far. */
  get problems() {
    return this.#shown.problems;
  }

  /** @returns {boolean} */
  get mayHaveSound() {
    return this.#shown.mayHaveSound;
  }

  /** @returns {boolean} */
  get hasBlur() {
    return this.#shown.hasBlur;
  }

  /** @returns {number} */
  get fps() {
    return this.#shown.fps;
  }

  /** @returns {number} 0 unless the film has loaded. */
  get frames() {
    return this.#shown.frames;
  }

  /** @returns {number} In seconds. */
  get duration() {
    return this.frames / this.fps;
  }

  /** @returns {FilmFrame} */
  #newFrame() {
    const made = new FilmFrame(this.film);
    made.onSilence = (isSilent) => made === this.#shown && this.onSilence(isSilent);
    this.#open.add(made);
    return made;
  }

  /** @param {FilmFrame} old */
  #drop(old) {
    old.close();
    this.#open.delete(old);
  }

  /** @param {FilmFrame} next */
  #swap(next) {
    next.element.className = this.element.className;
    next.element.style.cssText = this.element.style.cssText;
    Object.assign(next.element.dataset, { save: this.element.dataset.save });
    this.#drop(this.#shown);
    this.#shown = next;
  }

  /** @param {HTMLElement} parent */
  async load(parent) {
    this.element.dataset.save = crypto.randomUUID();
    await this.#shown.load(parent, this.#url, "");
    for (let loads = 1; !this.#shown.isExact && !this.#shown.isClosed && loads < MAX_LOADS; loads++) {
      const { lessons } = this.#shown;
      this.#swap(this.#newFrame());
      await this.#shown.load(parent, this.#url, lessons);
    }
  }

  /** @returns {Promise<FilmFrame | null>} */
  async #loadSpare() {
    const parent = this.element.parentElement;
    if (!parent) return null;
    const spare = this.#newFrame();
    spare.element.style.cssText = this.element.style.cssText;
    await spare.load(parent, this.#url, this.#shown.lessons);
    if (spare.frames !== this.frames || !spare.isExact) return (this.#drop(spare), null);
    await spare.show({ frame: 0 });
    this.#isSpareReady = true;
    return spare;
  }

  /** Brings the spare load to the playhead, and shows it if the playhead is still there. */
  async #catchUp() {
    const spare = await (this.#spare ??= this.#loadSpare());
    if (!spare) return;
    const { frame } = this.#moment;
    if (frame >= spare.frame) await Promise.all([spare.show({ frame }), spare.ask("paint")]);
    if (spare.isClosed) return;
    const ahead = this.#moment.frame - spare.frame;
    if (ahead > (this.#moment.playing ? NEAR * this.fps : 0)) return;
    [this.#spare, this.#isSpareReady] = [null, false];
    if (ahead < 0) this.#drop(spare);
    else this.#swap(spare);
    if (!this.#shown.isExact) this.#mend();
  }

  #mend = coalesced(async () => {
    const moment = this.#moment;
    if (!moment.playing) await new Promise((resolve) => setTimeout(resolve, REST_MS));
    if (moment === this.#moment && !this.#shown.isExact) await this.#catchUp();
  });

  /** Resolves once the film has moved. @param {Moment} moment */
  async show(moment) {
    const isLooping = moment.playing && moment.frame < Math.min(this.#shown.frame, NEAR * this.fps);
    const isReady = this.#isSpareReady && this.#shown.isExact;
    this.#moment = moment;
    if (isLooping && isReady) await this.#catchUp();
    const goesBack = moment.frame < this.#shown.frame;
    if (goesBack || moment.playing) this.#spare ??= this.#loadSpare();
    await this.#shown.show(moment);
    if (!this.#shown.isExact) this.#mend();
  }

  /** Resolves once the browser has drawn the frame. */
  painted() {
    return this.#shown.ask("paint");
  }

  /** @param {string} type @param {object} [fields] @returns {Promise<any>} From whichever load shows by then. */
  async #ask(type, fields) {
    const asked = this.#shown;
    const answer = await asked.ask(type, fields);
    return asked === this.#shown ? answer : this.#ask(type, fields);
  }

  async outline() {
    return outlineOf(await this.#ask("outline"));
  }

  /** @param {{ x: number, y: number }} point @param {boolean} [isBrief] Whether its box and name are enough. */
  async pick(point, isBrief = false) {
    return pickedOf(await this.#ask("pick", { ...point, isBrief }));
  }

  /** @param {{ selector: string, region?: string | null }} picked @param {boolean} [isBrief] */
  async find({ selector, region }, isBrief = false) {
    return pickedOf(await this.#ask("find", { selector, region, isBrief }));
  }

  close() {
    for (const one of this.#open) this.#drop(one);
  }
}
