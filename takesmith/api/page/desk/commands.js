// Everything that can be done at the desk, by its button or by its key.

import { $, element } from "../../widgets/dom.js";
import { complain, say } from "../notices.js";
import { deliverDialog, pronounceDialog, retakeDialog } from "./dialogs.js";

const KEY_NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", " ": "Space", R: "⇧R" };

// `onLine` needs the line in hand. `decides` waits its turn, and is not repeated by a held key.
const COMMANDS = {
  previous: { keys: ["ArrowUp", "k"], help: "Previous line", run: (desk) => desk.move(-1) },
  next: { keys: ["ArrowDown", "j"], help: "Next line", run: (desk) => desk.move(1) },
  first: { keys: ["Home"], help: "First line", run: (desk) => desk.move(-Infinity) },
  last: { keys: ["End"], help: "Last line", run: (desk) => desk.move(Infinity) },
  play: { keys: [" "], help: "Play through from here, or pause", onLine: true, run: (desk) => desk.playback.toggle() },
  again: { keys: ["Enter"], help: "Play just this take", onLine: true, run: (desk) => desk.playback.play(desk.panel.take) },
  wrong: { keys: ["w"], help: "Play the next wrong word", onLine: true, run: playNextWrong },
  earlier: { keys: ["ArrowLeft"], help: "Play the previous take", onLine: true, run: (desk) => playNeighbour(desk, -1) },
  later: { keys: ["ArrowRight"], help: "Play the next take", onLine: true, run: (desk) => playNeighbour(desk, 1) },
  choose: { keys: ["c"], help: "Choose the take in hand", onLine: true, decides: true, run: (desk) => desk.decisions.choose(desk.panel.take) },
  approve: { keys: ["a"], help: "Approve it, and go to the next line", onLine: true, decides: true, run: (desk) => desk.decisions.approve() },
  retake: { keys: ["r"], help: "Retake", onLine: true, decides: true, run: (desk) => desk.decisions.retake() },
  redirect: { keys: ["R"], help: "Retake with another direction, voice or method", onLine: true, run: retakeDialog },
  pronounce: { keys: ["p"], help: "Fix a pronunciation", onLine: true, run: pronounceDialog },
  undo: { keys: ["u"], help: "Undo (also Ctrl+Z)", decides: true, run: (desk) => desk.decisions.undo() },
  search: { keys: ["/"], help: "Search", run: () => $("#filters").search.select() },
  deliver: { keys: ["d"], help: "Download", run: deliverDialog },
  keys: { keys: ["?"], help: "These keys", run: () => $("#keys").showModal() },
};

let wrongWordsPlayed = 0;

function playNextWrong({ panel }) {
  const { wrong } = panel.take;
  return wrong.length ? panel.playWrong(wrong[wrongWordsPlayed++ % wrong.length]) : say("This take has no wrong words.");
}

function playNeighbour({ panel, playback }, step) {
  const { takes } = panel.detail;
  return playback.play(takes.at((takes.indexOf(panel.take) + step) % takes.length));
}

function commandFor(event) {
  const { key, target } = event;
  if (event.defaultPrevented || $("dialog[open]") || target.matches("#desk :is([type=search], select)")) return null;
  if (event.ctrlKey || event.metaKey || event.altKey) return key === "z" && !event.altKey ? COMMANDS.undo : null;
  if ([" ", "Enter"].includes(key) && target.matches("button, a, summary, input")) return null;
  const command = Object.values(COMMANDS).find(({ keys }) => keys.includes(key));
  return event.repeat && command?.decides ? null : command;
}

export function listenForCommands(desk) {
  let decided = Promise.resolve();

  /** Keys can come faster than the server answers, and each must meet the line that it was meant for. */
  function run(command) {
    const done = decided.then(async () => {
      if (command.onLine) await desk.selecting;
      if (!command.onLine || desk.hasLine) await command.run(desk);
    }).catch(complain);
    if (command.decides) decided = done;
  }

  addEventListener("keydown", (event) => {
    const command = commandFor(event);
    if (!command) return;
    event.preventDefault();
    run(command);
  });
  $("#desk").addEventListener("click", ({ target, detail: clicks }) => {
    const button = target.closest("button");
    // After a click with the mouse, Space should play, and not press the same button again.
    if (button && clicks && !button.matches(".candidate")) $("#list").focus({ preventScroll: true });
    const command = COMMANDS[button?.dataset.command];
    if (command && !(command.decides && clicks > 1)) run(command);
  });
  $("#keys dl").append(...Object.values(COMMANDS).flatMap(({ keys, help }) => [
    element("dt", {}, ...keys.flatMap((key) => [" ", element("kbd", {}, KEY_NAMES[key] ?? key.replace(/^.$/, (letter) => letter.toUpperCase()))])),
    element("dd", {}, help),
  ]));
}
