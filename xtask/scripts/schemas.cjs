// Answers questions about GitHub's OpenAPI description. NODE_PATH names the installed packages.
//
//   schemas.cjs validate FILE   FILE holds [{method, route, status, media, body}]; prints each one's errors
//   schemas.cjs samples         prints GitHub's own examples and recorded responses, by route

const fs = require("node:fs");
const path = require("node:path");
const Ajv = require("ajv");
const addFormats = require("ajv-formats");

const installed = (...parts) => path.join(process.env.NODE_PATH, "@octokit", ...parts);
const load = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
const api = load(installed("openapi/generated/api.github.com.json"));
const resolve = (node) => (node?.$ref ? node.$ref.split("/").slice(1).reduce((at, key) => at[key], api) : node);

// OpenAPI 3.0 lets `nullable` stand beside an enum or with no type, and JSON Schema does not.
function toJsonSchema(node) {
  if (Array.isArray(node)) return node.map(toJsonSchema);
  if (node === null || typeof node !== "object") return node;
  const { nullable, example, discriminator, ...rest } = node;
  const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, toJsonSchema(value)]));
  if (schema.$ref) schema.$ref = `api${schema.$ref}`;
  return nullable === true ? { anyOf: [schema, { type: "null" }] } : schema;
}

function validate(file) {
  const ajv = addFormats(new Ajv({ strict: false, allErrors: true, logger: false, inlineRefs: false }));
  ajv.addSchema({ components: { schemas: toJsonSchema(api.components.schemas) } }, "api");
  return load(file).map(({ method, route, status, media, body }) => {
    const schema = resolve(api.paths[route]?.[method].responses[status])?.content?.[media]?.schema;
    if (!schema) throw new Error(`GitHub publishes no schema for ${status} ${media} from ${route}`);
    const check = ajv.compile(toJsonSchema(schema));
    return check(body) ? [] : check.errors.map((error) => `$${error.instancePath} ${error.message}`);
  });
}

function samples() {
  const found = [];
  for (const [route, { get }] of Object.entries(api.paths)) {
    if (!route.startsWith("/repos/")) continue;
    for (const content of Object.values(resolve(get?.responses[200])?.content ?? {})) {
      for (const [name, example] of Object.entries(content.examples ?? {})) {
        // Some examples hold, as their value, a reference to another example.
        const { value } = resolve(example);
        found.push({ source: `example ${name}`, route, status: 200, body: value?.$ref ? resolve(value).value : value });
      }
    }
  }
  const scenarios = installed("fixtures/scenarios/api.github.com");
  for (const name of fs.readdirSync(scenarios)) {
    for (const call of load(path.join(scenarios, name, "normalized-fixture.json"))) {
      if (call.method !== "get") continue;
      const { path: target, status, headers, response: body } = call;
      found.push({ source: `recording ${name}`, target, status, headers, body });
    }
  }
  return found;
}

const [task, file] = process.argv.slice(2);
process.stdout.write(JSON.stringify({ validate, samples }[task](file)));
