// Prints a Word document as HTML, as mammoth reads it. A paragraph's class is its style.
const [library, path] = process.argv.slice(2);
const styleMap = ["Question", "Options"].map(
  (name) => `p[style-name='${name}'] => p.${name}:fresh`,
);
require(library)
  .convertToHtml({ path }, { styleMap })
  .then((result) => console.log(JSON.stringify(result.value)));
