#!/usr/bin/env node
// The installed command. It runs the bundle of nodemend.ts, which lies beside it.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { cachePath } from '#controller/model/paths.ts'
import { evaluateCached } from '#lib/code-cache.ts'
import { oncePerKey } from '#lib/data.ts'

/** A cache holds what its first use has compiled, so each command that does much has its own. */
const OWN_CACHE = ['run', 'exec', 'doctor', 'drift']

const bundle = join(__dirname, 'controller.cjs')
const cache = cachePath('code', OWN_CACHE.find((command) => command === process.argv[2]) ?? 'other')
const main = evaluateCached(readFileSync(bundle).toString(), bundle, cache)
// Each `require` of one of Node's modules goes through all its exports again, and the bundle has two hundred.
;(main as (load: (name: string) => unknown, filename: string, folder: string) => void)(
  oncePerKey(require),
  bundle,
  __dirname,
)
