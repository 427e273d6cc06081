// Runs the JavaScript exports that NAME.json files in the current directory hold rows for.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [repeats, ...names] = process.argv.slice(2);
for (const name of names) {
  const { predict } = await import(pathToFileURL(`${name}.mjs`));
  const rows = JSON.parse(readFileSync(`${name}.json`, "utf8"));
  const Records = rows.map((row) => {
    try {
      return predict(row);
    } catch (error) {
      return { refused: error.message };
    }
  });
  const Nanoseconds = Array.from({ length: Number(repeats) }, () => {
    const start = performance.now();
    for (const row of rows) globalThis.kept = predict(row);
    return 1e6 * (performance.now() - start);
  });
  console.log(JSON.stringify({ Records, Nanoseconds }));
}
