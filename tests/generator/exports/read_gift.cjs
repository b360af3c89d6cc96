// Prints the questions of a GIFT file, as gift-pegjs reads them.
const [library, file] = process.argv.slice(2);
console.log(JSON.stringify(require(library).parse(require("node:fs").readFileSync(file, "utf8"))));
