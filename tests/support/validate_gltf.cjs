// Prints, as JSON by file, the errors that Khronos's validator finds in the files named on the command line.
const { readFileSync } = require("fs");
const { validateBytes } = require("gltf-validator");

(async () => {
  const errors = {};
  for (const file of process.argv.slice(2)) {
    const { issues } = await validateBytes(new Uint8Array(readFileSync(file)), { maxIssues: 0 });
    errors[file] = issues.messages.filter((each) => each.severity === 0).map((each) => `${each.code} ${each.pointer}`);
  }
  console.log(JSON.stringify(errors));
})();
