// Uploads a package to Lumi's H5P server, and prints what it accepted.
const fs = require("node:fs");
const path = require("node:path");

const [library, file] = process.argv.slice(2);
const h5p = require(library);

// The server demands these versions, but imports without their code. Empty libraries stand in.
const INSTALLED = { QuestionSet: 20, MultiChoice: 16, Blanks: 14, DragText: 10, Essay: 5 };

const folder = (name) => path.join(path.dirname(file), name);
for (const [name, minorVersion] of Object.entries(INSTALLED)) {
  const machineName = `H5P.${name}`;
  const home = folder(`libraries/${machineName}-1.${minorVersion}`);
  const about = {
    machineName,
    title: name,
    majorVersion: 1,
    minorVersion,
    patchVersion: 0,
    runnable: 1,
  };
  fs.mkdirSync(home, { recursive: true });
  fs.writeFileSync(path.join(home, "library.json"), JSON.stringify(about));
  fs.writeFileSync(path.join(home, "semantics.json"), "[]");
}
const config = new h5p.H5PConfig(new h5p.fsImplementations.InMemoryStorage());
h5p
  .fs(config, folder("libraries"), folder("temporary"), folder("content"))
  .uploadPackage(file, { id: "1", name: "Teacher", type: "local", email: "" })
  .then(({ metadata, parameters }) => console.log(JSON.stringify({ metadata, parameters })));
