// Workers around parsers in JavaScript. None of them runs its input.
const fs = require("fs");
Error.stackTraceLimit = 0;

function javascript(text) {
  require("acorn").parse(text, { ecmaVersion: 2024, allowImportExportEverywhere: true, allowReturnOutsideFunction: true });
}

function css(text) {
  require("css-tree").parse(text, { onParseError(error) { throw error; } });
}

function serve(parse) {
  let pending = Buffer.alloc(0);
  process.stdin.on("data", (data) => {
    pending = Buffer.concat([pending, data]);
    for (let start; (start = pending.indexOf("\n") + 1); ) {
      const end = start + Number(pending.subarray(0, start));
      if (pending.length < end) return;
      let reply = "yes";
      try {
        parse(pending.subarray(start, end).toString());
      } catch (error) {
        reply = error instanceof RangeError ? "unknown" : `no ${error.message}`;
      }
      fs.writeSync(1, reply.replace(/\s+/g, " ").slice(0, 500) + "\n");
      pending = pending.subarray(end);
    }
  });
}

serve({ javascript, css }[process.argv[2]]);
