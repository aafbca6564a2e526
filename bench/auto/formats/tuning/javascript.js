// An oracle server: Acorn, without its checks of declared names and of the inside of regexes.
const acorn = require("/usr/share/nodejs/acorn");

const Parser = acorn.Parser.extend(
  (Base) =>
    class extends Base {
      declareName() {}
      validateRegExpPattern() {}
    },
);

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    let verdict = "1\n";
    try {
      Parser.parse(JSON.parse(line), { ecmaVersion: 2022, allowReturnOutsideFunction: true });
    } catch {
      verdict = "0\n";
    }
    require("fs").writeSync(1, verdict);
  });
