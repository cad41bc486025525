// Files that the user chooses or drops, which are GPX traces and spreadsheets, and those to save.

import { problem } from "./api.js";
import { byId } from "./dom.js";

// The server says what to do about those of these that it cannot read.
const SPREADSHEET_NAME = /\.(csv|tsv|txt|xlsx|xlsm|xls|ods|numbers|parquet)$/i;

/** Call `onTrace` or `onSpreadsheet` with each such File, and `onSeveral` if more are dropped. */
export function listenForFiles({ onTrace, onSpreadsheet, onSeveral }) {
  const choosers = [
    ["choose-file", "gpx", onTrace],
    ["choose-stops", "spreadsheet", onSpreadsheet],
  ];
  for (const [buttonId, inputId, onFile] of choosers) {
    const input = byId(inputId);
    byId(buttonId).addEventListener("click", () => input.click());
    input.addEventListener("change", () => {
      if (input.files.length) onFile(input.files[0]);
      input.value = ""; // Then the same file can be chosen again.
    });
  }
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      const [file, ...others] = event.dataTransfer.files;
      if (type !== "drop" || !file) return;
      if (others.length) onSeveral();
      else if (SPREADSHEET_NAME.test(file.name)) onSpreadsheet(file);
      else onTrace(file);
    });
  }
}

/**
 * The `name` and `bytes` of a File. It is read before it is sent, since `fetch` fails in the same
 * way for a file that cannot be read as for a server that is down.
 */
export async function readFile(file, maxBytes) {
  const { name, size } = file;
  if (size > maxBytes)
    throw problem("too_big", `${name} is over the limit of ${maxBytes / 1e6} MB.`);
  try {
    return { name, bytes: await file.arrayBuffer() };
  } catch {
    throw problem("unreadable", `${name} cannot be read.`, {
      hint: "It may be a folder, or have been moved or changed. Choose it again.",
    });
  }
}

/** Let the browser save some text under a name. */
export function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(element("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
