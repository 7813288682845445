// Everything that can be done at the desk, by its button or by its key.

import { $, element } from "../../widgets/dom.js";
import { complain, say } from "../notices.js";
import { correctDialog } from "./correct.js";
import { deliverDialog, retakeDialog } from "./dialogs.js";
import { pronounceDialog } from "./pronounce.js";
import { around } from "./proof.js";
import { sentenceAt } from "./sentences.js";

const KEY_NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", " ": "Space", Escape: "Esc", R: "⇧R", A: "⇧A" };
const TYPED_IN = "#desk [type=search]";

// `onLine` needs the line in hand. `decides` waits its turn, and is not repeated by a held key.
// `mends` goes back to a line that has just ended. `opens` a dialog that is typed into. `atOnce` waits for nothing.
const ANYWHERE = {
  pronounce: { keys: ["p"], help: "Respell a word, in all its places", onLine: true, mends: true, opens: true, run: pronounceDialog },
  correct: { keys: ["e"], help: "Correct the text, speaker or direction", onLine: true, mends: true, opens: true, run: correctDialog },
  undo: { keys: ["u"], help: "Undo (also Ctrl+Z)", decides: true, run: (desk) => desk.decisions.undo() },
  slower: { keys: ["-"], help: "Play slower", run: (desk) => desk.playback.changeSpeed(-1) },
  faster: { keys: ["+", "="], help: "Play faster", run: (desk) => desk.playback.changeSpeed(1) },
  back: { keys: ["Escape"], help: "Back to the lines", run: (desk) => desk.screens.close() },
  deliver: { keys: ["d"], help: "Download", run: deliverDialog },
  keys: { keys: ["?"], help: "These keys", run: showKeys },
};

const ON_LINES = {
  proof: { keys: ["n"], help: "Proof the doubtful places", run: (desk) => desk.screens.open("doubts") },
  previous: { keys: ["ArrowUp", "k"], help: "Previous line", run: (desk) => desk.move(-1) },
  next: { keys: ["ArrowDown", "j"], help: "Next line", run: (desk) => desk.move(1) },
  first: { keys: ["Home"], help: "First line", run: (desk) => desk.move(-Infinity) },
  last: { keys: ["End"], help: "Last line", run: (desk) => desk.move(Infinity) },
  play: { keys: [" "], help: "Play through from here, or pause", onLine: true, run: (desk) => desk.playback.toggle() },
  again: { keys: ["Enter"], help: "Play just this take", onLine: true, run: (desk) => desk.playback.play(desk.panel.take) },
  wrong: { keys: ["w"], help: "Play the next wrong word", onLine: true, mends: true, run: playNextWrong },
  earlier: { keys: ["ArrowLeft"], help: "Play the previous take", onLine: true, run: (desk) => playNeighbour(desk, -1) },
  later: { keys: ["ArrowRight"], help: "Play the next take", onLine: true, run: (desk) => playNeighbour(desk, 1) },
  choose: { keys: ["c"], help: "Choose the take in hand", onLine: true, decides: true, mends: true, run: (desk) => desk.decisions.choose(desk.panel.take) },
  approve: { keys: ["a"], help: "Approve it, and go to the next line", onLine: true, decides: true, run: (desk, ended) => desk.decisions.approve(ended) },
  unapprove: { keys: ["A"], help: "Withdraw the approval", onLine: true, decides: true, mends: true, run: (desk) => desk.decisions.unapprove() },
  retake: { keys: ["r"], help: "Retake the line", onLine: true, decides: true, mends: true, run: (desk) => desk.decisions.retake() },
  sentence: { keys: ["s"], help: "Retake the sentence that you clicked, or heard last", onLine: true, decides: true, mends: true, run: retakeSentence },
  redirect: { keys: ["R"], help: "Retake with another direction, voice or method", onLine: true, mends: true, opens: true, run: (desk) => retakeDialog(desk) },
  search: { keys: ["/"], help: "Search", atOnce: true, run: () => $("#filters").search.select() },
  ...ANYWHERE,
};

const ON_DOUBTS = {
  approve: { keys: ["a"], help: "Accept the place, and hear the next", onLine: true, decides: true, run: (desk) => desk.decisions.accept() },
  everywhere: { keys: ["A"], help: "Accept the word in all its places", onLine: true, decides: true, run: (desk) => desk.decisions.acceptWord() },
  retake: { keys: ["r", "s"], help: "Retake the sentence", onLine: true, decides: true, run: (desk) => desk.decisions.retake({ sentence: desk.proof.place.sentence }) },
  redirect: { keys: ["R"], help: "Retake it with another direction, voice or method", onLine: true, opens: true, run: (desk) => retakeDialog(desk, desk.proof.place.sentence) },
  play: { keys: [" ", "Enter"], help: "Play the sentence again, or stop", onLine: true, run: ({ playback, proof }) => (playback.isPlaying ? playback.stop() : proof.play()) },
  wrong: { keys: ["w"], help: "Play just the place", onLine: true, run: ({ proof }) => proof.play(around(proof.place)) },
  next: { keys: ["ArrowDown", "j", "n"], help: "Leave it for later", run: (desk) => desk.proof.move(1) },
  previous: { keys: ["ArrowUp", "k"], help: "Previous place", run: (desk) => desk.proof.move(-1) },
  first: { keys: ["Home"], help: "Worst place", run: (desk) => desk.proof.move(-Infinity) },
  ...ANYWHERE,
};

const commandsOf = (desk) => (desk.proof.isOn ? ON_DOUBTS : ON_LINES);

function playNextWrong({ panel }) {
  const { take: { wrong }, spot } = panel;
  const next = wrong.find(({ start }) => !spot || start > spot.start) ?? wrong[0];
  return next ? panel.playWrong(next) : say("This take has no wrong words.");
}

function playNeighbour({ panel, playback }, step) {
  const takes = panel.detail.takes.filter(({ take }) => take);
  return playback.play(takes.at((takes.indexOf(panel.take) + step) % takes.length) ?? panel.take);
}

/** For a line that has `ended`, that is its last. */
function retakeSentence({ panel, decisions }, ended) {
  return decisions.retake({ sentence: sentenceAt(panel.shipping, ended ? Infinity : panel.offset) });
}

function showKeys(desk) {
  const name = (key) => KEY_NAMES[key] ?? key.replace(/^.$/, (letter) => letter.toUpperCase());
  $("#keys dl").replaceChildren(...Object.values(commandsOf(desk)).flatMap(({ keys, help }) => [
    element("dt", {}, ...keys.flatMap((key) => [" ", element("kbd", {}, name(key))])),
    element("dd", {}, help),
  ]));
  $("#keys").showModal();
}

/** A control that was reached by Tab keeps its own keys. One that was clicked has had its use. */
function belongsToControl({ key, target }, wasClicked) {
  if (target.matches(TYPED_IN)) return true;
  if (wasClicked) return false;
  if (target.matches("#speed")) return /^(Arrow|Home|End|Enter| )/.test(key);
  return target.matches("select") || ([" ", "Enter"].includes(key) && target.matches("button, a, summary, input"));
}

function commandFor(event, commands) {
  if (event.ctrlKey || event.metaKey || event.altKey) return event.key === "z" && !event.altKey ? commands.undo : null;
  // Caps Lock must not turn A into Shift+A.
  const key = /^[a-z]$/i.test(event.key) ? event.key[event.shiftKey ? "toUpperCase" : "toLowerCase"]() : event.key;
  const command = Object.values(commands).find(({ keys }) => keys.includes(key));
  return event.repeat && command?.decides ? null : command;
}

export function listenForCommands(desk) {
  let decided = Promise.resolve();
  let wasClicked = false;
  let typedAhead = null; // while a dialog is about to open, what is typed belongs in it

  /** Keys can come faster than the server answers, and each must meet the line that it was meant for. */
  function run(command) {
    let ended = desk.playback.justEnded;
    if (command.opens) typedAhead = "";
    const done = (command.atOnce ? Promise.resolve() : decided).then(async () => {
      ended ??= desk.playback.justEnded; // the line may have ended while the key was waiting
      if (ended && command.mends) {
        desk.playback.stop();
        await desk.script.reveal(ended.detail.line.id);
      }
      if (command.onLine) await desk.selecting;
      if (command.onLine && !(desk.hasLine && (!desk.proof.isOn || desk.proof.place))) return;
      const running = command.run(desk, ended);
      if (command.opens && typedAhead) document.execCommand("insertText", false, typedAhead);
      if (command.opens) typedAhead = null;
      await running;
    }).catch(complain);
    if (command.decides) decided = done;
    if (command.opens) done.then(() => (typedAhead = null)); // if it never ran
  }

  addEventListener("pointerdown", () => (wasClicked = true));
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") wasClicked = false;
    if (event.defaultPrevented || $("dialog[open]") || belongsToControl(event, wasClicked)) return;
    if (typedAhead !== null && !event.ctrlKey && !event.metaKey) {
      if ([...event.key].length === 1 && !event.repeat) typedAhead += event.key;
      return event.preventDefault();
    }
    const command = commandFor(event, commandsOf(desk));
    if (!command) return;
    event.preventDefault();
    if (wasClicked) desk.screens.focus();
    run(command);
  });
  $("#desk").addEventListener("click", ({ target, detail: clicks }) => {
    const button = target.closest("button");
    // After a click with the mouse, Space should play, and not press the same thing again.
    if (clicks && target.closest("button:not(.candidate), .wrong")) desk.screens.focus();
    const command = commandsOf(desk)[button?.dataset.command];
    if (command && !(command.decides && clicks > 1)) run(command);
  }, { capture: true });
}
