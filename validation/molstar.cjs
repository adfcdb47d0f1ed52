// Prints, as JSON, the polymer chains that Mol* finds in each mmCIF file: node molstar.cjs FILE...
const fs = require("fs");
const { CIF } = require("molstar/lib/commonjs/mol-io/reader/cif.js");
const { trajectoryFromMmCIF } = require("molstar/lib/commonjs/mol-model-formats/structure/mmcif.js");
const { Structure, StructureElement, StructureProperties } = require("molstar/lib/commonjs/mol-model/structure.js");

async function polymers(path) {
  const parsed = await CIF.parse(fs.readFileSync(path, "utf8")).run();
  if (parsed.isError) throw new Error(`${path}: ${parsed}`);
  const trajectory = await trajectoryFromMmCIF(parsed.result.blocks[0]).run();
  const structure = Structure.ofModel(trajectory.representative);
  const chains = {};
  for (const unit of structure.units) {
    // These are the atoms that a cartoon is drawn through, one for each residue.
    for (const element of Array.from(unit.polymerElements)) {
      const id = StructureProperties.chain.label_asym_id(StructureElement.Location.create(structure, unit, element));
      chains[id] = (chains[id] ?? 0) + 1;
    }
  }
  return { residues: chains, atoms: structure.elementCount };
}

Promise.all(process.argv.slice(2).map(polymers)).then((found) => console.log(JSON.stringify(found)));
