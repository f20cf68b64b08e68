import { spawn } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const PRODUCT = fileURLToPath(new URL('../../dist/nodemend.cjs', import.meta.url))
const CACHE = fileURLToPath(new URL('../../node_modules/.cache', import.meta.url))

// One state folder for each test file, so that `rollback last` finds the test's runs and never the user's.
const state = mkdtempSync(join(tmpdir(), 'nodemend-state-'))
process.on('exit', () => rmSync(state, { recursive: true, force: true }))

interface Options {
  env?: Record<string, string | undefined>
  cwd?: string
  input?: string
  /** A command that runs the rest, as `['timeout', '5']` does. */
  prefix?: string[]
}

/** Runs the built command to its end. With --json, `events` holds the lines of stdout. */
export function nodemend(args: string[], options: Options = {}) {
  return startNodemend(args, options).ended
}

/** For a test that signals the process, or reads it as it goes. */
export function startNodemend(args: string[], { env, cwd, input, prefix = [] }: Options = {}) {
  // The test runner's loaders, and the user's Ansible settings, are not the product's.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(?:ANSIBLE_|NODE_OPTIONS$|FORCE_COLOR$)/.test(name),
  )
  const [command, ...rest] = [...prefix, process.execPath, PRODUCT, ...args]
  const child = spawn(command!, rest, {
    cwd,
    env: { ...Object.fromEntries(inherited), XDG_STATE_HOME: state, XDG_CACHE_HOME: CACHE, ...env },
  })
  const output = { stdout: '', stderr: '' }
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text))
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text))
  child.stdin.on('error', () => {}).end(input)
  const closed = new Promise<number | null>((resolve, reject) => child.on('close', resolve).on('error', reject))
  const ended = closed.then((status) => {
    // A killed process may leave half a line.
    const lines = args.includes('--json') ? output.stdout.split('\n').slice(0, -1) : []
    return { status, ...output, events: lines.map((line) => JSON.parse(line)) }
  })
  return { child, output, ended }
}
