import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'

/** Starts a script of this folder, which prints a line of JSON at first, and one more for each line that it gets. */
export async function startHelper(script: string, args: string[] = [], prefix: string[] = []) {
  const [program, ...argv] = [
    ...prefix,
    process.execPath,
    '--import=tsx',
    fileURLToPath(new URL(script, import.meta.url)),
  ]
  const child = spawn(program, [...argv, ...args], { stdio: ['pipe', 'pipe', 'inherit'] })
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]()
  const hear = async () => JSON.parse((await lines.next()).value)
  return { greeting: await hear(), ask: () => (child.stdin.write('\n'), hear()), stop: () => child.stdin.end() }
}
