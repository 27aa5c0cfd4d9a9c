#!/usr/bin/env node
// Runs the program of this platform's package, which npm picks from the optional dependencies.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const platformPackage = `promptls-${process.platform}-${process.arch}`;

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`promptls: ${message}`);
  process.exit(2);
}

/** @returns {string} */
function findProgram() {
  try {
    return require.resolve(`${platformPackage}/${process.platform === "win32" ? "promptls.exe" : "promptls"}`);
  } catch {
    fail(
      `the package ${platformPackage} is not installed. Install promptls again with its optional dependencies, ` +
        "or build it with cargo if there is no package for this system.",
    );
  }
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
// An editor stops the server by signalling this process.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(error.message));
child.on("exit", (status, signal) => process.exit(status ?? 128 + constants.signals[signal]));
