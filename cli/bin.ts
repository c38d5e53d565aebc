#!/usr/bin/env node
// Runs the bundle of main.ts.
import { createRequire } from "node:module";

createRequire(import.meta.url)("#dist/start.cjs");
