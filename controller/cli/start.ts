#!/usr/bin/env node
// The installed command. It runs the bundle of main.ts, which lies beside it.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { evaluateCached } from '../../protocol/code-cache.ts'
import { cachePath } from '../paths.ts'

/** A cache holds what its first use has compiled, so each command that does much has its own. */
const OWN_CACHE = ['run', 'exec', 'doctor', 'drift']

const bundle = join(__dirname, 'controller.cjs')
const cache = cachePath('code', OWN_CACHE.find((command) => command === process.argv[2]) ?? 'other')
const main = evaluateCached(readFileSync(bundle).toString(), bundle, cache)
;(main as (load: NodeJS.Require, filename: string, folder: string) => void)(require, bundle, __dirname)
