// What the desk shows: the list, one line (on a phone), or the doubts. Back returns to the list.

import { $ } from "../../widgets/dom.js";
import { complain } from "../notices.js";

const NARROW = matchMedia("(max-width: 48rem)"); // as in desk.css

export class Screens {
  current; // "line", "doubts", or empty for the list

  constructor(desk, screen = "") {
    this.desk = desk;
    this.#set(screen);
    addEventListener("popstate", () => this.#show(new URLSearchParams(location.search).get("show") ?? "").catch(complain));
  }

  openLine() {
    if (NARROW.matches) this.open("line").catch(complain);
  }

  async open(screen) {
    if (!this.current) history.pushState("above the list", "");
    await this.#show(screen);
  }

  async close() {
    if (!this.current) return;
    if (history.state) history.back();
    else await this.#show("");
  }

  /** Put the focus where every key is the desk's. */
  focus() {
    const isOnList = !this.current || (this.current === "line" && !NARROW.matches);
    $(isOnList && this.desk.script.ids.length ? "#list" : "#pane").focus({ preventScroll: true });
  }

  async #show(screen) {
    const { desk } = this;
    const wasProofing = desk.proof.isOn;
    $("dialog[open]")?.close();
    this.#set(screen);
    this.focus();
    desk.remember();
    if (desk.proof.isOn === wasProofing) return;
    desk.playback.stop();
    if (desk.proof.isOn) return desk.proof.resume();
    desk.panel.draw();
    return desk.script.reveal(desk.lineId);
  }

  #set(screen) {
    this.current = $("#desk").dataset.screen = ["line", "doubts"].includes(screen) ? screen : "";
  }
}
