// Installing the agent and compiling it cost more than most commands of a test. So hosts get links to one copy, beside
// which its bundles and its compiled code collect. The tests of the transport, the demo and the lab install it for real.
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { packagePath } from '#controller/model/paths.ts'
import { agentPayload, runtimePayload } from '#controller/transport/bootstrap/payload.ts'

const shared = mkdtempSync(join(tmpdir(), 'nodemend-agent-'))
process.on('exit', () => rmSync(shared, { recursive: true, force: true }))

/** Into a state folder, unless that has had an agent. `runtime` is the host's nodemend_runtime. */
export function installAgent(state: string, runtime?: string): void {
  if (existsSync(join(state, 'runtime'))) return
  const { id, path } = agentPayload(packagePath('dist/agent.cjs'))
  const name = `${id}.cjs`
  if (!existsSync(join(shared, name))) copyFileSync(path, join(shared, name))
  mkdirSync(join(state, '..'), { recursive: true })
  for (const part of ['agent', 'runtime']) mkdirSync(join(state, part), { recursive: true, mode: 0o700 })
  symlinkSync(join(shared, name), join(state, 'agent', name))
  symlinkSync(runtime ?? process.execPath, join(state, `runtime/node-${runtime ? runtimePayload(runtime).id : 'host'}`))
}

/** The same for a host that is a folder. */
export function installAgentIn(root: string): void {
  installAgent(join(root, 'var/lib/nodemend'))
}
