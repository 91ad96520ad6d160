// Rewrites shared/tool-descriptions.json and docs/tools.md from the built components. `make generate` runs it.
import { writeFileSync } from "node:fs";
import { describeBuiltInTools, toolReference } from "./tool-reference.mjs";

const descriptors = describeBuiltInTools();
writeFileSync(
  new URL("../shared/tool-descriptions.json", import.meta.url),
  `${JSON.stringify(descriptors, null, 2)}\n`,
);
writeFileSync(new URL("../docs/tools.md", import.meta.url), toolReference(descriptors));
