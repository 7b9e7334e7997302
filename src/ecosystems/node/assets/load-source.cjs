// Loads a project's source files with no help from its runner, be they CommonJS, ES modules or TypeScript.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const { dirname, resolve } = require("node:path");
const vm = require("node:vm");
const { pathToFileURL } = require("node:url");

const ENDINGS = ["", ".ts", ".tsx", ".js", ".mjs", ".cjs", ".jsx"];
const CODE = /\.[cm]?[jt]sx?$/;
const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname", "__meta"];
const compiled = new Map();

const isFile = (path) => fs.existsSync(path) && fs.statSync(path).isFile();

function compile(path) {
  const text = fs.readFileSync(path, "utf8").replace(/^\uFEFF?(#!.*)?/, "");
  const isTyped = /\.[cm]?tsx?$/.test(path);
  const transforms = ["imports", ...(isTyped ? ["typescript"] : []), ...(path.endsWith("x") ? ["jsx"] : [])];
  const code =
    transforms.length > 1 || /^(import|export)\b/m.test(text)
      ? require("./sucrase.cjs").transform(text, { transforms, disableESTransforms: true }).code
      : text;
  // In a block, a module may declare a `require` or a `__dirname` of its own.
  const body = code === text ? code : `"use strict";{${code.replace(/\bimport\.meta\b/g, "__meta")}\n}`;
  return vm.compileFunction(body, PARAMETERS, { filename: path });
}

function fileOf(specifier, importer, native) {
  if (!specifier.startsWith(".")) return native.resolve(specifier);
  const path = resolve(dirname(importer), specifier);
  const stems = [path, path.replace(/\.([cm]?)js$/, ".$1ts"), path.replace(/\.js$/, ""), `${path}/index`];
  return stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending)).find(isFile) || native.resolve(specifier);
}

/** A loader with modules of its own. Installed packages are Node's to load. */
module.exports = function newLoader() {
  const modules = new Map();
  return function load(path) {
    if (modules.has(path)) return modules.get(path).exports;
    if (!compiled.has(path)) compiled.set(path, compile(path));
    const [module, native] = [{ exports: {} }, createRequire(path)];
    const require = Object.assign((specifier) => {
      const file = fileOf(specifier, path, native);
      return CODE.test(file) && !file.includes("/node_modules/") ? load(file) : native(file);
    }, native);
    modules.set(path, module);
    try {
      const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
      compiled.get(path).call(module.exports, module.exports, require, module, path, dirname(path), meta);
    } catch (error) {
      modules.delete(path);
      throw error;
    }
    return module.exports;
  };
};
